// The contacts of a haptic tool, the first object, with another: where it stands, and on its way.
#ifndef BK_KERNELS_QUERY_POSED_TOOL_CONTACTS_H
#define BK_KERNELS_QUERY_POSED_TOOL_CONTACTS_H

#include "pair_walk.h"

enum { BK_MOST_TOOL_CONTACTS = 8 };

/// The nearest is first. Its point on the tool is in the tool's frame, and the rest in the other's.
typedef struct {
    bk_approach contacts[BK_MOST_TOOL_CONTACTS];
    double time; ///< Of a sweep's one contact.
    uint32_t count, steps, is_unfinished, unused;
} bk_tool_contacts;

/// After so many pairs of primitives, as where a face lies on a face, only the nearest is sought.
enum { BK_MOST_BAND_PAIRS = 160 };

/// Keeps the contacts in order, and drops those that lie behind the new one's plane.
BK_INLINE void bk_add_tool_contact(bk_tool_contacts *list, bk_approach fresh, double share) {
    uint32_t at = 0;
    for (uint32_t k = 0; k < list->count; k++) {
        const bk_approach old = list->contacts[k];
        if (old.distance <= fresh.distance ||
            old.distance * bk_vec_dot(old.normal, fresh.normal) < fresh.distance * share)
            list->contacts[at++] = old;
    }
    list->count = BK_MIN(at + 1, BK_MOST_TOOL_CONTACTS);
    for (; at > 0 && list->contacts[at - 1].distance > fresh.distance; at--)
        if (at < BK_MOST_TOOL_CONTACTS) list->contacts[at] = list->contacts[at - 1];
    if (at < BK_MOST_TOOL_CONTACTS) list->contacts[at] = fresh;
}

/// Pairs from this distance on count as ties. One at an edge allows none, or the slanted normal of
/// an inner edge would stand in for that of the face beside it.
BK_INLINE double bk_tie_from(const bk_approach *contact, double share) {
    return contact->distance * (contact->is_on_face ? share : 1 - 0x1p-30);
}

/// Finds the closest points within `limit`, and others within `band`. No distance is below `share`
/// of the first one's. A pair behind a nearer contact's plane is left out, so that the inner edges
/// of a smooth surface give no slanted normals.
#define BK_ARGS_touch_tool(ARRAY, VALUE) \
    BK_OBB_TREES_ARGS(ARRAY, VALUE) ARRAY(bk_tool_contacts, found) \
    VALUE(bk_placed_pair, pair) \
    VALUE(double, limit) \
    VALUE(double, band) \
    VALUE(double, share)
BK_KERNEL(touch_tool) {
    const bk_obb_trees trees = BK_OBB_TREES_OF(a);
    bk_pair_walk walk;
    bk_begin_pair_walk(&walk, trees, a->pair, a->most_steps);
    walk.keeps_order = a->limit > 2 * a->band;
    bk_tool_contacts list = {.count = 0};
    double limit = a->limit;
    bk_vec last = {0, 0, 0};
    bk_two_primitives both;
    for (uint32_t pairs = 0; bk_next_primitives(&walk, false, limit, &both); pairs++) {
        bool is_covered = bk_clearance_of(&both, last) > limit;
        for (uint32_t k = 0; k < list.count && !is_covered; k++)
            is_covered = bk_clearance_of(&both, list.contacts[k].normal) >=
                         bk_tie_from(list.contacts + k, a->share);
        if (!is_covered && !bk_is_off_a_plane(&both, limit + walk.rounding)) {
            const bk_approach found = bk_measure_primitives(&both, walk.rounding, false);
            last = found.normal;
            if (found.distance <= limit) bk_add_tool_contact(&list, found, a->share);
        }
        if (!list.count) continue;
        limit =
            bk_max(bk_tie_from(list.contacts, a->share), pairs < BK_MOST_BAND_PAIRS ? a->band : 0);
        if (list.contacts[0].distance == 0) bk_end_pair_walk(&walk);
    }
    for (uint32_t k = 0; k < list.count; k++)
        list.contacts[k].points[0] = bk_mapped_point(walk.into, list.contacts[k].points[0]);
    list.steps = walk.steps;
    list.is_unfinished = walk.depth > 0;
    a->found[i] = list;
}

/// A pair is called a hit after so many.
enum { BK_MOST_ADVANCES = 24 };

/// Advancing to this share of the limit gets within the limit in few steps.
#define BK_ADVANCE_AIM 0.875

/// Conservative advancement: a normal parts the two for as long as it parts their corners, whose
/// heights are linear in time. Returns when they come within `limit`, or 1. `last` has any normal
/// to try first, and receives the closest points.
BK_INLINE double bk_advance_pair(bk_two_primitives *both, const bk_pair_walk *walk, double limit,
                                 bk_approach *last) {
    const double aim = limit * BK_ADVANCE_AIM;
    bk_vec start[3], end[3], *now = both->two.at[0];
    for (int c = 0; c < 3; c++) {
        start[c] = bk_mapped_point(walk->into + 1, now[c]);
        end[c] = bk_vec_add(start[c], bk_mapped_point(&walk->travel, now[c]));
        now[c] = start[c];
    }
    double time = 0;
    for (int advance = 0; advance < BK_MOST_ADVANCES; advance++) {
        const double before = bk_clearance_of(both, last->normal),
                     after = bk_clearance_along(end, both->two.at[1], last->normal);
        if (before >= aim && after >= aim) return 1;
        if (before > aim) time += (1 - time) * ((before - aim) / (before - after));
        for (int c = 0; c < 3; c++)
            now[c] = bk_vec_step(start[c], bk_vec_sub(end[c], start[c]), time);
        *last = bk_approach_of(both);
        if (last->distance < limit) break;
    }
    return bk_min(time, 1 - 0x1p-52);
}

/// The tool's vertices go straight to where `end` places them. Up to the time of the contact, or
/// the end if there is none, they keep BK_ADVANCE_AIM of `limit`, if they start beyond the limit.
#define BK_ARGS_sweep_tool(ARRAY, VALUE) \
    BK_OBB_TREES_ARGS(ARRAY, VALUE) ARRAY(bk_tool_contacts, found) \
    VALUE(bk_placed_pair, pair) \
    VALUE(double, limit) \
    VALUE(bk_placing, end)
BK_KERNEL(sweep_tool) {
    const bk_obb_trees trees = BK_OBB_TREES_OF(a);
    bk_pair_walk walk;
    bk_begin_pair_walk(&walk, trees, a->pair, a->most_steps);
    const bk_affine none = {{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}, {0, 0, 0}};
    walk.travel = bk_affine_step(bk_affine_of(a->end), walk.into + 1, -1);
    walk.turn = 2 * bk_vec_length(bk_seen_from(a->pair.placing, a->end).rotation.axial);
    bk_tool_contacts hit = {.time = 1};
    bk_approach last = bk_no_approach();
    for (bk_two_primitives both;
         bk_next_primitives(&walk, true, a->limit * BK_ADVANCE_AIM, &both);) {
        const double time = bk_advance_pair(&both, &walk, a->limit, &last);
        if (time == 1) continue;
        // The rest of the walk sees only the way up to here.
        walk.travel = bk_affine_step(none, &walk.travel, time);
        walk.turn *= time;
        hit.time *= time;
        const bk_affine there = bk_affine_step(walk.into[1], &walk.travel, 1);
        hit.contacts[0] = last;
        hit.contacts[0].points[0] = bk_unmapped_point(&there, last.points[0]);
        hit.count = 1;
    }
    hit.steps = walk.steps;
    hit.is_unfinished = walk.depth > 0;
    a->found[i] = hit;
}

#endif
