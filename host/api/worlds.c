// Making and destroying a scene of many worlds.
#include "worlds.h"

typedef struct {
    bk_worlds *worlds;
    bk_view rest;
    bk_triangles triangles;
    bk_scene_options options; ///< Of one world.
    bool has_own_rests;
} world_description;

static bk_status create_world(void *data, uint32_t world, bk_error *error) {
    const world_description *d = data;
    bk_scene **scene = d->worlds->scenes + world;
    BK_TRY(bk_scene_create(d->worlds->group.runners[world].context,
                           bk_view_of_world(d->worlds, d->rest, d->has_own_rests ? world : 0),
                           d->triangles, &d->options, scene, error));
    (*scene)->is_world = true;
    return BK_OK;
}

/// What all worlds have in common is checked once, so that its errors name none.
static bool check_description(world_description *d, size_t count, bk_error *error) {
    if (!bk_check_count(count, "world", BK_MOST_WORLDS, error) ||
        !bk_check_view(&d->rest, "rest", d->rest.count, error))
        return false;
    if (d->has_own_rests && d->rest.count % count)
        bk_fail(error, BK_ERROR_INPUT,
                "rest has %zu vertices, which %zu worlds cannot share evenly", d->rest.count,
                count);
    bk_view first = d->rest;
    if (d->has_own_rests) first.count /= count;
    return bk_check_description(&first, d->triangles, &d->options, error);
}

static void open_worlds(bk_context *context, world_description *d, size_t count) {
    bk_engine *engine = &context->engine;
    if (!check_description(d, count, &engine->error)) return;
    bk_worlds *worlds = d->worlds = bk_new(engine, 1, sizeof *worlds);
    if (!worlds) return;
    worlds->vertex_count = (uint32_t)(d->rest.count / (d->has_own_rests ? count : 1));
    worlds->scenes = bk_new(engine, count, sizeof(bk_scene *));
    bk_open_world_group(&worlds->group, context, (uint32_t)count,
                        bk_size_of_mesh(worlds->vertex_count, d->triangles, &d->options));
}

bk_status bk_create_worlds(bk_context *context, bk_view rest, bk_triangles triangles,
                           const bk_scene_options *options, bk_scene **scene, bk_error *error) {
    const double began = bk_now();
    BK_TRY(
        bk_scene_create(context, bk_doubles(NULL, 0, 0), bk_indices(NULL, 0), NULL, scene, error));
    world_description d = {NULL, rest, triangles, *options, options->flags & BK_SCENE_OWN_RESTS};
    d.options.size = sizeof d.options;
    d.options.worlds = 0;
    d.options.flags &= ~(uint64_t)BK_SCENE_OWN_RESTS;
    bk_enter(context);
    open_worlds(context, &d, options->worlds);
    bk_status status = bk_leave(context, error);
    (*scene)->worlds = d.worlds;
    if (status == BK_OK) status = bk_run_worlds(&d.worlds->group, create_world, &d, error);
    if (status != BK_OK) {
        bk_scene_destroy(*scene);
        *scene = NULL;
        return status;
    }
    if (d.worlds->group.merger) d.worlds->group.merger->build_seconds = 0;
    (*scene)->setup_seconds = (*scene)->result.seconds[BK_STAGE_SETUP] = bk_now() - began;
    return BK_OK;
}

void bk_destroy_worlds(bk_worlds *worlds) {
    if (!worlds) return;
    const bk_heap *heap = &worlds->group.owner->cpu.heap;
    for (uint32_t k = 0; worlds->scenes && k < worlds->group.count; k++) {
        if (worlds->scenes[k]) worlds->scenes[k]->is_world = false;
        bk_scene_destroy(worlds->scenes[k]);
    }
    bk_close_world_group(&worlds->group);
    bk_free(heap, worlds->scenes);
    bk_free(heap, worlds->scratch);
    bk_free(heap, worlds);
}

bk_scene *bk_scene_world(bk_scene *scene, size_t index) {
    const bk_worlds *worlds = scene ? scene->worlds : NULL;
    return worlds && index < worlds->group.count ? worlds->scenes[index] : NULL;
}
