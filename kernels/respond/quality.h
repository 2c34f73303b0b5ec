// What a result says about itself: how far it is from the wanted step, and the path that leads to
// it.
#ifndef BK_KERNELS_RESPOND_QUALITY_H
#define BK_KERNELS_RESPOND_QUALITY_H

#include "legs.h"

typedef struct {
    double correction, stretch, gap;
} bk_extremes;

BK_INLINE bk_extremes bk_join_extremes(bk_extremes a, bk_extremes b) {
    const bk_extremes worst = {bk_max(a.correction, b.correction), bk_max(a.stretch, b.stretch),
                               bk_min(a.gap, b.gap)};
    return worst;
}

/// Item i is a run of `span` vertices and of as many edges. It also keeps the ends, for the next
/// step.
#define BK_ARGS_measure_quality(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(const bk_path, wanted) \
    ARRAY(const uint32_t, states) \
    ARRAY(const uint32_t, gaps) \
    ARRAY(const uint32_t, leaders) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(bk_extremes, qualities) \
    ARRAY(bk_vec, last_ends) \
    VALUE(double, scale) \
    VALUE(uint32_t, span) \
    VALUE(uint32_t, vertex_count) \
    VALUE(uint32_t, first_edge) \
    VALUE(uint32_t, edge_count) \
    VALUE(uint32_t, has_leaders)
typedef struct {
    bk_extremes qualities[BK_MOST_MEMBERS];
} bk_measure_quality_shared;
BK_DECLARE_ARGS(measure_quality)
BK_TEAM_KERNEL(measure_quality, 256) {
    bk_extremes worst = {0, 0, 1};
    BK_FOR_TEAM (k, a->span) {
        const uint32_t index = i * a->span + k;
        bk_extremes own = {0, 0, 1};
        if (index < a->vertex_count) {
            const uint32_t from = bk_source_of(a->leaders, a->has_leaders, a->states[index], index);
            own.correction = sqrt(bk_scaled_square(
                                 bk_vec_sub(a->paths[from].end, a->wanted[index].end), a->scale)) /
                             a->scale;
            a->last_ends[index] = a->paths[from].end;
            own.gap = bk_share_of_word(a->gaps[index]);
        }
        if (index < a->edge_count) {
            BK_GLOBAL const uint32_t *ends = a->primitives[a->first_edge + index].corner;
            own.stretch =
                bk_stretch_of(a->wanted, ends[0], ends[1],
                              bk_vec_sub(a->paths[ends[1]].end, a->paths[ends[0]].end), a->scale);
        }
        worst = bk_join_extremes(worst, own);
    }
    s->qualities[bk_member()] = worst;
    BK_TEAM_FOLD(s->qualities, bk_join_extremes)
    if (bk_member() == 0) a->qualities[i] = bk_join_extremes(worst, s->qualities[0]);
}

/// Writes the caller's start as the path's first pose, and the present ends as pose number `pose`.
#define BK_ARGS_record_pose(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(const bk_path, wanted) \
    ARRAY(const uint32_t, states) \
    ARRAY(const uint32_t, leaders) \
    ARRAY(bk_vec, poses) \
    VALUE(uint32_t, pose) \
    VALUE(uint32_t, vertex_count) \
    VALUE(uint32_t, has_leaders)
BK_KERNEL(record_pose) {
    a->poses[i] = a->wanted[i].start;
    a->poses[(size_t)a->pose * a->vertex_count + i] =
        a->paths[bk_source_of(a->leaders, a->has_leaders, a->states[i], i)].end;
}

#endif
