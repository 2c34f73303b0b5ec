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
        move = bk_vec_step(move, bk_vec_sub(moves[v[c]], moves[v[0]]), term->weights[c]);
    const bk_vec normal = term->normal;
    bk_sliding s;
    s.slide = bk_vec_step(move, normal, -bk_vec_dot(move, normal));
    s.length = bk_vec_length(s.slide);
    // Edges that are nearly parallel have no steady contact point.
    s.force = term->edge_scale > 0 ? 0 : -term->slope * friction;
    s.stiffness = s.force * (s.length < slip ? (2 - s.length / slip) / slip : 1 / s.length);
    return s;
}

/// Item i is a term.
#define BK_ARGS_measure_friction(ARRAY, VALUE) \
    BK_FRICTION_ARGS(ARRAY, VALUE) ARRAY(double, energies) \
    ARRAY(bk_term_gradient, gradients)
BK_KERNEL(measure_friction) {
    const bk_sliding s = BK_SLIDING_OF(a, i);
    const double share = s.length / a->slip;
    a->energies[i] =
        s.force * (share < 1 ? a->slip * (share * share * (1 - share / 3) + 1.0 / 3) : s.length);
    for (int c = 0; c < 4; c++)
        a->gradients[i].of[c] = bk_vec_scale(s.slide, s.stiffness * a->terms[i].weights[c]);
}

/// Item i is a term. It has two factors: across the slide, and along it, where the stiffness falls
/// to zero as slipping begins.
#define BK_ARGS_friction_hessians(ARRAY, VALUE) \
    BK_FRICTION_ARGS(ARRAY, VALUE) ARRAY(bk_term_hessian, hessians) \
    ARRAY(bk_term_factor, factors)
BK_KERNEL(friction_hessians) {
    const bk_sliding s = BK_SLIDING_OF(a, i);
    BK_GLOBAL const bk_term *term = a->terms + i;
    const bk_vec n = term->normal;
    // The shortest slides have no direction to speak of, and there both stiffnesses are equal.
    const bk_vec heading =
        s.length > a->slip * BK_ROUNDING ? bk_vec_scale(s.slide, 1 / s.length) : bk_vec_of(0, 0, 0);
    bk_vec across = bk_vec_cross(n, heading);
    if (bk_vec_largest(across) < BK_ROUNDING)
        across = fabs(n.x) > 0.5 ? bk_vec_of(-n.y, n.x, 0) : bk_vec_of(0, -n.z, n.y);
    across = bk_vec_scale(across, sqrt(s.stiffness / bk_vec_dot(across, across)));
    const double share = bk_min(s.length / a->slip, 1);
    const bk_vec along = bk_vec_scale(bk_vec_cross(across, n), sqrt((2 - 2 * share) / (2 - share)));
    for (uint32_t k = 0; k < 2; k++)
        for (uint32_t c = 0; c < 4; c++) {
            const bk_vec part = bk_vec_scale(k ? along : across, term->weights[c]);
            BK_GLOBAL double *at = a->factors[2 * i + k].at + 3 * c;
            at[0] = part.x;
            at[1] = part.y;
            at[2] = part.z;
        }
    const bk_term_hessian hessian = {term->vertices, term->count, 2 * i, 2, 0};
    a->hessians[i] = hessian;
}

#endif
