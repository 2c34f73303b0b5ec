// Light cloth under a heavy load. Each sweep lifts the load by only the ratio of the two masses,
// and the least tilt squirts the cloth out from under it. So a vertex that is pressed from both
// sides takes at least a fixed share of the heaviest mass that bears on it, through any number of
// layers (shock propagation, after Guendelman et al., 2003).
#ifndef BK_KERNELS_RESPOND_HEAVY_LOADS_H
#define BK_KERNELS_RESPOND_HEAVY_LOADS_H

#include "constraints.h"

/// A vertex is pressed from both sides if its pushes add up to less than this share of their sizes.
#define BK_PRESSED 0.25

/// A zone that is still far from its targets after this many sweeps counts its masses as so many
/// powers of two larger. That converges several times as fast, but overstates the light layers'
/// inertia.
#define BK_PATIENT_SWEEPS 64
#define BK_IMPATIENT_BITS 3u

/// Item i is a mover. Its word in `loads` takes the largest exponent of a mass or load on the other
/// side of its contacts. That only grows, so passes that are repeated until nothing changes end the
/// same in any order.
#define BK_ARGS_spread_loads(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const uint32_t, corners) \
    ARRAY(const double, corner_weights) \
    ARRAY(const double, inverse_masses) \
    ARRAY(uint32_t, loads) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, sweep)
enum { BK_LOAD_HAS_SPREAD = 1, BK_MASS_HAS_GROWN = 2 };
BK_KERNEL(spread_loads) {
    const bk_mover mover = a->movers[i];
    if (a->zones[mover.zone].is_done) return;
    const uint32_t boost =
        a->sweep >= BK_PATIENT_SWEEPS && a->zones[mover.zone].has_slow_rows ? BK_IMPATIENT_BITS : 0;
    bk_vec net = bk_vec_of(0, 0, 0);
    double gross = 0;
    uint32_t load = 0;
    for (uint32_t k = a->starts[i]; k < a->starts[i + 1]; k++) {
        const uint32_t index = a->corners[k];
        const bk_vec push = bk_vec_scale(bk_total_impulse(a->details + index, a->impulses[index]),
                                         a->corner_weights[k] * mover.inverse_mass);
        if (!bk_has_pushed(push)) continue;
        net = bk_vec_add(net, push);
        gross += bk_vec_length(push);
        BK_GLOBAL const bk_contact *contact = a->contacts + a->rows[index].contact;
        for (int c = 0; c < 4; c++) {
            const uint32_t other = contact->vertices.index[c];
            if (!(contact->free_corners >> c & 1) ||
                contact->weights[c] * a->corner_weights[k] >= 0)
                continue;
            load = BK_MAX(load, BK_MAX(bk_load_of(1 / a->inverse_masses[other]) + boost,
                                       bk_atomic_load(a->loads + other)));
        }
    }
    if (bk_vec_length(net) >= BK_PRESSED * gross || load <= bk_atomic_load(a->loads + mover.vertex))
        return;
    bk_atomic_store(a->loads + mover.vertex, load);
    const bool has_grown = bk_loaded_inverse_mass(mover.inverse_mass, load) < mover.inverse_mass;
    bk_mark(a->counters + BK_COUNTER_OPEN,
            has_grown ? BK_LOAD_HAS_SPREAD | BK_MASS_HAS_GROWN : BK_LOAD_HAS_SPREAD);
}

/// A zone's sums: the momentum that the borrowed masses took from it, its mass, and its contacts
/// with what cannot follow a shift.
enum { BK_LOST_MOMENTUM = 0, BK_ZONE_MASS = 3, BK_ANCHORS, BK_MOMENTUM_WIDTH };

/// Item i is a row. A vertex's mass is shared among its rows by their weights.
#define BK_ARGS_find_lost_momentum(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(const double, inverse_masses) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const uint32_t, mover_of) \
    ARRAY(const double, couplings) \
    ARRAY(uint32_t, states) \
    ARRAY(double, terms)
BK_KERNEL(find_lost_momentum) {
    BK_GLOBAL const bk_constraint *row = a->rows + i;
    const bk_vec impulse = bk_unpad(a->impulses[i]);
    double lost = 0, mass = 0;
    bool is_anchored = bk_any_state(a->states, a->details[i].vertices) & BK_IS_GUIDED;
    for (int c = 0; c < 4; c++) {
        const uint32_t v = a->details[i].vertices.index[c];
        is_anchored |= row->slots[c] == BK_NONE && row->weights[c] != 0 && bk_has_pushed(impulse);
        if (row->slots[c] == BK_NONE) continue;
        const double kept = a->movers[a->mover_of[v]].inverse_mass / a->inverse_masses[v];
        lost += row->weights[c] * (1 - kept);
        mass += fabs(row->weights[c]) * kept / a->couplings[v];
    }
    BK_GLOBAL double *terms = a->terms + BK_MOMENTUM_WIDTH * (size_t)row->contact;
    terms[BK_LOST_MOMENTUM] = impulse.x * lost;
    terms[BK_LOST_MOMENTUM + 1] = impulse.y * lost;
    terms[BK_LOST_MOMENTUM + 2] = impulse.z * lost;
    terms[BK_ZONE_MASS] = mass;
    terms[BK_ANCHORS] = is_anchored ? 1 : 0;
}

/// Item i is a mover. A free zone gets its momentum back by moving as one, which changes no gap
/// within it.
#define BK_ARGS_restore_momentum(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const double, terms) \
    ARRAY(const uint32_t, starts) \
    ARRAY(bk_padded, corrections) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, parents) \
    ARRAY(uint32_t, reported_zones)
BK_KERNEL(restore_momentum) {
    const bk_mover mover = a->movers[i];
    double sums[BK_MOMENTUM_WIDTH];
    for (uint32_t k = 0; k < BK_MOMENTUM_WIDTH; k++)
        sums[k] = bk_group_sum(a->terms, BK_MOMENTUM_WIDTH, k, a->starts, mover.zone);
    const bk_vec shift = bk_vec_scale(bk_vec_of(sums[0], sums[1], sums[2]), 1 / sums[BK_ZONE_MASS]);
    if (sums[BK_ANCHORS] > 0 || !bk_has_pushed(shift)) return;
    a->corrections[mover.vertex] += bk_pad(shift);
    a->states[mover.vertex] |= BK_IS_IN_ZONE;
    bk_unite(a->reported_zones, mover.vertex, bk_find_root(a->parents, mover.vertex));
}

#endif
