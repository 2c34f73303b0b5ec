// One solve over the live contacts, by Jacobi sweeps or conjugate gradients.
#include "response.h"

/// Early rounds stop short, since the next detection changes their problem anyway.
enum {
    SWEEPS_PER_ROUND = 12,
    PRECISE_SWEEPS = 96,
    ROUGH_SWEEPS = 64,
    MOST_SWEEPS = 600,
    SWEEPS_PER_CHECK = 8
};

/// Sweeps after which a contact that is still violated is a sign of a squeeze.
enum { SQUEEZE_SWEEPS = 32 };

/// Few enough that pushes which contradict each other cannot lever a vertex far.
enum { RELAXING_SWEEPS = 4 };

/// In a knot, impacts that retire can come back for ever. So they stay longer as a leg goes on.
enum { ROUNDS_PER_PATIENCE = 5, MOST_PATIENCE = 64 };

#define FREEDOM_ARGUMENTS(r) \
    .freedoms = &(r)->topology->freedoms, .has_freedoms = (r)->topology->freedoms.storage.size > 0

static uint32_t block_count(const bk_responder *r) {
    return (r->zones.member_count + BK_BLOCK - 1) / BK_BLOCK;
}

/// The corners' sorter is done with its spare buffers, which are large enough for these.
#define CORNER_SLOTS(r) (&(r)->corners.sorter.spare_values)
#define IS_WORKING(r) CORNER_SLOTS(r) // Once the rows are written.
#define TURNS(r) (&(r)->corners.sorter.spare_keys)

#define MOVER_KEY_ARGUMENTS(r) \
    .keys = &(r)->corners.sorter.keys, .body_of = &(r)->topology->bodies.body_of, \
    .has_bodies = (r)->topology->bodies.count > 0

static void form_blocks(bk_resolution *job) {
    bk_responder *r = job->responder;
    bk_engine *engine = r->engine;
    const bk_sorter *sorter = &r->corners.sorter;
    const bk_buffer *corner_slots = CORNER_SLOTS(r);
    const uint32_t count = r->zones.member_count, movers = r->corners.count;
    BK_LAUNCH(engine, fill_words, 4 * count, .to = corner_slots, .word = BK_NONE);
    BK_LAUNCH(engine, count_slots, movers + 1, MOVER_KEY_ARGUMENTS(r), .starts = &r->corners.starts,
              .corners = &sorter->values, .corner_slots = corner_slots,
              .slot_starts = &r->solver.slot_starts, .mover_count = movers);
    bk_scan(engine, &r->solver.slot_starts, movers + 1);
    BK_LAUNCH(engine, colour_blocks, block_count(r), .corner_slots = corner_slots,
              .turns = TURNS(r), .row_of = &r->solver.row_of, .contact_count = count);
    BK_LAUNCH(engine, prepare_movers, movers, MOVER_KEY_ARGUMENTS(r), .starts = &r->corners.starts,
              .corners = &sorter->values, .contacts = &r->contacts.records,
              .zone_of = &r->zones.group_of, .inverse_masses = bk_pushed_masses(r->topology),
              .row_of = &r->solver.row_of, .slot_starts = &r->solver.slot_starts,
              .corner_slots = corner_slots, .movers = &r->solver.movers,
              .corner_weights = &r->solver.corner_weights, .couplings = &r->solver.couplings,
              .slots = &r->solver.slots, .slot_momenta = &r->solver.slot_momenta,
              .slot_spins = &r->solver.slot_spins, .spin_momenta = &r->solver.spin_momenta,
              .slot_blocks = &r->solver.slot_blocks, .mover_of = &r->solver.mover_of,
              .loads = &r->solver.loads, .has_loads = job->has_loads);
}

/// Writes the rows of the live contacts, with zero impulses.
static void prepare(bk_resolution *job, uint32_t problem) {
    bk_responder *r = job->responder;
    bk_engine *engine = r->engine;
    bk_form_zones(job, problem);
    const size_t vertices = r->topology->vertex_count;
    bk_clear(engine, &r->solver.corrections, 0, vertices * sizeof(bk_padded));
    if (r->topology->bodies.count) {
        bk_clear(engine, &r->solver.spins, 0, vertices * sizeof(bk_padded));
        bk_clear(engine, &r->solver.couplings, 0, vertices * sizeof(double));
        bk_clear(engine, &r->solver.mover_of, 0, vertices * sizeof(uint32_t));
    }
    form_blocks(job);
    bk_spread_body_corrections(r);
    bk_clear(engine, &r->solver.zone_progress, 0, r->zones.count * sizeof(bk_zone_progress));
    const uint32_t count = r->zones.member_count;
    BK_LAUNCH(engine, prepare_rows, count, .contacts = &r->contacts.records,
              .paths = &r->step->paths, .couplings = &r->solver.couplings,
              .zone_of = &r->zones.group_of, .motions = &r->motions, .row_of = &r->solver.row_of,
              .corner_slots = CORNER_SLOTS(r), .turns = TURNS(r), .zones = &r->solver.zone_progress,
              .slots = &r->solver.slots, .rows = &r->solver.rows, .details = &r->solver.details,
              .wanted = &r->legs.wanted, .states = &r->step->states,
              .impulses = &r->solver.impulses, .extrapolated = &r->solver.extrapolated,
              .format = job->format, .zone_starts = &r->zones.starts,
              .is_precise = job->is_precise || problem != BK_FOR_END, .problem = problem);
    if (r->topology->bodies.count)
        BK_LAUNCH(engine, prepare_body_rows, count, BK_BODY_ARGUMENTS(r),
                  .contacts = &r->contacts.records, .row_of = &r->solver.row_of,
                  .corner_slots = CORNER_SLOTS(r), .couplings = &r->solver.couplings,
                  .slots = &r->solver.slots, .rows = &r->solver.rows,
                  .details = &r->solver.details);
    if (job->options.solver != BK_SOLVER_CONJUGATE_GRADIENTS) return;
    bk_clear(engine, &r->solver.residuals, 0, count * sizeof(bk_padded));
    bk_clear(engine, &r->solver.directions, 0, count * sizeof(bk_padded));
}

/// Marks the zones that are done. Returns whether any zone is left.
static bool has_open_zone(bk_resolution *job, uint32_t problem, uint32_t sweep) {
    bk_responder *r = job->responder;
    // A long solve can be cancelled too.
    if (r->context->options.progress) bk_switch_stage(r->context, BK_STAGE_RESPONSE);
    bk_spread_body_corrections(r);
    BK_LAUNCH(r->engine, check_blocks, block_count(r), BK_SOLVER_ARGUMENTS(r),
              .zone_of = &r->zones.group_of, .checked_zones = &r->solver.zone_progress,
              .block_progress = &r->solver.block_progress, .terms = &r->terms,
              .counters = &r->step->counters, .scale = r->step->units.scale,
              .contact_count = r->zones.member_count, .is_first = sweep == 0);
    BK_LAUNCH(r->engine, check_zones, r->zones.count, .terms = &r->terms,
              .starts = &r->zones.starts, .zones = &r->solver.zone_progress,
              .counters = &r->step->counters, .sweep = sweep, .problem = problem,
              .rough_sweeps = (uint32_t)BK_MIN(job->solves * SWEEPS_PER_ROUND, ROUGH_SWEEPS),
              .is_later = job->has_swept);
    return r->zones.count && bk_read_counters(r->step)[BK_COUNTER_OPEN];
}

static void gather(bk_responder *r, const bk_buffer *impulses, bool takes_all) {
#define GATHER_ARGUMENTS \
    .movers = &r->solver.movers, .zones = &r->solver.zone_progress, .starts = &r->corners.starts, \
    .corners = &r->corners.sorter.values, .corner_weights = &r->solver.corner_weights, \
    .impulses = impulses, .corrections = &r->solver.corrections, FREEDOM_ARGUMENTS(r), \
    .details = &r->solver.details, .are_totals = impulses == &r->solver.impulses, \
    .takes_all = takes_all
    BK_LAUNCH(r->engine, gather_impulses, r->corners.count, GATHER_ARGUMENTS);
    if (r->topology->bodies.count == 0) return;
    BK_LAUNCH(r->engine, gather_torques, r->corners.count, GATHER_ARGUMENTS, BK_BODY_ARGUMENTS(r),
              .rows = &r->solver.rows, .spins = &r->solver.spins);
    bk_spread_body_corrections(r);
}

/// The rigid objects' spins are a second set of slots.
static int slot_sets(const bk_responder *r) {
    return r->topology->bodies.count ? 2 : 1;
}

#define SLOT_ARGUMENTS(r, set) \
    .movers = &(r)->solver.movers, .slot_starts = &(r)->solver.slot_starts, \
    .slots = (set) ? &(r)->solver.slot_spins : &(r)->solver.slots, \
    .corrections = (set) ? &(r)->solver.spins : &(r)->solver.corrections

static void load_slots(bk_responder *r) {
    for (int set = 0; set < slot_sets(r); set++)
        BK_LAUNCH(r->engine, load_slots, r->corners.count, SLOT_ARGUMENTS(r, set));
}

static void update_by_blocks(bk_responder *r, uint32_t sweep, bool follows_check) {
#define SWEEP_ARGUMENTS \
    BK_SOLVER_ARGUMENTS(r), .contact_count = r->zones.member_count, \
                            .block_progress = &r->solver.block_progress, \
                            .slots = &r->solver.slots, FREEDOM_ARGUMENTS(r), .sweep = sweep
    BK_LAUNCH(r->engine, sweep_blocks, block_count(r), SWEEP_ARGUMENTS,
              .follows_check = follows_check);
    if (r->topology->bodies.count)
        BK_LAUNCH(r->engine, sweep_body_rows, block_count(r), SWEEP_ARGUMENTS, BK_BODY_ARGUMENTS(r),
                  .slot_spins = &r->solver.slot_spins);
    for (int set = 0; set < slot_sets(r); set++)
        BK_LAUNCH(r->engine, merge_slots, r->corners.count, SLOT_ARGUMENTS(r, set),
                  .zones = &r->solver.zone_progress, .slot_blocks = &r->solver.slot_blocks,
                  .block_progress = &r->solver.block_progress,
                  .slot_momenta = set ? &r->solver.spin_momenta : &r->solver.slot_momenta,
                  .is_working = IS_WORKING(r), .follows_check = follows_check, .sweep = sweep);
}

#define CONJUGATE_ARGUMENTS(r) \
    BK_SOLVER_ARGUMENTS(r), .residuals = &(r)->solver.residuals, \
                            .directions = &(r)->solver.directions, .terms = &(r)->terms, \
                            .scale = (r)->step->units.scale
#define FACTOR_ARGUMENTS(r) \
    .terms = &(r)->terms, .starts = &(r)->zones.starts, .zones = &(r)->solver.zone_progress

static void update_by_conjugate_gradients(bk_responder *r) {
    bk_engine *engine = r->engine;
    const uint32_t count = r->zones.member_count;
    BK_LAUNCH(engine, find_residuals, count, CONJUGATE_ARGUMENTS(r));
    bk_sum_groups(r, &r->zones, BK_CONJUGATE_WIDTH);
    BK_LAUNCH(engine, find_direction_factors, r->zones.count, FACTOR_ARGUMENTS(r));
    BK_LAUNCH(engine, update_directions, count, CONJUGATE_ARGUMENTS(r));
    gather(r, &r->solver.directions, false);
    BK_LAUNCH(engine, find_curvatures, count, CONJUGATE_ARGUMENTS(r));
    bk_sum_groups(r, &r->zones, BK_CONJUGATE_WIDTH);
    BK_LAUNCH(engine, find_step_lengths, r->zones.count, FACTOR_ARGUMENTS(r));
    BK_LAUNCH(engine, take_steps, count, CONJUGATE_ARGUMENTS(r));
    gather(r, &r->solver.impulses, false);
}

static void load_warm_start(bk_responder *r) {
    BK_LAUNCH(r->engine, load_warm_start, r->zones.member_count, BK_SOLVER_ARGUMENTS(r),
              .warm_start = &r->warm_start.impulses, .warm_start_count = r->warm_start.count,
              .shift = bk_bit_width(r->topology->starts[BK_KINDS]));
    gather(r, &r->solver.impulses, false);
    BK_LAUNCH(r->engine, measure_warm_start, r->zones.member_count, CONJUGATE_ARGUMENTS(r));
    bk_sum_groups(r, &r->zones, BK_CONJUGATE_WIDTH);
    BK_LAUNCH(r->engine, find_step_lengths, r->zones.count, FACTOR_ARGUMENTS(r));
    BK_LAUNCH(r->engine, scale_warm_start, r->zones.member_count, BK_SOLVER_ARGUMENTS(r));
    gather(r, &r->solver.impulses, false);
}

/// A check costs about a sweep, so checks thin out once the easy zones are done.
static bool is_check(uint32_t sweep) {
    return sweep % (sweep < 2 * SWEEPS_PER_CHECK ? SWEEPS_PER_CHECK / 2 : SWEEPS_PER_CHECK) == 0;
}

typedef enum {
    HAS_ENDED,
    HAS_FOUND_SQUEEZE, ///< Its impulses are worthless.
    HAS_FOUND_LOADS,   ///< Its impulses stand, and the rest is to be solved with the new masses.
} solve_ending;

/// Sweeps until every zone is done, or `most` times. After 4, 8, 16 ... sweeps it looks for what
/// holds them up.
static solve_ending iterate(bk_resolution *job, uint32_t problem, uint32_t most) {
    bk_responder *r = job->responder;
    const bool is_warm = problem == BK_FOR_END && !job->has_swept && r->warm_start.count > 0;
    // Conjugate gradients wander where contacts contradict each other, and Jacobi does not. So
    // Jacobi ends a solve that they have not settled in as many sweeps.
    const uint32_t conjugate_sweeps =
        job->options.solver == BK_SOLVER_CONJUGATE_GRADIENTS ? most : 0;
    solve_ending ending = HAS_ENDED;
    uint32_t sweep = 0;
    for (bool has_current_slots = true; sweep < conjugate_sweeps + most; sweep++) {
        if (is_check(sweep) && !has_open_zone(job, problem, sweep)) break;
        if (is_check(sweep) && sweep > 0 && (sweep & (sweep - 1)) == 0) {
            if (problem == BK_FOR_END && sweep >= SQUEEZE_SWEEPS && bk_find_squeezes(job, true))
                ending = HAS_FOUND_SQUEEZE;
            else if (problem != BK_FOR_START && bk_find_heavy_loads(job, sweep))
                ending = HAS_FOUND_LOADS;
            if (ending != HAS_ENDED) break;
        }
        // The first check has measured the cold residuals, against which the zones settle.
        const bool loads_warm_start = sweep == 0 && is_warm;
        if (loads_warm_start || sweep < conjugate_sweeps) {
            if (loads_warm_start) load_warm_start(r);
            else update_by_conjugate_gradients(r);
            has_current_slots = false;
            continue;
        }
        if (!has_current_slots) load_slots(r);
        update_by_blocks(r, sweep, is_check(sweep) || !has_current_slots);
        has_current_slots = true;
    }
    job->result->counts[BK_COUNT_SWEEPS] += sweep;
    if (ending == HAS_FOUND_SQUEEZE) return ending;
    // Momentum lets rounding part the corrections from the impulses, which must account for them.
    gather(r, &r->solver.impulses, true);
    if (ending == HAS_ENDED && problem == BK_FOR_END &&
        bk_find_squeezes(job, sweep >= SQUEEZE_SWEEPS))
        return HAS_FOUND_SQUEEZE;
    return ending;
}

/// Solves for the ends or the motions, books the impulses and applies the corrections. Each repeat
/// has marked a vertex for good, so this ends.
static void solve(bk_resolution *job, uint32_t problem, uint32_t most) {
    bk_responder *r = job->responder;
    for (solve_ending ending = HAS_FOUND_SQUEEZE; ending != HAS_ENDED;) {
        prepare(job, problem);
        const bool has_loads = job->has_loads;
        ending = iterate(job, problem, most);
        if (ending == HAS_FOUND_SQUEEZE) continue;
        if (has_loads) bk_balance_lent_masses(job, problem);
        BK_LAUNCH(r->engine, book_impulses, r->zones.member_count, BK_SOLVER_ARGUMENTS(r),
                  .states = &r->step->states, .reported_zones = &r->reported_zones,
                  .patience = (uint32_t)BK_MIN(job->solves / ROUNDS_PER_PATIENCE, MOST_PATIENCE),
                  .ends_round = ending == HAS_ENDED);
        job->has_swept = true;
        bk_settle_bodies(job, problem, true);
        if (problem == BK_FOR_END)
            BK_LAUNCH(r->engine, correct_positions, r->corners.count, .movers = &r->solver.movers,
                      .corrections = &r->solver.corrections, .paths = &r->step->paths,
                      .states = &r->step->states, .format = job->format);
        else
            BK_LAUNCH(r->engine, correct_motions, r->corners.count, .movers = &r->solver.movers,
                      .corrections = &r->solver.corrections, .motions = &r->motions);
        bk_keep_angular_momentum(job, problem);
    }
}

void bk_relax_targets(bk_resolution *job) {
    bk_responder *r = job->responder;
    prepare(job, BK_FOR_START);
    iterate(job, BK_FOR_START, RELAXING_SWEEPS);
    BK_LAUNCH(r->engine, lower_targets, r->zones.member_count, BK_SOLVER_ARGUMENTS(r));
}

void bk_solve_positions(bk_resolution *job) {
    const uint64_t most = job->solves * SWEEPS_PER_ROUND + (job->is_precise ? PRECISE_SWEEPS : 0);
    // What lies close at the start is known in full, so that solve is worth finishing.
    solve(job, BK_FOR_END, job->solves == 0 ? MOST_SWEEPS : (uint32_t)BK_MIN(most, MOST_SWEEPS));
}

void bk_solve_velocities(bk_resolution *job) {
    bk_responder *r = job->responder;
    if (r->contacts.count == 0) return;
    BK_LAUNCH(r->engine, revive_contacts, r->contacts.count, .contacts = &r->contacts.records,
              .motions = &r->motions, .restitution = job->options.restitution);
    r->contacts.retired = 0;
    bk_reserve_round(job, 0);
    job->has_loads = false;
    solve(job, BK_FOR_MOTIONS, MOST_SWEEPS);
}
