// A step's positions on their way to a device. They cross the bus as the caller has them, which
// takes far fewer bytes than paths do, and become paths there.
#include "step.h"

/// A team summarises at least a span of paths, and the host reads at most so many summaries.
enum { LEAST_SPAN = 512, MOST_SUMMARIES = 512 };

void bk_reserve_staging(bk_step *step) {
    const bool takes_buffers = step->topology->context->has_callers_queue;
    // A budget is better spent on the search, so there the host packs the paths.
    const bool takes_arrays = bk_is_on_device(step->engine) && !step->engine->budget;
    if (!takes_arrays && !takes_buffers) return;
    bk_staging *staging = &step->staging;
    bk_workspace *workspace = &step->workspace;
    const size_t size = step->topology->vertex_count * sizeof(double);
    staging->points.is_pinned = true;
    if (takes_arrays) bk_reserve(workspace, &staging->points, 6 * size);
    if (step->topology->thickness)
        bk_store(workspace, &staging->thicknesses, step->topology->thickness, size);
    if (step->topology->friction)
        bk_store(workspace, &staging->frictions, step->topology->friction, size);
    if (takes_buffers)
        bk_reserve(workspace, &staging->summaries, MOST_SUMMARIES * sizeof(bk_summary));
}

static void pack_paths(bk_step *step, const bk_motion_input *input, const bk_device_points *start,
                       const bk_device_points *end) {
    BK_LAUNCH(step->engine, pack_paths, step->topology->vertex_count, .start = &start->buffer,
              .end = &end->buffer, .thicknesses = &step->staging.thicknesses,
              .frictions = &step->staging.frictions, .paths = &step->paths,
              .start_layout = start->layout, .end_layout = end->layout,
              .thickness = input->thickness, .friction = input->friction,
              .has_thicknesses = input->vertex_thickness != NULL,
              .has_frictions = input->vertex_friction != NULL);
}

static bk_bounds stage_from_device(bk_step *step, const bk_motion_input *input) {
    bk_engine *engine = step->engine;
    const uint32_t count = step->topology->vertex_count;
    const uint32_t span = BK_MAX(count / MOST_SUMMARIES + 1, LEAST_SPAN);
    const uint32_t spans = (count + span - 1) / span;
    pack_paths(step, input, input->start.data, input->end.data);
    BK_LAUNCH(engine, summarise_paths, spans, .paths = &step->paths,
              .summaries = &step->staging.summaries, .path_count = count, .span = span);
    const bk_summary *summaries =
        bk_download(engine, &step->staging.summaries, spans * sizeof *summaries);
    bk_bounds bounds = {0};
    if (!summaries || bk_find_bounds(summaries, spans, &bounds)) return bounds;
    const bk_path *paths = bk_download(engine, &step->paths, count * sizeof *paths);
    if (paths && bk_check_coordinates(bk_doubles(&paths->start, count, sizeof *paths), "start",
                                      &engine->error))
        bk_check_coordinates(bk_doubles(&paths->end, count, sizeof *paths), "end", &engine->error);
    return bounds;
}

/// Moves a view to its packed copy at `offset`, and returns where the device has that.
static bk_device_points restage(const bk_buffer *buffer, size_t offset, bk_view *view) {
    view->data = (const char *)buffer->storage.host + offset;
    view->stride = bk_point_size(view->scalar);
    return (bk_device_points){*buffer, {offset / 4, view->stride / 4, view->scalar == BK_FLOAT, 0}};
}

static bk_bounds stage_from_host(bk_step *step, const bk_motion_input *input) {
    bk_staging *staging = &step->staging;
    // An earlier upload may still be reading the host's copy.
    bk_finish(step->engine);
    char *copy = bk_host_memory(step->engine, &staging->points);
    if (!copy) return (bk_bounds){0};
    const bk_view from = input->start, to = input->end;
    const bool is_still =
        from.data == to.data && from.stride == to.stride && from.scalar == to.scalar;
    const size_t offset = is_still ? 0 : from.count * bk_point_size(from.scalar);
    const bk_bounds bounds =
        bk_copy_points(step->topology->context, input, copy, is_still ? NULL : copy + offset);
    bk_send(step->engine, &staging->points, offset + to.count * bk_point_size(to.scalar));
    staging->input = *input;
    const bk_device_points start = restage(&staging->points, 0, &staging->input.start),
                           end = restage(&staging->points, offset, &staging->input.end);
    pack_paths(step, input, &start, &end);
    return bounds;
}

bk_bounds bk_stage_paths(bk_step *step, const bk_motion_input *input) {
    if (input->is_on_device) return stage_from_device(step, input);
    if (step->staging.points.storage.device) return stage_from_host(step, input);
    step->staging.input = (bk_motion_input){0};
    return bk_upload_paths(step->topology->context, &step->paths, input, 0,
                           step->topology->vertex_count);
}

void bk_restore_paths(bk_step *step) {
    bk_path *paths = step->paths.storage.host;
    for (size_t v = 0; v < step->staging.input.start.count; v++)
        paths[v] = bk_path_of(&step->staging.input, v);
}
