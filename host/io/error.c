#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// A longer path loses its beginning, so that the cause always fits.
enum { LONGEST_PATH = 240 };

static size_t write_place(bk_error *error, const char *path, size_t line) {
    if (!path) return 0;
    const size_t length = strlen(path);
    const char *dots = length > LONGEST_PATH ? "..." : "";
    const char *tail = length > LONGEST_PATH ? path + length - LONGEST_PATH : path;
    if (line) snprintf(error->message, sizeof error->message, "%s%s:%zu: ", dots, tail, line);
    else snprintf(error->message, sizeof error->message, "%s%s: ", dots, tail);
    return strlen(error->message);
}

void bk_io_describe(bk_error *error, bk_status status, const char *path, size_t line,
                    const char *format, ...) {
    if (!error) return;
    error->status = status;
    const size_t used = write_place(error, path, line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
    for (char *c = error->message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';
}

bk_errno_text bk_io_errno_text(int number) {
    bk_errno_text result;
    if (strerror_r(number, result.text, sizeof result.text) != 0)
        snprintf(result.text, sizeof result.text, "error %d", number);
    return result;
}
