// A scene owns a mesh's topology, the caller's step, the state of each stage, and the last result.
// Only the public calls see it. They lend its parts to the stages.
#ifndef BK_API_SCENE_H
#define BK_API_SCENE_H

#include "host/query/posed/posed.h"
#include "host/query/terms/terms.h"
#include "host/respond/response.h"
#include "host/truncate/truncate.h"

typedef struct bk_worlds bk_worlds;

struct bk_scene {
    bk_worlds *worlds; ///< If not NULL, the parts below are those of an empty mesh; see worlds.h.
    bool is_world;     ///< Such a scene owns this one.
    bk_topology topology;
    bk_step step;
    bk_detector detector;
    bk_responder responder;
    bk_truncator truncator;
    bk_nearest nearest;
    bk_posed posed;
    bk_terms barrier, friction;
    bk_result result;
    double setup_seconds;
    bool is_placed; ///< The last call was a batch of points or rays, whose positions `step` holds.
};

/// About how many primitives a description has.
static inline size_t bk_size_of_mesh(size_t vertex_count, bk_triangles triangles,
                                     const bk_scene_options *options) {
    // A mesh has about three edges for two triangles.
    return vertex_count + triangles.count * 5 / 2 + options->edge_count;
}

// A call on a scene runs as
//
//     bk_begin_call(scene);
//     do work();
//     while (bk_retry_call(scene));
//     return bk_end_call(scene, error);

/// Enters the context, empties the result and starts the clocks. A scene of many worlds fails here.
void bk_begin_call(bk_scene *scene);

/// True if the device failed and the scene has moved to the CPU path, to do the work again.
bool bk_retry_call(bk_scene *scene);

bk_status bk_end_call(bk_scene *scene, bk_error *error);

/// Makes the present call run where the scene lies. If that device is lost, the scene first moves
/// to the CPU path.
void bk_follow_scene(bk_scene *scene);

#endif
