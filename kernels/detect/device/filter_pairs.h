// Candidates of both kinds through the float filter, with a work-item for each.
#ifndef BK_KERNELS_DETECT_DEVICE_FILTER_PAIRS_H
#define BK_KERNELS_DETECT_DEVICE_FILTER_PAIRS_H

#include "../filter_pairs.h"
#include "lists.h"

enum { BK_FILTER_TILE = 512 };

#define BK_ARGS_filter_tiles(ARRAY, VALUE) \
    BK_STREAM_ARGS(ARRAY, VALUE) \
    BK_SURFACE_ARGS(ARRAY, VALUE) ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_split_vertex, vertices) \
    VALUE(uint32_t, is_padded)
typedef struct {
    bk_claim claim;
    bk_pair survivors[BK_FILTER_TILE];
} bk_filter_tiles_shared;

BK_INLINE void bk_ends_of_difference(const bk_split_vertex *to, const bk_split_vertex *from,
                                     bk_fvec *ends) {
    float d[6];
    for (int k = 0; k < 6; k++)
        d[k] = BK_SPLIT_DIFFERENCE(to->high[k], from->high[k], to->low[k], from->low[k]);
    ends[0] = bk_fvec_of(d[0], d[1], d[2]);
    ends[1] = bk_fvec_of(d[3], d[4], d[5]);
}

BK_DECLARE_ARGS(filter_tiles)
BK_TEAM_KERNEL(filter_tiles, 128) {
    const uint32_t length = bk_input_length(a->stream, a->counters);
    if (bk_member() == 0) s->claim.count = 0;
    bk_team_barrier();
    for (uint32_t first = i * BK_FILTER_TILE; first < length;
         first += a->stream.teams * BK_FILTER_TILE) {
        BK_FOR_TEAM (k, BK_MIN(length - first, BK_FILTER_TILE)) {
            const bk_pair pair = a->pairs[first + k];
            const bool edges = bk_joins_edges(a->primitives, pair);
            const bk_quad four = bk_vertices_of(a->primitives, pair, edges);
            const uint32_t *v = four.index;
            // u and w begin at one vertex, and the sides of the pair decide where all else lies.
            const bk_split_vertex origin = a->vertices[edges ? v[0] : v[1]];
            const bk_split_vertex u_end = a->vertices[edges ? v[1] : v[2]];
            const bk_split_vertex w_end = a->vertices[edges ? v[2] : v[0]];
            const bk_split_vertex last = a->vertices[v[3]];
            bk_fvec_frame frame;
            bk_ends_of_difference(&u_end, &origin, frame.u);
            bk_ends_of_difference(&w_end, &origin, frame.w);
            if (edges) bk_ends_of_difference(&w_end, &last, frame.v);
            else bk_ends_of_difference(&last, &origin, frame.v);
            float thickness = a->is_padded ? bk_sum_of_radii(a->vertices, four, edges) : 0;
            if (bk_surely_off_plane(&frame, thickness, a->is_padded)) continue;
            if (a->is_padded && a->has_near &&
                bk_is_near_along_surface(a->near_starts, a->near_edges, four, edges))
                thickness = BK_LARGEST_TOLERANCE;
            if (edges ? bk_surely_apart(&frame, thickness, a->is_padded, true)
                      : bk_surely_apart(&frame, thickness, a->is_padded, false))
                continue;
            s->survivors[bk_local_add(&s->claim.count, 1u)] = pair;
        }
        const uint32_t count = bk_claim_output(&s->claim, a->stream, a->counters);
        BK_FOR_TEAM (k, count) a->list[s->claim.first + k] = s->survivors[k];
        bk_team_barrier();
    }
}

#endif
