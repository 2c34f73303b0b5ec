// Vertices that coincide in the rest shape.
#include "scene.h"

/// For each vertex, the first of its object that lies at the same place.
static uint32_t *find_coincident(const bk_scene *scene, const uint32_t *objects) {
    struct {
        bk_vec place;
        uint64_t object;
    } *records = bk_new(scene->engine, scene->vertex_count, sizeof *records);
    if (!records) return NULL;
    for (uint32_t v = 0; v < scene->vertex_count; v++) {
        // Adding zero gives -0 the bytes of 0.
        records[v].place = bk_vec_add(scene->rest[v], bk_vec_of(0, 0, 0));
        records[v].object = objects ? objects[v] : 0;
    }
    uint32_t *firsts =
        bk_first_equal_records(records, sizeof *records, scene->vertex_count, scene->engine);
    bk_free(scene->engine->heap, records);
    return firsts;
}

/// An obstacle meets only free vertices of other objects, so its own need no welding, and may part.
static void keep_obstacles_apart(const bk_scene *scene, const bk_scene_options *options,
                                 const uint32_t *states, uint32_t *leaders) {
    const uint32_t *objects = options->objects;
    bool *has_free = bk_new(scene->engine, objects ? options->object_count : 1, sizeof *has_free);
    for (uint32_t v = 0; has_free && v < scene->vertex_count; v++)
        has_free[objects ? objects[v] : 0] |= states[v] != 0;
    for (uint32_t v = 0; has_free && v < scene->vertex_count; v++)
        if (!has_free[objects ? objects[v] : 0]) leaders[v] = v;
    bk_free(scene->engine->heap, has_free);
}

void bk_weld(bk_scene *scene, const bk_scene_options *options, const uint32_t *states, bool warns) {
    const bool should_weld = options->flags & BK_SCENE_WELD;
    if (!should_weld && !warns) return;
    uint32_t *leaders = find_coincident(scene, options->objects);
    if (!leaders) return;
    keep_obstacles_apart(scene, options, states, leaders);
    uint32_t count = 0, example = 0;
    for (uint32_t v = 0; v < scene->vertex_count; v++)
        if (leaders[v] != v && (should_weld || states[v] || states[leaders[v]]) && count++ == 0)
            example = v;
    if (count && !should_weld)
        bk_log(scene->context, BK_LOG_WARNING,
               "%u vertices coincide with an earlier one (%u with %u, for one), and so touch it; "
               "welding treats them as one",
               count, example, leaders[example]);
    if (!count || !should_weld) {
        bk_free(scene->engine->heap, leaders);
        return;
    }
    // The first vertex of each place notes its first prescribed one, and the rest then look there.
    for (uint32_t v = 0; v < scene->vertex_count; v++)
        if (!states[v] && leaders[v] < v && states[leaders[leaders[v]]]) leaders[leaders[v]] = v;
    for (uint32_t v = 0; v < scene->vertex_count; v++)
        if (leaders[v] < v) leaders[v] = leaders[leaders[v]];
    scene->leaders = leaders;
    bk_store(&scene->workspace, &scene->welds, leaders, scene->vertex_count * sizeof *leaders);
}
