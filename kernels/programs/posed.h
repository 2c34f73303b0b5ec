// Rigid objects at poses.
#ifndef BK_KERNELS_PROGRAMS_POSED_H
#define BK_KERNELS_PROGRAMS_POSED_H

#include "../query/posed/approach.h"
#include "../query/posed/tool_contacts.h"

#define BK_POSED_KERNELS(KERNEL) \
    KERNEL(approach_placed, EACH, DOUBLE, BOTH, 8) \
    KERNEL(touch_tool, EACH, DOUBLE, CPU, 1) \
    KERNEL(sweep_tool, EACH, DOUBLE, CPU, 1)

#endif
