// From pairs in range to the terms that derivatives are taken of.
//
// Many pairs can have the same closest point and edge, or the same two closest points. They become
// one term, that of the first, with their number as its weight.
#ifndef BK_KERNELS_QUERY_TERMS_RECORDS_H
#define BK_KERNELS_QUERY_TERMS_RECORDS_H

#include "barrier.h"

typedef struct {
    bk_quad vertices;  ///< The `count` that its energy depends on, and then the first again.
    double weights[4]; ///< The weighted sum of their positions is `distance` times `normal`.
    bk_vec normal;
    double distance;
    double value, slope, curvature; ///< As in bk_wide_barrier.
    double edge_scale;              ///< The pair's if it is mollified, else 0.
    bk_arrow tangents[2];           ///< Along which the closest points can slide; (0, 0) for none.
    uint32_t count;
} bk_term;

/// A term's gradient, for each of its vertices.
typedef struct {
    bk_vec of[4];
} bk_term_gradient;

/// Of a hash table. `first` is the complement of the least of its pairs, or 0 while it is empty.
typedef struct {
    uint32_t first, copies;
} bk_merge_cell;

/// The same for pairs of the same feature: its point and its edge's ends, or its two points.
BK_INLINE bk_quad bk_name_of_feature(BK_GLOBAL const bk_near_pair *pair, uint32_t feature) {
    uint32_t places[4];
    const bool is_side = bk_places_of_feature(feature, pair->face == BK_NONE, places) == 3;
    BK_GLOBAL const uint32_t *v = pair->vertices.index;
    const uint32_t p = v[places[1]], q = v[places[2]];
    const bk_quad name = {{is_side ? v[places[0]] : BK_NONE, BK_MIN(p, q), BK_MAX(p, q), 0}};
    return name;
}

/// Item i is a kept pair. The table has 2^bits cells, which start as zeros and are more than the
/// pairs that enter it. `places` receives a pair's cell.
#define BK_ARGS_merge_features(ARRAY, VALUE) \
    ARRAY(const bk_near_pair, pairs) \
    ARRAY(const bk_term_sample, samples) \
    ARRAY(bk_merge_cell, cells) \
    ARRAY(uint32_t, places) \
    VALUE(uint32_t, bits)
BK_KERNEL(merge_features) {
    if (a->samples[i].kind >= BK_GAP_INSIDE) return;
    const bk_quad own = bk_name_of_feature(a->pairs + i, a->samples[i].kind);
    const uint32_t hash =
        ((own.index[0] * 0x85ebca6bu + own.index[1]) * 0xc2b2ae35u + own.index[2]) * 0x9e3779b1u;
    uint32_t cell = hash >> (32 - a->bits);
    for (;; cell = (cell + 1) & ((1u << a->bits) - 1)) {
        BK_GLOBAL uint32_t *first = &a->cells[cell].first;
        uint32_t seen = bk_atomic_load(first);
        if (!seen) seen = bk_atomic_swap_if(first, 0u, ~i);
        if (!seen) break;
        const bk_quad other = bk_name_of_feature(a->pairs + ~seen, a->samples[~seen].kind);
        if (own.index[0] != other.index[0] || own.index[1] != other.index[1] ||
            own.index[2] != other.index[2] || a->pairs[i].thickness != a->pairs[~seen].thickness)
            continue;
        bk_atomic_max(first, ~i);
        bk_atomic_add(&a->cells[cell].copies, 1u);
        break;
    }
    a->places[i] = cell;
}

/// Item i is a kept pair, or one past the last. Flags in `places` those that become terms.
#define BK_ARGS_mark_terms(ARRAY, VALUE) \
    ARRAY(bk_term_sample, samples) \
    ARRAY(const bk_merge_cell, cells) \
    ARRAY(uint32_t, places) \
    VALUE(uint32_t, pair_count)
BK_KERNEL(mark_terms) {
    const uint32_t kind = i < a->pair_count ? a->samples[i].kind : BK_OUT_OF_RANGE;
    bool is_term = kind <= BK_MOLLIFIED;
    if (kind < BK_GAP_INSIDE) {
        const bk_merge_cell cell = a->cells[a->places[i]];
        a->samples[i].copies = 1 + cell.copies;
        is_term = cell.first == ~i;
    }
    a->places[i] = is_term;
}

/// The same items, once `places` have been scanned. Lists each term's pair, and counts the terms.
#define BK_ARGS_choose_terms(ARRAY, VALUE) \
    ARRAY(const uint32_t, places) \
    ARRAY(uint32_t, chosen) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, pair_count)
BK_KERNEL(choose_terms) {
    if (i == a->pair_count) a->counters[BK_COUNTER_LISTED] = a->places[i];
    else if (a->places[i] != a->places[i + 1]) a->chosen[a->places[i]] = i;
}

BK_INLINE bk_vec bk_vec_in_lane(const bk_wvec *lanes, uint32_t lane) {
    (void)lane;
    return bk_vec_of(BK_LANE(lanes->x, lane), BK_LANE(lanes->y, lane), BK_LANE(lanes->z, lane));
}

/// Sets the term's vertices, weights and tangents. A mollified one keeps all four vertices.
BK_INLINE void bk_shape_term(BK_GLOBAL bk_term *term, BK_GLOBAL const bk_near_pair *pair,
                             uint32_t feature, double s, double r) {
    const bool edges = pair->face == BK_NONE;
    term->vertices = pair->vertices;
    term->count = 4;
    if (feature == BK_GAP_INSIDE) {
        term->weights[0] = edges ? 1 - s : 1;
        term->weights[1] = edges ? s : s + r - 1;
        term->weights[2] = edges ? r - 1 : -s;
        term->weights[3] = -r;
        term->tangents[0] = bk_arrow_of(edges ? 0 : 2, 1);
        term->tangents[1] = bk_arrow_of(3, edges ? 2 : 1);
        return;
    }
    uint32_t places[4];
    const uint32_t count = bk_places_of_feature(feature, edges, places);
    const double sign = places[0] < places[1] ? 1 : -1;
    const double weights[3] = {sign, sign * (s - 1), -sign * s};
    if (term->edge_scale == 0) {
        term->count = count;
        for (uint32_t c = 0; c < 4; c++) {
            term->vertices.index[c] = pair->vertices.index[places[c]];
            places[c] = c;
        }
    }
    for (int c = 0; c < 4; c++) term->weights[c] = 0;
    for (int c = 0; c < 3; c++) term->weights[places[c]] += weights[c];
    term->tangents[0] = count == 3 ? bk_arrow_of(places[2], places[1]) : bk_arrow_of(0, 0);
    term->tangents[1] = bk_arrow_of(0, 0);
}

BK_INLINE void bk_write_gradient(BK_GLOBAL const bk_term *term, const bk_wide_barrier *b,
                                 uint32_t lane, BK_GLOBAL bk_term_gradient *gradient) {
    const double c = BK_LANE(b->c, lane), slope = term->slope * (c * (2 - c));
    for (int k = 0; k < 4; k++)
        gradient->of[k] = bk_vec_scale(term->normal, slope * term->weights[k]);
    if (c == 1) return;
    const double factor = 4 * (1 - c) * term->value * term->edge_scale;
    const bk_vec cross = bk_vec_in_lane(&b->cross, lane);
    const bk_vec by_u = bk_vec_cross(bk_vec_in_lane(&b->v, lane), cross);
    const bk_vec by_v = bk_vec_cross(cross, bk_vec_in_lane(&b->u, lane));
    for (int k = 0; k < 4; k++)
        gradient->of[k] =
            bk_vec_step(gradient->of[k], k < 2 ? by_u : by_v, k % 2 ? factor : -factor);
}

/// Item i is a term. It gets four slots to sort; see assembly.h.
#define BK_ARGS_list_terms(ARRAY, VALUE) \
    ARRAY(const uint32_t, chosen) \
    ARRAY(const bk_near_pair, pairs) \
    ARRAY(const bk_vec, positions) \
    ARRAY(const bk_term_sample, samples) \
    ARRAY(bk_term, terms) \
    ARRAY(bk_term_gradient, gradients) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, slots) \
    VALUE(double, range) \
    VALUE(uint32_t, vertex_count)
BK_RANGE_KERNEL(list_terms) {
    for (uint32_t first = begin; first < end; first += BK_WIDE_LANES) {
        uint32_t chosen[BK_WIDE_LANES];
        for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++)
            chosen[lane] = a->chosen[BK_MIN(first + lane, end - 1)];
        bk_wide_barrier b;
        bk_barrier_of_pairs(a->pairs, chosen, a->positions, a->range, &b);
        for (uint32_t lane = 0; lane < BK_MIN(end - first, BK_WIDE_LANES); lane++) {
            const uint32_t i = first + lane;
            const double copies = a->samples[chosen[lane]].copies;
            BK_GLOBAL bk_term *term = a->terms + i;
            term->normal = bk_vec_in_lane(&b.features.normal, lane);
            term->distance = BK_LANE(b.features.distance, lane);
            term->value = BK_LANE(b.value, lane) * copies;
            term->slope = BK_LANE(b.slope, lane) * copies;
            term->curvature = BK_LANE(b.curvature, lane) * copies;
            term->edge_scale = BK_LANE(b.c, lane) < 1 ? BK_LANE(b.edge_scale, lane) : 0;
            bk_shape_term(term, a->pairs + chosen[lane],
                          (uint32_t)BK_LANE(b.features.feature, lane), BK_LANE(b.features.s, lane),
                          BK_LANE(b.features.r, lane));
            bk_write_gradient(term, &b, lane, a->gradients + i);
            for (uint32_t c = 0; c < 4; c++) {
                a->keys[4 * i + c] = c < term->count ? term->vertices.index[c] : a->vertex_count;
                a->slots[4 * i + c] = 4 * i + c;
            }
        }
    }
}

#endif
