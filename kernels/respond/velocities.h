// Correcting velocities. A vertex's motion is its velocity times the step's duration.
#ifndef BK_KERNELS_RESPOND_VELOCITIES_H
#define BK_KERNELS_RESPOND_VELOCITIES_H

#include "blocks.h"
#include "one_ring.h"

/// No contact accounts for what the fail-safe did, so there the result stands in for the wanted
/// end.
#define BK_ARGS_find_motions(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(const bk_path, wanted) \
    ARRAY(bk_vec, motions) \
    VALUE(uint32_t, takes_result)
BK_KERNEL(find_motions) {
    a->motions[i] = bk_vec_sub((a->takes_result ? a->paths : a->wanted)[i].end, a->wanted[i].start);
}

/// The velocities are solved afresh over the contacts that pushed. So the push that parts a close
/// pair adds no speed, and a pair that closed its gap in this step stops. The target becomes the
/// rebound. A taut tether becomes a wall.
#define BK_ARGS_revive_contacts(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(const bk_vec, motions) \
    VALUE(double, restitution)
BK_KERNEL(revive_contacts) {
    BK_GLOBAL bk_contact *contact = a->contacts + i;
    const bool has_pushed = contact->status != BK_DROPPED && bk_has_pushed(contact->impulse);
    contact->status = has_pushed ? BK_LIVE : BK_DROPPED;
    if (has_pushed && contact->kind == BK_TETHER) {
        contact->normal = bk_unit_or_zero(contact->impulse);
        contact->kind = BK_TAUT_TETHER;
    }
    contact->impulse = bk_vec_of(0, 0, 0);
    const bk_contact own = *contact;
    bk_vec motions[4];
    for (int c = 0; c < 4; c++) motions[c] = a->motions[own.vertices.index[c]];
    contact->target = a->restitution * bk_max(-bk_gap(&own, motions), 0);
    contact->age = 0;
    contact->idle = 0;
}

#define BK_ARGS_correct_motions(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_padded, corrections) \
    ARRAY(bk_vec, motions)
BK_KERNEL(correct_motions) {
    const uint32_t v = a->movers[i].vertex;
    a->motions[v] = bk_vec_add(a->motions[v], bk_unpad(a->corrections[v]));
}

#endif
