// What the queries of buckram/query.h share: a scene whose mesh stands still.
#ifndef BK_QUERY_NEAREST_HOST_H
#define BK_QUERY_NEAREST_HOST_H

#include "host/backend/module.h"
#include "host/pipeline/scene.h"
#include "kernels/query/nearest.h"

#include <buckram/query.h>

BK_DECLARE_MODULE(BK_NEAREST_KERNELS)

/// Checks a view of any length, and its coordinates.
bool bk_check_points(bk_view *view, const char *name, size_t count, bk_error *error);

/// Checks an option for which 0 means no limit, and returns the limit.
double bk_limit_of(double max_distance, bk_error *error);

/// Checks and uploads the input's `start` as both ends of a step, and fits the trees to it.
void bk_place_mesh(bk_scene *scene, bk_motion_input input, bool needs_edges);

/// Keeps the last placing, whose trees are gone if the scene has since left its device.
void bk_keep_mesh(bk_scene *scene);

/// For a call that makes up its own points or pairs, so that its caller cannot size the job: until
/// the mesh is placed again, walks from now on may not pass the limit on visits.
void bk_limit_visits(bk_scene *scene, bool is_between_objects);

/// Lets walks see only one object of a placed mesh, or all for BK_NONE.
void bk_choose_object(bk_scene *scene, uint32_t object);

/// Flags the edges of a placed mesh that belong to no face, and gives them a tree if there are any.
void bk_prepare_loose_edges(bk_scene *scene);

/// If faces repeat, stores for each the way that most of its copies face: 1 as itself, -1 the other
/// way, or 0 for a wall between two solids.
void bk_prepare_senses(bk_scene *scene);

/// How many items of that many bytes a launch should take.
size_t bk_batch_size(const bk_engine *engine, size_t count, size_t item_size);

/// Checks an option that is 1 + an object or 0, and returns what bk_choose_object takes.
uint32_t bk_object_of(const bk_scene *scene, uint32_t option);

/// bk_closest_points within a step, for a placed mesh and without a limit.
void bk_find_distances(bk_scene *scene, const bk_vec *points, size_t count, bool is_signed,
                       double *distances);

/// Runs a kernel with BK_STILL_MESH_ARGS, whose `forest` is in `call`, in launches of bounded work.
void bk_run_walks(bk_scene *scene, const bk_kernel_info *kernel, size_t count, const void *call,
                  bk_forest *forest);

/// BK_RUN for such a kernel, without those arguments.
#define BK_WALK(scene, name, count, ...) \
    do { \
        bk_##name##_call call = {.nodes = &(scene)->trees.nodes, \
                                 .leaves = &(scene)->trees.leaves, \
                                 .paths = &(scene)->paths, \
                                 .fans = &(scene)->trees.fans, \
                                 .counters = &(scene)->counters, \
                                 __VA_ARGS__}; \
        bk_run_walks(scene, &bk_##name##_kernel, count, &call, &call.forest); \
    } while (0)

#endif
