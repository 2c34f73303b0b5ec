// The commands `proximity` and `distance`.
#include "job.h"

#include <buckram/query.h>
#include <inttypes.h>
#include <math.h>

static bk_status find_pairs_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    const job *work = subject;
    const arguments *args = &work->call->args;
    bk_proximity_options options = BK_PROXIMITY_OPTIONS_INIT;
    options.distance = args->distance;
    if (args->given[OPTION_SKIP_SURFACE]) options.flags = BK_PROXIMITY_SKIP_SURFACE;
    BK_TRY(bk_proximity(work->scene, work->step.start, &options, &work->call->error));
    job_step_seconds(work, seconds);
    return BK_OK;
}

static bk_status report_pairs(const job *work) {
    invocation *call = work->call;
    const bk_result *result = bk_scene_result(work->scene);
    const size_t vertex_face = bk_result_count(result, BK_COUNT_VERTEX_FACE),
                 edge_edge = bk_result_count(result, BK_COUNT_EDGE_EDGE);
    double least = INFINITY;
    for (size_t row = 0; row < vertex_face + edge_edge; row++)
        least = fmin(least, bk_result_distances(result)[row]);
    bk_outcome outcome;
    bk_outcome_of_detect(result, &outcome);
    const uint64_t digest = bk_outcome_digest(&outcome, 0);
    if (call->args.given[OPTION_JSON])
        return report_json(call, &work->ran,
                           json_pack("{sI sI si so so}", "vertex_face", (json_int_t)vertex_face,
                                     "edge_edge", (json_int_t)edge_edge, "capped", 0,
                                     "least_distance", finite_json(least), "digest",
                                     bk_json_digest(digest)));
    report_backend(call, &work->ran);
    report_mesh(call, &work->ran);
    report_line(call, "pairs", "%zu vertex-face, %zu edge-edge\n", vertex_face, edge_edge);
    if (isfinite(least)) report_line(call, "closest", "%.17g\n", least);
    report_line(call, "digest", "%016" PRIx64 "\n", digest);
    report_seconds(call, "time", work->ran.seconds);
    return BK_OK;
}

static bk_status list_pairs(job *work) {
    invocation *call = work->call;
    BK_TRY(run_repeatedly(call, find_pairs_once, work, work->ran.seconds));
    if (call->args.given[OPTION_PAIRS]) {
        const bk_result *result = bk_scene_result(work->scene);
        const bk_pair_rows rows = bk_result_pair_rows(result);
        bk_output_file *file;
        BK_TRY(bk_output_file_open(call->args.given[OPTION_PAIRS], &file, &call->error));
        bk_close_pairs_write(file, &rows, bk_result_distances(result),
                             bk_result_closest_points(result), work->step.options.objects);
        BK_TRY(bk_output_file_close(file, BK_OK, &call->error));
    }
    return report_pairs(work);
}

bk_status run_proximity(invocation *call) {
    if (!call->args.given[OPTION_DISTANCE])
        return BAD_USAGE(&call->error, "--distance is missing; see 'buckram proximity --help'");
    job work;
    bk_status status = job_open(call, &work);
    if (status == BK_OK) status = list_pairs(&work);
    job_close(&work);
    return status;
}

typedef struct distance_job {
    job work;
    size_t object_count, pair_count;
    double *distances, *ends;
} distance_job;

static bk_status measure_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    const distance_job *found = subject;
    const job *work = &found->work;
    const arguments *args = &work->call->args;
    const bk_object_distance_options options = {sizeof options, args->max_distance, found->ends,
                                                args->given[OPTION_SIGNED] ? BK_QUERY_SIGNED : 0};
    BK_TRY(bk_object_distances(work->scene, work->step.start, NULL, found->pair_count, &options,
                               found->distances, &work->call->error));
    job_step_seconds(work, seconds);
    return BK_OK;
}

static bk_status report_gaps(const distance_job *found) {
    invocation *call = found->work.call;
    if (call->args.given[OPTION_JSON]) {
        json_t *list = json_array();
        for (size_t k = 0; k < found->pair_count; k++)
            list = bk_json_append(list, finite_json(found->distances[k]));
        return report_json(call, &found->work.ran, json_pack("{so}", "distances", list));
    }
    report_backend(call, &found->work.ran);
    report_mesh(call, &found->work.ran);
    const double *distance = found->distances;
    for (size_t first = 0; first < found->object_count; first++)
        for (size_t second = first + 1; second < found->object_count; second++)
            report_line(call, "distance", "%.17g from object %zu to %zu\n", *distance++, first,
                        second);
    report_seconds(call, "time", found->work.ran.seconds);
    return BK_OK;
}

static bk_status list_gaps(distance_job *found) {
    invocation *call = found->work.call;
    found->object_count = call->args.obstacles.count + 1;
    found->pair_count = found->object_count * (found->object_count - 1) / 2;
    BK_TAKE(&call->memory, found->distances, found->pair_count);
    BK_TAKE(&call->memory, found->ends, 6 * found->pair_count);
    if (!found->distances || !found->ends) return BK_NO_MEMORY(&call->error, NULL);
    BK_TRY(run_repeatedly(call, measure_once, found, found->work.ran.seconds));
    if (call->args.given[OPTION_PAIRS]) {
        bk_output_file *file;
        BK_TRY(bk_output_file_open(call->args.given[OPTION_PAIRS], &file, &call->error));
        bk_object_distances_write(file, found->object_count, found->distances, found->ends);
        BK_TRY(bk_output_file_close(file, BK_OK, &call->error));
    }
    return report_gaps(found);
}

bk_status run_distance(invocation *call) {
    distance_job found = {0};
    bk_status status = job_open(call, &found.work);
    if (status == BK_OK) status = list_gaps(&found);
    job_close(&found.work);
    return status;
}
