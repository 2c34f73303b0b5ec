// Rotations as unit quaternions, and rigid placements.
#ifndef BK_KERNELS_MATH_ROTATION_H
#define BK_KERNELS_MATH_ROTATION_H

#include "vector.h"

typedef struct {
    bk_vec axial; ///< The axis times the sine of half the angle,
    double real;  ///< and that half's cosine.
} bk_rotation;

typedef struct {
    bk_vec position;
    bk_rotation rotation;
} bk_placing;

BK_INLINE bk_vec bk_rotate(bk_rotation rotation, bk_vec x) {
    const bk_vec twice = bk_vec_scale(bk_vec_cross(rotation.axial, x), 2);
    return bk_vec_add(x, bk_vec_step(bk_vec_cross(rotation.axial, twice), twice, rotation.real));
}

BK_INLINE bk_rotation bk_reversed(bk_rotation rotation) {
    rotation.axial = bk_vec_scale(rotation.axial, -1);
    return rotation;
}

/// `inner` acts first.
BK_INLINE bk_rotation bk_composed(bk_rotation outer, bk_rotation inner) {
    const bk_vec across = bk_vec_cross(outer.axial, inner.axial);
    const bk_rotation both = {
        bk_vec_step(bk_vec_step(across, inner.axial, outer.real), outer.axial, inner.real),
        outer.real * inner.real - bk_vec_dot(outer.axial, inner.axial)};
    return both;
}

/// From a quaternion of any length. Zero gives no rotation.
BK_INLINE bk_rotation bk_rotation_of(bk_vec axial, double real) {
    const double scale = bk_unit_scale(bk_max(bk_vec_largest(axial), fabs(real)));
    axial = bk_vec_scale(axial, scale);
    real *= scale;
    const double length = sqrt(bk_vec_dot(axial, axial) + real * real);
    bk_rotation rotation = {{0, 0, 0}, 1};
    if (length == 0) return rotation;
    rotation.axial = bk_vec_of(axial.x / length, axial.y / length, axial.z / length);
    rotation.real = real / length;
    return rotation;
}

BK_INLINE bk_vec bk_placed(bk_placing placing, bk_vec x) {
    return bk_vec_add(bk_rotate(placing.rotation, x), placing.position);
}

#endif
