// Finding the hubs of kernels/fans.h.
#include "scene.h"

/// Up to this many edges on a vertex, testing their pairs is cheaper than keeping fans.
enum { MOST_PLAIN_EDGES = 128 };

/// Fans cost every node something, so they are kept only where the hubs' edges make more pairs than
/// this for each primitive. The poles of a sphere don't.
enum { LEAST_PAIRS_EACH = 4 };

void bk_store_hubs(bk_scene *scene, const bk_primitive *primitives, const uint32_t *degrees) {
    const uint32_t count = scene->starts[BK_KINDS];
    uint64_t pairs = 0;
    for (uint32_t v = 0; v < scene->vertex_count; v++)
        if (degrees[v] > MOST_PLAIN_EDGES) pairs += (uint64_t)degrees[v] * degrees[v];
    if (pairs <= (uint64_t)LEAST_PAIRS_EACH * count) return;
    uint32_t *hubs = bk_new(scene->engine, count, sizeof *hubs);
    if (!hubs) return;
    for (uint32_t p = 0; p < count; p++) {
        uint32_t best = primitives[p].corner[0];
        for (int c = 1; c < 3; c++) {
            const uint32_t v = primitives[p].corner[c];
            if (degrees[v] > degrees[best] || (degrees[v] == degrees[best] && v < best)) best = v;
        }
        hubs[p] = p >= scene->starts[BK_FACES] && degrees[best] > MOST_PLAIN_EDGES ? best : BK_NONE;
    }
    scene->trees.has_fans = true;
    bk_store(&scene->workspace, &scene->trees.hubs, hubs, count * sizeof *hubs);
    bk_free(scene->engine->heap, hubs);
}
