// What every call on a scene does before and after its work.
#include "scene.h"

void bk_follow_scene(bk_scene *scene) {
    bk_use_device(scene->topology.context, scene->step.workspace.is_on_device);
    bk_move_to_host(&scene->topology.workspace);
    bk_move_to_host(&scene->detector.workspace);
    if (bk_move_to_host(&scene->responder.workspace)) scene->responder.has_clean_end = false;
    bk_move_to_host(&scene->truncator.workspace);
    bk_move_to_host(&scene->nearest.workspace);
    bk_move_to_host(&scene->posed.workspace);
    if (bk_move_to_host(&scene->barrier.workspace)) bk_reset_terms(&scene->barrier);
    if (bk_move_to_host(&scene->friction.workspace)) bk_reset_terms(&scene->friction);
    // The step goes last, so that a move that runs out of memory is taken up by the next call.
    if (!bk_move_to_host(&scene->step.workspace)) return;
    bk_restore_step(&scene->step);
    bk_reset_detector(&scene->detector);
}

static void begin_attempt(bk_scene *scene) {
    bk_clear_result(&scene->result);
    bk_start_clocks(&scene->topology.context->clocks);
    bk_follow_scene(scene);
    bk_hold_lists(&scene->detector);
}

void bk_begin_call(bk_scene *scene) {
    bk_enter(scene->topology.context);
    scene->topology.context->clocks.seconds[BK_STAGE_SETUP] = scene->setup_seconds;
    scene->is_placed = false;
    begin_attempt(scene);
    if (scene->worlds)
        bk_fail(&scene->topology.engine->error, BK_ERROR_INPUT,
                "this call takes one world at a time; see bk_scene_world");
}

bool bk_retry_call(bk_scene *scene) {
    bk_settle_clocks(scene->topology.context);
    if (!bk_fall_back(scene->topology.context)) return false;
    begin_attempt(scene);
    return true;
}

bk_status bk_end_call(bk_scene *scene, bk_error *error) {
    bk_context *context = scene->topology.context;
    bk_result *result = &scene->result;
    bk_settle_clocks(context);
    const bk_status status = context->engine.error.status;
    if (context->engine.has_backend_failed) bk_reset_detector(&scene->detector);
    memcpy(result->seconds, context->clocks.seconds, sizeof result->seconds);
    if (status != BK_OK && status != BK_PINCHED) bk_clear_result(result);
    result->seconds[BK_STAGE_SETUP] = scene->setup_seconds =
        context->clocks.seconds[BK_STAGE_SETUP];
    result->counts[BK_COUNT_MEMORY] = context->engine.peak;
    // Any other step that they have worked on is closed by now.
    scene->detector.step = scene->responder.step = scene->nearest.step = &scene->step;
    return bk_leave(context, error);
}
