// From candidates to a result's rows.
#ifndef BK_KERNELS_PROGRAMS_HITS_H
#define BK_KERNELS_PROGRAMS_HITS_H

#include "../detect/filter_pairs.h"
#include "../detect/refit.h"
#if BK_LANES == 1
#include "../detect/device/filter_pairs.h"
#endif
#if BK_HAS_DOUBLES
#include "../detect/ccd.h"
#include "../detect/kept.h"
#include "../detect/rows.h"
#if BK_LANES == 1
#include "../detect/device/solve.h"
#endif
#endif

#define BK_HITS_KERNELS(KERNEL) \
    KERNEL(split_pairs, EACH, DOUBLE, BOTH, 256) \
    KERNEL(hit_keys, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(find_first_hits, TEAM, DOUBLE, BOTH, 1) \
    KERNEL(describe_hits, EACH, DOUBLE, BOTH, 512) \
    KERNEL(renew_references, EACH, DOUBLE, CPU, 1024) \
    KERNEL(keep_pairs, EACH, DOUBLE, CPU, 2048) \
    KERNEL(select_pairs, RANGE, DOUBLE, CPU, 2048) \
    KERNEL(filter_pairs, RANGE, FLOAT, CPU, 1024) \
    KERNEL(solve_pairs, RANGE, DOUBLE, CPU, 64) \
    KERNEL(filter_tiles, TEAM, FLOAT, DEVICE, 4) \
    KERNEL(solve_simple_pairs, TEAM, DOUBLE, DEVICE, 4) \
    KERNEL(march_pairs, TEAM, DOUBLE, DEVICE, 4)

#endif
