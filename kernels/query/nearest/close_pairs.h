// The end of a search for all pairs within a distance.
#ifndef BK_KERNELS_QUERY_NEAREST_CLOSE_PAIRS_H
#define BK_KERNELS_QUERY_NEAREST_CLOSE_PAIRS_H

#include "../../detect/ccd.h"
#include "separation.h"

BK_INLINE void bk_load_places(BK_GLOBAL const bk_path *paths, bk_quad four, bk_vec *x) {
    for (int c = 0; c < 4; c++) x[c] = paths[four.index[c]].start;
}

/// Item i is a pair of primitives. Where rounding leaves a doubt, it is kept.
#define BK_ARGS_keep_close_pairs(ARRAY, VALUE) \
    BK_SURFACE_ARGS(ARRAY, VALUE) ARRAY(const bk_pair, pairs) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_hit, hits) \
    ARRAY(uint32_t, counters) \
    VALUE(double, distance) \
    VALUE(uint32_t, is_edges)
BK_RANGE_KERNEL(keep_close_pairs) {
    const bool edges = a->is_edges != 0;
    bk_hit_appender out;
    bk_hit_appender_open(&out, a->hits, a->counters);
    for (uint32_t i = begin; i < end; i++) {
        const bk_quad four = bk_vertices_of(a->primitives, a->pairs[i], edges);
        bk_vec x[4];
        bk_load_places(a->paths, four, x);
        bk_separation apart = bk_separation_of(x, edges);
        if (apart.distance > a->distance + apart.doubt) continue;
        const bool touches = apart.distance <= apart.doubt;
        if (!touches && a->has_near &&
            bk_is_near_along_surface(a->near_starts, a->near_edges, four, edges))
            continue;
        const bk_vec gap = apart.impact.normal;
        apart.impact.normal =
            touches ? bk_vec_of(0, 0, 0) : bk_vec_scale(gap, bk_inverse_length(gap));
        bk_append_hit(&out, a->primitives, a->paths, a->pairs[i], four, 0, apart.impact, false);
    }
    bk_hit_appender_flush(&out);
}

/// Item i is a row of the result.
#define BK_ARGS_measure_hits(ARRAY, VALUE) \
    ARRAY(const bk_hit, hits) \
    ARRAY(const uint32_t, order) \
    ARRAY(const bk_path, paths) \
    ARRAY(double, distances) \
    ARRAY(bk_vec, ends) \
    VALUE(double, distance)
BK_KERNEL(measure_hits) {
    BK_GLOBAL const bk_hit *hit = a->hits + a->order[i];
    const bool edges = bk_is_between_edges(hit);
    bk_vec x[4], ends[2];
    bk_load_places(a->paths, hit->vertices, x);
    const bk_separation apart = bk_separation_of(x, edges);
    bk_closest_ends(x, edges, apart.impact, ends);
    a->distances[i] = bk_min(apart.distance, a->distance);
    a->ends[2 * (size_t)i] = ends[0];
    a->ends[2 * (size_t)i + 1] = ends[1];
}

#endif
