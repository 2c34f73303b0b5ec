/// The convex hull of a set of points.
#ifndef BK_SIM_PHYSICS_HULL_H
#define BK_SIM_PHYSICS_HULL_H

#include "host/base/heap.h"
#include "host/base/vector.h"

typedef struct {
    uint32_t (*triangles)[3]; ///< The arena owns them.
    size_t count;
} bk_hull_mesh;

/// Three of the points that span a wide triangle. The first is point 0.
void bk_find_spread(const bk_vec *points, uint32_t count, uint32_t *spread);

/// It is exact for the points as rounded to 2^-18 of their extent, and empty if they lie within
/// `flatness` of a plane. Returns false if memory ran out.
bool bk_hull_of(const bk_vec *points, uint32_t count, double flatness, bk_arena *arena,
                bk_hull_mesh *hull);

#endif
