// Many worlds in the same launches. Each world runs the ordinary host code on an engine whose
// backend only queues commands. When it waits, its fiber pauses. Once all have paused, the merger
// launches their next commands together, by kernels/base/merged.cl, and resumes those that are
// answered. A world takes its own decisions from its own counts, so it gets the bytes that it gets
// alone, and need not keep in step with the others.
#ifndef BK_BACKEND_OPENCL_MERGER_H
#define BK_BACKEND_OPENCL_MERGER_H

#include "host/system/fibers.h"
#include "kernels/base/merged.h"
#include "opencl.h"

BK_CALL_TYPE(merged)

enum {
    BK_MOST_FIBERS = 1024, ///< So many worlds run at a time.
    BK_BLOCK_CLASSES = 256,
};

/// A piece of the merger's memory: what a queue's bk_storage has as its `device`.
typedef struct bk_memory_block {
    uint64_t offset;
    uint32_t size_class;
    struct bk_memory_block *next_free;
} bk_memory_block;

/// What the host keeps of a command.
typedef struct {
    const bk_kernel_info *merged; ///< The program that can run it; NULL: any.
    size_t command;               ///< Its offset among the queue's bytes.
    uint32_t teams;               ///< 0 where there is only a block to release.
    bk_memory_block *released;
    void *host;       ///< Where a download goes,
    size_t size, box; ///< and its size and offset in the outbox.
} bk_queued;

typedef struct bk_merger bk_merger;

/// One world's commands since it last waited.
typedef struct {
    bk_merger *merger;
    bk_queued *entries;
    char *bytes;
    size_t count, capacity, size, room;
    size_t delivered, planned; ///< So many entries have run, and will have after this round.
    uint32_t idle;             ///< Launches that have lately passed it over.
    bk_buffer totals;          ///< For its scans.
    bk_fiber *fiber;           ///< NULL unless it is running on one.
    bool has_failed;           ///< Its commands were dropped, for the merger's `failure`.
} bk_merged_queue;

struct bk_merger {
    bk_engine engine; ///< The device itself.
    bk_workspace workspace;
    bk_buffer memory, inbox, outbox;
    uint64_t top; ///< Of the blocks, which the memory grows to hold before a launch.
    bk_arena blocks;
    bk_memory_block *free_blocks[BK_BLOCK_CLASSES];
    bk_merged_queue *queues;
    uint32_t count;
    bk_fiber *fibers[BK_MOST_FIBERS];
    bk_merged_part parts[BK_MOST_FIBERS];
    bk_error failure;
    double build_seconds; ///< Spent on programs, until the owner takes it.
    bool is_lost;         ///< The device has failed, and the CPU path serves from now on.
};

// merger.c

bool bk_can_merge(const bk_engine *engine);

/// For so many worlds on the device of `owner`, which has any failure. NULL on failure.
bk_merger *bk_merger_create(bk_engine *owner, uint32_t count);

/// Accepts NULL. The worlds' buffers must have been released.
void bk_merger_destroy(bk_merger *merger);

/// Runs `task` for each world, and `poll` between rounds of launches. Returns false, having run
/// nothing, if memory ran out.
bool bk_run_merged(bk_merger *merger, void (*task)(void *data, uint32_t world),
                   void (*poll)(void *data), void *data, bk_error *error);

// merged_queue.c

/// A world's device. Outside bk_run_merged it works too, by itself.
bk_processor bk_merged_processor(bk_merger *merger, uint32_t world);

// merged_round.c

/// Launches commands of these queues until at least one is empty, and waits for them.
void bk_run_merged_round(bk_merger *merger, bk_merged_queue *queues, uint32_t count);

#endif
