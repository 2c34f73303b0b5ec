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

BK_PRINTF(5, 0)
static void record(bk_error *error, bk_status status, const char *path, size_t line,
                   const char *format, va_list arguments) {
    if (!error || (error->status != BK_OK && error->status != BK_PINCHED)) return;
    error->status = status;
    const size_t used = write_place(error, path, line);
    (void)vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    // A file's name or content must not break the line, or command a terminal.
    for (char *c = error->message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';
}

bk_status bk_fail(bk_error *error, bk_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(error, status, NULL, 0, format, arguments);
    va_end(arguments);
    return error ? error->status : status;
}

void bk_fail_at(bk_error *error, bk_status status, const char *path, size_t line,
                const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(error, status, path, line, format, arguments);
    va_end(arguments);
}

bk_status bk_report(const bk_error *failure, bk_error *error) {
    return bk_report_status(failure->status, failure, error);
}

bk_status bk_refuse_null(const char *name, bk_error *error) {
    bk_error failure = {0};
    bk_fail(&failure, BK_ERROR_INPUT, "%s is NULL", name);
    return bk_report(&failure, error);
}
