#include "world.h"

#include <string.h>

#define LIFT 0.05 ///< Of the least thickness, for the last object.

/// Counts of vertices.
typedef struct {
    uint32_t touching, tangled;
} start_faults;

static bk_status count_faults(bk_world *world, const bk_vec *x, start_faults *found,
                              bk_error *error) {
    bk_resolve_options options = BK_RESOLVE_OPTIONS_INIT;
    options.flags = BK_RESOLVE_RELEASE;
    options.rounds = 1;
    const bk_view still = bk_world_view(world, x);
    const bk_status status =
        bk_resolve(world->ccd_scene, still, still, &options,
                   bk_doubles_out(world->resolved, world->body.count, sizeof(bk_vec)), error);
    if (status != BK_OK && status != BK_PINCHED) return status;
    const bk_result *result = bk_scene_result(world->ccd_scene);
    bk_world_count_time(world, result);
    *found = (start_faults){(uint32_t)bk_result_count(result, BK_COUNT_TOUCHING),
                            (uint32_t)bk_result_count(result, BK_COUNT_TANGLED)};
    return BK_OK;
}

bk_status bk_world_settle_start(bk_world *world, bk_error *error) {
    const bk_body *body = &world->body;
    start_faults before, after;
    BK_TRY(count_faults(world, world->start, &before, error));
    world->kept_tangles = before.tangled;
    if (before.touching + before.tangled == 0) return BK_OK;

    const bk_vec gravity = bk_vec_at(world->model->gravity);
    const bk_vec down = bk_vec_square(gravity) > 0 ? bk_vec_unit(gravity) : (bk_vec){0, -1, 0};
    const double rise = LIFT * bk_least_thickness(body) / world->model->object_count;
    memcpy(world->end, world->start, body->count * sizeof(bk_vec));
    for (uint32_t v = 0; v < body->free_count; v++)
        world->end[v] = bk_vec_step(world->start[v], down, -rise * (body->objects[v] + 1));
    BK_TRY(count_faults(world, world->end, &after, error));
    if (after.touching + after.tangled >= before.touching + before.tangled) return BK_OK;
    memcpy(world->start, world->end, body->count * sizeof(bk_vec));
    world->kept_tangles = after.tangled;
    return BK_OK;
}

/// No step can keep a pin from passing through an obstacle or another pin, and none reports it.
static bool may_pins_cross(const bk_world *world) {
    for (uint32_t v = world->body.free_count; v < world->body.count; v++)
        if (!bk_is_obstacle(world, v)) return world->model->motion_count > 0;
    return false;
}

bk_status bk_world_decide_release(bk_world *world, bk_error *error) {
    // To release costs a search, so it is done only where a new tangle may be.
    world->is_releasing = world->tangled_count > 0 || may_pins_cross(world);
    if (!world->is_releasing || world->tangled_count > 0 || world->kept_tangles == 0) return BK_OK;
    start_faults now;
    BK_TRY(count_faults(world, world->start, &now, error));
    world->is_releasing = now.tangled != world->kept_tangles;
    return BK_OK;
}

void bk_world_mark_tangled(bk_world *world) {
    const bk_result *result = world->resolution;
    memset(world->is_tangled, 0, world->body.count);
    for (size_t k = 0; k < bk_result_count(result, BK_COUNT_PINCHED); k++)
        world->is_tangled[bk_result_pinched(result)[k]] |= BK_MARK_PINCHED;
    // A step that does not release lists the intersections that it keeps, and those hold as usual.
    for (size_t k = 0; world->is_releasing && k < bk_result_count(result, BK_COUNT_TANGLED); k++)
        world->is_tangled[bk_result_tangled(result)[k]] |= BK_MARK_RELEASED;
    bk_world_count_tangled(world);
    if (world->is_releasing) world->kept_tangles = 0;
}

void bk_world_count_tangled(bk_world *world) {
    world->tangled_count = 0;
    for (uint32_t v = 0; v < world->body.count; v++)
        world->tangled_count += world->is_tangled[v] != 0;
}
