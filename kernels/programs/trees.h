// From a step's positions to its candidates.
#ifndef BK_KERNELS_PROGRAMS_TREES_H
#define BK_KERNELS_PROGRAMS_TREES_H

#include "../detect/build.h"
#include "../detect/refit.h"
#include "../detect/split_runs.h"
#include "../scene/states.h"
#if BK_LANES == 1
#include "../detect/device/descent.h"
#include "../detect/device/fit.h"
#include "../detect/device/split.h"
#endif
#if BK_HAS_DOUBLES
#include "../scene/points.h"
#endif

#define BK_TREES_KERNELS(KERNEL) \
    KERNEL(pack_paths, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(summarise_paths, TEAM, DOUBLE, BOTH, 1) \
    KERNEL(check_welds, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(change_states, EACH, FLOAT, BOTH, 32768) \
    KERNEL(split_vertices, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(morton_keys, EACH, FLOAT, BOTH, 1024) \
    KERNEL(fill_leaves, EACH, FLOAT, BOTH, 2048) \
    KERNEL(find_centres, EACH, FLOAT, CPU, 2048) \
    KERNEL(split_runs, EACH, FLOAT, CPU, 1) \
    KERNEL(refit_leaves, EACH, FLOAT, CPU, 128) \
    KERNEL(refit_level, EACH, FLOAT, CPU, 256) \
    KERNEL(measure_boxes, EACH, FLOAT, CPU, 16) \
    KERNEL(split_tiles, TEAM, FLOAT, DEVICE, 4) \
    KERNEL(fit_subtrees, TEAM, FLOAT, DEVICE, 16) \
    KERNEL(descend_nodes, TEAM, FLOAT, DEVICE, 4) \
    KERNEL(descend_leaves, TEAM, FLOAT, DEVICE, 4)

#endif
