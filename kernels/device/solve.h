// The double solver in two launches. The quick solver settles nearly all pairs without a thickness
// in half the registers that the march takes, so the march has a kernel of its own.
#ifndef BK_DEVICE_SOLVE_H
#define BK_DEVICE_SOLVE_H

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
typedef struct {
    bk_claim hits, unsettled;
    uint32_t vertex_face_hits;
} bk_solver_shared;

BK_INLINE void bk_begin_solving(BK_LOCAL bk_solver_shared *s) {
    if (bk_member() == 0) s->hits.count = s->unsettled.count = s->vertex_face_hits = 0;
    bk_team_barrier();
}

/// All members call this. Returns the place among the hits for each member that has one.
BK_INLINE uint32_t bk_place_hit(BK_LOCAL bk_solver_shared *s, BK_GLOBAL uint32_t *counters,
                                bool is_hit, bool edges) {
    const uint32_t place = is_hit ? bk_local_add(&s->hits.count, 1u) : 0;
    if (is_hit && !edges) bk_local_add(&s->vertex_face_hits, 1u);
    bk_settle_claim(&s->hits, counters + BK_COUNTER_HITS);
    return s->hits.first + place;
}

BK_INLINE void bk_end_solving(BK_LOCAL bk_solver_shared *s, BK_GLOBAL uint32_t *counters) {
    if (bk_member() == 0 && s->vertex_face_hits)
        bk_atomic_add(counters + BK_COUNTER_VERTEX_FACE, s->vertex_face_hits);
}

/// Lists the pairs that it leaves to the march.
typedef bk_solver_shared bk_solve_simple_pairs_shared;
BK_DECLARE_ARGS(solve_simple_pairs)
BK_TEAM_KERNEL(solve_simple_pairs, 64) {
    const uint32_t length = bk_input_length(a->stream, a->counters);
    bk_begin_solving(s);
    for (uint32_t first = i * bk_members(); first < length;
         first += a->stream.teams * bk_members()) {
        const bool has_pair = first + bk_member() < length;
        const bk_pair pair = a->pairs[has_pair ? first + bk_member() : first];
        const bool edges = bk_joins_edges(a->primitives, pair);
        const bk_quad four = bk_vertices_of(a->primitives, pair, edges);
        const double thickness = BK_THICKNESS_WITHIN_REACH(a, four, edges);
        bk_root_search search;
        uint32_t is_hit = 0, is_miss = 0;
        if (thickness == 0)
            is_hit = bk_solve_quickly(a->paths, &four, &thickness, edges, &search, &is_miss);

        const bool is_unsettled = has_pair && !is_hit && !is_miss;
        const uint32_t waiting = is_unsettled ? bk_local_add(&s->unsettled.count, 1u) : 0;
        bk_settle_claim(&s->unsettled, a->counters + a->stream.output);
        if (is_unsettled) a->list[s->unsettled.first + waiting] = pair;

        is_hit = has_pair && is_hit && !is_miss && search.time <= a->horizon;
        const uint32_t place = bk_place_hit(s, a->counters, is_hit, edges);
        if (!is_hit) continue;
        bk_impact impact;
        const double time = bk_quick_answer(&search, 0, &impact);
        a->hits[place] = bk_hit_of(a->primitives, a->paths, pair, four, time, impact, false);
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
BK_TEAM_KERNEL(march_pairs, 64) {
    const uint32_t length = bk_input_length(a->stream, a->counters);
    uint32_t spread = 1;
    while (2 * spread <= BK_MIN(bk_members(), BK_WIDEST_SPREAD) &&
           bk_members() / (2 * spread) * a->stream.teams >= length)
        spread *= 2;
    const uint32_t tile = bk_members() / spread, own = bk_member() / spread;
    bk_begin_solving(s);
    for (uint32_t first = i * tile; first < length; first += a->stream.teams * tile) {
        const bool has_pair = bk_member() % spread == 0 && own < tile && first + own < length;
        const bk_pair pair = a->pairs[a->first_pair + (has_pair ? first + own : first)];
        const bool edges = bk_joins_edges(a->primitives, pair);
        const bk_quad four = bk_vertices_of(a->primitives, pair, edges);
        double time = 0;
        bk_impact impact = {{0, 0, 0}, 0, 0};
        const int outcome =
            has_pair ? bk_march_pair(a->paths, four, BK_THICKNESS_WITHIN_REACH(a, four, edges),
                                     edges, a->horizon, &time, &impact)
                     : BK_MISS;
        const bool is_hit = outcome != BK_MISS && time <= a->horizon;
        const uint32_t place = bk_place_hit(s, a->counters, is_hit, edges);
        if (!is_hit) continue;
        a->hits[place] =
            bk_hit_of(a->primitives, a->paths, pair, four, time, impact, outcome == BK_CAPPED);
        if (outcome == BK_CAPPED) bk_atomic_add(a->counters + BK_COUNTER_CAPPED, 1u);
    }
    bk_end_solving(s, a->counters);
}

#endif
