// The closest features of pairs, in lanes: two points, a point and an edge, a point and a face, or
// two edges. Derivatives of the distance need to know which it is. A pair on the border between two
// kinds takes the one with fewer vertices.
//
// The vectors from the second primitive to the first fill a triangle or a parallelogram, the
// polygon of gaps. A feature is one of its sides or corners, or its inside.
#ifndef BK_KERNELS_QUERY_TERMS_FEATURES_H
#define BK_KERNELS_QUERY_TERMS_FEATURES_H

#include "../../math/closest.h"
#include "../../scene/types.h"

/// Squared sines of the angle between a pair's two directions. Below the first, their cross product
/// needs care. Below the others, edges are parallel and a face is a line.
#define BK_SLIVER 0x1p-20
#define BK_PARALLEL 2.5e-16
#define BK_COLLINEAR 0x1p-100

/// Side k runs from corner k to the next.
enum { BK_FIRST_GAP_SIDE = 0, BK_FIRST_GAP_CORNER = 4, BK_GAP_INSIDE = 8 };

/// The vector from one of a pair's four vertices to another.
typedef struct {
    uint8_t to, from;
} bk_arrow;

BK_INLINE bk_arrow bk_arrow_of(uint32_t to, uint32_t from) {
    const bk_arrow arrow = {(uint8_t)to, (uint8_t)from};
    return arrow;
}

/// Corner k, which may be one past the last.
BK_INLINE bk_arrow bk_gap_corner(uint32_t k, bool edges) {
    return edges ? bk_arrow_of(k == 1 || k == 2, 2 + k % 4 / 2) : bk_arrow_of(0, 1 + k % 3);
}

typedef struct {
    bk_wide feature;
    bk_wide s, r; ///< Inside, the gap is w - s u - r v. On a side, s is the share along it.
    bk_wvec normal;
    bk_wide distance;
    bk_wide extent; ///< Rounding in the distance is proportional to this.
} bk_features;

/// The polygon, in units of the pair's own. Its sides are -u, `second`, then u or v, then v.
typedef struct {
    bk_wvec corners[4], u, v, second;
    bk_wide_mask edges;
} bk_gap_polygon;

/// Fills `f` as if the origin lay over the inside, with the normal at any length. Notes for each
/// side whether the origin lies beyond it instead.
BK_INLINE void bk_meet_inside(const bk_gap_polygon *p, bk_features *f, bk_wide_mask *is_beyond) {
    const bk_wide zero = bk_wide_all(0), one = bk_wide_all(1);
    const bk_wvec u = p->u, w = p->corners[0];
    bk_wvec v = p->v, n = bk_wvec_cross(u, v);
    const bk_wide uu = bk_wvec_dot(u, u), most = uu * bk_wvec_dot(v, v);
    bk_wide nn = bk_wvec_dot(n, n), lean = zero;
    const bk_wide least =
        most * bk_wide_select(p->edges, bk_wide_all(BK_PARALLEL), bk_wide_all(BK_COLLINEAR));
    const bk_wide_mask is_flat = nn <= bk_wide_max(least, bk_wide_all(BK_LEAST_SQUARE));
    const bk_wide_mask is_sliver = (nn < most * BK_SLIVER) & bk_not(is_flat);
    if (bk_wide_bits(is_sliver)) {
        // Taking u out of v first keeps the rounding from tilting the normal along the sliver.
        lean =
            bk_wide_select(is_sliver, bk_wvec_dot(u, v) / bk_wide_select(is_sliver, uu, one), zero);
        v = bk_wvec_choose(is_sliver, bk_wvec_step(v, u, -lean), v);
        n = bk_wvec_cross(u, v);
        nn = bk_wvec_dot(n, n);
    }
    // Both are still times nn, so that a tie on a regular grid is exact.
    const bk_wide r = bk_wvec_dot(bk_wvec_cross(u, w), n);
    const bk_wide s = bk_wvec_dot(bk_wvec_cross(w, v), n) - r * lean;
    is_beyond[0] = is_flat | (r <= 0.0);
    is_beyond[1] = is_flat | (bk_wide_select(p->edges, s, s + r) >= nn);
    is_beyond[2] = is_flat | (p->edges & (r >= nn)) | (bk_not(p->edges) & (s <= 0.0));
    is_beyond[3] = p->edges & (is_flat | (s <= 0.0));
    const bk_wide per_nn = 1.0 / bk_wide_max(nn, bk_wide_all(BK_LEAST_SQUARE));
    f->feature = bk_wide_all(BK_GAP_INSIDE);
    f->s = s * per_nn;
    f->r = r * per_nn;
    f->normal = n;
}

/// The closest point is on a side that the origin lies beyond and beside, or else at the nearest
/// corner. Signs decide, since squared distances cannot tell a corner from a point near it.
BK_INLINE void bk_meet_outside(const bk_gap_polygon *p, const bk_wide_mask *is_beyond,
                               bk_features *f) {
    const bk_wide zero = bk_wide_all(0), minus = bk_wide_all(-1);
    bk_wvec gap = p->corners[0], side = bk_wvec_of(zero, zero, zero);
    bk_wide least = bk_wvec_dot(gap, gap), foot = zero, square = bk_wide_all(1);
    f->feature = bk_wide_all(BK_FIRST_GAP_CORNER);
    for (int k = 1; k < 4; k++) {
        const bk_wide own = bk_wvec_dot(p->corners[k], p->corners[k]);
        const bk_wide_mask is_nearer = own < least;
        least = bk_wide_select(is_nearer, own, least);
        gap = bk_wvec_choose(is_nearer, p->corners[k], gap);
        f->feature = bk_wide_select(is_nearer, bk_wide_all(BK_FIRST_GAP_CORNER + k), f->feature);
    }
    const bk_wvec sides[4] = {bk_wvec_scale(p->u, minus), p->second,
                              bk_wvec_choose(p->edges, p->u, p->v), p->v};
    for (int k = 3; k >= 0; k--) {
        const bk_wide own_foot = -bk_wvec_dot(p->corners[k], sides[k]);
        const bk_wide own_square = bk_wvec_dot(sides[k], sides[k]);
        const bk_wide_mask is_beside = is_beyond[k] & (own_foot > 0.0) & (own_foot < own_square) &
                                       (own_square > BK_LEAST_SQUARE);
        gap = bk_wvec_choose(is_beside, p->corners[k], gap);
        side = bk_wvec_choose(is_beside, sides[k], side);
        foot = bk_wide_select(is_beside, own_foot, foot);
        square = bk_wide_select(is_beside, own_square, square);
        f->feature = bk_wide_select(is_beside, bk_wide_all(BK_FIRST_GAP_SIDE + k), f->feature);
    }
    // By cross products, which leave the normal at right angles to the side however short it is.
    const bk_wide per_square = 1.0 / square;
    const bk_wvec across = bk_wvec_cross(side, bk_wvec_scale(bk_wvec_cross(gap, side), per_square));
    f->s = foot * per_square;
    f->normal = bk_wvec_choose(foot > 0.0, across, gap);
}

/// `x` has the four vertices of a pair in each lane.
BK_INLINE void bk_find_features(const bk_wvec *x, bk_wide_mask edges, bk_features *f) {
    bk_gap_polygon p;
    const bk_wvec base = bk_wvec_choose(edges, x[2], x[1]), tip = bk_wvec_choose(edges, x[1], x[0]);
    p.edges = edges;
    p.corners[0] = bk_wvec_sub(x[0], base);
    p.corners[1] = bk_wvec_sub(tip, x[2]);
    p.corners[2] = bk_wvec_sub(tip, x[3]);
    p.corners[3] = bk_wvec_sub(x[0], x[3]); // A face's repeats the one before.
    p.u = bk_wvec_sub(bk_wvec_choose(edges, x[0], x[2]), x[1]);
    p.v = bk_wvec_sub(x[3], base);
    p.second = bk_wvec_sub(x[2], x[3]);
    f->extent =
        bk_wide_max(bk_wvec_largest_of_two(p.corners), bk_wvec_largest_of_two(p.corners + 2));
    // A power of two changes no rounding, and keeps products of six lengths within range.
    bk_wide scale = f->extent;
    for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++)
        BK_LANE(scale, lane) = bk_unit_scale(BK_LANE(scale, lane));
    for (int k = 0; k < 4; k++) p.corners[k] = bk_wvec_scale(p.corners[k], scale);
    p.u = bk_wvec_scale(p.u, scale);
    p.v = bk_wvec_scale(p.v, scale);
    p.second = bk_wvec_scale(p.second, scale);

    bk_wide_mask is_beyond[4];
    bk_meet_inside(&p, f, is_beyond);
    bk_wide product = bk_wvec_dot(p.corners[0], f->normal);
    const bk_wide_mask is_outside = is_beyond[0] | is_beyond[1] | is_beyond[2] | is_beyond[3];
    if (bk_wide_bits(is_outside)) {
        bk_features outside;
        bk_meet_outside(&p, is_beyond, &outside);
        f->feature = bk_wide_select(is_outside, outside.feature, f->feature);
        f->s = bk_wide_select(is_outside, outside.s, f->s);
        f->normal = bk_wvec_choose(is_outside, outside.normal, f->normal);
        product = bk_wide_select(is_outside, bk_wvec_dot(f->normal, f->normal), product);
    }
    const bk_wide per_length = bk_wide_sqrt(bk_inverse_square(bk_wvec_dot(f->normal, f->normal)));
    f->normal = bk_wvec_scale(f->normal, bk_wide_select(product < 0.0, -per_length, per_length));
    f->distance = bk_wide_abs(product) * per_length / scale;
}

/// Of a side's point and then its edge's ends, or of a corner's two points: their places among the
/// pair's vertices. Returns how many there are.
BK_INLINE uint32_t bk_places_of_feature(uint32_t feature, bool edges, uint32_t *places) {
    const bk_arrow first = bk_gap_corner(feature % 4, edges);
    const bk_arrow second = bk_gap_corner(feature % 4 + 1, edges);
    const bool is_side = feature < BK_FIRST_GAP_CORNER,
               is_turned = is_side && first.to != second.to;
    places[0] = places[3] = is_turned ? first.from : first.to;
    places[1] = is_turned ? first.to : first.from;
    places[2] = !is_side ? places[0] : is_turned ? second.to : second.from;
    return 2u + is_side;
}

#endif
