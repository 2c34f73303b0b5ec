// The closest features of a pair: two points, a point and an edge, a point and a face, or two
// edges. Derivatives of the distance need to know which it is. A pair on the border between two
// kinds takes the one with fewer vertices.
#ifndef BK_KERNELS_QUERY_TERMS_FEATURES_H
#define BK_KERNELS_QUERY_TERMS_FEATURES_H

#include "../../math/tolerance.h"
#include "../../scene/types.h"

/// Squared sines of the angle between a pair's two directions. Below the first, their cross product
/// needs care. Below the others, edges are parallel and a face is a line.
#define BK_SLIVER 0x1p-20
#define BK_PARALLEL 2.5e-16
#define BK_COLLINEAR 0x1p-100

/// The vector from one of a pair's four vertices to another.
typedef struct {
    uint8_t to, from;
} bk_arrow;

typedef struct {
    double weights[4]; ///< The weighted sum of the four positions is `distance` times `normal`.
    bk_vec normal;
    double distance;
    bk_arrow tangents[2];   ///< The directions in which the closest points can slide,
    uint32_t tangent_count; ///< of which there are 0, 1 or 2.
} bk_features;

BK_INLINE bk_arrow bk_arrow_of(uint32_t to, uint32_t from) {
    const bk_arrow arrow = {(uint8_t)to, (uint8_t)from};
    return arrow;
}

BK_INLINE bk_vec bk_vector_of(const bk_vec *x, bk_arrow arrow) {
    return bk_vec_sub(x[arrow.to], x[arrow.from]);
}

/// The vectors from the second primitive to the first fill a triangle or a parallelogram. This is
/// its corner k.
BK_INLINE bk_arrow bk_gap_corner(uint32_t k, bool edges) {
    return edges ? bk_arrow_of(k == 1 || k == 2, 2 + k / 2) : bk_arrow_of(0, 1 + k);
}

/// Sets the distance and the normal from a direction of any length and the gap's product with it.
BK_INLINE void bk_set_gap(bk_features *f, bk_vec direction, double product) {
    const double square = bk_vec_dot(direction, direction);
    const double per_length = square > 0 ? 1 / sqrt(square) : 0;
    f->distance = fabs(product) * per_length;
    f->normal = bk_vec_scale(direction, product < 0 ? -per_length : per_length);
}

/// Fills `f` and returns 0 if the closest points lie within both primitives. Otherwise returns a
/// bit for each side of the polygon of gaps that the origin lies beyond.
BK_INLINE uint32_t bk_meet_within(const bk_vec *x, bool edges, double scale, bk_features *f) {
    // The gap is w - s u - r v.
    const bk_arrow along = edges ? bk_arrow_of(0, 1) : bk_arrow_of(2, 1);
    const bk_arrow across = bk_arrow_of(3, edges ? 2 : 1);
    const bk_vec w = bk_vec_scale(bk_vector_of(x, bk_gap_corner(0, edges)), scale);
    const bk_vec u = bk_vec_scale(bk_vector_of(x, along), scale);
    bk_vec v = bk_vec_scale(bk_vector_of(x, across), scale), n = bk_vec_cross(u, v);
    const double uu = bk_vec_dot(u, u), most = uu * bk_vec_dot(v, v);
    double nn = bk_vec_dot(n, n), lean = 0;
    if (!(nn > most * (edges ? BK_PARALLEL : BK_COLLINEAR) && nn > BK_LEAST_SQUARE)) return 15;
    if (nn < most * BK_SLIVER) {
        // Taking u out of v first keeps the rounding from tilting the normal along the sliver.
        lean = bk_vec_dot(u, v) / uu;
        v = bk_vec_step(v, u, -lean);
        n = bk_vec_cross(u, v);
        nn = bk_vec_dot(n, n);
    }
    // Both are still times nn, so that a tie on a regular grid is exact.
    double r = bk_vec_dot(bk_vec_cross(u, w), n), s = bk_vec_dot(bk_vec_cross(w, v), n) - r * lean;
    const uint32_t beyond = edges ? (r <= 0) | (s >= nn) << 1 | (r >= nn) << 2 | (s <= 0) << 3
                                  : (r <= 0) | (s + r >= nn) << 1 | (s <= 0) << 2;
    if (beyond) return beyond;
    s /= nn;
    r /= nn;
    f->weights[0] = edges ? 1 - s : 1;
    f->weights[1] = edges ? s : s + r - 1;
    f->weights[2] = edges ? r - 1 : -s;
    f->weights[3] = -r;
    f->tangents[0] = along;
    f->tangents[1] = across;
    f->tangent_count = 2;
    bk_set_gap(f, n, bk_vec_dot(w, n));
    return 0;
}

/// Fills `f` if the closest point of the line through two corners lies between them.
BK_INLINE bool bk_meet_on_side(const bk_vec *x, bk_arrow first, bk_arrow second, double scale,
                               bk_features *f) {
    const bk_arrow tangent = first.to == second.to ? bk_arrow_of(first.from, second.from)
                                                   : bk_arrow_of(second.to, first.to);
    const bk_vec side = bk_vec_scale(bk_vector_of(x, tangent), scale);
    const bk_vec gap = bk_vec_scale(bk_vector_of(x, first), scale);
    const double foot = -bk_vec_dot(gap, side), square = bk_vec_dot(side, side);
    if (!(foot > 0 && foot < square && square > BK_LEAST_SQUARE)) return false;
    const double share = foot / square;
    f->weights[first.to] = 1;
    f->weights[first.from] = -1;
    f->weights[tangent.to] += share;
    f->weights[tangent.from] -= share;
    f->tangents[0] = tangent;
    f->tangent_count = 1;
    const bk_vec binormal = bk_vec_scale(bk_vec_cross(gap, side), 1 / square);
    const bk_vec direction = bk_vec_cross(side, binormal);
    bk_set_gap(f, direction, bk_vec_dot(direction, direction));
    return true;
}

BK_INLINE void bk_meet_at_corner(const bk_vec *x, bool edges, double scale, bk_features *f) {
    uint32_t nearest = 0;
    double least = INFINITY;
    for (uint32_t k = 0; k < 3u + edges; k++) {
        const bk_vec gap = bk_vec_scale(bk_vector_of(x, bk_gap_corner(k, edges)), scale);
        const double square = bk_vec_dot(gap, gap);
        nearest = square < least ? k : nearest;
        least = bk_min(square, least);
    }
    const bk_arrow corner = bk_gap_corner(nearest, edges);
    f->weights[corner.to] = 1;
    f->weights[corner.from] = -1;
    bk_set_gap(f, bk_vec_scale(bk_vector_of(x, corner), scale), least);
}

/// Returns the pair's extent, to which the rounding in its distance is proportional.
BK_INLINE double bk_find_features(const bk_vec *x, bool edges, bk_features *f) {
    double extent = 0;
    for (int c = 1; c < 4; c++) extent = bk_max(bk_vec_largest(bk_vec_sub(x[c], x[0])), extent);
    // A power of two changes no rounding, and keeps products of six lengths within range.
    const double scale = bk_unit_scale(extent);
    for (int c = 0; c < 4; c++) f->weights[c] = 0;
    f->tangents[0] = f->tangents[1] = bk_arrow_of(0, 0);
    f->tangent_count = 0;
    const uint32_t corners = 3u + edges, beyond = bk_meet_within(x, edges, scale, f);
    bool is_found = beyond == 0;
    for (uint32_t left = beyond & ((1u << corners) - 1); left && !is_found; left &= left - 1) {
        const uint32_t k = bk_lowest_bit(left);
        is_found = bk_meet_on_side(x, bk_gap_corner(k, edges),
                                   bk_gap_corner(k + 1 < corners ? k + 1 : 0, edges), scale, f);
    }
    if (!is_found) bk_meet_at_corner(x, edges, scale, f);
    f->distance /= scale;
    return extent;
}

#endif
