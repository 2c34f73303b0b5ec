// A device's way to the same sums as find_columns and sum_hessians. Those take a row at a time, and
// the corner of a floor has a row as long as the cloth on it. Here a sort spreads that work out.
//
// Entry 4 slot + c is the block in that slot's column and in the row of its term's vertex c. Its
// key is (column << 32 | row), and the row of an unused one is past the last.
#ifndef BK_KERNELS_QUERY_TERMS_DEVICE_ASSEMBLY_H
#define BK_KERNELS_QUERY_TERMS_DEVICE_ASSEMBLY_H

#include "assembly.h"

/// Item i is a sorted slot. The columns ascend already, so a stable sort by row finishes the order.
#define BK_ARGS_list_entries(ARRAY, VALUE) \
    ARRAY(const uint32_t, slots) \
    ARRAY(const bk_term_hessian, hessians) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, entries) \
    VALUE(uint32_t, row_count)
BK_KERNEL(list_entries) {
    const uint32_t slot = a->slots[i];
    BK_GLOBAL const bk_term_hessian *hessian = a->hessians + slot / 4;
    const uint64_t column = hessian->vertices.index[slot % 4];
    for (uint32_t c = 0; c < 4; c++) {
        const bool is_used = BK_MAX(c, slot % 4) < hessian->count;
        a->keys[4 * i + c] = column << 32 | (is_used ? hessian->vertices.index[c] : a->row_count);
        a->entries[4 * i + c] = 4 * slot + c;
    }
}

/// Item i is a sorted entry, or one past the last. Flags the first entry of each block.
#define BK_ARGS_mark_first_entries(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(uint32_t, places) \
    VALUE(uint32_t, key_count) \
    VALUE(uint32_t, row_count)
BK_KERNEL(mark_first_entries) {
    a->places[i] = i < a->key_count && (uint32_t)a->keys[i] < a->row_count &&
                   (i == 0 || a->keys[i] != a->keys[i - 1]);
}

/// Item i is a row, or one past the last, and `places` have been scanned.
#define BK_ARGS_find_block_starts(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(const uint32_t, places) \
    ARRAY(uint32_t, starts) \
    VALUE(uint32_t, key_count)
BK_KERNEL(find_block_starts) {
    a->starts[i] = a->places[bk_first_key_of_row(a->keys, a->key_count, i)];
}

/// Item i is a sorted entry. The first of a block adds them all up.
#define BK_ARGS_sum_entries(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(const uint32_t, entries) \
    ARRAY(const uint32_t, places) \
    ARRAY(const bk_term_hessian, hessians) \
    ARRAY(const bk_term_factor, factors) \
    ARRAY(uint32_t, columns) \
    ARRAY(bk_matrix_block, blocks) \
    VALUE(uint32_t, key_count)
BK_KERNEL(sum_entries) {
    const uint32_t place = a->places[i];
    if (place == a->places[i + 1]) return;
    bk_matrix_block sum = {{0, 0, 0, 0, 0, 0, 0, 0, 0}};
    for (uint32_t k = i; k < a->key_count && a->keys[k] == a->keys[i]; k++) {
        const uint32_t entry = a->entries[k], row = entry % 4, column = entry / 4 % 4;
        const bk_term_hessian hessian = a->hessians[entry / 16];
        bk_matrix_block own = {{0, 0, 0, 0, 0, 0, 0, 0, 0}};
        for (uint32_t f = 0; f < hessian.rank; f++) {
            BK_GLOBAL const double *y = a->factors[hessian.first + f].at;
            const double sign = hessian.negatives >> f & 1 ? -1 : 1;
            for (uint32_t e = 0; e < 9; e++)
                own.at[e] += sign * y[3 * row + e / 3] * y[3 * column + e % 3];
        }
        for (int e = 0; e < 9; e++) sum.at[e] += own.at[e];
    }
    a->columns[place] = (uint32_t)(a->keys[i] >> 32);
    a->blocks[place] = sum;
}

#endif
