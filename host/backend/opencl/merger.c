// Running the worlds' host code in turns.
#include "merger.h"

/// An argument that a call leaves out has the offset 0. As for `no_buffer`, it must be readable.
enum { RESERVED_BYTES = 1024 };

bool bk_can_merge(const bk_engine *engine) {
    const bk_opencl *opencl = engine->device.backend;
    // Compilers for CPUs copy the code after each barrier that is under a condition.
    return bk_is_on_device(engine) && engine->on.has_doubles &&
           (opencl->is_coarse || !opencl->device->is_cpu);
}

bk_merger *bk_merger_create(bk_engine *owner, uint32_t count) {
    bk_merger *merger = bk_new(owner, 1, sizeof *merger);
    bk_merged_queue *queues = merger ? bk_new(owner, count, sizeof *queues) : NULL;
    if (!queues) {
        bk_free(owner->heap, merger);
        return NULL;
    }
    merger->engine = (bk_engine){.on = owner->device,
                                 .cpu = owner->cpu,
                                 .device = owner->device,
                                 .heap = owner->heap,
                                 .times = owner->times,
                                 .may_leave_device = owner->may_leave_device};
    merger->workspace.engine = &merger->engine;
    merger->inbox.is_pinned = merger->outbox.is_pinned = true;
    merger->top = RESERVED_BYTES;
    merger->blocks.heap = *owner->heap;
    merger->queues = queues;
    merger->count = count;
    for (uint32_t k = 0; k < count; k++) queues[k].merger = merger;
    return merger;
}

void bk_merger_destroy(bk_merger *merger) {
    if (!merger) return;
    const bk_heap *heap = merger->engine.heap;
    bk_workspace_release(&merger->workspace);
    bk_arena_free(&merger->blocks);
    for (uint32_t k = 0; k < merger->count; k++) {
        bk_free(heap, merger->queues[k].entries);
        bk_free(heap, merger->queues[k].bytes);
    }
    for (uint32_t k = 0; k < BK_MOST_FIBERS && merger->fibers[k]; k++) {
        bk_fiber_close(merger->fibers[k]);
        bk_free(heap, merger->fibers[k]);
    }
    bk_free(heap, merger->queues);
    bk_free(heap, merger);
}

typedef struct {
    void (*task)(void *data, uint32_t world);
    void *data;
    uint32_t world;
} fiber_start;

static void run_task(void *argument) {
    const fiber_start *start = argument;
    start->task(start->data, start->world);
}

static void run_together(bk_merger *merger, fiber_start start, void (*poll)(void *data)) {
    bk_merged_queue *queues = merger->queues + start.world;
    const uint32_t count = BK_MIN(merger->count - start.world, BK_MOST_FIBERS);
    uint32_t waiting = 0;
    for (uint32_t k = 0; k < count; k++, start.world++) {
        queues[k].fiber = merger->fibers[k];
        if (bk_fiber_start(queues[k].fiber, run_task, &start)) waiting++;
        else queues[k].fiber = NULL;
    }
    while (waiting) {
        bk_run_merged_round(merger, queues, count);
        poll(start.data);
        for (bk_merged_queue *queue = queues; queue < queues + count; queue++) {
            if (!queue->fiber || queue->count || bk_fiber_resume(queue->fiber)) continue;
            queue->fiber = NULL;
            waiting--;
        }
    }
}

/// NULL on failure.
static bk_fiber *create_fiber(const bk_heap *heap, bk_error *error) {
    bk_fiber *fiber = bk_allocate_aligned(heap, bk_fiber_size, error);
    if (fiber && bk_fiber_open(fiber)) return fiber;
    bk_fail(error, BK_ERROR_MEMORY, "out of memory for a world's stack");
    bk_free(heap, fiber);
    return NULL;
}

bool bk_run_merged(bk_merger *merger, void (*task)(void *data, uint32_t world),
                   void (*poll)(void *data), void *data, bk_error *error) {
    for (uint32_t k = 0; k < BK_MIN(merger->count, BK_MOST_FIBERS); k++) {
        if (!merger->fibers[k]) merger->fibers[k] = create_fiber(merger->engine.heap, error);
        if (!merger->fibers[k]) return false;
    }
    for (uint32_t first = 0; first < merger->count; first += BK_MOST_FIBERS)
        run_together(merger, (fiber_start){task, data, first}, poll);
    return true;
}
