// The distance and closest points of a vertex and a face, or of two edges.
#ifndef BK_KERNELS_QUERY_NEAREST_SEPARATION_H
#define BK_KERNELS_QUERY_NEAREST_SEPARATION_H

#include "../../scene/types.h"

typedef struct {
    bk_impact impact; ///< Its normal is the gap, in units of the pair's own.
    double distance;
    double doubt; ///< More than the rounding in the distance.
} bk_separation;

BK_FUNCTION bk_separation bk_separation_of(const bk_vec *x, bool edges) {
    bk_polygon polygon;
    polygon.corners = edges ? 4 : 3;
    bk_corners_of(x, edges, polygon.at);
    const double extent =
        bk_max(bk_vec_largest_of_two(polygon.at), bk_vec_largest_of_two(polygon.at + 2));
    const double scale = bk_unit_scale(extent);
    for (int c = 0; c < 4; c++) polygon.at[c] = bk_vec_scale(polygon.at[c], scale);
    const bk_plane plane = bk_plane_of(&polygon);
    double shares[4];
    bk_closest_point(&polygon, &plane, shares);
    const bk_vec gap = bk_blend(polygon.at, shares);
    const bk_separation separation = {bk_impact_of(shares, edges, gap), bk_vec_length(gap) / scale,
                                      extent * BK_TOLERANCE};
    return separation;
}

/// From the first corner, so that a mesh far from the origin keeps its digits. Exact at corners.
BK_INLINE bk_vec bk_point_between(bk_vec first, bk_vec second, bk_vec third, double s, double r) {
    if (s == 1 || r == 1) return s == 1 ? second : third;
    return bk_vec_add(first, bk_vec_step(bk_vec_scale(bk_vec_sub(second, first), s),
                                         bk_vec_sub(third, first), r));
}

/// Writes the closest point of each side.
BK_INLINE void bk_closest_ends(const bk_vec *x, bool edges, bk_impact impact, bk_vec *ends) {
    ends[0] = edges ? bk_point_between(x[0], x[1], x[1], impact.s, 0) : x[0];
    ends[1] = edges ? bk_point_between(x[2], x[3], x[3], impact.r, 0)
                    : bk_point_between(x[1], x[2], x[3], impact.s, impact.r);
}

#endif
