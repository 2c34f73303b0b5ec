/// Seeded single queries on which a device's arithmetic has the most ways to differ.
#ifndef BK_VERIFY_DEGENERATE_H
#define BK_VERIFY_DEGENERATE_H

#include "host/io/results.h"

/// Coplanar, collinear, collapsed, touching and grazing pairs of both kinds, some of them nudged,
/// sheared or far from the origin. The bytes are the same on every platform.
void bk_degenerate_queries(uint64_t seed, bk_query *queries, size_t count);

#endif
