// Where and from which side a pair meets: its weights and normal at the time of impact.
#ifndef BK_KERNELS_MATH_IMPACT_H
#define BK_KERNELS_MATH_IMPACT_H

#include "polygon.h"

/// A motion within this angle of a plane, or a face thinner than this share of its length, says
/// nothing reliable about sides. It is also the share of the time by which to look back instead.
#define BK_GRAZING 0x1p-20

typedef struct {
    bk_vec normal;
    double s,
        r; ///< The shares of the face's second and third corners, or of the edges' second ends.
} bk_impact;

/// The first side's sum to 1 and the second's to -1. Subtracting from zero avoids -0.
BK_INLINE void bk_weights_of(bk_impact impact, bool edges, double *weights) {
    weights[0] = edges ? 1 - impact.s : 1;
    weights[1] = edges ? impact.s : bk_min(impact.s + impact.r - 1, 0);
    weights[2] = edges ? impact.r - 1 : 0 - impact.s;
    weights[3] = 0 - impact.r;
}

/// How far along a side, from 0 to 1, its point nearest to the origin lies.
BK_INLINE double bk_closest_on_side(bk_vec from, bk_vec side) {
    const double square = bk_vec_dot(side, side), ahead = -bk_vec_dot(from, side);
    return ahead <= 0 ? 0 : ahead >= square ? 1 : ahead / square;
}

BK_INLINE double bk_distance_to_side(bk_vec from, bk_vec side) {
    return bk_vec_length(bk_vec_step(from, side, bk_closest_on_side(from, side)));
}

/// Writes the corners' shares of the closest point. Returns true if it lies within the face.
BK_INLINE bool bk_closest_point(const bk_polygon *p, const bk_plane *plane, double *shares) {
    for (int c = 0; c < 4; c++) shares[c] = 0;
    const int base = plane->corner, next = bk_next_corner(p, base), last = bk_last_corner(p, base);
    const double width_square = bk_vec_dot(plane->width, plane->width);
    if (width_square > BK_LEAST_SQUARE) {
        // Taking out the long direction first keeps a sliver's rounding out of the short one.
        const double foot = -bk_vec_dot(p->at[base], plane->length) * plane->inverse_square;
        const bk_vec beside = bk_vec_step(p->at[base], plane->length, foot);
        const double across = -bk_vec_dot(beside, plane->width) / width_square;
        const double along = foot - across * plane->lean;
        const double farthest = p->corners == 3 ? along + across : bk_max(along, across);
        if (along >= 0 && across >= 0 && farthest <= 1) {
            const double both = p->corners == 3 ? 0 : along * across;
            shares[bk_next_corner(p, next)] = both;
            shares[next] = along - both;
            shares[last] = across - both;
            shares[base] = p->corners == 3 ? 1 - farthest : (1 - along) * (1 - across);
            return true;
        }
    }
    int nearest = 0;
    double least = BK_FAR * BK_FAR, share = 0;
    for (int c = 0; c < p->corners; c++) {
        const bk_vec side = bk_side(p, c);
        const double along = bk_closest_on_side(p->at[c], side);
        const bk_vec point = bk_vec_step(p->at[c], side, along);
        if (bk_vec_dot(point, point) < least) {
            least = bk_vec_dot(point, point);
            nearest = c;
            share = along;
        }
    }
    shares[nearest] = 1 - share;
    shares[bk_next_corner(p, nearest)] = share;
    return false;
}

BK_INLINE bk_vec bk_blend(const bk_vec *points, const double *shares) {
    bk_vec sum = bk_vec_scale(points[0], shares[0]);
    for (int c = 1; c < 4; c++) sum = bk_vec_step(sum, points[c], shares[c]);
    return sum;
}

/// For a pair that touches at the start and has no plane: against its motion, across its length.
BK_FUNCTION bk_vec bk_normal_without_plane(const bk_plane *plane, bk_vec velocity) {
    const bk_vec length = plane->length;
    const bool leans_on_z = fabs(length.z) > bk_max(fabs(length.x), fabs(length.y));
    const bk_vec axis = leans_on_z ? bk_vec_of(1, 0, 0) : bk_vec_of(0, 0, 1);
    const bk_vec choices[4] = {bk_vec_cross(length, bk_vec_cross(length, velocity)),
                               bk_vec_cross(length, bk_vec_cross(axis, length)),
                               bk_vec_scale(velocity, -1), axis};
    int first = 0;
    while (first < 3 && bk_inverse_length(choices[first]) == 0) first++;
    return bk_vec_scale(choices[first], bk_inverse_length(choices[first]));
}

BK_INLINE bk_impact bk_impact_of(const double *shares, bool edges, bk_vec normal) {
    const bk_impact impact = {normal, edges ? bk_min(shares[1] + shares[2], 1) : shares[1],
                              edges ? bk_min(shares[2] + shares[3], 1) : shares[2]};
    return impact;
}

/// A polygon's closest point to the origin.
typedef struct {
    bk_plane plane;
    double shares[4];
    bk_vec gap;
    bool is_inside;
} bk_foot;

BK_INLINE void bk_find_foot(const bk_polygon *p, bk_foot *foot) {
    foot->plane = bk_plane_of(p);
    foot->is_inside = bk_closest_point(p, &foot->plane, foot->shares);
    foot->gap = bk_blend(p->at, foot->shares);
}

/// `p` and `foot` are those at time t. It may change `p`.
BK_INLINE bk_impact bk_impact_at(const bk_sweep *sweep, double t, bk_polygon *p,
                                 const bk_foot *foot) {
    const bk_plane plane = foot->plane;
    bk_impact impact = bk_impact_of(foot->shares, p->corners == 4, bk_vec_of(0, 0, 0));
    const bk_vec gap = foot->gap, velocity = bk_blend(p->velocity, foot->shares);
    const bk_vec across = bk_vec_cross(plane.length, plane.width);
    const double inverse_area = bk_inverse_length(across);
    const bk_vec front = bk_vec_scale(across, inverse_area), back = bk_vec_scale(front, -1);
    const bool has_plane = inverse_area > 0 && inverse_area * BK_GRAZING < plane.inverse_square;
    const double height = bk_vec_dot(front, gap), rise = bk_vec_dot(front, velocity);
    const double noise = BK_PROMISED_TOLERANCE * bk_extent_at(sweep, t);
    const bool is_apart = bk_vec_largest(gap) > noise;

    // A gap tells the side; at a true touch only the motion does.
    if (foot->is_inside && fabs(height) > noise) {
        impact.normal = height > 0 ? front : back;
    } else if (bk_vec_largest(gap) > BK_GRAZING) {
        impact.normal = bk_vec_scale(gap, bk_inverse_length(gap));
    } else if (!is_apart && t > 0 && has_plane &&
               fabs(rise) > BK_GRAZING * bk_vec_largest(velocity)) {
        impact.normal = rise < 0 ? front : back;
    } else {
        bk_survey survey;
        if (!is_apart) bk_polygon_at(sweep, t - t * BK_GRAZING, p);
        const bk_direction best = bk_survey_polygon(p, &survey);
        if (best.clearance > 0) impact.normal = best.unit;
        else if (inverse_area > 0) impact.normal = rise <= 0 ? front : back;
        else impact.normal = bk_normal_without_plane(&plane, velocity);
    }
    return impact;
}

#endif
