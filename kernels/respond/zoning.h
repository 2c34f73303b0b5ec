// Contacts form zones, and are ordered within them.
#ifndef BK_KERNELS_RESPOND_ZONING_H
#define BK_KERNELS_RESPOND_ZONING_H

#include "../detect/build.h"
#include "../scene/union_find.h"
#include "contact.h"

/// A close pair that has not pushed is dormant while it ends this share beyond its target.
#define BK_DORMANT_SLACK 0.25

BK_INLINE bool bk_may_be_dormant(BK_GLOBAL const bk_contact *contact,
                                 BK_GLOBAL const bk_path *paths) {
    if ((contact->kind != BK_NEAR_AT_START && contact->kind != BK_NEAR_AT_END) ||
        bk_has_pushed(contact->impulse))
        return false;
    return bk_gap_at(contact, paths, 1) > contact->target * (1 + BK_DORMANT_SLACK);
}

/// Decides which contacts are live, and unites their vertices. Prescribed vertices pass nothing on,
/// so they join no zones.
#define BK_ARGS_unite_contacts(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(const bk_path, paths) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, parents) \
    VALUE(uint32_t, problem)
BK_KERNEL(unite_contacts) {
    BK_GLOBAL bk_contact *contact = a->contacts + i;
    if (contact->status > BK_DORMANT) return;
    if (contact->status != BK_LIVE && contact->kind != BK_TETHER &&
        bk_is_in_pinch(bk_any_state(a->states, contact->vertices)))
        bk_retire(contact);
    else if (a->problem != BK_FOR_MOTIONS)
        contact->status = bk_may_be_dormant(contact, a->paths) ? BK_DORMANT : BK_LIVE;
    if (contact->status == BK_DORMANT) contact->age = 0;
    // Its push will not have been tried together with the others, so it keeps just enough of that
    // not to creep from step to step.
    if (contact->status == BK_DORMANT && a->problem == BK_FOR_START)
        contact->target =
            bk_min(contact->target, bk_gap_at(contact, a->paths, 0) * (1 + 2 * BK_DORMANT_LOSS));
    if (contact->status == BK_LIVE)
        bk_unite_corners(a->parents, contact->vertices, contact->free_corners);
}

/// Item i is a contact. Its zone is disturbed if it is new, or its last solve left something
/// undone.
#define BK_ARGS_find_disturbed_zones(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(uint32_t, parents) \
    ARRAY(uint32_t, is_disturbed)
BK_KERNEL(find_disturbed_zones) {
    BK_GLOBAL const bk_contact *contact = a->contacts + i;
    if (contact->status == BK_LIVE && (contact->age == 0 || contact->undone))
        bk_mark(a->is_disturbed + bk_find_root(a->parents, bk_first_free_vertex(contact)), 1);
}

/// Bits on each axis of the grid along whose Morton curve a zone's contacts are ordered.
#define BK_CONTACT_GRID_BITS 11

/// The grid is the zone's own, so that nothing far away changes the order: it wraps around, and
/// takes its origin and the size of its cells from the zone's least vertex.
BK_INLINE uint64_t bk_contact_cell(bk_vec offset, double spacing) {
    const double axes[3] = {offset.x, offset.y, offset.z},
                 middle = 0x1p30 + (1 << (BK_CONTACT_GRID_BITS - 1)) + 0.37;
    uint64_t code = 0;
    for (int k = 0; k < 3 && spacing > 0; k++) {
        const uint32_t cell = (uint32_t)bk_max(bk_min(axes[k] / spacing + middle, 0x1p31), 0);
        code |= bk_spread_bits(cell & ((1u << BK_CONTACT_GRID_BITS) - 1)) << k;
    }
    return code;
}

/// Live contacts sort by zone and then by place, so that a block is compact. The others that are
/// kept follow, and are counted, and dropped ones come last.
#define BK_ARGS_zone_keys(ARRAY, VALUE) \
    ARRAY(bk_contact, contacts) \
    ARRAY(const bk_path, paths) \
    ARRAY(uint32_t, parents) \
    ARRAY(const uint32_t, is_disturbed) \
    VALUE(uint32_t, takes_all) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, order) \
    ARRAY(uint32_t, counters) \
    ARRAY(const double, spacings) \
    VALUE(uint32_t, vertex_count)
BK_RANGE_KERNEL(zone_keys) {
    uint32_t retired = 0, dormant = 0;
    for (uint32_t i = begin; i < end; i++) {
        BK_GLOBAL bk_contact *contact = a->contacts + i;
        if (contact->status == BK_LIVE && !a->takes_all &&
            !a->is_disturbed[bk_find_root(a->parents, bk_first_free_vertex(contact))])
            contact->status = BK_SETTLED;
        uint64_t zone = a->vertex_count + (contact->status == BK_DROPPED), cell = 0;
        if (contact->status == BK_LIVE) {
            const uint32_t vertex = bk_first_free_vertex(contact);
            zone = bk_find_root(a->parents, vertex);
            cell = bk_contact_cell(bk_vec_sub(a->paths[vertex].start, a->paths[zone].start),
                                   a->spacings[zone]);
        }
        a->keys[i] = zone << 3 * BK_CONTACT_GRID_BITS | cell;
        a->order[i] = i;
        retired += contact->status == BK_RETIRED;
        dormant += contact->status == BK_DORMANT || contact->status == BK_SETTLED;
    }
    if (dormant) bk_atomic_add(a->counters + BK_COUNTER_HITS, dormant);
    if (retired) bk_atomic_add(a->counters + BK_COUNTER_LISTED, retired);
}

/// Puts the contacts that are kept in order, and lists the corners of live ones by vertex.
#define BK_ARGS_gather_contacts(ARRAY, VALUE) \
    ARRAY(const bk_contact, from) \
    ARRAY(const uint32_t, order) \
    ARRAY(bk_contact, contacts) \
    ARRAY(uint64_t, corner_keys) \
    ARRAY(uint32_t, corners) \
    VALUE(uint32_t, vertex_count)
BK_KERNEL(gather_contacts) {
    const bk_contact contact = a->from[a->order[i]];
    a->contacts[i] = contact;
    for (uint32_t c = 0; c < 4 && contact.status == BK_LIVE; c++) {
        const bool moves = (contact.free_corners >> c & 1) && contact.weights[c] != 0;
        a->corner_keys[4 * i + c] = moves ? contact.vertices.index[c] : a->vertex_count;
        a->corners[4 * i + c] = 4 * i + c;
    }
}

#endif
