// When a stack lands hard, every layer hits the ground and all the layers below it. A pair is in
// the shadow of others if each of its vertices hits something that started much closer on the same
// side. Those keep it apart anyway, so contacts grow with the layers and not with their square.
#ifndef BK_KERNELS_RESPOND_SHADOWS_H
#define BK_KERNELS_RESPOND_SHADOWS_H

#include "contact.h"
#include "supports.h"

/// A pair shadows those that started so many times as far apart.
#define BK_SHADOW 1.75
/// A corner with less weight has no say.
#define BK_LEAST_WEIGHT 0.125

/// A word for bk_atomic_max that is positive, and grows as a positive gap shrinks.
BK_INLINE uint32_t bk_word_of_gap(double gap) {
    return ~(uint32_t)(bk_double_bits(gap) >> 32);
}

BK_INLINE size_t bk_side_pushed(BK_GLOBAL const bk_contact *contact, int corner) {
    return bk_support_index(contact->vertices.index[corner],
                            bk_vec_scale(contact->normal, contact->weights[corner]));
}

BK_INLINE bool bk_has_say(BK_GLOBAL const bk_contact *contact, int corner) {
    return (contact->free_corners >> corner & 1) &&
           fabs(contact->weights[corner]) >= BK_LEAST_WEIGHT;
}

#define BK_SHADOW_ARGS(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(const bk_path, paths) \
    ARRAY(uint32_t, nearest) \
    VALUE(uint32_t, first_contact)

/// Item i is a new impact. Each vertex has BK_SIDES words in `nearest`, for the least gap at the
/// start among the real ones on that side.
#define BK_ARGS_cast_shadows BK_SHADOW_ARGS
BK_KERNEL(cast_shadows) {
    BK_GLOBAL const bk_contact *contact = a->contacts + a->first_contact + i;
    if (contact->status != BK_LIVE || !contact->is_real) return;
    const double gap = bk_gap_at(contact, a->paths, 0);
    for (int c = 0; c < 4 && gap > 0; c++)
        if (bk_has_say(contact, c))
            bk_atomic_max(a->nearest + bk_side_pushed(contact, c), bk_word_of_gap(gap * BK_SHADOW));
}

/// Item i is any contact. A new impact that is in shadow waits. An older one retires, and its push
/// stands: handing that down through the stack would take thousands of sweeps, for the same ends.
#define BK_ARGS_retire_shadowed BK_SHADOW_ARGS
BK_KERNEL(retire_shadowed) {
    BK_GLOBAL bk_contact *contact = a->contacts + i;
    if (contact->status > BK_SETTLED || contact->kind != BK_IMPACT) return;
    uint32_t least = BK_NONE;
    for (int c = 0; c < 4; c++)
        if (bk_has_say(contact, c)) least = BK_MIN(least, a->nearest[bk_side_pushed(contact, c)]);
    if (least == 0 || least == BK_NONE) return;
    const double gap = bk_gap_at(contact, a->paths, 0);
    if (gap > 0 && least > bk_word_of_gap(gap)) bk_retire(contact);
}

#endif
