// When a zone's solve is over, and which of its blocks may rest meanwhile.
#ifndef BK_KERNELS_RESPOND_CHECKS_H
#define BK_KERNELS_RESPOND_CHECKS_H

#include "constraints.h"

/// A precise solve ends when its residuals have fallen to this share.
#define BK_PRECISION 0x1p-14

/// The bulk of a large zone settles long before a few contacts at its rims do. So such a zone is
/// also done once its residuals have fallen to BK_TAIL_FALL of their first size, are BK_TAIL_GAP of
/// the targets on average, and none is above BK_TAIL_LAG of its own target.
#define BK_LARGE_ZONE 8192
#define BK_TAIL_FALL 0x1p-8
#define BK_TAIL_GAP 0x1p-10
#define BK_TAIL_LAG 0x1p-5

/// A zone that is not small and has so many new impacts is solved roughly.
#define BK_MANY_IMPACTS 4

/// A block rests once its squared residuals are this share of what the tail allows it.
#define BK_RESTING_SHARE 0.25

/// Momentum also begins again if the squared residuals grow by this factor.
#define BK_RELAPSE 4

/// The terms that a check sums over each zone and block: counts of violated and of slow rows, the
/// residuals of new rows, the squared residuals of all rows and of precise ones, squared targets,
/// and the update's product with the momentum.
enum {
    BK_VIOLATIONS,
    BK_SLOW_ROWS,
    BK_NEW_IMPACTS,
    BK_NEW_RESIDUAL,
    BK_RESIDUAL,
    BK_PRECISE_RESIDUAL,
    BK_TARGETS,
    BK_PROGRESS,
    BK_CHECK_WIDTH
};

/// A row's residual is |project(p - s e) - p| / s, less the noise of rounding: how far one more
/// update would move it. Lengths are in filter units, so that their squares stay in range.
#define BK_ARGS_check_contacts(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(double, terms) \
    VALUE(double, scale)
BK_KERNEL(check_contacts) {
    BK_GLOBAL const bk_constraint *row = a->rows + i;
    BK_GLOBAL const bk_row_details *details = a->details + i;
    BK_GLOBAL double *sums = a->terms + BK_CHECK_WIDTH * (size_t)row->contact;
    for (int k = 0; k < BK_CHECK_WIDTH; k++) sums[k] = 0;
    if (a->zones[row->zone].is_done) return;
    const bk_padded error = bk_error_of(row, details, a->corrections), impulse = a->impulses[i];
    const bk_padded change =
        (bk_updated_impulse(row, a->details + i, impulse, error, row->step) - impulse) *
        (a->scale / row->step);
    const double residual = bk_max(bk_vec_largest(bk_unpad(change)) - details->noise * a->scale, 0);
    const double target = row->kind == BK_TETHER_ROW ? 0 : details->target * a->scale;
    sums[BK_VIOLATIONS] = bk_is_violated(row, details, error) ? 1 : 0;
    sums[BK_SLOW_ROWS] = details->is_precise && residual > target * BK_TAIL_LAG ? 1 : 0;
    sums[BK_NEW_IMPACTS] = details->is_new_impact;
    sums[BK_NEW_RESIDUAL] = details->is_precise && details->is_new ? residual : 0;
    sums[BK_RESIDUAL] = residual * residual;
    sums[BK_PRECISE_RESIDUAL] = details->is_precise ? residual * residual : 0;
    sums[BK_TARGETS] = target * target;
    sums[BK_PROGRESS] = bk_padded_dot(change, a->extrapolated[i] - impulse);
}

/// A zone is done when no contact is violated. Its precise rows must also settle, if a new one
/// disturbs them. A later solve of a leg starts with small residuals, so a large zone's need not
/// fall by BK_TAIL_FALL there.
#define BK_ARGS_check_zones(ARRAY, VALUE) \
    ARRAY(const double, terms) \
    ARRAY(const uint32_t, starts) \
    ARRAY(bk_zone_progress, zones) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, sweep) \
    VALUE(uint32_t, problem) \
    VALUE(uint32_t, rough_sweeps) \
    VALUE(uint32_t, is_later_solve)
BK_KERNEL(check_zones) {
    BK_GLOBAL bk_zone_progress *zone = a->zones + i;
    if (zone->is_done) return;
    double sums[BK_CHECK_WIDTH];
    for (uint32_t k = 0; k < BK_CHECK_WIDTH; k++)
        sums[k] = bk_group_sum(a->terms, BK_CHECK_WIDTH, k, a->starts, i);
    const double residual = sums[BK_PRECISE_RESIDUAL], all_residual = sums[BK_RESIDUAL];
    if (a->sweep == 0) zone->first_residual = residual;
    const uint32_t size = a->starts[i + 1] - a->starts[i];
    const double fall =
        a->is_later_solve ? INFINITY : zone->first_residual * (BK_TAIL_FALL * BK_TAIL_FALL);
    const double tail =
        size > (a->is_later_solve && a->problem == BK_FOR_END ? BK_SMALL_ZONE : BK_LARGE_ZONE)
            ? bk_min(fall, sums[BK_TARGETS] * (BK_TAIL_GAP * BK_TAIL_GAP))
            : 0;
    const bool is_in_tail = residual <= tail && sums[BK_SLOW_ROWS] == 0;
    const bool has_fallen = a->sweep == 0
                                ? sums[BK_NEW_RESIDUAL] == 0
                                : residual <= zone->first_residual * (BK_PRECISION * BK_PRECISION);
    zone->is_rough = size > BK_SMALL_ZONE && sums[BK_NEW_IMPACTS] >= BK_MANY_IMPACTS;
    zone->is_done = zone->is_rough ? sums[BK_VIOLATIONS] == 0 || a->sweep >= a->rough_sweeps
                                   : sums[BK_VIOLATIONS] == 0 && (is_in_tail || has_fallen);
    if (!zone->is_done) bk_mark(a->counters + BK_COUNTER_OPEN, 1);
    zone->has_violations = sums[BK_VIOLATIONS] > 0;
    zone->has_slow_rows = sums[BK_SLOW_ROWS] > 0;
    zone->allowance = tail / size;
    const bool restarts = sums[BK_PROGRESS] < 0 || all_residual > BK_RELAPSE * zone->least_residual;
    if (restarts) zone->restart = a->sweep;
    if (restarts || all_residual < zone->least_residual) zone->least_residual = all_residual;
}

/// Item i is a block. One that lies in a single zone rests while its own residuals are small
/// enough.
#define BK_ARGS_check_blocks(ARRAY, VALUE) \
    ARRAY(const double, terms) \
    ARRAY(const uint32_t, zone_of) \
    ARRAY(const bk_zone_progress, zones) \
    ARRAY(bk_block_progress, block_progress) \
    VALUE(uint32_t, contact_count) \
    VALUE(uint32_t, sweep)
BK_KERNEL(check_blocks) {
    const uint32_t begin = i * BK_BLOCK, end = BK_MIN(begin + BK_BLOCK, a->contact_count);
    double sums[BK_CHECK_WIDTH];
    for (uint32_t k = 0; k < BK_CHECK_WIDTH; k++)
        sums[k] = bk_range_sum(a->terms, BK_CHECK_WIDTH, k, begin, end);
    BK_GLOBAL bk_block_progress *block = a->block_progress + i;
    const bool is_in_one_zone = a->zone_of[begin] == a->zone_of[end - 1];
    const double allowance =
        a->zones[a->zone_of[begin]].allowance * (end - begin) * BK_RESTING_SHARE;
    if (a->sweep == 0 || (is_in_one_zone && allowance > 0 && sums[BK_PROGRESS] < 0))
        block->restart = a->sweep;
    if (!is_in_one_zone || sums[BK_VIOLATIONS] + sums[BK_SLOW_ROWS] > 0 ||
        sums[BK_PRECISE_RESIDUAL] >= allowance)
        block->rests_from = BK_NONE;
    else if (a->sweep == 0 || block->rests_from == BK_NONE) block->rests_from = a->sweep;
}

#endif
