// Lists of neighbours, built on the host in two passes over the same links.
#ifndef BK_PIPELINE_ADJACENCY_H
#define BK_PIPELINE_ADJACENCY_H

#include "scene.h"

/// A scene's faces and edges in host memory.
typedef struct {
    const bk_primitive *faces, *edges;
    uint32_t face_count, edge_count;
} bk_elements;

/// Node n has items[starts[n]] up to items[starts[n + 1]].
typedef struct {
    uint32_t *starts;
    bk_pair *items;
} bk_adjacency;

/// Empty after a failure, but never NULL. Valid until the next step.
bk_elements bk_elements_of(bk_scene *scene);

/// The index among the edges of one that exists.
uint32_t bk_find_edge(const bk_elements *mesh, uint32_t a, uint32_t b);

bool bk_has_three_corners(const bk_primitive *face);

void bk_link(bk_adjacency *graph, uint32_t node, uint32_t first, uint32_t second);

/// Calls `link` twice, to count its links and to store them. `items` is NULL after a failure.
bk_adjacency bk_adjacency_of(const bk_elements *mesh, size_t nodes,
                             void (*link)(const bk_elements *, bk_adjacency *), bk_engine *engine);

void bk_adjacency_free(const bk_engine *engine, bk_adjacency *graph);

#endif
