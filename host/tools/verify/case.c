#include "case.h"

#include "host/system/system.h"

#include <math.h>
#include <stdlib.h>

bk_status bk_run_open(const bk_case *input, bk_context *context, bk_run *run, bk_error *error) {
    *run = (bk_run){.context = context};
    if (input->queries) return BK_OK;
    const bk_step_input *step = &input->step;
    return bk_scene_create(context, step->start, step->triangles, &step->options, &run->scene,
                           error);
}

static void drop_outcome(bk_run *run) {
    run->outcome = (bk_outcome){0};
    bk_answers_free(&run->answers);
    bk_tangles_destroy(run->tangles);
    run->tangles = NULL;
    free(run->outputs);
    run->outputs = NULL;
}

bk_status bk_run_call(const bk_case *input, bk_call *call, bk_run *run, bk_error *error) {
    drop_outcome(run);
    return call(input, run, error);
}

void bk_run_close(bk_run *run) {
    drop_outcome(run);
    bk_resolved_free(&run->resolved);
    bk_scene_destroy(run->scene);
}

void *bk_run_outputs(bk_run *run, size_t size) {
    run->outputs = calloc(1, size);
    return run->outputs;
}

void bk_run_clock_step(bk_run *run) {
    const bk_result *result = bk_scene_result(run->scene);
    // The time of setting up is the scene's so far, and the others are this step's.
    run->seconds[BK_STAGE_SETUP] = bk_result_seconds(result, BK_STAGE_SETUP);
    for (int stage = BK_STAGE_TOTAL; stage < BK_STAGE_COUNT; stage++)
        run->seconds[stage] += bk_result_seconds(result, (bk_stage)stage);
}

void bk_run_clock_since(bk_run *run, bk_stage stage, double began) {
    const double seconds = bk_now() - began;
    run->seconds[stage] += seconds;
    if (stage != BK_STAGE_SETUP) run->seconds[BK_STAGE_TOTAL] += seconds;
}

size_t bk_count_finite(const double *values, size_t count) {
    size_t finite = 0;
    for (size_t i = 0; i < count; i++) finite += !isinf(values[i]);
    return finite;
}
