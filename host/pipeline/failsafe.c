// A round of the fail-safe; kernels/failsafe.h has the method.
#include "response.h"

/// For this many rounds a merged zone tries every mode again.
enum { PATIENT_ROUNDS = 64 };

static void reserve_motions(bk_scene *scene, size_t members, size_t zones) {
    bk_response *r = &scene->response;
    bk_grow(&scene->workspace, &r->rows, members * BK_MOMENT_WIDTH * sizeof(double), 0);
    bk_grow(&scene->workspace, &r->zone_motions, zones * sizeof(bk_motion), 0);
}

void bk_reserve_failsafe(bk_scene *scene) {
    bk_response *r = &scene->response;
    const size_t count = scene->vertex_count;
    bk_reserve(&scene->workspace, &r->members, count * sizeof(bk_member));
    bk_reserve(&scene->workspace, &r->verdicts, count * sizeof(bk_verdict));
    bk_groups_grow(scene, &r->zones, count);
    if (scene->engine->refused) reserve_motions(scene, count, count / 2);
}

static void move_zones(bk_scene *scene, bk_limits limits) {
    bk_engine *engine = scene->engine;
    bk_response *r = &scene->response;
    const bk_groups *zones = &r->zones;
    reserve_motions(scene, zones->member_count, zones->count);
    BK_LAUNCH(engine, member_moments, zones->member_count, .order = &zones->sorter.values,
              .members = &r->members, .verdicts = &r->verdicts, .paths = &scene->paths,
              .inverse_masses = &scene->inverse_masses, .rows = &r->rows,
              .scale = scene->units.scale);
    bk_sum_groups(scene, zones, BK_MOMENT_WIDTH);
    BK_LAUNCH(engine, fit_motions, zones->count, .rows = &r->rows, .starts = &zones->starts,
              .order = &zones->sorter.values, .verdicts = &r->verdicts, .motions = &r->zone_motions,
              .scale = scene->units.scale);
    BK_LAUNCH(engine, move_members, zones->member_count, .order = &zones->sorter.values,
              .zone_of = &zones->group_of, .motions = &r->zone_motions, .verdicts = &r->verdicts,
              .members = &r->members, .paths = &scene->paths, .states = &scene->states,
              .limits = limits);
}

bool bk_failsafe_round(bk_resolution *job) {
    bk_scene *scene = job->scene;
    bk_engine *engine = scene->engine;
    bk_response *r = &scene->response;
    const uint32_t count = scene->vertex_count;
    if (job->rigid_rounds == 0) {
        bk_reserve_failsafe(scene);
        BK_LAUNCH(engine, enlist_members, count, .paths = &scene->paths, .members = &r->members);
        BK_LAUNCH(engine, separate_vertices, count, .parents = &r->parents);
    }
    bk_clear_counters(scene, BK_COUNTER_OPEN, 1);
    bk_clear(engine, &r->verdicts, 0, count * sizeof(bk_verdict));
    BK_LAUNCH(engine, judge_hits, scene->hits.count, .hits = &scene->hits.records,
              .paths = &scene->paths, .members = &r->members, .verdicts = &r->verdicts,
              .states = &scene->states, .parents = &r->parents, .history = &r->history,
              .tangles = &r->tangles, .counters = &scene->counters);
    if (!bk_read_counters(scene)[BK_COUNTER_OPEN]) return false;
    BK_LAUNCH(engine, relabel_members, count, .members = &r->members, .verdicts = &r->verdicts,
              .states = &scene->states, .parents = &r->parents, .keys = &r->zones.sorter.keys,
              .order = &r->zones.sorter.values, .vertex_count = count,
              .may_retry = job->rigid_rounds++ < PATIENT_ROUNDS);
    bk_find_groups(scene, &r->zones, count, 0);
    move_zones(scene, job->limits);
    return true;
}
