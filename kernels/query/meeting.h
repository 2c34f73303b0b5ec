// What two triangles have in common, exactly, whatever their shapes. It is a convex set, and each
// of its corners is a corner of one in the other, a crossing of two edges, or an edge through a
// face. They intersect if one of those lies beyond the vertex or edge that they share.
#ifndef BK_KERNELS_QUERY_MEETING_H
#define BK_KERNELS_QUERY_MEETING_H

#include "orientation.h"

typedef struct {
    bk_vec at[2][3];
    uint32_t shared[2]; ///< A bit for each corner whose vertex the other triangle has too.
} bk_two_triangles;

/// As bk_intersection_kind.
enum { BK_MEETING_CROSSES, BK_MEETING_TOUCHES, BK_MEETING_OVERLAPS };

/// What makes a corner of the common part. Below these, 3 t + c is the edge from corner c of
/// triangle t, through the other's face.
enum { BK_AT_SHARED_VERTEX = 6, BK_AT_BORDERS = 7 };

typedef struct {
    bk_vec ends[2]; ///< Of the common part's longest extent.
    uint32_t causes[2], kind, unused;
} bk_meeting;

/// Six corners, nine pairs of edges, and six edges through a face.
#define BK_MOST_COMMON_POINTS 21

typedef struct {
    bk_vec points[BK_MOST_COMMON_POINTS];
    uint32_t causes[BK_MOST_COMMON_POINTS], count;
    bool is_beyond_shared;
    bool has_area[2];
    bk_vec views[2];
    int sides[2][3]; ///< Of each corner, from the other's plane.
} bk_common_part;

BK_INLINE int bk_after(int corner) {
    return corner == 2 ? 0 : corner + 1;
}

BK_INLINE bool bk_is_between(double x, double a, double b) {
    return bk_min(a, b) <= x && x <= bk_max(a, b);
}

BK_OUTLINED bool bk_is_on_segment(const bk_vec *x, const bk_vec *p, const bk_vec *q) {
    bk_vec view;
    return bk_is_between(x->x, p->x, q->x) && bk_is_between(x->y, p->y, q->y) &&
           bk_is_between(x->z, p->z, q->z) && !bk_find_view(p, q, x, &view);
}

/// For a point in the triangle's plane, or any point if it has no area.
BK_INLINE bool bk_is_in_triangle(const bk_vec *x, const bk_vec *corners, bool has_area,
                                 const bk_vec *view) {
    for (int c = 0; c < 3; c++) {
        const bk_vec *p = corners + c, *q = corners + bk_after(c);
        if (has_area ? bk_sense_of_turn(p, q, x, view) < 0 : bk_is_on_segment(x, p, q))
            return !has_area;
    }
    return has_area;
}

BK_INLINE bool bk_precedes(bk_vec a, bk_vec b) {
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

/// Orders an edge by its places, so that every pair computes the same bytes for a point on it.
BK_INLINE void bk_load_edge(const bk_vec *corners, int c, bk_vec *ends) {
    const int is_turned = bk_precedes(corners[bk_after(c)], corners[c]);
    ends[is_turned] = corners[c];
    ends[1 - is_turned] = corners[bk_after(c)];
}

BK_INLINE void bk_add_common_point(bk_common_part *common, bk_vec point, uint32_t cause,
                                   bool is_beyond_shared) {
    // Adding zero gives -0 the bytes of 0.
    common->points[common->count] = bk_vec_add(point, bk_vec_of(0, 0, 0));
    common->causes[common->count++] = cause;
    common->is_beyond_shared |= is_beyond_shared;
}

BK_INLINE void bk_add_common_corners(const bk_two_triangles *two, bk_common_part *common) {
    const uint32_t shared = two->shared[0];
    const bk_vec *first = two->at[0] + (shared & 1 ? 0 : shared & 2 ? 1 : 2), *last = first;
    for (int c = 0; c < 3; c++)
        if (shared >> c & 1 && bk_differ(two->at[0][c], *first)) last = two->at[0] + c;
    for (int k = 0; k < 6; k++) {
        const int t = k / 3, c = k % 3;
        const bk_vec *x = two->at[t] + c;
        if (two->shared[t] >> c & 1) bk_add_common_point(common, *x, BK_AT_SHARED_VERTEX, false);
        else if (common->sides[t][c] == 0 &&
                 bk_is_in_triangle(x, two->at[1 - t], common->has_area[1 - t],
                                   common->views + 1 - t))
            bk_add_common_point(common, *x, BK_AT_BORDERS,
                                !shared || !bk_is_on_segment(x, first, last));
    }
}

/// For two coplanar edges: their crossing, if it is one point inside both.
BK_INLINE void bk_add_edge_crossing(const bk_two_triangles *two, int i, int j,
                                    bk_common_part *common) {
    bk_vec edges[2][2], view;
    bk_load_edge(two->at[0], i, edges[0]);
    bk_load_edge(two->at[1], j, edges[1]);
    const int is_turned = bk_precedes(edges[1][0], edges[0][0]);
    const bk_vec *e = edges[is_turned], *f = edges[1 - is_turned];
    if (!bk_find_view(e, e + 1, f, &view) || bk_sense_of_turn(e, e + 1, f + 1, &view) >= 0 ||
        bk_sense_of_turn(f, f + 1, e, &view) * bk_sense_of_turn(f, f + 1, e + 1, &view) >= 0)
        return;
    // The long edges of two triangles without area may cross at the very vertex that they share.
    bool is_shared = false;
    for (int c = 0; c < 3; c++)
        is_shared |= two->shared[0] >> c & 1 && bk_is_on_segment(two->at[0] + c, e, e + 1) &&
                     bk_is_on_segment(two->at[0] + c, f, f + 1);
    if (!is_shared)
        bk_add_common_point(common, bk_crossing_between(e, e + 1, f, f + 1, &view, true),
                            BK_AT_BORDERS, true);
}

BK_OUTLINED void bk_find_common_part(const bk_two_triangles *two, bk_common_part *common) {
    common->count = 0;
    common->is_beyond_shared = false;
    for (int t = 0; t < 2; t++) {
        const bk_vec *x = two->at[t];
        common->has_area[t] = bk_find_view(x, x + 1, x + 2, common->views + t);
        for (int c = 0; c < 3; c++)
            common->sides[1 - t][c] =
                common->has_area[t] ? bk_side_of_plane(x, x + 1, x + 2, two->at[1 - t] + c) : 0;
    }
    bk_add_common_corners(two, common);

    // An edge passes through a face if its ends lie on opposite sides, and it passes all three of
    // the face's edges in the same sense.
    int senses[6] = {0, 0, 0, 0, 0, 0};
    for (int k = 0; k < 9; k++) {
        const int i = k / 3, j = k % 3;
        const int sense = bk_side_of_plane(two->at[0] + i, two->at[0] + bk_after(i), two->at[1] + j,
                                           two->at[1] + bk_after(j));
        senses[i] += sense;
        senses[3 + j] += sense;
        if (sense == 0) bk_add_edge_crossing(two, i, j, common);
    }
    for (int k = 0; k < 6; k++) {
        const int t = k / 3, c = k % 3;
        if (common->sides[t][c] * common->sides[t][bk_after(c)] >= 0 || senses[k] * senses[k] < 9)
            continue;
        bk_vec e[2];
        bk_load_edge(two->at[t], c, e);
        const bk_vec *x = two->at[1 - t];
        bk_add_common_point(common, bk_crossing_between(e, e + 1, x, x + 1, x + 2, false),
                            (uint32_t)k, true);
    }
}

/// Coplanar triangles overlap in an area unless the line of some edge has them on its two sides.
BK_INLINE bool bk_have_common_area(const bk_two_triangles *two, const bk_common_part *common) {
    for (int k = 0; k < 6; k++) {
        const int t = k / 3, c = k % 3;
        bool has_inner_corner = false;
        for (int other = 0; other < 3; other++)
            has_inner_corner |= bk_sense_of_turn(two->at[t] + c, two->at[t] + bk_after(c),
                                                 two->at[1 - t] + other, common->views + t) > 0;
        if (!has_inner_corner) return false;
    }
    return true;
}

BK_INLINE bool bk_straddles(const int *sides) {
    return sides[0] * sides[1] < 0 || sides[1] * sides[2] < 0 || sides[2] * sides[0] < 0;
}

/// For triangles that intersect.
BK_INLINE bk_meeting bk_meeting_of(const bk_two_triangles *two) {
    bk_common_part common;
    bk_find_common_part(two, &common);
    uint32_t from = 0, to = 0;
    double longest = -1;
    for (uint32_t i = 0; i < common.count; i++)
        for (uint32_t j = i + 1; j < common.count; j++) {
            const double length = bk_vec_largest(bk_vec_sub(common.points[i], common.points[j]));
            if (length <= longest) continue;
            longest = length;
            from = i;
            to = j;
        }
    bk_meeting meeting = {{common.points[from], common.points[to]},
                          {common.causes[from], common.causes[to]},
                          BK_MEETING_TOUCHES,
                          0};
    const int *sides = common.sides[0];
    if (bk_straddles(sides) && bk_straddles(common.sides[1]) && common.count > 1)
        meeting.kind = BK_MEETING_CROSSES;
    else if (common.has_area[0] && common.has_area[1] && !sides[0] && !sides[1] && !sides[2] &&
             bk_have_common_area(two, &common))
        meeting.kind = BK_MEETING_OVERLAPS;
    return meeting;
}

#endif
