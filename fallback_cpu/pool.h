// A pool of threads behind one parallel loop. The calling thread works too.
#ifndef BK_FALLBACK_CPU_POOL_H
#define BK_FALLBACK_CPU_POOL_H

#include "host/backend/launch.h"
#include "host/base/heap.h"

typedef struct bk_pool bk_pool;

/// Starts no threads if the options have a scheduler. They and the heap outlive the pool.
bk_pool *bk_pool_create(uint32_t threads, const bk_context_options *options, const bk_heap *heap,
                        bk_error *error);

/// Accepts NULL.
void bk_pool_destroy(bk_pool *pool);

/// Runs `task` on ranges that cover [begin, end), each a multiple of `grain` long but for the last.
void bk_parallel_for(bk_pool *pool, uint32_t begin, uint32_t end, uint32_t grain, bk_task *task,
                     const void *data);

#endif
