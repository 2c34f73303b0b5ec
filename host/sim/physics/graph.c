#include "graph.h"

static void link_ends(bk_adjacency *links, uint32_t a, uint32_t b, uint32_t wing) {
    if (a == b) return;
    if (wing == a || wing == b) wing = BK_NONE;
    bk_add_link(links, a, b, wing);
    bk_add_link(links, b, a, wing);
}

static void link_edges(const void *source, bk_adjacency *links) {
    const bk_graph_input *mesh = source;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *v = mesh->triangles + 3 * t;
        for (int c = 0; c < 3; c++) link_ends(links, v[c], v[(c + 1) % 3], v[(c + 2) % 3]);
    }
    for (size_t e = 0; e < mesh->edge_count; e++)
        link_ends(links, mesh->edges[2 * e], mesh->edges[2 * e + 1], BK_NONE);
}

/// An edge has a link for each of its faces, and those make one neighbour.
static void merge_links(bk_graph *graph, bk_adjacency *links, uint32_t vertex_count) {
    bk_adjacency_sort(links, vertex_count);
    for (uint32_t v = 0, count = 0; v < vertex_count; v++) {
        for (uint32_t k = links->starts[v]; k < links->starts[v + 1]; k++) {
            const bk_link link = links->items[k];
            if (k == links->starts[v] || link.first != links->items[k - 1].first)
                graph->neighbours[count++] = (bk_neighbour){link.first, {link.second, BK_NONE}};
            else if (graph->neighbours[count - 1].wings[1] == BK_NONE)
                graph->neighbours[count - 1].wings[1] = link.second;
        }
        graph->starts[v + 1] = count;
    }
}

bool bk_graph_build(bk_graph *graph, bk_arena *arena, bk_graph_input mesh) {
    bk_arena scratch = {0};
    bk_adjacency links = bk_arena_adjacency(&scratch, &mesh, mesh.vertex_count, link_edges);
    const bool has_memory = !scratch.has_failed &&
                            BK_TAKE(arena, graph->starts, (size_t)mesh.vertex_count + 1) &&
                            BK_TAKE(arena, graph->neighbours, links.starts[mesh.vertex_count]);
    if (has_memory) merge_links(graph, &links, mesh.vertex_count);
    bk_arena_free(&scratch);
    return has_memory;
}

/// Returns the size of the component.
static uint32_t flood(const bk_graph *graph, uint32_t from, uint32_t label, uint32_t *queue,
                      uint32_t *labels) {
    uint32_t size = 0;
    queue[size++] = from;
    labels[from] = label;
    for (uint32_t next = 0; next < size; next++)
        for (uint32_t k = graph->starts[queue[next]]; k < graph->starts[queue[next] + 1]; k++) {
            const uint32_t v = graph->neighbours[k].vertex;
            if (labels[v] != label) queue[size++] = v;
            labels[v] = label;
        }
    return size;
}

void bk_graph_order(const bk_graph *graph, uint32_t vertex_count, uint32_t *order,
                    uint32_t *components) {
    for (uint32_t v = 0; v < vertex_count; v++) components[v] = BK_NONE;
    for (uint32_t v = 0, listed = 0; v < vertex_count; v++) {
        if (components[v] != BK_NONE) continue;
        uint32_t *component = order + listed;
        const uint32_t size = flood(graph, v, BK_NONE - 1, component, components);
        flood(graph, component[size - 1], v, component, components);
        // Reversed, a tree loses its leaves first, and so factors without fill.
        for (uint32_t k = 0; k < size / 2; k++) {
            const uint32_t swapped = component[k];
            component[k] = component[size - 1 - k];
            component[size - 1 - k] = swapped;
        }
        listed += size;
    }
}
