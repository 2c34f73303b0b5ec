// Finding an OpenCL device that passes its self-test, and choosing the jobs that run on it.
#include "context.h"

/// A step on a GPU costs some twenty launches and two waits, however small the scene. In that time
/// a CPU finishes one of about this many vertices, triangles and edges.
enum { LEAST_JOB = 1 << 14 };

static bool try_device(bk_context *context, size_t index, bk_error *error) {
    context->defect = (bk_error){0};
    bk_engine engine = context->engine;
    if (bk_opencl_open(&context->opencl, context->devices, index, &context->cpu, &context->options,
                       error)) {
        engine.on = engine.device = bk_opencl_processor(&context->opencl);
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
    context->engine.on = context->engine.device = engine.device;
    context->opencl.info.defect = context->defect.message;
    context->info = context->opencl.info;
    context->least_job = LEAST_JOB;
    return true;
}

/// GPUs come first, then those with doubles, then discrete ones, and then those with more memory.
/// Vendors count compute units too differently for those to say anything.
static uint64_t rank_of(const bk_device *device) {
    return (uint64_t)device->info.is_gpu << 63 | (uint64_t)device->info.has_doubles << 62 |
           (uint64_t)device->is_discrete << 61 | ((device->info.memory >> 20) + 1);
}

/// The untried device that promises most.
static size_t best_device(const bk_device_list *list, uint64_t tried) {
    size_t best = list->count;
    for (size_t k = 0; k < list->count; k++)
        if (!(tried >> k & 1) &&
            (best == list->count || rank_of(list->devices + k) > rank_of(list->devices + best)))
            best = k;
    return best;
}

/// Returns the devices that BK_BACKEND_AUTO passes over, and says in `error` why, for the case that
/// these are all. Without doubles a GPU would hand every solver's input to the CPU and back.
static uint64_t unfit_for_auto(const bk_context *context, bk_error *error) {
    const bk_device_list *list = context->devices;
    uint64_t unfit = 0;
    for (size_t k = 0; k < list->count; k++) {
        const bk_device_info *info = &list->devices[k].info;
        if (info->is_gpu && info->has_doubles && !(context->options.flags & BK_CONTEXT_NO_FP64))
            continue;
        unfit |= UINT64_C(1) << k;
        if (info->is_gpu) bk_fail(error, BK_ERROR_DEVICE, "%s has no fp64", info->name);
    }
    bk_fail(error, BK_ERROR_DEVICE, "no OpenCL device is a GPU");
    return unfit;
}

const char *bk_choose_device(bk_context *context, cl_command_queue queue, bk_error *error) {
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
    uint64_t tried = is_auto ? unfit_for_auto(context, error) : 0;
    for (size_t k; (k = best_device(list, tried)) < list->count; tried |= UINT64_C(1) << k) {
        *error = (bk_error){0};
        if (try_device(context, k, error))
            return is_auto ? "it is the best GPU that passes the self-test"
                           : "OpenCL was asked for";
        if (is_auto) bk_log(context, BK_LOG_WARNING, "%s", error->message);
    }
    return NULL;
}

void bk_use_device(bk_context *context, bool uses_device) {
    bk_engine *engine = &context->engine;
    if (!engine->may_leave_device || engine->has_lost_device) return;
    engine->on = uses_device ? engine->device : engine->cpu;
    context->info = uses_device ? context->opencl.info : context->cpu.info;
    if (!uses_device) context->info.reason = "the job is too small to pay for the GPU";
}

void bk_place_job(bk_context *context, size_t size) {
    bk_use_device(context, size >= context->least_job);
}
