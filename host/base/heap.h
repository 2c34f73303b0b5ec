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

/// Each accepts NULL, and takes only its own kind of block: on Windows the two differ.
void bk_free(const bk_heap *heap, void *memory);
void bk_free_aligned(const bk_heap *heap, void *memory);

/// Blocks that are freed together. Zeroed, it takes them from the C library.
typedef struct {
    bk_heap heap;
    bk_error *error; ///< Records a failure; may be NULL.
    bool has_failed; ///< Sticky, so that one check serves a run of allocations.
    struct bk_arena_page *page;
} bk_arena;

/// As bk_allocate.
void *bk_arena_take(bk_arena *arena, size_t count, size_t size);

#define BK_TAKE(arena, pointer, count) ((pointer) = bk_arena_take(arena, count, sizeof *(pointer)))

/// Takes over a block from the arena's heap, and returns it; or frees it, and returns NULL. A NULL
/// block counts as a failure.
void *bk_arena_adopt(bk_arena *arena, void *block);

void bk_arena_free(bk_arena *arena);

#endif
