#include "status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/// Far above any real struct: a larger size is uninitialised memory, which must not be read.
enum { LARGEST_OPTIONS = 4096 };

bk_status bk_fail(bk_error *error, bk_status status, const char *format, ...) {
    if (!error) return status;
    if (error->status != BK_OK) return error->status;
    error->status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return status;
}

bk_status bk_report(const bk_error *failure, bk_error *error) {
    if (error && failure->status != BK_OK) *error = *failure;
    return failure->status;
}

bool bk_read_options(const void *given, void *own, size_t own_size, bk_error *error) {
    memset(own, 0, own_size);
    if (!given) return true;
    size_t size;
    memcpy(&size, given, sizeof size);
    if (size < sizeof size || size > LARGEST_OPTIONS) {
        bk_fail(error, BK_ERROR_INPUT, "options.size is %zu; start from the _INIT macro", size);
        return false;
    }
    for (size_t at = own_size; at < size; at++)
        if (((const unsigned char *)given)[at] != 0) {
            bk_fail(error, BK_ERROR_INPUT,
                    "the options set a field at byte %zu, which Buckram %s does not have", at,
                    bk_version());
            return false;
        }
    memcpy(own, given, size < own_size ? size : own_size);
    return true;
}

double bk_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

const char *bk_version(void) {
    return BK_VERSION;
}
