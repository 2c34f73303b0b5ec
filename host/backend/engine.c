#include "engine.h"

#include <stdio.h>

enum { LONGEST_FILL = 1 << 30, MEBIBYTE = 1 << 20 };

void *bk_new(bk_engine *engine, size_t count, size_t size) {
    return bk_allocate(engine->heap, count, size, &engine->error);
}

void *bk_enlarge(bk_engine *engine, void *old, size_t count, size_t more, size_t size) {
    void *fresh = bk_new(engine, count + more, size);
    if (fresh && count) memcpy(fresh, old, count * size);
    bk_free(engine->heap, old);
    return fresh;
}

void bk_engine_begin(bk_engine *engine) {
    engine->error.status = BK_OK;
    engine->has_backend_failed = false;
    engine->refused = 0;
    engine->build_seconds = 0;
}

/// Follows each method that began without a failure.
static void note_work(bk_engine *engine) {
    engine->is_busy = engine->is_behind = true;
    engine->has_backend_failed = !bk_is_ok(engine);
}

void bk_finish(bk_engine *engine) {
    if (!engine->is_busy || !engine->on.methods->finish) return;
    const bool was_ok = bk_is_ok(engine);
    engine->on.methods->finish(engine);
    if (was_ok) note_work(engine);
    engine->is_busy = engine->is_behind = false;
}

size_t bk_needed_mebibytes(const bk_engine *engine) {
    // Lists and batches take an eighth of what a larger budget adds.
    const size_t need = BK_MAX(engine->used + engine->refused, engine->budget);
    return (need + (need - engine->budget) / 7) / MEBIBYTE + 1;
}

bk_status bk_engine_end(bk_engine *engine, bk_error *error) {
    bk_finish(engine);
    if (engine->refused)
        (void)snprintf(engine->error.message, sizeof engine->error.message,
                       "the memory budget is too small: %zuM is needed",
                       bk_needed_mebibytes(engine));
    return bk_report(&engine->error, error);
}

static void release(bk_engine *engine, bk_storage *storage, bool is_result) {
    if (storage->device || storage->pinned) engine->device.methods->release(engine, storage);
    if (!storage->pinned) bk_free_aligned(engine->heap, storage->host);
    if (!is_result) engine->used -= storage->size;
    *storage = (bk_storage){0};
}

/// Copies from a buffer, or writes zeros if there is none.
static void fill(bk_engine *engine, const bk_buffer *to, const bk_buffer *from, size_t offset,
                 size_t size) {
    // A launch counts its items in 32 bits.
    for (size_t word = offset / 4, end = word + size / 4; word < end; word += LONGEST_FILL)
        BK_LAUNCH(engine, fill_words, BK_MIN(end - word, LONGEST_FILL), .to = to, .from = from,
                  .offset = word, .is_copy = from != NULL);
}

/// Reservations go on being counted after the first refusal, so that one message has the total.
static void ask(bk_engine *engine, size_t more) {
    const bool fits = !engine->budget || engine->used + more <= engine->budget;
    if (!engine->refused && (fits || !bk_is_ok(engine))) return;
    bk_fail(&engine->error, BK_ERROR_MEMORY, "the memory budget is too small");
    engine->refused += more;
}

static void resize(bk_workspace *workspace, bk_buffer *buffer, size_t size, size_t kept) {
    bk_engine *engine = workspace->engine;
    if (!buffer->is_result) ask(engine, size - buffer->storage.size);
    if (!bk_is_ok(engine)) return;
    if (!buffer->is_listed) {
        buffer->is_listed = true;
        buffer->next = workspace->first;
        workspace->first = buffer;
    }
    if (!kept) release(engine, &buffer->storage, buffer->is_result);
    bk_storage fresh = {.size = size};
    engine->on.methods->allocate(engine, &fresh);
    note_work(engine);
    if (!bk_is_ok(engine)) return;
    workspace->is_on_device |= fresh.device != NULL;
    fill(engine, &(bk_buffer){.storage = fresh}, buffer, 0, kept);
    release(engine, &buffer->storage, buffer->is_result);
    buffer->storage = fresh;
    if (!buffer->is_result) engine->used += size;
    engine->peak = BK_MAX(engine->peak, engine->used);
}

bool bk_expect(bk_engine *engine, size_t size) {
    ask(engine, size);
    if (bk_is_ok(engine)) engine->peak = BK_MAX(engine->peak, engine->used + size);
    return bk_is_ok(engine);
}

void bk_reserve(bk_workspace *workspace, bk_buffer *buffer, size_t size) {
    if (size > buffer->storage.size) resize(workspace, buffer, size, 0);
}

void bk_grow(bk_workspace *workspace, bk_buffer *buffer, size_t size, size_t kept) {
    if (size <= buffer->storage.size) return;
    // Under a budget, room to spare could be the very memory that another buffer needs.
    const bool is_frugal = workspace->engine->budget && !buffer->is_result;
    resize(workspace, buffer, is_frugal ? size : size + size / 2, kept);
}

void bk_release(bk_engine *engine, bk_buffer *buffer) {
    release(engine, &buffer->storage, buffer->is_result);
}

void bk_workspace_release(bk_workspace *workspace) {
    for (bk_buffer *buffer = workspace->first; buffer; buffer = buffer->next) {
        bk_release(workspace->engine, buffer);
        buffer->is_listed = false;
    }
    workspace->first = NULL;
}

bool bk_move_to_host(bk_workspace *workspace) {
    bk_engine *engine = workspace->engine;
    if (!workspace->is_on_device || !engine->has_lost_device) return false;
    for (bk_buffer *buffer = workspace->first; buffer; buffer = buffer->next) {
        if (!buffer->storage.device) continue;
        if (!bk_host_memory(engine, buffer)) return false;
        engine->device.methods->release(engine, &(bk_storage){.device = buffer->storage.device});
        buffer->storage.device = NULL;
    }
    workspace->is_on_device = false;
    return true;
}

void *bk_array_argument(const bk_buffer *buffer) {
    return buffer ? buffer->storage.host : NULL;
}

void bk_swap_storage(bk_buffer *a, bk_buffer *b) {
    const bk_storage held = a->storage;
    a->storage = b->storage;
    b->storage = held;
}

void bk_clear(bk_engine *engine, const bk_buffer *buffer, size_t offset, size_t size) {
    fill(engine, buffer, NULL, offset, size);
}

void *bk_host_memory(bk_engine *engine, bk_buffer *buffer) {
    bk_storage *storage = &buffer->storage;
    if (!bk_is_ok(engine) || !storage->size) return NULL;
    if (!storage->host && storage->device && buffer->is_pinned && bk_is_on_device(engine)) {
        engine->on.methods->pin(engine, storage);
        note_work(engine);
    }
    if (!storage->host && bk_is_ok(engine))
        storage->host = bk_allocate_aligned(engine->heap, storage->size, &engine->error);
    return storage->host;
}

static void upload(bk_engine *engine, const bk_storage *storage, size_t size, bool waits) {
    if (!bk_is_ok(engine) || !size || !bk_is_on_device(engine)) return;
    engine->on.methods->upload(engine, storage, size, waits);
    note_work(engine);
}

void bk_upload(bk_engine *engine, const bk_buffer *buffer, size_t size) {
    upload(engine, &buffer->storage, size, true);
}

void bk_send(bk_engine *engine, const bk_buffer *buffer, size_t size) {
    upload(engine, &buffer->storage, size, false);
}

void bk_write(bk_workspace *workspace, bk_buffer *buffer, const void *data, size_t size) {
    bk_engine *engine = workspace->engine;
    bk_reserve(workspace, buffer, size);
    if (!bk_is_ok(engine) || !size) return;
    if (!bk_is_on_device(engine)) memcpy(buffer->storage.host, data, size);
    upload(engine, &(bk_storage){.host = (void *)data, .device = buffer->storage.device}, size,
           true);
}

void bk_store(bk_workspace *workspace, bk_buffer *buffer, const void *data, size_t size) {
    bk_write(workspace, buffer, data, size);
    if (!bk_is_on_device(workspace->engine) || !size) return;
    void *copy = bk_host_memory(workspace->engine, buffer);
    if (copy) memcpy(copy, data, size);
    buffer->is_stored = copy != NULL;
}

static const void *download(bk_engine *engine, bk_buffer *buffer, size_t size, bool waits) {
    if (!size || !bk_host_memory(engine, buffer)) return NULL;
    if (buffer->is_stored || !bk_is_on_device(engine)) return buffer->storage.host;
    engine->on.methods->download(engine, &buffer->storage, size, waits);
    note_work(engine);
    engine->is_behind = !waits;
    return bk_is_ok(engine) ? buffer->storage.host : NULL;
}

const void *bk_download(bk_engine *engine, bk_buffer *buffer, size_t size) {
    return download(engine, buffer, size, true);
}

const void *bk_fetch(bk_engine *engine, bk_buffer *buffer, size_t size) {
    return download(engine, buffer, size, false);
}

void bk_launch(bk_engine *engine, const bk_kernel_info *kernel, uint32_t begin, uint32_t end,
               const void *call) {
    if (!bk_is_ok(engine) || begin >= end) return;
    engine->on.methods->launch(engine, kernel, begin, end, call);
    note_work(engine);
}

void bk_sorter_grow(bk_workspace *workspace, bk_sorter *sorter, size_t count) {
    bk_grow(workspace, &sorter->keys, count * sizeof(uint64_t), 0);
    bk_grow(workspace, &sorter->spare_keys, count * sizeof(uint64_t), 0);
    bk_grow(workspace, &sorter->values, count * sizeof(uint32_t), 0);
    bk_grow(workspace, &sorter->spare_values, count * sizeof(uint32_t), 0);
}

void bk_sort(bk_engine *engine, bk_sorter *sorter, uint32_t count, uint32_t bits) {
    if (!bk_is_ok(engine) || count < 2 || !bits) return;
    engine->on.methods->sort(engine, sorter, count, bits);
    note_work(engine);
}

void bk_scan(bk_engine *engine, const bk_buffer *words, uint32_t count) {
    if (!bk_is_ok(engine) || !count) return;
    engine->on.methods->scan(engine, &words->storage, count);
    note_work(engine);
}

void bk_add_kernel_time(bk_kernel_times *times, const char *name, double seconds) {
    size_t k = 0;
    while (k < times->count && strcmp(times->rows[k].name, name) != 0) k++;
    if (k == BK_MOST_KERNELS) return;
    if (k == times->count) times->rows[times->count++] = (bk_kernel_time){.name = name};
    times->rows[k].launches++;
    times->rows[k].seconds += seconds;
}
