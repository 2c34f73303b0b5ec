// Stage 4, second part: projected Jacobi on the contacts' multipliers, with Nesterov's momentum.
// Each vertex gathers its contacts in canonical order, so nothing depends on the order of items.
#ifndef BK_KERNELS_JACOBI_H
#define BK_KERNELS_JACOBI_H

#include "contacts.h"
#include "groups.h"

/// A vector padded to four lanes.
typedef struct {
    double axis[4];
} bk_padded;

typedef struct {
    double deficit; ///< How far the gap is short of its target when the round begins.
    double step;    ///< The multiplier that a unit of deficit safely earns in one sweep.
    double value;   ///< Never negative.
    double lead;    ///< The value carried on by momentum; this is what moves the vertices.
} bk_multiplier;

/// A vertex that has contacts.
typedef struct {
    uint32_t vertex, zone;
    double inverse_mass;
} bk_mover;

typedef struct {
    uint32_t is_done, restart; ///< `restart` is the sweep at which its momentum last began.
} bk_zone;

/// Rounds after which a contact is dropped if it has not pushed, or is still violated.
/// Stale contacts contradict newer ones, which looks like a pinch.
#define BK_IDLE_ROUNDS 3
#define BK_STALE_ROUNDS 4

/// Item i is a vertex's group of corners. A corner's entry becomes its contact's index.
#define BK_ARGS_prepare_movers(ARRAY, VALUE) \
    ARRAY(const uint32_t, starts) \
    ARRAY(uint32_t, corners) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const uint32_t, zone_of) \
    ARRAY(const double, inverse_masses) \
    ARRAY(bk_mover, movers) \
    ARRAY(double, corner_weights) \
    ARRAY(double, loads)
BK_KERNEL(prepare_movers) {
    const uint32_t first = a->corners[a->starts[i]];
    const uint32_t vertex = a->contacts[first / 4].vertices.index[first % 4];
    double load = 0;
    for (uint32_t k = a->starts[i]; k < a->starts[i + 1]; k++) {
        const uint32_t corner = a->corners[k];
        a->corner_weights[k] = a->contacts[corner / 4].weights[corner % 4];
        a->corners[k] = corner / 4;
        load += fabs(a->corner_weights[k]);
    }
    const bk_mover mover = {vertex, a->zone_of[first / 4], a->inverse_masses[vertex]};
    a->movers[i] = mover;
    a->loads[vertex] = load * mover.inverse_mass;
}

/// The step is one over a bound on the row sum of the contacts' matrix, so Jacobi cannot diverge.
#define BK_ARGS_prepare_multipliers(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const bk_path, paths) \
    ARRAY(const double, loads) \
    ARRAY(bk_multiplier, multipliers)
BK_KERNEL(prepare_multipliers) {
    const bk_contact contact = a->contacts[i];
    bk_vec start[4], end[4];
    bk_load_paths(a->paths, contact.vertices, start, end);
    double row_sum = 0;
    for (int c = 0; c < 4; c++)
        if ((contact.free_corners >> c & 1) && contact.weights[c] != 0)
            row_sum += fabs(contact.weights[c]) * a->loads[contact.vertices.index[c]];
    const bk_multiplier multiplier = {contact.target - bk_gap(&contact, end), 1 / row_sum, 0, 0};
    a->multipliers[i] = multiplier;
}

/// How far a contact's gap is short of its target, once its vertices have shifted.
BK_INLINE double bk_shortfall(BK_GLOBAL const bk_contact *contact, double deficit,
                              BK_GLOBAL const bk_padded *shifts) {
    BK_GLOBAL const uint32_t *v = contact->vertices.index;
    BK_GLOBAL const double *w = contact->weights;
    double sum[4];
    for (int k = 0; k < 4; k++)
        sum[k] = (shifts[v[0]].axis[k] * w[0] + shifts[v[1]].axis[k] * w[1]) +
                 (shifts[v[2]].axis[k] * w[2] + shifts[v[3]].axis[k] * w[3]);
    return deficit - bk_vec_dot(contact->normal, bk_vec_of(sum[0], sum[1], sum[2]));
}

#define BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const uint32_t, zone_of) \
    ARRAY(const bk_zone, zones) \
    ARRAY(const bk_padded, shifts) \
    ARRAY(bk_multiplier, multipliers)

#define BK_ARGS_sweep_contacts(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) ARRAY(bk_padded, pushes) \
    VALUE(uint32_t, sweep)
BK_KERNEL(sweep_contacts) {
    const bk_zone zone = a->zones[a->zone_of[i]];
    if (zone.is_done) return;
    BK_GLOBAL const bk_contact *contact = a->contacts + i;
    BK_GLOBAL bk_multiplier *m = a->multipliers + i;
    const double value =
        bk_max(m->lead + bk_shortfall(contact, m->deficit, a->shifts) * m->step, 0);
    const double age = a->sweep - zone.restart;
    const double lead = value + (value - m->value) * (age / (age + 3));
    m->value = value;
    m->lead = lead;
    const bk_vec n = contact->normal;
    const bk_padded push = {{n.x * lead, n.y * lead, n.z * lead, 0}};
    a->pushes[i] = push;
}

#define BK_ARGS_sweep_vertices(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_zone, zones) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const uint32_t, corners) \
    ARRAY(const double, corner_weights) \
    ARRAY(const bk_padded, pushes) \
    ARRAY(bk_padded, shifts)
BK_KERNEL(sweep_vertices) {
    const bk_mover mover = a->movers[i];
    if (a->zones[mover.zone].is_done) return;
    bk_padded sum = {{0, 0, 0, 0}};
    for (uint32_t corner = a->starts[i]; corner < a->starts[i + 1]; corner++)
        for (int k = 0; k < 4; k++)
            sum.axis[k] += a->pushes[a->corners[corner]].axis[k] * a->corner_weights[corner];
    for (int k = 0; k < 4; k++) a->shifts[mover.vertex].axis[k] = sum.axis[k] * mover.inverse_mass;
}

enum { BK_VIOLATIONS, BK_PROGRESS, BK_CHECK_WIDTH };

/// A contact is content with half its target. Progress is negative where momentum runs uphill.
#define BK_ARGS_check_contacts(ARRAY, VALUE) BK_SOLVER_ARGS(ARRAY, VALUE) ARRAY(double, rows)
BK_KERNEL(check_contacts) {
    BK_GLOBAL double *row = a->rows + BK_CHECK_WIDTH * (size_t)i;
    row[BK_VIOLATIONS] = row[BK_PROGRESS] = 0;
    if (a->zones[a->zone_of[i]].is_done) return;
    const bk_multiplier m = a->multipliers[i];
    const double shortfall = bk_shortfall(a->contacts + i, m.deficit, a->shifts);
    const double value = bk_max(m.lead + shortfall * m.step, 0);
    row[BK_VIOLATIONS] = shortfall > a->contacts[i].target * 0.5 ? 1 : 0;
    row[BK_PROGRESS] = (value - m.lead) * (value - m.value) / m.step;
}

#define BK_ARGS_check_zones(ARRAY, VALUE) \
    ARRAY(const double, rows) \
    ARRAY(const uint32_t, starts) \
    ARRAY(bk_zone, zones) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, sweep)
BK_KERNEL(check_zones) {
    if (bk_group_sum(a->rows, BK_CHECK_WIDTH, BK_VIOLATIONS, a->starts, i) == 0) {
        a->zones[i].is_done = 1;
        return;
    }
    bk_mark(a->counters + BK_COUNTER_OPEN, 1);
    if (bk_group_sum(a->rows, BK_CHECK_WIDTH, BK_PROGRESS, a->starts, i) < 0)
        a->zones[i].restart = a->sweep;
}

#define BK_ARGS_age_contacts(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(const bk_multiplier, multipliers) \
    ARRAY(const bk_padded, shifts)
BK_KERNEL(age_contacts) {
    BK_GLOBAL bk_contact *contact = a->contacts + i;
    const bk_multiplier m = a->multipliers[i];
    const bool is_violated = bk_shortfall(contact, m.deficit, a->shifts) > contact->target * 0.5;
    contact->age++;
    contact->idle = m.value > 0 ? 0 : contact->idle + 1;
    if (contact->idle >= BK_IDLE_ROUNDS || (contact->age >= BK_STALE_ROUNDS && is_violated))
        contact->free_corners = 0;
}

#define BK_ARGS_apply_shifts(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_padded, shifts) \
    ARRAY(bk_path, paths) \
    ARRAY(uint32_t, states) \
    VALUE(bk_limits, limits)
BK_KERNEL(apply_shifts) {
    const uint32_t v = a->movers[i].vertex;
    const bk_vec shift =
        bk_vec_of(a->shifts[v].axis[0], a->shifts[v].axis[1], a->shifts[v].axis[2]);
    bk_move_vertex(a->paths + v, a->states + v, bk_vec_add(a->paths[v].end, shift), a->limits);
}

#endif
