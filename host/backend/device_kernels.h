// The host's view of kernels/device/list.h. These kernels are launched with BK_RUN.
#ifndef BK_BACKEND_DEVICE_KERNELS_H
#define BK_BACKEND_DEVICE_KERNELS_H

#include "module.h"

#include "kernels/device/descent.h"
#include "kernels/device/fit.h"
#include "kernels/device/list.h"
#include "kernels/device/scan.h"
#include "kernels/device/sift.h"
#include "kernels/device/solve.h"
#include "kernels/device/sort.h"
#include "kernels/device/split.h"

#define BK_DEVICE_KERNEL(kind, name, task) \
    BK_CALL_TYPE(kind, name, task) \
    extern const bk_kernel_info bk_##name##_kernel;
BK_DEVICE_KERNELS(BK_DEVICE_KERNEL, BK_DEVICE_KERNEL)

/// How many pieces of `size` hold `count` items.
static inline uint32_t bk_tiles(uint64_t count, uint32_t size) {
    return (uint32_t)((count + size - 1) / size);
}

#endif
