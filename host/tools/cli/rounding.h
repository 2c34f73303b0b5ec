/// What is certified in doubles need not hold in the floats of a .pc2 or .glb, so the frames of
/// those are rounded with care.
#ifndef BK_CLI_ROUNDING_H
#define BK_CLI_ROUNDING_H

#include "commands.h"
#include "host/repair/rounding/rounding.h"

/// Starts zeroed but for `call` and `is_gltf`.
typedef struct frame_rounder {
    invocation *call;
    bool is_gltf;
    bk_rounding how;     ///< Without a scene, the rounder makes one, and stores all vertices.
    bk_context *context; ///< Of a scene that it has made.
    float *stored;
    bk_tangles *left; ///< All that intersects in the last frame, as it is read.
    size_t frames, spoilt_frames, first_spoilt, pairs;
} frame_rounder;

/// Replaces the frame's positions by floats, as bk_round_apart gives them, which last until the
/// next frame. `user` is a frame_rounder, which must be given the frames of one mesh in their
/// order.
bk_status round_frame(void *user, bk_mesh_parts *frame);

/// Frees the rounder. If `status` is BK_OK, it warns of the pairs in `path` that it could not part.
bk_status rounder_close(frame_rounder *rounder, const char *path, bk_status status);

#endif
