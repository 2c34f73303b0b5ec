// A breadth-first descent of two trees at once. Each launch takes the pairs of nodes that overlap
// on one level, and lists those of their children that do. Every pair costs the same, at most 8 by
// 8 tests, so the work is even however the collisions cluster, and nothing needs a stack.
#ifndef BK_KERNELS_DETECT_DEVICE_DESCENT_H
#define BK_KERNELS_DETECT_DEVICE_DESCENT_H

#include "../partners.h"
#include "lists.h"

enum { BK_DESCENT_TILE = 64 };

/// All pairs of one of `askers` nodes and one of `others`, with which a descent begins.
typedef struct {
    uint32_t first_asker, askers, first_other, others;
} bk_seeds;

/// A *row* is a slot of a pair's first node, and a *column* one of its second.
typedef struct {
    bk_pair pairs[BK_DESCENT_TILE];
    uint32_t row_count;
    bk_claim claim;
    uint16_t rows[8 * BK_DESCENT_TILE];     ///< 8 pair + row, where the row meets the second node.
    uint16_t matches[64 * BK_DESCENT_TILE]; ///< 64 pair + 8 row + column.
} bk_descent_shared;

/// Most rows miss the second node altogether. Listing the others keeps the lanes busy afterwards.
BK_INLINE uint32_t bk_list_rows(BK_GLOBAL const bk_node *nodes, BK_GLOBAL const bk_box *boxes,
                                uint32_t count, BK_LOCAL bk_descent_shared *s) {
    if (bk_member() == 0) s->row_count = s->claim.count = 0;
    bk_team_barrier();
    BK_FOR_TEAM (item, 8 * count) {
        const bk_pair pair = s->pairs[item / 8];
        const bk_box box = boxes[pair.second];
        if (bk_slot_overlaps(nodes + pair.first, item % 8, &box))
            s->rows[bk_local_add(&s->row_count, 1u)] = (uint16_t)item;
    }
    bk_team_barrier();
    return s->row_count;
}

BK_INLINE uint32_t bk_columns_of_row(BK_GLOBAL const bk_node *node, uint32_t row,
                                     BK_GLOBAL const bk_node *other) {
    return bk_overlapping_slots(other, node->low[0] + row, node->high[0] + row, 8) &
           bk_partner_slots(other, node->free_slots >> row & 1, node->active_slots >> row & 1);
}

BK_INLINE void bk_list_matches(BK_LOCAL bk_descent_shared *s, uint32_t item, uint32_t columns) {
    if (!columns) return;
    uint32_t place = bk_local_add(&s->claim.count, bk_count_word_bits(columns));
    for (; columns; columns &= columns - 1)
        s->matches[place++] = (uint16_t)(8 * item + bk_lowest_bit(columns));
}

BK_INLINE bk_pair bk_seed_pair(bk_seeds seeds, uint32_t index) {
    const bk_pair pair = {seeds.first_asker + index / seeds.others,
                          seeds.first_other + index % seeds.others};
    return pair;
}

/// From pairs of inner nodes to pairs of their children. Without an input list, it takes the seeds
/// of two searches. Only every `stride`-th child of a first node asks. `is_ordered` says that no
/// askers' tree lies behind the other among the nodes.
#define BK_ARGS_descend_nodes(ARRAY, VALUE) \
    BK_STREAM_ARGS(ARRAY, VALUE) ARRAY(const bk_node, nodes) \
    ARRAY(const bk_box, boxes) \
    VALUE(bk_seeds, seeds) \
    VALUE(bk_seeds, more_seeds) \
    VALUE(uint32_t, stride) \
    VALUE(uint32_t, is_ordered)
typedef bk_descent_shared bk_descend_nodes_shared;
BK_DECLARE_ARGS(descend_nodes)
BK_TEAM_KERNEL(descend_nodes, 128) {
    const uint32_t length = bk_input_length(a->stream, a->counters);
    const uint32_t seed_count = a->seeds.askers * a->seeds.others;
    for (uint32_t first = i * BK_DESCENT_TILE; first < length;
         first += a->stream.teams * BK_DESCENT_TILE) {
        const uint32_t count = BK_MIN(length - first, BK_DESCENT_TILE);
        BK_FOR_TEAM (k, count) {
            const uint32_t index = first + k;
            s->pairs[k] = a->stream.input != BK_NONE ? a->pairs[index]
                          : index < seed_count       ? bk_seed_pair(a->seeds, index)
                                               : bk_seed_pair(a->more_seeds, index - seed_count);
        }
        const uint32_t rows = bk_list_rows(a->nodes, a->boxes, count, s);
        BK_FOR_TEAM (k, rows) {
            const uint32_t item = s->rows[k], row = item % 8;
            const bk_pair pair = s->pairs[item / 8];
            BK_GLOBAL const bk_node *node = a->nodes + pair.first;
            uint32_t columns = bk_columns_of_row(node, row, a->nodes + pair.second);
            // A tree against itself has each pair of nodes once, the lesser first.
            if (pair.first == pair.second) columns &= 0xffu << row;
            if (a->is_ordered && pair.first > pair.second) columns = 0;
            if (a->stride > 1 && (node->first_child + row) % a->stride) columns = 0;
            bk_list_matches(s, item, columns);
        }
        const uint32_t matches = bk_claim_output(&s->claim, a->stream, a->counters);
        BK_FOR_TEAM (k, matches) {
            const uint32_t match = s->matches[k];
            const bk_pair pair = s->pairs[match / 64];
            const bk_pair children = {a->nodes[pair.first].first_child + match / 8 % 8,
                                      a->nodes[pair.second].first_child + match % 8};
            a->list[s->claim.first + k] = children;
        }
        bk_team_barrier();
    }
}

/// From pairs of leaves to candidates: pairs of primitives, the lesser first.
#define BK_ARGS_descend_leaves(ARRAY, VALUE) \
    BK_STREAM_ARGS(ARRAY, VALUE) ARRAY(const bk_node, nodes) \
    ARRAY(const bk_box, boxes) \
    ARRAY(const bk_leaf, leaves) \
    ARRAY(const bk_rule, rules) \
    ARRAY(const uint32_t, exclusions) \
    VALUE(uint32_t, has_rules) \
    VALUE(uint32_t, has_exclusions) \
    VALUE(uint32_t, keeps_adjacent)
typedef bk_descent_shared bk_descend_leaves_shared;
BK_DECLARE_ARGS(descend_leaves)
BK_TEAM_KERNEL(descend_leaves, 128) {
    const uint32_t length = bk_input_length(a->stream, a->counters);
    for (uint32_t first = i * BK_DESCENT_TILE; first < length;
         first += a->stream.teams * BK_DESCENT_TILE) {
        const uint32_t count = BK_MIN(length - first, BK_DESCENT_TILE);
        BK_FOR_TEAM (k, count) s->pairs[k] = a->pairs[first + k];
        const uint32_t rows = bk_list_rows(a->nodes, a->boxes, count, s);
        BK_FOR_TEAM (k, rows) {
            const uint32_t item = s->rows[k], row = item % 8;
            const bk_pair pair = s->pairs[item / 8];
            BK_GLOBAL const bk_leaf *leaf = a->leaves + pair.first,
                                    *other = a->leaves + pair.second;
            uint32_t columns =
                bk_columns_of_row(a->nodes + pair.first, row, a->nodes + pair.second);
            if (pair.first == pair.second) columns &= 0xfeu << row;
            if (columns && !a->keeps_adjacent)
                columns &= ~bk_adjacent_slots(other, leaf->corner[0][row], leaf->corner[1][row]);
            uint64_t pairs = (uint64_t)columns << 8 * row;
            if (a->has_rules) pairs = bk_allowed_bits(pairs, a->rules, leaf, other);
            if (a->has_exclusions) pairs = bk_included_bits(pairs, a->exclusions, leaf, other);
            bk_list_matches(s, item, (uint32_t)(pairs >> 8 * row));
        }
        const uint32_t matches = bk_claim_output(&s->claim, a->stream, a->counters);
        BK_FOR_TEAM (k, matches) {
            const uint32_t match = s->matches[k];
            const bk_pair pair = s->pairs[match / 64];
            const uint32_t p = a->leaves[pair.first].primitive[match / 8 % 8],
                           q = a->leaves[pair.second].primitive[match % 8];
            const bk_pair candidate = {BK_MIN(p, q), BK_MAX(p, q)};
            a->list[s->claim.first + k] = candidate;
        }
        bk_team_barrier();
    }
}

#endif
