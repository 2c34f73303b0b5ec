// The closest points of two triangles, either of which may be a rod or a loose point.
#ifndef BK_KERNELS_QUERY_POSED_TRIANGLES_H
#define BK_KERNELS_QUERY_POSED_TRIANGLES_H

#include "../../math/closest.h"
#include "../nearest/separation.h"
#include "../tangles.h"

typedef struct {
    double distance;
    bk_vec points[2];
    bk_vec normal;   ///< From the second to the first; zero if they are too close to tell.
    bool is_on_face; ///< A corner lies over the inside of a face, and has its normal.
} bk_approach;

BK_INLINE bk_approach bk_no_approach(void) {
    const bk_approach nothing = {INFINITY, {{0, 0, 0}, {0, 0, 0}}, {0, 0, 0}, false};
    return nothing;
}

/// A rod and a loose point repeat their last corner.
typedef struct {
    bk_two_triangles two;
    uint32_t corners[2];
} bk_two_primitives;

BK_INLINE void bk_load_two_primitives(BK_GLOBAL const bk_primitive *primitives,
                                      BK_GLOBAL const bk_vec *rest, bk_pair pair,
                                      bk_two_primitives *both) {
    for (int side = 0; side < 2; side++) {
        const bk_primitive own = primitives[side ? pair.second : pair.first];
        both->corners[side] = own.face != BK_NONE ? 3 : own.corner[0] != own.corner[1] ? 2 : 1;
        both->two.shared[side] = 0;
        for (int c = 0; c < 3; c++) both->two.at[side][c] = rest[own.corner[c]];
    }
}

/// By how much the corners `first` lie beyond all of `second`, along a unit `normal`.
BK_INLINE double bk_clearance_along(const bk_vec *first, const bk_vec *second, bk_vec normal) {
    double least = INFINITY, most = -INFINITY;
    for (int c = 0; c < 3; c++) {
        least = bk_min(least, bk_vec_dot(normal, first[c]));
        most = bk_max(most, bk_vec_dot(normal, second[c]));
    }
    return least - most;
}

BK_INLINE double bk_clearance_of(const bk_two_primitives *both, bk_vec normal) {
    return bk_clearance_along(both->two.at[0], both->two.at[1], normal);
}

/// Whether the plane of one has the other beyond `limit`, which is far quicker than their distance.
BK_INLINE bool bk_is_off_a_plane(const bk_two_primitives *both, double limit) {
    for (int side = 0; side < 2; side++) {
        const bk_vec *x = both->two.at[side], *other = both->two.at[1 - side];
        const bk_vec normal =
            bk_unit_or_zero(bk_vec_cross(bk_vec_sub(x[1], x[0]), bk_vec_sub(x[2], x[0])));
        if (bk_max(bk_clearance_along(x, other, normal), bk_clearance_along(other, x, normal)) >
            limit)
            return true;
    }
    return false;
}

/// The four points of the k-th pair of edges, or of the k-th corner with the other's face. Returns
/// the side that comes first in them.
BK_INLINE int bk_feature_pair(const bk_two_primitives *both, bool edges, uint32_t k, bk_vec *x) {
    const int side = !edges && k >= both->corners[0];
    const bk_vec *p = both->two.at[side], *q = both->two.at[1 - side];
    if (edges) {
        const int i = (int)(both->corners[1] == 3 ? k / 3 : k),
                  j = both->corners[1] == 3 ? (int)(k % 3) : 0;
        x[0] = p[i];
        x[1] = p[bk_after(i)];
        x[2] = q[j];
        x[3] = q[bk_after(j)];
    } else {
        x[0] = p[side ? k - both->corners[0] : k];
        for (int c = 0; c < 3; c++) x[1 + c] = q[c];
    }
    return side;
}

/// Improves `best` with the first `count` pairs of features of one kind.
BK_INLINE void bk_try_features(const bk_two_primitives *both, bool edges, uint32_t count,
                               bk_approach *best) {
    uint32_t winner = BK_NONE;
    bk_impact impact = {{0, 0, 0}, 0, 0};
    bk_vec x[4];
    for (uint32_t first = 0; first < count; first += BK_WIDE_LANES) {
        bk_still_pairs pairs;
        for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++) {
            bk_feature_pair(both, edges, BK_MIN(first + lane, count - 1), x);
            const bk_padded padded[4] = {bk_pad(x[0]), bk_pad(x[1]), bk_pad(x[2]), bk_pad(x[3])};
            bk_set_still_pair(&pairs, lane, padded, edges);
        }
        bk_feet feet;
        bk_find_feet(&pairs, edges, &feet);
        for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++) {
            if (!(BK_LANE(feet.distance, lane) < best->distance)) continue;
            best->distance = bk_closest_in_lane(&feet, lane, &impact);
            winner = first + lane;
        }
    }
    if (winner == BK_NONE) return;
    const int side = bk_feature_pair(both, edges, winner, x);
    bk_vec ends[2];
    bk_closest_ends(x, edges, impact, ends);
    best->points[0] = ends[side];
    best->points[1] = ends[1 - side];
    best->normal = bk_vec_scale(impact.normal, side ? -1 : 1);
    best->is_on_face =
        !edges && bk_min(impact.s, impact.r) > 0 && impact.s + impact.r < 1 - 0x1p-40;
}

/// For two that do not pass through each other.
BK_FUNCTION bk_approach bk_approach_of(const bk_two_primitives *both) {
    bk_approach best = bk_no_approach();
    const uint32_t p = both->corners[0], q = both->corners[1];
    bk_try_features(both, false, p == 1 ? 1 : p + q, &best);
    bk_try_features(both, true, p * (p - 1) * q * (q - 1) / 4, &best);
    return best;
}

/// For any two. The distance is 0 where they cross or are within `rounding`. The points of two that
/// cross are right only if it `needs_points`.
BK_INLINE bk_approach bk_measure_primitives(const bk_two_primitives *both, double rounding,
                                            bool needs_points) {
    bk_approach found = bk_approach_of(both);
    if (found.distance <= rounding) found.distance = 0;
    if (found.distance == 0 || bk_clearance_of(both, found.normal) > rounding) return found;
    const int verdict = bk_quick_verdict(&both->two);
    if (verdict == BK_UNSURE ? !bk_intersect_exactly(&both->two) : verdict == BK_SURELY_APART)
        return found;
    found.distance = 0;
    if (needs_points) found.points[0] = found.points[1] = bk_meeting_of(&both->two).ends[0];
    return found;
}

#endif
