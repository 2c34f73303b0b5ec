// Running one task for each of many worlds, which are scenes that never meet. They run
//
// - merged, in the same launches of a device; see host/backend/opencl/merger.h,
// - side by side, each on one thread of the CPU path,
// - or in turn, with all of the context: if they are few and large, or share a budget.
//
// For the first two, each has a context of its own, which borrows the owner's device.
#ifndef BK_CONTEXT_WORLDS_H
#define BK_CONTEXT_WORLDS_H

#include "context.h"
#include "host/backend/opencl/merger.h"

enum { BK_MOST_WORLDS = 1 << 20 };

typedef struct {
    bk_context *context;
    bk_status status;
    bk_error error;
    bk_notes notes;
} bk_world_runner;

typedef struct {
    bk_context *owner;
    uint32_t count;
    bk_world_runner *runners;
    bk_merger *merger;
    bool has_own_contexts;
} bk_world_group;

/// Within a call on `owner`, for worlds of `size` primitives. It must be closed even if this fails.
void bk_open_world_group(bk_world_group *group, bk_context *owner, uint32_t count, size_t size);

/// After the worlds' scenes have been destroyed.
void bk_close_world_group(bk_world_group *group);

/// Makes public calls on one world's context. Tasks may run at the same time.
typedef bk_status bk_world_task(void *data, uint32_t world, bk_error *error);

/// Outside any call on the owner. The first world that fails gives the error, which names it.
bk_status bk_run_worlds(bk_world_group *group, bk_world_task *task, void *data, bk_error *error);

/// The most working memory that the owner and its worlds have had.
size_t bk_peak_of_worlds(const bk_world_group *group);

#endif
