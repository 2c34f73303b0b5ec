// The distance between two convex hulls, after Gilbert, Johnson and Keerthi: the distance of their
// Minkowski difference, all points of the second minus all of the first, from the origin.
#ifndef BK_KERNELS_QUERY_GJK_H
#define BK_KERNELS_QUERY_GJK_H

#include "../math/impact.h"
#include "../math/rotation.h"
#include "../scene/types.h"

/// Lengths are in a pair's own units, in which its difference lies within 1 of the origin.
#define BK_GJK_TOLERANCE 0x1p-42
#define BK_MOST_GJK_ROUNDS 256

typedef struct {
    bk_placing placing;
    double radius;
    double reach; ///< No point is farther from the first.
    uint32_t first, count;
} bk_hull;

/// Each hull's points are taken from its first one, so that they keep their digits far away.
typedef struct {
    BK_GLOBAL const bk_vec *points;
    bk_hull hulls[2];
    bk_vec offset; ///< Between the first points, in the caller's units.
    double scale;
} bk_hull_pair;

/// A point of the difference, and the two that it is made from.
typedef struct {
    bk_vec at;
    bk_pair source;
} bk_support;

/// The signed distance is from `lower` to `upper`. `normal` is the direction that gave the lower
/// bound, and the nearest point of the difference is in the triangle.
typedef struct {
    bk_vec normal;
    double lower, upper;
    bk_support triangle[3];
} bk_distance_bounds;

BK_INLINE bk_vec bk_hull_anchor(const bk_hull_pair *d, int side) {
    return bk_rotate(d->hulls[side].placing.rotation, d->points[d->hulls[side].first]);
}

BK_INLINE void bk_open_hull_pair(BK_GLOBAL const bk_vec *points, BK_GLOBAL const bk_hull *hulls,
                                 bk_pair pair, bk_hull_pair *d) {
    d->points = points;
    d->hulls[0] = hulls[pair.first];
    d->hulls[1] = hulls[pair.second];
    d->offset = bk_vec_add(bk_vec_sub(d->hulls[1].placing.position, d->hulls[0].placing.position),
                           bk_vec_sub(bk_hull_anchor(d, 1), bk_hull_anchor(d, 0)));
    d->scale = bk_unit_scale(bk_vec_largest(d->offset) + d->hulls[0].reach + d->hulls[1].reach);
}

BK_INLINE bk_vec bk_hull_arm(const bk_hull_pair *d, int side, uint32_t point) {
    return bk_rotate(d->hulls[side].placing.rotation,
                     bk_vec_sub(d->points[point], d->points[d->hulls[side].first]));
}

BK_FUNCTION bk_support bk_support_of(const bk_hull_pair *d, bk_pair source) {
    const bk_vec arms =
        bk_vec_sub(bk_hull_arm(d, 1, source.second), bk_hull_arm(d, 0, source.first));
    const bk_support support = {bk_vec_scale(bk_vec_add(d->offset, arms), d->scale), source};
    return support;
}

BK_FUNCTION uint32_t bk_farthest_point(const bk_hull_pair *d, int side, bk_vec direction) {
    const bk_hull hull = d->hulls[side];
    const bk_vec own = bk_rotate(bk_reversed(hull.placing.rotation), direction);
    const bk_vec anchor = d->points[hull.first];
    uint32_t best = hull.first;
    double farthest = 0;
    for (uint32_t k = hull.first + 1; k < hull.first + hull.count; k++) {
        const double height = bk_vec_dot(own, bk_vec_sub(d->points[k], anchor));
        best = height > farthest ? k : best;
        farthest = bk_max(height, farthest);
    }
    return best;
}

/// The support function: the point of the difference that is lowest along `direction`.
BK_FUNCTION bk_support bk_lowest_support(const bk_hull_pair *d, bk_vec direction) {
    const bk_pair source = {bk_farthest_point(d, 0, direction),
                            bk_farthest_point(d, 1, bk_vec_scale(direction, -1))};
    return bk_support_of(d, source);
}

/// The triangle as seen from `origin`.
BK_INLINE void bk_support_polygon(const bk_support *triangle, bk_vec origin, bk_polygon *polygon) {
    polygon->corners = 3;
    for (int c = 0; c < 4; c++) {
        polygon->at[c] = bk_vec_sub(triangle[BK_MIN(c, 2)].at, origin);
        polygon->velocity[c] = bk_vec_of(0, 0, 0);
    }
}

/// Returns the triangle's distance from `target`, and writes four shares of its closest point.
BK_FUNCTION double bk_closest_shares(const bk_support *triangle, bk_vec target, double *shares) {
    bk_polygon polygon;
    bk_support_polygon(triangle, target, &polygon);
    const bk_plane plane = bk_plane_of(&polygon);
    bk_closest_point(&polygon, &plane, shares);
    return bk_vec_length(bk_blend(polygon.at, shares));
}

/// Takes the triangle if it is nearer to `target` than `*least`.
BK_FUNCTION void bk_keep_nearer(const bk_support *triangle, bk_vec target, double *least,
                                bk_distance_bounds *found) {
    double shares[4];
    const double distance = bk_closest_shares(triangle, target, shares);
    if (!(distance < *least)) return;
    *least = distance;
    for (int c = 0; c < 3; c++) found->triangle[c] = triangle[c];
}

BK_INLINE void bk_exchange_corner(const bk_support *triangle, int corner, bk_support fresh,
                                  bk_support *changed) {
    for (int c = 0; c < 3; c++) changed[c] = c == corner ? fresh : triangle[c];
}

/// Returns false if the hulls touch or overlap. The simplex is always a triangle, perhaps a
/// degenerate one. The next is the one whose direction clears all four points best: unlike its
/// distance, that tells nearly equal triangles apart to first order.
BK_FUNCTION bool bk_find_distance(const bk_hull_pair *d, bk_distance_bounds *found) {
    const double inverse = bk_inverse_length(bk_vec_scale(d->offset, d->scale));
    bk_vec direction =
        inverse > 0 ? bk_vec_scale(bk_vec_scale(d->offset, d->scale), inverse) : bk_vec_of(0, 0, 1);
    bk_support fresh = bk_lowest_support(d, direction), before[3], trial[3];
    found->normal = direction;
    found->lower = bk_vec_dot(direction, fresh.at);
    for (int c = 0; c < 3; c++) found->triangle[c] = fresh;
    for (int round = 0; round < BK_MOST_GJK_ROUNDS; round++) {
        for (int c = 0; c < 3; c++) before[c] = found->triangle[c];
        found->upper = -2 * BK_FAR;
        for (int c = 0; c < BK_MIN(round + 1, 3); c++) {
            bk_polygon polygon;
            bk_survey survey;
            bk_exchange_corner(before, c, fresh, trial);
            bk_support_polygon(trial, bk_vec_of(0, 0, 0), &polygon);
            const bk_direction best = bk_survey_polygon(&polygon, &survey);
            const double clearance = bk_min(best.clearance, bk_vec_dot(best.unit, before[c].at));
            if (!(clearance > found->upper)) continue;
            found->upper = clearance;
            direction = best.unit;
            bk_exchange_corner(before, c, fresh, found->triangle);
        }
        if (found->upper <= BK_GJK_TOLERANCE) {
            double least = BK_FAR;
            for (int c = 0; c < 4; c++) {
                bk_exchange_corner(before, c, fresh, trial);
                bk_keep_nearer(trial, bk_vec_of(0, 0, 0), &least, found);
            }
            return false;
        }
        fresh = bk_lowest_support(d, direction);
        const double height = bk_vec_dot(direction, fresh.at);
        if (height >= found->lower) {
            found->lower = height;
            found->normal = direction;
        }
        if (found->upper - found->lower <= BK_GJK_TOLERANCE) break;
    }
    return true;
}

#endif
