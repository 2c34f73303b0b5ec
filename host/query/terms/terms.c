// From a call's input to its energy, and to the records that derivatives start from.
#include "terms.h"

#include <stdio.h>

/// The energy is a fourth power of lengths, which these keep within a double's range.
#define LEAST_LENGTH 1e-50
#define LARGEST_LENGTH 1e50

/// As a share of the barrier's distance.
#define DEFAULT_SLIP 0.01

void bk_open_terms(bk_terms *terms, bk_scene *scene, bk_nearest *nearest, bool is_friction) {
    *terms = (bk_terms){.scene = scene,
                        .topology = nearest->topology,
                        .engine = nearest->engine,
                        .nearest = nearest,
                        .step = nearest->step,
                        .workspace.engine = nearest->engine,
                        .is_friction = is_friction,
                        .samples.is_pinned = true,
                        .sums.is_pinned = true,
                        .vertices.is_result = true,
                        .matrices.is_result = true};
}

void bk_reset_terms(bk_terms *terms) {
    terms->stage = BK_TERMS_LOADED;
    terms->list.is_kept = terms->list.edge_scales.is_filled = terms->frictions.is_filled = false;
}

void bk_reach_stage(bk_terms *terms, bk_terms_stage stage) {
    if (bk_is_ok(terms->engine)) terms->stage = stage;
}

static void name_touch(bk_terms *terms, uint32_t index, double gap) {
    const bk_near_pair *pairs =
        bk_download(terms->engine, &terms->list.pairs, ((size_t)index + 1) * sizeof *pairs);
    if (!pairs) return;
    const bk_near_pair *pair = pairs + index;
    const uint32_t *v = pair->vertices.index;
    char sides[128], state[96] = "touch";
    if (pair->face == BK_NONE)
        (void)snprintf(sides, sizeof sides, "the edges (%u, %u) and (%u, %u)", v[0], v[1], v[2],
                       v[3]);
    else
        (void)snprintf(sides, sizeof sides, "vertex %u and face %u (%u, %u, %u)", v[0], pair->face,
                       v[1], v[2], v[3]);
    if (pair->thickness > 0)
        (void)snprintf(state, sizeof state, "are %g apart and touch at their thickness of %g",
                       pair->thickness + gap, pair->thickness);
    bk_fail(&terms->engine->error, BK_ERROR_INPUT,
            "%s %s%s, so the barrier is infinite; start from a state with gaps, and limit each "
            "move by a detection",
            sides, state, terms->is_friction ? " in the lagged positions" : "");
}

/// The host adds in the pairs' order, in which those out of range change nothing.
static void measure_barrier(bk_terms *terms, const bk_view *start) {
    terms->info.has_reused_pairs = start && bk_near_list_serves(terms);
    if (!terms->info.has_reused_pairs) bk_find_near_pairs(terms, start);
    bk_switch_stage(terms->topology->context, BK_STAGE_RESPONSE);
    const uint32_t count = terms->list.count;
    bk_grow(&terms->workspace, &terms->samples, count * sizeof(bk_term_sample), 0);
    BK_LAUNCH(terms->engine, measure_barrier, count, .pairs = &terms->list.pairs,
              .positions = &terms->positions, .samples = &terms->samples, .range = terms->distance);
    const bk_term_sample *samples =
        bk_download(terms->engine, &terms->samples, count * sizeof *samples);
    double energy = 0, least = INFINITY;
    uint32_t in_range = 0, mergeable = 0, mollified = 0;
    for (uint32_t k = 0; samples && k < count; k++) {
        if (samples[k].kind == BK_IN_TOUCH) {
            name_touch(terms, k, samples[k].gap);
            return;
        }
        energy += samples[k].energy;
        least = bk_min(samples[k].gap, least);
        in_range += samples[k].kind != BK_OUT_OF_RANGE;
        mergeable += samples[k].kind < BK_GAP_INSIDE;
        mollified += samples[k].kind == BK_MOLLIFIED;
    }
    if (!bk_is_ok(terms->engine)) return;
    terms->info.energy = energy;
    terms->info.least_gap = in_range ? least : INFINITY;
    terms->info.pair_count = in_range;
    terms->mergeable = mergeable;
    terms->mollified = mollified;
    terms->stage = BK_TERMS_MEASURED;
}

/// Lists the pair that stands for each term, and counts the terms.
static void choose_terms(bk_terms *terms) {
    bk_engine *engine = terms->engine;
    const uint32_t count = terms->list.count, bits = bk_bit_width(terms->mergeable) + 1;
    bk_grow(&terms->workspace, &terms->places, ((size_t)count + 1) * sizeof(uint32_t), 0);
    bk_grow(&terms->workspace, &terms->chosen, terms->info.pair_count * sizeof(uint32_t), 0);
    bk_reserve(&terms->workspace, &terms->cells, sizeof(bk_merge_cell) << bits);
    bk_clear(engine, &terms->cells, 0, sizeof(bk_merge_cell) << bits);
    BK_LAUNCH(engine, merge_features, count, .pairs = &terms->list.pairs,
              .samples = &terms->samples, .cells = &terms->cells, .places = &terms->places,
              .bits = bits);
    BK_LAUNCH(engine, mark_terms, count + 1, .samples = &terms->samples, .cells = &terms->cells,
              .places = &terms->places, .pair_count = count);
    bk_scan(engine, &terms->places, count + 1);
    BK_LAUNCH(engine, choose_terms, count + 1, .places = &terms->places, .chosen = &terms->chosen,
              .counters = &terms->step->counters, .pair_count = count);
    terms->count = bk_read_counters(terms->step)[BK_COUNTER_LISTED];
}

static void list_terms(bk_terms *terms) {
    choose_terms(terms);
    bk_engine *engine = terms->engine;
    bk_workspace *workspace = &terms->workspace;
    const uint32_t count = terms->count, vertex_count = terms->topology->vertex_count;
    bk_grow(workspace, &terms->records, count * sizeof(bk_term), 0);
    bk_grow(workspace, &terms->gradients, count * sizeof(bk_term_gradient), 0);
    bk_sorter_grow(workspace, &terms->slots, 4 * (size_t)count);
    bk_reserve(workspace, &terms->slot_starts, (vertex_count + 1) * sizeof(uint32_t));
    BK_LAUNCH(engine, list_terms, count, .chosen = &terms->chosen, .pairs = &terms->list.pairs,
              .positions = &terms->positions, .samples = &terms->samples, .terms = &terms->records,
              .gradients = &terms->gradients, .keys = &terms->slots.keys,
              .slots = &terms->slots.values, .range = terms->distance,
              .vertex_count = vertex_count);
    bk_sort(engine, &terms->slots, 4 * count, bk_bit_width(vertex_count));
    BK_LAUNCH(engine, find_slot_starts, vertex_count + 1, .keys = &terms->slots.keys,
              .starts = &terms->slot_starts, .key_count = 4 * count);
    bk_reach_stage(terms, BK_TERMS_LISTED);
}

static void measure_friction(bk_terms *terms) {
    const bk_topology *topology = terms->topology;
    if (topology->friction && !terms->frictions.is_filled)
        bk_store(&terms->workspace, &terms->frictions, topology->friction,
                 topology->vertex_count * sizeof(double));
    terms->frictions.is_filled = bk_is_ok(terms->engine);
    const size_t size = terms->count * sizeof(double);
    bk_grow(&terms->workspace, &terms->energies, size, 0);
    BK_LAUNCH(terms->engine, measure_friction, terms->count, BK_FRICTION_ARGUMENTS(terms),
              .energies = &terms->energies, .gradients = &terms->gradients);
    const double *energies = bk_download(terms->engine, &terms->energies, size);
    double energy = 0;
    for (uint32_t k = 0; energies && k < terms->count; k++) energy += energies[k];
    if (bk_is_ok(terms->engine)) terms->info.energy = energy;
}

void bk_ready_terms(bk_terms *terms) {
    if (!terms->has_input)
        bk_fail(&terms->engine->error, BK_ERROR_INPUT,
                "these terms are gone, since a later call of %s failed",
                terms->is_friction ? "bk_friction" : "bk_barrier");
    if (!bk_is_ok(terms->engine)) return;
    if (terms->stage == BK_TERMS_LOADED) measure_barrier(terms, NULL);
    bk_switch_stage(terms->topology->context, BK_STAGE_RESPONSE);
    if (terms->stage == BK_TERMS_MEASURED) list_terms(terms);
    if (terms->stage != BK_TERMS_LISTED) return;
    if (terms->is_friction) measure_friction(terms);
    bk_reach_stage(terms, BK_TERMS_READY);
}

static void check_length(double value, const char *name, bk_error *error) {
    if (!(value >= LEAST_LENGTH && value <= LARGEST_LENGTH))
        bk_fail(error, BK_ERROR_INPUT, "the %s is %g; it must be positive, from %g to %g", name,
                value, LEAST_LENGTH, LARGEST_LENGTH);
}

/// Returns false if they are not the last call's, or are refused.
static bool set_lengths(bk_terms *terms, double distance, double thickness) {
    bk_error *error = &terms->engine->error;
    check_length(distance, "distance", error);
    if (!bk_check_range(terms->topology->largest_thickness, "scene's thickness", LARGEST_LENGTH,
                        error) ||
        !bk_check_range(thickness, "thickness", LARGEST_LENGTH, error))
        return false;
    const bool are_same = distance == terms->distance && thickness == terms->thickness;
    terms->list.is_kept &= are_same;
    terms->distance = distance;
    terms->thickness = thickness;
    return are_same;
}

/// Kernels read a point as four doubles, so one more point follows the last.
static void load_positions(bk_terms *terms, bk_view positions) {
    const size_t size = positions.count * sizeof(bk_vec);
    bk_reserve(&terms->workspace, &terms->positions, size + sizeof(bk_vec));
    bk_vec *points = bk_host_memory(terms->engine, &terms->positions);
    if (points) points[positions.count] = bk_vec_of(0, 0, 0);
    bk_upload_points(&terms->workspace, &terms->positions, positions, 0, positions.count);
}

static bool is_given(bk_view view) {
    return view.data || view.count;
}

void bk_run_barrier(bk_terms *terms, bk_view positions, double distance,
                    const bk_barrier_options *options) {
    bk_error *error = &terms->engine->error;
    const uint32_t count = terms->topology->vertex_count;
    bk_barrier_options own;
    bk_read_options(options, &own, sizeof own, error);
    terms->has_input = false;
    terms->stage = BK_TERMS_LOADED;
    set_lengths(terms, distance, own.thickness);
    if (is_given(own.start)) bk_check_points(&own.start, "start", count, error);
    if (!bk_check_points(&positions, "positions", count, error)) return;
    load_positions(terms, positions);
    if (bk_is_ok(terms->engine)) measure_barrier(terms, is_given(own.start) ? &own.start : NULL);
    terms->has_input = bk_is_ok(terms->engine);
}

static bool holds_points(const bk_buffer *buffer, bk_view view) {
    const bk_vec *held = bk_stored(buffer);
    for (size_t v = 0; v < view.count; v++)
        if (bk_differ(held[v], bk_point_of(view, v))) return false;
    return true;
}

static void load_moves(bk_terms *terms, bk_view start, bk_view end) {
    bk_reserve(&terms->workspace, &terms->moves, start.count * sizeof(bk_vec));
    bk_vec *moves = bk_host_memory(terms->engine, &terms->moves);
    for (size_t v = 0; moves && v < start.count; v++)
        moves[v] = bk_vec_sub(bk_point_of(end, v), bk_point_of(start, v));
    bk_upload(terms->engine, &terms->moves, start.count * sizeof(bk_vec));
}

void bk_run_friction(bk_terms *terms, bk_view start, bk_view end, double distance,
                     const bk_friction_options *options) {
    bk_error *error = &terms->engine->error;
    const uint32_t count = terms->topology->vertex_count;
    bk_friction_options own;
    bk_read_options(options, &own, sizeof own, error);
    const bool had_contacts = terms->has_input && terms->stage >= BK_TERMS_LISTED;
    terms->has_input = false;
    const bool has_same_lengths = set_lengths(terms, distance, own.thickness);
    bk_check_range(own.friction, "friction", BK_LARGEST_FRICTION, error);
    if (own.slip != 0) check_length(own.slip, "slip", error);
    bk_check_points(&start, "start", count, error);
    if (is_given(own.lagged)) bk_check_points(&own.lagged, "lagged", count, error);
    else own.lagged = start;
    if (!bk_check_points(&end, "end", count, error)) return;
    terms->friction = own.friction;
    terms->slip = own.slip != 0 ? own.slip : DEFAULT_SLIP * distance;
    terms->info.has_reused_pairs =
        had_contacts && has_same_lengths && holds_points(&terms->positions, own.lagged);
    terms->stage = terms->info.has_reused_pairs ? BK_TERMS_LISTED : BK_TERMS_LOADED;
    if (terms->stage == BK_TERMS_LOADED) load_positions(terms, own.lagged);
    load_moves(terms, start, end);
    terms->has_input = true;
    bk_ready_terms(terms);
    terms->has_input = bk_is_ok(terms->engine);
}
