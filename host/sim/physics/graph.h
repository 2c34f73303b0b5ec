/// Which vertices the edges of a mesh join.
#ifndef BK_SIM_PHYSICS_GRAPH_H
#define BK_SIM_PHYSICS_GRAPH_H

#include "host/base/adjacency.h"
#include "host/base/array.h"
#include "host/base/vector.h"
#include "kernels/scene/types.h"

typedef struct {
    uint32_t vertex;
    uint32_t face_count; ///< Of the edge that leads to it.
} bk_neighbour;

typedef struct {
    uint32_t *starts;
    bk_neighbour *neighbours; ///< Ascending for each vertex.
    uint32_t *wedge_starts;
    bk_pair *wedges; ///< As in bk_one_rings, and ascending too.
} bk_graph;

/// Three vertex indices a triangle, and two an edge.
typedef struct {
    const uint32_t *triangles, *edges;
    uint32_t vertex_count, triangle_count, edge_count;
} bk_graph_input;

/// The arena owns the arrays. Returns false if memory ran out.
bool bk_graph_build(bk_graph *graph, bk_arena *arena, bk_graph_input mesh);

/// A reverse Cuthill-McKee order, which gathers a matrix near its diagonal: each connected
/// component is searched breadth first from a far end. `components` receives a label for each
/// vertex.
void bk_graph_order(const bk_graph *graph, uint32_t vertex_count, uint32_t *order,
                    uint32_t *components);

#endif
