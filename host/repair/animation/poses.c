// The other stages, on poses. For the cloth alone, the obstacles are parked beside it, which needs
// no second scene.
#include "animation.h"

void bk_find_obstacles(bk_frame_repair *r) {
    const uint32_t count = r->topology->vertex_count;
    for (uint32_t v = 0; v < count; v++) r->labels[v] = v, r->marks[v] = false;
    for (uint32_t v = 0; v < count; v++)
        bk_unite(r->labels, v, bk_leader_of(r->topology->leaders, v));
    for (uint32_t e = 0; e < r->mesh.edge_count; e++)
        bk_unite(r->labels, r->mesh.edges[e].corner[0], r->mesh.edges[e].corner[1]);
    for (uint32_t v = 0; v < count; v++) r->marks[bk_find_root(r->labels, v)] |= bk_is_cloth(r, v);
    double size = 0;
    for (uint32_t v = 0; v < count; v++) {
        r->is_obstacle[v] = !r->marks[bk_find_root(r->labels, v)];
        size = bk_max(size, bk_vec_largest(bk_vec_sub(r->given[v], r->given[0])));
    }
    r->parking =
        bk_vec_of(4 * (size + r->options.thickness + r->topology->largest_thickness), 0, 0);
}

static bk_view load(const bk_frame_repair *r, int end, const bk_vec *pose, bk_company company) {
    const bk_output to = r->ends[end];
    for (uint32_t v = 0; v < to.count; v++) {
        const bool is_parked = company == BK_CLOTH_ALONE && r->is_obstacle[v];
        bk_set_point(to, v, is_parked ? bk_vec_add(r->given[v], r->parking) : pose[v]);
    }
    return (bk_view){to.data, to.count, to.stride, to.scalar};
}

/// What a stage leaves undone is for the next to mend, and no failure.
static void take(bk_frame_repair *r, bk_view result, bk_vec *pose) {
    if (r->engine->error.status == BK_PINCHED) bk_engine_begin(r->engine);
    for (uint32_t v = 0; bk_is_ok(r->engine) && v < result.count; v++)
        pose[v] = r->is_obstacle[v] ? r->given[v] : bk_point_of(result, v);
}

bool bk_move_pose(bk_frame_repair *r, bk_vec *pose, const bk_vec *target, bk_company company) {
    if (!bk_is_ok(r->engine)) return false;
    bk_result result = bk_empty_result(r->topology);
    bk_resolution job = {.responder = r->responder,
                         .step = r->step,
                         .result = &result,
                         .start = load(r, 0, pose, company),
                         .end = load(r, 1, target, company),
                         .positions = r->ends[1]};
    const bk_resolve_options options = {.size = sizeof options, .thickness = r->options.thickness};
    // A tangled start is expected here, so it draws no warning.
    const bool has_sought_tangles = r->responder->has_sought_tangles;
    r->responder->has_sought_tangles = true;
    bk_run_resolution(&job, &options);
    r->responder->has_sought_tangles = has_sought_tangles;
    const bool has_room = bk_is_ok(r->engine);
    take(r, job.end, pose);
    bk_close_result(&result);
    return has_room;
}

void bk_mark_colliding(bk_frame_repair *r, const bk_vec *pose, const bk_vec *target) {
    memset(r->marks, 0, r->topology->vertex_count * sizeof *r->marks);
    bk_result result = bk_empty_result(r->topology);
    const bk_motion_input move = {.start = load(r, 0, pose, BK_WITH_OBSTACLES),
                                  .end = load(r, 1, target, BK_WITH_OBSTACLES)};
    const bk_detect_options options = {
        .size = sizeof options, .thickness = r->options.thickness, .columns = BK_COLUMN_VERTICES};
    bk_run_detection(r->responder->detector, r->step, move, &options, &result);
    const uint32_t *vertices = bk_result_column(&result, BK_VERTICES_COLUMN);
    if (!vertices || !bk_is_ok(r->engine)) return;
    for (size_t k = 0; k < 4 * result.counts[BK_COUNT_PAIRS]; k++) r->marks[vertices[k]] = true;
}

bk_tangles *bk_untangle_pose(bk_frame_repair *r, bk_vec *pose, bk_company company,
                             uint64_t rounds) {
    if (!bk_is_ok(r->engine)) return NULL;
    const bk_view places = load(r, 0, pose, company);
    const bk_untangle_options options = {.size = sizeof options,
                                         .thickness = r->options.thickness,
                                         .rounds = rounds,
                                         .side = company == BK_CLOTH_ALONE ? BK_UNTANGLE_SIDE_AUTO
                                                                           : r->options.side};
    bk_tangles *left = bk_run_untangling(r->responder, places, &options, r->ends[0]);
    // Its own step is closed by now.
    r->responder->detector->step = r->responder->step = r->step;
    r->rounds += bk_tangles_count(left, BK_TANGLE_ROUNDS);
    take(r, places, pose);
    return left;
}

bk_tangles *bk_intersect_pose(bk_frame_repair *r, const bk_vec *pose, bk_company company,
                              uint64_t flags) {
    if (!bk_is_ok(r->engine)) return NULL;
    const bk_intersect_options options = {.size = sizeof options, .flags = flags};
    return bk_run_intersection(r->responder->detector, r->step, load(r, 0, pose, company),
                               &options);
}
