/// The contexts of the tests in this folder.
#ifndef BUCKRAM_TESTS_EXACT_CONTEXTS_H
#define BUCKRAM_TESTS_EXACT_CONTEXTS_H

#include "checker.h"

/// The running test's checker; the calls below open its contexts.
extern checker test_checker;

/// Judges the CPU path.
void check_cpu(void);

/// Judges OpenCL, built with `kernel_flags`.
void check_opencl(const char *kernel_flags);

/// Judges OpenCL, and holds the CPU path to the same bytes.
void check_both(void);

/// A suite's `.fini`.
void close_contexts(void);

/// Prints the faults, if there are any, and fails the test.
void expect_no_faults(const tally *sum, const char *name);

#endif
