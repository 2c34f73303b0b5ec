// Stage 2, first part: the leaves that overlap. Leaves ask in Morton order, so neighbouring items
// touch neighbouring memory.
#ifndef BK_KERNELS_DETECT_PAIR_LEAVES_H
#define BK_KERNELS_DETECT_PAIR_LEAVES_H

#include "append.h"
#include "fans.h"
#include "node_pairs.h"
#include "oriented.h"

/// The highest level that two trees both have, and their nodes on it.
typedef struct {
    uint32_t level, first_asker, first_other, others;
} bk_top_level;

/// Item i is the leaf first_leaf + i * stride. Against its own tree it skips the leaves before it.
#define BK_ARGS_pair_leaves(ARRAY, VALUE) \
    BK_LIST_ARGS(ARRAY, VALUE) ARRAY(const bk_node, nodes) \
    ARRAY(const bk_box, boxes) \
    ARRAY(const bk_fan, fans) \
    ARRAY(const bk_oriented_box, oriented) \
    VALUE(uint32_t, has_fans) \
    VALUE(uint32_t, is_oriented) \
    VALUE(uint32_t, keeps_adjacent) \
    VALUE(uint32_t, first_leaf) \
    VALUE(uint32_t, stride) \
    VALUE(uint32_t, root) \
    VALUE(uint32_t, is_own_tree) \
    VALUE(uint32_t, is_instant) \
    VALUE(bk_top_level, top)
BK_DECLARE_ARGS(pair_leaves)

/// One leaf walks the whole tree. Returns false once the list is full.
BK_INLINE bool bk_pair_leaf(const bk_pair_leaves_args *a, uint32_t leaf, bk_appender *out) {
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
        if (a->is_oriented)
            slots = (uint32_t)bk_meeting_oriented_boxes(a->oriented + leaf,
                                                        a->oriented + node->first_child, slots);
        if (a->has_fans)
            slots = bk_slots_meeting_fan(a->fans + leaf, a->fans + node->first_child, slots,
                                         a->keeps_adjacent != 0);
        if (node->leaf_shift > 0) {
            for (; slots; slots &= slots - 1)
                stack[depth++] = node->first_child + bk_lowest_bit(slots);
            continue;
        }
        if (!bk_appender_reserve(out, 8)) return false;
        for (; slots; slots &= slots - 1)
            bk_append(out, leaf, node->first_child + bk_lowest_bit(slots));
    }
    return true;
}

#if BK_LANES > 1

/// The pairs of two inner nodes' children that may meet, among the rows above the `asking` leaves.
BK_INLINE uint64_t bk_meeting_children(const bk_pair_leaves_args *a, bk_pair parents,
                                       bk_pair asking, bool is_instant) {
    const bk_node *node = a->nodes + parents.first, *other = a->nodes + parents.second;
    const bk_pair_test test = {is_instant, 0, 0};
    uint64_t pairs = bk_overlapping_pairs(a->nodes, a->boxes, NULL, parents, test) &
                     bk_partner_pairs(node, other);
    if (node == other) pairs &= BK_DIAGONAL | BK_ABOVE_DIAGONAL;
    const uint32_t first =
        (BK_MAX(asking.first, node->first_leaf) - node->first_leaf) >> node->leaf_shift;
    const uint32_t last = (asking.second - node->first_leaf) >> node->leaf_shift;
    pairs &= UINT64_MAX << 8 * first & UINT64_MAX >> 8 * (7 - BK_MIN(last, 7));
    if (a->is_oriented)
        pairs = bk_meeting_oriented_boxes(a->oriented + node->first_child,
                                          a->oriented + other->first_child, pairs);
    for (uint32_t row = 0; a->has_fans && row < 8; row++) {
        const uint32_t slots = pairs >> 8 * row & 0xff;
        const uint32_t meeting =
            bk_slots_meeting_fan(a->fans + node->first_child + row, a->fans + other->first_child,
                                 slots, a->keeps_adjacent != 0);
        pairs ^= (uint64_t)(slots ^ meeting) << 8 * row;
    }
    return pairs;
}

/// Descends two subtrees of one height together, for the leaves from `asking.first` to
/// `asking.second`. It skips any two nodes without an active vertex, so a sparse search is cheap.
BK_INLINE bool bk_pair_subtrees(const bk_pair_leaves_args *a, bk_pair roots, bk_pair asking,
                                bool is_instant, bk_appender *out) {
    bk_pair stack[64 * BK_MOST_LEVELS];
    stack[0] = roots;
    for (size_t depth = 1; depth > 0;) {
        const bk_pair parents = stack[--depth];
        const uint64_t pairs = bk_meeting_children(a, parents, asking, is_instant);
        const bk_pair firsts = {a->nodes[parents.first].first_child,
                                a->nodes[parents.second].first_child};
        if (a->nodes[parents.first].leaf_shift > 0) {
            depth += bk_list_children(pairs, firsts, stack + depth);
            continue;
        }
        if (!bk_appender_reserve(out, BK_MATRIX_ROOM)) return false;
        out->waiting += bk_list_children(pairs, firsts, out->batch + out->waiting);
    }
    return true;
}

BK_INLINE bool bk_pair_run(const bk_pair_leaves_args *a, uint32_t begin, uint32_t end,
                           bool is_instant, bk_appender *out) {
    const bk_top_level top = a->top;
    const bk_pair asking = {a->first_leaf + begin, a->first_leaf + end - 1};
    for (uint32_t k = begin >> 3 * top.level; k <= (end - 1) >> 3 * top.level; k++)
        for (uint32_t other = 0; other < top.others; other++) {
            const bk_pair roots = {top.first_asker + k, top.first_other + other};
            if (!bk_pair_subtrees(a, roots, asking, is_instant, out)) return false;
        }
    return true;
}

#endif

BK_INLINE void bk_pair_leaves(const bk_pair_leaves_args *a, uint32_t begin, uint32_t end) {
    bk_appender out;
    bk_appender_open(&out, a->list, a->capacity, a->counters);
#if BK_LANES > 1
    if (a->stride == 1) {
        if (a->is_instant ? bk_pair_run(a, begin, end, true, &out)
                          : bk_pair_run(a, begin, end, false, &out))
            bk_appender_flush(&out);
        return;
    }
#endif
    for (uint32_t i = begin; i < end; i++)
        if (!bk_pair_leaf(a, a->first_leaf + i * a->stride, &out)) return;
    bk_appender_flush(&out);
}

#endif
