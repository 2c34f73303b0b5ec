// A device's search of whole trees at once; see kernels/device/descent.h. The lengths of its lists
// stay on the device, so the host queues all levels without waiting.
#include "detector.h"

/// A descent begins on the lowest level that has no more pairs of nodes than this. Testing them all
/// costs less than the launches for the levels above.
enum { MOST_SEEDS = 1 << 14 };

bool bk_can_descend(const bk_detector *d) {
    return bk_is_on_device(d->engine) && !d->trees.has_fans && !d->trees.is_oriented;
}

static bk_seeds seeds_of(const bk_search *s, uint32_t level) {
    if (!s) return (bk_seeds){0};
    const bk_tree *askers = &s->detector->trees.of[s->askers],
                  *tree = &s->detector->trees.of[s->tree];
    return (bk_seeds){askers->starts[level], askers->counts[level], tree->starts[level],
                      tree->counts[level]};
}

static uint64_t seed_count(const bk_search *first, const bk_search *second, uint32_t level) {
    const bk_seeds p = seeds_of(first, level), q = seeds_of(second, level);
    return (uint64_t)p.askers * p.others + (uint64_t)q.askers * q.others;
}

void bk_descend_trees(const bk_search *s, const bk_search *second) {
    bk_detector *d = s->detector;
    const bk_trees *trees = &d->trees;
    uint32_t level = 1;
    while (seed_count(s, second, level) > MOST_SEEDS) level++;
    bk_stream stream = {.input = BK_NONE,
                        .count = (uint32_t)seed_count(s, second, level),
                        .capacity = d->candidates.capacity};
    // The pairs of each level go to the list that the level above did not use.
    const bk_buffer *lists[2] = {&d->leaf_pairs.pairs, &d->survivors.pairs};
    uint64_t most = stream.count;
#define DESCENT_ARGUMENTS \
    .pairs = lists[level % 2], .counters = &d->step->counters, .stream = stream, \
    .nodes = &trees->nodes, .boxes = &trees->boxes
    for (;; level--) {
        stream.teams = BK_MIN(bk_tiles(most, BK_DESCENT_TILE), d->engine->on.teams);
        if (level == 0) break;
        stream.output = BK_COUNTER_NODE_PAIRS + level - 1;
        BK_LAUNCH(d->engine, descend_nodes, stream.teams, DESCENT_ARGUMENTS,
                  .list = lists[(level - 1) % 2], .seeds = seeds_of(s, level),
                  .more_seeds = seeds_of(second, level), .stride = level == 1 ? s->stride : 1,
                  .is_ordered = s->askers <= s->tree);
        stream.input = stream.output;
        most = BK_MIN(64 * most, stream.capacity);
    }
    stream.output = BK_COUNTER_CANDIDATES;
    BK_LAUNCH(d->engine, descend_leaves, stream.teams, DESCENT_ARGUMENTS,
              .list = &d->candidates.pairs, .leaves = &trees->leaves, BK_FILTER_ARGUMENTS(d),
              .keeps_adjacent = s->keeps_adjacent);
}

static uint32_t longest_of(const uint32_t *counters) {
    uint32_t longest = 0;
    for (int k = BK_COUNTER_CANDIDATES; k < BK_COUNTER_COUNT; k++)
        longest = BK_MAX(longest, counters[k]);
    return longest;
}

bool bk_has_overflowed(const bk_detector *d, const uint32_t *counters) {
    return longest_of(counters) > d->candidates.capacity;
}

bool bk_relieve_lists(bk_detector *d, const uint32_t *counters) {
    const size_t needed = longest_of(counters), longest = bk_longest_list(d);
    // The levels below one that overflowed have not been counted, and tend to be longer still.
    const size_t wanted = counters[BK_COUNTER_CANDIDATES] ? needed + needed / 2 : 4 * needed;
    if (bk_renew_trees(d)) return true;
    if (d->engine->budget || needed > longest) return false;
    if (!bk_is_ok(d->engine)) return false;
    bk_resize_lists(d, BK_MIN(wanted, longest));
    if (d->engine->error.status != BK_ERROR_MEMORY) return true;
    // Batches make do with the lists as they were at first.
    bk_engine_begin(d->engine);
    bk_reserve_lists(d);
    return false;
}
