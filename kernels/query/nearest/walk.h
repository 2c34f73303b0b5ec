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

/// A stack of the nodes that have slots left to visit, above one whose only place is BK_NONE.
typedef struct {
    uint32_t depth, steps;
    uint32_t slots[BK_MOST_LEVELS + 1], first_places[BK_MOST_LEVELS + 1];
    float bounds[BK_MOST_LEVELS + 1][8] BK_WIDE_ALIGNED; ///< Nothing below a slot is nearer.
} bk_walk;

BK_INLINE void bk_walk_from(bk_walk *walk, uint32_t root) {
    for (int k = 0; k < 2; k++) {
        for (int slot = 0; slot < 8; slot++) walk->bounds[k][slot] = -INFINITY;
        walk->slots[k] = 1;
        walk->first_places[k] = k ? root : BK_NONE;
    }
    walk->depth = 2;
    walk->steps = 0;
}

/// A launch's work is counted in laps of this many steps of one walk. Few walks finish a lap, but
/// those among primitives that all tie take many.
#define BK_LAP 1024
/// Laps beyond so many steps of a walk are counted apart, for the limit on such walks.
#define BK_FREE_STEPS 8192

/// Counts a step. Walks give up once a launch has counted too many laps, which tells the host to
/// run the same items again in smaller ranges.
BK_INLINE bool bk_may_step(bk_walk *walk, const bk_still_mesh *mesh) {
    if (++walk->steps % BK_LAP != 0) return true;
    if (walk->steps > BK_FREE_STEPS) bk_atomic_add(mesh->counters + BK_COUNTER_OPEN, 1u);
    return bk_atomic_add(mesh->counters + BK_COUNTER_LISTED, 1u) < mesh->forest.most_laps;
}

/// The next place that may lie within `limit`, or BK_NONE.
BK_INLINE uint32_t bk_next_place(bk_walk *walk, const bk_still_mesh *mesh, float limit) {
    if (!bk_may_step(walk, mesh)) return BK_NONE;
    for (; walk->depth > 1; walk->depth--) {
        const uint32_t top = walk->depth - 1, slots = walk->slots[top], more = slots & (slots - 1);
        uint32_t slot = bk_lowest_bit(slots);
        float least = walk->bounds[top][slot];
        for (uint32_t left = more; left; left &= left - 1) {
            const float bound = walk->bounds[top][bk_lowest_bit(left)];
            slot = bound < least ? bk_lowest_bit(left) : slot;
            least = BK_MIN(bound, least);
        }
        if (!(least <= limit)) continue;
        walk->slots[top] = slots ^ 1u << slot;
        if (!more) walk->depth = top;
        return walk->first_places[top] + slot;
    }
    return BK_NONE;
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

/// Adds some slots of a node, to be visited from the least of their eight `bounds` on.
BK_INLINE void bk_push_slots(bk_walk *walk, BK_GLOBAL const bk_node *node, uint32_t slots,
                             const float *bounds) {
    const uint32_t top = walk->depth;
    slots &= node->active_slots;
    walk->first_places[top] = node->first_child;
    for (int slot = 0; slot < 8; slot += BK_ROW_LANES)
        bk_store_row(walk->bounds[top] + slot, bk_load_row(bounds + slot));
    walk->slots[top] = slots;
    walk->depth = top + (slots != 0);
}

/// The same with a branch, which lets a CPU run ahead of a lone walk.
BK_INLINE void bk_descend(bk_walk *walk, const bk_still_mesh *mesh, uint32_t node, uint32_t slots,
                          const float *bounds) {
    if (slots & mesh->nodes[node].active_slots)
        bk_push_slots(walk, mesh->nodes + node, slots, bounds);
}

BK_INLINE uint32_t bk_primitive_at(const bk_still_mesh *mesh, uint32_t place) {
    return mesh->leaves[(place ^ BK_IN_LEAF) / 8].primitive[place % 8];
}

BK_INLINE BK_GLOBAL const bk_path *bk_path_at(const bk_still_mesh *mesh, uint32_t place,
                                              int corner) {
    return mesh->paths + mesh->leaves[(place ^ BK_IN_LEAF) / 8].corner[corner][place % 8];
}

BK_INLINE bk_vec bk_corner_at(const bk_still_mesh *mesh, uint32_t place, int corner) {
    return bk_path_at(mesh, place, corner)->start;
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
