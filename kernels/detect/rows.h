// Hits, from the order in which they were found to the rows of a result.
#ifndef BK_KERNELS_DETECT_ROWS_H
#define BK_KERNELS_DETECT_ROWS_H

#include "../base/team.h"
#include "../scene/types.h"

#define BK_ARGS_hit_keys(ARRAY, VALUE) \
    ARRAY(const bk_hit, hits) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, order) \
    VALUE(uint32_t, shift)
BK_KERNEL(hit_keys) {
    a->keys[i] = bk_pair_key(a->hits[i].pair, a->shift);
    a->order[i] = i;
}

/// The earliest of some hits, and among equals the first in canonical order.
typedef struct {
    double time; ///< Infinity if there is none.
    bk_pair pair;
    uint32_t record, is_capped;
} bk_first_hit;

BK_INLINE bk_first_hit bk_no_hit(void) {
    const bk_first_hit none = {INFINITY, {BK_NONE, BK_NONE}, BK_NONE, 0};
    return none;
}

BK_INLINE bk_first_hit bk_earlier_hit(bk_first_hit p, bk_first_hit q) {
    if (p.time != q.time) return p.time < q.time ? p : q;
    return bk_pair_key(p.pair, 32) < bk_pair_key(q.pair, 32) ? p : q;
}

/// Item i is a run of `span` hits.
#define BK_ARGS_find_first_hits(ARRAY, VALUE) \
    ARRAY(const bk_hit, hits) \
    ARRAY(bk_first_hit, firsts) \
    VALUE(uint32_t, hit_count) \
    VALUE(uint32_t, span) \
    VALUE(uint32_t, skips_capped)
typedef struct {
    bk_first_hit firsts[BK_MOST_MEMBERS];
} bk_find_first_hits_shared;
BK_DECLARE_ARGS(find_first_hits)
BK_TEAM_KERNEL(find_first_hits, 256) {
    const uint32_t begin = i * a->span;
    bk_first_hit first = bk_no_hit();
    BK_FOR_TEAM (k, BK_MIN(a->hit_count - begin, a->span)) {
        BK_GLOBAL const bk_hit *hit = a->hits + begin + k;
        if (hit->time > first.time || (a->skips_capped && hit->is_capped)) continue;
        const bk_first_hit own = {hit->time, hit->pair, begin + k, hit->is_capped};
        first = bk_earlier_hit(first, own);
    }
    s->firsts[bk_member()] = first;
    BK_TEAM_FOLD(s->firsts, bk_earlier_hit)
    if (bk_member() != 0) return;
    first = s->firsts[0]; // Oclgrind takes a direct copy for one of the whole, partly unset, array.
    a->firsts[i] = first;
}

/// The columns of a result. Bit k of a set of them is the public bk_column 1 << k.
enum {
    BK_VERTICES_COLUMN,
    BK_FACES_COLUMN,
    BK_TIMES_COLUMN,
    BK_NORMALS_COLUMN,
    BK_WEIGHTS_COLUMN,
    BK_POINTS_COLUMN,
    BK_COLUMN_COUNT,
};

/// Item i is a row, in canonical order. Only the set `columns` is written.
#define BK_ARGS_describe_hits(ARRAY, VALUE) \
    ARRAY(const bk_hit, hits) \
    ARRAY(const uint32_t, order) \
    ARRAY(bk_quad, vertices) \
    ARRAY(uint32_t, faces) \
    ARRAY(double, times) \
    ARRAY(bk_vec, normals) \
    ARRAY(double, weights) \
    ARRAY(bk_vec, points) \
    VALUE(uint32_t, columns)
BK_DECLARE_ARGS(describe_hits)

BK_INLINE void bk_describe_hit(const bk_describe_hits_args *a, BK_GLOBAL const bk_hit *hit,
                               uint32_t row) {
    if (a->columns >> BK_VERTICES_COLUMN & 1) a->vertices[row] = hit->vertices;
    if (a->columns >> BK_FACES_COLUMN & 1) a->faces[row] = hit->face;
    if (a->columns >> BK_TIMES_COLUMN & 1) a->times[row] = hit->time;
    if (a->columns >> BK_NORMALS_COLUMN & 1) a->normals[row] = hit->impact.normal;
    if (a->columns >> BK_POINTS_COLUMN & 1) a->points[row] = hit->point;
    if (!(a->columns >> BK_WEIGHTS_COLUMN & 1)) return;
    double weights[4];
    bk_weights_of(hit->impact, bk_is_between_edges(hit), weights);
    for (size_t c = 0; c < 4; c++) a->weights[4 * (size_t)row + c] = weights[c];
}

BK_INLINE void bk_describe_hits(const bk_describe_hits_args *a, uint32_t i) {
    bk_describe_hit(a, a->hits + a->order[i], i);
}

#endif
