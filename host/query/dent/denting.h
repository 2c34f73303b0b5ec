// The state of one bk_dent. A round finds the patches in which objects overlap, turns each into
// demands on vertices, and lets each object yield to its demands.
#ifndef BK_QUERY_DENT_DENTING_H
#define BK_QUERY_DENT_DENTING_H

#include "host/query/rigid/objects.h"
#include "lattice.h"

#include <buckram/dent.h>
#include <buckram/repair.h>

typedef struct {
    bk_dent_object settings; ///< With the defaults filled in, and weights that sum to 1.
    const uint32_t *vertices;
    uint32_t vertex_count;
    bk_bounds box;  ///< At rest.
    double size;    ///< Its longest side.
    bool is_closed; ///< And others belong outside it.
    double front;   ///< 1 or -1 if others belong in front or behind; 0 if that depends on them.
} bk_body;

/// Two objects, and the unit direction in which the second leaves the first.
typedef struct {
    uint32_t objects[2];
    bk_vec direction;
    uint32_t index; ///< Its vertices have this label.
} bk_patch;

/// Stages are public calls on the scene. Each forgets the engine's failure, so it is made only
/// while there is none.
typedef struct {
    bk_scene *scene;
    bk_engine *engine;
    double gap;
    bool is_float;
    bk_body *bodies;
    uint32_t *members;       ///< The bodies' vertices.
    bk_primitive *triangles; ///< By the caller's index; a repeated one has BK_NONE as its face.
    bool *is_free;
    bk_vec *places;

    // Each has an entry for every vertex, and serves one stage at a time.
    bk_vec *points, *ends;
    double *values, *spare_values;
    uint32_t *labels, *parents, *indices;
    bk_demand *spare_demands;

    bk_demand *demands;
    size_t demand_count, demand_capacity;
    uint32_t patch_count;
    double seconds[BK_STAGE_COUNT];
} bk_denting;

static inline bk_view bk_vec_view(const bk_vec *points, size_t count) {
    return bk_doubles(points, count, sizeof *points);
}

/// Adds the times of the public call that has just ended.
static inline void bk_charge_stage(bk_denting *d) {
    for (int stage = BK_STAGE_REFIT; stage < BK_STAGE_RESPONSE; stage++)
        d->seconds[stage] += d->scene->result.seconds[stage];
}

/// Twice as long as the triangle is large.
static inline bk_vec bk_area_of(const bk_vec *places, const uint32_t *corners, double scale) {
    return bk_vec_cross(bk_vec_scale(bk_vec_sub(places[corners[1]], places[corners[0]]), scale),
                        bk_vec_scale(bk_vec_sub(places[corners[2]], places[corners[0]]), scale));
}

// bodies.c

/// Checks the settings, and fills in the bodies, their members, the triangles and `is_free`.
void bk_describe_bodies(bk_denting *d, const bk_dent_options *options);

bk_vec bk_centre_of(const bk_body *body, const bk_vec *places);

// patches.c

/// Makes the demands of all patches.
void bk_find_patches(bk_denting *d, const bk_tangles *tangles);

// demands.c

void bk_add_demands(bk_denting *d, const bk_patch *patch);

// yield.c

/// Moves the places, and drops the demands. Unless it `may_turn`, an object deforms instead.
void bk_yield(bk_denting *d, bool may_turn);

#endif
