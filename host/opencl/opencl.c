// Opening and closing a device.
#include "opencl.h"

#include <stdio.h>

extern const char bk_kernel_source[];

/// A multiple of every vendor's warp, and small enough for kernels with many registers.
enum { GPU_GROUP_SIZE = 64 };

/// The sort keeps 64 bytes of local memory for each work-item, and OpenCL promises 16 KiB or more.
enum { LARGEST_GROUP = 256 };

void bk_opencl_create_entry(bk_opencl *opencl, int entry, cl_program program, const char *name,
                            bk_error *error) {
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = opencl->cl->CreateKernel(program, name, &code);
    if (!bk_opencl_check(code, "clCreateKernel", error)) return;
    size_t largest = 1;
    code = opencl->cl->GetKernelWorkGroupInfo(kernel, opencl->device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                              sizeof largest, &largest, NULL);
    if (bk_opencl_check(code, "clGetKernelWorkGroupInfo", error)) opencl->entries[entry] = kernel;
    else opencl->cl->ReleaseKernel(kernel);
    opencl->group_sizes[entry] = BK_MIN(opencl->group_size, largest);
}

static void create_entries(bk_opencl *opencl, bk_error *error) {
    static const char *const own_names[] = {"count_digits", "scatter_digits", "scan_tiles",
                                            "offset_tiles"};
    for (int entry = 0; entry < BK_ENTRY_COUNT && error->status == BK_OK; entry++) {
        const bool is_listed = entry < BK_KERNEL_COUNT;
        if (is_listed && bk_kernel_infos[entry].needs_doubles && !opencl->info.has_doubles)
            continue;
        char name[BK_NAME_SIZE];
        (void)snprintf(name, sizeof name, is_listed ? "%s_entry" : "%s",
                       is_listed ? bk_kernel_infos[entry].name
                                 : own_names[entry - BK_KERNEL_COUNT]);
        bk_opencl_create_entry(opencl, entry, opencl->program, name, error);
    }
    size_t group_size = opencl->group_size;
    // The kernels of the sort and the scan must cut their input into the same tiles.
    for (int entry = BK_KERNEL_COUNT; entry < BK_ENTRY_COUNT; entry++)
        group_size = BK_MIN(group_size, opencl->group_sizes[entry]);
    for (int entry = BK_KERNEL_COUNT; entry < BK_ENTRY_COUNT; entry++)
        opencl->group_sizes[entry] = group_size;
}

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
        !bk_opencl_prepare_builds(opencl, error))
        return false;
    opencl->program = bk_opencl_build(opencl, bk_kernel_source, error);
    if (!opencl->program) return false;

    opencl->is_coarse = device->is_cpu && !options->work_group_size;
    opencl->group_size = options->work_group_size ? options->work_group_size
                         : opencl->is_coarse      ? 1
                                                  : GPU_GROUP_SIZE;
    create_entries(opencl, error);
    return error->status == BK_OK;
}

void bk_opencl_close(bk_opencl *opencl) {
    const bk_loader *cl = opencl->cl;
    if (opencl->queue) cl->Finish(opencl->queue);
    for (int k = 0; k < BK_SCRATCH_COUNT; k++)
        if (opencl->scratch[k].device) cl->ReleaseMemObject(opencl->scratch[k].device);
    for (int entry = 0; entry < BK_MOST_ENTRIES; entry++)
        if (opencl->entries[entry]) cl->ReleaseKernel(opencl->entries[entry]);
    for (int k = 0; k < BK_MOST_MODULES; k++)
        if (opencl->modules[k].program) cl->ReleaseProgram(opencl->modules[k].program);
    if (opencl->program) cl->ReleaseProgram(opencl->program);
    if (opencl->queue) cl->ReleaseCommandQueue(opencl->queue);
    if (opencl->context) cl->ReleaseContext(opencl->context);
    if (opencl->build_log) bk_free(&opencl->cpu->heap, opencl->build_log);
    *opencl = (bk_opencl){0};
}
