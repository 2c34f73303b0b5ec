// The float filter: proves, in lanes, that most pairs stay apart. It errs towards keeping a pair.
// It only adds and multiplies, which every device rounds alike. docs/guarantees.md derives the
// bounds.
#ifndef BK_MATH_FILTER_H
#define BK_MATH_FILTER_H

#include "vector.h"

// Tests set this to zero to show that they notice.
#ifndef BK_FILTER_ERROR_SCALE
#define BK_FILTER_ERROR_SCALE 1
#endif

/// Rounding in a coefficient, as a share of the product of its factors' sizes.
#define BK_FILTER_ROUNDING (0x1p-17f * BK_FILTER_ERROR_SCALE)
/// Rounding in u, v and w, and the solver's tolerance, as a share of their sizes.
#define BK_FILTER_SLACK (0x1p-21f * BK_FILTER_ERROR_SCALE)
/// In filter units: covers what two floats drop of a coordinate, and keeps bounds far above
/// underflow.
#define BK_FILTER_FLOOR (0x1p-20f * BK_FILTER_ERROR_SCALE)

/// The Bernstein coefficients of a pair's polynomials on a piece of the step.
typedef struct {
    bk_lanes volume[4];
    bk_lanes s[3], r[3], area[3]; ///< (w x v) . N, (u x w) . N and (u x v) . N, for a fixed N.
} bk_piece;

/// How far from zero each polynomial can be while the pair is in contact.
typedef struct {
    bk_lanes volume, s, r, diagonal;
} bk_filter_bounds;

/// An upper bound on the length, at most 12% high, without a square root.
BK_INLINE bk_lanes bk_length_bound(bk_fvec a) {
    const bk_lanes sum = bk_lanes_abs(a.x) + bk_lanes_abs(a.y) + bk_lanes_abs(a.z);
    return bk_fvec_largest(a) * 0.586f + sum * 0.415f;
}

BK_INLINE bk_lanes bk_longer_of(bk_fvec a, bk_fvec b) {
    return bk_lanes_max(bk_length_bound(a), bk_length_bound(b));
}

/// A polynomial stays between its Bernstein coefficients. These add a side whose sign is sure.
BK_INLINE void bk_add_side(bk_lanes b0, bk_lanes b1, bk_lanes b2, bk_lanes bound, bk_mask *positive,
                           bk_mask *negative) {
    *positive |= bk_lanes_min(bk_lanes_min(b0, b1), b2) > bound;
    *negative |= bk_lanes_max(bk_lanes_max(b0, b1), b2) < -bound;
}

BK_INLINE bk_mask bk_never_coplanar(const bk_lanes *b, bk_lanes bound) {
    const bk_mask above = bk_lanes_min(bk_lanes_min(b[0], b[1]), bk_lanes_min(b[2], b[3])) > bound;
    const bk_mask below = bk_lanes_max(bk_lanes_max(b[0], b[1]), bk_lanes_max(b[2], b[3])) < -bound;
    return above | below;
}

/// At contact the areas that w spans with the polygon's sides share a sign.
BK_INLINE bk_mask bk_piece_is_clear(const bk_piece *p, const bk_filter_bounds *bound, bool edges) {
    bk_mask positive = {0}, negative = {0};
    bk_add_side(p->s[0], p->s[1], p->s[2], bound->s, &positive, &negative);
    bk_add_side(p->r[0], p->r[1], p->r[2], bound->r, &positive, &negative);
    const bk_lanes rest0 = p->area[0] - p->s[0], rest1 = p->area[1] - p->s[1];
    const bk_lanes rest2 = p->area[2] - p->s[2];
    if (edges) {
        bk_add_side(rest0, rest1, rest2, bound->s, &positive, &negative);
        bk_add_side(p->area[0] - p->r[0], p->area[1] - p->r[1], p->area[2] - p->r[2], bound->r,
                    &positive, &negative);
    } else {
        bk_add_side(rest0 - p->r[0], rest1 - p->r[1], rest2 - p->r[2], bound->diagonal, &positive,
                    &negative);
    }
    return (positive & negative) | bk_never_coplanar(p->volume, bound->volume);
}

BK_INLINE void bk_halve_quadratic(const bk_lanes *b, bk_lanes *early, bk_lanes *late) {
    early[0] = b[0];
    late[2] = b[2];
    early[1] = (b[0] + b[1]) * 0.5f;
    late[1] = (b[1] + b[2]) * 0.5f;
    early[2] = late[0] = (early[1] + late[1]) * 0.5f;
}

BK_INLINE void bk_halve_piece(const bk_piece *whole, bk_piece *halves) {
    const bk_lanes *b = whole->volume;
    const bk_lanes means[3] = {(b[0] + b[1]) * 0.5f, (b[1] + b[2]) * 0.5f, (b[2] + b[3]) * 0.5f};
    halves[0].volume[0] = b[0];
    halves[1].volume[3] = b[3];
    bk_halve_quadratic(means, halves[0].volume + 1, halves[1].volume);
    bk_halve_quadratic(whole->s, halves[0].s, halves[1].s);
    bk_halve_quadratic(whole->r, halves[0].r, halves[1].r);
    bk_halve_quadratic(whole->area, halves[0].area, halves[1].area);
}

/// The Bernstein coefficients of a(t) . b(t), both linear.
BK_INLINE void bk_linear_dot(const bk_fvec *a, const bk_fvec *b, bk_lanes *product) {
    product[0] = bk_fvec_dot(a[0], b[0]);
    product[1] = (bk_fvec_dot(a[0], b[1]) + bk_fvec_dot(a[1], b[0])) * 0.5f;
    product[2] = bk_fvec_dot(a[1], b[1]);
}

/// Looks at the whole step, its halves and its quarters. A lane's answer ignores its neighbours:
/// work is skipped only where it could change none.
BK_INLINE uint32_t bk_clear_in_pieces(const bk_piece *whole, const bk_filter_bounds *bound,
                                      bool edges) {
    const uint32_t clear = bk_mask_bits(bk_piece_is_clear(whole, bound, edges));
    if (clear == BK_ALL_LANES) return clear;
    bk_piece halves[2], quarters[2];
    bk_halve_piece(whole, halves);
    uint32_t clear_in_both = BK_ALL_LANES;
    for (int h = 0; h < 2; h++) {
        uint32_t in_half = clear | bk_mask_bits(bk_piece_is_clear(&halves[h], bound, edges));
        if ((in_half & clear_in_both) != clear_in_both) {
            bk_halve_piece(&halves[h], quarters);
            in_half |= bk_mask_bits(bk_piece_is_clear(&quarters[0], bound, edges) &
                                    bk_piece_is_clear(&quarters[1], bound, edges));
        }
        clear_in_both &= in_half;
    }
    return clear_in_both;
}

/// A pair's sizes, and its coplanarity cubic with the bound on it.
typedef struct {
    bk_lanes w_size, uv_size, side_size, reach;
    bk_fvec normal[3];
    bk_lanes volume[4], volume_bound;
} bk_volume_test;

/// `is_thick` buys tighter bounds, which only a thickness makes worth their cost.
BK_INLINE void bk_test_volume(const bk_fvec_frame *f, bk_lanes thickness, bool is_thick,
                              bk_volume_test *test) {
    const bk_lanes u_size = bk_fvec_largest_of_two(f->u) + BK_FILTER_FLOOR;
    const bk_lanes v_size = bk_fvec_largest_of_two(f->v) + BK_FILTER_FLOOR;
    test->w_size = bk_fvec_largest_of_two(f->w) + BK_FILTER_FLOOR;
    test->uv_size = u_size * v_size;
    test->side_size = u_size + v_size;
    test->reach =
        thickness + ((test->side_size + test->w_size) * BK_FILTER_SLACK + BK_FILTER_FLOOR);
    bk_fvec_volume(f, test->normal, test->volume);
    bk_lanes normal_length = test->uv_size * 3.5f;
    if (is_thick)
        normal_length = bk_lanes_max(bk_longer_of(test->normal[0], test->normal[2]),
                                     bk_length_bound(test->normal[1]) * 0.5f) +
                        test->uv_size * BK_FILTER_ROUNDING;
    test->volume_bound =
        test->uv_size * test->w_size * BK_FILTER_ROUNDING + test->reach * normal_length;
}

/// The cheap first test: a bit for each lane whose pair surely stays off its plane.
BK_INLINE uint32_t bk_surely_off_plane(const bk_fvec_frame *f, bk_lanes thickness, bool is_thick) {
    bk_volume_test test;
    bk_test_volume(f, thickness, is_thick, &test);
    return bk_mask_bits(bk_never_coplanar(test.volume, test.volume_bound));
}

/// A bit for each lane whose pair surely stays beyond `thickness` and the solver's tolerance.
BK_INLINE uint32_t bk_surely_apart(const bk_fvec_frame *f, bk_lanes thickness, bool is_thick,
                                   bool edges) {
    bk_volume_test test;
    bk_test_volume(f, thickness, is_thick, &test);
    const bk_lanes w_size = test.w_size, uv_size = test.uv_size, side_size = test.side_size,
                   reach = test.reach;
    const bk_fvec *normal = test.normal;
    bk_piece whole;
    bk_filter_bounds bound;
    for (int k = 0; k < 4; k++) whole.volume[k] = test.volume[k];
    bound.volume = test.volume_bound;

    // Any fixed direction is sound; the normal at mid-step is a good one.
    const bk_fvec n = bk_fvec_add(bk_fvec_add(normal[0], normal[2]), normal[1]);
    const bk_fvec across_v[2] = {bk_fvec_cross(f->v[0], n), bk_fvec_cross(f->v[1], n)};
    const bk_fvec across_u[2] = {bk_fvec_cross(n, f->u[0]), bk_fvec_cross(n, f->u[1])};
    bk_linear_dot(f->w, across_v, whole.s);
    bk_linear_dot(f->w, across_u, whole.r);
    whole.area[0] = bk_fvec_dot(normal[0], n);
    whole.area[1] = bk_fvec_dot(normal[1], n) * 0.5f;
    whole.area[2] = bk_fvec_dot(normal[2], n);

    const bk_lanes n_size = bk_fvec_largest(n) + BK_FILTER_FLOOR * BK_FILTER_FLOOR;
    const bk_lanes rounding = (w_size * side_size + uv_size) * n_size * BK_FILTER_ROUNDING;
    const bk_lanes across_size = side_size * n_size;
    bound.s = bound.r = bound.diagonal = rounding + reach * across_size * 3.0f;
    if (is_thick) {
        const bk_lanes base = rounding + reach * across_size * BK_FILTER_ROUNDING;
        bound.s = base + reach * bk_longer_of(across_v[0], across_v[1]);
        bound.r = base + reach * bk_longer_of(across_u[0], across_u[1]);
        bound.diagonal = base + reach * bk_longer_of(bk_fvec_add(across_v[0], across_u[0]),
                                                     bk_fvec_add(across_v[1], across_u[1]));
    }
    return bk_clear_in_pieces(&whole, &bound, edges);
}

#endif
