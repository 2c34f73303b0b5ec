// An engine is a backend as the pipeline sees it: buffers, launches, a sort and a scan.
// Failure is sticky. After one, every call does nothing and reads give zeros, so control flow needs
// to ask only where it loops or touches host memory.
#ifndef BK_BACKEND_ENGINE_H
#define BK_BACKEND_ENGINE_H

#include "host/base/counts.h"
#include "host/base/heap.h"
#include "host/system/system.h"
#include "kernels/programs/basics.h"
#include "launch.h"

BK_BASICS_KERNELS(BK_DECLARE_KERNEL)

typedef struct bk_engine bk_engine;

/// Keys and values to sort, with room to do it.
typedef struct {
    bk_buffer keys, values, spare_keys, spare_values;
} bk_sorter;

typedef struct {
    /// Sets `host` or `device` for `storage->size` bytes.
    void (*allocate)(bk_engine *, bk_storage *storage);
    /// Releases `device` and `pinned`, either of which may be NULL.
    void (*release)(bk_engine *, bk_storage *storage);
    /// Sets `host` and `pinned`, or leaves them NULL where page-locked memory would not pay.
    void (*pin)(bk_engine *, bk_storage *storage);

    /// Between the start of `host` and that of `device`; NULL where they are the same memory.
    void (*upload)(bk_engine *, const bk_storage *, size_t size, bool waits);
    void (*download)(bk_engine *, const bk_storage *, size_t size, bool waits);
    void (*launch)(bk_engine *, const bk_kernel_info *, uint32_t begin, uint32_t end,
                   const void *call);
    /// Stable, on the keys' low `bits`. It may exchange a buffer's storage with its spare's.
    void (*sort)(bk_engine *, bk_sorter *, uint32_t count, uint32_t bits);
    /// Exclusive, in place.
    void (*scan)(bk_engine *, const bk_storage *words, uint32_t count);
    /// Waits for queued work; may be NULL.
    void (*finish)(bk_engine *);
    /// Marks the end of the work queued so far. NULL where the queue does not record times.
    void *(*mark)(bk_engine *);
    /// After `finish`: releases a mark, and returns the seconds for which it was in the queue.
    double (*take_lag)(bk_engine *, void *mark);
} bk_engine_methods;

/// More than there are kernels.
enum { BK_MOST_KERNELS = 256 };

/// Each kernel's time in a call under BK_CONTEXT_TIME_KERNELS, in the order of their first launch.
typedef struct {
    size_t count;
    bk_kernel_time rows[BK_MOST_KERNELS];
} bk_kernel_times;

/// `name` is kept.
void bk_add_kernel_time(bk_kernel_times *times, const char *name, double seconds);

/// The CPU path, or an OpenCL device.
typedef struct {
    const bk_engine_methods *methods;
    void *backend;
    size_t largest_list; ///< Entries in a list of pairs that it should not go beyond.
    uint32_t teams;      ///< Enough to keep a device busy; 0 on the CPU path.
    bool has_doubles;
} bk_processor;

struct bk_engine {
    bk_processor on; ///< One of the next two: where the present call runs.
    bk_processor cpu, device;
    const bk_heap *heap;
    bk_error error;
    bk_kernel_times *times; ///< NULL unless kernels are timed.
    double build_seconds;   ///< Spent on programs since a clock last took it for set-up.
    size_t budget, used, peak;
    size_t refused;          ///< Bytes asked for since the budget ran out.
    bool is_busy;            ///< Work has been queued since the last bk_finish,
    bool is_behind;          ///< and since the host last waited for a transfer.
    bool has_backend_failed; ///< `error` comes from one of the methods.
    bool may_leave_device;   ///< The CPU path takes small jobs, and all if the device fails.
    bool has_lost_device;
};

/// Buffers that are released together.
typedef struct {
    bk_engine *engine;
    bk_buffer *first;
    bool is_on_device;
} bk_workspace;

static inline bool bk_is_ok(const bk_engine *engine) {
    return engine->error.status == BK_OK;
}

static inline bool bk_is_on_device(const bk_engine *engine) {
    return engine->on.teams > 0;
}

/// Whether the host must keep what it cannot derive anew, for the CPU path to take over from.
static inline bool bk_keeps_copies(const bk_engine *engine) {
    return engine->may_leave_device && bk_is_on_device(engine);
}

/// Forgets an earlier call's failure.
void bk_engine_begin(bk_engine *engine);

/// The budget that a refusal names.
size_t bk_needed_mebibytes(const bk_engine *engine);

/// Waits for the backend, and hands any failure to the caller.
bk_status bk_engine_end(bk_engine *engine, bk_error *error);

/// A device may report a failure only here, so this comes before a caller's array is overwritten.
void bk_finish(bk_engine *engine);

/// For working memory that the host is about to take for a moment: fails as a reservation would.
bool bk_expect(bk_engine *engine, size_t size);

/// Makes a buffer hold exactly `size` bytes unless it holds more. Its contents may be lost.
void bk_reserve(bk_workspace *workspace, bk_buffer *buffer, size_t size);

/// For sizes that change from step to step: leaves room to grow, and keeps the first `kept` bytes.
void bk_grow(bk_workspace *workspace, bk_buffer *buffer, size_t size, size_t kept);

/// The buffer stays in its workspace, empty.
void bk_release(bk_engine *engine, bk_buffer *buffer);

void bk_workspace_release(bk_workspace *workspace);

/// Returns true if it has moved the buffers off a device that is lost. Each then holds what the
/// host last stored, uploaded or downloaded.
bool bk_move_to_host(bk_workspace *workspace);

void bk_swap_storage(bk_buffer *a, bk_buffer *b);

/// Offset and size are multiples of four.
void bk_clear(bk_engine *engine, const bk_buffer *buffer, size_t offset, size_t size);

/// Host memory to fill before bk_upload; NULL after a failure or for an empty buffer.
void *bk_host_memory(bk_engine *engine, bk_buffer *buffer);

void bk_upload(bk_engine *engine, const bk_buffer *buffer, size_t size);

/// bk_upload without the wait. The host memory must stay as it is until bk_finish.
void bk_send(bk_engine *engine, const bk_buffer *buffer, size_t size);

/// Reserves a buffer and copies `data` into it.
void bk_write(bk_workspace *workspace, bk_buffer *buffer, const void *data, size_t size);

/// bk_write, for data that no kernel changes. The host keeps a copy.
void bk_store(bk_workspace *workspace, bk_buffer *buffer, const void *data, size_t size);

/// The buffer's first `size` bytes, valid until it changes; NULL after a failure or for no bytes.
const void *bk_download(bk_engine *engine, bk_buffer *buffer, size_t size);

/// What bk_store has put into a buffer; NULL if it is empty.
static inline const void *bk_stored(const bk_buffer *buffer) {
    return buffer->storage.host;
}

/// bk_download without the wait. The bytes are there after a bk_finish that succeeds.
const void *bk_fetch(bk_engine *engine, bk_buffer *buffer, size_t size);

void bk_launch(bk_engine *engine, const bk_kernel_info *kernel, uint32_t begin, uint32_t end,
               const void *call);

/// BK_LAUNCH(engine, kernel, count, .argument = ...). Arrays are given as bk_buffer pointers.
#define BK_LAUNCH(engine, name, count, ...) \
    bk_launch(engine, &bk_##name##_kernel, 0, (uint32_t)(count), \
              &(const bk_##name##_call){__VA_ARGS__})

void bk_sorter_grow(bk_workspace *workspace, bk_sorter *sorter, size_t count);

void bk_sort(bk_engine *engine, bk_sorter *sorter, uint32_t count, uint32_t bits);

void bk_scan(bk_engine *engine, const bk_buffer *words, uint32_t count);

/// Zeroed host memory from the engine's heap, outside the budget; a failure is the engine's.
void *bk_new(bk_engine *engine, size_t count, size_t size);

/// Frees `old`, and returns its `count` items with room for `more`, or NULL as bk_new does.
void *bk_enlarge(bk_engine *engine, void *old, size_t count, size_t more, size_t size);

/// For such memory that is freed together.
static inline bk_arena bk_arena_on(bk_engine *engine) {
    return (bk_arena){.heap = *engine->heap, .error = &engine->error};
}

#endif
