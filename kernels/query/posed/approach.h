// Whether two rigid objects collide, and where they are closest.
#ifndef BK_KERNELS_QUERY_POSED_APPROACH_H
#define BK_KERNELS_QUERY_POSED_APPROACH_H

#include "pair_walk.h"

/// In the second object's frame. The distance is infinite where nothing was found.
typedef struct {
    double distance;
    bk_vec points[2];
    uint32_t is_unfinished, unused; ///< The walk took its most steps, so the rest means nothing.
} bk_placed_answer;

/// Item i is a pair of objects. Their distance counts up to `limit`. If it `takes_any`, the first
/// that is within the limit will do, without its points.
#define BK_ARGS_approach_placed(ARRAY, VALUE) \
    BK_OBB_TREES_ARGS(ARRAY, VALUE) ARRAY(const bk_placed_pair, pairs) \
    ARRAY(bk_placed_answer, answers) \
    VALUE(double, limit) \
    VALUE(uint32_t, takes_any)
BK_KERNEL(approach_placed) {
    const bk_obb_trees trees = BK_OBB_TREES_OF(a);
    bk_pair_walk walk;
    bk_begin_pair_walk(&walk, trees, a->pairs[i], a->most_steps);
    walk.keeps_order = !a->takes_any;
    bk_approach best = bk_no_approach();
    double limit = a->limit + walk.rounding;
    // Neighbouring pairs often have the same closest points, so their normals part each other.
    bk_vec last = best.normal;
    for (bk_two_primitives both; bk_next_primitives(&walk, false, limit, &both);) {
        if (bk_clearance_of(&both, best.normal) > limit || bk_clearance_of(&both, last) > limit)
            continue;
        if (bk_is_off_a_plane(&both, limit + walk.rounding)) continue;
        bk_approach found = best;
        found.distance = 0;
        if (!a->takes_any || bk_quick_verdict(&both.two) != BK_SURELY_INTERSECT)
            found = bk_measure_primitives(&both, walk.rounding, !a->takes_any);
        last = found.normal;
        if (found.distance > limit || found.distance >= best.distance) continue;
        best = found;
        limit = best.distance;
        if (a->takes_any || best.distance == 0) bk_end_pair_walk(&walk);
    }
    const bk_placed_answer answer = {
        best.distance, {best.points[0], best.points[1]}, walk.depth > 0, 0};
    a->answers[i] = answer;
}

#endif
