// From a triangle soup to its distinct vertices, faces and edges, in canonical order.
#ifndef BK_PIPELINE_TOPOLOGY_H
#define BK_PIPELINE_TOPOLOGY_H

#include "context.h"

enum { BK_VERTICES, BK_FACES, BK_EDGES, BK_KINDS };

typedef struct {
    bk_primitive *primitives;
    uint32_t starts[BK_KINDS + 1]; ///< Where each kind begins, and where the last ends.
    uint32_t *originals; ///< For each triangle, the first with its corners; NULL if none repeats.
    bool *is_reversed;   ///< Beside `originals`: whether a triangle faces away from that first.
} bk_topology;

/// The vertex that stands for `vertex`; `leaders` is NULL where nothing is welded.
static inline uint32_t bk_leader_of(const uint32_t *leaders, uint32_t vertex) {
    return leaders ? leaders[vertex] : vertex;
}

/// For each record, the index of the first one with the same bytes. `size` is a multiple of 4.
uint32_t *bk_first_equal_records(const void *records, size_t size, size_t count, bk_engine *engine);

/// Indices must be in range. `leaders`, if given, maps each vertex to the one that stands for it.
/// Faces with the same three corners count once. The caller frees the arrays.
bk_topology bk_topology_of(bk_cpu *cpu, uint32_t vertex_count, bk_triangles triangles,
                           const bk_scene_options *options, const uint32_t *leaders,
                           bk_error *error);

#endif
