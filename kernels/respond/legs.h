// Further legs. A leg's contacts are linearised where its pairs first meet, so it can end far from
// the nearest clean place. The next leg starts from there and heads for the wanted ends again. It
// solves the same problem from a better start, so its impulses replace the last leg's. Each zone
// keeps the new leg only if it gains by it.
#ifndef BK_KERNELS_RESPOND_LEGS_H
#define BK_KERNELS_RESPOND_LEGS_H

#include "../math/padded.h"
#include "proximity.h"

/// A leg gains if it takes this share off a zone's deviation, or off its lack of thickness or its
/// overstretch.
#define BK_GAIN 0.1
/// A zone keeps a leg that gains this little, but then tries no other unless it is snagged, and so
/// badly overstretched.
#define BK_SMALL_GAIN 0.01
/// An edge is overstretched beyond this.
#define BK_PLAIN_STRETCH 1.1

/// Cloth that is overstretched by this much more has snagged on something.
#define BK_SNAG 1

/// A vertex as the last leg left it.
typedef struct {
    uint32_t zone; ///< Its zone's least vertex; itself if it is in none.
    uint32_t state, gap;
    uint32_t has_gained; ///< Whether its zone gained BK_GAIN; set at the zone's least vertex.
} bk_leg_start;

/// Item i of these kernels is a vertex. `marks` has the share of the leg that each zone keeps, at
/// its least vertex.
#define BK_LEG_ARGS(ARRAY, VALUE) \
    ARRAY(bk_path, paths) \
    ARRAY(const bk_path, wanted) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, gaps) \
    ARRAY(bk_leg_start, leg_starts) \
    ARRAY(uint32_t, reported_zones) \
    ARRAY(uint32_t, marks) \
    ARRAY(uint32_t, counters)

/// Bits of BK_COUNTER_OPEN after keep_wanted.
enum { BK_SOME_PRESCRIBED = 1, BK_SOME_DRIVING = 2, BK_SOME_NEW_START = 4 };

/// Keeps the caller's step. If it `has_last_ends`, it also compares the start with those.
#define BK_ARGS_keep_wanted(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_path, wanted) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, reported_zones) \
    ARRAY(uint32_t, counters) \
    ARRAY(const bk_vec, last_ends) \
    VALUE(uint32_t, has_last_ends)
BK_KERNEL(keep_wanted) {
    const bk_path path = a->paths[i];
    a->wanted[i] = path;
    a->reported_zones[i] = i;
    const bool is_free = a->states[i] & BK_IS_FREE, moves = bk_differ(path.start, path.end);
    a->states[i] |= is_free ? BK_HAS_GAINED : moves ? BK_IS_DRIVING : 0;
    if (!is_free)
        bk_mark(a->counters + BK_COUNTER_OPEN,
                moves ? BK_SOME_PRESCRIBED | BK_SOME_DRIVING : BK_SOME_PRESCRIBED);
    if (a->has_last_ends && bk_differ(path.start, a->last_ends[i]))
        bk_mark(a->counters + BK_COUNTER_OPEN, BK_SOME_NEW_START);
}

BK_INLINE double bk_lack_of(uint32_t gap) {
    return bk_max(BK_FULL_GAP - bk_share_of_word(gap), 0);
}

/// An edge's length over the longer of its lengths at the caller's start and end; 0 if it has none.
BK_INLINE double bk_stretch_of(BK_GLOBAL const bk_path *wanted, uint32_t a, uint32_t b, bk_vec edge,
                               double scale) {
    const double longer =
        bk_max(bk_vec_length(bk_vec_scale(bk_vec_sub(wanted[b].start, wanted[a].start), scale)),
               bk_vec_length(bk_vec_scale(bk_vec_sub(wanted[b].end, wanted[a].end), scale)));
    return longer > 0 ? bk_vec_length(bk_vec_scale(edge, scale)) / longer : 0;
}

BK_INLINE double bk_scaled_square(bk_vec a, double scale) {
    return bk_vec_dot(bk_vec_scale(a, scale), bk_vec_scale(a, scale));
}

/// How far the longest edge at a vertex is stretched beyond BK_PLAIN_STRETCH, or 0.
BK_INLINE double bk_overstretch_at(const bk_one_rings *rings, BK_GLOBAL const bk_path *wanted,
                                   uint32_t vertex, double scale) {
    double most = BK_PLAIN_STRETCH;
    BK_FOR_WEDGES(k, rings, vertex) {
        const uint32_t other = rings->wedges[k].first;
        most =
            bk_max(most, bk_stretch_of(wanted, vertex, other,
                                       bk_vec_sub(bk_place(rings, other), bk_place(rings, vertex)),
                                       scale));
    }
    return most - BK_PLAIN_STRETCH;
}

/// What speaks for and against another leg in a zone.
typedef struct {
    uint32_t faults;          ///< BK_ZONE_ bits.
    uint32_t contacts, stale; ///< Counts of those that have pushed.
    uint32_t tangled; ///< By how many its tangled vertices outnumber the rest, as a signed number.
} bk_zone_survey;

enum { BK_ZONE_IS_UNFINISHED = 1, BK_ZONE_IS_OVERSTRETCHED = 2, BK_ZONE_IS_SNAGGED = 4 };

/// In a tangle of more vertices, kept intersections explain the deviation, and another leg would
/// cost as much as the first for nothing.
#define BK_LARGE_TANGLE 1024
/// A zone can gain little if fewer than one in so many of its contacts are stale, unless they
/// stretch it.
#define BK_FEW_STALE 4

BK_INLINE bool bk_is_worth_a_leg(bk_zone_survey zone) {
    const bool is_stale =
        zone.stale > 0 && (zone.faults || zone.stale >= zone.contacts / BK_FEW_STALE);
    return ((zone.faults & BK_ZONE_IS_UNFINISHED) || is_stale) &&
           (int32_t)zone.tangled <= BK_LARGE_TANGLE;
}

#define BK_SURVEY_ARGS(ARRAY, VALUE) BK_LEG_ARGS(ARRAY, VALUE) ARRAY(bk_zone_survey, surveys)

/// Notes how the leg has left the vertex. Its zone is unfinished if it is rigid or lacks thickness.
#define BK_ARGS_end_leg(ARRAY, VALUE) \
    BK_SURVEY_ARGS(ARRAY, VALUE) BK_WEDGE_ARGS(ARRAY, VALUE) VALUE(double, scale)
BK_KERNEL(end_leg) {
    const uint32_t state = a->states[i];
    const bk_leg_start start = {bk_find_root(a->reported_zones, i), state, a->gaps[i], 0};
    a->leg_starts[i] = start;
    if (!(state & BK_HAS_GAINED)) return;
    BK_GLOBAL bk_zone_survey *zone = a->surveys + start.zone;
    if ((state & BK_IS_RIGID) || (bk_lack_of(start.gap) > 0 && !(state & BK_IS_JAMMED)))
        bk_mark(&zone->faults, BK_ZONE_IS_UNFINISHED);
    if (!(state & BK_IS_IN_ZONE)) return;
    bk_atomic_add(&zone->tangled,
                  (state & (BK_IS_CROSSING | BK_IS_RELEASED)) == BK_IS_CROSSING ? 1u : 0 - 1u);
    const bk_one_rings rings = {a->wedge_starts, a->wedges, a->paths, 1};
    const double overstretch = bk_overstretch_at(&rings, a->wanted, i, a->scale);
    if (overstretch > 0) bk_mark(&zone->faults, BK_ZONE_IS_OVERSTRETCHED);
    if (overstretch > BK_SNAG && !(state & BK_IS_CROSSING))
        bk_mark(&zone->faults, BK_ZONE_IS_SNAGGED);
}

/// Item i is a contact, which retires. It is stale if it has pushed, and is now further apart than
/// it need be or has turned. A zone with none is at a local minimum already.
#define BK_ARGS_find_stale_contacts(ARRAY, VALUE) \
    BK_SURVEY_ARGS(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts)
BK_KERNEL(find_stale_contacts) {
    BK_GLOBAL bk_contact *contact = a->contacts + i;
    if (contact->status == BK_DROPPED) return;
    bk_retire(contact);
    const bk_leg_start start = a->leg_starts[bk_first_free_vertex(contact)];
    if (contact->status == BK_DROPPED || contact->kind >= BK_TETHER ||
        !(start.state & BK_HAS_GAINED))
        return;
    bk_atomic_add(&a->surveys[start.zone].contacts, 1u);
    bk_vec x[4];
    double correction = 0;
    for (int c = 0; c < 4; c++) {
        const uint32_t v = contact->vertices.index[c];
        x[c] = a->paths[v].end;
        correction = bk_max(correction, bk_vec_length(bk_vec_sub(x[c], a->wanted[v].end)));
    }
    bk_impact now;
    const double distance = bk_closest_approach(x, contact->face == BK_NONE, &now);
    if (distance <= contact->target + BK_GAIN * correction &&
        bk_vec_dot(now.normal, contact->normal) >= 1 - BK_GAIN)
        return;
    // A correction well within the thickness has little to gain.
    if (correction > 0.5 * bk_max(contact->target, bk_pair_thickness(a->paths, contact->vertices,
                                                                     contact->face == BK_NONE)))
        bk_atomic_add(&a->surveys[start.zone].stale, 1u);
}

/// Notes whether any zone is worth another leg.
#define BK_ARGS_choose_zones BK_SURVEY_ARGS
BK_KERNEL(choose_zones) {
    if (bk_is_worth_a_leg(a->surveys[a->leg_starts[i].zone]))
        bk_mark(a->counters + BK_COUNTER_OPEN, 1);
}

/// The vertices of those zones head for their wanted ends, and all others stay. The harder a snag
/// is pulled at, the harder friction would hold it, so what it holds back by over an edge has none.
#define BK_ARGS_begin_leg(ARRAY, VALUE) BK_SURVEY_ARGS(ARRAY, VALUE) ARRAY(const double, spacings)
BK_KERNEL(begin_leg) {
    const bk_leg_start start = a->leg_starts[i];
    const bool is_aimed = bk_is_worth_a_leg(a->surveys[start.zone]);
    a->paths[i].start = a->paths[i].end;
    a->reported_zones[i] = is_aimed ? i : start.zone;
    uint32_t state = start.state & ~(uint32_t)(BK_IS_PINCHED | BK_IS_HELD | BK_IS_AIMED |
                                               BK_HAS_GAINED | BK_IS_ACTIVE | BK_IS_SNAGGED);
    if (start.state & BK_IS_PINCHED) state |= BK_WAS_PINCHED;
    a->leg_starts[i].state = state;
    if (is_aimed) {
        if ((a->surveys[start.zone].faults & BK_ZONE_IS_SNAGGED) &&
            bk_vec_length(bk_vec_sub(a->wanted[i].end, a->paths[i].end)) > a->spacings[i])
            state |= BK_IS_SNAGGED;
        a->paths[i].end = a->wanted[i].end;
        state = (state & ~(uint32_t)(BK_IS_IN_ZONE | BK_IS_RIGID | BK_HAS_STAYED)) | BK_IS_AIMED |
                BK_IS_ACTIVE;
    }
    a->states[i] = state;
}

/// Item i is a hit. Unless the certificate allows it, it is noted, and its zones may be marked to
/// keep nothing.
#define BK_ARGS_find_forbidden_hits(ARRAY, VALUE) \
    BK_LEG_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_hit, hits) \
    ARRAY(uint32_t, tangles) \
    ARRAY(uint32_t, parents) \
    VALUE(uint32_t, marks_zones)
BK_KERNEL(find_forbidden_hits) {
    if (bk_report_if_allowed(a->hits + i, a->paths, a->states, a->tangles)) return;
    bk_mark(a->counters + BK_COUNTER_OPEN, 1);
    for (int c = 0; c < 4 && a->marks_zones; c++)
        bk_atomic_max(a->marks + bk_find_root(a->parents, a->hits[i].vertices.index[c]),
                      bk_word_of_share(0));
}

/// Bits of BK_COUNTER_OPEN after undo_zones.
enum { BK_SOME_UNDONE = 1, BK_SOME_KEPT = 2, BK_SOME_GAINED = 4 };

/// Takes the vertices of zones that keep nothing back to the leg's start. If it `shortens`, it also
/// takes the others back to their share.
#define BK_ARGS_undo_zones(ARRAY, VALUE) \
    BK_LEG_ARGS(ARRAY, VALUE) \
    ARRAY(uint32_t, parents) \
    VALUE(bk_output_format, format) \
    VALUE(uint32_t, shortens)
BK_KERNEL(undo_zones) {
    const bool moves = bk_differ(a->paths[i].start, a->paths[i].end);
    const uint32_t label = bk_find_root(a->parents, i);
    const double share = bk_share_of_word(a->marks[label]);
    const bool has_gained = share > 0 && a->leg_starts[label].has_gained;
    if (moves)
        bk_mark(a->counters + BK_COUNTER_OPEN, (share < 1 ? BK_SOME_UNDONE : 0) |
                                                   (share > 0 ? BK_SOME_KEPT : 0) |
                                                   (has_gained ? BK_SOME_GAINED : 0));
    if (share > 0) {
        if (has_gained) a->states[i] |= BK_HAS_GAINED;
        if (share == 1 || !a->shortens) return;
        bk_move_vertex(a->paths + i, a->states + i, bk_place_at(a->paths + i, share), a->format);
        a->states[i] |= a->leg_starts[i].state & (BK_IS_IN_ZONE | BK_IS_RIGID | BK_HAS_STAYED);
        a->reported_zones[i] = label;
        return;
    }
    const bk_leg_start start = a->leg_starts[i];
    a->paths[i].end = a->paths[i].start;
    a->states[i] = start.state | (a->states[i] & (BK_IS_TANGLED | BK_IS_TOUCHING));
    a->gaps[i] = start.gap;
    a->reported_zones[i] = start.zone;
}

/// Item i is a contact. The leg's impulses replace the older ones, by the share of it that is kept.
#define BK_ARGS_replace_contacts(ARRAY, VALUE) \
    BK_LEG_ARGS(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(uint32_t, parents) \
    VALUE(uint32_t, leg)
BK_KERNEL(replace_contacts) {
    BK_GLOBAL bk_contact *contact = a->contacts + i;
    if (contact->status == BK_DROPPED) return;
    const uint32_t v = bk_first_free_vertex(contact);
    const double kept = bk_share_of_word(a->marks[bk_find_root(a->parents, v)]);
    const double share = contact->leg == a->leg ? kept : a->states[v] & BK_IS_AIMED ? 1 - kept : 1;
    contact->impulse = bk_vec_scale(contact->impulse, share);
    bk_retire(contact);
}

/// Makes the paths one straight move from the caller's start. `saved` keeps the leg's start, and in
/// the spare lane the state. The vertices that move in the leg become active, or all.
#define BK_ARGS_straighten_paths(ARRAY, VALUE) \
    BK_LEG_ARGS(ARRAY, VALUE) \
    ARRAY(bk_padded, saved) \
    VALUE(uint32_t, takes_all)
BK_KERNEL(straighten_paths) {
    const bk_vec start = a->paths[i].start;
    a->saved[i] = bk_padded_of(start.x, start.y, start.z, (double)a->states[i]);
    a->paths[i].start = a->wanted[i].start;
    const uint32_t state =
        a->states[i] & ~(uint32_t)(BK_IS_PINCHED | BK_WAS_PINCHED | BK_IS_ACTIVE);
    a->states[i] = a->takes_all || bk_differ(start, a->paths[i].end) ? state | BK_IS_ACTIVE : state;
}

#define BK_ARGS_restore_leg BK_ARGS_straighten_paths
BK_KERNEL(restore_leg) {
    a->paths[i].start = bk_unpad(a->saved[i]);
    a->states[i] = (uint32_t)BK_AXIS(a->saved[i], 3);
}

#endif
