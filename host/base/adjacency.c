#include "adjacency.h"

#include <stdlib.h>

bk_adjacency bk_adjacency_of(const void *source, size_t nodes,
                             void (*add_links)(const void *source, bk_adjacency *graph),
                             const bk_heap *heap, bk_error *error) {
    bk_adjacency graph = {bk_allocate(heap, nodes + 1, sizeof *graph.starts, error), NULL};
    if (!graph.starts) return graph;
    add_links(source, &graph);
    for (size_t n = 0; n < nodes; n++) graph.starts[n + 1] += graph.starts[n];
    graph.items = bk_allocate(heap, graph.starts[nodes], sizeof *graph.items, error);
    if (graph.items) add_links(source, &graph);
    return graph;
}

bk_adjacency bk_arena_adjacency(bk_arena *arena, const void *source, size_t nodes,
                                void (*add_links)(const void *source, bk_adjacency *graph)) {
    const bk_adjacency graph =
        bk_adjacency_of(source, nodes, add_links, &arena->heap, arena->error);
    uint32_t *starts = bk_arena_adopt(arena, graph.starts);
    bk_link *items = bk_arena_adopt(arena, graph.items);
    return (bk_adjacency){starts, starts ? items : NULL};
}

static int compare_links(const void *first, const void *second) {
    const bk_link *a = first, *b = second;
    if (a->first != b->first) return a->first < b->first ? -1 : 1;
    return (a->second > b->second) - (a->second < b->second);
}

void bk_adjacency_sort(bk_adjacency *graph, size_t nodes) {
    bk_link *links = graph->items;
    uint32_t begin = 0, kept = 0;
    for (size_t n = 0; n < nodes; n++) {
        const uint32_t end = graph->starts[n + 1];
        qsort(links + begin, end - begin, sizeof *links, compare_links);
        for (uint32_t k = begin; k < end; k++)
            if (k == begin || compare_links(links + k, links + kept - 1) != 0)
                links[kept++] = links[k];
        graph->starts[n + 1] = kept;
        begin = end;
    }
}

void bk_adjacency_free(const bk_heap *heap, bk_adjacency *graph) {
    bk_free(heap, graph->starts);
    bk_free(heap, graph->items);
}
