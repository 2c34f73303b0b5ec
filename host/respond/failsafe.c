// A round of the fail-safe; kernels/respond/failsafe.h has the method.
#include "response.h"

/// For this many rounds a merged zone tries every mode again.
enum { PATIENT_ROUNDS = 64 };

static void reserve_motions(bk_responder *r, size_t members, size_t zones) {
    bk_grow(&r->workspace, &r->rows, members * BK_MOMENT_WIDTH * sizeof(double), 0);
    bk_grow(&r->workspace, &r->zone_motions, zones * sizeof(bk_motion), 0);
}

void bk_reserve_failsafe(bk_responder *r) {
    const size_t count = r->topology->vertex_count;
    bk_reserve(&r->workspace, &r->members, count * sizeof(bk_member));
    bk_reserve(&r->workspace, &r->verdicts, count * sizeof(bk_verdict));
    bk_groups_grow(r, &r->zones, count);
    if (r->engine->refused) reserve_motions(r, count, count / 2);
}

static void move_zones(bk_responder *r, bk_limits limits) {
    bk_engine *engine = r->engine;
    const bk_groups *zones = &r->zones;
    reserve_motions(r, zones->member_count, zones->count);
    BK_LAUNCH(engine, member_moments, zones->member_count, .order = &zones->sorter.values,
              .members = &r->members, .verdicts = &r->verdicts, .paths = &r->step->paths,
              .inverse_masses = &r->topology->inverse_masses, .rows = &r->rows,
              .scale = r->step->units.scale);
    bk_sum_groups(r, zones, BK_MOMENT_WIDTH);
    BK_LAUNCH(engine, fit_motions, zones->count, .rows = &r->rows, .starts = &zones->starts,
              .order = &zones->sorter.values, .verdicts = &r->verdicts, .motions = &r->zone_motions,
              .scale = r->step->units.scale);
    BK_LAUNCH(engine, move_members, zones->member_count, .order = &zones->sorter.values,
              .zone_of = &zones->group_of, .motions = &r->zone_motions, .verdicts = &r->verdicts,
              .members = &r->members, .paths = &r->step->paths, .states = &r->step->states,
              .limits = limits);
}

bool bk_failsafe_round(bk_resolution *job) {
    bk_responder *r = job->responder;
    bk_engine *engine = r->engine;
    const uint32_t count = r->topology->vertex_count;
    if (job->rigid_rounds == 0) {
        bk_reserve_failsafe(r);
        BK_LAUNCH(engine, enlist_members, count, .paths = &r->step->paths, .members = &r->members);
        BK_LAUNCH(engine, separate_vertices, count, .parents = &r->parents);
    }
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    bk_clear(engine, &r->verdicts, 0, count * sizeof(bk_verdict));
    BK_LAUNCH(engine, judge_hits, r->detector->hits.count, .hits = &r->detector->hits.records,
              .paths = &r->step->paths, .members = &r->members, .verdicts = &r->verdicts,
              .states = &r->step->states, .parents = &r->parents, .history = &r->history,
              .tangles = &r->tangles, .counters = &r->step->counters);
    if (!bk_read_counters(r->step)[BK_COUNTER_OPEN]) return false;
    BK_LAUNCH(engine, relabel_members, count, .members = &r->members, .verdicts = &r->verdicts,
              .states = &r->step->states, .parents = &r->parents, .keys = &r->zones.sorter.keys,
              .order = &r->zones.sorter.values, .vertex_count = count,
              .may_retry = job->rigid_rounds++ < PATIENT_ROUNDS);
    bk_find_groups(r, &r->zones, count, 0);
    move_zones(r, job->limits);
    return true;
}
