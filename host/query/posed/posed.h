// Queries on a scene's objects as rigid meshes, which poses place.
#ifndef BK_QUERY_POSED_POSED_H
#define BK_QUERY_POSED_POSED_H

#include "host/query/nearest/nearest.h"
#include "host/query/rigid/sweep.h"
#include "kernels/programs/posed.h"

BK_POSED_KERNELS(BK_DECLARE_KERNEL)

/// How an object's vertices lie around their mean, in its rest shape.
typedef struct {
    bk_vec centre;
    double reach;    ///< The largest distance from it,
    double gyration; ///< and the root mean square of those from an axis through it.
    uint32_t count;
} bk_spread;

typedef struct bk_tool_search bk_tool_search;

/// The host can read the trees with bk_stored.
typedef struct {
    const bk_topology *topology;
    bk_workspace workspace;
    bk_buffer nodes, rest;       ///< bk_obb_node, and each vertex's bk_vec.
    bk_buffer spreads;           ///< bk_spread, for each object.
    bk_buffer pairs, answers;    ///< Of a batch.
    bk_tool_search *tool_search; ///< From the first haptic tick on.
    bool is_built;
} bk_posed;

// obb_trees.c

/// Builds the trees, the first time.
void bk_build_obb_trees(bk_posed *posed);

void bk_close_posed(bk_posed *posed);

// placed_pairs.c

/// Checks whole sets of poses, one for each object. Returns how many sets there are.
size_t bk_check_poses(const bk_topology *topology, const bk_pose *poses, size_t pose_count);

/// The steps of one walk, beyond which its two objects are refused as crowded.
uint32_t bk_most_pair_steps(const bk_topology *topology);

void bk_refuse_crowded_pair(const bk_topology *topology, bk_pair objects);

/// The caller's rows: each set of poses with each pair of objects.
typedef struct {
    const bk_pose *poses;
    size_t pose_count;
    const uint32_t *pairs;
    size_t pair_count;
} bk_placed_rows;

// The work of the public calls of the same names.

void bk_run_rigid_collisions(bk_posed *posed, bk_placed_rows rows, const bk_rigid_options *options,
                             uint8_t *collisions);

void bk_run_rigid_distances(bk_posed *posed, bk_placed_rows rows,
                            const bk_object_distance_options *options, double *distances);

// proxy.c

void bk_run_proxy(bk_posed *posed, bk_pose *poses, size_t pose_count, uint32_t tool,
                  const bk_pose *goal, double thickness, const bk_proxy_options *options);

#endif
