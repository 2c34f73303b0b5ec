// One detection: leaves to pairs of leaves, to candidates, to survivors of the filter, to hits.
// Each list is drained by the next stage before it is filled again, so none has to hold everything.
#include "scene.h"

/// A batch aims to fill this share of its list, so that few overflow and have to run again.
#define BATCH_FILL 0.25
#define LEAST_YIELD 0.5
#define FIRST_YIELD 16.0

enum { LEAST_CAPACITY = 1024, LARGEST_CAPACITY = 1 << 26 };

void bk_reserve_lists(bk_scene *scene) {
    const bk_engine *engine = scene->engine;
    size_t capacity =
        BK_MIN(engine->largest_list, (size_t)scene->starts[BK_KINDS] * engine->list_share);
    capacity = BK_MIN(capacity, LARGEST_CAPACITY);
    if (engine->budget) {
        // The three lists take an eighth of what is left: the response needs the rest more.
        const size_t left = engine->refused ? 0 : engine->budget - engine->used;
        capacity = BK_MIN(capacity, left / 8 / (3 * sizeof(bk_pair)));
    }
    capacity = BK_MAX(capacity, LEAST_CAPACITY);
    bk_list *lists[] = {&scene->leaf_pairs, &scene->candidates, &scene->survivors};
    for (int k = 0; k < 3; k++) {
        // Any one item's output must fit, and a leaf can meet every other.
        lists[k]->capacity =
            (uint32_t)(k == 0 ? BK_MAX(capacity, scene->trees.leaf_count) : capacity);
        lists[k]->yields[0] = lists[k]->yields[1] = FIRST_YIELD;
        bk_reserve(&scene->workspace, &lists[k]->pairs, lists[k]->capacity * sizeof(bk_pair));
    }
}

static uint32_t run_into_list(bk_scene *scene, bk_kernel kernel, const void *call, uint32_t begin,
                              uint32_t end) {
    bk_clear_counters(scene, BK_COUNTER_LISTED, 1);
    bk_launch(scene->engine, kernel, begin, end, call);
    return bk_read_counters(scene)[BK_COUNTER_LISTED];
}

/// Runs as many items from `*next` on as suit the list, and returns its length.
static uint32_t fill_list(const bk_search *s, bk_list *list, bk_kernel kernel, const void *call,
                          uint32_t *next, uint32_t end) {
    bk_switch_stage(s->scene, BK_STAGE_PAIRS);
    double *yield = &list->yields[s->askers == BK_EDGES];
    for (;;) {
        const uint32_t span =
            (uint32_t)bk_min(list->capacity * BATCH_FILL / *yield + 1, end - *next);
        const uint32_t length = run_into_list(s->scene, kernel, call, *next, *next + span);
        if (length <= list->capacity) {
            *yield = bk_max(bk_max((double)length / span, *yield / 2), LEAST_YIELD);
            *next += span;
            return length;
        }
        if (span == 1)
            bk_fail(&s->scene->engine->error, BK_ERROR_DEVICE,
                    "the device listed more pairs than exist");
        *yield = (double)list->capacity / span;
    }
}

static void cross_candidates(const bk_search *s, uint32_t count) {
    bk_scene *scene = s->scene;
    bk_switch_stage(scene, BK_STAGE_CCD);
    BK_LAUNCH(scene->engine, cross_pairs, count, .pairs = &scene->candidates.pairs,
              .primitives = &scene->primitives, .paths = &scene->paths, .states = &scene->states,
              .scale = scene->units.scale, .tangles = &scene->response.tangles,
              .marks = *(const uint32_t *)s->data);
}

uint32_t bk_filter_candidates(const bk_search *s, uint32_t count) {
    bk_scene *scene = s->scene;
    const bool is_edges = s->askers == BK_EDGES;
    const bk_filter_pairs_call filter = {.list = &scene->survivors.pairs,
                                         .counters = &scene->counters,
                                         .capacity = scene->survivors.capacity,
                                         BK_SURFACE_ARGUMENTS(scene),
                                         .candidates = &scene->candidates.pairs,
                                         .primitives = &scene->primitives,
                                         .vertices = &scene->trees.vertices,
                                         .is_edges = is_edges,
                                         .is_padded = scene->is_padded};
    return run_into_list(scene, BK_KERNEL_filter_pairs, &filter, 0, count);
}

static void solve_candidates(const bk_search *s, uint32_t count) {
    bk_scene *scene = s->scene;
    const bool is_edges = s->askers == BK_EDGES;
    const uint32_t survivors = bk_filter_candidates(s, count);
    if (survivors == 0) return;

    bk_switch_stage(scene, BK_STAGE_CCD);
    bk_hits_grow(&scene->workspace, &scene->hits, survivors);
#define SOLVE_ARGUMENTS \
    BK_SURFACE_ARGUMENTS(scene), \
        .pairs = &scene->survivors.pairs, .primitives = &scene->primitives, \
        .paths = &scene->paths, .hits = &scene->hits.records, .counters = &scene->counters, \
        .horizon = scene->window.to, .reach = scene->is_thick ? scene->window.reach : 0, \
        .is_edges = is_edges
    if (*(const bk_kernel *)s->data == BK_KERNEL_solve_pairs)
        BK_LAUNCH(scene->engine, solve_pairs, survivors, SOLVE_ARGUMENTS);
    else
        BK_LAUNCH(scene->engine, measure_pairs, survivors, SOLVE_ARGUMENTS,
                  .wedge_starts = &scene->response.wedge_starts, .wedges = &scene->response.wedges);
    const uint32_t *counters = bk_read_counters(scene);
    scene->hits.count = counters[BK_COUNTER_HITS];
    scene->hits.capped_count = counters[BK_COUNTER_CAPPED];
}

static void search_leaf_pairs(const bk_search *s, uint32_t count) {
    bk_scene *scene = s->scene;
    const bk_trees *trees = &scene->trees;
    const bk_pair_primitives_call call = {.list = &scene->candidates.pairs,
                                          .counters = &scene->counters,
                                          .capacity = scene->candidates.capacity,
                                          .leaf_pairs = &scene->leaf_pairs.pairs,
                                          .nodes = &trees->nodes,
                                          .boxes = &trees->boxes,
                                          .leaves = &trees->leaves,
                                          .rules = &scene->rules,
                                          .has_rules = scene->rules.storage.size > 0,
                                          .keeps_adjacent = s->keeps_adjacent};
    for (uint32_t next = 0; next < count && bk_is_ok(scene->engine);) {
        const uint32_t candidates =
            fill_list(s, &scene->candidates, BK_KERNEL_pair_primitives, &call, &next, count);
        if (candidates) s->take(s, candidates);
    }
}

void bk_run_search(const bk_search *s) {
    bk_scene *scene = s->scene;
    const bk_tree *askers = &scene->trees.of[s->askers], *tree = &scene->trees.of[s->tree];
    const uint32_t stride = BK_MAX(s->stride, 1);
    const uint32_t count = tree->counts[0] ? (askers->counts[0] + stride - 1) / stride : 0;
    const bk_pair_leaves_call call = {.list = &scene->leaf_pairs.pairs,
                                      .counters = &scene->counters,
                                      .capacity = scene->leaf_pairs.capacity,
                                      .nodes = &scene->trees.nodes,
                                      .boxes = &scene->trees.boxes,
                                      .first_leaf = askers->starts[0],
                                      .stride = stride,
                                      .root = tree->starts[tree->levels - 1],
                                      .is_own_tree = askers == tree};
    for (uint32_t next = 0; next < count && bk_is_ok(scene->engine);)
        search_leaf_pairs(
            s, fill_list(s, &scene->leaf_pairs, BK_KERNEL_pair_leaves, &call, &next, count));
}

void bk_collect_hits(bk_scene *scene, void (*take)(const bk_search *, uint32_t), void *data,
                     uint32_t stride) {
    bk_clear_counters(scene, 0, BK_COUNTER_COUNT);
    scene->hits.count = scene->hits.capped_count = 0;
    bk_search search = {scene, BK_VERTICES, BK_FACES, stride, false, take, data};
    bk_run_search(&search);
    scene->hits.vertex_face_count = scene->hits.count;
    search.askers = search.tree = BK_EDGES;
    bk_run_search(&search);
    bk_switch_stage(scene, BK_STAGE_CCD);
}

void bk_find_hits(bk_scene *scene, bk_kernel solver, uint32_t stride) {
    bk_collect_hits(scene, solve_candidates, &solver, stride);
}

void bk_find_crossings(bk_scene *scene, uint32_t marks) {
    bk_run_search(&(bk_search){scene, BK_EDGES, BK_FACES, 1, false, cross_candidates, &marks});
}
