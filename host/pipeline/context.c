#include "context.h"

#include <stdarg.h>
#include <stdio.h>

enum { KNOWN_FLAGS = BK_CONTEXT_SKIP_SELF_TEST | BK_CONTEXT_NO_FP64 | BK_CONTEXT_NO_CACHE };

bk_engine *bk_enter(bk_context *context) {
    fegetenv(&context->callers_modes);
    fesetenv(FE_DFL_ENV);
    bk_engine_begin(&context->engine);
    return &context->engine;
}

bk_status bk_leave(bk_context *context, bk_error *error) {
    const bk_status status = bk_engine_end(&context->engine, error);
    fesetenv(&context->callers_modes);
    return status;
}

bk_status bk_refuse_null(const char *name, bk_error *error) {
    bk_error failure = {0};
    bk_fail(&failure, BK_ERROR_INPUT, "%s is NULL", name);
    return bk_report(&failure, error);
}

void bk_log(const bk_context *context, bk_log_level level, const char *format, ...) {
    if (!context->options.log) return;
    char message[sizeof context->reason];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    context->options.log(context->options.user, level, message);
    fesetenv(FE_DFL_ENV);
}

static bool try_device(bk_context *context, size_t index, bk_error *error) {
    context->defect = (bk_error){0};
    if (bk_opencl_open(&context->opencl, context->devices, index, &context->cpu, &context->options,
                       error)) {
        bk_engine engine = bk_opencl_engine(&context->opencl);
        bk_opencl_warm_up(&engine);
        bk_self_test(&engine, &context->cpu, &context->defect);
        if (context->defect.status != BK_OK &&
            !(context->options.flags & BK_CONTEXT_SKIP_SELF_TEST))
            bk_fail(&engine.error, BK_ERROR_DEVICE, "%s failed its self-test: %s",
                    context->opencl.info.name, context->defect.message);
        bk_engine_end(&engine, error);
    }
    if (error->status != BK_OK) {
        bk_opencl_close(&context->opencl);
        return false;
    }
    context->engine = bk_opencl_engine(&context->opencl);
    context->info = context->opencl.info;
    context->info.defect = context->defect.message;
    return true;
}

/// The untried device that promises most: GPUs first, then those with doubles, then the widest.
static size_t best_device(const bk_device_list *list, uint64_t tried, bool needs_gpu) {
    size_t best = list->count;
    uint64_t best_rank = 0;
    for (size_t k = 0; k < list->count; k++) {
        const bk_device_info *info = &list->devices[k].info;
        const uint64_t rank = (uint64_t)info->is_gpu << 34 | (uint64_t)info->has_doubles << 33 |
                              ((uint64_t)info->threads + 1);
        if ((tried >> k & 1) || (needs_gpu && !info->is_gpu) || rank <= best_rank) continue;
        best = k;
        best_rank = rank;
    }
    return best;
}

/// Takes an OpenCL device, or says in `error` why there is none.
static const char *choose_device(bk_context *context, cl_command_queue queue, bk_error *error) {
    const bk_context_options *options = &context->options;
    const bk_device_list *list = context->devices =
        bk_list_devices(&context->cpu.heap, queue, error);
    if (!list || bk_report(&list->absence, error) != BK_OK) return NULL;
    if (queue)
        return try_device(context, 0, error) ? "it is the device of the caller's queue" : NULL;
    if (options->device > list->count) {
        bk_fail(error, BK_ERROR_DEVICE, "there is no OpenCL device %u; the last is %zu",
                options->device - 1, list->count - 1);
        return NULL;
    }
    if (options->device)
        return try_device(context, options->device - 1, error) ? "this device was asked for" : NULL;

    const bool is_auto = options->backend == BK_BACKEND_AUTO;
    bk_fail(error, BK_ERROR_DEVICE, "no OpenCL device is a GPU");
    uint64_t tried = 0;
    for (size_t k; (k = best_device(list, tried, is_auto)) < list->count;
         tried |= UINT64_C(1) << k) {
        *error = (bk_error){0};
        if (try_device(context, k, error))
            return is_auto ? "it is the best GPU that passes the self-test"
                           : "OpenCL was asked for";
        if (is_auto) bk_log(context, BK_LOG_WARNING, "%s", error->message);
    }
    return NULL;
}

static void open_context(bk_context *context, cl_command_queue queue, bk_error *error) {
    const bk_context_options *options = &context->options;
    if ((unsigned)options->backend > BK_BACKEND_OPENCL)
        bk_fail(error, BK_ERROR_INPUT, "options.backend is %d, which names none",
                (int)options->backend);
    if (options->flags & ~(uint32_t)KNOWN_FLAGS)
        bk_fail(error, BK_ERROR_INPUT, "options.flags has unknown bits: %#x", options->flags);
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
    if (options->backend != BK_BACKEND_CPU) reason = choose_device(context, queue, &absence);
    const bool may_fall_back = options->backend == BK_BACKEND_AUTO && !options->device && !queue;
    if (reason) {
        context->info.reason = reason;
        context->engine.keeps_copies = may_fall_back;
    } else if (may_fall_back && absence.status != BK_ERROR_INPUT) {
        (void)snprintf(context->reason, sizeof context->reason, "%s, so the CPU path serves",
                       absence.message);
        context->info.reason = context->reason;
        bk_log(context, BK_LOG_INFO, "%s", context->reason);
    } else {
        *error = absence;
    }
    context->engine.budget = options->max_memory;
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
        // Threads that a driver starts inherit these modes.
        bk_enter(made);
        open_context(made, queue, &failure);
        fesetenv(&made->callers_modes);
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
    const bk_heap heap = context->cpu.heap;
    bk_free(&heap, context);
}

const bk_device_info *bk_context_device(const bk_context *context) {
    return context ? &context->info : NULL;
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
    fesetenv(FE_DFL_ENV);
}

void bk_context_parallel_for(bk_context *context, size_t count, size_t grain, bk_range_task *task,
                             void *data) {
    if (!context || !task || count == 0) return;
    grain = BK_MAX(grain, 1);
    while ((count - 1) / grain >= UINT32_MAX) grain *= 2;
    bk_enter(context);
    bk_parallel_for(context->cpu.pool, 0, (uint32_t)((count - 1) / grain + 1), 1, run_grains,
                    &(callers_loop){task, data, count, grain});
    fesetenv(&context->callers_modes);
}
