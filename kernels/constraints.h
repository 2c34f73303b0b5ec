// Stage 4, second part: a round's problem, as both solvers see it. Each contact seeks an impulse,
// and each vertex gathers those of its contacts in canonical order, so nothing depends on who runs
// first.
#ifndef BK_KERNELS_CONSTRAINTS_H
#define BK_KERNELS_CONSTRAINTS_H

#include "contact.h"
#include "groups.h"

/// A vector padded to four lanes.
typedef struct {
    double axis[4];
} bk_padded;

/// What a sweep reads of a contact. Its error is `offset` + sum(weights shift): along the normal
/// the gap beyond the target, and across it the slip in this step. A tether's is its whole span.
typedef struct {
    bk_quad vertices;
    uint32_t zone;
    uint32_t is_simple; ///< It has no friction and is no tether, so its contact need not be read.
    double step;        ///< The impulse that a unit of error safely earns in one sweep.
    double weights[4];
    bk_vec normal, offset;
    bk_vec value; ///< The impulse so far, always one that the contact allows.
} bk_constraint;

/// A vertex that has contacts.
typedef struct {
    uint32_t vertex, zone;
    double inverse_mass;
} bk_mover;

/// A vertex's corrections keep only their part along `direction`, or across it, or both.
typedef struct {
    bk_vec direction;
    double along, across;
} bk_freedom;

typedef struct {
    uint32_t is_done;
    uint32_t restart;       ///< The sweep at which its momentum last began.
    double first_residual;  ///< The square sum of its residuals before any impulse.
    double product, factor; ///< For conjugate gradients.
} bk_zone;

/// Rounds after which a contact retires if it is still violated.
/// Stale contacts contradict newer ones, which looks like a pinch.
#define BK_STALE_ROUNDS 4
/// A precise solve ends when its residuals have fallen to this share.
#define BK_PRECISION 0x1p-14

BK_INLINE bk_vec bk_unpadded(BK_GLOBAL const bk_padded *a) {
    return bk_vec_of(a->axis[0], a->axis[1], a->axis[2]);
}

BK_INLINE void bk_store_padded(BK_GLOBAL bk_padded *to, bk_vec a) {
    const bk_padded padded = {{a.x, a.y, a.z, 0}};
    *to = padded;
}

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

/// What a solve corrects: the end, the start (to try how far close pairs can be parted), or the
/// motions, so that no contact goes on closing.
enum { BK_FOR_END, BK_FOR_START, BK_FOR_MOTIONS };

/// The step is one over a bound on the row sum of the contacts' matrix, so Jacobi cannot diverge.

#define BK_ARGS_prepare_constraints(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const bk_path, paths) \
    ARRAY(const double, loads) \
    ARRAY(const uint32_t, zone_of) \
    ARRAY(const bk_vec, motions) \
    ARRAY(bk_constraint, constraints) \
    ARRAY(bk_padded, pushes) \
    ARRAY(double, noises) \
    VALUE(bk_limits, limits) \
    VALUE(double, restitution) \
    VALUE(uint32_t, problem)
BK_KERNEL(prepare_constraints) {
    const bk_contact contact = a->contacts[i];
    bk_constraint row;
    bk_vec start[4], end[4];
    bk_load_paths(a->paths, contact.vertices, start, end);
    double row_sum = 0;
    for (int c = 0; c < 4; c++) {
        const uint32_t v = contact.vertices.index[c];
        if ((contact.free_corners >> c & 1) && contact.weights[c] != 0)
            row_sum += fabs(contact.weights[c]) * a->loads[v];
        row.weights[c] = contact.weights[c];
    }
    row.vertices = contact.vertices;
    row.zone = a->zone_of[i];
    row.is_simple =
        contact.kind != BK_TETHER && (contact.friction == 0 || a->problem == BK_FOR_START);
    row.step = 1 / row_sum;
    row.normal = contact.normal;
    row.value = bk_vec_of(0, 0, 0);
    a->noises[i] = bk_rounding_along(row.is_simple ? contact.normal : bk_vec_of(0.5, 0.5, 0.5), end,
                                     a->limits);
    if (a->problem == BK_FOR_START) {
        row.offset = bk_vec_scale(contact.normal, bk_gap(&contact, start) - contact.target);
    } else if (a->problem == BK_FOR_MOTIONS) {
        for (int c = 0; c < 4; c++) end[c] = a->motions[contact.vertices.index[c]];
        const double closing = bk_min(bk_gap(&contact, end), 0);
        row.offset = bk_vec_step(bk_span(&contact, end), contact.normal, a->restitution * closing);
    } else if (contact.kind == BK_TETHER) {
        row.offset = bk_span(&contact, end);
    } else {
        row.offset = bk_vec_step(bk_vec_sub(bk_span(&contact, end), bk_span(&contact, start)),
                                 contact.normal, bk_gap(&contact, start) - contact.target);
    }
    a->constraints[i] = row;
    bk_store_padded(a->pushes + i, row.value);
}

BK_INLINE bk_vec bk_shift_of(BK_GLOBAL const bk_constraint *row,
                             BK_GLOBAL const bk_padded *shifts) {
    BK_GLOBAL const uint32_t *v = row->vertices.index;
    BK_GLOBAL const double *w = row->weights;
    double sum[4];
    for (int k = 0; k < 4; k++)
        sum[k] = (shifts[v[0]].axis[k] * w[0] + shifts[v[1]].axis[k] * w[1]) +
                 (shifts[v[2]].axis[k] * w[2] + shifts[v[3]].axis[k] * w[3]);
    return bk_vec_of(sum[0], sum[1], sum[2]);
}

/// The nearest impulse that pushes and never pulls. Friction is bounded by Coulomb's cone on the
/// sum with earlier rounds'.
BK_INLINE bk_vec bk_allowed_impulse(BK_GLOBAL const bk_constraint *row,
                                    BK_GLOBAL const bk_contact *contact, bk_vec wish) {
    const bk_vec n = row->normal;
    const double wished = bk_vec_dot(wish, n), pressure = bk_max(wished, 0);
    if (row->is_simple) return bk_vec_scale(n, pressure);
    if (contact->kind == BK_TETHER) return wish;
    const bk_vec past = contact->impulse;
    const double past_pressure = bk_vec_dot(past, n);
    const bk_vec drag = bk_vec_step(bk_vec_add(wish, past), n, -(wished + past_pressure));
    const double most = contact->friction * bk_max(pressure + past_pressure, 0),
                 square = bk_vec_dot(drag, drag);
    const double share = square > most * most ? most / sqrt(square) : 1;
    return bk_vec_sub(bk_vec_step(bk_vec_scale(drag, share), n, pressure + past_pressure), past);
}

/// One Jacobi update of the impulse `from`, given the error that it leaves.
BK_INLINE bk_vec bk_updated_impulse(BK_GLOBAL const bk_constraint *row,
                                    BK_GLOBAL const bk_contact *contact, bk_vec from,
                                    bk_vec error) {
    const bk_vec wish = bk_vec_step(from, error, -row->step);
    if (row->is_simple || contact->kind != BK_TETHER) return bk_allowed_impulse(row, contact, wish);
    // A tether is slack within its length: the proximal step for a ball.
    const double length = bk_vec_length(wish), slack = contact->target * row->step;
    return bk_vec_scale(wish, length > slack ? 1 - slack / length : 0);
}

/// Whether the gap is less than half its target, or a tether half as long again as it may be.
BK_INLINE bool bk_is_violated(BK_GLOBAL const bk_constraint *row,
                              BK_GLOBAL const bk_contact *contact, bk_vec error) {
    if (contact->kind == BK_TETHER) return bk_vec_length(error) > contact->target * 1.5;
    return contact->target > 0 && bk_vec_dot(error, row->normal) < contact->target * -0.5;
}

#define BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(bk_constraint, constraints) \
    ARRAY(const bk_zone, zones) \
    ARRAY(const bk_padded, shifts) \
    ARRAY(bk_padded, pushes)

/// Turns the contacts' pushes into the vertices' shifts.
#define BK_ARGS_sweep_vertices(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_zone, zones) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const uint32_t, corners) \
    ARRAY(const double, corner_weights) \
    ARRAY(const bk_padded, pushes) \
    ARRAY(const bk_freedom, freedoms) \
    ARRAY(bk_padded, shifts) \
    VALUE(uint32_t, has_freedoms)
BK_KERNEL(sweep_vertices) {
    const bk_mover mover = a->movers[i];
    if (a->zones[mover.zone].is_done) return;
    bk_padded sum = {{0, 0, 0, 0}};
    for (uint32_t corner = a->starts[i]; corner < a->starts[i + 1]; corner++)
        for (int k = 0; k < 4; k++)
            sum.axis[k] += a->pushes[a->corners[corner]].axis[k] * a->corner_weights[corner];
    BK_GLOBAL bk_padded *shift = a->shifts + mover.vertex;
    for (int k = 0; k < 4; k++) shift->axis[k] = sum.axis[k] * mover.inverse_mass;
    if (!a->has_freedoms) return;
    const bk_freedom freedom = a->freedoms[mover.vertex];
    const double part = bk_vec_dot(bk_unpadded(shift), freedom.direction);
    bk_store_padded(shift, bk_vec_step(bk_vec_scale(bk_unpadded(shift), freedom.across),
                                       freedom.direction, part * (freedom.along - freedom.across)));
}

enum { BK_VIOLATIONS, BK_NEWS, BK_RESIDUAL, BK_TARGETS, BK_PROGRESS, BK_CHECK_WIDTH };

/// A residual is how far one more update would move a contact, beyond the noise of rounding.
/// Progress is negative where momentum runs uphill. Lengths are in filter units, for their range.
#define BK_ARGS_check_contacts(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) ARRAY(const double, noises) \
    ARRAY(double, rows) \
    VALUE(double, scale)

BK_KERNEL(check_contacts) {
    BK_GLOBAL const bk_constraint *row = a->constraints + i;
    BK_GLOBAL double *sums = a->rows + BK_CHECK_WIDTH * (size_t)i;
    for (int k = 0; k < BK_CHECK_WIDTH; k++) sums[k] = 0;
    if (a->zones[row->zone].is_done) return;
    BK_GLOBAL const bk_contact *contact = a->contacts + i;
    const bk_vec error = bk_vec_add(row->offset, bk_shift_of(row, a->shifts)),
                 push = bk_unpadded(a->pushes + i);
    const bk_vec next = bk_updated_impulse(row, contact, push, error);
    const bk_vec change = bk_vec_scale(bk_vec_sub(next, push), a->scale / row->step);
    const double residual = bk_max(bk_vec_largest(change) - a->noises[i] * a->scale, 0);
    sums[BK_VIOLATIONS] = bk_is_violated(row, contact, error) ? 1 : 0;
    sums[BK_NEWS] = contact->age == 0 ? residual : 0;
    sums[BK_RESIDUAL] = residual * residual;
    sums[BK_TARGETS] = contact->kind == BK_TETHER
                           ? 0
                           : (contact->target * a->scale) * (contact->target * a->scale);
    sums[BK_PROGRESS] = bk_vec_dot(change, bk_vec_sub(next, row->value));
}

/// The bulk of a large zone settles long before a few contacts at its rims do. So there it is
/// enough that the residuals have fallen to one share, and are another share of the targets.
#define BK_LARGE_ZONE 8192
#define BK_TAIL_FALL 0x1p-8
#define BK_TAIL_GAP 0x1p-10

/// A zone is done when no contact is violated. Where friction, thickness or tethers make the solve
/// `is_precise`, a zone that a new contact disturbs must also settle.
#define BK_ARGS_check_zones(ARRAY, VALUE) \
    ARRAY(const double, rows) \
    ARRAY(const uint32_t, starts) \
    ARRAY(bk_zone, zones) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, sweep) \
    VALUE(uint32_t, is_precise)

BK_KERNEL(check_zones) {
    BK_GLOBAL bk_zone *zone = a->zones + i;
    if (zone->is_done) return;
    double sums[BK_CHECK_WIDTH];
    for (uint32_t k = 0; k < BK_CHECK_WIDTH; k++)
        sums[k] = bk_group_sum(a->rows, BK_CHECK_WIDTH, k, a->starts, i);
    if (a->sweep == 0) zone->first_residual = sums[BK_RESIDUAL];
    const double residual = sums[BK_RESIDUAL];
    const bool is_in_tail = a->starts[i + 1] - a->starts[i] > BK_LARGE_ZONE &&
                            residual <= zone->first_residual * (BK_TAIL_FALL * BK_TAIL_FALL) &&
                            residual <= sums[BK_TARGETS] * (BK_TAIL_GAP * BK_TAIL_GAP);
    const bool is_settled =
        a->sweep == 0
            ? sums[BK_NEWS] == 0
            : is_in_tail || residual <= zone->first_residual * (BK_PRECISION * BK_PRECISION);
    zone->is_done = sums[BK_VIOLATIONS] == 0 && (is_settled || !a->is_precise);
    if (!zone->is_done) bk_mark(a->counters + BK_COUNTER_OPEN, 1);
    if (sums[BK_PROGRESS] < 0) zone->restart = a->sweep;
}

/// Books the round's impulse, and retires the contact if its time is up. `history` unites every
/// vertex that a contact has pushed.
#define BK_ARGS_age_contacts(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(const bk_constraint, constraints) \
    ARRAY(const bk_padded, shifts) \
    ARRAY(const bk_padded, pushes) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, history) \
    VALUE(uint32_t, idle_rounds)

BK_KERNEL(age_contacts) {
    BK_GLOBAL bk_contact *contact = a->contacts + i;
    BK_GLOBAL const bk_constraint *row = a->constraints + i;
    const bk_vec push = bk_unpadded(a->pushes + i);
    if (bk_has_pushed(push) && !bk_has_pushed(contact->impulse))
        bk_unite_corners(a->history, contact->vertices,
                         bk_mark_free_corners(a->states, contact->vertices, BK_IS_IN_ZONE));
    contact->impulse = bk_vec_add(contact->impulse, push);
    contact->age += contact->age < 255 ? 1 : 0;

    contact->idle = bk_has_pushed(row->value) ? 0 : contact->idle + 1;
    const bool is_stale =
        contact->age >= BK_STALE_ROUNDS &&
        bk_is_violated(row, contact, bk_vec_add(row->offset, bk_shift_of(row, a->shifts)));
    // Contacts that keep a thickness or hold a touch are never found again by their impacts.
    const bool is_idle = contact->idle >= a->idle_rounds && contact->kind == BK_IMPACT;
    if (contact->kind != BK_TETHER && (is_stale || is_idle)) bk_retire(contact);
}

/// A target may stay this share of itself above the gap reached. Within a deep stack a short solve
/// gains nothing, and without this the solver's errors would add up to a slow sinking.
#define BK_UNTEMPERED 0x1p-12

/// Lowers each target to the gap that a short solve for the start has reached. The targets then
/// agree with each other, which pushes in a tangle or a jam otherwise don't.
#define BK_ARGS_lower_targets(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(const bk_constraint, constraints) \
    ARRAY(const bk_padded, shifts)
BK_KERNEL(lower_targets) {
    BK_GLOBAL const bk_constraint *row = a->constraints + i;
    const double error =
        bk_vec_dot(bk_vec_add(row->offset, bk_shift_of(row, a->shifts)), row->normal);
    const double start_gap = a->contacts[i].target + bk_vec_dot(row->offset, row->normal);
    const double shortfall = bk_min(error + a->contacts[i].target * BK_UNTEMPERED, 0);
    a->contacts[i].target = bk_max(a->contacts[i].target + shortfall, start_gap * 0.5);
}

#define BK_ARGS_apply_shifts(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_padded, shifts) \
    ARRAY(bk_path, paths) \
    ARRAY(uint32_t, states) \
    VALUE(bk_limits, limits)
BK_KERNEL(apply_shifts) {
    const uint32_t v = a->movers[i].vertex;
    bk_move_vertex(a->paths + v, a->states + v,
                   bk_vec_add(a->paths[v].end, bk_unpadded(a->shifts + v)), a->limits);
}

#endif
