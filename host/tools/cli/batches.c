// The commands `closest`, `rays` and `field`, which answer the rows of a table.
#include "job.h"

#include <buckram/query.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct batch_job {
    job work;
    double *given;      ///< Three a point, or six a ray.
    bk_batch_rows rows; ///< A field's gradients go into its points.
    bk_field *field;
} batch_job;

static bk_status find_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    const batch_job *b = subject;
    const arguments *args = &b->work.call->args;
    const bk_closest_options options = {.size = sizeof options,
                                        .max_distance = args->max_distance,
                                        .object = args->object,
                                        .flags = args->given[OPTION_SIGNED] ? BK_QUERY_SIGNED : 0,
                                        .faces = b->rows.faces,
                                        .vertices = b->rows.vertices,
                                        .weights = b->rows.weights,
                                        .points = b->rows.points};
    BK_TRY(bk_closest_points(b->work.scene, b->work.step.start,
                             bk_doubles(b->given, b->rows.count, 0), &options, b->rows.distances,
                             &b->work.call->error));
    job_step_seconds(&b->work, seconds);
    return BK_OK;
}

static bk_status cast_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    const batch_job *b = subject;
    const arguments *args = &b->work.call->args;
    const bk_ray_options options = {.size = sizeof options,
                                    .min_distance = args->min_distance,
                                    .max_distance = args->max_distance,
                                    .object = args->object,
                                    .faces = b->rows.faces,
                                    .vertices = b->rows.vertices,
                                    .weights = b->rows.weights,
                                    .points = b->rows.points};
    const size_t count = b->rows.count, stride = sizeof(double[6]);
    BK_TRY(bk_cast_rays(b->work.scene, b->work.step.start, bk_doubles(b->given, count, stride),
                        bk_doubles(count ? b->given + 3 : NULL, count, stride), &options,
                        b->rows.distances, &b->work.call->error));
    job_step_seconds(&b->work, seconds);
    return BK_OK;
}

static bk_status sample_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    const batch_job *b = subject;
    const double began = bk_now();
    BK_TRY(bk_field_sample(b->field, bk_doubles(b->given, b->rows.count, 0), b->rows.distances,
                           b->rows.points, &b->work.call->error));
    seconds[BK_STAGE_TOTAL] = bk_now() - began;
    return BK_OK;
}

static bk_status bake(batch_job *b) {
    const arguments *args = &b->work.call->args;
    const bk_field_options options = {sizeof options, args->tolerance, args->band, args->object,
                                      args->given[OPTION_UNSIGNED] ? BK_FIELD_UNSIGNED : 0};
    return bk_field_create(b->work.scene, b->work.step.start, &options, &b->field,
                           &b->work.call->error);
}

static bk_status report_batch(const batch_job *b) {
    invocation *call = b->work.call;
    const bk_field_info *field = bk_field_describe(b->field);
    size_t found = 0;
    for (size_t row = 0; row < b->rows.count; row++) found += !isinf(b->rows.distances[row]);
    if (call->args.given[OPTION_JSON]) {
        json_t *details =
            json_pack("{sI sI}", "queries", (json_int_t)b->rows.count, "hits", (json_int_t)found);
        if (field)
            details = bk_json_join(
                details, json_pack("{sf sI sI si sb}", "tolerance", field->tolerance, "cells",
                                   (json_int_t)field->cells, "bytes", (json_int_t)field->bytes,
                                   "depth", (int)field->depth, "is_signed", (int)field->is_signed));
        return report_json(call, &b->work.ran, details);
    }
    report_backend(call, &b->work.ran);
    report_mesh(call, &b->work.ran);
    if (field)
        report_line(call, "field", "%" PRIu64 " cells, %" PRIu64 " bytes, a tolerance of %g\n",
                    field->cells, field->bytes, field->tolerance);
    report_line(call, "queries", "%zu, of which %zu have an answer\n", b->rows.count, found);
    report_seconds(call, "time", b->work.ran.seconds);
    report_line(call, "wrote", "%s\n", call->args.given[OPTION_OUTPUT]);
    return BK_OK;
}

static bool make_room(bk_arena *memory, bk_batch_rows *rows) {
    BK_TAKE(memory, rows->distances, rows->count);
    BK_TAKE(memory, rows->weights, 3 * rows->count);
    BK_TAKE(memory, rows->points, 3 * rows->count);
    BK_TAKE(memory, rows->faces, rows->count);
    BK_TAKE(memory, rows->vertices, 3 * rows->count);
    return !memory->has_failed;
}

static bk_status answer(invocation *call, batch_job *b, timed_run *run) {
    bk_error *error = &call->error;
    BK_TRY(check_table_output(call, OPTION_OUTPUT));
    BK_TRY(bk_batch_read(call->args.table, run == cast_once, &b->given, &b->rows.count, error));
    if (!make_room(&call->memory, &b->rows)) return BK_NO_MEMORY(error, NULL);
    BK_TRY(job_open(call, &b->work));
    if (run == sample_once) BK_TRY(bake(b));
    BK_TRY(run_repeatedly(call, run, b, b->work.ran.seconds));
    bk_output_file *file;
    BK_TRY(bk_output_file_open(call->args.given[OPTION_OUTPUT], &file, error));
    if (b->field) bk_field_samples_write(file, b->rows.distances, b->rows.points, b->rows.count);
    else bk_batch_write(file, &b->rows, b->work.step.options.objects);
    BK_TRY(bk_output_file_close(file, BK_OK, error));
    return report_batch(b);
}

static bk_status run_batch(invocation *call, timed_run *run) {
    batch_job b = {0};
    const bk_status status = answer(call, &b, run);
    free(b.given);
    bk_field_destroy(b.field);
    job_close(&b.work);
    return status;
}

bk_status run_closest(invocation *call) {
    return run_batch(call, find_once);
}

bk_status run_rays(invocation *call) {
    return run_batch(call, cast_once);
}

bk_status run_field(invocation *call) {
    return run_batch(call, sample_once);
}
