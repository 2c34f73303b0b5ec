#ifndef BUCKRAM_PYTHON_HOOKS_H
#define BUCKRAM_PYTHON_HOOKS_H

#include <buckram/io.h>

/// The `user` of both callbacks.
typedef struct bk_python_hooks {
    int (*poll)(void);   ///< Runs Python's signal handlers; non-zero cancels. May be NULL.
    double next_poll;    ///< On the monotonic clock, in seconds.
    char warnings[8192]; ///< Distinct lines, as many as fit.
} bk_python_hooks;

BK_API void bk_python_log(void *user, bk_log_level level, const char *message);

BK_API int bk_python_progress(void *user, bk_stage stage, uint32_t round);

/// As bk_mesh_read, and leaves the file's warnings in the hooks.
BK_API bk_status bk_python_mesh_read(const char *path, bk_python_hooks *hooks, bk_mesh **mesh,
                                     bk_error *error);

#endif
