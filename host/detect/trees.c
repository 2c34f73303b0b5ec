// The trees of vertices, faces and edges: their layout, and when and how they are built.
#include "detector.h"

/// Runs up to BK_LONGEST_RUN are split at their medians; the Morton order decides the rest.
/// For a tree that is searched only once, long runs would not pay.
enum { QUICK_RUN = 16 };

/// A face is a giant if it is so many times the mean size, as a floor under a model may be.
enum { GIANT_SIZE = 16 };

/// On the CPU path, one task splits a run of this length down to its leaves, within its cache.
enum { TASK_RUN = 2048 };

/// How far the sum of the boxes' squared sizes may grow before a tree is built anew.
#define DECAY_LIMIT 1.5

/// Below this, the CPU path builds one tree in each of the next steps, so that none pays for all.
#define URGENT_LIMIT 2.25

/// Appended primitives enlarge the few nodes above them, which swell that sum but cost little.
#define PATCHED_LIMIT 3.0

static uint32_t eighth(uint32_t count) {
    return (count + 7) / 8;
}

static uint32_t levels_for(uint32_t leaves) {
    uint32_t levels = 2;
    for (; leaves > 8; leaves = eighth(leaves)) levels++;
    return levels;
}

void bk_reserve_trees(bk_detector *d, const uint32_t *slots) {
    bk_trees *trees = &d->trees;
    uint32_t nodes = 0, largest = 0, most_leaves = 0;
    for (int kind = 0; kind < BK_KINDS; kind++) {
        trees->slots[kind] = slots ? slots[kind] : bk_count_of(d->topology, kind);
        trees->of[kind] = (bk_tree){1, {nodes}, {eighth(trees->slots[kind])}};
        nodes += trees->of[kind].counts[0];
        largest = BK_MAX(largest, bk_count_of(d->topology, kind));
        most_leaves = BK_MAX(most_leaves, trees->of[kind].counts[0]);
    }
    trees->leaf_count = nodes;
    // Every root is no leaf. A device descends two trees from one level, so all are equally high.
    const bool is_on_device = bk_is_on_device(d->engine);
    for (int kind = 0; kind < BK_KINDS; kind++)
        for (bk_tree *tree = &trees->of[kind];
             tree->levels < levels_for(is_on_device ? most_leaves : tree->counts[0]);
             tree->levels++) {
            tree->starts[tree->levels] = nodes;
            tree->counts[tree->levels] = eighth(tree->counts[tree->levels - 1]);
            nodes += tree->counts[tree->levels];
        }
    trees->node_count = nodes;

    bk_workspace *workspace = &d->workspace;
    bk_reserve(workspace, &trees->vertices, d->topology->vertex_count * sizeof(bk_split_vertex));
    bk_reserve(workspace, &trees->leaves, trees->leaf_count * sizeof(bk_leaf));
    bk_reserve(workspace, &trees->nodes, nodes * sizeof(bk_node));
    bk_reserve(workspace, &trees->boxes, nodes * sizeof(bk_box));
    if (trees->has_fans) bk_reserve(workspace, &trees->fans, nodes * sizeof(bk_fan));
    trees->measures.is_pinned = true;
    bk_reserve(workspace, &trees->measures, bk_most_measures(d) * sizeof(float));
    if (is_on_device) bk_sorter_grow(workspace, &trees->sorter, largest);
}

static bk_grid morton_grid(const bk_detector *d) {
    const bk_vec low =
        bk_vec_scale(bk_vec_sub(d->step->bounds.low, d->step->units.origin), d->step->units.scale);
    const double size = bk_vec_largest(bk_vec_sub(d->step->bounds.high, d->step->bounds.low)) *
                        d->step->units.scale;
    return (bk_grid){{(float)low.x, (float)low.y, (float)low.z},
                     (float)((1 << BK_MORTON_BITS) / bk_max(size, 1))};
}

/// A build fits all nodes anew, so on the CPU path it works in their memory: the centres of `count`
/// primitives come first, and then this sorter.
static bk_sorter sorter_in_nodes(const bk_trees *trees, size_t count) {
    enum { BYTES_EACH = sizeof(bk_centre) + 2 * sizeof(uint64_t) + 2 * sizeof(uint32_t) };
    _Static_assert(64 * BYTES_EACH <= 9 * sizeof(bk_node), "eight leaves and their parent suffice");
    bk_sorter sorter = {0};
    bk_buffer *parts[] = {&sorter.keys, &sorter.spare_keys, &sorter.values, &sorter.spare_values};
    size_t offset = count * sizeof(bk_centre);
    for (int k = 0; k < 4 && trees->nodes.storage.host; k++) {
        const size_t size = count * (k < 2 ? sizeof(uint64_t) : sizeof(uint32_t));
        parts[k]->storage =
            (bk_storage){.host = (char *)trees->nodes.storage.host + offset, .size = size};
        offset += size;
    }
    return sorter;
}

/// A giant swells every box above it, so on the CPU path they all go to the end of the spare
/// values, where they share those boxes. Returns the count of the others, which keep their order.
static uint32_t set_giants_aside(const bk_detector *d, const bk_sorter *sorter, uint32_t count) {
    if (!count || !bk_is_ok(d->engine)) return count;
    const bk_primitive *primitives = bk_stored(&d->topology->primitives);
    const bk_split_vertex *vertices = d->trees.vertices.storage.host;
    uint32_t *order = sorter->values.storage.host, *spare = sorter->spare_values.storage.host;
    float *sizes = sorter->spare_keys.storage.host;
    double sum = 0;
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t *v = primitives[order[k]].corner;
        float size = 0;
        for (int c = 0; c < 3; c++)
            for (int axis = 0; axis < 3; axis++)
                size += fabsf(vertices[v[c]].high[axis] - vertices[v[(c + 1) % 3]].high[axis]);
        sizes[k] = size;
        sum += size;
    }
    const double most = GIANT_SIZE * sum / count;
    uint32_t kept = 0;
    for (uint32_t k = 0; k < count; k++)
        if (sizes[k] > most) spare[count - 1 - (k - kept)] = order[k];
        else order[kept++] = order[k];
    return kept;
}

static void split_runs(bk_detector *d, bk_sorter *sorter, uint32_t count) {
    bk_trees *trees = &d->trees;
    const uint32_t longest = trees->is_quick ? QUICK_RUN : BK_LONGEST_RUN;
#define MESH_ARGUMENTS \
    .primitives = &d->topology->primitives, .vertices = &trees->vertices, .order = &sorter->values
#define SPLIT_ARGUMENTS .hubs = &trees->hubs, .has_fans = trees->has_fans, .count = count
    if (bk_is_on_device(d->engine)) {
        BK_LAUNCH(d->engine, split_tiles, bk_tiles(count, BK_SPLIT_TILE), MESH_ARGUMENTS,
                  SPLIT_ARGUMENTS, .longest_run = longest);
        return;
    }
    if (trees->has_only_faces && !trees->is_quick && !trees->has_fans)
        count = set_giants_aside(d, sorter, count);
    BK_LAUNCH(d->engine, find_centres, count, MESH_ARGUMENTS, .centres = &trees->nodes,
              .keys = &sorter->keys);
    for (uint32_t run = longest, piece; run > 8; run = piece) {
        piece = run > TASK_RUN ? run / 2 : 8;
        BK_LAUNCH(d->engine, split_runs, bk_tiles(count, run), SPLIT_ARGUMENTS,
                  .centres = &trees->nodes, .keys = &sorter->keys,
                  .spare_keys = &sorter->spare_keys, .order = &sorter->values,
                  .new_order = &sorter->spare_values, .run = run, .piece = piece);
    }
    bk_swap_storage(&sorter->values, &sorter->spare_values);
}

/// Puts one tree's primitives into its leaves anew. All boxes must be fitted afterwards.
static void order_leaves(bk_detector *d, int kind) {
    bk_engine *engine = d->engine;
    bk_trees *trees = &d->trees;
    const uint32_t count = bk_has_tree(trees, kind) ? bk_count_of(d->topology, kind) : 0;
    bk_sorter borrowed = bk_is_on_device(engine) ? (bk_sorter){0} : sorter_in_nodes(trees, count);
    bk_sorter *sorter = bk_is_on_device(engine) ? &trees->sorter : &borrowed;
    BK_LAUNCH(engine, morton_keys, count, .primitives = &d->topology->primitives,
              .vertices = &trees->vertices, .keys = &sorter->keys, .order = &sorter->values,
              .grid = morton_grid(d), .first_primitive = d->topology->starts[kind]);
    bk_sort(engine, sorter, count, 3 * BK_MORTON_BITS);
    if (trees->has_fans && kind != BK_VERTICES) {
        BK_LAUNCH(engine, hub_keys, count, .vertices = &trees->vertices, .hubs = &trees->hubs,
                  .order = &sorter->values, .keys = &sorter->keys, .grid = morton_grid(d));
        bk_sort(engine, sorter, count, 64);
    }
    split_runs(d, sorter, count);
    BK_LAUNCH(engine, fill_leaves, 8 * eighth(count), .primitives = &d->topology->primitives,
              .order = &sorter->values, .leaves = &trees->leaves,
              .first_leaf = trees->of[kind].starts[0], .count = count);
}

static void build(bk_detector *d) {
    bk_engine *engine = d->engine;
    bk_trees *trees = &d->trees;
    bk_reserve_trees(d, NULL);
    trees->appended = trees->aged_trees = 0;
    trees->is_oriented = false;
    for (int kind = 0; kind < BK_KINDS && bk_is_ok(engine); kind++) order_leaves(d, kind);
    bk_switch_stage(d->context, BK_STAGE_REFIT);
    bk_fit_boxes(d, true);
    trees->best_measure = INFINITY;
    trees->has_decayed = false;
    trees->is_built = bk_is_ok(engine);
}

void bk_split_window(bk_detector *d, bk_window window) {
    bk_switch_stage(d->context, BK_STAGE_REFIT);
    d->trees.is_fresh = false;
    d->window = window;
    d->is_padded = (d->step->is_thick && window.reach > 0) || (window.to > 0 && window.to < 1);
    BK_LAUNCH(d->engine, split_vertices, d->topology->vertex_count, .paths = &d->step->paths,
              .vertices = &d->trees.vertices, .units = d->step->units, .window = window,
              .is_padded = d->is_padded);
}

void bk_refit_trees(bk_detector *d, bk_window window) {
    const bk_window fitted = d->window;
    const bool is_fitted = d->trees.is_fresh && window.from == fitted.from &&
                           window.to == fitted.to && window.reach == fitted.reach;
    d->trees.is_fresh = false;
    if (is_fitted) return;
    bk_split_window(d, window);
    bk_fit_boxes(d, false);
}

/// Whether the trees can be built one by one, in the places that they have.
static bool can_wait(const bk_detector *d) {
    const bk_trees *trees = &d->trees;
    bool has_holes = trees->appended > 0;
    for (int kind = 0; kind < BK_KINDS; kind++)
        has_holes |= trees->slots[kind] != bk_count_of(d->topology, kind);
    return !has_holes && !bk_is_on_device(d->engine) && !trees->is_oriented &&
           !trees->has_only_faces;
}

void bk_judge_trees(bk_detector *d) {
    bk_trees *trees = &d->trees;
    const uint32_t count = trees->measure_count;
    trees->measure_count = 0;
    if (count) bk_finish(d->engine);
    if (!count || !bk_is_ok(d->engine)) return;
    const float *sums = trees->measures.storage.host;
    double total = 0;
    for (uint32_t k = 0; k < count; k++) total += sums[k];
    // A length in the caller's units that grows with the boxes.
    const double now = sqrt(total) / d->step->units.scale;
    trees->best_measure = bk_min(trees->best_measure, now);
    const bool has_aged =
        now > trees->best_measure * sqrt(trees->appended ? PATCHED_LIMIT : DECAY_LIMIT);
    trees->has_decayed =
        has_aged && !(can_wait(d) && now < trees->best_measure * sqrt(URGENT_LIMIT));
    if (has_aged && !trees->has_decayed && !trees->aged_trees) trees->aged_trees = BK_KINDS;
}

static void rebuild(bk_detector *d) {
    bk_log(d->context, BK_LOG_INFO, "rebuilding the trees");
    bk_switch_stage(d->context, BK_STAGE_REFIT);
    build(d);
}

static void rebuild_next(bk_detector *d) {
    bk_trees *trees = &d->trees;
    bk_log(d->context, BK_LOG_INFO, "rebuilding one of the trees");
    order_leaves(d, (int)--trees->aged_trees);
    if (!trees->aged_trees) trees->best_measure = INFINITY;
    trees->is_built = bk_is_ok(d->engine);
}

bool bk_renew_trees(bk_detector *d) {
    bk_judge_trees(d);
    if (!d->trees.has_decayed || !bk_is_ok(d->engine)) return false;
    rebuild(d);
    bk_judge_trees(d);
    return true;
}

static void fit(bk_detector *d, bk_step *step, bk_window window) {
    bk_trees *trees = &d->trees;
    d->step = step;
    if (step->spares_surface) bk_update_surface(d);
    bk_split_window(d, window);
    trees->is_fresh = true;
    if (!trees->is_built) {
        bk_switch_stage(d->context, BK_STAGE_SETUP);
        build(d);
    } else if (trees->has_decayed) {
        rebuild(d);
    } else {
        if (trees->aged_trees) rebuild_next(d);
        bk_fit_boxes(d, true);
    }
}

void bk_fit_trees(bk_detector *d, bk_step *step, bk_window window) {
    if (d->trees.has_only_faces)
        d->trees.is_built = d->trees.has_only_faces = d->trees.is_quick = false;
    fit(d, step, window);
}

void bk_update_trees(bk_detector *d, bk_step *step, bk_window window) {
    bk_fit_trees(d, step, window);
    bk_renew_trees(d);
}

void bk_update_face_tree(bk_detector *d, bk_step *step, bk_window window, bool is_quick) {
    bk_trees *trees = &d->trees;
    if (trees->is_quick && !is_quick) trees->is_built = false;
    if (!trees->is_built) {
        trees->has_only_faces = true;
        trees->is_quick = is_quick;
        // The CPU path measures the boxes of the missing trees too.
        bk_clear(d->engine, &trees->boxes, 0, trees->node_count * sizeof(bk_box));
    }
    fit(d, step, window);
    bk_renew_trees(d);
}
