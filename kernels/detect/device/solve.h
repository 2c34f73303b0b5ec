// The double solver in two launches. The quick solver settles nearly all pairs without a thickness
// in half the registers that the march takes, so the march has a kernel of its own.
#ifndef BK_KERNELS_DETECT_DEVICE_SOLVE_H
#define BK_KERNELS_DETECT_DEVICE_SOLVE_H

#include "../ccd.h"
#include "lists.h"

/// As BK_SOLVE_ARGS, for pairs of both kinds. `hits` has room for every pair.
#define BK_ARGS_solve_simple_pairs(ARRAY, VALUE) \
    BK_STREAM_ARGS(ARRAY, VALUE) \
    BK_SURFACE_ARGS(ARRAY, VALUE) ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_hit, hits) \
    VALUE(double, horizon) \
    VALUE(double, reach)

enum { BK_SOLVER_TILE = 64 };

typedef struct {
    bk_hit hits[BK_SOLVER_TILE];
    bk_pair unsettled[BK_SOLVER_TILE];
    bk_claim hit_claim, unsettled_claim;
    uint32_t vertex_face_hits;
} bk_solver_shared;

BK_INLINE void bk_begin_solving(BK_LOCAL bk_solver_shared *s) {
    if (bk_member() == 0) s->hit_claim.count = s->unsettled_claim.count = s->vertex_face_hits = 0;
    bk_team_barrier();
}

BK_INLINE void bk_keep_hit(BK_LOCAL bk_solver_shared *s, bk_hit hit) {
    s->hits[bk_local_add(&s->hit_claim.count, 1u)] = hit;
    if (hit.face != BK_NONE) bk_local_add(&s->vertex_face_hits, 1u);
}

/// All members call this.
BK_INLINE void bk_append_hits(BK_LOCAL bk_solver_shared *s, BK_GLOBAL bk_hit *hits,
                              BK_GLOBAL uint32_t *counters) {
    const uint32_t count = bk_settle_claim(&s->hit_claim, counters + BK_COUNTER_HITS);
    BK_FOR_TEAM (k, count) hits[s->hit_claim.first + k] = s->hits[k];
    bk_team_barrier();
}

BK_INLINE void bk_end_solving(BK_LOCAL bk_solver_shared *s, BK_GLOBAL uint32_t *counters) {
    if (bk_member() == 0 && s->vertex_face_hits)
        bk_atomic_add(counters + BK_COUNTER_VERTEX_FACE, s->vertex_face_hits);
}

/// Lists the pairs that it leaves to the march.
typedef bk_solver_shared bk_solve_simple_pairs_shared;
BK_DECLARE_ARGS(solve_simple_pairs)
BK_TEAM_KERNEL(solve_simple_pairs, BK_SOLVER_TILE) {
    const uint32_t length = bk_input_length(a->stream, a->counters);
    bk_begin_solving(s);
    for (uint32_t first = i * BK_SOLVER_TILE; first < length;
         first += a->stream.teams * BK_SOLVER_TILE) {
        BK_FOR_TEAM (k, BK_MIN(length - first, BK_SOLVER_TILE)) {
            const bk_pair pair = a->pairs[first + k];
            const bool edges = bk_joins_edges(a->primitives, pair);
            const bk_quad four = bk_vertices_of(a->primitives, pair, edges);
            const double thickness = BK_THICKNESS_WITHIN_REACH(a, four, edges);
            bk_root_search search;
            uint32_t is_hit = 0, is_miss = 0;
            if (thickness == 0)
                is_hit = bk_solve_quickly(a->paths, &four, &thickness, edges, &search, &is_miss);
            if (!is_hit && !is_miss)
                s->unsettled[bk_local_add(&s->unsettled_claim.count, 1u)] = pair;
            if (!is_hit || is_miss || search.time > a->horizon) continue;
            bk_impact impact;
            const double time = bk_quick_answer(&search, 0, &impact);
            bk_keep_hit(s, bk_hit_of(a->primitives, a->paths, pair, four, time, impact, false));
        }
        const uint32_t count = bk_settle_claim(&s->unsettled_claim, a->counters + a->stream.output);
        BK_FOR_TEAM (k, count) a->list[s->unsettled_claim.first + k] = s->unsettled[k];
        bk_append_hits(s, a->hits, a->counters);
    }
    bk_end_solving(s, a->counters);
}

/// A warp takes as long as all the branches of its pairs together, so where pairs are few, only
/// every so many members take one.
enum { BK_WIDEST_SPREAD = 32 };

/// The input begins at `first_pair`, so that a long list can be cut into several launches.
#define BK_ARGS_march_pairs(ARRAY, VALUE) \
    BK_ARGS_solve_simple_pairs(ARRAY, VALUE) VALUE(uint32_t, first_pair)
typedef bk_solver_shared bk_march_pairs_shared;
BK_DECLARE_ARGS(march_pairs)
BK_TEAM_KERNEL(march_pairs, BK_SOLVER_TILE) {
    const uint32_t length = bk_input_length(a->stream, a->counters);
    uint32_t spread = 1;
    while (spread < BK_WIDEST_SPREAD && BK_SOLVER_TILE / (2 * spread) * a->stream.teams >= length)
        spread *= 2;
    const uint32_t tile = BK_SOLVER_TILE / spread;
    bk_begin_solving(s);
    for (uint32_t first = i * tile; first < length; first += a->stream.teams * tile) {
        BK_FOR_TEAM (k, BK_MIN(length - first, tile) * spread) {
            if (k % spread) continue;
            const bk_pair pair = a->pairs[a->first_pair + first + k / spread];
            const bool edges = bk_joins_edges(a->primitives, pair);
            const bk_quad four = bk_vertices_of(a->primitives, pair, edges);
            double time = 0;
            bk_impact impact = {{0, 0, 0}, 0, 0};
            const int outcome =
                bk_march_pair(a->paths, four, BK_THICKNESS_WITHIN_REACH(a, four, edges), edges,
                              a->horizon, &time, &impact);
            if (outcome == BK_MISS || time > a->horizon) continue;
            const bool is_capped = outcome == BK_CAPPED;
            bk_keep_hit(s, bk_hit_of(a->primitives, a->paths, pair, four, time, impact, is_capped));
            if (is_capped) bk_atomic_add(a->counters + BK_COUNTER_CAPPED, 1u);
        }
        bk_append_hits(s, a->hits, a->counters);
    }
    bk_end_solving(s, a->counters);
}

#endif
