// Where layers lie flat on each other, their edges cross four times as often as they have vertices,
// and the vertices' own contacts bear the same load. This finds the crossings that can wait.
#ifndef BK_KERNELS_RESPOND_SUPPORTS_H
#define BK_KERNELS_RESPOND_SUPPORTS_H

#include "../detect/ccd.h"
#include "one_ring.h"

/// A vertex has a word for each signed axis, which says how closely it lies on a face on that side.
#define BK_SIDES 6

/// Gaps are in these parts of a thickness, and may differ by the slack and still count as level.
#define BK_GAP_PARTS 4096
#define BK_GAP_SLACK 32u

BK_INLINE size_t bk_support_index(uint32_t vertex, bk_vec normal) {
    const double largest = bk_vec_largest(normal);
    const int axis = fabs(normal.x) == largest ? 0 : fabs(normal.y) == largest ? 1 : 2;
    const double along = axis == 0 ? normal.x : axis == 1 ? normal.y : normal.z;
    return (size_t)vertex * BK_SIDES + 2 * axis + (along < 0 ? 1 : 0);
}

/// Positive, and the larger the closer the pair starts.
BK_INLINE uint32_t bk_closeness(BK_GLOBAL const bk_hit *hit, const bk_vec *start,
                                double thickness) {
    double weights[4], gap = 0;
    bk_weights_of(hit->impact, bk_is_between_edges(hit), weights);
    for (int c = 1; c < 4; c++)
        gap += weights[c] * bk_vec_dot(hit->impact.normal, bk_vec_sub(start[c], start[0]));
    return (uint32_t)((3 - bk_max(bk_min(gap / thickness, 2), 0)) * BK_GAP_PARTS);
}

/// Item i is a pair that is close at the start. Only a vertex on a face counts.
#define BK_ARGS_mark_supports(ARRAY, VALUE) \
    ARRAY(const bk_hit, hits) \
    ARRAY(const bk_path, paths) \
    ARRAY(uint32_t, supports)
BK_KERNEL(mark_supports) {
    BK_GLOBAL const bk_hit *hit = a->hits + i;
    if (bk_is_between_edges(hit)) return;
    bk_vec start[4], end[4];
    bk_load_paths(a->paths, hit->vertices, start, end);
    if (!bk_is_squarely_facing(start, false, hit->impact.normal)) return;
    bk_atomic_max(a->supports + bk_support_index(hit->vertices.index[0], hit->impact.normal),
                  bk_closeness(hit, start, bk_pair_thickness(a->paths, hit->vertices, false)));
}

/// Whether each end of two close edges starts as close to a face, on the same side.
BK_INLINE bool bk_is_supported(BK_GLOBAL const bk_hit *hit, const bk_vec *start, double thickness,
                               BK_GLOBAL const uint32_t *supports) {
    const uint32_t closeness = bk_closeness(hit, start, thickness);
    for (int c = 0; c < 4; c++) {
        const bk_vec normal = bk_vec_scale(hit->impact.normal, c < 2 ? 1 : -1);
        if (supports[bk_support_index(hit->vertices.index[c], normal)] + BK_GAP_SLACK < closeness)
            return false;
    }
    return true;
}

#endif
