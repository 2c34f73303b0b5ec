// Building the embedded program.
#include "cache.h"
#include "opencl.h"

#include <stdio.h>

extern const char bk_kernel_source[];

enum { FLAGS_SIZE = 1024 };

static cl_program build_cached(const bk_opencl *opencl, const char *path, const char *flags) {
    size_t size = 0;
    unsigned char *binary = bk_cache_read(&opencl->cpu->heap, path, &size);
    if (!binary) return NULL;
    const unsigned char *binaries[] = {binary};
    cl_int code = CL_SUCCESS;
    cl_program program = opencl->cl->CreateProgramWithBinary(
        opencl->context, 1, &opencl->device->id, &size, binaries, NULL, &code);
    bk_free(&opencl->cpu->heap, binary);
    if (code != CL_SUCCESS) return NULL;
    if (opencl->cl->BuildProgram(program, 1, &opencl->device->id, flags, NULL, NULL) == CL_SUCCESS)
        return program;
    opencl->cl->ReleaseProgram(program);
    return NULL;
}

static bool keep_in_cache(const bk_opencl *opencl, const char *path) {
    size_t size = 0;
    if (opencl->cl->GetProgramInfo(opencl->program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size,
                                   NULL) != CL_SUCCESS ||
        size == 0)
        return false;
    unsigned char *binary = bk_allocate_aligned(&opencl->cpu->heap, size, NULL);
    const bool is_kept = binary &&
                         opencl->cl->GetProgramInfo(opencl->program, CL_PROGRAM_BINARIES,
                                                    sizeof binary, &binary, NULL) == CL_SUCCESS &&
                         bk_cache_write(path, binary, size);
    bk_free(&opencl->cpu->heap, binary);
    return is_kept;
}

static void read_build_log(bk_opencl *opencl) {
    cl_device_id id = opencl->device->id;
    size_t size = 0;
    if (opencl->cl->GetProgramBuildInfo(opencl->program, id, CL_PROGRAM_BUILD_LOG, 0, NULL,
                                        &size) != CL_SUCCESS)
        return;
    opencl->build_log = bk_allocate(&opencl->cpu->heap, size + 1, 1, NULL);
    if (!opencl->build_log) return;
    opencl->cl->GetProgramBuildInfo(opencl->program, id, CL_PROGRAM_BUILD_LOG, size,
                                    opencl->build_log, NULL);
    opencl->info.build_log = opencl->build_log;
}

static void say(const bk_context_options *options, bk_log_level level, const char *message) {
    if (options->log) options->log(options->user, level, message);
}

static bool build_source(bk_opencl *opencl, const char *flags, const bk_context_options *options,
                         bk_error *error) {
    const char *source = bk_kernel_source;
    cl_int code = CL_SUCCESS;
    opencl->program = opencl->cl->CreateProgramWithSource(opencl->context, 1, &source, NULL, &code);
    if (!bk_opencl_check(code, "clCreateProgramWithSource", error)) return false;
    code = opencl->cl->BuildProgram(opencl->program, 1, &opencl->device->id, flags, NULL, NULL);
    read_build_log(opencl);
    if (code == CL_SUCCESS) return true;
    const char *log = opencl->info.build_log, *cause = strstr(log, "error");
    if (log[0]) say(options, BK_LOG_WARNING, log);
    cause = cause ? cause : log;
    bk_fail(error, BK_ERROR_DEVICE, "the kernels did not build on %s (OpenCL error %d): %.*s",
            opencl->info.name, code, (int)strcspn(cause, "\r\n"), cause);
    return false;
}

bool bk_opencl_build(bk_opencl *opencl, const bk_context_options *options, bk_error *error) {
    char flags[FLAGS_SIZE], path[BK_PATH_SIZE];
    if (snprintf(flags, sizeof flags, "-cl-std=CL1.2 -w -DBK_HAS_DOUBLES=%u %s",
                 opencl->info.has_doubles,
                 options->kernel_flags ? options->kernel_flags : "") >= FLAGS_SIZE) {
        bk_fail(error, BK_ERROR_INPUT, "options.kernel_flags is too long");
        return false;
    }
    const bk_device *device = opencl->device;
    const char *texts[] = {bk_kernel_source, flags,          device->name,
                           device->platform, device->driver, device->version};
    const bool has_cache =
        !(options->flags & BK_CONTEXT_NO_CACHE) &&
        bk_cache_path(options->cache_directory, texts, sizeof texts / sizeof *texts, path);
    if (has_cache) opencl->program = build_cached(opencl, path, flags);
    if (opencl->program) {
        read_build_log(opencl);
        return true;
    }
    say(options, BK_LOG_INFO, "building the OpenCL kernels");
    if (!build_source(opencl, flags, options, error)) return false;
    if (has_cache && !keep_in_cache(opencl, path))
        say(options, BK_LOG_INFO, "the built kernels could not be cached");
    return true;
}
