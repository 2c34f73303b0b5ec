/// One-line messages that name a file, a place in it and a cause.
#ifndef BK_IO_ERROR_H
#define BK_IO_ERROR_H

#include <buckram/buckram.h>
#include <errno.h>

/// Returns a failure to the caller. Only for functions that hold nothing to free.
#define BK_IO_TRY(call) \
    do { \
        const bk_status tried = (call); \
        if (tried != BK_OK) return tried; \
    } while (0)

/// Fills `error`, if there is one, with "path:line: cause". `path` may be NULL and `line` 0.
/// Control characters are replaced, so that a file's name or content cannot break the line.
__attribute__((format(printf, 5, 6))) void bk_io_describe(bk_error *error, bk_status status,
                                                          const char *path, size_t line,
                                                          const char *format, ...);

// These yield the status. As macros they show static analysis that it is never BK_OK.
#define BK_IO_FAIL(error, status, path, ...) \
    (bk_io_describe(error, status, path, 0, __VA_ARGS__), status)
#define BK_IO_BAD_LINE(error, path, line, ...) \
    (bk_io_describe(error, BK_ERROR_INPUT, path, line, __VA_ARGS__), BK_ERROR_INPUT)
#define BK_IO_BAD_INPUT(error, path, ...) BK_IO_BAD_LINE(error, path, 0, __VA_ARGS__)
#define BK_IO_NO_MEMORY(error, path) BK_IO_FAIL(error, BK_ERROR_MEMORY, path, "out of memory")

/// The text of an errno value, by value because strerror may share its buffer between threads.
typedef struct bk_errno_text {
    char text[128];
} bk_errno_text;

bk_errno_text bk_io_errno_text(int number);

/// Reports "cannot ACTION" for an input. Only a lack of memory is not the input's fault.
#define BK_IO_CANNOT(error, path, action, number) \
    ((number) == ENOMEM \
         ? BK_IO_NO_MEMORY(error, path) \
         : BK_IO_BAD_INPUT(error, path, "cannot " action ": %s", bk_io_errno_text(number).text))

#endif
