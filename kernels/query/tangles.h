// Triangles that intersect. Sure signs settle nearly every pair, and meeting.h takes the rest.
#ifndef BK_KERNELS_QUERY_TANGLES_H
#define BK_KERNELS_QUERY_TANGLES_H

#include "../detect/ccd.h"
#include "meeting.h"

enum { BK_SURELY_APART, BK_SURELY_INTERSECT, BK_UNSURE };

/// A bit for each pair of a block fits a word.
#define BK_FACE_BLOCK 64u

BK_INLINE uint32_t bk_has_corner(BK_GLOBAL const uint32_t *corners, uint32_t vertex) {
    return (uint32_t)((corners[0] == vertex) | (corners[1] == vertex) | (corners[2] == vertex));
}

BK_INLINE void bk_load_triangles(BK_GLOBAL const bk_primitive *primitives,
                                 BK_GLOBAL const bk_path *paths, bk_pair pair,
                                 bk_two_triangles *two) {
    BK_GLOBAL const uint32_t *p = primitives[pair.first].corner,
                             *q = primitives[pair.second].corner;
    two->shared[0] = two->shared[1] = 0;
    for (int c = 0; c < 3; c++) {
        two->at[0][c] = paths[p[c]].start;
        two->at[1][c] = paths[q[c]].start;
        two->shared[0] |= bk_has_corner(q, p[c]) << c;
        two->shared[1] |= bk_has_corner(p, q[c]) << c;
    }
}

/// A bit for each corner of triangle t that is surely above the other's plane, and surely below.
BK_INLINE bk_pair bk_sure_sides(const bk_two_triangles *two, int t) {
    const bk_vec *x = two->at[1 - t];
    const bk_plane_estimate plane = bk_plane_through(x[0], x[1], x[2]);
    bk_pair sides = {0, 0};
    for (int c = 0; c < 3; c++) {
        const bk_estimate volume = bk_estimate_volume(plane, bk_vec_sub(two->at[t][c], x[0]));
        sides.first |= (uint32_t)(volume.value > volume.error) << c;
        sides.second |= (uint32_t)(volume.value < -volume.error) << c;
    }
    return sides;
}

/// For triangles that each have corners on both sides of the other's plane, and none unsure: they
/// cut intervals from the line where the planes meet (Guigue and Devillers, 2003).
BK_INLINE int bk_compare_intervals(const bk_two_triangles *two, const bk_pair *sides) {
    if (two->shared[0]) {
        // Both intervals begin at the shared vertex, and the next corners tell which way they run.
        const uint32_t first = sides[0].first >> bk_after((int)bk_lowest_bit(two->shared[0])),
                       second = sides[1].first >> bk_after((int)bk_lowest_bit(two->shared[1]));
        return (first ^ second) & 1 ? BK_SURELY_INTERSECT : BK_SURELY_APART;
    }
    // Each begins at the corner that is alone on its side, and is turned to have the other's above.
    bk_vec x[2][3];
    for (int t = 0; t < 2; t++) {
        const uint32_t above = sides[t].first, others = sides[1 - t].first;
        const int lone = (int)bk_lowest_bit(above & (above - 1) ? sides[t].second : above);
        const int is_turned = (others & (others - 1)) != 0;
        x[t][0] = two->at[t][lone];
        x[t][1 + is_turned] = two->at[t][bk_after(lone)];
        x[t][2 - is_turned] = two->at[t][bk_after(bk_after(lone))];
    }
    return bk_side_of_plane(x[0], x[0] + 1, x[1], x[1] + 1) <= 0 &&
                   bk_side_of_plane(x[0], x[0] + 2, x[1] + 2, x[1]) <= 0
               ? BK_SURELY_INTERSECT
               : BK_SURELY_APART;
}

/// Whether, seen along an axis, the line of an edge surely parts the triangles. A shared vertex may
/// lie on it only as an end of that edge.
BK_INLINE bool bk_is_parted_by_an_edge(const bk_two_triangles *two, int t) {
    const bk_vec *x = two->at[t];
    const bk_plane_estimate plane = bk_plane_through(x[0], x[1], x[2]);
    const bk_vec view = bk_unit_axis(bk_longest_axis(plane.normal));
    const int turn = bk_sign_if_sure(bk_estimate_volume(plane, view));
    for (int c = 0; c < 3 && turn; c++) {
        bool is_parted = !(two->shared[t] >> bk_after(bk_after(c)) & 1);
        for (int other = 0; other < 3 && is_parted; other++)
            is_parted =
                two->shared[1 - t] >> other & 1 ||
                bk_sign_if_sure(bk_estimate_volume(
                    bk_plane_through(x[c], x[bk_after(c)], two->at[1 - t][other]), view)) == -turn;
        if (is_parted) return true;
    }
    return false;
}

/// Whether the plane through the shared vertex, across the line between the centres, surely parts
/// them. Opposite triangles of a regular fan need this, since their edges are collinear.
BK_INLINE bool bk_is_parted_at_vertex(const bk_two_triangles *two) {
    const bk_vec origin = two->at[0][bk_lowest_bit(two->shared[0])];
    bk_vec across = {0, 0, 0};
    for (int c = 0; c < 3; c++)
        across = bk_vec_add(across, bk_vec_sub(two->at[0][c], two->at[1][c]));
    const bk_plane_estimate plane = {across, {fabs(across.x), fabs(across.y), fabs(across.z)}};
    for (int k = 0; k < 6; k++)
        if (!(two->shared[k / 3] >> k % 3 & 1) &&
            bk_sign_if_sure(bk_estimate_volume(plane, bk_vec_sub(two->at[k / 3][k % 3], origin))) !=
                (k < 3 ? 1 : -1))
            return false;
    return true;
}

BK_INLINE int bk_quick_verdict(const bk_two_triangles *two) {
    bk_pair sides[2];
    uint32_t settled = 7;
    for (int t = 0; t < 2; t++) {
        sides[t] = bk_sure_sides(two, t);
        if ((sides[t].first | two->shared[t]) == 7 || (sides[t].second | two->shared[t]) == 7)
            return BK_SURELY_APART;
        settled &= sides[t].first | sides[t].second | two->shared[t];
    }
    if (settled == 7) return bk_compare_intervals(two, sides);
    const uint32_t shared = two->shared[0];
    if (shared && !(shared & (shared - 1)) && bk_is_parted_at_vertex(two)) return BK_SURELY_APART;
    for (int t = 0; t < 2; t++)
        if (bk_is_parted_by_an_edge(two, t)) return BK_SURELY_APART;
    return BK_UNSURE;
}

BK_OUTLINED bool bk_intersect_exactly(const bk_two_triangles *two) {
    bk_common_part common;
    bk_find_common_part(two, &common);
    return common.is_beyond_shared;
}

/// bk_sure_sides in lanes: those in which each of the `corners` is surely on one and the same side
/// of the plane, or is `shared`.
BK_INLINE uint32_t bk_one_sided_lanes(const bk_wvec *plane, const bk_wvec *corners,
                                      const uint32_t *shared) {
    const bk_wvec u = bk_wvec_sub(plane[1], plane[0]), v = bk_wvec_sub(plane[2], plane[0]);
    const bk_wvec normal = bk_wvec_cross(u, v);
    // Six products of the largest components bound the permanent.
    const bk_wide rounding = bk_wvec_largest(u) * bk_wvec_largest(v) * (8 * BK_VOLUME_ROUNDING);
    uint32_t above = ~0u, below = ~0u;
    for (int c = 0; c < 3; c++) {
        const bk_wvec w = bk_wvec_sub(corners[c], plane[0]);
        const bk_wide volume = bk_wvec_dot(normal, w),
                      error = rounding * bk_wvec_largest(w) + BK_VOLUME_UNDERFLOW;
        above &= bk_wide_bits(volume > error) | shared[c];
        below &= bk_wide_bits(volume < -error) | shared[c];
    }
    return above | below;
}

/// A bit for each of the `count` pairs that neither triangle's plane settles.
BK_INLINE uint32_t bk_straddling_lanes(BK_GLOBAL const bk_primitive *primitives,
                                       BK_GLOBAL const bk_path *paths,
                                       BK_GLOBAL const bk_pair *pairs, uint32_t count) {
    BK_GLOBAL const uint32_t *corners[2][BK_WIDE_LANES];
    for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++) {
        const bk_pair pair = pairs[BK_MIN(lane, count - 1)];
        corners[0][lane] = primitives[pair.first].corner;
        corners[1][lane] = primitives[pair.second].corner;
    }
    bk_wvec x[2][3];
    bk_wide vertices[2][3];
    for (int t = 0; t < 2; t++)
        for (int c = 0; c < 3; c++) {
            bk_wide vertex = bk_wide_all(0);
            bk_wvec place = bk_wvec_of(vertex, vertex, vertex);
            for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++) {
                bk_set_lane(&place, lane, paths[corners[t][lane][c]].start);
                BK_LANE(vertex, lane) = corners[t][lane][c];
            }
            x[t][c] = place;
            vertices[t][c] = vertex;
        }
    uint32_t shared[2][3];
    for (int t = 0; t < 2; t++)
        for (int c = 0; c < 3; c++) {
            const bk_wide own = vertices[t][c], *others = vertices[1 - t];
            shared[t][c] =
                bk_wide_bits((own == others[0]) | (own == others[1]) | (own == others[2]));
        }
    return ~(bk_one_sided_lanes(x[1], x[0], shared[0]) |
             bk_one_sided_lanes(x[0], x[1], shared[1])) &
           ((1u << count) - 1);
}

/// Item i is a pair of faces. Its key is appended if they intersect at the start.
#define BK_ARGS_intersect_faces(ARRAY, VALUE) \
    ARRAY(const bk_pair, pairs) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_path, paths) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, shift)
BK_RANGE_KERNEL(intersect_faces) {
    // Blocks keep the branches of single pairs out of the loop over lanes.
    for (uint32_t first = begin; first < end; first += BK_FACE_BLOCK) {
        const uint32_t count = BK_MIN(end - first, BK_FACE_BLOCK);
        uint64_t open = 0, keys[BK_FACE_BLOCK];
        for (uint32_t k = 0; k < count; k += BK_WIDE_LANES)
            open |= (uint64_t)bk_straddling_lanes(a->primitives, a->paths, a->pairs + first + k,
                                                  BK_MIN(count - k, BK_WIDE_LANES))
                    << k;
        uint32_t found = 0;
        for (; open; open &= open - 1) {
            const bk_pair pair = a->pairs[first + bk_lowest_long_bit(open)];
            bk_two_triangles two;
            bk_load_triangles(a->primitives, a->paths, pair, &two);
            const int verdict = bk_quick_verdict(&two);
            keys[found] = bk_pair_key(pair, a->shift);
            found +=
                verdict == BK_UNSURE ? bk_intersect_exactly(&two) : verdict == BK_SURELY_INTERSECT;
        }
        const uint32_t at = found ? bk_atomic_add(a->counters + BK_COUNTER_HITS, found) : 0;
        for (uint32_t k = 0; k < found; k++) a->keys[at + k] = keys[k];
    }
}

/// Item i is the key of two faces that intersect.
#define BK_ARGS_describe_meetings(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_meeting, meetings) \
    VALUE(uint32_t, shift)
BK_KERNEL(describe_meetings) {
    bk_two_triangles two;
    bk_load_triangles(a->primitives, a->paths, bk_pair_of_key(a->keys[i], a->shift), &two);
    a->meetings[i] = bk_meeting_of(&two);
}

#endif
