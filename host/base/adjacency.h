// Lists of neighbours, built in two passes over the same links.
#ifndef BK_BASE_ADJACENCY_H
#define BK_BASE_ADJACENCY_H

#include "heap.h"

/// Two words about a neighbour, whose meaning the list's owner chooses.
typedef struct {
    uint32_t first, second;
} bk_link;

/// Node n has items[starts[n]] up to items[starts[n + 1]], in the reverse order of their adding.
typedef struct {
    uint32_t *starts;
    bk_link *items;
} bk_adjacency;

static inline void bk_add_link(bk_adjacency *graph, uint32_t node, uint32_t first,
                               uint32_t second) {
    if (graph->items) graph->items[--graph->starts[node]] = (bk_link){first, second};
    else graph->starts[node]++;
}

/// Calls `add_links` on `source` twice, to count its links and to store them. There must be fewer
/// than 2^32. `items` is NULL after a failure.
bk_adjacency bk_adjacency_of(const void *source, size_t nodes,
                             void (*add_links)(const void *source, bk_adjacency *graph),
                             const bk_heap *heap, bk_error *error);

/// The same, owned by an arena.
bk_adjacency bk_arena_adjacency(bk_arena *arena, const void *source, size_t nodes,
                                void (*add_links)(const void *source, bk_adjacency *graph));

/// Sorts each node's links by `first` and then by `second`, and drops those that repeat.
void bk_adjacency_sort(bk_adjacency *graph, size_t nodes);

void bk_adjacency_free(const bk_heap *heap, bk_adjacency *graph);

#endif
