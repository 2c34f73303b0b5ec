// Which pairs are close along the surface, and so collide only at distance zero.
// For each vertex the host lists such edges, sorted, as (lower end << 32 | higher end).
#ifndef BK_KERNELS_DETECT_SURFACE_H
#define BK_KERNELS_DETECT_SURFACE_H

#include "../scene/types.h"

#define BK_SURFACE_ARGS(ARRAY, VALUE) \
    ARRAY(const uint32_t, near_starts) \
    ARRAY(const uint64_t, near_edges) \
    VALUE(uint32_t, has_near)

BK_INLINE bool bk_is_near_edge(BK_GLOBAL const uint32_t *starts, BK_GLOBAL const uint64_t *edges,
                               uint32_t vertex, uint64_t edge) {
    uint32_t low = starts[vertex], high = starts[vertex + 1];
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (edges[middle] == edge) return true;
        if (edges[middle] < edge) low = middle + 1;
        else high = middle;
    }
    return false;
}

/// Within a surface, two primitives that don't cross are closest at a vertex and an edge.
BK_FUNCTION bool bk_is_near_along_surface(BK_GLOBAL const uint32_t *starts,
                                          BK_GLOBAL const uint64_t *edges, bk_quad four,
                                          bool is_edges) {
    const uint32_t *v = four.index;
    const uint64_t last = bk_edge_key(v[2], v[3]);
    if (bk_is_near_edge(starts, edges, v[0], last)) return true;
    if (!is_edges)
        return bk_is_near_edge(starts, edges, v[0], bk_edge_key(v[1], v[2])) ||
               bk_is_near_edge(starts, edges, v[0], bk_edge_key(v[1], v[3]));
    const uint64_t first = bk_edge_key(v[0], v[1]);
    return bk_is_near_edge(starts, edges, v[1], last) ||
           bk_is_near_edge(starts, edges, v[2], first) ||
           bk_is_near_edge(starts, edges, v[3], first);
}

#endif
