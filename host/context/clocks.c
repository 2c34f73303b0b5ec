// The stages' clocks. The host does not wait for a device where stages change. It leaves a mark in
// the queue instead, and later gives the stage before a mark the time for which that lagged behind.
#include "context.h"

void bk_start_clocks(bk_clocks *clocks) {
    *clocks = (bk_clocks){.seconds[BK_STAGE_SETUP] = clocks->seconds[BK_STAGE_SETUP],
                          .stage = BK_STAGE_REFIT,
                          .since = bk_now()};
}

static void charge_stage(bk_context *context) {
    bk_clocks *clocks = &context->clocks;
    const double now = bk_now(), seconds = now - clocks->since - context->engine.build_seconds;
    clocks->seconds[BK_STAGE_SETUP] += context->engine.build_seconds;
    context->engine.build_seconds = 0;
    clocks->since = now;
    if (clocks->stage == BK_STAGE_SETUP || clocks->is_setting_up) {
        clocks->seconds[BK_STAGE_SETUP] += seconds;
        return;
    }
    clocks->seconds[clocks->stage] += seconds;
    clocks->seconds[BK_STAGE_TOTAL] += seconds;
}

void bk_settle_clocks(bk_context *context) {
    bk_engine *engine = &context->engine;
    bk_finish(engine);
    charge_stage(context);
    // The last stage was charged with the wait, so time is handed on from there backwards.
    double *seconds = context->clocks.seconds;
    while (context->clocks.mark_count) {
        const bk_stage_mark mark = context->clocks.marks[--context->clocks.mark_count];
        const double lag =
            bk_min(engine->device.methods->take_lag(engine, mark.event), seconds[mark.after]);
        seconds[mark.before] += lag;
        seconds[mark.after] -= lag;
    }
}

static void change_clocks(bk_context *context, bk_stage stage) {
    bk_engine *engine = &context->engine;
    bk_clocks *clocks = &context->clocks;
    if (stage == BK_STAGE_SETUP || clocks->stage == BK_STAGE_SETUP || clocks->is_setting_up ||
        clocks->mark_count == BK_MOST_MARKS) {
        bk_settle_clocks(context);
        return;
    }
    charge_stage(context);
    if (stage == clocks->stage || !engine->is_behind || !engine->on.methods->mark) return;
    const bk_stage_mark mark = {engine->on.methods->mark(engine), clocks->stage, stage};
    if (mark.event) clocks->marks[clocks->mark_count++] = mark;
}

void bk_switch_stage(bk_context *context, bk_stage stage) {
    change_clocks(context, stage);
    context->clocks.stage = stage;
    const bk_context_options *options = &context->options;
    if (!options->progress || !bk_is_ok(&context->engine)) return;
    if (options->progress(options->user, stage, context->clocks.round))
        bk_fail(&context->engine.error, BK_ERROR_CANCELLED,
                "the progress callback cancelled the step");
    bk_set_default_modes();
}
