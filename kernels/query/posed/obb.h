// Trees of oriented bounding boxes, eight to a node, over the rest shapes of a scene's objects.
// A rigid object's tree is never refitted: one box at a time is carried into the other's frame.
#ifndef BK_KERNELS_QUERY_POSED_OBB_H
#define BK_KERNELS_QUERY_POSED_OBB_H

#include "../../math/rotation.h"
#include "../../scene/types.h"

/// Marks a child that is no node, but a face, a rod or a loose point, by its primitive's index.
#define BK_OBB_PRIMITIVE 0x80000000u

/// Axes are floats, so they are orthonormal only within 2^-22. Radii are padded by this share of
/// their sum, and gaps along the axes are cut by it.
#define BK_OBB_SKEW 0x1p-20

/// A box is named by eight times its node plus its slot. Box k is the whole of object k.
typedef struct {
    double centre[3][8], radius[3][8];
    double bulk[8]; ///< Of two boxes, the bulkier is opened. It is negative for one primitive.
    float axis[3][3][8];
    uint32_t child[8];
    uint32_t slots, unused[15]; ///< A bit for each that is filled.
} BK_WIDE_ALIGNED bk_obb_node;

/// A 3 by 3 matrix by its columns, and a translation.
typedef struct {
    bk_vec column[3], shift;
} bk_affine;

BK_INLINE bk_affine bk_affine_of(bk_placing placing) {
    const bk_affine map = {{bk_rotate(placing.rotation, bk_vec_of(1, 0, 0)),
                            bk_rotate(placing.rotation, bk_vec_of(0, 1, 0)),
                            bk_rotate(placing.rotation, bk_vec_of(0, 0, 1))},
                           placing.position};
    return map;
}

BK_INLINE bk_affine bk_affine_step(bk_affine map, const bk_affine *change, double share) {
    for (int k = 0; k < 3; k++)
        map.column[k] = bk_vec_step(map.column[k], change->column[k], share);
    map.shift = bk_vec_step(map.shift, change->shift, share);
    return map;
}

BK_INLINE bk_vec bk_mapped_direction(const bk_affine *map, bk_vec v) {
    return bk_vec_step(bk_vec_step(bk_vec_scale(map->column[0], v.x), map->column[1], v.y),
                       map->column[2], v.z);
}

BK_INLINE bk_vec bk_mapped_point(const bk_affine *map, bk_vec x) {
    return bk_vec_add(bk_mapped_direction(map, x), map->shift);
}

/// By Cramer's rule, for a map that is nearly a rotation.
BK_INLINE bk_vec bk_unmapped_point(const bk_affine *map, bk_vec x) {
    const bk_vec *m = map->column, offset = bk_vec_sub(x, map->shift);
    const bk_vec volumes = {bk_vec_dot(offset, bk_vec_cross(m[1], m[2])),
                            bk_vec_dot(offset, bk_vec_cross(m[2], m[0])),
                            bk_vec_dot(offset, bk_vec_cross(m[0], m[1]))};
    return bk_vec_scale(volumes, 1 / bk_vec_dot(m[0], bk_vec_cross(m[1], m[2])));
}

/// `own` as seen from the frame that `other` places.
BK_INLINE bk_placing bk_seen_from(bk_placing other, bk_placing own) {
    const bk_rotation back = bk_reversed(other.rotation);
    const bk_placing relative = {bk_rotate(back, bk_vec_sub(own.position, other.position)),
                                 bk_composed(back, own.rotation)};
    return relative;
}

typedef struct {
    bk_vec centre, axis[3];
    double radius[3];
} bk_obb;

BK_INLINE uint32_t bk_obb_child(BK_GLOBAL const bk_obb_node *nodes, uint32_t box) {
    return nodes[box / 8].child[box % 8];
}

BK_INLINE bk_vec bk_obb_centre(BK_GLOBAL const bk_obb_node *nodes, uint32_t box) {
    BK_GLOBAL const bk_obb_node *node = nodes + box / 8;
    return bk_vec_of(node->centre[0][box % 8], node->centre[1][box % 8], node->centre[2][box % 8]);
}

/// No point of the box is farther from its centre.
BK_INLINE double bk_obb_size(BK_GLOBAL const bk_obb_node *nodes, uint32_t box) {
    BK_GLOBAL const bk_obb_node *node = nodes + box / 8;
    return node->radius[0][box % 8] + node->radius[1][box % 8] + node->radius[2][box % 8];
}

BK_INLINE bk_obb bk_mapped_obb(BK_GLOBAL const bk_obb_node *nodes, uint32_t box,
                               const bk_affine *map) {
    BK_GLOBAL const bk_obb_node *node = nodes + box / 8;
    bk_obb made;
    made.centre = bk_mapped_point(map, bk_obb_centre(nodes, box));
    for (int k = 0; k < 3; k++) {
        const bk_vec axis = {node->axis[k][0][box % 8], node->axis[k][1][box % 8],
                             node->axis[k][2][box % 8]};
        made.axis[k] = bk_mapped_direction(map, axis);
        made.radius[k] = node->radius[k][box % 8];
    }
    return made;
}

#endif
