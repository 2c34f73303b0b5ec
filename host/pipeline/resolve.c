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

static void change_states(bk_scene *scene, uint32_t clear, uint32_t set) {
    BK_LAUNCH(scene->engine, change_states, scene->vertex_count, .states = &scene->states,
              .keep = ~clear, .set = set);
}

static void warn_of_tangle(bk_scene *scene) {
    const uint32_t *states =
        bk_download(scene->engine, &scene->states, scene->vertex_count * sizeof *states);
    uint32_t count = 0, first = 0;
    for (uint32_t v = 0; states && v < scene->vertex_count; v++)
        if ((states[v] & BK_IS_CROSSING) && count++ == 0) first = v;
    const bk_path *paths =
        count ? bk_download(scene->engine, &scene->paths, (first + 1) * sizeof *paths) : NULL;
    if (paths)
        bk_log(scene->context, BK_LOG_WARNING,
               "the start is tangled: %u vertices are in faces that intersect, the first being %u "
               "at (%g, %g, %g); "
               "intersections are kept unless they are released",
               count, first, paths[first].start.x, paths[first].start.y, paths[first].start.z);
}

/// Without release, only a scene's first start is looked at: certified steps add no tangles.
static void find_tangles(bk_resolution *job) {
    bk_scene *scene = job->scene;
    const bool releases = job->options.flags & BK_RESOLVE_RELEASE;
    const bool warns =
        !releases && !scene->response.has_sought_tangles && scene->context->options.log;
    if (!releases && !warns) return;
    bk_switch_stage(scene, BK_STAGE_PAIRS);
    scene->clocks.is_setting_up = warns;
    if (releases) {
        bk_reserve(&scene->workspace, &scene->response.tangles,
                   scene->vertex_count * sizeof(uint32_t));
        BK_LAUNCH(scene->engine, separate_vertices, scene->vertex_count,
                  .parents = &scene->response.tangles);
    }
    bk_refit_trees(scene, (bk_window){0, 0, 0});
    bk_find_crossings(scene, releases ? BK_IS_RELEASED | BK_IS_TANGLED : BK_IS_CROSSING);
    if (warns) warn_of_tangle(scene);
    scene->response.has_sought_tangles = bk_is_ok(scene->engine);
    bk_switch_stage(scene, BK_STAGE_RESPONSE);
    scene->clocks.is_setting_up = false;
}

static void measure(void *job, bk_scene *scene, uint32_t count, bool is_edges) {
    (void)job;
    BK_LAUNCH(scene->engine, measure_pairs, count, BK_SOLVE_ARGUMENTS(scene, is_edges),
              .wedge_starts = &scene->response.wedge_starts, .wedges = &scene->response.wedges);
}

static void make_room(void *job, size_t count) {
    bk_reserve_round(job, count);
}

static void search(bk_resolution *job, bk_window window, bool sees_all) {
    bk_scene *scene = job->scene;
    scene->result.counts[BK_COUNT_ROUNDS]++;
    if (sees_all) change_states(scene, 0, BK_IS_ACTIVE);
    bk_refit_trees(scene, window);
    bk_find_hits(scene, (bk_hit_search){.solve = window.from == window.to ? measure : NULL,
                                        .make_room = job->rigid_rounds ? NULL : make_room,
                                        .data = job,
                                        .is_for_contacts = true});
    bk_switch_stage(scene, BK_STAGE_RESPONSE);
}

static bool add_close_pairs(bk_resolution *job, double time) {
    search(job, (bk_window){time, time, BK_PROXIMITY_REACH}, time == 0);
    return bk_add_hits(job, time == 0 ? BK_NEAR_AT_START : BK_NEAR_AT_END, false);
}

/// Whether a pair that was beyond reach at the start can be within its thickness now. Only such
/// pairs stay active.
static bool may_have_come_close(bk_scene *scene) {
    bk_clear_counters(scene, BK_COUNTER_OPEN, 1);
    BK_LAUNCH(scene->engine, find_travel, scene->vertex_count, .paths = &scene->paths,
              .states = &scene->states, .counters = &scene->counters,
              .share = (BK_PROXIMITY_REACH - 1) / 2);
    return bk_read_counters(scene)[BK_COUNTER_OPEN];
}

typedef struct {
    uint32_t least_hits, rounds_since_least, refinements;
    bool is_first;
} progress;

/// Answers the hits of a detection. Returns false if none called for it.
static bool respond(bk_resolution *job, progress *so_far) {
    bk_scene *scene = job->scene;
    const bool is_first = so_far->is_first;
    so_far->is_first = false;
    change_states(scene, BK_IS_ACTIVE | BK_IS_PINCHED, 0);
    if (scene->hits.count == 0) return false;
    if (job->solves >= job->options.rounds || so_far->rounds_since_least >= STALLED_ROUNDS)
        return bk_failsafe_round(job);
    if (job->is_precise && !job->is_bare && job->solves >= PRECISE_ROUNDS) {
        job->is_bare = true;
        BK_LAUNCH(scene->engine, retire_contacts, scene->response.contact_count,
                  .contacts = &scene->response.contacts);
    }
    if (!bk_add_hits(job, BK_IMPACT, is_first)) return false;
    so_far->rounds_since_least =
        scene->hits.count < so_far->least_hits ? 0 : so_far->rounds_since_least + 1;
    so_far->least_hits = BK_MIN(so_far->least_hits, scene->hits.count);
    job->solves++;
    bk_solve_positions(job);
    return true;
}

/// Once nothing collides, every pair is on its right side at the end, and can be measured there.
static bool refine(bk_resolution *job, progress *so_far) {
    bk_scene *scene = job->scene;
    if (!scene->is_thick || so_far->refinements >= REFINEMENTS ||
        job->solves >= job->options.rounds || job->is_bare || job->rigid_rounds > 0)
        return false;
    if (!may_have_come_close(scene) || !add_close_pairs(job, 1)) {
        so_far->refinements = REFINEMENTS;
        return false;
    }
    *so_far = (progress){UINT32_MAX, 0, so_far->refinements + 1, false};
    job->solves++;
    bk_solve_positions(job);
    return true;
}

static void run_rounds(bk_resolution *job) {
    bk_scene *scene = job->scene;
    progress so_far = {.least_hits = UINT32_MAX, .is_first = true};
    // The input's own collisions are counted before anything moves. If something then does, they
    // are stale.
    search(job, whole_step, false);
    bk_count_hits(scene);
    scene->result.earliest = bk_earliest_hit(scene, false).time;
    bool sees_all = true;
    if (scene->is_thick || job->options.attachment_count || job->options.strain_limit > 0) {
        const bool has_close_pairs = scene->is_thick && add_close_pairs(job, 0);
        if (has_close_pairs && bk_read_counters(scene)[BK_COUNTER_PUSHES]) bk_temper_pushes(job);
        if (bk_add_tethers(job) || has_close_pairs) bk_solve_positions(job);
        search(job, whole_step, true);
    }
    // After a response, only pairs with a vertex that moved or was hit are looked at.
    while (bk_is_ok(scene->engine)) {
        if (respond(job, &so_far)) sees_all = false;
        else if (refine(job, &so_far) || !sees_all) sees_all = true;
        else return;
        search(job, whole_step, sees_all);
    }
}

void bk_foresee_resolution(bk_resolution *job, size_t contacts) {
    bk_scene *scene = job->scene;
    const uint32_t edges = scene->starts[BK_KINDS] - scene->starts[BK_EDGES];
    contacts += job->options.attachment_count + (job->options.strain_limit > 0 ? edges : 0);
    scene->response.contact_count = 0;
    bk_reserve_round(job, contacts);
    bk_reserve_failsafe(scene);
    bk_expect(scene->engine, job->options.attachment_count * sizeof(bk_tether) +
                                 (job->options.strain_limit > 0 ? edges * sizeof(double) : 0) +
                                 (scene->is_thick ? bk_size_of_supports(scene) : 0));
    if (job->options.flags & BK_RESOLVE_WARM_START)
        bk_grow(&scene->workspace, &scene->response.memories, contacts * sizeof(bk_memory), 0);
}

void bk_run_resolution(bk_resolution *job, const bk_resolve_options *given) {
    if (!bk_check_resolution(job, given)) return;
    bk_scene *scene = job->scene;
    bk_response *r = &scene->response;
    const bk_resolve_options *options = &job->options;
    bk_load_step(scene, &(bk_motion_input){.start = job->start,
                                           .end = job->end,
                                           .thickness = options->thickness,
                                           .friction = options->friction,
                                           .vertex_thickness = scene->thickness,
                                           .vertex_friction = scene->friction,
                                           .is_on_device = job->is_on_device});
    job->limits = (bk_limits){.units = scene->units, .is_float = job->positions.scalar == BK_FLOAT};
    job->is_precise = scene->is_thick || options->friction > 0 || scene->friction ||
                      options->attachment_count || options->strain_limit > 0 ||
                      scene->freedoms.storage.size > 0;
    r->contact_count = 0;
    if (!(options->flags & BK_RESOLVE_WARM_START)) r->memory_count = 0;
    bk_prepare_wedges(scene);
    bk_switch_stage(scene, BK_STAGE_RESPONSE);
    bk_reserve(&scene->workspace, &r->history, scene->vertex_count * sizeof(uint32_t));
    bk_reserve(&scene->workspace, &r->parents, (scene->vertex_count + 1) * sizeof(uint32_t));
    BK_LAUNCH(scene->engine, separate_vertices, scene->vertex_count, .parents = &r->history);
    if (job->velocities.scalar) {
        bk_reserve(&scene->workspace, &r->motions, scene->vertex_count * sizeof(bk_vec));
        BK_LAUNCH(scene->engine, keep_motions, scene->vertex_count, .paths = &scene->paths,
                  .motions = &r->motions);
    }
    const size_t refused_so_far = scene->engine->refused;
    bk_update_trees(scene, whole_step);
    find_tangles(job);
    run_rounds(job);
    bk_report_outcome(job);
    if (!scene->engine->refused) return;
    const size_t *counts = scene->result.counts;
    const size_t known =
        BK_MAX(job->most_contacts, counts[BK_COUNT_VERTEX_FACE] + counts[BK_COUNT_EDGE_EDGE]);
    scene->engine->refused = refused_so_far + 1;
    bk_foresee_resolution(job, (size_t)((double)known * CONTACT_GROWTH));
}

bk_status bk_resolve(bk_scene *scene, bk_view start, bk_view end, const bk_resolve_options *options,
                     bk_output resolved, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_step(scene);
    do {
        bk_resolution job = {.scene = scene, .start = start, .end = end, .positions = resolved};
        bk_run_resolution(&job, options);
    } while (bk_retry_step(scene));
    return bk_end_step(scene, error);
}
