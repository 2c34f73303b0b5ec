// Light cloth under a heavy load. Each sweep lifts the load by only the ratio of the two masses,
// and the least tilt squirts the cloth out from under it. So a vertex that is pressed from both
// sides takes at least a fixed share of the heaviest mass that bears on it, through any number of
// layers.
#ifndef BK_KERNELS_RESPOND_HEAVY_LOADS_H
#define BK_KERNELS_RESPOND_HEAVY_LOADS_H

#include "constraints.h"

/// A vertex is pressed from both sides if its pushes add up to less than this share of their sizes.
#define BK_PRESSED 0.6

/// Lent mass overstates a light layer's inertia, so a solve has this many sweeps to do without. If
/// it is still far from its targets after twice as many, it counts its masses as so many powers of
/// two larger.
#define BK_PATIENT_SWEEPS 32u
#define BK_IMPATIENT_BITS 3u
/// A load this many powers of two heavier than a vertex would squirt it out in that time, so it
/// lends its mass after fewer sweeps.
#define BK_OVERLOAD_BITS 9u
#define BK_OVERLOAD_SWEEPS 4u
/// In a taut net every vertex is pulled from both sides, so the net would soon outweigh a rigid
/// object on it, and shake it for ever. Such a vertex counts a mass as so many powers of two less.
#define BK_NET_BITS 6u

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
    VALUE(uint32_t, sweep) \
    VALUE(uint32_t, has_bodies)
enum { BK_LOAD_HAS_SPREAD = 1, BK_MASS_HAS_GROWN = 2 };
BK_KERNEL(spread_loads) {
    const bk_mover mover = a->movers[i];
    if (a->zones[mover.zone].is_done) return;
    const uint32_t own = bk_load_of(1 / a->inverse_masses[mover.vertex]);
    bk_vec net = bk_vec_of(0, 0, 0), contact_net = net;
    double gross = 0, contact_gross = 0;
    uint32_t load = 0, net_load = 0;
    for (uint32_t k = a->starts[i]; k < a->starts[i + 1]; k++) {
        const uint32_t index = a->corners[k];
        const bk_vec push =
            bk_vec_scale(bk_unpad(a->impulses[index]), a->corner_weights[k] * mover.inverse_mass);
        if (!bk_has_pushed(push)) continue;
        net = bk_vec_add(net, push);
        gross += bk_vec_length(push);
        BK_GLOBAL const bk_contact *contact = a->contacts + a->rows[index].contact;
        if (contact->kind < BK_TETHER) {
            contact_net = bk_vec_add(contact_net, push);
            contact_gross += bk_vec_length(push);
        }
        for (int c = 0; c < 4; c++) {
            const uint32_t other = contact->vertices.index[c];
            if (!(contact->free_corners >> c & 1) ||
                contact->weights[c] * a->corner_weights[k] >= 0)
                continue;
            const uint32_t mass = bk_load_of(1 / a->inverse_masses[other]);
            const uint32_t patience =
                mass >= own + BK_OVERLOAD_BITS ? BK_OVERLOAD_SWEEPS : BK_PATIENT_SWEEPS;
            const bool is_slow =
                a->sweep >= 2 * patience && (a->zones[mover.zone].last_findings & BK_HAS_SLOW_ROW);
            if (a->sweep >= patience) {
                load = BK_MAX(load, is_slow ? mass + BK_IMPATIENT_BITS : mass);
                net_load = BK_MAX(net_load, BK_MAX(mass, BK_NET_BITS) - BK_NET_BITS);
            }
            net_load = BK_MAX(net_load, bk_atomic_load(a->loads + other));
        }
    }
    const bool is_in_net =
        a->has_bodies && bk_vec_length(contact_net) >= BK_PRESSED * contact_gross;
    load = is_in_net ? net_load : BK_MAX(load, net_load);
    if (bk_vec_length(net) >= BK_PRESSED * gross || load <= bk_atomic_load(a->loads + mover.vertex))
        return;
    bk_atomic_store(a->loads + mover.vertex, load);
    const bool has_grown = bk_loaded_inverse_mass(mover.inverse_mass, load) < mover.inverse_mass;
    bk_mark(a->counters + BK_COUNTER_OPEN,
            has_grown ? BK_LOAD_HAS_SPREAD | BK_MASS_HAS_GROWN : BK_LOAD_HAS_SPREAD);
}

/// A zone's sums over its vertices, with u a vertex's motion in the step, u' that after the solve,
/// and m its own mass: the momentum that lent masses took, m u', m, and m |u|^2 after and before.
/// The last three count rows with lent mass, with what cannot follow a shift, and with a source of
/// energy or a rigid object, whose spin these sums do not see.
enum {
    BK_LOST_MOMENTUM = 0,
    BK_MOMENTUM = 3,
    BK_ZONE_MASS = 6,
    BK_ENERGY_AFTER,
    BK_ENERGY_BEFORE,
    BK_LENT_ROWS,
    BK_ANCHORED_ROWS,
    BK_DRIVEN_ROWS,
    BK_BALANCE_WIDTH
};

#define BK_BALANCE_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_path, paths) \
    ARRAY(const bk_path, wanted) \
    ARRAY(const bk_vec, motions) \
    ARRAY(uint32_t, states) \
    ARRAY(double, terms) \
    VALUE(double, scale) \
    VALUE(uint32_t, problem)

#define BK_MOTION_OF(a, v) \
    ((a)->problem == BK_FOR_MOTIONS ? (a)->motions[v] \
                                    : bk_vec_sub((a)->paths[v].end, (a)->wanted[v].start))

/// Item i is a row. A vertex's mass is shared among its rows by their weights. Lengths are in
/// filter units.
#define BK_ARGS_find_balances(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    BK_BALANCE_ARGS(ARRAY, VALUE) \
    ARRAY(const double, inverse_masses) \
    ARRAY(const uint32_t, mover_of) \
    ARRAY(const double, couplings)
BK_KERNEL(find_balances) {
    BK_GLOBAL const bk_constraint *row = a->rows + i;
    BK_GLOBAL double *terms = a->terms + BK_BALANCE_WIDTH * (size_t)row->contact;
    for (int k = 0; k < BK_BALANCE_WIDTH; k++) terms[k] = 0;
    const bk_vec impulse =
        bk_vec_scale(bk_unpad(bk_added_impulse(a->details + i, a->impulses[i])), a->scale);
    const uint32_t any_state = bk_any_state(a->states, a->details[i].vertices);
    bk_vec lost = bk_vec_of(0, 0, 0), momentum = lost;
    bool is_anchored = any_state & BK_IS_GUIDED;
    for (int c = 0; c < 4; c++) {
        const uint32_t v = a->details[i].vertices.index[c];
        is_anchored |=
            row->slots.index[c] == BK_NONE && row->weights[c] != 0 && bk_has_pushed(impulse);
        if (row->slots.index[c] == BK_NONE) continue;
        const double own_share = a->movers[a->mover_of[v]].inverse_mass / a->inverse_masses[v];
        const double mass = fabs(row->weights[c]) * own_share / a->couplings[v];
        const bk_vec before = bk_vec_scale(BK_MOTION_OF(a, v), a->scale),
                     after = bk_vec_step(before, bk_unpad(a->corrections[v]), a->scale);
        lost = bk_vec_step(lost, impulse, row->weights[c] * (1 - own_share));
        momentum = bk_vec_step(momentum, after, mass);
        terms[BK_ZONE_MASS] += mass;
        terms[BK_ENERGY_AFTER] += mass * bk_vec_dot(after, after);
        terms[BK_ENERGY_BEFORE] += mass * bk_vec_dot(before, before);
        terms[BK_LENT_ROWS] += own_share < 1 ? 1 : 0;
    }
    bk_store_vec(terms + BK_LOST_MOMENTUM, lost);
    bk_store_vec(terms + BK_MOMENTUM, momentum);
    terms[BK_ANCHORED_ROWS] = is_anchored ? 1 : 0;
    terms[BK_DRIVEN_ROWS] =
        (any_state & (BK_IS_DRIVING | BK_IS_DRIVEN)) || row->is_tether || row->has_body ? 1 : 0;
}

/// Item i is a mover. A free zone gets its momentum back by moving as one, which changes no gap
/// within it. If it `limits_energy`, the motions about their mean then shrink until the zone has
/// gained none. That keeps the contacts, since the start meets them too.
#define BK_ARGS_restore_balances(ARRAY, VALUE) \
    BK_BALANCE_ARGS(ARRAY, VALUE) \
    ARRAY(const uint32_t, starts) \
    ARRAY(bk_padded, corrections) \
    ARRAY(uint32_t, parents) \
    ARRAY(uint32_t, reported_zones) \
    VALUE(uint32_t, limits_energy)
BK_KERNEL(restore_balances) {
    const bk_mover mover = a->movers[i];
    double sums[BK_BALANCE_WIDTH];
    for (uint32_t k = 0; k < BK_BALANCE_WIDTH; k++)
        sums[k] = bk_group_sum(a->terms, BK_BALANCE_WIDTH, k, a->starts, mover.zone);
    if (sums[BK_LENT_ROWS] == 0) return;
    const double mass = sums[BK_ZONE_MASS], per_mass = sums[BK_ANCHORED_ROWS] > 0 ? 0 : 1 / mass;
    const bk_vec shift = bk_vec_scale(bk_vec_of(sums[0], sums[1], sums[2]), per_mass);
    const bk_vec mean = bk_vec_scale(bk_vec_of(sums[3], sums[4], sums[5]), per_mass),
                 drift = bk_vec_add(mean, shift);
    const double inner = sums[BK_ENERGY_AFTER] - mass * bk_vec_dot(mean, mean);
    const double allowed = bk_max(sums[BK_ENERGY_BEFORE] - mass * bk_vec_dot(drift, drift), 0);
    const double shrink = a->limits_energy && sums[BK_DRIVEN_ROWS] == 0 && inner > allowed
                              ? 1 - sqrt(allowed / inner)
                              : 0;
    if (shrink == 0 && !bk_has_pushed(shift)) return;
    const bk_vec after = bk_vec_scale(
        bk_vec_add(BK_MOTION_OF(a, mover.vertex), bk_unpad(a->corrections[mover.vertex])),
        a->scale);
    a->corrections[mover.vertex] +=
        bk_pad(bk_vec_step(shift, bk_vec_sub(mean, after), shrink)) * (1 / a->scale);
    a->states[mover.vertex] |= BK_IS_IN_ZONE;
    bk_unite(a->reported_zones, mover.vertex, bk_find_root(a->parents, mover.vertex));
}

#endif
