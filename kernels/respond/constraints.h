// The problem that both solvers solve: the least change to the ends x, weighted by the masses M,
// that meets every contact. Contact i has the weights w_iv on its vertices v, and seeks an impulse
// p_i, here a mass times a length:
//
//     correction of a vertex   d_v = (1 / m_v) sum_i w_iv p_i       d = M^-1 J^T p
//     error of a contact       e_i = b_i + sum_v w_iv d_v           e = b + A p,  A = J M^-1 J^T
//
// Along the normal n_i the error is the gap beyond the target, and across it the slip in this step.
// A solution has e.n >= 0, p.n >= 0 and (e.n)(p.n) = 0, and its friction opposes the slip within
// Coulomb's cone. That is a fixed point of the projected update, for any step s_i > 0:
//
//     p_i <- project(p_i - s_i e_i)
//
// A row that pushed in an earlier round starts from that impulse, and only what it adds enters d.
// Each contact has one row of this system. The weights of a pair sum to zero, which conserves
// momentum. Every sum has a fixed order, so nothing depends on which thread runs first.
#ifndef BK_KERNELS_RESPOND_CONSTRAINTS_H
#define BK_KERNELS_RESPOND_CONSTRAINTS_H

#include "../detect/ccd.h"
#include "blocks.h"
#include "groups.h"

/// What a sweep reads of a contact. `offset` is b. For a tether the error is its whole vector.
typedef struct {
    bk_quad slots; ///< BK_NONE for a corner that it cannot move.
    uint32_t zone, contact;
    uint16_t turn; ///< Its colour; rows that found none have one each.
    uint8_t is_tether;
    uint8_t has_body;      ///< It moves a rigid object; see body_rows.h.
    uint16_t is_soft;      ///< Its target yields, in a jam.
    uint16_t is_continued; ///< It has pushed in an earlier round, and may take that back.
    double weights[4];
    bk_vec normal;
    double bound; ///< Coulomb's coefficient, or a tether's length.
    bk_vec offset;
    double step; ///< The impulse that undoes a unit of error within its block.
} BK_WIDE_ALIGNED bk_constraint;

/// What a sweep seldom reads, kept apart to save it the traffic.
typedef struct {
    bk_quad vertices;
    bk_vec previous;   ///< The impulse that it starts with, which has been applied already.
    double target;     ///< The gap that it asks for.
    double least;      ///< The gap that safety needs.
    double noise;      ///< How much rounding the positions can change its error.
    double joint_step; ///< The step that is safe if all contacts take theirs at once.
    double compliance,
        slack; ///< A soft row's target falls by c / (1 + c / slack), with c = compliance p.n.
    uint16_t is_new, starts_short; ///< The second: it is not met at the leg's start.
    uint16_t is_worn;    ///< It is new, and had lost some of its thickness before this step.
    uint16_t is_precise; ///< Else it is enough that it is not violated.
} bk_row_details;

/// A thickness that has no room yields like a spring that hardens as it shortens, so that the gaps
/// in a jam share the room. At first it moves a vertex this many times as far as it yields.
#define BK_JAM_STIFFNESS 2
/// It does not yield below this part of its even share of the room.
#define BK_HARD_ROOM 0.75

BK_INLINE double bk_least_room(BK_GLOBAL uint32_t *states, bk_quad four) {
    uint32_t least = 255;
    for (int c = 0; c < 4; c++) {
        const uint32_t state = bk_atomic_load(states + four.index[c]);
        if (state & BK_IS_JAMMED) least = BK_MIN(least, state >> BK_ROOM_SHIFT);
    }
    return least * 0x1p-8;
}

/// Projects a correction onto the line or plane that guides a vertex.
BK_INLINE bk_padded bk_guided(BK_GLOBAL const bk_freedom *freedom, bk_padded shift) {
    const bk_padded direction = bk_pad(freedom->direction);
    return shift * freedom->across +
           direction * (bk_padded_dot(shift, direction) * (freedom->along - freedom->across));
}

/// What a check can find among the rows of a zone or a block.
enum {
    BK_HAS_VIOLATION = 1,
    BK_HAS_SLOW_ROW = 2, ///< Its residual is large beside its own target.
    BK_IS_DISTURBED = 4, ///< A new precise row has a residual.
};

typedef struct {
    uint16_t is_done;
    uint16_t is_rough; ///< It has so many new impacts that more will follow, so precision can wait.
    uint32_t findings, last_findings; ///< Of the check that is under way, and of the one before.
    uint32_t new_impacts;
    uint32_t troubles;     ///< See squeeze.h.
    uint32_t restart;      ///< The sweep at which its momentum last began.
    double first_residual; ///< The square sum of its residuals before any impulse.
    double allowance;      ///< The mean square residual below which a block of it may rest.
    double least_residual; ///< The least such sum since the restart.
    double product;        ///< For conjugate gradients: r.r,
    double factor;         ///< and beta, and then alpha.
} bk_zone_progress;

/// The sweeps at which a block of a large zone last began its own momentum, and began to rest.
typedef struct {
    uint32_t restart, rests_from; ///< The second is BK_NONE while it works.
    // From the last check.
    uint32_t zone;        ///< BK_NONE if it has several.
    uint16_t is_open;     ///< Some zone of it was not done before.
    uint8_t has_findings; ///< A violation or a slow row.
    uint8_t has_overshot; ///< Its momentum opposes its updates.
    double precise_residual;
} bk_block_progress;

/// Corners that name one vertex twice become one.
BK_INLINE void bk_merge_corners(bk_constraint *row) {
    for (int c = 1; c < 4; c++)
        for (int d = 0; d < c; d++) {
            if (row->slots.index[c] == BK_NONE || row->slots.index[d] != row->slots.index[c])
                continue;
            row->weights[d] += row->weights[c];
            row->weights[c] = 0;
            row->slots.index[c] = BK_NONE;
        }
}

/// s_i = 1 / A_ii, with the masses of the block's slots. Corners that name one vertex twice add up.
BK_INLINE double bk_step_in_block(const bk_constraint *row, BK_GLOBAL const bk_padded *slots) {
    double yield = 0;
    for (int c = 0; c < 4; c++) {
        if (row->slots.index[c] == BK_NONE) continue;
        double weight = 0;
        for (int d = 0; d < 4; d++)
            weight += row->slots.index[d] == row->slots.index[c] ? fabs(row->weights[d]) : 0;
        yield += fabs(row->weights[c]) * weight * bk_inverse_mass_of(slots[row->slots.index[c]]);
    }
    return 1 / yield;
}

/// Taking impulses back costs about three times the sweeps, so a solve that is not precise does it
/// only in zones of up to this many contacts.
#define BK_SMALL_ZONE 64u

/// In a larger one, an impact that an earlier solve has met may lose this share of its target. A
/// small disturbance then dies out, where it would move the whole zone and cause new impacts.
#define BK_SPARED_GAP 0.375

/// A pair is worn below this share of its thickness.
#define BK_WORN 0.98

/// A larger zone with so many new impacts is solved roughly.
#define BK_MANY_IMPACTS 4u

/// Item i is a contact, and writes its row. The joint step is 1 / sum_v |w_iv| coupling_v, which is
/// at most 1 / sum_j |A_ij|.
#define BK_ARGS_prepare_rows(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const bk_path, paths) \
    ARRAY(const bk_path, wanted) \
    ARRAY(uint32_t, states) \
    ARRAY(const double, couplings) \
    ARRAY(const uint32_t, zone_of) \
    ARRAY(const uint32_t, zone_starts) \
    ARRAY(const bk_vec, motions) \
    ARRAY(const uint32_t, row_of) \
    ARRAY(const uint16_t, turns) \
    ARRAY(bk_zone_progress, zones) \
    ARRAY(const uint32_t, corner_slots) \
    ARRAY(const bk_padded, slots) \
    ARRAY(bk_constraint, rows) \
    ARRAY(bk_row_details, details) \
    ARRAY(bk_padded, impulses) \
    ARRAY(bk_padded, extrapolated) \
    VALUE(bk_output_format, format) \
    VALUE(uint32_t, is_precise) \
    VALUE(uint32_t, problem)
BK_KERNEL(prepare_rows) {
    const bk_contact contact = a->contacts[i];
    bk_constraint row;
    bk_vec start[4], end[4];
    // Friction opposes the slip of the whole step, in whichever leg it acts.
    for (int c = 0; c < 4; c++) {
        start[c] = a->wanted[contact.vertices.index[c]].start;
        end[c] = a->paths[contact.vertices.index[c]].end;
    }
    double row_sum = 0;
    for (int c = 0; c < 4; c++) {
        row.slots.index[c] = a->corner_slots[4 * (size_t)i + c];
        row.weights[c] = contact.weights[c];
        if (row.slots.index[c] != BK_NONE)
            row_sum += fabs(contact.weights[c]) * a->couplings[contact.vertices.index[c]];
    }
    row.zone = a->zone_of[i];
    row.contact = i;
    row.turn = a->turns[i];
    row.is_tether = contact.kind == BK_TETHER;
    row.has_body = false;
    const bool is_precise = a->is_precise && !(contact.is_in_tangle && a->problem == BK_FOR_END);
    const bool is_small = a->zone_starts[row.zone + 1] - a->zone_starts[row.zone] <= BK_SMALL_ZONE;
    row.is_continued = (is_precise || is_small) && bk_has_pushed(contact.impulse);
    row.is_soft = a->problem == BK_FOR_END && contact.kind < BK_TETHER &&
                  contact.target > contact.least &&
                  (bk_any_state(a->states, contact.vertices) & BK_IS_JAMMED);
    row.normal = contact.normal;
    row.step = bk_step_in_block(&row, a->slots);
    bk_merge_corners(&row);
    row.bound = contact.kind == BK_TETHER    ? contact.target
                : a->problem == BK_FOR_START ? 0
                                             : contact.friction;
    const bk_vec felt =
        !row.is_tether && row.bound == 0 ? contact.normal : bk_vec_of(0.5, 0.5, 0.5);
    bk_row_details details = {
        contact.vertices,
        row.is_continued ? contact.impulse : bk_vec_of(0, 0, 0),
        contact.target,
        contact.least,
        bk_rounding_along(felt, end, a->format),
        1 / row_sum,
        0,
        0,
        contact.age == 0 || ((contact.undone & BK_WAS_ROUGH) && a->problem == BK_FOR_END),
        bk_gap_at(a->contacts + i, a->paths, 0) < contact.target * BK_FULL_GAP,
        contact.kind == BK_NEAR_AT_START && contact.age == 0 && a->problem == BK_FOR_END &&
            contact.target <
                BK_WORN * bk_pair_thickness(a->paths, contact.vertices, contact.face == BK_NONE),
        is_precise};
    if (row.is_soft) {
        details.compliance = row_sum * (1.0 / BK_JAM_STIFFNESS);
        details.slack =
            contact.target - bk_max(contact.least, contact.target * BK_HARD_ROOM *
                                                       bk_least_room(a->states, contact.vertices));
        details.joint_step = 1 / (row_sum + details.compliance);
        row.step = 1 / (1 / row.step + details.compliance);
    }
    if (a->problem == BK_FOR_START) {
        row.offset = bk_vec_scale(contact.normal, bk_gap(&contact, start) - contact.target);
    } else if (a->problem == BK_FOR_MOTIONS) {
        for (int c = 0; c < 4; c++) end[c] = a->motions[contact.vertices.index[c]];
        row.offset = bk_vec_step(bk_contact_vector(&contact, end), contact.normal, -contact.target);
    } else if (contact.kind == BK_TETHER) {
        row.offset = bk_contact_vector(&contact, end);
    } else {
        row.offset = bk_vec_step(
            bk_vec_sub(bk_contact_vector(&contact, end), bk_contact_vector(&contact, start)),
            contact.normal, bk_gap(&contact, start) - contact.target);
    }
    if (!is_precise && !is_small && !row.is_soft && contact.kind == BK_IMPACT && contact.age > 0 &&
        !contact.undone) {
        row.offset = bk_vec_step(row.offset, contact.normal, contact.target * BK_SPARED_GAP);
        // It is still violated at half of its whole target.
        details.target *= 1 - 2 * BK_SPARED_GAP;
    }
    const uint32_t place = a->row_of[i];
    a->rows[place] = row;
    a->details[place] = details;
    a->impulses[place] = a->extrapolated[place] = bk_pad(details.previous);
    BK_GLOBAL uint32_t *impacts = &a->zones[row.zone].new_impacts;
    if (contact.age == 0 && contact.kind == BK_IMPACT && a->problem == BK_FOR_END && !is_small &&
        bk_atomic_load(impacts) < BK_MANY_IMPACTS)
        bk_atomic_add(impacts, 1u);
}

/// sum_v w_iv d_v
BK_INLINE bk_padded bk_row_correction(BK_GLOBAL const bk_constraint *row,
                                      BK_GLOBAL const bk_row_details *details,
                                      BK_GLOBAL const bk_padded *corrections) {
    BK_GLOBAL const uint32_t *v = details->vertices.index;
    BK_GLOBAL const double *w = row->weights;
    return (corrections[v[0]] * w[0] + corrections[v[1]] * w[1]) +
           (corrections[v[2]] * w[2] + corrections[v[3]] * w[3]);
}

BK_INLINE bk_padded bk_error_of(BK_GLOBAL const bk_constraint *row,
                                BK_GLOBAL const bk_row_details *details,
                                BK_GLOBAL const bk_padded *corrections) {
    return bk_load_axes(&row->offset) + bk_row_correction(row, details, corrections);
}

/// The nearest impulse that pushes and never pulls, with friction within Coulomb's cone. A tether
/// is slack within its length, so for it this is the proximal step for a ball.
BK_INLINE bk_padded bk_project(bk_padded trial, bool is_tether, bk_padded n, double bound,
                               double step) {
    if (is_tether) {
        const double length = sqrt(bk_padded_dot(trial, trial)), slack = bound * step;
        return trial * (length > slack ? 1 - slack / length : 0.0);
    }
    const double normal_part = bk_padded_dot(trial, n), pressure = bk_max(normal_part, 0);
    if (bound == 0) return n * pressure;
    bk_padded drag = trial - n * normal_part;
    const double most = bound * pressure, square = bk_padded_dot(drag, drag);
    if (square > most * most) drag *= most / sqrt(square);
    return drag + n * pressure;
}

BK_INLINE bk_padded bk_project_impulse(BK_GLOBAL const bk_constraint *row, bk_padded trial,
                                       double step) {
    return bk_project(trial, row->is_tether, bk_load_axes(&row->normal), row->bound, step);
}

/// What this solve has added to a row's impulse. Since it is the sum that is projected, a round can
/// take back what the earlier ones overdid.
BK_INLINE bk_padded bk_added_impulse(BK_GLOBAL const bk_row_details *details, bk_padded impulse) {
    return impulse - bk_pad(details->previous);
}

/// How far a soft row's target has yielded to its impulse, along its normal.
BK_INLINE bk_padded bk_yield_of(bk_vec normal, BK_GLOBAL const bk_row_details *details,
                                bk_padded impulse) {
    const double yield = details->compliance * bk_max(bk_padded_dot(impulse, bk_pad(normal)), 0);
    return bk_pad(normal) * (details->slack * (yield / (yield + details->slack)));
}

/// project(p - s e), for the impulse p `from` and the error e that it leaves.
BK_INLINE bk_padded bk_updated_impulse(BK_GLOBAL const bk_constraint *row,
                                       BK_GLOBAL const bk_row_details *details, bk_padded from,
                                       bk_padded error, double step) {
    if (row->is_soft) error += bk_yield_of(row->normal, details, from);
    return bk_project_impulse(row, from - error * step, step);
}

/// Whether the gap is less than half of what it must be, or a tether half as long again as it may
/// be.
BK_INLINE bool bk_is_violated(BK_GLOBAL const bk_constraint *row,
                              BK_GLOBAL const bk_row_details *details, bk_padded error) {
    const double target = details->target;
    if (row->is_tether) return sqrt(bk_padded_dot(error, error)) > target * 1.5;
    return target > 0 &&
           bk_padded_dot(error, bk_pad(row->normal)) < (target + details->slack) * -0.5;
}

/// Item i of these kernels is a row. `impulses` are p, always projected, and `corrections` are d.
#define BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(const bk_constraint, rows) \
    ARRAY(const bk_row_details, details) \
    ARRAY(const bk_zone_progress, zones) \
    ARRAY(const bk_padded, corrections) \
    ARRAY(bk_padded, impulses) \
    ARRAY(bk_padded, extrapolated)

/// Item i is a mover. d_v = (1 / m_v) sum_i w_iv p_i, for any `impulses` p. If they `are_totals`,
/// only what this solve has added counts.
#define BK_ARGS_gather_impulses(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_zone_progress, zones) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const uint32_t, corners) \
    ARRAY(const double, corner_weights) \
    ARRAY(const bk_padded, impulses) \
    ARRAY(const bk_row_details, details) \
    ARRAY(const bk_freedom, freedoms) \
    ARRAY(bk_padded, corrections) \
    VALUE(uint32_t, has_freedoms) \
    VALUE(uint32_t, are_totals) \
    VALUE(uint32_t, takes_all)
BK_KERNEL(gather_impulses) {
    const bk_mover mover = a->movers[i];
    if (!a->takes_all && a->zones[mover.zone].is_done) return;
    bk_padded sum = bk_pad(bk_vec_of(0, 0, 0));
    for (uint32_t corner = a->starts[i]; corner < a->starts[i + 1]; corner++) {
        const uint32_t row = a->corners[corner];
        const bk_padded impulse = a->impulses[row];
        sum += (a->are_totals ? bk_added_impulse(a->details + row, impulse) : impulse) *
               a->corner_weights[corner];
    }
    sum *= mover.inverse_mass;
    a->corrections[mover.vertex] =
        a->has_freedoms ? bk_guided(a->freedoms + mover.vertex, sum) : sum;
}

#endif
