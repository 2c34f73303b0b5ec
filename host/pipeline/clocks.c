// The stages' clocks. The host does not wait for a device where stages change. It leaves a mark in
// the queue instead, and later gives the stage before a mark the time for which that lagged behind.
#include "scene.h"

static void charge_stage(bk_scene *scene) {
    bk_clocks *clocks = &scene->clocks;
    const double now = bk_now(), seconds = now - clocks->since - scene->engine->build_seconds;
    clocks->setup_seconds += scene->engine->build_seconds;
    scene->engine->build_seconds = 0;
    clocks->since = now;
    if (clocks->stage == BK_STAGE_SETUP || clocks->is_setting_up) {
        clocks->setup_seconds += seconds;
        return;
    }
    scene->result.seconds[clocks->stage] += seconds;
    scene->result.seconds[BK_STAGE_TOTAL] += seconds;
}

void bk_settle_clocks(bk_scene *scene) {
    bk_engine *engine = scene->engine;
    bk_finish(engine);
    charge_stage(scene);
    // The last stage was charged with the wait, so time is handed on from there backwards.
    double *seconds = scene->result.seconds;
    while (scene->clocks.mark_count) {
        const bk_stage_mark mark = scene->clocks.marks[--scene->clocks.mark_count];
        const double lag =
            bk_min(engine->device.methods->take_lag(engine, mark.event), seconds[mark.after]);
        seconds[mark.before] += lag;
        seconds[mark.after] -= lag;
    }
}

static void change_clocks(bk_scene *scene, bk_stage stage) {
    bk_engine *engine = scene->engine;
    bk_clocks *clocks = &scene->clocks;
    if (stage == BK_STAGE_SETUP || clocks->stage == BK_STAGE_SETUP || clocks->is_setting_up ||
        clocks->mark_count == BK_MOST_MARKS) {
        bk_settle_clocks(scene);
        return;
    }
    charge_stage(scene);
    if (stage == clocks->stage || !engine->is_behind || !engine->on.methods->mark) return;
    const bk_stage_mark mark = {engine->on.methods->mark(engine), clocks->stage, stage};
    if (mark.event) clocks->marks[clocks->mark_count++] = mark;
}

void bk_switch_stage(bk_scene *scene, bk_stage stage) {
    change_clocks(scene, stage);
    scene->clocks.stage = stage;
    const bk_context_options *options = &scene->context->options;
    if (!options->progress || !bk_is_ok(scene->engine)) return;
    if (options->progress(options->user, stage, (uint32_t)scene->result.counts[BK_COUNT_ROUNDS]))
        bk_fail(&scene->engine->error, BK_ERROR_CANCELLED,
                "the progress callback cancelled the step");
    fesetenv(FE_DFL_ENV);
}
