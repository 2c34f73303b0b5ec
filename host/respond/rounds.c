// One leg: rounds of detection and solving, until a detection certifies the stored numbers.
#include "response.h"

enum {
    SAMPLE_STRIDE = 16,   ///< A sample of impacts is sought from every so many leaves.
    REFINEMENTS = 8,      ///< Solves for pairs that end too close.
    STALLED_ROUNDS = 48,  ///< Without a new least count of hits: the solver is getting nowhere.
    DIVERGING_ROUNDS = 8, ///< Without a new least count: enough to stop a diverging solver.
    DIVERGENCE = 4,       ///< It diverges if the count has grown to this many times its least,
    FEW_HITS = 16,        ///< plus this many, by which a small count varies anyway.
};

static void measure(void *data, bk_detector *d, uint32_t count, bool is_edges) {
    const bk_resolution *job = data;
    const bk_responder *r = job->responder;
    BK_LAUNCH(r->engine, measure_pairs, count, .inverse_masses = bk_pushed_masses(r->topology),
              BK_SOLVE_ARGUMENTS(d, is_edges), .wedge_starts = &r->mesh.wedge_starts,
              .wedges = &r->mesh.wedges, .wanted = &r->legs.wanted, .states = &r->step->states,
              .gaps = &r->legs.gaps, .kept = &r->kept.pairs[is_edges], .marks = &r->kept.marks,
              .first_kept = job->keeps_pairs ? r->kept.batch : BK_NONE, .lists = job->listed,
              .is_mixed = bk_is_on_device(r->engine) && r->engine->on.has_doubles);
}

static void make_room(void *job, size_t count) {
    bk_reserve_round(job, count);
}

/// If it `follows_round`, only active vertices have moved since the last search.
static void search(bk_resolution *job, bk_window window, bool follows_round) {
    bk_responder *r = job->responder;
    r->context->clocks.round = (uint32_t)++job->result->counts[BK_COUNT_ROUNDS];
    // A primitive that tapers could have its thickness from one corner, and stray at another.
    const bool is_kept = job->keeps_pairs && !r->mesh.has_tapers &&
                         bk_update_kept_pairs(r->detector, &r->kept, window);
    job->keeps_pairs = is_kept;
    if (!is_kept && follows_round) bk_refit_active(r->detector, window);
    else if (!is_kept) bk_refit_trees(r->detector, window);
    bk_find_hits(r->detector,
                 (bk_hit_search){.solve = window.from == window.to ? measure : NULL,
                                 .make_room = job->rigid_rounds && !job->leg ? NULL : make_room,
                                 .data = job,
                                 .kept = is_kept ? &r->kept : NULL,
                                 .solves_both_kinds = true,
                                 .is_for_contacts = true});
    bk_switch_stage(r->context, BK_STAGE_RESPONSE);
}

/// Finds the pairs that are close at the start or the end of the leg.
static void measure_at(bk_resolution *job, double time, uint32_t listed) {
    job->listed = listed;
    search(job,
           (bk_window){time, time, listed == BK_LIST_CLOSE ? BK_PROXIMITY_REACH : 1 / BK_FULL_GAP},
           false);
}

void bk_find_impacts(bk_resolution *job) {
    search(job, (bk_window){0, 1, 0}, false);
}

void bk_sample_impacts(bk_resolution *job) {
    bk_responder *r = job->responder;
    bk_refit_trees(r->detector, (bk_window){0, 1, 0});
    bk_find_hits(r->detector, (bk_hit_search){.stride = SAMPLE_STRIDE, .is_for_contacts = true});
    bk_switch_stage(r->context, BK_STAGE_RESPONSE);
}

static void activate(bk_resolution *job, bool takes_all, bool forgets_gaps) {
    bk_responder *r = job->responder;
    const uint32_t count = r->topology->vertex_count;
    if (takes_all) bk_change_vertex_states(r->step, 0, BK_IS_ACTIVE);
    else
        BK_LAUNCH(r->engine, activate_moving, count, .paths = &r->step->paths,
                  .states = &r->step->states, .gaps = &r->legs.gaps, .forgets = forgets_gaps);
    if (takes_all && forgets_gaps) bk_clear(r->engine, &r->legs.gaps, 0, count * sizeof(uint32_t));
}

/// A measure of just these gives what one of the whole leg would. None is active before.
static void activate_unmeasured(bk_resolution *job) {
    bk_responder *r = job->responder;
    for (int is_edges = 0; is_edges < 2; is_edges++)
        BK_LAUNCH(r->engine, activate_unmeasured, r->kept.counts[is_edges],
                  .kept = &r->kept.pairs[is_edges], .paths = &r->step->paths,
                  .states = &r->step->states, .gaps = &r->legs.gaps, .is_first_leg = job->leg == 0);
}

void bk_activate_leg(bk_resolution *job) {
    activate(job, job->leg == 0, false);
}

void bk_measure_gaps(bk_resolution *job) {
    bk_responder *r = job->responder;
    BK_LAUNCH(r->engine, activate_in_contact, r->topology->vertex_count, .states = &r->step->states,
              .gaps = &r->legs.gaps);
    measure_at(job, 1, BK_LIST_NONE);
}

/// Meets the contacts that are known beforehand: pairs that start close, and tethers. Returns false
/// if the step can have none.
static bool solve_known_contacts(bk_resolution *job) {
    bk_responder *r = job->responder;
    if (!r->step->is_thick && !job->options.attachment_count && job->options.strain_limit == 0)
        return false;
    if (r->step->is_thick) measure_at(job, 0, BK_LIST_CLOSE);
    const bool has_close_pairs = r->step->is_thick && bk_add_hits(job, BK_NEAR_AT_START, true);
    if (has_close_pairs && bk_read_counters(r->step)[BK_COUNTER_PUSHES]) bk_relax_targets(job);
    if (bk_add_tethers(job) || has_close_pairs) bk_solve_positions(job);
    return true;
}

typedef struct {
    uint32_t least_hits, rounds_since_least, refinements;
    bool is_first;           ///< No impact has been answered yet.
    bool has_close_contacts; ///< All pairs that end close have had theirs.
    bool has_gaps;           ///< Nothing has moved since they were measured.
} round_progress;

static bool has_rounds_left(const bk_resolution *job, const round_progress *so_far) {
    return job->solves < job->options.rounds && so_far->rounds_since_least < STALLED_ROUNDS;
}

/// Answers the detector's impacts. Returns false if none called for it.
static bool answer_impacts(bk_resolution *job, round_progress *so_far) {
    bk_responder *r = job->responder;
    const uint32_t hits = r->detector->hits.count;
    const bool is_first = so_far->is_first;
    so_far->is_first = false;
    bk_change_vertex_states(r->step, BK_IS_ACTIVE | BK_IS_PINCHED, 0);
    if (hits == 0) return false;
    if (!has_rounds_left(job, so_far)) return bk_failsafe_round(job);
    if (!bk_add_hits(job, BK_IMPACT, is_first)) return false;
    so_far->rounds_since_least = hits < so_far->least_hits ? 0 : so_far->rounds_since_least + 1;
    // Contacts that contradict each other fling vertices further in each round.
    if (so_far->rounds_since_least >= DIVERGING_ROUNDS &&
        hits > DIVERGENCE * (so_far->least_hits + FEW_HITS))
        so_far->rounds_since_least = STALLED_ROUNDS;
    so_far->least_hits = BK_MIN(so_far->least_hits, hits);
    job->solves++;
    bk_solve_positions(job);
    return true;
}

static bool has_unsettled_contacts(bk_responder *r) {
    bk_clear_counters(r->step, BK_COUNTER_PUSHES, 1);
    BK_LAUNCH(r->engine, find_unsettled, r->contacts.count, .contacts = &r->contacts.records,
              .paths = &r->step->paths, .counters = &r->step->counters);
    return r->contacts.count && bk_read_counters(r->step)[BK_COUNTER_PUSHES];
}

/// Once nothing collides, every pair is on its right side at the end, and can be measured there.
/// Returns whether any was too close or not yet solved precisely, and has been answered.
static bool refine(bk_resolution *job, round_progress *so_far) {
    bk_responder *r = job->responder;
    if (r->step->is_thick) {
        if (so_far->has_close_contacts && job->keeps_pairs) activate_unmeasured(job);
        else activate(job, job->leg == 0, true);
        measure_at(job, 1, so_far->has_close_contacts ? BK_LIST_SHORT : BK_LIST_CLOSE);
    }
    if (so_far->refinements >= REFINEMENTS || !has_rounds_left(job, so_far)) return false;
    const bool has_short_pairs = r->step->is_thick && bk_read_counters(r->step)[BK_COUNTER_OPEN] &&
                                 bk_add_hits(job, BK_NEAR_AT_END, !so_far->has_close_contacts);
    if (!has_short_pairs && !has_unsettled_contacts(r)) return false;
    *so_far = (round_progress){.least_hits = UINT32_MAX,
                               .refinements = so_far->refinements + 1,
                               .has_close_contacts = so_far->has_close_contacts || has_short_pairs};
    job->solves++;
    bk_change_vertex_states(r->step, BK_IS_ACTIVE | BK_IS_UNMEASURED, 0);
    bk_solve_positions(job);
    return true;
}

bk_leg_ending bk_solve_leg(bk_resolution *job) {
    bk_responder *r = job->responder;
    job->solves = 0;
    job->has_supports = job->has_swept = false;
    if (solve_known_contacts(job) || job->leg > 0) {
        bk_activate_leg(job);
        bk_find_impacts(job);
    }
    round_progress so_far = {.least_hits = UINT32_MAX, .is_first = true};
    // After a response, only pairs with a vertex that moved or was hit are looked at.
    for (bool sees_all = true; bk_is_ok(r->engine); search(job, (bk_window){0, 1, 0}, !sees_all)) {
        if (job->leg > 0 && !has_rounds_left(job, &so_far)) return BK_LEG_GAVE_UP;
        bool has_moved = answer_impacts(job, &so_far);
        if (!has_moved && job->is_precise && !so_far.has_gaps) has_moved = refine(job, &so_far);
        so_far.has_gaps = !has_moved;
        if (!has_moved && sees_all) break;
        // Part of a further leg may yet be undone, so it is certified after that.
        if (!has_moved && job->leg > 0) return BK_LEG_SOLVED;
        sees_all = !has_moved;
        if (sees_all) bk_activate_leg(job);
    }
    return BK_LEG_CERTIFIED;
}
