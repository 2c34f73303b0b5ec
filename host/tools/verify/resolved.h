/// Runs bk_resolve on a step, into arrays of the step's own precision.
#ifndef BK_VERIFY_RESOLVED_H
#define BK_VERIFY_RESOLVED_H

#include "host/io/step.h"

/// Packed, and of the obstacles too. Starts zeroed.
typedef struct bk_resolved {
    bk_output positions;
    bk_output velocities; ///< Doubles. Zeroed unless the step wants them.
} bk_resolved;

/// Allocates one of those arrays, unless it exists. False if memory runs out.
bool bk_resolved_provide(bk_output *output, size_t count, bk_scalar scalar);

/// Reuses the arrays of an earlier call on this scene. Free them even if this fails.
bk_status bk_step_resolve(bk_scene *scene, const bk_step_input *step, bk_resolved *resolved,
                          bk_error *error);

void bk_resolved_free(bk_resolved *resolved);

/// Whether bk_resolve wrote its output.
static inline bool bk_is_resolved(bk_status status) {
    return status == BK_OK || status == BK_PINCHED;
}

#endif
