// Rigid objects; kernels/respond/body_poses.h, body_rows.h and free_zones.h have the method. In a
// scene without any, these calls launch nothing.
#include "response.h"

void bk_fit_bodies_to(bk_resolution *job, uint32_t task) {
    bk_responder *r = job->responder;
    BK_LAUNCH(r->engine, fit_bodies, r->topology->bodies.count, BK_BODY_ARGUMENTS(r),
              .states = &r->step->states, .motions = &r->motions, .counters = &r->step->counters,
              .format = job->format, .task = task);
}

void bk_open_bodies(bk_resolution *job) {
    bk_responder *r = job->responder;
    const bk_bodies *bodies = &r->topology->bodies;
    if (bodies->count == 0) return;
    bk_reserve(&r->workspace, &r->body_poses, bodies->count * sizeof(bk_body_pose));
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    bk_fit_bodies_to(job, BK_FIT_STARTS);
    const uint32_t misfit = ~bk_read_counters(r->step)[BK_COUNTER_OPEN];
    const bk_body_shape *shapes = bk_stored(&bodies->shapes);
    if (misfit != BK_NONE)
        bk_fail(&r->engine->error, BK_ERROR_INPUT,
                "the rigid object %u starts out of shape: no translation and rotation of the "
                "scene's rest shape gives its start",
                shapes[misfit].object);
    bk_fit_bodies_to(job, BK_FIT_ENDS);
    bk_fit_bodies_to(job, BK_FIT_AIMS);
}

void bk_join_bodies_in(bk_responder *r, const bk_buffer *parents) {
    BK_LAUNCH(r->engine, join_bodies, r->topology->bodies.member_count, BK_BODY_ARGUMENTS(r),
              .parents = parents);
}

void bk_spread_body_corrections(bk_responder *r) {
    BK_LAUNCH(r->engine, follow_heads, r->topology->bodies.member_count, BK_BODY_ARGUMENTS(r),
              .corrections = &r->solver.corrections, .spins = &r->solver.spins,
              .couplings = &r->solver.couplings, .mover_of = &r->solver.mover_of);
}

void bk_settle_bodies(bk_resolution *job, uint32_t problem, bool corrects) {
    bk_responder *r = job->responder;
    BK_LAUNCH(r->engine, move_bodies, r->topology->bodies.count, BK_BODY_ARGUMENTS(r),
              .states = &r->step->states, .motions = &r->motions,
              .corrections = &r->solver.corrections, .spins = &r->solver.spins,
              .format = job->format, .problem = problem, .corrects = corrects);
}

/// Groups their vertices in `zones`. Returns false if there are none.
static bool find_free_zones(bk_responder *r, uint32_t problem) {
    bk_engine *engine = r->engine;
    const uint32_t count = r->topology->vertex_count;
    bk_buffer *marks = &r->contacts.notes;
    bk_clear(engine, marks, 0, count * sizeof(uint32_t));
    BK_LAUNCH(engine, mark_free_zones, r->contacts.count, .contacts = &r->contacts.records,
              .body_of = &r->topology->bodies.body_of, .reported_zones = &r->reported_zones,
              .marks = marks, .solved_count = r->zones.member_count, .problem = problem);
    bk_groups_grow(r, &r->zones, count);
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    BK_LAUNCH(engine, list_free_zones, count, .marks = marks, .reported_zones = &r->reported_zones,
              .keys = &r->zones.sorter.keys, .order = &r->zones.sorter.values,
              .counters = &r->step->counters, .vertex_count = count);
    if (!bk_read_counters(r->step)[BK_COUNTER_OPEN]) return false;
    bk_find_groups(r, &r->zones, count, 0);
    return true;
}

_Static_assert((int)BK_FREE_WIDTH <= (int)BK_MOMENT_WIDTH, "a budget counts the fail-safe's sums");
_Static_assert(sizeof(bk_zone_turn) <= BK_FREE_WIDTH * sizeof(double), "a fit replaces its sums");

void bk_keep_angular_momentum(bk_resolution *job, uint32_t problem) {
    bk_responder *r = job->responder;
    const bk_groups *zones = &r->zones;
    if (r->topology->bodies.count == 0 || !find_free_zones(r, problem)) return;
#define FREE_ZONE_ARGUMENTS \
    .keys = &zones->sorter.keys, .order = &zones->sorter.values, .zone_of = &zones->group_of, \
    .starts = &zones->starts, .inverse_masses = &r->topology->inverse_masses, \
    .wanted = &r->legs.wanted, .paths = &r->step->paths, .motions = &r->motions, \
    .states = &r->step->states, .terms = &r->terms, .format = job->format, .problem = problem
    bk_grow(&r->workspace, &r->terms, sizeof(double) * BK_FREE_WIDTH * zones->member_count, 0);
    BK_LAUNCH(r->engine, measure_free_zones, zones->member_count, FREE_ZONE_ARGUMENTS);
    bk_sum_groups(r, zones, BK_FREE_WIDTH);
    BK_LAUNCH(r->engine, fit_free_zones, zones->count, FREE_ZONE_ARGUMENTS);
    BK_LAUNCH(r->engine, turn_free_zones, zones->member_count, FREE_ZONE_ARGUMENTS);
    if (problem == BK_FOR_END) bk_fit_bodies_to(job, BK_FIT_ENDS);
}
