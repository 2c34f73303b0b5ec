// The rounds of bk_truncate. A round's cuts depend only on the moves before it, and what it
// searches only on its number. So a piece's result does not depend on pieces that it never meets.
#include "truncate.h"

/// So many rounds look only at vertices and faces. Those pairs are a small part of a search and
/// ask for most of the cuts, so the edges are searched on shorter moves.
enum { FACE_ROUNDS = 8 };

/// How many rings of neighbours may follow a round's cuts.
enum { FOLLOWING_RINGS = 3 };

static const bk_window whole_step = {0, 1, 1};

typedef struct {
    bk_truncator *truncator;
    bk_detector *detector;
    bk_step *step;
    bk_result *result;
    bool is_float;
} truncation;

void bk_open_truncator(bk_truncator *t, bk_detector *detector) {
    *t = (bk_truncator){.detector = detector, .workspace.engine = detector->engine};
}

static void open_moves(const truncation *job) {
    bk_truncator *t = job->truncator;
    bk_engine *engine = job->step->engine;
    const size_t count = job->step->topology->vertex_count;
    bk_reserve(&t->workspace, &t->moves, count * sizeof(bk_shortened_move));
    BK_LAUNCH(engine, open_moves, count, .paths = &job->step->paths, .moves = &t->moves);
    if (!job->step->is_thick) return;
    bk_reserve(&t->workspace, &t->planes, count * sizeof(bk_contact_plane));
    bk_reserve(&t->workspace, &t->choices, count * sizeof(bk_plane_choice));
    bk_clear(engine, &t->planes, 0, count * sizeof(bk_contact_plane));
    bk_clear(engine, &t->choices, 0, count * sizeof(bk_plane_choice));
}

/// Gives a contact's plane to the vertices that have none, from the hits at the start.
static void note_planes(const truncation *job) {
    bk_truncator *t = job->truncator;
    bk_detector *d = job->detector;
    if (!job->step->is_thick || d->hits.count == 0) return;
    bk_sort_hits(d);
#define CHOICE_ARGUMENTS \
    .hits = &d->hits.records, .order = &d->hits.sorter.values, .paths = &job->step->paths, \
    .planes = &t->planes, .choices = &t->choices
    for (uint32_t breaks_ties = 0; breaks_ties < 2; breaks_ties++)
        BK_LAUNCH(d->engine, rank_contacts, d->hits.count, CHOICE_ARGUMENTS,
                  BK_SURFACE_ARGUMENTS(d), .states = &job->step->states,
                  .breaks_ties = breaks_ties);
    BK_LAUNCH(d->engine, take_planes, d->topology->vertex_count, CHOICE_ARGUMENTS);
}

/// Searches the pairs of the active vertices, and notes the cuts that their hits ask for. The
/// first search of each kind of pair has all vertices active, and `is_first`.
static void ask_for_cuts(const truncation *job, bk_hit_search search, bool is_first) {
    bk_detector *d = job->detector;
    d->context->clocks.round = (uint32_t)++job->result->counts[BK_COUNT_ROUNDS];
    bk_refit_active(d, whole_step);
    bk_find_hits(d, search);
    bk_switch_stage(d->context, BK_STAGE_RESPONSE);
    if (is_first) note_planes(job);
    BK_LAUNCH(d->engine, cut_moves, d->hits.count, BK_SURFACE_ARGUMENTS(d),
              .hits = &d->hits.records, .paths = &job->step->paths,
              .planes = &job->truncator->planes, .states = &job->step->states,
              .moves = &job->truncator->moves, .is_thick = job->step->is_thick,
              .is_float = job->is_float);
}

static void shorten_moves(const truncation *job, bool are_from_hits) {
    bk_step *step = job->step;
    BK_LAUNCH(step->engine, shorten_moves, step->topology->vertex_count,
              .moves = &job->truncator->moves, .paths = &step->paths, .states = &step->states,
              .counters = &step->counters, .are_from_hits = are_from_hits,
              .is_float = job->is_float);
}

/// Leaves only the vertices that it cuts active, and returns whether there are any.
static bool make_cuts(const truncation *job) {
    bk_step *step = job->step;
    const bk_topology *topology = step->topology;
    bk_clear_counters(step, BK_COUNTER_LISTED, 1);
    shorten_moves(job, true);
    if (!bk_read_counters(step)[BK_COUNTER_LISTED]) return false;
    for (int ring = 0; ring < FOLLOWING_RINGS; ring++) {
        BK_LAUNCH(step->engine, follow_cuts, bk_count_of(topology, BK_EDGES),
                  .primitives = &topology->primitives, .paths = &step->paths,
                  .states = &step->states, .moves = &job->truncator->moves,
                  .first_edge = topology->starts[BK_EDGES]);
        shorten_moves(job, false);
    }
    return true;
}

/// When this ends, every pair has been searched since its vertices were last cut. That is the
/// certificate.
static void cut_until_safe(const truncation *job) {
    for (uint32_t round = 1;; round++) {
        ask_for_cuts(job, (bk_hit_search){.skips_edges = true}, round == 1);
        // The last of these rounds makes its cuts together with those of the edges.
        if (round == FACE_ROUNDS || !job->detector->hits.count || !make_cuts(job)) break;
    }
    bk_change_vertex_states(job->step, 0, BK_IS_ACTIVE);
    ask_for_cuts(job, (bk_hit_search){.skips_faces = true}, true);
    while (make_cuts(job)) ask_for_cuts(job, (bk_hit_search){0}, false);
}

/// Writes the positions, and lists the vertices that touch at the start and the prescribed ones
/// that were held back.
static void report(const truncation *job, bk_view end, bk_output truncated) {
    bk_step *step = job->step;
    const bk_topology *topology = step->topology;
    const size_t count = topology->vertex_count;
    size_t *counts = job->result->counts;
    uint32_t *touching = bk_open_list(job->result, BK_TOUCHING_LIST),
             *pinched = bk_open_list(job->result, BK_PINCHED_LIST);
    const bk_path *paths = bk_fetch(step->engine, &step->paths, count * sizeof *paths);
    const uint32_t *states = bk_fetch(step->engine, &step->states, count * sizeof *states);
    bk_finish(step->engine);
    if (!touching || !pinched || !paths || !states || !bk_is_ok(step->engine)) return;
    for (uint32_t v = 0; v < count; v++) {
        const uint32_t leader = bk_leader_of(topology->leaders, v);
        const bool stops_short = bk_differ(paths[leader].end, bk_point_of(end, v));
        if (states[leader] & BK_IS_TOUCHING) touching[counts[BK_COUNT_TOUCHING]++] = v;
        if (stops_short && !(states[v] & BK_IS_FREE)) pinched[counts[BK_COUNT_PINCHED]++] = v;
        counts[BK_COUNT_MOVED] += stops_short;
        bk_set_point(truncated, v, paths[leader].end);
    }
    if (counts[BK_COUNT_TOUCHING] && !job->truncator->has_warned) {
        job->truncator->has_warned = true;
        bk_log(topology->context, BK_LOG_WARNING,
               "%zu vertices touch something at the start, vertex %u first; pairs that touch have "
               "no sides, and may pass",
               counts[BK_COUNT_TOUCHING], touching[0]);
    }
    if (counts[BK_COUNT_PINCHED])
        bk_fail(&step->engine->error, BK_PINCHED,
                "%zu prescribed vertices would run into free ones and are held back, vertex %u "
                "first",
                counts[BK_COUNT_PINCHED], pinched[0]);
}

void bk_run_truncation(bk_truncator *t, bk_step *step, bk_motion_input input,
                       const bk_truncate_options *options, bk_output truncated, bk_result *result) {
    bk_error *failure = &step->engine->error;
    const uint32_t count = step->topology->vertex_count;
    bk_truncate_options own;
    bk_read_options(options, &own, sizeof own, failure);
    bk_check_range(own.thickness, "thickness", BK_LARGEST_COORDINATE, failure);
    bk_check_view(&input.start, "start", count, failure);
    bk_check_view(&input.end, "end", count, failure);
    // A vertex may stay at its start, or reach its end.
    bk_check_positions_out(&truncated, "truncated",
                           input.end.scalar == BK_DOUBLE ? input.end : input.start, "start and end",
                           failure);
    bk_refuse_bodies(step->topology, "truncating");
    if (failure->status != BK_OK) return;
    input.thickness = own.thickness;
    input.vertex_thickness = step->topology->thickness;
    bk_load_step(step, &input);

    const truncation job = {t, t->detector, step, result, truncated.scalar == BK_FLOAT};
    open_moves(&job);
    bk_update_trees(t->detector, step, whole_step);
    cut_until_safe(&job);
    report(&job, input.end, truncated);
}
