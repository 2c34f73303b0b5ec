// Candidates that are kept from one search to the next. Each vertex has a reference path and a
// margin. The list holds every pair whose reference paths come within their margins, so it is
// complete for as long as no vertex strays further than that from its reference.
#ifndef BK_KERNELS_DETECT_KEPT_H
#define BK_KERNELS_DETECT_KEPT_H

#include "append.h"
#include "refit.h"

/// A vertex's mark has BK_IS_FREE, BK_IS_ACTIVE while its pairs are being sought anew, and this
/// once the list has them.
enum { BK_IS_COVERED = 4 };

/// A margin is at least these shares of the vertex's thickness and of its edges' length.
#define BK_MARGIN_OF_THICKNESS 0.25
#define BK_LEAST_MARGIN 0.01
/// One that has strayed is expected to move on by this share of that, but gets at most the second
/// share of its edges' length.
#define BK_MARGIN_OF_MOVE 0.5
#define BK_MOST_MARGIN 0.1
/// The rest of a margin covers rounding.
#define BK_USABLE_MARGIN 0.875

BK_INLINE double bk_squared_distance(bk_vec a, bk_vec b, double scale) {
    const bk_vec between = bk_vec_scale(bk_vec_sub(a, b), scale);
    return bk_vec_dot(between, between);
}

/// Item i is a vertex. It is marked as active if it has strayed within `window`, or is active but
/// not covered, and then takes its path as its reference. So do all if the list `is_new`. A
/// reference's thickness is the vertex's times `reach`, plus twice the margin. BK_COUNTER_LISTED is
/// marked if any is active.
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
    VALUE(uint32_t, is_new)
BK_KERNEL(renew_references) {
    BK_GLOBAL const bk_path *path = a->paths + i;
    BK_GLOBAL bk_path *reference = a->references + i;
    const uint32_t state = a->states[i], covered = a->is_new ? 0 : a->marks[i] & BK_IS_COVERED;
    const double scale = a->units.scale, thickness = path->thickness * a->reach;
    double strayed = 0, allowed = 0;
    if (!a->is_new) {
        allowed = (reference->thickness - thickness) * (0.5 * BK_USABLE_MARGIN) * scale;
        if (a->window.from < 1) strayed = bk_squared_distance(path->start, reference->start, scale);
        if (a->window.to > 0)
            strayed = bk_max(strayed, bk_squared_distance(path->end, reference->end, scale));
    }
    const bool renews = strayed > allowed * allowed || ((state & BK_IS_ACTIVE) && !covered);
    a->marks[i] = (state & BK_IS_FREE) | (renews ? BK_IS_ACTIVE | BK_IS_COVERED : covered);
    if (renews) bk_mark(a->counters + BK_COUNTER_LISTED, BK_IS_ACTIVE);
    else if (!a->is_new) return;
    const double spacing = a->spacings[i];
    const double margin =
        bk_max(bk_max(BK_MARGIN_OF_THICKNESS * path->thickness, BK_LEAST_MARGIN * spacing),
               bk_min(BK_MARGIN_OF_MOVE * sqrt(strayed) / scale, BK_MOST_MARGIN * spacing));
    *reference = *path;
    reference->thickness = thickness + (state & BK_IS_FREE ? 2 * margin : 0);
    const bk_window whole = {0, 1, 1};
    bk_split_path(reference, a->units, whole, true, a->vertices + i);
}

/// Item i is a kept pair. It is listed if its vertices' `states` have BK_IS_ACTIVE as in `wanted`.
#define BK_ARGS_select_pairs(ARRAY, VALUE) \
    BK_LIST_ARGS(ARRAY, VALUE) ARRAY(const bk_pair, pairs) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const uint32_t, states) \
    VALUE(uint32_t, wanted) \
    VALUE(uint32_t, is_edges)
BK_RANGE_KERNEL(select_pairs) {
    bk_appender out;
    bk_appender_open(&out, a->list, a->capacity, a->counters);
    for (uint32_t first = begin; first < end; first += BK_BATCH) {
        for (uint32_t i = first; i < BK_MIN(first + BK_BATCH, end); i++) {
            const bk_pair pair = a->pairs[i];
            const bk_quad four = bk_vertices_of(a->primitives, pair, a->is_edges != 0);
            const uint32_t any = a->states[four.index[0]] | a->states[four.index[1]] |
                                 a->states[four.index[2]] | a->states[four.index[3]];
            // Writing every pair and counting only some avoids a branch that cannot be predicted.
            out.batch[out.waiting] = pair;
            out.waiting += (any & BK_IS_ACTIVE) == a->wanted;
        }
        bk_appender_flush(&out);
    }
}

#endif
