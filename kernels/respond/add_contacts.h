// Hits become contacts, each with the gap that it is to keep.
#ifndef BK_KERNELS_RESPOND_ADD_CONTACTS_H
#define BK_KERNELS_RESPOND_ADD_CONTACTS_H

#include "../detect/ccd.h"
#include "proximity.h"
#include "real_contacts.h"
#include "supports.h"
#include "touching.h"

/// An impact aims at half its gap in the start, kept between these shares of an edge's length.
/// Without the lower one, the gaps in a resting stack would decay to nothing, step by step.
#define BK_LEAST_GAP 1e-4
#define BK_MOST_GAP 3e-3
/// A gap must outlast rounding to the output's type, and exceed the solver's tolerance.
#define BK_GAP_IN_ULPS 4
/// A pair that starts closer than its thickness regains this share of the difference in a step.
#define BK_PUSH 0.25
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
    VALUE(uint32_t, first_contact) \
    VALUE(uint32_t, leg)

BK_INLINE bk_contact bk_blank_contact(uint32_t kind, uint32_t leg) {
    const bk_contact contact = {.normal = {0, 0, 1},
                                .face = BK_NONE,
                                .kind = (uint8_t)kind,
                                .status = BK_LIVE,
                                .leg = (uint16_t)leg};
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

/// Sets the contact's least gap, and returns the one that an impact is given without a thickness.
/// Only what safety needs may exceed a thickness.
BK_INLINE double bk_thin_gap(bk_contact *contact, const bk_vec *start, const bk_vec *end,
                             BK_GLOBAL const double *spacings, double first_gap, double thickness,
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
    // A further leg halves no gap again that the first has halved.
    const double gap = bk_gap(contact, start);
    const double wanted = bk_min(most, bk_min(gap, (first_gap > 0 ? first_gap : gap) * 0.5));
    contact->least = bk_max(BK_LEAST_GAP * spacing, BK_GAP_IN_ULPS * least);
    return bk_max(contact->least, wanted);
}

/// A pair is to keep the gap that it is due. One that starts too close is pushed apart besides.
BK_INLINE double bk_target_gap(const bk_contact *contact, const bk_vec *start, double thickness,
                               double thin, double due, bk_output_format format) {
    if (contact->kind == BK_NEAR_AT_END) return due;
    if (contact->kind == BK_IMPACT) return bk_max(thin, due);
    if (contact->kind == BK_TOUCHING) return bk_max(thin, BK_PUSH * thickness);
    const bool is_too_close =
        thickness - due > BK_GAP_IN_ULPS * bk_rounding_along(contact->normal, start, format);
    return is_too_close ? due + BK_PUSH * (thickness - due) : due;
}

/// Item i is a hit, in canonical order. `kind` says how the hits were found. Touching pairs hit in
/// every round, and get their contacts in the one that `is_first` of its kind.
///
/// Each free vertex has two words in `notes`, for real_contacts.h. Among impacts they learn the
/// time of its first real one, and of its first with an obstacle. Among close pairs the first
/// learns 1 plus a contact in which it lies on an obstacle's face.
#define BK_ARGS_add_contacts(ARRAY, VALUE) \
    BK_CONTACT_ARGS(ARRAY, VALUE) \
    BK_SURFACE_ARGS(ARRAY, VALUE) BK_WEDGE_ARGS(ARRAY, VALUE) ARRAY(const bk_hit, hits) \
    ARRAY(const uint32_t, order) \
    ARRAY(const bk_path, wanted) \
    ARRAY(uint32_t, counters) \
    ARRAY(uint32_t, tangles) \
    ARRAY(uint32_t, patches) \
    ARRAY(const uint32_t, supports) \
    ARRAY(const double, inverse_masses) \
    ARRAY(uint32_t, notes) \
    VALUE(uint32_t, has_supports) \
    VALUE(uint32_t, behind) \
    VALUE(uint32_t, kind) \
    VALUE(uint32_t, is_first)
BK_DECLARE_ARGS(add_contacts)

/// Finds the side on which to hold a touching pair. Returns false if it gets no contact.
BK_INLINE bool bk_hold_touching(const bk_add_contacts_args *a, BK_GLOBAL const bk_hit *hit,
                                const bk_vec *start, bk_contact *contact) {
    const bk_one_rings rings = {a->wedge_starts, a->wedges, a->paths, 0};
    contact->kind = BK_TOUCHING;
    if (a->is_first)
        contact->side = (uint8_t)bk_find_side(
            &rings, start, bk_is_between_edges(hit),
            bk_sides_with(a->states, hit->vertices, bk_is_between_edges(hit), BK_IS_FREE), contact);
    if (contact->side == BK_NO_SIDE) return false;
    bk_join_patch(&rings, contact, bk_mark_free_corners(a->states, hit->vertices, 0), a->patches,
                  a->behind);
    return true;
}

/// Whether a close pair needs a contact. A supported pair waits until its surroundings move, and
/// any other that was close at the leg's start or in an earlier refinement has the contact that it
/// got then.
BK_INLINE bool bk_needs_contact(const bk_add_contacts_args *a, BK_GLOBAL const bk_hit *hit,
                                const bk_contact *contact, const bk_vec *start, double thickness,
                                bool is_short) {
    if (contact->target <= 0) return false;
    if (a->has_supports && bk_is_between_edges(hit) &&
        bk_is_supported(hit, start, thickness, a->supports))
        return a->kind == BK_NEAR_AT_END;
    if (!is_short && !a->is_first) return false;
    return is_short ||
           bk_vec_length(bk_contact_vector(contact, start)) >= thickness * BK_PROXIMITY_REACH;
}

BK_INLINE void bk_note_real_impact(const bk_add_contacts_args *a,
                                   BK_GLOBAL const bk_contact *contact) {
    for (int c = 0; c < 4; c++) {
        if (!(contact->free_corners >> c & 1)) continue;
        BK_GLOBAL uint32_t *words = a->notes + 2 * (size_t)contact->vertices.index[c];
        bk_atomic_max(words, bk_word_of_time(contact->time));
        if (contact->meets_obstacle) bk_atomic_max(words + 1, bk_word_of_time(contact->time));
    }
}

BK_INLINE void bk_add_contacts(const bk_add_contacts_args *a, uint32_t i) {
    BK_GLOBAL const bk_hit *hit = a->hits + a->order[i];
    const bool edges = bk_is_between_edges(hit);
    const bk_quad four = hit->vertices;
    bk_contact contact = bk_blank_contact(a->kind, a->leg);
    contact.vertices = four;
    contact.pair = hit->pair;
    contact.time = hit->time;
    contact.face = hit->face;
    contact.normal = hit->impact.normal;
    contact.friction = sqrt(a->paths[four.index[0]].friction * a->paths[four.index[3]].friction);
    bk_weights_of(hit->impact, edges, contact.weights);
    bk_vec first[4], start[4], end[4];
    bk_load_paths(a->wanted, four, first, end);
    bk_load_paths(a->paths, four, start, end);
    const uint32_t any_state = bk_any_state(a->states, four);
    const uint32_t yielding = bk_yielding_sides(a->inverse_masses, four, edges);
    if (any_state & BK_IS_SNAGGED) contact.friction = 0;
    contact.meets_obstacle = yielding != BK_BOTH_SIDES;
    contact.is_in_tangle = bk_sides_with(a->states, four, edges, BK_IS_CROSSING) == BK_BOTH_SIDES;

    bool is_wanted = true;
    if (a->kind == BK_IMPACT && bk_report_if_touching(hit, start, a->states))
        is_wanted = bk_hold_touching(a, hit, start, &contact);
    if (contact.kind == BK_IMPACT) is_wanted = !bk_report_if_passing(hit, a->states, a->tangles);
    else
        is_wanted = is_wanted && !bk_report_if_released(hit, a->states, a->tangles) &&
                    !bk_is_in_pinch(any_state);
    const double thickness = contact.is_in_tangle ? 0 : BK_THICKNESS_OF(a, four, edges);
    const double thin = bk_thin_gap(&contact, start, end, a->spacings, bk_gap(&contact, first),
                                    thickness, a->format);
    // At a tangle only the thickness yields: soft rows would take several times the sweeps.
    if (any_state & BK_IS_CROSSING) contact.least = thin;
    const double due = a->kind == BK_NEAR_AT_START && a->leg == 0
                           ? bk_min(thickness, bk_gap(&contact, start))
                           : bk_due_gap(a->wanted, four, edges, thickness);
    contact.target = bk_target_gap(&contact, start, thickness, thin, due, a->format);

    bool calls_for_solve = true;
    if (a->kind != BK_IMPACT) {
        // A jammed pair may stay short.
        calls_for_solve = a->kind == BK_NEAR_AT_START ||
                          (!(any_state & BK_IS_JAMMED) &&
                           bk_gap(&contact, end) < contact.target * (1 - BK_NEAR_ENOUGH));
        is_wanted =
            is_wanted && bk_needs_contact(a, hit, &contact, start, thickness, calls_for_solve);
    }
    if (!is_wanted) {
        contact.status = BK_DROPPED;
    } else if (contact.kind == BK_IMPACT) {
        const bk_one_rings rings = {a->wedge_starts, a->wedges, a->paths, hit->time};
        contact.is_real = bk_is_local_minimum(&rings, four, hit->impact, edges, yielding);
        bk_mark_free_corners(a->states, four, BK_IS_ACTIVE);
    } else if (contact.kind == BK_TOUCHING) {
        bk_mark_free_corners(a->states, four, BK_IS_HELD);
    } else if (contact.kind == BK_NEAR_AT_START && contact.target > bk_gap(&contact, start) &&
               a->leg == 0) {
        bk_mark_free_corners(a->states, four, BK_IS_DRIVEN);
        bk_mark(a->counters + BK_COUNTER_PUSHES, 1);
    }
    if (is_wanted && calls_for_solve) bk_mark(a->counters + BK_COUNTER_OPEN, 1);
    BK_GLOBAL bk_contact *stored = a->contacts + a->first_contact + i;
    bk_store_contact(contact, a->states, stored);
    if (stored->status != BK_LIVE) return;
    if (stored->is_real) bk_note_real_impact(a, stored);
    if (a->kind == BK_NEAR_AT_START && yielding == BK_FIRST_SIDE && !edges &&
        bk_is_squarely_facing(start, false, contact.normal))
        bk_atomic_max(a->notes + 2 * (size_t)four.index[0], a->first_contact + i + 1);
}

#endif
