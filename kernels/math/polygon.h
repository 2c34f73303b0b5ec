// A pair as one polygon: the differences between its two primitives' vertices, which move on
// straight lines. The pair's distance is the polygon's distance from the origin.
#ifndef BK_KERNELS_MATH_POLYGON_H
#define BK_KERNELS_MATH_POLYGON_H

#include "tolerance.h"
#include "vector.h"

/// A triangle for a vertex and a face, a parallelogram for two edges.
typedef struct {
    bk_vec at[4], velocity[4];
    int corners;
} bk_polygon;

/// A pair's whole step, scaled by a power of two so that its extent is near 1.
typedef struct {
    bk_vec start[4], end[4];
    double scale, thickness;
    double start_extent, end_extent, extent; ///< The largest coordinate at 0, at 1, and of both.
    int corners;
} bk_sweep;

/// A direction that turns with time: unit + s turn + s^2 bend, s after the present.
typedef struct {
    bk_vec unit, turn, bend;
    double clearance; ///< The least unit . corner: a lower bound on the distance.
} bk_direction;

/// The best direction of each kind. One that does not exist has a clearance of -BK_FAR.
typedef struct {
    bk_direction corner, side, face;
} bk_survey;

/// Beyond every clearance in a scaled pair.
#define BK_FAR 4.0

BK_INLINE void bk_corners_of(const bk_vec *x, bool edges, bk_vec *corners) {
    corners[0] = bk_vec_sub(x[0], edges ? x[2] : x[1]);
    corners[1] = bk_vec_sub(edges ? x[1] : x[0], x[2]);
    corners[2] = bk_vec_sub(edges ? x[1] : x[0], x[3]);
    corners[3] = bk_vec_sub(x[0], x[3]);
}

/// A bit for each of the six axis directions along which all corners lie beyond `thickness`.
/// Rounding keeps order, so a set bit is true of the exact differences too.
BK_INLINE uint32_t bk_separating_axes(const bk_vec *corners, double thickness) {
    uint32_t axes = 63;
    for (int c = 0; c < 4; c++) {
        const bk_vec q = corners[c];
        axes &= (q.x > thickness ? 1u : 0u) | (q.x < -thickness ? 2u : 0u) |
                (q.y > thickness ? 4u : 0u) | (q.y < -thickness ? 8u : 0u) |
                (q.z > thickness ? 16u : 0u) | (q.z < -thickness ? 32u : 0u);
    }
    return axes;
}

/// Returns false if one axis parts the pair at both ends, and so throughout.
BK_FUNCTION bool bk_sweep_of(const bk_vec *start, const bk_vec *end, double thickness, bool edges,
                             bk_sweep *sweep) {
    bk_corners_of(start, edges, sweep->start);
    bk_corners_of(end, edges, sweep->end);
    const uint32_t axes =
        bk_separating_axes(sweep->start, thickness) & bk_separating_axes(sweep->end, thickness);
    const double start_extent =
        bk_max(bk_vec_largest_of_two(sweep->start), bk_vec_largest_of_two(sweep->start + 2));
    const double end_extent =
        bk_max(bk_vec_largest_of_two(sweep->end), bk_vec_largest_of_two(sweep->end + 2));
    const double scale = bk_unit_scale(bk_max(start_extent, end_extent));
    for (int c = 0; c < 4; c++) {
        sweep->start[c] = bk_vec_scale(sweep->start[c], scale);
        sweep->end[c] = bk_vec_scale(sweep->end[c], scale);
    }
    sweep->scale = scale;
    sweep->thickness = bk_min(thickness * scale, BK_FAR);
    sweep->start_extent = start_extent * scale;
    sweep->end_extent = end_extent * scale;
    sweep->extent = bk_max(sweep->start_extent, sweep->end_extent);
    sweep->corners = edges ? 4 : 3;
    return axes == 0;
}

BK_INLINE void bk_polygon_at(const bk_sweep *sweep, double t, bk_polygon *polygon) {
    polygon->corners = sweep->corners;
    for (int c = 0; c < 4; c++) {
        polygon->velocity[c] = bk_vec_sub(sweep->end[c], sweep->start[c]);
        polygon->at[c] = bk_vec_step(sweep->start[c], polygon->velocity[c], t);
    }
}

/// The size to which the rounding in bk_polygon_at is proportional.
BK_INLINE double bk_extent_at(const bk_sweep *sweep, double t) {
    return bk_min(sweep->start_extent + t * sweep->extent, sweep->extent);
}

BK_INLINE int bk_next_corner(const bk_polygon *p, int c) {
    return c + 1 == p->corners ? 0 : c + 1;
}
BK_INLINE int bk_last_corner(const bk_polygon *p, int c) {
    return (c == 0 ? p->corners : c) - 1;
}

BK_INLINE bk_vec bk_side(const bk_polygon *p, int c) {
    return bk_vec_sub(p->at[bk_next_corner(p, c)], p->at[c]);
}

BK_INLINE bk_vec bk_side_velocity(const bk_polygon *p, int c) {
    return bk_vec_sub(p->velocity[bk_next_corner(p, c)], p->velocity[c]);
}

BK_INLINE double bk_clearance(const bk_polygon *p, bk_vec unit) {
    double least = bk_vec_dot(unit, p->at[0]);
    for (int c = 1; c < p->corners; c++) least = bk_min(least, bk_vec_dot(unit, p->at[c]));
    return least;
}

/// The polygon's plane, by its longest side and its width at right angles to that.
/// A sliver's plain normal would tilt along its length; that of these two cannot.
typedef struct {
    bk_vec length, width,
        other; ///< `other` leads to the corner before; width = other - lean length.
    double inverse_square, lean; ///< 1 / |length|^2, or 0 if the polygon is a point.
    int corner;                  ///< Where `length` begins.
} bk_plane;

BK_INLINE bk_plane bk_plane_of(const bk_polygon *p) {
    bk_plane plane;
    double longest = -1;
    plane.corner = 0;
    for (int c = 0; c < p->corners; c++) {
        const bk_vec side = bk_side(p, c);
        const double square = bk_vec_dot(side, side);
        plane.corner = square > longest ? c : plane.corner;
        longest = bk_max(square, longest);
    }
    plane.length = bk_side(p, plane.corner);
    plane.other = bk_vec_sub(p->at[bk_last_corner(p, plane.corner)], p->at[plane.corner]);
    plane.inverse_square = longest > BK_LEAST_SQUARE ? 1 / longest : 0;
    plane.lean = bk_vec_dot(plane.other, plane.length) * plane.inverse_square;
    plane.width = bk_vec_step(plane.other, plane.length, -plane.lean);
    return plane;
}

/// 1 / |a|, or 0 if `a` is too short to give a direction.
BK_INLINE double bk_inverse_length(bk_vec a) {
    const double square = bk_vec_dot(a, a);
    return square > BK_LEAST_SQUARE ? 1 / sqrt(square) : 0;
}

BK_INLINE bk_vec bk_unit_or_zero(bk_vec a) {
    a = bk_vec_scale(a, bk_unit_scale(bk_vec_largest(a)));
    return bk_vec_scale(a, bk_inverse_length(a));
}

BK_INLINE bk_direction bk_fixed_direction(const bk_polygon *p, bk_vec along,
                                          double inverse_length) {
    bk_direction direction;
    direction.unit = bk_vec_scale(along, inverse_length);
    direction.turn = direction.bend = bk_vec_of(0, 0, 0);
    direction.clearance = inverse_length != 0 ? bk_clearance(p, direction.unit) : -BK_FAR;
    return direction;
}

/// Towards the nearest corner, held fixed.
BK_INLINE bk_direction bk_corner_direction(const bk_polygon *p) {
    bk_vec nearest = p->at[0];
    for (int c = 1; c < p->corners; c++)
        if (bk_vec_dot(p->at[c], p->at[c]) < bk_vec_dot(nearest, nearest)) nearest = p->at[c];
    return bk_fixed_direction(p, nearest, bk_inverse_length(nearest));
}

/// Towards the line of one side, and turning so as to stay at right angles to it.
BK_INLINE bk_direction bk_side_direction(const bk_polygon *p, int c) {
    const bk_vec side = bk_side(p, c), axis = bk_vec_cross(p->at[c], side);
    const bk_vec along = bk_vec_cross(side, axis);
    const double inverse_length = bk_inverse_length(along);
    bk_direction direction = bk_fixed_direction(p, along, inverse_length);
    direction.turn = bk_vec_scale(bk_vec_cross(bk_side_velocity(p, c), axis), inverse_length);
    return direction;
}

/// Towards the plane, and turning with it. Its clearance follows the coplanarity cubic.
BK_INLINE bk_direction bk_face_direction(const bk_polygon *p) {
    const bk_plane plane = bk_plane_of(p);
    const bk_vec along = bk_vec_cross(plane.length, plane.width);
    double inverse_length = bk_inverse_length(along);
    if (bk_vec_dot(along, p->at[plane.corner]) < 0) inverse_length = -inverse_length;
    const bk_vec length_rate = bk_side_velocity(p, plane.corner);
    const bk_vec other_rate =
        bk_vec_sub(p->velocity[bk_last_corner(p, plane.corner)], p->velocity[plane.corner]);
    const bk_vec width_rate = bk_vec_step(other_rate, length_rate, -plane.lean);
    bk_direction direction = bk_fixed_direction(p, along, inverse_length);
    direction.turn = bk_vec_scale(
        bk_vec_add(bk_vec_cross(length_rate, plane.width), bk_vec_cross(plane.length, width_rate)),
        inverse_length);
    direction.bend = bk_vec_scale(bk_vec_cross(length_rate, width_rate), inverse_length);
    return direction;
}

/// Returns the direction of the greatest clearance, held fixed. The closest point lies on a corner,
/// a side or the face, so that clearance is the distance, up to rounding.
BK_FUNCTION bk_direction bk_survey_polygon(const bk_polygon *p, bk_survey *survey) {
    survey->corner = bk_corner_direction(p);
    survey->face = bk_face_direction(p);
    survey->side = bk_side_direction(p, 0);
    for (int c = 1; c < p->corners; c++) {
        const bk_direction side = bk_side_direction(p, c);
        if (side.clearance > survey->side.clearance) survey->side = side;
    }
    bk_direction best = survey->face;
    if (survey->side.clearance > best.clearance) best = survey->side;
    if (survey->corner.clearance > best.clearance) best = survey->corner;
    best.turn = best.bend = bk_vec_of(0, 0, 0);
    return best;
}

#endif
