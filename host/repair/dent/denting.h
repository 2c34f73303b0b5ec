// The state of one bk_dent. A round finds the patches in which objects overlap, turns each into
// demands, which are inequality constraints on vertices' moves, and deforms each object to meet
// them.
#ifndef BK_REPAIR_DENT_DENTING_H
#define BK_REPAIR_DENT_DENTING_H

#include "host/query/intersections/tangles.h"
#include "host/query/nearest/nearest.h"

#include <buckram/dent.h>

typedef struct {
    bk_dent_object settings; ///< With the defaults filled in, and weights that sum to 1.
    const uint32_t *vertices;
    uint32_t vertex_count;
    bk_bounds box;  ///< At rest.
    double size;    ///< Its longest side.
    bool is_closed; ///< And others belong outside it.
    double front;   ///< 1 or -1 if others belong in front or behind; 0 if that depends on them.
} bk_dented_body;

/// Asks that a vertex move by at least `depth` along a unit direction.
typedef struct {
    bk_vec direction;
    double depth;
    uint32_t vertex, patch;
} bk_demand;

/// Two objects, and the unit direction in which the second leaves the first.
typedef struct {
    uint32_t objects[2];
    bk_vec direction;
    uint32_t index; ///< Its vertices have this label.
} bk_patch;

typedef struct {
    const bk_topology *topology;
    bk_engine *engine;
    bk_detector *detector;
    bk_nearest *nearest;
    bk_step step;            ///< Sees only pairs of two objects.
    bk_result hits;          ///< Of the last detection.
    double gap;              ///< To leave between objects; 0 for the default.
    bool is_float;           ///< The output is.
    bk_dented_body *bodies;  ///< For each object.
    uint32_t *members;       ///< The bodies' vertices.
    bk_primitive *triangles; ///< By the caller's index; a repeated one has BK_NONE as its face.
    bool *is_free;           ///< For each vertex: it is not prescribed.
    bk_vec *places;          ///< The present positions.

    // Scratch, with an entry for every vertex.
    bk_vec *points, *ends; ///< Points to query, the ends of a rewound step, or displacements.
    double *values, *spare_values; ///< Signed distances, depths, or weights.
    uint32_t *labels;              ///< Each vertex's patch, or BK_NONE.
    uint32_t *parents, *indices;   ///< A union-find over the contours, and a list of vertices.
    bk_demand *spare_demands;

    bk_demand *demands; ///< Of the present round, as are the patches.
    size_t demand_count, demand_capacity;
    uint32_t patch_count;
} bk_denting;

static inline bk_view bk_vec_view(const bk_vec *points, size_t count) {
    return bk_doubles(points, count, sizeof *points);
}

/// The work of bk_dent.
void bk_run_denting(bk_nearest *nearest, bk_view positions, const bk_dent_options *options,
                    bk_output dented, bk_result *result);

/// Twice as long as the triangle is large.
static inline bk_vec bk_area_of(const bk_vec *places, const uint32_t *corners, double scale) {
    return bk_vec_cross(bk_vec_scale(bk_vec_sub(places[corners[1]], places[corners[0]]), scale),
                        bk_vec_scale(bk_vec_sub(places[corners[2]], places[corners[0]]), scale));
}

// bodies.c

/// Checks the settings, and fills in the bodies, their members, the triangles and `is_free`.
void bk_describe_bodies(bk_denting *d, const bk_dent_options *options);

bk_vec bk_centre_of(const bk_dented_body *body, const bk_vec *places);

// patches.c

/// Makes the demands of all patches.
void bk_find_patches(bk_denting *d, const bk_tangles *tangles);

// demands.c

void bk_add_demands(bk_denting *d, const bk_patch *patch);

// lattice.c. One level of an object's hierarchy is a cubic B-spline field of displacements over its
// rest shape.

/// Holds only the block of control points that its demands reach; all others are zero.
typedef struct {
    bk_vec origin;
    double inverse_cell;
    int first[3], counts[3]; ///< Of that block, along each axis.
    bk_vec *controls;        ///< The caller frees them. NULL, for a zero field, after a failure.
} bk_lattice;

/// Fits the field of least control displacements that meets the demands, of which there is at least
/// one. It meets them in full where their directions agree. The deepest should come first.
bk_lattice bk_fit_lattice(const bk_topology *topology, bk_bounds box, uint32_t level,
                          const bk_demand *demands, size_t count);

bk_vec bk_lattice_at(const bk_lattice *lattice, bk_vec rest);

// yield.c

/// Moves the places, and drops the demands. Unless it `may_turn`, an object deforms instead.
void bk_meet_demands(bk_denting *d, bool may_turn);

#endif
