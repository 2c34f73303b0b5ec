// Three-vectors on the host, and the caller's strided arrays of them.
#ifndef BK_BASE_VECTOR_H
#define BK_BASE_VECTOR_H

#include "kernels/math/vector.h"

#include <buckram/buckram.h>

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
