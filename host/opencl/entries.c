// Creates the kernels: those of the steps when a device opens, and a module's when first used.
#include "opencl.h"

#include <stdio.h>

extern const char bk_kernel_source[];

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

/// Sets an entry and its group size.
static void create_entry(bk_opencl *opencl, int entry, const char *source, const char *name,
                         bk_error *error) {
    cl_kernel kernel = create_kernel(opencl, source, name, error);
    if (!kernel) return;
    size_t largest = 1;
    const cl_int code = opencl->cl->GetKernelWorkGroupInfo(
        kernel, opencl->device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest, &largest, NULL);
    if (bk_opencl_check(code, "clGetKernelWorkGroupInfo", error)) opencl->entries[entry] = kernel;
    else opencl->cl->ReleaseKernel(kernel);
    opencl->group_sizes[entry] = BK_MIN(opencl->group_size, BK_MAX(largest, 1));
}

static void create_listed_entry(bk_opencl *opencl, int entry, const bk_kernel_info *kernel,
                                bk_error *error) {
    char name[BK_NAME_SIZE];
    (void)snprintf(name, sizeof name, "%s_entry", kernel->name);
    create_entry(opencl, entry, kernel->source ? kernel->source : bk_kernel_source, name, error);
}

void bk_opencl_create_entries(bk_opencl *opencl, bk_error *error) {
    for (int entry = 0; entry < BK_KERNEL_COUNT && error->status == BK_OK; entry++)
        if (opencl->info.has_doubles || !bk_kernel_infos[entry].needs_doubles)
            create_listed_entry(opencl, entry, &bk_kernel_infos[entry], error);

    // The kernels of the sort and the scan must cut their input into the same tiles.
    static const char *const names[] = {"count_digits", "scatter_digits", "scan_tiles",
                                        "offset_tiles"};
    size_t group_size = opencl->group_size;
    for (int entry = BK_KERNEL_COUNT; entry < BK_ENTRY_COUNT && error->status == BK_OK; entry++) {
        create_entry(opencl, entry, bk_kernel_source, names[entry - BK_KERNEL_COUNT], error);
        group_size = BK_MIN(group_size, opencl->group_sizes[entry]);
    }
    for (int entry = BK_KERNEL_COUNT; entry < BK_ENTRY_COUNT; entry++)
        opencl->group_sizes[entry] = group_size;
}

int bk_opencl_find_entry(bk_engine *engine, const bk_kernel_info *kernel, bool *is_new) {
    bk_opencl *opencl = engine->backend;
    for (int entry = BK_ENTRY_COUNT; entry < BK_MOST_ENTRIES; entry++) {
        if (opencl->module_kernels[entry] == kernel) return entry;
        if (opencl->module_kernels[entry]) continue;
        create_listed_entry(opencl, entry, kernel, &engine->error);
        *is_new = bk_is_ok(engine);
        if (*is_new) opencl->module_kernels[entry] = kernel;
        return entry;
    }
    bk_fail(&engine->error, BK_ERROR_DEVICE, "too many kernels of modules are in use");
    return 0;
}
