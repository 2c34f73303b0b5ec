// Stage 2, second part: the primitives of two leaves that overlap.
#ifndef BK_KERNELS_DETECT_PAIR_PRIMITIVES_H
#define BK_KERNELS_DETECT_PAIR_PRIMITIVES_H

#include "append.h"
#include "node_pairs.h"
#include "oriented.h"

/// Item i is a pair of leaves. Without a capacity, the pairs are only counted, before any rules.
#define BK_ARGS_pair_primitives(ARRAY, VALUE) \
    BK_LIST_ARGS(ARRAY, VALUE) ARRAY(const bk_pair, leaf_pairs) \
    ARRAY(const bk_node, nodes) \
    ARRAY(const bk_box, boxes) \
    ARRAY(const bk_leaf, leaves) \
    ARRAY(const bk_rule, rules) \
    ARRAY(const uint32_t, exclusions) \
    ARRAY(const bk_split_vertex, vertices) \
    ARRAY(const bk_oriented_box, oriented) \
    VALUE(uint32_t, has_rules) \
    VALUE(uint32_t, has_exclusions) \
    VALUE(uint32_t, is_oriented) \
    VALUE(uint32_t, keeps_adjacent) \
    VALUE(uint32_t, has_vertices) \
    VALUE(uint32_t, has_faces) \
    VALUE(uint32_t, is_instant)
BK_DECLARE_ARGS(pair_primitives)

/// Pairs of leaves that go through each loop together. Short loops without a branch let a CPU work
/// on several at once.
#define BK_LEAF_BATCH (BK_LANES == 1 ? 1 : 64)

typedef struct {
    bk_pair leaves[BK_LEAF_BATCH];
    uint64_t pairs[BK_LEAF_BATCH];
} bk_leaf_batch;

/// A CPU fetches the leaves that it will need this many pairs on.
#define BK_PAIRS_AHEAD 12

BK_INLINE void bk_prefetch_leaf(const bk_pair_primitives_args *a, uint32_t leaf) {
    if (BK_LANES < 8) bk_prefetch(a->boxes + leaf);
    bk_prefetch(a->leaves[leaf].primitive);
    bk_prefetch(a->leaves[leaf].corner[2]);
    for (size_t at = 0; at < sizeof(bk_node); at += 64)
        bk_prefetch((const char *)(a->nodes + leaf) + at);
}

/// Tests a batch from `first` on, and returns how many of its pairs of leaves have something left.
BK_INLINE uint32_t bk_test_leaves(const bk_pair_primitives_args *a, uint32_t first, uint32_t end,
                                  bk_pair_test test, bk_leaf_batch *batch) {
    const uint32_t taken = BK_MIN(end - first, BK_LEAF_BATCH);
    BK_GLOBAL const bk_pair *twos = a->leaf_pairs + first;
    for (size_t k = 0; k < taken; k++) {
        const size_t ahead = BK_MIN(k + BK_PAIRS_AHEAD, end - first - 1);
        bk_prefetch_leaf(a, twos[ahead].second);
        bk_prefetch_leaf(a, twos[ahead].first);
        batch->pairs[k] = bk_overlapping_pairs(a->nodes, a->boxes, a->leaves, twos[k], test);
    }
    uint32_t count = 0;
    for (size_t k = 0; k < taken; k++) {
        const bk_pair two = twos[k];
        const uint64_t pairs = batch->pairs[k] &
                               bk_partner_pairs(a->nodes + two.first, a->nodes + two.second) &
                               (two.first == two.second ? BK_ABOVE_DIAGONAL : BK_EACH_ROW * 0xff);
        batch->leaves[count] = two;
        batch->pairs[count] = pairs;
        count += pairs != 0;
    }
    return count;
}

/// A CPU has a copy of the loop for each kind of pair.
BK_INLINE uint32_t bk_test_kind(const bk_pair_primitives_args *a, uint32_t first, uint32_t end,
                                bool is_instant, bk_leaf_batch *batch) {
    const bk_pair_test all = {is_instant, 0, 0};
    const bk_pair_test edge_face = {is_instant, 2, 3};
#if BK_LANES > 1
    const bk_pair_test vertex_face = {is_instant, 1, 3}, edge_edge = {is_instant, 2, 2};
    if (a->keeps_adjacent) return bk_test_leaves(a, first, end, all, batch);
    if (a->has_vertices) return bk_test_leaves(a, first, end, vertex_face, batch);
    if (!a->has_faces) return bk_test_leaves(a, first, end, edge_edge, batch);
#endif
    return bk_test_leaves(a, first, end, a->keeps_adjacent ? all : edge_face, batch);
}

BK_INLINE void bk_pair_primitives(const bk_pair_primitives_args *a, uint32_t begin, uint32_t end) {
    bk_appender out;
    bk_appender_open(&out, a->list, a->capacity, a->counters);
    uint32_t counted = 0;
    bk_last_slabs last;
    last.leaf = last.frame_owner = BK_NONE;
    for (uint32_t first = begin; first < end; first += BK_LEAF_BATCH) {
        bk_leaf_batch batch;
        const uint32_t count = BK_LANES >= 8 && a->is_instant
                                   ? bk_test_kind(a, first, end, true, &batch)
                                   : bk_test_kind(a, first, end, false, &batch);
        for (uint32_t k = 0; k < count; k++) {
            const bk_pair two = batch.leaves[k];
            BK_GLOBAL const bk_leaf *leaf = a->leaves + two.first, *other = a->leaves + two.second;
            uint64_t pairs = batch.pairs[k];
            if (a->is_oriented && bk_count_long_bits(pairs) >= BK_LEAST_ORIENTED_PAIRS) {
                const bk_oriented_box boxes[2] = {a->oriented[two.first], a->oriented[two.second]};
                pairs = bk_meeting_slabs(a->vertices, a->leaves, two, boxes, pairs, &last);
            }
            if (a->capacity == 0) {
                counted += bk_count_long_bits(pairs);
                continue;
            }
            if (!bk_appender_reserve(&out, BK_MATRIX_ROOM)) return;
            if (a->has_rules) pairs = bk_allowed_bits(pairs, a->rules, leaf, other);
            if (a->has_exclusions) pairs = bk_included_bits(pairs, a->exclusions, leaf, other);
            out.waiting += bk_list_primitives(pairs, leaf, other, out.batch + out.waiting);
        }
    }
    if (counted) bk_atomic_add(out.length, counted);
    bk_appender_flush(&out);
}

#endif
