// Finding cloth that is caught between prescribed primitives, through any number of layers. Its
// contacts contradict each other, or can be met only by squirting it out of the gap. So they give
// way there: first the thickness, and then the contacts with whatever moves.
//
// Each vertex takes its strongest push as an axis. It is pressed along or against that axis if a
// contact pushes it so whose other side is prescribed, or is itself pressed towards it.
#ifndef BK_KERNELS_RESPOND_SQUEEZE_H
#define BK_KERNELS_RESPOND_SQUEEZE_H

#include "constraints.h"
#include "proximity.h"

/// The cosine within which a push counts as along an axis.
#define BK_ALONG_AXIS 0.5
/// A vertex is squirted if contacts that oppose each other move it sideways by this share of its
/// edges' length.
#define BK_SQUIRT 0.2

/// It is also if it moves so many times as far as its contacts were violated.
#define BK_LONGEST_LEVER 8
/// A gap has shut if less than this share of it is left, and no more than so many least gaps for
/// each layer.
#define BK_LEAST_ROOM 0x1p-6
#define BK_LEAST_GAPS 4

/// Why a vertex may be caught.
enum { BK_IS_VIOLATED = 1, BK_IS_SQUIRTED = 2, BK_IS_FLUNG = 4 };

/// A zone's troubles: one of its vertices shows such a sign, or is by a pinch.
enum { BK_HAS_SIGNS = 1, BK_HAS_PINCH = 2 };

/// What presses a mover along its axis, in [0], and against it, in [1].
typedef struct {
    bk_vec axis;
    uint32_t sources[2]; ///< The prescribed side that it comes from: twice the contact, plus 1 for
                         ///< the second side.
    double needs[2];     ///< The sum of the gaps that the contacts from there to here ask for.
    uint32_t passes[2];  ///< The pass of spread_pressure that found it, or BK_NONE.
    uint32_t signs;
    uint32_t starts_short; ///< One of its contacts is not met at the leg's start, so it could not
                           ///< simply stay there.
    double least;          ///< The largest least gap of its contacts.
} bk_pressure;

/// Item i of these kernels is a mover, and `corners` from `starts[i]` on are its rows.
#define BK_SQUEEZE_ARGS(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const uint32_t, corners) \
    ARRAY(const double, corner_weights) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_pressure, pressures) \
    ARRAY(const uint32_t, mover_of) \
    ARRAY(uint32_t, counters)

/// Item i is a mover. A quick test that most solves pass: marks BK_COUNTER_OPEN if it could show a
/// sign of trouble.
#define BK_ARGS_suspect_squeezes(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_zone_progress, zones) \
    ARRAY(const bk_path, paths) \
    ARRAY(const bk_path, wanted) \
    ARRAY(const bk_padded, corrections) \
    ARRAY(const double, spacings) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, counts_violations)
BK_KERNEL(suspect_squeezes) {
    const uint32_t v = a->movers[i].vertex;
    const bk_vec correction =
        bk_vec_add(bk_vec_sub(a->paths[v].end, a->wanted[v].end), bk_unpad(a->corrections[v]));
    if ((a->counts_violations && (a->zones[a->movers[i].zone].last_findings & BK_HAS_VIOLATION)) ||
        bk_vec_length(correction) > BK_SQUIRT * a->spacings[v])
        bk_mark(a->counters + BK_COUNTER_OPEN, 1);
}

/// Sets the axis, and notes the signs that the solve has gone wrong for this vertex.
#define BK_ARGS_find_pressures(ARRAY, VALUE) \
    BK_SQUEEZE_ARGS(ARRAY, VALUE) \
    ARRAY(const double, spacings) \
    ARRAY(const uint32_t, states) \
    ARRAY(bk_zone_progress, troubled_zones) \
    VALUE(uint32_t, counts_violations)
BK_KERNEL(find_pressures) {
    const bk_mover mover = a->movers[i];
    bk_pressure pressure = {.passes = {BK_NONE, BK_NONE}};
    bk_vec net = bk_vec_of(0, 0, 0);
    double strongest = 0, gross = 0, deepest = 0;
    for (uint32_t k = a->starts[i]; k < a->starts[i + 1]; k++) {
        const uint32_t index = a->corners[k];
        BK_GLOBAL const bk_constraint *row = a->rows + index;
        BK_GLOBAL const bk_row_details *details = a->details + index;
        const double push = bk_vec_dot(bk_unpad(a->impulses[index]), row->normal) *
                            a->corner_weights[k] * mover.inverse_mass;
        if (row->is_tether || push == 0) continue;
        net = bk_vec_step(net, row->normal, push);
        gross += fabs(push);
        deepest = bk_max(deepest, -bk_vec_dot(row->offset, row->normal));
        if (fabs(push) > strongest) pressure.axis = bk_vec_scale(row->normal, push < 0 ? -1 : 1);
        strongest = bk_max(strongest, fabs(push));
        pressure.least = bk_max(pressure.least, details->least);
        pressure.starts_short |= details->starts_short;
        if (a->counts_violations &&
            bk_is_violated(row, details, bk_error_of(row, details, a->corrections)))
            pressure.signs |= BK_IS_VIOLATED;
    }
    const double length = bk_vec_length(net), allowed = BK_SQUIRT * a->spacings[mover.vertex];
    const double travel =
        bk_vec_length(bk_vec_sub(a->paths[mover.vertex].end, a->paths[mover.vertex].start));
    if (allowed > 0 && gross > 2 * length &&
        bk_vec_length(bk_vec_cross(net, pressure.axis)) > allowed)
        pressure.signs |= length > travel + allowed ? BK_IS_SQUIRTED | BK_IS_FLUNG : BK_IS_SQUIRTED;
    // A vertex that shares a primitive with pins can be levered without any opposing contact.
    if (allowed > 0 && bk_vec_length(bk_unpad(a->corrections[mover.vertex])) >
                           BK_LONGEST_LEVER * (deepest + allowed))
        pressure.signs |= BK_IS_SQUIRTED;
    if (pressure.signs) bk_mark(a->counters + BK_COUNTER_OPEN, 1);
    bk_mark(&a->troubled_zones[mover.zone].troubles,
            (pressure.signs ? BK_HAS_SIGNS : 0) |
                (a->states[mover.vertex] & BK_IS_BY_PINCH ? BK_HAS_PINCH : 0));
    a->pressures[i] = pressure;
}

/// Item i is a row. It bears pressure if it pushes, and its pair still lies face to face at the
/// present ends. The plane of one that has slid apart can contradict others where there is room
/// enough. Only zones with a sign of trouble are looked at.
#define BK_ARGS_find_bearing_rows(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(const double, spacings) \
    ARRAY(uint8_t, bears)
BK_KERNEL(find_bearing_rows) {
    BK_GLOBAL const bk_constraint *row = a->rows + i;
    a->bears[i] = 0;
    if (!(a->zones[row->zone].troubles & BK_HAS_SIGNS) || row->is_tether ||
        !bk_has_pushed(bk_unpad(a->impulses[i])))
        return;
    BK_GLOBAL const bk_contact *contact = a->contacts + row->contact;
    bk_vec x[4];
    double spacing = 0;
    for (int c = 0; c < 4; c++) {
        x[c] = a->paths[contact->vertices.index[c]].end;
        if (contact->free_corners >> c & 1)
            spacing = bk_max(spacing, a->spacings[contact->vertices.index[c]]);
    }
    bk_impact now;
    a->bears[i] = bk_closest_approach(x, contact->face == BK_NONE, &now) <=
                  1.1 * fabs(bk_gap_at(contact, a->paths, 1)) + contact->target + 0.6 * spacing;
}

#define BK_ARGS_spread_pressure(ARRAY, VALUE) \
    BK_SQUEEZE_ARGS(ARRAY, VALUE) \
    ARRAY(const uint8_t, bears) \
    VALUE(uint32_t, pass)
BK_DECLARE_ARGS(spread_pressure)

/// A corner's weight within one side of its contact, which is not positive for the other side's.
BK_INLINE double bk_weight_in(BK_GLOBAL const bk_contact *contact, uint32_t side, int corner) {
    return side ? -contact->weights[corner] : contact->weights[corner];
}

BK_INLINE bool bk_is_mostly_prescribed(BK_GLOBAL const bk_contact *contact, uint32_t side) {
    double share = 0;
    for (int c = 0; c < 4; c++)
        if (!(contact->free_corners >> c & 1)) share += bk_max(bk_weight_in(contact, side, c), 0);
    return share > 0.5;
}

/// The source of a pressure along `push` that an earlier pass found on one side of a contact, or
/// BK_NONE. Adds what its chain needs to `*need`.
BK_INLINE uint32_t bk_source_behind(const bk_spread_pressure_args *a,
                                    BK_GLOBAL const bk_contact *contact, uint32_t side, bk_vec push,
                                    double *need) {
    for (int c = 0; c < 4; c++) {
        if (bk_weight_in(contact, side, c) <= 0.1 || !(contact->free_corners >> c & 1)) continue;
        BK_GLOBAL bk_pressure *other = a->pressures + a->mover_of[contact->vertices.index[c]];
        const double cosine = bk_vec_dot(other->axis, push);
        if (fabs(cosine) < BK_ALONG_AXIS || bk_atomic_load(other->passes + (cosine < 0)) >= a->pass)
            continue;
        *need += other->needs[cosine < 0];
        return other->sources[cosine < 0];
    }
    return BK_NONE;
}

BK_INLINE void bk_press(const bk_spread_pressure_args *a, BK_GLOBAL bk_pressure *own, int side,
                        uint32_t source, double need) {
    if (source == BK_NONE || bk_atomic_load(own->passes + side) != BK_NONE) return;
    own->sources[side] = source;
    own->needs[side] = need;
    bk_atomic_store(own->passes + side, a->pass);
    bk_mark(a->counters + BK_COUNTER_OPEN, 1);
}

/// Carries pressure one layer further. A pass reads only what earlier ones wrote, so the order of
/// its items does not matter.
BK_INLINE void bk_spread_pressure(const bk_spread_pressure_args *a, uint32_t i) {
    BK_GLOBAL bk_pressure *own = a->pressures + i;
    if (!(a->zones[a->movers[i].zone].troubles & BK_HAS_SIGNS) ||
        (bk_atomic_load(own->passes) != BK_NONE && bk_atomic_load(own->passes + 1) != BK_NONE))
        return;
    for (uint32_t k = a->starts[i]; k < a->starts[i + 1]; k++) {
        if (!a->bears[a->corners[k]]) continue;
        BK_GLOBAL const bk_constraint *row = a->rows + a->corners[k];
        BK_GLOBAL const bk_contact *contact = a->contacts + row->contact;
        const uint32_t side = a->corner_weights[k] < 0, far = 1 - side;
        const bk_vec push = bk_vec_scale(row->normal, side ? -1 : 1);
        const double cosine = bk_vec_dot(own->axis, push);
        if (fabs(cosine) < BK_ALONG_AXIS) continue;
        double need = contact->target;
        const uint32_t source = bk_is_mostly_prescribed(contact, far)
                                    ? 2 * row->contact + far
                                    : bk_source_behind(a, contact, far, push, &need);
        bk_press(a, own, cosine < 0, source, need);
        // Pins in its own primitive press back.
        if (bk_is_mostly_prescribed(contact, side))
            bk_press(a, own, cosine >= 0, 2 * row->contact + side, 0);
    }
}

/// The path of a source's contact point, and its heaviest prescribed corner.
typedef struct {
    bk_vec start, end;
    uint32_t vertex;
} bk_source_point;

BK_INLINE bk_source_point bk_point_of_source(BK_GLOBAL const bk_contact *contacts,
                                             BK_GLOBAL const bk_path *paths, uint32_t source) {
    BK_GLOBAL const bk_contact *contact = contacts + source / 2;
    bk_source_point point = {{0, 0, 0}, {0, 0, 0}, 0};
    double sum = 0, heaviest = 0;
    for (int c = 0; c < 4; c++) {
        const double weight = bk_weight_in(contact, source % 2, c);
        if (weight <= 0 || (contact->free_corners >> c & 1)) continue;
        const uint32_t v = contact->vertices.index[c];
        sum += weight;
        point.start =
            bk_vec_step(point.start, bk_vec_sub(paths[v].start, point.start), weight / sum);
        point.end = bk_vec_step(point.end, bk_vec_sub(paths[v].end, point.end), weight / sum);
        if (weight > heaviest) point.vertex = v;
        heaviest = bk_max(heaviest, weight);
    }
    return point;
}

/// A vertex that is pressed from both sides and shows a sign of trouble is jammed if the layers
/// lack room between its two sources, and crushed if that gap shuts. Cloth can stay out of a wedge
/// that does not close.
#define BK_ARGS_mark_squeezed(ARRAY, VALUE) \
    BK_WEDGE_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_pressure, pressures) \
    ARRAY(const bk_zone_progress, zones) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const bk_path, paths) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, counters)
BK_DECLARE_ARGS(mark_squeezed)

/// Whether `point` reaches the plane of a prescribed face at `vertex` that lies across the axis. No
/// motion that cloth could simply follow does that, since an affine map keeps points on their sides
/// of planes.
BK_FUNCTION bool bk_reaches_face(const bk_mark_squeezed_args *a, bk_source_point point,
                                 uint32_t vertex, bk_vec axis, double least_room) {
    const bk_one_rings rings = {a->wedge_starts, a->wedges, a->paths, 0};
    BK_FOR_WEDGES(k, &rings, vertex) {
        const bk_pair wedge = a->wedges[k];
        if ((bk_atomic_load(a->states + wedge.first) | bk_atomic_load(a->states + wedge.second)) &
            BK_IS_FREE)
            continue;
        double heights[2], cosine = 0;
        for (int time = 0; time < 2; time++) {
            const bk_one_rings then = {a->wedge_starts, a->wedges, a->paths, time};
            const bk_vec base = bk_place(&then, vertex),
                         normal = bk_wedge_normal(&then, base, wedge);
            heights[time] = bk_vec_dot(normal, bk_vec_sub(time ? point.end : point.start, base));
            cosine = bk_max(cosine, fabs(bk_vec_dot(normal, axis)));
        }
        if (cosine >= BK_ALONG_AXIS &&
            fabs(heights[0]) >
                BK_GRAZING * bk_vec_largest(bk_vec_sub(point.start, a->paths[vertex].start)) &&
            heights[1] / heights[0] < bk_min(BK_LEAST_ROOM, least_room / fabs(heights[0])))
            return true;
    }
    return false;
}

/// How far a place lies before the plane of a source.
BK_INLINE double bk_height_over(const bk_mark_squeezed_args *a, uint32_t source,
                                bk_source_point point, bk_vec place) {
    return bk_vec_dot(a->contacts[source / 2].normal, bk_vec_sub(place, point.end)) *
           (source % 2 ? 1 : -1);
}

/// Gives a vertex less room, unless it has hardly more than that already.
BK_INLINE uint32_t bk_jam(uint32_t state, double share) {
    const uint32_t room = (uint32_t)(bk_max(share, 0) * 256);
    if ((state & BK_IS_JAMMED) && 4 * room >= 3 * (state >> BK_ROOM_SHIFT)) return state;
    return (state & ((1u << BK_ROOM_SHIFT) - 1)) | BK_IS_JAMMED | room << BK_ROOM_SHIFT;
}

/// The new state of a vertex that is pressed from both sides.
BK_INLINE uint32_t bk_squeeze(const bk_mark_squeezed_args *a, bk_pressure pressure, bk_vec place,
                              uint32_t state) {
    const bk_source_point behind = bk_point_of_source(a->contacts, a->paths, pressure.sources[0]),
                          ahead = bk_point_of_source(a->contacts, a->paths, pressure.sources[1]);
    const double room = bk_height_over(a, pressure.sources[0], behind, place) +
                        bk_height_over(a, pressure.sources[1], ahead, place);
    const double need = pressure.needs[0] + pressure.needs[1];
    if (!(room < need)) return state;
    const bk_vec pushing = bk_vec_sub(behind.end, behind.start),
                 yielding = bk_vec_sub(ahead.end, ahead.start);
    const bool closes = bk_vec_dot(bk_vec_sub(pushing, yielding), pressure.axis) >
                        BK_GRAZING * (bk_vec_largest(pushing) + bk_vec_largest(yielding));
    if (!closes && (!pressure.starts_short || pressure.signs == BK_IS_SQUIRTED)) return state;
    const double least =
        BK_LEAST_GAPS * pressure.least * (pressure.passes[0] + pressure.passes[1] + 2);
    const bool shuts = closes && room < least &&
                       (bk_reaches_face(a, behind, ahead.vertex, pressure.axis, least) ||
                        bk_reaches_face(a, ahead, behind.vertex, pressure.axis, least));
    return shuts ? bk_jam(state, 0) | BK_IS_CRUSHED : bk_jam(state, room / need);
}

BK_INLINE void bk_mark_squeezed(const bk_mark_squeezed_args *a, uint32_t i) {
    const bk_pressure pressure = a->pressures[i];
    const bk_mover mover = a->movers[i];
    const bool from_behind = pressure.passes[0] != BK_NONE,
               from_ahead = pressure.passes[1] != BK_NONE;
    if (!pressure.signs || !(from_behind || from_ahead)) return;
    const uint32_t old = bk_atomic_load(a->states + mover.vertex);
    uint32_t state =
        from_behind && from_ahead ? bk_squeeze(a, pressure, a->paths[mover.vertex].end, old) : old;
    // Cloth that is partly through an obstacle can be caught on it from one side alone.
    if (state == old && (a->zones[mover.zone].troubles & BK_HAS_PINCH))
        state = bk_jam(old, 0) != old ? bk_jam(old, 0) : old | BK_IS_CRUSHED;
    if (state == old) return;
    bk_atomic_store(a->states + mover.vertex, state);
    bk_mark(a->counters + BK_COUNTER_OPEN, state & BK_IS_CRUSHED ? 1 | BK_SOME_CRUSHED : 1);
}

/// Item i is a contact. It ends if it is between a crushed vertex and what drives.
#define BK_ARGS_release_crushed(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(uint32_t, states)
BK_KERNEL(release_crushed) {
    BK_GLOBAL bk_contact *contact = a->contacts + i;
    if (contact->status == BK_LIVE && contact->kind != BK_TETHER &&
        bk_is_in_pinch(bk_any_state(a->states, contact->vertices))) {
        bk_mark_free_corners(a->states, contact->vertices, BK_IS_BY_PINCH);
        bk_retire(contact);
    }
}

#endif
