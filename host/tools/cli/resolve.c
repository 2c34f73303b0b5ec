#include "host/io/formats.h"
#include "leg_files.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct resolve_job {
    job work;
    bk_resolved resolved;
    double *times; ///< Each vertex's time of impact in the input, if OUT is a .vtp.
    /// Indexed by option. They stay open until the mesh is written, so that a failure leaves none.
    bk_output_file *tables[OPTION_COUNT];
    leg_files legs;
} resolve_job;

static const char *ending_name(const bk_result *result) {
    static const char *const names[] = {[BK_ENDED_UNCHANGED] = "unchanged",
                                        [BK_ENDED_BY_SOLVER] = "solver",
                                        [BK_ENDED_BY_FAIL_SAFE] = "fail-safe"};
    return names[bk_result_ending(result)];
}

static bk_status resolve_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    resolve_job *state = subject;
    const job *work = &state->work;
    const bk_status status =
        bk_step_resolve(work->scene, &work->step, &state->resolved, &work->call->error);
    job_step_seconds(work, seconds);
    return status;
}

static bk_status write_mesh(const resolve_job *state) {
    const bk_output *all = &state->resolved.positions;
    bk_step_view view = job_view(&state->work, state->times);
    view.resolved = (bk_view){all->data, all->count, 0, all->scalar};
    view.zones = bk_result_zones(bk_scene_result(state->work.scene));
    invocation *call = state->work.call;
    const char *path = call->args.given[OPTION_OUTPUT];
    // An OBJ output copies its mesh's text, and T1 must not lose its own to T0's.
    if (is_same_file(path, call->args.operands[1]))
        view.mesh = bk_step_reader_end_mesh(state->work.reader);
    return bk_resolution_write(path, &view, &call->error);
}

// A resolution keeps no pairs, so they and their times take a detection of their own.
static bk_status record_input(resolve_job *state) {
    job *work = &state->work;
    invocation *call = work->call;
    const char *pairs = call->args.given[OPTION_PAIRS];
    const bool shows_times = bk_mesh_format_of(call->args.given[OPTION_OUTPUT]) == BK_FORMAT_VTP;
    if (!pairs && !shows_times) return BK_OK;
    const double began = bk_now();
    BK_TRY(job_detect(work));
    if (shows_times) BK_TRY(job_safe_times(work, &state->times));
    if (pairs) {
        BK_TRY(bk_output_file_open(pairs, &state->tables[OPTION_PAIRS], &call->error));
        const bk_pair_rows rows = bk_result_pair_rows(bk_scene_result(work->scene));
        bk_pairs_write(state->tables[OPTION_PAIRS], 0, &rows, work->step.options.objects);
    }
    call->began += bk_now() - began; // This is no part of the setup.
    return BK_OK;
}

static bk_status write_response_tables(resolve_job *state) {
    const job *work = &state->work;
    const char *const *given = work->call->args.given;
    bk_output_file **tables = state->tables;
    const bk_result *result = bk_scene_result(work->scene);
    const bk_pair_rows contacts = bk_result_pair_rows(result);
    const size_t own_count = bk_mesh_positions(bk_step_reader_mesh(work->reader)).count;
    for (int id = OPTION_VELOCITIES; id <= OPTION_ZONES; id++) {
        if (!given[id]) continue;
        BK_TRY(bk_output_file_open(given[id], &tables[id], &work->call->error));
        if (id == OPTION_VELOCITIES)
            bk_velocities_write(tables[id], state->resolved.velocities.data, own_count);
        if (id == OPTION_CONTACTS)
            bk_contacts_write(tables[id], &contacts, work->step.options.objects);
        if (id == OPTION_ZONES) bk_zones_write(tables[id], bk_result_zones(result), own_count);
    }
    return BK_OK;
}

static json_t *quality_json(const bk_result *result) {
    return json_pack(
        "{sI so so so}", "legs", (json_int_t)bk_result_count(result, BK_COUNT_LEGS),
        "largest_correction", finite_json(bk_result_quality(result, BK_QUALITY_LARGEST_CORRECTION)),
        "largest_stretch", finite_json(bk_result_quality(result, BK_QUALITY_LARGEST_STRETCH)),
        "least_gap", finite_json(bk_result_quality(result, BK_QUALITY_LEAST_GAP)));
}

static json_t *resolution_json(const job *work, const bk_outcome *outcome) {
    const bk_result *result = bk_scene_result(work->scene);
    json_t *own = json_pack(
        "{ss sI sI sI sI sI sI so so so}", "ending", ending_name(result), "rounds",
        (json_int_t)bk_result_count(result, BK_COUNT_ROUNDS), "zones",
        (json_int_t)bk_result_count(result, BK_COUNT_ZONES), "sweeps",
        (json_int_t)bk_result_count(result, BK_COUNT_SWEEPS), "moved_vertices",
        (json_int_t)bk_result_count(result, BK_COUNT_MOVED), "rigid_vertices",
        (json_int_t)bk_result_count(result, BK_COUNT_RIGID_VERTICES), "stayed_vertices",
        (json_int_t)bk_result_count(result, BK_COUNT_STAYED), "touching",
        indices_json(bk_result_touching(result), bk_result_count(result, BK_COUNT_TOUCHING)),
        "pinched",
        indices_json(bk_result_pinched(result), bk_result_count(result, BK_COUNT_PINCHED)),
        "tangled",
        indices_json(bk_result_tangled(result), bk_result_count(result, BK_COUNT_TANGLED)));
    return bk_json_join(bk_json_join(job_result_json(work, outcome), own), quality_json(result));
}

static void report_quality(const invocation *call, const bk_result *result) {
    report_line(call, "legs", "%zu\n", bk_result_count(result, BK_COUNT_LEGS));
    report_line(call, "quality", "largest correction %.4g, largest stretch %.4g",
                bk_result_quality(result, BK_QUALITY_LARGEST_CORRECTION),
                bk_result_quality(result, BK_QUALITY_LARGEST_STRETCH));
    const double least_gap = bk_result_quality(result, BK_QUALITY_LEAST_GAP);
    if (!isnan(least_gap)) fprintf(call->report, ", least gap %.4g of what is due", least_gap);
    fprintf(call->report, "\n");
}

static void report_tangle(const invocation *call, const bk_result *result) {
    const size_t count = bk_result_count(result, BK_COUNT_TANGLED);
    report_vertices(call, "tangled", bk_result_tangled(result), count);
    if (count)
        report_line(call, "", "the step starts tangled, and %s\n",
                    call->args.given[OPTION_RELEASE] ? "these vertices were allowed to pass"
                                                     : "stays so; --release lets it come apart");
}

static bk_status report_resolution(const resolve_job *state) {
    const job *work = &state->work;
    invocation *call = work->call;
    const bk_result *result = bk_scene_result(work->scene);
    bk_outcome outcome;
    bk_outcome_of_resolve(result, &state->resolved, &outcome);
    if (call->args.given[OPTION_JSON])
        return report_json(call, &work->ran, resolution_json(work, &outcome));

    report_backend(call, &work->ran);
    report_mesh(call, &work->ran);
    job_report_collisions(work);
    report_line(call, "solver", "rounds %zu, zones %zu, sweeps %zu\n",
                bk_result_count(result, BK_COUNT_ROUNDS), bk_result_count(result, BK_COUNT_ZONES),
                bk_result_count(result, BK_COUNT_SWEEPS));
    report_line(call, "moved", "%zu vertices, %zu of them by the fail-safe\n",
                bk_result_count(result, BK_COUNT_MOVED),
                bk_result_count(result, BK_COUNT_RIGID_VERTICES));
    if (bk_result_count(result, BK_COUNT_STAYED))
        report_line(call, "stayed", "%zu vertices where they were, and lose their momentum\n",
                    bk_result_count(result, BK_COUNT_STAYED));
    report_line(call, "ending", "%s\n", ending_name(result));
    report_quality(call, result);
    report_vertices(call, "touching", bk_result_touching(result),
                    bk_result_count(result, BK_COUNT_TOUCHING));
    report_vertices(call, "pinched", bk_result_pinched(result),
                    bk_result_count(result, BK_COUNT_PINCHED));
    report_tangle(call, result);
    report_line(call, "digest", "%016" PRIx64 "\n", bk_outcome_digest(&outcome, 0));
    report_seconds(call, "time", work->ran.seconds);
    report_kernels(call, &work->ran);
    report_line(call, "wrote", "%s\n", call->args.given[OPTION_OUTPUT]);
    if (state->legs.count)
        report_line(call, "", "%zu meshes in %s\n", state->legs.count,
                    call->args.given[OPTION_PATH]);
    return BK_OK;
}

static bk_status resolve_and_write(resolve_job *state) {
    job *work = &state->work;
    invocation *call = work->call;
    const bk_mesh_parts input = bk_mesh_moved(bk_step_reader_mesh(work->reader), work->step.end);
    BK_TRY(bk_mesh_check_parts(call->args.given[OPTION_OUTPUT], &input, &call->error));
    bk_status solved = record_input(state);
    if (solved == BK_OK) solved = run_repeatedly(call, resolve_once, state, work->ran.seconds);
    bk_status written = bk_is_resolved(solved) ? write_response_tables(state) : solved;
    written = finish_files(state->tables, OPTION_COUNT, written, &call->error);
    if (written == BK_OK) written = leg_files_stage(work, &state->legs);
    if (written == BK_OK) written = write_mesh(state);
    written = leg_files_close(call, &state->legs, written);
    BK_TRY(close_files(state->tables, OPTION_COUNT, written, &call->error));
    BK_TRY(report_resolution(state));
    return solved;
}

bk_status run_resolve(invocation *call) {
    if (call->args.is_animation) return run_animation_repair(call);
    static const option_id of_animations[] = {OPTION_RESUME, OPTION_OVERWRITE, OPTION_REACH,
                                              OPTION_SIDE, OPTION_FRAME_RATE};
    for (size_t i = 0; i < sizeof of_animations / sizeof *of_animations; i++)
        if (call->args.given[of_animations[i]])
            return BAD_USAGE(
                &call->error,
                "--%s is for an animation: a folder, three or more frames, or a point cache",
                option_table[of_animations[i]].name);
    if (call->args.response.restitution > 0 && !call->args.given[OPTION_VELOCITIES])
        return BAD_USAGE(&call->error,
                         "--restitution acts on velocities, so it needs --velocities");
    BK_TRY(bk_mesh_check_output(call->args.given[OPTION_OUTPUT], &call->error));
    BK_TRY(leg_files_check(call));
    resolve_job state = {0};
    bk_status status = job_open(call, &state.work);
    if (status == BK_OK) status = resolve_and_write(&state);
    free(state.times);
    bk_resolved_free(&state.resolved);
    job_close(&state.work);
    return status;
}
