// Two more solvers for a search's pairs, each at one time: pairs that are close, and edges that
// pass through faces.
#ifndef BK_KERNELS_RESPOND_PROXIMITY_H
#define BK_KERNELS_RESPOND_PROXIMITY_H

#include "../detect/ccd.h"
#include "../detect/kept.h"
#include "../math/closest.h"
#include "../scene/points.h"
#include "contact.h"
#include "one_ring.h"

/// The gap that a pair is due: its thickness, or its `distance` at the step's start if that is
/// less.
BK_INLINE double bk_due_at(double distance, bk_vec normal, double thickness) {
    return distance >= thickness ? thickness : bk_vec_largest(normal) > 0 ? distance : 0;
}

BK_INLINE double bk_due_gap(BK_GLOBAL const bk_path *wanted, bk_quad four, bool edges,
                            double thickness) {
    if (thickness == 0) return 0;
    bk_vec x[4];
    for (int c = 0; c < 4; c++) x[c] = wanted[four.index[c]].start;
    bk_impact impact;
    const double distance = bk_closest_approach(x, edges, &impact);
    return bk_due_at(distance, impact.normal, thickness);
}

/// Whether a close pair needs a contact: it is where its meshes face each other, or it `is_short`
/// of its gap. Such a pair may be due more than the closer ones beside it. An obstacle then gives
/// it the normal of its own surface, since the pair's is slanted.
BK_INLINE bool bk_choose_normal(const bk_one_rings *rings, bk_quad four, const bk_vec *x,
                                bool edges, uint32_t yielding, bool is_short, bk_impact *impact) {
    if (yielding == BK_BOTH_SIDES && (is_short || bk_is_squarely_facing(x, edges, impact->normal)))
        return true;
    if (bk_is_local_minimum(rings, four, *impact, edges, yielding)) return true;
    if (!is_short) return false;
    double weights[4];
    bk_weights_of(*impact, edges, weights);
    const double sign = yielding == BK_FIRST_SIDE ? 1 : -1;
    int heaviest = 0;
    for (int c = 1; c < 4; c++)
        if (weights[c] * sign < weights[heaviest] * sign) heaviest = c;
    impact->normal = bk_vec_scale(
        bk_face_normal_along(rings, four.index[heaviest], bk_vec_scale(impact->normal, sign)),
        sign);
    return true;
}

/// Which pairs a measure makes hits of: none, those that are not near enough to their due gap, or
/// all within reach.
enum { BK_LIST_NONE, BK_LIST_SHORT, BK_LIST_CLOSE };

/// Item i is one of `pairs`, or of the `kept` ones from `first_kept` on unless that is BK_NONE. If
/// it `is_mixed`, as on any device, they are of both kinds. A pair can be a hit if it is within
/// `reach` times its thickness at `horizon`, and is where its two meshes face each other, outside
/// any tangle. At the end of a leg, each free vertex's word in `gaps` also learns the least share
/// of a due gap that any of its pairs has kept. It stays 0 if none is in contact. BK_COUNTER_OPEN
/// is marked if any is not near enough.
#define BK_ARGS_measure_pairs(ARRAY, VALUE) \
    BK_SOLVE_ARGS(ARRAY, VALUE) BK_WEDGE_ARGS(ARRAY, VALUE) ARRAY(const bk_path, wanted) \
    ARRAY(uint32_t, states) \
    ARRAY(const double, inverse_masses) \
    ARRAY(uint32_t, gaps) \
    ARRAY(const bk_kept_pair, kept) \
    ARRAY(const uint32_t, marks) \
    VALUE(uint32_t, is_mixed) \
    VALUE(uint32_t, first_kept) \
    VALUE(uint32_t, lists)
BK_DECLARE_ARGS(measure_pairs)

/// A pair that is within reach.
typedef struct {
    bk_pair pair;
    bk_quad four;
    bk_impact impact;
    double distance, thickness;
} bk_close_pair;

BK_INLINE void bk_load_still_pair(bk_still_pairs *pairs, uint32_t lane,
                                  BK_GLOBAL const bk_path *paths, bk_quad four, bool at_end,
                                  bool edges) {
    bk_padded x[4];
    for (int c = 0; c < 4; c++)
        x[c] = bk_load_padded(at_end ? &paths[four.index[c]].end : &paths[four.index[c]].start);
    bk_set_still_pair(pairs, lane, x, edges);
}

/// Appends those among a set of lanes of pairs that are within reach to `close`; returns how many.
BK_INLINE uint32_t bk_sift_close_pairs(const bk_measure_pairs_args *a, const bk_pair *pairs,
                                       const bk_quad *quads, uint32_t count, bool edges,
                                       bk_close_pair *close) {
    bk_still_pairs still;
    bk_wide thickness = bk_wide_all(0);
    for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++) {
        const bk_quad four = quads[BK_MIN(lane, count - 1)];
        bk_load_still_pair(&still, lane, a->paths, four, a->horizon == 1, edges);
        BK_LANE(thickness, lane) = bk_pair_thickness(a->paths, four, edges);
    }
    bk_feet closest;
    bk_find_feet(&still, edges, &closest);
    uint32_t found = 0;
    for (uint32_t left =
             bk_wide_bits((closest.distance <= thickness * a->reach) & (thickness > 0.0)) &
             ((1u << count) - 1);
         left; left &= left - 1) {
        const uint32_t lane = bk_lowest_bit(left);
        if (a->has_near &&
            bk_is_near_along_surface(a->near_starts, a->near_edges, quads[lane], edges))
            continue;
        bk_close_pair *own = close + found++;
        own->pair = pairs[lane];
        own->four = quads[lane];
        own->distance = bk_closest_in_lane(&closest, lane, &own->impact);
        own->thickness = BK_LANE(thickness, lane);
    }
    return found;
}

/// `due` is 0 at the start of a leg.
BK_INLINE void bk_take_close_pair(const bk_measure_pairs_args *a, bk_close_pair *close, double due,
                                  bool edges, bk_hit_appender *out) {
    const bk_quad four = close->four;
    const double share = close->distance < due ? close->distance / due : 1;
    for (int c = 0; c < 4 && a->horizon == 1 && close->distance < close->thickness / BK_FULL_GAP;
         c++)
        if (bk_atomic_load(a->states + four.index[c]) & BK_IS_FREE)
            bk_atomic_max(a->gaps + four.index[c], bk_word_of_share(share) | 1);
    // One that has not moved since it was last found short has had its answer.
    const bool is_short =
        share < 1 - BK_NEAR_ENOUGH &&
        (a->lists != BK_LIST_SHORT || (bk_any_state(a->states, four) & BK_IS_UNMEASURED));
    if (is_short) bk_mark(a->counters + BK_COUNTER_OPEN, 1);
    if (a->lists < (is_short ? BK_LIST_SHORT : BK_LIST_CLOSE) ||
        bk_vec_largest(close->impact.normal) == 0 ||
        bk_sides_with(a->states, four, edges, BK_IS_CROSSING) == BK_BOTH_SIDES)
        return;
    const bk_one_rings rings = {a->wedge_starts, a->wedges, a->paths, a->horizon};
    bk_vec x[4];
    for (int c = 0; c < 4; c++) x[c] = bk_place(&rings, four.index[c]);
    if (bk_choose_normal(&rings, four, x, edges, bk_yielding_sides(a->inverse_masses, four, edges),
                         share < BK_FULL_GAP, &close->impact))
        bk_append_hit(out, a->primitives, a->paths, close->pair, four, a->horizon, close->impact,
                      false);
}

/// Takes a set of lanes of close pairs, with the gaps that they are due.
BK_INLINE void bk_take_close_pairs(const bk_measure_pairs_args *a, bk_close_pair *close,
                                   uint32_t count, bool edges, bk_hit_appender *out) {
    bk_feet first = {0};
    if (a->horizon == 1) {
        bk_still_pairs still;
        for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++)
            bk_load_still_pair(&still, lane, a->wanted, close[BK_MIN(lane, count - 1)].four, false,
                               edges);
        bk_find_feet(&still, edges, &first);
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        bk_impact impact;
        const double distance = bk_closest_in_lane(&first, lane, &impact);
        bk_take_close_pair(a, close + lane,
                           bk_due_at(distance, impact.normal, close[lane].thickness), edges, out);
    }
}

/// Takes pairs from `*next` on until the lanes are full, and returns how many.
BK_INLINE uint32_t bk_fill_lanes(const bk_measure_pairs_args *a, uint32_t *next, uint32_t end,
                                 bool edges, bk_pair *pairs, bk_quad *quads) {
    uint32_t count = 0;
    for (; count < BK_WIDE_LANES && *next < end; ++*next) {
        if (a->first_kept == BK_NONE) {
            bk_prefetch(a->primitives + a->pairs[BK_MIN(*next + BK_BATCH / 32, end - 1)].second);
            pairs[count] = a->pairs[*next];
            quads[count++] = bk_vertices_of(a->primitives, a->pairs[*next], edges);
            continue;
        }
        BK_GLOBAL const bk_kept_pair *kept = a->kept + a->first_kept + *next;
        pairs[count] = kept->pair;
        quads[count] = kept->vertices;
        count += bk_is_wanted(kept, a->marks);
    }
    return count;
}

BK_INLINE void bk_measure_range(const bk_measure_pairs_args *a, uint32_t next, uint32_t end,
                                bool edges) {
    bk_hit_appender out;
    bk_hit_appender_open(&out, a->hits, a->counters);
    bk_close_pair close[2 * BK_WIDE_LANES - 1];
    for (uint32_t waiting = 0; next < end || waiting;) {
        bk_pair pairs[BK_WIDE_LANES];
        bk_quad quads[BK_WIDE_LANES];
        const uint32_t filled = bk_fill_lanes(a, &next, end, edges, pairs, quads);
        if (filled) waiting += bk_sift_close_pairs(a, pairs, quads, filled, edges, close + waiting);
        if (waiting == 0 || (waiting < BK_WIDE_LANES && next < end)) continue;
        const uint32_t count = BK_MIN(waiting, BK_WIDE_LANES);
        waiting -= count;
        bk_take_close_pairs(a, close + waiting, count, edges, &out);
    }
    bk_hit_appender_flush(&out);
}

BK_INLINE void bk_measure_pairs(const bk_measure_pairs_args *a, uint32_t begin, uint32_t end) {
    if (a->is_mixed)
        for (uint32_t i = begin; i < end; i++)
            bk_measure_range(a, i, i + 1, bk_joins_edges(a->primitives, a->pairs[i]));
#if BK_LANES > 1
    else if (a->is_edges) bk_measure_range(a, begin, end, true);
    else bk_measure_range(a, begin, end, false);
#endif
}

/// The sign of (u x v) . w, or 0 where rounding could hide it.
BK_INLINE int bk_sure_sign(bk_vec u, bk_vec v, bk_vec w) {
    const double volume = bk_vec_dot(bk_vec_cross(u, v), w);
    const double error = bk_vec_largest(u) * bk_vec_largest(v) * bk_vec_largest(w) * BK_ROUNDING;
    return volume > error ? 1 : volume < -error ? -1 : 0;
}

/// Whether the edge x[3], x[4] meets the plane of the face 0, x[1], x[2] clearly outside it. Signs
/// of volumes cannot tell that where the edge lies almost in the plane, as in a flat sheet.
BK_INLINE bool bk_passes_beside(const bk_vec *x) {
    const bk_vec normal = bk_vec_cross(x[1], x[2]);
    const double from = bk_vec_dot(normal, x[3]), to = bk_vec_dot(normal, x[4]);
    const bk_vec point = bk_vec_step(x[3], bk_vec_sub(x[4], x[3]), from / (from - to));
    bool is_outside = false;
    for (int c = 0; c < 3; c++) {
        const bk_vec side = bk_vec_sub(x[(c + 1) % 3], x[c]);
        const double area = bk_vec_dot(bk_vec_cross(side, bk_vec_sub(point, x[c])), normal);
        is_outside |= area < -BK_LEVEL * bk_vec_dot(normal, normal);
    }
    return is_outside;
}

/// Item i is a face and an edge. Their vertices are marked if the edge passes through the face at
/// the start. An end that lies in the face is no crossing: that pair touches.
#define BK_ARGS_cross_pairs(ARRAY, VALUE) \
    ARRAY(const bk_pair, pairs) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_path, paths) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, tangles) \
    VALUE(double, scale) \
    VALUE(uint32_t, marks)
BK_KERNEL(cross_pairs) {
    const bk_primitive face = a->primitives[a->pairs[i].first],
                       edge = a->primitives[a->pairs[i].second];
    const uint32_t vertices[5] = {face.corner[0], face.corner[1], face.corner[2], edge.corner[0],
                                  edge.corner[1]};
    bk_vec x[5];
    for (int c = 0; c < 5; c++)
        x[c] = bk_vec_scale(bk_vec_sub(a->paths[vertices[c]].start, a->paths[vertices[0]].start),
                            a->scale);
    if (bk_sure_sign(x[1], x[2], x[3]) * bk_sure_sign(x[1], x[2], x[4]) >= 0) return;
    int least = 0, most = 0;
    for (int c = 0; c < 3; c++) {
        const int sign = bk_sure_sign(bk_vec_sub(x[c], x[3]), bk_vec_sub(x[(c + 1) % 3], x[3]),
                                      bk_vec_sub(x[4], x[3]));
        least = BK_MIN(least, sign);
        most = BK_MAX(most, sign);
    }
    if (least < 0 && most > 0) return;
    if (bk_passes_beside(x)) return;
    for (int c = 0; c < 5; c++) bk_mark(a->states + vertices[c], a->marks);
    for (int c = 1; c < 5 && a->marks & BK_IS_RELEASED; c++)
        bk_unite(a->tangles, vertices[0], vertices[c]);
}

/// Makes active just the vertices that move in this leg, which forget their gaps if `forgets`.
#define BK_ARGS_activate_moving(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, gaps) \
    VALUE(uint32_t, forgets)
BK_KERNEL(activate_moving) {
    const bool moves = bk_differ(a->paths[i].start, a->paths[i].end);
    a->states[i] = moves ? a->states[i] | BK_IS_ACTIVE : a->states[i] & ~(uint32_t)BK_IS_ACTIVE;
    if (moves && a->forgets) a->gaps[i] = 0;
}

/// Item i is a kept pair, in date or not. If one of its vertices is unmeasured, the others may have
/// their gaps from it. So all forget theirs and become active, unless they stay in a further leg.
#define BK_ARGS_activate_unmeasured(ARRAY, VALUE) \
    ARRAY(const bk_kept_pair, kept) \
    ARRAY(const bk_path, paths) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, gaps) \
    VALUE(uint32_t, is_first_leg)
BK_KERNEL(activate_unmeasured) {
    const bk_quad four = a->kept[i].vertices;
    if (!(bk_any_state(a->states, four) & BK_IS_UNMEASURED)) return;
    for (int c = 0; c < 4; c++) {
        const uint32_t v = four.index[c];
        if ((bk_atomic_load(a->states + v) & BK_IS_ACTIVE) ||
            !(bk_atomic_load(a->states + v) & BK_IS_FREE) ||
            !(a->is_first_leg || bk_differ(a->paths[v].start, a->paths[v].end)))
            continue;
        bk_atomic_or(a->states + v, BK_IS_ACTIVE);
        bk_atomic_store(a->gaps + v, 0u);
    }
}

/// The same as activate_moving for the vertices that can have a pair short of its gap: those last
/// seen in contact, and those in zones, which may have been taken back since.
#define BK_ARGS_activate_in_contact(ARRAY, VALUE) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, gaps)
BK_KERNEL(activate_in_contact) {
    const bool is_in_contact = a->gaps[i] || (a->states[i] & BK_IS_IN_ZONE);
    a->states[i] =
        is_in_contact ? a->states[i] | BK_IS_ACTIVE : a->states[i] & ~(uint32_t)BK_IS_ACTIVE;
    a->gaps[i] = 0;
}

#endif
