// The module of distances and rays; docs/queries.md has the methods.
#ifndef BK_QUERY_NEAREST_H
#define BK_QUERY_NEAREST_H

#include "nearest/batches.h"
#include "nearest/close_pairs.h"
#include "nearest/field.h"
#include "nearest/objects.h"

#define BK_NEAREST_KERNELS(FLOAT, DOUBLE) \
    DOUBLE(EACH, select_object, 8192) \
    DOUBLE(EACH, order_points, 4096) \
    DOUBLE(EACH, find_closest, 64) \
    DOUBLE(EACH, mark_inside, 128) \
    DOUBLE(EACH, trace_rays, 128) \
    DOUBLE(EACH, approach_object, 256) \
    DOUBLE(RANGE, keep_close_pairs, 256) \
    DOUBLE(EACH, measure_hits, 512) \
    DOUBLE(EACH, sample_field, 1024)

#endif
