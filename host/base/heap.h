// Host memory, from the caller's allocator if it gave one.
#ifndef BK_BASE_HEAP_H
#define BK_BASE_HEAP_H

#include "error.h"

/// Zeroed, it is the C library's.
typedef struct {
    void *(*allocate)(void *user, size_t size, size_t alignment);
    void (*release)(void *user, void *memory);
    void *user;
} bk_heap;

/// Zeroed, and aligned for any of the kernels' records. A failure is recorded in `error`, which may
/// be NULL.
void *bk_allocate(const bk_heap *heap, size_t count, size_t size, bk_error *error);

/// Not zeroed, and aligned to a cache line.
void *bk_allocate_aligned(const bk_heap *heap, size_t size, bk_error *error);

/// Accepts NULL.
void bk_free(const bk_heap *heap, void *memory);

#endif
