#include "heap.h"

#include <stdlib.h>
#include <string.h>

enum { RECORD_ALIGNMENT = 16, CACHE_LINE = 64, BLOCKS_A_PAGE = 30 };

struct bk_arena_page {
    struct bk_arena_page *previous;
    size_t count;
    void *blocks[BLOCKS_A_PAGE];
};

static void *checked(void *memory, size_t size, bk_error *error) {
    if (!memory) bk_fail(error, BK_ERROR_MEMORY, "out of memory for %zu bytes", size);
    return memory;
}

void *bk_allocate_aligned(const bk_heap *heap, size_t size, bk_error *error) {
    // Kernels gather from all over their arrays, and small pages would make them wait for the TLB.
    const size_t unit = size < BK_HUGE_PAGE || heap->allocate ? CACHE_LINE : BK_HUGE_PAGE;
    const size_t whole = (size / unit + 1) * unit;
    if (whole < size) return checked(NULL, size, error);
    if (heap->allocate) return checked(heap->allocate(heap->user, whole, unit), size, error);
    return checked(bk_native_allocate(unit, whole, size), size, error);
}

void bk_free_aligned(const bk_heap *heap, void *memory) {
    if (!heap->release) bk_native_free(memory);
    else if (memory) heap->release(heap->user, memory);
}

static bool is_from_calloc(const bk_heap *heap) {
    return !heap->allocate && _Alignof(max_align_t) >= RECORD_ALIGNMENT;
}

void *bk_allocate(const bk_heap *heap, size_t count, size_t size, bk_error *error) {
    if (count > SIZE_MAX / size) return checked(NULL, SIZE_MAX, error);
    if (is_from_calloc(heap)) return checked(calloc(count ? count : 1, size), count * size, error);
    void *memory = bk_allocate_aligned(heap, count * size, error);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void bk_free(const bk_heap *heap, void *memory) {
    if (is_from_calloc(heap)) free(memory);
    else bk_free_aligned(heap, memory);
}

void *bk_arena_adopt(bk_arena *arena, void *block) {
    struct bk_arena_page *page = arena->page;
    if (block && (!page || page->count == BLOCKS_A_PAGE)) {
        page = bk_allocate(&arena->heap, 1, sizeof *page, arena->error);
        if (page) page->previous = arena->page;
    }
    if (!block || !page) {
        bk_free(&arena->heap, block);
        arena->has_failed = true;
        return NULL;
    }
    arena->page = page;
    return page->blocks[page->count++] = block;
}

void *bk_arena_take(bk_arena *arena, size_t count, size_t size) {
    return bk_arena_adopt(arena, bk_allocate(&arena->heap, count, size, arena->error));
}

void bk_arena_free(bk_arena *arena) {
    for (struct bk_arena_page *page; (page = arena->page); bk_free(&arena->heap, page)) {
        while (page->count) bk_free(&arena->heap, page->blocks[--page->count]);
        arena->page = page->previous;
    }
}
