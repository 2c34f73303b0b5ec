/// A context on the mock GPU or the CPU path, with an allocator that keeps books and can fail.
#ifndef BUCKRAM_TESTS_FAULTS_RIG_H
#define BUCKRAM_TESTS_FAULTS_RIG_H

#include "calls.h"
#include "mock_gpu.h"

#include <stdio.h>

typedef struct rig {
    session session;
    const char *cache_directory; ///< NULL: none.
    long allocations, blocks;
    long failing; ///< The number of the allocation that fails; 0: none.
    size_t bytes; ///< In the blocks.
    int warnings; ///< Those that speak of the CPU path or of a self-test.
    char label[128];
} rig;

/// `r` must be zeroed but for its settings, and closed even if this fails.
bk_status rig_try_context(rig *r, bk_backend backend);

/// Makes a context under BK_BACKEND_AUTO give its GPU even the smallest job. Returns it.
bk_context *with_small_jobs(bk_context *context);

/// Opens a context, and a scene that is ready for the call.
void rig_open(rig *r, bk_backend backend, const library_call *call);

/// Asserts that no memory and no handle of the mock GPU is left, and brings a lost one back.
void rig_close(rig *r);

/// What the CPU path gives for the call and for its repeat.
void rig_reference(const library_call *call, uint64_t digests[2]);

#endif
