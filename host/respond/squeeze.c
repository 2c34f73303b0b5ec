// Cloth that is caught between obstacles; kernels/respond/squeeze.h has the method.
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
              .troubled_zones = &r->solver.zone_progress, .counts_violations = counts_violations);
    if (!take_mark(r)) return false;
    // The rows have their places by now, so that buffer is free.
    const bk_buffer *bears = &r->solver.row_of;
    BK_LAUNCH(r->engine, find_bearing_rows, r->zones.member_count, BK_SOLVER_ARGUMENTS(r),
              .paths = &r->step->paths, .spacings = &r->topology->spacings, .bears = bears);
    for (uint32_t pass = 0; pass < MOST_LAYERS; pass++) {
        BK_LAUNCH(r->engine, spread_pressure, movers, SQUEEZE_ARGUMENTS(r), .bears = bears,
                  .pass = pass);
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
