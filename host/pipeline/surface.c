// For each vertex, the edges that are close to it along the surface: those that the rest shape
// joins to it without leaving a ball around it. Layers that merely lie close are not joined so.
#include "adjacency.h"

#include <stdlib.h>

/// The ball's radius, in thicknesses. A surface may shrink by a third before it meets itself, and a
/// fold collides from 1.5 thicknesses beyond its crease.
#define REACH 1.5

enum { MOST_ENTRIES = 1 << 28, LEAST_BLOCK = 1024 };

/// What one thread finds, for a run of vertices.
typedef struct {
    uint64_t *edges;
    size_t count, capacity;
    bk_error error;
} block;

typedef struct {
    const bk_scene *scene;
    bk_elements mesh;
    uint32_t block_count;
    bk_adjacency edges_at_vertex, edges_beside_edge;
    double thickness;
    double *ring_thickness;  ///< The largest among a vertex and its neighbours,
    double *piece_thickness; ///< and in its connected piece. Both NULL for an even thickness.
    bool *is_face;           ///< For each vertex: some face has it for all three corners.
    uint32_t *counts;
    block *blocks;
    size_t most_in_block;
} flood;

static void link_ends(const bk_elements *mesh, bk_adjacency *graph) {
    for (uint32_t e = 0; e < mesh->edge_count; e++)
        for (int c = 0; c < 2; c++) bk_link(graph, mesh->edges[e].corner[c], e, e);
}

static void link_sides(const bk_elements *mesh, bk_adjacency *graph) {
    for (const bk_primitive *face = mesh->faces; face < mesh->faces + mesh->face_count; face++) {
        if (!bk_has_three_corners(face)) continue;
        uint32_t sides[3];
        for (int c = 0; c < 3; c++)
            sides[c] = bk_find_edge(mesh, face->corner[c], face->corner[(c + 1) % 3]);
        for (int c = 0; c < 3; c++)
            bk_link(graph, sides[c], sides[(c + 1) % 3], sides[(c + 2) % 3]);
    }
}

static void spread_thickness(flood *f) {
    const bk_scene *scene = f->scene;
    const double *own = scene->thickness;
    double *ring = f->ring_thickness = bk_new(scene->engine, scene->vertex_count, sizeof(double));
    double *piece = f->piece_thickness = bk_new(scene->engine, scene->vertex_count, sizeof(double));
    uint32_t *parents = bk_new(scene->engine, scene->vertex_count, sizeof *parents);
    if (ring && piece && parents) {
        for (uint32_t v = 0; v < scene->vertex_count; v++) parents[v] = v;
        for (uint32_t e = 0; e < f->mesh.edge_count; e++) {
            const uint32_t *ends = f->mesh.edges[e].corner;
            const double larger = bk_max(bk_max(own[ends[0]], own[ends[1]]), f->thickness);
            for (int c = 0; c < 2; c++) ring[ends[c]] = bk_max(ring[ends[c]], larger);
            bk_unite(parents, ends[0], ends[1]);
        }
        for (uint32_t v = 0; v < scene->vertex_count; v++) {
            const uint32_t root = bk_find_root(parents, v);
            piece[root] = bk_max(piece[root], ring[v]);
        }
        for (uint32_t v = 0; v < scene->vertex_count; v++)
            piece[v] = piece[bk_find_root(parents, v)];
    }
    bk_free(scene->engine->heap, parents);
}

static double distance_to_edge(const flood *f, uint32_t vertex, uint32_t edge) {
    const bk_vec *rest = f->scene->rest;
    const uint32_t *ends = f->mesh.edges[edge].corner;
    const bk_vec from = bk_vec_sub(rest[ends[0]], rest[vertex]),
                 side = bk_vec_sub(rest[ends[1]], rest[ends[0]]);
    return bk_vec_length(bk_vec_step(from, side, bk_closest_on_side(from, side)));
}

static void keep_edge(const flood *f, block *out, uint64_t key) {
    if (out->count == out->capacity) {
        const bk_heap *heap = f->scene->engine->heap;
        uint64_t *larger = out->count < f->most_in_block
                               ? bk_allocate_aligned(heap, (2 * out->count + 64) * sizeof key, NULL)
                               : NULL;
        if (!larger) {
            bk_fail(&out->error, BK_ERROR_MEMORY,
                    "the thickness spans too many edges: their lists outgrew %zuM",
                    (out->count * sizeof key * f->block_count >> 20) + 1);
            return;
        }
        if (out->count) memcpy(larger, out->edges, out->count * sizeof key);
        bk_free(heap, out->edges);
        out->edges = larger;
        out->capacity = 2 * out->count + 64;
    }
    out->edges[out->count++] = key;
}

typedef struct {
    uint32_t *queue, length;
    uint32_t *seen; ///< For each edge and then each vertex, 1 + the last vertex whose flood met it.
    uint32_t stamp;
} frontier;

static void visit(frontier *front, uint32_t edge) {
    if (front->seen[edge] != front->stamp) front->queue[front->length++] = edge;
    front->seen[edge] = front->stamp;
}

static void visit_neighbours(frontier *front, const bk_adjacency *graph, uint32_t node) {
    for (uint32_t k = graph->starts[node]; k < graph->starts[node + 1]; k++) {
        visit(front, graph->items[k].first);
        visit(front, graph->items[k].second);
    }
}

static int compare_keys(const void *a, const void *b) {
    const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void flood_from(const flood *f, uint32_t vertex, frontier *front, block *out) {
    const bk_vec *rest = f->scene->rest;
    const double *ring = f->ring_thickness;
    const double radius = REACH * (ring ? f->piece_thickness[vertex] : f->thickness);
    const size_t first = out->count;
    front->stamp = vertex + 1;
    front->length = 0;
    visit_neighbours(front, &f->edges_at_vertex, vertex);
    for (uint32_t k = 0; k < front->length; k++) {
        const uint32_t edge = front->queue[k], *ends = f->mesh.edges[edge].corner;
        const double distance = distance_to_edge(f, vertex, edge);
        if (distance > radius) continue;
        const double local =
            ring ? REACH * bk_max(ring[vertex], bk_max(ring[ends[0]], ring[ends[1]])) : radius;
        if (ends[0] != vertex && ends[1] != vertex && distance <= local)
            keep_edge(f, out, bk_edge_key(ends[0], ends[1]));
        visit_neighbours(front, &f->edges_beside_edge, edge);
        for (int c = 0; c < 2; c++) {
            uint32_t *seen = &front->seen[f->mesh.edge_count + ends[c]];
            if (*seen != front->stamp &&
                bk_vec_length(bk_vec_sub(rest[ends[c]], rest[vertex])) <= radius) {
                visit_neighbours(front, &f->edges_at_vertex, ends[c]);
                if (f->is_face[ends[c]]) keep_edge(f, out, bk_edge_key(ends[c], ends[c]));
            }
            *seen = front->stamp;
        }
    }
    if (out->count > first)
        qsort(out->edges + first, out->count - first, sizeof *out->edges, compare_keys);
    f->counts[vertex + 1] = (uint32_t)(out->count - first);
}

static void flood_blocks(const void *data, uint32_t begin, uint32_t end) {
    const flood *f = data;
    const bk_heap *heap = f->scene->engine->heap;
    const uint64_t count = f->scene->vertex_count;
    for (uint32_t b = begin; b < end; b++) {
        block *out = &f->blocks[b];
        frontier front = {
            .queue = bk_allocate(heap, f->mesh.edge_count, sizeof(uint32_t), &out->error),
            .seen = bk_allocate(heap, f->mesh.edge_count + count, sizeof(uint32_t), &out->error)};
        for (uint64_t v = count * b / f->block_count;
             v < count * (b + 1) / f->block_count && out->error.status == BK_OK; v++)
            flood_from(f, (uint32_t)v, &front, out);
        bk_free(heap, front.queue);
        bk_free(heap, front.seen);
    }
}

static void store_lists(bk_scene *scene, const flood *f) {
    bk_surface *surface = &scene->surface;
    for (uint32_t b = 0; b < f->block_count; b++)
        if (bk_report(&f->blocks[b].error, &scene->engine->error) != BK_OK) return;
    for (uint32_t v = 0; v < scene->vertex_count; v++) f->counts[v + 1] += f->counts[v];
    const size_t size = f->counts[scene->vertex_count] * sizeof(uint64_t);
    surface->has_any = size > 0;
    if (!surface->has_any) return;
    bk_store(&scene->workspace, &surface->starts, f->counts,
             (scene->vertex_count + 1) * sizeof *f->counts);
    bk_reserve(&scene->workspace, &surface->edges, size);
    uint64_t *edges = bk_host_memory(scene->engine, &surface->edges);
    for (uint32_t b = 0; edges && b < f->block_count; edges += f->blocks[b++].count)
        if (f->blocks[b].count)
            memcpy(edges, f->blocks[b].edges, f->blocks[b].count * sizeof *edges);
    bk_upload(scene->engine, &surface->edges, size);
}

void bk_update_surface(bk_scene *scene, double thickness) {
    bk_surface *surface = &scene->surface;
    if (surface->is_current && surface->thickness == thickness) return;
    bk_switch_stage(scene, BK_STAGE_SETUP);
    flood f = {.scene = scene,
               .mesh = bk_elements_of(scene),
               .block_count =
                   BK_MIN(scene->vertex_count / LEAST_BLOCK + 1, scene->context->cpu.info.threads),
               .thickness = thickness};
    f.most_in_block = MOST_ENTRIES / f.block_count;
    f.edges_at_vertex = bk_adjacency_of(&f.mesh, scene->vertex_count, link_ends, scene->engine);
    f.edges_beside_edge = bk_adjacency_of(&f.mesh, f.mesh.edge_count, link_sides, scene->engine);
    if (scene->thickness) spread_thickness(&f);
    f.is_face = bk_new(scene->engine, scene->vertex_count, sizeof *f.is_face);
    for (uint32_t k = 0; f.is_face && k < f.mesh.face_count; k++) {
        const uint32_t *v = f.mesh.faces[k].corner;
        f.is_face[v[0]] |= v[0] == v[1] && v[1] == v[2];
    }
    f.counts = bk_new(scene->engine, scene->vertex_count + 1, sizeof *f.counts);
    f.blocks = bk_new(scene->engine, f.block_count, sizeof *f.blocks);
    if (f.is_face && f.counts && f.blocks && bk_is_ok(scene->engine)) {
        bk_parallel_for(scene->context->cpu.pool, 0, f.block_count, 1, flood_blocks, &f);
        store_lists(scene, &f);
    }
    surface->thickness = thickness;
    surface->is_current = bk_is_ok(scene->engine);

    for (uint32_t b = 0; f.blocks && b < f.block_count; b++)
        bk_free(scene->engine->heap, f.blocks[b].edges);
    bk_free(scene->engine->heap, f.blocks);
    bk_free(scene->engine->heap, f.counts);
    bk_free(scene->engine->heap, f.is_face);
    bk_free(scene->engine->heap, f.ring_thickness);
    bk_free(scene->engine->heap, f.piece_thickness);
    bk_adjacency_free(scene->engine, &f.edges_at_vertex);
    bk_adjacency_free(scene->engine, &f.edges_beside_edge);
}
