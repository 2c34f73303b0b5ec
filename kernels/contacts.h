// Stage 4, first part: hits become contacts, contacts form zones, and stale ones retire.
#ifndef BK_KERNELS_CONTACTS_H
#define BK_KERNELS_CONTACTS_H

#include "ccd.h"
#include "zones.h"

/// Asks that normal . sum(weights x) be `target`. It keeps the weights and normal of its impact:
/// a pair that hits again gets another contact.
typedef struct {
    bk_quad vertices;
    double weights[4];
    bk_vec normal;
    double target;
    uint32_t free_corners; ///< A bit for each; none marks a contact to be dropped.
    uint32_t age, idle;    ///< Rounds since it was made, and since it last pushed.
    uint32_t unused;
} bk_contact;

/// What the output's type and the scene's size allow a position to be.
typedef struct {
    bk_units units;
    uint32_t is_float, unused;
} bk_limits;

/// A contact aims at half its gap in the start, kept between these shares of an edge's length.
/// Without the lower one, the gaps in a resting stack would decay to nothing, step by step.
#define BK_LEAST_GAP 1e-4
#define BK_MOST_GAP 3e-3
/// A gap must outlast rounding to the output's type, and exceed the solver's tolerance.
#define BK_GAP_IN_ULPS 4
/// Free vertices with less weight than this would have to fly off to open a gap.
#define BK_LEAST_LEVER 0x1p-10

/// Stores a vertex's new end, rounded, and marks it for the next detection if it moved.
/// A place that the filter could not represent, or NaN, leaves it where it is.
BK_INLINE void bk_move_vertex(BK_GLOBAL bk_path *path, BK_GLOBAL uint32_t *state, bk_vec to,
                              bk_limits limits) {
    if (limits.is_float)
        to = bk_vec_of(bk_round_to_float(to.x), bk_round_to_float(to.y), bk_round_to_float(to.z));
    const bk_vec scaled = bk_vec_scale(bk_vec_sub(to, limits.units.origin), limits.units.scale);
    if (!(bk_sum_of_sizes(scaled) <= BK_FILTER_RANGE)) return;
    if (to.x == path->end.x && to.y == path->end.y && to.z == path->end.z) return;
    path->end = to;
    *state |= BK_IS_ACTIVE;
}

/// Taken from differences, so that it keeps its digits far from the origin.
BK_INLINE double bk_gap(const bk_contact *contact, const bk_vec *x) {
    bk_vec sum = bk_vec_of(0, 0, 0);
    for (int c = 1; c < 4; c++) sum = bk_vec_step(sum, bk_vec_sub(x[c], x[0]), contact->weights[c]);
    return bk_vec_dot(contact->normal, sum);
}

/// A pair that touches at the start collides whatever its end: it is reported and left alone.
BK_INLINE bool bk_report_if_touching(BK_GLOBAL const bk_hit *hit, const bk_vec *start,
                                     BK_GLOBAL uint32_t *states) {
    if (hit->time > 0 || !bk_touches(start, 0, bk_is_between_edges(hit))) return false;
    for (int c = 0; c < 4; c++) bk_mark(states + hit->vertices.index[c], BK_IS_TOUCHING);
    return true;
}

BK_INLINE double bk_target_gap(const bk_contact *contact, const bk_vec *start, const bk_vec *end,
                               BK_GLOBAL const double *spacings, bk_limits limits) {
    double spacing = INFINITY, extent = 0, size = 0;
    for (int c = 0; c < 4; c++) {
        const double own = spacings[contact->vertices.index[c]];
        if (own > 0) spacing = bk_min(spacing, own);
        extent = bk_max(extent, bk_max(bk_vec_largest(bk_vec_sub(start[c], start[0])),
                                       bk_vec_largest(bk_vec_sub(end[c], end[0]))));
        const bk_vec n = contact->normal;
        size = bk_max(size, fabs(n.x * end[c].x) + fabs(n.y * end[c].y) + fabs(n.z * end[c].z));
    }
    spacing = bk_min(spacing, 2 * extent);
    const double least =
        bk_max(size * (limits.is_float ? 0x1p-23 : 0x1p-52), extent * BK_PROMISED_TOLERANCE);
    const double wanted = bk_min(BK_MOST_GAP * spacing, bk_gap(contact, start) * 0.5);
    return bk_max(bk_max(BK_LEAST_GAP * spacing, BK_GAP_IN_ULPS * least), wanted);
}

/// Item i is a hit, in canonical order. `history` unites every vertex that was ever in a contact.
#define BK_ARGS_add_contacts(ARRAY, VALUE) \
    ARRAY(const bk_hit, hits) \
    ARRAY(const uint32_t, order) \
\
    ARRAY(const bk_path, paths) \
    ARRAY(const double, spacings) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, history) \
    ARRAY(bk_contact, contacts) \
    ARRAY(uint32_t, counters) \
    VALUE(bk_limits, limits) \
    VALUE(uint32_t, first_contact)
BK_KERNEL(add_contacts) {
    BK_GLOBAL const bk_hit *hit = a->hits + a->order[i];
    bk_contact contact;
    contact.vertices = hit->vertices;
    contact.free_corners = contact.age = contact.idle = contact.unused = 0;
    bk_vec start[4], end[4];
    bk_load_paths(a->paths, contact.vertices, start, end);
    contact.normal = hit->impact.normal;
    bk_weights_of(hit->impact, bk_is_between_edges(hit), contact.weights);
    contact.target = bk_target_gap(&contact, start, end, a->spacings, a->limits);

    if (!bk_report_if_touching(hit, start, a->states)) {
        bk_mark(a->counters + BK_COUNTER_OPEN, 1);
        const uint32_t corners =
            bk_mark_free_corners(a->states, contact.vertices, BK_IS_ACTIVE | BK_IS_IN_ZONE);
        bk_unite_corners(a->history, contact.vertices, corners);
        double lever = 0;
        for (int c = 0; c < 4; c++) lever += corners >> c & 1 ? fabs(contact.weights[c]) : 0;
        contact.free_corners = lever > BK_LEAST_LEVER ? corners : 0;
    }
    a->contacts[a->first_contact + i] = contact;
}

/// Prescribed vertices pass nothing on, so they join no zones.
#define BK_ARGS_unite_contacts(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(uint32_t, parents)
BK_KERNEL(unite_contacts) {
    const uint32_t corners = a->contacts[i].free_corners;
    if (corners) bk_unite_corners(a->parents, a->contacts[i].vertices, corners);
}

#define BK_ARGS_zone_keys(ARRAY, VALUE) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(uint32_t, parents) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, order) \
    VALUE(uint32_t, vertex_count)
BK_KERNEL(zone_keys) {
    const uint32_t corners = a->contacts[i].free_corners;
    a->keys[i] =
        corners ? bk_find_root(a->parents, a->contacts[i].vertices.index[bk_lowest_bit(corners)])
                : a->vertex_count;
    a->order[i] = i;
}

/// Puts the contacts that are kept in order of zones, and lists their corners by vertex.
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
    for (uint32_t c = 0; c < 4; c++) {
        const bool moves = (contact.free_corners >> c & 1) && contact.weights[c] != 0;
        a->corner_keys[4 * i + c] = moves ? contact.vertices.index[c] : a->vertex_count;
        a->corners[4 * i + c] = 4 * i + c;
    }
}

#endif
