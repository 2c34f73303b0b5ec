#include "memory.h"

#include <stdlib.h>

union bk_arena_block {
    union bk_arena_block *previous;
    max_align_t alignment;
};

void *bk_arena_take(bk_arena *arena, size_t count, size_t size) {
    union bk_arena_block *block =
        count < SIZE_MAX / 2 / size ? calloc(1, sizeof *block + count * size) : NULL;
    arena->has_failed |= !block;
    if (!block) return NULL;
    block->previous = arena->last;
    arena->last = block;
    return block + 1;
}

void bk_arena_free(bk_arena *arena) {
    while (arena->last) {
        union bk_arena_block *block = arena->last;
        arena->last = block->previous;
        free(block);
    }
}

void *bk_with_room(void *items, size_t *capacity, size_t count, size_t size) {
    if (count <= *capacity || count > SIZE_MAX / 4 / size) return items;
    const size_t room = count + count / 2 + 64;
    void *larger = realloc(items, room * size);
    if (!larger) return items;
    *capacity = room;
    return larger;
}
