// Finding the hubs of kernels/detect/fans.h.
#include "detector.h"

/// Up to this many edges on a vertex, testing their pairs is cheaper than keeping fans.
enum { MOST_PLAIN_EDGES = 128 };

/// Fans cost every node something, so they are kept only where the hubs' edges make more pairs than
/// this for each primitive. The poles of a sphere don't.
enum { LEAST_PAIRS_EACH = 4 };

static void store_hubs(bk_detector *d, const uint32_t *degrees) {
    const bk_primitive *primitives = bk_stored(&d->topology->primitives);
    const uint32_t count = d->topology->starts[BK_KINDS];
    uint64_t pairs = 0;
    for (uint32_t v = 0; v < d->topology->vertex_count; v++)
        if (degrees[v] > MOST_PLAIN_EDGES) pairs += (uint64_t)degrees[v] * degrees[v];
    if (pairs <= (uint64_t)LEAST_PAIRS_EACH * count) return;
    uint32_t *hubs = bk_new(d->engine, count, sizeof *hubs);
    if (!hubs) return;
    for (uint32_t p = 0; p < count; p++) {
        uint32_t best = primitives[p].corner[0];
        for (int c = 1; c < 3; c++) {
            const uint32_t v = primitives[p].corner[c];
            if (degrees[v] > degrees[best] || (degrees[v] == degrees[best] && v < best)) best = v;
        }
        hubs[p] =
            p >= d->topology->starts[BK_FACES] && degrees[best] > MOST_PLAIN_EDGES ? best : BK_NONE;
    }
    d->trees.has_fans = true;
    bk_store(&d->workspace, &d->trees.hubs, hubs, count * sizeof *hubs);
    bk_free(d->engine->heap, hubs);
}

void bk_store_hubs(bk_detector *d) {
    const bk_elements mesh = bk_elements_of(d->topology);
    uint32_t *degrees = bk_new(d->engine, d->topology->vertex_count, sizeof *degrees);
    if (!degrees) return;
    for (uint32_t e = 0; e < mesh.edge_count; e++)
        for (int c = 0; c < 2; c++) degrees[mesh.edges[e].corner[c]]++;
    store_hubs(d, degrees);
    bk_free(d->engine->heap, degrees);
}
