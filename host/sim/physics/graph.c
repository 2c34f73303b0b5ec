#include "graph.h"

static void link_wedges(const void *source, bk_adjacency *wedges) {
    const bk_graph_input *mesh = source;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int c = 0; c < 3; c++) {
            const uint32_t *v = mesh->triangles + 3 * t, a = v[(c + 1) % 3], b = v[(c + 2) % 3];
            // A face that repeats a corner is an edge.
            if (a != v[c] || b != v[c])
                bk_add_link(wedges, v[c], a == v[c] ? b : a, b == v[c] ? a : b);
        }
    for (size_t k = 0; k < 2 * (size_t)mesh->edge_count; k++)
        if (mesh->edges[k] != mesh->edges[k ^ 1])
            bk_add_link(wedges, mesh->edges[k], mesh->edges[k ^ 1], mesh->edges[k ^ 1]);
}

typedef struct {
    bk_adjacency wedges;
    uint32_t vertex_count;
} wedge_list;

/// Links each vertex to both corners of its wedges, each with the other one.
static void link_corners(const void *source, bk_adjacency *links) {
    const wedge_list *list = source;
    for (uint32_t v = 0; v < list->vertex_count; v++)
        for (uint32_t k = list->wedges.starts[v]; k < list->wedges.starts[v + 1]; k++) {
            const bk_link wedge = list->wedges.items[k];
            bk_add_link(links, v, wedge.first, wedge.second);
            bk_add_link(links, v, wedge.second, wedge.first);
        }
}

static bool build_in(bk_graph *graph, bk_arena *arena, bk_arena *scratch, bk_graph_input mesh) {
    const uint32_t count = mesh.vertex_count;
    wedge_list list = {bk_arena_adjacency(arena, &mesh, count, link_wedges), count};
    if (arena->has_failed) return false;
    bk_adjacency_sort(&list.wedges, count);
    graph->wedge_starts = list.wedges.starts;
    graph->wedges = (bk_pair *)list.wedges.items;
    bk_adjacency links = bk_arena_adjacency(scratch, &list, count, link_corners);
    if (scratch->has_failed || !BK_TAKE(arena, graph->starts, (size_t)count + 1) ||
        !BK_TAKE(arena, graph->neighbours, links.starts[count]))
        return false;
    bk_adjacency_sort(&links, count);
    for (uint32_t v = 0, total = 0; v < count; v++) {
        for (uint32_t k = links.starts[v]; k < links.starts[v + 1]; k++) {
            const bk_link link = links.items[k];
            if (k == links.starts[v] || link.first != links.items[k - 1].first)
                graph->neighbours[total++].vertex = link.first;
            graph->neighbours[total - 1].face_count += link.first != link.second;
        }
        graph->starts[v + 1] = total;
    }
    return true;
}

bool bk_graph_build(bk_graph *graph, bk_arena *arena, bk_graph_input mesh) {
    bk_arena scratch = {0};
    const bool has_memory = build_in(graph, arena, &scratch, mesh);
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
