// Exact tests of pairs of faces.
#ifndef BK_KERNELS_PROGRAMS_INTERSECTIONS_H
#define BK_KERNELS_PROGRAMS_INTERSECTIONS_H

#include "../query/tangles.h"

#define BK_INTERSECTIONS_KERNELS(KERNEL) \
    KERNEL(intersect_faces, RANGE, DOUBLE, BOTH, 1024) \
    KERNEL(describe_meetings, EACH, DOUBLE, BOTH, 128)

#endif
