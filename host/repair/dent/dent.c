// The rounds of a dent, until exact predicates find no intersection between objects.
#include "denting.h"

enum { MOST_ROUNDS = 16, TURNING_ROUNDS = 3 };

static bool allocate(bk_denting *d) {
    bk_engine *engine = d->engine;
    const size_t count = d->topology->vertex_count;
    d->bodies = bk_new(engine, d->topology->object_count, sizeof *d->bodies);
    d->triangles = bk_new(engine, d->topology->triangle_count, sizeof *d->triangles);
    d->is_free = bk_new(engine, count, sizeof *d->is_free);
    d->spare_demands = bk_new(engine, count, sizeof *d->spare_demands);
    d->places = bk_new(engine, 3 * count, sizeof *d->places);
    d->values = bk_new(engine, 2 * count, sizeof *d->values);
    d->members = bk_new(engine, 4 * count, sizeof *d->members);
    if (!bk_is_ok(engine)) return false;
    d->points = d->places + count;
    d->ends = d->points + count;
    d->spare_values = d->values + count;
    d->labels = d->members + count;
    d->parents = d->labels + count;
    d->indices = d->parents + count;
    return true;
}

static void release(const bk_denting *d) {
    void *blocks[] = {d->bodies, d->triangles, d->is_free, d->spare_demands,
                      d->places, d->values,    d->members, d->demands};
    for (size_t k = 0; k < sizeof blocks / sizeof *blocks; k++) bk_free(d->engine->heap, blocks[k]);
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
    bk_dent_options own;
    if (bk_read_options(options, &own, sizeof own, &d.engine->error) &&
        check_arguments(d.topology, &positions, &own, &dented) && allocate(&d)) {
        d.gap = own.gap;
        bk_describe_bodies(&d, &own);
        dent(&d, positions, dented, result);
    }
    release(&d);
}
