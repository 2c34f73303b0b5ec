// From a search's survivors to the pairs that contact terms keep.
#ifndef BK_KERNELS_QUERY_TERMS_PAIRS_H
#define BK_KERNELS_QUERY_TERMS_PAIRS_H

#include "../../detect/ccd.h"

typedef struct {
    bk_quad vertices;
    double thickness;
    /// Edges times this are mollified while their cross product is shorter than 1. 0: never.
    double edge_scale;
    uint32_t face, unused; ///< The face is BK_NONE between edges.
} bk_near_pair;

/// Lets a search see `reach` beyond each vertex's thickness.
#define BK_ARGS_widen_paths(ARRAY, VALUE) \
    ARRAY(bk_path, paths) \
    ARRAY(double, thicknesses) \
    VALUE(double, reach)
BK_KERNEL(widen_paths) {
    a->thicknesses[i] = a->paths[i].thickness;
    a->paths[i].thickness += a->reach;
}

/// Item i is a pair of primitives, of either kind. It fills only the `pair` of a hit. `is_loose`
/// has an entry for each edge if `has_loose`.
#define BK_ARGS_take_near_pairs(ARRAY, VALUE) \
    ARRAY(const bk_pair, pairs) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const uint8_t, is_loose) \
    ARRAY(bk_hit, hits) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, first_edge) \
    VALUE(uint32_t, has_loose)
BK_DECLARE_ARGS(take_near_pairs)

/// A loose point is an edge of length zero too. The sides of faces need not meet it in that role,
/// since the faces meet it as a vertex.
BK_INLINE bool bk_repeats_a_face(const bk_take_near_pairs_args *a, bk_pair pair) {
    if (!a->has_loose || pair.first < a->first_edge) return false;
    BK_GLOBAL const uint32_t *p = a->primitives[pair.first].corner,
                             *q = a->primitives[pair.second].corner;
    return (p[0] == p[1] && !a->is_loose[pair.second - a->first_edge]) ||
           (q[0] == q[1] && !a->is_loose[pair.first - a->first_edge]);
}

BK_INLINE void bk_take_near_pairs(const bk_take_near_pairs_args *a, uint32_t begin, uint32_t end) {
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i++) count += !bk_repeats_a_face(a, a->pairs[i]);
    uint32_t place = bk_atomic_add(a->counters + BK_COUNTER_HITS, count);
    for (uint32_t i = begin; i < end; i++)
        if (!bk_repeats_a_face(a, a->pairs[i])) a->hits[place++].pair = a->pairs[i];
}

/// Item i is a sorted hit, whose key has the given shift. A pair's scale is the product of its
/// edges'.
#define BK_ARGS_describe_near_pairs(ARRAY, VALUE) \
    BK_SURFACE_ARGS(ARRAY, VALUE) ARRAY(const uint64_t, keys) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const double, thicknesses) \
    ARRAY(const double, edge_scales) \
    ARRAY(bk_near_pair, pairs) \
    VALUE(uint32_t, first_edge) \
    VALUE(uint32_t, shift)
BK_KERNEL(describe_near_pairs) {
    const uint64_t first = a->keys[i] >> a->shift;
    const bk_pair pair = {(uint32_t)first, (uint32_t)(a->keys[i] - (first << a->shift))};
    const bool edges = bk_joins_edges(a->primitives, pair);
    const bk_quad four = bk_vertices_of(a->primitives, pair, edges);
    const uint32_t *v = four.index;
    bk_near_pair found = {four, 0, 0, a->primitives[pair.second].face, 0};
    if (!a->has_near || !bk_is_near_along_surface(a->near_starts, a->near_edges, four, edges))
        found.thickness = bk_mean_thickness(a->thicknesses[v[0]], a->thicknesses[v[1]],
                                            a->thicknesses[v[2]], a->thicknesses[v[3]], edges);
    if (edges)
        found.edge_scale = a->edge_scales[pair.first - a->first_edge] *
                           a->edge_scales[pair.second - a->first_edge];
    a->pairs[i] = found;
}

#endif
