// Detection, resolution and single pairs.
#include "case.h"

#include "host/system/system.h"

#include <buckram/contact.h>

#include <string.h>

static bk_status detect(const bk_case *input, uint64_t flags, bk_run *run, bk_error *error) {
    const bk_step_input *step = &input->step;
    const bk_detect_options options = {
        .size = sizeof options, .thickness = step->response.thickness, .flags = flags};
    BK_TRY(bk_detect(run->scene, step->start, step->end, &options, error));
    bk_run_clock_step(run);
    run->hits += bk_result_count(bk_scene_result(run->scene), BK_COUNT_PAIRS);
    bk_outcome_of_detect(bk_scene_result(run->scene), &run->outcome);
    return BK_OK;
}

bk_status bk_call_detect(const bk_case *input, bk_run *run, bk_error *error) {
    return detect(input, 0, run, error);
}

bk_status bk_call_detect_earliest(const bk_case *input, bk_run *run, bk_error *error) {
    return detect(input, BK_DETECT_EARLIEST, run, error);
}

bk_status bk_call_resolve(const bk_case *input, bk_run *run, bk_error *error) {
    bk_step_input step = input->step;
    step.response.flags |= BK_RESOLVE_CONTACTS | BK_RESOLVE_PATH;
    const bk_status status = bk_step_resolve(run->scene, &step, &run->resolved, error);
    if (!bk_is_resolved(status)) return status;
    bk_run_clock_step(run);
    bk_outcome_of_resolve(bk_scene_result(run->scene), &run->resolved, &run->outcome);
    return BK_OK;
}

bk_status bk_call_truncate(const bk_case *input, bk_run *run, bk_error *error) {
    const bk_step_input *step = &input->step;
    const size_t count = step->end.count;
    double *truncated = bk_run_outputs(run, count * sizeof(double[3]));
    if (!truncated) return BK_NO_MEMORY(error, NULL);
    const bk_truncate_options options = {sizeof options, step->response.thickness};
    const bk_status status = bk_truncate(run->scene, step->start, step->end, &options,
                                         bk_doubles_out(truncated, count, 0), error);
    if (!bk_is_resolved(status)) return status;
    bk_run_clock_step(run);
    const bk_result *result = bk_scene_result(run->scene);
    run->hits += bk_result_count(result, BK_COUNT_MOVED);
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_RESPONSE, "positions", truncated, count, 3);
    bk_outcome_add_counts(&run->outcome, BK_STAGE_RESPONSE, result, BK_COUNT_PINCHED);
    return BK_OK;
}

bk_status bk_call_ccd(const bk_case *input, bk_run *run, bk_error *error) {
    const double began = bk_now();
    BK_TRY(bk_answers_solve(run->context, input->queries, input->query_count,
                            input->step.response.thickness, &run->answers, error));
    bk_run_clock_since(run, BK_STAGE_CCD, began);
    run->hits += bk_count_finite(run->answers.times, run->answers.count);
    bk_outcome_of_answers(&run->answers, &run->outcome);
    return BK_OK;
}

// The kernel that checks welds shows its result only in the refusal, which names two vertices.
bk_status bk_call_tear_weld(const bk_case *input, bk_run *run, bk_error *error) {
    const bk_step_input *step = &input->step;
    const size_t count = step->end.count;
    struct {
        uint32_t status;
        bk_error refusal;
        double end[][3];
    } *out = bk_run_outputs(run, sizeof *out + count * sizeof out->end[0]);
    if (!out) return BK_NO_MEMORY(error, NULL);
    for (size_t v = 0; v < count; v++) bk_view_point(step->end, v, out->end[v]);
    out->end[step->options.prescribed[0]][0] += 0.1;

    const bk_status status =
        bk_detect(run->scene, step->start, bk_doubles(out->end, count, 0), NULL, &out->refusal);
    if (status != BK_OK && status != BK_ERROR_INPUT)
        return BK_FAIL(error, status, NULL, "%s", out->refusal.message);
    out->status = status;
    bk_outcome_add_words(&run->outcome, BK_STAGE_CCD, "status", &out->status, 1, 1);
    // Its wording may change between versions, so the digest leaves it out.
    bk_outcome_add(&run->outcome,
                   (bk_outcome_array){BK_STAGE_CCD, "message", out->refusal.message,
                                      strlen(out->refusal.message), 1, 1, .is_statistic = true});
    return BK_OK;
}
