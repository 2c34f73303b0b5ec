// The contacts that pushed, as the rows of a result.
#ifndef BK_KERNELS_RESPOND_REPORT_H
#define BK_KERNELS_RESPOND_REPORT_H

#include "../detect/ccd.h"
#include "contact.h"

/// Lists the contacts of pairs that pushed, in the pairs' canonical order; the others sort last.
#define BK_ARGS_pushed_keys(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, order) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, shift)
BK_RANGE_KERNEL(pushed_keys) {
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i++) {
        BK_GLOBAL const bk_contact *contact = a->contacts + i;
        const bool is_listed = contact->kind < BK_TETHER && contact->status != BK_DROPPED &&
                               bk_has_pushed(contact->impulse);
        a->keys[i] =
            is_listed ? bk_pair_key(contact->pair, a->shift) : ((uint64_t)1 << 2 * a->shift) - 1;
        a->order[i] = i;
        count += is_listed;
    }
    if (count) bk_atomic_add(a->counters + BK_COUNTER_LISTED, count);
}

/// Item i is a listed contact. It becomes a hit again, for the result's rows.
#define BK_ARGS_describe_contacts(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(uint32_t, order) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_hit, hits) \
    ARRAY(bk_vec, impulses) \
    VALUE(double, factor)
BK_KERNEL(describe_contacts) {
    const bk_contact contact = a->contacts[a->order[i]];
    const bool edges = contact.face == BK_NONE;
    const bk_impact impact = {contact.normal, edges ? contact.weights[1] : 0 - contact.weights[2],
                              0 - contact.weights[3]};
    const bk_hit hit = {contact.pair,
                        contact.vertices,
                        contact.time,
                        impact,
                        bk_meeting_point(a->paths, contact.vertices, 1, impact, edges),
                        contact.face,
                        0};
    a->hits[i] = hit;
    a->impulses[i] = bk_vec_scale(contact.impulse, a->factor);
    a->order[i] = i;
}

#endif
