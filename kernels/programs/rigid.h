// Collisions along screw motions.
#ifndef BK_KERNELS_PROGRAMS_RIGID_H
#define BK_KERNELS_PROGRAMS_RIGID_H

#include "../query/rigid.h"

#define BK_RIGID_KERNELS(KERNEL) \
    KERNEL(lay_chords, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(follow_screws, EACH, DOUBLE, BOTH, 16)

#endif
