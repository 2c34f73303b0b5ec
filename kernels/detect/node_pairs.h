// Tests of all eight slots of a node, the *rows*, against all eight of another, the *columns*.
// Each gives a matrix of bits with a row in each byte.
#ifndef BK_KERNELS_DETECT_NODE_PAIRS_H
#define BK_KERNELS_DETECT_NODE_PAIRS_H

#include "partners.h"

#define BK_EACH_ROW 0x0101010101010101UL
#define BK_DIAGONAL 0x8040201008040201UL
#define BK_ABOVE_DIAGONAL 0x0080c0e0f0f8fcfeUL

BK_INLINE uint64_t bk_whole_rows(uint32_t rows) {
    return (((rows * BK_EACH_ROW & BK_DIAGONAL) + BK_EACH_ROW * 0x7f) >> 7 & BK_EACH_ROW) * 0xff;
}

/// The pairs that have a free vertex and an active one.
BK_INLINE uint64_t bk_partner_pairs(BK_GLOBAL const bk_node *node, BK_GLOBAL const bk_node *other) {
    if ((node->free_slots & node->active_slots) == 0xff) return BK_EACH_ROW * 0xff;
    return (bk_whole_rows(node->free_slots) | other->free_slots * BK_EACH_ROW) &
           (bk_whole_rows(node->active_slots) | other->active_slots * BK_EACH_ROW);
}

/// What to test of two nodes. As constants, these leave no branch behind.
typedef struct {
    bool is_instant; ///< Both ends of the step are the same.
    /// Of leaves: a pair is left out if these first corners of its two primitives share a vertex.
    int row_corners, column_corners;
} bk_pair_test;

#if BK_LANES >= 8

/// Negative where `high` is below `low`. A difference of -0 would mislead, but it needs a `high` of
/// -0, which adding a box's margin rules out.
#define BK_BELOW_SIGNS(high, low) ((bk_mask)((bk_lanes)(high) - (bk_lanes)(low)))

/// The pairs whose boxes may meet.
BK_INLINE uint64_t bk_overlapping_pairs(const bk_node *nodes, const bk_box *boxes,
                                        const bk_leaf *leaves, bk_pair two, bk_pair_test test) {
    (void)boxes;
    const bk_node *node = nodes + two.first, *other = nodes + two.second;
    bk_mask apart[BK_BLOCKS] = {{0}};
#define BK_ROW_ABOVE(k) \
    BK_BELOW_SIGNS(bk_block_columns(other->high[k], b), bk_block_rows(node->low[k], b))
#define BK_ROW_BELOW(k) \
    BK_BELOW_SIGNS(bk_block_rows(node->high[k], b), bk_block_columns(other->low[k], b))
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
#pragma GCC unroll 8
        for (size_t b = 0; b < BK_BLOCKS; b++)
            apart[b] = test.is_instant ? apart[b] | BK_ROW_ABOVE(k)
                                       : bk_or_both(apart[b], BK_ROW_ABOVE(k), BK_ROW_ABOVE(k + 3));
#pragma GCC unroll 8
        for (size_t b = 0; b < BK_BLOCKS; b++)
            apart[b] = test.is_instant ? apart[b] | BK_ROW_BELOW(k)
                                       : bk_or_both(apart[b], BK_ROW_BELOW(k), BK_ROW_BELOW(k + 3));
    }
    uint64_t pairs = 0;
#pragma GCC unroll 8
    for (size_t b = 0; b < BK_BLOCKS; b++) {
        bk_chosen chosen = BK_ALL_CHOSEN;
        for (int own = 0; own < test.row_corners; own++)
            for (int c = 0; c < test.column_corners; c++)
                chosen = bk_where_unequal(chosen, bk_block_rows(leaves[two.first].corner[own], b),
                                          bk_block_columns(leaves[two.second].corner[c], b));
        pairs |= (uint64_t)bk_bits_without_sign(chosen, apart[b]) << BK_LANES * b;
    }
    return bk_bits_by_row(pairs);
}

#else

// With few lanes it pays to skip the rows that miss the other node's own box.
BK_INLINE uint64_t bk_overlapping_pairs(BK_GLOBAL const bk_node *nodes,
                                        BK_GLOBAL const bk_box *boxes,
                                        BK_GLOBAL const bk_leaf *leaves, bk_pair two,
                                        bk_pair_test test) {
    BK_GLOBAL const bk_node *node = nodes + two.first, *other = nodes + two.second;
    uint32_t rows = bk_overlapping_slots(node, boxes[two.second].low, boxes[two.second].high, 1) &
                    bk_partner_slots(node, other->free_slots, other->active_slots);
    uint64_t pairs = 0;
    for (; rows; rows &= rows - 1) {
        const size_t row = bk_lowest_bit(rows);
        uint32_t columns = bk_overlapping_slots(other, node->low[0] + row, node->high[0] + row, 8);
        if (test.row_corners)
            columns &= ~bk_adjacent_slots(leaves + two.second, leaves[two.first].corner[0][row],
                                          leaves[two.first].corner[test.row_corners - 1][row]);
        pairs |= (uint64_t)columns << 8 * row;
    }
    return pairs;
}

#endif

/// The entries that listing a matrix may write to.
#ifdef BK_CAN_COMPRESS
#define BK_MATRIX_ROOM 80
#else
#define BK_MATRIX_ROOM 64
#endif

/// Lists a matrix's pairs, counted from `firsts`, and returns their number.
BK_INLINE uint32_t bk_list_children(uint64_t pairs, bk_pair firsts, bk_pair *list) {
#ifdef BK_CAN_COMPRESS
    const bk_index_row slots = {0, 1, 2, 3, 4, 5, 6, 7};
    return bk_compress_pairs(pairs, slots + firsts.first, slots + firsts.second, false, list);
#else
    uint32_t count = 0;
    for (; pairs; pairs &= pairs - 1) {
        const uint32_t bit = bk_lowest_long_bit(pairs);
        const bk_pair pair = {firsts.first + bit / 8, firsts.second + bit % 8};
        list[count++] = pair;
    }
    return count;
#endif
}

/// The same for the primitives of two leaves, with the lesser of each pair first.
BK_INLINE uint32_t bk_list_primitives(uint64_t pairs, BK_GLOBAL const bk_leaf *leaf,
                                      BK_GLOBAL const bk_leaf *other, bk_pair *list) {
#ifdef BK_CAN_COMPRESS
    return bk_compress_pairs(pairs, bk_load_index_row(leaf->primitive),
                             bk_load_index_row(other->primitive), true, list);
#else
    uint32_t count = 0;
    for (; pairs; pairs &= pairs - 1) {
        const size_t bit = bk_lowest_long_bit(pairs);
        const uint32_t p = leaf->primitive[bit / 8], q = other->primitive[bit % 8];
        const bk_pair pair = {BK_MIN(p, q), BK_MAX(p, q)};
        list[count++] = pair;
    }
    return count;
#endif
}

#endif
