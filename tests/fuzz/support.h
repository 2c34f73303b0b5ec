/// What the libFuzzer targets share. They write into the working directory, which run.sh provides.
#ifndef BUCKRAM_TESTS_FUZZ_SUPPORT_H
#define BUCKRAM_TESTS_FUZZ_SUPPORT_H

#include <buckram/buckram.h>
#include <stdbool.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/// Aborts, which the fuzzer reports, unless `holds`.
void require(bool holds, const char *what);

void write_input(const char *path, const uint8_t *data, size_t size);

/// Whether JSON might name a file outside the working directory.
bool may_leave_folder(const uint8_t *data, size_t size);

/// Whether the call succeeded. A failure must be a refusal, in one line.
bool accepted(bk_status status, bk_error *error);

#endif
