// Rounds of detection and response, until a detection of every pair certifies the stored numbers.
#include "response.h"

enum {
    PRECISE_ROUNDS = 10, ///< Collisions that outlast these outrank thickness and friction.
    REFINEMENTS = 3,     ///< Solves for pairs that end too close.
    STALLED_ROUNDS = 48, ///< Without a new least count of hits: the solver has met a pinch.
};

/// Later rounds add contacts. So a refusal names room for this many times those known so far.
#define CONTACT_GROWTH 2.5

static const bk_window whole_step = {0, 1, 0};

void bk_open_responder(bk_responder *r, bk_detector *detector) {
    *r = (bk_responder){.topology = detector->topology,
                        .context = detector->context,
                        .engine = detector->engine,
                        .detector = detector,
                        .step = detector->step,
                        .workspace.engine = detector->engine,
                        .reported_impulses.is_result = true};
}

typedef struct {
    bk_responder *responder;
    uint32_t marks; ///< For the states of the vertices of an edge and a face that cross.
} crossing_search;

static void cross_candidates(const bk_search *s, uint32_t count) {
    const crossing_search *wanted = s->data;
    bk_responder *r = wanted->responder;
    bk_switch_stage(r->context, BK_STAGE_CCD);
    BK_LAUNCH(r->engine, cross_pairs, count, .pairs = &r->detector->candidates.pairs,
              .primitives = &r->topology->primitives, .paths = &r->step->paths,
              .states = &r->step->states, .scale = r->step->units.scale, .tangles = &r->tangles,
              .marks = wanted->marks);
}

static void warn_of_tangle(bk_responder *r) {
    const uint32_t *states =
        bk_download(r->engine, &r->step->states, r->topology->vertex_count * sizeof *states);
    uint32_t count = 0, first = 0;
    for (uint32_t v = 0; states && v < r->topology->vertex_count; v++)
        if ((states[v] & BK_IS_CROSSING) && count++ == 0) first = v;
    const bk_path *paths =
        count ? bk_download(r->engine, &r->step->paths, (first + 1) * sizeof *paths) : NULL;
    if (paths)
        bk_log(r->context, BK_LOG_WARNING,
               "the start is tangled: %u vertices are in faces that intersect, the first being %u "
               "at (%g, %g, %g); "
               "intersections are kept unless they are released",
               count, first, paths[first].start.x, paths[first].start.y, paths[first].start.z);
}

/// Without release, only a scene's first start is looked at: certified steps add no tangles.
static void find_tangles(bk_resolution *job) {
    bk_responder *r = job->responder;
    const bool releases = job->options.flags & BK_RESOLVE_RELEASE;
    const bool warns =
        !releases && !job->is_quiet && !r->has_sought_tangles && r->context->options.log;
    if (!releases && !warns) return;
    bk_switch_stage(r->context, BK_STAGE_PAIRS);
    r->context->clocks.is_setting_up = warns;
    if (releases) {
        bk_reserve(&r->workspace, &r->tangles, r->topology->vertex_count * sizeof(uint32_t));
        BK_LAUNCH(r->engine, separate_vertices, r->topology->vertex_count, .parents = &r->tangles);
    }
    bk_refit_trees(r->detector, (bk_window){0, 0, 0});
    crossing_search wanted = {r, releases ? BK_IS_RELEASED | BK_IS_TANGLED : BK_IS_CROSSING};
    bk_run_search(
        &(bk_search){r->detector, BK_EDGES, BK_FACES, .take = cross_candidates, .data = &wanted});
    if (warns) warn_of_tangle(r);
    r->has_sought_tangles = bk_is_ok(r->engine);
    bk_switch_stage(r->context, BK_STAGE_RESPONSE);
    r->context->clocks.is_setting_up = false;
}

static void measure(void *job, bk_detector *d, uint32_t count, bool is_edges) {
    const bk_responder *r = ((bk_resolution *)job)->responder;
    BK_LAUNCH(r->engine, measure_pairs, count, BK_SOLVE_ARGUMENTS(d, is_edges),
              .wedge_starts = &r->mesh.wedge_starts, .wedges = &r->mesh.wedges);
}

static void make_room(void *job, size_t count) {
    bk_reserve_round(job, count);
}

static void search(bk_resolution *job, bk_window window, bool sees_all) {
    bk_responder *r = job->responder;
    r->context->clocks.round = (uint32_t)++job->result->counts[BK_COUNT_ROUNDS];
    if (sees_all) bk_change_vertex_states(r->step, 0, BK_IS_ACTIVE);
    bk_refit_trees(r->detector, window);
    bk_find_hits(r->detector, (bk_hit_search){.solve = window.from == window.to ? measure : NULL,
                                              .make_room = job->rigid_rounds ? NULL : make_room,
                                              .data = job,
                                              .is_for_contacts = true});
    bk_switch_stage(r->context, BK_STAGE_RESPONSE);
}

static bool add_close_pairs(bk_resolution *job, double time) {
    search(job, (bk_window){time, time, BK_PROXIMITY_REACH}, time == 0);
    return bk_add_hits(job, time == 0 ? BK_NEAR_AT_START : BK_NEAR_AT_END, false);
}

/// Whether a pair that was beyond reach at the start can be within its thickness now. Only such
/// pairs stay active.
static bool may_have_come_close(bk_responder *r) {
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    BK_LAUNCH(r->engine, find_travel, r->topology->vertex_count, .paths = &r->step->paths,
              .states = &r->step->states, .counters = &r->step->counters,
              .share = (BK_PROXIMITY_REACH - 1) / 2);
    return bk_read_counters(r->step)[BK_COUNTER_OPEN];
}

typedef struct {
    uint32_t least_hits, rounds_since_least, refinements;
    bool is_first;
} round_progress;

/// Answers the hits of a detection. Returns false if none called for it.
static bool respond(bk_resolution *job, round_progress *so_far) {
    bk_responder *r = job->responder;
    const bool is_first = so_far->is_first;
    so_far->is_first = false;
    bk_change_vertex_states(r->step, BK_IS_ACTIVE | BK_IS_PINCHED, 0);
    if (r->detector->hits.count == 0) return false;
    if (job->solves >= job->options.rounds || so_far->rounds_since_least >= STALLED_ROUNDS)
        return bk_failsafe_round(job);
    if (job->is_precise && !job->is_safety_only && job->solves >= PRECISE_ROUNDS) {
        job->is_safety_only = true;
        BK_LAUNCH(r->engine, retire_contacts, r->contacts.count, .contacts = &r->contacts.records);
    }
    if (!bk_add_hits(job, BK_IMPACT, is_first)) return false;
    so_far->rounds_since_least =
        r->detector->hits.count < so_far->least_hits ? 0 : so_far->rounds_since_least + 1;
    so_far->least_hits = BK_MIN(so_far->least_hits, r->detector->hits.count);
    job->solves++;
    bk_solve_positions(job);
    return true;
}

/// Once nothing collides, every pair is on its right side at the end, and can be measured there.
static bool refine(bk_resolution *job, round_progress *so_far) {
    bk_responder *r = job->responder;
    if (!r->step->is_thick || so_far->refinements >= REFINEMENTS ||
        job->solves >= job->options.rounds || job->is_safety_only || job->rigid_rounds > 0)
        return false;
    if (!may_have_come_close(r) || !add_close_pairs(job, 1)) {
        so_far->refinements = REFINEMENTS;
        return false;
    }
    *so_far = (round_progress){UINT32_MAX, 0, so_far->refinements + 1, false};
    job->solves++;
    bk_solve_positions(job);
    return true;
}

static void count_collisions(bk_resolution *job) {
    search(job, whole_step, false);
    bk_count_hits(job->responder->detector, job->result);
    job->result->earliest = bk_earliest_hit(job->responder->detector, false).time;
}

/// Meets the contacts that are known beforehand: pairs that start close, and tethers.
static void solve_known_contacts(bk_resolution *job) {
    bk_responder *r = job->responder;
    if (!r->step->is_thick && !job->options.attachment_count && job->options.strain_limit == 0)
        return;
    const bool has_close_pairs = r->step->is_thick && add_close_pairs(job, 0);
    if (has_close_pairs && bk_read_counters(r->step)[BK_COUNTER_PUSHES]) bk_relax_targets(job);
    if (bk_add_tethers(job) || has_close_pairs) bk_solve_positions(job);
    search(job, whole_step, true);
}

/// Answers hits and detects again, until a detection of every pair finds nothing to answer.
static void solve_impacts(bk_resolution *job) {
    bk_responder *r = job->responder;
    round_progress so_far = {.least_hits = UINT32_MAX, .is_first = true};
    bool sees_all = true;
    // After a response, only pairs with a vertex that moved or was hit are looked at.
    while (bk_is_ok(r->engine)) {
        if (respond(job, &so_far)) sees_all = false;
        else if (refine(job, &so_far) || !sees_all) sees_all = true;
        else return;
        search(job, whole_step, sees_all);
    }
}

void bk_foresee_resolution(bk_resolution *job, size_t contacts) {
    bk_responder *r = job->responder;
    const uint32_t edges = r->topology->starts[BK_KINDS] - r->topology->starts[BK_EDGES];
    contacts += job->options.attachment_count + (job->options.strain_limit > 0 ? edges : 0);
    r->contacts.count = 0;
    bk_reserve_round(job, contacts);
    bk_reserve_failsafe(r);
    bk_expect(r->engine, job->options.attachment_count * sizeof(bk_tether) +
                             (job->options.strain_limit > 0 ? edges * sizeof(double) : 0) +
                             (r->step->is_thick ? bk_size_of_supports(r->topology) : 0));
    if (job->options.flags & BK_RESOLVE_WARM_START)
        bk_grow(&r->workspace, &r->warm_start.impulses, contacts * sizeof(bk_cached_impulse), 0);
}

static void load_step(bk_resolution *job) {
    bk_responder *r = job->responder;
    const bk_resolve_options *options = &job->options;
    r->step = job->step;
    bk_load_step(r->step, &(bk_motion_input){.start = job->start,
                                             .end = job->end,
                                             .thickness = options->thickness,
                                             .friction = options->friction,
                                             .vertex_thickness = r->topology->thickness,
                                             .vertex_friction = r->topology->friction,
                                             .is_on_device = job->is_on_device});
    job->format =
        (bk_output_format){.units = r->step->units, .is_float = job->positions.scalar == BK_FLOAT};
    job->is_precise = r->step->is_thick || options->friction > 0 || r->topology->friction ||
                      options->attachment_count || options->strain_limit > 0 ||
                      r->topology->freedoms.storage.size > 0;
    r->contacts.count = 0;
    if (!(options->flags & BK_RESOLVE_WARM_START)) r->warm_start.count = 0;
    bk_prepare_wedges(r);
    bk_switch_stage(r->context, BK_STAGE_RESPONSE);
    bk_reserve(&r->workspace, &r->reported_zones, r->topology->vertex_count * sizeof(uint32_t));
    bk_reserve(&r->workspace, &r->parents, (r->topology->vertex_count + 1) * sizeof(uint32_t));
    BK_LAUNCH(r->engine, separate_vertices, r->topology->vertex_count,
              .parents = &r->reported_zones);
    if (job->velocities.scalar) {
        bk_reserve(&r->workspace, &r->motions, r->topology->vertex_count * sizeof(bk_vec));
        BK_LAUNCH(r->engine, keep_motions, r->topology->vertex_count, .paths = &r->step->paths,
                  .motions = &r->motions);
    }
}

/// After the budget has refused something in the rounds, makes the error name enough for them all.
static void name_need(bk_resolution *job, size_t refused_so_far) {
    bk_responder *r = job->responder;
    const size_t *counts = job->result->counts;
    const size_t known =
        BK_MAX(job->most_contacts, counts[BK_COUNT_VERTEX_FACE] + counts[BK_COUNT_EDGE_EDGE]);
    r->engine->refused = refused_so_far + 1;
    bk_foresee_resolution(job, (size_t)((double)known * CONTACT_GROWTH));
}

void bk_run_resolution(bk_resolution *job, const bk_resolve_options *given) {
    if (!bk_check_resolution(job, given)) return;
    bk_responder *r = job->responder;
    load_step(job);
    const size_t refused_so_far = r->engine->refused;
    bk_update_trees(r->detector, r->step, whole_step);
    find_tangles(job);
    count_collisions(job);
    solve_known_contacts(job);
    solve_impacts(job);
    bk_report_outcome(job);
    if (r->engine->refused) name_need(job, refused_so_far);
}
