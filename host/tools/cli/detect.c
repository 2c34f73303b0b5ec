#include "host/io/formats.h"
#include "job.h"

#include <inttypes.h>
#include <stdlib.h>

/// They stay open over all steps, so that a bad later frame leaves no file behind.
typedef struct detect_outputs {
    bk_output_file *pairs, *safe_times;
    bk_sequence *views;
} detect_outputs;

static bk_status detect_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    BK_TRY(job_detect(subject));
    job_step_seconds(subject, seconds);
    return BK_OK;
}

static bk_status write_view(const job *work, size_t step, const double *times,
                            detect_outputs *out) {
    const arguments *args = &work->call->args;
    bk_error *error = &work->call->error;
    const char *path = args->given[OPTION_OUTPUT];
    const bk_step_view view = job_view(work, times);
    if (step == 0 && bk_mesh_format_of(path) == BK_FORMAT_PVD) {
        BK_TRY(bk_sequence_open(path, args->operand_count, args->frame_rate, &out->views, error));
        BK_TRY(bk_detection_write_start(out->views, &view, error));
    }
    return bk_detection_write(path, out->views, &view, error);
}

static bk_status write_times(const job *work, size_t step, const double *times,
                             detect_outputs *out) {
    const char *const *given = work->call->args.given;
    if (given[OPTION_SAFE_TIMES]) {
        if (step == 0)
            BK_TRY(bk_output_file_open(given[OPTION_SAFE_TIMES], &out->safe_times,
                                       &work->call->error));
        bk_safe_times_write(out->safe_times, step, times, work->step.start.count);
    }
    return given[OPTION_OUTPUT] ? write_view(work, step, times, out) : BK_OK;
}

static bk_status write_rows(const job *work, size_t step, detect_outputs *out) {
    const char *const *given = work->call->args.given;
    bk_error *error = &work->call->error;
    if (given[OPTION_PAIRS]) {
        if (step == 0) BK_TRY(bk_output_file_open(given[OPTION_PAIRS], &out->pairs, error));
        const bk_pair_rows rows = bk_result_pair_rows(bk_scene_result(work->scene));
        bk_pairs_write(out->pairs, step, &rows, work->step.options.objects);
    }
    if (!given[OPTION_SAFE_TIMES] && !given[OPTION_OUTPUT]) return BK_OK;
    double *times = NULL;
    bk_status status = job_safe_times(work, &times);
    if (status == BK_OK) status = write_times(work, step, times, out);
    free(times);
    return status;
}

static size_t files_a_step(const arguments *args) {
    return args->given[OPTION_REMESH] ? 2 : 1;
}

static bk_status report_step(job *work, size_t step, const bk_outcome *outcome) {
    invocation *call = work->call;
    const char *const *frames = call->args.operands + step * files_a_step(&call->args);
    if (call->args.given[OPTION_JSON]) {
        json_t *own = json_pack("{sI s[oo]}", "step", (json_int_t)step, "files",
                                bk_json_text(frames[0]), bk_json_text(frames[1]));
        return report_json(call, &work->ran, bk_json_join(own, job_result_json(work, outcome)));
    }
    report_backend(call, &work->ran);
    if (step == 0) report_mesh(call, &work->ran);
    if (call->args.operand_count > 2)
        fprintf(call->report, "\nstep %zu: %s to %s\n", step, frames[0], frames[1]);
    job_report_collisions(work);
    report_line(call, "digest", "%016" PRIx64 "\n", bk_outcome_digest(outcome, 0));
    report_seconds(call, "time", work->ran.seconds);
    report_kernels(call, &work->ran);
    return invocation_flush(call);
}

static bk_status detect_steps(job *work, detect_outputs *out) {
    invocation *call = work->call;
    for (size_t step = 0; step * files_a_step(&call->args) + 1 < call->args.operand_count; step++) {
        if (step > 0) {
            call->began = bk_now();
            BK_TRY(job_advance(work));
        }
        BK_TRY(run_repeatedly(call, detect_once, work, work->ran.seconds));
        bk_outcome outcome;
        BK_TRY(job_outcome(work, &outcome));
        BK_TRY(write_rows(work, step, out));
        BK_TRY(report_step(work, step, &outcome));
    }
    return BK_OK;
}

static bk_status check_view(invocation *call) {
    const char *path = call->args.given[OPTION_OUTPUT];
    if (!path) return BK_OK;
    if (call->args.given[OPTION_EARLIEST])
        return BAD_USAGE(&call->error, "-o needs all pairs, which --earliest skips");
    const bk_mesh_format format = bk_mesh_format_of(path);
    if (format == BK_FORMAT_PVD) return bk_sequence_check(path, &call->error);
    if (format == BK_FORMAT_VTP && call->args.operand_count == 2)
        return bk_output_file_check(path, &call->error);
    return BK_BAD_INPUT(&call->error, path,
                        "detect -o writes .pvd, or .vtp for one step; --pairs writes a table");
}

bk_status run_detect(invocation *call) {
    if (call->args.given[OPTION_REMESH] && call->args.operand_count % 2)
        return BAD_USAGE(&call->error, "--remesh takes two files for each step, but there are %zu",
                         call->args.operand_count);
    if (call->args.given[OPTION_REMESH] && call->args.given[OPTION_OUTPUT])
        return BAD_USAGE(&call->error, "-o needs one topology, so it does not go with --remesh");
    BK_TRY(check_view(call));
    if (call->args.given[OPTION_EARLIEST] && call->args.given[OPTION_SAFE_TIMES])
        return BAD_USAGE(&call->error, "--safe-times needs all pairs, which --earliest skips");
    job work;
    detect_outputs out = {0};
    bk_status status = job_open(call, &work);
    if (status == BK_OK) status = detect_steps(&work, &out);
    bk_output_file *const files[] = {out.pairs, out.safe_times};
    status = finish_files(files, 2, status, &call->error);
    status =
        close_files(files, 2, bk_sequence_close(out.views, status, &call->error), &call->error);
    job_close(&work);
    return status;
}
