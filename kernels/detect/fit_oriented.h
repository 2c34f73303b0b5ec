// Fitting the oriented boxes of oriented.h, and judging whether they would pay.
#ifndef BK_KERNELS_DETECT_FIT_ORIENTED_H
#define BK_KERNELS_DETECT_FIT_ORIENTED_H

#include "node_pairs.h"
#include "oriented.h"

/// By Newton's method, since devices round roots and quotients of floats differently.
BK_FUNCTION bk_float3 bk_float3_unit(bk_float3 a) {
    const float square = bk_float3_dot(a, a);
    if (square < 0x1p-60f) return bk_float3_of(0, 0, 0);
    float inverse = bk_bits_float(0x5f3759dfu - (bk_float_bits(square) >> 1));
    for (int k = 0; k < 3; k++) inverse *= 1.5f - 0.5f * square * inverse * inverse;
    return bk_float3_scale(a, inverse);
}

BK_INLINE bool bk_is_orthonormal(const bk_frame *frame) {
    bool is_so = true;
    for (int k = 0; k < 3; k++)
        is_so &= fabsf(bk_float3_dot(frame->axis[k], frame->axis[k]) - 1) <= BK_FRAME_ERROR &&
                 fabsf(bk_float3_dot(frame->axis[k], frame->axis[(k + 1) % 3])) <= BK_FRAME_ERROR;
    return is_so;
}

/// Along one vector, and across the plane that it spans with the other, if that is well defined.
/// Only speed depends on the choice.
BK_FUNCTION bk_frame bk_frame_along(bk_float3 along, bk_float3 beside) {
    const bk_frame upright = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    bk_frame frame;
    frame.axis[0] = bk_float3_unit(along);
    for (int attempt = 0; attempt < 3; attempt++) {
        const bk_float3 normal = bk_float3_unit(bk_float3_cross(frame.axis[0], beside));
        frame.axis[1] = bk_float3_unit(bk_float3_cross(normal, frame.axis[0]));
        frame.axis[2] = bk_float3_cross(frame.axis[0], frame.axis[1]);
        if (bk_is_orthonormal(&frame)) return frame;
        beside = upright.axis[attempt];
    }
    return upright;
}

BK_INLINE bk_float3 bk_start_of_corner(BK_GLOBAL const bk_split_vertex *vertices,
                                       BK_GLOBAL const bk_leaf *leaf, int corner, int slot) {
    BK_GLOBAL const float *x = vertices[leaf->corner[corner][slot]].high;
    return bk_float3_of(x[0], x[1], x[2]);
}

BK_INLINE void bk_keep_longer(bk_float3 *longest, bk_float3 other) {
    if (bk_float3_dot(other, other) > bk_float3_dot(*longest, *longest)) *longest = other;
}

BK_INLINE void bk_keep_wider(bk_float3 *widest, bk_float3 other, bk_float3 along) {
    const bk_float3 old = bk_float3_cross(*widest, along), fresh = bk_float3_cross(other, along);
    if (bk_float3_dot(fresh, fresh) > bk_float3_dot(old, old)) *widest = other;
}

/// Along a leaf's longest edge, and towards the corner that is farthest from a line along that.
BK_FUNCTION bk_frame bk_frame_of_leaf(BK_GLOBAL const bk_split_vertex *vertices,
                                      BK_GLOBAL const bk_leaf *leaf) {
    bk_float3 along = {0, 0, 0}, beside = along, origin = along;
    for (int slot = 0; slot < 8; slot++)
        for (int c = 0; c < 3 && leaf->primitive[slot] != BK_NONE; c++) {
            origin = bk_start_of_corner(vertices, leaf, c, slot);
            const bk_float3 next = bk_start_of_corner(vertices, leaf, (c + 1) % 3, slot);
            bk_keep_longer(&along, bk_float3_sub(next, origin));
        }
    along = bk_float3_unit(along);
    for (int slot = 0; slot < 8; slot++)
        for (int c = 0; c < 3 && leaf->primitive[slot] != BK_NONE; c++)
            bk_keep_wider(
                &beside, bk_float3_sub(bk_start_of_corner(vertices, leaf, c, slot), origin), along);
    return bk_frame_along(along, beside);
}

/// From the box of the coordinates in a frame.
BK_FUNCTION bk_oriented_box bk_orient_box(const bk_frame *frame, const bk_box *box) {
    bk_oriented_box made = {*frame, {{0, 0, 0}, {0, 0, 0}}, {{0, 0, 0}, {0, 0, 0}}, {0, 0, 0}};
    if (box->low[0] > box->high[0]) return made;
    float size = 0;
    for (int k = 0; k < 6; k++) size = BK_MAX(size, BK_MAX(-box->low[k], box->high[k]));
    const float padding = size * BK_ORIENTED_ROUNDING + BK_ORIENTED_FLOOR;
    float radii[6];
    for (int k = 0; k < 6; k++) {
        made.centre[k / 3] = bk_float3_step(made.centre[k / 3], frame->axis[k % 3],
                                            (box->low[k] + box->high[k]) * 0.5f);
        radii[k] = (box->high[k] - box->low[k]) * 0.5f + padding;
    }
    made.radius[0] = bk_float3_of(radii[0], radii[1], radii[2]);
    made.radius[1] = bk_float3_of(radii[3], radii[4], radii[5]);
    return made;
}

BK_FUNCTION bk_oriented_box bk_orient_leaf(BK_GLOBAL const bk_split_vertex *vertices,
                                           BK_GLOBAL const bk_leaf *leaf) {
    const bk_frame frame = bk_frame_of_leaf(vertices, leaf);
    bk_slabs slabs;
    bk_find_slabs(vertices, leaf, &frame, &slabs);
    bk_box box = bk_empty_box();
    for (int slot = 0; slot < 8; slot++)
        for (int k = 0; k < 6 && leaf->primitive[slot] != BK_NONE; k++) {
            box.low[k] = BK_MIN(box.low[k], slabs.low[k][slot]);
            box.high[k] = BK_MAX(box.high[k], slabs.high[k][slot]);
        }
    return bk_orient_box(&frame, &box);
}

#define BK_ARGS_orient_leaves(ARRAY, VALUE) \
    ARRAY(const bk_leaf, leaves) \
    ARRAY(const bk_split_vertex, vertices) \
    ARRAY(bk_oriented_box, oriented)
BK_KERNEL(orient_leaves) {
    a->oriented[i] = bk_orient_leaf(a->vertices, a->leaves + i);
}

/// Item i is the i-th node of a level, over the level below. It lies along its longest child.
#define BK_ARGS_orient_level(ARRAY, VALUE) \
    ARRAY(const bk_box, boxes) \
    ARRAY(bk_oriented_box, oriented) \
    VALUE(uint32_t, first_node) \
    VALUE(uint32_t, first_child) \
    VALUE(uint32_t, child_count)
BK_KERNEL(orient_level) {
    bk_oriented_box children[8];
    uint32_t count = 0;
    for (uint32_t k = 8 * i; k < BK_MIN(8 * i + 8, a->child_count); k++)
        if (a->boxes[a->first_child + k].low[0] < INFINITY)
            children[count++] = a->oriented[a->first_child + k];
    bk_float3 along = {0, 0, 0}, beside = along;
    for (uint32_t k = 0; k < count; k++)
        bk_keep_longer(&along, bk_float3_scale(children[k].frame.axis[0], children[k].radius[0].x));
    along = bk_float3_unit(along);
    for (uint32_t k = 1; k < count; k++)
        bk_keep_wider(&beside, bk_float3_sub(children[k].centre[0], children[0].centre[0]), along);
    const bk_frame frame = bk_frame_along(along, beside);
    bk_box box = bk_empty_box();
    for (uint32_t k = 0; k < count; k++)
        for (int axis = 0; axis < 3; axis++) {
            const bk_float3 *own = children[k].frame.axis, direction = frame.axis[axis];
            const bk_float3 shares = {fabsf(bk_float3_dot(own[0], direction)),
                                      fabsf(bk_float3_dot(own[1], direction)),
                                      fabsf(bk_float3_dot(own[2], direction))};
            for (int end = 0; end < 2; end++) {
                const float middle = bk_float3_dot(children[k].centre[end], direction);
                const float reach = bk_float3_dot(children[k].radius[end], shares);
                box.low[3 * end + axis] = BK_MIN(box.low[3 * end + axis], middle - reach);
                box.high[3 * end + axis] = BK_MAX(box.high[3 * end + axis], middle + reach);
            }
        }
    a->oriented[a->first_node + i] = bk_orient_box(&frame, &box);
}

/// Item i is every `stride`-th pair of leaves. It counts the pairs whose upright boxes overlap as
/// candidates, and those that oriented boxes would leave as survivors.
#define BK_ARGS_try_oriented(ARRAY, VALUE) \
    ARRAY(const bk_pair, leaf_pairs) \
    ARRAY(const bk_node, nodes) \
    ARRAY(const bk_box, boxes) \
    ARRAY(const bk_leaf, leaves) \
    ARRAY(const bk_split_vertex, vertices) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, stride)
BK_KERNEL(try_oriented) {
    const bk_pair two = a->leaf_pairs[(size_t)i * a->stride];
    const bk_pair_test test = {false, 0, 0};
    uint64_t pairs = bk_overlapping_pairs(a->nodes, a->boxes, a->leaves, two, test) &
                     bk_partner_pairs(a->nodes + two.first, a->nodes + two.second);
    bk_atomic_add(a->counters + BK_COUNTER_CANDIDATES, bk_count_long_bits(pairs));
    if (bk_count_long_bits(pairs) >= BK_LEAST_ORIENTED_PAIRS) {
        const bk_oriented_box boxes[2] = {bk_orient_leaf(a->vertices, a->leaves + two.first),
                                          bk_orient_leaf(a->vertices, a->leaves + two.second)};
        bk_last_slabs last;
        last.leaf = last.frame_owner = BK_NONE;
        pairs = bk_meeting_slabs(a->vertices, a->leaves, two, boxes, pairs, &last);
    }
    bk_atomic_add(a->counters + BK_COUNTER_SURVIVORS, bk_count_long_bits(pairs));
}

#endif
