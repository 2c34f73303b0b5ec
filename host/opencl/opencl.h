// The OpenCL backend: one device, its queue and its built kernels.
#ifndef BK_OPENCL_OPENCL_H
#define BK_OPENCL_OPENCL_H

#include "cache.h"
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

/// The kernels of modules follow those, as they are first used.
enum { BK_MOST_ENTRIES = BK_ENTRY_COUNT + 128, BK_MOST_PROGRAMS = 16, BK_FLAGS_SIZE = 1024 };

/// The steps' program, or a module's.
typedef struct {
    const char *source;
    cl_program built;
    bool is_from_cache;
} bk_program;

/// The sort's digits, and the local memory that it takes for each work-item.
enum { BK_DIGIT_WIDTH = 4, BK_DIGIT_VALUES = 1 << BK_DIGIT_WIDTH };
#define BK_LOCAL_BYTES (BK_DIGIT_VALUES * sizeof(uint32_t))

/// One for the sort's counts and one for each level of a scan, which 2^32 words cannot outgrow.
enum { BK_SCRATCH_COUNT = 5 };

typedef struct {
    const bk_loader *cl;
    const bk_device *device;
    bk_cpu *cpu; ///< Runs the double kernels of a device without fp64.
    bk_device_info info;
    cl_context context;
    cl_command_queue queue;
    cl_mem no_buffer; ///< Stands in for each buffer that a call leaves out.
    char *build_log;
    const bk_context_options *options;
    char flags[BK_FLAGS_SIZE];
    char cache_folder[BK_PATH_SIZE]; ///< Empty for no cache.
    bk_program programs[BK_MOST_PROGRAMS];
    const bk_kernel_info *module_kernels[BK_MOST_ENTRIES];
    cl_kernel entries[BK_MOST_ENTRIES];
    size_t group_size, group_sizes[BK_MOST_ENTRIES];
    /// Built with extra flags, to diagnose it. Such a build is neither cached nor warmed up, since
    /// either makes some drivers compile every kernel.
    bool is_on_trial;
    bool is_coarse; ///< A CPU device, on which a work-item takes a whole task of items.
    bk_storage scratch[BK_SCRATCH_COUNT];
} bk_opencl;

/// `opencl` must be zeroed, and closed even if this fails. The other arguments must outlive it.
bool bk_opencl_open(bk_opencl *opencl, const bk_device_list *list, size_t index, bk_cpu *cpu,
                    const bk_context_options *options, bk_error *error);

/// Leaves `opencl` zeroed.
void bk_opencl_close(bk_opencl *opencl);

// program.c

/// Sets `flags` and `cache_folder` from the options.
bool bk_opencl_prepare_builds(bk_opencl *opencl, bk_error *error);

/// Builds `program->source`, and leaves `program->built` NULL on failure. A program that is built
/// already is replaced from its source, and so is its entry in the cache. The first log is kept.
void bk_opencl_build(bk_opencl *opencl, bk_program *program, bk_error *error);

// entries.c

/// Builds the steps' program, and creates each kernel of it that the device can run.
void bk_opencl_create_entries(bk_opencl *opencl, bk_error *error);

/// The entry of a module's kernel, which this builds if need be. Sets `*is_new` if it did.
int bk_opencl_find_entry(bk_engine *engine, const bk_kernel_info *kernel, bool *is_new);

// dispatch.c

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
