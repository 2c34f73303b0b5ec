// The engine's methods on an OpenCL queue: its buffers, transfers and clocks.
#include "opencl.h"

/// Page-locked memory cannot be swapped out, so a larger copy comes from the heap.
enum { LARGEST_PINNED = 256 << 20 };

/// A compute unit of a GPU holds about this many teams at once.
enum { TEAMS_PER_UNIT = 16 };

/// Each of a scene's three lists may take one part in so many of the device's memory.
enum { LIST_PARTS = 32 };

static void allocate(bk_engine *engine, bk_storage *storage) {
    const bk_opencl *opencl = engine->device.backend;
    if (storage->size > opencl->device->largest_buffer) {
        bk_fail(&engine->error, BK_ERROR_MEMORY,
                "a buffer of %zu bytes is needed, and %s allows %llu", storage->size,
                opencl->info.name, (unsigned long long)opencl->device->largest_buffer);
        return;
    }
    cl_int code = CL_SUCCESS;
    storage->device =
        opencl->cl->CreateBuffer(opencl->context, CL_MEM_READ_WRITE, storage->size, NULL, &code);
    bk_opencl_check(code, "clCreateBuffer", &engine->error);
}

static void release(bk_engine *engine, bk_storage *storage) {
    const bk_opencl *opencl = engine->device.backend;
    if (storage->device) opencl->cl->ReleaseMemObject(storage->device);
    if (!storage->pinned) return;
    opencl->cl->EnqueueUnmapMemObject(opencl->queue, storage->pinned, storage->host, 0, NULL, NULL);
    opencl->cl->ReleaseMemObject(storage->pinned);
}

/// OpenCL 1.2 has no call for this. Drivers lock the pages of such a buffer, which stays mapped.
/// Only speed depends on it, so a refusal is no failure.
static void pin(bk_engine *engine, bk_storage *storage) {
    const bk_opencl *opencl = engine->device.backend;
    if (!opencl->device->is_discrete || storage->size > LARGEST_PINNED) return;
    cl_int code = CL_SUCCESS;
    cl_mem pinned = opencl->cl->CreateBuffer(
        opencl->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, storage->size, NULL, &code);
    if (code != CL_SUCCESS) return;
    void *host =
        opencl->cl->EnqueueMapBuffer(opencl->queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                     storage->size, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS) {
        opencl->cl->ReleaseMemObject(pinned);
        return;
    }
    storage->host = host;
    storage->pinned = pinned;
}

static void upload(bk_engine *engine, const bk_storage *storage, size_t size, bool waits) {
    const bk_opencl *opencl = engine->device.backend;
    cl_event event = NULL;
    bk_opencl_check(opencl->cl->EnqueueWriteBuffer(opencl->queue, storage->device, waits, 0, size,
                                                   storage->host, 0, NULL,
                                                   engine->times ? &event : NULL),
                    "clEnqueueWriteBuffer", &engine->error);
    bk_opencl_time(engine, "upload", event);
}

static void download(bk_engine *engine, const bk_storage *storage, size_t size, bool waits) {
    const bk_opencl *opencl = engine->device.backend;
    cl_event event = NULL;
    bk_opencl_check(opencl->cl->EnqueueReadBuffer(opencl->queue, storage->device, waits, 0, size,
                                                  storage->host, 0, NULL,
                                                  engine->times ? &event : NULL),
                    "clEnqueueReadBuffer", &engine->error);
    bk_opencl_time(engine, "download", event);
}

void bk_opencl_finish(bk_engine *engine) {
    const bk_opencl *opencl = engine->device.backend;
    bk_opencl_check(opencl->cl->Finish(opencl->queue), "clFinish", &engine->error);
}

/// From a moment in an event's life to its end, or 0 if the driver cannot say. Releases the event.
static double take_seconds(const bk_loader *cl, cl_event event, cl_profiling_info since) {
    cl_ulong begin = 0, end = 0;
    const bool is_known =
        cl->GetEventProfilingInfo(event, since, sizeof begin, &begin, NULL) == CL_SUCCESS &&
        cl->GetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) ==
            CL_SUCCESS;
    cl->ReleaseEvent(event);
    return is_known && end > begin ? 1e-9 * (double)(end - begin) : 0;
}

void bk_opencl_time(bk_engine *engine, const char *name, cl_event event) {
    if (!event) return;
    const bk_opencl *opencl = engine->device.backend;
    bk_opencl_finish(engine);
    bk_add_kernel_time(engine->times, name,
                       take_seconds(opencl->cl, event, CL_PROFILING_COMMAND_START));
}

static void *mark(bk_engine *engine) {
    const bk_opencl *opencl = engine->device.backend;
    cl_event event = NULL;
    // A mark serves only the clocks, so a failure is left for the next command to report.
    if (!opencl->records_times ||
        opencl->cl->EnqueueMarkerWithWaitList(opencl->queue, 0, NULL, &event) != CL_SUCCESS)
        return NULL;
    return event;
}

static double take_lag(bk_engine *engine, void *event) {
    const bk_opencl *opencl = engine->device.backend;
    return take_seconds(opencl->cl, event, CL_PROFILING_COMMAND_QUEUED);
}

bk_processor bk_opencl_processor(bk_opencl *opencl) {
    static const bk_engine_methods methods = {.allocate = allocate,
                                              .release = release,
                                              .pin = pin,
                                              .upload = upload,
                                              .download = download,
                                              .launch = bk_opencl_launch,
                                              .sort = bk_opencl_sort,
                                              .scan = bk_opencl_scan,
                                              .finish = bk_opencl_finish,
                                              .mark = mark,
                                              .take_lag = take_lag};
    const uint64_t list = BK_MIN(opencl->info.memory / LIST_PARTS, opencl->device->largest_buffer);
    return (bk_processor){.methods = &methods,
                          .backend = opencl,
                          .largest_list = (size_t)(list / sizeof(uint32_t[2])),
                          .teams = BK_MAX(opencl->info.threads, 1) * TEAMS_PER_UNIT,
                          .has_doubles = opencl->info.has_doubles};
}
