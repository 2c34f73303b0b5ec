#include "compare.h"

#include "io/error.h"
#include "sim/clock.h"

#include <math.h>
#include <stdlib.h>

/// One side's way through a case.
typedef struct run {
    bk_context *context;
    bk_scene *scene;
    bk_resolved resolved;
    bk_answers answers;
    bk_outcome outcome; ///< Of the last call.
    size_t hits;
    double *seconds;
} run;

typedef bk_status call(const bk_case *input, run *side, bk_error *error);

bk_status bk_sides_open(const bk_context_options *options, bk_context *contexts[BK_SIDE_COUNT],
                        bk_error *error) {
    contexts[BK_SIDE_CPU] = NULL;
    bk_context_options side = *options;
    side.backend = BK_BACKEND_OPENCL;
    side.flags |= BK_CONTEXT_SKIP_SELF_TEST;
    BK_IO_TRY(bk_context_create(&side, &contexts[BK_SIDE_DEVICE], error));
    side.backend = BK_BACKEND_CPU;
    side.device = 0;
    return bk_context_create(&side, &contexts[BK_SIDE_CPU], error);
}

const char *bk_stage_placement(const bk_device_info *device, bk_stage stage) {
    const bool needs_doubles = stage == BK_STAGE_CCD || stage == BK_STAGE_RESPONSE;
    const bool on_device =
        device->backend == BK_BACKEND_OPENCL && (device->has_doubles || !needs_doubles);
    return on_device ? "opencl" : "cpu";
}

static void add_seconds(run *side, bk_stage first) {
    for (int stage = first; stage < BK_STAGE_COUNT; stage++)
        side->seconds[stage] += bk_result_seconds(bk_scene_result(side->scene), (bk_stage)stage);
}

static bk_status detect(const bk_case *input, run *side, bk_error *error) {
    const bk_step_input *step = &input->step;
    BK_IO_TRY(bk_scene_create(side->context, step->start, step->triangles, &step->options,
                              &side->scene, error));
    bk_detect_options options = BK_DETECT_OPTIONS_INIT;
    options.thickness = step->response.thickness;
    BK_IO_TRY(bk_detect(side->scene, step->start, step->end, &options, error));
    add_seconds(side, BK_STAGE_SETUP);
    side->hits = bk_result_count(bk_scene_result(side->scene), BK_COUNT_PAIRS);
    bk_outcome_of_detect(bk_scene_result(side->scene), &side->outcome);
    return BK_OK;
}

static bk_status resolve(const bk_case *input, run *side, bk_error *error) {
    bk_step_input step = input->step;
    step.response.flags |= BK_RESOLVE_CONTACTS;
    const bk_status status = bk_step_resolve(side->scene, &step, &side->resolved, error);
    if (!bk_is_resolved(status)) return status;
    add_seconds(side, BK_STAGE_TOTAL);
    bk_outcome_of_resolve(bk_scene_result(side->scene), &side->resolved, &side->outcome);
    return BK_OK;
}

static bk_status solve_queries(const bk_case *input, run *side, bk_error *error) {
    const double began = bk_wall_seconds();
    BK_IO_TRY(bk_answers_solve(side->context, input->queries, input->query_count,
                               input->step.response.thickness, &side->answers, error));
    side->seconds[BK_STAGE_TOTAL] = side->seconds[BK_STAGE_CCD] = bk_wall_seconds() - began;
    for (size_t i = 0; i < side->answers.count; i++) side->hits += !isinf(side->answers.times[i]);
    bk_outcome_of_answers(&side->answers, &side->outcome);
    return BK_OK;
}

// The sides go call by call, because a scene's next call overwrites its result.
static bk_status run_calls(const bk_case *input, run *sides, size_t side_count, bk_verdict *verdict,
                           bk_error *error) {
    static call *const step_calls[] = {detect, resolve, NULL};
    static call *const query_calls[] = {solve_queries, NULL};
    for (call *const *next = input->queries ? query_calls : step_calls; *next; next++) {
        for (size_t i = 0; i < side_count; i++) {
            BK_IO_TRY((*next)(input, &sides[i], error));
            verdict->digests[i] = bk_outcome_digest(&sides[i].outcome, verdict->digests[i]);
        }
        if (side_count == BK_SIDE_COUNT && !verdict->difference.array)
            verdict->difference =
                bk_outcome_compare(&sides[BK_SIDE_CPU].outcome, &sides[BK_SIDE_DEVICE].outcome);
    }
    return BK_OK;
}

static bk_status run_case(const bk_case *input, bk_context *const *contexts, size_t side_count,
                          bk_verdict *verdict, bk_error *error) {
    *verdict = (bk_verdict){.matches_record = true};
    run sides[BK_SIDE_COUNT] = {0};
    for (size_t i = 0; i < side_count; i++)
        sides[i] = (run){.context = contexts[i], .seconds = verdict->seconds[i]};
    const bk_status status = run_calls(input, sides, side_count, verdict, error);
    verdict->hits = sides[BK_SIDE_CPU].hits;
    for (size_t i = 0; i < side_count; i++) {
        if (input->has_recorded_digest && verdict->digests[i] != input->recorded_digest)
            verdict->matches_record = false;
        bk_scene_destroy(sides[i].scene);
        bk_resolved_free(&sides[i].resolved);
        bk_answers_free(&sides[i].answers);
    }
    return status;
}

bk_status bk_case_compare(const bk_case *input, bk_context *const contexts[BK_SIDE_COUNT],
                          bk_verdict *verdict, bk_error *error) {
    return run_case(input, contexts, BK_SIDE_COUNT, verdict, error);
}

bk_status bk_case_digest(const bk_case *input, bk_context *context, uint64_t *digest,
                         bk_error *error) {
    bk_verdict verdict;
    const bk_status status = run_case(input, &context, 1, &verdict, error);
    *digest = verdict.digests[0];
    return status;
}
