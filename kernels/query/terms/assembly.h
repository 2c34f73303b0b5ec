// Adding the terms up into a gradient and a sparse Hessian. Each sum runs in the terms' order.
//
// Slot 4 t + c is vertex c of term t. Slots are sorted by their vertices, and unused ones come
// last.
#ifndef BK_KERNELS_QUERY_TERMS_ASSEMBLY_H
#define BK_KERNELS_QUERY_TERMS_ASSEMBLY_H

#include "records.h"

/// Three by three, in rows.
typedef struct {
    double at[9];
} bk_matrix_block;

/// A vector over the coordinates of a term's vertices.
typedef struct {
    double at[12];
} bk_term_factor;

/// A term's Hessian is the sum of a few factors' outer products with themselves. That takes less
/// memory than its blocks would, and is exactly symmetric.
typedef struct {
    bk_quad vertices; ///< As in bk_term.
    uint32_t count;
    uint32_t first, rank; ///< Its factors.
    uint32_t negatives;   ///< A bit for each that is subtracted instead.
} bk_term_hessian;

/// The three rows of a term's Hessian that belong to its vertex c.
BK_INLINE void bk_rows_of_term(BK_GLOBAL const bk_term_hessian *hessian,
                               BK_GLOBAL const bk_term_factor *factors, uint32_t c,
                               bk_term_factor *rows) {
    for (int r = 0; r < 3; r++)
        for (int e = 0; e < 12; e++) rows[r].at[e] = 0;
    for (uint32_t k = 0; k < hessian->rank; k++) {
        BK_GLOBAL const double *y = factors[hessian->first + k].at;
        const double sign = hessian->negatives >> k & 1 ? -1 : 1;
        for (uint32_t r = 0; r < 3; r++) {
            const double own = sign * y[3 * c + r];
            for (int e = 0; e < 12; e++) rows[r].at[e] += own * y[e];
        }
    }
}

/// The place of the first key whose low half is at least `row`.
BK_INLINE uint32_t bk_first_key_of_row(BK_GLOBAL const uint64_t *keys, uint32_t count,
                                       uint32_t row) {
    uint32_t low = 0, high = count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if ((uint32_t)keys[middle] < row) low = middle + 1;
        else high = middle;
    }
    return low;
}

/// Item i is a vertex, or one past the last. Finds where its slots begin.
#define BK_ARGS_find_slot_starts(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(uint32_t, starts) \
    VALUE(uint32_t, key_count)
BK_RANGE_KERNEL(find_slot_starts) {
    uint32_t low = bk_first_key_of_row(a->keys, a->key_count, begin);
    for (uint32_t i = begin; i < end; i++) {
        while (low < a->key_count && a->keys[low] < i) low++;
        a->starts[i] = low;
    }
}

/// Item i is a vertex.
#define BK_ARGS_sum_gradients(ARRAY, VALUE) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const uint32_t, slots) \
    ARRAY(const bk_term_gradient, gradients) \
    ARRAY(bk_vec, sums)
BK_KERNEL(sum_gradients) {
    bk_vec sum = bk_vec_of(0, 0, 0);
    for (uint32_t k = a->starts[i]; k < a->starts[i + 1]; k++)
        sum = bk_vec_add(sum, a->gradients[a->slots[k] / 4].of[a->slots[k] % 4]);
    a->sums[i] = sum;
}

/// A row's terms lie scattered, so a CPU fetches those of later slots while it works.
enum { BK_SLOTS_AHEAD = 8 };

#define BK_ROW_ARGS(ARRAY, VALUE) \
    ARRAY(const uint32_t, slot_starts) \
    ARRAY(const uint32_t, slots) \
    ARRAY(const bk_term_hessian, hessians) \
    VALUE(uint32_t, last_slot)

/// For a kernel with BK_ROW_ARGS.
#define BK_HESSIAN_AHEAD(a, k) ((a)->hessians + (a)->slots[BK_MIN(k, (a)->last_slot)] / 4)

/// Shell's sort, since most rows are short but a large face's corner has thousands of columns.
BK_INLINE void bk_sort_columns(BK_GLOBAL uint32_t *columns, uint32_t count) {
    uint32_t stride = 1;
    while (stride < count / 8) stride = 3 * stride + 1;
    for (; stride > 0; stride /= 3)
        for (uint32_t k = stride; k < count; k++) {
            const uint32_t column = columns[k];
            uint32_t place = k;
            for (; place >= stride && columns[place - stride] > column; place -= stride)
                columns[place] = columns[place - stride];
            columns[place] = column;
        }
}

/// Item i is a row of blocks, or one past the last. It has four words of `scratch` for each of its
/// slots. They serve as a hash set, and end with the row's columns in order at their front.
#define BK_ARGS_find_columns(ARRAY, VALUE) \
    BK_ROW_ARGS(ARRAY, VALUE) ARRAY(uint32_t, scratch) \
    ARRAY(uint32_t, lengths) \
    VALUE(uint32_t, row_count)
BK_KERNEL(find_columns) {
    a->lengths[i] = 0;
    if (i == a->row_count) return;
    const uint32_t begin = a->slot_starts[i], end = a->slot_starts[i + 1], size = 4 * (end - begin);
    if (size == 0) return;
    BK_GLOBAL uint32_t *set = a->scratch + 4 * (size_t)begin;
    for (uint32_t k = 0; k < size; k++) set[k] = BK_NONE;
    for (uint32_t k = begin; k < end; k++) {
        bk_prefetch(BK_HESSIAN_AHEAD(a, k + 2 * BK_SLOTS_AHEAD));
        for (int c = 0; c < 4; c++) {
            const uint32_t column = a->hessians[a->slots[k] / 4].vertices.index[c];
            uint32_t cell = (uint32_t)((uint64_t)(column * 0x9e3779b1u) * size >> 32);
            while ((set[cell] != BK_NONE) & (set[cell] != column))
                cell = cell + 1 < size ? cell + 1 : 0;
            set[cell] = column;
        }
    }
    uint32_t count = 0;
    for (uint32_t k = 0; k < size; k++) {
        const uint32_t column = set[k];
        set[count] = column;
        count += column != BK_NONE;
    }
    bk_sort_columns(set, count);
    a->lengths[i] = count;
}

/// Item i is a row of blocks, whose lengths have been scanned into `starts`.
#define BK_ARGS_sum_hessians(ARRAY, VALUE) \
    BK_ROW_ARGS(ARRAY, VALUE) ARRAY(const bk_term_factor, factors) \
    ARRAY(const uint32_t, scratch) \
    ARRAY(const uint32_t, starts) \
    ARRAY(uint32_t, columns) \
    ARRAY(bk_matrix_block, blocks)
BK_KERNEL(sum_hessians) {
    const uint32_t count = a->starts[i + 1] - a->starts[i];
    if (count == 0) return;
    BK_GLOBAL const uint32_t *columns = a->scratch + 4 * (size_t)a->slot_starts[i];
    BK_GLOBAL bk_matrix_block *blocks = a->blocks + a->starts[i];
    for (uint32_t k = 0; k < count; k++) {
        a->columns[a->starts[i] + k] = columns[k];
        for (int e = 0; e < 9; e++) blocks[k].at[e] = 0;
    }
    for (uint32_t k = a->slot_starts[i]; k < a->slot_starts[i + 1]; k++) {
        BK_GLOBAL const bk_term_hessian *hessian = a->hessians + a->slots[k] / 4;
        bk_prefetch(BK_HESSIAN_AHEAD(a, k + 2 * BK_SLOTS_AHEAD));
        for (int line = 0; line < 5; line++) {
            bk_prefetch(
                (const char *)(a->factors + BK_HESSIAN_AHEAD(a, k + BK_SLOTS_AHEAD)->first) +
                64 * line);
        }
        uint32_t places[4] = {0, 0, 0, 0};
        for (uint32_t left = count; left > 1; left -= left / 2)
            for (int c = 0; c < 4; c++)
                places[c] +=
                    columns[places[c] + left / 2] <= hessian->vertices.index[c] ? left / 2 : 0;
        bk_term_factor rows[3];
        bk_rows_of_term(hessian, a->factors, a->slots[k] % 4, rows);
        for (uint32_t c = 0; c < hessian->count; c++)
            for (uint32_t e = 0; e < 9; e++)
                blocks[places[c]].at[e] += rows[e / 3].at[3 * c + e % 3];
    }
}

/// Item i is a row of blocks.
#define BK_ARGS_multiply_hessian(ARRAY, VALUE) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const uint32_t, columns) \
    ARRAY(const bk_matrix_block, blocks) \
    ARRAY(const bk_vec, vector) \
    ARRAY(bk_vec, product)
BK_KERNEL(multiply_hessian) {
    bk_vec sum = bk_vec_of(0, 0, 0);
    for (uint32_t k = a->starts[i]; k < a->starts[i + 1]; k++) {
        BK_GLOBAL const double *m = a->blocks[k].at;
        const bk_vec x = a->vector[a->columns[k]];
        sum = bk_vec_add(sum, bk_vec_of(bk_vec_dot(bk_vec_of(m[0], m[1], m[2]), x),
                                        bk_vec_dot(bk_vec_of(m[3], m[4], m[5]), x),
                                        bk_vec_dot(bk_vec_of(m[6], m[7], m[8]), x)));
    }
    a->product[i] = sum;
}

/// Item i is a slot, in the terms' order. It writes three of its term's twelve rows.
#define BK_ARGS_spread_hessians(ARRAY, VALUE) \
    ARRAY(const bk_term_hessian, hessians) \
    ARRAY(const bk_term_factor, factors) \
    ARRAY(uint32_t, vertices) \
    ARRAY(double, matrices)
BK_KERNEL(spread_hessians) {
    BK_GLOBAL const bk_term_hessian *hessian = a->hessians + i / 4;
    bk_term_factor rows[3];
    bk_rows_of_term(hessian, a->factors, i % 4, rows);
    a->vertices[i] = hessian->vertices.index[i % 4];
    for (uint32_t e = 0; e < 36; e++)
        a->matrices[36 * (size_t)i + e] =
            BK_MAX(i % 4, e % 12 / 3) < hessian->count ? rows[e / 12].at[e % 12] : 0;
}

#endif
