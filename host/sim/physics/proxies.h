/// Distance fields that stand in for rigid obstacles in the search for contacts. Steps are still
/// resolved against the obstacles' meshes.
#ifndef BK_SIM_PHYSICS_PROXIES_H
#define BK_SIM_PHYSICS_PROXIES_H

#include "body.h"
#include "matrix.h"

#include <buckram/query.h>

/// A point and three unit axes.
typedef struct {
    bk_vec origin;
    bk_mat axes;
} bk_rigid_frame;

typedef struct {
    bk_field *field;      ///< Of the obstacle as it stands in frame 0; NULL for most objects.
    uint32_t anchors[3];  ///< Vertices of the body, whose frame follows the obstacle's motion.
    bk_rigid_frame first; ///< That frame, in frame 0.
} bk_proxy;

/// Whether an object's contacts come from a field. Only the default response can use one.
bool bk_wants_proxy(const bk_sim_model *model, uint32_t object);

bk_status bk_proxy_create(bk_proxy *proxy, bk_context *context, const bk_sim_model *model,
                          const bk_body *body, uint32_t object, bk_error *error);

bk_rigid_frame bk_rigid_frame_of(const uint32_t *anchors, const bk_vec *x);

/// The vector that has in frame `to` the coordinates that `v` has in `from`.
static inline bk_vec bk_transfer_vector(const bk_rigid_frame *from, const bk_rigid_frame *to,
                                        bk_vec v) {
    return bk_mat_apply_transposed(&to->axes, bk_mat_apply(&from->axes, v));
}

static inline bk_vec bk_transfer_point(const bk_rigid_frame *from, const bk_rigid_frame *to,
                                       bk_vec point) {
    return bk_vec_add(to->origin, bk_transfer_vector(from, to, bk_vec_sub(point, from->origin)));
}

// hull.c: the convex hull of a set of points.

typedef struct {
    uint32_t (*triangles)[3]; ///< The arena owns them.
    size_t count;
} bk_hull_mesh;

/// Three of the points that span a wide triangle. The first is point 0.
void bk_find_spread(const bk_vec *points, uint32_t count, uint32_t *spread);

/// It is exact for the points as rounded to 2^-18 of their extent, and empty if they lie within
/// `flatness` of a plane. Returns false if memory ran out.
bool bk_hull_of(const bk_vec *points, uint32_t count, double flatness, bk_arena *arena,
                bk_hull_mesh *hull);

#endif
