// Creates each kernel, and builds its program, when it is first launched.
#include "opencl.h"

#include <stdio.h>

/// A multiple of every vendor's warp, and small enough for kernels with many registers.
enum { GPU_GROUP_SIZE = 64 };

/// Builds it if need be; NULL on failure.
static bk_program *program_of(bk_opencl *opencl, const char *source, bk_error *error) {
    bk_program *program = opencl->programs, *end = program + BK_MOST_PROGRAMS;
    while (program < end && program->source && program->source != source) program++;
    if (program == end) {
        bk_fail(error, BK_ERROR_DEVICE, "more than %d programs are in use", BK_MOST_PROGRAMS);
        return NULL;
    }
    program->source = source;
    if (!program->built) bk_opencl_build(opencl, program, error);
    return program->built ? program : NULL;
}

static bool is_shortage(cl_int code) {
    return code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY ||
           code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

/// NULL on failure.
static cl_kernel create_kernel(bk_opencl *opencl, const char *source, const char *name,
                               bk_error *error) {
    bk_program *program = program_of(opencl, source, error);
    if (!program) return NULL;
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = opencl->cl->CreateKernel(program->built, name, &code);
    // A driver may take a stale binary, and find fault with it only here.
    if (code != CL_SUCCESS && !is_shortage(code) && program->is_from_cache) {
        bk_opencl_build(opencl, program, error);
        if (!program->built) return NULL;
        kernel = opencl->cl->CreateKernel(program->built, name, &code);
    }
    return bk_opencl_check(code, "clCreateKernel", error) ? kernel : NULL;
}

static size_t wanted_group_size(const bk_opencl *opencl, const bk_kernel_info *kernel) {
    if (opencl->is_coarse) return 1;
    if (opencl->options->work_group_size) return opencl->options->work_group_size;
    return kernel->members ? kernel->members : GPU_GROUP_SIZE;
}

static bool create_entry(bk_opencl *opencl, const bk_kernel_info *info, bk_entry *entry,
                         bk_error *error) {
    char name[BK_NAME_SIZE];
    (void)snprintf(name, sizeof name, "%s_entry", info->name);
    cl_kernel kernel = create_kernel(opencl, info->source, name, error);
    if (!kernel) return false;
    size_t largest = 1;
    const cl_int code = opencl->cl->GetKernelWorkGroupInfo(
        kernel, opencl->device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest, &largest, NULL);
    if (!bk_opencl_check(code, "clGetKernelWorkGroupInfo", error)) {
        opencl->cl->ReleaseKernel(kernel);
        return false;
    }
    largest = BK_MAX(BK_MIN(largest, opencl->device->widest_group), 1);
    *entry = (bk_entry){info, kernel, BK_MIN(wanted_group_size(opencl, info), largest)};
    return true;
}

const bk_entry *bk_opencl_find_entry(bk_engine *engine, const bk_kernel_info *kernel,
                                     bool *is_new) {
    bk_opencl *opencl = engine->device.backend;
    for (bk_entry *entry = opencl->entries; entry < opencl->entries + BK_MOST_KERNELS; entry++) {
        if (entry->info == kernel) return entry;
        if (entry->info) continue;
        *is_new = create_entry(opencl, kernel, entry, &engine->error);
        return *is_new ? entry : NULL;
    }
    bk_fail(&engine->error, BK_ERROR_DEVICE, "more than %d kernels are in use", BK_MOST_KERNELS);
    return NULL;
}
