// A world's backend: it takes blocks of the merger's memory, and queues commands.
#include "merger.h"

enum { LEAST_BLOCK = 256, COMMAND_ALIGNMENT = _Alignof(bk_command) };

/// A team copies so many words, and takes at most so many of a kernel's cheap items.
enum { COPY_SPAN = 2048, LONGEST_SPAN = 1024 };

/// A world that runs by itself still gets so many teams.
enum { LEAST_TEAMS = 16 };

static bk_merged_queue *queue_of(const bk_engine *engine) {
    return engine->device.backend;
}

/// There are four sizes to an octave.
static uint64_t size_of_class(uint32_t size_class) {
    return (uint64_t)(4 + size_class % 4) * (LEAST_BLOCK / 4) << size_class / 4;
}

static void allocate(bk_engine *engine, bk_storage *storage) {
    bk_merger *merger = queue_of(engine)->merger;
    const bk_opencl *opencl = merger->engine.device.backend;
    // The memory grows by half at a time.
    const uint64_t most = opencl->device->largest_buffer / 3 * 2;
    uint32_t size_class = 0;
    while (size_of_class(size_class) < BK_MIN(storage->size, most + 1)) size_class++;
    bk_memory_block *block = merger->free_blocks[size_class];
    if (block) {
        merger->free_blocks[size_class] = block->next_free;
    } else if (merger->top + size_of_class(size_class) > most) {
        bk_fail(&engine->error, BK_ERROR_MEMORY,
                "the worlds need over %llu bytes in one buffer, which %s does not allow; split "
                "them among several scenes",
                (unsigned long long)most, opencl->info.name);
    } else {
        merger->blocks.error = &engine->error;
        if (!(block = bk_arena_take(&merger->blocks, 1, sizeof *block))) return;
        *block = (bk_memory_block){merger->top, size_class, NULL};
        merger->top += size_of_class(size_class);
    }
    storage->device = block;
}

/// Queues an entry with `size` bytes of its own, and returns it; NULL if memory runs out.
static bk_queued *add_entry(bk_merged_queue *queue, size_t size, bk_error *error) {
    const bk_heap *heap = queue->merger->engine.heap;
    if (queue->count == queue->capacity) {
        const size_t capacity = 2 * queue->count + 16;
        bk_queued *entries = bk_allocate(heap, capacity, sizeof *entries, error);
        if (!entries) return NULL;
        if (queue->count) memcpy(entries, queue->entries, queue->count * sizeof *entries);
        bk_free(heap, queue->entries);
        queue->entries = entries;
        queue->capacity = capacity;
    }
    if (queue->size + size > queue->room) {
        const size_t room = 2 * queue->size + size + 4096;
        char *bytes = bk_allocate(heap, room, 1, error);
        if (!bytes) return NULL;
        if (queue->size) memcpy(bytes, queue->bytes, queue->size);
        bk_free(heap, queue->bytes);
        queue->bytes = bytes;
        queue->room = room;
    }
    bk_queued *entry = queue->entries + queue->count++;
    *entry = (bk_queued){.command = queue->size};
    queue->size += size;
    return entry;
}

/// Returns where its `size` bytes of arguments go, or NULL.
static char *add_command(bk_engine *engine, bk_command command, size_t size, bk_queued kept) {
    bk_merged_queue *queue = queue_of(engine);
    command.size = sizeof command + (size_t)bk_tiles(size, COMMAND_ALIGNMENT) * COMMAND_ALIGNMENT;
    bk_queued *entry = add_entry(queue, command.size, &engine->error);
    if (!entry) return NULL;
    kept.command = entry->command;
    kept.teams = bk_tiles(command.end - command.begin, command.span);
    *entry = kept;
    memcpy(queue->bytes + kept.command, &command, sizeof command);
    return queue->bytes + kept.command + sizeof command;
}

/// Another world may have the block only once this one's commands have run. If even that cannot
/// be noted, it stays unused.
static void release(bk_engine *engine, bk_storage *storage) {
    bk_merged_queue *queue = queue_of(engine);
    bk_queued *entry = queue->merger->is_lost ? NULL : add_entry(queue, 0, NULL);
    if (entry) entry->released = storage->device;
}

/// Only the boxes cross the bus.
static void pin(bk_engine *engine, bk_storage *storage) {
    (void)engine;
    (void)storage;
}

static void finish(bk_engine *engine) {
    bk_merged_queue *queue = queue_of(engine);
    bk_merger *merger = queue->merger;
    if (queue->fiber) {
        bk_fiber_pause(queue->fiber);
    } else {
        while (queue->count) bk_run_merged_round(merger, queue, 1);
        engine->build_seconds += merger->build_seconds;
        merger->build_seconds = 0;
    }
    if (queue->has_failed)
        bk_fail(&engine->error, merger->failure.status, "%s", merger->failure.message);
    queue->has_failed = false;
}

static uint64_t offset_of(const bk_storage *storage) {
    return storage->device ? ((const bk_memory_block *)storage->device)->offset : 0;
}

static char *add_copy(bk_engine *engine, uint32_t kind, const bk_storage *storage, size_t size) {
    const bk_copy_places places = {offset_of(storage), 0};
    const bool is_in = kind == BK_COPY_IN;
    char *arguments = add_command(
        engine, (bk_command){.number = kind, .end = bk_tiles(size, 4), .span = COPY_SPAN},
        sizeof places + (is_in ? size : 0),
        (bk_queued){.host = is_in ? NULL : storage->host, .size = size});
    return arguments ? (char *)memcpy(arguments, &places, sizeof places) + sizeof places : NULL;
}

static void upload(bk_engine *engine, const bk_storage *storage, size_t size, bool waits) {
    char *copy = add_copy(engine, BK_COPY_IN, storage, size);
    if (copy) memcpy(copy, storage->host, size);
    if (waits) finish(engine);
}

static void download(bk_engine *engine, const bk_storage *storage, size_t size, bool waits) {
    add_copy(engine, BK_COPY_OUT, storage, size);
    if (waits) finish(engine);
}

static uint32_t span_of(const bk_merger *merger, const bk_kernel_info *kernel) {
    const bk_opencl *opencl = merger->engine.device.backend;
    if (kernel->members) return 1;
    if (opencl->is_coarse) return kernel->task;
    return BK_MIN(BK_MAX(kernel->task / 8, BK_MERGED_MEMBERS), LONGEST_SPAN);
}

static void launch(bk_engine *engine, const bk_kernel_info *kernel, uint32_t begin, uint32_t end,
                   const void *call) {
    uint64_t packed[BK_MOST_ARGUMENT_BYTES / sizeof(uint64_t) + 1] = {0};
    _Static_assert(sizeof(bk_buffer *) == sizeof *packed, "an offset takes a pointer's place");
    size_t size = 0;
    for (const bk_parameter *p = kernel->parameters; p->size; p++) {
        const void *field = bk_next_argument(call, p, &size);
        const bk_buffer *buffer = p->is_buffer ? *(const bk_buffer *const *)field : NULL;
        const uint64_t offset = buffer ? offset_of(&buffer->storage) : 0;
        memcpy((char *)packed + size - p->size, p->is_buffer ? &offset : field, p->size);
    }
    const bk_command command = {.number = kernel->number,
                                .begin = begin,
                                .end = end,
                                .span = span_of(queue_of(engine)->merger, kernel)};
    char *arguments =
        add_command(engine, command, size,
                    (bk_queued){.merged = kernel->number > BK_BEFORE_OWN ? kernel->merged : NULL});
    if (arguments) memcpy(arguments, packed, size);
}

static void scan(bk_engine *engine, const bk_storage *words, uint32_t count) {
    bk_buffer *totals = &queue_of(engine)->totals;
    totals->storage.size = BK_MOST_SPANS * sizeof(uint32_t);
    if (!totals->storage.device) allocate(engine, &totals->storage);
    bk_scan_by_spans(engine, totals, words, count);
}

bk_processor bk_merged_processor(bk_merger *merger, uint32_t world) {
    static const bk_engine_methods methods = {.allocate = allocate,
                                              .release = release,
                                              .pin = pin,
                                              .upload = upload,
                                              .download = download,
                                              .launch = launch,
                                              .sort = bk_opencl_sort,
                                              .scan = scan,
                                              .finish = finish};
    const bk_processor *device = &merger->engine.device;
    return (bk_processor){.methods = &methods,
                          .backend = merger->queues + world,
                          .largest_list = device->largest_list / merger->count,
                          .teams = BK_MAX(device->teams / merger->count, LEAST_TEAMS),
                          .has_doubles = true};
}
