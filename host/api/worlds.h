// A scene of many worlds: an empty scene that owns an ordinary one for each world. A call that
// takes all worlds checks its arrays as a whole, and makes the ordinary call for each.
#ifndef BK_API_WORLDS_H
#define BK_API_WORLDS_H

#include "host/context/worlds.h"
#include "scene.h"

struct bk_worlds {
    bk_world_group group;
    bk_scene **scenes;
    uint32_t vertex_count; ///< Of each.
    char *scratch;         ///< Outputs wait here until all worlds have succeeded.
    size_t scratch_size;
};

// worlds.c

/// For `options->worlds`, with options that have been read. On failure `*scene` is NULL.
bk_status bk_create_worlds(bk_context *context, bk_view rest, bk_triangles triangles,
                           const bk_scene_options *options, bk_scene **scene, bk_error *error);

/// Accepts NULL.
void bk_destroy_worlds(bk_worlds *worlds);

// world_calls.c

enum { BK_MOST_WORLD_OUTPUTS = 2 };

/// A call on all worlds. Its outputs are written only once every world has succeeded.
typedef struct {
    bk_scene *scene;
    bk_error checks; ///< Of its arguments.
    bk_output outputs[BK_MOST_WORLD_OUTPUTS], copies[BK_MOST_WORLD_OUTPUTS];
    int output_count;
} bk_worlds_call;

/// bk_check_view, for the points of all worlds.
bk_view bk_take_world_view(bk_worlds_call *call, bk_view view, const char *name);

/// bk_check_output, for the call's next output.
void bk_take_world_output(bk_worlds_call *call, bk_output output, const char *name);

/// bk_read_options, into options that can be passed on.
void bk_take_world_options(bk_worlds_call *call, const void *given, void *own, size_t size);

/// Runs `task` for each world unless a check has failed, and adds up their results.
bk_status bk_call_worlds(bk_worlds_call *call, bk_world_task *task, void *data, bk_error *error);

/// One world's part of a view that has been checked. One that is zeroed stays so.
static inline bk_view bk_view_of_world(const bk_worlds *worlds, bk_view all, uint32_t world) {
    if (!all.data) return all;
    all.data = (const char *)all.data + all.stride * worlds->vertex_count * world;
    all.count = worlds->vertex_count;
    return all;
}

/// Where a task writes its world's part of an output.
bk_output bk_output_of_world(const bk_worlds_call *call, int output, uint32_t world);

// world_steps.c and world_terms.c: the public calls, for a scene of many worlds.

bk_status bk_detect_worlds(bk_scene *scene, bk_view start, bk_view end,
                           const bk_detect_options *options, bk_error *error);

bk_status bk_resolve_worlds(bk_scene *scene, bk_view start, bk_view end,
                            const bk_resolve_options *options, bk_output resolved, bk_error *error);

bk_status bk_truncate_worlds(bk_scene *scene, bk_view start, bk_view end,
                             const bk_truncate_options *options, bk_output truncated,
                             bk_error *error);

bk_status bk_barrier_of_worlds(bk_scene *scene, bk_view positions, double distance,
                               const bk_barrier_options *options, bk_terms **terms,
                               bk_error *error);

bk_status bk_friction_of_worlds(bk_scene *scene, bk_view start, bk_view end, double distance,
                                const bk_friction_options *options, bk_terms **terms,
                                bk_error *error);

bk_status bk_gradient_of_worlds(bk_terms *terms, bk_output gradient, bk_error *error);

bk_status bk_product_of_worlds(bk_terms *terms, bk_hessian_kind kind, bk_view vector,
                               bk_output product, bk_error *error);

#endif
