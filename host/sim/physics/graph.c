#include "graph.h"

#include <stdlib.h>

/// Counts an edge at both its ends, or stores it there once the array exists.
static void join(bk_graph *graph, uint32_t a, uint32_t b, uint32_t wing) {
    if (a == b) return;
    if (wing == a || wing == b) wing = BK_NO_INDEX;
    const uint32_t ends[2] = {a, b};
    for (int c = 0; c < 2; c++) {
        if (!graph->neighbours) graph->starts[ends[c] + 2]++;
        else
            graph->neighbours[graph->starts[ends[c] + 1]++] =
                (bk_neighbour){ends[1 - c], {wing, BK_NO_INDEX}};
    }
}

static int compare_neighbours(const void *first, const void *second) {
    const bk_neighbour *a = first, *b = second;
    if (a->vertex != b->vertex) return a->vertex < b->vertex ? -1 : 1;
    return (a->wings[0] > b->wings[0]) - (a->wings[0] < b->wings[0]);
}

static void merge_repeats(bk_graph *graph, uint32_t vertex_count) {
    bk_neighbour *all = graph->neighbours;
    for (uint32_t v = 0, begin = 0, kept = 0; v < vertex_count; v++) {
        const uint32_t end = graph->starts[v + 1];
        qsort(all + begin, end - begin, sizeof *all, compare_neighbours);
        for (uint32_t k = begin; k < end; k++) {
            if (kept == graph->starts[v] || all[kept - 1].vertex != all[k].vertex)
                all[kept++] = all[k];
            uint32_t *wings = all[kept - 1].wings;
            if (wings[1] == BK_NO_INDEX && wings[0] != all[k].wings[0]) wings[1] = all[k].wings[0];
        }
        graph->starts[v + 1] = kept;
        begin = end;
    }
}

bool bk_graph_build(bk_graph *graph, bk_arena *arena, uint32_t vertex_count,
                    const uint32_t *triangles, uint32_t triangle_count, const uint32_t *edges,
                    uint32_t edge_count) {
    graph->neighbours = NULL;
    if (6 * (uint64_t)triangle_count + 2 * (uint64_t)edge_count >= UINT32_MAX) return false;
    if (!BK_TAKE(arena, graph->starts, (size_t)vertex_count + 2)) return false;
    for (;;) {
        for (size_t t = 0; t < triangle_count; t++)
            for (int c = 0; c < 3; c++)
                join(graph, triangles[3 * t + c], triangles[3 * t + (c + 1) % 3],
                     triangles[3 * t + (c + 2) % 3]);
        for (size_t e = 0; e < edge_count; e++)
            join(graph, edges[2 * e], edges[2 * e + 1], BK_NO_INDEX);
        if (graph->neighbours) break;
        for (uint32_t v = 0; v < vertex_count; v++) graph->starts[v + 2] += graph->starts[v + 1];
        if (!BK_TAKE(arena, graph->neighbours, graph->starts[vertex_count + 1])) return false;
    }
    merge_repeats(graph, vertex_count);
    return true;
}

/// Returns the size of the piece.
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
                    uint32_t *pieces) {
    for (uint32_t v = 0; v < vertex_count; v++) pieces[v] = BK_NO_INDEX;
    for (uint32_t v = 0, listed = 0; v < vertex_count; v++) {
        if (pieces[v] != BK_NO_INDEX) continue;
        uint32_t *piece = order + listed;
        const uint32_t size = flood(graph, v, BK_NO_INDEX - 1, piece, pieces);
        flood(graph, piece[size - 1], v, piece, pieces);
        // Reversed, a tree loses its leaves first, and so factors without fill.
        for (uint32_t k = 0; k < size / 2; k++) {
            const uint32_t swapped = piece[k];
            piece[k] = piece[size - 1 - k];
            piece[size - 1 - k] = swapped;
        }
        listed += size;
    }
}
