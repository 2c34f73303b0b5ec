// Lagged, smoothed Coulomb friction. The terms are the barrier's at the lagged positions, and give
// the contact points, normals and forces. docs/reference/contact-terms.md has the equations.
#ifndef BK_KERNELS_QUERY_TERMS_FRICTION_H
#define BK_KERNELS_QUERY_TERMS_FRICTION_H

#include "assembly.h"

/// `frictions` has each vertex's own coefficient if `has_frictions`.
#define BK_FRICTION_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_term, terms) \
    ARRAY(const bk_vec, moves) \
    ARRAY(const double, frictions) \
    VALUE(double, friction) \
    VALUE(double, slip) \
    VALUE(uint32_t, has_frictions)

typedef struct {
    bk_vec slide; ///< The sides' relative move, across the normal,
    double length;
    double force;     ///< The coefficient times the barrier's force.
    double stiffness; ///< The energy's gradient by `slide` is this times `slide`.
} bk_sliding;

/// For a kernel with BK_FRICTION_ARGS.
#define BK_SLIDING_OF(a, i) \
    bk_sliding_of((a)->terms + (i), (a)->moves, (a)->frictions, (a)->has_frictions, (a)->friction, \
                  (a)->slip)

BK_INLINE bk_sliding bk_sliding_of(BK_GLOBAL const bk_term *term, BK_GLOBAL const bk_vec *moves,
                                   BK_GLOBAL const double *frictions, bool has_frictions,
                                   double friction, double slip) {
    BK_GLOBAL const uint32_t *v = term->vertices.index;
    if (has_frictions)
        friction = sqrt(bk_max(frictions[v[0]], friction) *
                        bk_max(frictions[v[term->count - 1]], friction));
    // The weights sum to zero, so a move that all share drops out exactly.
    bk_vec move = bk_vec_of(0, 0, 0);
    for (uint32_t c = 1; c < term->count; c++)
        move = bk_vec_step(move, bk_vec_sub(moves[v[c]], moves[v[0]]), term->features.weights[c]);
    const bk_vec normal = term->features.normal;
    bk_sliding s;
    s.slide = bk_vec_step(move, normal, -bk_vec_dot(move, normal));
    s.length = bk_vec_length(s.slide);
    // Edges that are nearly parallel have no steady contact point.
    s.force = term->edge_scale > 0 ? 0 : -term->barrier.slope * friction;
    s.stiffness = s.force * (s.length < slip ? (2 - s.length / slip) / slip : 1 / s.length);
    return s;
}

/// Item i is a term.
#define BK_ARGS_measure_friction(ARRAY, VALUE) \
    BK_FRICTION_ARGS(ARRAY, VALUE) ARRAY(bk_term_sample, samples) \
    ARRAY(bk_term_gradient, gradients)
BK_KERNEL(measure_friction) {
    const bk_sliding s = BK_SLIDING_OF(a, i);
    const double share = s.length / a->slip;
    const double path =
        share < 1 ? a->slip * (share * share * (1 - share / 3) + 1.0 / 3) : s.length;
    const bk_term_sample sample = {s.force * path, 0, a->terms[i].vertices.index[0], 0};
    a->samples[i] = sample;
    for (int c = 0; c < 4; c++)
        a->gradients[i].of[c] =
            bk_vec_scale(s.slide, s.stiffness * a->terms[i].features.weights[c]);
}

/// Item i is a term. Its Hessian is positive semi-definite as it is.
#define BK_ARGS_friction_hessians(ARRAY, VALUE) \
    BK_FRICTION_ARGS(ARRAY, VALUE) ARRAY(bk_term_hessian, hessians)
BK_KERNEL(friction_hessians) {
    const bk_sliding s = BK_SLIDING_OF(a, i);
    const bk_features f = a->terms[i].features;
    // The stiffness holds across the slide, and falls to zero along it as slipping begins.
    const double share = bk_min(s.length / a->slip, 1), kept = (2 - 2 * share) / (2 - share);
    const bk_vec unit = bk_vec_scale(s.slide, s.length > 0 ? 1 / s.length : 0);
    const double n[3] = {f.normal.x, f.normal.y, f.normal.z}, t[3] = {unit.x, unit.y, unit.z};
    double plane[9];
    for (int e = 0; e < 9; e++)
        plane[e] = (e % 4 == 0) - n[e / 3] * n[e % 3] - t[e / 3] * t[e % 3] * (1 - kept);
    for (uint32_t q = 0; q < a->terms[i].count; q++)
        for (uint32_t p = 0; p <= q; p++)
            for (int e = 0; e < 9; e++)
                a->hessians[i].blocks[bk_block_of(p, q)].at[e] =
                    s.stiffness * f.weights[p] * f.weights[q] * plane[e];
}

#endif
