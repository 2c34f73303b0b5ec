// The default solver: Gauss-Seidel within each block of rows and Jacobi between blocks, with
// Nesterov's momentum. A sweep updates each row from its extrapolated impulse y:
//
//     p' = project(y - s e(y))        y' = p' + beta (p' - p)        beta = k / (k + 4)
//
// where k counts the sweeps since the momentum last began. sweep_blocks does that on each block's
// own slots, and merge_slots then adds up what the blocks did to each vertex.
#ifndef BK_KERNELS_RESPOND_JACOBI_H
#define BK_KERNELS_RESPOND_JACOBI_H

#include "../base/team.h"
#include "constraints.h"

/// Gauss-Seidel is not symmetric, and turns unstable as the momentum nears 1.
#define BK_MOST_MOMENTUM 0.985

BK_INLINE double bk_momentum(BK_GLOBAL const bk_zone_progress *zone, bk_block_progress block,
                             uint32_t sweep) {
    const double age = sweep - BK_MAX(zone->restart, block.restart);
    return bk_min(age / (age + 4), BK_MOST_MOMENTUM);
}

#define BK_ARGS_sweep_blocks(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(const uint32_t, colour_ends) \
    ARRAY(const bk_block_progress, block_progress) \
    ARRAY(const bk_freedom, freedoms) \
    ARRAY(bk_padded, slots) \
    VALUE(uint32_t, has_freedoms) \
    VALUE(uint32_t, sweep)
BK_DECLARE_ARGS(sweep_blocks)

/// Updates row k, and moves its slots by the change, so that the block's next rows see it.
BK_INLINE void bk_sweep_row(const bk_sweep_blocks_args *a, uint32_t k, double momentum) {
    BK_GLOBAL const bk_constraint *row = a->rows + k;
    bk_padded error = bk_pad(row->offset);
    for (int c = 0; c < 4; c++)
        if (row->slots[c] != BK_NONE) error += a->slots[row->slots[c]] * row->weights[c];
    const bk_padded extrapolated = a->extrapolated[k];
    const bk_padded impulse =
        bk_updated_impulse(row, a->details + k, extrapolated, bk_axes_of(error), row->step);
    a->extrapolated[k] = impulse + (impulse - a->impulses[k]) * momentum;
    a->impulses[k] = impulse;
    for (int c = 0; c < 4; c++) {
        if (row->slots[c] == BK_NONE) continue;
        bk_padded change = impulse - extrapolated;
        if (a->has_freedoms)
            change = bk_guided(a->freedoms + a->details[k].vertices.index[c], change);
        BK_GLOBAL bk_padded *slot = a->slots + row->slots[c];
        *slot += change * (row->weights[c] * bk_inverse_mass_of(*slot));
    }
}

BK_INLINE void bk_sweep_rows(const bk_sweep_blocks_args *a, bk_block_progress block, uint32_t begin,
                             uint32_t end, uint32_t stride) {
    uint32_t zone = BK_NONE;
    double momentum = 0;
    for (uint32_t k = begin; k < end; k += stride) {

        if (a->zones[a->rows[k].zone].is_done) continue;
        if (a->rows[k].zone != zone) {
            zone = a->rows[k].zone;
            momentum = bk_momentum(a->zones + zone, block, a->sweep);
        }
        bk_sweep_row(a, k, momentum);
    }
}

/// Item i is a block. A team takes a colour at a time; one member alone gets the same bytes by
/// going straight through.
typedef uint32_t bk_sweep_blocks_shared;
BK_TEAM_KERNEL(sweep_blocks, 64) {
    (void)s;
    const uint32_t member = bk_member(), members = bk_members();
    BK_GLOBAL const uint32_t *ends = a->colour_ends + (size_t)i * BK_COLOURS;
    const bk_block_progress block = a->block_progress[i];
    uint32_t begin = i * BK_BLOCK;
    // A block that comes to rest gives up its momentum.
    for (uint32_t k = begin + member; block.rests_from == a->sweep && k < ends[BK_COLOURS - 1];
         k += members)
        a->extrapolated[k] = a->impulses[k];
    if (block.rests_from != BK_NONE) return;
    for (uint32_t colour = 0; members > 1 && colour < BK_COLOURS - 1 && begin < ends[colour];
         colour++) {
        bk_sweep_rows(a, block, begin + member, ends[colour], members);
        begin = ends[colour];
        bk_team_barrier_for_global();
    }
    if (member == 0) bk_sweep_rows(a, block, begin, ends[BK_COLOURS - 1], 1);
}

BK_INLINE void bk_reset_slots(BK_GLOBAL bk_padded *slots, uint32_t begin, uint32_t end,
                              bk_padded correction) {
    for (uint32_t slot = begin; slot < end; slot++) {
        bk_inverse_mass_of(correction) = bk_inverse_mass_of(slots[slot]);
        slots[slot] = correction;
    }
}

#define BK_SLOT_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const uint32_t, slot_starts) \
    ARRAY(bk_padded, slots) \
    ARRAY(bk_padded, corrections)

/// Item i is a mover whose correction was set by other means, before any sweep.
#define BK_ARGS_load_slots BK_SLOT_ARGS
BK_KERNEL(load_slots) {
    bk_reset_slots(a->slots, a->slot_starts[i], a->slot_starts[i + 1],
                   a->corrections[a->movers[i].vertex]);
}

/// Item i is a mover. Its slots all began the sweep at D = d + sum_b u_b, the correction by the
/// extrapolated impulses, where u_b is slot b's momentum. A slot with the fraction f_b of the mass
/// that ended at D_b has, with its momentum, moved the vertex by
///
///     t_b = u_b + f_b (D_b - D).    Then  d' = d + sum_b t_b,  u_b' = beta_b t_b,
///
/// and all slots begin the next sweep at D' = d' + sum_b u_b'.
#define BK_ARGS_merge_slots(ARRAY, VALUE) \
    BK_SLOT_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_zone_progress, zones) \
    ARRAY(const uint32_t, slot_blocks) \
    ARRAY(const bk_block_progress, block_progress) \
    ARRAY(bk_padded, slot_momenta) \
    VALUE(uint32_t, sweep)
BK_KERNEL(merge_slots) {
    const bk_mover mover = a->movers[i];
    if (a->zones[mover.zone].is_done) return;
    const uint32_t begin = a->slot_starts[i], end = a->slot_starts[i + 1];
    bool has_working_block = false;
    for (uint32_t slot = begin; slot < end; slot++)
        has_working_block |= a->block_progress[a->slot_blocks[slot]].rests_from >= a->sweep;
    if (!has_working_block) return;
    bk_padded correction = a->corrections[mover.vertex], old_extrapolated = correction,
              momenta = bk_pad(bk_vec_of(0, 0, 0));
    for (uint32_t slot = begin; slot < end; slot++) old_extrapolated += a->slot_momenta[slot];
    for (uint32_t slot = begin; slot < end; slot++) {
        const bk_block_progress block = a->block_progress[a->slot_blocks[slot]];
        const bk_padded momentum = a->slot_momenta[slot];
        bk_padded moved = bk_axes_of(momentum + (a->slots[slot] - old_extrapolated) *
                                                    bk_mass_fraction_of(momentum));
        if (block.rests_from != BK_NONE) moved = bk_pad(bk_vec_of(0, 0, 0));
        correction += moved;
        moved *= bk_momentum(a->zones + mover.zone, block, a->sweep);
        momenta += moved;
        bk_mass_fraction_of(moved) = bk_mass_fraction_of(momentum);
        a->slot_momenta[slot] = moved;
    }
    a->corrections[mover.vertex] = correction;
    bk_reset_slots(a->slots, begin, end, correction + momenta);
}

#endif
