// The OpenCL backend: one device, its queue and its built kernels.
#ifndef BK_OPENCL_OPENCL_H
#define BK_OPENCL_OPENCL_H

#include "devices.h"
#include "fallback_cpu/cpu.h"

/// The kernels of sort.cl and scan.cl follow those of list.h.
enum {
    BK_COUNT_DIGITS = BK_KERNEL_COUNT,
    BK_SCATTER_DIGITS,
    BK_SCAN_TILES,
    BK_OFFSET_TILES,
    BK_ENTRY_COUNT,
};

/// One for the sort's counts and one for each level of a scan, which 2^32 words cannot outgrow.
enum { BK_SCRATCH_COUNT = 5 };

typedef struct {
    const bk_loader *cl;
    const bk_device *device;
    bk_cpu *cpu; ///< Runs the double kernels of a device without fp64.
    bk_device_info info;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    char *build_log;
    cl_kernel entries[BK_ENTRY_COUNT];
    size_t group_sizes[BK_ENTRY_COUNT];
    bool is_coarse; ///< A CPU device, on which a work-item takes a whole task of items.
    bk_storage scratch[BK_SCRATCH_COUNT];
} bk_opencl;

/// `opencl` must be zeroed, and closed even if this fails. The list and `cpu` must outlive it.
bool bk_opencl_open(bk_opencl *opencl, const bk_device_list *list, size_t index, bk_cpu *cpu,
                    const bk_context_options *options, bk_error *error);

/// Leaves `opencl` zeroed.
void bk_opencl_close(bk_opencl *opencl);

/// Sets `program` and `build_log`, from the cache where it can.
bool bk_opencl_build(bk_opencl *opencl, const bk_context_options *options, bk_error *error);

bk_engine bk_opencl_engine(bk_opencl *opencl);

typedef struct {
    size_t size;
    const void *value; ///< NULL for local memory.
} bk_argument;

void bk_opencl_enqueue(bk_engine *engine, int entry, size_t work_items,
                       const bk_argument *arguments, size_t argument_count);

/// Launches every kernel on no items. Some drivers compile at the first launch, which is set-up.
void bk_opencl_warm_up(bk_engine *engine);

// sort.c

void bk_opencl_sort(bk_engine *engine, bk_sorter *sorter, uint32_t count, uint32_t bits);

void bk_opencl_scan(bk_engine *engine, const bk_storage *words, uint32_t count);

#endif
