// Leaving out new contacts that only seem to be needed. They read the `notes` that add_contacts
// takes.
#ifndef BK_KERNELS_RESPOND_REAL_CONTACTS_H
#define BK_KERNELS_RESPOND_REAL_CONTACTS_H

#include "contact.h"
#include "one_ring.h"

BK_INLINE uint32_t bk_word_of_time(double time) {
    return bk_word_of_share(time) + 1;
}

/// Impacts are simultaneous if their words are this close.
#define BK_SAME_TIME 1024

/// Item i is a new impact. It waits if it may happen only because an earlier one was ignored, as
/// when an edge meets a floor's inner edge from below, or a vertex has gone through one obstacle to
/// reach the next. Its normal would snag the cloth. If it was needed after all, it hits again in
/// the next round.
///
/// One that is not real always waits in a round that `is_early`, and later if one of its vertices
/// has a real one. In a tangle few are real, so there only the early rounds let any wait.
#define BK_ARGS_defer_impacts(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(uint32_t, states) \
    ARRAY(const uint32_t, notes) \
    VALUE(uint32_t, first_contact) \
    VALUE(uint32_t, is_early)
BK_KERNEL(defer_impacts) {
    BK_GLOBAL bk_contact *contact = a->contacts + a->first_contact + i;
    if (contact->kind != BK_IMPACT || contact->status != BK_LIVE) return;
    const bool meets_obstacle = contact->meets_obstacle;
    if (!a->is_early && !meets_obstacle &&
        (bk_any_state(a->states, contact->vertices) & BK_IS_CROSSING))
        return;
    bool waits = a->is_early && !contact->is_real;
    for (int c = 0; c < 4; c++) {
        if (!(contact->free_corners >> c & 1)) continue;
        BK_GLOBAL const uint32_t *words = a->notes + 2 * (size_t)contact->vertices.index[c];
        waits |= contact->is_real
                     ? meets_obstacle && words[1] > bk_word_of_time(contact->time) + BK_SAME_TIME
                     : words[0] > 0;
    }
    if (waits) contact->status = BK_DROPPED;
}

/// Item i is a new contact of a close pair. One with an obstacle goes if it is slanted to a face on
/// which one of its vertices lies, and is no closer along that face's normal. It is then with
/// something on or behind that face, such as the rim of a piece that joins it flush.
#define BK_ARGS_drop_hidden_contacts(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(const bk_path, paths) \
    ARRAY(const uint32_t, notes) \
    VALUE(uint32_t, first_contact)
BK_KERNEL(drop_hidden_contacts) {
    BK_GLOBAL bk_contact *contact = a->contacts + a->first_contact + i;
    if (contact->status != BK_LIVE || !contact->meets_obstacle) return;
    for (int c = 0; c < 4; c++) {
        const uint32_t word = a->notes[2 * (size_t)contact->vertices.index[c]];
        if (!word || contact->weights[c] == 0) continue;
        BK_GLOBAL const bk_contact *face = a->contacts + word - 1;
        const double cosine =
            bk_vec_dot(contact->normal, face->normal) * (contact->weights[c] < 0 ? -1 : 1);
        if (cosine < 1 - BK_SQUARE * BK_SQUARE &&
            bk_gap_at(contact, a->paths, 0) * cosine >=
                bk_gap_at(face, a->paths, 0) * (1 - BK_SQUARE))
            contact->status = BK_DROPPED;
    }
}

#endif
