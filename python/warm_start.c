// A scene's warm start, for pickles. It is all that one step's results owe to earlier steps.
#include "hooks.h"

#include "host/api/scene.h"

_Static_assert(sizeof(bk_cached_impulse) == 32, "pickles store a key and three doubles a row");

bk_status bk_python_warm_start(bk_scene *scene, const void **rows, size_t *count, bk_error *error) {
    bk_context *context = scene->topology.context;
    bk_warm_start *warm = &scene->responder.warm_start;
    bk_engine *engine = bk_enter(context);
    *count = warm->count;
    do {
        bk_follow_scene(scene);
        *rows = bk_download(engine, &warm->impulses, *count * sizeof(bk_cached_impulse));
    } while (bk_fall_back(context));
    return bk_leave(context, error);
}

bk_status bk_python_set_warm_start(bk_scene *scene, const void *rows, uint32_t count,
                                   bk_error *error) {
    bk_context *context = scene->topology.context;
    bk_warm_start *warm = &scene->responder.warm_start;
    const size_t size = count * sizeof(bk_cached_impulse);
    bk_engine *engine = bk_enter(context);
    do {
        bk_follow_scene(scene);
        bk_write(&scene->responder.workspace, &warm->impulses, rows, size);
        if (bk_keeps_copies(engine)) bk_download(engine, &warm->impulses, size);
    } while (bk_fall_back(context));
    warm->count = bk_is_ok(engine) ? count : 0;
    return bk_leave(context, error);
}
