// Chaining segments into polylines. Neighbouring pairs compute the same bytes for their common end,
// so ends are matched by value, which also carries a curve across a seam that is not welded.
#include "tangles.h"

/// End e is end e % 2 of segment e / 2. A node is the first of the ends at one place.
typedef struct {
    bk_tangles *tangles;
    uint32_t *nodes;   ///< Of each end.
    uint32_t *degrees; ///< Of each node.
    uint32_t
        *end_sums; ///< For each node, the exclusive or of its ends: one of two gives the other.
} chain;

/// For each segment the first with the same ends, or BK_NONE if it is no piece of a curve.
static uint32_t *find_distinct(const chain *c, size_t count, bk_engine *engine) {
    uint64_t *keys = bk_new(engine, count, sizeof *keys);
    if (!keys) return NULL;
    for (size_t s = 0; s < count; s++) {
        const uint32_t from = c->nodes[2 * s], to = c->nodes[2 * s + 1];
        if (from != to && c->tangles->kinds[s] != BK_TRIANGLES_OVERLAP)
            keys[s] = bk_edge_key(from, to);
    }
    uint32_t *firsts =
        bk_first_equal_records(keys, sizeof *keys, count, engine->heap, &engine->error);
    for (size_t s = 0; firsts && s < count; s++)
        if (!keys[s]) firsts[s] = BK_NONE;
    bk_free(engine->heap, keys);
    return firsts;
}

static void follow_curve(const chain *c, uint32_t end) {
    bk_tangles *t = c->tangles;
    size_t *points = &t->counts[BK_TANGLE_POINTS];
    t->curve_points[(*points)++] = t->segments[end];
    while (t->curves[end / 2] == BK_NONE) {
        t->curves[end / 2] = (uint32_t)t->counts[BK_TANGLE_CURVES];
        const uint32_t node = c->nodes[end ^ 1];
        t->curve_points[(*points)++] = t->segments[node];
        if (c->degrees[node] == 2) end = c->end_sums[node] ^ end ^ 1;
    }
    t->curve_starts[++t->counts[BK_TANGLE_CURVES]] = (uint32_t)*points;
}

static void follow_curves(const chain *c, const uint32_t *firsts, uint32_t count) {
    uint32_t *curves = c->tangles->curves;
    for (uint32_t end = 0; end < 2 * count; end++) {
        curves[end / 2] = BK_NONE;
        if (firsts[end / 2] != end / 2) continue;
        c->degrees[c->nodes[end]]++;
        c->end_sums[c->nodes[end]] ^= end;
    }
    // What remains once every open curve has been followed from one of its ends is closed.
    for (int takes_closed = 0; takes_closed < 2; takes_closed++)
        for (uint32_t end = 0; end < 2 * count; end++)
            if (firsts[end / 2] == end / 2 && curves[end / 2] == BK_NONE &&
                (takes_closed || c->degrees[c->nodes[end]] != 2))
                follow_curve(c, end);
    for (uint32_t s = 0; s < count; s++)
        if (firsts[s] != BK_NONE) curves[s] = curves[firsts[s]];
}

void bk_chain_segments(bk_tangles *tangles, bk_engine *engine) {
    const size_t count = tangles->counts[BK_TANGLE_PAIRS];
    const chain c = {tangles,
                     bk_first_equal_records(tangles->segments, sizeof(bk_vec), 2 * count,
                                            engine->heap, &engine->error),
                     bk_new(engine, 2 * count, sizeof(uint32_t)),
                     bk_new(engine, 2 * count, sizeof(uint32_t))};
    uint32_t *firsts = c.nodes ? find_distinct(&c, count, engine) : NULL;
    tangles->curves = bk_new(engine, count, sizeof *tangles->curves);
    tangles->curve_starts = bk_new(engine, count + 1, sizeof *tangles->curve_starts);
    tangles->curve_points = bk_new(engine, 2 * count, sizeof *tangles->curve_points);
    if (firsts && bk_is_ok(engine)) follow_curves(&c, firsts, (uint32_t)count);
    bk_free(engine->heap, firsts);
    bk_free(engine->heap, c.end_sums);
    bk_free(engine->heap, c.degrees);
    bk_free(engine->heap, c.nodes);
}
