// Oriented boxes. The upright boxes of long slanted primitives all overlap, which would make a
// search quadratic. Only trees that a search has found to be like that keep these.
// docs/internals/detection.md derives the paddings.
#ifndef BK_KERNELS_DETECT_ORIENTED_H
#define BK_KERNELS_DETECT_ORIENTED_H

#include "tree.h"

/// Paddings: as a share of the coordinates, for a primitive and for a node; and in filter units.
#define BK_SLAB_ROUNDING 0x1p-19f
#define BK_ORIENTED_ROUNDING 0x1p-16f
#define BK_ORIENTED_FLOOR 0x1p-16f
/// How far the products of a frame's axes may be from 0 and 1.
#define BK_FRAME_ERROR 0x1p-20f

BK_INLINE bk_row bk_row_abs(bk_row a) {
    return bk_row_max(a, -a);
}

BK_DEFINE_VECTOR(bk_float3, float, 0x1.555556p-2f, fabsf, BK_MAX)
BK_DEFINE_VECTOR(bk_row3, bk_row, 0x1.555556p-2f, bk_row_abs, bk_row_max)

/// The first axis runs along what the frame was made for.
typedef struct {
    bk_float3 axis[3];
} bk_frame;

/// At each end of the step, all below a node lies within `radius` of `centre` along the three axes.
typedef struct {
    bk_frame frame;
    bk_float3 centre[2], radius[2];
    float unused[3];
} bk_oriented_box;

/// Others gain little over their upright boxes.
#define BK_IS_SLENDER(radius) ((radius).x > (radius).y * 3.0f)

/// A box in each lane.
typedef struct {
    bk_row3 axis[3], centre[2], radius[2];
} bk_oriented_row;

/// From the floats of a bk_oriented_box.
BK_INLINE bk_oriented_row bk_oriented_row_of(const bk_row *x) {
    const bk_oriented_row made = {{{x[0], x[1], x[2]}, {x[3], x[4], x[5]}, {x[6], x[7], x[8]}},
                                  {{x[9], x[10], x[11]}, {x[12], x[13], x[14]}},
                                  {{x[15], x[16], x[17]}, {x[18], x[19], x[20]}}};
    return made;
}

BK_INLINE bk_oriented_row bk_spread_box(BK_GLOBAL const bk_oriented_box *box) {
    const bk_row zero = {0};
    bk_row x[21];
    for (int k = 0; k < 21; k++) x[k] = ((BK_GLOBAL const float *)box)[k] - zero;
    return bk_oriented_row_of(x);
}

/// A lane without a bit in `wanted` repeats another's box, since its own may not exist.
BK_INLINE bk_oriented_row bk_gather_boxes(BK_GLOBAL const bk_oriented_box *boxes, uint32_t wanted) {
    bk_row x[24];
    for (int k = 0; k < 24; k += BK_ROW_LANES) {
        for (uint32_t lane = 0; lane < BK_ROW_LANES; lane++) {
            const uint32_t box = wanted >> lane & 1 ? lane : bk_lowest_bit(wanted);
            x[k + lane] = bk_load_row((BK_GLOBAL const float *)(boxes + box) + k);
        }
        bk_transpose_square(x + k);
    }
    return bk_oriented_row_of(x);
}

BK_INLINE bk_row3 bk_shares_along(const bk_oriented_row *box, bk_row3 direction) {
    return bk_row3_of(bk_row_abs(bk_row3_dot(box->axis[0], direction)),
                      bk_row_abs(bk_row3_dot(box->axis[1], direction)),
                      bk_row_abs(bk_row3_dot(box->axis[2], direction)));
}

/// A bit for each lane in which one box lies beyond the other along `direction` at both ends.
BK_INLINE uint32_t bk_apart_along(const bk_oriented_row *p, const bk_oriented_row *q,
                                  bk_row3 direction) {
    const bk_row3 own = bk_shares_along(p, direction), other = bk_shares_along(q, direction);
    bk_row gap[2], reach[2];
    for (int end = 0; end < 2; end++) {
        gap[end] = bk_row3_dot(bk_row3_sub(p->centre[end], q->centre[end]), direction);
        // The last term absorbs denormals, from a direction that is nearly zero.
        reach[end] =
            bk_row3_dot(p->radius[end], own) + bk_row3_dot(q->radius[end], other) + 0x1p-60f;
    }
    return bk_row_bits(((gap[0] > reach[0]) & (gap[1] > reach[1])) |
                       ((-gap[0] > reach[0]) & (-gap[1] > reach[1])));
}

/// Those of the `lanes` whose boxes may meet. It tries the axes of both, and the direction that
/// parts two skew needles.
BK_INLINE uint32_t bk_meeting_lanes(const bk_oriented_row *p, const bk_oriented_row *q,
                                    uint32_t lanes) {
    for (int k = 1; k <= 3 && lanes; k++)
        lanes &= ~(bk_apart_along(p, q, p->axis[k % 3]) | bk_apart_along(p, q, q->axis[k % 3]));
    return lanes ? lanes & ~bk_apart_along(p, q, bk_row3_cross(p->axis[0], q->axis[0])) : 0;
}

/// Those of a matrix of `pairs` of boxes that may meet.
BK_FUNCTION uint64_t bk_meeting_oriented_boxes(BK_GLOBAL const bk_oriented_box *rows,
                                               BK_GLOBAL const bk_oriented_box *columns,
                                               uint64_t pairs) {
    uint64_t any = pairs | pairs >> 32;
    any |= any >> 16;
    any |= any >> 8;
    const uint32_t all_lanes = (1u << BK_ROW_LANES) - 1;
    for (int slot = 0; slot < 8; slot += BK_ROW_LANES) {
        const uint32_t wanted = (uint32_t)any >> slot & all_lanes;
        if (!wanted) continue;
        const bk_oriented_row q = bk_gather_boxes(columns + slot, wanted);
        const uint32_t slender = bk_row_bits(BK_IS_SLENDER(q.radius[0]));
        for (int row = 0; row < 8; row++) {
            const uint32_t lanes = (uint32_t)(pairs >> (8 * row + slot)) & all_lanes;
            if (!lanes || !(lanes & slender || BK_IS_SLENDER(rows[row].radius[0]))) continue;
            const bk_oriented_row p = bk_spread_box(rows + row);
            pairs ^= (uint64_t)(lanes ^ bk_meeting_lanes(&p, &q, lanes)) << (8 * row + slot);
        }
    }
    return pairs;
}

/// Fewer pairs of two leaves cost less to filter than to test in a frame.
enum { BK_LEAST_ORIENTED_PAIRS = 8 };

/// The boxes of a leaf's primitives in a frame, by coordinate. That of a hole means nothing.
typedef struct {
    float low[6][8], high[6][8];
} bk_slabs;

BK_FUNCTION void bk_find_slabs(BK_GLOBAL const bk_split_vertex *vertices,
                               BK_GLOBAL const bk_leaf *leaf, const bk_frame *frame,
                               bk_slabs *slabs) {
    for (int slot = 0; slot < 8; slot += BK_ROW_LANES) {
        bk_row x[3][8], size = {0}, margin = {0};
        for (int c = 0; c < 3; c++) {
            for (int k = 0; k < 8; k += BK_ROW_LANES) {
                for (int r = 0; r < BK_ROW_LANES; r++) {
                    const uint32_t vertex = leaf->corner[c][slot + r];
                    x[c][k + r] = bk_load_row(vertices[vertex == BK_NONE ? 0 : vertex].high + k);
                }
                bk_transpose_square(x[c] + k);
            }
            for (int k = 0; k < 6; k++) size = bk_row_max(size, bk_row_abs(x[c][k]));
            margin = bk_row_max(margin, x[c][BK_BOX_MARGIN]);
        }
        margin += (size + margin) * BK_SLAB_ROUNDING + BK_ORIENTED_FLOOR;
        for (int k = 0; k < 6; k++) {
            const bk_float3 axis = frame->axis[k % 3];
            bk_row along[3];
            for (int c = 0; c < 3; c++) {
                const bk_row *place = x[c] + (k - k % 3);
                along[c] = place[0] * axis.x + place[1] * axis.y + place[2] * axis.z;
            }
            bk_store_row(slabs->low[k] + slot,
                         bk_row_min(bk_row_min(along[0], along[1]), along[2]) - margin);
            bk_store_row(slabs->high[k] + slot,
                         bk_row_max(bk_row_max(along[0], along[1]), along[2]) + margin);
        }
    }
}

/// The slabs of the last first leaf, which the next pair of leaves tends to have too.
typedef struct {
    uint32_t leaf, frame_owner;
    bk_slabs slabs;
} bk_last_slabs;

/// Those of a matrix of `two` leaves' `pairs` whose boxes also overlap in the frame of one of them.
BK_FUNCTION uint64_t bk_meeting_slabs(BK_GLOBAL const bk_split_vertex *vertices,
                                      BK_GLOBAL const bk_leaf *leaves, bk_pair two,
                                      const bk_oriented_box *boxes, uint64_t pairs,
                                      bk_last_slabs *last) {
    const bool takes_second = boxes[1].radius[0].x > 2 * boxes[0].radius[0].x;
    const bk_oriented_box *box = boxes + takes_second;
    if (!BK_IS_SLENDER(box->radius[0])) return pairs;
    const uint32_t owner = takes_second ? two.second : two.first;
    if (last->leaf != two.first || last->frame_owner != owner)
        bk_find_slabs(vertices, leaves + two.first, &box->frame, &last->slabs);
    last->leaf = two.first;
    last->frame_owner = owner;
    bk_slabs columns;
    bk_find_slabs(vertices, leaves + two.second, &box->frame, &columns);
    for (int row = 0; row < 8; row++)
        for (int slot = 0; slot < 8; slot += BK_ROW_LANES) {
#define BK_OVER(k) (bk_load_row(columns.low[k] + slot) > last->slabs.high[k][row])
#define BK_UNDER(k) (bk_load_row(columns.high[k] + slot) < last->slabs.low[k][row])
#define BK_CLEAR(k) ((BK_OVER(k) & BK_OVER((k) + 3)) | (BK_UNDER(k) & BK_UNDER((k) + 3)))
            const uint64_t apart = bk_row_bits(BK_CLEAR(0) | BK_CLEAR(1) | BK_CLEAR(2));
            pairs &= ~(apart << (8 * row + slot));
        }
    return pairs;
}

#endif
