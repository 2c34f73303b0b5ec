// Failures, on their way to the caller.
#ifndef BK_BASE_ERROR_H
#define BK_BASE_ERROR_H

#include <buckram/buckram.h>
#include <stdbool.h>

/// Records the first failure only, since later ones follow from it. Accepts NULL. Returns the
/// status that `error` then holds.
bk_status bk_fail(bk_error *error, bk_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/// Copies a failure to the caller's `error`, which may be NULL, and returns its status.
bk_status bk_report(const bk_error *failure, bk_error *error);

/// For a call that cannot even enter.
bk_status bk_refuse_null(const char *name, bk_error *error);

#endif
