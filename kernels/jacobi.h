// The default solver: projected Jacobi on the contacts' impulses, with Nesterov's momentum.
#ifndef BK_KERNELS_JACOBI_H
#define BK_KERNELS_JACOBI_H

#include "constraints.h"

/// A contact's push is its value carried on by momentum.
#define BK_ARGS_sweep_contacts(ARRAY, VALUE) BK_SOLVER_ARGS(ARRAY, VALUE) VALUE(uint32_t, sweep)
BK_KERNEL(sweep_contacts) {
    BK_GLOBAL bk_constraint *row = a->constraints + i;
    BK_GLOBAL const bk_zone *zone = a->zones + row->zone;
    if (zone->is_done) return;
    const bk_vec error = bk_vec_add(row->offset, bk_shift_of(row, a->shifts));
    const bk_vec value =
        bk_updated_impulse(row, a->contacts + i, bk_unpadded(a->pushes + i), error);
    const double age = a->sweep - zone->restart;
    bk_store_padded(a->pushes + i,
                    bk_vec_step(value, bk_vec_sub(value, row->value), age / (age + 3)));
    row->value = value;
}

#endif
