#include "compare.h"

#include <string.h>

bk_status bk_sides_open(const bk_context_options *options, bk_context *contexts[BK_SIDE_COUNT],
                        bk_error *error) {
    contexts[BK_SIDE_CPU] = NULL;
    bk_context_options side = *options;
    side.backend = BK_BACKEND_OPENCL;
    side.flags |= BK_CONTEXT_SKIP_SELF_TEST;
    BK_TRY(bk_context_create(&side, &contexts[BK_SIDE_DEVICE], error));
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

static bk_call *const *calls_of(const bk_case *input) {
    static bk_call *const step_calls[] = {bk_call_detect, bk_call_resolve, NULL};
    static bk_call *const pair_calls[] = {bk_call_ccd, NULL};
    return input->script ? input->script : input->queries ? pair_calls : step_calls;
}

// The sides go call by call, because a scene's next call overwrites its result.
static bk_status run_calls(const bk_case *input, bk_run *sides, size_t side_count,
                           bk_verdict *verdict, bk_error *error) {
    for (bk_call *const *next = calls_of(input); *next; next++) {
        for (size_t i = 0; i < side_count; i++) {
            BK_TRY(bk_run_call(input, *next, &sides[i], error));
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
    bk_run sides[BK_SIDE_COUNT] = {0};
    bk_status status = BK_OK;
    for (size_t i = 0; status == BK_OK && i < side_count; i++)
        status = bk_run_open(input, contexts[i], &sides[i], error);
    if (status == BK_OK) status = run_calls(input, sides, side_count, verdict, error);
    verdict->hits = sides[BK_SIDE_CPU].hits;
    for (size_t i = 0; i < side_count; i++) {
        if (input->has_recorded_digest && verdict->digests[i] != input->recorded_digest)
            verdict->matches_record = false;
        memcpy(verdict->seconds[i], sides[i].seconds, sizeof sides[i].seconds);
        bk_run_close(&sides[i]);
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
