// The barrier's energy, in lanes. docs/reference/contact-terms.md has the equations.
#ifndef BK_KERNELS_QUERY_TERMS_BARRIER_H
#define BK_KERNELS_QUERY_TERMS_BARRIER_H

#include "../../math/logarithm.h"
#include "features.h"
#include "pairs.h"

/// A pair touches below this share of the barrier's range, whose inverse must still have a square.
#define BK_LEAST_BARRIER_RATIO 0x1p-400

/// Beyond the features that bk_find_features tells apart.
enum { BK_MOLLIFIED = BK_GAP_INSIDE + 1, BK_OUT_OF_RANGE, BK_IN_TOUCH };

/// What the host reads of a pair.
typedef struct {
    double energy;
    double gap;      ///< Its distance less its thickness.
    uint32_t kind;   ///< A feature, or one of the above.
    uint32_t copies; ///< How many pairs its term stands for, once they are merged.
} bk_term_sample;

/// A pair in each lane.
typedef struct {
    bk_features features;
    bk_wide thickness, edge_scale;
    bk_wide value, slope, curvature; ///< The barrier b, and its derivatives by the distance.
    bk_wide_mask touches;
    /// Two edges in the mollifier's units, and c = |u x v|^2, but at most 1. It is c (2 - c).
    bk_wvec u, v, cross;
    bk_wide c;
} bk_wide_barrier;

/// b = -(s - S)^2 ln(s / S), where s = d^2 - H^2, and S is s at the end of the barrier's range.
BK_INLINE void bk_apply_barrier(bk_wide_barrier *b, double range) {
    const bk_wide d = b->features.distance, gap = d - b->thickness;
    const bk_wide end = range * (2.0 * b->thickness + range), least = end * BK_LEAST_BARRIER_RATIO;
    const bk_wide s = bk_wide_min(bk_wide_max(gap * (d + b->thickness), least), end);
    b->touches = (s == least) | (gap <= b->features.extent * BK_ROUNDING);
    const bk_wide left = end - s, q = left / s, logarithm = bk_logarithm(s / end);
    const bk_wide by_s = left * (2.0 * logarithm - q), twice = q * (q + 4.0) - 2.0 * logarithm;
    b->value = -logarithm * left * left;
    b->slope = 2.0 * d * by_s;
    b->curvature = 4.0 * d * d * twice + 2.0 * by_s;
}

/// `chosen` has the index of a pair for each lane. `positions` must have room for one more.
BK_INLINE void bk_barrier_of_pairs(BK_GLOBAL const bk_near_pair *pairs, const uint32_t *chosen,
                                   BK_GLOBAL const bk_vec *positions, double range,
                                   bk_wide_barrier *b) {
    bk_padded rows[5][BK_WIDE_LANES];
    for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++) {
        BK_GLOBAL const bk_near_pair *pair = pairs + chosen[lane];
        for (int c = 0; c < 4; c++)
            rows[c][lane] = bk_load_padded(positions + pair->vertices.index[c]);
        rows[4][lane] = bk_padded_of(pair->thickness, pair->edge_scale, (double)pair->face, 0.0);
    }
    bk_wvec x[4];
    for (int c = 0; c < 4; c++) x[c] = bk_to_lanes(rows[c]);
    const bk_wvec traits = bk_to_lanes(rows[4]);
    b->thickness = traits.x;
    b->edge_scale = traits.y;
    bk_find_features(x, traits.z == (double)BK_NONE, &b->features);
    bk_apply_barrier(b, range);
    b->u = bk_wvec_scale(bk_wvec_sub(x[1], x[0]), b->edge_scale);
    b->v = bk_wvec_scale(bk_wvec_sub(x[3], x[2]), b->edge_scale);
    b->cross = bk_wvec_cross(b->u, b->v);
    const bk_wide c = bk_wvec_dot(b->cross, b->cross);
    b->c = bk_wide_select((b->edge_scale > 0.0) & (c < 1.0), c, bk_wide_all(1));
}

/// Item i is a kept pair.
#define BK_ARGS_measure_barrier(ARRAY, VALUE) \
    ARRAY(const bk_near_pair, pairs) \
    ARRAY(const bk_vec, positions) \
    ARRAY(bk_term_sample, samples) \
    VALUE(double, range)
BK_RANGE_KERNEL(measure_barrier) {
    for (uint32_t first = begin; first < end; first += BK_WIDE_LANES) {
        uint32_t chosen[BK_WIDE_LANES];
        for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++)
            chosen[lane] = BK_MIN(first + lane, end - 1);
        bk_wide_barrier b;
        bk_barrier_of_pairs(a->pairs, chosen, a->positions, a->range, &b);
        const bk_wide gap = b.features.distance - b.thickness;
        const bk_wide energy =
            bk_wide_select(gap < a->range, b.value * (b.c * (2.0 - b.c)), bk_wide_all(0));
        bk_wide kind = bk_wide_select(b.c < 1.0, bk_wide_all(BK_MOLLIFIED), b.features.feature);
        kind = bk_wide_select(b.touches, bk_wide_all(BK_IN_TOUCH), kind);
        kind = bk_wide_select(gap < a->range, kind, bk_wide_all(BK_OUT_OF_RANGE));
        for (uint32_t lane = 0; lane < BK_MIN(end - first, BK_WIDE_LANES); lane++) {
            const bk_term_sample sample = {BK_LANE(energy, lane), BK_LANE(gap, lane),
                                           (uint32_t)BK_LANE(kind, lane), 1};
            a->samples[first + lane] = sample;
        }
    }
}

#endif
