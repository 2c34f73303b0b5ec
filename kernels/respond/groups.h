// Groups: runs of equal keys in a sorted array, such as the contacts of a zone or of a vertex.
// The low `shift` bits only order a group. Keys from `limit` up sort last and belong to no group.
#ifndef BK_KERNELS_RESPOND_GROUPS_H
#define BK_KERNELS_RESPOND_GROUPS_H

#include "../scene/types.h"

BK_INLINE bool bk_ends_group(BK_GLOBAL const uint64_t *keys, uint32_t i, uint32_t count,
                             uint32_t limit, uint32_t shift) {
    return i < count && keys[i] >> shift < limit &&
           (i + 1 == count || keys[i + 1] >> shift != keys[i] >> shift);
}

/// Runs on count + 1 items. An exclusive scan turns the marks into each key's group.
#define BK_ARGS_mark_groups(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(uint32_t, marks) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, count) \
    VALUE(uint32_t, limit) \
    VALUE(uint32_t, shift)
BK_KERNEL(mark_groups) {
    if (i == 0) a->counters[BK_COUNTER_GROUPS] = a->counters[BK_COUNTER_MEMBERS] = 0;
    a->marks[i] = bk_ends_group(a->keys, i, a->count, a->limit, a->shift) ? 1 : 0;
}

/// Group g spans the keys from starts[g] to starts[g + 1].
#define BK_ARGS_place_groups(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(const uint32_t, group_of) \
    ARRAY(uint32_t, starts) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, count) \
    VALUE(uint32_t, limit) \
    VALUE(uint32_t, shift)
BK_KERNEL(place_groups) {
    if (i == 0) a->starts[0] = 0;
    if (!bk_ends_group(a->keys, i, a->count, a->limit, a->shift)) return;
    const uint32_t groups = a->group_of[i] + 1;
    a->starts[groups] = i + 1;
    if (groups != a->group_of[a->count]) return;
    a->counters[BK_COUNTER_GROUPS] = groups;
    a->counters[BK_COUNTER_MEMBERS] = i + 1;
}

#if BK_HAS_DOUBLES
/// Sums are taken in blocks of a fixed size, so that their rounding is the same everywhere.
#define BK_SUM_BLOCK 128u

/// Item i is a column of a block of rows. Each group's rows in it are added into the first of them.
#define BK_ARGS_sum_blocks(ARRAY, VALUE) \
    ARRAY(const uint32_t, group_of) \
    ARRAY(double, terms) \
    VALUE(uint32_t, row_count) \
    VALUE(uint32_t, width)
BK_KERNEL(sum_blocks) {
    const uint32_t begin = i / a->width * BK_SUM_BLOCK,
                   end = BK_MIN(begin + BK_SUM_BLOCK, a->row_count);
    BK_GLOBAL double *column = a->terms + i % a->width;
    size_t head = begin;
    double sum = 0;
    for (uint32_t row = begin, group = a->group_of[begin]; row < end; row++) {
        const uint32_t own = a->group_of[row];
        const double term = column[(size_t)row * a->width];
        if (own != group) {
            column[head * a->width] = sum;
            head = row;
            group = own;
            sum = 0;
        }
        sum += term;
    }
    column[head * a->width] = sum;
}

BK_INLINE void bk_store_vec(BK_GLOBAL double *row, bk_vec value) {
    row[0] = value.x;
    row[1] = value.y;
    row[2] = value.z;
}

/// Completes sum_blocks for one column of rows in one group, from the group's or a block's first.
BK_INLINE double bk_range_sum(BK_GLOBAL const double *rows, uint32_t width, uint32_t column,
                              uint32_t begin, uint32_t end) {
    double sum = 0;
    for (size_t row = begin; row < end; row = (row / BK_SUM_BLOCK + 1) * BK_SUM_BLOCK)
        sum += rows[row * width + column];
    return sum;
}

BK_INLINE double bk_group_sum(BK_GLOBAL const double *rows, uint32_t width, uint32_t column,
                              BK_GLOBAL const uint32_t *starts, uint32_t group) {
    return bk_range_sum(rows, width, column, starts[group], starts[group + 1]);
}
#endif

#endif
