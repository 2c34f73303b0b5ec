// Judging a further leg: which zones gain by it, and how much of it they keep.
#ifndef BK_KERNELS_RESPOND_GAINS_H
#define BK_KERNELS_RESPOND_GAINS_H

#include "groups.h"
#include "legs.h"

/// Joins, in `parents`, what this leg or the last has pushed together: that is kept or undone as
/// one.
#define BK_ARGS_join_zones(ARRAY, VALUE) \
    BK_LEG_ARGS(ARRAY, VALUE) \
    ARRAY(uint32_t, parents)
BK_KERNEL(join_zones) {
    bk_unite(a->parents, i, bk_find_root(a->reported_zones, i));
    bk_unite(a->parents, i, a->leg_starts[i].zone);
}

#define BK_ARGS_list_zone_vertices(ARRAY, VALUE) \
    ARRAY(const uint32_t, states) \
    ARRAY(uint32_t, parents) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, order) \
    VALUE(uint32_t, vertex_count)
BK_KERNEL(list_zone_vertices) {
    a->keys[i] = a->states[i] & (BK_IS_IN_ZONE | BK_IS_AIMED) ? bk_find_root(a->parents, i)
                                                              : a->vertex_count;
    a->order[i] = i;
}

/// A zone's sums of squares, each before the leg and in the next column after it. The deviation
/// counts a lack of thickness too, so that no leg gains by losing that. The energies are those of
/// the wanted motion, and of the motions before and after.
enum {
    BK_DEVIATION = 0,
    BK_LACK = 2,
    BK_OVERSTRETCH = 4,
    BK_ENERGY = 6,
    BK_WANTED_ENERGY = 8,
    BK_DRIVEN,
    BK_GAIN_WIDTH
};

/// Item i is a listed vertex.
#define BK_ARGS_measure_gains(ARRAY, VALUE) \
    BK_LEG_ARGS(ARRAY, VALUE) BK_WEDGE_ARGS(ARRAY, VALUE) ARRAY(const uint32_t, order) \
    ARRAY(const double, inverse_masses) \
    ARRAY(double, terms) \
    VALUE(double, scale)
BK_KERNEL(measure_gains) {
    const uint32_t v = a->order[i];
    const bk_path wanted = a->wanted[v];
    BK_GLOBAL double *terms = a->terms + BK_GAIN_WIDTH * (size_t)i;
    for (int after = 0; after < 2; after++) {
        const bk_one_rings rings = {a->wedge_starts, a->wedges, a->paths, after};
        const bk_vec x = bk_place(&rings, v);
        const double lack = a->leg_starts[v].state & BK_IS_JAMMED
                                ? 0
                                : bk_lack_of(after ? a->gaps[v] : a->leg_starts[v].gap);
        const double deviation = sqrt(bk_scaled_square(bk_vec_sub(x, wanted.end), a->scale)) +
                                 lack * wanted.thickness * a->scale;
        const double excess = bk_overstretch_at(&rings, a->wanted, v, a->scale);
        terms[BK_DEVIATION + after] = deviation * deviation;
        terms[BK_LACK + after] = lack * lack;
        terms[BK_OVERSTRETCH + after] = excess * excess;
        terms[BK_ENERGY + after] =
            bk_scaled_square(bk_vec_sub(x, wanted.start), a->scale) / a->inverse_masses[v];
    }
    terms[BK_WANTED_ENERGY] =
        bk_scaled_square(bk_vec_sub(wanted.end, wanted.start), a->scale) / a->inverse_masses[v];
    terms[BK_DRIVEN] = a->states[v] & BK_IS_DRIVEN ? 1 : 0;
}

/// Whether the root of a sum falls by the share `gain` of itself.
BK_INLINE bool bk_has_fallen(const double *sums, int column, double gain) {
    const double before = sqrt(sums[column]);
    return before - sqrt(sums[column + 1]) > gain * before;
}

/// A lack of thickness or an overstretch is a share already, so it must also fall by BK_SMALL_GAIN
/// outright.
BK_INLINE bool bk_has_mended(const double *sums, int column, double gain) {
    return bk_has_fallen(sums, column, gain) &&
           sqrt(sums[column]) - sqrt(sums[column + 1]) > BK_SMALL_GAIN;
}

BK_INLINE bool bk_gains(const double *sums, double gain) {
    const bool is_no_worse =
        sums[BK_DEVIATION + 1] <= sums[BK_DEVIATION] && sums[BK_LACK + 1] <= sums[BK_LACK];
    return bk_has_fallen(sums, BK_DEVIATION, gain) || bk_has_mended(sums, BK_LACK, gain) ||
           (is_no_worse && bk_has_mended(sums, BK_OVERSTRETCH, gain));
}

/// One item, for `count` terms that were summed as one group. Marks BK_COUNTER_OPEN if the step
/// gains as a whole.
#define BK_ARGS_judge_step(ARRAY, VALUE) \
    ARRAY(const double, terms) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, count)
BK_KERNEL(judge_step) {
    double sums[BK_GAIN_WIDTH];
    for (uint32_t k = 0; k < BK_GAIN_WIDTH; k++)
        sums[k] = bk_range_sum(a->terms, BK_GAIN_WIDTH, k, i, a->count);
    a->counters[BK_COUNTER_OPEN] = bk_gains(sums, BK_GAIN);
}

/// Item i is a zone. Its mark says what share of the leg it keeps, by bk_word_of_share. A leg that
/// slides round something can end with more energy than the wanted motion has. Unless an obstacle
/// supplies that, the leg stops short: energy is convex along it.
#define BK_ARGS_judge_zones(ARRAY, VALUE) \
    ARRAY(const double, terms) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const uint64_t, keys) \
    ARRAY(bk_leg_start, leg_starts) \
    ARRAY(uint32_t, marks)
BK_KERNEL(judge_zones) {
    double sums[BK_GAIN_WIDTH];
    for (uint32_t k = 0; k < BK_GAIN_WIDTH; k++)
        sums[k] = bk_group_sum(a->terms, BK_GAIN_WIDTH, k, a->starts, i);
    const double before = sums[BK_ENERGY], after = sums[BK_ENERGY + 1],
                 most = bk_max(before, sums[BK_WANTED_ENERGY]);
    double share = 1;
    if (sums[BK_DRIVEN] == 0 && after > most)
        share = (most - before) / (after - before) * (1 - 0x1p-10);
    // The deviation is convex too, so a share of the leg gains at least that share.
    const bool is_kept = share > 0 && (bk_gains(sums, BK_GAIN / share) ||
                                       (bk_has_fallen(sums, BK_DEVIATION, BK_SMALL_GAIN / share) &&
                                        sums[BK_LACK + 1] <= sums[BK_LACK]));
    const uint32_t label = (uint32_t)a->keys[a->starts[i]];
    a->marks[label] = bk_word_of_share(is_kept ? share : 0);
    a->leg_starts[label].has_gained =
        is_kept && (bk_gains(sums, BK_GAIN / share) || sums[BK_OVERSTRETCH + 1] > 1);
}

#endif
