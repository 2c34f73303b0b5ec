// The fail-safe: vertices that still collide move as one, and such zones merge until none collides.
// An invertible affine motion lets nothing inside a zone cross. Where rounding spoils that, the
// zone only translates, and then stays at the start, which always ends.
#ifndef BK_KERNELS_RESPOND_FAILSAFE_H
#define BK_KERNELS_RESPOND_FAILSAFE_H

#include "../math/rigid_fit.h"
#include "contact.h"
#include "groups.h"

enum { BK_IN_NO_ZONE, BK_AFFINE, BK_TRANSLATES, BK_STAYS };
enum { BK_ZONE_FAILED = 1, BK_ZONE_MERGED = 2 };

/// A vertex in the fail-safe. Prescribed vertices join zones too, to lead them.
typedef struct {
    bk_vec motion; ///< What the solver left it, whose momentum the zone keeps.
    uint32_t label, mode;
} bk_rigid_vertex;

/// For the zone with this label: what its hits did to it, and then what it is to do.
typedef struct {
    uint32_t events, mode, follows_prescribed, unused;
} bk_rigid_zone;

/// Moves x by offset + matrix (x - centre).
typedef struct {
    bk_vec centre, offset, matrix[3];
} bk_affine_motion;

/// Columns of a zone's sums over its vertices, with r the start and d the motion.
enum {
    BK_MASS = 0,
    BK_SUM_R = 1,
    BK_SUM_D = 4,
    BK_SUM_RR = 7,
    BK_SUM_DR = 16,
    BK_MOMENT_WIDTH = 25
};

/// Added to a matrix's diagonal, as a share of its trace, for zones that lie on a line or a plane.
#define BK_FLATNESS 0x1p-24

/// Only the vertices of a rigid object begin with a common label.
#define BK_ARGS_begin_failsafe(ARRAY, VALUE) \
    ARRAY(uint32_t, parents) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_rigid_vertex, rigid_vertices)
BK_KERNEL(begin_failsafe) {
    const bk_rigid_vertex member = {bk_vec_sub(a->paths[i].end, a->paths[i].start),
                                    bk_find_root(a->parents, i), BK_IN_NO_ZONE};
    a->rigid_vertices[i] = member;
}

/// A pair is pinched if it collides within a zone that stays. It is also if a driving vertex is in
/// it and the zone could follow that neither affinely nor by translation: to stay would only make
/// the zone grow.
/// For that reason, once the step `has_pinch`, every pair with a driving vertex is.
#define BK_ARGS_merge_rigid_zones(ARRAY, VALUE) \
    ARRAY(const bk_hit, hits) \
    ARRAY(const bk_path, paths) \
    ARRAY(const bk_rigid_vertex, rigid_vertices) \
    ARRAY(bk_rigid_zone, rigid_zones) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, parents) \
    ARRAY(uint32_t, reported_zones) \
    ARRAY(uint32_t, tangles) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, has_pinch)
BK_KERNEL(merge_rigid_zones) {
    const bk_quad four = a->hits[i].vertices;
    if (bk_report_if_allowed(a->hits + i, a->paths, a->states, a->tangles)) return;
    const bk_rigid_vertex first = a->rigid_vertices[four.index[0]];
    bool is_internal = true;
    for (int c = 1; c < 4; c++)
        is_internal &= a->rigid_vertices[four.index[c]].label == first.label;
    const bool is_driven = bk_any_state(a->states, four) & BK_IS_DRIVING;
    if ((is_driven && a->has_pinch) ||
        (is_internal && first.mode >= (is_driven ? BK_TRANSLATES : BK_STAYS))) {
        bk_mark_free_corners(a->states, four, BK_IS_PINCHED);
        bk_mark(a->counters + BK_COUNTER_OPEN, BK_SOME_CRUSHED);
        return;
    }
    bk_mark(a->counters + BK_COUNTER_OPEN, 1);
    bk_unite_corners(a->reported_zones, four,
                     bk_mark_free_corners(a->states, four, BK_IS_ACTIVE | BK_IS_IN_ZONE));
    bk_unite_corners(a->parents, four, 15);
    for (int c = 0; c < 4; c++)
        bk_mark(&a->rigid_zones[a->rigid_vertices[four.index[c]].label].events,
                is_internal ? BK_ZONE_FAILED : BK_ZONE_MERGED);
}

/// Lists the vertices of zones that changed, by their new labels. While `may_retry`, a merged zone
/// starts again from the gentlest mode; later it inherits the strictest, to end sooner.
#define BK_ARGS_relabel_rigid_zones(ARRAY, VALUE) \
    ARRAY(bk_rigid_vertex, rigid_vertices) \
    ARRAY(bk_rigid_zone, rigid_zones) \
    ARRAY(const uint32_t, states) \
    ARRAY(uint32_t, parents) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, order) \
    VALUE(uint32_t, vertex_count) \
    VALUE(uint32_t, may_retry)
BK_KERNEL(relabel_rigid_zones) {
    BK_GLOBAL bk_rigid_vertex *member = a->rigid_vertices + i;
    const uint32_t events = a->rigid_zones[member->label].events;
    a->order[i] = i;
    a->keys[i] = a->vertex_count;
    if (!events) return;
    const uint32_t label = bk_find_root(a->parents, i);
    a->keys[i] = member->label = label;
    uint32_t mode = member->mode + 1;
    if (events & BK_ZONE_MERGED) mode = a->may_retry ? BK_AFFINE : BK_MAX(member->mode, BK_AFFINE);
    // A guided vertex cannot follow its zone, but the start is on its line or plane.
    bk_atomic_max(&a->rigid_zones[label].mode, a->states[i] & BK_IS_GUIDED ? BK_STAYS : mode);
    if (!(a->states[i] & BK_IS_FREE)) bk_mark(&a->rigid_zones[label].follows_prescribed, 1);
}

/// Item i is a listed vertex. Places are taken from the zone's first vertex and in filter units, to
/// keep their digits and their range. In a zone that is led, only prescribed vertices count.
#define BK_ARGS_find_moments(ARRAY, VALUE) \
    ARRAY(const uint32_t, order) \
    ARRAY(const bk_rigid_vertex, rigid_vertices) \
    ARRAY(const bk_rigid_zone, rigid_zones) \
    ARRAY(const bk_path, paths) \
    ARRAY(const double, inverse_masses) \
    ARRAY(double, terms) \
    VALUE(double, scale)
BK_KERNEL(find_moments) {
    const uint32_t v = a->order[i];
    const bk_rigid_vertex member = a->rigid_vertices[v];
    const double inverse_mass = a->inverse_masses[v];
    const double mass = inverse_mass == 0                                 ? 1
                        : a->rigid_zones[member.label].follows_prescribed ? 0
                                                                          : 1 / inverse_mass;
    const bk_vec r =
        bk_vec_scale(bk_vec_sub(a->paths[v].start, a->paths[member.label].start), a->scale);
    const bk_vec mass_r = bk_vec_scale(r, mass), d = bk_vec_scale(member.motion, a->scale);
    const double r_axes[3] = {r.x, r.y, r.z}, d_axes[3] = {d.x, d.y, d.z};
    BK_GLOBAL double *row = a->terms + BK_MOMENT_WIDTH * (size_t)i;
    row[BK_MASS] = mass;
    bk_store_vec(row + BK_SUM_R, mass_r);
    bk_store_vec(row + BK_SUM_D, bk_vec_scale(d, mass));
    for (size_t k = 0; k < 3; k++) {
        bk_store_vec(row + BK_SUM_RR + 3 * k, bk_vec_scale(mass_r, r_axes[k]));
        bk_store_vec(row + BK_SUM_DR + 3 * k, bk_vec_scale(mass_r, d_axes[k]));
    }
}

/// A free zone turns with its angular momentum; one that is led takes its leaders' best affine fit.
#define BK_ARGS_fit_motions(ARRAY, VALUE) \
    ARRAY(const double, terms) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const uint32_t, order) \
    ARRAY(const bk_rigid_zone, rigid_zones) \
    ARRAY(bk_affine_motion, motions) \
    VALUE(double, scale)
BK_KERNEL(fit_motions) {
    const uint32_t label = a->order[a->starts[i]];
    const double mass = bk_group_sum(a->terms, BK_MOMENT_WIDTH, BK_MASS, a->starts, i);
    bk_vec means[(BK_MOMENT_WIDTH - 1) / 3];
    for (uint32_t k = 0; k < (BK_MOMENT_WIDTH - 1) / 3; k++)
        means[k] =
            bk_vec_of(bk_group_sum(a->terms, BK_MOMENT_WIDTH, 3 * k + 1, a->starts, i) / mass,
                      bk_group_sum(a->terms, BK_MOMENT_WIDTH, 3 * k + 2, a->starts, i) / mass,
                      bk_group_sum(a->terms, BK_MOMENT_WIDTH, 3 * k + 3, a->starts, i) / mass);
    const bk_vec r = means[BK_SUM_R / 3], d = means[BK_SUM_D / 3];
    const double r_axes[3] = {r.x, r.y, r.z}, d_axes[3] = {d.x, d.y, d.z};
    bk_vec spread[3], flow[3];
    for (int k = 0; k < 3; k++) {
        spread[k] = bk_vec_step(means[BK_SUM_RR / 3 + k], r, -r_axes[k]);
        flow[k] = bk_vec_step(means[BK_SUM_DR / 3 + k], r, -d_axes[k]);
    }
    const double trace = spread[0].x + spread[1].y + spread[2].z;

    bk_affine_motion motion;
    motion.centre = bk_vec_scale(r, 1 / a->scale);
    motion.offset = bk_vec_scale(d, 1 / a->scale);
    if (a->rigid_zones[label].follows_prescribed) {
        for (int k = 0; k < 3; k++)
            motion.matrix[k] = bk_solve_shifted(spread, trace * BK_FLATNESS, flow[k]);
    } else {
        // The inertia is trace I - spread, so both sides of the system are negated.
        const bk_vec spin = bk_solve_shifted(
            spread, -trace * (1 + BK_FLATNESS),
            bk_vec_of(flow[1].z - flow[2].y, flow[2].x - flow[0].z, flow[0].y - flow[1].x));
        motion.matrix[0] = bk_vec_of(0, -spin.z, spin.y);
        motion.matrix[1] = bk_vec_of(spin.z, 0, -spin.x);
        motion.matrix[2] = bk_vec_of(-spin.y, spin.x, 0);
    }
    a->motions[i] = motion;
}

#define BK_ARGS_move_rigid_zones(ARRAY, VALUE) \
    ARRAY(const uint32_t, order) \
    ARRAY(const uint32_t, zone_of) \
    ARRAY(const bk_affine_motion, motions) \
    ARRAY(const bk_rigid_zone, rigid_zones) \
    ARRAY(bk_rigid_vertex, rigid_vertices) \
    ARRAY(bk_path, paths) \
    ARRAY(uint32_t, states) \
    VALUE(bk_output_format, format)
BK_KERNEL(move_rigid_zones) {
    const uint32_t v = a->order[i], label = a->rigid_vertices[v].label,
                   mode = a->rigid_zones[label].mode;
    a->rigid_vertices[v].mode = mode;
    if (!(a->states[v] & BK_IS_FREE)) return;
    const bk_affine_motion motion = a->motions[a->zone_of[i]];
    const bk_vec start = a->paths[v].start;
    const bk_vec r = bk_vec_sub(bk_vec_sub(start, a->paths[label].start), motion.centre);
    bk_vec shift = motion.offset;
    if (mode == BK_AFFINE)
        shift = bk_vec_add(shift, bk_vec_of(bk_vec_dot(motion.matrix[0], r),
                                            bk_vec_dot(motion.matrix[1], r),
                                            bk_vec_dot(motion.matrix[2], r)));
    a->states[v] = (a->states[v] & ~(uint32_t)BK_HAS_STAYED) | BK_IS_RIGID |
                   (mode == BK_STAYS ? BK_HAS_STAYED : 0);
    bk_move_vertex(a->paths + v, a->states + v, mode == BK_STAYS ? start : bk_vec_add(start, shift),
                   a->format);
}

#endif
