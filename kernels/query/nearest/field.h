// Sampling an octree of distances. Lengths are in sides of its cube, from its low corner.
#ifndef BK_KERNELS_QUERY_NEAREST_FIELD_H
#define BK_KERNELS_QUERY_NEAREST_FIELD_H

#include "../../scene/types.h"

/// A node holds the first of its eight children, or this bit and its brick.
#define BK_IS_BRICK 0x80000000u

/// The distances at a cell's corners and halfway between them, with x running fastest.
typedef struct {
    float at[27];
} bk_brick;

typedef struct {
    double distance;
    bk_vec gradient;
} bk_field_value;

BK_INLINE double bk_lerp(double from, double to, double share) {
    return from + share * (to - from);
}

/// Between eight values of a brick that lie `step` apart, from `first` on.
BK_INLINE bk_field_value bk_trilinear(BK_GLOBAL const float *first, size_t step, bk_vec share) {
    double along[4], slope[4];
    for (size_t row = 0; row < 4; row++) {
        BK_GLOBAL const float *ends = first + step * (3 * (row % 2) + 9 * (row / 2));
        slope[row] = (double)ends[step] - ends[0];
        along[row] = ends[0] + share.x * slope[row];
    }
    const double front = bk_lerp(along[0], along[1], share.y),
                 back = bk_lerp(along[2], along[3], share.y);
    const bk_field_value value = {bk_lerp(front, back, share.z),
                                  {bk_lerp(bk_lerp(slope[0], slope[1], share.y),
                                           bk_lerp(slope[2], slope[3], share.y), share.z),
                                   bk_lerp(along[1] - along[0], along[3] - along[2], share.z),
                                   back - front}};
    return value;
}

/// Zooms in on the eighth of the unit cube that holds a place, and returns its number.
BK_INLINE uint32_t bk_enter_octant(bk_vec *place) {
    const uint32_t x = place->x >= 0.5, y = place->y >= 0.5, z = place->z >= 0.5;
    *place = bk_vec_sub(bk_vec_scale(*place, 2), bk_vec_of(x, y, z));
    return x + 2 * y + 4 * z;
}

BK_INLINE double bk_clamp_to_side(double value, double most) {
    return bk_min(bk_max(value, 0), most);
}

/// The least distance that is possible `out` from a value on the cube. The way from the mesh to
/// there has gone at least the margin in each of those directions, which gives the cross terms.
BK_INLINE bk_field_value bk_extend_field(bk_field_value value, bk_vec out, bk_vec margins) {
    const double beyond[3] = {out.x, out.y, out.z}, gaps[3] = {margins.x, margins.y, margins.z};
    const bk_vec along = bk_vec_scale(value.gradient, value.distance);
    double square = value.distance * value.distance, slopes[3] = {along.x, along.y, along.z};
    for (int k = 0; k < 3; k++) {
        square += fabs(beyond[k]) * (fabs(beyond[k]) + 2 * gaps[k]);
        if (beyond[k] != 0) slopes[k] = beyond[k] + (beyond[k] > 0 ? gaps[k] : -gaps[k]);
    }
    value.distance = sqrt(square);
    value.gradient = bk_vec_scale(bk_vec_of(slopes[0], slopes[1], slopes[2]),
                                  square > 0 ? 1 / value.distance : 0);
    return value;
}

#define BK_ARGS_sample_field(ARRAY, VALUE) \
    ARRAY(const uint32_t, nodes) \
    ARRAY(const bk_brick, bricks) \
    ARRAY(const bk_vec, points) \
    ARRAY(bk_field_value, values) \
    VALUE(bk_vec, low) \
    VALUE(bk_vec, margins) \
    VALUE(double, side)
BK_KERNEL(sample_field) {
    const bk_vec point = bk_vec_sub(a->points[i], a->low);
    const bk_vec within = {bk_clamp_to_side(point.x, a->side), bk_clamp_to_side(point.y, a->side),
                           bk_clamp_to_side(point.z, a->side)};
    bk_vec place = {within.x / a->side, within.y / a->side, within.z / a->side};
    double cells_along = 2;
    uint32_t node = a->nodes[0];
    for (; !(node & BK_IS_BRICK); node = a->nodes[node + bk_enter_octant(&place)]) cells_along *= 2;
    const uint32_t octant = bk_enter_octant(&place);
    bk_field_value value = bk_trilinear(a->bricks[node ^ BK_IS_BRICK].at + octant % 2 +
                                            3 * (octant / 2 % 2) + 9 * (octant / 4),
                                        1, place);
    value.distance *= a->side;
    value.gradient = bk_vec_scale(value.gradient, cells_along);

    const bk_vec out = bk_vec_sub(point, within);
    a->values[i] = bk_vec_largest(out) > 0 ? bk_extend_field(value, out, a->margins) : value;
}

#endif
