// For each vertex, the edges that are close to it along the surface: those that the rest shape
// joins to it without leaving a ball around it. Layers that merely lie close are not joined so.
#include "detector.h"

#include <stdatomic.h>
#include <stdlib.h>

/// The ball's radius, in thicknesses. A surface may shrink by a third before it meets itself, and a
/// fold collides from 1.5 thicknesses beyond its crease.
#define REACH 1.5

enum { MOST_ENTRIES = 1 << 28, LEAST_BLOCK = 1024, SAMPLES = 64 };

typedef struct {
    uint32_t *queue, length;
    uint32_t
        *seen; ///< For each edge and then each vertex, the stamp of the last flood that met it.
    uint32_t stamp;
} frontier;

typedef struct {
    const bk_detector *detector;
    bk_elements mesh;
    uint32_t block_count;
    bk_adjacency edges_at_vertex, edges_beside_edge;
    double thickness;
    double *ring_thickness;  ///< The largest among a vertex and its neighbours,
    double *piece_thickness; ///< and in its connected piece. Both NULL for an even thickness.
    bool *is_face;           ///< For each vertex: some face has it for all three corners.
    uint32_t *starts;        ///< Of each vertex's list; until they are summed, the lists' lengths.
    uint64_t *edges;         ///< NULL while the lists are only counted.
    frontier *fronts;        ///< One for each block of vertices.
    atomic_size_t *total;
} flood;

static void link_ends(const void *elements, bk_adjacency *graph) {
    const bk_elements *mesh = elements;
    for (uint32_t e = 0; e < mesh->edge_count; e++)
        for (int c = 0; c < 2; c++) bk_add_link(graph, mesh->edges[e].corner[c], e, e);
}

static void link_sides(const void *elements, bk_adjacency *graph) {
    const bk_elements *mesh = elements;
    for (const bk_primitive *face = mesh->faces; face < mesh->faces + mesh->face_count; face++) {
        if (!bk_has_three_corners(face)) continue;
        uint32_t sides[3];
        for (int c = 0; c < 3; c++)
            sides[c] = bk_find_edge(mesh, face->corner[c], face->corner[(c + 1) % 3]);
        for (int c = 0; c < 3; c++)
            bk_add_link(graph, sides[c], sides[(c + 1) % 3], sides[(c + 2) % 3]);
    }
}

static void spread_thickness(flood *f, bk_arena *memory) {
    const bk_detector *d = f->detector;
    const double *own = d->topology->thickness;
    double *ring = BK_TAKE(memory, f->ring_thickness, d->topology->vertex_count);
    double *piece = BK_TAKE(memory, f->piece_thickness, d->topology->vertex_count);
    uint32_t *parents = bk_new(d->engine, d->topology->vertex_count, sizeof *parents);
    if (ring && piece && parents) {
        for (uint32_t v = 0; v < d->topology->vertex_count; v++) parents[v] = v;
        for (uint32_t e = 0; e < f->mesh.edge_count; e++) {
            const uint32_t *ends = f->mesh.edges[e].corner;
            const double larger = bk_max(bk_max(own[ends[0]], own[ends[1]]), f->thickness);
            for (int c = 0; c < 2; c++) ring[ends[c]] = bk_max(ring[ends[c]], larger);
            bk_unite(parents, ends[0], ends[1]);
        }
        for (uint32_t v = 0; v < d->topology->vertex_count; v++) {
            const uint32_t root = bk_find_root(parents, v);
            piece[root] = bk_max(piece[root], ring[v]);
        }
        for (uint32_t v = 0; v < d->topology->vertex_count; v++)
            piece[v] = piece[bk_find_root(parents, v)];
    }
    bk_free(d->engine->heap, parents);
}

static double distance_to_edge(const flood *f, uint32_t vertex, uint32_t edge) {
    const bk_vec *rest = f->detector->topology->rest;
    const uint32_t *ends = f->mesh.edges[edge].corner;
    const bk_vec from = bk_vec_sub(rest[ends[0]], rest[vertex]),
                 side = bk_vec_sub(rest[ends[1]], rest[ends[0]]);
    return bk_distance_to_side(from, side);
}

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

static void keep_edge(uint64_t *list, uint32_t *count, uint32_t a, uint32_t b) {
    if (list) list[*count] = bk_edge_key(a, b);
    ++*count;
}

/// Returns the length of a vertex's list, and writes it unless `list` is NULL.
static uint32_t flood_from(const flood *f, uint32_t vertex, frontier *front, uint64_t *list) {
    const bk_vec *rest = f->detector->topology->rest;
    const double *ring = f->ring_thickness;
    const double radius = REACH * (ring ? f->piece_thickness[vertex] : f->thickness);
    uint32_t count = 0;
    front->stamp++;
    front->length = 0;
    visit_neighbours(front, &f->edges_at_vertex, vertex);
    for (uint32_t k = 0; k < front->length; k++) {
        const uint32_t edge = front->queue[k], *ends = f->mesh.edges[edge].corner;
        const double distance = distance_to_edge(f, vertex, edge);
        if (distance > radius) continue;
        const double local =
            ring ? REACH * bk_max(ring[vertex], bk_max(ring[ends[0]], ring[ends[1]])) : radius;
        if (ends[0] != vertex && ends[1] != vertex && distance <= local)
            keep_edge(list, &count, ends[0], ends[1]);
        visit_neighbours(front, &f->edges_beside_edge, edge);
        for (int c = 0; c < 2; c++) {
            uint32_t *seen = &front->seen[f->mesh.edge_count + ends[c]];
            if (*seen != front->stamp &&
                bk_vec_length(bk_vec_sub(rest[ends[c]], rest[vertex])) <= radius) {
                visit_neighbours(front, &f->edges_at_vertex, ends[c]);
                if (f->is_face[ends[c]]) keep_edge(list, &count, ends[c], ends[c]);
            }
            *seen = front->stamp;
        }
    }
    if (list) qsort(list, count, sizeof *list, compare_keys);
    return count;
}

static void flood_blocks(const void *data, uint32_t begin, uint32_t end) {
    const flood *f = data;
    const uint64_t count = f->detector->topology->vertex_count;
    for (uint32_t b = begin; b < end; b++) {
        frontier front = f->fronts[b];
        for (uint64_t v = count * b / f->block_count;
             v < count * (b + 1) / f->block_count && *f->total <= MOST_ENTRIES; v++) {
            if (!f->edges) {
                f->starts[v + 1] = flood_from(f, (uint32_t)v, &front, NULL);
                if (f->starts[v + 1]) *f->total += f->starts[v + 1];
            } else if (f->starts[v + 1] > f->starts[v]) {
                flood_from(f, (uint32_t)v, &front, f->edges + f->starts[v]);
            }
        }
        f->fronts[b] = front;
    }
}

/// Whether most of some evenly spaced vertices have over four times their share of the limit.
static bool is_hopeless(const flood *f) {
    const uint64_t count = f->detector->topology->vertex_count;
    uint32_t crowded = 0;
    for (uint64_t k = 0; k < SAMPLES && count > SAMPLES; k++)
        crowded += flood_from(f, (uint32_t)(count * k / SAMPLES), f->fronts, NULL) * count / 4 >
                   MOST_ENTRIES;
    return crowded > SAMPLES / 2;
}

/// The lists are counted first, so that they take no memory beyond their own, within the budget.
static void store_lists(bk_detector *d, flood *f) {
    bk_surface *surface = d->surface;
    bk_pool *pool = d->context->cpu.pool;
    if (is_hopeless(f)) *f->total = SIZE_MAX;
    else bk_parallel_for(pool, 0, f->block_count, 1, flood_blocks, f);
    if (*f->total > MOST_ENTRIES)
        bk_fail(&d->engine->error, BK_ERROR_INPUT,
                "a thickness of %g spans too many edges: over %d pairs of a vertex and an edge are "
                "that close along the surface, the limit; lower it, or check the rest shape",
                bk_max(f->thickness, d->topology->largest_thickness), MOST_ENTRIES);
    surface->has_any = *f->total > 0;
    if (!surface->has_any || !bk_is_ok(d->engine)) return;
    for (uint32_t v = 0; v < d->topology->vertex_count; v++) f->starts[v + 1] += f->starts[v];
    const size_t size = *f->total * sizeof *f->edges;
    bk_store(&d->workspace, &surface->starts, f->starts,
             (d->topology->vertex_count + 1) * sizeof *f->starts);
    bk_reserve(&d->workspace, &surface->edges, size);
    f->edges = bk_host_memory(d->engine, &surface->edges);
    if (f->edges) bk_parallel_for(pool, 0, f->block_count, 1, flood_blocks, f);
    bk_upload(d->engine, &surface->edges, size);
}

static bool serves(const bk_surface *surface, double thickness) {
    return surface->is_current && surface->thickness == thickness;
}

void bk_update_surface(bk_detector *d) {
    const double thickness = d->step->thickness;
    // A budget has better uses than a second set of lists.
    if (!serves(d->surface, thickness) && !d->engine->budget)
        d->surface = d->surfaces + (d->surface == d->surfaces);
    bk_surface *surface = d->surface;
    if (serves(surface, thickness)) return;
    bk_switch_stage(d->context, BK_STAGE_SETUP);
    if (!bk_is_ok(d->engine)) return;
    atomic_size_t total = 0;
    flood f = {.detector = d,
               .mesh = bk_elements_of(d->topology),
               .block_count = BK_MIN(d->topology->vertex_count / LEAST_BLOCK + 1,
                                     d->context->cpu.info.threads),
               .thickness = thickness,
               .total = &total};
    bk_arena memory = bk_arena_on(d->engine);
    f.edges_at_vertex = bk_arena_adjacency(&memory, &f.mesh, d->topology->vertex_count, link_ends);
    f.edges_beside_edge = bk_arena_adjacency(&memory, &f.mesh, f.mesh.edge_count, link_sides);
    if (d->topology->thickness) spread_thickness(&f, &memory);
    BK_TAKE(&memory, f.is_face, d->topology->vertex_count);
    for (uint32_t k = 0; f.is_face && k < f.mesh.face_count; k++) {
        const uint32_t *v = f.mesh.faces[k].corner;
        f.is_face[v[0]] |= v[0] == v[1] && v[1] == v[2];
    }
    BK_TAKE(&memory, f.starts, d->topology->vertex_count + 1);
    BK_TAKE(&memory, f.fronts, f.block_count);
    const size_t words = 2 * (size_t)f.mesh.edge_count + d->topology->vertex_count;
    uint32_t *scratch = bk_arena_take(&memory, f.block_count * words, sizeof *scratch);
    if (f.is_face && f.starts && f.fronts && scratch && bk_is_ok(d->engine)) {
        for (uint32_t b = 0; b < f.block_count; b++)
            f.fronts[b] = (frontier){.queue = scratch + b * words,
                                     .seen = scratch + b * words + f.mesh.edge_count};
        store_lists(d, &f);
    }
    surface->thickness = thickness;
    surface->is_current = bk_is_ok(d->engine);
    bk_arena_free(&memory);
}
