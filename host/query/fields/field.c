// The public calls of distance fields.
#include "field.h"

/// These are shares of the mesh's longest side.
#define DEFAULT_TOLERANCE 0x1p-8
#define MARGIN 0.125
/// Of the cube's side, below which a brick's floats would show, and of its distance from zero.
#define LEAST_TOLERANCE 0x1p-20
#define LEAST_FAR_TOLERANCE 0x1p-48

static void place_cube(bk_field *field, const bk_nearest *nearest, bk_view positions,
                       uint32_t object, const bk_field_options *options) {
    bk_error *error = &nearest->engine->error;
    bk_field_info *info = &field->info;
    bk_summary all = bk_empty_summary();
    for (uint32_t v = 0; v < nearest->topology->vertex_count; v++) {
        const bk_vec x = bk_point_of(positions, v);
        if (object == BK_NONE || bk_object_of_vertex(nearest->topology, v) == object)
            all = bk_join_summaries(all, bk_summary_of((bk_path){x, x, 0, 0}));
    }
    const bk_vec low = all.bounds.low, size = bk_vec_sub(all.bounds.high, low);
    if (size.x < 0) {
        bk_fail(error, BK_ERROR_INPUT, "there is no vertex to bake a field from");
        return;
    }
    const double longest = bk_vec_largest(size);
    info->tolerance = options->tolerance > 0 ? options->tolerance : DEFAULT_TOLERANCE * longest;
    info->side = longest + 2 * (MARGIN * longest + options->band + info->tolerance);
    field->margins =
        bk_vec_scale(bk_vec_sub(bk_vec_of(info->side, info->side, info->side), size), 0.5);
    const bk_vec corner = bk_vec_sub(low, field->margins);
    memcpy(info->low, &corner, sizeof info->low);
    const double least =
        bk_max(LEAST_TOLERANCE * info->side, LEAST_FAR_TOLERANCE * bk_vec_largest(corner));
    if (info->tolerance <= least)
        bk_fail(error, BK_ERROR_INPUT,
                "the tolerance is %g; for this mesh and band it must be above %g", info->tolerance,
                least);
}

void bk_fill_field(bk_field *field, bk_nearest *nearest, bk_step *step, bk_view positions,
                   const bk_field_options *given) {
    bk_error *error = &nearest->engine->error;
    field->context = nearest->context;
    field->workspace.engine = nearest->engine;
    bk_field_options options;
    bk_read_options(given, &options, sizeof options, error);
    bk_check_flags(options.flags, BK_FIELD_UNSIGNED, error);
    const uint32_t object = bk_object_of(nearest->topology, options.object);
    bk_check_range(options.tolerance, "tolerance", BK_LARGEST_COORDINATE, error);
    bk_check_range(options.band, "band", BK_LARGEST_COORDINATE, error);
    if (!bk_check_points(&positions, "positions", nearest->topology->vertex_count, error)) return;
    place_cube(field, nearest, positions, object, &options);
    bk_place_mesh(nearest, step, (bk_motion_input){.start = positions}, false);
    bk_choose_object(nearest, object);
    bk_limit_visits(nearest, false);
    field->info.is_signed = !(options.flags & BK_FIELD_UNSIGNED);
    if (!bk_is_ok(nearest->engine) || bk_bake_field(field, nearest, options.band)) return;
    bk_log(nearest->context, BK_LOG_WARNING, "the mesh is not closed, so its field has no sign");
    field->info.is_signed = false;
    bk_bake_field(field, nearest, options.band);
}

void bk_field_destroy(bk_field *field) {
    if (!field) return;
    bk_workspace_release(&field->workspace);
    bk_free(field->workspace.engine->heap, field);
}

const bk_field_info *bk_field_describe(const bk_field *field) {
    return field ? &field->info : NULL;
}

static const bk_field_value *sample_batch(bk_field *field, bk_view points, size_t first,
                                          size_t count) {
    bk_workspace *workspace = &field->workspace;
    const double *low = field->info.low;
    bk_upload_points(workspace, &field->points, points, first, count);
    bk_reserve(workspace, &field->values, count * sizeof(bk_field_value));
    BK_LAUNCH(workspace->engine, sample_field, count, .nodes = &field->nodes,
              .bricks = &field->bricks, .points = &field->points, .values = &field->values,
              .low = {low[0], low[1], low[2]}, .margins = field->margins, .side = field->info.side);
    return bk_download(workspace->engine, &field->values, count * sizeof(bk_field_value));
}

static void sample_all(bk_field *field, bk_view points, double *distances, double *gradients) {
    const bk_engine *engine = field->workspace.engine;
    bk_move_to_host(&field->workspace);
    const size_t size =
        bk_batch_size(engine, points.count, sizeof(bk_vec) + sizeof(bk_field_value));
    for (size_t first = 0; first < points.count && bk_is_ok(engine); first += size) {
        const size_t count = BK_MIN(size, points.count - first);
        const bk_field_value *values = sample_batch(field, points, first, count);
        for (size_t k = 0; values && k < count; k++) {
            distances[first + k] = values[k].distance;
            if (gradients) memcpy(gradients + 3 * (first + k), &values[k].gradient, sizeof(bk_vec));
        }
    }
}

bk_status bk_field_sample(bk_field *field, bk_view points, double *distances, double *gradients,
                          bk_error *error) {
    if (!field) return bk_refuse_null("field", error);
    if (!distances) return points.count ? bk_refuse_null("distances", error) : BK_OK;
    bk_engine *engine = bk_enter(field->context);
    bk_use_device(field->context, field->workspace.is_on_device);
    bk_check_points(&points, "points", points.count, &engine->error);
    do sample_all(field, points, distances, gradients);
    while (bk_fall_back(field->context));
    return bk_leave(field->context, error);
}
