// Labelling connected vertices by a union-find that never waits. A larger root always joins a
// smaller one, so a zone's label is its least vertex in whatever order the items run.
#ifndef BK_KERNELS_SCENE_UNION_FIND_H
#define BK_KERNELS_SCENE_UNION_FIND_H

#include "types.h"

BK_INLINE uint32_t bk_find_root(BK_GLOBAL uint32_t *parents, uint32_t vertex) {
    uint32_t parent = bk_atomic_load(parents + vertex);
    while (parent != vertex) {
        // Any ancestor is a valid parent, so items that shorten the same path do no harm.
        const uint32_t ancestor = bk_atomic_load(parents + parent);
        if (ancestor != parent) bk_atomic_store(parents + vertex, ancestor);
        vertex = parent;
        parent = ancestor;
    }
    return vertex;
}

BK_INLINE void bk_unite(BK_GLOBAL uint32_t *parents, uint32_t a, uint32_t b) {
    for (;;) {
        a = bk_find_root(parents, a);
        b = bk_find_root(parents, b);
        const uint32_t high = BK_MAX(a, b), low = BK_MIN(a, b);
        if (high == low || bk_atomic_swap_if(parents + high, high, low) == high) return;
    }
}

/// Unites the corners of a quad that have a bit in `corners`.
BK_INLINE void bk_unite_corners(BK_GLOBAL uint32_t *parents, bk_quad four, uint32_t corners) {
    const uint32_t first = four.index[bk_lowest_bit(corners)];
    for (corners &= corners - 1; corners; corners &= corners - 1)
        bk_unite(parents, first, four.index[bk_lowest_bit(corners)]);
}

/// Gives the free corners of a quad some state bits, and returns a bit for each of them.
BK_INLINE uint32_t bk_mark_free_corners(BK_GLOBAL uint32_t *states, bk_quad four, uint32_t bits) {
    uint32_t corners = 0;
    for (int c = 0; c < 4; c++) {
        if (!(bk_atomic_load(states + four.index[c]) & BK_IS_FREE)) continue;
        bk_mark(states + four.index[c], bits);
        corners |= 1u << c;
    }
    return corners;
}

#endif
