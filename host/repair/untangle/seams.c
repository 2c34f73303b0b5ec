// Closing the seams of obstacles, so that a body in pieces has an inside.
#include "untangle.h"

#include "host/base/weld.h"

#include <stdlib.h>

typedef struct {
    bk_vec place;
    uint64_t owner; ///< 0 on a border, and else unique, so that only borders are joined.
} seam_key;

static uint32_t *find_leaders(const bk_topology *topology, const bk_sheets *s,
                              const bk_vec *places) {
    bk_engine *engine = topology->engine;
    seam_key *keys = bk_new(engine, topology->vertex_count, sizeof *keys);
    if (!keys) return NULL;
    for (uint32_t v = 0; v < topology->vertex_count; v++)
        keys[v] = (seam_key){bk_vec_add(places[v], bk_vec_of(0, 0, 0)), (uint64_t)v + 1};
    for (uint32_t k = 0; k < 3 * s->mesh.face_count; k++) {
        const uint32_t edge = s->face_edges[k];
        if (edge == BK_NONE || !s->is_border[edge] || !s->is_obstacle[s->sheet_of[k / 3]]) continue;
        for (int end = 0; end < 2; end++) keys[s->mesh.edges[edge].corner[end]].owner = 0;
    }
    uint32_t *leaders = bk_first_equal_records(keys, sizeof *keys, topology->vertex_count,
                                               engine->heap, &engine->error);
    bk_free(engine->heap, keys);
    return leaders;
}

static int by_ends(const void *left, const void *right) {
    const uint32_t *a = ((const bk_primitive *)left)->corner,
                   *b = ((const bk_primitive *)right)->corner;
    const int end = a[0] == b[0];
    return (a[end] > b[end]) - (a[end] < b[end]);
}

static bool renumber(bk_arena *memory, const uint32_t *leaders, bk_elements *mesh) {
    bk_primitive *faces, *edges;
    if (!BK_TAKE(memory, faces, mesh->face_count) || !BK_TAKE(memory, edges, mesh->edge_count))
        return false;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        faces[f] = mesh->faces[f];
        for (int c = 0; c < 3; c++) faces[f].corner[c] = leaders[faces[f].corner[c]];
    }
    for (uint32_t e = 0; e < mesh->edge_count; e++) {
        const uint32_t a = leaders[mesh->edges[e].corner[0]], b = leaders[mesh->edges[e].corner[1]];
        edges[e] = (bk_primitive){{BK_MIN(a, b), BK_MAX(a, b), BK_MAX(a, b)}, BK_NONE};
    }
    qsort(edges, mesh->edge_count, sizeof *edges, by_ends);
    uint32_t distinct = 0;
    for (uint32_t e = 0; e < mesh->edge_count; e++)
        if (e == 0 || by_ends(edges + e, edges + distinct - 1)) edges[distinct++] = edges[e];
    *mesh = (bk_elements){faces, edges, mesh->face_count, distinct};
    return true;
}

bool bk_weld_obstacle_seams(bk_arena *memory, const bk_topology *topology, const bk_sheets *sheets,
                            const bk_vec *places, bk_elements *welded) {
    uint32_t *leaders = find_leaders(topology, sheets, places);
    bool has_seams = false;
    for (uint32_t v = 0; leaders && v < topology->vertex_count; v++) has_seams |= leaders[v] != v;
    *welded = sheets->mesh;
    has_seams = has_seams && renumber(memory, leaders, welded);
    bk_free(topology->engine->heap, leaders);
    return has_seams;
}
