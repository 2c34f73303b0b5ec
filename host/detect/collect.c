// Collecting a search's hits. A crowd of them is counted before it is stored, so that one which is
// past its limit is refused in little memory.
#include "detector.h"

/// Hits are stored as they come up to the first number and the second for each primitive, or under
/// a budget up to a quarter of it, but at least the third.
enum { PLAIN_HITS = 1 << 21, PLAIN_HITS_EACH = 4, LEAST_PLAIN_HITS = 1 << 16 };

/// A hit's record, keys and rows.
enum { HIT_BYTES = 240 };

typedef struct {
    bk_hit_search wanted;
    size_t most_stored;
    bool may_be_collapsed, is_crowded;
    uint64_t solved;
} collection;

static size_t most_stored(const bk_detector *d) {
    size_t most = PLAIN_HITS + (size_t)PLAIN_HITS_EACH * d->topology->starts[BK_KINDS];
    if (d->engine->budget)
        most = BK_MIN(most, BK_MAX(d->engine->budget / 4 / sizeof(bk_hit), LEAST_PLAIN_HITS));
    return BK_MAX(most, d->hits.largest_crowd);
}

static bool precedes(const bk_hit *a, const bk_hit *b) {
    return a->time != b->time ? a->time < b->time
                              : bk_pair_key(a->pair, 32) < bk_pair_key(b->pair, 32);
}

/// Moves the earliest hit and the earliest that is not capped to the front; returns their count.
static uint32_t keep_first(bk_detector *d) {
    bk_hits *hits = &d->hits;
    const bk_hit *records = bk_download(d->engine, &hits->records, hits->count * sizeof *records);
    if (!records) return 0;
    const bk_hit *first = records, *sure = NULL;
    for (const bk_hit *hit = records; hit < records + hits->count; hit++) {
        if (precedes(hit, first)) first = hit;
        if (!hit->is_capped && (!sure || precedes(hit, sure))) sure = hit;
    }
    const bk_hit kept[2] = {*first, sure ? *sure : *first};
    const uint32_t count = sure && sure != first ? 2 : 1;
    bk_write(&d->workspace, &hits->records, kept, count * sizeof *kept);
    return count;
}

static void drop_hits(bk_detector *d, bool keeps_first) {
    bk_hits *hits = &d->hits;
    const uint32_t kept = keeps_first ? keep_first(d) : 0;
    hits->dropped += hits->count - kept;
    hits->count = kept;
    hits->vertex_face_count = BK_MIN(hits->vertex_face_count, kept);
    BK_LAUNCH(d->engine, fill_words, 1, .to = &d->step->counters, .offset = BK_COUNTER_HITS,
              .word = kept);
}

static bk_crowd collapsed_crowd(const collection *c) {
    return c->wanted.keeps_first ? BK_COLLAPSED_PAIRS_FOR_FIRST : BK_COLLAPSED_PAIRS;
}

static void check_solved(bk_detector *d, collection *c) {
    const bk_crowd crowd = collapsed_crowd(c);
    if (c->may_be_collapsed && c->solved > bk_limit_on(d->topology, crowd)) {
        if (bk_is_collapsed(d)) bk_check_crowd(d, crowd, c->solved);
        c->may_be_collapsed = false;
    }
    bk_check_crowd(d, BK_SOLVED_PAIRS, c->solved);
}

static void check_found(bk_detector *d, const collection *c) {
    const uint64_t total = (uint64_t)d->hits.dropped + d->hits.count;
    bk_check_crowd(d, c->wanted.is_for_contacts ? BK_CONTACTS : BK_COLLISIONS, total);
    if (!c->wanted.keeps_first) bk_check_machine(d->context, total, HIT_BYTES, "collisions");
}

static void take_candidates(const bk_search *s, uint32_t count) {
    bk_detector *d = s->detector;
    bk_hits *hits = &d->hits;
    collection *c = s->data;
    const bool is_edges = s->askers == BK_EDGES;
    const bk_narrow_phase phase = bk_narrow_phase_of(d);
    const bool skips_filter = c->wanted.kept && d->window.from == d->window.to;
    const uint32_t survivors = skips_filter ? count : bk_filter_candidates(&phase, count, is_edges);
    if (survivors == 0) return;
    c->solved += survivors;
    check_solved(d, c);

    bk_switch_stage(d->context, BK_STAGE_CCD);
    bk_hits_grow(&d->workspace, hits, survivors);
    if (c->wanted.solve) c->wanted.solve(c->wanted.data, d, survivors, is_edges);
    else bk_solve_survivors(&phase, survivors, is_edges);
    const uint32_t *counters = bk_read_counters(d->step);
    if (!bk_is_ok(d->engine)) return;
    hits->count = counters[BK_COUNTER_HITS];
    hits->capped_count = counters[BK_COUNTER_CAPPED];
    check_found(d, c);
    if (hits->dropped || hits->count > c->most_stored) drop_hits(d, c->wanted.keeps_first);
}

static void begin_search(bk_detector *d, collection *c) {
    bk_hits *hits = &d->hits;
    bk_clear_counters(d->step, 0, BK_COUNTER_COUNT);
    hits->count = hits->vertex_face_count = hits->capped_count = hits->dropped = 0;
    c->solved = 0;
}

static void search_kind(bk_detector *d, collection *c, int askers, int tree) {
    const bk_search search = {d,
                              askers,
                              tree,
                              .stride = c->wanted.stride,
                              .take = take_candidates,
                              .data = c,
                              .is_crowded = c->is_crowded};
    if (c->wanted.kept) bk_search_kept_pairs(c->wanted.kept, &search);
    else bk_run_search(&search);
}

static void search_both_kinds(bk_detector *d, collection *c) {
    begin_search(d, c);
    if (!c->wanted.skips_faces) search_kind(d, c, BK_VERTICES, BK_FACES);
    d->hits.vertex_face_count = d->hits.count;
    if (!c->wanted.skips_edges) search_kind(d, c, BK_EDGES, BK_EDGES);
    bk_switch_stage(d->context, BK_STAGE_CCD);
}

/// Queues both kinds of pair from the roots to their hits, and waits once. The solver runs only on
/// as many survivors as the records have room for and as need no check; `*room` is that number.
static const uint32_t *run_at_once(bk_detector *d, collection *c, uint32_t *room) {
    const size_t unchecked = BK_MIN(bk_limit_on(d->topology, collapsed_crowd(c)), c->most_stored);
    *room = (uint32_t)BK_MIN(d->hits.records.storage.size / sizeof(bk_hit), unchecked);
    const bk_narrow_phase phase = bk_narrow_phase_of(d);
    bk_switch_stage(d->context, BK_STAGE_PAIRS);
    begin_search(d, c);
    const bk_search faces = {d, BK_VERTICES, BK_FACES, .stride = c->wanted.stride},
                    edges = {d, BK_EDGES, BK_EDGES, .stride = c->wanted.stride};
    if (c->wanted.skips_faces) bk_descend_trees(&edges, NULL);
    else bk_descend_trees(&faces, c->wanted.skips_edges ? NULL : &edges);
    bk_queue_filter(&phase);
    bk_switch_stage(d->context, BK_STAGE_CCD);
    if (!c->wanted.solve) bk_queue_solver(&phase, *room);
    return bk_read_counters(d->step);
}

/// Returns false if the search is a crowd, which takes batches.
static bool search_at_once(bk_detector *d, collection *c) {
    bk_hits *hits = &d->hits;
    uint32_t room, counted[BK_COUNTER_COUNT];
    do memcpy(counted, run_at_once(d, c, &room), sizeof counted);
    while (bk_has_overflowed(d, counted) && bk_relieve_lists(d, counted));
    c->solved = counted[BK_COUNTER_SURVIVORS];
    c->is_crowded = bk_has_overflowed(d, counted) || c->solved > c->most_stored;
    if (c->is_crowded) return false;
    bk_judge_trees(d);
    check_solved(d, c);
    if (c->solved > room) bk_hits_grow(&d->workspace, hits, (uint32_t)c->solved);
    const bk_narrow_phase phase = bk_narrow_phase_of(d);
    if (c->wanted.solve) c->wanted.solve(c->wanted.data, d, (uint32_t)c->solved, false);
    if (c->wanted.solve ? c->solved > 0 : bk_finish_solver(&phase, room, counted))
        memcpy(counted, bk_read_counters(d->step), sizeof counted);
    hits->count = counted[BK_COUNTER_HITS];
    hits->vertex_face_count = counted[BK_COUNTER_VERTEX_FACE];
    hits->capped_count = counted[BK_COUNTER_CAPPED];
    check_found(d, c);
    return true;
}

void bk_find_hits(bk_detector *d, bk_hit_search search) {
    bk_hits *hits = &d->hits;
    collection c = {search, most_stored(d), .may_be_collapsed = true};
    if ((!search.solve || search.solves_both_kinds) && bk_can_descend(d) &&
        d->engine->on.has_doubles && search_at_once(d, &c))
        return;
    bk_renew_trees(d);
    search_both_kinds(d, &c);
    if (!hits->dropped || search.keeps_first || !bk_is_ok(d->engine)) return;
    if (search.make_room) search.make_room(search.data, hits->dropped);
    if (!bk_is_ok(d->engine)) return;
    bk_hits_grow(&d->workspace, hits, hits->dropped);
    hits->largest_crowd = hits->dropped + hits->dropped / 2;
    c.most_stored = SIZE_MAX;
    search_both_kinds(d, &c);
}
