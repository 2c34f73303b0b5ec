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
    bool may_be_collapsed;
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

static void check_solved(bk_scene *scene, collection *c) {
    const bk_crowd crowd =
        c->wanted.keeps_first ? BK_COLLAPSED_PAIRS_FOR_FIRST : BK_COLLAPSED_PAIRS;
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
    const uint32_t survivors = bk_filter_candidates(s, count);
    if (survivors == 0) return;
    c->solved += survivors;
    check_solved(scene, c);

    bk_switch_stage(scene, BK_STAGE_CCD);
    bk_hits_grow(&scene->workspace, hits, survivors);
    if (c->wanted.solve) c->wanted.solve(c->wanted.data, scene, survivors, is_edges);
    else BK_LAUNCH(scene->engine, solve_pairs, survivors, BK_SOLVE_ARGUMENTS(scene, is_edges));
    const uint32_t *counters = bk_read_counters(scene);
    if (!bk_is_ok(scene->engine)) return;
    hits->count = counters[BK_COUNTER_HITS];
    hits->capped_count = counters[BK_COUNTER_CAPPED];
    check_found(scene, c);
    if (hits->dropped || hits->count > c->most_stored) drop_hits(scene, c->wanted.keeps_first);
}

static void search_both_kinds(bk_scene *scene, collection *c) {
    bk_hits *hits = &scene->hits;
    bk_clear_counters(scene, 0, BK_COUNTER_COUNT);
    hits->count = hits->vertex_face_count = hits->capped_count = hits->dropped = 0;
    c->solved = 0;
    bk_search search = {scene, BK_VERTICES, BK_FACES, c->wanted.stride, false, take_candidates, c};
    bk_run_search(&search);
    hits->vertex_face_count = hits->count;
    search.askers = search.tree = BK_EDGES;
    bk_run_search(&search);
    bk_switch_stage(scene, BK_STAGE_CCD);
}

void bk_find_hits(bk_scene *scene, bk_hit_search search) {
    bk_hits *hits = &scene->hits;
    collection c = {search, most_stored(scene), true, 0};
    search_both_kinds(scene, &c);
    if (!hits->dropped || search.keeps_first || !bk_is_ok(scene->engine)) return;
    if (search.make_room) search.make_room(search.data, hits->dropped);
    if (!bk_is_ok(scene->engine)) return;
    bk_hits_grow(&scene->workspace, hits, hits->dropped);
    hits->largest_crowd = hits->dropped + hits->dropped / 2;
    c.most_stored = SIZE_MAX;
    search_both_kinds(scene, &c);
}
