// Stage 2, first part: leaves that overlap, then their primitives that overlap.
// Leaves ask in Morton order, so neighbouring items touch neighbouring memory.
#ifndef BK_KERNELS_DETECT_PAIRS_H
#define BK_KERNELS_DETECT_PAIRS_H

#include "append.h"
#include "fans.h"
#include "partners.h"

/// Item i is the leaf first_leaf + i * stride. Against its own tree it skips the leaves before it.
#define BK_ARGS_pair_leaves(ARRAY, VALUE) \
    BK_LIST_ARGS(ARRAY, VALUE) ARRAY(const bk_node, nodes) \
    ARRAY(const bk_box, boxes) \
    ARRAY(const bk_fan, fans) \
    VALUE(uint32_t, has_fans) \
    VALUE(uint32_t, keeps_adjacent) \
    VALUE(uint32_t, first_leaf) \
    VALUE(uint32_t, stride) \
    VALUE(uint32_t, root) \
    VALUE(uint32_t, is_own_tree)
BK_RANGE_KERNEL(pair_leaves) {
    bk_appender out;
    bk_appender_open(&out, a->list, a->capacity, a->counters);
    for (uint32_t i = begin; i < end; i++) {
        const uint32_t leaf = a->first_leaf + i * a->stride;
        BK_GLOBAL const bk_box *box = a->boxes + leaf;
        const uint32_t is_free = a->nodes[leaf].free_slots, is_active = a->nodes[leaf].active_slots;
        uint32_t stack[BK_STACK_DEPTH], depth = 1;
        stack[0] = a->root;
        while (depth > 0) {
            BK_GLOBAL const bk_node *node = a->nodes + stack[--depth];
            uint32_t slots = bk_overlapping_slots(node, box->low, box->high, 1) &
                             bk_partner_slots(node, is_free, is_active);
            if (a->is_own_tree && leaf > node->first_leaf)
                slots &= 0xffu << ((leaf - node->first_leaf) >> node->leaf_shift);
            if (a->has_fans)
                slots = bk_slots_meeting_fan(a->fans + leaf, a->fans + node->first_child, slots,
                                             a->keeps_adjacent != 0);
            if (node->leaf_shift > 0) {
                for (; slots; slots &= slots - 1)
                    stack[depth++] = node->first_child + bk_lowest_bit(slots);
                continue;
            }
            if (!bk_appender_reserve(&out, 8)) return;
            for (; slots; slots &= slots - 1)
                bk_append(&out, leaf, node->first_child + bk_lowest_bit(slots));
        }
    }
    bk_appender_flush(&out);
}

/// A CPU fetches the leaf that it will need this many pairs on, since mispredicted loops keep it
/// from running that far ahead by itself.
#define BK_PAIRS_AHEAD 4

BK_INLINE void bk_prefetch_leaf(BK_GLOBAL const bk_node *nodes, BK_GLOBAL const bk_box *boxes,
                                BK_GLOBAL const bk_leaf *leaves, uint32_t leaf) {
    bk_prefetch(boxes + leaf);
    bk_prefetch(leaves[leaf].primitive);
    bk_prefetch(leaves[leaf].corner[2]);
    for (size_t at = 0; at < sizeof(bk_node); at += 64)
        bk_prefetch((const char *)(nodes + leaf) + at);
}

/// Of an 8 by 8 matrix of bits, with a row in each byte.
#define BK_ABOVE_DIAGONAL 0x0080c0e0f0f8fcfeUL

/// The same matrix, with a bit wherever its row is in `rows` or its column in `columns`.
BK_INLINE uint64_t bk_either_bits(uint32_t rows, uint32_t columns) {
    const uint64_t each_byte = 0x0101010101010101UL;
    if (rows == 0xff) return each_byte * 0xff;
    const uint64_t own_bits = rows * each_byte & 0x8040201008040201UL;
    return ((own_bits + each_byte * 0x7f) >> 7 & each_byte) * 0xff | columns * each_byte;
}

BK_INLINE uint32_t bk_count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555UL;
    bits = (bits & 0x3333333333333333UL) + (bits >> 2 & 0x3333333333333333UL);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fUL) * 0x0101010101010101UL >> 56);
}

/// Item i is a pair of leaves. Without a capacity, the pairs are only counted, before any rules.
#define BK_ARGS_pair_primitives(ARRAY, VALUE) \
    BK_LIST_ARGS(ARRAY, VALUE) ARRAY(const bk_pair, leaf_pairs) \
    ARRAY(const bk_node, nodes) \
    ARRAY(const bk_box, boxes) \
    ARRAY(const bk_leaf, leaves) \
    ARRAY(const bk_rule, rules) \
    VALUE(uint32_t, has_rules) \
    VALUE(uint32_t, keeps_adjacent)
BK_RANGE_KERNEL(pair_primitives) {
    bk_appender out;
    bk_appender_open(&out, a->list, a->capacity, a->counters);
    const uint32_t kept = a->keeps_adjacent ? 0xff : 0;
    uint32_t counted = 0;
    for (uint32_t i = begin; i < end; i++) {
        const bk_pair pair = a->leaf_pairs[i];
        bk_prefetch_leaf(a->nodes, a->boxes, a->leaves,
                         a->leaf_pairs[BK_MIN(i + BK_PAIRS_AHEAD, end - 1)].second);
        BK_GLOBAL const bk_node *node = a->nodes + pair.first, *other_node = a->nodes + pair.second;
        BK_GLOBAL const bk_leaf *leaf = a->leaves + pair.first, *other = a->leaves + pair.second;
        BK_GLOBAL const bk_box *box = a->boxes + pair.second;
        uint32_t rows = bk_overlapping_slots(node, box->low, box->high, 1) &
                        bk_partner_slots(node, other_node->free_slots, other_node->active_slots);
        // All rows first: one loop over their bits mispredicts far less than one for each row.
        uint64_t found = 0;
        for (; rows; rows &= rows - 1) {
            const size_t row = bk_lowest_bit(rows);
            const uint32_t slots =
                bk_overlapping_slots(other_node, node->low[0] + row, node->high[0] + row, 8) &
                (~bk_adjacent_slots(other, leaf->corner[0][row], leaf->corner[1][row]) | kept);
            found |= (uint64_t)slots << 8 * row;
        }
        found &= bk_either_bits(node->free_slots, other_node->free_slots) &
                 bk_either_bits(node->active_slots, other_node->active_slots);
        if (pair.first == pair.second) found &= BK_ABOVE_DIAGONAL;
        if (a->capacity == 0) {
            counted += bk_count_bits(found);
            continue;
        }
        if (!bk_appender_reserve(&out, 64)) return;
        if (a->has_rules) found = bk_allowed_bits(found, a->rules, leaf, other);
        for (; found; found &= found - 1) {
            const size_t bit = bk_lowest_long_bit(found);
            const uint32_t p = leaf->primitive[bit / 8], q = other->primitive[bit % 8];
            bk_append(&out, BK_MIN(p, q), BK_MAX(p, q));
        }
    }
    if (counted) bk_atomic_add(out.length, counted);
    bk_appender_flush(&out);
}

#endif
