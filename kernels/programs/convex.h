// Distances and depths of convex shapes.
#ifndef BK_KERNELS_PROGRAMS_CONVEX_H
#define BK_KERNELS_PROGRAMS_CONVEX_H

#include "../query/convex.h"

#define BK_CONVEX_KERNELS(KERNEL) KERNEL(separate_hulls, EACH, DOUBLE, BOTH, 16)

#endif
