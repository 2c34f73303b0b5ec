// The second solver: matrix-free conjugate gradients, after Volino and Magnenat-Thalmann (2000).
// They solve equalities. Here the residual is a projected Jacobi update, idle contacts stay out of
// the direction, and each step is projected, so that contacts never pull.
#ifndef BK_KERNELS_RESPOND_CONJUGATE_H
#define BK_KERNELS_RESPOND_CONJUGATE_H

#include "constraints.h"

/// Columns of the two sums that each half of an iteration takes.
enum { BK_NUMERATOR, BK_OVERLAP, BK_CONJUGATE_WIDTH };

#define BK_CONJUGATE_ARGS(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) ARRAY(bk_padded, residuals) \
    ARRAY(bk_padded, directions) \
    ARRAY(double, rows) \
    VALUE(double, scale)

/// Starts contact i's sums, and returns NULL if its zone is done.
BK_INLINE BK_GLOBAL double *bk_open_sums(BK_GLOBAL double *rows, uint32_t i,
                                         BK_GLOBAL const bk_zone *zone) {
    BK_GLOBAL double *sums = rows + BK_CONJUGATE_WIDTH * (size_t)i;
    sums[BK_NUMERATOR] = sums[BK_OVERLAP] = 0;
    return zone->is_done ? 0 : sums;
}

BK_INLINE double bk_scaled_dot(bk_padded a, bk_padded b, double scale) {
    return bk_padded_dot(a * scale, b * scale);
}

#define BK_ARGS_find_residuals BK_CONJUGATE_ARGS
BK_KERNEL(find_residuals) {
    BK_GLOBAL const bk_constraint *row = a->constraints + i;
    BK_GLOBAL double *sums = bk_open_sums(a->rows, row->contact, a->zones + row->zone);
    if (!sums) return;
    const double step = a->gauges[i].joint_step;
    const bk_padded error = bk_error_of(row, a->gauges + i, a->shifts), value = a->values[i];
    const bk_padded residual = bk_updated_impulse(row, a->pasts + i, value, error, step) - value;
    sums[BK_NUMERATOR] = bk_scaled_dot(residual, residual, a->scale) / step;
    sums[BK_OVERLAP] = bk_scaled_dot(residual, a->residuals[i], a->scale) / step;
    a->residuals[i] = residual;
    // Until the stride is taken, the push is not needed, and its place keeps the error.
    a->pushes[i] = error;
}

#define BK_ZONE_FACTOR_ARGS(ARRAY, VALUE) \
    ARRAY(const double, rows) \
    ARRAY(const uint32_t, starts) \
    ARRAY(bk_zone, zones)

/// Polak and Ribiere's share of the last direction, which falls to zero where the active set
/// changes.
#define BK_ARGS_weigh_directions BK_ZONE_FACTOR_ARGS
BK_KERNEL(weigh_directions) {
    const double product = bk_group_sum(a->rows, BK_CONJUGATE_WIDTH, BK_NUMERATOR, a->starts, i);
    const double overlap = bk_group_sum(a->rows, BK_CONJUGATE_WIDTH, BK_OVERLAP, a->starts, i);
    BK_GLOBAL bk_zone *zone = a->zones + i;
    zone->factor = zone->product > 0 ? bk_max((product - overlap) / zone->product, 0) : 0;
    zone->product = product;
}

#define BK_ARGS_turn_directions BK_CONJUGATE_ARGS
BK_KERNEL(turn_directions) {
    BK_GLOBAL const bk_constraint *row = a->constraints + i;
    if (a->zones[row->zone].is_done) return;
    const bk_padded residual = a->residuals[i], value = a->values[i];
    const bool is_active =
        bk_has_pushed(bk_unpad(value)) && bk_has_pushed(bk_unpad(value + residual));
    a->directions[i] = residual + a->directions[i] * (is_active ? a->zones[row->zone].factor : 0.0);
}

/// The curvature is the residual's fall over one whole direction, so that it includes the bounds on
/// friction and the turning of tethers. `shifts` are those of the directions here.
#define BK_ARGS_find_curvatures BK_CONJUGATE_ARGS
BK_KERNEL(find_curvatures) {
    BK_GLOBAL const bk_constraint *row = a->constraints + i;
    BK_GLOBAL double *sums = bk_open_sums(a->rows, row->contact, a->zones + row->zone);
    if (!sums) return;
    const double step = a->gauges[i].joint_step;
    const bk_padded direction = a->directions[i], trial = a->values[i] + direction;
    const bk_padded error = a->pushes[i] + bk_shift_of(row, a->gauges + i, a->shifts);
    const bk_padded left = bk_updated_impulse(row, a->pasts + i, trial, error, step) - trial;
    sums[BK_NUMERATOR] = bk_scaled_dot(direction, a->residuals[i], a->scale) / step;
    sums[BK_OVERLAP] = bk_scaled_dot(direction, a->residuals[i] - left, a->scale) / step;
}

/// Beyond this many Jacobi steps, projection would undo more than the line search gains.
#define BK_LONGEST_STRIDE 16

#define BK_ARGS_weigh_strides BK_ZONE_FACTOR_ARGS
BK_KERNEL(weigh_strides) {
    const double slope =
        bk_max(bk_group_sum(a->rows, BK_CONJUGATE_WIDTH, BK_NUMERATOR, a->starts, i), 0);
    const double curvature = bk_group_sum(a->rows, BK_CONJUGATE_WIDTH, BK_OVERLAP, a->starts, i);
    a->zones[i].factor = slope < curvature * BK_LONGEST_STRIDE ? slope / curvature
                         : slope > 0                           ? BK_LONGEST_STRIDE
                                                               : 0;
}

#define BK_ARGS_take_strides BK_CONJUGATE_ARGS
BK_KERNEL(take_strides) {
    BK_GLOBAL const bk_constraint *row = a->constraints + i;
    if (a->zones[row->zone].is_done) return;
    bk_padded value = bk_allowed_impulse(
        row, a->pasts + i, a->values[i] + a->directions[i] * a->zones[row->zone].factor);
    // A tether whose impulse turns round has gone slack.
    if (row->kind == BK_TETHER_ROW && bk_padded_dot(value, a->values[i]) < 0)
        value = bk_pad(bk_vec_of(0, 0, 0));
    a->values[i] = value;
    a->pushes[i] = value;
}

#endif
