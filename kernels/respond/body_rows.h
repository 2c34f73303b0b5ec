// Rigid objects in a solve. A body is one mover, which goes by its head, with the whole mass M. An
// impulse P on its vertex v, at the arm a_v from its centre, gives it
//
//     shift  t = P / M        spin  s = I^-1 (a_v x P) / M        so that  d_u = t + s x a_u
//
// for all its vertices u, with arms and the inertia I in units of its radius. The head's correction
// and its slots hold d_head, and a second set of each holds s. The rows are as for cloth.
#ifndef BK_KERNELS_RESPOND_BODY_ROWS_H
#define BK_KERNELS_RESPOND_BODY_ROWS_H

#include "add_contacts.h"
#include "body_poses.h"
#include "jacobi.h"

#define BK_ARM_OF(a, v) BK_ARM_IN(a, (a)->body_of[v], (a)->paths[v].end)

/// Item i is a new tether, which is dropped if it lies within one body.
#define BK_ARGS_drop_inner_tethers(ARRAY, VALUE) \
    ARRAY(const uint32_t, body_of) \
    ARRAY(bk_contact, contacts) \
    VALUE(uint32_t, first_contact)
BK_KERNEL(drop_inner_tethers) {
    BK_GLOBAL bk_contact *contact = a->contacts + a->first_contact + i;
    const uint32_t body = a->body_of[contact->vertices.index[0]];
    bool is_inner = body != BK_NONE;
    for (int c = 1; c < 4; c++)
        is_inner &= contact->weights[c] == 0 || a->body_of[contact->vertices.index[c]] == body;
    if (is_inner) contact->status = BK_DROPPED;
}

/// The cosine within which a normal counts as only tilted by earlier rounds.
#define BK_SLIGHT_TILT 0.998

/// Item i is a new contact. Between solids the least slant sends a stack sliding, so an impact:
///
/// - aims at its least gap if it has no thickness, since the corners that hit nothing keep no gap;
/// - takes the normal that the wanted motion has at its time, if that is near and answers it too. A
///   round that knows only some of a body's supports has tilted it, and later ones take that back.
#define BK_ARGS_level_body_impacts(ARRAY, VALUE) \
    ARRAY(const uint32_t, body_of) \
    ARRAY(const bk_path, paths) \
    ARRAY(const bk_path, wanted) \
    ARRAY(bk_contact, contacts) \
    VALUE(uint32_t, first_contact)
BK_KERNEL(level_body_impacts) {
    BK_GLOBAL bk_contact *stored = a->contacts + a->first_contact + i;
    bk_contact contact = *stored;
    if (contact.kind != BK_IMPACT || contact.status != BK_LIVE) return;
    bk_vec start[4], end[4], x[4];
    bk_load_paths(a->paths, contact.vertices, start, end);
    for (int c = 0; c < 4; c++) {
        const uint32_t v = contact.vertices.index[c];
        if ((contact.free_corners >> c & 1) && a->body_of[v] == BK_NONE) return;
        x[c] = bk_place_at(a->wanted + v, contact.time);
    }
    if (bk_pair_thickness(a->paths, contact.vertices, contact.face == BK_NONE) == 0)
        stored->target = contact.least;
    const bk_vec side = bk_vec_sub(x[1], x[contact.face == BK_NONE ? 0 : 2]),
                 normal = bk_unit_or_zero(
                     bk_vec_cross(bk_unit_or_zero(side), bk_unit_or_zero(bk_vec_sub(x[3], x[2]))));
    const double cosine = bk_vec_dot(normal, contact.normal);
    contact.normal = bk_vec_scale(normal, cosine < 0 ? -1 : 1);
    if (fabs(cosine) > BK_SLIGHT_TILT && bk_gap(&contact, start) > 0 && bk_gap(&contact, end) < 0)
        stored->normal = contact.normal;
}

/// Item i is a corner, which is listed under its body's head.
#define BK_ARGS_key_by_heads(ARRAY, VALUE) \
    BK_BODY_ARGS(ARRAY, VALUE) \
    ARRAY(uint64_t, keys) \
    VALUE(uint32_t, vertex_count)
BK_KERNEL(key_by_heads) {
    if (a->keys[i] < a->vertex_count && a->body_of[a->keys[i]] != BK_NONE)
        a->keys[i] = a->shapes[a->body_of[a->keys[i]]].head;
}

/// Item i is a member. It takes from its head all that the rows look up by vertex.
#define BK_ARGS_follow_heads(ARRAY, VALUE) \
    BK_BODY_ARGS(ARRAY, VALUE) \
    ARRAY(bk_padded, corrections) \
    ARRAY(const bk_padded, spins) \
    ARRAY(double, couplings) \
    ARRAY(uint32_t, mover_of)
BK_KERNEL(follow_heads) {
    const uint32_t v = a->members[i].vertex, head = a->shapes[a->body_of[v]].head;
    if (v == head) return;
    const bk_vec lever = bk_vec_sub(BK_ARM_OF(a, v), BK_ARM_OF(a, head));
    a->corrections[v] =
        a->corrections[head] + bk_pad(bk_vec_cross(bk_unpad(a->spins[head]), lever));
    a->couplings[v] = a->couplings[head];
    a->mover_of[v] = a->mover_of[head];
}

/// How far a body of unit mass turns a point along `direction`, for a unit impulse there.
BK_INLINE double bk_turning_yield(BK_GLOBAL const bk_body_pose *pose, bk_vec arm,
                                  bk_vec direction) {
    const bk_vec torque = bk_vec_cross(arm, direction);
    return bk_vec_dot(torque, bk_spin_by(pose, torque));
}

/// At least that for any direction.
BK_INLINE double bk_most_turning_yield(BK_GLOBAL const bk_body_pose *pose, bk_vec arm) {
    double sum = 0;
    for (int k = 0; k < 3; k++) sum += bk_turning_yield(pose, arm, bk_basis_vector(k));
    return sum;
}

/// Item i is a contact. If it moves a body, its row gets its corners back unmerged, since they have
/// different arms, and steps that allow for the turning.
#define BK_ARGS_prepare_body_rows(ARRAY, VALUE) \
    BK_BODY_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const uint32_t, row_of) \
    ARRAY(const uint32_t, corner_slots) \
    ARRAY(const double, couplings) \
    ARRAY(const bk_padded, slots) \
    ARRAY(bk_constraint, rows) \
    ARRAY(bk_row_details, details)
BK_KERNEL(prepare_body_rows) {
    BK_GLOBAL const bk_contact *contact = a->contacts + i;
    BK_GLOBAL const uint32_t *slots = a->corner_slots + 4 * (size_t)i, *v = contact->vertices.index;
    BK_GLOBAL bk_constraint *row = a->rows + a->row_of[i];
    for (int c = 0; c < 4; c++) row->has_body |= slots[c] != BK_NONE && a->body_of[v[c]] != BK_NONE;
    if (!row->has_body) return;
    BK_GLOBAL bk_row_details *details = a->details + a->row_of[i];
    double yield = details->compliance, row_sum = yield;
    for (int c = 0; c < 4; c++) {
        row->slots.index[c] = slots[c];
        row->weights[c] = contact->weights[c];
        if (slots[c] == BK_NONE) continue;
        const uint32_t body = a->body_of[v[c]];
        double weight = 0, leverage = 1;
        bk_vec arm = bk_vec_of(0, 0, 0);
        bool is_first = true;
        for (int d = 0; d < 4; d++) {
            if (slots[d] != slots[c]) continue;
            is_first &= d >= c;
            weight += contact->weights[d];
            if (body != BK_NONE) arm = bk_vec_step(arm, BK_ARM_OF(a, v[d]), contact->weights[d]);
        }
        double own = bk_max(weight * weight, BK_LEAST_LEVER * BK_LEAST_LEVER);
        if (body != BK_NONE) {
            leverage += bk_most_turning_yield(a->poses + body, BK_ARM_OF(a, v[c]));
            own += row->bound == 0 && !row->is_tether
                       ? bk_turning_yield(a->poses + body, arm, row->normal)
                       : bk_most_turning_yield(a->poses + body, arm);
        }
        if (is_first) yield += own * bk_inverse_mass_of(a->slots[slots[c]]);
        row_sum += fabs(contact->weights[c]) * a->couplings[v[c]] * leverage;
    }
    row->step = 1 / yield;
    details->joint_step = 1 / row_sum;
}

/// Item i is a block. After sweep_blocks has taken its other rows, these follow one by one.
#define BK_ARGS_sweep_body_rows(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    BK_BODY_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_block_progress, block_progress) \
    ARRAY(const bk_freedom, freedoms) \
    ARRAY(bk_padded, slots) \
    ARRAY(bk_padded, slot_spins) \
    VALUE(uint32_t, has_freedoms) \
    VALUE(uint32_t, contact_count) \
    VALUE(uint32_t, sweep)
BK_DECLARE_ARGS(sweep_body_rows)

BK_INLINE void bk_sweep_body_row(const bk_sweep_body_rows_args *a, uint32_t k, double momentum) {
    BK_GLOBAL const bk_constraint *row = a->rows + k;
    BK_GLOBAL const uint32_t *v = a->details[k].vertices.index;
    bk_vec arms[4], head_arms[4];
    bk_padded error = bk_load_axes(&row->offset);
    for (int c = 0; c < 4; c++) {
        const uint32_t slot = row->slots.index[c], body = a->body_of[v[c]];
        arms[c] = head_arms[c] = bk_vec_of(0, 0, 0);
        if (slot == BK_NONE) continue;
        error += bk_axes_of(a->slots[slot]) * row->weights[c];
        if (body == BK_NONE) continue;
        arms[c] = BK_ARM_OF(a, v[c]);
        head_arms[c] = BK_ARM_OF(a, a->shapes[body].head);
        error +=
            bk_pad(bk_vec_cross(bk_unpad(a->slot_spins[slot]), bk_vec_sub(arms[c], head_arms[c]))) *
            row->weights[c];
    }
    const bk_padded from = a->extrapolated[k],
                    impulse = bk_updated_impulse(row, a->details + k, from, error, row->step);
    a->extrapolated[k] = impulse + (impulse - a->impulses[k]) * momentum;
    a->impulses[k] = impulse;
    for (int c = 0; c < 4; c++) {
        const uint32_t slot = row->slots.index[c], body = a->body_of[v[c]];
        if (slot == BK_NONE) continue;
        bk_padded shift = (impulse - from) * (row->weights[c] * bk_inverse_mass_of(a->slots[slot]));
        if (a->has_freedoms) shift = bk_guided(a->freedoms + v[c], shift);
        if (body != BK_NONE) {
            const bk_vec spin = bk_spin_by(a->poses + body, bk_vec_cross(arms[c], bk_unpad(shift)));
            a->slot_spins[slot] += bk_pad(spin);
            shift += bk_pad(bk_vec_cross(spin, head_arms[c]));
        }
        a->slots[slot] += shift;
    }
}

BK_INLINE void bk_sweep_body_rows(const bk_sweep_body_rows_args *a, uint32_t i) {
    BK_GLOBAL const bk_block_progress *block = a->block_progress + i;
    if (block->rests_from != BK_NONE || !block->is_open) return;
    for (uint32_t k = i * BK_BLOCK; k < BK_MIN((i + 1) * BK_BLOCK, a->contact_count); k++) {
        BK_GLOBAL const bk_zone_progress *zone = a->zones + a->rows[k].zone;
        if (a->rows[k].has_body && !zone->is_done)
            bk_sweep_body_row(a, k, bk_momentum(zone, block, a->sweep));
    }
}

/// Item i is a mover. To the shift that gather_impulses has given a body, this adds its spin.
#define BK_ARGS_gather_torques(ARRAY, VALUE) \
    BK_ARGS_gather_impulses(ARRAY, VALUE) BK_BODY_ARGS(ARRAY, VALUE) \
        ARRAY(const bk_constraint, rows) \
    ARRAY(bk_padded, spins)
BK_KERNEL(gather_torques) {
    const bk_mover mover = a->movers[i];
    const uint32_t body = a->body_of[mover.vertex];
    if (body == BK_NONE || (!a->takes_all && a->zones[mover.zone].is_done)) return;
    bk_vec torque = bk_vec_of(0, 0, 0);
    for (uint32_t corner = a->starts[i]; corner < a->starts[i + 1]; corner++) {
        const uint32_t row = a->corners[corner];
        if (corner > a->starts[i] && a->corners[corner - 1] == row) continue;
        bk_vec arm = bk_vec_of(0, 0, 0);
        for (int c = 0; c < 4; c++) {
            const uint32_t v = a->details[row].vertices.index[c];
            if (a->body_of[v] == body)
                arm = bk_vec_step(arm, BK_ARM_OF(a, v), a->rows[row].weights[c]);
        }
        const bk_padded impulse =
            a->are_totals ? bk_added_impulse(a->details + row, a->impulses[row]) : a->impulses[row];
        torque = bk_vec_add(torque, bk_vec_cross(arm, bk_unpad(impulse)));
    }
    const bk_vec spin = bk_spin_by(a->poses + body, bk_vec_scale(torque, mover.inverse_mass));
    a->spins[mover.vertex] = bk_pad(spin);
    a->corrections[mover.vertex] += bk_pad(bk_vec_cross(spin, BK_ARM_OF(a, mover.vertex)));
}

#endif
