// Opening and closing a device.
#include "opencl.h"

enum { NO_BUFFER_SIZE = 1024 };

static bool create_queue(bk_opencl *opencl, bk_error *error) {
    const bk_device *device = opencl->device;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform_id, 0};
    cl_int code = CL_SUCCESS;
    opencl->context = opencl->cl->CreateContext(properties, 1, &device->id, NULL, NULL, &code);
    if (!bk_opencl_check(code, "clCreateContext", error)) return false;
    opencl->queue = opencl->cl->CreateCommandQueue(opencl->context, device->id,
                                                   CL_QUEUE_PROFILING_ENABLE, &code);
    opencl->records_times = true;
    return bk_opencl_check(code, "clCreateCommandQueue", error);
}

static bool share_queue(bk_opencl *opencl, cl_command_queue queue, bk_error *error) {
    const bk_loader *cl = opencl->cl;
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    cl_int code =
        cl->GetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    if (code == CL_SUCCESS)
        code = cl->GetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                                       NULL);
    if (!bk_opencl_check(code, "clGetCommandQueueInfo", error)) return false;
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        bk_fail(error, BK_ERROR_INPUT, "the queue is out of order; one in order is needed");
        return false;
    }
    opencl->records_times = properties & CL_QUEUE_PROFILING_ENABLE;
    if (!opencl->records_times && (opencl->options->flags & BK_CONTEXT_TIME_KERNELS)) {
        bk_fail(error, BK_ERROR_INPUT, "timing kernels needs a queue with profiling enabled");
        return false;
    }
    if (!bk_opencl_check(cl->RetainContext(context), "clRetainContext", error)) return false;
    opencl->context = context;
    if (!bk_opencl_check(cl->RetainCommandQueue(queue), "clRetainCommandQueue", error))
        return false;
    opencl->queue = queue;
    return true;
}

/// OpenCL allows NULL for a buffer that a kernel does not read. But Intel's compiler for CPUs moves
/// a read of the first items ahead of the test that guards it.
static bool create_no_buffer(bk_opencl *opencl, bk_error *error) {
    char zeros[NO_BUFFER_SIZE] = {0};
    cl_int code = CL_SUCCESS;
    opencl->no_buffer = opencl->cl->CreateBuffer(
        opencl->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &code);
    return bk_opencl_check(code, "clCreateBuffer", error);
}

static bool create_totals(bk_opencl *opencl, bk_error *error) {
    bk_storage *storage = &opencl->totals.storage;
    cl_int code = CL_SUCCESS;
    storage->size = BK_MOST_SPANS * sizeof(uint32_t);
    storage->device =
        opencl->cl->CreateBuffer(opencl->context, CL_MEM_READ_WRITE, storage->size, NULL, &code);
    return bk_opencl_check(code, "clCreateBuffer", error);
}

bool bk_opencl_open(bk_opencl *opencl, const bk_device_list *list, size_t index, bk_cpu *cpu,
                    const bk_context_options *options, bk_error *error) {
    const bk_device *device = &list->devices[index];
    *opencl = (bk_opencl){
        .cl = &list->cl, .device = device, .cpu = cpu, .options = options, .info = device->info};
    opencl->is_coarse = device->is_cpu && !options->work_group_size;
    if (options->flags & BK_CONTEXT_NO_FP64) opencl->info.has_doubles = 0;
    if (options->work_group_size > BK_MOST_MEMBERS)
        bk_fail(error, BK_ERROR_INPUT, "the work-group size is %u; the limit is %d",
                options->work_group_size, BK_MOST_MEMBERS);
    if (device->info.defect[0])
        bk_fail(error, BK_ERROR_DEVICE, "%s cannot be used: %s", device->name, device->info.defect);
    if (error->status != BK_OK) return false;

    return (list->queue ? share_queue(opencl, list->queue, error) : create_queue(opencl, error)) &&
           create_no_buffer(opencl, error) && create_totals(opencl, error) &&
           bk_opencl_prepare_builds(opencl, error);
}

void bk_opencl_close(bk_opencl *opencl) {
    const bk_loader *cl = opencl->cl;
    if (opencl->queue) cl->Finish(opencl->queue);
    if (opencl->totals.storage.device) cl->ReleaseMemObject(opencl->totals.storage.device);
    for (int k = 0; k < BK_MOST_KERNELS; k++)
        if (opencl->entries[k].kernel) cl->ReleaseKernel(opencl->entries[k].kernel);
    for (int k = 0; k < BK_MOST_PROGRAMS; k++)
        if (opencl->programs[k].built) cl->ReleaseProgram(opencl->programs[k].built);
    if (opencl->no_buffer) cl->ReleaseMemObject(opencl->no_buffer);
    if (opencl->queue) cl->ReleaseCommandQueue(opencl->queue);
    if (opencl->context) cl->ReleaseContext(opencl->context);
    *opencl = (bk_opencl){0};
}
