// The phases of bk_untangle: lift what has sunk, push until nothing intersects or touches, take
// back what was not needed, and open the gaps. The last two move through bk_resolve, so they add no
// intersection.
#include "untangle.h"

enum {
    DEFAULT_ROUNDS = 2000,
    PATIENCE = 200, ///< Rounds without a better mesh before a phase gives up.
    GAP_PATIENCE = 50,
    LEAST_PATIENCE = 8, ///< The same, once those rounds have pushed very many pairs.
    SETTLING_STEPS = 8,
    STEPS_AFTER_LIFT = 4, ///< A lift overshoots less than pushes do.
    RELAXING_SWEEPS = 16, ///< In all those steps together.
    PUSH_BYTES = 512,     ///< On the host, for a pair: its meeting, its two halves and its push.
    PAIR_GROWTH = 2,      ///< The room that a refusal names, in pairs known so far.
};

static size_t bytes_of_places(const bk_untangling *u) {
    return u->topology->vertex_count * sizeof(bk_vec);
}

static bk_view view_of(const bk_untangling *u, const bk_vec *places) {
    return bk_doubles(places, u->topology->vertex_count, sizeof *places);
}

uint32_t bk_find_intersections(bk_untangling *u) {
    const bk_view places = view_of(u, u->places);
    bk_load_step(u->step, &(bk_motion_input){.start = places, .end = places});
    bk_write(&u->step->workspace, &u->step->states, u->states,
             u->topology->vertex_count * sizeof *u->states);
    bk_find_face_pairs(&u->found);
    return u->found.count;
}

static void begin_round(bk_untangling *u) {
    u->topology->context->clocks.round = u->round;
    bk_switch_stage(u->topology->context, BK_STAGE_RESPONSE);
}

/// Whether so many more pairs may be pushed. A mesh that only crumples further is given up.
static bool may_push(bk_untangling *u, uint64_t pairs, uint32_t best_round) {
    const uint64_t limit = bk_limit_on(u->topology, BK_TANGLES);
    u->pairs_since_best = u->round == best_round ? pairs : u->pairs_since_best + pairs;
    if (pairs > limit ||
        (u->pairs_since_best > limit / 4 && u->round - best_round >= LEAST_PATIENCE))
        return false;
    u->most_pairs = BK_MAX(u->most_pairs, pairs);
    return bk_expect(u->engine, pairs * PUSH_BYTES);
}

/// Keeps the positions with the fewest intersections, and among those the fewest touching pairs.
typedef struct {
    bk_vec *places;
    uint64_t faults;
} best_mesh;

static void separate(bk_untangling *u, uint64_t last_round, best_mesh *best) {
    uint64_t least = UINT64_MAX;
    u->first_round = u->round;
    for (uint32_t v = 0; v < u->topology->vertex_count; v++) {
        u->places[v] = u->lifted[v];
        u->states[v] |= BK_IS_ACTIVE;
        u->ages[v] = 0;
    }
    for (uint32_t best_round = u->round; bk_is_ok(u->engine); u->round++) {
        const uint64_t crossings = bk_find_intersections(u);
        const uint64_t faults = crossings ? crossings << 32 : bk_find_close_pairs(u, 0, false);
        if (faults < least) best_round = u->round;
        least = BK_MIN(least, faults);
        if (faults < best->faults) memcpy(best->places, u->places, bytes_of_places(u));
        best->faults = BK_MIN(best->faults, faults);
        if (faults == 0 || u->round >= last_round || u->round - best_round >= PATIENCE) return;
        if (!may_push(u, crossings ? crossings : faults, best_round)) return;
        if (crossings) bk_describe_face_pairs(&u->found);
        begin_round(u);
        if (crossings) bk_push_contours(u);
        else bk_push_close_pairs(u);
        bk_apply_pushes(u, u->places);
    }
}

/// Marks the sheets that still intersect another, and tells whether there are any. A garment is not
/// to be swept off its body.
static bool find_interlocked_sheets(bk_untangling *u) {
    bool has_any = false;
    for (uint32_t row = 0; row < u->found.count; row++) {
        const bk_pair faces = bk_faces_of(&u->found, row);
        const uint32_t first = u->sheets.sheet_of[faces.first],
                       second = u->sheets.sheet_of[faces.second];
        if (first != second && !u->sheets.is_worn[first] && !u->sheets.is_worn[second])
            has_any = u->sheets.is_interlocked[first] = u->sheets.is_interlocked[second] = true;
    }
    return has_any;
}

/// Moves towards `target` without a collision. Returns false, and stays, if that took the
/// fail-safe, which may move much that is far from any tangle.
static bool move_safely(bk_untangling *u, bk_vec *target) {
    const uint32_t count = u->topology->vertex_count;
    const bk_scalar scalar = u->is_float ? BK_FLOAT : BK_DOUBLE;
    const size_t stride = bk_point_size(scalar);
    char *memory = bk_new(u->engine, 2 * (size_t)count, stride);
    if (!memory) return false;
    const bk_output start = {memory, count, stride, scalar},
                    end = {memory + count * stride, count, stride, scalar};
    for (uint32_t v = 0; v < count; v++) {
        bk_set_point(start, v, u->places[v]);
        bk_set_point(end, v, target[v]);
    }
    bk_resolution job = {.responder = u->responder,
                         .step = u->step,
                         .result = u->result,
                         .is_quiet = true,
                         .start = {start.data, count, stride, scalar},
                         .end = {end.data, count, stride, scalar},
                         .positions = end};
    bk_clear_result(u->result);
    bk_run_resolution(&job, &(bk_resolve_options){.size = sizeof(bk_resolve_options),
                                                  .flags = BK_RESOLVE_STRAIGHT});
    const bool is_taken = bk_is_ok(u->engine) && !u->result->counts[BK_COUNT_RIGID_VERTICES];
    if (u->engine->error.status == BK_PINCHED) bk_engine_begin(u->engine);
    for (uint32_t v = 0; is_taken && v < count; v++) u->places[v] = bk_point_of(job.end, v);
    bk_free(u->engine->heap, memory);
    return is_taken;
}

/// Takes back what the pushes moved needlessly.
static void settle(bk_untangling *u, int steps, bk_vec *target) {
    for (int step = 0; step < steps; step++) {
        begin_round(u);
        bk_relax_offsets(u, RELAXING_SWEEPS / steps, target);
        if (!move_safely(u, target)) return;
    }
}

static void open_gaps(bk_untangling *u, const bk_untangle_options *options, bk_vec *target) {
    uint32_t least = UINT32_MAX, best_round = u->first_round = u->round;
    for (; u->round < options->rounds && u->round - best_round < GAP_PATIENCE; u->round++) {
        const uint32_t count = bk_find_close_pairs(u, options->thickness, true);
        if (count < least) best_round = u->round;
        if (count == 0 || !may_push(u, count, best_round)) return;
        least = BK_MIN(least, count);
        begin_round(u);
        bk_push_close_pairs(u);
        bk_apply_pushes(u, target);
        move_safely(u, target);
    }
}

static void repair(bk_untangling *u, const bk_untangle_options *options, bk_vec *spare) {
    const size_t count = u->topology->vertex_count;
    u->sheets = bk_sheets_of(&u->memory, u->topology, u->given, u->step->units.scale,
                             (bk_untangle_side)options->side);
    const double *stored = bk_stored(&u->topology->inverse_masses);
    if (!stored || !bk_is_ok(u->engine)) return;
    memcpy(u->inverse_masses, stored, count * sizeof(double));
    begin_round(u);
    const bool is_lifted = bk_lift_sunk_parts(u, u->lifted);
    u->round += is_lifted;
    best_mesh best = {spare, UINT64_MAX};
    separate(u, options->rounds, &best);
    if (u->round < options->rounds && find_interlocked_sheets(u))
        separate(u, options->rounds, &best);
    memcpy(u->places, best.places, bytes_of_places(u));
    if (u->round > 0 && bk_is_ok(u->engine))
        settle(u, is_lifted ? STEPS_AFTER_LIFT : SETTLING_STEPS, spare);
    if (options->thickness > 0 || u->topology->thickness) open_gaps(u, options, spare);
}

/// Judges the very numbers that will be written.
static bk_tangles *report(bk_untangling *u, const bk_untangle_options *options, size_t found) {
    bk_tangles *left = bk_list_tangles(&u->found, view_of(u, u->places), options->flags);
    if (!left) return NULL;
    left->counts[BK_TANGLE_FOUND] = found;
    left->counts[BK_TANGLE_ROUNDS] = u->round;
    if (bk_find_close_pairs(u, options->thickness, true)) bk_list_close_vertices(u, left);
    return left;
}

static void write_places(bk_untangling *u, bk_view positions, bk_output untangled,
                         bk_tangles *left) {
    for (uint32_t v = 0; v < u->topology->vertex_count; v++) {
        const bk_vec given = bk_point_of(positions, v);
        const bool has_moved = bk_differ(u->places[v], given);
        left->counts[BK_TANGLE_MOVED] += has_moved;
        bk_set_point(untangled, v, has_moved ? u->places[v] : given);
    }
    if (left->counts[BK_TANGLE_PAIRS] || left->counts[BK_TANGLE_TOUCHING])
        bk_fail(&u->engine->error, BK_PINCHED,
                "%zu pairs of triangles still intersect, and %zu vertices are in pairs within the "
                "thickness",
                left->counts[BK_TANGLE_PAIRS], left->counts[BK_TANGLE_TOUCHING]);
}

static bk_tangles *untangle(bk_untangling *u, bk_view positions, const bk_untangle_options *options,
                            bk_vec *spare) {
    const uint32_t count = u->topology->vertex_count;
    bk_tangles *input = bk_list_tangles(&u->found, positions, 0);
    const size_t found = bk_tangles_count(input, BK_TANGLE_PAIRS);
    bk_tangles_destroy(input);
    bk_check_crowd(u->detector, BK_TANGLES, u->found.count);
    const uint32_t *states = bk_download(u->engine, &u->step->states, count * sizeof *states);
    if (!bk_is_ok(u->engine)) return NULL;
    for (uint32_t v = 0; v < count; v++) {
        u->given[v] = bk_point_of(positions, v);
        u->states[v] = states[v];
    }
    bk_follow_leaders(u, u->given);
    repair(u, options, spare);
    return report(u, options, found);
}

/// Settling and opening gaps come last, so a refusal before them has to foresee their contacts.
static void name_whole_need(bk_untangling *u) {
    bk_expect(u->engine, u->most_pairs * PAIR_GROWTH * PUSH_BYTES);
    if (u->responder->mesh.has_wedges) return;
    bk_expect(u->engine, bk_size_of_first_round(u->topology));
    bk_foresee_resolution(&(bk_resolution){.responder = u->responder}, u->most_pairs);
}

static bk_tangles *run(bk_responder *responder, bk_view positions,
                       const bk_untangle_options *options, bk_output untangled) {
    const bk_topology *topology = responder->topology;
    bk_engine *engine = topology->engine;
    const size_t count = topology->vertex_count;
    bk_step step;
    bk_open_step(&step, topology);
    bk_result result = bk_empty_result(topology);
    bk_untangling u = {.topology = topology,
                       .engine = engine,
                       .detector = responder->detector,
                       .responder = responder,
                       .step = &step,
                       .result = &result,
                       .found = bk_no_face_pairs(responder->detector, &step),
                       .is_float = untangled.scalar == BK_FLOAT,
                       .memory = bk_arena_on(engine)};
    BK_TAKE(&u.memory, u.given, count);
    BK_TAKE(&u.memory, u.lifted, count);
    BK_TAKE(&u.memory, u.places, count);
    BK_TAKE(&u.memory, u.inverse_masses, count);
    BK_TAKE(&u.memory, u.states, count);
    BK_TAKE(&u.memory, u.wrong, count);
    BK_TAKE(&u.memory, u.wrong_ranks, count);
    BK_TAKE(&u.memory, u.ages, count);
    bk_vec *spare = bk_arena_take(&u.memory, count, sizeof *spare);
    bk_tangles *left = bk_is_ok(engine) ? untangle(&u, positions, options, spare) : NULL;
    bk_finish(engine);
    if (engine->refused) name_whole_need(&u);
    if (left && bk_is_ok(engine)) write_places(&u, positions, untangled, left);
    bk_workspace_release(&u.found.workspace);
    bk_free(engine->heap, u.pushes);
    bk_arena_free(&u.memory);
    bk_close_result(&result);
    bk_close_step(&step);
    return left;
}

bk_tangles *bk_run_untangling(bk_responder *responder, bk_view positions,
                              const bk_untangle_options *options, bk_output untangled) {
    bk_error *failure = &responder->engine->error;
    bk_untangle_options own;
    bk_read_options(options, &own, sizeof own, failure);
    bk_check_range(own.thickness, "thickness", BK_LARGEST_COORDINATE, failure);
    bk_check_flags(own.flags, BK_INTERSECT_CURVES, failure);
    if (own.side > BK_UNTANGLE_SIDE_BACK)
        bk_fail(failure, BK_ERROR_INPUT, "options.side is no bk_untangle_side");
    bk_refuse_bodies(responder->topology, "untangling");
    bk_check_points(&positions, "positions", responder->topology->vertex_count, failure);
    bk_check_positions_out(&untangled, "untangled", positions, "positions", failure);
    own.rounds = own.rounds ? BK_MIN(own.rounds, INT32_MAX) : DEFAULT_ROUNDS;
    return failure->status == BK_OK ? run(responder, positions, &own, untangled) : NULL;
}
