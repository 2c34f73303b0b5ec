// Opening and closing a device.
#include "opencl.h"

/// A multiple of every vendor's warp, and small enough for kernels with many registers.
enum { GPU_GROUP_SIZE = 64, LARGEST_GROUP = 256 };

enum { NO_BUFFER_SIZE = 1024 };

static bool create_queue(bk_opencl *opencl, bk_error *error) {
    const bk_device *device = opencl->device;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform_id, 0};
    cl_int code = CL_SUCCESS;
    opencl->context = opencl->cl->CreateContext(properties, 1, &device->id, NULL, NULL, &code);
    if (!bk_opencl_check(code, "clCreateContext", error)) return false;
    opencl->queue = opencl->cl->CreateCommandQueue(opencl->context, device->id, 0, &code);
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

/// Each kernel may lower it further. Half of the local memory is left to the driver.
static size_t choose_group_size(const bk_opencl *opencl) {
    const bk_device *device = opencl->device;
    const uint32_t asked = opencl->options->work_group_size;
    const size_t wanted = asked ? asked : opencl->is_coarse ? 1 : GPU_GROUP_SIZE;
    const uint64_t most = BK_MIN(device->widest_group, device->local_memory / 2 / BK_LOCAL_BYTES);
    return (size_t)BK_MAX(BK_MIN(wanted, most), 1);
}

bool bk_opencl_open(bk_opencl *opencl, const bk_device_list *list, size_t index, bk_cpu *cpu,
                    const bk_context_options *options, bk_error *error) {
    const bk_device *device = &list->devices[index];
    *opencl = (bk_opencl){
        .cl = &list->cl, .device = device, .cpu = cpu, .options = options, .info = device->info};
    opencl->is_on_trial = options->kernel_flags && options->kernel_flags[0];
    if (options->flags & BK_CONTEXT_NO_FP64) opencl->info.has_doubles = 0;
    if (options->work_group_size > LARGEST_GROUP)
        bk_fail(error, BK_ERROR_INPUT, "the work-group size is %u; the limit is %d",
                options->work_group_size, LARGEST_GROUP);
    if (device->info.defect[0])
        bk_fail(error, BK_ERROR_DEVICE, "%s cannot be used: %s", device->name, device->info.defect);
    if (error->status != BK_OK) return false;

    if (!(list->queue ? share_queue(opencl, list->queue, error) : create_queue(opencl, error)) ||
        !create_no_buffer(opencl, error) || !bk_opencl_prepare_builds(opencl, error))
        return false;
    opencl->is_coarse = device->is_cpu && !options->work_group_size;
    opencl->group_size = choose_group_size(opencl);
    bk_opencl_create_entries(opencl, error);
    return error->status == BK_OK;
}

void bk_opencl_close(bk_opencl *opencl) {
    const bk_loader *cl = opencl->cl;
    if (opencl->queue) cl->Finish(opencl->queue);
    for (int k = 0; k < BK_SCRATCH_COUNT; k++)
        if (opencl->scratch[k].device) cl->ReleaseMemObject(opencl->scratch[k].device);
    for (int entry = 0; entry < BK_MOST_ENTRIES; entry++)
        if (opencl->entries[entry]) cl->ReleaseKernel(opencl->entries[entry]);
    for (int k = 0; k < BK_MOST_PROGRAMS; k++)
        if (opencl->programs[k].built) cl->ReleaseProgram(opencl->programs[k].built);
    if (opencl->no_buffer) cl->ReleaseMemObject(opencl->no_buffer);
    if (opencl->queue) cl->ReleaseCommandQueue(opencl->queue);
    if (opencl->context) cl->ReleaseContext(opencl->context);
    if (opencl->build_log) bk_free(&opencl->cpu->heap, opencl->build_log);
    *opencl = (bk_opencl){0};
}
