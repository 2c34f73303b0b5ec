// Stage 2, second part: candidates through the float filter. Those that its first test leaves are
// packed into lanes again, so that the costly second test wastes none.
#ifndef BK_KERNELS_DETECT_FILTER_PAIRS_H
#define BK_KERNELS_DETECT_FILTER_PAIRS_H

#include "../math/filter.h"
#include "append.h"
#include "surface.h"

/// A candidate's u, v and w, each at both ends and padded to eight floats.
typedef struct {
    float floats[24];
} bk_frame_rows;

enum { BK_U_ROW = 0, BK_V_ROW = 8, BK_W_ROW = 16, BK_THICKNESS_SLOT = 23 };

/// A pair that stays this share of U + V + W apart is one that the march clears within its cap.
#define BK_LOOSE_REACH 0x1p-6f

/// Item i is a candidate pair of primitives. If it `is_loose`, it must also clear BK_LOOSE_REACH.
#define BK_ARGS_filter_pairs(ARRAY, VALUE) \
    BK_LIST_ARGS(ARRAY, VALUE) BK_SURFACE_ARGS(ARRAY, VALUE) ARRAY(const bk_pair, candidates) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_split_vertex, vertices) \
    VALUE(uint32_t, is_edges) \
    VALUE(uint32_t, is_padded) \
    VALUE(uint32_t, is_loose)

/// Subtracts before the high and low floats are added, so that nothing is lost far from the origin.
#define BK_SPLIT_DIFFERENCE(to_high, from_high, to_low, from_low) \
    (((to_high) - (from_high)) + ((to_low) - (from_low)))

BK_INLINE void bk_difference(BK_GLOBAL const bk_split_vertex *to,
                             BK_GLOBAL const bk_split_vertex *from, float *difference) {
    for (int k = 0; k < 8; k += BK_ROW_LANES)
        bk_store_row(difference + k,
                     BK_SPLIT_DIFFERENCE(bk_load_row(to->high + k), bk_load_row(from->high + k),
                                         bk_load_row(to->low + k), bk_load_row(from->low + k)));
}

BK_INLINE void bk_load_rows(BK_GLOBAL const bk_split_vertex *vertices, bk_quad four, bool edges,
                            bk_frame_rows *rows) {
    BK_GLOBAL const bk_split_vertex *x0 = vertices + four.index[0], *x1 = vertices + four.index[1];
    BK_GLOBAL const bk_split_vertex *x2 = vertices + four.index[2], *x3 = vertices + four.index[3];
    bk_difference(edges ? x1 : x2, edges ? x0 : x1, rows->floats + BK_U_ROW);
    bk_difference(edges ? x2 : x3, edges ? x3 : x1, rows->floats + BK_V_ROW);
    bk_difference(edges ? x2 : x0, edges ? x0 : x1, rows->floats + BK_W_ROW);
}

BK_INLINE void bk_load_ends(const float *const *rows, int offset, bk_fvec *ends) {
    bk_lanes columns[8];
    bk_transpose(rows, offset, columns);
    ends[0] = bk_fvec_of(columns[0], columns[1], columns[2]);
    ends[1] = bk_fvec_of(columns[3], columns[4], columns[5]);
}

/// Loads the chosen rows into lanes, and returns their thicknesses.
BK_INLINE bk_lanes bk_load_frame(const bk_frame_rows *rows, const uint32_t *chosen, bool is_padded,
                                 bool is_loose, bk_fvec_frame *frame) {
    const float *floats[BK_LANES];
    bk_lanes thickness = {0};
    for (int lane = 0; lane < BK_LANES; lane++) {
        floats[lane] = rows[chosen[lane]].floats;
        if (is_padded) BK_LANE(thickness, lane) = floats[lane][BK_THICKNESS_SLOT];
    }
    bk_load_ends(floats, BK_U_ROW, frame->u);
    bk_load_ends(floats, BK_V_ROW, frame->v);
    bk_load_ends(floats, BK_W_ROW, frame->w);
    if (is_padded && is_loose)
        thickness += (bk_fvec_largest_of_two(frame->u) + bk_fvec_largest_of_two(frame->v) +
                      bk_fvec_largest_of_two(frame->w)) *
                     BK_LOOSE_REACH;
    return thickness;
}

/// The second vertex belongs to the first side between edges, and to the second for a face.
BK_INLINE float bk_sum_of_radii(BK_GLOBAL const bk_split_vertex *vertices, bk_quad four,
                                bool edges) {
    float radius[4];
    for (int c = 0; c < 4; c++) radius[c] = vertices[four.index[c]].high[BK_RADIUS];
    const float last = BK_MAX(radius[2], radius[3]);
    return edges ? BK_MAX(radius[0], radius[1]) + last : radius[0] + BK_MAX(radius[1], last);
}

BK_DECLARE_ARGS(filter_pairs)

/// How many candidates go through the first test before those left go through the second.
#define BK_FILTER_BATCH 192

/// Loads `count` candidates into `rows`, and lists those that the first test leaves. While it
/// computes, a CPU fetches the primitives of the `coming` ones after them.
BK_INLINE uint32_t bk_first_test(const bk_filter_pairs_args *a, BK_GLOBAL const bk_pair *candidates,
                                 uint32_t count, uint32_t coming, bool edges, bool is_padded,
                                 bk_frame_rows *rows, uint32_t *left) {
    const uint32_t filled = (count + BK_LANES - 1) / BK_LANES * BK_LANES;
    // In loops of their own, many of these loads are under way at once.
    bk_quad quads[BK_FILTER_BATCH];
    for (uint32_t k = 0; k < count; k++) {
        quads[k] = bk_vertices_of(a->primitives, candidates[k], edges);
        for (int c = 0; c < 4; c++) bk_prefetch(a->vertices + quads[k].index[c]);
    }
    for (uint32_t k = count; k < filled; k++) quads[k] = quads[0];
    for (size_t k = 0; k < filled; k++) {
        bk_load_rows(a->vertices, quads[k], edges, rows + k);
        if (is_padded)
            rows[k].floats[BK_THICKNESS_SLOT] = bk_sum_of_radii(a->vertices, quads[k], edges);
    }
    uint32_t left_count = 0;
    for (uint32_t k = 0; k < count; k += BK_LANES) {
        for (uint32_t next = k; next < BK_MIN(k + BK_LANES, coming); next++) {
            bk_prefetch(a->primitives + candidates[count + next].first);
            bk_prefetch(a->primitives + candidates[count + next].second);
        }
        uint32_t in_order[BK_LANES];
        for (uint32_t lane = 0; lane < BK_LANES; lane++) in_order[lane] = lane;
        bk_fvec_frame frame;
        const bk_lanes thickness =
            bk_load_frame(rows + k, in_order, is_padded, a->is_loose != 0, &frame);
        uint32_t kept = ~bk_surely_off_plane(&frame, thickness, is_padded);
        if (count - k < BK_LANES) kept &= (1u << (count - k)) - 1;
        // Writing every lane and counting only some avoids a branch that cannot be predicted.
        for (uint32_t lane = 0; lane < BK_LANES; lane++) {
            left[left_count] = k + lane;
            left_count += kept >> lane & 1;
        }
    }
    return left_count;
}

BK_INLINE void bk_filter_range(const bk_filter_pairs_args *a, uint32_t begin, uint32_t end,
                               bool edges, bool is_padded, bk_frame_rows *rows) {
    bk_appender out;
    bk_appender_open(&out, a->list, a->capacity, a->counters);
    for (uint32_t first = begin; first < end; first += BK_FILTER_BATCH) {
        BK_GLOBAL const bk_pair *candidates = a->candidates + first;
        uint32_t left[BK_FILTER_BATCH + BK_LANES];
        const uint32_t taken = BK_MIN(end - first, BK_FILTER_BATCH);
        const uint32_t count =
            bk_first_test(a, candidates, taken, end - first - taken, edges, is_padded, rows, left);
        for (uint32_t lane = 0; lane < BK_LANES; lane++) left[count + lane] = 0;
        // Looking up neighbours costs more than the first test, so only those that it leaves do so.
        for (uint32_t k = 0; is_padded && a->has_near && k < count; k++)
            if (bk_is_near_along_surface(a->near_starts, a->near_edges,
                                         bk_vertices_of(a->primitives, candidates[left[k]], edges),
                                         edges))
                rows[left[k]].floats[BK_THICKNESS_SLOT] = BK_LARGEST_TOLERANCE;
        if (!bk_appender_reserve(&out, BK_FILTER_BATCH)) return;
        for (uint32_t k = 0; k < count; k += BK_LANES) {
            bk_fvec_frame frame;
            const bk_lanes thickness =
                bk_load_frame(rows, left + k, is_padded, a->is_loose != 0, &frame);
            uint32_t kept = bk_surely_apart(&frame, thickness, is_padded, edges) ^ BK_ALL_LANES;
            if (count - k < BK_LANES) kept &= (1u << (count - k)) - 1;
            for (; kept; kept &= kept - 1) {
                const bk_pair pair = candidates[left[k + bk_lowest_bit(kept)]];
                bk_append(&out, pair.first, pair.second);
            }
        }
    }
    bk_appender_flush(&out);
}

/// A copy for each case keeps their branches out of the loops. They share rows, to spare the stack.
BK_INLINE void bk_filter_pairs(const bk_filter_pairs_args *a, uint32_t begin, uint32_t end) {
    bk_frame_rows rows[BK_FILTER_BATCH];
    if (a->is_padded) bk_filter_range(a, begin, end, a->is_edges != 0, true, rows);
    else if (a->is_edges) bk_filter_range(a, begin, end, true, false, rows);
    else bk_filter_range(a, begin, end, false, false, rows);
}

#endif
