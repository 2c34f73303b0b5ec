// The face nearest to a point, or the edge nearest to a segment.
#ifndef BK_NEAREST_PRIMITIVE_H
#define BK_NEAREST_PRIMITIVE_H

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

/// Whether a plane parts the pair by more than `limit`, a squared gap. From afar that is much
/// tighter than boxes are, and costs a fraction of bk_separation_of.
BK_INLINE bool bk_is_out_of_reach(const bk_still_mesh *mesh, const bk_vec *x, bool edges,
                                  float limit) {
    bk_vec corners[4];
    bk_corners_of(x, edges, corners);
    const double scale = mesh->forest.units.scale;
    const bk_vec way =
        bk_vec_scale(bk_vec_add(bk_vec_add(corners[0], corners[1]), corners[2]), scale);
    double least = bk_vec_dot(way, corners[0]);
    for (int c = 1; c < 4; c++) least = bk_min(least, bk_vec_dot(way, corners[c]));
    least *= scale;
    return least > 0 && least * least > limit * bk_vec_dot(way, way);
}

/// Improves `best` with the edges, or with the faces if `from` and `to` are one point. If `wanted`
/// is not NULL, only the edges that it flags count.
BK_FUNCTION void bk_find_nearest(const bk_still_mesh *mesh, bk_vec from, bk_vec to, bool edges,
                                 BK_GLOBAL const uint8_t *wanted, bk_find *best) {
    const bk_vec p = bk_in_filter_units(mesh, from), q = bk_in_filter_units(mesh, to);
    const float low[3] = {bk_clamped_float(bk_min(p.x, q.x)), bk_clamped_float(bk_min(p.y, q.y)),
                          bk_clamped_float(bk_min(p.z, q.z))};
    const float high[3] = {bk_clamped_float(bk_max(p.x, q.x)), bk_clamped_float(bk_max(p.y, q.y)),
                           bk_clamped_float(bk_max(p.z, q.z))};
    float limit = bk_gap_limit(mesh, best->distance);
    bk_walk walk;
    bk_walk_from(&walk, edges ? mesh->forest.edge_root : mesh->forest.face_root);
    for (uint32_t place; (place = bk_next_place(&walk, limit)) != BK_NONE;) {
        if (!(place & BK_IN_LEAF)) {
            float gaps[8];
            bk_descend(&walk, mesh, place,
                       bk_slots_near(mesh->nodes + place, low, high, limit, gaps), gaps);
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
        const bk_find found = {apart.distance, apart.impact.s, apart.impact.r, primitive};
        *best = found;
        limit = bk_gap_limit(mesh, apart.distance);
    }
}

#endif
