// The rounds of a dent, until exact predicates find no intersection between objects.
#include "denting.h"

enum { MOST_ROUNDS = 16, TURNING_ROUNDS = 3 };

static bool allocate(bk_denting *d, bk_arena *memory) {
    const size_t count = d->topology->vertex_count;
    BK_TAKE(memory, d->bodies, d->topology->object_count);
    BK_TAKE(memory, d->triangles, d->topology->triangle_count);
    BK_TAKE(memory, d->is_free, count);
    BK_TAKE(memory, d->spare_demands, count);
    BK_TAKE(memory, d->places, count);
    BK_TAKE(memory, d->points, count);
    BK_TAKE(memory, d->ends, count);
    BK_TAKE(memory, d->values, count);
    BK_TAKE(memory, d->spare_values, count);
    BK_TAKE(memory, d->members, count);
    BK_TAKE(memory, d->labels, count);
    BK_TAKE(memory, d->parents, count);
    BK_TAKE(memory, d->indices, count);
    return bk_is_ok(d->engine);
}

/// Returns the intersections that are left, or NULL after a failure.
static bk_tangles *run_rounds(bk_denting *d, bk_result *result) {
    const bk_intersect_options options = {sizeof options, BK_INTERSECT_CURVES};
    for (size_t *rounds = result->counts + BK_COUNT_ROUNDS; bk_is_ok(d->engine); ++*rounds) {
        d->topology->context->clocks.round = (uint32_t)*rounds;
        bk_tangles *tangles = bk_run_intersection(
            d->detector, &d->step, bk_vec_view(d->places, d->topology->vertex_count), &options);
        bk_switch_stage(d->topology->context, BK_STAGE_RESPONSE);
        if (bk_tangles_count(tangles, BK_TANGLE_PAIRS) == 0 || *rounds == MOST_ROUNDS)
            return tangles;
        bk_find_patches(d, tangles);
        if (*rounds == 0) result->counts[BK_COUNT_ZONES] = d->patch_count;
        if (d->demand_count == 0) return tangles;
        bk_tangles_destroy(tangles);
        bk_meet_demands(d, *rounds < TURNING_ROUNDS);
    }
    return NULL;
}

static void report_pinched(bk_denting *d, const bk_tangles *left, bk_result *result) {
    const size_t pairs = bk_tangles_count(left, BK_TANGLE_PAIRS), count = d->topology->vertex_count;
    if (pairs == 0 || !bk_is_ok(d->engine)) return;
    uint32_t *list = bk_open_list(result, BK_PINCHED_LIST);
    if (!list) return;
    memset(list, 0, count * sizeof *list);
    for (size_t k = 0; k < 2 * pairs; k++) {
        const bk_primitive *triangle = d->triangles + bk_tangles_pairs(left)[k];
        for (int c = 0; c < 3 && triangle->face != BK_NONE; c++) list[triangle->corner[c]] = true;
    }
    for (uint32_t v = 0; v < count; v++)
        if (list[v]) list[result->counts[BK_COUNT_PINCHED]++] = v;
    bk_fail(&d->engine->error, BK_PINCHED,
            "%zu pairs of triangles still intersect, at vertex %u for one", pairs, list[0]);
}

static void dent(bk_denting *d, bk_view positions, bk_output dented, bk_result *result) {
    const bk_topology *topology = d->topology;
    for (uint32_t v = 0; v < topology->vertex_count; v++) d->places[v] = bk_point_of(positions, v);
    bk_open_step(&d->step, d->topology);
    bk_skip_self_collisions(&d->step);
    bk_tangles *left = run_rounds(d, result);
    bk_close_step(&d->step);
    report_pinched(d, left, result);
    bk_tangles_destroy(left);
    if (!bk_is_ok(d->engine) && d->engine->error.status != BK_PINCHED) return;
    for (uint32_t v = 0; v < topology->vertex_count; v++) {
        const bk_vec shift = bk_vec_sub(d->places[v], bk_point_of(positions, v));
        result->counts[BK_COUNT_MOVED] += bk_vec_largest(shift) > 0;
        bk_set_point(dented, v, d->places[v]);
    }
}

static bool check_arguments(const bk_topology *topology, bk_view *positions,
                            const bk_dent_options *options, bk_output *dented) {
    bk_error *error = &topology->engine->error;
    if (options->objects && options->object_count != topology->object_count)
        bk_fail(error, BK_ERROR_INPUT, "options.object_count is %zu, but the scene has %zu objects",
                options->object_count, topology->object_count);
    bk_refuse_bodies(topology, "denting");
    bk_check_range(options->gap, "gap", BK_LARGEST_COORDINATE, error);
    bk_check_view(positions, "positions", topology->vertex_count, error);
    bk_check_positions_out(dented, "dented", *positions, "positions", error);
    return bk_check_coordinates(*positions, "positions", error);
}

void bk_run_denting(bk_nearest *nearest, bk_view positions, const bk_dent_options *options,
                    bk_output dented, bk_result *result) {
    bk_denting d = {.topology = nearest->topology,
                    .engine = nearest->engine,
                    .detector = nearest->detector,
                    .nearest = nearest,
                    .is_float = dented.scalar == BK_FLOAT};
    bk_arena memory = bk_arena_on(d.engine);
    bk_dent_options own;
    if (bk_read_options(options, &own, sizeof own, &d.engine->error) &&
        check_arguments(d.topology, &positions, &own, &dented) && allocate(&d, &memory)) {
        d.gap = own.gap;
        bk_describe_bodies(&d, &own);
        dent(&d, positions, dented, result);
    }
    bk_free(d.engine->heap, d.demands);
    bk_arena_free(&memory);
}
