#include "adjacency.h"

bk_elements bk_elements_of(bk_scene *scene) {
    const uint32_t *starts = scene->starts;
    const bk_primitive *all =
        bk_download(scene->engine, &scene->primitives, starts[BK_KINDS] * sizeof *all);
    static const bk_primitive none = {{0, 0, 0}, BK_NONE};
    if (!all) return (bk_elements){&none, &none, 0, 0};
    return (bk_elements){all + starts[BK_FACES], all + starts[BK_EDGES],
                         starts[BK_EDGES] - starts[BK_FACES], starts[BK_KINDS] - starts[BK_EDGES]};
}

uint32_t bk_find_edge(const bk_elements *mesh, uint32_t a, uint32_t b) {
    const uint64_t key = bk_edge_key(a, b);
    uint32_t low = 0, high = mesh->edge_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (bk_edge_key(mesh->edges[middle].corner[0], mesh->edges[middle].corner[1]) < key)
            low = middle + 1;
        else high = middle;
    }
    return low;
}

bool bk_has_three_corners(const bk_primitive *face) {
    const uint32_t *v = face->corner;
    return v[0] != v[1] && v[1] != v[2] && v[2] != v[0];
}

void bk_link(bk_adjacency *graph, uint32_t node, uint32_t first, uint32_t second) {
    if (graph->items) graph->items[--graph->starts[node]] = (bk_pair){first, second};
    else graph->starts[node]++;
}

bk_adjacency bk_adjacency_of(const bk_elements *mesh, size_t nodes,
                             void (*link)(const bk_elements *, bk_adjacency *), bk_engine *engine) {
    bk_adjacency graph = {bk_new(engine, nodes + 1, sizeof(uint32_t)), NULL};
    if (!graph.starts) return graph;
    link(mesh, &graph);
    for (size_t n = 0; n < nodes; n++) graph.starts[n + 1] += graph.starts[n];
    graph.items = bk_new(engine, graph.starts[nodes], sizeof(bk_pair));
    if (graph.items) link(mesh, &graph);
    return graph;
}

void bk_adjacency_free(const bk_engine *engine, bk_adjacency *graph) {
    bk_free(engine->heap, graph->starts);
    bk_free(engine->heap, graph->items);
}
