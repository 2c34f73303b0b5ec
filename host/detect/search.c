// One search: leaves to pairs of leaves, to candidates, to survivors of the filter.
// Unless a device can do it all at once, each list is drained by the next stage before it is filled
// again, so none has to hold everything.
#include "detector.h"

/// A batch aims to fill this share of its list, so that few overflow and have to run again.
#define BATCH_FILL 0.25
#define LEAST_YIELD 0.5
#define FIRST_YIELD 16.0

/// Ordinary meshes give fewer pairs of leaves for a leaf, and fewer candidates for such a pair.
#define SUSPECT_LEAF_PAIRS 64.0
#define SUSPECT_CANDIDATES 8.0

/// A pair of nodes gives up to 64 pairs, and a 32-bit counter must hold those of a whole list.
enum { LEAST_CAPACITY = 1024, LARGEST_CAPACITY = 1 << 25 };

/// A crowd that needs longer lists than this, or than a large scene's share, is searched in
/// batches.
enum { LEAST_LONGEST = 1 << 22 };

/// A device's lists start with so many entries for each primitive, and grow where a step needs
/// more. Under a budget they cannot grow, so they start longer.
enum { DEVICE_SHARE = 4, FIXED_DEVICE_SHARE = 64 };

/// Pairs of leaves whose candidates a 32-bit counter can hold.
enum { MOST_COUNTED = 1 << 24 };

size_t bk_longest_list(const bk_detector *d) {
    const size_t plenty =
        LEAST_LONGEST + (size_t)FIXED_DEVICE_SHARE * d->topology->starts[BK_KINDS];
    return BK_MIN(BK_MIN(d->engine->on.largest_list, LARGEST_CAPACITY), plenty);
}

void bk_reserve_lists(bk_detector *d) {
    const bk_engine *engine = d->engine;
    const size_t share = !bk_is_on_device(engine) ? 1
                         : engine->budget         ? FIXED_DEVICE_SHARE
                                                  : DEVICE_SHARE;
    size_t capacity = BK_MIN(bk_longest_list(d), d->topology->starts[BK_KINDS] * share);
    if (engine->budget) {
        // The three lists take an eighth of what is left: the response needs the rest more.
        const size_t left = engine->refused ? 0 : engine->budget - engine->used;
        capacity = BK_MIN(capacity, left / 8 / (3 * sizeof(bk_pair)));
    }
    bk_resize_lists(d, BK_MAX(capacity, LEAST_CAPACITY));
}

void bk_resize_lists(bk_detector *d, size_t capacity) {
    bk_list *lists[] = {&d->leaf_pairs, &d->candidates, &d->survivors};
    for (int k = 0; k < 3; k++) {
        // Any one item's output must fit, and a leaf can meet every other.
        lists[k]->capacity = (uint32_t)(k == 0 ? BK_MAX(capacity, d->trees.leaf_count) : capacity);
        if (lists[k]->pairs.storage.size > lists[k]->capacity * sizeof(bk_pair))
            bk_release(d->engine, &lists[k]->pairs);
        lists[k]->yields[0] = lists[k]->yields[1] = FIRST_YIELD;
    }
    bk_hold_lists(d);
}

void bk_hold_lists(bk_detector *d) {
    bk_list *lists[] = {&d->leaf_pairs, &d->candidates, &d->survivors};
    for (int k = 0; k < 3; k++)
        bk_reserve(&d->workspace, &lists[k]->pairs, lists[k]->capacity * sizeof(bk_pair));
}

static uint32_t run_into_list(bk_detector *d, const bk_kernel_info *kernel, const void *call,
                              uint32_t begin, uint32_t end) {
    bk_clear_counters(d->step, BK_COUNTER_LISTED, 1);
    bk_launch(d->engine, kernel, begin, end, call);
    return bk_read_counters(d->step)[BK_COUNTER_LISTED];
}

/// Runs as many items from `*next` on as suit the list, and returns its length.
static uint32_t fill_list(const bk_search *s, bk_list *list, const bk_kernel_info *kernel,
                          const void *call, uint32_t *next, uint32_t end) {
    bk_switch_stage(s->detector->context, BK_STAGE_PAIRS);
    double *yield = &list->yields[s->askers == BK_EDGES];
    for (;;) {
        const uint32_t span =
            (uint32_t)bk_min(list->capacity * BATCH_FILL / *yield + 1, end - *next);
        const uint32_t length = run_into_list(s->detector, kernel, call, *next, *next + span);
        if (length <= list->capacity) {
            *yield = bk_max(bk_max((double)length / span, *yield / 2), LEAST_YIELD);
            *next += span;
            return length;
        }
        if (span == 1)
            bk_fail(&s->detector->engine->error, BK_ERROR_DEVICE,
                    "the device listed more pairs than exist");
        *yield = (double)list->capacity / span;
    }
}

static bk_pair_primitives_call call_for_candidates(const bk_search *s, uint32_t capacity) {
    bk_detector *d = s->detector;
    const bk_trees *trees = &d->trees;
    return (bk_pair_primitives_call){.list = &d->candidates.pairs,
                                     .counters = &d->step->counters,
                                     .capacity = capacity,
                                     .leaf_pairs = &d->leaf_pairs.pairs,
                                     .nodes = &trees->nodes,
                                     .boxes = &trees->boxes,
                                     .leaves = &trees->leaves,
                                     BK_FILTER_ARGUMENTS(d),
                                     .vertices = bk_boxed_vertices(d),
                                     .oriented = &trees->oriented,
                                     .is_oriented = trees->is_oriented,
                                     .keeps_adjacent = s->keeps_adjacent,
                                     .has_vertices = s->askers == BK_VERTICES,
                                     .has_faces = s->tree == BK_FACES,
                                     .is_instant = trees->is_instant};
}

static void search_leaf_pairs(const bk_search *s, uint32_t count) {
    bk_detector *d = s->detector;
    const bk_pair_primitives_call call = call_for_candidates(s, d->candidates.capacity);
    for (uint32_t next = 0; next < count && bk_is_ok(d->engine);) {
        const uint32_t candidates =
            fill_list(s, &d->candidates, &bk_pair_primitives_kernel, &call, &next, count);
        if (candidates) s->take(s, candidates);
    }
}

/// Counting is far cheaper than solving, so a hopeless search is refused early.
static void count_candidates(const bk_search *s, const bk_pair_leaves_call *leaves,
                             uint32_t askers) {
    bk_detector *d = s->detector;
    const bk_pair_primitives_call call = call_for_candidates(s, 0);
    uint64_t total = 0;
    for (uint32_t next = 0; next < askers && bk_is_ok(d->engine);) {
        const uint32_t count =
            fill_list(s, &d->leaf_pairs, &bk_pair_leaves_kernel, leaves, &next, askers);
        for (uint32_t first = 0; first < count; first += MOST_COUNTED)
            total += run_into_list(d, &bk_pair_primitives_kernel, &call, first,
                                   BK_MIN(first + MOST_COUNTED, count));
        bk_check_crowd(d, BK_NEAR_PAIRS, total);
    }
}

static bool may_be_slanted(const bk_search *s, uint32_t leaf_pairs, uint32_t askers) {
    return leaf_pairs >= SUSPECT_LEAF_PAIRS * askers ||
           s->detector->candidates.yields[s->askers == BK_EDGES] > SUSPECT_CANDIDATES;
}

static void search_in_batches(const bk_search *s) {
    bk_detector *d = s->detector;
    const bk_trees *trees = &d->trees;
    const bk_tree *askers = &trees->of[s->askers], *tree = &trees->of[s->tree];
    const uint32_t stride = BK_MAX(s->stride, 1);
    const uint32_t count = tree->counts[0] ? (askers->counts[0] + stride - 1) / stride : 0;
    const uint32_t top = BK_MIN(askers->levels, tree->levels) - 1;
    bk_pair_leaves_call call = {
        .list = &d->leaf_pairs.pairs,
        .counters = &d->step->counters,
        .capacity = d->leaf_pairs.capacity,
        .nodes = &trees->nodes,
        .boxes = &trees->boxes,
        .fans = &trees->fans,
        .oriented = &trees->oriented,
        .is_oriented = trees->is_oriented,
        .has_fans = trees->has_fans,
        .keeps_adjacent = s->keeps_adjacent,
        .first_leaf = askers->starts[0],
        .stride = stride,
        .root = tree->starts[tree->levels - 1],
        .is_own_tree = askers == tree,
        .is_instant = trees->is_instant,
        .top = {top, askers->starts[top], tree->starts[top], tree->counts[top]}};
    // A pair of leaves gives at most 64 candidates. They are counted first once the leaves so far
    // suggest that they could pass the limit, which is certainly so before they do.
    double listed = 0, most = (double)bk_limit_on(d->topology, BK_NEAR_PAIRS) / 64;
    for (uint32_t next = 0; next < count && bk_is_ok(d->engine);) {
        const uint32_t first = next;
        const uint32_t length =
            fill_list(s, &d->leaf_pairs, &bk_pair_leaves_kernel, &call, &next, count);
        if (may_be_slanted(s, length, next - first) && bk_orient_if_slanted(d, length)) {
            call.is_oriented = true;
            next = first;
            continue;
        }
        listed += length;
        if (listed * count <= most * next) {
            search_leaf_pairs(s, length);
            continue;
        }
        if (s->is_optional) bk_fail(&d->engine->error, BK_ERROR_INPUT, "too many pairs to keep");
        count_candidates(s, &call, count);
        most = INFINITY;
        next = first;
    }
}

/// Returns false if the lists cannot hold the search.
static bool search_at_once(const bk_search *s) {
    bk_detector *d = s->detector;
    const uint32_t *counters;
    do {
        bk_switch_stage(d->context, BK_STAGE_PAIRS);
        bk_clear_counters(d->step, BK_COUNTER_CANDIDATES, BK_COUNTER_COUNT - BK_COUNTER_CANDIDATES);
        bk_descend_trees(s, NULL);
        counters = bk_read_counters(d->step);
        if (bk_has_overflowed(d, counters)) continue;
        if (counters[BK_COUNTER_CANDIDATES]) s->take(s, counters[BK_COUNTER_CANDIDATES]);
        return true;
    } while (bk_relieve_lists(d, counters));
    return false;
}

void bk_run_search(const bk_search *s) {
    if (s->is_crowded || !bk_can_descend(s->detector) || !search_at_once(s)) search_in_batches(s);
}
