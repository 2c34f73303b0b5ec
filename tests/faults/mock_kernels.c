#include "mock_kernels.h"

#include "fallback_cpu/loops.h"
#include "host/backend/opencl/merger.h"
#include "host/query/terms/terms.h"
#include "host/respond/response.h"
#include "kernels/programs/hits.h"
#include "kernels/programs/terms.h"
#include "kernels/programs/trees.h"
#include "mock_gpu.h"

#include <pthread.h>
#include <stdlib.h>

// The device's own kernels, in teams of one.
#undef BK_CALL_TYPE
#define BK_CALL_TYPE(name) // The host's headers have declared those.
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
BK_BASICS_KERNELS(LOOP)

static bk_task *loop_of(const bk_kernel_info *info);

/// The kernel that the library is launching.
static const bk_kernel_info *running;

static const bk_kernel_info *kernel_of(uint32_t number) {
#define ADDRESS(name, ...) &bk_##name##_kernel,
    static const bk_kernel_info *const known[] = {
        BK_BASICS_KERNELS(ADDRESS) BK_TREES_KERNELS(ADDRESS) BK_HITS_KERNELS(ADDRESS)
            BK_BATCHES_KERNELS(ADDRESS) BK_RESPONSE_KERNELS(ADDRESS) NULL};
    for (const bk_kernel_info *const *info = known; *info; info++)
        if ((*info)->number == number && (number <= BK_BEFORE_OWN || (*info)->merged == running))
            return *info;
    abort();
}

static void run_command(const bk_merged_args *a, const bk_command *command, uint32_t team) {
    const uint32_t begin = command->begin + team * command->span,
                   end = BK_MIN(begin + command->span, command->end);
    if (command->number <= BK_COPY_OUT) {
        bk_copy_words(a, command, begin, end);
        return;
    }
    const bk_kernel_info *info = kernel_of(command->number);
    uint64_t call[64] = {0};
    memcpy(call, command + 1, command->size - sizeof *command);
    bk_buffer buffers[BK_MOST_PARAMETERS], *next = buffers;
    size_t offset = 0;
    for (const bk_parameter *p = info->parameters; p->size; p++) {
        uint64_t *field = (uint64_t *)bk_next_argument(call, p, &offset);
        if (!p->is_buffer) continue;
        *next = (bk_buffer){.storage.host = a->memory + *field};
        *field = (uintptr_t)next++;
    }
    loop_of(info)(call, begin, end);
}

/// What kernels/base/merged.cl does, with the last team first.
static void merged_loop(const void *data, uint32_t begin, uint32_t end) {
    const bk_merged_call *call = data;
    const bk_merged_args a = {BK_ARGS_merged(BK_TAKE_ARRAY, BK_TAKE_VALUE)};
    for (uint32_t team = end; team-- > begin;) {
        const bk_merged_part part = bk_part_of_team(&a, team);
        const uint8_t *place = a.inbox + part.first_command;
        for (uint32_t k = 0; k < part.command_count; k++) {
            run_command(&a, (const bk_command *)place, team - part.first_team);
            place += ((const bk_command *)place)->size;
        }
    }
}

static bk_task *loop_of(const bk_kernel_info *info) {
    if (!info->merged) return merged_loop;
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
    const bk_kernel_info *info = running = kernel->info;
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
