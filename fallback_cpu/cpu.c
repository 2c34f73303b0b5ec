#include "cpu.h"

enum { MOST_THREADS = 1024, ASSUMED_CACHE = 512 << 10 };

static bool supports(bk_instruction_set set) {
#ifdef __x86_64__
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                          __builtin_cpu_supports("bmi2");
    if (set == BK_ISA_AVX2) return has_avx2;
    // Queries have no loops of this width, and take those of AVX2.
    if (set == BK_ISA_AVX512)
        return has_avx2 && __builtin_cpu_supports("avx512f") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#endif
    return set == BK_ISA_PORTABLE;
}

static void start_threads(bk_cpu *cpu, uint32_t threads, const bk_context_options *options,
                          bk_error *error) {
    cpu->blocks = cpu->info.threads = threads;
    cpu->tallies =
        bk_allocate_aligned(&cpu->heap, sizeof(uint32_t) * cpu->blocks << BK_CPU_DIGIT_BITS, error);
    cpu->pool = bk_pool_create(threads, options, &cpu->heap, error);
}

bool bk_cpu_open(bk_cpu *cpu, const bk_context_options *options, bk_error *error) {
    static const char *const names[] = {"", "portable", "avx2", "avx512"};
    bk_instruction_set set = options->instruction_set;
    if (set == BK_ISA_BEST)
        set = supports(BK_ISA_AVX512) ? BK_ISA_AVX512
              : supports(BK_ISA_AVX2) ? BK_ISA_AVX2
                                      : BK_ISA_PORTABLE;
    if ((unsigned)set > BK_ISA_AVX512)
        bk_fail(error, BK_ERROR_INPUT, "options.instruction_set is %d, which names none", (int)set);
    else if (options->threads > MOST_THREADS)
        bk_fail(error, BK_ERROR_INPUT, "%u threads were asked for; the limit is %d",
                options->threads, MOST_THREADS);
    else if (!supports(set))
        bk_fail(error, BK_ERROR_DEVICE, "this processor does not have %s", names[set]);
    if (error->status != BK_OK) return false;

    bk_machine_probe(&cpu->machine);
    const uint32_t threads =
        options->threads ? options->threads : BK_MIN(cpu->machine.threads, MOST_THREADS);
    cpu->instruction_set = set;
    cpu->info = (bk_device_info){.backend = BK_BACKEND_CPU,
                                 .name = cpu->machine.model,
                                 .platform = names[set],
                                 .driver = names[set],
                                 .locality = cpu->machine.cores,
                                 .reason = "",
                                 .build_log = "",
                                 .defect = "",
                                 .memory = cpu->machine.memory,
                                 .cache = cpu->machine.cache,
                                 .has_doubles = 1};
    start_threads(cpu, threads, options, error);
    return error->status == BK_OK;
}

void bk_cpu_open_one_thread(bk_cpu *cpu, const bk_cpu *model, const bk_context_options *options,
                            bk_error *error) {
    *cpu = *model;
    start_threads(cpu, 1, options, error);
}

void bk_cpu_close(bk_cpu *cpu) {
    bk_pool_destroy(cpu->pool);
    bk_free_aligned(&cpu->heap, cpu->tallies);
}

void bk_cpu_launch(bk_cpu *cpu, const bk_kernel_info *kernel, uint32_t begin, uint32_t end,
                   const void *call) {
    bk_task *loop = kernel->loops[cpu->instruction_set - BK_ISA_PORTABLE];
    bk_parallel_for(cpu->pool, begin, end, kernel->task, loop, call);
}

static void allocate(bk_engine *engine, bk_storage *storage) {
    storage->host = bk_allocate_aligned(engine->heap, storage->size, &engine->error);
}

static void launch(bk_engine *engine, const bk_kernel_info *kernel, uint32_t begin, uint32_t end,
                   const void *call) {
    const double began = engine->times ? bk_now() : 0;
    bk_cpu_launch(engine->cpu.backend, kernel, begin, end, call);
    if (engine->times) bk_add_kernel_time(engine->times, kernel->name, bk_now() - began);
}

bk_engine bk_cpu_engine(bk_cpu *cpu) {
    static const bk_engine_methods methods = {
        .allocate = allocate, .launch = launch, .sort = bk_cpu_sort, .scan = bk_cpu_scan};
    // A batch fills about a quarter of a list, so this keeps it near the size of the cores' caches.
    const size_t cache = cpu->machine.cache ? cpu->machine.cache : ASSUMED_CACHE;
    const bk_processor path = {.methods = &methods,
                               .backend = cpu,
                               .largest_list = cache * cpu->info.threads,
                               .has_doubles = true};
    return (bk_engine){.on = path, .cpu = path, .heap = &cpu->heap};
}
