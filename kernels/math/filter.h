// The float filter: proves, in lanes, that most pairs stay apart. It errs towards keeping a pair.
// It only adds and multiplies, which every device rounds alike. docs/internals/detection.md derives
// the bounds.
#ifndef BK_KERNELS_MATH_FILTER_H
#define BK_KERNELS_MATH_FILTER_H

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

/// An upper bound on the length, at most 12% high, without a square root.
BK_INLINE bk_lanes bk_length_bound(bk_fvec a) {
    const bk_lanes sum = bk_lanes_abs(a.x) + bk_lanes_abs(a.y) + bk_lanes_abs(a.z);
    return bk_fvec_largest(a) * 0.586f + sum * 0.415f;
}

BK_INLINE bk_lanes bk_longer_of(bk_fvec a, bk_fvec b) {
    return bk_lanes_max(bk_length_bound(a), bk_length_bound(b));
}

/// A polynomial stays between its Bernstein coefficients, so four of one sure sign leave no root.
BK_INLINE bk_mask bk_never_coplanar(const bk_lanes *b, bk_lanes bound) {
    const bk_mask above = bk_lanes_min(bk_lanes_min(b[0], b[1]), bk_lanes_min(b[2], b[3])) > bound;
    const bk_mask below = bk_lanes_max(bk_lanes_max(b[0], b[1]), bk_lanes_max(b[2], b[3])) < -bound;
    return above | below;
}

BK_INLINE void bk_halve_quadratic(const bk_lanes *b, bk_lanes *early, bk_lanes *late) {
    early[0] = b[0];
    late[2] = b[2];
    early[1] = (b[0] + b[1]) * 0.5f;
    late[1] = (b[1] + b[2]) * 0.5f;
    early[2] = late[0] = (early[1] + late[1]) * 0.5f;
}

BK_INLINE void bk_halve_cubic(const bk_lanes *b, bk_lanes *early, bk_lanes *late) {
    const bk_lanes means[3] = {(b[0] + b[1]) * 0.5f, (b[1] + b[2]) * 0.5f, (b[2] + b[3]) * 0.5f};
    early[0] = b[0];
    late[3] = b[3];
    bk_halve_quadratic(means, early + 1, late);
}

/// Over a piece of the step, the largest lower bound and the least upper bound among some
/// quadratics.
typedef struct {
    bk_lanes above, below;
} bk_signs;

/// A side that is not the first must beat those before it.
BK_INLINE void bk_add_side(const bk_lanes *b, bool is_first, bk_signs *signs) {
    const bk_lanes least = bk_lanes_min(bk_lanes_min(b[0], b[1]), b[2]),
                   most = bk_lanes_max(bk_lanes_max(b[0], b[1]), b[2]);
    signs->above = is_first ? least : bk_lanes_max(signs->above, least);
    signs->below = is_first ? most : bk_lanes_min(signs->below, most);
}

/// At contact the areas that w spans with the polygon's sides share a sign.
BK_INLINE bk_mask bk_signs_differ(bk_signs signs, bk_lanes bound) {
    return bk_lanes_min(signs.above, -signs.below) > bound;
}

/// The Bernstein coefficients of a(t) . b(t), both linear.
BK_INLINE void bk_linear_dot(const bk_fvec *a, const bk_fvec *b, bk_lanes *product) {
    product[0] = bk_fvec_dot(a[0], b[0]);
    product[1] = (bk_fvec_dot(a[0], b[1]) + bk_fvec_dot(a[1], b[0])) * 0.5f;
    product[2] = bk_fvec_dot(a[1], b[1]);
}

/// Tests each quarter of the step. A mean of two floats stays between them, so whatever holds of
/// the whole step holds of its quarters, and leaving early changes no lane's answer.
BK_INLINE uint32_t bk_clear_in_quarters(const bk_lanes *volume, bk_lanes volume_bound,
                                        const bk_lanes *sides, int side_count,
                                        bk_lanes side_bound) {
    bk_signs whole, quarters[4];
    bk_add_side(sides, true, &whole);
    for (int side = 1; side < side_count; side++) bk_add_side(sides + 3 * side, false, &whole);
    if (bk_mask_bits(bk_signs_differ(whole, side_bound)) == BK_ALL_LANES) return BK_ALL_LANES;
    for (int side = 0; side < side_count; side++) {
        bk_lanes halves[2][3], early[3], late[3];
        bk_halve_quadratic(sides + 3 * side, halves[0], halves[1]);
        for (int h = 0; h < 2; h++) {
            bk_halve_quadratic(halves[h], early, late);
            bk_add_side(early, side == 0, quarters + 2 * h);
            bk_add_side(late, side == 0, quarters + 2 * h + 1);
        }
    }
    bk_lanes halves[2][4], early[4], late[4];
    bk_halve_cubic(volume, halves[0], halves[1]);
    uint32_t clear = BK_ALL_LANES;
    for (int h = 0; h < 2; h++) {
        bk_halve_cubic(halves[h], early, late);
        const bk_mask early_off_plane = bk_never_coplanar(early, volume_bound),
                      late_off_plane = bk_never_coplanar(late, volume_bound);
        const bk_mask early_beside = bk_signs_differ(quarters[2 * h], side_bound),
                      late_beside = bk_signs_differ(quarters[2 * h + 1], side_bound);
        clear &= bk_mask_bits((early_off_plane | early_beside) & (late_off_plane | late_beside));
    }
    return clear;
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

    // Any fixed direction is sound; the normal at mid-step is a good one.
    const bk_fvec n = bk_fvec_add(bk_fvec_add(normal[0], normal[2]), normal[1]);
    const bk_fvec across_v[2] = {bk_fvec_cross(f->v[0], n), bk_fvec_cross(f->v[1], n)};
    const bk_fvec across_u[2] = {bk_fvec_cross(n, f->u[0]), bk_fvec_cross(n, f->u[1])};
    // Three coefficients for each side: (w x v) . n, (u x w) . n, and their complements to (u x v)
    // . n.
    bk_lanes sides[12];
    bk_linear_dot(f->w, across_v, sides);
    bk_linear_dot(f->w, across_u, sides + 3);
    const bk_lanes area[3] = {bk_fvec_dot(normal[0], n), bk_fvec_dot(normal[1], n) * 0.5f,
                              bk_fvec_dot(normal[2], n)};
    for (int k = 0; k < 3; k++) {
        sides[6 + k] = edges ? area[k] - sides[k] : (area[k] - sides[k]) - sides[3 + k];
        sides[9 + k] = area[k] - sides[3 + k];
    }

    const bk_lanes n_size = bk_fvec_largest(n) + BK_FILTER_FLOOR * BK_FILTER_FLOOR;
    bk_lanes across = side_size * n_size * 3.0f;
    if (is_thick) {
        bk_lanes longest = bk_lanes_max(bk_longer_of(across_v[0], across_v[1]),
                                        bk_longer_of(across_u[0], across_u[1]));
        if (!edges)
            longest = bk_lanes_max(longest, bk_longer_of(bk_fvec_add(across_v[0], across_u[0]),
                                                         bk_fvec_add(across_v[1], across_u[1])));
        across = longest + across * BK_FILTER_ROUNDING;
    }
    const bk_lanes bound =
        (w_size * side_size + uv_size) * n_size * BK_FILTER_ROUNDING + reach * across;
    return bk_clear_in_quarters(test.volume, test.volume_bound, sides, edges ? 4 : 3, bound);
}

#endif
