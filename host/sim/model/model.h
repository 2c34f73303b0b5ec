/// What a scene file describes. It is constant while a simulation runs; units are SI.
#ifndef BK_SIM_MODEL_MODEL_H
#define BK_SIM_MODEL_MODEL_H

#include "host/base/vector.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The values of these enums are in the fingerprint, and never change.

typedef enum bk_sim_kind { BK_SIM_CLOTH, BK_SIM_ROD, BK_SIM_OBSTACLE, BK_SIM_RIGID } bk_sim_kind;

/// Whether an object of this kind has elements that strain.
static inline bool bk_sim_is_elastic(bk_sim_kind kind) {
    return kind == BK_SIM_CLOTH || kind == BK_SIM_ROD;
}

typedef enum bk_sim_response {
    BK_SIM_RESPONSE_DEFAULT,
    BK_SIM_RESPONSE_QP_COLLIDE,
    BK_SIM_RESPONSE_GUARANTEED_SPRINGS,
    BK_SIM_RESPONSE_SEGMENTS,
} bk_sim_response;

/// Where an obstacle's contacts come from.
typedef enum bk_sim_contact_source {
    BK_SIM_CONTACTS_MESH,
    BK_SIM_CONTACTS_FIELD,
    BK_SIM_CONTACTS_HULL,
} bk_sim_contact_source;

/// The numbers that a scene file may give an object; material.c names them and has their defaults.
typedef struct bk_sim_material {
    double thickness;    ///< The whole gap that two such surfaces keep; a rod's is its diameter.
    double friction;     ///< Coulomb's coefficient.
    double density;      ///< kg/m^2 of cloth, kg/m of rod.
    double stretch;      ///< N/m for cloth, N for a rod.
    double shear;        ///< N/m.
    double bending;      ///< N m for cloth, N m^2 for a rod.
    double damping;      ///< Seconds: the viscosity of deformation, as a share of the stiffness.
    double drag;         ///< 1/s: the rate at which the air slows what moves across it.
    double skin_drag;    ///< 1/s: the same for cloth that moves within its own plane.
    double strain_limit; ///< How much longer than at rest an edge may be, such as 0.1; 0: any.
    double mass;         ///< kg of a rigid object, in place of its density; 0: not given.
} bk_sim_material;

/// A key of the scene file, and the double of bk_sim_material at `offset` that it sets.
typedef struct {
    const char *key;
    size_t offset;
    double least, most;
    bool excludes_least;
} bk_sim_material_key;

/// Ends with a NULL key.
extern const bk_sim_material_key bk_sim_material_keys[];

bk_sim_material bk_sim_default_material(bk_sim_kind kind);

/// What gives the threads of cloth their direction.
typedef enum bk_sim_grain {
    BK_SIM_GRAIN_NONE,
    BK_SIM_GRAIN_GRID,    ///< A built-in shape's.
    BK_SIM_GRAIN_TEXTURE, ///< A face without usable coordinates has none.
    BK_SIM_GRAIN_KEY,
} bk_sim_grain;

/// An object's vertices, triangles and edges are ranges of the model's.
typedef struct bk_sim_object {
    bk_sim_kind kind;
    bk_sim_material material;
    bool self_collision;
    bk_sim_contact_source contacts;
    double tolerance; ///< Of its field; 0: the stepper's choice.
    uint32_t first_vertex, vertex_count;
    uint32_t first_triangle, triangle_count;
    uint32_t first_edge, edge_count;
    bk_sim_grain grain;
    bool forgoes_grain; ///< The scene says "none".
    double warp[3];     ///< Of BK_SIM_GRAIN_KEY: a unit vector in the rest shape.
    double (*uv)[3][2]; ///< For each of its triangles, or NULL; NaN where the file has none.
    bool rests_flat;    ///< `uv` is in metres, and is its triangles' rest shape.
} bk_sim_object;

enum { BK_SIM_GROUPS = 16 };

/// What may vary from vertex to vertex.
typedef struct bk_sim_surface {
    double friction;
    uint32_t group;   ///< Below BK_SIM_GROUPS.
    uint32_t ignores; ///< A bit for each group that it passes through.
} bk_sim_surface;

/// The groups that a primitive's corners are in, and those that any of them ignores, as bits.
typedef struct bk_sim_rule {
    uint32_t groups, ignores;
} bk_sim_rule;

static inline bk_sim_rule bk_sim_rule_of(const bk_sim_surface *surface) {
    return (bk_sim_rule){1U << surface->group, surface->ignores};
}

static inline bool bk_sim_rules_collide(bk_sim_rule a, bk_sim_rule b) {
    return !(a.ignores & b.groups) && !(b.ignores & a.groups);
}

/// Joins two vertices, of one object or two, and draws them to within `length` of each other.
typedef struct bk_sim_seam {
    uint32_t vertices[2];
    double length;
    /// Unless `share` is 0, the second end lies that share of the way to the vertex `toward`.
    uint32_t toward;
    double share;
} bk_sim_seam;

typedef struct bk_sim_key {
    double time, translate[3], degrees, scale[3];
} bk_sim_key;

/// Moves prescribed vertices, by key frames or by a sequence of meshes. Where two motions hold a
/// vertex, the later one moves it.
typedef struct bk_sim_motion {
    uint32_t *vertices;
    uint32_t vertex_count;
    double (*poses)[3]; ///< `pose_count` times the places of `vertices`, before the keys act.
    uint32_t pose_count;
    double pose_rate; ///< Poses a second.
    bk_sim_key *keys; ///< At least one; the first is at time 0, and times rise.
    uint32_t key_count;
    double pivot[3], axis[3];
    double spin; ///< Degrees a second.
    bool smooth;
} bk_sim_motion;

typedef struct bk_sim_model {
    uint32_t frames;
    double frame_rate;
    uint32_t substeps; ///< The fewest steps of a frame; 0: the stepper's choice.
    double gravity[3];
    double wind[3];
    bk_sim_response response;
    uint32_t seed; ///< Of the responses that take random samples.

    bk_sim_object *objects;
    uint32_t object_count;

    uint32_t vertex_count, triangle_count, edge_count;
    double (*rest)[3];     ///< The shape without strain.
    double (*start)[3];    ///< Frame 0.
    double (*velocity)[3]; ///< At frame 0.
    double *added_mass;    ///< Weights that hang on each vertex, beside the material's own.
    uint8_t *prescribed;   ///< 1 for the vertices of obstacles, pins and handles.
    bk_sim_surface *surfaces;
    uint32_t (*triangles)[3];
    uint32_t (*edges)[2]; ///< Of rods, and the loose ones of other objects.

    bk_sim_seam *seams;
    uint32_t seam_count;
    bk_sim_seam *former_seams; ///< As they were read when a seam could not repeat a vertex.
    uint32_t former_seam_count;
    bk_sim_motion *motions;
    uint32_t motion_count;
} bk_sim_model;

/// A corner of the object's triangle `index`, which counts from its first, without strain.
static inline bk_vec bk_sim_rest_corner(const bk_sim_model *model, const bk_sim_object *object,
                                        uint32_t index, int corner) {
    if (object->rests_flat)
        return (bk_vec){object->uv[index][corner][0], object->uv[index][corner][1], 0};
    return bk_vec_at(model->rest[model->triangles[object->first_triangle + index][corner]]);
}

/// Writes the place at `seconds` of each prescribed vertex of the model, and leaves the others.
void bk_sim_place_prescribed(const bk_sim_model *model, double seconds, double (*positions)[3]);

#endif
