/// Makes allocations fail, and finds leaks. Linking test_allocations sends every call of malloc and
/// its kin, in the test and in the static libraries, through here.
#ifndef BUCKRAM_TESTS_SUPPORT_ALLOCATIONS_H
#define BUCKRAM_TESTS_SUPPORT_ALLOCATIONS_H

#include <buckram/buckram.h>
#include <stdbool.h>

/// Frees all that it has made before it returns.
typedef bk_status allocating_job(void *subject, bk_error *error);

/// Runs the job with its first allocation failing, then its second, and so on until it gets
/// through. Each failure must come back as BK_ERROR_MEMORY, and leave no block and no descriptor.
/// Returns the number of allocations.
size_t fail_each_allocation(allocating_job *job, void *subject);

// Its parts, for a test that goes on using an object after the failure.

/// Lets `spared` allocations succeed, and then one fail.
void fail_allocation_after(size_t spared);

/// Calls off a failure that is still to come. Returns whether it has happened.
bool stop_failing(void);

/// The blocks that were allocated since the first fail_allocation_after, and are not yet freed.
size_t live_allocations(void);
size_t live_bytes(void);

/// The size of the largest block that was ever asked for.
size_t largest_allocation(void);

#endif
