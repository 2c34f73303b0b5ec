// The public calls of buckram/repair.h and buckram/dent.h.
#include "scene.h"

#include "host/repair/animation/animation.h"
#include "host/repair/dent/denting.h"
#include "host/repair/untangle/untangle.h"

/// Ends the call, and gives `made` to the caller, if it wants it and the call did not fail.
static bk_status hand_over(bk_scene *scene, bk_tangles *made, bk_tangles **tangles,
                           bk_error *error) {
    const bk_status status = bk_end_call(scene, error);
    if (tangles && (status == BK_OK || status == BK_PINCHED)) *tangles = made;
    else bk_tangles_destroy(made);
    return status;
}

bk_status bk_intersect(bk_scene *scene, bk_view positions, const bk_intersect_options *options,
                       bk_tangles **tangles, bk_error *error) {
    if (!tangles) return bk_refuse_null("tangles", error);
    *tangles = NULL;
    if (!scene) return bk_refuse_null("scene", error);
    bk_tangles *made = NULL;
    bk_begin_call(scene);
    do {
        bk_tangles_destroy(made);
        made = bk_run_intersection(&scene->detector, &scene->step, positions, options);
    } while (bk_retry_call(scene));
    return hand_over(scene, made, tangles, error);
}

bk_status bk_untangle(bk_scene *scene, bk_view positions, const bk_untangle_options *options,
                      bk_output untangled, bk_tangles **left, bk_error *error) {
    if (left) *left = NULL;
    if (!scene) return bk_refuse_null("scene", error);
    bk_tangles *made = NULL;
    bk_begin_call(scene);
    do {
        bk_tangles_destroy(made);
        made = bk_run_untangling(&scene->responder, positions, options, untangled);
    } while (bk_retry_call(scene));
    return hand_over(scene, made, left, error);
}

bk_status bk_repair_frame(bk_scene *scene, bk_view frame, const bk_repair_options *options,
                          bk_output repaired, bk_tangles **left, bk_error *error) {
    if (left) *left = NULL;
    if (!scene) return bk_refuse_null("scene", error);
    bk_tangles *made = NULL;
    bk_begin_call(scene);
    do {
        bk_tangles_destroy(made);
        made = bk_run_frame_repair(&scene->responder, &scene->step, frame, options, repaired);
    } while (bk_retry_call(scene));
    return hand_over(scene, made, left, error);
}

bk_status bk_dent(bk_scene *scene, bk_view positions, const bk_dent_options *options,
                  bk_output dented, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_call(scene);
    do bk_run_denting(&scene->nearest, positions, options, dented, &scene->result);
    while (bk_retry_call(scene));
    return bk_end_call(scene, error);
}
