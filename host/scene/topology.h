// What stays constant about a mesh: its primitives, masses, objects and rest shape. Every stage
// takes it as const.
#ifndef BK_SCENE_TOPOLOGY_H
#define BK_SCENE_TOPOLOGY_H

#include "host/base/adjacency.h"
#include "host/base/weld.h"
#include "host/context/context.h"
#include "kernels/programs/trees.h"
#include "kernels/scene/union_find.h"

BK_TREES_KERNELS(BK_DECLARE_KERNEL)

/// The kinds of primitive, in their order.
enum { BK_VERTICES, BK_FACES, BK_EDGES, BK_KINDS };

/// The rigid objects.
typedef struct {
    uint32_t count, member_count;
    bk_buffer shapes, members; ///< bk_body_shape and bk_body_member.
    bk_buffer body_of;         ///< For each vertex, its body or BK_NONE,
    bk_buffer inverse_masses;  ///< and the inverse of that body's mass, or of its own.
} bk_bodies;

/// The host can read all its buffers with bk_stored.
typedef struct {
    bk_context *context;
    bk_engine *engine;
    bk_workspace workspace;
    uint32_t vertex_count, triangle_count;
    size_t object_count;
    uint32_t
        starts[BK_KINDS + 1]; ///< Where each kind of primitive begins, and where the last ends.
    bk_buffer primitives;     ///< Distinct ones, as bk_primitive.

    // For each of the caller's triangles. Both are NULL if no triangle repeats.
    uint32_t *originals; ///< The first triangle with the same corners.
    bool *is_reversed;   ///< Whether it faces away from that one.

    // For each vertex. What the caller did not give is NULL or empty.
    bk_vec *rest;
    uint32_t *states;  ///< BK_IS_FREE and BK_IS_GUIDED.
    uint32_t *leaders; ///< The vertex that stands for it, if any are welded.
    uint32_t *objects;
    double *thickness, *friction;
    bk_buffer welds;          ///< The leaders, for kernels.
    bk_buffer inverse_masses; ///< In units of 1 / mass_unit; 0 for a prescribed vertex.
    bk_buffer spacings;       ///< The mean length of its edges at rest.
    bk_buffer rules;          ///< bk_rule: whom it collides with.
    bk_buffer exclusions;     ///< Its group, and the groups that it ignores; see partners.h.
    bk_buffer freedoms;       ///< bk_freedom: the directions in which a guide lets it be corrected.

    bk_bodies bodies;
    double largest_thickness, mass_unit;
} bk_topology;

/// The description must have been checked. The topology must be closed even if this fails.
void bk_open_topology(bk_topology *topology, bk_context *context, bk_view rest,
                      bk_triangles triangles, const bk_scene_options *options, bool warns);

void bk_close_topology(bk_topology *topology);

static inline uint32_t bk_count_of(const bk_topology *topology, int kind) {
    return topology->starts[kind + 1] - topology->starts[kind];
}

static inline uint32_t bk_object_of_vertex(const bk_topology *topology, uint32_t vertex) {
    return topology->objects ? topology->objects[vertex] : 0;
}

/// The vertex that stands for `vertex`; `leaders` is NULL where nothing is welded.
static inline uint32_t bk_leader_of(const uint32_t *leaders, uint32_t vertex) {
    return leaders ? leaders[vertex] : vertex;
}

/// A pair's key is bk_pair_key with this shift.
static inline uint32_t bk_key_shift(const bk_topology *topology) {
    return bk_bit_width(topology->starts[BK_KINDS]);
}

/// The mean length of the edges at rest, or infinity if none has any.
double bk_mean_spacing(const bk_topology *topology);

/// For each vertex, the inverse of the mass that a push on it meets.
static inline const bk_buffer *bk_pushed_masses(const bk_topology *topology) {
    return topology->bodies.count ? &topology->bodies.inverse_masses : &topology->inverse_masses;
}

// bodies.c

/// After the guides. It overwrites the `inverse_masses` of their vertices.
void bk_store_bodies(bk_topology *topology, const bk_scene_options *options,
                     double *inverse_masses);

/// Fails if there are any, for a `job` that moves each vertex by itself.
void bk_refuse_bodies(const bk_topology *topology, const char *job);

/// Gives each one's vertices their mean spacing. Gaps without a thickness follow it, and uneven
/// ones would tilt a stack until it slides apart.
void bk_even_out_over_bodies(const bk_topology *topology, double *spacings);

// description.c

bool bk_check_description(bk_view *rest, bk_triangles triangles, const bk_scene_options *options,
                          bk_error *error);

// filters.c

/// After bk_weld.
void bk_store_filters(bk_topology *topology, const bk_scene_options *options);

/// Whether the scene's rules and exclusions let two primitives be a pair.
bool bk_may_collide(const bk_topology *topology, const bk_primitive *p, const bk_primitive *q);

// welds.c

/// Welds coincident vertices or warns of them. A prescribed one leads those welded to it.
void bk_weld(bk_topology *topology, const bk_scene_options *options, bool warns);

// primitives.c

/// Stores the distinct vertices, faces and edges. Faces with the same three corners count once.
void bk_store_primitives(bk_topology *topology, bk_triangles triangles,
                         const bk_scene_options *options);

/// The faces and edges in host memory.
typedef struct {
    const bk_primitive *faces, *edges;
    uint32_t face_count, edge_count;
} bk_elements;

bk_elements bk_elements_of(const bk_topology *topology);

/// The index among the edges of one that exists.
uint32_t bk_find_edge(const bk_elements *mesh, uint32_t a, uint32_t b);

/// For each edge, whether it is a side of no face. The caller frees it; NULL after a failure.
uint8_t *bk_flag_loose_edges(const bk_topology *topology);

bool bk_has_three_corners(const bk_primitive *face);

#endif
