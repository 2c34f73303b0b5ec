// The quick solver, in lanes: settles pairs of thickness 0 whose coplanarity cubic has only simple
// roots, each clearly inside or clearly outside. It proves what it says, and leaves the rest open.
#ifndef BK_MATH_SIMPLE_ROOT_H
#define BK_MATH_SIMPLE_ROOT_H

#include "tolerance.h"
#include "vector.h"

/// The time in which a root is bracketed, and the share by which areas can change in that time.
#define BK_ROOT_WINDOW 0x1p-26
#define BK_WINDOW_MARGIN (0x1p-21 * BK_SOLVER_ERROR_SCALE)
#define BK_ROOT_ITERATIONS 16

typedef struct {
    bk_wide time, s, r; ///< For a hit: when, and where as w = s u + r v.
    bk_wvec normal;
    uint32_t hit, miss; ///< A bit for each lane; a lane with neither is open.
} bk_verdicts;

BK_INLINE bk_wide bk_cubic_at(const bk_wide *p, bk_wide t) {
    return ((p[3] * t + p[2]) * t + p[1]) * t + p[0];
}

/// Moves the lanes of `open` towards the next root of `p`, which is above `error` at `*time`, and
/// never past it. Returns those that arrived; `*ended` gains those that reached t = 1.
BK_INLINE bk_wide_mask bk_approach_root(const bk_wide *p, bk_wide error, bk_wide_mask open,
                                        bk_wide *time, bk_wide_mask *ended) {
    const bk_wide zero = bk_wide_all(0), falling = bk_wide_min(p[3], zero);
    bk_wide_mask moving = open;
    bk_wide t = *time;
    for (int iteration = 0; iteration < BK_ROOT_ITERATIONS; iteration++) {
        const bk_wide c0 = bk_cubic_at(p, t) - error;
        moving &= c0 > error * 0.5;
        if (bk_wide_bits(moving) == 0) break;
        // From t on, the cubic stays above this quadratic, whose first root is the step.
        const bk_wide rest = 1.0 - t, bend = p[3] * t * 3.0 + p[2];
        const bk_wide c1 = (bend + p[2]) * t + p[1], c2 = bend + falling * rest;
        const bk_wide discriminant = c1 * c1 - c0 * c2 * 4.0;
        const bk_wide root = bk_wide_sqrt(bk_wide_max(discriminant, zero));
        const bk_wide above = bk_wide_select(c1 < 0.0, c0 * 2.0, c1 + root);
        const bk_wide below = bk_wide_select(c1 < 0.0, root - c1, c2 * -2.0);
        const bk_wide_mask ends = moving & ((discriminant < 0.0) | (above >= below * rest));
        *ended |= ends;
        moving &= bk_not(ends);
        t = bk_wide_select(moving, t + above / below, t);
    }
    *time = t;
    return open & bk_not(moving | *ended);
}

BK_INLINE bk_wvec bk_wvec_at(const bk_wvec *ends, bk_wide t) {
    return bk_wvec_step(ends[0], bk_wvec_sub(ends[1], ends[0]), t);
}

/// `f` is scaled so that its largest coordinate is near 1; only lanes in `open` are looked at.
BK_INLINE bk_verdicts bk_solve_simple_roots(const bk_wvec_frame *f, bk_wide_mask open, bool edges) {
    const bk_wide u_size = bk_wvec_largest_of_two(f->u), v_size = bk_wvec_largest_of_two(f->v);
    const bk_wide w_size = bk_wvec_largest_of_two(f->w);
    const bk_wide uv_size = u_size * v_size, side_size = u_size + v_size;
    bk_wvec normal[3];
    bk_wide b[4];
    bk_wvec_volume(f, normal, b);
    const bk_wide b_size = bk_wide_max(bk_wide_max(bk_wide_abs(b[0]), bk_wide_abs(b[1])),
                                       bk_wide_max(bk_wide_abs(b[2]), bk_wide_abs(b[3])));
    const bk_wide error = (uv_size * w_size + b_size * 4.0) * BK_ROUNDING;
    const bk_wide tolerance =
        bk_wide_max(w_size, bk_wide_max(u_size, v_size) * 0.5) * BK_PROMISED_TOLERANCE;

    // A pair that may touch at either end is the march's, as is one whose squares might underflow.
    const bk_wide end_margin = (side_size + w_size) * uv_size * (BK_TOLERANCE * 64.0);
    open &= bk_wide_min(bk_wide_abs(b[0]), bk_wide_abs(b[3])) > end_margin;
    open &= b_size > 0x1p-150;

    // The cubic in powers of t, with the sign that makes it positive where the search stands.
    bk_wide p[4] = {b[0], (b[1] - b[0]) * 3.0, ((b[2] - b[1]) - (b[1] - b[0])) * 3.0,
                    (b[3] - b[0]) - (b[2] - b[1]) * 3.0};
    bk_wide sign = bk_wide_select(b[0] < 0.0, bk_wide_all(-1), bk_wide_all(1));
    bk_wide side = edges ? -sign : sign, t = bk_wide_all(0), s = t, r = t, area = t;
    bk_wvec n = normal[0];
    bk_wide_mask hit = {0}, miss = {0};
    // After three changes of sign a cubic has no root left; a fourth pass finds that.
    for (int pass = 0; pass < 4 && bk_wide_bits(open) != 0; pass++) {
        for (int k = 0; k < 4; k++) p[k] *= sign;
        open = bk_approach_root(p, error, open, &t, &miss);
        if (bk_wide_bits(open) == 0) break;
        const bk_wide beyond = t + BK_ROOT_WINDOW;
        open &= (beyond < 1.0) & (bk_cubic_at(p, beyond) < error * -2.0);

        const bk_wvec u = bk_wvec_at(f->u, t), v = bk_wvec_at(f->v, t), w = bk_wvec_at(f->w, t);
        // A lane that has hit keeps its time, so later passes only repeat these for it.
        n = bk_wvec_cross(u, v);
        area = bk_wvec_dot(n, n);
        s = bk_wvec_dot(bk_wvec_cross(w, v), n);
        r = bk_wvec_dot(bk_wvec_cross(u, w), n);
        const bk_wide far_side = area - (edges ? bk_wide_max(s, r) : s + r);
        const bk_wide depth = bk_wide_min(bk_wide_min(s, r), far_side);
        const bk_wide margin =
            (w_size * side_size + uv_size) * bk_wvec_largest(n) * BK_WINDOW_MARGIN;
        const bk_wide height = error * 2.5;
        hit |= open & (depth > margin) & (height * height <= tolerance * tolerance * area);
        open &= (depth < -margin) & (area > margin);
        t = bk_wide_select(open, beyond, t);
        side = bk_wide_select(open, -side, side);
        sign = bk_wide_all(-1);
    }
    const bk_wide inverse = 1.0 / area;
    const bk_verdicts verdicts = {t,
                                  s * inverse,
                                  r * inverse,
                                  bk_wvec_scale(n, side * bk_wide_sqrt(inverse)),
                                  bk_wide_bits(hit),
                                  bk_wide_bits(miss)};
    return verdicts;
}

#endif
