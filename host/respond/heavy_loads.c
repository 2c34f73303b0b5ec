// Light cloth under a heavy load; kernels/respond/heavy_loads.h has the method.
#include "response.h"

bool bk_find_heavy_loads(bk_resolution *job, uint32_t sweep) {
    bk_responder *r = job->responder;
    if (!r->mesh.has_heavy_vertices) return false;
    if (!job->has_loads)
        bk_clear(r->engine, &r->solver.loads, 0, r->topology->vertex_count * sizeof(uint32_t));
    uint32_t news, all_news = 0;
    do {
        bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
        BK_LAUNCH(r->engine, spread_loads, r->corners.count, BK_SOLVER_ARGUMENTS(r),
                  .movers = &r->solver.movers, .starts = &r->corners.starts,
                  .corners = &r->corners.sorter.values, .corner_weights = &r->solver.corner_weights,
                  .inverse_masses = bk_pushed_masses(r->topology), .loads = &r->solver.loads,
                  .sweep = sweep, .has_bodies = r->topology->bodies.count > 0,
                  .counters = &r->step->counters);
        all_news |= news = bk_read_counters(r->step)[BK_COUNTER_OPEN];
    } while (news);
    job->has_loads |= all_news & BK_MASS_HAS_GROWN;
    return all_news & BK_MASS_HAS_GROWN;
}

#define BALANCE_ARGUMENTS(r) \
    .movers = &(r)->solver.movers, .paths = &(r)->step->paths, .wanted = &(r)->legs.wanted, \
    .motions = &(r)->motions, .states = &(r)->step->states, .terms = &(r)->terms, \
    .scale = (r)->step->units.scale, .problem = problem

void bk_balance_lent_masses(bk_resolution *job, uint32_t problem) {
    bk_responder *r = job->responder;
    BK_LAUNCH(r->engine, find_balances, r->zones.member_count, BK_SOLVER_ARGUMENTS(r),
              BALANCE_ARGUMENTS(r), .inverse_masses = bk_pushed_masses(r->topology),
              .mover_of = &r->solver.mover_of, .couplings = &r->solver.couplings);
    bk_sum_groups(r, &r->zones, BK_BALANCE_WIDTH);
    // A further leg's energy is limited when it is judged.
    BK_LAUNCH(r->engine, restore_balances, r->corners.count, BALANCE_ARGUMENTS(r),
              .starts = &r->zones.starts, .corrections = &r->solver.corrections,
              .parents = &r->parents, .reported_zones = &r->reported_zones,
              .limits_energy = job->leg == 0 || problem == BK_FOR_MOTIONS);
    bk_spread_body_corrections(r);
}
