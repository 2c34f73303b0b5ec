// What the calls on convex shapes share.
#ifndef BK_QUERY_CONVEX_SET_H
#define BK_QUERY_CONVEX_SET_H

#include "host/base/split.h"
#include "host/query/rigid/sweep.h"
#include "kernels/programs/convex.h"

BK_CONVEX_KERNELS(BK_DECLARE_KERNEL)

/// Checks the counts, the points, and each shape but for its pose.
void bk_check_shapes(bk_view *points, const bk_convex *shapes, size_t count, size_t most_shapes,
                     bk_error *error);

/// Fills and uploads `points` with bk_vec, and `hulls` with bk_hull. It checks the poses.
void bk_store_shapes(bk_workspace *workspace, bk_view view, const bk_convex *shapes, size_t count,
                     bk_buffer *points, bk_buffer *hulls);

/// Brings near centres together in every run of 8, 16, 32 and so on. There is at least one.
void bk_order_centres(bk_context *context, bk_indexed_point *centres, uint32_t count);

#endif
