// Cloth that is pressed from both sides; kernels/respond/squeeze.h and heavy_loads.h have the
// methods.
#include "response.h"

/// Pressure is followed through at most MOST_LAYERS. After every LAYERS_PER_WAIT, the host reads
/// whether it still spreads.
enum { MOST_LAYERS = 64, LAYERS_PER_WAIT = 2 };

#define SQUEEZE_ARGUMENTS(r) \
    BK_SOLVER_ARGUMENTS(r), .movers = &(r)->solver.movers, .starts = &(r)->corners.starts, \
                            .corners = &(r)->corners.sorter.values, \
                            .corner_weights = &(r)->solver.corner_weights, \
                            .paths = &(r)->step->paths, .pressures = &(r)->solver.pressures, \
                            .mover_of = &(r)->solver.mover_of, .counters = &(r)->step->counters

/// What kernels have marked in BK_COUNTER_OPEN, which is then cleared.
static uint32_t take_mark(bk_responder *r) {
    const uint32_t mark = bk_read_counters(r->step)[BK_COUNTER_OPEN];
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    return mark;
}

bool bk_find_squeezes(bk_resolution *job, bool counts_violations) {
    bk_responder *r = job->responder;
    if (!job->can_squeeze) return false;
    const uint32_t movers = r->corners.count;
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    BK_LAUNCH(r->engine, suspect_squeezes, movers, .movers = &r->solver.movers,
              .zones = &r->solver.zone_progress, .paths = &r->step->paths,
              .wanted = &r->legs.wanted, .corrections = &r->solver.corrections,
              .spacings = &r->topology->spacings, .counters = &r->step->counters,
              .counts_violations = counts_violations);
    if (!take_mark(r)) return false;
    BK_LAUNCH(r->engine, find_pressures, movers, SQUEEZE_ARGUMENTS(r),
              .spacings = &r->topology->spacings, .states = &r->step->states,
              .pinched_zones = &r->solver.zone_progress, .counts_violations = counts_violations);
    if (!take_mark(r)) return false;
    for (uint32_t pass = 0; pass < MOST_LAYERS; pass++) {
        BK_LAUNCH(r->engine, spread_pressure, movers, SQUEEZE_ARGUMENTS(r),
                  .spacings = &r->topology->spacings, .pass = pass);
        if ((pass + 1) % LAYERS_PER_WAIT == 0 && !take_mark(r)) break;
    }
    BK_LAUNCH(r->engine, mark_squeezed, movers, .zones = &r->solver.zone_progress,
              .movers = &r->solver.movers, .pressures = &r->solver.pressures,
              .wedge_starts = &r->mesh.wedge_starts, .wedges = &r->mesh.wedges,
              .contacts = &r->contacts.records, .paths = &r->step->paths,
              .states = &r->step->states, .counters = &r->step->counters);
    const uint32_t found = take_mark(r);
    if (!found) return false;
    job->has_pinch |= found & BK_SOME_CRUSHED;
    BK_LAUNCH(r->engine, release_crushed, r->zones.member_count, .contacts = &r->contacts.records,
              .states = &r->step->states);
    return true;
}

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
                  .inverse_masses = &r->topology->inverse_masses, .loads = &r->solver.loads,
                  .sweep = sweep, .counters = &r->step->counters);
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
              BALANCE_ARGUMENTS(r), .inverse_masses = &r->topology->inverse_masses,
              .mover_of = &r->solver.mover_of, .couplings = &r->solver.couplings);
    bk_sum_groups(r, &r->zones, BK_BALANCE_WIDTH);
    // A further leg's energy is limited when it is judged.
    BK_LAUNCH(r->engine, restore_balances, r->corners.count, BALANCE_ARGUMENTS(r),
              .starts = &r->zones.starts, .corrections = &r->solver.corrections,
              .parents = &r->parents, .reported_zones = &r->reported_zones,
              .limits_energy = job->leg == 0 || problem == BK_FOR_MOTIONS);
}
