// The response's record of a contact, and what its kernels share.
#ifndef BK_KERNELS_RESPOND_CONTACT_H
#define BK_KERNELS_RESPOND_CONTACT_H

#include "../math/march.h"
#include "../scene/union_find.h"

/// A pair that ends within this share of its target needs no further round.
#define BK_NEAR_ENOUGH 0x1p-5
/// A pair lacks thickness below this share of its due gap.
#define BK_FULL_GAP 0.95

/// What a contact was made from.
enum {
    BK_IMPACT,        ///< A pair that collides in the step.
    BK_NEAR_AT_START, ///< A pair within reach of its thickness at the start,
    BK_NEAR_AT_END,   ///< or at the end as corrected so far.
    BK_TOUCHING,      ///< A pair that touches at the start.
    BK_TETHER,        ///< An attachment, or the limit on an edge's stretch.
    BK_TAUT_TETHER,   ///< One that pulled, as a contact along its pull.
};

/// A settled contact is in a zone that nothing new disturbs, and a dormant one has room to spare.
/// Both are left out of a solve, and may be live in the next. A retired one that has pushed is
/// kept, for the velocities and the report.
enum { BK_LIVE, BK_SETTLED, BK_DORMANT, BK_RETIRED, BK_DROPPED };

/// A dormant contact calls for a solve once it lacks this share of its target.
#define BK_DORMANT_LOSS 0x1p-8

/// What a solve can leave undone for a contact.
enum { BK_WAS_ROUGH = 1, BK_WAS_VIOLATED = 2 };

/// Asks that normal . sum(weights x) be at least `target`, or for a tether that the sum be no
/// longer. It keeps its first weights and normal: a pair that hits again gets another contact.
typedef struct {
    bk_quad vertices;
    double weights[4];
    bk_vec normal;
    double target, friction;
    double least;   ///< The gap that safety needs, to which the target may yield in a jam.
    bk_vec impulse; ///< On the first side, over the rounds so far: a mass times a length.
    bk_pair pair;
    double time;
    uint32_t face;
    uint8_t kind, status;
    uint8_t free_corners; ///< A bit for each.
    uint8_t age;          ///< Rounds since it was made, up to 255.
    uint16_t leg;         ///< The one that made it.
    uint8_t idle;         ///< Rounds since it last pushed, up to 255.
    uint8_t undone;       ///< By its last solve.
    uint8_t is_real; ///< For an impact: it is a local minimum of the distance between the meshes.
    uint8_t
        is_in_tangle; ///< Both its sides intersect something at the start, so it has no thickness.
    uint8_t meets_obstacle; ///< One side is prescribed, or far heavier.
    uint8_t side;           ///< For a touching pair: how its side was found.
} bk_contact;

/// What a solve corrects: the end, the start (to try how far close pairs can be parted), or the
/// motions, so that no contact goes on closing.
enum { BK_FOR_END, BK_FOR_START, BK_FOR_MOTIONS };

/// What the output's type and the scene's size allow a position to be.
typedef struct {
    bk_units units;
    uint32_t is_float, unused;
} bk_output_format;

/// Stores a vertex's new end, rounded, and marks it for the next detection if it moved.
/// A place that the filter could not represent, or NaN, leaves it where it is, at the cost of its
/// momentum.
BK_INLINE void bk_move_vertex(BK_GLOBAL bk_path *path, BK_GLOBAL uint32_t *state, bk_vec to,
                              bk_output_format format) {
    if (format.is_float)
        to = bk_vec_of(bk_round_to_float(to.x), bk_round_to_float(to.y), bk_round_to_float(to.z));
    const bk_vec scaled = bk_vec_scale(bk_vec_sub(to, format.units.origin), format.units.scale);
    if (!(bk_sum_of_sizes(scaled) <= BK_FILTER_RANGE)) {
        *state |= BK_HAS_STAYED;
        return;
    }
    if (to.x == path->end.x && to.y == path->end.y && to.z == path->end.z) return;
    path->end = to;
    *state |= BK_IS_ACTIVE | BK_IS_UNMEASURED;
}

/// The vector between the two sides, sum(weights x), from differences, so that it keeps its digits
/// far from the origin.
BK_INLINE bk_vec bk_contact_vector(const bk_contact *contact, const bk_vec *x) {
    bk_vec sum = bk_vec_of(0, 0, 0);
    for (int c = 1; c < 4; c++) sum = bk_vec_step(sum, bk_vec_sub(x[c], x[0]), contact->weights[c]);
    return sum;
}

BK_INLINE double bk_gap(const bk_contact *contact, const bk_vec *x) {
    return bk_vec_dot(contact->normal, bk_contact_vector(contact, x));
}

/// The same, at the start or the end of a leg.
BK_INLINE double bk_gap_at(BK_GLOBAL const bk_contact *contact, BK_GLOBAL const bk_path *paths,
                           double time) {
    const bk_vec base = bk_place_at(paths + contact->vertices.index[0], time);
    bk_vec sum = bk_vec_of(0, 0, 0);
    for (int c = 1; c < 4; c++)
        sum = bk_vec_step(sum,
                          bk_vec_sub(bk_place_at(paths + contact->vertices.index[c], time), base),
                          contact->weights[c]);
    return bk_vec_dot(contact->normal, sum);
}

/// How much rounding four positions to the output's type can change their span along `unit`.
BK_INLINE double bk_rounding_along(bk_vec unit, const bk_vec *x, bk_output_format format) {
    double size = 0;
    for (int c = 0; c < 4; c++)
        size = bk_max(size, fabs(unit.x * x[c].x) + fabs(unit.y * x[c].y) + fabs(unit.z * x[c].z));
    return size * (format.is_float ? 0x1p-23 : 0x1p-52);
}

BK_INLINE bool bk_has_pushed(bk_vec impulse) {
    return bk_vec_largest(impulse) > 0;
}

BK_INLINE void bk_retire(BK_GLOBAL bk_contact *contact) {
    contact->status = bk_has_pushed(contact->impulse) ? BK_RETIRED : BK_DROPPED;
}

/// The states that any of the four vertices has.
BK_INLINE uint32_t bk_any_state(BK_GLOBAL uint32_t *states, bk_quad four) {
    uint32_t any = 0;
    for (int c = 0; c < 4; c++) any |= bk_atomic_load(states + four.index[c]);
    return any;
}

BK_INLINE uint32_t bk_first_free_vertex(BK_GLOBAL const bk_contact *contact) {
    return contact->vertices.index[bk_lowest_bit((uint32_t)contact->free_corners)];
}

/// A bit of BK_COUNTER_OPEN, beside the lowest: a kernel has found a pinch.
enum { BK_SOME_CRUSHED = 2 };

/// Whether a pair whose vertices have these states is left to a pinch.
BK_INLINE bool bk_is_in_pinch(uint32_t any_state) {
    return (any_state & BK_IS_CRUSHED) && (any_state & BK_IS_DRIVING);
}

/// A word for bk_atomic_max that grows as `share` falls from 1 to 0, and is 0 for 1. Its lowest bit
/// is free.
BK_INLINE uint32_t bk_word_of_share(double share) {
    return (uint32_t)((1 - bk_min(share, 1)) * 0x1p30) << 1;
}

BK_INLINE double bk_share_of_word(uint32_t word) {
    return 1 - (word >> 1) * 0x1p-30;
}

BK_INLINE void bk_mark_corners(BK_GLOBAL uint32_t *states, bk_quad four, uint32_t bits) {
    for (int c = 0; c < 4; c++) bk_mark(states + four.index[c], bits);
}

/// A pair that touches at the start collides whatever its end, so it is reported instead.
BK_INLINE bool bk_report_if_touching(BK_GLOBAL const bk_hit *hit, const bk_vec *start,
                                     BK_GLOBAL uint32_t *states) {
    if (hit->time > 0 || !bk_touches(start, 0, bk_is_between_edges(hit))) return false;
    bk_mark_corners(states, hit->vertices, BK_IS_TOUCHING);
    return true;
}

/// A pair may pass, and is reported, if its two sides have released vertices of the same tangle.
BK_INLINE bool bk_report_if_released(BK_GLOBAL const bk_hit *hit, BK_GLOBAL uint32_t *states,
                                     BK_GLOBAL uint32_t *tangles) {
    const int split = bk_is_between_edges(hit) ? 2 : 1;
    uint32_t roots[4];
    bool is_shared = false;
    for (int c = 0; c < 4; c++) {
        const uint32_t v = hit->vertices.index[c];
        roots[c] = bk_atomic_load(states + v) & BK_IS_RELEASED ? bk_find_root(tangles, v) : BK_NONE;
        is_shared |= c >= split && roots[c] != BK_NONE &&
                     (roots[c] == roots[0] || roots[c] == roots[split - 1]);
    }
    if (!is_shared) return false;
    bk_mark_corners(states, hit->vertices, BK_IS_TANGLED);
    return true;
}

/// Whether a pair that is not touching may collide: it is released or pinched. Marks it as that.
BK_INLINE bool bk_report_if_passing(BK_GLOBAL const bk_hit *hit, BK_GLOBAL uint32_t *states,
                                    BK_GLOBAL uint32_t *tangles) {
    if (bk_report_if_released(hit, states, tangles)) return true;
    if (!bk_is_in_pinch(bk_any_state(states, hit->vertices))) return false;
    bk_mark_free_corners(states, hit->vertices, BK_IS_PINCHED | BK_IS_BY_PINCH);
    return true;
}

/// Whether the certificate allows this hit, which is then marked as touching, tangled or pinched.
BK_INLINE bool bk_report_if_allowed(BK_GLOBAL const bk_hit *hit, BK_GLOBAL const bk_path *paths,
                                    BK_GLOBAL uint32_t *states, BK_GLOBAL uint32_t *tangles) {
    bk_vec start[4], end[4];
    bk_load_paths(paths, hit->vertices, start, end);
    return bk_report_if_touching(hit, start, states) || bk_report_if_passing(hit, states, tangles);
}

#endif
