// Warm starting: a step's first solve begins from the impulses of the step before.
#ifndef BK_KERNELS_RESPOND_WARM_START_H
#define BK_KERNELS_RESPOND_WARM_START_H

#include "conjugate.h"

/// A pair's impulse in the last step.
typedef struct {
    uint64_t key;
    bk_vec impulse;
} bk_cached_impulse;

#define BK_ARGS_store_warm_start(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const uint64_t, keys) \
    ARRAY(const uint32_t, order) \
    ARRAY(bk_cached_impulse, warm_start)
BK_KERNEL(store_warm_start) {
    const bk_cached_impulse memory = {a->keys[i], a->contacts[a->order[i]].impulse};
    a->warm_start[i] = memory;
}

/// Starts each contact from the sum of its pair's impulses in the last step.
#define BK_ARGS_load_warm_start(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_cached_impulse, warm_start) \
    VALUE(uint32_t, warm_start_count) \
    VALUE(uint32_t, shift)
BK_KERNEL(load_warm_start) {
    BK_GLOBAL const bk_constraint *row = a->rows + i;
    if (a->zones[row->zone].is_done || row->is_tether) return;
    const uint64_t key = bk_pair_key(a->contacts[row->contact].pair, a->shift);
    uint32_t low = 0, high = a->warm_start_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (a->warm_start[middle].key < key) low = middle + 1;
        else high = middle;
    }
    bk_vec sum = bk_vec_of(0, 0, 0);
    for (; low < a->warm_start_count && a->warm_start[low].key == key; low++)
        sum = bk_vec_add(sum, a->warm_start[low].impulse);
    a->impulses[i] = a->extrapolated[i] = bk_project_impulse(row, bk_pad(sum), 0);
}

/// The last step's load may have been far greater than this one's, and a solve that had to undo it
/// might end first. So each zone scales its cached impulses p by the t in [0, 1] that minimises
/// t p.b + t^2 p.A p / 2, which is never worse than none. The terms are those of -p.b and p.A p.
#define BK_ARGS_measure_warm_start BK_CONJUGATE_ARGS
BK_KERNEL(measure_warm_start) {
    BK_GLOBAL const bk_constraint *row = a->rows + i;
    BK_GLOBAL double *sums = bk_open_sums(a->terms, row->contact, a->zones + row->zone);
    if (!sums) return;
    sums[BK_FIRST_SUM] = -bk_scaled_dot(a->impulses[i], bk_pad(row->offset), a->scale);
    sums[BK_SECOND_SUM] = bk_scaled_dot(
        a->impulses[i], bk_row_correction(row, a->details + i, a->corrections), a->scale);
}

#define BK_ARGS_scale_warm_start BK_SOLVER_ARGS
BK_KERNEL(scale_warm_start) {
    BK_GLOBAL const bk_zone_progress *zone = a->zones + a->rows[i].zone;
    if (!zone->is_done)
        a->impulses[i] = a->extrapolated[i] = a->impulses[i] * bk_min(zone->factor, 1);
}

#endif
