// The face nearest to a point, or the edge nearest to a segment.
#ifndef BK_KERNELS_QUERY_NEAREST_NEAREST_PRIMITIVE_H
#define BK_KERNELS_QUERY_NEAREST_NEAREST_PRIMITIVE_H

#include "separation.h"
#include "walk.h"

/// The squared gap between boxes beyond which their contents are surely farther than `distance`.
/// It covers the rounding of both boxes, of the float sum, and of bk_separation_of.
BK_INLINE float bk_gap_limit(const bk_still_mesh *mesh, double distance) {
    const double reach = (distance * mesh->forest.units.scale + 0x1p-5) * (1 + 0x1p-19);
    return reach < 0x1p62 ? (float)(reach * reach) : INFINITY;
}

/// Writes each slot's squared gap to a box, and returns the slots within `limit`.
BK_INLINE uint32_t bk_slots_near(BK_GLOBAL const bk_node *node, const float *low, const float *high,
                                 float limit, float *gaps) {
    const bk_row zero = {0};
    uint32_t slots = 0;
    for (int slot = 0; slot < 8; slot += BK_ROW_LANES) {
        bk_row square = zero;
        for (int k = 0; k < 3; k++) {
            const bk_row gap = bk_row_max(bk_row_max(bk_load_row(node->low[k] + slot) - high[k],
                                                     low[k] - bk_load_row(node->high[k] + slot)),
                                          zero);
            square += gap * gap;
        }
        bk_store_row(gaps + slot, square);
        slots |= bk_row_bits(square <= limit) << slot;
    }
    return slots;
}

/// The least height of a box above a point, along `way`.
BK_INLINE double bk_least_height(BK_GLOBAL const bk_box *box, bk_vec point, bk_vec way) {
    const bk_vec corner = {way.x > 0 ? box->low[0] : box->high[0],
                           way.y > 0 ? box->low[1] : box->high[1],
                           way.z > 0 ? box->low[2] : box->high[2]};
    return bk_vec_dot(bk_vec_sub(corner, point), way);
}

/// Raises the squared gaps of slots that are fans to those that a plane leaves between them and a
/// segment. Any plane is sound; this one faces the fan's axis.
BK_FUNCTION void bk_widen_gaps(const bk_still_mesh *mesh, uint32_t node, uint32_t slots,
                               bk_vec from, bk_vec to, float *gaps) {
    if (!(bk_max(bk_vec_largest(from), bk_vec_largest(to)) < 0x1p30)) return;
    for (; slots; slots &= slots - 1) {
        const uint32_t slot = bk_lowest_bit(slots);
        BK_GLOBAL const bk_fan *fan = mesh->fans + mesh->nodes[node].first_child + slot;
        const bk_vec x[4] = {bk_middle_of(&fan->base), bk_middle_of(&fan->rim), from, to};
        const bk_vec hub = bk_vec_sub(x[0], from), axis = bk_vec_sub(x[1], x[0]);
        const bk_vec way = bk_vec_largest(bk_vec_sub(to, from)) > 0
                               ? bk_separation_of(x, true).impact.normal
                               : bk_vec_step(hub, axis, bk_closest_on_side(hub, axis));
        const double height =
            bk_min(bk_least_height(&fan->base, from, way), bk_least_height(&fan->rim, from, way)) -
            bk_max(bk_vec_dot(bk_vec_sub(to, from), way), 0);
        const float gap = height > 0 ? (float)(height * bk_inverse_length(way)) : 0;
        gaps[slot] = BK_MAX(gaps[slot], gap * gap);
    }
}

/// Whether a plane parts the pair by more than `limit`, a squared gap. From afar that is much
/// tighter than boxes are, and costs a fraction of bk_separation_of.
BK_INLINE bool bk_is_out_of_reach(const bk_still_mesh *mesh, const bk_vec *x, bool edges,
                                  float limit) {
    bk_vec corners[4];
    bk_corners_of(x, edges, corners);
    const double scale = mesh->forest.units.scale;
    bk_vec way = bk_vec_scale(bk_vec_add(bk_vec_add(corners[0], corners[1]), corners[2]), scale);
    if (mesh->forest.has_fans) {
        // A sliver's middle may be far from its nearest point, and its long side is not.
        bk_vec side = {0, 0, 0};
        for (int c = 1; c < 4; c++)
            if (bk_vec_largest(bk_vec_sub(corners[c], corners[0])) > bk_vec_largest(side))
                side = bk_vec_sub(corners[c], corners[0]);
        way = bk_vec_scale(corners[0], scale);
        side = bk_vec_scale(side, scale);
        way = bk_vec_step(way, side, bk_closest_on_side(way, side));
    }
    double least = bk_vec_dot(way, corners[0]);
    for (int c = 1; c < 4; c++) least = bk_min(least, bk_vec_dot(way, corners[c]));
    least *= scale;
    return least > 0 && least * least > limit * bk_vec_dot(way, way);
}

/// Improves `best` with the edges, or with the faces if `from` and `to` are one point. If `wanted`
/// is not NULL, only the edges that it flags count.
BK_FUNCTION void bk_find_nearest(const bk_still_mesh *mesh, bk_vec from, bk_vec to, bool edges,
                                 BK_GLOBAL const uint8_t *wanted, bk_nearest_hit *best) {
    const bk_vec p = bk_in_filter_units(mesh, from), q = bk_in_filter_units(mesh, to);
    const float low[3] = {bk_clamped_float(bk_min(p.x, q.x)), bk_clamped_float(bk_min(p.y, q.y)),
                          bk_clamped_float(bk_min(p.z, q.z))};
    const float high[3] = {bk_clamped_float(bk_max(p.x, q.x)), bk_clamped_float(bk_max(p.y, q.y)),
                           bk_clamped_float(bk_max(p.z, q.z))};
    float limit = bk_gap_limit(mesh, best->distance);
    bk_walk walk;
    bk_walk_from(&walk, edges ? mesh->forest.edge_root : mesh->forest.face_root);
    for (uint32_t place; (place = bk_next_place(&walk, mesh, limit)) != BK_NONE;) {
        if (!(place & BK_IN_LEAF)) {
            float gaps[8];
            const uint32_t slots = bk_slots_near(mesh->nodes + place, low, high, limit, gaps);
            const uint32_t fans = bk_fan_slots(mesh, place, slots);
            if (fans) bk_widen_gaps(mesh, place, fans, p, q, gaps);
            bk_descend(&walk, mesh, place, slots, gaps);
            continue;
        }
        const uint32_t primitive = bk_primitive_at(mesh, place);
        if (wanted && !wanted[primitive - mesh->forest.first_edge]) continue;
        const bk_vec x[4] = {from, edges ? to : bk_corner_at(mesh, place, 0),
                             bk_corner_at(mesh, place, edges ? 0 : 1),
                             bk_corner_at(mesh, place, 2)};
        if (bk_is_out_of_reach(mesh, x, edges, limit)) continue;
        const bk_separation apart = bk_separation_of(x, edges);
        if (!bk_improves(best, apart.distance, primitive)) continue;
        const bk_nearest_hit found = {apart.distance, apart.impact.s, apart.impact.r, primitive};
        *best = found;
        limit = bk_gap_limit(mesh, apart.distance);
    }
}

#endif
