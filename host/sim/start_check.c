// Warns of a start that intersects, which the steps then keep.
#include "physics/body.h"
#include "simulation.h"

#include <stdio.h>

enum { MOST_PLACES = 3 };

/// Names the first of the ascending `vertices` in each of the first few objects that have some.
static void warn(const bk_sim_scene *scene, const bk_sim_options *options, const char *trouble,
                 const uint32_t *vertices, size_t count) {
    if (!count) return;
    char places[400] = "";
    size_t used = 0;
    for (size_t i = 0, index = 0, named = 0; i < count && named < MOST_PLACES; index++) {
        const bk_sim_object_info *object = &scene->objects[index];
        const uint32_t end = object->first_vertex + object->vertex_count;
        if (vertices[i] >= end) continue;
        const double *at = scene->model.start[vertices[i]];
        used += (size_t)snprintf(places + used, sizeof places - used,
                                 "%s vertex %u of object %zu (%.30s) at (%.4g, %.4g, %.4g)",
                                 named++ ? ";" : "", vertices[i] - object->first_vertex, index,
                                 *object->name ? object->name : object->kind, at[0], at[1], at[2]);
        while (i < count && vertices[i] < end) i++;
    }
    bk_error line = {0};
    bk_fail_at(&line, BK_OK, NULL, 0, "the start %s near %zu vertices, such as%s", trouble, count,
               places);
    options->log(options->user, BK_LOG_WARNING, line.message);
}

static bk_scene_options layout_of(const bk_sim_model *model, bk_arena *scratch) {
    uint32_t *prescribed = bk_arena_take(scratch, model->vertex_count, sizeof *prescribed);
    uint32_t *objects = bk_arena_take(scratch, model->vertex_count, sizeof *objects);
    bk_scene_options layout = {.size = sizeof layout,
                               .edges = (const uint32_t *)model->edges,
                               .edge_count = model->edge_count,
                               .prescribed = prescribed,
                               .objects = objects,
                               .flags = BK_SCENE_WELD};
    if (!bk_set_filters(model, model->surfaces, model->vertex_count, scratch, &layout))
        return layout;
    for (uint32_t o = 0, v = 0; o < model->object_count; o++)
        for (uint32_t k = 0; k < model->objects[o].vertex_count; k++) objects[v++] = o;
    for (uint32_t v = 0; v < model->vertex_count; v++)
        if (model->prescribed[v]) prescribed[layout.prescribed_count++] = v;
    return layout;
}

/// A step that goes nowhere lists what is tangled and what touches.
static bk_status stand_still(bk_context *context, const bk_sim_scene *scene, bk_arena *scratch,
                             const bk_sim_options *options, bk_error *error) {
    const bk_sim_model *model = &scene->model;
    const bk_scene_options layout = layout_of(model, scratch);
    bk_vec *resolved = bk_arena_take(scratch, model->vertex_count, sizeof *resolved);
    if (scratch->has_failed) return BK_NO_MEMORY(error, NULL);
    const bk_view start = bk_doubles(model->start, model->vertex_count, 0);
    bk_scene *probe = NULL;
    BK_TRY(bk_scene_create(context, start,
                           bk_indices((const uint32_t *)model->triangles, model->triangle_count),
                           &layout, &probe, error));
    bk_resolve_options releasing = BK_RESOLVE_OPTIONS_INIT;
    releasing.flags = BK_RESOLVE_RELEASE;
    releasing.rounds = 1;
    bk_status status = bk_resolve(probe, start, start, &releasing,
                                  bk_doubles_out(resolved, model->vertex_count, 0), error);
    if (status == BK_PINCHED) status = BK_OK;
    const bk_result *result = bk_scene_result(probe);
    const size_t tangled = bk_result_count(result, BK_COUNT_TANGLED);
    if (tangled) warn(scene, options, "intersects", bk_result_tangled(result), tangled);
    else
        warn(scene, options, "touches without a gap", bk_result_touching(result),
             bk_result_count(result, BK_COUNT_TOUCHING));
    bk_scene_destroy(probe);
    return status;
}

bk_status bk_sim_check_start(bk_context *context, const bk_sim_scene *scene,
                             const bk_sim_options *options, bk_error *error) {
    bk_arena scratch = {0};
    const bk_status status = stand_still(context, scene, &scratch, options, error);
    bk_arena_free(&scratch);
    return status;
}
