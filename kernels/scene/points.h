// Positions in device buffers, as the caller has them: into the paths, and out again.
#ifndef BK_KERNELS_SCENE_POINTS_H
#define BK_KERNELS_SCENE_POINTS_H

#include "../base/team.h"
#include "types.h"

/// Where points lie in a buffer, in words of four bytes.
typedef struct {
    uint64_t offset, stride;
    uint32_t is_float, unused;
} bk_layout;

typedef struct {
    bk_vec low, high;
} bk_bounds;

/// Of a run of paths.
typedef struct {
    bk_bounds bounds;
    double sum; ///< Of all coordinates: NaN if any is, which comparisons would let pass.
} bk_summary;

BK_INLINE bk_summary bk_empty_summary(void) {
    const bk_summary empty = {{{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}},
                              0};
    return empty;
}

BK_INLINE bk_summary bk_join_summaries(bk_summary a, bk_summary b) {
    const bk_bounds p = a.bounds, q = b.bounds;
    const bk_summary both = {
        {{bk_min(p.low.x, q.low.x), bk_min(p.low.y, q.low.y), bk_min(p.low.z, q.low.z)},
         {bk_max(p.high.x, q.high.x), bk_max(p.high.y, q.high.y), bk_max(p.high.z, q.high.z)}},
        a.sum + b.sum};
    return both;
}

BK_INLINE bk_summary bk_summary_of(bk_path path) {
    const bk_summary start = {{path.start, path.start}, path.start.x + path.start.y + path.start.z};
    const bk_summary end = {{path.end, path.end}, path.end.x + path.end.y + path.end.z};
    return bk_join_summaries(start, end);
}

// A device may flush a denormal float as it converts it, so those go by their bits.
#define BK_SIGN_BIT 0x80000000u
#define BK_LEAST_NORMAL_BITS 0x00800000u

BK_INLINE double bk_read_scalar(BK_GLOBAL const uint32_t *words, bool is_float) {
    if (!is_float) {
        union {
            uint32_t words[2];
            double value;
        } wide = {{words[0], words[1]}};
        return wide.value;
    }
    const union {
        uint32_t word;
        float value;
    } narrow = {words[0]};
    const uint32_t size = words[0] & ~BK_SIGN_BIT;
    if (size >= BK_LEAST_NORMAL_BITS) return narrow.value;
    return size * (size == words[0] ? 0x1p-149 : -0x1p-149);
}

BK_INLINE void bk_write_scalar(BK_GLOBAL uint32_t *words, bool is_float, double value) {
    if (!is_float) {
        const union {
            double value;
            uint32_t words[2];
        } wide = {value};
        words[0] = wide.words[0];
        words[1] = wide.words[1];
    } else if (fabs(value) < 0x1p-126) {
        words[0] = (uint32_t)(bk_double_bits(value) >> 63) * BK_SIGN_BIT |
                   (uint32_t)bk_double_bits(fabs(value) * 0x1p149 + 0x1p52);
    } else {
        const union {
            float value;
            uint32_t word;
        } narrow = {(float)value};
        words[0] = narrow.word;
    }
}

BK_INLINE bk_vec bk_read_point(BK_GLOBAL const uint32_t *words, bk_layout layout, uint32_t i) {
    words += layout.offset + layout.stride * i;
    const size_t width = layout.is_float ? 1 : 2;
    return bk_vec_of(bk_read_scalar(words, layout.is_float),
                     bk_read_scalar(words + width, layout.is_float),
                     bk_read_scalar(words + 2 * width, layout.is_float));
}

BK_INLINE void bk_write_point(BK_GLOBAL uint32_t *words, bk_layout layout, uint32_t i,
                              bk_vec point) {
    words += layout.offset + layout.stride * i;
    const size_t width = layout.is_float ? 1 : 2;
    bk_write_scalar(words, layout.is_float, point.x);
    bk_write_scalar(words + width, layout.is_float, point.y);
    bk_write_scalar(words + 2 * width, layout.is_float, point.z);
}

/// `thicknesses` and `frictions` are read only if the scene has them.
#define BK_ARGS_pack_paths(ARRAY, VALUE) \
    ARRAY(const uint32_t, start) \
    ARRAY(const uint32_t, end) \
    ARRAY(const double, thicknesses) \
    ARRAY(const double, frictions) \
    ARRAY(bk_path, paths) \
    VALUE(bk_layout, start_layout) \
    VALUE(bk_layout, end_layout) \
    VALUE(double, thickness) \
    VALUE(double, friction) \
    VALUE(uint32_t, has_thicknesses) \
    VALUE(uint32_t, has_frictions)
BK_KERNEL(pack_paths) {
    const bk_path path = {bk_read_point(a->start, a->start_layout, i),
                          bk_read_point(a->end, a->end_layout, i),
                          bk_max(a->has_thicknesses ? a->thicknesses[i] : 0, a->thickness),
                          bk_max(a->has_frictions ? a->frictions[i] : 0, a->friction)};
    a->paths[i] = path;
}

/// Item i is a run of `span` paths.
#define BK_ARGS_summarise_paths(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_summary, summaries) \
    VALUE(uint32_t, path_count) \
    VALUE(uint32_t, span)
typedef struct {
    bk_summary summaries[BK_MOST_MEMBERS];
} bk_summarise_paths_shared;
BK_DECLARE_ARGS(summarise_paths)
BK_TEAM_KERNEL(summarise_paths, 256) {
    const uint32_t begin = i * a->span;
    bk_summary summary = bk_empty_summary();
    BK_FOR_TEAM (k, BK_MIN(a->path_count - begin, a->span))
        summary = bk_join_summaries(summary, bk_summary_of(a->paths[begin + k]));
    s->summaries[bk_member()] = summary;
    BK_TEAM_FOLD(s->summaries, bk_join_summaries)
    if (bk_member() == 0) a->summaries[i] = s->summaries[0];
}

BK_INLINE bool bk_differ(bk_vec a, bk_vec b) {
    return a.x != b.x || a.y != b.y || a.z != b.z;
}

/// Counts the free vertices whose paths part from their leaders'. Notes the complement of the first
/// of those, and of the first such prescribed vertex.
#define BK_ARGS_check_welds(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(const uint32_t, leaders) \
    ARRAY(const uint32_t, states) \
    ARRAY(uint32_t, counters)
enum { BK_COUNTER_PARTING, BK_COUNTER_FIRST_FREE, BK_COUNTER_FIRST_PRESCRIBED };
BK_KERNEL(check_welds) {
    const bk_path own = a->paths[i], leader = a->paths[a->leaders[i]];
    if (!bk_differ(own.start, leader.start) && !bk_differ(own.end, leader.end)) return;
    const bool is_free = a->states[i] & BK_IS_FREE;
    if (is_free) bk_atomic_add(a->counters + BK_COUNTER_PARTING, 1u);
    bk_atomic_max(a->counters + (is_free ? BK_COUNTER_FIRST_FREE : BK_COUNTER_FIRST_PRESCRIBED),
                  ~i);
}

/// A free vertex that is welded ends where its leader does.
BK_INLINE uint32_t bk_source_of(BK_GLOBAL const uint32_t *leaders, bool has_leaders, uint32_t state,
                                uint32_t vertex) {
    return has_leaders && (state & BK_IS_FREE) ? leaders[vertex] : vertex;
}

BK_INLINE bk_vec bk_velocity_of(bk_vec motion, double duration) {
    return bk_vec_of(motion.x / duration, motion.y / duration, motion.z / duration);
}

/// Counts the vertices that did not reach `end`, whose memory `resolved` may be. Velocities are
/// written if `duration` is not zero.
#define BK_ARGS_store_points(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(const bk_vec, motions) \
    ARRAY(const uint32_t, leaders) \
    ARRAY(const uint32_t, states) \
    ARRAY(const uint32_t, end) \
    ARRAY(uint32_t, resolved) \
    ARRAY(uint32_t, velocities) \
    ARRAY(uint32_t, counters) \
    VALUE(bk_layout, end_layout) \
    VALUE(bk_layout, resolved_layout) \
    VALUE(bk_layout, velocity_layout) \
    VALUE(double, duration) \
    VALUE(uint32_t, has_leaders)
BK_KERNEL(store_points) {
    const uint32_t from = bk_source_of(a->leaders, a->has_leaders, a->states[i], i);
    if (bk_differ(a->paths[from].end, bk_read_point(a->end, a->end_layout, i)))
        bk_atomic_add(a->counters + BK_COUNTER_LISTED, 1u);
    bk_write_point(a->resolved, a->resolved_layout, i, a->paths[from].end);
    if (a->duration != 0)
        bk_write_point(a->velocities, a->velocity_layout, i,
                       bk_velocity_of(a->motions[from], a->duration));
}

#endif
