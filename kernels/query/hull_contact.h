// Whether two convex shapes meet. A quick form of GJK stops at the first proof of either answer: a
// direction that parts them, or a point of their difference within the margin. Neither proof
// depends on how well the simplex was solved, and a pair that finds none goes to bk_find_distance.
#ifndef BK_KERNELS_QUERY_HULL_CONTACT_H
#define BK_KERNELS_QUERY_HULL_CONTACT_H

#include "hull_tree.h"

#define BK_QUICK_GJK_ROUNDS 16

/// All points' x, then their y, then their z.
typedef struct {
    BK_GLOBAL const double *x, *y, *z;
} bk_point_columns;

/// The first point with the greatest height in each of eight lanes, and then the first such lane:
/// the same choice with vectors of any width.
BK_INLINE uint32_t bk_highest_of_many(bk_point_columns p, uint32_t first, uint32_t count,
                                      bk_vec centre, bk_vec up) {
    bk_wide best[8 / BK_WIDE_LANES], rows[8 / BK_WIDE_LANES];
    for (int v = 0; v < 8 / BK_WIDE_LANES; v++) {
        best[v] = bk_wide_all(-INFINITY);
        rows[v] = bk_wide_all(first);
    }
    for (uint32_t left = count; left; left -= BK_MIN(left, 8)) {
        const size_t row = first + count - BK_MAX(left, 8);
        for (int v = 0; v < 8 / BK_WIDE_LANES; v++) {
            const size_t k = row + v * BK_WIDE_LANES;
            const bk_wide height = (bk_load_wide(p.x + k) - centre.x) * up.x +
                                   (bk_load_wide(p.y + k) - centre.y) * up.y +
                                   (bk_load_wide(p.z + k) - centre.z) * up.z;
            rows[v] = bk_wide_select(height > best[v], bk_wide_all((uint32_t)row), rows[v]);
            best[v] = bk_wide_max(height, best[v]);
        }
    }
    bk_wide tops = best[0];
    for (int v = 1; v < 8 / BK_WIDE_LANES; v++) tops = bk_wide_max(best[v], tops);
    double top = BK_LANE(tops, 0), row_of[8];
    for (int lane = 1; lane < BK_WIDE_LANES; lane++) top = bk_max(BK_LANE(tops, lane), top);
    uint32_t lanes = 0x80;
    for (int v = 0; v < 8 / BK_WIDE_LANES; v++) {
        lanes |= bk_wide_bits(best[v] == top) << v * BK_WIDE_LANES;
        for (int lane = 0; lane < BK_WIDE_LANES; lane++)
            row_of[v * BK_WIDE_LANES + lane] = BK_LANE(rows[v], lane);
    }
    return (uint32_t)row_of[bk_lowest_bit(lanes)] + bk_lowest_bit(lanes);
}

BK_INLINE bk_vec bk_point_from(bk_point_columns p, uint32_t k, bk_vec centre) {
    return bk_vec_sub(bk_vec_of(p.x[k], p.y[k], p.z[k]), centre);
}

/// From the hull's centre to its farthest point along a direction, in the world's axes.
BK_INLINE bk_vec bk_farthest_arm(bk_point_columns p, BK_GLOBAL const bk_posed_hull *hull,
                                 bk_vec direction) {
    const bk_vec up =
        bk_vec_of(bk_vec_dot(hull->axes[0], direction), bk_vec_dot(hull->axes[1], direction),
                  bk_vec_dot(hull->axes[2], direction));
    uint32_t best = hull->first;
    if (hull->count >= 8) best = bk_highest_of_many(p, best, hull->count, hull->centre, up);
    else
        for (uint32_t k = best + 1; k < hull->first + hull->count; k++)
            if (bk_vec_dot(up, bk_point_from(p, k, hull->centre)) >
                bk_vec_dot(up, bk_point_from(p, best, hull->centre)))
                best = k;
    return bk_along_axes(hull->axes, bk_point_from(p, best, hull->centre));
}

/// A point that is a mean of the newest support and `count` others, with no negative weight.
typedef struct {
    bk_vec nearest, others[2];
    double square;
    int count;
} bk_simplex;

BK_INLINE void bk_offer_simplex(bk_simplex *s, bk_vec x, int count, bk_vec b, bk_vec c) {
    if (!(bk_vec_dot(x, x) < s->square)) return;
    s->nearest = x;
    s->square = bk_vec_dot(x, x);
    s->others[0] = b;
    s->others[1] = c;
    s->count = count;
}

BK_INLINE void bk_offer_segment(bk_simplex *s, bk_vec a, bk_vec b) {
    const bk_vec side = bk_vec_sub(b, a);
    const double along = -bk_vec_dot(a, side), square = bk_vec_dot(side, side);
    if (along > 0 && along < square)
        bk_offer_simplex(s, bk_vec_step(a, side, along / square), 1, b, b);
}

BK_FUNCTION void bk_offer_triangle(bk_simplex *s, bk_vec a, bk_vec b, bk_vec c) {
    const bk_vec u = bk_vec_sub(b, a), v = bk_vec_sub(c, a), normal = bk_vec_cross(u, v);
    const double square = bk_vec_dot(normal, normal), at_b = bk_vec_dot(normal, bk_vec_cross(v, a)),
                 at_c = bk_vec_dot(normal, bk_vec_cross(a, u));
    if ((at_b > 0) & (at_c > 0) & (at_b + at_c < square)) {
        const bk_vec x = bk_vec_step(bk_vec_step(a, u, at_b / square), v, at_c / square);
        bk_offer_simplex(s, x, 2, b, c);
        return;
    }
    if (at_c <= 0) bk_offer_segment(s, a, b);
    if (at_b <= 0) bk_offer_segment(s, a, c);
}

/// The part of the hull of `a` and `count` older points that is nearest to the origin. It holds
/// `a`, which lies beyond the nearest point of the others.
BK_INLINE bk_simplex bk_nearest_simplex(bk_vec a, const bk_vec *old, int count) {
    bk_simplex s = {a, {a, a}, bk_vec_dot(a, a), 0};
    if (count == 1) bk_offer_segment(&s, a, old[0]);
    if (count == 2) bk_offer_triangle(&s, a, old[0], old[1]);
    if (count < 3) return s;
    const bk_vec u = bk_vec_sub(old[0], a), v = bk_vec_sub(old[1], a), w = bk_vec_sub(old[2], a);
    const bk_vec facing_u = bk_vec_cross(v, w);
    const double inverse = -1 / bk_vec_dot(u, facing_u), at_u = bk_vec_dot(a, facing_u) * inverse,
                 at_v = bk_vec_dot(a, bk_vec_cross(w, u)) * inverse,
                 at_w = bk_vec_dot(a, bk_vec_cross(u, v)) * inverse;
    if ((at_u >= 0) & (at_v >= 0) & (at_w >= 0) & (at_u + at_v + at_w <= 1)) {
        // The origin is inside. If rounding hides that, the search goes on from the point found.
        const bk_vec x = bk_vec_step(bk_vec_step(bk_vec_step(a, u, at_u), v, at_v), w, at_w);
        bk_offer_simplex(&s, x, 2, old[0], old[1]);
        return s;
    }
    if (!(at_u >= 0)) bk_offer_triangle(&s, a, old[1], old[2]);
    if (!(at_v >= 0)) bk_offer_triangle(&s, a, old[2], old[0]);
    if (!(at_w >= 0)) bk_offer_triangle(&s, a, old[0], old[1]);
    return s;
}

enum { BK_HULLS_APART, BK_HULLS_MEET, BK_HULLS_UNDECIDED };

BK_INLINE int bk_try_quick_gjk(bk_point_columns p, BK_GLOBAL const bk_posed_hull *a,
                               BK_GLOBAL const bk_posed_hull *b) {
    const bk_vec offset =
        bk_vec_add(bk_vec_sub(b->position, a->position), bk_vec_sub(b->arm, a->arm));
    const double reach = a->reach + b->reach + a->margin + b->margin;
    const double scale = bk_unit_scale(bk_vec_largest(offset) + reach);
    const double margin = (a->margin + b->margin) * scale;
    bk_vec nearest = bk_vec_scale(offset, scale), old[3];
    double square = bk_vec_dot(nearest, nearest);
    if (square > (reach * scale) * (reach * scale)) return BK_HULLS_APART;
    // The centres need not lie within the hulls, so they give only a direction.
    if (square <= margin * margin) {
        nearest = bk_vec_of(1, 0, 0);
        square = 1;
    }
    for (int round = 0, count = 0; round < BK_QUICK_GJK_ROUNDS; round++) {
        const bk_vec arms = bk_vec_sub(bk_farthest_arm(p, b, bk_vec_scale(nearest, -1)),
                                       bk_farthest_arm(p, a, nearest));
        const bk_vec fresh = bk_vec_scale(bk_vec_add(offset, arms), scale);
        const double height = bk_vec_dot(nearest, fresh);
        if ((height > 0) & (height * height > margin * margin * square)) return BK_HULLS_APART;
        const bk_simplex s = bk_nearest_simplex(fresh, old, count);
        if (s.square <= margin * margin) return BK_HULLS_MEET;
        if (round && !(s.square < square)) break;
        nearest = s.nearest;
        square = s.square;
        old[0] = fresh;
        old[1] = s.others[0];
        old[2] = s.others[1];
        count = s.count + 1;
    }
    return BK_HULLS_UNDECIDED;
}

BK_FUNCTION bool bk_are_hulls_within(BK_GLOBAL const bk_vec *points, BK_GLOBAL const bk_hull *hulls,
                                     bk_pair pair, double margin) {
    bk_hull_pair d;
    bk_open_hull_pair(points, hulls, pair, &d);
    bk_distance_bounds found;
    return !bk_find_distance(&d, &found) || found.lower / d.scale <= margin;
}

/// Item i is a pair of slots of the leaves, from `first_pair` on. One that meets appends its key.
#define BK_ARGS_meet_hulls(ARRAY, VALUE) \
    ARRAY(const bk_vec, points) \
    ARRAY(const double, columns) \
    ARRAY(const bk_hull, hulls) \
    ARRAY(const bk_posed_hull, posed) \
    ARRAY(const bk_pair, list) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, point_count) \
    VALUE(uint32_t, first_pair) \
    VALUE(uint32_t, shift)
BK_KERNEL(meet_hulls) {
    const bk_pair slots = a->list[a->first_pair + i];
    // The lesser shape goes first, so that no answer depends on the tree.
    const bool is_reversed = a->posed[slots.first].shape > a->posed[slots.second].shape;
    BK_GLOBAL const bk_posed_hull *first = a->posed + (is_reversed ? slots.second : slots.first),
                                  *second = a->posed + (is_reversed ? slots.first : slots.second);
    const bk_point_columns p = {a->columns, a->columns + a->point_count,
                                a->columns + 2 * (size_t)a->point_count};
    const bk_pair pair = {first->shape, second->shape};
    const int verdict = bk_try_quick_gjk(p, first, second);
    if (verdict == BK_HULLS_APART) return;
    if (verdict == BK_HULLS_MEET ||
        bk_are_hulls_within(a->points, a->hulls, pair, first->margin + second->margin))
        a->keys[bk_atomic_add(a->counters + BK_COUNTER_HITS, 1)] = bk_pair_key(pair, a->shift);
}

#endif
