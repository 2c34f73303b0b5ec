// Three-vectors on the host, and the caller's strided arrays of them.
#ifndef BK_BASE_VECTOR_H
#define BK_BASE_VECTOR_H

#include "kernels/math/vector.h"

#include <buckram/buckram.h>

static inline double bk_clamp(double value, double least, double most) {
    return bk_min(bk_max(value, least), most);
}

static inline bk_vec bk_vec_at(const double axes[3]) {
    return bk_vec_of(axes[0], axes[1], axes[2]);
}

static inline double bk_vec_square(bk_vec a) {
    return bk_vec_dot(a, a);
}

static inline double bk_vec_distance(bk_vec a, bk_vec b) {
    return bk_vec_length(bk_vec_sub(a, b));
}

/// Zero for a vector without a direction.
static inline bk_vec bk_vec_unit(bk_vec a) {
    const double length = bk_vec_length(a);
    return bk_vec_scale(a, length > 0 ? 1 / length : 0);
}

/// The part of `a` at right angles to a unit vector.
static inline bk_vec bk_vec_across(bk_vec a, bk_vec unit) {
    return bk_vec_step(a, unit, -bk_vec_dot(a, unit));
}

/// `a`, shortened to the length `most` if it is longer.
static inline bk_vec bk_vec_capped(bk_vec a, double most) {
    const double square = bk_vec_square(a);
    return square > most * most ? bk_vec_scale(a, most / sqrt(square)) : a;
}

static inline size_t bk_point_size(bk_scalar scalar) {
    return scalar == BK_FLOAT ? 3 * sizeof(float) : 3 * sizeof(double);
}

/// The view must have an explicit stride, here and in bk_set_point.
static inline bk_vec bk_point_of(bk_view view, size_t index) {
    const char *bytes = (const char *)view.data + index * view.stride;
    if (view.scalar == BK_FLOAT) {
        float axes[3];
        memcpy(axes, bytes, sizeof axes);
        return bk_vec_of(axes[0], axes[1], axes[2]);
    }
    bk_vec point;
    memcpy(&point, bytes, sizeof point);
    return point;
}

static inline void bk_set_point(bk_output output, size_t index, bk_vec point) {
    char *bytes = (char *)output.data + index * output.stride;
    const float axes[3] = {(float)point.x, (float)point.y, (float)point.z};
    if (output.scalar == BK_DOUBLE) memcpy(bytes, &point, sizeof point);
    else memcpy(bytes, axes, sizeof axes);
}

#endif
