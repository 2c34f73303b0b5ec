// Fans: runs of primitives that meet at a hub, a vertex with very many edges. All their boxes hold
// the hub and so overlap, which would make a search quadratic. Only scenes with a hub keep these.
#ifndef BK_KERNELS_DETECT_FANS_H
#define BK_KERNELS_DETECT_FANS_H

#include "tree.h"

/// Whatever is below a node lies on lines from `base` to `rim`, at any time of the step. Those are
/// the boxes of the hub and of all other corners, or both the node's own box if it has no one hub.
typedef struct {
    bk_box base, rim;
    uint32_t hub, unused[7];
} bk_fan;

/// A box's padding, which covers the rounding of its corners and of bk_slice_of as a share of its
/// coordinates, and the solver's tolerance in filter units.
#define BK_FAN_ROUNDING 0x1p-21f
#define BK_FAN_FLOOR 0x1p-16f

BK_INLINE void bk_join_boxes(bk_box *box, bk_box other) {
    for (int k = 0; k < 6; k++) {
        box->low[k] = BK_MIN(box->low[k], other.low[k]);
        box->high[k] = BK_MAX(box->high[k], other.high[k]);
    }
}

BK_INLINE bk_fan bk_fan_without_hub(bk_box box) {
    const bk_fan fan = {box, box, BK_NONE, {0, 0, 0, 0, 0, 0, 0}};
    return fan;
}

BK_INLINE bk_box bk_box_around(BK_GLOBAL const bk_split_vertex *vertex, float margin) {
    bk_box box = bk_empty_box();
    for (int k = 0; k < 6; k++) {
        box.low[k] = vertex->high[k] - margin;
        box.high[k] = vertex->high[k] + margin;
    }
    return box;
}

BK_INLINE void bk_add_to_fan(bk_fan *fan, BK_GLOBAL const bk_split_vertex *vertices,
                             BK_GLOBAL const bk_leaf *leaf, int slot) {
    float margin = 0, size = 0;
    for (int c = 0; c < 3; c++) {
        BK_GLOBAL const float *x = vertices[leaf->corner[c][slot]].high;
        margin = BK_MAX(margin, x[BK_BOX_MARGIN]);
        for (int k = 0; k < 6; k++) size = BK_MAX(size, fabsf(x[k]));
    }
    margin += (size + margin) * BK_FAN_ROUNDING + BK_FAN_FLOOR;
    int hub_corners = 0;
    for (int c = 0; c < 3; c++) {
        const uint32_t vertex = leaf->corner[c][slot];
        const bk_box box = bk_box_around(vertices + vertex, margin);
        if (vertex == fan->hub) bk_join_boxes(&fan->base, box);
        // A face that has no other corner ends at the hub too.
        if (vertex != fan->hub || ++hub_corners == 3) bk_join_boxes(&fan->rim, box);
    }
}

/// `hubs` has each primitive's hub, or BK_NONE.
#define BK_ARGS_fit_fan_leaves(ARRAY, VALUE) \
    ARRAY(const bk_leaf, leaves) \
    ARRAY(const bk_split_vertex, vertices) \
    ARRAY(const uint32_t, hubs) \
    ARRAY(const bk_box, boxes) \
    ARRAY(bk_fan, fans)
BK_KERNEL(fit_fan_leaves) {
    BK_GLOBAL const bk_leaf *leaf = a->leaves + i;
    bk_fan fan = bk_fan_without_hub(bk_empty_box());
    for (int slot = 0; slot < 8; slot++) {
        if (leaf->primitive[slot] == BK_NONE) continue;
        const uint32_t hub = a->hubs[leaf->primitive[slot]];
        if (hub == BK_NONE || (fan.hub != BK_NONE && hub != fan.hub)) {
            fan = bk_fan_without_hub(a->boxes[i]);
            break;
        }
        fan.hub = hub;
        bk_add_to_fan(&fan, a->vertices, leaf, slot);
    }
    a->fans[i] = fan;
}

/// Item i is the i-th node of a level, over the level below.
#define BK_ARGS_fit_fan_level(ARRAY, VALUE) \
    ARRAY(const bk_box, boxes) \
    ARRAY(bk_fan, fans) \
    VALUE(uint32_t, first_node) \
    VALUE(uint32_t, first_child) \
    VALUE(uint32_t, child_count)
BK_KERNEL(fit_fan_level) {
    BK_GLOBAL const bk_fan *children = a->fans + a->first_child;
    bk_fan fan = children[8 * (size_t)i];
    for (uint32_t k = 8 * i + 1; k < BK_MIN(8 * i + 8, a->child_count); k++) {
        if (children[k].hub != fan.hub) fan.hub = BK_NONE;
        bk_join_boxes(&fan.base, children[k].base);
        bk_join_boxes(&fan.rim, children[k].rim);
    }
    const uint32_t node = a->first_node + i;
    a->fans[node] = fan.hub == BK_NONE ? bk_fan_without_hub(a->boxes[node]) : fan;
}

BK_INLINE bool bk_boxes_overlap(bk_box p, bk_box q) {
    for (int k = 0; k < 3; k++)
        if ((p.low[k] > q.high[k] && p.low[k + 3] > q.high[k + 3]) ||
            (p.high[k] < q.low[k] && p.high[k + 3] < q.low[k + 3]))
            return false;
    return true;
}

/// The part of a fan between two shares of the way from its base to its rim.
typedef struct {
    float from, to;
} bk_slice;

BK_INLINE bk_box bk_slice_of(const bk_fan *fan, bk_slice slice) {
    if (fan->hub == BK_NONE) return fan->rim;
    bk_box box = bk_empty_box();
    for (int end = 0; end < 2; end++) {
        const float s = end ? slice.to : slice.from;
        bk_box cut = box;
        for (int k = 0; k < 6; k++) {
            cut.low[k] = fan->base.low[k] * (1 - s) + fan->rim.low[k] * s;
            cut.high[k] = fan->base.high[k] * (1 - s) + fan->rim.high[k] * s;
        }
        bk_join_boxes(&box, cut);
    }
    return box;
}

/// Slices are halved at most so many times each, which keeps their ends exact.
#define BK_MOST_HALVINGS 12
/// After so many tests two fans are taken to meet.
#define BK_MOST_SLICE_TESTS 96

/// Halves slices of the two until their boxes part, or are no longer than the rims are wide.
BK_FUNCTION bool bk_slices_meet(const bk_fan *fans) {
    if (bk_boxes_overlap(fans[0].base, fans[1].base) || bk_boxes_overlap(fans[0].rim, fans[1].rim))
        return true;
    float lengths[2] = {0, 0}, shortest = 0;
    for (int side = 0; side < 2; side++)
        for (int k = 0; k < 6; k++) {
            const float length = fabsf(fans[side].rim.low[k] - fans[side].base.low[k]);
            lengths[side] = BK_MAX(lengths[side], length);
            shortest = BK_MAX(shortest, fans[side].rim.high[k] - fans[side].rim.low[k]);
        }
    shortest = BK_MAX(shortest, BK_MAX(lengths[0], lengths[1]) * (1.0f / (1 << BK_MOST_HALVINGS)));
    bk_slice stack[2 * BK_MOST_HALVINGS + 2][2] = {{{0, 1}, {0, 1}}};
    for (int depth = 1, tests = 0; depth > 0; tests++) {
        bk_slice *top = stack[depth - 1];
        if (!bk_boxes_overlap(bk_slice_of(fans, top[0]), bk_slice_of(fans + 1, top[1]))) {
            depth--;
            continue;
        }
        const float first = lengths[0] * (top[0].to - top[0].from),
                    second = lengths[1] * (top[1].to - top[1].from);
        if (!(BK_MAX(first, second) > shortest) || tests >= BK_MOST_SLICE_TESTS) return true;
        const int side = second > first;
        stack[depth][0] = top[0];
        stack[depth][1] = top[1];
        top[side].to = stack[depth++][side].from = (top[side].from + top[side].to) * 0.5f;
    }
    return false;
}

/// Primitives with one hub are adjacent. If they have any other point in common, then the ray from
/// the hub through it meets the rim of one within the other.
BK_FUNCTION bool bk_fans_meet(BK_GLOBAL const bk_fan *p, BK_GLOBAL const bk_fan *q,
                              bool keeps_adjacent) {
    if (p->hub == q->hub && (p->hub == BK_NONE || !keeps_adjacent)) return p->hub == BK_NONE;
    bk_fan two[2] = {*p, *q};
    if (p->hub != q->hub) return bk_slices_meet(two);
    two[0] = bk_fan_without_hub(p->rim);
    if (bk_slices_meet(two)) return true;
    two[0] = *p;
    two[1] = bk_fan_without_hub(q->rim);
    return bk_slices_meet(two);
}

/// Those of a node's `slots` whose fans, from `children` on, may meet the asker's.
BK_FUNCTION uint32_t bk_slots_meeting_fan(BK_GLOBAL const bk_fan *asker,
                                          BK_GLOBAL const bk_fan *children, uint32_t slots,
                                          bool keeps_adjacent) {
    for (uint32_t left = slots; left; left &= left - 1)
        if (!bk_fans_meet(asker, children + bk_lowest_bit(left), keeps_adjacent))
            slots ^= 1u << bk_lowest_bit(left);
    return slots;
}

#endif
