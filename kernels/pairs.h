// Stage 2: leaves that overlap, then their primitives that overlap, then those the filter keeps.
// Leaves ask in Morton order, so neighbouring items touch neighbouring memory.
#ifndef BK_KERNELS_PAIRS_H
#define BK_KERNELS_PAIRS_H

#include "append.h"
#include "math/filter.h"
#include "surface.h"
#include "tree.h"

#define BK_LIST_ARGS(ARRAY, VALUE) \
    ARRAY(bk_pair, list) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, capacity)

/// Item i is the leaf first_leaf + i * stride. Against its own tree it skips the leaves before it.
#define BK_ARGS_pair_leaves(ARRAY, VALUE) \
    BK_LIST_ARGS(ARRAY, VALUE) ARRAY(const bk_node, nodes) \
    ARRAY(const bk_box, boxes) \
    VALUE(uint32_t, first_leaf) \
    VALUE(uint32_t, stride) \
    VALUE(uint32_t, root) \
    VALUE(uint32_t, is_own_tree)
BK_RANGE_KERNEL(pair_leaves) {
    bk_appender out;
    bk_appender_open(&out, a->list, a->capacity, a->counters);
    for (uint32_t i = begin; i < end; i++) {
        const uint32_t leaf = a->first_leaf + i * a->stride;
        BK_GLOBAL const bk_box *box = a->boxes + leaf;
        const uint32_t is_free = a->nodes[leaf].free_slots, is_active = a->nodes[leaf].active_slots;
        uint32_t stack[BK_STACK_DEPTH], depth = 1;
        stack[0] = a->root;
        while (depth > 0) {
            BK_GLOBAL const bk_node *node = a->nodes + stack[--depth];
            uint32_t slots = bk_overlapping_slots(node, box->low, box->high, 1) &
                             bk_partner_slots(node, is_free, is_active);
            if (a->is_own_tree && leaf > node->first_leaf)
                slots &= 0xffu << ((leaf - node->first_leaf) >> node->leaf_shift);
            if (node->leaf_shift > 0) {
                for (; slots; slots &= slots - 1)
                    stack[depth++] = node->first_child + bk_lowest_bit(slots);
                continue;
            }
            if (!bk_appender_reserve(&out, 8)) return;
            for (; slots; slots &= slots - 1)
                bk_append(&out, leaf, node->first_child + bk_lowest_bit(slots));
        }
    }
    bk_appender_flush(&out);
}

/// The slots of a leaf whose primitives have either vertex as a corner.
BK_INLINE uint32_t bk_adjacent_slots(BK_GLOBAL const bk_leaf *leaf, uint32_t v0, uint32_t v1) {
    uint32_t slots = 0;
    for (int slot = 0; slot < 8; slot += BK_ROW_LANES) {
        const bk_index_row c0 = bk_load_index_row(leaf->corner[0] + slot);
        const bk_index_row c1 = bk_load_index_row(leaf->corner[1] + slot);
        const bk_index_row c2 = bk_load_index_row(leaf->corner[2] + slot);

        slots |=
            bk_row_bits((c0 == v0) | (c1 == v0) | (c2 == v0) | (c0 == v1) | (c1 == v1) | (c2 == v1))
            << slot;
    }
    return slots;
}

/// Who collides with whom, for each vertex.
typedef struct {
    uint32_t object, groups, mask, collides_with_itself;
} bk_rule;

BK_INLINE bool bk_rules_allow(bk_rule p, bk_rule q) {
    if (p.object == q.object) return p.collides_with_itself != 0;
    return (p.groups & q.mask) != 0 && (q.groups & p.mask) != 0;
}

/// Of an 8 by 8 matrix of bits, with a row in each byte.
#define BK_ABOVE_DIAGONAL 0x0080c0e0f0f8fcfeUL

/// Item i is a pair of leaves.
#define BK_ARGS_pair_primitives(ARRAY, VALUE) \
    BK_LIST_ARGS(ARRAY, VALUE) ARRAY(const bk_pair, leaf_pairs) \
    ARRAY(const bk_node, nodes) \
    ARRAY(const bk_box, boxes) \
    ARRAY(const bk_leaf, leaves) \
    ARRAY(const bk_rule, rules) \
    VALUE(uint32_t, has_rules)
BK_RANGE_KERNEL(pair_primitives) {
    bk_appender out;
    bk_appender_open(&out, a->list, a->capacity, a->counters);
    for (uint32_t i = begin; i < end; i++) {
        const bk_pair pair = a->leaf_pairs[i];
        BK_GLOBAL const bk_node *node = a->nodes + pair.first, *other_node = a->nodes + pair.second;
        BK_GLOBAL const bk_leaf *leaf = a->leaves + pair.first, *other = a->leaves + pair.second;
        BK_GLOBAL const bk_box *box = a->boxes + pair.second;
        uint32_t rows = bk_overlapping_slots(node, box->low, box->high, 1) &
                        bk_partner_slots(node, other_node->free_slots, other_node->active_slots);
        // All rows first: one loop over their bits mispredicts far less than one for each row.
        uint64_t found = 0;
        for (; rows; rows &= rows - 1) {
            const uint32_t row = bk_lowest_bit(rows);
            const uint32_t slots =
                bk_overlapping_slots(other_node, node->low[0] + row, node->high[0] + row, 8) &
                bk_partner_slots(other_node, node->free_slots >> row & 1,
                                 node->active_slots >> row & 1) &
                ~bk_adjacent_slots(other, leaf->corner[0][row], leaf->corner[1][row]);
            found |= (uint64_t)slots << 8 * row;
        }
        if (pair.first == pair.second) found &= BK_ABOVE_DIAGONAL;
        if (!bk_appender_reserve(&out, 64)) return;
        for (; found; found &= found - 1) {
            const uint32_t row = bk_lowest_long_bit(found) / 8,
                           slot = bk_lowest_long_bit(found) % 8;
            if (a->has_rules &&
                !bk_rules_allow(a->rules[leaf->corner[0][row]], a->rules[other->corner[0][slot]]))
                continue;
            const uint32_t p = leaf->primitive[row], q = other->primitive[slot];
            bk_append(&out, BK_MIN(p, q), BK_MAX(p, q));
        }
    }
    bk_appender_flush(&out);
}

/// Subtracts before the high and low floats are added, so that nothing is lost far from the origin.
BK_INLINE void bk_difference(BK_GLOBAL const bk_split_vertex *to,
                             BK_GLOBAL const bk_split_vertex *from, float *difference) {
    for (int k = 0; k < 8; k++)
        difference[k] = (to->high[k] - from->high[k]) + (to->low[k] - from->low[k]);
}

BK_INLINE void bk_load_ends(const float *rows, bk_fvec *ends) {
    bk_lanes columns[8];
    bk_transpose(rows, columns);
    ends[0] = bk_fvec_of(columns[0], columns[1], columns[2]);
    ends[1] = bk_fvec_of(columns[3], columns[4], columns[5]);
}

/// The second vertex belongs to the first side between edges, and to the second for a face.
BK_INLINE float bk_sum_of_radii(BK_GLOBAL const bk_split_vertex *vertices, bk_quad quad,
                                bool edges) {
    float radius[4];
    for (int c = 0; c < 4; c++) radius[c] = vertices[quad.index[c]].high[BK_RADIUS];
    const float last = BK_MAX(radius[2], radius[3]);
    return edges ? BK_MAX(radius[0], radius[1]) + last : radius[0] + BK_MAX(radius[1], last);
}

/// Item i is a candidate pair of primitives.
#define BK_ARGS_filter_pairs(ARRAY, VALUE) \
    BK_LIST_ARGS(ARRAY, VALUE) BK_SURFACE_ARGS(ARRAY, VALUE) ARRAY(const bk_pair, candidates) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_split_vertex, vertices) \
    VALUE(uint32_t, is_edges) \
    VALUE(uint32_t, is_padded)
BK_RANGE_KERNEL(filter_pairs) {
    const bool edges = a->is_edges != 0;
    bk_appender out;
    bk_appender_open(&out, a->list, a->capacity, a->counters);
    for (uint32_t first = begin; first < end; first += BK_LANES) {
        float u[8 * BK_LANES], v[8 * BK_LANES], w[8 * BK_LANES];
        bk_lanes thickness = {0};
        for (size_t lane = 0; lane < BK_LANES; lane++) {
            const bk_pair pair = a->candidates[BK_MIN(first + lane, end - 1)];
            const bk_quad quad = bk_vertices_of(a->primitives, pair, edges);
            BK_GLOBAL const bk_split_vertex *x0 = a->vertices + quad.index[0];
            BK_GLOBAL const bk_split_vertex *x1 = a->vertices + quad.index[1];
            BK_GLOBAL const bk_split_vertex *x2 = a->vertices + quad.index[2];
            BK_GLOBAL const bk_split_vertex *x3 = a->vertices + quad.index[3];
            bk_difference(edges ? x1 : x2, edges ? x0 : x1, u + 8 * lane);
            bk_difference(edges ? x2 : x3, edges ? x3 : x1, v + 8 * lane);
            bk_difference(edges ? x2 : x0, edges ? x0 : x1, w + 8 * lane);
            if (!a->is_padded) continue;
            const bool is_near =
                a->has_near && bk_is_near_along_surface(a->near_starts, a->near_edges, quad, edges);
            BK_LANE(thickness, lane) =
                is_near ? 2 * BK_LEAST_RADIUS : bk_sum_of_radii(a->vertices, quad, edges);
        }
        bk_fvec_frame frame;
        bk_load_ends(u, frame.u);
        bk_load_ends(v, frame.v);
        bk_load_ends(w, frame.w);
        uint32_t kept = bk_surely_apart(&frame, thickness, a->is_padded != 0, edges) ^ BK_ALL_LANES;
        if (end - first < BK_LANES) kept &= (1u << (end - first)) - 1;
        if (!bk_appender_reserve(&out, BK_LANES)) return;
        for (; kept; kept &= kept - 1) {
            const bk_pair pair = a->candidates[first + bk_lowest_bit(kept)];
            bk_append(&out, pair.first, pair.second);
        }
    }
    bk_appender_flush(&out);
}

#endif
