// Where rigid objects are. A body's vertices are always placed from its rest shape, by a pose that
// is fitted to them or moved by a solve, so no error in its shape adds up.
#ifndef BK_KERNELS_RESPOND_BODY_POSES_H
#define BK_KERNELS_RESPOND_BODY_POSES_H

#include "../base/team.h"
#include "../math/padded.h"
#include "../math/rigid_fit.h"
#include "../scene/points.h"
#include "contact.h"

typedef struct {
    bk_placing end;
    bk_rotation start;         ///< At the caller's start.
    bk_rotation aim;           ///< At the end of the move from which the motions are taken.
    bk_vec inverse_inertia[3]; ///< At the end, for a unit mass and a unit radius.
} bk_body_pose;

#define BK_BODY_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_body_shape, shapes) \
    ARRAY(const bk_body_member, members) \
    ARRAY(const uint32_t, body_of) \
    ARRAY(bk_body_pose, poses) \
    ARRAY(bk_path, paths)

/// From a body's centre of mass to a place, in units of its radius.
#define BK_ARM_IN(a, body, place) \
    bk_vec_scale(bk_vec_sub(place, (a)->poses[body].end.position), 1 / (a)->shapes[body].radius)

BK_INLINE bk_vec bk_spin_by(BK_GLOBAL const bk_body_pose *pose, bk_vec torque) {
    return bk_vec_of(bk_vec_dot(pose->inverse_inertia[0], torque),
                     bk_vec_dot(pose->inverse_inertia[1], torque),
                     bk_vec_dot(pose->inverse_inertia[2], torque));
}

BK_INLINE void bk_set_pose(BK_GLOBAL bk_body_pose *pose, const bk_body_shape *shape,
                           bk_placing end) {
    pose->end = end;
    for (int k = 0; k < 3; k++) {
        const bk_vec torque = bk_rotate(bk_reversed(end.rotation), bk_basis_vector(k));
        pose->inverse_inertia[k] = bk_rotate(end.rotation, bk_spin_of(shape->spread, torque));
    }
}

BK_INLINE bk_vec bk_place_of_member(bk_placing placing, bk_vec arm, double radius) {
    return bk_placed(placing, bk_vec_scale(arm, radius));
}

/// Whether bk_move_vertex will take all of a body's vertices there.
BK_INLINE bool bk_has_room(bk_placing placing, double radius, bk_units units) {
    const double reach = bk_sum_of_sizes(bk_vec_sub(placing.position, units.origin)) + 2 * radius;
    return reach * units.scale <= BK_FILTER_RANGE && fabs(placing.rotation.real) <= 2;
}

/// Item i is a member of a body.
#define BK_ARGS_join_bodies(ARRAY, VALUE) \
    BK_BODY_ARGS(ARRAY, VALUE) \
    ARRAY(uint32_t, parents)
BK_KERNEL(join_bodies) {
    const uint32_t v = a->members[i].vertex;
    bk_unite(a->parents, v, a->shapes[a->body_of[v]].head);
}

/// What fit_bodies does.
enum {
    BK_FIT_STARTS,  ///< Checks them, and leaves ~body in BK_COUNTER_OPEN for the first misfit.
    BK_FIT_ENDS,    ///< Makes them rigid.
    BK_FIT_POSES,   ///< Finds the poses of the ends, and moves nothing.
    BK_FIT_AIMS,    ///< The same, and keeps them as the aims.
    BK_FIT_MOTIONS, ///< Makes them a shift and a spin at those poses.
};

/// A start may be this share of the radius off the rest shape, as after a file of six digits.
#define BK_LARGEST_MISFIT 0x1p-8

/// A body's sums are taken in so many strips, whatever the size of the team.
#define BK_BODY_STRIPS 64u

/// Item i is a body. An end that is rigid but for rounding, or that does not move, keeps its bytes.
#define BK_ARGS_fit_bodies(ARRAY, VALUE) \
    BK_BODY_ARGS(ARRAY, VALUE) \
    ARRAY(uint32_t, states) \
    ARRAY(bk_vec, motions) \
    ARRAY(uint32_t, counters) \
    VALUE(bk_output_format, format) \
    VALUE(uint32_t, task)
typedef struct {
    bk_vec sums[BK_BODY_STRIPS][4]; ///< The moments, and then the mean.
    bk_placing fit;
    uint32_t misfits, moving;
} bk_fit_bodies_shared;
BK_DECLARE_ARGS(fit_bodies)

BK_INLINE bk_vec bk_fitted_value(const bk_fit_bodies_args *a, uint32_t v) {
    if (a->task == BK_FIT_MOTIONS) return a->motions[v];
    return a->task == BK_FIT_STARTS ? a->paths[v].start : a->paths[v].end;
}

BK_INLINE void bk_sum_strip(const bk_fit_bodies_args *a, uint32_t body, uint32_t strip,
                            BK_LOCAL bk_vec *sums) {
    BK_GLOBAL const bk_body_shape *shape = a->shapes + body;
    const bk_vec base = bk_fitted_value(a, shape->head);
    for (int k = 0; k < 4; k++) sums[k] = bk_vec_of(0, 0, 0);
    for (uint32_t k = strip; k < shape->count; k += BK_BODY_STRIPS) {
        const bk_body_member member = a->members[shape->first + k];
        const bk_vec y = bk_vec_scale(bk_vec_sub(bk_fitted_value(a, member.vertex), base),
                                      member.share / shape->radius);
        const double factors[4] = {member.arm.x, member.arm.y, member.arm.z, shape->radius};
        for (int c = 0; c < 4; c++) sums[c] = bk_vec_step(sums[c], y, factors[c]);
    }
}

/// Leaves the totals in the first strip.
BK_INLINE void bk_fit_nearest(const bk_fit_bodies_args *a, uint32_t body,
                              BK_LOCAL bk_fit_bodies_shared *s) {
    bk_vec sums[4];
    for (int k = 0; k < 4; k++) {
        sums[k] = s->sums[0][k];
        for (uint32_t strip = 1; strip < BK_BODY_STRIPS; strip++)
            sums[k] = bk_vec_add(sums[k], s->sums[strip][k]);
        s->sums[0][k] = sums[k];
    }
    s->fit.position = bk_vec_add(bk_fitted_value(a, a->shapes[body].head), sums[3]);
    s->fit.rotation = bk_nearest_rotation(sums);
    s->misfits = s->moving = 0;
}

BK_INLINE void bk_judge_member(const bk_fit_bodies_args *a, uint32_t body, uint32_t k,
                               BK_LOCAL bk_fit_bodies_shared *s) {
    const bk_body_member member = a->members[a->shapes[body].first + k];
    const double radius = a->shapes[body].radius;
    const double allowed =
        (bk_vec_largest(s->fit.position) + radius) * (a->format.is_float ? 0x1p-22 : 0x1p-48) +
        (a->task == BK_FIT_STARTS ? radius * BK_LARGEST_MISFIT : 0);
    const bk_vec error = bk_vec_sub(bk_fitted_value(a, member.vertex),
                                    bk_place_of_member(s->fit, member.arm, radius));
    if (bk_vec_largest(error) > allowed) bk_local_add(&s->misfits, 1u);
    if (bk_differ(a->paths[member.vertex].start, a->paths[member.vertex].end))
        bk_local_add(&s->moving, 1u);
}

/// A motion's angular momentum gives the velocities at its aim, and this is the spin at the end
/// that is nearest to those. To keep the momentum through a correction would add energy: a stick
/// that is tilted would whirl about its length.
BK_INLINE bk_vec bk_spin_at_end(BK_GLOBAL const bk_body_pose *pose, const bk_body_shape *shape,
                                const bk_vec *moments) {
    const bk_vec momentum = bk_moment_about(pose->start, moments),
                 spin = bk_spin_of(shape->spread, bk_rotate(bk_reversed(pose->aim), momentum));
    bk_vec aimed[3];
    for (int k = 0; k < 3; k++)
        aimed[k] = bk_rotate(pose->aim, bk_vec_cross(spin, shape->spread[k]));
    return bk_spin_by(pose, bk_moment_about(pose->end.rotation, aimed));
}

/// Leaves `misfits` at 0 unless the vertices are to be placed. For motions, the spin replaces the
/// first moment.
BK_INLINE void bk_conclude_fit(const bk_fit_bodies_args *a, uint32_t body,
                               BK_LOCAL bk_fit_bodies_shared *s) {
    BK_GLOBAL bk_body_pose *pose = a->poses + body;
    const bk_body_shape shape = a->shapes[body];
    const bk_vec moments[3] = {s->sums[0][0], s->sums[0][1], s->sums[0][2]};
    if (a->task == BK_FIT_STARTS) {
        pose->start = s->fit.rotation;
        if (s->misfits) bk_atomic_max(a->counters + BK_COUNTER_OPEN, ~body);
    }
    if (a->task != BK_FIT_ENDS || !s->moving || !bk_has_room(s->fit, shape.radius, a->format.units))
        s->misfits = 0;
    if (s->misfits)
        s->fit.rotation = bk_balanced_rotation(s->fit.rotation, pose->start, moments, shape.spread);
    if (a->task == BK_FIT_AIMS) pose->aim = s->fit.rotation;
    if (a->task != BK_FIT_MOTIONS) bk_set_pose(pose, &shape, s->fit);
    else s->sums[0][0] = bk_spin_at_end(pose, &shape, moments);
}

BK_TEAM_KERNEL(fit_bodies, 64) {
    BK_FOR_TEAM (strip, BK_BODY_STRIPS) bk_sum_strip(a, i, strip, s->sums[strip]);
    bk_team_barrier();
    BK_FOR_TEAM (once, 1) bk_fit_nearest(a, i, s);
    bk_team_barrier();
    BK_FOR_TEAM (k, a->task <= BK_FIT_ENDS ? a->shapes[i].count : 0) bk_judge_member(a, i, k, s);
    bk_team_barrier();
    BK_FOR_TEAM (once, 1) bk_conclude_fit(a, i, s);
    bk_team_barrier_for_global();
    BK_FOR_TEAM (k, s->misfits || a->task == BK_FIT_MOTIONS ? a->shapes[i].count : 0) {
        const bk_body_member member = a->members[a->shapes[i].first + k];
        const uint32_t v = member.vertex;
        if (a->task == BK_FIT_MOTIONS)
            a->motions[v] = bk_vec_add(
                s->fit.position,
                bk_vec_cross(s->sums[0][0], bk_vec_sub(a->paths[v].end, a->poses[i].end.position)));
        else
            bk_move_vertex(a->paths + v, a->states + v,
                           bk_place_of_member(s->fit, member.arm, a->shapes[i].radius), a->format);
    }
}

/// Item i is a body, which joins a zone as a whole. If it `corrects`, it takes the shift and the
/// spin that a solve has left at its head, as a true rotation, and leaves nothing there.
#define BK_ARGS_move_bodies(ARRAY, VALUE) \
    BK_BODY_ARGS(ARRAY, VALUE) \
    ARRAY(uint32_t, states) \
    ARRAY(bk_vec, motions) \
    ARRAY(bk_padded, corrections) \
    ARRAY(const bk_padded, spins) \
    VALUE(bk_output_format, format) \
    VALUE(uint32_t, problem) \
    VALUE(uint32_t, corrects)
typedef struct {
    bk_vec shift, spin;
    uint32_t in_zone, driven, moves;
} bk_move_bodies_shared;
BK_DECLARE_ARGS(move_bodies)

BK_INLINE void bk_correct_pose(const bk_move_bodies_args *a, uint32_t body,
                               BK_LOCAL bk_move_bodies_shared *s) {
    s->in_zone = s->driven = s->moves = 0;
    s->shift = s->spin = bk_vec_of(0, 0, 0);
    if (!a->corrects) return;
    const bk_body_shape shape = a->shapes[body];
    const bk_vec spin = bk_unpad(a->spins[shape.head]);
    s->shift = bk_vec_sub(bk_unpad(a->corrections[shape.head]),
                          bk_vec_cross(spin, BK_ARM_IN(a, body, a->paths[shape.head].end)));
    s->spin = spin;
    s->moves = bk_has_pushed(s->shift) || bk_has_pushed(spin);
    a->corrections[shape.head] = bk_pad(bk_vec_of(0, 0, 0));
    if (!s->moves || a->problem == BK_FOR_MOTIONS) return;
    const bk_placing end = {
        bk_vec_add(a->poses[body].end.position, s->shift),
        bk_turned_by(a->poses[body].end.rotation, bk_vec_scale(spin, 1 / shape.radius))};
    s->moves = bk_has_room(end, shape.radius, a->format.units);
    if (s->moves) bk_set_pose(a->poses + body, &shape, end);
}

BK_TEAM_KERNEL(move_bodies, 64) {
    BK_FOR_TEAM (once, 1) bk_correct_pose(a, i, s);
    bk_team_barrier_for_global();
    BK_FOR_TEAM (k, a->shapes[i].count) {
        const uint32_t state = a->states[a->members[a->shapes[i].first + k].vertex];
        if (state & BK_IS_IN_ZONE) bk_local_add(&s->in_zone, 1u);
        if (state & BK_IS_DRIVEN) bk_local_add(&s->driven, 1u);
    }
    bk_team_barrier();
    BK_FOR_TEAM (k, a->shapes[i].count) {
        const bk_body_member member = a->members[a->shapes[i].first + k];
        const uint32_t v = member.vertex;
        a->states[v] |= (s->in_zone ? BK_IS_IN_ZONE : 0) | (s->driven ? BK_IS_DRIVEN : 0);
        if (!s->moves) continue;
        if (a->problem == BK_FOR_MOTIONS)
            a->motions[v] = bk_vec_add(bk_vec_add(a->motions[v], s->shift),
                                       bk_vec_cross(s->spin, BK_ARM_IN(a, i, a->paths[v].end)));
        else
            bk_move_vertex(a->paths + v, a->states + v,
                           bk_place_of_member(a->poses[i].end, member.arm, a->shapes[i].radius),
                           a->format);
    }
}

#endif
