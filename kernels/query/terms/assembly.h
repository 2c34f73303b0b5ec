// Adding the terms up into a gradient and a sparse Hessian. Each sum runs in the terms' order.
//
// Slot 4 t + c is vertex c of term t. Slots are sorted by their vertices, and unused ones come
// last.
#ifndef BK_KERNELS_QUERY_TERMS_ASSEMBLY_H
#define BK_KERNELS_QUERY_TERMS_ASSEMBLY_H

#include "barrier.h"

/// Three by three, in rows.
typedef struct {
    double at[9];
} bk_matrix_block;

/// The blocks on and above the diagonal, as far as the term has vertices.
typedef struct {
    bk_matrix_block blocks[10];
} bk_term_hessian;

/// For i <= j.
BK_INLINE uint32_t bk_block_of(uint32_t i, uint32_t j) {
    return j * (j + 1) / 2 + i;
}

/// Adds the block of the term's vertices i and j, in either order.
BK_INLINE void bk_add_term_block(bk_matrix_block *sum, BK_GLOBAL const bk_term_hessian *hessian,
                                 uint32_t i, uint32_t j) {
    BK_GLOBAL const double *at = hessian->blocks[bk_block_of(BK_MIN(i, j), BK_MAX(i, j))].at;
    const size_t down = i <= j ? 3 : 1, right = 4 - down;
    for (size_t e = 0; e < 9; e++) sum->at[e] += at[e / 3 * down + e % 3 * right];
}

/// Item i is a vertex, or one past the last. Finds the first key whose low half is at least i, and
/// writes its place, or if `is_mapped` what `places` has there.
#define BK_ARGS_find_row_starts(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(const uint32_t, places) \
    ARRAY(uint32_t, starts) \
    VALUE(uint32_t, key_count) \
    VALUE(uint32_t, is_mapped)
BK_KERNEL(find_row_starts) {
    uint32_t low = 0, high = a->key_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if ((uint32_t)a->keys[middle] < i) low = middle + 1;
        else high = middle;
    }
    a->starts[i] = a->is_mapped ? a->places[low] : low;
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

/// Item i is a sorted slot, which is a column of its term's Hessian. Entry 4 slot + c is that
/// column's row c, with the key (column << 32 | row). The columns ascend already, so a stable sort
/// by the row alone finishes the order.
#define BK_ARGS_list_entries(ARRAY, VALUE) \
    ARRAY(const uint32_t, slots) \
    ARRAY(const bk_term, terms) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, entries) \
    VALUE(uint32_t, vertex_count)
BK_KERNEL(list_entries) {
    const uint32_t slot = a->slots[i];
    BK_GLOBAL const bk_term *term = a->terms + slot / 4;
    const uint64_t column = term->vertices.index[slot % 4];
    for (uint32_t c = 0; c < 4; c++) {
        a->keys[4 * i + c] =
            column << 32 | (c < term->count ? term->vertices.index[c] : a->vertex_count);
        a->entries[4 * i + c] = 4 * slot + c;
    }
}

/// Item i is a sorted entry, or one past the last. Flags the first entry of each block.
#define BK_ARGS_mark_matrix_blocks(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(uint32_t, places) \
    VALUE(uint32_t, key_count)
BK_KERNEL(mark_matrix_blocks) {
    a->places[i] = i < a->key_count && (i == 0 || a->keys[i] != a->keys[i - 1]);
}

/// Item i is a sorted entry, and `places` have been scanned.
#define BK_ARGS_sum_matrix_blocks(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(const uint32_t, entries) \
    ARRAY(const uint32_t, places) \
    ARRAY(const bk_term_hessian, hessians) \
    ARRAY(uint32_t, columns) \
    ARRAY(bk_matrix_block, blocks) \
    VALUE(uint32_t, key_count) \
    VALUE(uint32_t, block_count)
BK_KERNEL(sum_matrix_blocks) {
    const uint32_t place = a->places[i];
    if (place == a->places[i + 1] || place >= a->block_count) return;
    bk_matrix_block sum = {{0, 0, 0, 0, 0, 0, 0, 0, 0}};
    for (uint32_t k = i; k < a->key_count && a->keys[k] == a->keys[i]; k++) {
        const uint32_t entry = a->entries[k];
        bk_add_term_block(&sum, a->hessians + entry / 16, entry % 4, entry / 4 % 4);
    }
    a->columns[place] = (uint32_t)(a->keys[i] >> 32);
    a->blocks[place] = sum;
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

#endif
