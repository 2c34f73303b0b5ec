// A round of the fail-safe; kernels/respond/failsafe.h has the method.
#include "response.h"

/// For this many rounds a merged zone tries every mode again.
enum { PATIENT_ROUNDS = 64 };

static void reserve_motions(bk_responder *r, size_t members, size_t zones) {
    bk_grow(&r->workspace, &r->terms, members * BK_MOMENT_WIDTH * sizeof(double), 0);
    bk_grow(&r->workspace, &r->failsafe.motions, zones * sizeof(bk_affine_motion), 0);
}

void bk_reserve_failsafe(bk_responder *r) {
    const size_t count = r->topology->vertex_count;
    bk_reserve(&r->workspace, &r->failsafe.vertices, count * sizeof(bk_rigid_vertex));
    bk_reserve(&r->workspace, &r->failsafe.zones, count * sizeof(bk_rigid_zone));
    bk_groups_grow(r, &r->zones, count);
    if (r->engine->refused) reserve_motions(r, count, count / 2);
}

static void move_zones(bk_responder *r, bk_output_format format) {
    bk_engine *engine = r->engine;
    const bk_groups *zones = &r->zones;
    reserve_motions(r, zones->member_count, zones->count);
    BK_LAUNCH(engine, find_moments, zones->member_count, .order = &zones->sorter.values,
              .rigid_vertices = &r->failsafe.vertices, .rigid_zones = &r->failsafe.zones,
              .paths = &r->step->paths, .inverse_masses = &r->topology->inverse_masses,
              .terms = &r->terms, .scale = r->step->units.scale);
    bk_sum_groups(r, zones, BK_MOMENT_WIDTH);
    BK_LAUNCH(engine, fit_motions, zones->count, .terms = &r->terms, .starts = &zones->starts,
              .order = &zones->sorter.values, .rigid_zones = &r->failsafe.zones,
              .motions = &r->failsafe.motions, .scale = r->step->units.scale);
    BK_LAUNCH(engine, move_rigid_zones, zones->member_count, .order = &zones->sorter.values,
              .zone_of = &zones->group_of, .motions = &r->failsafe.motions,
              .rigid_zones = &r->failsafe.zones, .rigid_vertices = &r->failsafe.vertices,
              .paths = &r->step->paths, .states = &r->step->states, .format = format);
}

bool bk_failsafe_round(bk_resolution *job) {
    bk_responder *r = job->responder;
    bk_engine *engine = r->engine;
    const uint32_t count = r->topology->vertex_count;
    if (job->rigid_rounds == 0) {
        bk_reserve_failsafe(r);
        BK_LAUNCH(engine, separate_vertices, count, .parents = &r->parents);
        bk_join_bodies_in(r, &r->parents);
        BK_LAUNCH(engine, begin_failsafe, count, .parents = &r->parents, .paths = &r->step->paths,
                  .rigid_vertices = &r->failsafe.vertices);
    }
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    bk_clear(engine, &r->failsafe.zones, 0, count * sizeof(bk_rigid_zone));
    BK_LAUNCH(engine, merge_rigid_zones, r->detector->hits.count,
              .hits = &r->detector->hits.records, .paths = &r->step->paths,
              .rigid_vertices = &r->failsafe.vertices, .rigid_zones = &r->failsafe.zones,
              .states = &r->step->states, .parents = &r->parents,
              .reported_zones = &r->reported_zones, .tangles = &r->tangles,
              .has_pinch = job->has_pinch, .counters = &r->step->counters);
    const uint32_t found = bk_read_counters(r->step)[BK_COUNTER_OPEN];
    job->has_pinch |= found & BK_SOME_CRUSHED;
    if (!(found & ~(uint32_t)BK_SOME_CRUSHED)) return false;
    BK_LAUNCH(engine, relabel_rigid_zones, count, .rigid_vertices = &r->failsafe.vertices,
              .rigid_zones = &r->failsafe.zones, .states = &r->step->states, .parents = &r->parents,
              .keys = &r->zones.sorter.keys, .order = &r->zones.sorter.values,
              .vertex_count = count, .may_retry = job->rigid_rounds++ < PATIENT_ROUNDS);
    bk_find_groups(r, &r->zones, count, 0);
    move_zones(r, job->format);
    bk_fit_bodies_to(job, BK_FIT_ENDS);
    bk_settle_bodies(job, BK_FOR_END, false);
    return true;
}
