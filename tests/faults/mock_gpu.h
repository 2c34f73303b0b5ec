/// An OpenCL driver that fails on demand. It stands in for the ICD loader, by the linker's --wrap,
/// and has one GPU, whose kernels are C loops over the same bodies. A transfer that does not block
/// takes effect only at the next wait, as it may on a real device.
#ifndef BUCKRAM_TESTS_FAULTS_MOCK_GPU_H
#define BUCKRAM_TESTS_FAULTS_MOCK_GPU_H

#include "host/backend/opencl/loader.h"

/// What a step costs on a real GPU, beside its kernels' work.
typedef struct mock_traffic {
    long launches;
    long stalls; ///< Blocking transfers, and each clFinish that had work to wait for.
    size_t sent, fetched, unpinned; ///< Bytes; the last of both directions, in pageable memory.
    long builds;
} mock_traffic;

typedef struct mock_gpu_state {
    mock_traffic traffic;
    long calls;   ///< So far, but for those that release a handle.
    long waits;   ///< Of those, the ones at which a driver notices that it has lost its device.
    long failing; ///< The number of the one call that fails; 0: none.
    long losing;  ///< The number of the wait from which on the device is lost; 0: none.
    long handles; ///< Created and not released.
    bool counts_every_argument; ///< Else only the first clSetKernelArg of a launch is a call.
    size_t memory;              ///< In bytes; 0: so little that lists are short.
    size_t largest_grant;       ///< A larger buffer is refused for lack of memory; 0: none is.
    long refusals;
    bool lacks_doubles, uses_threads, refuses_pinning, skips_kernels;
    bool miscounts; ///< Its scan does nothing.
    /// If not NULL, fills the loader in place of the mock.
    bool (*open)(bk_loader *cl, bk_error *error);
} mock_gpu_state;

extern mock_gpu_state mock_gpu;

/// The mock's functions, for an `open` that replaces some of them.
bk_loader mock_gpu_loader(void);

/// Answers a clGet*Info call with `size` bytes.
cl_int mock_gpu_answer(const void *value, size_t size, size_t room, void *out, size_t *out_size);

/// The real ICD loader.
bool real_loader_open(bk_loader *cl, bk_error *error) __asm__("__real_bk_loader_open");

#endif
