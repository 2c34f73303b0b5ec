#include "world.h"

typedef enum { CONTACT_SCENE, CCD_SCENE, DENT_SCENE } scene_kind;

/// Renumbers the elements that lie within a part, and returns their count.
static size_t keep_elements(const uint32_t *places, const uint32_t *all, uint32_t count,
                            size_t width, uint32_t *kept, uint32_t *sources) {
    size_t total = 0;
    for (uint32_t k = 0; k < count; k++) {
        bool is_within = true;
        for (size_t c = 0; c < width; c++) {
            kept[width * total + c] = places[all[width * k + c]];
            is_within &= kept[width * total + c] != BK_NONE;
        }
        if (sources) sources[total] = k;
        total += is_within;
    }
    return total;
}

static bk_status create_in(bk_world *world, scene_kind kind, bk_arena *scratch, bk_scene **scene,
                           bk_error *error) {
    const bk_sim_model *model = world->model;
    const bk_body *body = &world->body;
    uint32_t *prescribed, *places, *objects, *triangles, *edges, *rigid;
    double *reach, *masses;
    bk_vec *shape;
    bk_sim_surface *surfaces;
    BK_TAKE(scratch, prescribed, body->count);
    BK_TAKE(scratch, places, body->count);
    BK_TAKE(scratch, objects, body->count);
    BK_TAKE(scratch, reach, body->count);
    BK_TAKE(scratch, masses, body->count);
    BK_TAKE(scratch, shape, body->count);
    BK_TAKE(scratch, triangles, 3 * (size_t)model->triangle_count);
    BK_TAKE(scratch, edges, 2 * (size_t)model->edge_count);
    BK_TAKE(scratch, rigid, model->object_count);
    BK_TAKE(scratch, surfaces, body->count);
    if (scratch->has_failed) return BK_NO_MEMORY(error, NULL);

    bk_scene_options options = BK_SCENE_OPTIONS_INIT;
    bk_submesh *part = kind == CONTACT_SCENE ? &world->contact_part : &(bk_submesh){0};
    for (uint32_t v = 0; v < body->count; v++) {
        const bool has_proxy = bk_has_proxy(world, v);
        const uint32_t own = places[v] =
            kind == CONTACT_SCENE && has_proxy ? BK_NONE : part->count++;
        if (own == BK_NONE) continue;
        if (part->vertices) part->vertices[own] = v;
        // Objects that are welded together count as the first of them.
        objects[own] = body->objects[body->of_model[body->leaders[v]]];
        surfaces[own] = body->surfaces[v];
        // Welded panels need not meet at rest, so distances along the surface are the start's.
        shape[own] = bk_vec_at(model->start[body->sources[v]]);
        reach[own] = BK_CONTACT_REACH * body->thickness[v];
        masses[own] = body->masses[v];
        if (v < body->free_count) continue;
        if (kind == DENT_SCENE && bk_is_obstacle(world, v) && !has_proxy)
            masses[own] = body->free_mass / body->free_count;
        else prescribed[options.prescribed_count++] = own;
    }
    if (!bk_set_filters(model, surfaces, part->count, scratch, &options))
        return BK_NO_MEMORY(error, NULL);
    const size_t triangle_count =
        keep_elements(places, body->triangles[0], model->triangle_count, 3, triangles, part->faces);
    options.edges = edges;
    options.edge_count = keep_elements(places, body->edges[0], model->edge_count, 2, edges, NULL);
    options.prescribed = prescribed;
    options.masses = masses;
    options.thickness = kind == CONTACT_SCENE ? reach : NULL;
    options.objects = objects;
    options.rigid = rigid;
    for (uint32_t o = 0; o < model->object_count; o++)
        if (model->objects[o].kind == BK_SIM_RIGID) rigid[options.rigid_count++] = o;
    return bk_scene_create(world->context, bk_doubles(shape, part->count, 0),
                           bk_indices(triangles, triangle_count), &options, scene, error);
}

static bk_status create_scene(bk_world *world, scene_kind kind, bk_scene **scene, bk_error *error) {
    bk_arena scratch = {0};
    const bk_status status = create_in(world, kind, &scratch, scene, error);
    bk_arena_free(&scratch);
    return status;
}

bk_status bk_world_create_dent_scene(bk_world *world, bk_error *error) {
    return world->dent_scene ? BK_OK : create_scene(world, DENT_SCENE, &world->dent_scene, error);
}

bk_status bk_world_create(bk_world *world, bk_context *context, const bk_sim_model *model,
                          bk_error *error) {
    *world = (bk_world){.context = context, .model = model, .dragged = BK_NONE};
    bk_arena *arena = &world->arena;
    const bk_body *body = &world->body;
    if (!bk_body_build(&world->body, arena, model) ||
        !bk_elements_build(&world->elements, arena, model, body) ||
        !bk_system_build(&world->system, arena, context, body, &world->elements))
        return BK_NO_MEMORY(error, NULL);
    BK_TAKE(arena, world->start, body->count);
    BK_TAKE(arena, world->velocity, body->count);
    BK_TAKE(arena, world->end, body->count);
    BK_TAKE(arena, world->end_velocity, body->count);
    BK_TAKE(arena, world->paths, body->count);
    BK_TAKE(arena, world->resolved, body->count);
    BK_TAKE(arena, world->scripted_start, body->count);
    BK_TAKE(arena, world->scripted_end, body->count);
    BK_TAKE(arena, world->is_in_dent, body->count);
    BK_TAKE(arena, world->firm_end, body->count);
    BK_TAKE(arena, world->has_dent, body->count);
    BK_TAKE(arena, world->is_tangled, body->count);
    BK_TAKE(arena, world->net_force, body->count);
    BK_TAKE(arena, world->bends, world->elements.hinge_count);
    BK_TAKE(arena, world->springs, world->elements.spring_count);
    BK_TAKE(arena, world->contact_part.vertices, body->count);
    BK_TAKE(arena, world->contact_part.faces, model->triangle_count);
    BK_TAKE(arena, world->part_start, body->count);
    BK_TAKE(arena, world->part_end, body->count);
    BK_TAKE(arena, world->wrenches, model->object_count);
    BK_TAKE(arena, world->proxies, model->object_count);
    BK_TAKE(arena, world->system.rigid_systems, model->object_count);
    if (arena->has_failed) return BK_NO_MEMORY(error, NULL);

    for (uint32_t o = 0; o < model->object_count; o++)
        if (bk_wants_proxy(model, o))
            BK_TRY(bk_proxy_create(&world->proxies[o], context, model, body, o, error));
    for (uint32_t v = 0; v < body->count; v++) {
        world->start[v] = world->scripted_start[v] = bk_vec_at(model->start[body->sources[v]]);
        world->velocity[v] = bk_vec_at(model->velocity[body->sources[v]]);
    }
    world->system.start = world->start;
    if (!bk_rigid_objects_create(world)) return BK_NO_MEMORY(error, NULL);
    BK_TRY(create_scene(world, CONTACT_SCENE, &world->contact_scene, error));
    return create_scene(world, CCD_SCENE, &world->ccd_scene, error);
}

void bk_world_destroy(bk_world *world) {
    bk_scene_destroy(world->contact_scene);
    bk_scene_destroy(world->ccd_scene);
    bk_scene_destroy(world->dent_scene);
    for (uint32_t o = 0; world->proxies && o < world->model->object_count; o++)
        bk_field_destroy(world->proxies[o].field);
    bk_system_free(&world->system);
    bk_arena_free(&world->arena);
}

bk_status bk_world_detect_contacts(const bk_world *world, bk_error *error) {
    const bk_submesh *part = &world->contact_part;
    const bool is_whole = part->count == world->body.count;
    for (uint32_t k = 0; !is_whole && k < part->count; k++) {
        world->part_start[k] = world->start[part->vertices[k]];
        world->part_end[k] = world->end[part->vertices[k]];
    }
    return bk_detect(world->contact_scene,
                     bk_doubles(is_whole ? world->start : world->part_start, part->count, 0),
                     bk_doubles(is_whole ? world->end : world->part_end, part->count, 0), NULL,
                     error);
}

void bk_world_trace(const bk_world *world) {
    for (uint32_t v = 0; v < world->body.count; v++)
        world->paths[v] = (bk_path){.start = world->start[v], .end = world->end[v]};
}

void bk_world_count_time(const bk_world *world, const bk_result *result) {
    for (int stage = BK_STAGE_TOTAL; stage <= BK_STAGE_RESPONSE; stage++)
        world->report->seconds[stage] += bk_result_seconds(result, (bk_stage)stage);
}

bool bk_world_is_finite(const bk_world *world) {
    bool is_finite = true;
    for (uint32_t v = 0; v < world->body.free_count; v++)
        is_finite &= bk_vec_square(world->end[v]) < 1e60;
    return is_finite;
}
