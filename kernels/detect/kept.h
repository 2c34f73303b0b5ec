// Candidates that are kept from one search to the next. Each vertex has a reference path and a
// margin. The list holds every pair whose reference paths come within their margins, so it is
// complete for as long as no vertex strays further than that from its reference.
#ifndef BK_KERNELS_DETECT_KEPT_H
#define BK_KERNELS_DETECT_KEPT_H

#include "append.h"
#include "refit.h"

/// A pair is out of date once one of its vertices has a reference of a later generation.
typedef struct {
    bk_quad vertices;
    bk_pair pair;
    uint32_t generation, unused;
} BK_WIDE_ALIGNED bk_kept_pair;

/// A vertex's mark has BK_IS_FREE, and BK_IS_ACTIVE while its pairs are being sought anew.
enum {
    BK_IS_COVERED = 4,      ///< The list has its pairs.
    BK_IS_ASKING = 8,       ///< It is active in the step, so its pairs are wanted.
    BK_GENERATION_SHIFT = 4 ///< The generation of its reference is above these bits.
};

/// A margin is at least these shares of the vertex's thickness and of its edges' length.
#define BK_MARGIN_OF_THICKNESS 0.75
#define BK_LEAST_MARGIN 0.01
/// One that has strayed is expected to move on by this share of that, but gets at most the second
/// share of its edges' length.
#define BK_MARGIN_OF_MOVE 0.5
#define BK_MOST_MARGIN 0.1
/// A vertex may go beyond the step's end by so many of its least margins.
#define BK_LONGEST_OVERRUN 4
/// The rest of a margin covers rounding.
#define BK_USABLE_MARGIN 0.875

/// Bits of BK_COUNTER_LISTED after renew_references.
enum { BK_SOME_RENEWED = 1, BK_SOME_OVERRUN = 2 };

BK_INLINE double bk_squared_distance(bk_vec a, bk_vec b, double scale) {
    const bk_vec between = bk_vec_scale(bk_vec_sub(a, b), scale);
    return bk_vec_dot(between, between);
}

/// Item i is a vertex. It is marked as active, and gets a new reference, if it has strayed within
/// `window`, or is active in the step but not covered. All get one in generation 0. A reference's
/// thickness is the vertex's times `reach`, plus twice the margin.
///
/// If it `follows_step`, the paths start where the step has ended, so a reference's end must cover
/// them.
#define BK_ARGS_renew_references(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(const uint32_t, states) \
    ARRAY(const double, spacings) \
    ARRAY(bk_path, references) \
    ARRAY(bk_split_vertex, vertices) \
    ARRAY(uint32_t, marks) \
    ARRAY(uint32_t, counters) \
    VALUE(bk_units, units) \
    VALUE(bk_window, window) \
    VALUE(double, reach) \
    VALUE(uint32_t, generation) \
    VALUE(uint32_t, follows_step)
BK_KERNEL(renew_references) {
    BK_GLOBAL const bk_path *path = a->paths + i;
    BK_GLOBAL bk_path *reference = a->references + i;
    const uint32_t state = a->states[i];
    const uint32_t bits = (state & BK_IS_FREE) | (state & BK_IS_ACTIVE ? BK_IS_ASKING : 0);
    const uint32_t old = a->generation ? a->marks[i] & ~(uint32_t)(BK_IS_ACTIVE | BK_IS_ASKING) : 0;
    const double scale = a->units.scale, thickness = path->thickness * a->reach;
    double strayed = 0, allowed = 0;
    if (a->generation) {
        allowed = (reference->thickness - thickness) * (0.5 * BK_USABLE_MARGIN) * scale;
        if (a->window.from < 1)
            strayed = bk_squared_distance(
                path->start, a->follows_step ? reference->end : reference->start, scale);
        if (a->window.to > 0)
            strayed = bk_max(strayed, bk_squared_distance(path->end, reference->end, scale));
    }
    const bool renews =
        strayed > allowed * allowed || ((state & BK_IS_ACTIVE) && !(old & BK_IS_COVERED));
    a->marks[i] = old | bits;
    if (a->generation && !renews) return;

    const double spacing = a->spacings[i];
    const double least =
        bk_max(BK_MARGIN_OF_THICKNESS * path->thickness, BK_LEAST_MARGIN * spacing);
    const double overrun =
        a->follows_step ? sqrt(bk_squared_distance(path->start, path->end, scale)) / scale : 0;
    if (overrun > BK_LONGEST_OVERRUN * least) {
        bk_mark(a->counters + BK_COUNTER_LISTED, BK_SOME_OVERRUN);
        return;
    }
    const double expected =
        bk_min(BK_MARGIN_OF_MOVE * sqrt(strayed) / scale, BK_MOST_MARGIN * spacing);
    const double margin = bk_max(bk_max(least, expected), overrun / BK_USABLE_MARGIN);
    if (!a->follows_step) reference->start = path->start;
    reference->end = path->end;
    reference->thickness = thickness + (state & BK_IS_FREE ? 2 * margin : 0);
    const bk_window whole = {0, 1, 1};
    bk_split_path(reference, a->units, whole, true, a->vertices + i);
    if (!renews) return;
    a->marks[i] = bits | BK_IS_ACTIVE | BK_IS_COVERED | a->generation << BK_GENERATION_SHIFT;
    bk_mark(a->counters + BK_COUNTER_LISTED, BK_SOME_RENEWED);
}

/// Item i is a pair, which goes to the list's end.
#define BK_ARGS_keep_pairs(ARRAY, VALUE) \
    ARRAY(const bk_pair, pairs) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(bk_kept_pair, kept) \
    VALUE(uint32_t, first) \
    VALUE(uint32_t, generation)
BK_KERNEL(keep_pairs) {
    const bk_pair pair = a->pairs[i];
    const bk_kept_pair kept = {
        bk_vertices_of(a->primitives, pair, bk_joins_edges(a->primitives, pair)), pair,
        a->generation, 0};
    a->kept[a->first + i] = kept;
}

/// Whether a kept pair is up to date, and has a vertex that asks.
BK_INLINE bool bk_is_wanted(BK_GLOBAL const bk_kept_pair *kept, BK_GLOBAL const uint32_t *marks) {
    BK_GLOBAL const uint32_t *v = kept->vertices.index;
    const uint32_t p = marks[v[0]], q = marks[v[1]], r = marks[v[2]], s = marks[v[3]];
    const uint32_t first = BK_MAX(p, q), second = BK_MAX(r, s);
    return (((p | q | r | s) & BK_IS_ASKING) != 0) &
           (BK_MAX(first, second) >> BK_GENERATION_SHIFT <= kept->generation);
}

/// Item i is a kept pair, which is listed if it is wanted.
#define BK_ARGS_select_pairs(ARRAY, VALUE) \
    BK_LIST_ARGS(ARRAY, VALUE) ARRAY(const bk_kept_pair, kept) \
    ARRAY(const uint32_t, marks)
BK_RANGE_KERNEL(select_pairs) {
    bk_appender out;
    bk_appender_open(&out, a->list, a->capacity, a->counters);
    for (uint32_t first = begin; first < end; first += BK_BATCH) {
        size_t count = 0;
        // Writing every pair and counting only some avoids a branch that cannot be predicted.
        for (uint32_t i = first; i < BK_MIN(first + BK_BATCH, end); i++) {
            out.batch[count] = a->kept[i].pair;
            count += bk_is_wanted(a->kept + i, a->marks);
        }
        out.waiting = count;
        bk_appender_flush(&out);
    }
}

#endif
