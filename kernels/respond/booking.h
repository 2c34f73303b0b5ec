// What a solve leaves: impulses in its contacts, and corrections in the vertices.
#ifndef BK_KERNELS_RESPOND_BOOKING_H
#define BK_KERNELS_RESPOND_BOOKING_H

#include "constraints.h"

/// An impact that does not push retires at once, or after this many rounds if friction or thickness
/// may yet need it.
#define BK_IDLE_ROUNDS 3

/// Rounds after which a contact retires if it is still violated.
/// Stale contacts contradict newer ones, which looks like a pinch.
#define BK_STALE_ROUNDS 4

/// Books the round's impulse, and retires the contact if its time is up. `reported_zones` unites
/// every vertex that a contact has pushed. An idle impact stays for `patience` more rounds.
#define BK_ARGS_book_impulses(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, reported_zones) \
    VALUE(uint32_t, patience) \
    VALUE(uint32_t, ends_round)
BK_KERNEL(book_impulses) {
    BK_GLOBAL const bk_constraint *row = a->rows + i;
    BK_GLOBAL bk_contact *contact = a->contacts + row->contact;
    const bk_vec push = bk_unpad(bk_added_impulse(a->details + i, a->impulses[i]));
    if (bk_has_pushed(push) && !bk_has_pushed(contact->impulse)) {
        const uint32_t driven =
            bk_any_state(a->states, contact->vertices) & BK_IS_DRIVING ? BK_IS_DRIVEN : 0;
        bk_unite_corners(
            a->reported_zones, contact->vertices,
            bk_mark_free_corners(a->states, contact->vertices, BK_IS_IN_ZONE | driven));
    }
    contact->impulse = bk_vec_add(contact->impulse, push);
    if (!a->ends_round) return;
    contact->age += contact->age < 255 ? 1 : 0;
    const bool is_violated =
        bk_is_violated(row, a->details + i, bk_error_of(row, a->details + i, a->corrections));
    contact->undone =
        (a->details[i].is_precise && a->zones[row->zone].is_rough ? BK_WAS_ROUGH : 0) |
        (is_violated ? BK_WAS_VIOLATED : 0);
    contact->idle = bk_has_pushed(row->is_continued ? contact->impulse : push)
                        ? 0
                        : (uint8_t)BK_MIN(contact->idle + 1, 255);
    const bool is_stale = contact->age >= BK_STALE_ROUNDS && is_violated;
    // Contacts that keep a thickness or hold a touch are never found again by their impacts.
    const bool is_idle =
        contact->idle >= a->patience + (a->details[i].is_precise ? BK_IDLE_ROUNDS : 1) &&
        contact->kind == BK_IMPACT;
    if (contact->kind != BK_TETHER && (is_stale || is_idle)) bk_retire(contact);
}

/// Item i is a contact. Marks BK_COUNTER_PUSHES if it calls for another solve: it has had only a
/// rough one, or is dormant and has come too close.
#define BK_ARGS_find_unsettled(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const bk_path, paths) \
    ARRAY(uint32_t, counters)
BK_KERNEL(find_unsettled) {
    BK_GLOBAL const bk_contact *contact = a->contacts + i;
    if (contact->status == BK_LIVE
            ? contact->undone & BK_WAS_ROUGH
            : contact->status == BK_DORMANT &&
                  bk_gap_at(contact, a->paths, 1) < contact->target * (1 - BK_DORMANT_LOSS))
        bk_mark(a->counters + BK_COUNTER_PUSHES, 1);
}

/// A target may stay this share of itself above the gap reached. Within a deep stack a short solve
/// gains nothing, and without this the solver's errors would add up to a slow sinking.
#define BK_TARGET_SLACK 0x1p-12

/// Lowers each target to the gap that a short solve for the start has reached. The targets then
/// agree with each other, which pushes in a tangle or a jam otherwise don't.
#define BK_ARGS_lower_targets BK_SOLVER_ARGS
BK_KERNEL(lower_targets) {
    BK_GLOBAL const bk_constraint *row = a->rows + i;
    const double target = a->details[i].target;
    const double error =
        bk_padded_dot(bk_error_of(row, a->details + i, a->corrections), bk_pad(row->normal));
    const double start_gap = target + bk_vec_dot(row->offset, row->normal);
    const double shortfall = bk_min(error + target * BK_TARGET_SLACK, 0);
    a->contacts[row->contact].target = bk_max(target + shortfall, start_gap * (1 - 0x1p-6));
}

#define BK_ARGS_correct_positions(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_padded, corrections) \
    ARRAY(bk_path, paths) \
    ARRAY(uint32_t, states) \
    VALUE(bk_output_format, format)
BK_KERNEL(correct_positions) {
    const uint32_t v = a->movers[i].vertex;
    bk_move_vertex(a->paths + v, a->states + v,
                   bk_vec_add(a->paths[v].end, bk_unpad(a->corrections[v])), a->format);
}

#endif
