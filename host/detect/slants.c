// Deciding whether the trees need the oriented boxes of kernels/detect/oriented.h.
#include "detector.h"

/// Lists shorter than the second number cost little in any case.
enum { SAMPLES = 64, LEAST_JUDGED = 512 };

/// Oriented boxes pay where two leaves give at least the first number of candidates, and they leave
/// at most one in the second.
enum { LEAST_CANDIDATES = 12, LEAST_GAIN = 3 };

bool bk_orient_if_slanted(bk_detector *d, uint32_t count) {
    bk_engine *engine = d->engine;
    bk_trees *trees = &d->trees;
    const size_t size = trees->node_count * sizeof(bk_oriented_box);
    // As with the lists, the response needs a budget's rest more.
    const bool fits = !engine->budget || size <= trees->oriented.storage.size ||
                      size <= (engine->budget - engine->used) / 8;
    if (trees->is_oriented || count < LEAST_JUDGED || !fits) return false;
    bk_clear_counters(d->step, BK_COUNTER_SURVIVORS, 2);
    BK_LAUNCH(engine, try_oriented, SAMPLES, .leaf_pairs = &d->leaf_pairs.pairs,
              .nodes = &trees->nodes, .boxes = &trees->boxes, .leaves = &trees->leaves,
              .vertices = bk_boxed_vertices(d), .counters = &d->step->counters,
              .stride = count / SAMPLES);
    const uint32_t *counters = bk_read_counters(d->step);
    const uint32_t upright = counters[BK_COUNTER_CANDIDATES],
                   oriented = counters[BK_COUNTER_SURVIVORS];
    if (upright < LEAST_CANDIDATES * SAMPLES || upright < LEAST_GAIN * oriented) return false;
    bk_reserve(&d->workspace, &trees->oriented, size);
    trees->is_oriented = bk_is_ok(engine);
    bk_fit_oriented_boxes(d);
    return trees->is_oriented;
}
