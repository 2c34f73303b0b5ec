/// What is certified in doubles need not hold in the floats of a .pc2 or .glb, so those are tested
/// again, exactly.
#ifndef BK_CLI_ROUNDING_H
#define BK_CLI_ROUNDING_H

#include "commands.h"

/// Starts zeroed but for `call` and `options`.
typedef struct rounding_check {
    invocation *call;
    bk_scene_options options; ///< Of the scene that it tests; zeroed, the defaults.
    bk_context *context;
    bk_scene *scene;
    size_t frames, spoilt_frames, first_spoilt, pairs;
} rounding_check;

/// Counts the triangle pairs that intersect at `rounded`, but not in the frame. `user` is a
/// rounding_check, which must be given the frames of one mesh in their order.
bk_status rounding_check_frame(void *user, const bk_mesh_parts *frame, bk_view rounded);

/// Frees the check. If `status` is BK_OK, it warns of the pairs that were counted in `path`.
bk_status rounding_check_end(rounding_check *check, const char *path, bk_status status);

#endif
