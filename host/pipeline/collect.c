// Collecting a search's hits. A crowd of them is counted before it is stored, so that one which is
// past its limit is refused in little memory.
#include "scene.h"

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

static size_t most_stored(const bk_scene *scene) {
    size_t most = PLAIN_HITS + (size_t)PLAIN_HITS_EACH * scene->starts[BK_KINDS];
    if (scene->engine->budget)
        most = BK_MIN(most, BK_MAX(scene->engine->budget / 4 / sizeof(bk_hit), LEAST_PLAIN_HITS));
    return BK_MAX(most, scene->hits.largest_crowd);
}

static bool precedes(const bk_hit *a, const bk_hit *b) {
    return a->time != b->time ? a->time < b->time
                              : bk_pair_key(a->pair, 32) < bk_pair_key(b->pair, 32);
}

/// Moves the earliest hit and the earliest that is not capped to the front; returns their count.
static uint32_t keep_first(bk_scene *scene) {
    bk_hits *hits = &scene->hits;
    const bk_hit *records =
        bk_download(scene->engine, &hits->records, hits->count * sizeof *records);
    if (!records) return 0;
    const bk_hit *first = records, *sure = NULL;
    for (const bk_hit *hit = records; hit < records + hits->count; hit++) {
        if (precedes(hit, first)) first = hit;
        if (!hit->is_capped && (!sure || precedes(hit, sure))) sure = hit;
    }
    const bk_hit kept[2] = {*first, sure ? *sure : *first};
    const uint32_t count = sure && sure != first ? 2 : 1;
    bk_write(&scene->workspace, &hits->records, kept, count * sizeof *kept);
    return count;
}

static void drop_hits(bk_scene *scene, bool keeps_first) {
    bk_hits *hits = &scene->hits;
    const uint32_t kept = keeps_first ? keep_first(scene) : 0;
    hits->dropped += hits->count - kept;
    hits->count = kept;
    hits->vertex_face_count = BK_MIN(hits->vertex_face_count, kept);
    BK_LAUNCH(scene->engine, fill_words, 1, .to = &scene->counters, .offset = BK_COUNTER_HITS,
              .word = kept);
}

static bk_crowd collapsed_crowd(const collection *c) {
    return c->wanted.keeps_first ? BK_COLLAPSED_PAIRS_FOR_FIRST : BK_COLLAPSED_PAIRS;
}

static void check_solved(bk_scene *scene, collection *c) {
    const bk_crowd crowd = collapsed_crowd(c);
    if (c->may_be_collapsed && c->solved > bk_limit_on(scene, crowd)) {
        if (bk_is_collapsed(scene)) bk_check_crowd(scene, crowd, c->solved);
        c->may_be_collapsed = false;
    }
    bk_check_crowd(scene, BK_SOLVED_PAIRS, c->solved);
}

static void check_found(bk_scene *scene, const collection *c) {
    const uint64_t total = (uint64_t)scene->hits.dropped + scene->hits.count;
    bk_check_crowd(scene, c->wanted.is_for_contacts ? BK_CONTACTS : BK_COLLISIONS, total);
    if (!c->wanted.keeps_first) bk_check_machine(scene, total, HIT_BYTES, "collisions");
}

static void take_candidates(const bk_search *s, uint32_t count) {
    bk_scene *scene = s->scene;
    bk_hits *hits = &scene->hits;
    collection *c = s->data;
    const bool is_edges = s->askers == BK_EDGES;
    const bk_narrow_phase phase = bk_narrow_phase_of(scene);
    const uint32_t survivors = bk_filter_candidates(&phase, count, is_edges);
    if (survivors == 0) return;
    c->solved += survivors;
    check_solved(scene, c);

    bk_switch_stage(scene, BK_STAGE_CCD);
    bk_hits_grow(&scene->workspace, hits, survivors);
    if (c->wanted.solve) c->wanted.solve(c->wanted.data, scene, survivors, is_edges);
    else bk_solve_survivors(&phase, survivors, is_edges);
    const uint32_t *counters = bk_read_counters(scene);
    if (!bk_is_ok(scene->engine)) return;
    hits->count = counters[BK_COUNTER_HITS];
    hits->capped_count = counters[BK_COUNTER_CAPPED];
    check_found(scene, c);
    if (hits->dropped || hits->count > c->most_stored) drop_hits(scene, c->wanted.keeps_first);
}

static void begin_search(bk_scene *scene, collection *c) {
    bk_hits *hits = &scene->hits;
    bk_clear_counters(scene, 0, BK_COUNTER_COUNT);
    hits->count = hits->vertex_face_count = hits->capped_count = hits->dropped = 0;
    c->solved = 0;
}

static void search_both_kinds(bk_scene *scene, collection *c) {
    begin_search(scene, c);
    bk_search search = {scene, BK_VERTICES,     BK_FACES, c->wanted.stride,
                        false, take_candidates, c,        c->is_crowded};
    bk_run_search(&search);
    scene->hits.vertex_face_count = scene->hits.count;
    search.askers = search.tree = BK_EDGES;
    bk_run_search(&search);
    bk_switch_stage(scene, BK_STAGE_CCD);
}

/// Queues both kinds of pair from the roots to their hits, and waits once. The solver runs only on
/// as many survivors as the records have room for and as need no check; `*room` is that number.
static const uint32_t *run_at_once(bk_scene *scene, collection *c, uint32_t *room) {
    const size_t unchecked = BK_MIN(bk_limit_on(scene, collapsed_crowd(c)), c->most_stored);
    *room = (uint32_t)BK_MIN(scene->hits.records.storage.size / sizeof(bk_hit), unchecked);
    const bk_narrow_phase phase = bk_narrow_phase_of(scene);
    bk_switch_stage(scene, BK_STAGE_PAIRS);
    begin_search(scene, c);
    bk_descend_trees(&(bk_search){scene, BK_VERTICES, BK_FACES, .stride = c->wanted.stride},
                     &(bk_search){scene, .askers = BK_EDGES, .tree = BK_EDGES});
    bk_queue_filter(&phase);
    bk_switch_stage(scene, BK_STAGE_CCD);
    bk_queue_solver(&phase, *room);
    return bk_read_counters(scene);
}

/// Returns false if the search is a crowd, which takes batches.
static bool search_at_once(bk_scene *scene, collection *c) {
    bk_hits *hits = &scene->hits;
    uint32_t room, counted[BK_COUNTER_COUNT];
    do memcpy(counted, run_at_once(scene, c, &room), sizeof counted);
    while (bk_has_overflowed(scene, counted) && bk_relieve_lists(scene, counted));
    c->solved = counted[BK_COUNTER_SURVIVORS];
    c->is_crowded = bk_has_overflowed(scene, counted) || c->solved > c->most_stored;
    if (c->is_crowded) return false;
    bk_judge_trees(scene);
    check_solved(scene, c);
    if (c->solved > room) bk_hits_grow(&scene->workspace, hits, (uint32_t)c->solved);
    const bk_narrow_phase phase = bk_narrow_phase_of(scene);
    if (bk_finish_solver(&phase, room, counted))
        memcpy(counted, bk_read_counters(scene), sizeof counted);
    hits->count = counted[BK_COUNTER_HITS];
    hits->vertex_face_count = counted[BK_COUNTER_VERTEX_FACE];
    hits->capped_count = counted[BK_COUNTER_CAPPED];
    check_found(scene, c);
    return true;
}

void bk_find_hits(bk_scene *scene, bk_hit_search search) {
    bk_hits *hits = &scene->hits;
    collection c = {search, most_stored(scene), .may_be_collapsed = true};
    if (!search.solve && bk_can_descend(scene) && scene->engine->on.has_doubles &&
        search_at_once(scene, &c))
        return;
    bk_renew_trees(scene);
    search_both_kinds(scene, &c);
    if (!hits->dropped || search.keeps_first || !bk_is_ok(scene->engine)) return;
    if (search.make_room) search.make_room(search.data, hits->dropped);
    if (!bk_is_ok(scene->engine)) return;
    bk_hits_grow(&scene->workspace, hits, hits->dropped);
    hits->largest_crowd = hits->dropped + hits->dropped / 2;
    c.most_stored = SIZE_MAX;
    search_both_kinds(scene, &c);
}
