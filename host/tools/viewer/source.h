/// Where shots come from: mesh files, or a simulation.
#ifndef BK_VIEWER_SOURCE_H
#define BK_VIEWER_SOURCE_H

#include "host/tools/cli/commands.h"
#include "shot.h"

/// The vertex that the mouse holds, or NO_VERTEX, and where to, in the viewer's coordinates.
typedef struct grip {
    uint32_t vertex;
    float target[3];
} grip;

/// The first member of each kind of source. Its fields are constant once it is open.
typedef struct source {
    model shape;
    size_t steps;         ///< Between its files: 0 for meshes that stand still, or a simulation.
    double frame_seconds; ///< Of a simulation; else 0.
    /// Serves one thread at a time. After a failure the shot holds nothing to draw.
    bk_status (*fill)(struct source *self, request wanted, grip held, shot *picture,
                      bk_error *error);
    void (*close)(struct source *self);
} source;

static inline bool source_is_live(const source *origin) {
    return origin->frame_seconds > 0;
}

// `call` must outlive the source. Close `*opened`, unless it is NULL, even if these fail.

bk_status recording_open(invocation *call, source **opened);

bk_status live_open(invocation *call, source **opened);

/// Whether the operand is a scene file, or the name of a built-in scene.
bool live_is_scene(const char *path);

#endif
