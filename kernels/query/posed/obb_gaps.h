// Lower bounds on the squared distances to a node's boxes, one in each lane. Each is the widest gap
// along a few directions. Where none parts the two it is negative, and more so if they overlap
// more.
#ifndef BK_KERNELS_QUERY_POSED_OBB_GAPS_H
#define BK_KERNELS_QUERY_POSED_OBB_GAPS_H

#include "../../math/closest.h"
#include "obb.h"

BK_INLINE bk_wvec bk_in_all_lanes(bk_vec v) {
    return bk_wvec_of(bk_wide_all(v.x), bk_wide_all(v.y), bk_wide_all(v.z));
}

BK_INLINE bk_wvec bk_centres_from(BK_GLOBAL const bk_obb_node *node, int slot) {
    return bk_wvec_of(bk_load_wide(node->centre[0] + slot), bk_load_wide(node->centre[1] + slot),
                      bk_load_wide(node->centre[2] + slot));
}

BK_INLINE bk_wvec bk_axes_from(BK_GLOBAL const bk_obb_node *node, int slot, int axis) {
    return bk_wvec_of(bk_load_widened(node->axis[axis][0] + slot),
                      bk_load_widened(node->axis[axis][1] + slot),
                      bk_load_widened(node->axis[axis][2] + slot));
}

BK_INLINE bk_wide bk_square_of_gap(bk_wide gap) {
    gap = bk_wide_max(gap, bk_wide_all(0));
    return gap * gap;
}

/// The better of a `square` from a box's axes, and the gap along `line`, times the line's length.
BK_INLINE bk_wide bk_better_gap(bk_wide square, bk_wvec line, bk_wide along_line) {
    const bk_wide per_square =
                      1.0 / bk_wide_max(bk_wvec_dot(line, line), bk_wide_all(BK_LEAST_SQUARE)),
                  by_line = along_line * per_square * bk_wide_abs(along_line);
    return bk_wide_select(square > 0.0, bk_wide_max(square * (1 - 2 * BK_OBB_SKEW), by_line),
                          by_line);
}

/// From a box, by the axes of both and the line between the centres. If the box `drifts`, it stands
/// for all its places from minus `drift` to plus that.
BK_INLINE bk_wide bk_gaps_to_box(BK_GLOBAL const bk_obb_node *node, int slot, const bk_obb *box,
                                 bool drifts, bk_vec drift) {
    const bk_wvec offset = bk_wvec_sub(bk_centres_from(node, slot), bk_in_all_lanes(box->centre)),
                  way = bk_in_all_lanes(drift);
    bk_wvec line = offset;
    if (drifts) {
        const bk_wide ahead =
            bk_wvec_dot(offset, way) * (1 / bk_max(bk_vec_dot(drift, drift), BK_LEAST_SQUARE));
        line = bk_wvec_step(offset, way,
                            -bk_wide_min(bk_wide_max(ahead, bk_wide_all(-1)), bk_wide_all(1)));
    }
    bk_wide along_line = bk_wvec_dot(line, offset), box_gaps[3], square = bk_wide_all(0);
    if (drifts) along_line -= bk_wide_abs(bk_wvec_dot(line, way));
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        const bk_wvec axis = bk_in_all_lanes(box->axis[i]);
        box_gaps[i] = bk_wide_abs(bk_wvec_dot(offset, axis)) - box->radius[i];
        if (drifts) box_gaps[i] -= fabs(bk_vec_dot(drift, box->axis[i]));
        along_line -= bk_wide_abs(bk_wvec_dot(line, axis)) * box->radius[i];
    }
#pragma GCC unroll 3
    for (int j = 0; j < 3; j++) {
        const bk_wvec axis = bk_axes_from(node, slot, j);
        const bk_wide radius = bk_load_wide(node->radius[j] + slot);
        bk_wide gap = bk_wide_abs(bk_wvec_dot(offset, axis)) - radius;
        if (drifts) gap -= bk_wide_abs(bk_wvec_dot(way, axis));
        along_line -= bk_wide_abs(bk_wvec_dot(line, axis)) * radius;
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            const bk_wide cosine = bk_wide_abs(bk_wvec_dot(bk_in_all_lanes(box->axis[i]), axis));
            gap -= cosine * box->radius[i];
            box_gaps[i] -= cosine * radius;
        }
        square += bk_square_of_gap(gap);
    }
    const bk_wide box_square = bk_square_of_gap(box_gaps[0]) + bk_square_of_gap(box_gaps[1]) +
                               bk_square_of_gap(box_gaps[2]);
    return bk_better_gap(bk_wide_max(square, box_square), line, along_line);
}

/// From a triangle, whose own box is half empty: by its normal, the boxes' axes, and the line from
/// its closest point to each centre.
BK_INLINE bk_wide bk_gaps_to_triangle(BK_GLOBAL const bk_obb_node *node, int slot,
                                      const bk_vec *corners) {
    const bk_vec normal = bk_unit_or_zero(
        bk_vec_cross(bk_vec_sub(corners[1], corners[0]), bk_vec_sub(corners[2], corners[0])));
    const bk_wvec up = bk_in_all_lanes(normal);
    bk_wvec offsets[3], line = up;
    bk_wide least = bk_wide_all(INFINITY), inside = least;
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++) {
        const bk_vec side = bk_vec_sub(corners[(c + 1) % 3], corners[c]);
        offsets[c] = bk_wvec_sub(bk_centres_from(node, slot), bk_in_all_lanes(corners[c]));
        const bk_wide along = bk_wvec_dot(offsets[c], bk_in_all_lanes(side)) *
                              (1 / bk_max(bk_vec_dot(side, side), BK_LEAST_SQUARE));
        const bk_wvec gap =
            bk_wvec_step(offsets[c], bk_in_all_lanes(side),
                         -bk_wide_min(bk_wide_max(along, bk_wide_all(0)), bk_wide_all(1)));
        line = bk_wvec_choose(bk_wvec_dot(gap, gap) < least, gap, line);
        least = bk_wide_min(bk_wvec_dot(gap, gap), least);
        inside = bk_wide_min(bk_wvec_dot(offsets[c], bk_in_all_lanes(bk_vec_cross(normal, side))),
                             inside);
    }
    const bk_wide height = bk_wvec_dot(offsets[0], up);
    line = bk_wvec_choose(inside > 0.0, bk_wvec_scale(up, height), line);
    // Rounding can tilt a sliver's normal along its length.
    const double warp = fabs(bk_vec_dot(normal, bk_vec_sub(corners[1], corners[0]))) +
                        fabs(bk_vec_dot(normal, bk_vec_sub(corners[2], corners[0])));
    bk_wide along_normal = bk_wide_abs(height) - warp, square = bk_wide_all(0);
    bk_wide along_line =
        bk_wide_min(bk_wide_min(bk_wvec_dot(line, offsets[0]), bk_wvec_dot(line, offsets[1])),
                    bk_wvec_dot(line, offsets[2]));
#pragma GCC unroll 3
    for (int j = 0; j < 3; j++) {
        const bk_wvec axis = bk_axes_from(node, slot, j);
        const bk_wide radius = bk_load_wide(node->radius[j] + slot),
                      p = bk_wvec_dot(offsets[0], axis), q = bk_wvec_dot(offsets[1], axis),
                      r = bk_wvec_dot(offsets[2], axis);
        square += bk_square_of_gap(
            bk_wide_max(bk_wide_min(bk_wide_min(p, q), r), -bk_wide_max(bk_wide_max(p, q), r)) -
            radius);
        along_line -= bk_wide_abs(bk_wvec_dot(line, axis)) * radius;
        along_normal -= bk_wide_abs(bk_wvec_dot(up, axis)) * radius;
    }
    return bk_better_gap(bk_wide_max(square, bk_square_of_gap(along_normal)), line, along_line);
}

#endif
