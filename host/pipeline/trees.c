// The trees of vertices, faces and edges: their layout, building and refitting.
#include "scene.h"

/// Runs up to this length are split at their medians; the Morton order decides the rest.
/// A query that builds only the faces' tree often searches it once, so long runs would not pay.
enum { LONGEST_RUN = 32768, QUICK_RUN = 16 };

/// One work-item splits a whole run, which a GPU does slowly and under a watchdog.
enum { LONGEST_GPU_RUN = 1024 };

/// How far the sum of the boxes' squared sizes may grow before a tree is built anew.
#define DECAY_LIMIT 1.5

/// Appended primitives enlarge the few nodes above them, which swell that sum but cost little.
#define PATCHED_LIMIT 3.0

static uint32_t eighth(uint32_t count) {
    return (count + 7) / 8;
}

static uint32_t count_of(const bk_scene *scene, int kind) {
    return scene->starts[kind + 1] - scene->starts[kind];
}

static bool is_kept(const bk_trees *trees, int kind) {
    return kind == BK_FACES || !trees->has_only_faces;
}

static uint32_t measure_count(const bk_trees *trees) {
    return (trees->node_count + BK_MEASURE_BLOCK - 1) / BK_MEASURE_BLOCK;
}

void bk_reserve_trees(bk_scene *scene, const uint32_t *slots) {
    bk_trees *trees = &scene->trees;
    uint32_t nodes = 0, largest = 0;
    for (int kind = 0; kind < BK_KINDS; kind++) {
        trees->slots[kind] = slots ? slots[kind] : count_of(scene, kind);
        trees->of[kind] = (bk_tree){1, {nodes}, {eighth(trees->slots[kind])}};
        nodes += trees->of[kind].counts[0];
        largest = BK_MAX(largest, count_of(scene, kind));
    }
    trees->leaf_count = nodes;
    // Vertices only ask, so their leaves need no parents. The others get a root that is no leaf.
    for (bk_tree *tree = &trees->of[BK_FACES]; tree < trees->of + BK_KINDS; tree++)
        for (; tree->levels == 1 || tree->counts[tree->levels - 1] > 1; tree->levels++) {
            tree->starts[tree->levels] = nodes;
            tree->counts[tree->levels] = eighth(tree->counts[tree->levels - 1]);
            nodes += tree->counts[tree->levels];
        }
    trees->node_count = nodes;

    bk_workspace *workspace = &scene->workspace;
    bk_reserve(workspace, &trees->vertices, scene->vertex_count * sizeof(bk_split_vertex));
    bk_reserve(workspace, &trees->leaves, trees->leaf_count * sizeof(bk_leaf));
    bk_reserve(workspace, &trees->nodes, nodes * sizeof(bk_node));
    bk_reserve(workspace, &trees->boxes, nodes * sizeof(bk_box));
    if (trees->has_fans) bk_reserve(workspace, &trees->fans, nodes * sizeof(bk_fan));
    bk_reserve(workspace, &trees->measures, measure_count(trees) * sizeof(float));
    bk_sorter_grow(workspace, &trees->sorter, largest);
}

static bk_grid morton_grid(const bk_scene *scene) {
    const bk_vec low =
        bk_vec_scale(bk_vec_sub(scene->bounds.low, scene->units.origin), scene->units.scale);
    const double size =
        bk_vec_largest(bk_vec_sub(scene->bounds.high, scene->bounds.low)) * scene->units.scale;
    return (bk_grid){{(float)low.x, (float)low.y, (float)low.z},
                     (float)((1 << BK_MORTON_BITS) / bk_max(size, 1))};
}

static uint32_t longest_run(const bk_scene *scene) {
    if (scene->trees.has_only_faces) return QUICK_RUN;
    return scene->context->info.is_gpu ? LONGEST_GPU_RUN : LONGEST_RUN;
}

static void build(bk_scene *scene) {
    bk_engine *engine = scene->engine;
    bk_trees *trees = &scene->trees;
    bk_sorter *sorter = &trees->sorter;
    bk_reserve_trees(scene, NULL);
    trees->appended = 0;
    for (int kind = 0; kind < BK_KINDS; kind++) {
        const uint32_t count = is_kept(trees, kind) ? count_of(scene, kind) : 0;
        BK_LAUNCH(engine, morton_keys, count, .primitives = &scene->primitives,
                  .vertices = &trees->vertices, .keys = &sorter->keys, .order = &sorter->values,
                  .grid = morton_grid(scene), .first_primitive = scene->starts[kind]);
        bk_sort(engine, sorter, count, 3 * BK_MORTON_BITS);
        if (trees->has_fans && kind != BK_VERTICES) {
            BK_LAUNCH(engine, hub_keys, count, .vertices = &trees->vertices, .hubs = &trees->hubs,
                      .order = &sorter->values, .keys = &sorter->keys, .grid = morton_grid(scene));
            bk_sort(engine, sorter, count, 64);
        }
        for (uint32_t run = longest_run(scene); run > 8; run /= 2)
            BK_LAUNCH(engine, split_runs, (count + run - 1) / run, .primitives = &scene->primitives,
                      .vertices = &trees->vertices, .keys = &sorter->keys, .order = &sorter->values,
                      .hubs = &trees->hubs, .has_fans = trees->has_fans, .run = run,
                      .count = count);
        BK_LAUNCH(engine, fill_leaves, 8 * eighth(count), .primitives = &scene->primitives,
                  .order = &sorter->values, .leaves = &trees->leaves,
                  .first_leaf = trees->of[kind].starts[0], .count = count);
    }
}

static void fit_level(bk_scene *scene, const bk_tree *tree, uint32_t level) {
    bk_trees *trees = &scene->trees;
#define LEVEL_ARGUMENTS \
    .boxes = &trees->boxes, .first_node = tree->starts[level], \
    .first_child = tree->starts[level - 1], .child_count = tree->counts[level - 1]
    BK_LAUNCH(scene->engine, refit_level, tree->counts[level], LEVEL_ARGUMENTS,
              .nodes = &trees->nodes, .first_leaf = tree->starts[0], .leaf_shift = 3 * (level - 1));
    if (trees->has_fans)
        BK_LAUNCH(scene->engine, fit_fan_level, tree->counts[level], LEVEL_ARGUMENTS,
                  .fans = &trees->fans);
}

static void fit_boxes(bk_scene *scene) {
    bk_trees *trees = &scene->trees;
    const bk_tree *faces = &trees->of[BK_FACES];
    const uint32_t first = trees->has_only_faces ? faces->starts[0] : 0,
                   end = trees->has_only_faces ? first + faces->counts[0] : trees->leaf_count;
#define LEAF_ARGUMENTS \
    .leaves = &trees->leaves, .vertices = &trees->vertices, .boxes = &trees->boxes
    bk_launch(scene->engine, BK_KERNEL_refit_leaves, first, end,
              &(const bk_refit_leaves_call){LEAF_ARGUMENTS, .states = &scene->states,
                                            .nodes = &trees->nodes});
    if (trees->has_fans)
        bk_launch(scene->engine, BK_KERNEL_fit_fan_leaves, first, end,
                  &(const bk_fit_fan_leaves_call){LEAF_ARGUMENTS, .hubs = &trees->hubs,
                                                  .fans = &trees->fans});
    for (int kind = 0; kind < BK_KINDS; kind++)
        for (uint32_t level = 1; level < trees->of[kind].levels && is_kept(trees, kind); level++)
            fit_level(scene, &trees->of[kind], level);
}

/// A length in the caller's units that grows with the boxes.
static double measure(bk_scene *scene) {
    bk_trees *trees = &scene->trees;
    const uint32_t count = measure_count(trees);
    BK_LAUNCH(scene->engine, measure_boxes, count, .boxes = &trees->boxes, .sums = &trees->measures,
              .box_count = trees->node_count);
    const float *sums = bk_download(scene->engine, &trees->measures, count * sizeof *sums);
    double total = 0;
    for (uint32_t k = 0; sums && k < count; k++) total += sums[k];
    return sqrt(total) / scene->units.scale;
}

static void split_vertices(bk_scene *scene, bk_window window) {
    bk_switch_stage(scene, BK_STAGE_REFIT);
    scene->window = window;
    scene->is_padded = (scene->is_thick && window.reach > 0) || (window.to > 0 && window.to < 1);
    BK_LAUNCH(scene->engine, split_vertices, scene->vertex_count, .paths = &scene->paths,
              .vertices = &scene->trees.vertices, .units = scene->units, .window = window,
              .is_padded = scene->is_padded);
}

void bk_refit_trees(bk_scene *scene, bk_window window) {
    const bk_window fitted = scene->window;
    const bool is_fitted = scene->trees.is_fresh && window.from == fitted.from &&
                           window.to == fitted.to && window.reach == fitted.reach;
    scene->trees.is_fresh = false;
    if (is_fitted) return;
    split_vertices(scene, window);
    fit_boxes(scene);
}

static void update(bk_scene *scene, bk_window window) {
    bk_trees *trees = &scene->trees;
    trees->is_fresh = true;
    split_vertices(scene, window);
    if (trees->is_built) {
        fit_boxes(scene);
        const double now = measure(scene);
        if (!bk_is_ok(scene->engine)) return;
        trees->best_measure = bk_min(trees->best_measure, now);
        if (now <= trees->best_measure * sqrt(trees->appended ? PATCHED_LIMIT : DECAY_LIMIT))
            return;
        bk_log(scene->context, BK_LOG_INFO, "rebuilding the trees");
    } else {
        bk_switch_stage(scene, BK_STAGE_SETUP);
    }
    build(scene);
    bk_switch_stage(scene, BK_STAGE_REFIT);
    fit_boxes(scene);
    trees->best_measure = measure(scene);
    trees->is_built = bk_is_ok(scene->engine);
}

void bk_update_trees(bk_scene *scene, bk_window window) {
    if (scene->trees.has_only_faces) scene->trees.is_built = scene->trees.has_only_faces = false;
    update(scene, window);
}

void bk_update_face_tree(bk_scene *scene, bk_window window) {
    bk_trees *trees = &scene->trees;
    if (!trees->is_built) {
        trees->has_only_faces = true;
        // The boxes of the missing trees are measured too.
        bk_clear(scene->engine, &trees->boxes, 0, trees->node_count * sizeof(bk_box));
    }
    update(scene, window);
}
