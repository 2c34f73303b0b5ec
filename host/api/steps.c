// The public calls that take a step of motion.
#include "worlds.h"

#include "host/query/rigid/sweep.h"

bk_status bk_detect(bk_scene *scene, bk_view start, bk_view end, const bk_detect_options *options,
                    bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    if (scene->worlds) return bk_detect_worlds(scene, start, end, options, error);
    bk_begin_call(scene);
    do
        bk_run_detection(&scene->detector, &scene->step,
                         (bk_motion_input){.start = start, .end = end}, options, &scene->result);
    while (bk_retry_call(scene));
    return bk_end_call(scene, error);
}

bk_status bk_resolve(bk_scene *scene, bk_view start, bk_view end, const bk_resolve_options *options,
                     bk_output resolved, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    if (scene->worlds) return bk_resolve_worlds(scene, start, end, options, resolved, error);
    bk_begin_call(scene);
    do
        bk_run_resolution(&(bk_resolution){&scene->responder, &scene->step, &scene->result,
                                           .start = start, .end = end, .positions = resolved},
                          options);
    while (bk_retry_call(scene));
    return bk_end_call(scene, error);
}

bk_status bk_truncate(bk_scene *scene, bk_view start, bk_view end,
                      const bk_truncate_options *options, bk_output truncated, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    if (scene->worlds) return bk_truncate_worlds(scene, start, end, options, truncated, error);
    bk_begin_call(scene);
    do
        bk_run_truncation(&scene->truncator, &scene->step,
                          (bk_motion_input){.start = start, .end = end}, options, truncated,
                          &scene->result);
    while (bk_retry_call(scene));
    return bk_end_call(scene, error);
}

bk_status bk_detect_rigid(bk_scene *scene, const bk_move *moves, size_t move_count,
                          const bk_rigid_options *options, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_call(scene);
    do bk_run_sweep(&scene->detector, moves, move_count, options, &scene->result);
    while (bk_retry_call(scene));
    return bk_end_call(scene, error);
}
