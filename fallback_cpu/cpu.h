// The CPU path: the kernels' bodies in loops, on all cores and in vector lanes.
#ifndef BK_FALLBACK_CPU_CPU_H
#define BK_FALLBACK_CPU_CPU_H

#include "host/backend/engine.h"
#include "machine.h"

typedef struct bk_pool bk_pool;

typedef struct {
    bk_heap heap;
    bk_machine machine;
    bk_pool *pool;
    bk_instruction_set instruction_set;
    uint32_t *tallies; ///< Scratch for the sort and the scan.
    uint32_t blocks;   ///< Into how many they cut their input, at most.
    bk_device_info info;
} bk_cpu;

/// `cpu` must be zeroed but for its heap, and closed even if this fails.
bool bk_cpu_open(bk_cpu *cpu, const bk_context_options *options, bk_error *error);

/// The same path as `model`, on the calling thread alone. It must be closed even if this fails.
void bk_cpu_open_one_thread(bk_cpu *cpu, const bk_cpu *model, const bk_context_options *options,
                            bk_error *error);

void bk_cpu_close(bk_cpu *cpu);

bk_engine bk_cpu_engine(bk_cpu *cpu);

/// The call's buffers must have their contents in `host`.
void bk_cpu_launch(bk_cpu *cpu, const bk_kernel_info *kernel, uint32_t begin, uint32_t end,
                   const void *call);

// pool.c: a pool of threads behind one parallel loop. The calling thread works too.

/// Starts no threads if the options have a scheduler. They and the heap outlive the pool.
bk_pool *bk_pool_create(uint32_t threads, const bk_context_options *options, const bk_heap *heap,
                        bk_error *error);

/// Accepts NULL.
void bk_pool_destroy(bk_pool *pool);

/// Runs `task` on ranges that cover [begin, end), each a multiple of `grain` long but for the last.
void bk_parallel_for(bk_pool *pool, uint32_t begin, uint32_t end, uint32_t grain, bk_task *task,
                     const void *data);

// sort.c

enum { BK_CPU_DIGIT_BITS = 10 };

void bk_cpu_sort(bk_engine *engine, bk_sorter *sorter, uint32_t count, uint32_t bits);

void bk_cpu_scan(bk_engine *engine, const bk_storage *words, uint32_t count);

#endif
