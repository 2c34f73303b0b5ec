#include "world.h"

#include <string.h>

// In a second a dent loses this many times its depth, and this many of the thinnest free vertex's
// thickness, unless the cloth holds it.
#define HEALING_RATE 6
#define HEALING_SPEED 30
/// A body leaves room again within a frame or two. This speed would shake a gripper's load loose.
#define SEQUENCE_HEALING_SPEED 120

/// Of its object's size. An obstacle that would need more passes through the cloth instead.
#define DEEPEST_DENT 1

bool bk_follows_sequence(const bk_world *world, uint32_t object) {
    const bk_sim_model *model = world->model;
    for (const bk_sim_motion *m = model->motions; m < model->motions + model->motion_count; m++)
        if (m->pose_count > 1 &&
            world->body.objects[world->body.of_model[m->vertices[0]]] == object)
            return true;
    return false;
}

void bk_dents_heal(bk_world *world) {
    const bk_body *body = &world->body;
    const double thickness = bk_least_thickness(body);
    for (uint32_t v = body->free_count; v < body->count; v++) {
        const bk_vec dent = bk_vec_sub(world->start[v], world->scripted_start[v]);
        const double depth = bk_vec_length(dent);
        const double speed = depth > 0 && bk_follows_sequence(world, body->objects[v])
                                 ? SEQUENCE_HEALING_SPEED
                                 : HEALING_SPEED;
        const double left = depth - world->duration * (HEALING_RATE * depth + speed * thickness);
        world->end[v] = left > 0 ? bk_vec_step(world->scripted_end[v], dent, left / depth)
                                 : world->scripted_end[v];
    }
}

bk_status bk_dents_confine(bk_world *world, bk_resolve_options options, bk_error *error) {
    const bk_body *body = &world->body;
    const uint32_t *zones = bk_result_zones(world->resolution);
    memset(world->has_dent, 0, body->count);
    for (uint32_t v = body->free_count; v < body->count; v++)
        if (zones[v] != BK_NONE && bk_vec_distance(world->end[v], world->scripted_end[v]) > 0)
            world->has_dent[zones[v]] = true;
    bool is_needed = false;
    for (uint32_t v = 0; v < body->count; v++) {
        const bool is_firm =
            v >= body->free_count && zones[v] != BK_NONE && !world->has_dent[zones[v]];
        world->firm_end[v] = is_firm ? world->end[v] : world->resolved[v];
        is_needed |= is_firm;
    }
    if (!is_needed) return BK_OK;
    const bk_status status = bk_resolve(
        world->ccd_scene, bk_world_view(world, world->start), bk_world_view(world, world->firm_end),
        &options, bk_doubles_out(world->firm_end, body->count, sizeof(bk_vec)), error);
    if (status != BK_OK && status != BK_PINCHED) return status;
    const bk_result *result = bk_scene_result(world->ccd_scene);
    bk_world_count_time(world, result);
    if (status == BK_OK && bk_result_ending(result) != BK_ENDED_BY_FAIL_SAFE)
        memcpy(world->resolved, world->firm_end, body->count * sizeof(bk_vec));
    return BK_OK;
}

void bk_dents_accept(bk_world *world) {
    const bk_body *body = &world->body;
    bool is_too_deep = false;
    for (uint32_t v = body->free_count; v < body->count; v++) {
        world->scripted_start[v] = world->scripted_end[v];
        is_too_deep |= bk_vec_distance(world->start[v], world->scripted_start[v]) >
                       DEEPEST_DENT * body->sizes[body->objects[v]];
    }
    if (is_too_deep) world->may_dent = false;
    else if (!world->may_dent && world->tangled_count == 0)
        world->may_dent = !bk_is_dented(world, world->start, world->scripted_start);
}

bool bk_is_dented(const bk_world *world, const bk_vec *x, const bk_vec *scripted_start) {
    for (uint32_t v = world->body.free_count; v < world->body.count; v++)
        if (x[v].x != scripted_start[v].x || x[v].y != scripted_start[v].y ||
            x[v].z != scripted_start[v].z)
            return true;
    return false;
}

bk_status bk_dents_mark(bk_world *world, bk_error *error) {
    const bk_body *body = &world->body;
    memset(world->is_in_dent, 0, body->count);
    if (!bk_is_dented(world, world->start, world->scripted_start)) return BK_OK;
    // What the dents would sweep up if they vanished is inside the true obstacles.
    for (uint32_t v = 0; v < body->count; v++)
        world->end[v] = v < body->free_count ? world->start[v] : world->scripted_start[v];
    BK_TRY(bk_detect(world->ccd_scene, bk_world_view(world, world->start),
                     bk_world_view(world, world->end), NULL, error));
    const bk_result *hits = bk_scene_result(world->ccd_scene);
    bk_world_count_time(world, hits);
    const uint32_t *vertices = bk_result_vertices(hits);
    for (size_t k = 0; k < 4 * bk_result_count(hits, BK_COUNT_PAIRS); k++)
        world->is_in_dent[vertices[k]] = vertices[k] < body->free_count;
    return BK_OK;
}
