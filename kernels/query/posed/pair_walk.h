// Descent of two objects' trees together, nearest boxes first. It takes the same steps on every
// backend, so an answer may depend on their order.
#ifndef BK_KERNELS_QUERY_POSED_PAIR_WALK_H
#define BK_KERNELS_QUERY_POSED_PAIR_WALK_H

#include "obb_gaps.h"
#include "triangles.h"

/// Seven waiting siblings on each of ten levels, in two trees.
#define BK_PAIR_STACK_DEPTH 142

/// Rounding in a distance, as a share of bk_size_of_placed_pair.
#define BK_POSED_ROUNDING 0x1p-44

typedef struct {
    BK_GLOBAL const bk_obb_node *nodes;
    BK_GLOBAL const bk_primitive *primitives;
    BK_GLOBAL const bk_vec *rest;
} bk_obb_trees;

#define BK_OBB_TREES_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_obb_node, nodes) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_vec, rest) \
    VALUE(uint32_t, most_steps)
#define BK_OBB_TREES_OF(a) \
    { (a)->nodes, (a)->primitives, (a)->rest }

typedef struct {
    bk_placing placing; ///< Of the first object, in the frame of the second.
    bk_pair objects;
} bk_placed_pair;

typedef struct {
    uint32_t box[2];
    double bound; ///< On the squared distance of their contents.
} bk_box_pair;

typedef struct {
    bk_obb_trees trees;
    bk_affine into[2]; ///< Into each object's frame, from that of the other.
    bk_affine travel;  ///< In a sweep: from a point of the first to its move in the second's frame.
    double turn;       ///< And by how much the moves of two points differ, over their distance.
    double rounding;
    uint32_t depth, steps, most_steps;
    bk_box_pair stack[BK_PAIR_STACK_DEPTH];
} bk_pair_walk;

/// About the largest coordinate of the two, in the frame of either.
BK_INLINE double bk_size_of_placed_pair(BK_GLOBAL const bk_obb_node *nodes, bk_placed_pair pair) {
    return bk_vec_largest(pair.placing.position) +
           bk_vec_largest(bk_obb_centre(nodes, pair.objects.first)) +
           bk_vec_largest(bk_obb_centre(nodes, pair.objects.second)) +
           bk_obb_size(nodes, pair.objects.first) + bk_obb_size(nodes, pair.objects.second);
}

BK_INLINE void bk_begin_pair_walk(bk_pair_walk *walk, bk_obb_trees trees, bk_placed_pair pair,
                                  uint32_t most_steps) {
    const bk_placing unmoved = {{0, 0, 0}, {{0, 0, 0}, 1}};
    const uint32_t first = pair.objects.first, second = pair.objects.second;
    const bk_box_pair roots = {{first, second}, -INFINITY};
    walk->trees = trees;
    walk->into[0] = bk_affine_of(bk_seen_from(pair.placing, unmoved));
    walk->into[1] = bk_affine_of(pair.placing);
    walk->rounding = BK_POSED_ROUNDING * bk_size_of_placed_pair(trees.nodes, pair);
    walk->steps = 0;
    walk->most_steps = most_steps;
    walk->stack[0] = roots;
    walk->depth =
        trees.nodes[first / 8].slots >> first % 8 & trees.nodes[second / 8].slots >> second % 8 & 1;
}

/// Pairs the children of one side's box with the other box, and adds those within `limit`.
BK_INLINE void bk_open_box(bk_pair_walk *walk, bk_box_pair pair, uint32_t side, bool sweeps,
                           double limit) {
    const uint32_t kept = side ? pair.box[0] : pair.box[1],
                   child = bk_obb_child(walk->trees.nodes, side ? pair.box[1] : pair.box[0]);
    BK_GLOBAL const bk_obb_node *node = walk->trees.nodes + child;
    bk_obb other = bk_mapped_obb(walk->trees.nodes, kept, walk->into + side);
    bk_vec drift = {0, 0, 0};
    double slack = 0, gaps[8];
    if (sweeps) {
        // The first box goes along with its centre, and a slack covers what its turning adds. The
        // gaps are then sound only against the limit.
        const bk_vec centre = bk_obb_centre(walk->trees.nodes, pair.box[0]);
        drift = bk_vec_scale(bk_mapped_point(&walk->travel, centre), 0.5);
        if (side == 0) drift = bk_vec_scale(bk_mapped_direction(walk->into, drift), -1);
        other.centre = bk_vec_add(other.centre, drift);
        slack = walk->turn * bk_obb_size(walk->trees.nodes, pair.box[0]);
        slack *= slack + 2 * limit;
    }
    uint32_t slots = 0;
    for (int slot = 0; slot < 8; slot += BK_WIDE_LANES) {
        const bk_wide gap = bk_gaps_to_box(node, slot, &other, sweeps, drift) - slack;
        bk_store_wide(gaps + slot, gap);
        slots |= bk_wide_bits(gap <= limit * limit) << slot;
    }
    const uint32_t floor = walk->depth;
    for (slots &= node->slots; slots; slots &= slots - 1) {
        const uint32_t slot = bk_lowest_bit(slots), box = 8 * child + slot;
        const bk_box_pair made = {{side ? kept : box, side ? box : kept}, gaps[slot]};
        uint32_t at = walk->depth++;
        for (; at > floor && walk->stack[at - 1].bound < made.bound; at--)
            walk->stack[at] = walk->stack[at - 1];
        walk->stack[at] = made;
    }
}

/// Finds the next two primitives that may come within `limit`. They are in the second's frame,
/// unless it `sweeps`. Returns false at the end, or after the most steps, where a depth is left.
BK_INLINE bool bk_next_primitives(bk_pair_walk *walk, bool sweeps, double limit,
                                  bk_two_primitives *found) {
    BK_GLOBAL const bk_obb_node *nodes = walk->trees.nodes;
    limit += walk->rounding;
    while (walk->depth > 0 && walk->steps < walk->most_steps) {
        const bk_box_pair pair = walk->stack[--walk->depth];
        if (pair.bound > limit * limit) continue;
        walk->steps++;
        const double first = nodes[pair.box[0] / 8].bulk[pair.box[0] % 8],
                     second = nodes[pair.box[1] / 8].bulk[pair.box[1] % 8];
        if (bk_max(first, second) >= 0) {
            bk_open_box(walk, pair, second > first, sweeps, limit);
            continue;
        }
        const bk_pair two = {bk_obb_child(nodes, pair.box[0]) ^ BK_OBB_PRIMITIVE,
                             bk_obb_child(nodes, pair.box[1]) ^ BK_OBB_PRIMITIVE};
        bk_load_two_primitives(walk->trees.primitives, walk->trees.rest, two, found);
        for (int c = 0; c < 3 && !sweeps; c++)
            found->two.at[0][c] = bk_mapped_point(walk->into + 1, found->two.at[0][c]);
        return true;
    }
    return false;
}

#endif
