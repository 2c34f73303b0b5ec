// The quick solver, in lanes: settles pairs of thickness 0 whose coplanarity cubic has only simple
// roots, each clearly inside or clearly outside. It proves what it says, and leaves the rest open.
#ifndef BK_KERNELS_MATH_SIMPLE_ROOT_H
#define BK_KERNELS_MATH_SIMPLE_ROOT_H

#include "tolerance.h"
#include "vector.h"

/// The time in which a root is bracketed, and the share by which areas can change in that time.
#define BK_ROOT_WINDOW 0x1p-26
#define BK_WINDOW_MARGIN (0x1p-21 * BK_SOLVER_ERROR_SCALE)
#define BK_ROOT_ITERATIONS 16

/// The search of one set of lanes. A lane that ends as neither hit nor miss is the march's.
typedef struct {
    bk_wvec_frame frame;
    bk_wide p[4]; ///< The cubic in powers of t, with the sign that makes it positive at `time`.
    bk_wide error, tolerance, margin;
    bk_wide time, side; ///< `side` turns u x v towards where the first side of the pair lies.
    bk_wide s, r, area; ///< At the last root: w = (s u + r v) / area.
    bk_wvec normal;
    bk_wide_mask open, moving, hit, miss;
} bk_root_search;

BK_INLINE bk_wide bk_cubic_at(const bk_wide *p, bk_wide t) {
    return ((p[3] * t + p[2]) * t + p[1]) * t + p[0];
}

/// The frame must be set, and scaled so that its largest coordinate is near 1.
BK_INLINE void bk_begin_roots(bk_root_search *search, bk_wide_mask open, bool edges) {
    const bk_wvec_frame *f = &search->frame;
    const bk_wide u_size = bk_wvec_largest_of_two(f->u), v_size = bk_wvec_largest_of_two(f->v);
    const bk_wide w_size = bk_wvec_largest_of_two(f->w);
    const bk_wide uv_size = u_size * v_size, side_size = u_size + v_size;
    bk_wvec normal[3];
    bk_wide b[4];
    bk_wvec_volume(f, normal, b);
    const bk_wide b_size = bk_wide_max(bk_wide_max(bk_wide_abs(b[0]), bk_wide_abs(b[1])),
                                       bk_wide_max(bk_wide_abs(b[2]), bk_wide_abs(b[3])));
    search->error = (uv_size * w_size + b_size * 4.0) * BK_ROUNDING;
    search->tolerance =
        bk_wide_max(w_size, bk_wide_max(u_size, v_size) * 0.5) * BK_PROMISED_TOLERANCE;
    search->margin = (w_size * side_size + uv_size) * BK_WINDOW_MARGIN;

    // A pair that may touch at either end is the march's, as is one whose squares might underflow.
    const bk_wide end_margin = (side_size + w_size) * uv_size * (BK_TOLERANCE * 64.0);
    open &= bk_wide_min(bk_wide_abs(b[0]), bk_wide_abs(b[3])) > end_margin;
    open &= b_size > 0x1p-150;

    const bk_wide sign = bk_wide_select(b[0] < 0.0, bk_wide_all(-1), bk_wide_all(1));
    search->p[0] = b[0] * sign;
    search->p[1] = (b[1] - b[0]) * 3.0 * sign;
    search->p[2] = ((b[2] - b[1]) - (b[1] - b[0])) * 3.0 * sign;
    search->p[3] = ((b[3] - b[0]) - (b[2] - b[1]) * 3.0) * sign;
    search->side = edges ? -sign : sign;
    search->time = search->s = search->r = bk_wide_all(0);
    search->area = bk_wide_all(1);
    search->normal = normal[0];
    const bk_wide_mask none = {0};
    search->open = search->moving = open;
    search->hit = search->miss = none;
}

/// Moves towards the next root and never past it. Returns false once no lane moves any more.
BK_INLINE bool bk_approach_root(bk_root_search *search) {
    const bk_wide *p = search->p, t = search->time, zero = bk_wide_all(0);
    // From t on, the cubic stays above this quadratic, whose first root is the step.
    const bk_wide rest = 1.0 - t, bend = p[3] * t * 3.0 + p[2];
    const bk_wide c0 = bk_cubic_at(p, t) - search->error, c1 = (bend + p[2]) * t + p[1];
    const bk_wide c2 = bend + bk_wide_min(p[3], zero) * rest;
    const bk_wide discriminant = c1 * c1 - c0 * c2 * 4.0;
    const bk_wide root = bk_wide_sqrt(bk_wide_max(discriminant, zero));
    const bk_wide above = bk_wide_select(c1 < 0.0, c0 * 2.0, c1 + root);
    const bk_wide below = bk_wide_select(c1 < 0.0, root - c1, c2 * -2.0);
    const bk_wide_mask moves = search->moving & (c0 > search->error * 0.5);
    const bk_wide_mask ends = moves & ((discriminant < 0.0) | (above >= below * rest));
    search->miss |= ends;
    search->moving = moves & bk_not(ends);
    search->time = bk_wide_select(search->moving, t + above / below, t);
    return bk_wide_bits(search->moving) != 0;
}

BK_INLINE bk_wvec bk_wvec_at(const bk_wvec *ends, bk_wide t) {
    return bk_wvec_step(ends[0], bk_wvec_sub(ends[1], ends[0]), t);
}

/// Settles the lanes that have reached a root. Returns false if none has to go on beyond it.
BK_INLINE bool bk_judge_root(bk_root_search *search, bool edges) {
    const bk_wide t = search->time, beyond = t + BK_ROOT_WINDOW;
    bk_wide_mask open = search->open & bk_not(search->moving | search->miss);
    open &= (beyond < 1.0) & (bk_cubic_at(search->p, beyond) < search->error * -2.0);
    search->open = search->moving = open;
    if (bk_wide_bits(open) == 0) return false;

    // A lane that has hit keeps its time, so later passes only repeat these for it.
    const bk_wvec_frame *f = &search->frame;
    const bk_wvec u = bk_wvec_at(f->u, t), v = bk_wvec_at(f->v, t), w = bk_wvec_at(f->w, t);
    const bk_wvec n = search->normal = bk_wvec_cross(u, v);
    const bk_wide area = search->area = bk_wvec_dot(n, n);
    const bk_wide s = search->s = bk_wvec_dot(bk_wvec_cross(w, v), n);
    const bk_wide r = search->r = bk_wvec_dot(bk_wvec_cross(u, w), n);
    const bk_wide depth =
        bk_wide_min(bk_wide_min(s, r), area - (edges ? bk_wide_max(s, r) : s + r));
    const bk_wide margin = search->margin * bk_wvec_largest(n), height = search->error * 2.5;
    search->hit |=
        open & (depth > margin) & (height * height <= search->tolerance * search->tolerance * area);

    open &= (depth < -margin) & (area > margin);
    search->open = search->moving = open;
    search->time = bk_wide_select(open, beyond, t);
    search->side = bk_wide_select(open, -search->side, search->side);
    for (int k = 0; k < 4; k++) search->p[k] = -search->p[k];
    return bk_wide_bits(open) != 0;
}

/// Runs several searches in step: each is a chain of roots and quotients, and waits on its own.
/// Leaves a hit's shares in s and r, and its unit normal.
BK_INLINE void bk_solve_simple_roots(bk_root_search *searches, uint32_t count, bool edges) {
    // After three changes of sign a cubic has no root left; a fourth pass finds that.
    bool is_open = true;
    for (int pass = 0; pass < 4 && is_open; pass++) {
        bool is_moving = true;
        for (int iteration = 0; iteration < BK_ROOT_ITERATIONS && is_moving; iteration++) {
            is_moving = false;
            for (uint32_t k = 0; k < count; k++) is_moving |= bk_approach_root(searches + k);
        }
        is_open = false;
        for (uint32_t k = 0; k < count; k++) is_open |= bk_judge_root(searches + k, edges);
    }
    for (uint32_t k = 0; k < count; k++) {
        bk_root_search *search = searches + k;
        const bk_wide inverse = 1.0 / search->area;
        search->s *= inverse;
        search->r *= inverse;
        search->normal = bk_wvec_scale(search->normal, search->side * bk_wide_sqrt(inverse));
    }
}

#endif
