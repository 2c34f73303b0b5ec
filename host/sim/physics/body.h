/// The model's mesh in the solver's numbering: vertices that coincide are one, and the free ones
/// come first, with neighbours close together.
#ifndef BK_SIM_PHYSICS_BODY_H
#define BK_SIM_PHYSICS_BODY_H

#include "graph.h"
#include "host/sim/model/model.h"

#include <buckram/buckram.h>

typedef struct {
    uint32_t count, free_count; ///< Of vertices.
    uint32_t *of_model;         ///< For each vertex of the model, the body's.
    uint32_t *sources;          ///< For each vertex of the body, the model's that stands for it,
    uint32_t *objects;          ///< its object,
    uint32_t *leaders;          ///< the model's first vertex that is connected to it,
    bk_sim_surface *surfaces;   ///< its friction and group,
    double *thickness;          ///< and its thickness, which is never 0.
    double *masses, *inverse_masses; ///< Lumped. The inverse is 0 for a prescribed vertex.
    bool *is_rigid;   ///< For each vertex. A rigid object is one component, and one chunk.
    double free_mass; ///< The sum over the free vertices.
    double *mean_edges, *sizes; ///< For each object: its mean edge length and its box's diagonal.

    uint32_t (*triangles)[3], (*edges)[2]; ///< The model's, in its order.
    bk_graph graph;

    /// A chunk is a run of free vertices that one thread assembles and factors, and lies within one
    /// component. `chunks` has each free vertex's.
    uint32_t chunk_count, *chunk_starts, *chunks;
    bool *is_large_cloth; ///< For each chunk: it has no rod, and its factors drop much fill.
    uint32_t component_count, *component_starts, *components; ///< Like chunks, the connected ones.
} bk_body;

/// The arena owns the arrays. Returns false if memory ran out.
bool bk_body_build(bk_body *body, bk_arena *arena, const bk_sim_model *model);

/// For each vertex of the model, the one that stands for it: a prescribed one if they include one.
bool bk_find_welds(const bk_sim_model *model, uint32_t *roots);

/// Gives the options the rules of the model's objects, and those of `count` vertices with these
/// surfaces. The arena owns the arrays. Returns false if memory ran out.
bool bk_set_filters(const bk_sim_model *model, const bk_sim_surface *surfaces, uint32_t count,
                    bk_arena *arena, bk_scene_options *options);

/// BK_NONE if all are prescribed.
static inline uint32_t bk_first_free(const bk_body *body, const uint32_t *vertices, int count) {
    for (int k = 0; k < count; k++)
        if (vertices[k] < body->free_count) return vertices[k];
    return BK_NONE;
}

/// Of the free vertices.
double bk_least_thickness(const bk_body *body);

#endif
