// The angular momentum of rigid objects that touch nothing prescribed. A contact's two points lie
// apart by its gap and its slip, so its impulse has a torque that nothing balances. After each
// solve, such a free zone turns as one until that is undone, which changes no distance within it.
//
// With r a vertex's place and u its motion, the ends keep sum m r x u for the caller's start and
// the wanted motion. The velocities keep the same sum with r at the result.
#ifndef BK_KERNELS_RESPOND_FREE_ZONES_H
#define BK_KERNELS_RESPOND_FREE_ZONES_H

#include "../math/rigid_fit.h"
#include "contact.h"
#include "groups.h"

enum { BK_ZONE_HAS_BODY = 1, BK_ZONE_WAS_SOLVED = 2, BK_ZONE_IS_HELD = 4 };

/// Item i is a contact. If it has pushed, it marks its zone's least vertex. The last solve had the
/// first `solved_count`. In one for the motions, all have pushed the ends.
#define BK_ARGS_mark_free_zones(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const uint32_t, body_of) \
    ARRAY(uint32_t, reported_zones) \
    ARRAY(uint32_t, marks) \
    VALUE(uint32_t, solved_count) \
    VALUE(uint32_t, problem)
BK_KERNEL(mark_free_zones) {
    BK_GLOBAL const bk_contact *contact = a->contacts + i;
    if (contact->status == BK_DROPPED) return;
    if (a->problem == BK_FOR_END && !bk_has_pushed(contact->impulse)) return;
    uint32_t marks = i < a->solved_count ? BK_ZONE_WAS_SOLVED : 0;
    for (int c = 0; c < 4; c++) {
        if (a->body_of[contact->vertices.index[c]] != BK_NONE) marks |= BK_ZONE_HAS_BODY;
        if (!(contact->free_corners >> c & 1) && contact->weights[c] != 0) marks |= BK_ZONE_IS_HELD;
    }
    bk_mark(a->marks + bk_find_root(a->reported_zones, bk_first_free_vertex(contact)), marks);
}

/// Item i is a vertex. Marks BK_COUNTER_OPEN if it is in a free zone.
#define BK_ARGS_list_free_zones(ARRAY, VALUE) \
    ARRAY(const uint32_t, marks) \
    ARRAY(uint32_t, reported_zones) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, order) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, vertex_count)
BK_KERNEL(list_free_zones) {
    const uint32_t zone = bk_find_root(a->reported_zones, i);
    const bool is_free = a->marks[zone] == (BK_ZONE_HAS_BODY | BK_ZONE_WAS_SOLVED);
    a->keys[i] = is_free ? zone : a->vertex_count;
    a->order[i] = i;
    if (is_free) bk_mark(a->counters + BK_COUNTER_OPEN, 1);
}

/// Columns of a zone's sums, by mass, with y a vertex's end and w its wanted motion. Places count
/// from the start of the zone's least vertex, in filter units.
enum {
    BK_FREE_MASS = 0,
    BK_FREE_R = 1,
    BK_FREE_U = 4,
    BK_FREE_RU = 7,  ///< r x u
    BK_FREE_RW = 10, ///< start x w
    BK_FREE_YR = 13, ///< y r_k, for each axis k
    BK_FREE_UU = 22,
    BK_FREE_HELD, ///< Counts the vertices that a guide or the fail-safe holds.
    BK_FREE_WIDTH
};

/// It replaces the sums in its zone's first row.
typedef struct {
    bk_vec centre, mean;
    bk_rotation turn;          ///< Of the ends.
    bk_vec old_spin, new_spin; ///< Of the motions,
    double kept;               ///< and the share that is left of those within the zone.
    double moves;              ///< 0 if the zone is to be left alone.
} bk_zone_turn;

#define BK_FREE_ZONE_ARGS(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(const uint32_t, order) \
    ARRAY(const uint32_t, zone_of) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const double, inverse_masses) \
    ARRAY(const bk_path, wanted) \
    ARRAY(bk_path, paths) \
    ARRAY(bk_vec, motions) \
    ARRAY(uint32_t, states) \
    ARRAY(double, terms) \
    VALUE(bk_output_format, format) \
    VALUE(uint32_t, problem)

/// Item i is a listed vertex.
#define BK_ARGS_measure_free_zones BK_FREE_ZONE_ARGS
BK_KERNEL(measure_free_zones) {
    const uint32_t v = a->order[i];
    const double mass = 1 / a->inverse_masses[v], scale = a->format.units.scale;
    const bk_vec origin = a->wanted[a->keys[i]].start, first = a->wanted[v].start;
    const bool is_for_ends = a->problem == BK_FOR_END;
    const bk_vec start = bk_vec_scale(bk_vec_sub(first, origin), scale),
                 y = bk_vec_scale(bk_vec_sub(a->paths[v].end, origin), scale),
                 w = bk_vec_scale(bk_vec_sub(a->wanted[v].end, first), scale),
                 u = bk_vec_scale(is_for_ends ? bk_vec_sub(a->paths[v].end, first) : a->motions[v],
                                  scale),
                 r = bk_vec_scale(is_for_ends ? start : y, mass);
    BK_GLOBAL double *row = a->terms + BK_FREE_WIDTH * (size_t)i;
    row[BK_FREE_MASS] = mass;
    bk_store_vec(row + BK_FREE_R, r);
    bk_store_vec(row + BK_FREE_U, bk_vec_scale(u, mass));
    bk_store_vec(row + BK_FREE_RU, bk_vec_cross(r, u));
    bk_store_vec(row + BK_FREE_RW, bk_vec_cross(bk_vec_scale(start, mass), w));
    bk_store_vec(row + BK_FREE_YR, bk_vec_scale(y, r.x));
    bk_store_vec(row + BK_FREE_YR + 3, bk_vec_scale(y, r.y));
    bk_store_vec(row + BK_FREE_YR + 6, bk_vec_scale(y, r.z));
    row[BK_FREE_UU] = mass * bk_vec_dot(u, u);
    row[BK_FREE_HELD] = a->states[v] & (BK_IS_GUIDED | BK_IS_RIGID | BK_HAS_STAYED) ? 1 : 0;
}

BK_INLINE bk_vec bk_column_vec(const double *sums, int column) {
    return bk_vec_of(sums[column], sums[column + 1], sums[column + 2]);
}

/// Item i is a zone. Where the new spin has more energy than the old, the motions within the zone
/// pay for that.
#define BK_ARGS_fit_free_zones BK_FREE_ZONE_ARGS
BK_KERNEL(fit_free_zones) {
    const double mass = bk_group_sum(a->terms, BK_FREE_WIDTH, BK_FREE_MASS, a->starts, i);
    double means[BK_FREE_WIDTH];
    for (uint32_t k = 0; k < BK_FREE_WIDTH; k++)
        means[k] = bk_group_sum(a->terms, BK_FREE_WIDTH, k, a->starts, i) / mass;
    const bk_vec r = bk_column_vec(means, BK_FREE_R), u = bk_column_vec(means, BK_FREE_U),
                 y = a->problem == BK_FOR_END ? bk_vec_add(r, u) : r;
    const bk_vec momentum = bk_vec_sub(bk_column_vec(means, BK_FREE_RU), bk_vec_cross(r, u)),
                 due = bk_vec_sub(bk_column_vec(means, BK_FREE_RW), bk_vec_cross(r, u));
    bk_vec moments[3], due_moments[3];
    for (int k = 0; k < 3; k++) {
        moments[k] =
            bk_vec_step(bk_column_vec(means, BK_FREE_YR + 3 * k), y, -means[BK_FREE_R + k]);
        // Over the axes e, sum e x (lack x e) is twice the lack.
        due_moments[k] = bk_vec_step(
            moments[k], bk_vec_cross(bk_vec_sub(due, momentum), bk_basis_vector(k)), 0.5);
    }
    const bk_rotation none = {{0, 0, 0}, 1};
    const double unit = 1 / a->format.units.scale;
    bk_zone_turn fit = {bk_vec_step(a->wanted[a->keys[a->starts[i]]].start, y, unit),
                        bk_vec_scale(u, unit),
                        none,
                        bk_spin_of(moments, momentum),
                        bk_spin_of(moments, due),
                        1,
                        means[BK_FREE_HELD] == 0 && bk_differ(due, momentum) ? 1 : 0};
    if (a->problem == BK_FOR_END) fit.turn = bk_balanced_rotation(none, none, due_moments, moments);
    const double energy = means[BK_FREE_UU] - bk_vec_dot(u, u),
                 inner = energy - bk_vec_dot(fit.old_spin, momentum),
                 allowed = bk_max(energy - bk_vec_dot(fit.new_spin, due), 0);
    if (inner > allowed) fit.kept = sqrt(allowed / inner);
    *(BK_GLOBAL bk_zone_turn *)(a->terms + BK_FREE_WIDTH * (size_t)a->starts[i]) = fit;
}

/// Item i is a listed vertex.
#define BK_ARGS_turn_free_zones BK_FREE_ZONE_ARGS
BK_KERNEL(turn_free_zones) {
    const bk_zone_turn fit =
        *(BK_GLOBAL bk_zone_turn *)(a->terms + BK_FREE_WIDTH * (size_t)a->starts[a->zone_of[i]]);
    if (fit.moves == 0) return;
    const uint32_t v = a->order[i];
    const bk_vec arm = bk_vec_sub(a->paths[v].end, fit.centre);
    if (a->problem == BK_FOR_END) {
        bk_move_vertex(a->paths + v, a->states + v,
                       bk_vec_add(a->paths[v].end, bk_vec_sub(bk_rotate(fit.turn, arm), arm)),
                       a->format);
        return;
    }
    const bk_vec inner =
        bk_vec_sub(bk_vec_sub(a->motions[v], fit.mean), bk_vec_cross(fit.old_spin, arm));
    a->motions[v] =
        bk_vec_step(bk_vec_add(fit.mean, bk_vec_cross(fit.new_spin, arm)), inner, fit.kept);
}

#endif
