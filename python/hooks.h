#ifndef BUCKRAM_PYTHON_HOOKS_H
#define BUCKRAM_PYTHON_HOOKS_H

#include <buckram/contact.h>
#include <buckram/io.h>
#include <buckram/sim.h>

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

/// The impulses that the next warm start begins with, valid until the scene's next call. A row is a
/// pair's key of 64 bits and three doubles, and the keys ascend.
BK_API bk_status bk_python_warm_start(bk_scene *scene, const void **rows, size_t *count,
                                      bk_error *error);

/// The rows are only the solver's first guess, so those of another release can do no harm.
BK_API bk_status bk_python_set_warm_start(bk_scene *scene, const void *rows, uint32_t count,
                                          bk_error *error);

/// The paths of the meshes and folders that the simulation has read, each ending in a NUL.
BK_API const void *bk_python_sim_files(const bk_sim *sim, size_t *size);

/// As bk_round_apart, for all vertices of a scene that has these triangles.
BK_API bk_status bk_python_round(bk_scene *scene, bk_view exact, bk_triangles triangles,
                                 float *stored, size_t *spoilt, bk_error *error);

/// Writes the rows and columns of the first `count` vertices in SciPy's compressed rows of single
/// numbers. `starts` takes 3 count + 1, and the others at most nine for each block.
BK_API void bk_python_expand_blocks(const bk_block_matrix *matrix, size_t count, int32_t *starts,
                                    int32_t *columns, double *values);

#endif
