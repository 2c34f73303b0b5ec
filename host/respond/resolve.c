// The phases of bk_resolve.
#include "response.h"

/// Later rounds and legs add contacts. So a refusal names room for this many times those known so
/// far.
#define CONTACT_GROWTH 3

/// With more hits than one for so many primitives, a step is too violent for kept pairs to pay.
enum { PRIMITIVES_PER_HIT = 32 };

static const bk_window whole_step = {0, 1, 0};

void bk_open_responder(bk_responder *r, bk_detector *detector) {
    *r = (bk_responder){.topology = detector->topology,
                        .context = detector->context,
                        .engine = detector->engine,
                        .detector = detector,
                        .step = detector->step,
                        .workspace.engine = detector->engine,
                        .reported_impulses.is_result = true,
                        .legs.poses.is_result = true};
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

void bk_find_tangles(bk_resolution *job) {
    bk_responder *r = job->responder;
    const bool releases = job->options.flags & BK_RESOLVE_RELEASE;
    if (job->is_quiet || (job->starts_clean && job->leg == 0)) return;
    bk_switch_stage(r->context, BK_STAGE_PAIRS);
    if (releases && !job->has_tangle_labels) {
        job->has_tangle_labels = true;
        bk_reserve(&r->workspace, &r->tangles, r->topology->vertex_count * sizeof(uint32_t));
        BK_LAUNCH(r->engine, separate_vertices, r->topology->vertex_count, .parents = &r->tangles);
    }
    bk_refit_trees(r->detector, (bk_window){0, 0, 0});
    crossing_search wanted = {r, BK_IS_CROSSING | BK_IS_TANGLED | BK_IS_JAMMED |
                                     (releases ? BK_IS_RELEASED : 0)};
    bk_run_search(
        &(bk_search){r->detector, BK_EDGES, BK_FACES, .take = cross_candidates, .data = &wanted});
    if (!releases && !r->has_sought_tangles && r->context->options.log) warn_of_tangle(r);
    r->has_sought_tangles = bk_is_ok(r->engine);
    bk_switch_stage(r->context, BK_STAGE_RESPONSE);
}

static void count_collisions(bk_resolution *job) {
    bk_find_impacts(job);
    bk_count_hits(job->responder->detector, job->result);
    job->result->earliest = bk_earliest_hit(job->responder->detector, false).time;
}

void bk_foresee_resolution(bk_resolution *job, size_t contacts) {
    bk_responder *r = job->responder;
    const uint32_t edges = r->topology->starts[BK_KINDS] - r->topology->starts[BK_EDGES];
    contacts += job->options.attachment_count + (job->options.strain_limit > 0 ? edges : 0);
    r->contacts.count = r->contacts.retired = 0;
    job->can_squeeze = true;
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
                      r->topology->freedoms.storage.size > 0 || r->topology->bodies.count;
    r->contacts.count = r->contacts.retired = 0;
    if (!(options->flags & BK_RESOLVE_WARM_START)) r->warm_start.count = 0;
    bk_prepare_wedges(r);
    bk_switch_stage(r->context, BK_STAGE_RESPONSE);
    bk_open_bodies(job);
    bk_open_legs(job);
    if (job->velocities.scalar)
        bk_reserve(&r->workspace, &r->motions, r->topology->vertex_count * sizeof(bk_vec));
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
    bk_find_tangles(job);
    // Without a thickness, the first search is often the only one.
    bk_forget_pairs(&r->kept, BK_PROXIMITY_REACH);
    job->keeps_pairs = r->step->is_thick;
    count_collisions(job);
    job->keeps_pairs =
        r->detector->hits.count <= r->topology->starts[BK_KINDS] / PRIMITIVES_PER_HIT;
    bk_solve_leg(job);
    bk_add_legs(job);
    bk_report_outcome(job);
    if (r->engine->refused) name_need(job, refused_so_far);
}
