/// A step's mesh with what was found in it, for ParaView.
#ifndef BK_IO_STEP_VIEW_H
#define BK_IO_STEP_VIEW_H

#include "sequence.h"

/// The arrays may go on beyond the vertices of `mesh`, as they do for obstacles.
typedef struct bk_step_view {
    const bk_mesh *mesh;
    bk_view start, end;
    const double *times;   ///< Each vertex's first time of impact, or 1.
    const uint32_t *zones; ///< Each vertex's impact zone; only after bk_resolve.
    bk_view resolved;      ///< The corrected positions; only after bk_resolve.
} bk_step_view;

/// Writes the resolved mesh. A .vtp file gets `toi`, `zone` and `correction`, and is the
/// only format that needs `times`.
bk_status bk_resolution_write(const char *path, const bk_step_view *step, bk_error *error);

/// Writes the step's end with `toi` and `motion`, to `sequence`, or to `path` if that is NULL.
bk_status bk_detection_write(const char *path, bk_sequence *sequence, const bk_step_view *step,
                             bk_error *error);

/// Adds the start of a sequence's first step, at which nothing has moved or collided.
bk_status bk_detection_write_start(bk_sequence *sequence, const bk_step_view *step,
                                   bk_error *error);

#endif
