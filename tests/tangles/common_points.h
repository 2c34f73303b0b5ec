/// An exact oracle without orientation tests. The points that two triangles have in common are the
/// solutions of five linear equations in six weights, and it tries every basis of those.
#ifndef BUCKRAM_TESTS_TANGLES_COMMON_POINTS_H
#define BUCKRAM_TESTS_TANGLES_COMMON_POINTS_H

#include "tests/support/mesh.h"

typedef struct common_points {
    vector points[49]; ///< Rounded. They include every corner of the common part.
    size_t count;
    bool intersect; ///< Some point is beyond the shared vertices and edges.
} common_points;

common_points find_common_points(const vector *places, const uint32_t *first,
                                 const uint32_t *second);

#endif
