#include "job.h"

#include <math.h>
#include <stdlib.h>

static bk_status read_first_step(job *work) {
    BK_TRY(bk_step_reader_open(&work->files, &work->reader, &work->call->error));
    work->step = arguments_step(&work->call->args, work->reader);
    return BK_OK;
}

static bk_status load_positions(job *work) {
    return work->queue ? device_queue_load(work->queue, &work->step, &work->call->error) : BK_OK;
}

static bk_status create_scene(job *work) {
    BK_TRY(load_positions(work));
    return bk_scene_create(work->context, work->step.start, work->step.triangles,
                           &work->step.options, &work->scene, &work->call->error);
}

bk_status job_open(invocation *call, job *work) {
    *work = (job){.call = call, .files = arguments_step_files(&call->args)};
    if (call->args.given[OPTION_REMESH]) work->files.mesh.count = 2;
    for (int id = FIRST_TABLE_OPTION; id <= LAST_TABLE_OPTION; id++)
        BK_TRY(check_table_output(call, (option_id)id));
    BK_TRY(read_first_step(work));
    BK_TRY(call->args.given[OPTION_ON_DEVICE]
               ? device_queue_open(call->args.context, &work->queue, &work->context, &call->error)
               : bk_context_create(&call->args.context, &work->context, &call->error));
    work->ran = (summary){.context = work->context,
                          .vertices = work->step.start.count,
                          .triangles = work->step.triangles.count};
    return create_scene(work);
}

static bk_status remesh(job *work) {
    bk_step_reader_close(work->reader);
    work->files.mesh.paths += 2;
    BK_TRY(read_first_step(work));
    work->ran.vertices = work->step.start.count;
    work->ran.triangles = work->step.triangles.count;
    BK_TRY(load_positions(work));
    return bk_scene_remesh(&work->scene, work->step.start, work->step.triangles,
                           &work->step.options, &work->call->error);
}

bk_status job_advance(job *work) {
    if (work->call->args.given[OPTION_REMESH]) return remesh(work);
    BK_TRY(bk_step_reader_advance(work->reader, &work->call->error));
    work->step = arguments_step(&work->call->args, work->reader);
    return load_positions(work);
}

bk_status job_restart(job *work) {
    bk_scene_destroy(work->scene);
    work->scene = NULL;
    bk_step_reader_close(work->reader);
    BK_TRY(read_first_step(work));
    return create_scene(work);
}

void job_close(job *work) {
    bk_scene_destroy(work->scene);
    bk_context_destroy(work->context);
    device_queue_close(work->queue);
    bk_step_reader_close(work->reader);
}

bk_status job_detect(job *work) {
    bk_detect_options options = BK_DETECT_OPTIONS_INIT;
    options.thickness = work->step.response.thickness;
    options.columns = BK_COLUMN_VERTICES | BK_COLUMN_FACES | BK_COLUMN_TIMES;
    if (work->call->args.given[OPTION_EARLIEST]) options.flags |= BK_DETECT_EARLIEST;
    if (work->queue)
        return device_queue_detect(work->queue, work->scene, options, &work->call->error);
    return bk_detect(work->scene, work->step.start, work->step.end, &options, &work->call->error);
}

bk_status job_outcome(const job *work, bk_outcome *outcome) {
    const bk_result *result = bk_scene_result(work->scene);
    const bk_pair_rows rows = bk_result_pair_rows(result);
    if (rows.count && !(rows.vertices && rows.normals && rows.weights && rows.points))
        return BK_FAIL(&work->call->error, BK_ERROR_DEVICE, NULL,
                       "the device failed before it had delivered the pairs");
    bk_outcome_of_detect(result, outcome);
    return BK_OK;
}

bk_status job_safe_times(const job *work, double **times) {
    bk_error *error = &work->call->error;
    const size_t count = work->step.start.count;
    *times = calloc(count, sizeof **times);
    if (!*times) return BK_NO_MEMORY(error, NULL);
    return bk_result_safe_times(bk_scene_result(work->scene), *times, count, error);
}

bk_step_view job_view(const job *work, const double *times) {
    return (bk_step_view){.mesh = bk_step_reader_mesh(work->reader),
                          .start = work->step.start,
                          .end = work->step.end,
                          .times = times};
}

void job_step_seconds(const job *work, double seconds[BK_STAGE_COUNT]) {
    for (int stage = BK_STAGE_TOTAL; stage < BK_STAGE_COUNT; stage++)
        seconds[stage] = bk_result_seconds(bk_scene_result(work->scene), (bk_stage)stage);
}

json_t *job_result_json(const job *work, const bk_outcome *outcome) {
    const bk_result *result = bk_scene_result(work->scene);
    return json_pack("{sI sI sI so so sI}", "vertex_face",
                     (json_int_t)bk_result_count(result, BK_COUNT_VERTEX_FACE), "edge_edge",
                     (json_int_t)bk_result_count(result, BK_COUNT_EDGE_EDGE), "capped",
                     (json_int_t)bk_result_count(result, BK_COUNT_CAPPED), "earliest_toi",
                     finite_json(bk_result_earliest(result)), "digest",
                     bk_json_digest(bk_outcome_digest(outcome, 0)), "peak_memory",
                     (json_int_t)bk_result_count(result, BK_COUNT_MEMORY));
}

void job_report_collisions(const job *work) {
    const invocation *call = work->call;
    const bk_result *result = bk_scene_result(work->scene);
    if (isinf(bk_result_earliest(result))) {
        report_line(call, "collisions", "none\n");
        return;
    }
    if (!call->args.given[OPTION_EARLIEST])
        report_line(call, "collisions", "%zu vertex-face, %zu edge-edge\n",
                    bk_result_count(result, BK_COUNT_VERTEX_FACE),
                    bk_result_count(result, BK_COUNT_EDGE_EDGE));
    if (bk_result_count(result, BK_COUNT_CAPPED))
        report_line(call, "capped", "%zu called hits at the solver's work cap\n",
                    bk_result_count(result, BK_COUNT_CAPPED));
    report_line(call, "earliest", "t = %.17g\n", bk_result_earliest(result));
}

bk_status run_repeatedly(invocation *call, timed_run *run, void *subject,
                         double seconds[BK_STAGE_COUNT]) {
    seconds[BK_STAGE_SETUP] = bk_now() - call->began;
    timings runs = {0};
    bk_status status = BK_OK;
    for (uint64_t i = 0; i < call->args.repeat && bk_is_resolved(status); i++) {
        double sample[BK_STAGE_COUNT] = {0};
        status = run(subject, sample);
        if (!timings_add(&runs, sample)) status = BK_NO_MEMORY(&call->error, NULL);
    }
    timings_quantile(&runs, 0.5, seconds);
    timings_free(&runs);
    return status;
}
