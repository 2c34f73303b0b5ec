// Building a tree: primitives in Morton order, refined by median splits, eight to a leaf.
// The order changes only speed, never a result.
#ifndef BK_KERNELS_DETECT_BUILD_H
#define BK_KERNELS_DETECT_BUILD_H

#include "tree.h"

#define BK_MORTON_BITS 16

/// Three times the mean of a primitive's corners on coordinate k of a bk_split_vertex.
BK_INLINE float bk_centre(BK_GLOBAL const bk_split_vertex *vertices, bk_primitive primitive,
                          int k) {
    const float first = vertices[primitive.corner[0]].high[k];
    const float last = vertices[primitive.corner[2]].high[k];
    const bool is_edge = primitive.corner[1] == primitive.corner[2];
    return is_edge ? (first + last) * 1.5f : first + last + vertices[primitive.corner[1]].high[k];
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
    uint64_t key = 0;
    for (int k = 0; k < 3; k++) {
        const float sum = bk_centre(vertices, primitive, k) + bk_centre(vertices, primitive, k + 3);
        const float cell = (sum * 0.16666667f - grid.low[k]) * grid.cells_per_unit;
        key |= bk_spread_bits(cell > 0 ? (uint32_t)BK_MIN(cell, last_cell) : 0) << k;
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

/// Moves the `rank` least of the distinct keys in [begin, end) to the front, by quickselect.
BK_INLINE void bk_select_least(BK_GLOBAL uint64_t *keys, int begin, int end, int rank) {
    int low = begin, high = end - 1;
    while (low < high) {
        const uint64_t pivot = keys[begin + rank];
        int left = low, right = high;
        while (left <= right) {
            while (keys[left] < pivot) left++;
            while (keys[right] > pivot) right--;
            if (left > right) break;
            const uint64_t held = keys[left];
            keys[left++] = keys[right];
            keys[right--] = held;
        }
        if (right < begin + rank) low = left;
        if (left > begin + rank) high = right;
    }
}

/// Item i splits the i-th run of `run` primitives at its middle, across its longest extent at
/// either time. Runs of the Morton curve jump between cells; this keeps both ends of a jump apart.
#define BK_ARGS_split_runs(ARRAY, VALUE) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_split_vertex, vertices) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, order) \
    ARRAY(const uint32_t, hubs) \
    VALUE(uint32_t, has_fans) \
    VALUE(uint32_t, run) \
    VALUE(uint32_t, count)
BK_KERNEL(split_runs) {
    const uint32_t begin = i * a->run, end = BK_MIN(begin + a->run, a->count);
    if (end - begin <= a->run / 2) return;
    // A run that holds the end of a fan stays in its order, so that the fan stays whole.
    if (a->has_fans && a->hubs[a->order[begin]] != a->hubs[a->order[end - 1]]) return;
    float low[6], high[6];
    for (int k = 0; k < 6; k++) {
        low[k] = INFINITY;
        high[k] = -INFINITY;
    }
    for (uint32_t at = begin; at < end; at++)
        for (int k = 0; k < 6; k++) {
            const float centre = bk_centre(a->vertices, a->primitives[a->order[at]], k);
            low[k] = BK_MIN(low[k], centre);
            high[k] = BK_MAX(high[k], centre);
        }
    int longest = 0;
    for (int k = 1; k < 6; k++)
        if (high[k] - low[k] > high[longest] - low[longest]) longest = k;
    for (uint32_t at = begin; at < end; at++) {
        // Centres lie within 3 BK_FILTER_RANGE of zero, so this fits 32 bits.
        const float centre = bk_centre(a->vertices, a->primitives[a->order[at]], longest);
        a->keys[at] = (uint64_t)(uint32_t)((centre - low[longest]) * 512.0f) << 32 | a->order[at];
    }
    bk_select_least(a->keys, (int)begin, (int)end, (int)(a->run / 2));
    for (uint32_t at = begin; at < end; at++) a->order[at] = (uint32_t)a->keys[at];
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
