#include "io/formats.h"
#include "job.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct resolution {
    job work;
    bk_output positions; ///< Of the obstacles too.
} resolution;

static bk_status resolve_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    const resolution *state = subject;
    const job *work = &state->work;
    bk_resolve_options options = BK_RESOLVE_OPTIONS_INIT;
    options.rounds = work->call->args.rounds;
    const bk_status status = bk_resolve(work->scene, work->step.start, work->step.end, &options,
                                        state->positions, &work->call->error);
    job_step_seconds(work, seconds);
    return status;
}

static bk_status write_mesh(const resolution *state) {
    const bk_mesh *mesh = bk_step_reader_mesh(state->work.reader);
    const bk_view own = {state->positions.data, bk_mesh_positions(mesh).count, 0,
                         state->positions.scalar};
    size_t edge_count = 0;
    const uint32_t *edges = bk_mesh_edges(mesh, &edge_count);
    invocation *call = state->work.call;
    return bk_mesh_write(call->args.given[OPTION_OUTPUT], own, bk_mesh_triangles(mesh), edges,
                         edge_count, &call->error);
}

// A resolution keeps no pairs, so they take a detection of their own.
static bk_status write_pairs(job *work, bk_output_file **file) {
    invocation *call = work->call;
    const double began = bk_wall_seconds();
    BK_IO_TRY(job_detect(work));
    BK_IO_TRY(bk_output_file_open(call->args.given[OPTION_PAIRS], file, &call->error));
    const bk_pair_rows rows = bk_result_pair_rows(bk_scene_result(work->scene));
    bk_pairs_write(*file, 0, &rows, work->step.options.objects);
    call->began += bk_wall_seconds() - began; // This is no part of the setup.
    return BK_OK;
}

static json_t *indices_json(const uint32_t *indices, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(list, json_integer(indices[i])) == 0) continue;
        json_decref(list);
        return NULL;
    }
    return list;
}

static json_t *resolution_json(const job *work, const bk_outcome *outcome) {
    const bk_result *result = bk_scene_result(work->scene);
    json_t *details = job_result_json(work, outcome);
    json_t *own = json_pack(
        "{sI sI sI sI sI so so s[]}", "rounds",
        (json_int_t)bk_result_count(result, BK_COUNT_ROUNDS), "zones",
        (json_int_t)bk_result_count(result, BK_COUNT_ZONES), "sweeps",
        (json_int_t)bk_result_count(result, BK_COUNT_SWEEPS), "moved_vertices",
        (json_int_t)bk_result_count(result, BK_COUNT_MOVED), "rigid_vertices",
        (json_int_t)bk_result_count(result, BK_COUNT_RIGID_VERTICES), "touching",
        indices_json(bk_result_touching(result), bk_result_count(result, BK_COUNT_TOUCHING)),
        "pinched",
        indices_json(bk_result_pinched(result), bk_result_count(result, BK_COUNT_PINCHED)),
        "tangled");
    if (json_object_update_new(details, own) == 0) return details;
    json_decref(details);
    return NULL;
}

// Runs of consecutive vertices are printed as ranges, which keeps a whole patch short.
static void report_vertices(const invocation *call, const char *label, const uint32_t *vertices,
                            size_t count) {
    if (count == 0) return;
    report_line(call, label, "%zu %s:", count, count == 1 ? "vertex" : "vertices");
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && vertices[last + 1] == vertices[last] + 1) last++;
        fprintf(call->report, " %u", vertices[first]);
        if (last > first) fprintf(call->report, "-%u", vertices[last]);
    }
    fprintf(call->report, "\n");
}

static bk_status report_resolution(const resolution *state) {
    const job *work = &state->work;
    invocation *call = work->call;
    const bk_result *result = bk_scene_result(work->scene);
    bk_outcome outcome;
    bk_outcome_of_resolve(result, state->positions, &outcome);
    if (call->args.given[OPTION_JSON])
        return report_json(call, &work->ran, resolution_json(work, &outcome));

    report_backend(call, work->ran.device);
    report_mesh(call, &work->ran);
    job_report_collisions(work);
    report_line(call, "solver", "rounds %zu, zones %zu, sweeps %zu\n",
                bk_result_count(result, BK_COUNT_ROUNDS), bk_result_count(result, BK_COUNT_ZONES),
                bk_result_count(result, BK_COUNT_SWEEPS));
    report_line(call, "moved", "%zu vertices, %zu of them by the fail-safe\n",
                bk_result_count(result, BK_COUNT_MOVED),
                bk_result_count(result, BK_COUNT_RIGID_VERTICES));
    report_vertices(call, "touching", bk_result_touching(result),
                    bk_result_count(result, BK_COUNT_TOUCHING));
    report_vertices(call, "pinched", bk_result_pinched(result),
                    bk_result_count(result, BK_COUNT_PINCHED));
    report_line(call, "digest", "%016" PRIx64 "\n", bk_outcome_digest(&outcome, 0));
    report_seconds(call, "time", work->ran.seconds);
    report_line(call, "wrote", "%s\n", call->args.given[OPTION_OUTPUT]);
    return BK_OK;
}

static bk_status resolve_and_write(resolution *state) {
    job *work = &state->work;
    invocation *call = work->call;
    const bk_view end = work->step.end;
    state->positions =
        (bk_output){calloc(end.count, bk_point_size(end.scalar)), end.count, 0, end.scalar};
    if (!state->positions.data) return BK_IO_NO_MEMORY(&call->error, NULL);

    bk_output_file *pairs = NULL;
    if (call->args.given[OPTION_PAIRS]) BK_IO_TRY(write_pairs(work, &pairs));
    const bk_status solved = run_repeatedly(call, resolve_once, state, work->ran.seconds);
    const bk_status written = solved == BK_OK || solved == BK_PINCHED ? write_mesh(state) : solved;
    BK_IO_TRY(bk_output_file_close(pairs, written, &call->error));
    BK_IO_TRY(report_resolution(state));
    return solved;
}

bk_status run_resolve(invocation *call) {
    BK_IO_TRY(bk_mesh_check_output(call->args.given[OPTION_OUTPUT], &call->error));
    resolution state = {0};
    bk_status status = job_open(call, &state.work);
    if (status == BK_OK) status = resolve_and_write(&state);
    free(state.positions.data);
    job_close(&state.work);
    return status;
}
