#include "job.h"

#include <inttypes.h>
#include <stdlib.h>

/// They stay open over all steps, so that a bad later frame leaves no file behind.
typedef struct tables {
    bk_output_file *pairs, *safe_times;
} tables;

static bk_status detect_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    BK_IO_TRY(job_detect(subject));
    job_step_seconds(subject, seconds);
    return BK_OK;
}

static bk_status write_safe_times(const job *work, size_t step, bk_output_file *file) {
    bk_error *error = &work->call->error;
    const size_t count = work->step.start.count;
    double *times = calloc(count, sizeof *times);
    if (!times) return BK_IO_NO_MEMORY(error, NULL);
    const bk_status status =
        bk_result_safe_times(bk_scene_result(work->scene), times, count, error);
    if (status == BK_OK) bk_safe_times_write(file, step, times, count);
    free(times);
    return status;
}

static bk_status write_rows(const job *work, size_t step, tables *out) {
    const char *const *given = work->call->args.given;
    bk_error *error = &work->call->error;
    if (given[OPTION_PAIRS]) {
        if (step == 0) BK_IO_TRY(bk_output_file_open(given[OPTION_PAIRS], &out->pairs, error));
        const bk_pair_rows rows = bk_result_pair_rows(bk_scene_result(work->scene));
        bk_pairs_write(out->pairs, step, &rows, work->step.options.objects);
    }
    if (!given[OPTION_SAFE_TIMES]) return BK_OK;
    if (step == 0)
        BK_IO_TRY(bk_output_file_open(given[OPTION_SAFE_TIMES], &out->safe_times, error));
    return write_safe_times(work, step, out->safe_times);
}

static bk_status report_step(job *work, size_t step) {
    invocation *call = work->call;
    const char *const *frames = call->args.operands + step;
    bk_outcome outcome;
    bk_outcome_of_detect(bk_scene_result(work->scene), &outcome);
    if (call->args.given[OPTION_JSON]) {
        json_t *details = job_result_json(work, &outcome);
        json_object_update_new(details,
                               json_pack("{sI s[oo]}", "step", (json_int_t)step, "frames",
                                         bk_json_text(frames[0]), bk_json_text(frames[1])));
        return report_json(call, &work->ran, details);
    }
    if (step == 0) {
        report_backend(call, work->ran.device);
        report_mesh(call, &work->ran);
    }
    if (call->args.operand_count > 2)
        fprintf(call->report, "\nstep %zu: %s to %s\n", step, frames[0], frames[1]);
    job_report_collisions(work);
    report_line(call, "digest", "%016" PRIx64 "\n", bk_outcome_digest(&outcome, 0));
    report_seconds(call, "time", work->ran.seconds);
    return BK_OK;
}

static bk_status detect_steps(job *work, tables *out) {
    invocation *call = work->call;
    for (size_t step = 0; step + 1 < call->args.operand_count; step++) {
        if (step > 0) {
            call->began = bk_wall_seconds();
            BK_IO_TRY(job_advance(work));
        }
        BK_IO_TRY(run_repeatedly(call, detect_once, work, work->ran.seconds));
        BK_IO_TRY(write_rows(work, step, out));
        BK_IO_TRY(report_step(work, step));
    }
    return BK_OK;
}

bk_status run_detect(invocation *call) {
    if (call->args.given[OPTION_EARLIEST] && call->args.given[OPTION_SAFE_TIMES])
        return BAD_USAGE(&call->error, "--safe-times needs all pairs, which --earliest skips");
    job work;
    tables out = {NULL, NULL};
    bk_status status = job_open(call, &work);
    if (status == BK_OK) status = detect_steps(&work, &out);
    status = bk_output_file_close(out.pairs, status, &call->error);
    status = bk_output_file_close(out.safe_times, status, &call->error);
    job_close(&work);
    return status;
}
