#include "job.h"

#include "host/backend/opencl/devices.h"

#include <buckram/opencl.h>
#include <stdlib.h>

enum { START, END, RESOLVED, VIEW_COUNT };

struct device_queue {
    bk_device_list *devices; ///< Has the library's loader, so the program need not link OpenCL.
    cl_context context;
    cl_command_queue commands;
    bk_cl_view views[VIEW_COUNT];
};

static bk_status checked(cl_int code, const char *call, bk_error *error) {
    bk_error failure = {0};
    bk_opencl_check(code, call, &failure);
    return bk_report(&failure, error);
}

static bk_status choose_device(bk_context_options options, uint32_t *index, bk_error *error) {
    bk_context *context = NULL;
    options.backend = BK_BACKEND_OPENCL;
    BK_TRY(bk_context_create(&options, &context, error));
    *index = bk_context_device(context)->index;
    bk_context_destroy(context);
    return BK_OK;
}

bk_status device_queue_open(bk_context_options options, device_queue **queue, bk_context **context,
                            bk_error *error) {
    if (options.backend == BK_BACKEND_CPU)
        return BK_BAD_INPUT(error, NULL, "--on-device needs OpenCL, not --backend cpu");
    device_queue *own = *queue = calloc(1, sizeof *own);
    if (!own) return BK_NO_MEMORY(error, NULL);
    uint32_t index = 0;
    BK_TRY(choose_device(options, &index, error));
    BK_TRY(bk_device_list_create(&own->devices, error));
    if (index >= own->devices->count) return checked(CL_DEVICE_NOT_FOUND, "clGetDeviceIDs", error);
    const bk_loader *cl = &own->devices->cl;
    const bk_device *device = own->devices->devices + index;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform_id, 0};
    cl_int code = CL_SUCCESS;
    own->context = cl->CreateContext(properties, 1, &device->id, NULL, NULL, &code);
    BK_TRY(checked(code, "clCreateContext", error));
    own->commands =
        cl->CreateCommandQueue(own->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    BK_TRY(checked(code, "clCreateCommandQueue", error));
    options.device = 0;
    return bk_cl_context_create(own->commands, &options, context, error);
}

static void release_views(device_queue *queue) {
    for (bk_cl_view *view = queue->views; view < queue->views + VIEW_COUNT; view++) {
        if (view->buffer) queue->devices->cl.ReleaseMemObject(view->buffer);
        view->buffer = NULL;
    }
}

void device_queue_close(device_queue *queue) {
    if (!queue) return;
    release_views(queue);
    if (queue->commands) queue->devices->cl.ReleaseCommandQueue(queue->commands);
    if (queue->context) queue->devices->cl.ReleaseContext(queue->context);
    bk_device_list_destroy(queue->devices);
    free(queue);
}

bk_status device_queue_load(device_queue *queue, const bk_step_input *step, bk_error *error) {
    release_views(queue);
    const bk_view given[VIEW_COUNT] = {step->start, step->end, step->end};
    for (int k = 0; k < VIEW_COUNT; k++) {
        const bk_view view = given[k];
        const size_t point = bk_point_size(view.scalar);
        const size_t stride = view.stride && k != RESOLVED ? view.stride : point;
        queue->views[k] = (bk_cl_view){NULL, 0, view.count, stride, view.scalar};
        if (view.count == 0) continue;
        cl_int code = CL_SUCCESS;
        queue->views[k].buffer = queue->devices->cl.CreateBuffer(
            queue->context,
            k == RESOLVED ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
            (view.count - 1) * stride + point, k == RESOLVED ? NULL : (void *)view.data, &code);
        BK_TRY(checked(code, "clCreateBuffer", error));
    }
    return BK_OK;
}

bk_status device_queue_detect(const device_queue *queue, bk_scene *scene, bk_detect_options options,
                              bk_error *error) {
    options.flags |= BK_DETECT_ON_DEVICE;
    return bk_cl_detect(scene, queue->views[START], queue->views[END], &options, error);
}

bk_status device_queue_resolve(const device_queue *queue, bk_scene *scene,
                               const bk_resolve_options *options, bk_error *error) {
    return bk_cl_resolve(scene, queue->views[START], queue->views[END], options,
                         queue->views[RESOLVED], NULL, error);
}

bk_status device_queue_read(const device_queue *queue, bk_resolved *resolved, bk_error *error) {
    const bk_cl_view view = queue->views[RESOLVED];
    if (!bk_resolved_provide(&resolved->positions, view.count, view.scalar))
        return BK_NO_MEMORY(error, NULL);
    if (view.count == 0) return BK_OK;
    return checked(queue->devices->cl.EnqueueReadBuffer(queue->commands, view.buffer, CL_TRUE, 0,
                                                        view.count * view.stride,
                                                        resolved->positions.data, 0, NULL, NULL),
                   "clEnqueueReadBuffer", error);
}
