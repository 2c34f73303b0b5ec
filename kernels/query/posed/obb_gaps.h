// Lower bounds on the squared distances to a node's boxes, one in each lane. Each is the widest gap
// along a few directions. Where none parts the two it is negative, and more so if they overlap
// more.
#ifndef BK_KERNELS_QUERY_POSED_OBB_GAPS_H
#define BK_KERNELS_QUERY_POSED_OBB_GAPS_H

#include "../../math/tolerance.h"
#include "obb.h"

BK_INLINE bk_wvec bk_in_all_lanes(bk_vec v) {
    return bk_wvec_of(bk_wide_all(v.x), bk_wide_all(v.y), bk_wide_all(v.z));
}

BK_INLINE bk_wide bk_square_of_gap(bk_wide gap) {
    gap = bk_wide_max(gap, bk_wide_all(0));
    return gap * gap;
}

/// From a box, by the axes of both and the line between the centres. If the box `drifts`, it stands
/// for all its places from minus `drift` to plus that.
BK_INLINE bk_wide bk_gaps_to_box(BK_GLOBAL const bk_obb_node *node, int slot, const bk_obb *box,
                                 bool drifts, bk_vec drift) {
    const bk_wvec centre = {bk_load_wide(node->centre[0] + slot),
                            bk_load_wide(node->centre[1] + slot),
                            bk_load_wide(node->centre[2] + slot)};
    const bk_wvec offset = bk_wvec_sub(centre, bk_in_all_lanes(box->centre)),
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
        const bk_wvec axis = {bk_load_widened(node->axis[j][0] + slot),
                              bk_load_widened(node->axis[j][1] + slot),
                              bk_load_widened(node->axis[j][2] + slot)};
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
    const bk_wide by_axes = bk_wide_max(square, box_square) * (1 - 2 * BK_OBB_SKEW),
                  per_square =
                      1.0 / bk_wide_max(bk_wvec_dot(line, line), bk_wide_all(BK_LEAST_SQUARE)),
                  by_line = along_line * per_square * bk_wide_abs(along_line);
    return bk_wide_select(by_axes > 0.0, bk_wide_max(by_axes, by_line), by_line);
}

#endif
