#include "bench.h"

#include "host/system/program.h"

#include <inttypes.h>

#define MEBIBYTE (1024.0 * 1024.0)

/// What the first pass over the frames found. The others are only timed.
typedef struct bench_totals {
    size_t vertex_face, edge_edge, colliding_steps, pinched_steps;
    uint64_t digest;
} bench_totals;

typedef struct bench_job {
    job work;
    bk_resolved resolved;
    bench_totals found;
    bench_step *steps;
    timings runs; ///< Pass by pass, until the report sorts them.
    size_t slowest_step, peak_memory;
    double slowest_seconds;
} bench_job;

static bk_status run_step(bench_job *state) {
    job *work = &state->work;
    bk_error *error = &work->call->error;
    if (!work->call->args.given[OPTION_RESOLVE]) return job_detect(work);
    const bk_status status =
        work->queue ? device_queue_resolve(work->queue, work->scene, &work->step.response, error)
                    : bk_step_resolve(work->scene, &work->step, &state->resolved, error);
    return bk_is_resolved(status) ? BK_OK : status;
}

static bk_status note_findings(bench_job *state, size_t step) {
    job *work = &state->work;
    const bk_result *result = bk_scene_result(work->scene);
    bk_outcome outcome;
    if (work->call->args.given[OPTION_RESOLVE]) {
        if (work->queue)
            BK_TRY(device_queue_read(work->queue, &state->resolved, &work->call->error));
        bk_outcome_of_resolve(result, &state->resolved, &outcome);
    } else {
        BK_TRY(job_outcome(work, &outcome));
    }
    bench_totals *found = &state->found;
    found->digest = bk_outcome_digest(&outcome, found->digest);
    found->vertex_face += bk_result_count(result, BK_COUNT_VERTEX_FACE);
    found->edge_edge += bk_result_count(result, BK_COUNT_EDGE_EDGE);
    found->colliding_steps += bk_result_earliest(result) <= 1;
    found->pinched_steps += bk_result_count(result, BK_COUNT_PINCHED) > 0;
    bench_step_count(result, &state->steps[step]);
    return BK_OK;
}

static bk_status measure_step(bench_job *state, size_t step) {
    BK_TRY(run_step(state));
    const bk_result *result = bk_scene_result(state->work.scene);
    state->peak_memory = bk_result_count(result, BK_COUNT_MEMORY);

    double seconds[BK_STAGE_COUNT] = {0};
    job_step_seconds(&state->work, seconds);
    if (seconds[BK_STAGE_TOTAL] > state->slowest_seconds) {
        state->slowest_seconds = seconds[BK_STAGE_TOTAL];
        state->slowest_step = step;
    }
    if (timings_add(&state->runs, seconds)) return BK_OK;
    return BK_NO_MEMORY(&state->work.call->error, NULL);
}

// Each pass over a sequence has a new scene, so that its trees age and are rebuilt as in the
// recorded run. A single step keeps its scene, unless it would start warm from its own answer.
static bk_status replay_passes(bench_job *state) {
    job *work = &state->work;
    const arguments *args = &work->call->args;
    const bool restarts = args->operand_count > 2 || args->given[OPTION_WARM_START];
    for (uint64_t pass = 0; pass < args->repeat; pass++) {
        if (pass > 0 && restarts) BK_TRY(job_restart(work));
        for (size_t step = 0; step + 1 < args->operand_count; step++) {
            if (step > 0) BK_TRY(job_advance(work));
            BK_TRY(measure_step(state, step));
            if (pass == 0) BK_TRY(note_findings(state, step));
        }
    }
    return BK_OK;
}

static const char *mode_of(const arguments *args) {
    if (args->given[OPTION_RESOLVE]) return "resolve";
    return args->given[OPTION_EARLIEST] ? "earliest" : "detect";
}

static bk_status write_files(bench_job *state) {
    invocation *call = state->work.call;
    const arguments *args = &call->args;
    const size_t count = args->operand_count - 1;
    for (size_t step = 0; step < count; step++)
        if (!timings_strided_quantile(&state->runs, step, count, 0.5, state->steps[step].seconds))
            return BK_NO_MEMORY(&call->error, NULL);
    const bench_replay replay = {.steps = state->steps,
                                 .count = count,
                                 .frames = args->operands,
                                 .mode = mode_of(args),
                                 .passes = args->repeat,
                                 .ran = &state->work.ran};
    const char *table = args->given[OPTION_CSV], *plot = args->given[OPTION_PLOT];
    bk_output_file *files[2] = {0};
    bk_status status = table ? bk_output_file_open(table, &files[0], &call->error) : BK_OK;
    if (status == BK_OK && plot) status = bk_output_file_open(plot, &files[1], &call->error);
    if (status == BK_OK && plot) status = bench_plot_write(&replay, plot, files[1], &call->error);
    if (status == BK_OK && table) bench_table_write(&replay, files[0]);
    return close_files(files, 2, status, &call->error);
}

static bk_status report_replay(bench_job *state) {
    invocation *call = state->work.call;
    const arguments *args = &call->args;
    const bench_totals *found = &state->found;
    const size_t steps = args->operand_count - 1;
    summary *ran = &state->work.ran;
    double tail[BK_STAGE_COUNT] = {ran->seconds[BK_STAGE_SETUP]};
    timings_quantile(&state->runs, 0.5, ran->seconds);
    timings_quantile(&state->runs, 0.95, tail);
    if (args->given[OPTION_JSON])
        return report_json(
            call, ran,
            json_pack(
                "{ss sI sI sI sI sI sI sI so sI sI sI sf so}", "mode", mode_of(args), "obstacles",
                (json_int_t)arguments_obstacle_count(args), "steps", (json_int_t)steps, "passes",
                (json_int_t)args->repeat, "colliding_steps", (json_int_t)found->colliding_steps,
                "pinched_steps", (json_int_t)found->pinched_steps, "vertex_face",
                (json_int_t)found->vertex_face, "edge_edge", (json_int_t)found->edge_edge, "digest",
                bk_json_digest(found->digest), "peak_memory", (json_int_t)state->peak_memory,
                "peak_resident_memory", (json_int_t)bk_peak_memory(), "slowest_step",
                (json_int_t)state->slowest_step, "slowest_seconds", state->slowest_seconds,
                "seconds_p95", seconds_json(tail)));

    report_backend(call, ran);
    report_mesh(call, ran);
    if (args->roles.source)
        report_line(call, "obstacles", "%zu, from %s\n", args->roles.obstacle_count,
                    args->roles.source);
    report_line(call, mode_of(args), "steps %zu, colliding %zu, pinched %zu; passes %" PRIu64 "\n",
                steps, found->colliding_steps, found->pinched_steps, args->repeat);
    report_line(call, "digest", "%016" PRIx64 "\n", found->digest);
    report_line(call, "setup", "%.0f ms\n", 1e3 * ran->seconds[BK_STAGE_SETUP]);
    report_stages(call, "median", ran->seconds, "\n");
    report_stages(call, "95th", tail, "\n");
    report_line(call, "slowest", "%.2f ms, to %s\n", 1e3 * state->slowest_seconds,
                args->operands[state->slowest_step + 1]);
    report_line(call, "peak memory", "%.1f MiB working, %.1f MiB in the process\n",
                (double)state->peak_memory / MEBIBYTE, (double)bk_peak_memory() / MEBIBYTE);
    report_kernels(call, ran);
    return BK_OK;
}

static bk_status check_usage(const arguments *args, bk_error *error) {
    if (args->operand_count < 2)
        return BK_BAD_INPUT(error, args->operands[0], "bench needs at least two frames");
    if (args->given[OPTION_RESOLVE])
        return args->given[OPTION_EARLIEST]
                   ? BAD_USAGE(error, "give either --earliest or --resolve")
                   : BK_OK;
    for (int id = FIRST_RESPONSE_OPTION; id <= LAST_RESPONSE_OPTION; id++)
        if (args->given[id]) return BAD_USAGE(error, "--%s needs --resolve", option_table[id].name);
    return BK_OK;
}

bk_status run_bench(invocation *call) {
    BK_TRY(check_usage(&call->args, &call->error));
    const char *plot = call->args.given[OPTION_PLOT];
    const double checked = bk_now();
    if (plot) BK_TRY(bench_plot_check(plot, &call->error));
    call->began += bk_now() - checked; // Starting gnuplot is no part of the setup.
    bench_job state = {0};
    if (!BK_TAKE(&call->memory, state.steps, call->args.operand_count - 1))
        return BK_NO_MEMORY(&call->error, NULL);
    bk_status status = job_open(call, &state.work);
    state.work.ran.seconds[BK_STAGE_SETUP] = bk_now() - call->began;
    if (status == BK_OK) status = replay_passes(&state);
    if (status == BK_OK) status = write_files(&state);
    if (status == BK_OK) status = report_replay(&state);
    timings_free(&state.runs);
    bk_resolved_free(&state.resolved);
    job_close(&state.work);
    return status;
}
