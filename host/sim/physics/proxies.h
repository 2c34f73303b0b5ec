/// Distance fields that stand in for rigid obstacles in the search for contacts. Steps are still
/// certified against the obstacles' meshes.
#ifndef BK_SIM_PHYSICS_PROXIES_H
#define BK_SIM_PHYSICS_PROXIES_H

#include "body.h"

#include <buckram/query.h>

/// A point and three unit axes.
typedef struct {
    v3 origin;
    m3 axes;
} bk_frame;

typedef struct {
    bk_field *field;     ///< Of the obstacle as it stands in frame 0; NULL for most objects.
    uint32_t anchors[3]; ///< Vertices of the body, whose frame follows the obstacle's motion.
    bk_frame first;      ///< That frame, in frame 0.
} bk_proxy;

/// Whether an object's contacts come from a field. Only the default response can use one.
bool bk_wants_proxy(const bk_sim_model *model, uint32_t object);

bk_status bk_proxy_create(bk_proxy *proxy, bk_context *context, const bk_sim_model *model,
                          const bk_body *body, uint32_t object, bk_error *error);

bk_frame bk_frame_of(const uint32_t *anchors, const v3 *x);

/// What a vector in one frame becomes in another.
static inline v3 bk_turned(const bk_frame *from, const bk_frame *to, v3 vector) {
    return m3_apply_transposed(&to->axes, m3_apply(&from->axes, vector));
}

static inline v3 bk_carried(const bk_frame *from, const bk_frame *to, v3 point) {
    return v3_add(to->origin, bk_turned(from, to, v3_sub(point, from->origin)));
}

#endif
