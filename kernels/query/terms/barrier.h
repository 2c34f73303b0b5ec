// The barrier's energy and gradient. docs/reference/contact-terms.md has the equations.
#ifndef BK_KERNELS_QUERY_TERMS_BARRIER_H
#define BK_KERNELS_QUERY_TERMS_BARRIER_H

#include "../../math/logarithm.h"
#include "features.h"
#include "pairs.h"

/// A pair touches below this share of the barrier's range, whose inverse must still have a square.
#define BK_LEAST_BARRIER_RATIO 0x1p-400

/// What the host adds up. A pair's gap is its distance less its thickness, or 0 if it touches.
typedef struct {
    double energy, gap;
    uint32_t vertex, unused; ///< One of the pair's.
} bk_term_sample;

/// A function of one variable at some point, with its first two derivatives.
typedef struct {
    double value, slope, curvature;
} bk_jet;

/// A pair within the barrier's range, cut down to the vertices that its energy depends on.
typedef struct {
    bk_quad vertices; ///< The first `count`. The features' slots are these too.
    bk_features features;
    bk_jet barrier;    ///< By the distance.
    double edge_scale; ///< The pair's if it is mollified, else 0.
    uint32_t count, unused;
} bk_term;

/// A term's gradient, for each of its vertices.
typedef struct {
    bk_vec of[4];
} bk_term_gradient;

/// b = -(s - S)^2 ln(s / S), where s = d^2 - H^2, and S is s at the end of the barrier's range.
/// Returns false where it is infinite.
BK_INLINE bool bk_barrier_at(double d, double thickness, double range, bk_jet *b) {
    const double s = (d - thickness) * (d + thickness), end = range * (2 * thickness + range);
    const double ratio = bk_min(s / end, 1);
    if (!(ratio > BK_LEAST_BARRIER_RATIO)) return false;
    const double left = bk_max(end - s, 0), q = left / s, logarithm = bk_logarithm(ratio);
    const double by_s = left * (2 * logarithm - q), twice_by_s = q * (q + 4) - 2 * logarithm;
    b->value = -logarithm * left * left;
    b->slope = 2 * d * by_s;
    b->curvature = 4 * d * d * twice_by_s + 2 * by_s;
    return true;
}

/// Two edges in the mollifier's units. It is m = c (2 - c) while c = |u x v|^2 is below 1.
typedef struct {
    bk_vec u, v, cross;
    double c;
} bk_edge_angle;

BK_INLINE bk_edge_angle bk_angle_of(const bk_vec *x, double edge_scale) {
    bk_edge_angle angle;
    angle.u = bk_vec_scale(bk_vec_sub(x[1], x[0]), edge_scale);
    angle.v = bk_vec_scale(bk_vec_sub(x[3], x[2]), edge_scale);
    angle.cross = bk_vec_cross(angle.u, angle.v);
    angle.c = edge_scale > 0 ? bk_vec_dot(angle.cross, angle.cross) : 1;
    return angle;
}

BK_INLINE void bk_load_corners(BK_GLOBAL const bk_vec *positions, bk_quad four, bk_vec *x) {
    for (int c = 0; c < 4; c++) x[c] = positions[four.index[c]];
}

/// Item i is a kept pair. `places` receives 1 if it is within range, else 0.
#define BK_ARGS_measure_barrier(ARRAY, VALUE) \
    ARRAY(const bk_near_pair, pairs) \
    ARRAY(const bk_vec, positions) \
    ARRAY(bk_term_sample, samples) \
    ARRAY(uint32_t, places) \
    VALUE(double, range)
BK_KERNEL(measure_barrier) {
    const bk_near_pair pair = a->pairs[i];
    bk_vec x[4];
    bk_load_corners(a->positions, pair.vertices, x);
    bk_features features;
    const double extent = bk_find_features(x, pair.face == BK_NONE, &features);
    bk_term_sample sample = {0, features.distance - pair.thickness, pair.vertices.index[0], 0};
    bk_jet b;
    if (sample.gap < a->range) {
        if (sample.gap > extent * BK_ROUNDING &&
            bk_barrier_at(features.distance, pair.thickness, a->range, &b)) {
            const double c = bk_angle_of(x, pair.edge_scale).c;
            sample.energy = c < 1 ? b.value * (c * (2 - c)) : b.value;
        } else {
            sample.gap = 0;
        }
    }
    a->samples[i] = sample;
    a->places[i] = sample.gap < a->range;
}

/// Moves the vertices that the closest features have to the front, in their order.
BK_INLINE void bk_drop_idle_vertices(bk_term *term) {
    bk_features *f = &term->features;
    uint8_t slots[4];
    term->count = 0;
    for (uint32_t c = 0; c < 4; c++) {
        const bk_arrow t = f->tangents[0];
        const double weight = f->weights[c];
        f->weights[c] = 0;
        slots[c] = (uint8_t)term->count;
        f->weights[term->count] = weight;
        term->vertices.index[term->count] = term->vertices.index[c];
        term->count += weight != 0 || (f->tangent_count && (t.to == c || t.from == c));
    }
    f->tangents[0] = bk_arrow_of(slots[f->tangents[0].to], slots[f->tangents[0].from]);
}

/// Item i is a kept pair, and `places` have been scanned. A term gets four keys, for its vertices.
#define BK_ARGS_list_terms(ARRAY, VALUE) \
    ARRAY(const bk_near_pair, pairs) \
    ARRAY(const bk_vec, positions) \
    ARRAY(const bk_term_sample, samples) \
    ARRAY(const uint32_t, places) \
    ARRAY(bk_term, terms) \
    ARRAY(bk_term_gradient, gradients) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, slots) \
    VALUE(double, range) \
    VALUE(uint32_t, vertex_count)
BK_KERNEL(list_terms) {
    if (!(a->samples[i].gap < a->range)) return;
    const bk_near_pair pair = a->pairs[i];
    bk_vec x[4];
    bk_load_corners(a->positions, pair.vertices, x);
    bk_term term;
    term.vertices = pair.vertices;
    term.count = 4;
    term.unused = 0;
    term.barrier.value = term.barrier.slope = term.barrier.curvature = 0;
    bk_find_features(x, pair.face == BK_NONE, &term.features);
    bk_barrier_at(term.features.distance, pair.thickness, a->range, &term.barrier);
    const bk_edge_angle angle = bk_angle_of(x, pair.edge_scale);
    const bool is_mollified = angle.c < 1;
    term.edge_scale = is_mollified ? pair.edge_scale : 0;
    if (!is_mollified && term.features.tangent_count < 2) bk_drop_idle_vertices(&term);

    bk_term_gradient gradient;
    const double slope = term.barrier.slope * (is_mollified ? angle.c * (2 - angle.c) : 1);
    for (int c = 0; c < 4; c++)
        gradient.of[c] = bk_vec_scale(term.features.normal, slope * term.features.weights[c]);
    if (is_mollified) {
        const double factor = 4 * (1 - angle.c) * term.barrier.value * pair.edge_scale;
        const bk_vec by_u = bk_vec_cross(angle.v, angle.cross);
        const bk_vec by_v = bk_vec_cross(angle.cross, angle.u);
        for (int c = 0; c < 4; c++)
            gradient.of[c] =
                bk_vec_step(gradient.of[c], c < 2 ? by_u : by_v, c % 2 ? factor : -factor);
    }
    const uint32_t place = a->places[i];
    a->terms[place] = term;
    a->gradients[place] = gradient;
    for (uint32_t c = 0; c < 4; c++) {
        a->keys[4 * place + c] = c < term.count ? term.vertices.index[c] : a->vertex_count;
        a->slots[4 * place + c] = 4 * place + c;
    }
}

#endif
