// Launching a kernel on an OpenCL queue.
#include "opencl.h"

/// Watchdogs end long launches, so one takes no more items than this, nor more than make this many
/// tasks on a CPU, which is fewer where items are costly.
enum { MOST_ITEMS = 1 << 21, MOST_TASKS = 4096 };

/// Room for any call, with its parameters' alignment.
enum { CALL_WORDS = BK_MOST_ARGUMENT_BYTES / sizeof(uint64_t) + 1 };

/// Whether any of the call's arguments on this memory is not const.
static bool is_written(const bk_kernel_info *kernel, const void *call, const void *device) {
    size_t offset = 0;
    for (const bk_parameter *p = kernel->parameters; p->size; p++) {
        const void *field = bk_next_argument(call, p, &offset);
        const bk_buffer *buffer = p->is_buffer ? *(const bk_buffer *const *)field : NULL;
        if (buffer && buffer->storage.device == device && strncmp(p->type, "const ", 6) != 0)
            return true;
    }
    return false;
}

/// For a device without doubles: maps the call's buffers, and runs the CPU path's loop on them.
static void launch_on_cpu(bk_engine *engine, const bk_kernel_info *kernel, uint32_t begin,
                          uint32_t end, const void *call) {
    const bk_opencl *opencl = engine->device.backend;
    uint64_t mapped_call[CALL_WORDS] = {0};
    bk_buffer mapped[BK_MOST_PARAMETERS];
    size_t count = 0, offset = 0;
    for (const bk_parameter *p = kernel->parameters; p->size && bk_is_ok(engine); p++) {
        const void *field = bk_next_argument(call, p, &offset);
        char *mapped_field = (char *)mapped_call + offset - p->size;
        memcpy(mapped_field, field, p->size);
        const bk_buffer *buffer = p->is_buffer ? *(const bk_buffer *const *)field : NULL;
        if (!buffer || !buffer->storage.device) continue;
        // A caller's buffer may be several arguments, but can be mapped for writing only once.
        bk_buffer *view = mapped;
        while (view < mapped + count && view->storage.device != buffer->storage.device) view++;
        memcpy(mapped_field, &view, p->size);
        if (view < mapped + count) continue;
        cl_int code = CL_SUCCESS;
        view->storage = buffer->storage;
        // A mapping for writing holds the latest contents too, but is copied back.
        const cl_map_flags access =
            is_written(kernel, call, buffer->storage.device) ? CL_MAP_WRITE : CL_MAP_READ;
        view->storage.host =
            opencl->cl->EnqueueMapBuffer(opencl->queue, buffer->storage.device, CL_TRUE, access, 0,
                                         buffer->storage.size, 0, NULL, NULL, &code);
        count += bk_opencl_check(code, "clEnqueueMapBuffer", &engine->error);
    }
    if (bk_is_ok(engine)) bk_cpu_launch(opencl->cpu, kernel, begin, end, mapped_call);
    for (size_t k = 0; k < count; k++)
        bk_opencl_check(opencl->cl->EnqueueUnmapMemObject(opencl->queue, mapped[k].storage.device,
                                                          mapped[k].storage.host, 0, NULL, NULL),
                        "clEnqueueUnmapMemObject", &engine->error);
}

static void set_argument(bk_engine *engine, const bk_entry *entry, cl_uint index, size_t size,
                         const void *value) {
    const bk_opencl *opencl = engine->device.backend;
    if (bk_is_ok(engine))
        bk_opencl_check(opencl->cl->SetKernelArg(entry->kernel, index, size, value),
                        "clSetKernelArg", &engine->error);
}

/// `event` may be NULL.
static void enqueue(bk_engine *engine, const bk_entry *entry, uint32_t begin, uint32_t end,
                    const void *call, cl_event *event) {
    const bk_opencl *opencl = engine->device.backend;
    const bk_kernel_info *kernel = entry->info;
    cl_uint index = 0;
    size_t offset = 0;
    for (const bk_parameter *p = kernel->parameters; p->size; p++) {
        const void *field = bk_next_argument(call, p, &offset);
        if (p->is_buffer) {
            const bk_buffer *buffer = *(const bk_buffer *const *)field;
            field = buffer && buffer->storage.device ? (const void *)&buffer->storage.device
                                                     : &opencl->no_buffer;
        }
        set_argument(engine, entry, index++, p->size, field);
    }
    const uint32_t grain = opencl->is_coarse ? kernel->task : 1, range[] = {begin, end, grain};
    for (int k = 0; k < 3; k++) set_argument(engine, entry, index++, sizeof *range, range + k);
    if (!bk_is_ok(engine)) return;

    const size_t items = BK_MAX(end - begin, 1), local = entry->group_size;
    const size_t global = (kernel->members ? items : (items - 1) / (grain * local) + 1) * local;
    bk_opencl_check(opencl->cl->EnqueueNDRangeKernel(opencl->queue, entry->kernel, 1, NULL, &global,
                                                     &local, 0, NULL, event),
                    "clEnqueueNDRangeKernel", &engine->error);
}

/// Some drivers compile at the first launch. One on no items keeps that time out of the step's.
static const bk_entry *entry_of(bk_engine *engine, const bk_kernel_info *kernel) {
    static const uint64_t empty_call[CALL_WORDS] = {0};
    const double began = bk_now();
    bool is_new = false;
    const bk_entry *entry = bk_opencl_find_entry(engine, kernel, &is_new);
    if (!is_new) return entry;
    // Work that is queued already belongs to the step.
    const double built = bk_now();
    bk_opencl_finish(engine);
    const double idle = bk_now();
    enqueue(engine, entry, 0, 0, empty_call, NULL);
    bk_opencl_finish(engine);
    engine->build_seconds += built - began + (bk_now() - idle);
    return entry;
}

void bk_opencl_launch(bk_engine *engine, const bk_kernel_info *kernel, uint32_t begin, uint32_t end,
                      const void *call) {
    if (kernel->needs_doubles && !engine->device.has_doubles) {
        launch_on_cpu(engine, kernel, begin, end, call);
        return;
    }
    const bk_entry *entry = entry_of(engine, kernel);
    const uint32_t most = (uint32_t)BK_MIN((uint64_t)kernel->task * MOST_TASKS, MOST_ITEMS);
    while (begin < end && bk_is_ok(engine)) {
        const uint32_t last = end - begin > most ? begin + most : end;
        cl_event event = NULL;
        enqueue(engine, entry, begin, last, call, engine->times ? &event : NULL);
        bk_opencl_time(engine, kernel->name, event);
        // A driver may hand launches that wait together to the GPU as one.
        if (last < end) bk_opencl_finish(engine);
        begin = last;
    }
}
