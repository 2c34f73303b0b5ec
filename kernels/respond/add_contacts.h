// Hits become contacts, each with the gap that it is to keep.
#ifndef BK_KERNELS_RESPOND_ADD_CONTACTS_H
#define BK_KERNELS_RESPOND_ADD_CONTACTS_H

#include "../detect/ccd.h"
#include "contact.h"
#include "supports.h"

/// An impact aims at half its gap in the start, kept between these shares of an edge's length.
/// Without the lower one, the gaps in a resting stack would decay to nothing, step by step.
#define BK_LEAST_GAP 1e-4
#define BK_MOST_GAP 3e-3
/// A gap must outlast rounding to the output's type, and exceed the solver's tolerance.
#define BK_GAP_IN_ULPS 4
/// A pair that starts closer than its thickness regains this share of the difference in a step.
#define BK_PUSH 0.25
/// A pair that ends within this share of its target needs no further round.
#define BK_NEAR_ENOUGH 0x1p-5
/// Free vertices with less weight than this would have to fly off to open a gap.
#define BK_LEAST_LEVER 0x1p-10

/// Close pairs are sought this far beyond their thickness, so that a resting stack is seen whole.
#define BK_PROXIMITY_REACH 1.125

#define BK_CONTACT_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(const double, spacings) \
    ARRAY(uint32_t, states) \
    ARRAY(bk_contact, contacts) \
    VALUE(bk_output_format, format) \
    VALUE(uint32_t, first_contact)

BK_INLINE bk_contact bk_blank_contact(uint8_t kind) {
    const bk_contact contact = {{{0, 0, 0, 0}}, {0, 0, 0, 0}, {0, 0, 1}, 0, 0, {0, 0, 0}, {0, 0}, 0,
                                BK_NONE,        kind,         BK_LIVE,   0, 0, 0,         0};
    return contact;
}

/// Drops a contact that its free vertices cannot meet.
BK_INLINE void bk_store_contact(bk_contact contact, BK_GLOBAL uint32_t *states,
                                BK_GLOBAL bk_contact *to) {
    contact.free_corners = (uint8_t)bk_mark_free_corners(states, contact.vertices, 0);
    double lever = 0;
    for (int c = 0; c < 4; c++)
        lever += contact.free_corners >> c & 1 ? fabs(contact.weights[c]) : 0;
    if (!(lever > BK_LEAST_LEVER)) contact.status = BK_DROPPED;
    *to = contact;
}

/// The least gap that an impact is given. Only what safety needs may exceed a thickness.
BK_INLINE double bk_thin_gap(const bk_contact *contact, const bk_vec *start, const bk_vec *end,
                             BK_GLOBAL const double *spacings, double thickness,
                             bk_output_format format) {
    double spacing = INFINITY, extent = 0;
    for (int c = 0; c < 4; c++) {
        const double own = spacings[contact->vertices.index[c]];
        if (own > 0) spacing = bk_min(spacing, own);
        extent = bk_max(extent, bk_max(bk_vec_largest(bk_vec_sub(start[c], start[0])),
                                       bk_vec_largest(bk_vec_sub(end[c], end[0]))));
    }
    spacing = bk_min(spacing, 2 * extent);
    const double least =
        bk_max(bk_rounding_along(contact->normal, end, format), extent * BK_PROMISED_TOLERANCE);
    const double most = bk_min(BK_MOST_GAP * spacing, thickness > 0 ? thickness : INFINITY);
    const double wanted = bk_min(most, bk_gap(contact, start) * 0.5);
    return bk_max(bk_max(BK_LEAST_GAP * spacing, BK_GAP_IN_ULPS * least), wanted);
}

/// Only a pair that starts too close is pushed apart. Every other target is met at the start, so
/// meeting it at the end cannot add energy.
BK_INLINE double bk_target_gap(const bk_contact *contact, const bk_vec *start, double thickness,
                               double thin, bk_output_format format) {
    const double gap = bk_gap(contact, start), kept = bk_min(thickness, gap);
    if (contact->kind == BK_NEAR_AT_END) return kept;
    if (contact->kind == BK_IMPACT) return bk_max(thin, gap < thickness ? gap * 0.5 : thickness);
    if (contact->kind == BK_TOUCHING) return bk_max(thin, BK_PUSH * thickness);
    const bool is_too_close =
        thickness - gap > BK_GAP_IN_ULPS * bk_rounding_along(contact->normal, start, format);
    return is_too_close ? gap + BK_PUSH * (thickness - gap) : kept;
}

/// How a touching pair's side was found.
enum {
    BK_NO_SIDE,
    BK_BY_NEIGHBOURS,
    BK_BEHIND_OBSTACLE, ///< By neighbours too, of a free vertex that lies behind a flat obstacle.
    BK_BY_FRONT,        ///< All is level, so the obstacle's front is a guess.
};

/// A touching pair has no side of its own. Its first side is held where its neighbours lie, or else
/// before the front of the side that is prescribed.
BK_FUNCTION uint32_t bk_find_side(const bk_one_rings *rings, const bk_vec *start, bool edges,
                                  bk_side_states sides, bk_contact *contact) {
    const int split = edges ? 2 : 1;
    const bool follows_prescribed = !(sides.any[0] & sides.any[1] & BK_IS_FREE),
               first_leads = !(sides.any[0] & BK_IS_FREE);
    const bk_vec u = edges ? bk_vec_sub(start[1], start[0]) : bk_vec_sub(start[2], start[1]);
    const bk_vec across =
        bk_vec_cross(bk_unit_or_zero(u), bk_unit_or_zero(bk_vec_sub(start[3], start[split])));
    const bool has_plane = bk_vec_length(across) > (edges ? BK_CLEAR_CROSSING : BK_LEVEL);
    bk_vec up = bk_unit_or_zero(across);
    const bk_vec front = bk_surroundings_of(rings, contact->vertices, contact->weights,
                                            first_leads ? 0 : split, first_leads ? split : 4, up)
                             .front;
    if (!has_plane) up = bk_unit_or_zero(front);
    const double first_rise =
        bk_surroundings_of(rings, contact->vertices, contact->weights, 0, split, up).rise;
    const double second_rise =
        bk_surroundings_of(rings, contact->vertices, contact->weights, split, 4, up).rise;

    // Free pieces that meet at their rims are an unwelded seam, which is left alone.
    double least_weight = 1;
    for (int c = 0; c < 4; c++) least_weight = bk_min(least_weight, fabs(contact->weights[c]));
    if (!follows_prescribed && (!has_plane || least_weight < BK_GRAZING)) return BK_NO_SIDE;
    const double facing = follows_prescribed ? bk_vec_dot(front, up) * (first_leads ? -1 : 1) : 0;
    const bool is_level = fabs(first_rise - second_rise) < BK_LEVEL;
    const double side = is_level ? facing : first_rise - second_rise;
    contact->normal = bk_vec_scale(up, side < 0 ? -1 : 1);
    if (is_level) return side != 0 ? BK_BY_FRONT : BK_NO_SIDE;
    // Cloth that hangs over a rim is also lower than the obstacle's front, but is not behind it.
    return !edges && !first_leads && fabs(second_rise) < BK_LEVEL && side * facing < 0
               ? BK_BEHIND_OBSTACLE
               : BK_BY_NEIGHBOURS;
}

/// Joins a held pair's free vertices with their level neighbours, so that a patch that lies on an
/// obstacle takes one side as a whole. Patches known to lie behind join the extra node `behind`.
BK_FUNCTION void bk_join_patch(const bk_one_rings *rings, const bk_contact *contact,
                               uint32_t free_corners, BK_GLOBAL uint32_t *patches,
                               uint32_t behind) {
    for (int c = 0; c < 4; c++) {
        const uint32_t v = contact->vertices.index[c];
        if (!(free_corners >> c & 1) || fabs(contact->weights[c]) <= BK_GRAZING) continue;
        if (contact->side == BK_BEHIND_OBSTACLE) bk_unite(patches, v, behind);
        BK_FOR_WEDGES(k, rings, v) {
            const uint32_t next = rings->wedges[k].first;
            const bk_vec step = bk_vec_sub(bk_place(rings, next), bk_place(rings, v));
            if (!bk_rises(step, contact->normal) &&
                !bk_rises(step, bk_vec_scale(contact->normal, -1)))
                bk_unite(patches, v, next);
        }
    }
}

/// Item i is a hit, in canonical order. `kind` says how the hits were found. Touching pairs hit in
/// every round, and get their contacts in the one that `separates_touching`. A contact that
/// `is_safety_only` has no thickness and no friction.
#define BK_ARGS_add_contacts(ARRAY, VALUE) \
    BK_CONTACT_ARGS(ARRAY, VALUE) \
    BK_SURFACE_ARGS(ARRAY, VALUE) BK_WEDGE_ARGS(ARRAY, VALUE) ARRAY(const bk_hit, hits) \
    ARRAY(const uint32_t, order) \
    ARRAY(uint32_t, counters) \
    ARRAY(uint32_t, tangles) \
    ARRAY(uint32_t, patches) \
    ARRAY(const uint32_t, supports) \
    VALUE(uint32_t, has_supports) \
    VALUE(uint32_t, behind) \
    VALUE(uint32_t, is_safety_only) \
    VALUE(uint32_t, kind) \
    VALUE(uint32_t, separates_touching) \
    VALUE(uint32_t, keeps_local_minima)
BK_KERNEL(add_contacts) {
    BK_GLOBAL const bk_hit *hit = a->hits + a->order[i];
    const bool edges = bk_is_between_edges(hit);
    const bk_quad four = hit->vertices;
    bk_contact contact = bk_blank_contact((uint8_t)a->kind);
    contact.vertices = four;
    contact.pair = hit->pair;
    contact.time = hit->time;
    contact.face = hit->face;
    contact.normal = hit->impact.normal;
    if (!a->is_safety_only)
        contact.friction =
            sqrt(a->paths[four.index[0]].friction * a->paths[four.index[3]].friction);
    bk_weights_of(hit->impact, edges, contact.weights);
    bk_vec start[4], end[4];
    bk_load_paths(a->paths, four, start, end);

    bool is_wanted = true;
    if (a->kind == BK_IMPACT && bk_report_if_touching(hit, start, a->states)) {
        const bk_one_rings rings = {a->wedge_starts, a->wedges, a->paths, 0};
        contact.kind = BK_TOUCHING;
        if (a->separates_touching)
            contact.side =
                bk_find_side(&rings, start, edges, bk_side_states_of(hit, a->states), &contact);
        is_wanted = contact.side != BK_NO_SIDE;
        if (is_wanted)
            bk_join_patch(&rings, &contact, bk_mark_free_corners(a->states, four, 0), a->patches,
                          a->behind);
    }
    is_wanted = is_wanted && !bk_report_if_released(hit, a->states, a->tangles);
    const double thickness = a->is_safety_only ? 0 : BK_THICKNESS_OF(a, four, edges);
    contact.target = bk_target_gap(
        &contact, start, thickness,
        bk_thin_gap(&contact, start, end, a->spacings, thickness, a->format), a->format);
    const bool is_near_enough = contact.kind == BK_NEAR_AT_END &&
                                bk_gap(&contact, end) >= contact.target * (1 - BK_NEAR_ENOUGH);
    // A supported pair waits until its surroundings move. Any other that was close at the start is
    // held by the contact that it got then.
    const bool is_supported = a->has_supports && edges && a->kind != BK_IMPACT &&
                              bk_is_supported(hit, start, thickness, a->supports);
    const bool is_held = is_supported
                             ? a->kind == BK_NEAR_AT_START
                             : is_near_enough && bk_vec_length(bk_contact_vector(&contact, start)) <
                                                     thickness * BK_PROXIMITY_REACH;
    if (!is_wanted || is_held || (contact.kind == BK_NEAR_AT_END && contact.target <= 0)) {
        contact.status = BK_DROPPED;
    } else if (contact.kind == BK_IMPACT) {
        // Most edges that cross do so beside a vertex that crosses a face, and part with it. Those
        // that don't will hit again.
        const bk_one_rings rings = {a->wedge_starts, a->wedges, a->paths, hit->time};
        if (a->keeps_local_minima && edges &&
            !bk_is_local_minimum(&rings, four, hit->impact, edges))
            contact.status = BK_DROPPED;
        bk_mark_free_corners(a->states, four, BK_IS_ACTIVE);
        bk_mark(a->counters + BK_COUNTER_OPEN, 1);
    } else if (!is_near_enough) {
        if (contact.kind == BK_NEAR_AT_START && contact.target > bk_gap(&contact, start))
            bk_mark(a->counters + BK_COUNTER_PUSHES, 1);
        if (contact.kind == BK_TOUCHING) bk_mark_free_corners(a->states, four, BK_IS_HELD);
        bk_mark(a->counters + BK_COUNTER_OPEN, 1);
    }
    bk_store_contact(contact, a->states, a->contacts + a->first_contact + i);
}

/// Cloth that slides in the plane of a floor meets its edges side on, which ends once it is lifted.
/// So in the round that holds a vertex, its impacts wait. A hold whose side was a guess follows its
/// patch.
#define BK_ARGS_finish_touching(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(const uint32_t, states) \
    ARRAY(uint32_t, patches) \
    VALUE(uint32_t, behind)
BK_KERNEL(finish_touching) {
    BK_GLOBAL bk_contact *contact = a->contacts + i;
    bool is_behind = false;
    for (int c = 0; c < 4; c++) {
        const uint32_t v = contact->vertices.index[c];
        if (!(a->states[v] & BK_IS_HELD)) continue;
        if (contact->kind == BK_IMPACT) contact->status = BK_DROPPED;
        is_behind |= contact->side == BK_BY_FRONT &&
                     bk_find_root(a->patches, v) == bk_find_root(a->patches, a->behind);
    }
    if (is_behind) contact->normal = bk_vec_scale(contact->normal, -1);
}

/// Ends thickness, friction and tethers, where they keep the solver from parting what collides.
#define BK_ARGS_retire_contacts(ARRAY, VALUE) ARRAY(bk_contact, contacts)
BK_KERNEL(retire_contacts) {
    BK_GLOBAL bk_contact *contact = a->contacts + i;
    if (contact->status == BK_LIVE && contact->kind != BK_TOUCHING) bk_retire(contact);
}

#endif
