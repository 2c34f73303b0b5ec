// The legs after the first; kernels/respond/legs.h has the method.
#include "response.h"

enum { MOST_LEGS = 16 };

#define LEG_ARGUMENTS(r) \
    .paths = &(r)->step->paths, .wanted = &(r)->legs.wanted, .states = &(r)->step->states, \
    .gaps = &(r)->legs.gaps, .leg_starts = &(r)->legs.starts, \
    .reported_zones = &(r)->reported_zones, .marks = &(r)->legs.marks, \
    .counters = &(r)->step->counters

void bk_open_legs(bk_resolution *job) {
    bk_responder *r = job->responder;
    const uint32_t count = r->topology->vertex_count;
    bk_reserve(&r->workspace, &r->legs.wanted, count * sizeof(bk_path));
    bk_reserve(&r->workspace, &r->legs.last_ends, count * sizeof(bk_vec));
    bk_reserve(&r->workspace, &r->legs.gaps, count * sizeof(uint32_t));
    bk_reserve(&r->workspace, &r->legs.starts, count * sizeof(bk_leg_start));
    bk_reserve(&r->workspace, &r->legs.surveys, count * sizeof(bk_zone_survey));
    bk_reserve(&r->workspace, &r->legs.marks, count * sizeof(uint32_t));
    bk_reserve(&r->workspace, &r->reported_zones, count * sizeof(uint32_t));
    bk_reserve(&r->workspace, &r->parents, (count + 1) * sizeof(uint32_t));
    bk_clear(r->engine, &r->legs.gaps, 0, count * sizeof(uint32_t));
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    BK_LAUNCH(r->engine, keep_wanted, count, .paths = &r->step->paths, .wanted = &r->legs.wanted,
              .states = &r->step->states, .reported_zones = &r->reported_zones,
              .counters = &r->step->counters, .last_ends = &r->legs.last_ends,
              .has_last_ends = r->has_clean_end);
    bk_join_bodies_in(r, &r->reported_zones);
    const uint32_t found = bk_read_counters(r->step)[BK_COUNTER_OPEN];
    job->is_driven = found & BK_SOME_DRIVING;
    job->can_squeeze = found & (r->step->is_thick ? BK_SOME_PRESCRIBED : BK_SOME_DRIVING);
    job->starts_clean = r->has_clean_end && !(found & BK_SOME_NEW_START);
    r->has_clean_end = false;
}

/// Makes the present ends those of the result's last leg.
static void record_leg(bk_resolution *job, uint32_t leg) {
    bk_responder *r = job->responder;
    job->result->counts[BK_COUNT_LEGS] = leg + 1;
    if (!(job->options.flags & BK_RESOLVE_PATH)) return;
    const uint32_t count = r->topology->vertex_count;
    const size_t size = count * sizeof(bk_vec);
    bk_grow(&r->workspace, &r->legs.poses, (leg + 2) * size, leg ? (leg + 1) * size : 0);
    BK_LAUNCH(r->engine, record_pose, count, .paths = &r->step->paths, .wanted = &r->legs.wanted,
              .states = &r->step->states, .leaders = &r->topology->welds, .poses = &r->legs.poses,
              .pose = leg + 1, .vertex_count = count, .has_leaders = r->topology->leaders != NULL);
}

/// Aims the zones that might gain at their wanted ends. Returns false if there are none.
static bool begin_leg(bk_resolution *job) {
    bk_responder *r = job->responder;
    const uint32_t count = r->topology->vertex_count;
    const bk_buffer *surveys = &r->legs.surveys;
    bk_clear(r->engine, surveys, 0, count * sizeof(bk_zone_survey));
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    BK_LAUNCH(r->engine, end_leg, count, LEG_ARGUMENTS(r), .surveys = surveys,
              .wedge_starts = &r->mesh.wedge_starts, .wedges = &r->mesh.wedges,
              .scale = r->step->units.scale);
    BK_LAUNCH(r->engine, find_stale_contacts, r->contacts.count, LEG_ARGUMENTS(r),
              .surveys = surveys, .contacts = &r->contacts.records);
    BK_LAUNCH(r->engine, choose_zones, count, LEG_ARGUMENTS(r), .surveys = surveys);
    if (!bk_read_counters(r->step)[BK_COUNTER_OPEN]) return false;
    BK_LAUNCH(r->engine, begin_leg, count, LEG_ARGUMENTS(r), .surveys = surveys,
              .spacings = &r->topology->spacings);
    bk_join_bodies_in(r, &r->reported_zones);
    bk_fit_bodies_to(job, BK_FIT_POSES);
    r->contacts.retired = r->contacts.count;
    job->leg++;
    job->keeps_pairs = r->kept.follows_step = true;
    if (job->options.flags & BK_RESOLVE_RELEASE) bk_find_tangles(job);
    return true;
}

static void sum_gains(bk_responder *r) {
    const bk_groups *zones = &r->zones;
    BK_LAUNCH(r->engine, measure_gains, zones->member_count, LEG_ARGUMENTS(r),
              .wedge_starts = &r->mesh.wedge_starts, .wedges = &r->mesh.wedges,
              .order = &zones->sorter.values, .inverse_masses = &r->topology->inverse_masses,
              .terms = &r->terms, .scale = r->step->units.scale);
    bk_sum_groups(r, zones, BK_GAIN_WIDTH);
}

static void mark_zones_without_gain(bk_responder *r) {
    bk_engine *engine = r->engine;
    bk_groups *zones = &r->zones;
    const uint32_t count = r->topology->vertex_count;
    bk_groups_grow(r, zones, count);
    BK_LAUNCH(engine, separate_vertices, count, .parents = &r->parents);
    BK_LAUNCH(engine, join_zones, count, LEG_ARGUMENTS(r), .parents = &r->parents);
    BK_LAUNCH(engine, list_zone_vertices, count, .states = &r->step->states, .parents = &r->parents,
              .keys = &zones->sorter.keys, .order = &zones->sorter.values, .vertex_count = count);
    bk_find_groups(r, zones, count, 0);
    bk_grow(&r->workspace, &r->terms, sizeof(double) * BK_GAIN_WIDTH * zones->member_count, 0);
    sum_gains(r);
    bk_clear(engine, &r->legs.marks, 0, count * sizeof(uint32_t));
    BK_LAUNCH(engine, judge_zones, zones->count, .terms = &r->terms, .starts = &zones->starts,
              .keys = &zones->sorter.keys, .leg_starts = &r->legs.starts, .marks = &r->legs.marks);
}

/// Whether the detector has hits that the certificate does not allow.
static bool has_forbidden_hits(bk_responder *r, bool marks_zones) {
    if (r->detector->hits.count == 0) return false;
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    BK_LAUNCH(r->engine, find_forbidden_hits, r->detector->hits.count, LEG_ARGUMENTS(r),
              .hits = &r->detector->hits.records, .tangles = &r->tangles, .parents = &r->parents,
              .marks_zones = marks_zones);
    return bk_read_counters(r->step)[BK_COUNTER_OPEN];
}

/// Returns the BK_SOME_ bits.
static uint32_t undo_zones(bk_resolution *job, bool shortens) {
    bk_responder *r = job->responder;
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    BK_LAUNCH(r->engine, undo_zones, r->topology->vertex_count, LEG_ARGUMENTS(r),
              .parents = &r->parents, .format = job->format, .shortens = shortens);
    return bk_read_counters(r->step)[BK_COUNTER_OPEN];
}

static bool gains_as_a_whole(bk_responder *r) {
    bk_clear(r->engine, &r->zones.group_of, 0, r->zones.member_count * sizeof(uint32_t));
    sum_gains(r);
    BK_LAUNCH(r->engine, judge_step, 1, .terms = &r->terms, .counters = &r->step->counters,
              .count = r->zones.member_count);
    return bk_read_counters(r->step)[BK_COUNTER_OPEN];
}

/// Whether the straight move from the caller's start to the present ends passes the certificate.
static bool is_straight_move_clean(bk_resolution *job, bool marks_zones) {
    bk_responder *r = job->responder;
    const uint32_t count = r->topology->vertex_count;
    bk_buffer *saved = &r->solver.corrections;
    bk_reserve(&r->workspace, saved, count * sizeof(bk_padded));
    // If it was clean before this leg, only what the leg moves needs a look, unless a pinch must be
    // listed anew.
    const bool takes_all = job->result->counts[BK_COUNT_LEGS] > 1 || job->has_pinch;
    BK_LAUNCH(r->engine, straighten_paths, count, LEG_ARGUMENTS(r), .saved = saved,
              .takes_all = takes_all);
    r->kept.follows_step = false;
    // After several legs the straight move is seldom clean, and a sample of its pairs shows that.
    bool is_clean = true;
    if (!marks_zones && !job->keeps_pairs) {
        bk_sample_impacts(job);
        is_clean = !has_forbidden_hits(r, false);
        job->result->counts[BK_COUNT_ROUNDS] += !is_clean;
    }
    if (is_clean) {
        bk_find_impacts(job);
        is_clean = !has_forbidden_hits(r, marks_zones);
    }
    r->kept.follows_step = !is_clean;
    if (!is_clean) BK_LAUNCH(r->engine, restore_leg, count, LEG_ARGUMENTS(r), .saved = saved);
    return is_clean;
}

/// Whether the leg passes the certificate as it is now. If not, the zones at fault are marked.
static bool is_leg_clean(bk_resolution *job) {
    bk_change_vertex_states(job->responder->step, BK_IS_PINCHED, 0);
    bk_activate_leg(job);
    bk_find_impacts(job);
    return !has_forbidden_hits(job->responder, true);
}

static void mark_all_zones(bk_responder *r) {
    BK_LAUNCH(r->engine, fill_words, r->topology->vertex_count, .to = &r->legs.marks,
              .word = bk_word_of_share(0));
}

/// Solves a further leg, and undoes it for the zones that do not gain. What is kept may run into
/// those, and is then undone too. Returns how many legs the result has with what is left of this
/// one, or 0 if that is nothing.
static uint32_t solve_and_judge(bk_resolution *job) {
    bk_responder *r = job->responder;
    const uint32_t legs = (uint32_t)job->result->counts[BK_COUNT_LEGS];
    const bk_leg_ending ending = bk_solve_leg(job);
    mark_zones_without_gain(r);
    if (ending == BK_LEG_GAVE_UP) has_forbidden_hits(r, true);
    uint32_t outcome = undo_zones(job, true);
    // Part of the way along a straight move, a rigid object that turns is out of shape.
    if (outcome & BK_SOME_UNDONE) bk_fit_bodies_to(job, BK_FIT_ENDS);
    const bool is_certified = ending == BK_LEG_CERTIFIED && !(outcome & BK_SOME_UNDONE);
    for (bool is_first = true; outcome & BK_SOME_KEPT;
         is_first = false, outcome = undo_zones(job, false)) {
        // A small gain is not worth a leg to the caller, but can be had if the straight move stays
        // clean.
        if (legs == 1 && !gains_as_a_whole(r)) {
            if (is_straight_move_clean(job, true)) return 1;
        } else if (!(outcome & BK_SOME_GAINED)) {
            mark_all_zones(r);
        } else if ((is_first && is_certified) || is_leg_clean(job)) {
            return legs + 1;
        }
    }
    // The vertices beside the zones must forget the leg too.
    mark_all_zones(r);
    undo_zones(job, false);
    return 0;
}

static bool add_leg(bk_resolution *job) {
    bk_responder *r = job->responder;
    const uint32_t legs = solve_and_judge(job);
    BK_LAUNCH(r->engine, replace_contacts, r->contacts.count, LEG_ARGUMENTS(r),
              .contacts = &r->contacts.records, .parents = &r->parents, .leg = job->leg);
    if (legs) record_leg(job, legs - 1);
    return legs;
}

void bk_add_legs(bk_resolution *job) {
    bk_responder *r = job->responder;
    record_leg(job, 0);
    const bool has_moved = r->contacts.count > 0 || job->rigid_rounds > 0;
    if (!has_moved || (job->options.flags & BK_RESOLVE_STRAIGHT) ||
        job->solves >= job->options.rounds)
        return;
    bool has_gained = false;
    while (job->leg + 1 < MOST_LEGS && begin_leg(job) && add_leg(job)) has_gained = true;
    if (job->result->counts[BK_COUNT_LEGS] > 1 && is_straight_move_clean(job, false))
        record_leg(job, 0);
    job->keeps_pairs = true;
    if (has_gained && r->step->is_thick) bk_measure_gaps(job);
}
