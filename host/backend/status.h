// Errors inside the library, and what every entry point does on its way in and out.
#ifndef BK_BACKEND_STATUS_H
#define BK_BACKEND_STATUS_H

#include <buckram/buckram.h>
#include <stdbool.h>

/// Records the first failure only, since later ones follow from it. Accepts NULL. Returns the
/// status that `error` then holds.
bk_status bk_fail(bk_error *error, bk_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/// Copies a failure to the caller's `error`, which may be NULL, and returns its status.
bk_status bk_report(const bk_error *failure, bk_error *error);

/// Copies the caller's options, which may be NULL, older or newer, into `own`. A newer struct is
/// refused only if it sets a field that this version lacks.
bool bk_read_options(const void *given, void *own, size_t own_size, bk_error *error);

/// Monotonic seconds.
double bk_now(void);

#endif
