#include "error.h"

#include <stdarg.h>
#include <stdio.h>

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

bk_status bk_refuse_null(const char *name, bk_error *error) {
    bk_error failure = {0};
    bk_fail(&failure, BK_ERROR_INPUT, "%s is NULL", name);
    return bk_report(&failure, error);
}
