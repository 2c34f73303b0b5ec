// Stage 4, second part: a round's problem, as both solvers see it. Each contact has a row, which
// seeks an impulse. Every sum has a fixed order, so nothing depends on who runs first.
#ifndef BK_KERNELS_RESPOND_CONSTRAINTS_H
#define BK_KERNELS_RESPOND_CONSTRAINTS_H

#include "blocks.h"
#include "groups.h"

/// A rough row has friction, and a past if it pushed in an earlier round.
enum { BK_SMOOTH_ROW, BK_ROUGH_ROW, BK_ROUGH_ROW_WITH_PAST, BK_TETHER_ROW };

/// What a sweep reads of a contact. Its error is `offset` + sum(weights shift): along the normal
/// the gap beyond the target, and across it the slip in this step. A tether's is its whole span.
typedef struct {
    uint32_t slots[4]; ///< BK_NONE for a corner that it cannot move.
    uint32_t zone, contact, kind, is_new;
    double weights[4];
    bk_vec normal, offset;
    double step;  ///< The impulse that undoes a unit of error within its block.
    double bound; ///< Coulomb's coefficient, or a tether's length.
} bk_constraint;

/// What the other kernels read besides.
typedef struct {
    bk_quad vertices;
    double target, noise;
    double joint_step; ///< The step that is safe if all contacts take theirs at once.
} bk_gauge;

BK_INLINE bk_padded bk_guided(BK_GLOBAL const bk_freedom *freedom, bk_padded shift) {
    const bk_padded direction = bk_pad(freedom->direction);
    return shift * freedom->across +
           direction * (bk_padded_dot(shift, direction) * (freedom->along - freedom->across));
}

typedef struct {
    uint32_t is_done;
    uint32_t restart;       ///< The sweep at which its momentum last began.
    double first_residual;  ///< The square sum of its residuals before any impulse.
    double allowance;       ///< The mean square residual below which a block of it may rest.
    double least_residual;  ///< The least such sum since the restart.
    double product, factor; ///< For conjugate gradients.
} bk_zone;

/// The sweeps at which a block of a large zone last began its own momentum, and began to rest.
typedef struct {
    uint32_t restart, rests_from; ///< The second is BK_NONE while it works.
} bk_pace;

/// Rounds after which a contact retires if it is still violated.
/// Stale contacts contradict newer ones, which looks like a pinch.
#define BK_STALE_ROUNDS 4

/// What a solve corrects: the end, the start (to try how far close pairs can be parted), or the
/// motions, so that no contact goes on closing.
enum { BK_FOR_END, BK_FOR_START, BK_FOR_MOTIONS };

/// Corners that name one vertex twice add up.
BK_INLINE double bk_step_in_block(const bk_constraint *row, BK_GLOBAL const bk_padded *slots) {
    double yield = 0;
    for (int c = 0; c < 4; c++) {
        if (row->slots[c] == BK_NONE) continue;
        double weight = 0;
        for (int d = 0; d < 4; d++)
            weight += row->slots[d] == row->slots[c] ? fabs(row->weights[d]) : 0;
        yield += fabs(row->weights[c]) * weight * bk_inverse_mass_of(slots[row->slots[c]]);
    }
    return 1 / yield;
}

/// Item i is a contact. The joint step is one over a bound on the row sum of the contacts' matrix.
#define BK_ARGS_prepare_constraints(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const bk_path, paths) \
    ARRAY(const double, loads) \
    ARRAY(const uint32_t, zone_of) \
    ARRAY(const bk_vec, motions) \
    ARRAY(const uint32_t, places) \
    ARRAY(const uint32_t, corner_slots) \
    ARRAY(const bk_padded, slots) \
    ARRAY(bk_constraint, constraints) \
    ARRAY(bk_gauge, gauges) \
    ARRAY(bk_vec, pasts) \
    ARRAY(bk_padded, values) \
    ARRAY(bk_padded, pushes) \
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
        row.slots[c] = a->corner_slots[4 * (size_t)i + c];
        row.weights[c] = contact.weights[c];
        if (row.slots[c] != BK_NONE)
            row_sum += fabs(contact.weights[c]) * a->loads[contact.vertices.index[c]];
    }
    row.zone = a->zone_of[i];
    row.contact = i;
    row.kind = contact.kind == BK_TETHER                             ? BK_TETHER_ROW
               : contact.friction == 0 || a->problem == BK_FOR_START ? BK_SMOOTH_ROW
               : bk_has_pushed(contact.impulse)                      ? BK_ROUGH_ROW_WITH_PAST
                                                                     : BK_ROUGH_ROW;
    row.is_new = contact.age == 0;
    row.normal = contact.normal;
    row.step = bk_step_in_block(&row, a->slots);
    row.bound = contact.kind == BK_TETHER ? contact.target : contact.friction;
    const bk_vec felt = row.kind == BK_SMOOTH_ROW ? contact.normal : bk_vec_of(0.5, 0.5, 0.5);
    const bk_gauge gauge = {contact.vertices, contact.target,
                            bk_rounding_along(felt, end, a->limits), 1 / row_sum};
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
    const uint32_t place = a->places[i];
    a->constraints[place] = row;
    a->gauges[place] = gauge;
    if (row.kind == BK_ROUGH_ROW_WITH_PAST) a->pasts[place] = contact.impulse;
    a->values[place] = a->pushes[place] = bk_pad(bk_vec_of(0, 0, 0));
}

BK_INLINE bk_padded bk_shift_of(BK_GLOBAL const bk_constraint *row, BK_GLOBAL const bk_gauge *gauge,
                                BK_GLOBAL const bk_padded *shifts) {
    BK_GLOBAL const uint32_t *v = gauge->vertices.index;
    BK_GLOBAL const double *w = row->weights;
    return (shifts[v[0]] * w[0] + shifts[v[1]] * w[1]) +
           (shifts[v[2]] * w[2] + shifts[v[3]] * w[3]);
}

BK_INLINE bk_padded bk_error_of(BK_GLOBAL const bk_constraint *row, BK_GLOBAL const bk_gauge *gauge,
                                BK_GLOBAL const bk_padded *shifts) {
    return bk_pad(row->offset) + bk_shift_of(row, gauge, shifts);
}

BK_INLINE bk_padded bk_within_cone(bk_padded drag, bk_padded normal, double pressure,
                                   double friction) {
    const double most = friction * bk_max(pressure, 0), square = bk_padded_dot(drag, drag);
    if (square > most * most) drag *= most / sqrt(square);
    return drag + normal * pressure;
}

/// The nearest impulse that pushes and never pulls. Friction is bounded by Coulomb's cone on the
/// sum with earlier rounds'.
BK_INLINE bk_padded bk_allowed_impulse(BK_GLOBAL const bk_constraint *row,
                                       BK_GLOBAL const bk_vec *its_past, bk_padded wish) {
    const bk_padded n = bk_pad(row->normal);
    const double wished = bk_padded_dot(wish, n), pressure = bk_max(wished, 0);
    if (row->kind == BK_SMOOTH_ROW) return n * pressure;
    if (row->kind == BK_ROUGH_ROW)
        return bk_within_cone(wish - n * wished, n, pressure, row->bound);
    if (row->kind == BK_TETHER_ROW) return wish;
    const bk_padded past = bk_pad(*its_past);
    const double past_pressure = bk_padded_dot(past, n);
    const bk_padded drag = wish + past - n * (wished + past_pressure);
    return bk_within_cone(drag, n, pressure + past_pressure, row->bound) - past;
}

/// One update of the impulse `from`, given the error that it leaves.
BK_INLINE bk_padded bk_updated_impulse(BK_GLOBAL const bk_constraint *row,
                                       BK_GLOBAL const bk_vec *its_past, bk_padded from,
                                       bk_padded error, double step) {
    const bk_padded wish = from - error * step;
    if (row->kind != BK_TETHER_ROW) return bk_allowed_impulse(row, its_past, wish);
    // A tether is slack within its length: the proximal step for a ball.
    const double length = sqrt(bk_padded_dot(wish, wish)), slack = row->bound * step;
    return wish * (length > slack ? 1 - slack / length : 0.0);
}

/// Whether the gap is less than half its target, or a tether half as long again as it may be.
BK_INLINE bool bk_is_violated(BK_GLOBAL const bk_constraint *row, double target, bk_padded error) {
    if (row->kind == BK_TETHER_ROW) return sqrt(bk_padded_dot(error, error)) > target * 1.5;
    return target > 0 && bk_padded_dot(error, bk_pad(row->normal)) < target * -0.5;
}

/// Item i of these kernels is a row. Its value is its impulse so far, always one that it allows.
#define BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(const bk_constraint, constraints) \
    ARRAY(const bk_gauge, gauges) \
    ARRAY(const bk_vec, pasts) \
    ARRAY(const bk_zone, zones) \
    ARRAY(const bk_padded, shifts) \
    ARRAY(bk_padded, values) \
    ARRAY(bk_padded, pushes)

/// Item i is a mover, whose shift becomes that of the rows' impulses.
#define BK_ARGS_gather_impulses(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_zone, zones) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const uint32_t, corners) \
    ARRAY(const double, corner_weights) \
    ARRAY(const bk_padded, impulses) \
    ARRAY(const bk_freedom, freedoms) \
    ARRAY(bk_padded, shifts) \
    VALUE(uint32_t, has_freedoms) \
    VALUE(uint32_t, takes_all)
BK_KERNEL(gather_impulses) {
    const bk_mover mover = a->movers[i];
    if (!a->takes_all && a->zones[mover.zone].is_done) return;
    bk_padded sum = bk_pad(bk_vec_of(0, 0, 0));
    for (uint32_t corner = a->starts[i]; corner < a->starts[i + 1]; corner++)
        sum += a->impulses[a->corners[corner]] * a->corner_weights[corner];
    sum *= mover.inverse_mass;
    a->shifts[mover.vertex] = a->has_freedoms ? bk_guided(a->freedoms + mover.vertex, sum) : sum;
}

/// Books the round's impulse, and retires the contact if its time is up. `history` unites every
/// vertex that a contact has pushed.
#define BK_ARGS_age_contacts(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) ARRAY(uint32_t, states) \
    ARRAY(uint32_t, history) \
    VALUE(uint32_t, idle_rounds)
BK_KERNEL(age_contacts) {
    BK_GLOBAL const bk_constraint *row = a->constraints + i;
    BK_GLOBAL bk_contact *contact = a->contacts + row->contact;
    const bk_vec push = bk_unpad(a->values[i]);
    if (bk_has_pushed(push) && !bk_has_pushed(contact->impulse))
        bk_unite_corners(a->history, contact->vertices,
                         bk_mark_free_corners(a->states, contact->vertices, BK_IS_IN_ZONE));
    contact->impulse = bk_vec_add(contact->impulse, push);
    contact->age += contact->age < 255 ? 1 : 0;

    contact->idle = bk_has_pushed(push) ? 0 : contact->idle + 1;
    const bool is_stale =
        contact->age >= BK_STALE_ROUNDS &&
        bk_is_violated(row, contact->target, bk_error_of(row, a->gauges + i, a->shifts));
    // Contacts that keep a thickness or hold a touch are never found again by their impacts.
    const bool is_idle = contact->idle >= a->idle_rounds && contact->kind == BK_IMPACT;
    if (contact->kind != BK_TETHER && (is_stale || is_idle)) bk_retire(contact);
}

/// A target may stay this share of itself above the gap reached. Within a deep stack a short solve
/// gains nothing, and without this the solver's errors would add up to a slow sinking.
#define BK_UNTEMPERED 0x1p-12

/// Lowers each target to the gap that a short solve for the start has reached. The targets then
/// agree with each other, which pushes in a tangle or a jam otherwise don't.
#define BK_ARGS_lower_targets BK_SOLVER_ARGS
BK_KERNEL(lower_targets) {
    BK_GLOBAL const bk_constraint *row = a->constraints + i;
    const double target = a->gauges[i].target;
    const double error =
        bk_padded_dot(bk_error_of(row, a->gauges + i, a->shifts), bk_pad(row->normal));
    const double start_gap = target + bk_vec_dot(row->offset, row->normal);
    const double shortfall = bk_min(error + target * BK_UNTEMPERED, 0);
    a->contacts[row->contact].target = bk_max(target + shortfall, start_gap * 0.5);
}

#define BK_ARGS_apply_shifts(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_padded, shifts) \
    ARRAY(bk_path, paths) \
    ARRAY(uint32_t, states) \
    VALUE(bk_limits, limits)
BK_KERNEL(apply_shifts) {
    const uint32_t v = a->movers[i].vertex;
    bk_move_vertex(a->paths + v, a->states + v, bk_vec_add(a->paths[v].end, bk_unpad(a->shifts[v])),
                   a->limits);
}

#endif
