#include "world.h"

static bk_status create_scenes(bk_world *world, bk_arena *scratch, bk_error *error) {
    const bk_sim_model *model = world->model;
    const bk_body *body = &world->body;
    uint32_t *prescribed;
    uint8_t *self_collision;
    double *reach;
    if (!BK_TAKE(scratch, prescribed, body->count) || !BK_TAKE(scratch, reach, body->count) ||
        !BK_TAKE(scratch, self_collision, model->object_count))
        return BK_NO_MEMORY(error);
    for (uint32_t v = 0; v < body->count; v++) {
        prescribed[v] = v;
        reach[v] = BK_CONTACT_REACH * body->thickness[v];
    }
    for (uint32_t o = 0; o < model->object_count; o++)
        self_collision[o] = model->objects[o].self_collision;

    bk_scene_options options = BK_SCENE_OPTIONS_INIT;
    options.edges = body->edges[0];
    options.edge_count = model->edge_count;
    options.prescribed = prescribed + body->free_count;
    options.prescribed_count = body->count - body->free_count;
    options.masses = body->masses;
    options.objects = body->objects;
    options.object_count = model->object_count;
    options.self_collision = self_collision;
    // Welded panels need not meet at rest, so distances along the surface are those of the start.
    const bk_view shape = bk_world_view(world, world->start);
    const bk_triangles triangles = bk_indices(body->triangles[0], model->triangle_count);
    BK_IO_TRY(bk_scene_create(world->context, shape, triangles, &options, &world->thin, error));
    options.thickness = reach;
    return bk_scene_create(world->context, shape, triangles, &options, &world->near, error);
}

bk_status bk_world_create(bk_world *world, bk_context *context, const bk_sim_model *model,
                          bk_error *error) {
    *world = (bk_world){.context = context, .model = model, .held = BK_NO_INDEX};
    bk_arena *arena = &world->arena;
    const bk_body *body = &world->body;
    if (!bk_body_build(&world->body, arena, model) ||
        !bk_elements_build(&world->elements, arena, model, body) ||
        !bk_system_build(&world->system, arena, context, body, &world->elements))
        return BK_NO_MEMORY(error);
    BK_TAKE(arena, world->start, body->count);
    BK_TAKE(arena, world->velocity, body->count);
    BK_TAKE(arena, world->end, body->count);
    BK_TAKE(arena, world->end_velocity, body->count);
    BK_TAKE(arena, world->certified, body->count);
    BK_TAKE(arena, world->is_tangled, body->count);
    BK_TAKE(arena, world->springs, world->elements.spring_count);
    if (arena->has_failed) return BK_NO_MEMORY(error);

    for (uint32_t v = 0; v < body->count; v++) {
        world->start[v] = v3_of(model->start[body->sources[v]]);
        world->velocity[v] = v3_of(model->velocity[body->sources[v]]);
    }
    for (uint32_t s = 0; s < world->elements.spring_count; s++) world->springs[s].firmness = 1;
    bk_arena scratch = {0};
    const bk_status status = create_scenes(world, &scratch, error);
    bk_arena_free(&scratch);
    return status;
}

void bk_world_destroy(bk_world *world) {
    bk_scene_destroy(world->near);
    bk_scene_destroy(world->thin);
    bk_system_free(&world->system);
    bk_arena_free(&world->arena);
}

void bk_world_count_time(const bk_world *world, const bk_result *result) {
    for (int stage = BK_STAGE_SETUP; stage <= BK_STAGE_RESPONSE; stage++)
        world->report->seconds[stage] += bk_result_seconds(result, (bk_stage)stage);
}

bool bk_world_is_finite(const bk_world *world) {
    bool is_finite = true;
    for (uint32_t v = 0; v < world->body.free_count; v++)
        is_finite &= v3_square(world->end[v]) < 1e60;
    return is_finite;
}
