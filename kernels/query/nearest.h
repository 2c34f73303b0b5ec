// The module of distances and rays; docs/queries.md has the methods.
#ifndef BK_QUERY_NEAREST_H
#define BK_QUERY_NEAREST_H

#include "nearest/batches.h"
#include "nearest/close_pairs.h"
#include "nearest/field.h"
#include "nearest/objects.h"

#define BK_NEAREST_KERNELS(EACH, RANGE, TEAM) \
    EACH(select_object, 8192) \
    EACH(order_points, 4096) \
    EACH(find_closest, 64) \
    EACH(mark_inside, 128) \
    EACH(trace_rays, 128) \
    EACH(approach_object, 256) \
    RANGE(keep_close_pairs, 256) \
    EACH(measure_hits, 512) \
    EACH(sample_field, 1024)

#endif
