// Stage 1: vertices into floats, then boxes from the leaves up, a level a launch.
#ifndef BK_KERNELS_DETECT_REFIT_H
#define BK_KERNELS_DETECT_REFIT_H

#include "tree.h"

#if BK_HAS_DOUBLES
/// Every operation here keeps order, so boxes of unpadded vertices need no outward rounding.
BK_INLINE void bk_split_path(BK_GLOBAL const bk_path *path, bk_units units, bk_window window,
                             bool is_padded, BK_GLOBAL bk_split_vertex *vertex) {
    const bk_vec start =
        bk_vec_scale(bk_vec_sub(bk_place_at(path, window.from), units.origin), units.scale);
    bk_vec end = bk_vec_scale(bk_vec_sub(path->end, units.origin), units.scale);
    const double size = bk_max(bk_vec_largest(start), bk_vec_largest(end));
    if (window.to < 1) end = bk_vec_step(start, bk_vec_sub(end, start), window.to);
    const double exact[6] = {start.x, start.y, start.z, end.x, end.y, end.z};
    for (int k = 0; k < 6; k++) {
        const double high = bk_round_to_float(exact[k]);
        vertex->high[k] = (float)high;
        vertex->low[k] = (float)(exact[k] - high);
    }
    // The solver's tolerances and this function's roundings: see docs/internals/detection.md.
    const double half_thickness =
        bk_min(path->thickness * window.reach * units.scale * 0.5, 4 * BK_FILTER_RANGE);
    const double radius = half_thickness * (1 + 0x1p-9) + size * 0x1p-38 + 0x1p-100;
    const double margin = radius + bk_max(bk_vec_largest(start), bk_vec_largest(end)) * 0x1p-22;
    vertex->high[BK_RADIUS] = is_padded ? (float)radius : 0;
    vertex->high[BK_BOX_MARGIN] = is_padded ? (float)margin : 0;
    vertex->low[6] = vertex->low[7] = 0;
}

#define BK_ARGS_split_vertices(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_split_vertex, vertices) \
    VALUE(bk_units, units) \
    VALUE(bk_window, window) \
    VALUE(uint32_t, is_padded)
BK_KERNEL(split_vertices) {
    bk_split_path(a->paths + i, a->units, a->window, a->is_padded, a->vertices + i);
}

/// For independent pairs of four vertices each, which may differ in size by any factor.
#define BK_ARGS_split_pairs(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_split_vertex, vertices) \
    ARRAY(bk_primitive, primitives) \
    ARRAY(bk_pair, pairs) \
    VALUE(uint32_t, is_edges) \
    VALUE(uint32_t, is_padded)
BK_KERNEL(split_pairs) {
    const uint32_t v = 4 * i;
    bk_units units = {a->paths[v].start, 0};
    const bk_window whole = {0, 1, 1};
    double size = 0;
    for (uint32_t c = v; c < v + 4; c++)
        size = bk_max(size, bk_max(bk_vec_largest(bk_vec_sub(a->paths[c].start, units.origin)),
                                   bk_vec_largest(bk_vec_sub(a->paths[c].end, units.origin))));
    units.scale = bk_unit_scale(size / BK_FILTER_RANGE);
    for (uint32_t c = v; c < v + 4; c++)
        bk_split_path(a->paths + c, units, whole, a->is_padded, a->vertices + c);
    const uint32_t step = a->is_edges ? 1 : 0;
    const bk_primitive first = {{v, v + step, v + step}, BK_NONE};
    const bk_primitive second = {{v + 1 + step, v + 2 + step, v + 3}, a->is_edges ? BK_NONE : i};
    const bk_pair pair = {2 * i, 2 * i + 1};
    a->primitives[pair.first] = first;
    a->primitives[pair.second] = second;
    a->pairs[i] = pair;
}
#endif

/// Writes the low or the high halves of eight boxes into a node, by coordinate.
BK_INLINE void bk_store_by_coordinate(const bk_box *slots, bool is_high, BK_GLOBAL bk_node *node) {
    for (int slot = 0; slot < 8; slot += BK_ROW_LANES)
        for (int k = 0; k < 6; k += BK_ROW_LANES) {
            bk_row square[BK_ROW_LANES];
            for (int r = 0; r < BK_ROW_LANES; r++)
                square[r] = bk_load_row((is_high ? slots[slot + r].high : slots[slot + r].low) + k);
            bk_transpose_square(square);
            for (int r = 0; r < BK_ROW_LANES && k + r < 6; r++)
                bk_store_row((is_high ? node->high[k + r] : node->low[k + r]) + slot, square[r]);
        }
}

/// Writes the boxes of eight slots into their node, and their union beside it.
BK_INLINE void bk_store_slots(const bk_box *slots, BK_GLOBAL bk_node *node, BK_GLOBAL bk_box *box) {
    for (int k = 0; k < 8; k += BK_ROW_LANES) {
        bk_row low = bk_load_row(slots[0].low + k), high = bk_load_row(slots[0].high + k);
        for (int slot = 1; slot < 8; slot++) {
            low = bk_row_min(low, bk_load_row(slots[slot].low + k));
            high = bk_row_max(high, bk_load_row(slots[slot].high + k));
        }
        bk_store_row(box->low + k, low);
        bk_store_row(box->high + k, high);
    }
    bk_store_by_coordinate(slots, false, node);
    bk_store_by_coordinate(slots, true, node);
}

BK_INLINE bool bk_has_active_corner(BK_GLOBAL const bk_leaf *leaf,
                                    BK_GLOBAL const uint32_t *states) {
    uint32_t any = 0;
    for (int slot = 0; slot < 8; slot++)
        if (leaf->primitive[slot] != BK_NONE)
            any |= states[leaf->corner[0][slot]] | states[leaf->corner[1][slot]] |
                   states[leaf->corner[2][slot]];
    return (any & BK_IS_ACTIVE) != 0;
}

/// A CPU fetches vertices of the leaf that it will fit this many on.
#define BK_LEAVES_AHEAD 8

/// If it `is_partial`, only active vertices have changed since the last refit.
#define BK_ARGS_refit_leaves(ARRAY, VALUE) \
    ARRAY(const bk_leaf, leaves) \
    ARRAY(const bk_split_vertex, vertices) \
    ARRAY(const uint32_t, states) \
    ARRAY(bk_node, nodes) \
    ARRAY(bk_box, boxes) \
    VALUE(uint32_t, leaf_count) \
    VALUE(uint32_t, is_partial)
BK_KERNEL(refit_leaves) {
    BK_GLOBAL const bk_leaf *leaf = a->leaves + i;
    if (a->is_partial && !bk_has_active_corner(leaf, a->states)) {
        a->nodes[i].active_slots = 0;
        return;
    }
#if BK_LANES > 1
    if (!a->is_partial && i + BK_LEAVES_AHEAD < a->leaf_count)
        for (int slot = 0; slot < 8; slot++) {
            const uint32_t vertex = leaf[BK_LEAVES_AHEAD].corner[slot % 2 * 2][slot];
            bk_prefetch(a->vertices + (vertex == BK_NONE ? 0 : vertex));
        }
#endif
    bk_box slots[8];
    uint32_t free_slots = 0, active_slots = 0;
    for (int slot = 0; slot < 8; slot++) {
        if (leaf->primitive[slot] == BK_NONE) {
            slots[slot] = bk_empty_box();
            continue;
        }
        const uint32_t v0 = leaf->corner[0][slot], v1 = leaf->corner[1][slot];
        const uint32_t v2 = leaf->corner[2][slot];
        BK_GLOBAL const float *p = a->vertices[v0].high, *q = a->vertices[v1].high;
        BK_GLOBAL const float *r = a->vertices[v2].high;
        float margin = BK_MAX(p[BK_BOX_MARGIN], q[BK_BOX_MARGIN]);
        margin = BK_MAX(margin, r[BK_BOX_MARGIN]);
        for (int k = 0; k < 8; k += BK_ROW_LANES) {
            const bk_row x = bk_load_row(p + k), y = bk_load_row(q + k), z = bk_load_row(r + k);
            bk_store_row(slots[slot].low + k, bk_row_min(bk_row_min(x, y), z) - margin);
            bk_store_row(slots[slot].high + k, bk_row_max(bk_row_max(x, y), z) + margin);
        }
        const uint32_t state = a->states[v0] | a->states[v1] | a->states[v2];
        free_slots |= (state & BK_IS_FREE ? 1u : 0u) << slot;
        active_slots |= (state & BK_IS_ACTIVE ? 1u : 0u) << slot;
    }
    bk_store_slots(slots, a->nodes + i, a->boxes + i);
    a->nodes[i].free_slots = free_slots;
    a->nodes[i].active_slots = active_slots;
    a->nodes[i].first_child = BK_IN_LEAF | 8 * i;
}

/// Item i is the i-th node of a level, over the level below.
#define BK_ARGS_refit_level(ARRAY, VALUE) \
    ARRAY(bk_node, nodes) \
    ARRAY(bk_box, boxes) \
    VALUE(uint32_t, first_node) \
    VALUE(uint32_t, first_child) \
    VALUE(uint32_t, child_count) \
    VALUE(uint32_t, first_leaf) \
    VALUE(uint32_t, leaf_shift)
BK_KERNEL(refit_level) {
    const uint32_t first_child = a->first_child + 8 * i;
    bk_box slots[8];
    uint32_t free_slots = 0, active_slots = 0;
    for (uint32_t slot = 0; slot < 8; slot++) {
        if (8 * i + slot >= a->child_count) {
            slots[slot] = bk_empty_box();
            continue;
        }
        slots[slot] = a->boxes[first_child + slot];
        free_slots |= (a->nodes[first_child + slot].free_slots ? 1u : 0u) << slot;
        active_slots |= (a->nodes[first_child + slot].active_slots ? 1u : 0u) << slot;
    }
    BK_GLOBAL bk_node *node = a->nodes + a->first_node + i;
    bk_store_slots(slots, node, a->boxes + a->first_node + i);
    node->free_slots = free_slots;
    node->active_slots = active_slots;
    node->first_child = first_child;
    node->first_leaf = a->first_leaf + (8 * i << a->leaf_shift);
    node->leaf_shift = a->leaf_shift;
}

#define BK_MEASURE_BLOCK 256u

/// Sums the squared sizes of a block of boxes. The total grows as a tree decays.
#define BK_ARGS_measure_boxes(ARRAY, VALUE) \
    ARRAY(const bk_box, boxes) \
    ARRAY(float, sums) \
    VALUE(uint32_t, box_count)
BK_KERNEL(measure_boxes) {
    const uint32_t first = i * BK_MEASURE_BLOCK;
    float sum = 0;
    for (uint32_t b = first; b < BK_MIN(first + BK_MEASURE_BLOCK, a->box_count); b++) {
        float size = 0;
        for (int k = 0; k < 6; k++) size += a->boxes[b].high[k] - a->boxes[b].low[k];
        // A leaf that holds only holes has an empty box.
        if (size > 0) sum += size * size;
    }
    a->sums[i] = sum;
}

#endif
