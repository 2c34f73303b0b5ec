// Signed distances of pairs of convex shapes.
#ifndef BK_KERNELS_QUERY_CONVEX_H
#define BK_KERNELS_QUERY_CONVEX_H

#include "epa.h"

typedef struct {
    double distance, error;
    bk_vec normal, points[2];
    uint32_t needs_more_room, unused;
} bk_convex_answer;

/// The point of one hull that belongs to the triangle's point with these shares.
BK_FUNCTION bk_vec bk_witness(const bk_hull_pair *d, int side, const bk_support *triangle,
                              const double *shares) {
    bk_vec arm = bk_vec_of(0, 0, 0);
    for (int c = 0; c < 3; c++) {
        const uint32_t point = side ? triangle[c].source.second : triangle[c].source.first;
        arm = bk_vec_step(arm, bk_hull_arm(d, side, point), shares[c]);
    }
    return bk_vec_add(bk_vec_add(arm, bk_hull_anchor(d, side)), d->hulls[side].placing.position);
}

/// Item i is a pair of hulls, and has room for a polytope of `most_vertices`.
#define BK_ARGS_separate_hulls(ARRAY, VALUE) \
    ARRAY(const bk_vec, points) \
    ARRAY(const bk_hull, hulls) \
    ARRAY(const bk_pair, pairs) \
    ARRAY(bk_support, vertices) \
    ARRAY(bk_facet, facets) \
    ARRAY(bk_convex_answer, answers) \
    VALUE(uint32_t, most_vertices)
BK_KERNEL(separate_hulls) {
    bk_hull_pair d;
    bk_open_hull_pair(a->points, a->hulls, a->pairs[i], &d);

    const size_t first = (size_t)i * a->most_vertices;
    bk_polytope polytope = {a->vertices + first, a->facets + BK_FACETS_PER_VERTEX * first, 0, 0};
    bk_distance_bounds found;
    const bool is_done =
        bk_find_distance(&d, &found) || bk_find_depth(&d, &polytope, a->most_vertices, &found);

    // A radius shifts the signed distance and leaves the direction as it is.
    double shares[4];
    bk_closest_shares(found.triangle, bk_vec_scale(found.normal, found.lower), shares);
    const bk_convex_answer answer = {
        found.lower / d.scale - (d.hulls[0].radius + d.hulls[1].radius),
        bk_max(found.upper - found.lower, 0) / d.scale,
        found.normal,
        {bk_vec_step(bk_witness(&d, 0, found.triangle, shares), found.normal, d.hulls[0].radius),
         bk_vec_step(bk_witness(&d, 1, found.triangle, shares), found.normal, -d.hulls[1].radius)},
        !is_done,
        0};
    a->answers[i] = answer;
}

#endif
