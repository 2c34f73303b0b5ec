// Distances and rays.
#ifndef BK_KERNELS_PROGRAMS_NEAREST_H
#define BK_KERNELS_PROGRAMS_NEAREST_H

#include "../query/nearest/batches.h"
#include "../query/nearest/close_pairs.h"
#include "../query/nearest/depth.h"
#include "../query/nearest/field.h"
#include "../query/nearest/objects.h"
#include "../query/nearest/ray_stream.h"

#define BK_NEAREST_KERNELS(KERNEL) \
    KERNEL(select_object, EACH, DOUBLE, BOTH, 8192) \
    KERNEL(order_points, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(find_closest, EACH, DOUBLE, BOTH, 64) \
    KERNEL(mark_inside, EACH, DOUBLE, BOTH, 128) \
    KERNEL(trace_rays, RANGE, DOUBLE, BOTH, 512) \
    KERNEL(approach_object, EACH, DOUBLE, BOTH, 256) \
    KERNEL(sample_interior, EACH, DOUBLE, BOTH, 128) \
    KERNEL(find_escapes, EACH, DOUBLE, BOTH, 256) \
    KERNEL(keep_close_pairs, RANGE, DOUBLE, BOTH, 256) \
    KERNEL(measure_hits, EACH, DOUBLE, BOTH, 512) \
    KERNEL(sample_field, EACH, DOUBLE, BOTH, 1024)

#endif
