// The default solver: Gauss-Seidel within each block of rows and Jacobi between blocks, with
// Nesterov's momentum. A sweep updates each row from its extrapolated impulse y:
//
//     p' = project(y - s e(y))        y' = p' + beta (p' - p)        beta = k / (k + 4)
//
// where k counts the sweeps since the momentum last began. sweep_blocks does that on each block's
// own slots, and merge_slots then adds up what the blocks did to each vertex.
#ifndef BK_KERNELS_RESPOND_JACOBI_H
#define BK_KERNELS_RESPOND_JACOBI_H

#include "checks.h"

/// Gauss-Seidel is not symmetric, and turns unstable as the momentum nears 1.
#define BK_MOST_MOMENTUM 0.985

BK_INLINE double bk_momentum(BK_GLOBAL const bk_zone_progress *zone,
                             BK_GLOBAL const bk_block_progress *block, uint32_t sweep) {
    const double age = sweep - BK_MAX(zone->restart, block->restart);
    return bk_min(age / (age + 4), BK_MOST_MOMENTUM);
}

/// Item i is a block. If the sweep `follows_check`, the block first decides whether to rest.
#define BK_ARGS_sweep_blocks(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(bk_block_progress, block_progress) \
    ARRAY(const bk_freedom, freedoms) \
    ARRAY(bk_padded, slots) \
    VALUE(uint32_t, has_freedoms) \
    VALUE(uint32_t, contact_count) \
    VALUE(uint32_t, follows_check) \
    VALUE(uint32_t, sweep)
BK_DECLARE_ARGS(sweep_blocks)

/// All that the update of a row needs, but for its slots.
typedef struct {
    bk_quad slots;
    double weights[4], bound, step;
    bk_padded normal, offset, impulse, extrapolated;
    bool is_tether;
} bk_loaded_row;

BK_INLINE void bk_load_row_at(const bk_sweep_blocks_args *a, uint32_t k, bk_loaded_row *own) {
    BK_GLOBAL const bk_constraint *row = a->rows + k;
    for (int c = 0; c < 4; c++) {
        own->slots.index[c] = row->slots.index[c];
        own->weights[c] = row->weights[c];
    }
    own->bound = row->bound;
    own->step = row->step;
    own->normal = bk_load_axes(&row->normal);
    own->offset = bk_load_padded(&row->offset);
    own->impulse = a->impulses[k];
    own->extrapolated = a->extrapolated[k];
    own->is_tether = row->is_tether;
    if (row->is_soft) own->offset += bk_yield_of(row->normal, a->details + k, own->extrapolated);
}

/// Updates row k, and moves its slots by the change, so that the block's next rows see it.
BK_INLINE void bk_sweep_row(const bk_sweep_blocks_args *a, uint32_t k, const bk_loaded_row *own,
                            double momentum) {
    bk_padded error = own->offset, values[4];
    for (int c = 0; c < 4; c++) {
        values[c] = bk_pad(bk_vec_of(0, 0, 0));
        if (own->slots.index[c] == BK_NONE) continue;
        values[c] = a->slots[own->slots.index[c]];
        error += values[c] * own->weights[c];
    }
    const bk_padded impulse = bk_project(own->extrapolated - bk_axes_of(error) * own->step,
                                         own->is_tether, own->normal, own->bound, own->step);
    a->extrapolated[k] = impulse + (impulse - own->impulse) * momentum;
    a->impulses[k] = impulse;
    for (int c = 0; c < 4; c++) {
        if (own->slots.index[c] == BK_NONE) continue;
        bk_padded change = impulse - own->extrapolated;
        if (a->has_freedoms)
            change = bk_guided(a->freedoms + a->details[k].vertices.index[c], change);
        a->slots[own->slots.index[c]] =
            values[c] + change * (own->weights[c] * bk_inverse_mass_of(values[c]));
    }
}

BK_INLINE void bk_sweep_alone(const bk_sweep_blocks_args *a,
                              BK_GLOBAL const bk_block_progress *block, uint32_t begin,
                              uint32_t end) {
    double momentum = 0;
    for (uint32_t k = begin, zone = BK_NONE; k < end; k++) {
        if (a->zones[a->rows[k].zone].is_done || a->rows[k].has_body) continue;
        if (a->rows[k].zone != zone) {
            zone = a->rows[k].zone;
            momentum = bk_momentum(a->zones + zone, block, a->sweep);
        }
        bk_loaded_row own;
        bk_load_row_at(a, k, &own);
        bk_sweep_row(a, k, &own, momentum);
    }
}

/// Each member loads a row, and updates it when its turn comes. Rows of one turn share no slot, so
/// this gives the same bytes.
BK_INLINE void bk_sweep_as_team(const bk_sweep_blocks_args *a,
                                BK_GLOBAL const bk_block_progress *block, uint32_t begin,
                                uint32_t end) {
    for (uint32_t first = begin; first < end; first += bk_members()) {
        const uint32_t k = BK_MIN(first + bk_member(), end - 1),
                       last_turn = a->rows[BK_MIN(first + bk_members(), end) - 1].turn;
        bk_loaded_row own;
        bk_load_row_at(a, k, &own);
        BK_GLOBAL const bk_zone_progress *zone = a->zones + a->rows[k].zone;
        const uint32_t own_turn =
            first + bk_member() < end && !zone->is_done && !a->rows[k].has_body ? a->rows[k].turn
                                                                                : BK_NONE;
        const double momentum = bk_momentum(zone, block, a->sweep);
        // Spare members have loaded the last row too.
        bk_team_barrier_for_global();
        for (uint32_t turn = a->rows[first].turn; turn <= last_turn; turn++) {
            if (turn == own_turn) bk_sweep_row(a, k, &own, momentum);
            bk_team_barrier_for_global();
        }
        bk_team_barrier();
    }
}

typedef uint32_t bk_sweep_blocks_shared;
BK_TEAM_KERNEL(sweep_blocks, 256) {
    (void)s;
    BK_GLOBAL bk_block_progress *block = a->block_progress + i;
    const uint32_t begin = i * BK_BLOCK, count = BK_MIN(a->contact_count - begin, BK_BLOCK);
    BK_FOR_TEAM (once, a->follows_check ? 1 : 0) bk_judge_block(block, a->zones, count, a->sweep);
    bk_team_barrier_for_global();
    // A block that comes to rest gives up its momentum.
    BK_FOR_TEAM (k, block->rests_from == a->sweep ? count : 0)
        a->extrapolated[begin + k] = a->impulses[begin + k];
    const uint32_t end = block->rests_from == BK_NONE && block->is_open ? begin + count : begin;
    if (bk_members() == 1) bk_sweep_alone(a, block, begin, end);
    else bk_sweep_as_team(a, block, begin, end);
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
    ARRAY(uint8_t, is_working) \
    VALUE(uint32_t, follows_check) \
    VALUE(uint32_t, sweep)
BK_KERNEL(merge_slots) {
    // Only a check changes which blocks work.
    if (!a->follows_check && !a->is_working[i]) return;
    const bk_mover mover = a->movers[i];
    const uint32_t begin = a->slot_starts[i], end = a->slot_starts[i + 1];
    if (a->follows_check) {
        uint32_t latest = 0;
        for (uint32_t slot = begin; slot < end; slot++)
            latest = BK_MAX(latest, a->block_progress[a->slot_blocks[slot]].rests_from);
        const bool is_done = a->zones[mover.zone].is_done;
        a->is_working[i] = !is_done && latest == BK_NONE;
        if (is_done || latest < a->sweep) return;
    }
    bk_padded correction = a->corrections[mover.vertex], old_extrapolated = correction,
              momenta = bk_pad(bk_vec_of(0, 0, 0));
    for (uint32_t slot = begin; slot < end; slot++) old_extrapolated += a->slot_momenta[slot];
    for (uint32_t slot = begin; slot < end; slot++) {
        BK_GLOBAL const bk_block_progress *block = a->block_progress + a->slot_blocks[slot];
        const bk_padded momentum = a->slot_momenta[slot];
        bk_padded moved = bk_axes_of(momentum + (a->slots[slot] - old_extrapolated) *
                                                    bk_mass_fraction_of(momentum));
        if (block->rests_from != BK_NONE) moved = bk_pad(bk_vec_of(0, 0, 0));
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
