// Convex hulls, for other queries.
#ifndef BK_QUERY_CONVEX_CONVEX_H
#define BK_QUERY_CONVEX_CONVEX_H

#include "host/backend/engine.h"
#include "kernels/math/vector.h"

/// bk_convex_distances within a call, for the hulls of the first `counts[0]` points and of the next
/// `counts[1]`.
double bk_hull_distance(bk_engine *engine, const bk_vec *points, const uint32_t *counts,
                        bk_vec *normal);

#endif
