#include "mock_kernels.h"

#include "fallback_cpu/loops.h"
#include "host/backend/opencl/opencl.h"
#include "kernels/programs/hits.h"
#include "kernels/programs/terms.h"
#include "kernels/programs/trees.h"
#include "mock_gpu.h"

#include <pthread.h>
#include <stdlib.h>

// The device's own kernels, in teams of one.
#define BK_LOOP_NAME(name) name##_loop
#define ON_CPU(...)
#define ON_BOTH(...)
#define ON_DEVICE(...) __VA_ARGS__
#define LOOP(name, kind, precision, where, task) ON_##where(BK_##kind##_LOOP(name))
#define MATCH(kernel, kind, precision, where, task) \
    ON_##where(if (strcmp(info->name, #kernel) == 0) return kernel##_loop;)
BK_TREES_KERNELS(LOOP)
BK_HITS_KERNELS(LOOP)
BK_TERMS_KERNELS(LOOP)
#undef BK_CALL_TYPE
#define BK_CALL_TYPE(name) // The engine has declared those of the basics.
BK_BASICS_KERNELS(LOOP)

static bk_task *loop_of(const bk_kernel_info *info) {
    if (info->loops[0]) return info->loops[0];
    BK_BASICS_KERNELS(MATCH)
    BK_TREES_KERNELS(MATCH)
    BK_HITS_KERNELS(MATCH)
    BK_TERMS_KERNELS(MATCH)
    abort();
}

/// The kernel that the library last looked for.
static const bk_kernel_info *sought;

const bk_entry *real_find_entry(bk_engine *, const bk_kernel_info *,
                                bool *) __asm__("__real_bk_opencl_find_entry");
const bk_entry *note_entry(bk_engine *, const bk_kernel_info *,
                           bool *) __asm__("__wrap_bk_opencl_find_entry");

const bk_entry *note_entry(bk_engine *engine, const bk_kernel_info *kernel, bool *is_new) {
    sought = kernel;
    return real_find_entry(engine, kernel, is_new);
}

bool mock_kernel_find(mock_kernel *kernel, const char *name) {
    const size_t length = strlen(sought->name);
    kernel->info = sought;
    return strncmp(name, sought->name, length) == 0 && strcmp(name + length, "_entry") == 0;
}

typedef struct {
    bk_task *loop;
    const void *call;
    uint32_t first, end;
} launch_half;

static void *run_every_other_item(void *argument) {
    const launch_half *own = argument;
    for (uint32_t item = own->first; item < own->end; item += 2)
        own->loop(own->call, item, item + 1);
    return NULL;
}

static void run_on_two_threads(launch_half even) {
    launch_half odd = even;
    odd.first++;
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_every_other_item, &odd) != 0) abort();
    run_every_other_item(&even);
    pthread_join(thread, NULL);
}

void mock_kernel_run(const mock_kernel *kernel) {
    const bk_kernel_info *info = kernel->info;
    if (mock_gpu.miscounts && info == &bk_scan_spans_kernel) return;
    uint64_t call[64] = {0};
    size_t offset = 0;
    int next = 0;
    for (const bk_parameter *p = info->parameters; p->size; p++)
        memcpy((void *)bk_next_argument(call, p, &offset), &kernel->arguments[next++], p->size);
    bk_task *loop = loop_of(info);
    const uint32_t begin = kernel->arguments[next].word, end = kernel->arguments[next + 1].word;
    if (mock_gpu.uses_threads && end > begin + 1)
        run_on_two_threads((launch_half){loop, call, begin, end});
    else if (begin < end) loop(call, begin, end);
}
