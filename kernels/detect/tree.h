// Trees of eight-wide nodes over runs of primitives. A box is kept for t = 0 and for t = 1: where
// one side lies beyond the other on the same axis at both times, it does so throughout.
#ifndef BK_KERNELS_DETECT_TREE_H
#define BK_KERNELS_DETECT_TREE_H

#include "../scene/types.h"

/// x, y and z at the start, then at the end; two spare floats round each up to a vector.
typedef struct {
    float low[8], high[8];
} BK_WIDE_ALIGNED bk_box;

BK_INLINE bk_box bk_empty_box(void) {
    bk_box box;
    for (int k = 0; k < 8; k++) {
        box.low[k] = INFINITY;
        box.high[k] = -INFINITY;
    }
    return box;
}

/// Marks a place that is not a node, but eight times a leaf plus a slot.
#define BK_IN_LEAF 0x80000000u

/// The boxes of eight children, by coordinate. An empty slot's box overlaps nothing.
typedef struct {
    float low[6][8], high[6][8];
    uint32_t free_slots, active_slots; ///< A bit for each slot with such a vertex below it.
    uint32_t first_child;              ///< For a leaf, the place of its first slot.
    uint32_t first_leaf, leaf_shift;   ///< Slot k spans 1 << leaf_shift leaves from first_leaf on.
    uint32_t unused[3];
} BK_WIDE_ALIGNED bk_node;

/// The leaves of all trees are the first nodes, and each has one of these under the same index.
typedef struct {
    uint32_t primitive[8]; ///< BK_NONE in an empty slot.
    uint32_t corner[3][8];
} BK_WIDE_ALIGNED bk_leaf;

/// Seven waiting siblings on each of ten levels: enough for 2^32 primitives.
#define BK_STACK_DEPTH 72

/// A bit for each slot whose box may meet the given one, whose floats lie `stride` apart.
BK_INLINE uint32_t bk_overlapping_slots(BK_GLOBAL const bk_node *node, BK_GLOBAL const float *low,
                                        BK_GLOBAL const float *high, size_t stride) {
    uint32_t apart = 0;
    for (int slot = 0; slot < 8; slot += BK_ROW_LANES) {
#define BK_ABOVE(k) (bk_load_row(node->low[k] + slot) > high[(k)*stride])
#define BK_BELOW(k) (bk_load_row(node->high[k] + slot) < low[(k)*stride])
#define BK_APART(k) ((BK_ABOVE(k) & BK_ABOVE((k) + 3)) | (BK_BELOW(k) & BK_BELOW((k) + 3)))
        apart |= bk_row_bits(BK_APART(0) | BK_APART(1) | BK_APART(2)) << slot;
    }
    return apart ^ 0xff;
}

/// The same test, for one slot.
BK_INLINE bool bk_slot_overlaps(BK_GLOBAL const bk_node *node, uint32_t slot, const bk_box *box) {
    bool is_apart = false;
    for (int k = 0; k < 3; k++)
        is_apart |=
            ((node->low[k][slot] > box->high[k]) & (node->low[k + 3][slot] > box->high[k + 3])) |
            ((node->high[k][slot] < box->low[k]) & (node->high[k + 3][slot] < box->low[k + 3]));
    return !is_apart;
}

/// The slots that something with these states can form a pair with.
BK_INLINE uint32_t bk_partner_slots(BK_GLOBAL const bk_node *node, uint32_t is_free,
                                    uint32_t is_active) {
    return (is_free ? 0xff : node->free_slots) & (is_active ? 0xff : node->active_slots);
}

#endif
