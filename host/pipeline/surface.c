// For each vertex, the edges that are close to it along the surface: those that the rest shape
// joins to it without leaving a ball around it. Layers that merely lie close are not joined so.
#include "scene.h"

#include <stdlib.h>

/// The ball's radius, in thicknesses. A surface may shrink by a third before it meets itself, and a
/// fold collides from 1.5 thicknesses beyond its crease.
#define REACH 1.5

enum { MOST_ENTRIES = 1 << 28, LEAST_BLOCK = 1024 };

/// Node n's neighbours are items[starts[n]] up to items[starts[n + 1]].
typedef struct {
    uint32_t *starts, *items;
} adjacency;

/// What one thread finds, for a run of vertices.
typedef struct {
    uint64_t *edges;
    size_t count, capacity;
    bk_error error;
} block;

typedef struct {
    const bk_scene *scene;
    const bk_primitive *faces, *edges;
    uint32_t face_count, edge_count, block_count;
    adjacency edges_at_vertex, edges_beside_edge;
    double thickness;
    double *ring_thickness;  ///< The largest among a vertex and its neighbours,
    double *piece_thickness; ///< and in its connected piece. Both NULL for an even thickness.
    uint32_t *counts;
    block *blocks;
    size_t most_in_block;
} flood;

/// Called twice with the same links: first to count them, and then, once `items` exists, to store
/// them.
static void link_nodes(adjacency *graph, uint32_t from, uint32_t to) {
    if (graph->items) graph->items[--graph->starts[from]] = to;
    else graph->starts[from]++;
}

static void link_ends(const flood *f, adjacency *graph) {
    for (uint32_t e = 0; e < f->edge_count; e++)
        for (int c = 0; c < 2; c++) link_nodes(graph, f->edges[e].corner[c], e);
}

static uint32_t find_edge(const flood *f, uint32_t a, uint32_t b) {
    const uint64_t key = bk_edge_key(a, b);
    uint32_t low = 0, high = f->edge_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (bk_edge_key(f->edges[middle].corner[0], f->edges[middle].corner[1]) < key)
            low = middle + 1;
        else high = middle;
    }
    return low;
}

static void link_sides(const flood *f, adjacency *graph) {
    for (uint32_t face = 0; face < f->face_count; face++) {
        const uint32_t *v = f->faces[face].corner;
        if (v[0] == v[1] || v[1] == v[2] || v[2] == v[0]) continue;
        const uint32_t sides[3] = {find_edge(f, v[0], v[1]), find_edge(f, v[1], v[2]),
                                   find_edge(f, v[2], v[0])};
        for (int c = 0; c < 3; c++) {
            link_nodes(graph, sides[c], sides[(c + 1) % 3]);
            link_nodes(graph, sides[c], sides[(c + 2) % 3]);
        }
    }
}

static adjacency make_adjacency(const flood *f, size_t nodes,
                                void (*link)(const flood *, adjacency *), bk_error *error) {
    adjacency graph = {bk_allocate(nodes + 1, sizeof(uint32_t), error), NULL};
    if (!graph.starts) return graph;
    link(f, &graph);
    for (size_t n = 0; n < nodes; n++) graph.starts[n + 1] += graph.starts[n];
    graph.items = bk_allocate(graph.starts[nodes], sizeof(uint32_t), error);
    if (graph.items) link(f, &graph);
    return graph;
}

static void spread_thickness(flood *f, bk_error *error) {
    const bk_scene *scene = f->scene;
    const double *own = scene->thickness;
    double *ring = f->ring_thickness = bk_allocate(scene->vertex_count, sizeof(double), error);
    double *piece = f->piece_thickness = bk_allocate(scene->vertex_count, sizeof(double), error);
    uint32_t *parents = bk_allocate(scene->vertex_count, sizeof *parents, error);
    if (ring && piece && parents) {
        for (uint32_t v = 0; v < scene->vertex_count; v++) parents[v] = v;
        for (uint32_t e = 0; e < f->edge_count; e++) {
            const uint32_t *ends = f->edges[e].corner;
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
    free(parents);
}

static double distance_to_edge(const flood *f, uint32_t vertex, uint32_t edge) {
    const bk_vec *rest = f->scene->rest;
    const uint32_t *ends = f->edges[edge].corner;
    const bk_vec from = bk_vec_sub(rest[ends[0]], rest[vertex]),
                 side = bk_vec_sub(rest[ends[1]], rest[ends[0]]);
    return bk_vec_length(bk_vec_step(from, side, bk_closest_on_side(from, side)));
}

static void keep_edge(const flood *f, block *out, uint64_t key) {
    if (out->count == out->capacity) {
        uint64_t *larger = out->count < f->most_in_block
                               ? realloc(out->edges, (2 * out->count + 64) * sizeof key)
                               : NULL;
        if (!larger) {
            bk_fail(&out->error, BK_ERROR_MEMORY,
                    "the thickness spans too many edges: their lists outgrew %zuM",
                    (out->count * sizeof key * f->block_count >> 20) + 1);
            return;
        }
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

static void visit_neighbours(frontier *front, const adjacency *graph, uint32_t node) {
    for (uint32_t k = graph->starts[node]; k < graph->starts[node + 1]; k++) {
        const uint32_t edge = graph->items[k];
        if (front->seen[edge] != front->stamp) front->queue[front->length++] = edge;
        front->seen[edge] = front->stamp;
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
        const uint32_t edge = front->queue[k], *ends = f->edges[edge].corner;
        const double distance = distance_to_edge(f, vertex, edge);
        if (distance > radius) continue;
        const double local =
            ring ? REACH * bk_max(ring[vertex], bk_max(ring[ends[0]], ring[ends[1]])) : radius;
        if (ends[0] != vertex && ends[1] != vertex && distance <= local)
            keep_edge(f, out, bk_edge_key(ends[0], ends[1]));
        visit_neighbours(front, &f->edges_beside_edge, edge);
        for (int c = 0; c < 2; c++) {
            uint32_t *seen = &front->seen[f->edge_count + ends[c]];
            if (*seen != front->stamp &&
                bk_vec_length(bk_vec_sub(rest[ends[c]], rest[vertex])) <= radius)
                visit_neighbours(front, &f->edges_at_vertex, ends[c]);
            *seen = front->stamp;
        }
    }
    if (out->count > first)
        qsort(out->edges + first, out->count - first, sizeof *out->edges, compare_keys);
    f->counts[vertex + 1] = (uint32_t)(out->count - first);
}

static void flood_blocks(const void *data, uint32_t begin, uint32_t end) {
    const flood *f = data;
    const uint64_t count = f->scene->vertex_count;
    for (uint32_t b = begin; b < end; b++) {
        block *out = &f->blocks[b];
        frontier front = {.queue = bk_allocate(f->edge_count, sizeof(uint32_t), &out->error),
                          .seen =
                              bk_allocate(f->edge_count + count, sizeof(uint32_t), &out->error)};
        for (uint64_t v = count * b / f->block_count;
             v < count * (b + 1) / f->block_count && out->error.status == BK_OK; v++)
            flood_from(f, (uint32_t)v, &front, out);
        free(front.queue);
        free(front.seen);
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
    bk_error *error = &scene->engine->error;
    const uint32_t *starts = scene->starts;
    const bk_primitive *primitives =
        bk_download(scene->engine, &scene->primitives, starts[BK_KINDS] * sizeof *primitives);
    if (!primitives) return;
    flood f = {.scene = scene,
               .faces = primitives + starts[BK_FACES],
               .edges = primitives + starts[BK_EDGES],
               .face_count = starts[BK_EDGES] - starts[BK_FACES],
               .edge_count = starts[BK_KINDS] - starts[BK_EDGES],
               .block_count =
                   BK_MIN(scene->vertex_count / LEAST_BLOCK + 1, scene->context->cpu.info.threads),
               .thickness = thickness};
    f.most_in_block = MOST_ENTRIES / f.block_count;
    f.edges_at_vertex = make_adjacency(&f, scene->vertex_count, link_ends, error);
    f.edges_beside_edge = make_adjacency(&f, f.edge_count, link_sides, error);
    if (scene->thickness) spread_thickness(&f, error);
    f.counts = bk_allocate(scene->vertex_count + 1, sizeof *f.counts, error);
    f.blocks = bk_allocate(f.block_count, sizeof *f.blocks, error);
    if (f.counts && f.blocks && bk_is_ok(scene->engine)) {
        bk_parallel_for(scene->context->cpu.pool, 0, f.block_count, 1, flood_blocks, &f);
        store_lists(scene, &f);
    }
    surface->thickness = thickness;
    surface->is_current = bk_is_ok(scene->engine);

    for (uint32_t b = 0; f.blocks && b < f.block_count; b++) free(f.blocks[b].edges);
    void *held[] = {f.blocks,
                    f.counts,
                    f.ring_thickness,
                    f.piece_thickness,
                    f.edges_at_vertex.starts,
                    f.edges_at_vertex.items,
                    f.edges_beside_edge.starts,
                    f.edges_beside_edge.items};
    for (size_t k = 0; k < sizeof held / sizeof *held; k++) free(held[k]);
}
