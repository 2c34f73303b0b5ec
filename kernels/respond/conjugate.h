// The second solver: matrix-free conjugate gradients, after Volino and Magnenat-Thalmann (2000).
// They solve equalities, so here the residual is a projected Jacobi update, contacts that do not
// push stay out of the direction q, and each step is projected, so that contacts never pull:
//
//     r = project(p - s e) - p                       find_residuals
//     beta = max(0, r.(r - r_old) / r_old.r_old)     find_direction_factors
//     q = r + beta q                                 update_directions
//     alpha = q.r / q.(r(p) - r(p + q))              find_curvatures, find_step_lengths
//     p = project(p + alpha q)                       take_steps
//
// Each product is weighted by 1 / s and summed over a zone, which has its own alpha and beta.
#ifndef BK_KERNELS_RESPOND_CONJUGATE_H
#define BK_KERNELS_RESPOND_CONJUGATE_H

#include "constraints.h"

/// Columns of the two sums that each half of an iteration takes.
enum { BK_FIRST_SUM, BK_SECOND_SUM, BK_CONJUGATE_WIDTH };

#define BK_CONJUGATE_ARGS(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(bk_padded, residuals) \
    ARRAY(bk_padded, directions) \
    ARRAY(double, terms) \
    VALUE(double, scale)

/// Starts contact i's sums, and returns NULL if its zone is done.
BK_INLINE BK_GLOBAL double *bk_open_sums(BK_GLOBAL double *terms, uint32_t i,
                                         BK_GLOBAL const bk_zone_progress *zone) {
    BK_GLOBAL double *sums = terms + BK_CONJUGATE_WIDTH * (size_t)i;
    sums[BK_FIRST_SUM] = sums[BK_SECOND_SUM] = 0;
    return zone->is_done ? 0 : sums;
}

BK_INLINE double bk_scaled_dot(bk_padded a, bk_padded b, double scale) {
    return bk_padded_dot(a * scale, b * scale);
}

#define BK_ARGS_find_residuals BK_CONJUGATE_ARGS
BK_KERNEL(find_residuals) {
    BK_GLOBAL const bk_constraint *row = a->rows + i;
    BK_GLOBAL double *sums = bk_open_sums(a->terms, row->contact, a->zones + row->zone);
    if (!sums) return;
    const double step = a->details[i].joint_step;
    const bk_padded error = bk_error_of(row, a->details + i, a->corrections),
                    impulse = a->impulses[i];
    const bk_padded residual =
        bk_updated_impulse(row, a->details + i, impulse, error, step) - impulse;
    sums[BK_FIRST_SUM] = bk_scaled_dot(residual, residual, a->scale) / step;
    sums[BK_SECOND_SUM] = bk_scaled_dot(residual, a->residuals[i], a->scale) / step;
    a->residuals[i] = residual;
    // This solver extrapolates nothing, so that buffer keeps the error for find_curvatures.
    a->extrapolated[i] = error;
}

#define BK_ZONE_FACTOR_ARGS(ARRAY, VALUE) \
    ARRAY(const double, terms) \
    ARRAY(const uint32_t, starts) \
    ARRAY(bk_zone_progress, zones)

/// Polak and Ribiere's share of the last direction, which falls to zero where the active set
/// changes.
#define BK_ARGS_find_direction_factors BK_ZONE_FACTOR_ARGS
BK_KERNEL(find_direction_factors) {
    const double product = bk_group_sum(a->terms, BK_CONJUGATE_WIDTH, BK_FIRST_SUM, a->starts, i);
    const double overlap = bk_group_sum(a->terms, BK_CONJUGATE_WIDTH, BK_SECOND_SUM, a->starts, i);
    BK_GLOBAL bk_zone_progress *zone = a->zones + i;
    zone->factor = zone->product > 0 ? bk_max((product - overlap) / zone->product, 0) : 0;
    zone->product = product;
}

#define BK_ARGS_update_directions BK_CONJUGATE_ARGS
BK_KERNEL(update_directions) {
    BK_GLOBAL const bk_constraint *row = a->rows + i;
    if (a->zones[row->zone].is_done) return;
    const bk_padded residual = a->residuals[i], impulse = a->impulses[i];
    const bool is_active =
        bk_has_pushed(bk_unpad(impulse)) && bk_has_pushed(bk_unpad(impulse + residual));
    a->directions[i] = residual + a->directions[i] * (is_active ? a->zones[row->zone].factor : 0.0);
}

/// The curvature is the residual's fall over one whole direction, so that it includes the bounds on
/// friction and the turning of tethers. `corrections` are those of the directions here.
#define BK_ARGS_find_curvatures BK_CONJUGATE_ARGS
BK_KERNEL(find_curvatures) {
    BK_GLOBAL const bk_constraint *row = a->rows + i;
    BK_GLOBAL double *sums = bk_open_sums(a->terms, row->contact, a->zones + row->zone);
    if (!sums) return;
    const double step = a->details[i].joint_step;
    const bk_padded direction = a->directions[i], trial = a->impulses[i] + direction;
    const bk_padded error =
        a->extrapolated[i] + bk_row_correction(row, a->details + i, a->corrections);
    const bk_padded left = bk_updated_impulse(row, a->details + i, trial, error, step) - trial;
    sums[BK_FIRST_SUM] = bk_scaled_dot(direction, a->residuals[i], a->scale) / step;
    sums[BK_SECOND_SUM] = bk_scaled_dot(direction, a->residuals[i] - left, a->scale) / step;
}

/// Beyond this many Jacobi steps, projection would undo more than the line search gains.
#define BK_LONGEST_STEP 16

#define BK_ARGS_find_step_lengths BK_ZONE_FACTOR_ARGS
BK_KERNEL(find_step_lengths) {
    const double slope =
        bk_max(bk_group_sum(a->terms, BK_CONJUGATE_WIDTH, BK_FIRST_SUM, a->starts, i), 0);
    const double curvature =
        bk_group_sum(a->terms, BK_CONJUGATE_WIDTH, BK_SECOND_SUM, a->starts, i);
    a->zones[i].factor = slope < curvature * BK_LONGEST_STEP ? slope / curvature
                         : slope > 0                         ? BK_LONGEST_STEP
                                                             : 0;
}

#define BK_ARGS_take_steps BK_CONJUGATE_ARGS
BK_KERNEL(take_steps) {
    BK_GLOBAL const bk_constraint *row = a->rows + i;
    if (a->zones[row->zone].is_done) return;
    bk_padded impulse =
        bk_project_impulse(row, a->impulses[i] + a->directions[i] * a->zones[row->zone].factor, 0);
    // A tether whose impulse turns round has gone slack.
    if (row->is_tether && bk_vec_dot(bk_unpad(impulse), bk_unpad(a->impulses[i])) < 0)
        impulse = bk_pad(bk_vec_of(0, 0, 0));
    a->impulses[i] = impulse;
    a->extrapolated[i] = impulse;
}

#endif
