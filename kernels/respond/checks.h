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
/// A worn pair may lose only this share of its gap, or the same few would sink in every step.
#define BK_WORN_LAG 0x1p-8

/// A block rests once its squared residuals are this share of what the tail allows it.
#define BK_RESTING_SHARE 0.25

/// Momentum also begins again if the squared residuals grow by this factor.
#define BK_RELAPSE 4

/// The terms that a check sums over each zone, in a bk_padded: the squared residuals of all rows
/// and of precise ones, the squared targets, and the update's product with the momentum.
#define bk_residuals_of(terms) BK_AXIS(terms, 0)
#define bk_precise_residuals_of(terms) BK_AXIS(terms, 1)
#define bk_targets_of(terms) BK_AXIS(terms, 2)
#define bk_progress_of(terms) BK_AXIS(terms, 3)

/// A block's terms are summed in strips of so many contacts, and then strip by strip.
#define BK_CHECK_STRIP 16u

/// Item i is a block. A row's residual is |project(p - s e) - p| / s, less the noise of rounding:
/// how far one more update would move it. Lengths are in filter units, so that their squares stay
/// in range. Each zone's sums within the block go to `terms`, at its first contact there.
#define BK_ARGS_check_blocks(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(const uint32_t, zone_of) \
    ARRAY(bk_zone_progress, checked_zones) \
    ARRAY(bk_block_progress, block_progress) \
    ARRAY(bk_padded, terms) \
    ARRAY(uint32_t, counters) \
    VALUE(double, scale) \
    VALUE(uint32_t, contact_count) \
    VALUE(uint32_t, is_first)
typedef struct {
    bk_padded terms[BK_BLOCK];
    uint32_t zones[BK_BLOCK];
    uint32_t open_members, faulty_members;
} bk_check_blocks_shared;
BK_DECLARE_ARGS(check_blocks)

/// Returns the row's terms.
BK_INLINE bk_padded bk_check_row(const bk_check_blocks_args *a, uint32_t k, uint32_t *faults) {
    BK_GLOBAL const bk_constraint *row = a->rows + k;
    BK_GLOBAL const bk_row_details *details = a->details + k;
    const bk_padded error = bk_error_of(row, details, a->corrections), impulse = a->impulses[k];
    const bk_padded change =
        (bk_updated_impulse(row, details, impulse, error, row->step) - impulse) *
        (a->scale / row->step);
    const double residual = bk_max(bk_vec_largest(bk_unpad(change)) - details->noise * a->scale, 0);
    const double precise = residual * details->is_precise,
                 target = row->is_tether ? 0 : details->target * a->scale;
    const bool is_slow =
        precise > target * BK_TAIL_LAG ||
        (details->is_worn && !row->is_soft && precise > 0 &&
         bk_padded_dot(error, bk_load_axes(&row->normal)) < details->target * -BK_WORN_LAG);
    const uint32_t found =
        bk_is_violated(row, details, error) * BK_HAS_VIOLATION | is_slow * BK_HAS_SLOW_ROW;
    bk_mark(&a->checked_zones[row->zone].findings,
            found | (precise * details->is_new > 0) * BK_IS_DISTURBED);
    *faults |= found;
    return bk_padded_of(residual * residual, precise * precise, target * target,
                        bk_padded_dot(change, a->extrapolated[k] - impulse));
}

BK_TEAM_KERNEL(check_blocks, 256) {
    const bool was_open = a->is_first || a->block_progress[i].is_open;
    const uint32_t begin = i * BK_BLOCK,
                   count = was_open ? BK_MIN(a->contact_count - begin, BK_BLOCK) : 0;
    if (bk_member() == 0) s->open_members = s->faulty_members = 0;
    BK_FOR_TEAM (once, i == 0 ? 1 : 0) a->counters[BK_COUNTER_OPEN] = 0;
    BK_FOR_TEAM (k, count) {
        s->terms[k] = bk_pad(bk_vec_of(0, 0, 0));
        s->zones[k] = a->zone_of[begin + k];
    }
    bk_team_barrier();
    uint32_t faults = 0, open = 0;
    BK_FOR_TEAM (k, count) {
        if (a->zones[a->rows[begin + k].zone].is_done) continue;
        s->terms[a->rows[begin + k].contact - begin] = bk_check_row(a, begin + k, &faults);
        open = 1;
    }
    if (open) bk_local_add(&s->open_members, 1u);
    if (faults) bk_local_add(&s->faulty_members, 1u);
    bk_team_barrier();
    BK_FOR_TEAM (strip, (count + BK_CHECK_STRIP - 1) / BK_CHECK_STRIP)
        for (uint32_t k = BK_MIN((strip + 1) * BK_CHECK_STRIP, count) - 1;
             k > strip * BK_CHECK_STRIP; k--)
            if (s->zones[k - 1] == s->zones[k]) s->terms[k - 1] += s->terms[k];
    bk_team_barrier_for_global();
    BK_FOR_TEAM (k, count) {
        if (k > 0 && s->zones[k - 1] == s->zones[k]) continue;
        bk_padded sums = s->terms[k];
        for (uint32_t next = (k / BK_CHECK_STRIP + 1) * BK_CHECK_STRIP;
             next < count && s->zones[next] == s->zones[k]; next += BK_CHECK_STRIP)
            sums += s->terms[next];
        a->terms[begin + k] = sums;
        if (k > 0) continue;
        BK_GLOBAL bk_block_progress *block = a->block_progress + i;
        if (a->is_first) {
            block->restart = 0;
            block->rests_from = BK_NONE;
        }
        block->zone = s->zones[0] == s->zones[count - 1] ? s->zones[0] : BK_NONE;
        block->is_open = s->open_members > 0;
        block->has_findings = s->faulty_members > 0;
        block->has_overshot = bk_progress_of(sums) < 0;
        block->precise_residual = bk_precise_residuals_of(sums);
    }
}

/// A zone is done when no contact is violated. Its precise rows must also settle, if a new one
/// disturbs them. A rough zone's need not, and it gets at most `rough_sweeps`. A solve that
/// `is_later` than the first for these ends starts with small residuals, so it ends at its tail in
/// any zone that is not small, and however little they have fallen.
#define BK_ARGS_check_zones(ARRAY, VALUE) \
    ARRAY(const bk_padded, terms) \
    ARRAY(const uint32_t, starts) \
    ARRAY(bk_zone_progress, zones) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, sweep) \
    VALUE(uint32_t, rough_sweeps) \
    VALUE(uint32_t, problem) \
    VALUE(uint32_t, is_later)
BK_KERNEL(check_zones) {
    BK_GLOBAL bk_zone_progress *zone = a->zones + i;
    if (zone->is_done) return;
    const uint32_t size = a->starts[i + 1] - a->starts[i], findings = zone->findings;
    bk_padded sums = a->terms[a->starts[i]];
    for (uint32_t block = a->starts[i] / BK_BLOCK + 1; block * BK_BLOCK < a->starts[i + 1]; block++)
        sums += a->terms[block * BK_BLOCK];
    const double residual = bk_precise_residuals_of(sums), all_residual = bk_residuals_of(sums);
    if (a->sweep == 0) zone->first_residual = residual;
    const double fall =
        a->is_later ? INFINITY : zone->first_residual * (BK_TAIL_FALL * BK_TAIL_FALL);
    const bool has_tail =
        size > (a->is_later && a->problem == BK_FOR_END ? BK_SMALL_ZONE : BK_LARGE_ZONE);
    const double tail =
        has_tail ? bk_min(fall, bk_targets_of(sums) * (BK_TAIL_GAP * BK_TAIL_GAP)) : 0;
    const bool is_in_tail = residual <= tail && !(findings & BK_HAS_SLOW_ROW);
    const bool has_fallen = a->sweep == 0
                                ? !(findings & BK_IS_DISTURBED)
                                : residual <= zone->first_residual * (BK_PRECISION * BK_PRECISION);
    zone->is_rough = zone->new_impacts >= BK_MANY_IMPACTS;
    zone->is_done = findings & BK_HAS_VIOLATION ? zone->is_rough && a->sweep >= a->rough_sweeps
                                                : zone->is_rough || is_in_tail || has_fallen;
    if (!zone->is_done) bk_mark(a->counters + BK_COUNTER_OPEN, 1);
    zone->last_findings = findings;
    zone->findings = 0;
    zone->allowance = tail / size;
    const bool restarts =
        bk_progress_of(sums) < 0 || all_residual > BK_RELAPSE * zone->least_residual;
    if (restarts) zone->restart = a->sweep;
    if (restarts || all_residual < zone->least_residual) zone->least_residual = all_residual;
}

/// After a check: a block of `count` rows that lies in a single zone rests while its own residuals
/// are small enough.
BK_INLINE void bk_judge_block(BK_GLOBAL bk_block_progress *block,
                              BK_GLOBAL const bk_zone_progress *zones, uint32_t count,
                              uint32_t sweep) {
    const double allowance =
        block->zone == BK_NONE ? 0 : zones[block->zone].allowance * count * BK_RESTING_SHARE;
    if (allowance > 0 && block->has_overshot) block->restart = sweep;
    if (block->has_findings || block->precise_residual >= allowance) block->rests_from = BK_NONE;
    else if (block->rests_from == BK_NONE) block->rests_from = sweep;
}

#endif
