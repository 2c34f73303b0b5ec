#include "folder.h"

#include "error.h"
#include "formats.h"
#include "output_file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DIGITS "0123456789"

bool bk_path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

// Hidden files include the "._frame.ply" that macOS leaves beside each copy.
static int is_frame(const struct dirent *entry) {
    return *entry->d_name != '.' && bk_format_is_read(bk_mesh_format_of(entry->d_name));
}

static int by_numbers(const struct dirent **left, const struct dirent **right) {
    const char *a = (*left)->d_name, *b = (*right)->d_name;
    while (*a || *b) {
        size_t length = 1;
        if (strspn(a, DIGITS) && strspn(b, DIGITS)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, DIGITS);
            if (length != strspn(b, DIGITS)) return length < strspn(b, DIGITS) ? -1 : 1;
        }
        const int order = strncmp(a, b, length);
        if (order) return order;
        a += length;
        b += length;
    }
    return strcmp((*left)->d_name, (*right)->d_name);
}

bk_status bk_folder_frames(const char *folder, bk_io_array *paths, bk_error *error) {
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_frame, by_numbers);
    if (count < 0)
        return BK_IO_BAD_INPUT(error, folder, "cannot list: %s", bk_io_errno_text(errno).text);
    bool stored = true;
    for (int i = 0; i < count; i++) {
        char *path = bk_path_join(folder, entries[i]->d_name);
        stored = stored && path && bk_io_array_append(paths, &path, 1, sizeof path);
        if (!stored) free(path);
        free(entries[i]);
    }
    free(entries);
    if (!stored) return BK_IO_NO_MEMORY(error, folder);
    return count ? BK_OK
                 : BK_IO_BAD_INPUT(error, folder, "the folder has no PLY, OBJ, STL or OFF file");
}
