/// The mock GPU's kernels.
#ifndef BUCKRAM_TESTS_FAULTS_MOCK_KERNELS_H
#define BUCKRAM_TESTS_FAULTS_MOCK_KERNELS_H

#include "host/backend/launch.h"

typedef struct mock_kernel {
    const bk_kernel_info *info;
    union {
        const bk_buffer *buffer;
        uint32_t word;
        char bytes[128];
    } arguments[BK_MOST_PARAMETERS + 3];
} mock_kernel;

/// Returns false if no entry point has that name.
bool mock_kernel_find(mock_kernel *kernel, const char *name);

void mock_kernel_run(const mock_kernel *kernel);

#endif
