// Failures, on their way to the caller.
//
// Inside the libraries a bk_error starts zeroed and keeps the first failure, since later ones
// follow from it. A caller's bk_error may hold anything, so a public function works with one of its
// own and hands it over with bk_report or bk_report_status.
#ifndef BK_BASE_ERROR_H
#define BK_BASE_ERROR_H

#include "host/system/system.h"

#include <buckram/buckram.h>
#include <stdbool.h>

/// Records a failure, unless `error` is NULL or holds one already. BK_PINCHED is an outcome that
/// work may go on from, so it gives way. Returns the status that `error` then holds.
bk_status bk_fail(bk_error *error, bk_status status, const char *format, ...) BK_PRINTF(3, 4);

/// The same, as "path:line: cause". `path` may be NULL and `line` 0.
void bk_fail_at(bk_error *error, bk_status status, const char *path, size_t line,
                const char *format, ...) BK_PRINTF(5, 6);

// These yield the status. As macros they show static analysis that it is never BK_OK.
#define BK_FAIL(error, status, path, ...) (bk_fail_at(error, status, path, 0, __VA_ARGS__), status)
#define BK_BAD_LINE(error, path, line, ...) \
    (bk_fail_at(error, BK_ERROR_INPUT, path, line, __VA_ARGS__), BK_ERROR_INPUT)
#define BK_BAD_INPUT(error, path, ...) BK_BAD_LINE(error, path, 0, __VA_ARGS__)
#define BK_NO_MEMORY(error, path) BK_FAIL(error, BK_ERROR_MEMORY, path, "out of memory")

/// Returns a failure to the caller. Only for functions that hold nothing to free.
#define BK_TRY(call) \
    do { \
        const bk_status tried = (call); \
        if (tried != BK_OK) return tried; \
    } while (0)

/// Copies a failure to the caller's `error`, which may be NULL, and returns its status.
bk_status bk_report(const bk_error *failure, bk_error *error);

/// The same for work that returned `status`. If that is BK_OK, `error` is left alone.
static inline bk_status bk_report_status(bk_status status, const bk_error *failure,
                                         bk_error *error) {
    if (error && status != BK_OK) *error = *failure;
    return status;
}

/// For a call that cannot even enter.
bk_status bk_refuse_null(const char *name, bk_error *error);

#endif
