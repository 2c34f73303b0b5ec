// Barrier and friction terms.
#ifndef BK_KERNELS_PROGRAMS_TERMS_H
#define BK_KERNELS_PROGRAMS_TERMS_H

#include "../query/terms/barrier_hessian.h"
#include "../query/terms/friction.h"

#define BK_TERMS_KERNELS(KERNEL) \
    KERNEL(widen_paths, EACH, DOUBLE, BOTH, 8192) \
    KERNEL(take_near_pairs, RANGE, DOUBLE, BOTH, 4096) \
    KERNEL(describe_near_pairs, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(measure_barrier, EACH, DOUBLE, BOTH, 512) \
    KERNEL(list_terms, EACH, DOUBLE, BOTH, 512) \
    KERNEL(barrier_hessians, RANGE, DOUBLE, BOTH, 256) \
    KERNEL(measure_friction, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(friction_hessians, EACH, DOUBLE, BOTH, 512) \
    KERNEL(find_row_starts, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(sum_gradients, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(list_entries, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(mark_matrix_blocks, EACH, DOUBLE, BOTH, 16384) \
    KERNEL(sum_matrix_blocks, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(multiply_hessian, EACH, DOUBLE, BOTH, 512)

#endif
