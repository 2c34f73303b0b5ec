#include "memory.h"

#include <stdlib.h>

static void *adopt(bk_arena *arena, void *block) {
    if (block && bk_array_append(&arena->blocks, &block, 1, sizeof block)) return block;
    free(block);
    arena->has_failed = true;
    return NULL;
}

void *bk_arena_take(bk_arena *arena, size_t count, size_t size) {
    return adopt(arena, bk_allocate(&(bk_heap){0}, count, size, NULL));
}

bk_adjacency bk_arena_adjacency(bk_arena *arena, const void *source, size_t nodes,
                                void (*add_links)(const void *source, bk_adjacency *graph)) {
    const bk_adjacency graph = bk_adjacency_of(source, nodes, add_links, &(bk_heap){0}, NULL);
    return (bk_adjacency){adopt(arena, graph.starts), adopt(arena, graph.items)};
}

void bk_arena_free(bk_arena *arena) {
    for (size_t k = 0; k < arena->blocks.count; k++) free(((void **)arena->blocks.data)[k]);
    free(arena->blocks.data);
    arena->blocks = (bk_array){0};
}
