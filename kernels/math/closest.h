// The closest points of pairs that are held still, in lanes. No guarantee rests on them: they
// choose and measure the contacts that keep a thickness.
#ifndef BK_KERNELS_MATH_CLOSEST_H
#define BK_KERNELS_MATH_CLOSEST_H

#include "impact.h"
#include "padded.h"

/// A pair for each lane, in which w - s u - r v leads from a point of the second side to one of the
/// first.
typedef struct {
    bk_padded u[BK_WIDE_LANES], v[BK_WIDE_LANES], w[BK_WIDE_LANES];
} bk_still_pairs;

typedef struct {
    bk_wide distance, s, r;
    bk_wvec normal; ///< Zero for a pair so close that it has no side.
} bk_feet;

BK_INLINE void bk_set_still_pair(bk_still_pairs *pairs, uint32_t lane, const bk_padded *x,
                                 bool edges) {
    pairs->u[lane] = edges ? x[0] - x[1] : x[2] - x[1];
    pairs->v[lane] = x[3] - (edges ? x[2] : x[1]);
    pairs->w[lane] = x[0] - (edges ? x[2] : x[1]);
}

BK_INLINE bk_wvec bk_wvec_choose(bk_wide_mask mask, bk_wvec a, bk_wvec b) {
    return bk_wvec_of(bk_wide_select(mask, a.x, b.x), bk_wide_select(mask, a.y, b.y),
                      bk_wide_select(mask, a.z, b.z));
}

/// 1 / square, or 0 for a vector that is too short to give a direction.
BK_INLINE bk_wide bk_inverse_square(bk_wide square) {
    return bk_wide_select(square > BK_LEAST_SQUARE,
                          1.0 / bk_wide_max(square, bk_wide_all(BK_LEAST_SQUARE)), bk_wide_all(0));
}

/// The nearest point so far. `gap` is its w - s u - r v.
typedef struct {
    bk_wide square, s, r;
    bk_wvec gap;
} bk_nearest_so_far;

/// Tries the side of the polygon that begins at (s, r), where the gap is `from`, and runs along
/// `side`, which is ds u + dr v.
BK_INLINE void bk_try_side(bk_nearest_so_far *best, bk_wvec from, bk_wvec side,
                           bk_wide inverse_square, double s, double r, double ds, double dr) {
    const bk_wide along = bk_wide_min(
        bk_wide_max(bk_wvec_dot(from, side) * inverse_square, bk_wide_all(0)), bk_wide_all(1));
    const bk_wvec gap = bk_wvec_step(from, side, -along);
    const bk_wide square = bk_wvec_dot(gap, gap);
    const bk_wide_mask is_nearer = square < best->square;
    best->square = bk_wide_select(is_nearer, square, best->square);
    best->s = bk_wide_select(is_nearer, s + along * ds, best->s);
    best->r = bk_wide_select(is_nearer, r + along * dr, best->r);
    best->gap = bk_wvec_choose(is_nearer, gap, best->gap);
}

BK_INLINE void bk_find_feet(const bk_still_pairs *pairs, bool edges, bk_feet *closest) {
    bk_wvec u = bk_to_lanes(pairs->u), v = bk_to_lanes(pairs->v), w = bk_to_lanes(pairs->w);
    bk_wide scale =
        bk_wide_max(bk_wide_max(bk_wvec_largest(u), bk_wvec_largest(v)), bk_wvec_largest(w));
    for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++)
        BK_LANE(scale, lane) = bk_unit_scale(BK_LANE(scale, lane));
    u = bk_wvec_scale(u, scale);
    v = bk_wvec_scale(v, scale);
    w = bk_wvec_scale(w, scale);
    const bk_wide uu = bk_wvec_dot(u, u), vv = bk_wvec_dot(v, v);
    const bk_wide per_uu = bk_inverse_square(uu), per_vv = bk_inverse_square(vv);

    bk_nearest_so_far best = {bk_wvec_dot(w, w), bk_wide_all(0), bk_wide_all(0), w};
    bk_try_side(&best, w, u, per_uu, 0, 0, 1, 0);
    bk_try_side(&best, w, v, per_vv, 0, 0, 0, 1);
    if (edges) {
        bk_try_side(&best, bk_wvec_sub(w, v), u, per_uu, 0, 1, 1, 0);
        bk_try_side(&best, bk_wvec_sub(w, u), v, per_vv, 1, 0, 0, 1);
    } else {
        const bk_wvec side = bk_wvec_sub(v, u);
        bk_try_side(&best, bk_wvec_sub(w, u), side, bk_inverse_square(bk_wvec_dot(side, side)), 1,
                    0, -1, 1);
    }

    // Taking out the long direction first keeps a sliver's rounding out of the short one.
    const bk_wide_mask is_u_long = uu >= vv;
    const bk_wvec length = bk_wvec_choose(is_u_long, u, v), other = bk_wvec_choose(is_u_long, v, u);
    const bk_wide per_length = bk_wide_select(is_u_long, per_uu, per_vv);
    const bk_wide lean = bk_wvec_dot(other, length) * per_length,
                  foot = bk_wvec_dot(w, length) * per_length;
    const bk_wvec width = bk_wvec_step(other, length, -lean),
                  beside = bk_wvec_step(w, length, -foot);
    const bk_wide per_width = bk_inverse_square(bk_wvec_dot(width, width));
    const bk_wide across = bk_wvec_dot(beside, width) * per_width, along = foot - across * lean;
    const bk_wide farthest = edges ? bk_wide_max(along, across) : along + across;
    const bk_wide_mask is_inside =
        (per_width > 0.0) & (along >= 0.0) & (across >= 0.0) & (farthest <= 1.0);
    const bk_wvec gap = bk_wvec_choose(is_inside, bk_wvec_step(beside, width, -across), best.gap);
    closest->s = bk_wide_select(is_inside, bk_wide_select(is_u_long, along, across), best.s);
    closest->r = bk_wide_select(is_inside, bk_wide_select(is_u_long, across, along), best.r);

    const bk_wide square = bk_wvec_dot(gap, gap);
    const bk_wvec direction = bk_wvec_choose(is_inside, bk_wvec_cross(length, width), gap);
    const bk_wide per_direction = bk_wide_select(
        square > BK_PROMISED_TOLERANCE * BK_PROMISED_TOLERANCE,
        bk_wide_sqrt(bk_inverse_square(bk_wvec_dot(direction, direction))), bk_wide_all(0));
    closest->normal = bk_wvec_scale(direction, bk_wide_select(bk_wvec_dot(direction, gap) < 0.0,
                                                              -per_direction, per_direction));
    closest->distance = bk_wide_sqrt(square) / scale;
}

/// Returns a lane's distance.
BK_INLINE double bk_closest_in_lane(const bk_feet *closest, uint32_t lane, bk_impact *impact) {
    (void)lane;
    impact->normal = bk_vec_of(BK_LANE(closest->normal.x, lane), BK_LANE(closest->normal.y, lane),
                               BK_LANE(closest->normal.z, lane));
    impact->s = BK_LANE(closest->s, lane);
    impact->r = BK_LANE(closest->r, lane);
    return BK_LANE(closest->distance, lane);
}

/// The same for one pair.
BK_FUNCTION double bk_closest_approach(const bk_vec *x, bool edges, bk_impact *impact) {
    bk_still_pairs pairs;
    const bk_padded padded[4] = {bk_pad(x[0]), bk_pad(x[1]), bk_pad(x[2]), bk_pad(x[3])};
    for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++)
        bk_set_still_pair(&pairs, lane, padded, edges);
    bk_feet closest;
    bk_find_feet(&pairs, edges, &closest);
    return bk_closest_in_lane(&closest, 0, impact);
}

#endif
