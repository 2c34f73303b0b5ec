// Barrier and friction terms.
#ifndef BK_KERNELS_PROGRAMS_TERMS_H
#define BK_KERNELS_PROGRAMS_TERMS_H

#include "../query/terms/barrier_hessian.h"
#include "../query/terms/device_assembly.h"
#include "../query/terms/friction.h"

#define BK_TERMS_KERNELS(KERNEL) \
    KERNEL(widen_paths, EACH, DOUBLE, BOTH, 8192) \
    KERNEL(take_near_pairs, RANGE, DOUBLE, BOTH, 4096) \
    KERNEL(describe_near_pairs, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(measure_barrier, RANGE, DOUBLE, BOTH, 1024) \
    KERNEL(merge_features, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(mark_terms, EACH, DOUBLE, BOTH, 8192) \
    KERNEL(choose_terms, EACH, DOUBLE, BOTH, 16384) \
    KERNEL(list_terms, RANGE, DOUBLE, BOTH, 512) \
    KERNEL(barrier_hessians, RANGE, DOUBLE, BOTH, 256) \
    KERNEL(measure_friction, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(friction_hessians, EACH, DOUBLE, BOTH, 512) \
    KERNEL(find_slot_starts, RANGE, DOUBLE, BOTH, 4096) \
    KERNEL(sum_gradients, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(find_columns, EACH, DOUBLE, CPU, 256) \
    KERNEL(sum_hessians, EACH, DOUBLE, CPU, 128) \
    KERNEL(list_entries, EACH, DOUBLE, DEVICE, 4096) \
    KERNEL(mark_first_entries, EACH, DOUBLE, DEVICE, 16384) \
    KERNEL(find_block_starts, EACH, DOUBLE, DEVICE, 1024) \
    KERNEL(sum_entries, EACH, DOUBLE, DEVICE, 1024) \
    KERNEL(multiply_hessian, EACH, DOUBLE, BOTH, 512) \
    KERNEL(spread_hessians, EACH, DOUBLE, BOTH, 1024)

#endif
