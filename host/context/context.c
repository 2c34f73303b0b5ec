#include "context.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    KNOWN_FLAGS = BK_CONTEXT_SKIP_SELF_TEST | BK_CONTEXT_NO_FP64 | BK_CONTEXT_NO_CACHE |
                  BK_CONTEXT_TIME_KERNELS
};

bk_engine *bk_enter(bk_context *context) {
    context->callers_modes = bk_take_modes();
    bk_engine_begin(&context->engine);
    if (!context->notes) context->times.count = 0;
    return &context->engine;
}

bk_status bk_leave(bk_context *context, bk_error *error) {
    const bk_status status = bk_engine_end(&context->engine, error);
    bk_restore_modes(&context->callers_modes);
    return status;
}

static void add_note(bk_notes *notes, const char *message) {
    const size_t size = strlen(message) + 1;
    if (notes->size + size > sizeof notes->text) return;
    memcpy(notes->text + notes->size, message, size);
    notes->size += size;
}

void bk_log(const bk_context *context, bk_log_level level, const char *format, ...) {
    if (!context->options.log || (context->notes && level != BK_LOG_WARNING)) return;
    char message[sizeof context->reason];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (context->notes) add_note(context->notes, message);
    else context->options.log(context->options.user, level, message);
    bk_set_default_modes();
}

static void open_context(bk_context *context, cl_command_queue queue, bk_error *error) {
    const bk_context_options *options = &context->options;
    if ((unsigned)options->backend > BK_BACKEND_OPENCL)
        bk_fail(error, BK_ERROR_INPUT, "options.backend is %d, which names none",
                (int)options->backend);
    bk_check_flags(options->flags, KNOWN_FLAGS, error);
    if (options->backend == BK_BACKEND_CPU && options->device)
        bk_fail(error, BK_ERROR_INPUT, "an OpenCL device was named for the CPU backend");
    if (queue && (options->backend == BK_BACKEND_CPU || options->device))
        bk_fail(error, BK_ERROR_INPUT, "the options name another device than the queue's");
    context->has_callers_queue = queue != NULL;
    if (!bk_cpu_open(&context->cpu, options, error)) return;
    context->engine = bk_cpu_engine(&context->cpu);
    context->info = context->cpu.info;

    const char *reason = "the CPU path was asked for";
    bk_error absence = {0};
    if (options->backend != BK_BACKEND_CPU) reason = bk_choose_device(context, queue, &absence);
    const bool may_fall_back = options->backend == BK_BACKEND_AUTO && !options->device && !queue;
    if (reason) {
        context->info.reason = context->opencl.info.reason = reason;
        context->engine.may_leave_device = may_fall_back;
    } else if (may_fall_back && absence.status != BK_ERROR_INPUT) {
        (void)snprintf(context->reason, sizeof context->reason, "%s, so the CPU path serves",
                       absence.message);
        context->info.reason = context->reason;
        bk_log(context, BK_LOG_INFO, "%s", context->reason);
    } else {
        *error = absence;
    }
    context->engine.budget = options->max_memory;
    if (options->flags & BK_CONTEXT_TIME_KERNELS) context->engine.times = &context->times;
}

bk_status bk_open_context(cl_command_queue queue, const bk_context_options *options,
                          bk_context **context, bk_error *error) {
    if (!context) return bk_refuse_null("context", error);
    *context = NULL;
    bk_error failure = {0};
    bk_context_options own;
    if (bk_read_options(options, &own, sizeof own, &failure) && !own.allocate != !own.release)
        bk_fail(&failure, BK_ERROR_INPUT, "options.allocate and options.release go together");
    if (failure.status != BK_OK) return bk_report(&failure, error);
    const bk_heap heap = {own.allocate, own.release, own.user};
    bk_context *made = bk_allocate(&heap, 1, sizeof *made, &failure);
    if (made) {
        made->options = own;
        made->cpu.heap = heap;
        bk_mutex_init(&made->late_columns);
        // Threads that a driver starts inherit these modes.
        bk_enter(made);
        open_context(made, queue, &failure);
        bk_restore_modes(&made->callers_modes);
        made->options.cache_directory = made->options.kernel_flags = NULL;
    }
    if (failure.status == BK_OK) *context = made;
    else bk_context_destroy(made);
    return bk_report(&failure, error);
}

bk_status bk_context_create(const bk_context_options *options, bk_context **context,
                            bk_error *error) {
    return bk_open_context(NULL, options, context, error);
}

void bk_context_destroy(bk_context *context) {
    if (!context) return;
    bk_opencl_close(&context->opencl);
    bk_device_list_destroy(context->devices);
    bk_cpu_close(&context->cpu);
    bk_mutex_destroy(&context->late_columns);
    const bk_heap heap = context->cpu.heap;
    bk_free(&heap, context);
}

const bk_device_info *bk_context_device(const bk_context *context) {
    return context ? &context->info : NULL;
}

const bk_kernel_time *bk_context_kernel_time(const bk_context *context, size_t index) {
    return context && index < context->times.count ? &context->times.rows[index] : NULL;
}

typedef struct {
    bk_range_task *task;
    void *data;
    size_t count, grain;
} callers_loop;

static void run_grains(const void *data, uint32_t begin, uint32_t end) {
    const callers_loop *loop = data;
    const size_t last = (end - 1) * loop->grain;
    loop->task(loop->data, begin * loop->grain, last + BK_MIN(loop->grain, loop->count - last));
    // Modes that the task set would stay on the worker, and change later steps.
    bk_set_default_modes();
}

void bk_context_parallel_for(bk_context *context, size_t count, size_t grain, bk_range_task *task,
                             void *data) {
    if (!context || !task || count == 0) return;
    grain = BK_MAX(grain, 1);
    while ((count - 1) / grain >= UINT32_MAX) grain *= 2;
    bk_enter(context);
    bk_parallel_for(context->cpu.pool, 0, (uint32_t)((count - 1) / grain + 1), 1, run_grains,
                    &(callers_loop){task, data, count, grain});
    bk_restore_modes(&context->callers_modes);
}

const char *bk_version(void) {
    return BK_VERSION;
}

void bk_check_machine(bk_context *context, uint64_t count, size_t size, const char *what) {
    const uint64_t memory = context->cpu.info.memory;
    if (memory && count * size > memory)
        bk_fail(&context->engine.error, BK_ERROR_MEMORY,
                "the step has too many %s for this machine's memory, at %zu bytes each", what,
                size);
}
