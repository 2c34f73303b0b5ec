// Inside or outside, from the faces that a whole line through the point crosses.
#ifndef BK_KERNELS_QUERY_NEAREST_INSIDE_H
#define BK_KERNELS_QUERY_NEAREST_INSIDE_H

#include "ray.h"

/// The tree holds a repeated face once, and `senses` then has a factor for each face's winding.
typedef struct {
    bk_still_mesh mesh;
    BK_GLOBAL const int32_t *senses;
    uint32_t first_face, has_repeats;
} bk_solid;

/// The sense in which a face turns around the line, or 0 if it misses. The line is taken to lie at
/// (e, e^2) for a vanishing e, so that it meets no edge and each crossing counts once.
BK_INLINE int bk_winding_of(const bk_sheared_face *face) {
    int sum = 0;
    for (int c = 0; c < 3; c++) {
        const bk_vec a = face->corners[(c + 1) % 3], b = face->corners[(c + 2) % 3];
        const double side = face->areas[c] != 0 ? face->areas[c]
                            : a.y != b.y        ? a.y - b.y
                                                : b.x - a.x;
        sum += side > 0 ? 1 : side < 0 ? -1 : 0;
    }
    return sum / 3;
}

/// Sums the windings of the faces behind the point, and of those ahead.
BK_FUNCTION void bk_sum_windings(const bk_solid *solid, bk_vec point, int axis, int *windings) {
    const bk_still_mesh *mesh = &solid->mesh;
    const bk_ray ray = bk_ray_of(mesh, point, bk_vec_of(axis == 0, axis == 1, axis == 2));
    bk_walk walk;
    bk_walk_from(&walk, mesh->forest.face_root);
    for (uint32_t place; (place = bk_next_place(&walk, mesh, INFINITY)) != BK_NONE;) {
        if (!(place & BK_IN_LEAF)) {
            bk_descend_along(&walk, mesh, place, &ray, -0x1p60f, 0x1p60f);
            continue;
        }
        const bk_sheared_face face = bk_shear_face(mesh, &ray, place);
        int winding = bk_winding_of(&face);
        if (solid->has_repeats)
            winding *= solid->senses[bk_primitive_at(mesh, place) - solid->first_face];
        double weights[3], depth;
        if (winding != 0 && bk_pierce(&face, weights, &depth)) windings[depth > 0] += winding;
    }
}

/// A line leaves a closed surface as often as it enters. If the windings don't show that, some
/// faces are flipped, and parity decides. An odd total means a hole, and the next axis is tried.
BK_INLINE bool bk_is_inside(const bk_solid *solid, bk_vec point) {
    if (bk_vec_largest(bk_in_filter_units(&solid->mesh, point)) > BK_MESH_RANGE) return false;
    for (int axis = 0; axis < 3; axis++) {
        int windings[2] = {0, 0};
        bk_sum_windings(solid, point, axis, windings);
        const int total = windings[0] + windings[1];
        if (total % 2 == 0) return total == 0 ? windings[1] != 0 : windings[1] % 2 != 0;
    }
    return false;
}

#endif
