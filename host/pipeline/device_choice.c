// Finding an OpenCL device that passes its self-test.
#include "context.h"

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
