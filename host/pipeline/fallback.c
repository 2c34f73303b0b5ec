// Under BK_BACKEND_AUTO, a call whose device fails runs again on the CPU path, and the context
// stays there. Nothing can be read from such a device, so the host keeps what a scene cannot derive
// anew.
#include "scene.h"

#include <stdio.h>

bool bk_fall_back(bk_context *context) {
    bk_engine *engine = &context->engine;
    bk_finish(engine);
    const bool has_failed = engine->has_backend_failed || engine->error.status == BK_ERROR_DEVICE;
    if (!has_failed || !engine->keeps_copies) return false;
    (void)snprintf(context->reason, sizeof context->reason,
                   "%s failed (%s), so the CPU path serves", context->info.name,
                   engine->error.message);
    context->info = context->cpu.info;
    context->info.reason = context->reason;

    context->failed_engine = *engine;
    *engine = bk_cpu_engine(&context->cpu);
    engine->former = &context->failed_engine;
    engine->budget = engine->former->budget;
    engine->used = engine->former->used;
    engine->peak = engine->former->peak;
    bk_log(context, BK_LOG_WARNING, "%s", context->reason);
    return true;
}

void bk_follow_context(bk_scene *scene) {
    if (!bk_move_to_host(&scene->workspace)) return;
    scene->trees.is_built = scene->trees.is_fresh = false;
    scene->nearest.object = BK_NONE;
    bk_write(&scene->workspace, &scene->states, scene->first_states,
             scene->vertex_count * sizeof *scene->first_states);
    bk_activate_vertices(scene);
    bk_reserve_lists(scene);
}
