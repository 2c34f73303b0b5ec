// Building the embedded programs.
#include "opencl.h"

#include <stdio.h>

static cl_program build_cached(const bk_opencl *opencl, const char *path) {
    size_t size = 0;
    unsigned char *binary = bk_cache_read(&opencl->cpu->heap, path, &size);
    if (!binary) return NULL;
    const unsigned char *binaries[] = {binary};
    cl_int code = CL_SUCCESS;
    cl_program program = opencl->cl->CreateProgramWithBinary(
        opencl->context, 1, &opencl->device->id, &size, binaries, NULL, &code);
    bk_free(&opencl->cpu->heap, binary);
    if (code != CL_SUCCESS) return NULL;
    if (opencl->cl->BuildProgram(program, 1, &opencl->device->id, opencl->flags, NULL, NULL) ==
        CL_SUCCESS)
        return program;
    opencl->cl->ReleaseProgram(program);
    return NULL;
}

/// A caller's context may have other devices, and a program has a binary for each.
static bool keep_in_cache(const bk_opencl *opencl, cl_program program, const char *path) {
    const bk_loader *cl = opencl->cl;
    cl_device_id devices[BK_MOST_DEVICES] = {0};
    size_t sizes[BK_MOST_DEVICES] = {0}, own = 0, listed = 0;
    unsigned char *binaries[BK_MOST_DEVICES] = {0};
    if (cl->GetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &listed) !=
            CL_SUCCESS ||
        cl->GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL) !=
            CL_SUCCESS)
        return false;
    while (own < BK_MOST_DEVICES && devices[own] != opencl->device->id) own++;
    if (own == BK_MOST_DEVICES || sizes[own] == 0) return false;
    binaries[own] = bk_allocate(&opencl->cpu->heap, sizes[own], 1, NULL);
    const bool is_kept =
        binaries[own] &&
        cl->GetProgramInfo(program, CL_PROGRAM_BINARIES, listed, binaries, NULL) == CL_SUCCESS &&
        bk_cache_write(path, binaries[own], sizes[own]);
    bk_free(&opencl->cpu->heap, binaries[own]);
    return is_kept;
}

/// NULL if there is none; else the caller frees it.
static char *read_build_log(const bk_opencl *opencl, cl_program program) {
    cl_device_id id = opencl->device->id;
    size_t size = 0;
    if (opencl->cl->GetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) !=
        CL_SUCCESS)
        return NULL;
    char *log = bk_allocate(&opencl->cpu->heap, size + 1, 1, NULL);
    if (log && size)
        opencl->cl->GetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

static void say(const bk_opencl *opencl, bk_log_level level, const char *message) {
    if (opencl->options->log) opencl->options->log(opencl->options->user, level, message);
    bk_set_default_modes();
}

static cl_program build_source(const bk_opencl *opencl, const char *source, bk_error *error) {
    say(opencl, BK_LOG_INFO, "building the OpenCL kernels");
    cl_int code = CL_SUCCESS;
    cl_program program =
        opencl->cl->CreateProgramWithSource(opencl->context, 1, &source, NULL, &code);
    if (!bk_opencl_check(code, "clCreateProgramWithSource", error)) return NULL;
    code = opencl->cl->BuildProgram(program, 1, &opencl->device->id, opencl->flags, NULL, NULL);
    if (code == CL_SUCCESS) return program;
    char *kept = read_build_log(opencl, program);
    const char *log = kept ? kept : "", *cause = strstr(log, "error");
    if (log[0]) say(opencl, BK_LOG_WARNING, log);
    cause = cause ? cause : log;
    bk_fail(error, BK_ERROR_DEVICE, "the kernels did not build on %s (OpenCL error %d): %.*s",
            opencl->info.name, code, (int)strcspn(cause, "\r\n"), cause);
    bk_free(&opencl->cpu->heap, kept);
    opencl->cl->ReleaseProgram(program);
    return NULL;
}

bool bk_opencl_prepare_builds(bk_opencl *opencl, bk_error *error) {
    const bk_context_options *options = opencl->options;
    const char *extra = options->kernel_flags ? options->kernel_flags : "";
    if (snprintf(opencl->flags, sizeof opencl->flags,
                 "-cl-std=CL1.2 -w -DBK_HAS_DOUBLES=%u -DBK_WORKS_ALONE=%d %s",
                 opencl->info.has_doubles, opencl->is_coarse, extra) >= BK_FLAGS_SIZE)
        bk_fail(error, BK_ERROR_INPUT, "options.kernel_flags is too long");
    // A build with extra flags is a trial, and caching makes some drivers compile every kernel.
    if (!(options->flags & BK_CONTEXT_NO_CACHE) && !extra[0])
        bk_cache_folder(options->cache_directory, opencl->cache_folder);
    return error->status == BK_OK;
}

void bk_opencl_build(bk_opencl *opencl, bk_program *program, bk_error *error) {
    const bk_device *device = opencl->device;
    const char *texts[] = {program->source,  opencl->flags,  device->name,
                           device->platform, device->driver, device->version};
    char path[BK_PATH_SIZE];
    const bool has_cache =
        bk_cache_path(opencl->cache_folder, texts, sizeof texts / sizeof *texts, path);
    const bool is_replaced = program->built != NULL;
    if (is_replaced) opencl->cl->ReleaseProgram(program->built);
    program->built = has_cache && !is_replaced ? build_cached(opencl, path) : NULL;
    program->is_from_cache = program->built != NULL;
    if (!program->built) {
        program->built = build_source(opencl, program->source, error);
        if (!program->built) return;
        if (has_cache && !keep_in_cache(opencl, program->built, path))
            say(opencl, BK_LOG_INFO, "the built kernels could not be cached");
    }
    char *end = strchr(opencl->build_log, 0);
    opencl->cl->GetProgramBuildInfo(
        program->built, device->id, CL_PROGRAM_BUILD_LOG,
        (size_t)(opencl->build_log + sizeof opencl->build_log - 1 - end), end, NULL);
    opencl->info.build_log = opencl->build_log;
}
