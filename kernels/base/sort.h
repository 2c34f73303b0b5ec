// A stable merge sort, in which each key finds its own place by binary searches in the other runs.
// Up to a tile takes one launch and a quarter of a million keys three, however long the keys are.
#ifndef BK_KERNELS_BASE_SORT_H
#define BK_KERNELS_BASE_SORT_H

#include "team.h"

enum { BK_SORT_TILE = 1024, BK_MERGE_TILE = 256, BK_MOST_MERGED_RUNS = 16 };

/// Whether `other` goes before `key`. Equal keys keep the order of their runs.
BK_INLINE bool bk_sorts_before(uint64_t other, uint64_t key, bool is_earlier_run) {
    return other < key || (is_earlier_run && other == key);
}

/// Item i is a tile, which is sorted in local memory by merging ever longer runs.
#define BK_ARGS_sort_tiles(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(const uint32_t, values) \
    ARRAY(uint64_t, sorted_keys) \
    ARRAY(uint32_t, sorted_values) \
    VALUE(uint64_t, mask) \
    VALUE(uint32_t, count)
typedef struct {
    uint64_t keys[2][BK_SORT_TILE];
    uint16_t sources[2][BK_SORT_TILE];
} bk_sort_tiles_shared;
BK_DECLARE_ARGS(sort_tiles)
BK_TEAM_KERNEL(sort_tiles, 256) {
    const uint32_t first = i * BK_SORT_TILE, count = BK_MIN(a->count - first, BK_SORT_TILE);
    BK_FOR_TEAM (k, count) {
        s->keys[0][k] = a->keys[first + k] & a->mask;
        s->sources[0][k] = (uint16_t)k;
    }
    bk_team_barrier();
    uint32_t from = 0;
    for (uint32_t run = 1; run < count; run *= 2, from ^= 1) {
        BK_FOR_TEAM (k, count) {
            const uint64_t key = s->keys[from][k];
            const uint32_t own = k & ~(run - 1), other = own ^ run;
            const uint32_t length = other < count ? BK_MIN(count - other, run) : 0;
            uint32_t before = 0;
            for (uint32_t step = run; step; step /= 2) {
                const uint32_t probe = before + step;
                const uint64_t probed = s->keys[from][probe <= length ? other + probe - 1 : k];
                if ((probe <= length) & bk_sorts_before(probed, key, other < own)) before = probe;
            }
            const uint32_t place = (k & ~run) + before;
            s->keys[from ^ 1][place] = key;
            s->sources[from ^ 1][place] = s->sources[from][k];
        }
        bk_team_barrier();
    }
    BK_FOR_TEAM (k, count) {
        const uint32_t source = first + s->sources[from][k];
        a->sorted_keys[first + k] = a->keys[source];
        a->sorted_values[first + k] = a->values[source];
    }
}

/// The first index in [begin, end) of a sorted run whose key does not go before `key`.
BK_INLINE uint32_t bk_search_run(BK_GLOBAL const uint64_t *keys, uint64_t mask, uint32_t begin,
                                 uint32_t end, uint64_t key, bool is_earlier_run) {
    for (uint32_t length = end - begin; length;) {
        const uint32_t half_length = length / 2;
        const bool goes_on = bk_sorts_before(keys[begin + half_length] & mask, key, is_earlier_run);
        begin += goes_on ? length - half_length : 0;
        length = half_length;
    }
    return begin;
}

/// Merges every `ways` sorted runs of `run` keys, a multiple of BK_MERGE_TILE. Item i is a tile of
/// a run. Its first and last key bound a window in each other run, which holds all its searches.
#define BK_ARGS_merge_runs(ARRAY, VALUE) \
    BK_ARGS_sort_tiles(ARRAY, VALUE) VALUE(uint32_t, run) \
    VALUE(uint32_t, ways)
typedef struct {
    uint32_t windows[BK_MOST_MERGED_RUNS][2];
} bk_merge_runs_shared;
BK_DECLARE_ARGS(merge_runs)
BK_TEAM_KERNEL(merge_runs, 256) {
    const uint32_t first = i * BK_MERGE_TILE, count = BK_MIN(a->count - first, BK_MERGE_TILE);
    const uint32_t own = first / a->run % a->ways, start = (first / a->run - own) * a->run;
    const uint32_t ways = BK_MIN(a->ways, (a->count - start - 1) / a->run + 1);
    BK_FOR_TEAM (k, 2 * ways) {
        const uint32_t other = k / 2, begin = start + other * a->run;
        const uint64_t key = a->keys[first + k % 2 * (count - 1)] & a->mask;
        s->windows[other][k % 2] =
            other == own
                ? first
                : bk_search_run(a->keys, a->mask, begin, begin + BK_MIN(a->count - begin, a->run),
                                key, other < own);
    }
    bk_team_barrier();
    BK_FOR_TEAM (k, count) {
        const uint64_t key = a->keys[first + k];
        uint32_t place = start + k;
        for (uint32_t other = 0; other < ways; other++)
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): all `ways` windows are set.
            place += bk_search_run(a->keys, a->mask, s->windows[other][0], s->windows[other][1],
                                   key & a->mask, other < own) -
                     (start + other * a->run);
        a->sorted_keys[place] = key;
        a->sorted_values[place] = a->values[first + k];
    }
}

#endif
