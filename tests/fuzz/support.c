#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", what);
    abort();
}

void write_input(const char *path, const uint8_t *data, size_t size) {
    remove(path); // Some file systems go to the disk whenever a file is truncated.
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "writing the input");
}

bool may_leave_folder(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (data[i] == '/' || data[i] == '\\' || (i && data[i] == '.' && data[i - 1] == '.'))
            return true;
    return false;
}

bool accepted(bk_status status, bk_error *error) {
    if (status == BK_OK) return true;
    require(status == BK_ERROR_INPUT && *error->message && !strchr(error->message, '\n'),
            error->message);
    error->status = BK_OK; // Else it would keep this failure through the next call.
    return false;
}
