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

/// A table of exclusions has these words for each vertex. The last two delimit an ascending list,
/// further on in the same table, of the groups that its own ignores.
enum { BK_OWN_GROUP, BK_FIRST_EXCLUDED, BK_END_EXCLUDED, BK_EXCLUSION_WORDS };

BK_INLINE bool bk_are_excluded(BK_GLOBAL const uint32_t *table, size_t v, size_t w) {
    const uint32_t group = table[BK_EXCLUSION_WORDS * w + BK_OWN_GROUP];
    uint32_t low = table[BK_EXCLUSION_WORDS * v + BK_FIRST_EXCLUDED],
             high = table[BK_EXCLUSION_WORDS * v + BK_END_EXCLUDED];
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (table[middle] == group) return true;
        if (table[middle] < group) low = middle + 1;
        else high = middle;
    }
    return false;
}

/// Takes from a matrix as in bk_allowed_bits the pairs that have excluded corners.
BK_FUNCTION uint64_t bk_included_bits(uint64_t found, BK_GLOBAL const uint32_t *table,
                                      BK_GLOBAL const bk_leaf *leaf,
                                      BK_GLOBAL const bk_leaf *other) {
    for (uint64_t left = found; left; left &= left - 1) {
        const uint32_t bit = bk_lowest_long_bit(left);
        bool is_excluded = false;
        for (int c = 0; c < 3; c++) {
            const size_t v = leaf->corner[c][bit / 8];
            BK_GLOBAL const uint32_t *own = table + BK_EXCLUSION_WORDS * v;
            if (own[BK_FIRST_EXCLUDED] == own[BK_END_EXCLUDED]) continue;
            for (int k = 0; k < 3 && !is_excluded; k++)
                is_excluded = bk_are_excluded(table, v, other->corner[k][bit % 8]);
        }
        found ^= (uint64_t)is_excluded << bit;
    }
    return found;
}

#endif
