// Stage 3: the double solver on what the filter kept.
#ifndef BK_KERNELS_DETECT_CCD_H
#define BK_KERNELS_DETECT_CCD_H

#include "../math/march.h"
#include "../math/simple_root.h"
#include "surface.h"

/// The mean of the two sides, each as thick as its thickest vertex.
BK_INLINE double bk_mean_thickness(double first, double second, double third, double fourth,
                                   bool edges) {
    const double last = bk_max(third, fourth);
    return (edges ? bk_max(first, second) + last : first + bk_max(second, last)) * 0.5;
}

BK_INLINE double bk_pair_thickness(BK_GLOBAL const bk_path *paths, bk_quad four, bool edges) {
    return bk_mean_thickness(paths[four.index[0]].thickness, paths[four.index[1]].thickness,
                             paths[four.index[2]].thickness, paths[four.index[3]].thickness, edges);
}

/// For a kernel that has `paths` and BK_SURFACE_ARGS.
#define BK_THICKNESS_OF(a, four, edges) \
    ((a)->has_near && bk_is_near_along_surface((a)->near_starts, (a)->near_edges, four, edges) \
         ? 0 \
         : bk_pair_thickness((a)->paths, four, edges))

/// The same times `reach`.
#define BK_THICKNESS_WITHIN_REACH(a, four, edges) \
    ((a)->reach > 0 ? BK_THICKNESS_OF(a, four, edges) * (a)->reach : 0)

BK_INLINE void bk_set_lane(bk_wvec *lanes, uint32_t lane, bk_vec value) {
    (void)lane;
    BK_LANE(lanes->x, lane) = value.x;
    BK_LANE(lanes->y, lane) = value.y;
    BK_LANE(lanes->z, lane) = value.z;
}

BK_INLINE void bk_set_difference(bk_wvec *ends, uint32_t lane, BK_GLOBAL const bk_path *to,
                                 BK_GLOBAL const bk_path *from) {
    bk_set_lane(ends, lane, bk_vec_sub(to->start, from->start));
    bk_set_lane(ends + 1, lane, bk_vec_sub(to->end, from->end));
}

BK_INLINE void bk_set_frame_lane(bk_wvec_frame *f, uint32_t lane, BK_GLOBAL const bk_path *paths,
                                 bk_quad four, bool edges) {
    const uint32_t *v = four.index;
    bk_set_difference(f->u, lane, paths + (edges ? v[1] : v[2]), paths + (edges ? v[0] : v[1]));
    bk_set_difference(f->v, lane, paths + (edges ? v[2] : v[3]), paths + (edges ? v[3] : v[1]));
    bk_set_difference(f->w, lane, paths + (edges ? v[2] : v[0]), paths + (edges ? v[0] : v[1]));
}

BK_INLINE void bk_scale_frame(bk_wvec_frame *f) {
    bk_wide scale =
        bk_wide_max(bk_wide_max(bk_wvec_largest_of_two(f->u), bk_wvec_largest_of_two(f->v)),
                    bk_wvec_largest_of_two(f->w));
    for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++)
        BK_LANE(scale, lane) = bk_unit_scale(BK_LANE(scale, lane));
    for (int time = 0; time < 2; time++) {
        f->u[time] = bk_wvec_scale(f->u[time], scale);
        f->v[time] = bk_wvec_scale(f->v[time], scale);
        f->w[time] = bk_wvec_scale(f->w[time], scale);
    }
}

BK_INLINE bk_vec bk_meeting_point(BK_GLOBAL const bk_path *paths, bk_quad four, double time,
                                  bk_impact impact, bool edges) {
    double weights[4];
    bk_weights_of(impact, edges, weights);
    bk_vec point = bk_vec_of(0, 0, 0);
    for (int c = 0; c < 4; c++)
        point =
            bk_vec_step(point, bk_place_at(paths + four.index[c], time), fabs(weights[c]) * 0.5);
    return point;
}

BK_INLINE bk_hit bk_hit_of(BK_GLOBAL const bk_primitive *primitives, BK_GLOBAL const bk_path *paths,
                           bk_pair pair, bk_quad four, double time, bk_impact impact,
                           bool is_capped) {
    const uint32_t face = primitives[pair.second].face;
    const bk_vec point = bk_meeting_point(paths, four, time, impact, face == BK_NONE);
    const bk_hit hit = {pair, four, time, impact, point, face, is_capped};
    return hit;
}

#define BK_HIT_BATCH (BK_WIDE_LANES == 1 ? 1 : 64)

/// As bk_appender, for a list that has room for every item.
typedef struct {
    BK_GLOBAL bk_hit *list;
    BK_GLOBAL uint32_t *counters;
    uint32_t waiting;
    bk_hit batch[BK_HIT_BATCH];
} bk_hit_appender;

BK_INLINE void bk_hit_appender_open(bk_hit_appender *out, BK_GLOBAL bk_hit *list,
                                    BK_GLOBAL uint32_t *counters) {
    out->list = list;
    out->counters = counters;
    out->waiting = 0;
}

BK_INLINE void bk_hit_appender_flush(bk_hit_appender *out) {
    if (out->waiting == 0) return;
    const uint32_t first = bk_atomic_add(out->counters + BK_COUNTER_HITS, out->waiting);
    for (uint32_t k = 0; k < out->waiting; k++) out->list[first + k] = out->batch[k];
    out->waiting = 0;
}

BK_INLINE void bk_append_hit(bk_hit_appender *out, BK_GLOBAL const bk_primitive *primitives,
                             BK_GLOBAL const bk_path *paths, bk_pair pair, bk_quad four,
                             double time, bk_impact impact, bool is_capped) {
    out->batch[out->waiting++] = bk_hit_of(primitives, paths, pair, four, time, impact, is_capped);
    if (is_capped) bk_atomic_add(out->counters + BK_COUNTER_CAPPED, 1u);
    if (out->waiting == BK_HIT_BATCH) bk_hit_appender_flush(out);
}

/// A search's solver looks at `pairs` up to `horizon`, with each thickness times `reach`.
#define BK_SOLVE_ARGS(ARRAY, VALUE) \
    BK_SURFACE_ARGS(ARRAY, VALUE) ARRAY(const bk_pair, pairs) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_hit, hits) \
    ARRAY(uint32_t, counters) \
    VALUE(double, horizon) \
    VALUE(double, reach) \
    VALUE(uint32_t, is_edges)

/// How many sets of lanes the quick solver takes at once.
#define BK_SEARCHES (BK_WIDE_LANES == 1 ? 1 : 4)
#define BK_SOLVE_BLOCK (BK_SEARCHES * BK_WIDE_LANES)

/// Returns a lane's time of impact.
BK_INLINE double bk_quick_answer(const bk_root_search *search, uint32_t lane, bk_impact *impact) {
    (void)lane;
    impact->normal = bk_vec_of(BK_LANE(search->normal.x, lane), BK_LANE(search->normal.y, lane),
                               BK_LANE(search->normal.z, lane));
    impact->s = BK_LANE(search->s, lane);
    impact->r = BK_LANE(search->r, lane);
    return BK_LANE(search->time, lane);
}

/// Runs the quick solver on a block's pairs without thickness. Returns a bit for each of its hits,
/// and gives `misses` one for each of its misses.
BK_INLINE uint32_t bk_solve_quickly(BK_GLOBAL const bk_path *paths, const bk_quad *quads,
                                    const double *thicknesses, bool edges, bk_root_search *searches,
                                    uint32_t *misses) {
    for (uint32_t set = 0; set < BK_SEARCHES; set++) {
        bk_wide thickness;
        for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++) {
            BK_LANE(thickness, lane) = thicknesses[set * BK_WIDE_LANES + lane];
            bk_set_frame_lane(&searches[set].frame, lane, paths, quads[set * BK_WIDE_LANES + lane],
                              edges);
        }
        searches[set].open = thickness == 0.0;
    }
    for (uint32_t set = 0; set < BK_SEARCHES; set++) {
        bk_scale_frame(&searches[set].frame);
        bk_begin_roots(searches + set, searches[set].open, edges);
    }
    bk_solve_simple_roots(searches, BK_SEARCHES, edges);
    uint32_t hits = 0;
    for (uint32_t set = 0; set < BK_SEARCHES; set++) {
        hits |= bk_wide_bits(searches[set].hit) << set * BK_WIDE_LANES;
        *misses |= bk_wide_bits(searches[set].miss) << set * BK_WIDE_LANES;
    }
    return hits;
}

BK_INLINE int bk_march_pair(BK_GLOBAL const bk_path *paths, bk_quad four, double thickness,
                            bool edges, double horizon, double *time, bk_impact *impact) {
    bk_vec x0[4], x1[4];
    bk_load_paths(paths, four, x0, x1);
    return bk_march(x0, x1, thickness, edges, horizon, time, impact);
}

#define BK_ARGS_solve_pairs BK_SOLVE_ARGS
BK_RANGE_KERNEL(solve_pairs) {
    const bool edges = a->is_edges != 0;
    bk_hit_appender out;
    bk_hit_appender_open(&out, a->hits, a->counters);
    for (uint32_t first = begin; first < end; first += BK_SOLVE_BLOCK) {
        bk_quad quads[BK_SOLVE_BLOCK];
        double thicknesses[BK_SOLVE_BLOCK], thinnest = 1;
        for (uint32_t k = 0; k < BK_SOLVE_BLOCK; k++)
            quads[k] = bk_vertices_of(a->primitives, a->pairs[BK_MIN(first + k, end - 1)], edges);
        for (uint32_t k = 0; k < BK_SOLVE_BLOCK; k++) {
            thicknesses[k] = BK_THICKNESS_WITHIN_REACH(a, quads[k], edges);
            thinnest = bk_min(thinnest, thicknesses[k]);
        }
        bk_root_search searches[BK_SEARCHES];
        uint32_t hits = 0, misses = 0;
        if (thinnest == 0)
            hits = bk_solve_quickly(a->paths, quads, thicknesses, edges, searches, &misses);

        for (uint32_t left = ~misses & BK_NONE >> (32 - BK_MIN(end - first, BK_SOLVE_BLOCK)); left;
             left &= left - 1) {
            const uint32_t k = bk_lowest_bit(left);
            double time = 0;
            bk_impact impact;
            int outcome = BK_HIT;
            if (hits >> k & 1)
                time = bk_quick_answer(searches + k / BK_WIDE_LANES, k % BK_WIDE_LANES, &impact);
            else
                outcome = bk_march_pair(a->paths, quads[k], thicknesses[k], edges, a->horizon,
                                        &time, &impact);
            if (outcome != BK_MISS && time <= a->horizon)
                bk_append_hit(&out, a->primitives, a->paths, a->pairs[first + k], quads[k], time,
                              impact, outcome == BK_CAPPED);
        }
    }
    bk_hit_appender_flush(&out);
}

#endif
