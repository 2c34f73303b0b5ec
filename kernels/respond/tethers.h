// Attachments and edges under a strain limit become contacts.
#ifndef BK_KERNELS_RESPOND_TETHERS_H
#define BK_KERNELS_RESPOND_TETHERS_H

#include "add_contacts.h"

/// A vertex that stays within `length` of a weighted sum of three others.
typedef struct {
    bk_quad vertices;
    double weights[3], length;
} bk_tether;

BK_INLINE bk_contact bk_tether_contact(bk_tether tether, uint32_t leg) {
    bk_contact contact = bk_blank_contact(BK_TETHER, leg);
    contact.vertices = tether.vertices;
    contact.weights[0] = 1;
    for (int c = 1; c < 4; c++) contact.weights[c] = 0 - tether.weights[c - 1];
    contact.target = tether.length;
    return contact;
}

/// Attached points are left the gap that their contact would ask for, so the two don't fight.
#define BK_ARGS_add_attachments(ARRAY, VALUE) \
    BK_CONTACT_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_tether, tethers)
BK_KERNEL(add_attachments) {
    bk_contact contact = bk_tether_contact(a->tethers[i], a->leg);
    const uint32_t first = contact.vertices.index[0], second = contact.vertices.index[1];
    const double thin = BK_MOST_GAP * bk_max(a->spacings[first], a->spacings[second]);
    contact.target =
        bk_max(contact.target, bk_max(thin, bk_pair_thickness(a->paths, contact.vertices, false)));
    bk_store_contact(contact, a->states, a->contacts + a->first_contact + i);
}

/// Item i is an edge.
#define BK_ARGS_limit_edges(ARRAY, VALUE) \
    BK_CONTACT_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const double, lengths) \
    VALUE(double, factor) \
    VALUE(uint32_t, first_edge)
BK_KERNEL(limit_edges) {
    const bk_primitive edge = a->primitives[a->first_edge + i];
    const bk_tether tether = {{{edge.corner[0], edge.corner[1], edge.corner[1], edge.corner[1]}},
                              {1, 0, 0},
                              a->lengths[i] * a->factor};
    bk_contact contact = bk_tether_contact(tether, a->leg);
    if (a->lengths[i] == 0) contact.status = BK_DROPPED;
    bk_store_contact(contact, a->states, a->contacts + a->first_contact + i);
}

#endif
