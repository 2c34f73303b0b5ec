// What the queries of buckram/query.h share: a mesh that stands still.
#ifndef BK_QUERY_NEAREST_NEAREST_H
#define BK_QUERY_NEAREST_NEAREST_H

#include "host/detect/detector.h"
#include "kernels/programs/nearest.h"

#include <buckram/query.h>

BK_NEAREST_KERNELS(BK_DECLARE_KERNEL)

/// What tells inside from outside, beside the trees; see solid.c.
typedef struct {
    bk_buffer senses, boundary; ///< As in bk_solid.
    bk_buffer
        seams; ///< For each vertex of an edge with a free side: it, and the first at its place.
    uint32_t seam_count, node_count;
    bool has_senses, has_seams_listed, is_traced;
    bool is_fitted; ///< To the present positions.
} bk_solid_tables;

/// What distances and rays keep from call to call.
typedef struct {
    const bk_topology *topology;
    bk_context *context;
    bk_engine *engine;
    bk_detector *detector;
    bk_step *step; ///< Holds the mesh's positions, as its start and its end.
    bk_workspace workspace;
    bk_buffer objects;  ///< The object of each vertex.
    bk_buffer is_loose; ///< For each edge: it is a side of no face.
    bk_solid_tables solid;
    bk_buffer samples; ///< A point just within each face of two objects; see depth.c.
    bk_buffer points, directions, answers; ///< Of a batch.
    bk_sorter sorter;                      ///< Puts a batch in Morton order.
    bk_buffer bounds;                      ///< The least distance so far to each object, or boxes.
    bk_buffer distances, ends;             ///< The result's columns for close pairs.
    uint32_t object; ///< The one that is active in the trees, or BK_NONE for all.
    bool has_loose;  ///< Any edge is loose.
    bool limits_visits, is_between_objects; ///< See bk_limit_visits.
    uint32_t halvings; ///< The next launch of walks takes a batch halved this often.
    uint64_t visits;   ///< Steps of walks beyond BK_FREE_STEPS each, since they were limited.
} bk_nearest;

/// Its workspace must be released.
void bk_open_nearest(bk_nearest *nearest, bk_detector *detector);

// The work of the public calls of the same names. Each checks its arguments, and loads `step`.

void bk_run_proximity(bk_nearest *nearest, bk_step *step, bk_view positions,
                      const bk_proximity_options *options, bk_result *result);

/// The step `is_placed` if it holds the positions of the last batch of points or rays.
void bk_run_closest_points(bk_nearest *nearest, bk_step *step, bool is_placed, bk_view positions,
                           bk_view points, const bk_closest_options *options, double *distances);

void bk_run_rays(bk_nearest *nearest, bk_step *step, bool is_placed, bk_view positions,
                 bk_view origins, bk_view directions, const bk_ray_options *options,
                 double *distances);

void bk_run_object_distances(bk_nearest *nearest, bk_step *step, bk_view positions,
                             const uint32_t *pairs, size_t pair_count,
                             const bk_object_distance_options *options, double *distances);

/// Checks `pairs` as bk_object_distances takes them.
void bk_check_object_pairs(const bk_topology *topology, const uint32_t *pairs, size_t count);

// still_mesh.c

/// Checks an option for which 0 means no limit, and returns the limit.
double bk_limit_of(double max_distance, bk_error *error);

/// Checks and uploads the input's `start` as both ends of a step, and fits the trees to it.
void bk_place_mesh(bk_nearest *nearest, bk_step *step, bk_motion_input input, bool needs_edges);

/// Keeps the last placing, whose trees are gone if the scene has since left its device.
void bk_keep_mesh(bk_nearest *nearest);

/// For a call that makes up its own points or pairs, so that its caller cannot size the job: until
/// the mesh is placed again, walks from now on may not pass the limit on visits.
void bk_limit_visits(bk_nearest *nearest, bool is_between_objects);

/// Lets walks see only one object of a placed mesh, or all for BK_NONE.
void bk_choose_object(bk_nearest *nearest, uint32_t object);

/// Flags the edges of a placed mesh that belong to no face, and gives them a tree if there are any.
void bk_prepare_loose_edges(bk_nearest *nearest);

/// How many items of that many bytes a launch should take.
size_t bk_batch_size(const bk_engine *engine, size_t count, size_t item_size);

/// Checks an option that is 1 + an object or 0, and returns what bk_choose_object takes.
uint32_t bk_object_of(const bk_topology *topology, uint32_t option);

/// bk_closest_points within a step, for a placed mesh and without a limit.
void bk_find_distances(bk_nearest *nearest, const bk_vec *points, size_t count, bool is_signed,
                       double *distances);

/// Runs a kernel with BK_STILL_MESH_ARGS, whose `forest` is in `call`, in launches of bounded work.
void bk_run_walks(bk_nearest *nearest, const bk_kernel_info *kernel, size_t count, const void *call,
                  bk_forest *forest);

/// BK_LAUNCH for such a kernel, without those arguments.
#define BK_WALK(nearest, name, count, ...) \
    do { \
        bk_##name##_call call = {.nodes = &nearest->detector->trees.nodes, \
                                 .leaves = &nearest->detector->trees.leaves, \
                                 .paths = &nearest->step->paths, \
                                 .fans = &nearest->detector->trees.fans, \
                                 .counters = &nearest->step->counters, \
                                 __VA_ARGS__}; \
        bk_run_walks(nearest, &bk_##name##_kernel, count, &call, &call.forest); \
    } while (0)

// solid.c

/// Gets a placed mesh ready for bk_is_inside.
void bk_prepare_solid(bk_nearest *nearest);

/// For the object that is chosen.
bk_solid_ranges bk_ranges_of_solid(const bk_nearest *nearest);

/// What BK_WALK needs more for a kernel with BK_SOLID_ARGS.
#define BK_SOLID_ARGUMENTS(nearest) \
    .senses = &(nearest)->solid.senses, .boundary = &(nearest)->solid.boundary, \
    .ranges = bk_ranges_of_solid(nearest)

// depth.c

/// Replaces the distances of the pairs of objects that overlap by minus their depths, and their
/// `points` unless that is NULL. The mesh must be placed at `positions`.
void bk_measure_depths(bk_nearest *nearest, bk_view positions, const uint32_t *pairs,
                       size_t pair_count, double *distances, double *points);

#endif
