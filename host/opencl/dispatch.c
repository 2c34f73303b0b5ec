// The engine's methods on an OpenCL queue.
#include "opencl.h"

/// Watchdogs end long launches, so one takes no more items than this, nor more than make this many
/// tasks on a CPU, which is fewer where items are costly.
enum { MOST_ITEMS = 1 << 21, MOST_TASKS = 4096 };

/// Enough for most steps to pass through each stage in one batch.
enum { GPU_LIST_SHARE = 64 };

/// Room for any call, with its parameters' alignment.
enum { CALL_WORDS = BK_MOST_ARGUMENT_BYTES / sizeof(uint64_t) + 1 };

static void allocate(bk_engine *engine, bk_storage *storage) {
    const bk_opencl *opencl = engine->backend;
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
    const bk_opencl *opencl = engine->backend;
    opencl->cl->ReleaseMemObject(storage->device);
}

static void upload(bk_engine *engine, const bk_storage *storage, size_t size) {
    const bk_opencl *opencl = engine->backend;
    bk_opencl_check(opencl->cl->EnqueueWriteBuffer(opencl->queue, storage->device, CL_TRUE, 0, size,
                                                   storage->host, 0, NULL, NULL),
                    "clEnqueueWriteBuffer", &engine->error);
}

static void download(bk_engine *engine, const bk_storage *storage, size_t size) {
    const bk_opencl *opencl = engine->backend;
    bk_opencl_check(opencl->cl->EnqueueReadBuffer(opencl->queue, storage->device, CL_TRUE, 0, size,
                                                  storage->host, 0, NULL, NULL),
                    "clEnqueueReadBuffer", &engine->error);
}

static void finish(bk_engine *engine) {
    const bk_opencl *opencl = engine->backend;
    bk_opencl_check(opencl->cl->Finish(opencl->queue), "clFinish", &engine->error);
}

void bk_opencl_enqueue(bk_engine *engine, int entry, size_t work_items,
                       const bk_argument *arguments, size_t argument_count) {
    const bk_opencl *opencl = engine->backend;
    cl_kernel kernel = opencl->entries[entry];
    for (cl_uint k = 0; k < argument_count && bk_is_ok(engine); k++)
        bk_opencl_check(opencl->cl->SetKernelArg(kernel, k, arguments[k].size, arguments[k].value),
                        "clSetKernelArg", &engine->error);
    if (!bk_is_ok(engine)) return;
    const size_t local = opencl->group_sizes[entry];
    const size_t global = (BK_MAX(work_items, 1) + local - 1) / local * local;
    bk_opencl_check(opencl->cl->EnqueueNDRangeKernel(opencl->queue, kernel, 1, NULL, &global,
                                                     &local, 0, NULL, NULL),
                    "clEnqueueNDRangeKernel", &engine->error);
}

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
    const bk_opencl *opencl = engine->backend;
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

static void launch_entry(bk_engine *engine, const bk_kernel_info *kernel, int entry, uint32_t begin,
                         uint32_t end, const void *call) {
    const bk_opencl *opencl = engine->backend;
    bk_argument arguments[BK_MOST_PARAMETERS + 3];
    size_t count = 0, offset = 0;
    for (const bk_parameter *p = kernel->parameters; p->size; p++) {
        const void *field = bk_next_argument(call, p, &offset);
        if (p->is_buffer) {
            const bk_buffer *buffer = *(const bk_buffer *const *)field;
            field = buffer && buffer->storage.device ? (const void *)&buffer->storage.device
                                                     : &opencl->no_buffer;
        }
        arguments[count++] = (bk_argument){p->size, field};
    }
    const uint32_t grain = opencl->is_coarse ? kernel->task : 1;
    uint32_t last = begin;
    arguments[count++] = (bk_argument){sizeof begin, &begin};
    arguments[count++] = (bk_argument){sizeof last, &last};
    arguments[count++] = (bk_argument){sizeof grain, &grain};
    const uint32_t most = (uint32_t)BK_MIN((uint64_t)kernel->task * MOST_TASKS, MOST_ITEMS);
    do {
        begin = last;
        last = end - begin > most ? begin + most : end;
        const size_t items = last - begin;
        bk_opencl_enqueue(engine, entry,
                          kernel->is_for_teams ? items * opencl->group_sizes[entry]
                                               : (items + grain - 1) / grain,
                          arguments, count);
        // A driver may hand launches that wait together to the GPU as one.
        if (last < end) finish(engine);
    } while (last < end && bk_is_ok(engine));
}

static const uint64_t empty_call[CALL_WORDS] = {0};

static int entry_of(bk_engine *engine, const bk_kernel_info *kernel) {
    if (!kernel->source) return (int)(kernel - bk_kernel_infos);
    const double began = bk_now();
    bool is_new = false;
    const int entry = bk_opencl_find_entry(engine, kernel, &is_new);
    if (!is_new) return entry;
    launch_entry(engine, kernel, entry, 0, 0, empty_call);
    finish(engine);
    engine->build_seconds += bk_now() - began;
    return entry;
}

static void launch(bk_engine *engine, const bk_kernel_info *kernel, uint32_t begin, uint32_t end,
                   const void *call) {
    const bk_opencl *opencl = engine->backend;
    if (kernel->needs_doubles && !opencl->info.has_doubles)
        launch_on_cpu(engine, kernel, begin, end, call);
    else launch_entry(engine, kernel, entry_of(engine, kernel), begin, end, call);
}

void bk_opencl_warm_up(bk_engine *engine) {
    const bk_opencl *opencl = engine->backend;
    for (int entry = 0; entry < BK_KERNEL_COUNT && !opencl->is_on_trial; entry++)
        if (opencl->entries[entry])
            launch_entry(engine, &bk_kernel_infos[entry], entry, 0, 0, empty_call);
}

bk_engine bk_opencl_engine(bk_opencl *opencl) {
    static const bk_engine_methods methods = {.allocate = allocate,
                                              .release = release,
                                              .upload = upload,
                                              .download = download,
                                              .launch = launch,
                                              .sort = bk_opencl_sort,
                                              .scan = bk_opencl_scan,
                                              .finish = finish};
    // Each batch costs a read-back, so a GPU gets long lists: up to 1/128 of its memory each.
    const size_t share = (size_t)(opencl->info.memory / 128 / sizeof(bk_pair));
    return (bk_engine){.methods = &methods,
                       .backend = opencl,
                       .heap = &opencl->cpu->heap,
                       .largest_list =
                           opencl->device->is_cpu ? bk_cpu_engine(opencl->cpu).largest_list : share,
                       .list_share = opencl->device->is_cpu ? 1 : GPU_LIST_SHARE};
}
