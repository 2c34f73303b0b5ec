// The commands `intersections` and `untangle`.
#include "host/io/formats.h"
#include "job.h"

#include <stdlib.h>

typedef struct repair_job {
    job work;
    bk_output untangled; ///< Zeroed for `intersections`.
    bk_tangles *tangles;
} repair_job;

static bool wants_curves(const repair_job *state) {
    const char *const *given = state->work.call->args.given;
    return given[OPTION_PAIRS] || given[OPTION_CURVES];
}

/// The library's share of the set-up: the scene, its tree, and building a device's module.
static double scene_seconds(const job *work) {
    return bk_result_seconds(bk_scene_result(work->scene), BK_STAGE_SETUP);
}

static bk_status repair_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    repair_job *state = subject;
    const job *work = &state->work;
    const bk_resolve_options *given = &work->step.response;
    const uint64_t flags = wants_curves(state) ? BK_INTERSECT_CURVES : 0;
    const bk_intersect_options finding = {sizeof finding, flags};
    const bk_untangle_options moving = {sizeof moving, given->thickness, given->rounds, flags,
                                        work->call->args.side};
    bk_tangles_destroy(state->tangles);
    bk_error *error = &work->call->error;
    const bk_status status =
        state->untangled.data
            ? bk_untangle(work->scene, work->step.start, &moving, state->untangled, &state->tangles,
                          error)
            : bk_intersect(work->scene, work->step.start, &finding, &state->tangles, error);
    job_step_seconds(work, seconds);
    return status;
}

static bk_status write_mesh(const repair_job *state) {
    const bk_output *all = &state->untangled;
    const bk_mesh_parts parts = bk_mesh_moved(bk_step_reader_mesh(state->work.reader),
                                              (bk_view){all->data, all->count, 0, all->scalar});
    invocation *call = state->work.call;
    return bk_mesh_write_parts(call->args.given[OPTION_OUTPUT], &parts, &call->error);
}

/// The tables stay open until the mesh is written, so that a failure leaves none.
static bk_status write_files(const repair_job *state) {
    const char *const *given = state->work.call->args.given;
    bk_error *error = &state->work.call->error;
    const bk_tangles *t = state->tangles;
    const bk_tangle_rows rows = {bk_tangles_count(t, BK_TANGLE_PAIRS),
                                 bk_tangles_count(t, BK_TANGLE_CURVES),
                                 bk_tangles_pairs(t),
                                 bk_tangles_kinds(t),
                                 bk_tangles_curves(t),
                                 bk_tangles_curve_starts(t),
                                 bk_tangles_segments(t),
                                 bk_tangles_curve_points(t)};
    bk_output_file *pairs = NULL, *curves = NULL;
    bk_status status =
        given[OPTION_PAIRS] ? bk_output_file_open(given[OPTION_PAIRS], &pairs, error) : BK_OK;
    if (status == BK_OK && given[OPTION_CURVES])
        status = bk_output_file_open(given[OPTION_CURVES], &curves, error);
    if (pairs) bk_tangle_pairs_write(pairs, &rows);
    if (curves) bk_tangle_curves_write(curves, &rows);
    bk_output_file *const files[] = {pairs, curves};
    status = finish_files(files, 2, status, error);
    if (status == BK_OK && state->untangled.data) status = write_mesh(state);
    return close_files(files, 2, status, error);
}

static json_t *pairs_json(const bk_tangles *tangles) {
    json_t *list = json_array();
    for (size_t k = 0; list && k < bk_tangles_count(tangles, BK_TANGLE_PAIRS); k++)
        list = bk_json_append(list, indices_json(bk_tangles_pairs(tangles) + 2 * k, 2));
    return list;
}

static json_t *repair_json(const repair_job *state) {
    const bk_tangles *t = state->tangles;
    const json_int_t count = (json_int_t)bk_tangles_count(t, BK_TANGLE_PAIRS);
    const size_t memory = bk_result_count(bk_scene_result(state->work.scene), BK_COUNT_MEMORY);
    const json_int_t curves = (json_int_t)bk_tangles_count(t, BK_TANGLE_CURVES);
    json_t *details =
        json_pack("{sI so sI s{sf}}", "intersections", count, "curves",
                  wants_curves(state) ? json_integer(curves) : json_null(), "peak_memory",
                  (json_int_t)memory, "seconds", "scene", scene_seconds(&state->work));
    if (!state->untangled.data) return details;
    json_t *own = json_pack(
        "{sI sI sI so so}", "found", (json_int_t)bk_tangles_count(t, BK_TANGLE_FOUND), "rounds",
        (json_int_t)bk_tangles_count(t, BK_TANGLE_ROUNDS), "moved_vertices",
        (json_int_t)bk_tangles_count(t, BK_TANGLE_MOVED), "left", pairs_json(t), "touching",
        indices_json(bk_tangles_touching(t), bk_tangles_count(t, BK_TANGLE_TOUCHING)));
    return bk_json_join(details, own);
}

static void report_rest(const invocation *call, const bk_tangles *t) {
    const size_t count = bk_tangles_count(t, BK_TANGLE_PAIRS);
    report_line(call, "moved", "%zu vertices, in %zu rounds\n",
                bk_tangles_count(t, BK_TANGLE_MOVED), bk_tangles_count(t, BK_TANGLE_ROUNDS));
    if (count == 0) report_line(call, "left", "none");
    else report_line(call, "left", "%zu %s:", count, count == 1 ? "pair" : "pairs");
    for (size_t k = 0; k < count; k++)
        fprintf(call->report, " %u,%u", bk_tangles_pairs(t)[2 * k], bk_tangles_pairs(t)[2 * k + 1]);
    fprintf(call->report, "\n");
    report_vertices(call, "touching", bk_tangles_touching(t),
                    bk_tangles_count(t, BK_TANGLE_TOUCHING));
}

static bk_status report_repair(const repair_job *state) {
    const job *work = &state->work;
    invocation *call = work->call;
    if (call->args.given[OPTION_JSON]) return report_json(call, &work->ran, repair_json(state));
    report_backend(call, &work->ran);
    report_mesh(call, &work->ran);
    const size_t found = bk_tangles_count(state->tangles, BK_TANGLE_FOUND);
    report_line(call, "intersect", "%zu %s of triangles\n", found, found == 1 ? "pair" : "pairs");
    if (state->untangled.data) report_rest(call, state->tangles);
    if (wants_curves(state))
        report_line(call, "curves", "%zu\n", bk_tangles_count(state->tangles, BK_TANGLE_CURVES));
    report_seconds(call, "time", work->ran.seconds);
    if (state->untangled.data) report_line(call, "wrote", "%s\n", call->args.given[OPTION_OUTPUT]);
    return BK_OK;
}

static bk_status prepare_output(repair_job *state) {
    const job *work = &state->work;
    bk_error *error = &work->call->error;
    const bk_view start = work->step.start;
    const bk_mesh_parts input = bk_mesh_moved(bk_step_reader_mesh(work->reader), start);
    BK_TRY(bk_mesh_check_parts(work->call->args.given[OPTION_OUTPUT], &input, error));
    state->untangled = (bk_output){calloc(start.count + 1, bk_point_size(start.scalar)),
                                   start.count, 0, start.scalar};
    return state->untangled.data ? BK_OK : BK_NO_MEMORY(error, NULL);
}

static bk_status repair_and_write(repair_job *state) {
    job *work = &state->work;
    if (work->call->args.given[OPTION_OUTPUT]) BK_TRY(prepare_output(state));
    const double before = scene_seconds(work);
    const bk_status status = run_repeatedly(work->call, repair_once, state, work->ran.seconds);
    if (!bk_is_resolved(status)) return status;
    // The tree is built in the first run, as a part of the set-up.
    work->ran.seconds[BK_STAGE_SETUP] += scene_seconds(work) - before;
    BK_TRY(write_files(state));
    BK_TRY(report_repair(state));
    return status;
}

bk_status run_repair(invocation *call) {
    const char *const *given = call->args.given;
    if (given[OPTION_OUTPUT]) BK_TRY(bk_mesh_check_output(given[OPTION_OUTPUT], &call->error));
    repair_job state = {0};
    bk_status status = job_open(call, &state.work);
    if (status == BK_OK) status = repair_and_write(&state);
    bk_tangles_destroy(state.tangles);
    free(state.untangled.data);
    job_close(&state.work);
    return status;
}
