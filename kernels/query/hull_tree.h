// The broad phase of convex shapes: a tree of their boxes, eight to a node. It holds doubles, since
// shapes of any size may lie anywhere. The host orders the shapes, and node k of a level has the
// nodes from 8 k on of the level below.
#ifndef BK_KERNELS_QUERY_HULL_TREE_H
#define BK_KERNELS_QUERY_HULL_TREE_H

#include "../detect/append.h"
#include "../detect/tree.h"
#include "gjk.h"

/// A hull's box and ball in its own frame. They share their centre.
typedef struct {
    bk_vec centre, half_sides;
    double reach;
} bk_hull_bounds;

/// A shape at its pose. Its centre is `position` plus `arm`, which are kept apart so that the
/// offset of two shapes keeps its digits far from the origin.
typedef struct {
    bk_vec position, arm, axes[3];
    bk_vec centre; ///< In its own frame.
    double reach;
    double margin; ///< Two shapes meet if their hulls are within the sum of these.
    uint32_t first, count, shape, unused;
} bk_posed_hull;

/// The boxes of eight children, by coordinate. An empty slot's box overlaps nothing.
typedef struct {
    double low[3][8], high[3][8];
} bk_hull_node;

typedef struct {
    double low[3], high[3];
} bk_hull_box;

/// Where the nodes of each level begin, from the leaves up to the root.
typedef struct {
    uint32_t starts[BK_MOST_LEVELS + 1], root;
} bk_hull_levels;

BK_INLINE bk_hull_box bk_no_hull_box(void) {
    const bk_hull_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    return box;
}

BK_INLINE bk_hull_box bk_hull_slot(BK_GLOBAL const bk_hull_node *node, uint32_t slot) {
    const bk_hull_box box = {{node->low[0][slot], node->low[1][slot], node->low[2][slot]},
                             {node->high[0][slot], node->high[1][slot], node->high[2][slot]}};
    return box;
}

BK_INLINE void bk_set_hull_slot(BK_GLOBAL bk_hull_node *node, uint32_t slot, bk_hull_box box) {
    for (int k = 0; k < 3; k++) {
        node->low[k][slot] = box.low[k];
        node->high[k][slot] = box.high[k];
    }
}

BK_INLINE bk_hull_box bk_join_hull_slots(BK_GLOBAL const bk_hull_node *node) {
    bk_hull_box box = bk_no_hull_box();
    for (int k = 0; k < 3; k++)
        for (int slot = 0; slot < 8; slot++) {
            box.low[k] = bk_min(node->low[k][slot], box.low[k]);
            box.high[k] = bk_max(node->high[k][slot], box.high[k]);
        }
    return box;
}

/// A bit for each slot that overlaps the box.
BK_INLINE uint32_t bk_hull_slots_in(BK_GLOBAL const bk_hull_node *node, bk_hull_box box) {
    uint32_t apart = 0;
    for (int slot = 0; slot < 8; slot += BK_WIDE_LANES) {
#define BK_BESIDE(k) \
    ((bk_load_wide(node->low[k] + slot) > box.high[k]) | \
     (bk_load_wide(node->high[k] + slot) < box.low[k]))
        apart |= bk_wide_bits(BK_BESIDE(0) | BK_BESIDE(1) | BK_BESIDE(2)) << slot;
    }
    return apart ^ 0xff;
}

BK_INLINE bk_vec bk_along_axes(BK_GLOBAL const bk_vec *axes, bk_vec x) {
    return bk_vec_step(bk_vec_step(bk_vec_scale(axes[0], x.x), axes[1], x.y), axes[2], x.z);
}

/// Item i is a slot of the leaves.
#define BK_ARGS_pose_hulls(ARRAY, VALUE) \
    ARRAY(const bk_hull, hulls) \
    ARRAY(const bk_hull_bounds, bounds) \
    ARRAY(const uint32_t, order) \
    ARRAY(bk_posed_hull, posed) \
    ARRAY(bk_hull_node, nodes) \
    VALUE(double, distance) \
    VALUE(uint32_t, count)
BK_KERNEL(pose_hulls) {
    bk_hull_box box = bk_no_hull_box();
    if (i + 16 < a->count) {
        bk_prefetch(&a->hulls[a->order[i + 16]].placing);
        bk_prefetch(&a->hulls[a->order[i + 16]].count);
        bk_prefetch(&a->bounds[a->order[i + 16]].centre);
        bk_prefetch(&a->bounds[a->order[i + 16]].reach);
    }
    if (i < a->count) {
        const bk_hull hull = a->hulls[a->order[i]];
        const bk_hull_bounds own = a->bounds[a->order[i]];
        // The slack exceeds all rounding, and the tolerance of bk_find_distance, whose unit is
        // under 16 reaches. So neither causes a miss.
        const double grown = hull.radius + 0.5 * a->distance;
        const double slack =
            0x1p-38 * (own.reach + grown) + 0x1p-47 * bk_vec_largest(own.centre) + 0x1p-900;
        const bk_vec x = bk_rotate(hull.placing.rotation, bk_vec_of(1, 0, 0)),
                     y = bk_rotate(hull.placing.rotation, bk_vec_of(0, 1, 0)),
                     z = bk_rotate(hull.placing.rotation, bk_vec_of(0, 0, 1)),
                     arm = bk_rotate(hull.placing.rotation, own.centre);
        const bk_posed_hull posed = {
            hull.placing.position, arm,        {x, y, z},  own.centre,  own.reach,
            grown + slack,         hull.first, hull.count, a->order[i], 0};
        a->posed[i] = posed;

        const bk_vec at = bk_vec_add(posed.position, arm);
        const double middles[3] = {at.x, at.y, at.z};
        const bk_vec rows[3] = {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}};
        for (int k = 0; k < 3; k++) {
            const bk_vec row = bk_vec_of(fabs(rows[k].x), fabs(rows[k].y), fabs(rows[k].z));
            const double extent = bk_min(bk_vec_dot(row, own.half_sides), own.reach) +
                                  posed.margin + 0x1p-51 * fabs(middles[k]);
            box.low[k] = middles[k] - extent;
            box.high[k] = middles[k] + extent;
        }
    }
    bk_set_hull_slot(a->nodes + i / 8, i % 8, box);
}

/// Item i is a slot of the level that begins at `first_parent`, right after its children.
#define BK_ARGS_join_hull_boxes(ARRAY, VALUE) \
    ARRAY(bk_hull_node, nodes) \
    VALUE(uint32_t, first_child) \
    VALUE(uint32_t, first_parent)
BK_KERNEL(join_hull_boxes) {
    const uint32_t child = a->first_child + i;
    bk_set_hull_slot(a->nodes + a->first_parent + i / 8, i % 8,
                     child < a->first_parent ? bk_join_hull_slots(a->nodes + child)
                                             : bk_no_hull_box());
}

/// Lists the slots of two leaves whose boxes overlap. Returns false once the list is full.
BK_INLINE bool bk_pair_hull_leaves(BK_GLOBAL const bk_hull_node *nodes, uint32_t leaf,
                                   bk_hull_box box, uint32_t other, bk_appender *out) {
    if (!bk_appender_reserve(out, 64)) return false;
    for (uint32_t theirs = bk_hull_slots_in(nodes + other, box); theirs; theirs &= theirs - 1) {
        const uint32_t slot = bk_lowest_bit(theirs);
        uint32_t own = bk_hull_slots_in(nodes + leaf, bk_hull_slot(nodes + other, slot));
        if (other == leaf) own &= (1u << slot) - 1;
        for (; own; own &= own - 1) bk_append(out, 8 * leaf + bk_lowest_bit(own), 8 * other + slot);
    }
    return true;
}

/// An item is a leaf, which finds its partners in itself and in later leaves: below the later
/// siblings of each of its ancestors.
#define BK_ARGS_pair_hulls(ARRAY, VALUE) \
    ARRAY(const bk_hull_node, nodes) \
    BK_LIST_ARGS(ARRAY, VALUE) \
    VALUE(bk_hull_levels, levels) \
    VALUE(uint32_t, first_leaf)
BK_RANGE_KERNEL(pair_hulls) {
    bk_appender out;
    bk_appender_open(&out, a->list, a->capacity, a->counters);
    for (uint32_t leaf = a->first_leaf + begin; leaf < a->first_leaf + end; leaf++) {
        const bk_hull_box box = bk_join_hull_slots(a->nodes + leaf);
        // An entry is a node's place in its level, times 16, plus that level.
        uint32_t stack[BK_STACK_DEPTH], depth = 0;
        for (stack[depth++] = a->levels.root; depth;) {
            const uint32_t entry = stack[--depth], level = entry & 15, place = entry >> 4;
            if (level == 0) {
                if (!bk_pair_hull_leaves(a->nodes, leaf, box, place, &out)) return;
                continue;
            }
            uint32_t slots = bk_hull_slots_in(a->nodes + a->levels.starts[level] + place, box);
            const uint32_t own = leaf >> 3 * (level - 1);
            if (own / 8 == place) slots &= 0xffu << own % 8;
            for (; slots; slots &= slots - 1)
                stack[depth++] = (8 * place + bk_lowest_bit(slots)) << 4 | (level - 1);
        }
    }
    bk_appender_flush(&out);
}

#endif
