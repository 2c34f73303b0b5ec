// A module is the kernels of one query, which a device builds when it first runs one of them. A
// device without doubles leaves them to the CPU path. The header kernels/query/NAME.h holds the
// bodies, and lists them in BK_NAME_KERNELS(FLOAT, DOUBLE) as kernels/list.h does.
// buckram_module(NAME) in CMake compiles it for both backends.
#ifndef BK_BACKEND_MODULE_H
#define BK_BACKEND_MODULE_H

#include "engine.h"

#define BK_MODULE_KERNEL(kind, name, task) \
    BK_CALL_TYPE(kind, name, task) \
    extern const bk_kernel_info bk_##name##_kernel; \
    bk_task bk_##name##_portable_loop, bk_##name##_avx2_loop;

/// For host code that has included the module's header: declares what BK_RUN needs.
#define BK_DECLARE_MODULE(KERNELS) KERNELS(BK_MODULE_KERNEL, BK_MODULE_KERNEL)

/// BK_LAUNCH, for a kernel of a module.
#define BK_RUN(engine, name, count, ...) \
    bk_launch_kernel(engine, &bk_##name##_kernel, 0, (uint32_t)(count), \
                     &(const bk_##name##_call){__VA_ARGS__})

#endif
