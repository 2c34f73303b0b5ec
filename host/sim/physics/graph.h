/// Which vertices the edges of a mesh join.
#ifndef BK_SIM_PHYSICS_GRAPH_H
#define BK_SIM_PHYSICS_GRAPH_H

#include "memory.h"

#define BK_NO_INDEX UINT32_MAX

typedef struct {
    uint32_t vertex;
    uint32_t wings[2]; ///< The third corners of the edge's first two faces, or BK_NO_INDEX.
} bk_neighbour;

typedef struct {
    uint32_t *starts;
    bk_neighbour *neighbours; ///< Ascending for each vertex.
} bk_graph;

/// Takes three indices a triangle and two an edge. Returns false if memory ran out.
bool bk_graph_build(bk_graph *graph, bk_arena *arena, uint32_t vertex_count,
                    const uint32_t *triangles, uint32_t triangle_count, const uint32_t *edges,
                    uint32_t edge_count);

/// NULL if no edge joins the two.
static inline const bk_neighbour *bk_graph_edge(const bk_graph *graph, uint32_t from, uint32_t to) {
    for (uint32_t k = graph->starts[from]; k < graph->starts[from + 1]; k++)
        if (graph->neighbours[k].vertex == to) return &graph->neighbours[k];
    return NULL;
}

/// Lists the connected pieces one after another, each breadth first from one of its far ends, which
/// gathers a matrix near its diagonal. `pieces` receives a label for each vertex.
void bk_graph_order(const bk_graph *graph, uint32_t vertex_count, uint32_t *order,
                    uint32_t *pieces);

#endif
