/// Zeroed memory that lasts until the test ends.
#ifndef BUCKRAM_TESTS_SUPPORT_MEMORY_H
#define BUCKRAM_TESTS_SUPPORT_MEMORY_H

#include <stddef.h>

void *test_allocate(size_t count, size_t size);

/// `data` may be NULL if `count` is 0.
void *test_copy(const void *data, size_t count, size_t size);

void test_free_all(void);

#endif
