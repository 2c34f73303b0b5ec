// Under BK_BACKEND_AUTO, a call whose device fails runs again on the CPU path, and the context
// stays there. Nothing can be read from such a device, so the host keeps what a scene cannot derive
// anew.
#include "context.h"

#include <stdio.h>

bool bk_fall_back(bk_context *context) {
    bk_engine *engine = &context->engine;
    bk_finish(engine);
    const bool has_failed = engine->has_backend_failed || engine->error.status == BK_ERROR_DEVICE;
    if (!has_failed || !bk_keeps_copies(engine)) return false;
    (void)snprintf(context->reason, sizeof context->reason,
                   "%s failed (%s), so the CPU path serves", context->info.name,
                   engine->error.message);
    context->info = context->cpu.info;
    context->info.reason = context->reason;

    engine->on = engine->cpu;
    engine->has_lost_device = true;
    bk_engine_begin(engine);
    // Of many worlds, their owner tells.
    if (!context->owner || !context->notes) bk_log(context, BK_LOG_WARNING, "%s", context->reason);
    return true;
}
