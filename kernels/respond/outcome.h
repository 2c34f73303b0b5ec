// What a response leaves beside positions: velocities, impulses, zones, and a warm start.
#ifndef BK_KERNELS_RESPOND_OUTCOME_H
#define BK_KERNELS_RESPOND_OUTCOME_H

#include "../detect/ccd.h"
#include "conjugate.h"
#include "neighbours.h"

#define BK_ARGS_keep_motions(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_vec, motions)
BK_KERNEL(keep_motions) {
    a->motions[i] = bk_vec_sub(a->paths[i].end, a->paths[i].start);
}

/// The velocities are solved afresh over the contacts that pushed. So the push that parts a close
/// pair adds no speed, and a pair that closed its gap in this step stops. A taut tether becomes a
/// wall.
#define BK_ARGS_revive_contacts(ARRAY, VALUE) ARRAY(bk_contact, contacts)
BK_KERNEL(revive_contacts) {
    BK_GLOBAL bk_contact *contact = a->contacts + i;
    const bool has_pushed = contact->standing != BK_DROPPED && bk_has_pushed(contact->impulse);
    contact->standing = has_pushed ? BK_LIVE : BK_DROPPED;
    if (has_pushed && contact->kind == BK_TETHER) {
        contact->normal = bk_unit_or_zero(contact->impulse);
        contact->kind = BK_TAUT_TETHER;
    }
    contact->impulse = bk_vec_of(0, 0, 0);
    contact->target = 0;
    contact->age = 0;
    contact->idle = 0;
}

#define BK_ARGS_shift_motions(ARRAY, VALUE) \
    ARRAY(const bk_mover, movers) \
    ARRAY(const bk_padded, shifts) \
    ARRAY(bk_vec, motions)
BK_KERNEL(shift_motions) {
    const uint32_t v = a->movers[i].vertex;
    a->motions[v] = bk_vec_add(a->motions[v], bk_unpad(a->shifts[v]));
}

/// Lists the contacts of pairs that pushed, in the pairs' canonical order; the others sort last.
#define BK_ARGS_pushed_keys(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, order) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, shift)
BK_RANGE_KERNEL(pushed_keys) {
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i++) {
        BK_GLOBAL const bk_contact *contact = a->contacts + i;
        const bool is_listed = contact->kind < BK_TETHER && contact->standing != BK_DROPPED &&
                               bk_has_pushed(contact->impulse);
        a->keys[i] =
            is_listed ? bk_pair_key(contact->pair, a->shift) : ((uint64_t)1 << 2 * a->shift) - 1;
        a->order[i] = i;
        count += is_listed;
    }
    if (count) bk_atomic_add(a->counters + BK_COUNTER_LISTED, count);
}

/// Item i is a listed contact. It becomes a hit again, for the result's rows.
#define BK_ARGS_describe_contacts(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(uint32_t, order) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_hit, hits) \
    ARRAY(bk_vec, impulses) \
    VALUE(double, factor)
BK_KERNEL(describe_contacts) {
    const bk_contact contact = a->contacts[a->order[i]];
    const bool edges = contact.face == BK_NONE;
    const bk_impact impact = {contact.normal, edges ? contact.weights[1] : 0 - contact.weights[2],
                              0 - contact.weights[3]};
    const bk_hit hit = {contact.pair,
                        contact.vertices,
                        contact.time,
                        impact,
                        bk_meeting_point(a->paths, contact.vertices, 1, impact, edges),
                        contact.face,
                        0};
    a->hits[i] = hit;
    a->impulses[i] = bk_vec_scale(contact.impulse, a->factor);
    a->order[i] = i;
}

/// A pair's impulse in the last step.
typedef struct {
    uint64_t key;
    bk_vec impulse;
} bk_memory;

#define BK_ARGS_remember_impulses(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const uint64_t, keys) \
    ARRAY(const uint32_t, order) \
    ARRAY(bk_memory, memories)
BK_KERNEL(remember_impulses) {
    const bk_memory memory = {a->keys[i], a->contacts[a->order[i]].impulse};
    a->memories[i] = memory;
}

/// Starts each contact from the sum of its pair's impulses in the last step.
#define BK_ARGS_recall_impulses(ARRAY, VALUE) \
    BK_SOLVER_ARGS(ARRAY, VALUE) ARRAY(const bk_memory, memories) \
    VALUE(uint32_t, memory_count) \
    VALUE(uint32_t, shift)
BK_KERNEL(recall_impulses) {
    BK_GLOBAL const bk_constraint *row = a->constraints + i;
    if (a->zones[row->zone].is_done || row->kind == BK_TETHER_ROW) return;
    const uint64_t key = bk_pair_key(a->contacts[row->contact].pair, a->shift);
    uint32_t low = 0, high = a->memory_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (a->memories[middle].key < key) low = middle + 1;
        else high = middle;
    }
    bk_vec sum = bk_vec_of(0, 0, 0);
    for (; low < a->memory_count && a->memories[low].key == key; low++)
        sum = bk_vec_add(sum, a->memories[low].impulse);
    a->values[i] = a->pushes[i] = bk_allowed_impulse(row, a->pasts + i, bk_pad(sum));
}

/// The last step's load may have been far greater than this one's, and a solve that had to undo it
/// might end first. So each zone keeps the share of its recalled impulses that serves best, which
/// is never worse than none. These are the two sums of that search, for weigh_strides.
#define BK_ARGS_weigh_recall BK_CONJUGATE_ARGS
BK_KERNEL(weigh_recall) {
    BK_GLOBAL const bk_constraint *row = a->constraints + i;
    BK_GLOBAL double *sums = bk_open_sums(a->rows, row->contact, a->zones + row->zone);
    if (!sums) return;
    sums[BK_NUMERATOR] = -bk_scaled_dot(a->values[i], bk_pad(row->offset), a->scale);
    sums[BK_OVERLAP] =
        bk_scaled_dot(a->values[i], bk_shift_of(row, a->gauges + i, a->shifts), a->scale);
}

#define BK_ARGS_scale_recall BK_SOLVER_ARGS
BK_KERNEL(scale_recall) {
    BK_GLOBAL const bk_zone *zone = a->zones + a->constraints[i].zone;
    if (!zone->is_done) a->values[i] = a->pushes[i] = a->values[i] * bk_min(zone->factor, 1);
}

#endif
