// The calls of buckram/opencl.h: steps whose positions stay in the caller's OpenCL buffers.
#include "scene.h"

#include <buckram/opencl.h>

/// Returns a view that stands for the buffer in checks of counts and types.
static bk_view take_points(bk_scene *scene, bk_cl_view given, const char *name, bool is_written,
                           bk_device_points *points) {
    const bk_opencl *opencl = &scene->topology.context->opencl;
    bk_error *error = &scene->topology.engine->error;
    bk_view view = {points, given.count, given.stride, given.scalar};
    if (!scene->topology.context->has_callers_queue)
        bk_fail(error, BK_ERROR_INPUT, "buffers need a context from bk_cl_context_create");
    if (!bk_check_view(&view, name, scene->topology.vertex_count, error) || view.count == 0)
        return view;

    cl_context owner = NULL;
    cl_mem_object_type kind = 0;
    cl_mem_flags flags = 0;
    size_t size = 0;
#define QUERY(key, value, type) \
    (opencl->cl->GetMemObjectInfo(given.buffer, key, sizeof(type), &(value), NULL) == CL_SUCCESS)
    const size_t span = (view.count - 1) * view.stride + bk_point_size(view.scalar);
    if (!given.buffer || !QUERY(CL_MEM_TYPE, kind, cl_mem_object_type) ||
        kind != CL_MEM_OBJECT_BUFFER || !QUERY(CL_MEM_CONTEXT, owner, cl_context) ||
        !QUERY(CL_MEM_FLAGS, flags, cl_mem_flags) || !QUERY(CL_MEM_SIZE, size, size_t))
        bk_fail(error, BK_ERROR_INPUT, "%s.buffer is not an OpenCL buffer", name);
    else if (owner != opencl->context)
        bk_fail(error, BK_ERROR_INPUT, "%s.buffer belongs to another cl_context than the queue",
                name);
    else if (flags & (is_written ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY))
        bk_fail(error, BK_ERROR_INPUT, "%s.buffer is %s-only", name, is_written ? "read" : "write");
    else if (!opencl->info.has_doubles &&
             flags & (CL_MEM_HOST_NO_ACCESS |
                      (is_written ? CL_MEM_HOST_READ_ONLY : CL_MEM_HOST_WRITE_ONLY)))
        bk_fail(error, BK_ERROR_INPUT,
                "%s.buffer is closed to the host, which must map it for a device without doubles",
                name);
    else if (given.offset % 4 || view.stride % 4)
        bk_fail(error, BK_ERROR_INPUT,
                "%s has an offset of %zu and a stride of %zu; both must be multiples of 4", name,
                given.offset, view.stride);
    else if (given.offset > size || span > size - given.offset)
        bk_fail(error, BK_ERROR_INPUT, "%s takes %zu bytes from offset %zu, but its buffer has %zu",
                name, span, given.offset, size);
    *points = (bk_device_points){
        .buffer.storage = {.device = given.buffer, .size = size},
        .layout = {given.offset / 4, view.stride / 4, view.scalar == BK_FLOAT, 0}};
    return view;
}

static bk_output take_output(bk_scene *scene, bk_cl_view given, const char *name,
                             bk_device_points *points) {
    const bk_view view = take_points(scene, given, name, true, points);
    return (bk_output){points, view.count, view.stride, view.scalar};
}

bk_status bk_cl_context_create(cl_command_queue queue, const bk_context_options *options,
                               bk_context **context, bk_error *error) {
    if (queue) return bk_open_context(queue, options, context, error);
    if (context) *context = NULL;
    return bk_refuse_null("queue", error);
}

bk_status bk_cl_detect(bk_scene *scene, bk_cl_view start, bk_cl_view end,
                       const bk_detect_options *options, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_call(scene);
    bk_device_points points[2] = {0};
    bk_motion_input input = {.is_on_device = true};
    input.start = take_points(scene, start, "start", false, &points[0]);
    input.end = take_points(scene, end, "end", false, &points[1]);
    bk_run_detection(&scene->detector, &scene->step, input, options, &scene->result);
    return bk_end_call(scene, error);
}

bk_status bk_cl_result_buffer(const bk_result *result, bk_column column, cl_mem *buffer,
                              bk_error *error) {
    if (!buffer) return bk_refuse_null("buffer", error);
    *buffer = NULL;
    if (!result) return bk_refuse_null("result", error);
    bk_error failure = {0};
    const unsigned bit = (unsigned)column;
    if (!result->topology->context->has_callers_queue)
        bk_fail(&failure, BK_ERROR_INPUT, "buffers need a context from bk_cl_context_create");
    else if (bit > BK_ALL_COLUMNS || bk_count_word_bits(bit) != 1)
        bk_fail(&failure, BK_ERROR_INPUT, "column is %d, which is not one bk_column", (int)column);
    if (failure.status != BK_OK || !result->counts[BK_COUNT_PAIRS])
        return bk_report(&failure, error);
    const int index = (int)bk_lowest_bit(bit);
    bk_describe_on_device(result, index, &failure);
    if (failure.status == BK_OK) *buffer = result->detector->hits.columns[index].storage.device;
    return bk_report(&failure, error);
}

bk_status bk_cl_resolve(bk_scene *scene, bk_cl_view start, bk_cl_view end,
                        const bk_resolve_options *options, bk_cl_view resolved,
                        const bk_cl_view *velocities, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_call(scene);
    bk_device_points points[4] = {0};
    bk_resolution job = {&scene->responder, &scene->step, &scene->result, .is_on_device = true};
    job.start = take_points(scene, start, "start", false, &points[0]);
    job.end = take_points(scene, end, "end", false, &points[1]);
    job.positions = take_output(scene, resolved, "resolved", &points[2]);
    if (velocities) job.velocities = take_output(scene, *velocities, "velocities", &points[3]);
    bk_run_resolution(&job, options);
    return bk_end_call(scene, error);
}
