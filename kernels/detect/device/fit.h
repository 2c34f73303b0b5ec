// Refitting with a work-item for each slot. A team fits a subtree of three levels, so two launches
// fit all trees of up to 2^18 primitives.
#ifndef BK_KERNELS_DETECT_DEVICE_FIT_H
#define BK_KERNELS_DETECT_DEVICE_FIT_H

#include "../../base/team.h"
#include "../tree.h"

enum { BK_SUBTREE_LEVELS = 3, BK_SUBTREE_WIDTH = 64, BK_SUBTREE_NODES = 64 + 8 + 1 };

/// The levels of one tree that a launch fits.
typedef struct {
    uint32_t first_subtree; ///< The launch's item that this tree begins with.
    uint32_t first_leaf;
    uint32_t first_child, child_count;  ///< Of the level below the lowest, if there is one.
    uint32_t starts[BK_SUBTREE_LEVELS]; ///< Each level's first node.
    uint32_t count;                     ///< Nodes on the lowest level.
} bk_storey;

typedef struct {
    bk_storey vertices, faces, edges;
} bk_storeys;

/// Item i is a subtree. It fits `levels` levels from `level` up, and leaves in `measures` the sum
/// of its boxes' squared sizes.
#define BK_ARGS_fit_subtrees(ARRAY, VALUE) \
    ARRAY(const bk_leaf, leaves) \
    ARRAY(const bk_split_vertex, vertices) \
    ARRAY(const uint32_t, states) \
    ARRAY(bk_node, nodes) \
    ARRAY(bk_box, boxes) \
    ARRAY(float, measures) \
    VALUE(bk_storeys, trees) \
    VALUE(uint32_t, first_measure) \
    VALUE(uint32_t, level) \
    VALUE(uint32_t, levels)
typedef struct {
    uint8_t states[8 * BK_SUBTREE_WIDTH]; ///< BK_IS_FREE and BK_IS_ACTIVE, for each slot.
    float sizes[BK_SUBTREE_NODES][8];     ///< Each node's extent by coordinate, then their sum.
} bk_fit_subtrees_shared;

/// Returns the states of the primitive's corners.
BK_INLINE uint32_t bk_box_of_primitive(BK_GLOBAL const bk_leaf *leaf, uint32_t slot,
                                       BK_GLOBAL const bk_split_vertex *vertices,
                                       BK_GLOBAL const uint32_t *states, bk_box *box) {
    const uint32_t v0 = leaf->corner[0][slot], v1 = leaf->corner[1][slot],
                   v2 = leaf->corner[2][slot];
    if (v0 == BK_NONE) return 0;
    const bk_split_vertex p = vertices[v0], q = vertices[v1], r = vertices[v2];
    const float margin = bk_lanes_max(bk_lanes_max(p.high[BK_BOX_MARGIN], q.high[BK_BOX_MARGIN]),
                                      r.high[BK_BOX_MARGIN]);
    for (int k = 0; k < 6; k++) {
        box->low[k] = bk_lanes_min(bk_lanes_min(p.high[k], q.high[k]), r.high[k]) - margin;
        box->high[k] = bk_lanes_max(bk_lanes_max(p.high[k], q.high[k]), r.high[k]) + margin;
    }
    return states[v0] | states[v1] | states[v2];
}

/// A bit for each of eight slots that has the state.
BK_INLINE uint32_t bk_slots_with(BK_LOCAL const uint8_t *states, uint32_t state) {
    uint32_t slots = 0;
    for (uint32_t slot = 0; slot < 8; slot++) slots |= (states[slot] & state ? 1u : 0u) << slot;
    return slots;
}

/// Joins the slots of a node on one coordinate, and returns the extent.
BK_INLINE float bk_join_slots(BK_GLOBAL const bk_node *node, uint32_t k, BK_GLOBAL bk_box *box) {
    float low = node->low[k][0], high = node->high[k][0];
    for (int slot = 1; slot < 8; slot++) {
        low = bk_lanes_min(low, node->low[k][slot]);
        high = bk_lanes_max(high, node->high[k][slot]);
    }
    box->low[k] = low;
    box->high[k] = high;
    return high - low;
}

BK_DECLARE_ARGS(fit_subtrees)
BK_TEAM_KERNEL(fit_subtrees, 256) {
    bk_storey tree = a->trees.vertices;
    if (i >= a->trees.faces.first_subtree) tree = a->trees.faces;
    if (i >= a->trees.edges.first_subtree) tree = a->trees.edges;
    uint32_t fitted = 0;
    for (uint32_t up = 0, width = BK_SUBTREE_WIDTH; up < a->levels; up++, width /= 8) {
        const uint32_t start = up == 0 ? tree.starts[0] : up == 1 ? tree.starts[1] : tree.starts[2];
        const uint32_t level = a->level + up, first = (i - tree.first_subtree) * width;
        const uint32_t count = BK_MIN(tree.count - first, width);
        BK_FOR_TEAM (item, 8 * count) {
            const uint32_t node = start + first + item / 8, slot = item % 8;
            const uint32_t child = 8 * first + item;
            bk_box box = bk_empty_box();
            uint32_t state = 0;
            if (level == 0) {
                state = bk_box_of_primitive(a->leaves + node, slot, a->vertices, a->states, &box);
            } else if (child < tree.child_count) {
                BK_GLOBAL const bk_node *below = a->nodes + tree.first_child + child;
                box = a->boxes[tree.first_child + child];
                state =
                    (below->free_slots ? BK_IS_FREE : 0) | (below->active_slots ? BK_IS_ACTIVE : 0);
            }
            for (int k = 0; k < 6; k++) {
                a->nodes[node].low[k][slot] = box.low[k];
                a->nodes[node].high[k][slot] = box.high[k];
            }
            s->states[item] = (uint8_t)state;
        }
        bk_team_barrier_for_global();

        // Of a node's eight work-items, six take a coordinate and two its other fields.
        BK_FOR_TEAM (item, 8 * count) {
            const uint32_t place = first + item / 8, k = item % 8;
            BK_GLOBAL bk_node *node = a->nodes + start + place;
            BK_GLOBAL bk_box *box = a->boxes + start + place;
            if (k < 6) {
                s->sizes[fitted + item / 8][k] = bk_join_slots(node, k, box);
                continue;
            }
            box->low[k] = box->high[k] = 0;
            if (k == 6) {
                node->free_slots = bk_slots_with(s->states + item - k, BK_IS_FREE);
                node->active_slots = bk_slots_with(s->states + item - k, BK_IS_ACTIVE);
            } else if (level > 0) {
                node->first_child = tree.first_child + 8 * place;
                node->leaf_shift = 3 * (level - 1);
                node->first_leaf = tree.first_leaf + (8 * place << 3 * (level - 1));
            } else {
                node->first_child = BK_IN_LEAF | 8 * (start + place);
            }
        }
        bk_team_barrier_for_global();
        fitted += count;
        tree.first_child = start;
        tree.child_count = tree.count;
        tree.count = (tree.count + 7) / 8;
    }

    BK_FOR_TEAM (node, fitted) {
        float size = 0;
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): all `fitted` rows are set.
        for (int k = 0; k < 6; k++) size += s->sizes[node][k];
        // A leaf that holds only holes has an empty box.
        s->sizes[node][6] = size > 0 ? size * size : 0;
    }
    bk_team_barrier();
    if (bk_member() != 0) return;
    float sum = 0;
    for (uint32_t node = 0; node < fitted; node++) sum += s->sizes[node][6];
    a->measures[a->first_measure + i] = sum;
}

#endif
