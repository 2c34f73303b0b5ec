// Further legs. A leg's contacts are linearised where its pairs first meet, and it never takes a
// correction back, so it can end far from the nearest clean place. The next leg starts from there
// and heads for the wanted ends again. It solves the same problem from a better start, so its
// impulses replace the last leg's. Each zone keeps the new leg only if it gains by it.
#ifndef BK_KERNELS_RESPOND_LEGS_H
#define BK_KERNELS_RESPOND_LEGS_H

#include "../math/padded.h"
#include "groups.h"
#include "proximity.h"

/// A leg gains if it takes this share off a zone's deviation, or off its lack of thickness or its
/// overstretch.
#define BK_GAIN 0.1
/// A zone keeps a leg that gains this little, but then tries no other unless it is snagged, and so
/// badly overstretched.
#define BK_SMALL_GAIN 0.01
/// An edge is overstretched beyond this.
#define BK_PLAIN_STRETCH 1.1

/// A vertex as the last leg left it.
typedef struct {
    uint32_t zone; ///< Its zone's least vertex; itself if it is in none.
    uint32_t state, gap;
    uint32_t has_gained; ///< After judge_zones, at a zone's least vertex: by BK_GAIN.
} bk_leg_start;

/// Item i of these kernels is a vertex. `marks` has a word for each zone, at its least vertex.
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

/// Before a leg, the lowest bit of a zone's mark says that it might gain. The others count how far
/// its tangled vertices outnumber the rest. Where that is more than this, kept intersections
/// explain the deviation, and another leg would cost as much as the first for nothing.
#define BK_LARGE_TANGLE 1024

BK_INLINE bool bk_is_worth_a_leg(uint32_t mark) {
    return (mark & 1) && (int32_t)mark <= 2 * BK_LARGE_TANGLE;
}

/// Notes how the leg has left the vertex, and marks its zone if it is rigid or lacks thickness.
#define BK_ARGS_end_leg BK_LEG_ARGS
BK_KERNEL(end_leg) {
    const uint32_t state = a->states[i];
    const bk_leg_start start = {bk_find_root(a->reported_zones, i), state, a->gaps[i], 0};
    a->leg_starts[i] = start;
    if (state & BK_IS_IN_ZONE)
        bk_atomic_add(a->marks + start.zone,
                      (state & (BK_IS_CROSSING | BK_IS_RELEASED)) == BK_IS_CROSSING ? 2u : 0 - 2u);
    if ((state & BK_HAS_GAINED) &&
        ((state & BK_IS_RIGID) || (bk_lack_of(start.gap) > 0 && !(state & BK_IS_JAMMED))))
        bk_mark(a->marks + start.zone, 1);
}

/// Item i is a contact, which retires. Its zone is marked if it has pushed, and is now further
/// apart than it need be or has turned. A zone with no such contact is at a local minimum already.
#define BK_ARGS_find_stale_contacts(ARRAY, VALUE) \
    BK_LEG_ARGS(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts)
BK_KERNEL(find_stale_contacts) {
    BK_GLOBAL bk_contact *contact = a->contacts + i;
    if (contact->status == BK_DROPPED) return;
    bk_retire(contact);
    const bk_leg_start start = a->leg_starts[bk_first_free_vertex(contact)];
    if (contact->status == BK_DROPPED || contact->kind >= BK_TETHER ||
        !(start.state & BK_HAS_GAINED) || (bk_atomic_load(a->marks + start.zone) & 1))
        return;
    bk_vec x[4];
    double correction = 0;
    bool is_in_contact = true;
    for (int c = 0; c < 4; c++) {
        const uint32_t v = contact->vertices.index[c];
        x[c] = a->paths[v].end;
        is_in_contact &= a->gaps[v] != 0 || !(contact->free_corners >> c & 1);
        correction = bk_max(correction, bk_vec_length(bk_vec_sub(x[c], a->wanted[v].end)));
    }
    const bool edges = contact->face == BK_NONE;
    bk_impact now;
    if (bk_closest_approach(x, contact->target + BK_GAIN * correction, edges, &now) < INFINITY &&
        bk_vec_dot(now.normal, contact->normal) >= 1 - BK_GAIN)
        return;
    // A correction well within the thickness has little to gain where its vertices are still in
    // contact.
    if (correction > contact->target * 0.5 || !is_in_contact) bk_mark(a->marks + start.zone, 1);
}

/// Counts the vertices of the marked zones.
#define BK_ARGS_count_marked BK_LEG_ARGS
BK_KERNEL(count_marked) {
    if (bk_is_worth_a_leg(a->marks[a->leg_starts[i].zone]))
        bk_mark(a->counters + BK_COUNTER_OPEN, 1);
}

/// The vertices of marked zones head for their wanted ends, and all others stay.
#define BK_ARGS_begin_leg BK_LEG_ARGS
BK_KERNEL(begin_leg) {
    const bk_leg_start start = a->leg_starts[i];
    const bool is_aimed = bk_is_worth_a_leg(a->marks[start.zone]);
    a->paths[i].start = a->paths[i].end;
    a->reported_zones[i] = is_aimed ? i : start.zone;
    uint32_t state = start.state & ~(uint32_t)(BK_IS_PINCHED | BK_IS_HELD | BK_IS_AIMED |
                                               BK_HAS_GAINED | BK_IS_ACTIVE);
    if (start.state & BK_IS_PINCHED) state |= BK_WAS_PINCHED;
    a->leg_starts[i].state = state;
    if (is_aimed) {
        a->paths[i].end = a->wanted[i].end;
        state = (state & ~(uint32_t)(BK_IS_IN_ZONE | BK_IS_RIGID | BK_HAS_STAYED)) | BK_IS_AIMED |
                BK_IS_ACTIVE;
    }
    a->states[i] = state;
}

/// Joins, in `parents`, what this leg or the last has pushed together: that is kept or undone as
/// one.
#define BK_ARGS_join_zones(ARRAY, VALUE) \
    BK_LEG_ARGS(ARRAY, VALUE) \
    ARRAY(uint32_t, parents)
BK_KERNEL(join_zones) {
    bk_unite(a->parents, i, bk_find_root(a->reported_zones, i));
    bk_unite(a->parents, i, a->leg_starts[i].zone);
}

#define BK_ARGS_list_zone_vertices(ARRAY, VALUE) \
    ARRAY(const uint32_t, states) \
    ARRAY(uint32_t, parents) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, order) \
    VALUE(uint32_t, vertex_count)
BK_KERNEL(list_zone_vertices) {
    a->keys[i] = a->states[i] & (BK_IS_IN_ZONE | BK_IS_AIMED) ? bk_find_root(a->parents, i)
                                                              : a->vertex_count;
    a->order[i] = i;
}

/// A zone's sums of squares, each before the leg and in the next column after it. The deviation
/// counts a lack of thickness too, so that no leg gains by losing that. The energies are those of
/// the wanted motion, and of the motions before and after.
enum {
    BK_DEVIATION = 0,
    BK_LACK = 2,
    BK_OVERSTRETCH = 4,
    BK_ENERGY = 6,
    BK_WANTED_ENERGY = 8,
    BK_DRIVEN,
    BK_GAIN_WIDTH
};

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

/// Item i is a listed vertex.
#define BK_ARGS_measure_gains(ARRAY, VALUE) \
    BK_LEG_ARGS(ARRAY, VALUE) BK_WEDGE_ARGS(ARRAY, VALUE) ARRAY(const uint32_t, order) \
    ARRAY(const double, inverse_masses) \
    ARRAY(double, terms) \
    VALUE(double, scale)
BK_KERNEL(measure_gains) {
    const uint32_t v = a->order[i];
    const bk_path wanted = a->wanted[v];
    BK_GLOBAL double *terms = a->terms + BK_GAIN_WIDTH * (size_t)i;
    for (int after = 0; after < 2; after++) {
        const bk_one_rings rings = {a->wedge_starts, a->wedges, a->paths, after};
        const bk_vec x = bk_place(&rings, v);
        const double lack = a->leg_starts[v].state & BK_IS_JAMMED
                                ? 0
                                : bk_lack_of(after ? a->gaps[v] : a->leg_starts[v].gap);
        const double deviation = sqrt(bk_scaled_square(bk_vec_sub(x, wanted.end), a->scale)) +
                                 lack * wanted.thickness * a->scale;
        double excess = 0;
        BK_FOR_WEDGES(k, &rings, v) {
            const uint32_t other = a->wedges[k].first;
            excess =
                bk_max(excess, bk_stretch_of(a->wanted, v, other,
                                             bk_vec_sub(bk_place(&rings, other), x), a->scale) -
                                   BK_PLAIN_STRETCH);
        }
        terms[BK_DEVIATION + after] = deviation * deviation;
        terms[BK_LACK + after] = lack * lack;
        terms[BK_OVERSTRETCH + after] = excess * excess;
        terms[BK_ENERGY + after] =
            bk_scaled_square(bk_vec_sub(x, wanted.start), a->scale) / a->inverse_masses[v];
    }
    terms[BK_WANTED_ENERGY] =
        bk_scaled_square(bk_vec_sub(wanted.end, wanted.start), a->scale) / a->inverse_masses[v];
    terms[BK_DRIVEN] = a->states[v] & BK_IS_DRIVEN ? 1 : 0;
}

/// Whether the root of a sum falls by the share `gain` of itself.
BK_INLINE bool bk_has_fallen(const double *sums, int column, double gain) {
    const double before = sqrt(sums[column]);
    return before - sqrt(sums[column + 1]) > gain * before;
}

/// A lack of thickness or an overstretch is a share already, so it must also fall by BK_SMALL_GAIN
/// outright.
BK_INLINE bool bk_has_mended(const double *sums, int column, double gain) {
    return bk_has_fallen(sums, column, gain) &&
           sqrt(sums[column]) - sqrt(sums[column + 1]) > BK_SMALL_GAIN;
}

BK_INLINE bool bk_gains(const double *sums, double gain) {
    const bool is_no_worse =
        sums[BK_DEVIATION + 1] <= sums[BK_DEVIATION] && sums[BK_LACK + 1] <= sums[BK_LACK];
    return bk_has_fallen(sums, BK_DEVIATION, gain) || bk_has_mended(sums, BK_LACK, gain) ||
           (is_no_worse && bk_has_mended(sums, BK_OVERSTRETCH, gain));
}

/// One item, for `count` terms that were summed as one group. Marks BK_COUNTER_OPEN if the step
/// gains as a whole.
#define BK_ARGS_judge_step(ARRAY, VALUE) \
    ARRAY(const double, terms) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, count)
BK_KERNEL(judge_step) {
    double sums[BK_GAIN_WIDTH];
    for (uint32_t k = 0; k < BK_GAIN_WIDTH; k++)
        sums[k] = bk_range_sum(a->terms, BK_GAIN_WIDTH, k, i, a->count);
    a->counters[BK_COUNTER_OPEN] = bk_gains(sums, BK_GAIN);
}

/// Item i is a zone. Its mark says what share of the leg it keeps, by bk_word_of_share. A leg that
/// slides round something can end with more energy than the wanted motion has. Unless an obstacle
/// supplies that, the leg stops short: energy is convex along it.
#define BK_ARGS_judge_zones(ARRAY, VALUE) \
    ARRAY(const double, terms) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const uint64_t, keys) \
    ARRAY(bk_leg_start, leg_starts) \
    ARRAY(uint32_t, marks)
BK_KERNEL(judge_zones) {
    double sums[BK_GAIN_WIDTH];
    for (uint32_t k = 0; k < BK_GAIN_WIDTH; k++)
        sums[k] = bk_group_sum(a->terms, BK_GAIN_WIDTH, k, a->starts, i);
    const double before = sums[BK_ENERGY], after = sums[BK_ENERGY + 1],
                 most = bk_max(before, sums[BK_WANTED_ENERGY]);
    double share = 1;
    if (sums[BK_DRIVEN] == 0 && after > most)
        share = (most - before) / (after - before) * (1 - 0x1p-10);
    // The deviation is convex too, so a share of the leg gains at least that share.
    const bool is_kept = share > 0 && (bk_gains(sums, BK_GAIN / share) ||
                                       (bk_has_fallen(sums, BK_DEVIATION, BK_SMALL_GAIN / share) &&
                                        sums[BK_LACK + 1] <= sums[BK_LACK]));
    const uint32_t label = (uint32_t)a->keys[a->starts[i]];
    a->marks[label] = bk_word_of_share(is_kept ? share : 0);
    a->leg_starts[label].has_gained =
        is_kept && (bk_gains(sums, BK_GAIN / share) || sums[BK_OVERSTRETCH + 1] > 1);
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
/// the spare lane the state.
#define BK_ARGS_straighten_paths(ARRAY, VALUE) \
    BK_LEG_ARGS(ARRAY, VALUE) \
    ARRAY(bk_padded, saved)
BK_KERNEL(straighten_paths) {
    const bk_vec start = a->paths[i].start;
    a->saved[i] = bk_padded_of(start.x, start.y, start.z, (double)a->states[i]);
    a->paths[i].start = a->wanted[i].start;
    a->states[i] = (a->states[i] & ~(uint32_t)(BK_IS_PINCHED | BK_WAS_PINCHED)) | BK_IS_ACTIVE;
}

#define BK_ARGS_restore_leg BK_ARGS_straighten_paths
BK_KERNEL(restore_leg) {
    a->paths[i].start = bk_unpad(a->saved[i]);
    a->states[i] = (uint32_t)BK_AXIS(a->saved[i], 3);
}

#endif
