#include "cpu.h"
#include "host/system/threads.h"

#include <stdatomic.h>

// Loops follow each other within microseconds, far sooner than a sleeping thread wakes. So a thread
// that waits first spins, then yields to any thread that lacks a core, and only then sleeps.
enum { SPINS = 2000, YIELDS = 200 };

/// A thread starts on the same share of every loop, whose data is then in its own cache, and helps
/// with the others' once that is done.
typedef struct {
    _Alignas(64) atomic_uint_fast64_t next;
    uint64_t end;
    bk_pool *pool;
    bk_thread thread;
} share;

struct bk_pool {
    /// The loop's number, times two, plus one while workers may join it.
    _Alignas(64) atomic_uint gate;
    atomic_uint sleepers;
    atomic_bool is_closing;
    _Alignas(64) atomic_uint visitors; ///< Workers that may be inside the loop.
    _Alignas(64) bk_task *task;
    const void *data;
    uint32_t grain, threads, started;
    const bk_context_options *options;
    const bk_heap *heap;
    bk_mutex mutex;
    bk_condition wake;
    share shares[];
};

static void relax(uint32_t attempt) {
    if (attempt >= SPINS) bk_thread_yield();
#if defined(__x86_64__) || defined(__i386__)
    else __builtin_ia32_pause();
#endif
}

static void work(bk_pool *pool, uint32_t self) {
    for (uint32_t k = 0; k < pool->threads; k++) {
        share *from = &pool->shares[(self + k) % pool->threads];
        for (uint64_t next;
             (next = atomic_load_explicit(&from->next, memory_order_relaxed)) < from->end;) {
            // Ranges shrink as a share runs out, so that all threads end together.
            const uint64_t size = ((from->end - next) / pool->grain / 8 + 1) * pool->grain;
            const uint64_t begin =
                atomic_fetch_add_explicit(&from->next, size, memory_order_relaxed);
            if (begin < from->end)
                pool->task(pool->data, (uint32_t)begin, (uint32_t)BK_MIN(begin + size, from->end));
        }
    }
}

/// The caller's threads may have any floating-point modes, and keep them.
static void work_as_job(void *pool, uint32_t self) {
    const bk_modes modes = bk_take_modes();
    work(pool, self);
    bk_restore_modes(&modes);
}

static unsigned wait_for_change(bk_pool *pool, unsigned seen) {
    unsigned gate;
    for (uint32_t attempt = 0; attempt < SPINS + YIELDS; attempt++) {
        gate = atomic_load(&pool->gate);
        if (gate != seen) return gate;
        relax(attempt);
    }
    bk_mutex_lock(&pool->mutex);
    atomic_fetch_add(&pool->sleepers, 1);
    while ((gate = atomic_load(&pool->gate)) == seen) bk_condition_wait(&pool->wake, &pool->mutex);
    atomic_fetch_sub(&pool->sleepers, 1);
    bk_mutex_unlock(&pool->mutex);
    return gate;
}

static void serve(void *argument) {
    share *own = argument;
    bk_pool *pool = own->pool;
    bk_set_default_modes();
    for (unsigned gate = 0; !atomic_load(&pool->is_closing);) {
        gate = wait_for_change(pool, gate);
        if (!(gate & 1)) continue;
        // The caller shuts the gate and then counts visitors; a worker does the two in turn the
        // other way round. So one that comes late stays out, and no loop waits for a thread without
        // a core.
        atomic_fetch_add(&pool->visitors, 1);
        if (atomic_load(&pool->gate) == gate) work(pool, (uint32_t)(own - pool->shares));
        atomic_fetch_sub(&pool->visitors, 1);
    }
}

static void move_gate(bk_pool *pool, unsigned by) {
    atomic_fetch_add(&pool->gate, by);
    if (atomic_load(&pool->sleepers) == 0) return;
    bk_mutex_lock(&pool->mutex);
    bk_condition_wake_all(&pool->wake);
    bk_mutex_unlock(&pool->mutex);
}

void bk_parallel_for(bk_pool *pool, uint32_t begin, uint32_t end, uint32_t grain, bk_task *task,
                     const void *data) {
    if (begin >= end) return;
    const uint64_t tasks = ((uint64_t)end - begin + grain - 1) / grain;
    if (pool->threads == 1 || tasks == 1) {
        task(data, begin, end);
        return;
    }
    pool->task = task;
    pool->data = data;
    pool->grain = grain;
    for (uint64_t k = 0; k < pool->threads; k++) {
        atomic_store_explicit(&pool->shares[k].next, begin + tasks * k / pool->threads * grain,
                              memory_order_relaxed);
        pool->shares[k].end = BK_MIN(begin + tasks * (k + 1) / pool->threads * grain, end);
    }
    if (pool->options->run_jobs) {
        pool->options->run_jobs(pool->options->user, (uint32_t)BK_MIN(tasks, pool->threads),
                                work_as_job, pool);
        bk_set_default_modes();
        return;
    }
    move_gate(pool, 1);
    work(pool, 0);
    atomic_fetch_add(&pool->gate, 1);
    for (uint32_t attempt = 0; atomic_load(&pool->visitors) != 0; attempt += attempt < SPINS)
        relax(attempt);
}

bk_pool *bk_pool_create(uint32_t threads, const bk_context_options *options, const bk_heap *heap,
                        bk_error *error) {
    const size_t size = sizeof(bk_pool) + threads * sizeof(share);
    bk_pool *pool = bk_allocate_aligned(heap, size, error);
    if (!pool) return NULL;
    memset(pool, 0, size);
    bk_mutex_init(&pool->mutex);
    bk_condition_init(&pool->wake);
    pool->threads = threads;
    pool->options = options;
    pool->heap = heap;
    for (pool->started = 1; pool->started < threads && !options->run_jobs; pool->started++) {
        share *own = &pool->shares[pool->started];
        own->pool = pool;
        own->thread = (bk_thread){.run = serve, .argument = own};
        if (bk_thread_start(&own->thread)) continue;
        bk_fail(error, BK_ERROR_MEMORY, "could not start thread %u of %u", pool->started + 1,
                threads);
        bk_pool_destroy(pool);
        return NULL;
    }
    return pool;
}

void bk_pool_destroy(bk_pool *pool) {
    if (!pool) return;
    atomic_store(&pool->is_closing, true);
    move_gate(pool, 2);
    for (uint32_t k = 1; k < pool->started; k++) bk_thread_join(&pool->shares[k].thread);
    bk_condition_destroy(&pool->wake);
    bk_mutex_destroy(&pool->mutex);
    bk_free_aligned(pool->heap, pool);
}
