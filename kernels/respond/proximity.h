// Two more solvers for a search's pairs, each at one time: pairs that are close, and edges that
// pass through faces.
#ifndef BK_KERNELS_RESPOND_PROXIMITY_H
#define BK_KERNELS_RESPOND_PROXIMITY_H

#include "../detect/ccd.h"
#include "../scene/points.h"
#include "contact.h"
#include "one_ring.h"

/// A pair that ends within this share of its target needs no further round.
#define BK_NEAR_ENOUGH 0x1p-5
/// A pair lacks thickness below this share of its due gap.
#define BK_FULL_GAP 0.95

/// The pair's distance, or infinity if that is beyond `reach`. The normal is zero for a pair so
/// close that it has no side.
BK_FUNCTION double bk_closest_approach(const bk_vec *x, double reach, bool edges,
                                       bk_impact *impact) {
    bk_sweep sweep;
    if (!bk_sweep_of(x, x, reach, edges, &sweep)) return INFINITY;
    bk_polygon polygon;
    bk_polygon_at(&sweep, 0, &polygon);
    bk_foot foot;
    bk_find_foot(&polygon, &foot);
    const bk_vec gap = foot.gap;
    const double square = bk_vec_dot(gap, gap), least = BK_PROMISED_TOLERANCE * sweep.extent;
    if (square > sweep.thickness * sweep.thickness) return INFINITY;
    const bk_vec along = foot.is_inside ? bk_vec_cross(foot.plane.length, foot.plane.width) : gap;
    const double inverse_length = square > least * least ? bk_inverse_length(along) : 0;
    *impact = bk_impact_of(
        foot.shares, edges,
        bk_vec_scale(along, bk_vec_dot(along, gap) < 0 ? -inverse_length : inverse_length));
    return sqrt(square) / sweep.scale;
}

/// The gap that a pair is due: its thickness, or its distance at the step's start if that is less.
BK_INLINE double bk_due_gap(BK_GLOBAL const bk_path *wanted, bk_quad four, bool edges,
                            double thickness) {
    if (thickness == 0) return 0;
    bk_vec x[4];
    for (int c = 0; c < 4; c++) x[c] = wanted[four.index[c]].start;
    bk_impact impact;
    const double distance = bk_closest_approach(x, thickness, edges, &impact);
    return distance >= thickness ? thickness : bk_vec_largest(impact.normal) > 0 ? distance : 0;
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

/// Item i is a pair of primitives. It is a hit if it is within `reach` times its thickness at
/// `horizon`, and is where its two meshes face each other, outside any tangle. At the end of a leg,
/// each free vertex's word in `gaps` also learns the least share of a due gap that any of its pairs
/// has kept. It stays 0 if none is in contact.
/// Of the shares that are near enough, only the least of all is sure to be noted. BK_COUNTER_OPEN
/// is marked if any is not.
#define BK_ARGS_measure_pairs(ARRAY, VALUE) \
    BK_SOLVE_ARGS(ARRAY, VALUE) BK_WEDGE_ARGS(ARRAY, VALUE) ARRAY(const bk_path, wanted) \
    ARRAY(uint32_t, states) \
    ARRAY(const double, inverse_masses) \
    ARRAY(uint32_t, gaps)
BK_RANGE_KERNEL(measure_pairs) {
    const bool edges = a->is_edges != 0;
    const bk_one_rings rings = {a->wedge_starts, a->wedges, a->paths, a->horizon};
    bk_hit_appender out;
    bk_hit_appender_open(&out, a->hits, a->counters);
    double least_share = 1;
    for (uint32_t i = begin; i < end; i++) {
        const bk_quad four = bk_vertices_of(a->primitives, a->pairs[i], edges);
        bk_vec x[4];
        for (int c = 0; c < 4; c++) x[c] = bk_place(&rings, four.index[c]);
        const double thickness = BK_THICKNESS_OF(a, four, edges);
        bk_impact impact;
        const double distance = bk_closest_approach(x, thickness * a->reach, edges, &impact);
        if (distance == INFINITY) continue;
        // No pair is due more than its thickness, so most can be neither short nor the closest.
        const bool may_matter =
            a->horizon == 1 && distance < thickness * bk_max(least_share, 1 - BK_NEAR_ENOUGH);
        const double due = may_matter ? bk_due_gap(a->wanted, four, edges, thickness) : 0;
        const double share = distance < due ? distance / due : 1;
        least_share = bk_min(least_share, share);
        for (int c = 0; c < 4 && a->horizon == 1 && distance < thickness / BK_FULL_GAP; c++)
            if (bk_atomic_load(a->states + four.index[c]) & BK_IS_FREE)
                bk_atomic_max(a->gaps + four.index[c], bk_word_of_share(share) | 1);
        if (bk_sides_with(a->states, four, edges, BK_IS_CROSSING) == BK_BOTH_SIDES) continue;
        if (bk_vec_largest(impact.normal) > 0 &&
            bk_choose_normal(&rings, four, x, edges,
                             bk_yielding_sides(a->inverse_masses, four, edges),
                             distance < BK_FULL_GAP * due, &impact))
            bk_append_hit(&out, a->primitives, a->paths, a->pairs[i], four, a->horizon, impact,
                          false);
    }
    bk_hit_appender_flush(&out);
    if (least_share < 1 - BK_NEAR_ENOUGH) bk_mark(a->counters + BK_COUNTER_OPEN, 1);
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

/// The same for the vertices that can have a pair short of its gap: those last seen in contact, and
/// those in zones, which may have been taken back since.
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
