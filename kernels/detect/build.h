// Building a tree: primitives in Morton order, refined by median splits, eight to a leaf.
// The order changes only speed, never a result.
#ifndef BK_KERNELS_DETECT_BUILD_H
#define BK_KERNELS_DETECT_BUILD_H

#include "tree.h"

#define BK_MORTON_BITS 16

/// Three times the mean of a primitive's corners, as in bk_split_vertex: at the start, at the end,
/// and two spare floats.
typedef struct {
    float at[8];
} bk_centre;

BK_INLINE bk_centre bk_find_centre(BK_GLOBAL const bk_split_vertex *vertices,
                                   bk_primitive primitive) {
    BK_GLOBAL const float *p = vertices[primitive.corner[0]].high,
                          *q = vertices[primitive.corner[1]].high,
                          *r = vertices[primitive.corner[2]].high;
    bk_centre centre;
    for (int k = 0; k < 8; k += BK_ROW_LANES) {
        const bk_row ends = bk_load_row(p + k) + bk_load_row(r + k);
        bk_store_row(centre.at + k, q == r ? ends * 1.5f : ends + bk_load_row(q + k));
    }
    return centre;
}

BK_INLINE uint64_t bk_spread_bits(uint64_t bits) {
    bits = (bits | bits << 16) & 0x0000ff0000ffUL;
    bits = (bits | bits << 8) & 0x00f00f00f00fUL;
    bits = (bits | bits << 4) & 0x0c30c30c30c3UL;
    return (bits | bits << 2) & 0x249249249249UL;
}

/// The cube that the Morton grid spans, in filter units.
typedef struct {
    float low[3], cells_per_unit;
} bk_grid;

BK_INLINE uint64_t bk_morton_key(BK_GLOBAL const bk_split_vertex *vertices, bk_primitive primitive,
                                 bk_grid grid) {
    const float last_cell = (float)((1 << BK_MORTON_BITS) - 1);
    const bk_centre centre = bk_find_centre(vertices, primitive);
    uint64_t key = 0;
    for (int k = 0; k < 3; k++) {
        const float sum = centre.at[k] + centre.at[k + 3];
        const float cell = (sum * 0.16666667f - grid.low[k]) * grid.cells_per_unit;
        const float above = BK_MAX(cell, 0.0f);
        key |= bk_spread_bits((uint32_t)BK_MIN(above, last_cell)) << k;
    }
    return key;
}

#define BK_ARGS_morton_keys(ARRAY, VALUE) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_split_vertex, vertices) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, order) \
    VALUE(bk_grid, grid) \
    VALUE(uint32_t, first_primitive)
BK_KERNEL(morton_keys) {
    a->keys[i] = bk_morton_key(a->vertices, a->primitives[a->first_primitive + i], a->grid);
    a->order[i] = a->first_primitive + i;
}

/// For a second, stable sort, which brings each fan together: primitives without a hub come first,
/// and fans follow in the Morton order of their hubs. An index takes 27 bits.
#define BK_ARGS_hub_keys(ARRAY, VALUE) \
    ARRAY(const bk_split_vertex, vertices) \
    ARRAY(const uint32_t, hubs) \
    ARRAY(const uint32_t, order) \
    ARRAY(uint64_t, keys) \
    VALUE(bk_grid, grid)
BK_KERNEL(hub_keys) {
    const uint32_t hub = a->hubs[a->order[i]];
    a->keys[i] = 0;
    if (hub == BK_NONE) return;
    const bk_primitive point = {{hub, hub, hub}, BK_NONE};
    a->keys[i] = ((bk_morton_key(a->vertices, point, a->grid) >> 12) + 1) << 27 | hub;
}

/// The power of two that brings `extent` just below 2^bits. Devices round quotients of floats
/// differently.
BK_INLINE float bk_scale_into(float extent, uint32_t bits) {
    return bk_bits_float((2 * 127 - 1 + bits - (bk_float_bits(extent) >> 23)) << 23);
}

/// Item i is a slot of the tree's leaves.
#define BK_ARGS_fill_leaves(ARRAY, VALUE) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const uint32_t, order) \
    ARRAY(bk_leaf, leaves) \
    VALUE(uint32_t, first_leaf) \
    VALUE(uint32_t, count)
BK_KERNEL(fill_leaves) {
    BK_GLOBAL bk_leaf *leaf = a->leaves + a->first_leaf + i / 8;
    const uint32_t primitive = i < a->count ? a->order[i] : BK_NONE;
    leaf->primitive[i % 8] = primitive;
    for (int c = 0; c < 3; c++)
        leaf->corner[c][i % 8] =
            primitive == BK_NONE ? BK_NONE : a->primitives[primitive].corner[c];
}

#endif
