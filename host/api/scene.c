// Making, replacing and destroying scenes.
#include "worlds.h"

#include <stdio.h>

static bk_scene *make_scene(bk_context *context, bk_view rest, bk_triangles triangles,
                            const bk_scene_options *options, bk_scene *old) {
    bk_engine *engine = &context->engine;
    bk_place_job(context, bk_size_of_mesh(rest.count, triangles, options));
    bk_scene *scene = bk_new(engine, 1, sizeof *scene);
    if (!scene) return NULL;
    const bk_topology *topology = &scene->topology;
    bk_open_topology(&scene->topology, context, rest, triangles, options,
                     !old && context->options.log);
    bk_open_step(&scene->step, topology);
    bk_reserve_staging(&scene->step);
    bk_open_detector(&scene->detector, &scene->step, old ? &old->detector : NULL);
    bk_open_responder(&scene->responder, &scene->detector);
    bk_open_truncator(&scene->truncator, &scene->detector);
    bk_open_nearest(&scene->nearest, &scene->detector);
    scene->posed = (bk_posed){.topology = topology, .workspace.engine = engine};
    bk_open_terms(&scene->barrier, scene, &scene->nearest, false);
    bk_open_terms(&scene->friction, scene, &scene->nearest, true);
    scene->result = bk_empty_result(topology);
    scene->responder.has_sought_tangles = old && old->responder.has_sought_tangles;
    scene->truncator.has_warned = old && old->truncator.has_warned;
    // With the size that is named, any call gets far enough to name the rest of its need.
    if (engine->refused)
        bk_expect(engine, bk_size_of_first_round(topology) + bk_size_of_step(topology));
    return scene;
}

/// No contacts can be counted without the scene, so this adds the budget for one on each primitive,
/// which ordinary steps stay below.
static void name_need_to_resolve(bk_scene *scene, bk_error *error) {
    bk_foresee_resolution(&(bk_resolution){.responder = &scene->responder},
                          scene->topology.starts[BK_KINDS]);
    const size_t length = strlen(error->message);
    (void)snprintf(error->message + length, sizeof error->message - length,
                   "; to resolve or untangle a mesh that collides all over, allow %zuM",
                   bk_needed_mebibytes(scene->topology.engine));
}

static bk_status replace_by_worlds(bk_context *context, bk_view rest, bk_triangles triangles,
                                   const bk_scene_options *options, bk_scene **scene,
                                   bk_error *error) {
    bk_scene *made;
    BK_TRY(bk_create_worlds(context, rest, triangles, options, &made, error));
    bk_scene_destroy(*scene);
    *scene = made;
    return BK_OK;
}

/// Replaces `*scene`, which is NULL or the scene to take over from.
static bk_status replace_scene(bk_context *context, bk_view rest, bk_triangles triangles,
                               const bk_scene_options *options, bk_scene **scene, bk_error *error) {
    bk_scene_options own;
    bk_error failure = {0};
    if (!bk_read_options(options, &own, sizeof own, &failure)) return bk_report(&failure, error);
    if (own.worlds) return replace_by_worlds(context, rest, triangles, &own, scene, error);
    bk_engine *engine = bk_enter(context);
    const double began = bk_now();
    bk_scene *made = NULL;
    if (bk_check_description(&rest, triangles, &own, &engine->error)) do {
            bk_scene_destroy(made);
            if (*scene) bk_follow_scene(*scene);
            made = make_scene(context, rest, triangles, &own, *scene);
        } while (bk_fall_back(context));
    if (made) made->setup_seconds = made->result.seconds[BK_STAGE_SETUP] = bk_now() - began;
    const bk_status status = bk_leave(context, error);
    if (made && engine->refused && error) name_need_to_resolve(made, error);
    bk_scene_destroy(status == BK_OK ? *scene : made);
    if (status == BK_OK) *scene = made;
    return status;
}

bk_status bk_scene_create(bk_context *context, bk_view rest, bk_triangles triangles,
                          const bk_scene_options *options, bk_scene **scene, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    *scene = NULL;
    if (!context) return bk_refuse_null("context", error);
    return replace_scene(context, rest, triangles, options, scene, error);
}

bk_status bk_scene_remesh(bk_scene **scene, bk_view rest, bk_triangles triangles,
                          const bk_scene_options *options, bk_error *error) {
    if (!scene || !*scene) return bk_refuse_null("scene", error);
    bk_error failure = {0};
    if ((*scene)->is_world) {
        bk_fail(&failure, BK_ERROR_INPUT, "worlds share their mesh, so remesh their whole scene");
        return bk_report(&failure, error);
    }
    return replace_scene((*scene)->topology.context, rest, triangles, options, scene, error);
}

void bk_scene_destroy(bk_scene *scene) {
    if (!scene || scene->is_world) return;
    bk_destroy_worlds(scene->worlds);
    bk_close_result(&scene->result);
    bk_workspace_release(&scene->friction.workspace);
    bk_workspace_release(&scene->barrier.workspace);
    bk_close_posed(&scene->posed);
    bk_workspace_release(&scene->nearest.workspace);
    bk_workspace_release(&scene->truncator.workspace);
    bk_workspace_release(&scene->responder.workspace);
    bk_workspace_release(&scene->detector.workspace);
    bk_close_step(&scene->step);
    bk_close_topology(&scene->topology);
    bk_free(scene->topology.engine->heap, scene);
}
