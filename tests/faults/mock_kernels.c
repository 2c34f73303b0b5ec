#include "mock_kernels.h"

#include "host/opencl/opencl.h"
#include "mock_gpu.h"

#include <pthread.h>
#include <stdlib.h>

enum { DIGITS = 16 };

static void *array(const mock_kernel *kernel, int argument) {
    return kernel->arguments[argument].buffer->storage.host;
}

static uint32_t word(const mock_kernel *kernel, int argument) {
    return kernel->arguments[argument].word;
}

static void count_digits(const mock_kernel *k, size_t tiles, size_t group_size) {
    const uint64_t *keys = array(k, 0);
    uint32_t *counts = memset(array(k, 1), 0, DIGITS * tiles * sizeof *counts);
    const size_t tile = group_size * word(k, 4);
    for (size_t i = 0; i < word(k, 3); i++)
        counts[(keys[i] >> word(k, 5)) % DIGITS * tiles + i / tile]++;
}

static void scatter_digits(const mock_kernel *k, size_t tiles, size_t group_size) {
    const uint64_t *keys = array(k, 0);
    const uint32_t *values = array(k, 1);
    uint64_t *sorted_keys = array(k, 2);
    uint32_t *sorted_values = array(k, 3), *places = array(k, 4);
    const size_t tile = group_size * word(k, 7);
    for (size_t i = 0; i < word(k, 6); i++) {
        const uint32_t place = places[(keys[i] >> word(k, 8)) % DIGITS * tiles + i / tile]++;
        sorted_keys[place] = keys[i];
        sorted_values[place] = values[i];
    }
}

static void scan_tiles(const mock_kernel *k, size_t tiles, size_t group_size) {
    uint32_t *words = array(k, 0), *totals = memset(array(k, 1), 0, tiles * sizeof *totals);
    const size_t tile = group_size * word(k, 4);
    for (size_t i = 0; i < word(k, 3); i++) {
        const uint32_t before = totals[i / tile];
        totals[i / tile] += words[i];
        words[i] = before;
    }
}

static void offset_tiles(const mock_kernel *k, size_t tiles, size_t group_size) {
    (void)tiles;
    uint32_t *words = array(k, 0);
    const uint32_t *totals = array(k, 1);
    for (size_t i = 0; i < word(k, 2); i++) words[i] += totals[i / (group_size * word(k, 3))];
}

/// The kernel of a module that the library last looked for.
static const bk_kernel_info *sought;

int real_find_entry(bk_engine *, const bk_kernel_info *,
                    bool *) __asm__("__real_bk_opencl_find_entry");
int note_entry(bk_engine *, const bk_kernel_info *, bool *) __asm__("__wrap_bk_opencl_find_entry");

int note_entry(bk_engine *engine, const bk_kernel_info *kernel, bool *is_new) {
    sought = kernel;
    return real_find_entry(engine, kernel, is_new);
}

static bool is_entry_of(const bk_kernel_info *info, const char *name) {
    const size_t length = strlen(info->name);
    return strncmp(name, info->name, length) == 0 && strcmp(name + length, "_entry") == 0;
}

bool mock_kernel_find(mock_kernel *kernel, const char *name) {

    kernel->run_tiles = !strcmp(name, "count_digits")     ? count_digits
                        : !strcmp(name, "scatter_digits") ? scatter_digits
                        : !strcmp(name, "scan_tiles")     ? scan_tiles
                        : !strcmp(name, "offset_tiles")   ? offset_tiles
                                                          : NULL;
    kernel->info = sought && is_entry_of(sought, name) ? sought : NULL;
    for (int k = 0; k < BK_KERNEL_COUNT && !kernel->info; k++)
        if (name[0] == bk_kernel_infos[k].name[0] && is_entry_of(&bk_kernel_infos[k], name))
            kernel->info = &bk_kernel_infos[k];
    return kernel->info || kernel->run_tiles;
}

typedef struct {
    bk_task *loop;
    const void *call;
    uint32_t first, end;
} share;

static void *run_every_other_item(void *argument) {
    const share *own = argument;
    for (uint32_t item = own->first; item < own->end; item += 2)
        own->loop(own->call, item, item + 1);
    return NULL;
}

static void run_on_two_threads(share even) {
    share odd = even;
    odd.first++;
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_every_other_item, &odd) != 0) abort();
    run_every_other_item(&even);
    pthread_join(thread, NULL);
}

void mock_kernel_run(const mock_kernel *kernel, size_t work_items, size_t group_size) {
    const bk_kernel_info *info = kernel->info;
    if (!info) {
        kernel->run_tiles(kernel, work_items / group_size, group_size);
        return;
    }
    uint64_t call[64];
    size_t offset = 0;
    int next = 0;
    for (const bk_parameter *p = info->parameters; p->size; p++)
        memcpy((void *)bk_next_argument(call, p, &offset), &kernel->arguments[next++], p->size);
    bk_task *loop = info->source ? info->portable_loop : bk_portable_loops[info - bk_kernel_infos];
    const uint32_t begin = word(kernel, next), end = word(kernel, next + 1);
    if (mock_gpu.uses_threads && end > begin + 1)
        run_on_two_threads((share){loop, call, begin, end});
    else if (begin < end) loop(call, begin, end);
}
