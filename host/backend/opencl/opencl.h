// The OpenCL backend: one device, its queue and its built kernels.
#ifndef BK_BACKEND_OPENCL_OPENCL_H
#define BK_BACKEND_OPENCL_OPENCL_H

#include "devices.h"
#include "fallback_cpu/cpu.h"
#include "host/system/files.h"

enum { BK_MOST_PROGRAMS = 32, BK_FLAGS_SIZE = 1024 };

/// One of kernels/programs, or a module.
typedef struct {
    const char *source;
    cl_program built;
    bool is_from_cache;
} bk_program;

/// A kernel that has been launched.
typedef struct {
    const bk_kernel_info *info;
    cl_kernel kernel;
    size_t group_size;
} bk_entry;

typedef struct {
    const bk_loader *cl;
    const bk_device *device;
    bk_cpu *cpu; ///< Runs the double kernels of a device without fp64.
    bk_device_info info;
    cl_context context;
    cl_command_queue queue;
    cl_mem no_buffer;        ///< Stands in for each buffer that a call leaves out.
    bk_buffer totals;        ///< Of the scan's spans.
    char build_log[1 << 14]; ///< Of all programs so far, but for one that does not fit.
    const bk_context_options *options;
    char flags[BK_FLAGS_SIZE];
    char cache_folder[BK_PATH_SIZE]; ///< Empty for no cache.
    bk_program programs[BK_MOST_PROGRAMS];
    bk_entry entries[BK_MOST_KERNELS];
    bool is_coarse;     ///< A CPU device, on which a work-item takes a whole task of items.
    bool records_times; ///< The queue has profiling enabled.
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

// cache.c: built programs on disk. The cache only saves time: whatever goes wrong in it is a miss.

/// `directory`, or the user's default if that is NULL; empty if there is none.
void bk_cache_folder(const char *directory, char folder[BK_PATH_SIZE]);

/// Names the entry for the texts that a build depends on. False if there is nowhere to keep it.
bool bk_cache_path(const char *folder, const char *const *texts, size_t text_count,
                   char path[BK_PATH_SIZE]);

/// For a path from bk_cache_path. NULL if the entry is absent or damaged; else the caller frees it.
unsigned char *bk_cache_read(const bk_heap *heap, const char *path, size_t *size);

/// Makes missing folders, and writes beside the entry and renames, as other processes may read it.
bool bk_cache_write(const char *path, const unsigned char *binary, size_t size);

// entries.c

/// Creates the entry, and builds its program, if need be; then sets `*is_new`. NULL on failure.
const bk_entry *bk_opencl_find_entry(bk_engine *engine, const bk_kernel_info *kernel, bool *is_new);

// queue.c

bk_processor bk_opencl_processor(bk_opencl *opencl);

void bk_opencl_finish(bk_engine *engine);

/// Follows a command that was given `event` if kernels are timed: waits for it, and notes its time.
void bk_opencl_time(bk_engine *engine, const char *name, cl_event event);

// dispatch.c

void bk_opencl_launch(bk_engine *engine, const bk_kernel_info *kernel, uint32_t begin, uint32_t end,
                      const void *call);

// sort.c

void bk_opencl_sort(bk_engine *engine, bk_sorter *sorter, uint32_t count, uint32_t bits);

/// `totals` has room for BK_MOST_SPANS words.
void bk_scan_by_spans(bk_engine *engine, const bk_buffer *totals, const bk_storage *words,
                      uint32_t count);

void bk_opencl_scan(bk_engine *engine, const bk_storage *words, uint32_t count);

#endif
