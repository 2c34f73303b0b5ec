// Pairs that start within their thickness. Such a pair may end no closer than it starts. That rule
// alone would stop a sheet that slides low over a floor at the next triangle, which starts further
// off. So each vertex notes the plane of its nearest contact, and may slide along that.
#ifndef BK_KERNELS_TRUNCATE_SLIDES_H
#define BK_KERNELS_TRUNCATE_SLIDES_H

#include "../detect/ccd.h"
#include "../math/closest.h"

/// The nearest pair of a free vertex that starts within the thickness. Zeroed if it has none.
typedef struct {
    bk_vec normal;
    double gap;
} bk_contact_plane;

/// A vertex's best pair so far: the rank, and the complement of its place among the sorted hits.
typedef struct {
    uint32_t rank, place;
} bk_plane_choice;

/// What rounding may take from a gap, as a share of the pair's largest coordinate.
#define BK_DOUBLE_SLACK 0x1p-40
#define BK_FLOAT_SLACK 0x1p-22
/// Far from the origin that could be all of the gap, so it gets at most this share.
#define BK_MOST_SLACK 0x1p-6

BK_INLINE double bk_rounding_of(const bk_vec *start, const bk_vec *end, bool is_float) {
    double size = 0;
    for (int c = 0; c < 4; c++)
        size = bk_max(size, bk_max(bk_vec_largest(start[c]), bk_vec_largest(end[c])));
    return size * (is_float ? BK_FLOAT_SLACK : BK_DOUBLE_SLACK);
}

BK_INLINE bool bk_keeps_gap(double gap, double due, double rounding) {
    return gap >= due - bk_min(rounding, due * BK_MOST_SLACK);
}

/// The width of the slab across `normal` that lies between a pair's two sides, if it is positive.
BK_INLINE double bk_gap_along(const bk_vec *x, bool edges, bk_vec normal) {
    bk_vec corners[4];
    bk_corners_of(x, edges, corners);
    double least = bk_vec_dot(normal, corners[0]);
    for (int c = 1; c < 4; c++) least = bk_min(least, bk_vec_dot(normal, corners[c]));
    return least;
}

/// Whether a pair starts at least as far apart across a contact's plane as the contact does, and
/// comes no closer across it.
BK_FUNCTION bool bk_slides_along(bk_contact_plane plane, const bk_vec *start, const bk_vec *end,
                                 bool edges, double thickness, double rounding) {
    if (!(plane.gap > 0)) return false;
    const bool is_behind = bk_gap_along(start, edges, plane.normal) < 0;
    const bk_vec normal = bk_vec_scale(plane.normal, is_behind ? -1 : 1);
    const double before = bk_gap_along(start, edges, normal);
    return bk_keeps_gap(before, plane.gap, rounding) &&
           bk_keeps_gap(bk_gap_along(end, edges, normal), bk_min(before, thickness), rounding);
}

BK_INLINE double bk_start_gap(BK_GLOBAL const bk_path *paths, BK_GLOBAL const bk_hit *hit) {
    bk_vec start[4], end[4];
    bk_load_paths(paths, hit->vertices, start, end);
    return bk_gap_along(start, bk_is_between_edges(hit), hit->impact.normal);
}

/// Above zero. A vertex's own face is best, since that normal is the one of what lies under it.
/// Next comes a pair that is closest within both its sides, and then the least gap.
BK_INLINE uint32_t bk_rank_of_contact(bool is_own, bool is_inside, double share_of_thickness) {
    const uint32_t far = (uint32_t)(bk_max(bk_min(share_of_thickness, 2), 0) * 0x1p28);
    return (is_own ? 1u << 31 : 0) | (is_inside ? 1u << 30 : 0) | ((1u << 30) - 1 - far);
}

/// Item i is a place among the sorted hits. The first launch finds the best rank of each free
/// vertex that has no plane yet. The second `breaks_ties` by the place.
#define BK_ARGS_rank_contacts(ARRAY, VALUE) \
    BK_SURFACE_ARGS(ARRAY, VALUE) ARRAY(const bk_hit, hits) \
    ARRAY(const uint32_t, order) \
    ARRAY(const bk_path, paths) \
    ARRAY(const uint32_t, states) \
    ARRAY(const bk_contact_plane, planes) \
    ARRAY(bk_plane_choice, choices) \
    VALUE(uint32_t, breaks_ties)
BK_KERNEL(rank_contacts) {
    BK_GLOBAL const bk_hit *hit = a->hits + a->order[i];
    if (hit->time > 0) return;
    const bool edges = bk_is_between_edges(hit);
    const double thickness = BK_THICKNESS_OF(a, hit->vertices, edges),
                 gap = bk_start_gap(a->paths, hit);
    if (!(thickness > 0 && gap > 0)) return;
    double weights[4];
    bk_weights_of(hit->impact, edges, weights);
    const bool is_inside = weights[0] != 0 && weights[1] != 0 && weights[2] != 0 && weights[3] != 0;
    for (int c = 0; c < 4; c++) {
        const uint32_t v = hit->vertices.index[c];
        if (!(a->states[v] & BK_IS_FREE) || a->planes[v].gap > 0) continue;
        const uint32_t rank = bk_rank_of_contact(c == 0 && !edges, is_inside, gap / thickness);
        if (!a->breaks_ties) bk_atomic_max(&a->choices[v].rank, rank);
        else if (a->choices[v].rank == rank) bk_atomic_max(&a->choices[v].place, ~i);
    }
}

/// Item i is a vertex.
#define BK_ARGS_take_planes(ARRAY, VALUE) \
    ARRAY(const bk_hit, hits) \
    ARRAY(const uint32_t, order) \
    ARRAY(const bk_path, paths) \
    ARRAY(const bk_plane_choice, choices) \
    ARRAY(bk_contact_plane, planes)
BK_KERNEL(take_planes) {
    if (a->choices[i].rank == 0 || a->planes[i].gap > 0) return;
    BK_GLOBAL const bk_hit *hit = a->hits + a->order[~a->choices[i].place];
    const bk_contact_plane plane = {hit->impact.normal, bk_start_gap(a->paths, hit)};
    a->planes[i] = plane;
}

#endif
