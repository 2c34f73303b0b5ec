/// The mock GPU's kernels.
#ifndef BUCKRAM_TESTS_FAULTS_MOCK_KERNELS_H
#define BUCKRAM_TESTS_FAULTS_MOCK_KERNELS_H

#include "host/backend/launch.h"

typedef struct mock_kernel {
    const bk_kernel_info *info; ///< NULL for the kernels of the sort and the scan, which have
    void (*run_tiles)(const struct mock_kernel *, size_t tiles, size_t group_size); ///< this.
    union {
        const bk_buffer *buffer;
        uint32_t word;
        char bytes[128];
    } arguments[BK_MOST_PARAMETERS + 3];
} mock_kernel;

/// Returns false if no entry point has that name.
bool mock_kernel_find(mock_kernel *kernel, const char *name);

void mock_kernel_run(const mock_kernel *kernel, size_t work_items, size_t group_size);

#endif
