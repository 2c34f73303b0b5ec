// Pairs that touch at the start have no side of their own, so one is chosen for them.
#ifndef BK_KERNELS_RESPOND_TOUCHING_H
#define BK_KERNELS_RESPOND_TOUCHING_H

#include "contact.h"
#include "one_ring.h"

/// How a touching pair's side was found.
enum {
    BK_NO_SIDE,
    BK_BY_NEIGHBOURS,
    BK_BEHIND_OBSTACLE, ///< By neighbours too, of a free vertex that lies behind a flat obstacle.
    BK_BY_FRONT,        ///< All is level, so the obstacle's front is a guess.
};

/// A touching pair has no side of its own. Its first side is held where its neighbours lie, or else
/// before the front of the side that is prescribed.
BK_FUNCTION uint32_t bk_find_side(const bk_one_rings *rings, const bk_vec *start, bool edges,
                                  uint32_t free_sides, bk_contact *contact) {
    const int split = edges ? 2 : 1;
    const bool follows_prescribed = free_sides != BK_BOTH_SIDES,
               first_leads = !(free_sides & BK_FIRST_SIDE);
    const bk_vec u = edges ? bk_vec_sub(start[1], start[0]) : bk_vec_sub(start[2], start[1]);
    const bk_vec across =
        bk_vec_cross(bk_unit_or_zero(u), bk_unit_or_zero(bk_vec_sub(start[3], start[split])));
    const bool has_plane = bk_vec_length(across) > (edges ? BK_CLEAR_CROSSING : BK_LEVEL);
    bk_vec up = bk_unit_or_zero(across);
    const bk_vec front = bk_surroundings_of(rings, contact->vertices, contact->weights,
                                            first_leads ? 0 : split, first_leads ? split : 4, up)
                             .front;
    if (!has_plane) up = bk_unit_or_zero(front);
    const double first_rise =
        bk_surroundings_of(rings, contact->vertices, contact->weights, 0, split, up).rise;
    const double second_rise =
        bk_surroundings_of(rings, contact->vertices, contact->weights, split, 4, up).rise;

    // Free pieces that meet at their rims are an unwelded seam, which is left alone.
    double least_weight = 1;
    for (int c = 0; c < 4; c++) least_weight = bk_min(least_weight, fabs(contact->weights[c]));
    if (!follows_prescribed && (!has_plane || least_weight < BK_GRAZING)) return BK_NO_SIDE;
    const double facing = follows_prescribed ? bk_vec_dot(front, up) * (first_leads ? -1 : 1) : 0;
    const bool is_level = fabs(first_rise - second_rise) < BK_LEVEL;
    const double side = is_level ? facing : first_rise - second_rise;
    contact->normal = bk_vec_scale(up, side < 0 ? -1 : 1);
    if (is_level) return side != 0 ? BK_BY_FRONT : BK_NO_SIDE;
    // Cloth that hangs over a rim is also lower than the obstacle's front, but is not behind it.
    return !edges && !first_leads && fabs(second_rise) < BK_LEVEL && side * facing < 0
               ? BK_BEHIND_OBSTACLE
               : BK_BY_NEIGHBOURS;
}

/// Joins a held pair's free vertices with their level neighbours, so that a patch that lies on an
/// obstacle takes one side as a whole. Patches known to lie behind join the extra node `behind`.
BK_FUNCTION void bk_join_patch(const bk_one_rings *rings, const bk_contact *contact,
                               uint32_t free_corners, BK_GLOBAL uint32_t *patches,
                               uint32_t behind) {
    for (int c = 0; c < 4; c++) {
        const uint32_t v = contact->vertices.index[c];
        if (!(free_corners >> c & 1) || fabs(contact->weights[c]) <= BK_GRAZING) continue;
        if (contact->side == BK_BEHIND_OBSTACLE) bk_unite(patches, v, behind);
        BK_FOR_WEDGES(k, rings, v) {
            const uint32_t next = rings->wedges[k].first;
            const bk_vec step = bk_vec_sub(bk_place(rings, next), bk_place(rings, v));
            if (!bk_rises(step, contact->normal, BK_LEVEL) &&
                !bk_rises(step, bk_vec_scale(contact->normal, -1), BK_LEVEL))
                bk_unite(patches, v, next);
        }
    }
}

/// Cloth that slides in the plane of a floor meets its edges side on, which ends once it is lifted.
/// So in the round that holds a vertex, its impacts wait. A touching pair whose side was a guess
/// follows its patch.
#define BK_ARGS_finish_touching(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(const uint32_t, states) \
    ARRAY(uint32_t, patches) \
    VALUE(uint32_t, first_contact) \
    VALUE(uint32_t, behind)
BK_KERNEL(finish_touching) {
    BK_GLOBAL bk_contact *contact = a->contacts + a->first_contact + i;
    bool is_behind = false;
    for (int c = 0; c < 4; c++) {
        const uint32_t v = contact->vertices.index[c];
        if (!(a->states[v] & BK_IS_HELD)) continue;
        if (contact->kind == BK_IMPACT) contact->status = BK_DROPPED;
        is_behind |= contact->side == BK_BY_FRONT &&
                     bk_find_root(a->patches, v) == bk_find_root(a->patches, a->behind);
    }
    if (is_behind) contact->normal = bk_vec_scale(contact->normal, -1);
}

#endif
