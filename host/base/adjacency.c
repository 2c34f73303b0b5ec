#include "adjacency.h"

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

void bk_adjacency_free(const bk_heap *heap, bk_adjacency *graph) {
    bk_free(heap, graph->starts);
    bk_free(heap, graph->items);
}
