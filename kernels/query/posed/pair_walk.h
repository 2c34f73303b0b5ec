// Descent of two objects' trees together, nearest boxes first. It takes the same steps on every
// backend, so an answer may depend on their order.
#ifndef BK_KERNELS_QUERY_POSED_PAIR_WALK_H
#define BK_KERNELS_QUERY_POSED_PAIR_WALK_H

#include "obb_gaps.h"
#include "triangles.h"

/// A long walk opens up to so many boxes at a time, so that a processor can overlap their tests.
#define BK_WIDEST_WALK 8u

/// One box at a time adds at most seven waiting siblings on each of ten levels, in two trees. Only
/// a stack with more room than that is walked wider.
#define BK_NARROW_DEPTH 142u
#define BK_PAIR_STACK_DEPTH (BK_NARROW_DEPTH + 210u)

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
    bool keeps_order; ///< The limit will shrink much, so the nearest boxes must always come first.
    uint32_t depth, leaf_count, steps, most_steps;
    bk_box_pair leaves[BK_WIDEST_WALK]; ///< Pairs of primitives that have left the stack.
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
    walk->keeps_order = false;
    walk->steps = walk->leaf_count = 0;
    walk->most_steps = most_steps;
    walk->stack[0] = roots;
    walk->depth =
        trees.nodes[first / 8].slots >> first % 8 & trees.nodes[second / 8].slots >> second % 8 & 1;
}

BK_INLINE void bk_end_pair_walk(bk_pair_walk *walk) {
    walk->depth = walk->leaf_count = 0;
}

/// The node below one side's box, and the other box in that side's frame.
typedef struct {
    bk_obb other;
    bk_vec drift;
    double slack; ///< To take off each squared gap.
    uint32_t node, other_box, side;
} bk_opening;

BK_INLINE void bk_prepare_opening(const bk_pair_walk *walk, bk_box_pair pair, bool sweeps,
                                  double limit, bk_opening *o) {
    BK_GLOBAL const bk_obb_node *nodes = walk->trees.nodes;
    o->side =
        nodes[pair.box[1] / 8].bulk[pair.box[1] % 8] > nodes[pair.box[0] / 8].bulk[pair.box[0] % 8];
    const uint32_t swap = (pair.box[0] ^ pair.box[1]) & (0 - o->side);
    o->node = bk_obb_child(nodes, pair.box[0] ^ swap);
    o->other_box = pair.box[1] ^ swap;
    o->other = bk_mapped_obb(nodes, o->other_box, walk->into + o->side);
    o->drift = bk_vec_of(0, 0, 0);
    o->slack = 0;
    if (!sweeps) return;
    // The first box goes along with its centre, and a slack covers what its turning adds. The gaps
    // are then sound only against the limit.
    o->drift = bk_vec_scale(bk_mapped_point(&walk->travel, bk_obb_centre(nodes, pair.box[0])), 0.5);
    if (o->side == 0) o->drift = bk_vec_scale(bk_mapped_direction(walk->into, o->drift), -1);
    o->other.centre = bk_vec_add(o->other.centre, o->drift);
    const double turned = walk->turn * bk_obb_size(nodes, pair.box[0]);
    o->slack = turned * (turned + 2 * limit);
}

/// Opens the bulkier box of each pair, and adds the pairs of its children that are within `limit`.
BK_INLINE void bk_open_boxes(bk_pair_walk *walk, const bk_box_pair *pairs, uint32_t count,
                             bool sweeps, bool sorts, double limit) {
    bk_opening openings[BK_WIDEST_WALK];
    for (uint32_t k = 0; k < count; k++)
        bk_prepare_opening(walk, pairs[k], sweeps, limit, openings + k);
    double gaps[8 * BK_WIDEST_WALK];
    uint64_t slots = 0;
    for (uint32_t k = 0; k < count; k++) {
        const bk_opening *o = openings + k;
        BK_GLOBAL const bk_obb_node *node = walk->trees.nodes + o->node;
        for (int slot = 0; slot < 8; slot += BK_WIDE_LANES) {
            const bk_wide gap =
                bk_gaps_to_box(node, slot, &o->other, sweeps, o->drift) - (sweeps ? o->slack : 0);
            bk_store_wide(gaps + (size_t)8 * k + slot, gap);
            slots |= (uint64_t)(bk_wide_bits(gap <= limit * limit) << slot & node->slots) << 8 * k;
        }
    }
    uint32_t depth = walk->depth;
    for (const uint32_t floor = depth; slots; slots &= slots - 1) {
        const uint32_t slot = bk_lowest_long_bit(slots);
        const bk_opening *o = openings + slot / 8;
        const uint32_t box = 8 * o->node + slot % 8, swap = (box ^ o->other_box) & (0 - o->side);
        const bk_box_pair made = {{box ^ swap, o->other_box ^ swap}, gaps[slot]};
        uint32_t at = depth++;
        for (; sorts && at > floor && walk->stack[at - 1].bound < made.bound; at--)
            walk->stack[at] = walk->stack[at - 1];
        walk->stack[at] = made;
    }
    walk->depth = depth;
}

/// Finds the next two primitives that may come within `limit`. They are in the second's frame,
/// unless it `sweeps`. Returns false at the end, or after the most steps, where a depth is left.
BK_INLINE bool bk_next_primitives(bk_pair_walk *walk, bool sweeps, double limit,
                                  bk_two_primitives *found) {
    BK_GLOBAL const bk_obb_node *nodes = walk->trees.nodes;
    limit += walk->rounding;
    while (!walk->leaf_count && walk->depth > 0 && walk->steps < walk->most_steps) {
        // The first dive is narrow and in order, since it often finds a collision.
        const bool has_room =
            walk->depth + 7 * BK_WIDEST_WALK + BK_NARROW_DEPTH <= BK_PAIR_STACK_DEPTH;
        const uint32_t width =
            has_room ? BK_MIN(BK_MIN(BK_WIDEST_WALK, walk->depth), 1 + walk->steps / 16) : 1;
        bk_box_pair taken[BK_WIDEST_WALK];
        uint32_t count = 0, leaves = 0;
        for (uint32_t k = 1; k <= width; k++) {
            const bk_box_pair pair = taken[count] = walk->leaves[leaves] =
                walk->stack[walk->depth - k];
            const uint32_t is_near = pair.bound <= limit * limit,
                           is_leaf = (bk_obb_child(nodes, pair.box[0]) &
                                      bk_obb_child(nodes, pair.box[1])) >>
                                     31;
            leaves += is_near & is_leaf;
            count += is_near & ~is_leaf;
        }
        walk->depth -= width;
        walk->leaf_count = leaves;
        walk->steps += count + leaves;
        bk_open_boxes(walk, taken, count, sweeps, walk->keeps_order || width <= 2, limit);
    }
    if (!walk->leaf_count) return false;
    const bk_box_pair pair = walk->leaves[--walk->leaf_count];
    const bk_pair two = {bk_obb_child(nodes, pair.box[0]) ^ BK_OBB_PRIMITIVE,
                         bk_obb_child(nodes, pair.box[1]) ^ BK_OBB_PRIMITIVE};
    bk_load_two_primitives(walk->trees.primitives, walk->trees.rest, two, found);
    for (int c = 0; c < 3 && !sweeps; c++)
        found->two.at[0][c] = bk_mapped_point(walk->into + 1, found->two.at[0][c]);
    return true;
}

#endif
