// Distances, depths and meeting pairs of convex shapes.
#ifndef BK_KERNELS_PROGRAMS_CONVEX_H
#define BK_KERNELS_PROGRAMS_CONVEX_H

#include "../query/convex.h"
#include "../query/hull_contact.h"

#define BK_CONVEX_KERNELS(KERNEL) \
    KERNEL(separate_hulls, EACH, DOUBLE, BOTH, 16) \
    KERNEL(pose_hulls, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(join_hull_boxes, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(pair_hulls, RANGE, DOUBLE, BOTH, 32) \
    KERNEL(meet_hulls, EACH, DOUBLE, BOTH, 256)

#endif
