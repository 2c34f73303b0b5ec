// Which primitives of two leaves can be a pair, wherever their boxes lie.
#ifndef BK_KERNELS_DETECT_PARTNERS_H
#define BK_KERNELS_DETECT_PARTNERS_H

#include "tree.h"

/// The slots of a leaf whose primitives have either vertex as a corner.
BK_INLINE uint32_t bk_adjacent_slots(BK_GLOBAL const bk_leaf *leaf, uint32_t v0, uint32_t v1) {
    uint32_t slots = 0;
    for (int slot = 0; slot < 8; slot += BK_ROW_LANES) {
        const bk_index_row c0 = bk_load_index_row(leaf->corner[0] + slot);
        const bk_index_row c1 = bk_load_index_row(leaf->corner[1] + slot);
        const bk_index_row c2 = bk_load_index_row(leaf->corner[2] + slot);
        slots |=
            bk_row_bits((c0 == v0) | (c1 == v0) | (c2 == v0) | (c0 == v1) | (c1 == v1) | (c2 == v1))
            << slot;
    }
    return slots;
}

/// Who collides with whom, for each vertex.
typedef struct {
    uint32_t object, groups, mask, collides_with_itself;
} bk_rule;

BK_INLINE bool bk_rules_allow(bk_rule p, bk_rule q) {
    if (p.object == q.object) return p.collides_with_itself != 0;
    return (p.groups & q.mask) != 0 && (q.groups & p.mask) != 0;
}

/// `found` is an 8 by 8 matrix of bits, with a byte for each slot of `leaf`.
BK_FUNCTION uint64_t bk_allowed_bits(uint64_t found, BK_GLOBAL const bk_rule *rules,
                                     BK_GLOBAL const bk_leaf *leaf,
                                     BK_GLOBAL const bk_leaf *other) {
    for (uint64_t left = found; left; left &= left - 1) {
        const uint32_t bit = bk_lowest_long_bit(left);
        if (!bk_rules_allow(rules[leaf->corner[0][bit / 8]], rules[other->corner[0][bit % 8]]))
            found ^= (uint64_t)1 << bit;
    }
    return found;
}

#endif
