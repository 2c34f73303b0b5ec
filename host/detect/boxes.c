// Fitting the trees' boxes, from the leaves up.
#include "detector.h"

uint32_t bk_most_measures(const bk_detector *d) {
    const uint32_t nodes = d->trees.node_count;
    if (!bk_is_on_device(d->engine)) return bk_tiles(nodes, BK_MEASURE_BLOCK);
    return nodes / BK_SUBTREE_WIDTH + BK_KINDS * bk_tiles(BK_MOST_LEVELS, BK_SUBTREE_LEVELS);
}

/// The leaves of the trees that are kept.
static bk_pair range_of_leaves(const bk_trees *trees) {
    const bk_tree *faces = &trees->of[BK_FACES];
    if (trees->has_only_faces)
        return (bk_pair){faces->starts[0], faces->starts[0] + faces->counts[0]};
    return (bk_pair){0, trees->leaf_count};
}

#define LEAF_ARGUMENTS .leaves = &trees->leaves, .vertices = vertices, .boxes = &trees->boxes
#define LEVEL_ARGUMENTS \
    .boxes = &trees->boxes, .first_node = tree->starts[level], \
    .first_child = tree->starts[level - 1], .child_count = tree->counts[level - 1]

/// Returns the count of measures.
static uint32_t fit_by_levels(bk_detector *d, const bk_buffer *vertices, const bk_buffer *states,
                              bool measures) {
    bk_trees *trees = &d->trees;
    const bk_pair leaves = range_of_leaves(trees);
    bk_launch(d->engine, &bk_refit_leaves_kernel, leaves.first, leaves.second,
              &(const bk_refit_leaves_call){LEAF_ARGUMENTS, .states = states,
                                            .nodes = &trees->nodes, .leaf_count = leaves.second,
                                            .is_partial = d->fitted_to == vertices});
    for (int kind = 0; kind < BK_KINDS; kind++) {
        const bk_tree *tree = &trees->of[kind];
        for (uint32_t level = 1; level < tree->levels && bk_has_tree(trees, kind); level++)
            BK_LAUNCH(d->engine, refit_level, tree->counts[level], LEVEL_ARGUMENTS,
                      .nodes = &trees->nodes, .first_leaf = tree->starts[0],
                      .leaf_shift = 3 * (level - 1));
    }
    const uint32_t count = measures ? bk_most_measures(d) : 0;
    BK_LAUNCH(d->engine, measure_boxes, count, .boxes = &trees->boxes, .sums = &trees->measures,
              .box_count = trees->node_count);
    return count;
}

/// A tree's part in a launch from `level` up, which has `*subtrees` items so far.
static bk_storey storey_of(const bk_trees *trees, int kind, uint32_t level, uint32_t *subtrees) {
    const bk_tree *tree = &trees->of[kind];
    bk_storey storey = {.first_subtree = *subtrees,
                        .first_leaf = tree->starts[0],
                        .first_child = level ? tree->starts[level - 1] : 0,
                        .child_count = level ? tree->counts[level - 1] : 0,
                        .count = bk_has_tree(trees, kind) ? tree->counts[level] : 0};
    for (uint32_t up = 0; up < BK_SUBTREE_LEVELS && level + up < tree->levels; up++)
        storey.starts[up] = tree->starts[level + up];
    *subtrees += bk_tiles(storey.count, BK_SUBTREE_WIDTH);
    return storey;
}

/// Returns the count of measures.
static uint32_t fit_by_subtrees(bk_detector *d, const bk_buffer *vertices) {
    bk_trees *trees = &d->trees;
    const uint32_t levels = trees->of[BK_FACES].levels;
    uint32_t measured = 0;
    for (uint32_t level = 0; level < levels; level += BK_SUBTREE_LEVELS) {
        uint32_t subtrees = 0;
        bk_storeys storeys;
        storeys.vertices = storey_of(trees, BK_VERTICES, level, &subtrees);
        storeys.faces = storey_of(trees, BK_FACES, level, &subtrees);
        storeys.edges = storey_of(trees, BK_EDGES, level, &subtrees);
        BK_LAUNCH(d->engine, fit_subtrees, subtrees, LEAF_ARGUMENTS, .states = &d->step->states,
                  .nodes = &trees->nodes, .measures = &trees->measures, .trees = storeys,
                  .first_measure = measured, .level = level,
                  .levels = BK_MIN(levels - level, BK_SUBTREE_LEVELS));
        measured += subtrees;
    }
    return measured;
}

static void fit_fans(bk_detector *d, const bk_buffer *vertices) {
    bk_trees *trees = &d->trees;
    const bk_pair leaves = range_of_leaves(trees);
    bk_launch(d->engine, &bk_fit_fan_leaves_kernel, leaves.first, leaves.second,
              &(const bk_fit_fan_leaves_call){LEAF_ARGUMENTS, .hubs = &trees->hubs,
                                              .fans = &trees->fans});
    for (int kind = 0; kind < BK_KINDS; kind++) {
        const bk_tree *tree = &trees->of[kind];
        for (uint32_t level = 1; level < tree->levels && bk_has_tree(trees, kind); level++)
            BK_LAUNCH(d->engine, fit_fan_level, tree->counts[level], LEVEL_ARGUMENTS,
                      .fans = &trees->fans);
    }
}

const bk_buffer *bk_boxed_vertices(const bk_detector *d) {
    return d->fitted_to ? d->fitted_to : &d->trees.vertices;
}

void bk_fit_oriented_boxes(bk_detector *d) {
    bk_trees *trees = &d->trees;
    if (!trees->is_oriented) return;
    const bk_pair leaves = range_of_leaves(trees);
    bk_launch(d->engine, &bk_orient_leaves_kernel, leaves.first, leaves.second,
              &(const bk_orient_leaves_call){.leaves = &trees->leaves,
                                             .vertices = bk_boxed_vertices(d),
                                             .oriented = &trees->oriented});
    for (int kind = 0; kind < BK_KINDS; kind++) {
        const bk_tree *tree = &trees->of[kind];
        for (uint32_t level = 1; level < tree->levels && bk_has_tree(trees, kind); level++)
            BK_LAUNCH(d->engine, orient_level, tree->counts[level], LEVEL_ARGUMENTS,
                      .oriented = &trees->oriented);
    }
}

void bk_fit_boxes(bk_detector *d, bool measures) {
    bk_trees *trees = &d->trees;
    d->fitted_to = NULL;
    trees->is_instant = d->window.from == d->window.to;
    const uint32_t count = bk_is_on_device(d->engine)
                               ? fit_by_subtrees(d, &trees->vertices)
                               : fit_by_levels(d, &trees->vertices, &d->step->states, measures);
    if (trees->has_fans) fit_fans(d, &trees->vertices);
    bk_fit_oriented_boxes(d);
    if (measures)
        trees->measure_count =
            bk_fetch(d->engine, &trees->measures, count * sizeof(float)) ? count : 0;
}

void bk_fit_boxes_to(bk_detector *d, const bk_buffer *vertices, const bk_buffer *states) {
    fit_by_levels(d, vertices, states, false);
    if (d->trees.has_fans) fit_fans(d, vertices);
    d->fitted_to = vertices;
    bk_fit_oriented_boxes(d);
    d->trees.is_fresh = false;
    d->trees.is_instant = vertices == &d->trees.vertices && d->window.from == d->window.to;
}

void bk_refit_active(bk_detector *d, bk_window window) {
    const bk_window last = d->window;
    if (bk_is_on_device(d->engine) || window.from != last.from || window.to != last.to ||
        window.reach != last.reach) {
        bk_refit_trees(d, window);
        return;
    }
    bk_split_window(d, window);
    bk_fit_boxes_to(d, &d->trees.vertices, &d->step->states);
}
