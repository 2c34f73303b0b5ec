#include "lift.h"

#include <string.h>

#define LIFT 0.05 ///< Of the least thickness, for the last object.

static bk_status count_caught(bk_world *world, const v3 *x, size_t *count, bk_error *error) {
    bk_resolve_options options = BK_RESOLVE_OPTIONS_INIT;
    options.flags = BK_RESOLVE_RELEASE;
    options.rounds = 1;
    const bk_view still = bk_world_view(world, x);
    const bk_status status =
        bk_resolve(world->thin, still, still, &options,
                   bk_doubles_out(world->certified, world->body.count, sizeof(v3)), error);
    if (status != BK_OK && status != BK_PINCHED) return status;
    const bk_result *result = bk_scene_result(world->thin);
    bk_world_count_time(world, result);
    *count = bk_result_count(result, BK_COUNT_TOUCHING) + bk_result_count(result, BK_COUNT_TANGLED);
    return BK_OK;
}

bk_status bk_lift_start(bk_world *world, bk_error *error) {
    const bk_body *body = &world->body;
    size_t before, after;
    BK_IO_TRY(count_caught(world, world->start, &before, error));
    if (before == 0) return BK_OK;

    const v3 gravity = v3_of(world->model->gravity);
    const v3 down = v3_square(gravity) > 0 ? v3_unit(gravity) : (v3){0, -1, 0};
    const double rise = LIFT * bk_least_thickness(body) / world->model->object_count;
    memcpy(world->end, world->start, body->count * sizeof(v3));
    for (uint32_t v = 0; v < body->free_count; v++)
        world->end[v] = v3_step(world->start[v], down, -rise * (body->objects[v] + 1));
    BK_IO_TRY(count_caught(world, world->end, &after, error));
    if (after < before) memcpy(world->start, world->end, body->count * sizeof(v3));
    return BK_OK;
}
