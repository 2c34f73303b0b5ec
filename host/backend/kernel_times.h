// The time that each kernel took in a call, under BK_CONTEXT_TIME_KERNELS.
#ifndef BK_BACKEND_KERNEL_TIMES_H
#define BK_BACKEND_KERNEL_TIMES_H

#include <buckram/buckram.h>

/// More than there are kernels.
enum { BK_MOST_KERNELS = 192 };

/// In the order of their first launch.
typedef struct {
    size_t count;
    bk_kernel_time rows[BK_MOST_KERNELS];
} bk_kernel_times;

/// `name` is kept.
void bk_add_kernel_time(bk_kernel_times *times, const char *name, double seconds);

#endif
