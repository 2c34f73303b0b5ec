// The CPU path's search. A device needs it only for fans, slants, crowds and tight budgets.
#ifndef BK_KERNELS_PROGRAMS_BATCHES_H
#define BK_KERNELS_PROGRAMS_BATCHES_H

#include "../detect/build.h"
#include "../detect/fit_oriented.h"
#include "../detect/pair_leaves.h"
#include "../detect/pair_primitives.h"

#define BK_BATCHES_KERNELS(KERNEL) \
    KERNEL(hub_keys, EACH, FLOAT, BOTH, 1024) \
    KERNEL(fit_fan_leaves, EACH, FLOAT, BOTH, 128) \
    KERNEL(fit_fan_level, EACH, FLOAT, BOTH, 256) \
    KERNEL(try_oriented, EACH, FLOAT, BOTH, 64) \
    KERNEL(orient_leaves, EACH, FLOAT, BOTH, 64) \
    KERNEL(orient_level, EACH, FLOAT, BOTH, 64) \
    KERNEL(pair_leaves, RANGE, FLOAT, BOTH, 64) \
    KERNEL(pair_primitives, RANGE, FLOAT, BOTH, 256)

#endif
