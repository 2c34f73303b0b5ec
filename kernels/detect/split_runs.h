// The median splits of the CPU path. Runs of the Morton curve jump between cells; halving each run
// across its longest extent at either time keeps both ends of a jump apart.
#ifndef BK_KERNELS_DETECT_SPLIT_RUNS_H
#define BK_KERNELS_DETECT_SPLIT_RUNS_H

#include "build.h"

/// A key holds a primitive's place along its run, and below that its *source*: its first place in
/// the longest run. So no two are equal, and the keys are all that a split has to move.
enum { BK_SOURCE_BITS = 15, BK_LONGEST_RUN = 1 << BK_SOURCE_BITS, BK_PLACE_BITS = 15 };

/// Runs up to this length are sorted whole, which takes no branch.
enum { BK_SHORT_RUN = 32 };

/// Item i is a place in the Morton order.
#define BK_ARGS_find_centres(ARRAY, VALUE) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_split_vertex, vertices) \
    ARRAY(const uint32_t, order) \
    ARRAY(bk_centre, centres) \
    ARRAY(int32_t, keys)
BK_KERNEL(find_centres) {
    a->centres[i] = bk_find_centre(a->vertices, a->primitives[a->order[i]]);
    a->keys[i] = (int32_t)(i % BK_LONGEST_RUN);
}

/// Item i is the i-th run of `run` primitives. It is halved, and so are its halves, until they are
/// `piece` long. Pieces of one leaf are the last, and their primitives go into `new_order`.
#define BK_ARGS_split_runs(ARRAY, VALUE) \
    ARRAY(const bk_centre, centres) \
    ARRAY(int32_t, keys) \
    ARRAY(int32_t, spare_keys) \
    ARRAY(const uint32_t, order) \
    ARRAY(uint32_t, new_order) \
    ARRAY(const uint32_t, hubs) \
    VALUE(uint32_t, has_fans) \
    VALUE(uint32_t, run) \
    VALUE(uint32_t, piece) \
    VALUE(uint32_t, count)
BK_DECLARE_ARGS(split_runs)

#if BK_LANES > 1

BK_INLINE size_t bk_key_source(int32_t key) {
    return (uint32_t)key % BK_LONGEST_RUN;
}

/// Gives the run's primitives new keys, along its longest extent.
BK_INLINE void bk_key_run(const bk_centre *centres, const int32_t *keys, size_t count,
                          int32_t *new_keys) {
    float low[8], extent[8];
    for (int k = 0; k < 8; k += BK_ROW_LANES) {
        bk_row least = bk_load_row(centres[bk_key_source(keys[count - 1])].at + k), most = least;
        for (size_t at = 0; at + 1 < count; at += 2) {
            const bk_row p = bk_load_row(centres[bk_key_source(keys[at])].at + k),
                         q = bk_load_row(centres[bk_key_source(keys[at + 1])].at + k);
            least = bk_row_min(least, bk_row_min(p, q));
            most = bk_row_max(most, bk_row_max(p, q));
        }
        bk_store_row(low + k, least);
        bk_store_row(extent + k, most - least);
    }
    size_t axis = 0;
    float longest = 0x1p-60f;
    for (size_t k = 0; k < 6; k++) {
        axis = extent[k] > longest ? k : axis;
        longest = BK_MAX(extent[k], longest);
    }
    const float scale = bk_scale_into(longest, BK_PLACE_BITS), start = low[axis];
    for (size_t at = 0; at < count; at++) {
        const size_t source = bk_key_source(keys[at]);
        const int32_t place = (int32_t)((centres[source].at[axis] - start) * scale);
        new_keys[at] = place << BK_SOURCE_BITS | (int32_t)source;
    }
}

/// A value that just `rank` of the keys are below. Counting fills lanes, and quickselect cannot.
BK_INLINE int32_t bk_find_cut(const int32_t *keys, size_t count, uint32_t rank) {
    int32_t cut = 0;
    for (int32_t bit = 1 << (BK_PLACE_BITS + BK_SOURCE_BITS - 1); bit; bit /= 2) {
        uint32_t below = 0;
        for (size_t at = 0; at < count; at++) below += keys[at] < cut + bit;
        if (below == rank) return cut + bit;
        cut += below < rank ? bit : 0;
    }
    return cut;
}

/// Puts the `rank` least keys first.
BK_INLINE void bk_halve_keys(const int32_t *keys, size_t count, size_t rank, int32_t *halves) {
    const int32_t cut = bk_find_cut(keys, count, (uint32_t)rank);
    for (size_t at = 0, below = 0; at < count; at++) {
        const size_t is_below = keys[at] < cut, above = rank + at - below;
        halves[above + ((below - above) & (0 - is_below))] = keys[at];
        below += is_below;
    }
}

BK_INLINE void bk_sort_keys(const int32_t *keys, size_t count, int32_t *sorted) {
    int32_t ranks[BK_SHORT_RUN] = {0};
    for (size_t other = 0; other < count; other++)
#pragma GCC unroll 1
        for (size_t at = 0; at < count; at++) ranks[at] += keys[other] < keys[at];
    for (size_t at = 0; at < count; at++) sorted[ranks[at]] = keys[at];
}

BK_INLINE void bk_split_run(const bk_split_runs_args *a, uint32_t begin, uint32_t run) {
    const uint32_t count = BK_MIN(run, a->count - begin), first = begin - begin % BK_LONGEST_RUN;
    int32_t *keys = a->keys + begin, *new_keys = a->spare_keys + begin;
    if (count <= run / 2) return;
    // A run that holds the end of a fan stays in its order, so that the fan stays whole.
    if (a->has_fans && a->hubs[a->order[first + bk_key_source(keys[0])]] !=
                           a->hubs[a->order[first + bk_key_source(keys[count - 1])]])
        return;
    bk_key_run(a->centres + first, keys, count, new_keys);
    if (count == BK_SHORT_RUN) bk_sort_keys(new_keys, BK_SHORT_RUN, keys);
    else if (count == BK_SHORT_RUN / 2) bk_sort_keys(new_keys, BK_SHORT_RUN / 2, keys);
    else bk_halve_keys(new_keys, count, run / 2, keys);
}

BK_INLINE void bk_split_runs(const bk_split_runs_args *a, uint32_t i) {
    const uint32_t begin = i * a->run, end = BK_MIN(begin + a->run, a->count);
    for (uint32_t run = a->run; run > a->piece; run /= 2)
        for (uint32_t at = begin; at < end; at += run) bk_split_run(a, at, run);
    for (uint32_t at = begin; at < end && a->piece == 8; at++)
        a->new_order[at] = a->order[begin - begin % BK_LONGEST_RUN + bk_key_source(a->keys[at])];
}

#endif

#endif
