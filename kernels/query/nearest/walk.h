// Traversal of the bounding volume hierarchy of a mesh at rest, nearest boxes first. Boxes only
// rule out what is clearly worse than the best so far, so no answer depends on the tree.
#ifndef BK_KERNELS_QUERY_NEAREST_WALK_H
#define BK_KERNELS_QUERY_NEAREST_WALK_H

#include "../../detect/fans.h"

/// A root is BK_NONE where its tree is empty.
typedef struct {
    bk_units units;
    uint32_t leaf_count, face_root, edge_root, first_edge;
    uint32_t has_fans;
    uint32_t most_laps; ///< For all walks of a launch.
} bk_forest;

/// Only primitives with an active vertex are seen.
typedef struct {
    BK_GLOBAL const bk_node *nodes;
    BK_GLOBAL const bk_leaf *leaves;
    BK_GLOBAL const bk_path *paths;
    BK_GLOBAL const bk_fan *fans;
    BK_GLOBAL uint32_t *counters;
    bk_forest forest;
} bk_still_mesh;

#define BK_STILL_MESH_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_node, nodes) \
    ARRAY(const bk_leaf, leaves) \
    ARRAY(const bk_path, paths) \
    ARRAY(const bk_fan, fans) \
    ARRAY(uint32_t, counters) \
    VALUE(bk_forest, forest)
#define BK_STILL_MESH_OF(a) \
    { (a)->nodes, (a)->leaves, (a)->paths, (a)->fans, (a)->counters, (a)->forest }

/// bk_units_of keeps a mesh within this, so the floats of its boxes err by 2^-9 at most.
#define BK_MESH_RANGE (BK_FILTER_RANGE / 16.0)

/// Marks a place that is not a node, but eight times a leaf plus a slot.
#define BK_IN_LEAF 0x80000000u

typedef struct {
    uint32_t place;
    float bound; ///< Nothing below the place is nearer.
} bk_stack_entry;

/// The stack has room for a leaf's slots as well.
typedef struct {
    bk_stack_entry stack[BK_STACK_DEPTH + 8];
    size_t depth, steps;
} bk_walk;

BK_INLINE void bk_walk_from(bk_walk *walk, uint32_t root) {
    walk->stack[0].place = root;
    walk->stack[0].bound = -INFINITY;
    walk->depth = root != BK_NONE;
    walk->steps = 0;
}

/// A launch's work is counted in laps of this many steps of one walk. Few walks finish a lap, but
/// those among primitives that all tie take many.
#define BK_LAP 1024
/// Laps beyond so many steps of a walk are counted apart, for the limit on such walks.
#define BK_FREE_STEPS 8192

/// The next place that may lie within `limit`, or BK_NONE. Walks give up once a launch has counted
/// too many laps, which tells the host to run the same items again in smaller ranges.
BK_INLINE uint32_t bk_next_place(bk_walk *walk, const bk_still_mesh *mesh, float limit) {
    if (++walk->steps % BK_LAP == 0) {
        if (walk->steps > BK_FREE_STEPS) bk_atomic_add(mesh->counters + BK_COUNTER_OPEN, 1u);
        if (bk_atomic_add(mesh->counters + BK_COUNTER_LISTED, 1u) >= mesh->forest.most_laps)
            return BK_NONE;
    }
    while (walk->depth > 0)
        if (walk->stack[--walk->depth].bound <= limit) return walk->stack[walk->depth].place;
    return BK_NONE;
}

/// A walk waits for memory more than for anything else, so a CPU fetches all that it has put off.
BK_INLINE void bk_prefetch_place(const bk_still_mesh *mesh, uint32_t place) {
    if (place & BK_IN_LEAF) {
        for (int c = 0; c < 3; c++)
            bk_prefetch(mesh->paths + mesh->leaves[(place ^ BK_IN_LEAF) / 8].corner[c][place % 8]);
        return;
    }
    for (int k = 0; k < 3; k += 2) {
        bk_prefetch(mesh->nodes[place].low[k]);
        bk_prefetch(mesh->nodes[place].high[k]);
    }
    bk_prefetch(&mesh->nodes[place].active_slots);
    if (place >= mesh->forest.leaf_count) return;
    bk_prefetch(mesh->leaves[place].corner[0]);
    bk_prefetch(mesh->leaves[place].corner[2]);
}

BK_INLINE bk_vec bk_middle_of(BK_GLOBAL const bk_box *box) {
    return bk_vec_scale(bk_vec_add(bk_vec_of(box->low[0], box->low[1], box->low[2]),
                                   bk_vec_of(box->high[0], box->high[1], box->high[2])),
                        0.5);
}

/// Those of the `slots` that are fans.
BK_INLINE uint32_t bk_fan_slots(const bk_still_mesh *mesh, uint32_t node, uint32_t slots) {
    if (!mesh->forest.has_fans || node < mesh->forest.leaf_count) return 0;
    BK_GLOBAL const bk_fan *children = mesh->fans + mesh->nodes[node].first_child;
    slots &= mesh->nodes[node].active_slots;
    for (uint32_t left = slots; left; left &= left - 1)
        if (children[bk_lowest_bit(left)].hub == BK_NONE) slots ^= 1u << bk_lowest_bit(left);
    return slots;
}

/// Adds some slots of a node, with the nearest on top.
BK_INLINE void bk_descend(bk_walk *walk, const bk_still_mesh *mesh, uint32_t node, uint32_t slots,
                          const float *bounds) {
    const uint32_t first =
        node < mesh->forest.leaf_count ? BK_IN_LEAF | 8 * node : mesh->nodes[node].first_child;
    const size_t floor = walk->depth;
    for (slots &= mesh->nodes[node].active_slots; slots; slots &= slots - 1) {
        const bk_stack_entry stop = {first + bk_lowest_bit(slots), bounds[bk_lowest_bit(slots)]};
        bk_prefetch_place(mesh, stop.place);
        size_t at = walk->depth++;
        for (; at > floor && walk->stack[at - 1].bound < stop.bound; at--)
            walk->stack[at] = walk->stack[at - 1];
        walk->stack[at] = stop;
    }
}

BK_INLINE uint32_t bk_primitive_at(const bk_still_mesh *mesh, uint32_t place) {
    return mesh->leaves[(place ^ BK_IN_LEAF) / 8].primitive[place % 8];
}

BK_INLINE bk_vec bk_corner_at(const bk_still_mesh *mesh, uint32_t place, int corner) {
    return mesh->paths[mesh->leaves[(place ^ BK_IN_LEAF) / 8].corner[corner][place % 8]].start;
}

BK_INLINE bk_vec bk_in_filter_units(const bk_still_mesh *mesh, bk_vec point) {
    return bk_vec_scale(bk_vec_sub(point, mesh->forest.units.origin), mesh->forest.units.scale);
}

/// Small enough to be squared in floats.
BK_INLINE float bk_clamped_float(double value) {
    return (float)bk_max(bk_min(value, 0x1p60), -0x1p60);
}

/// The best that a walk has found. It starts with the greatest distance that counts.
typedef struct {
    double distance;
    double s, r; ///< As in bk_impact.
    uint32_t primitive;
} bk_nearest_hit;

BK_INLINE bk_nearest_hit bk_nothing_within(double distance) {
    const bk_nearest_hit nothing = {distance, 0, 0, BK_NONE};
    return nothing;
}

BK_INLINE bool bk_improves(const bk_nearest_hit *best, double distance, uint32_t primitive) {
    return distance < best->distance || (distance == best->distance && primitive < best->primitive);
}

#endif
