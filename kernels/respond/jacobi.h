// The default solver: projected Jacobi between blocks and Gauss-Seidel within them, on the
// contacts' impulses, with Nesterov's momentum. A push is an impulse carried on by momentum, and a
// lead is the shift that the pushes give a vertex.
#ifndef BK_KERNELS_RESPOND_JACOBI_H
#define BK_KERNELS_RESPOND_JACOBI_H

#include "../base/team.h"
#include "constraints.h"

/// Gauss-Seidel is not symmetric, and turns unstable as the momentum nears 1.
#define BK_MOST_MOMENTUM 0.985

BK_INLINE double bk_momentum(BK_GLOBAL const bk_zone *zone, bk_pace pace, uint32_t sweep) {
    const double age = sweep - BK_MAX(zone->restart, pace.restart);
    return bk_min(age / (age + 4), BK_MOST_MOMENTUM);
}

#define BK_ARGS_sweep_blocks(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) ARRAY(const uint32_t, colour_ends) \
    ARRAY(const bk_pace, paces) \
    ARRAY(const bk_freedom, freedoms) \
    ARRAY(bk_padded, slots) \
    VALUE(uint32_t, has_freedoms) \
    VALUE(uint32_t, sweep)
BK_DECLARE_ARGS(sweep_blocks)

BK_INLINE void bk_sweep_row(const bk_sweep_blocks_args *a, uint32_t k, double momentum) {
    BK_GLOBAL const bk_constraint *row = a->constraints + k;
    bk_padded error = bk_pad(row->offset);
    for (int c = 0; c < 4; c++)
        if (row->slots[c] != BK_NONE) error += a->slots[row->slots[c]] * row->weights[c];
    const bk_padded push = a->pushes[k];
    const bk_padded value =
        bk_updated_impulse(row, a->pasts + k, push, bk_axes_of(error), row->step);
    a->pushes[k] = value + (value - a->values[k]) * momentum;
    a->values[k] = value;
    for (int c = 0; c < 4; c++) {
        if (row->slots[c] == BK_NONE) continue;
        bk_padded change = value - push;
        if (a->has_freedoms)
            change = bk_guided(a->freedoms + a->gauges[k].vertices.index[c], change);
        BK_GLOBAL bk_padded *slot = a->slots + row->slots[c];
        *slot += change * (row->weights[c] * bk_inverse_mass_of(*slot));
    }
}

BK_INLINE void bk_sweep_rows(const bk_sweep_blocks_args *a, bk_pace pace, uint32_t begin,
                             uint32_t end, uint32_t stride) {
    uint32_t zone = BK_NONE;
    double momentum = 0;
    for (uint32_t k = begin; k < end; k += stride) {

        if (a->zones[a->constraints[k].zone].is_done) continue;
        if (a->constraints[k].zone != zone) {
            zone = a->constraints[k].zone;
            momentum = bk_momentum(a->zones + zone, pace, a->sweep);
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
    const bk_pace pace = a->paces[i];
    uint32_t begin = i * BK_BLOCK;
    // A block that comes to rest gives up its momentum.
    for (uint32_t k = begin + member; pace.rests_from == a->sweep && k < ends[BK_COLOURS - 1];
         k += members)
        a->pushes[k] = a->values[k];
    if (pace.rests_from != BK_NONE) return;
    for (uint32_t colour = 0; members > 1 && colour < BK_COLOURS - 1 && begin < ends[colour];
         colour++) {
        bk_sweep_rows(a, pace, begin + member, ends[colour], members);
        begin = ends[colour];
        bk_team_barrier_for_global();
    }
    if (member == 0) bk_sweep_rows(a, pace, begin, ends[BK_COLOURS - 1], 1);
}

BK_INLINE void bk_reset_slots(BK_GLOBAL bk_padded *slots, uint32_t begin, uint32_t end,
                              bk_padded lead) {
    for (uint32_t slot = begin; slot < end; slot++) {
        bk_inverse_mass_of(lead) = bk_inverse_mass_of(slots[slot]);
        slots[slot] = lead;
    }
}

#define BK_SLOT_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const uint32_t, slot_starts) \
    ARRAY(bk_padded, slots) \
    ARRAY(bk_padded, shifts)

/// Item i is a mover whose shift was set by other means, before any sweep.
#define BK_ARGS_load_slots BK_SLOT_ARGS
BK_KERNEL(load_slots) {
    bk_reset_slots(a->slots, a->slot_starts[i], a->slot_starts[i + 1],
                   a->shifts[a->movers[i].vertex]);
}

/// Item i is a mover. It takes up what each block did to its slot, and they all start again from
/// its new lead.
#define BK_ARGS_merge_slots(ARRAY, VALUE) \
    BK_SLOT_ARGS(ARRAY, VALUE) ARRAY(const bk_zone, zones) \
    ARRAY(const uint32_t, slot_blocks) \
    ARRAY(const bk_pace, paces) \
    ARRAY(bk_padded, shares) \
    VALUE(uint32_t, sweep)
BK_KERNEL(merge_slots) {
    const bk_mover mover = a->movers[i];
    if (a->zones[mover.zone].is_done) return;
    const uint32_t begin = a->slot_starts[i], end = a->slot_starts[i + 1];
    bool is_stirred = false;
    for (uint32_t slot = begin; slot < end; slot++)
        is_stirred |= a->paces[a->slot_blocks[slot]].rests_from >= a->sweep;
    if (!is_stirred) return;
    bk_padded shift = a->shifts[mover.vertex], old_lead = shift, ahead = bk_pad(bk_vec_of(0, 0, 0));
    for (uint32_t slot = begin; slot < end; slot++) old_lead += a->shares[slot];
    for (uint32_t slot = begin; slot < end; slot++) {
        const bk_pace pace = a->paces[a->slot_blocks[slot]];
        const bk_padded share = a->shares[slot];
        bk_padded moved = bk_axes_of(share + (a->slots[slot] - old_lead) * bk_part_of(share));
        if (pace.rests_from != BK_NONE) moved = bk_pad(bk_vec_of(0, 0, 0));
        shift += moved;
        moved *= bk_momentum(a->zones + mover.zone, pace, a->sweep);
        ahead += moved;
        bk_part_of(moved) = bk_part_of(share);
        a->shares[slot] = moved;
    }
    a->shifts[mover.vertex] = shift;
    bk_reset_slots(a->slots, begin, end, shift + ahead);
}

#endif
