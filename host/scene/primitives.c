// From a triangle soup to its distinct vertices, faces and edges, in canonical order.
#include "topology.h"

typedef struct {
    uint32_t vertex_count;
    bk_triangles triangles;
    const bk_scene_options *options;
    const uint32_t *leaders;
} soup;

static bk_primitive face_of(const soup *s, size_t face) {
    const uint32_t *v = s->triangles.indices + 3 * face;
    return (bk_primitive){{bk_leader_of(s->leaders, v[0]), bk_leader_of(s->leaders, v[1]),
                           bk_leader_of(s->leaders, v[2])},
                          (uint32_t)face};
}

/// Exchanging two corners changes this, and rolling all three does not.
static bool is_ascending(bk_primitive face) {
    const uint32_t *v = face.corner;
    return (v[0] < v[1]) + (v[1] < v[2]) + (v[2] < v[0]) == 2;
}

static void note_repeats(const soup *s, uint32_t *firsts, bk_topology *topology,
                         bk_engine *engine) {
    topology->originals = firsts;
    topology->is_reversed = bk_new(engine, s->triangles.count, sizeof(bool));
    for (size_t f = 0; topology->is_reversed && f < s->triangles.count; f++)
        topology->is_reversed[f] =
            is_ascending(face_of(s, f)) != is_ascending(face_of(s, firsts[f]));
}

static uint32_t list_faces(const soup *s, bk_primitive *faces, bk_topology *topology,
                           bk_engine *engine) {
    uint32_t(*sorted)[3] = bk_new(engine, s->triangles.count, sizeof *sorted);
    for (size_t f = 0; sorted && f < s->triangles.count; f++) {
        const bk_primitive face = face_of(s, f);
        const uint32_t *v = face.corner, low = BK_MIN(v[0], v[1]), high = BK_MAX(v[0], v[1]);
        sorted[f][0] = BK_MIN(low, v[2]);
        sorted[f][2] = BK_MAX(high, v[2]);
        sorted[f][1] = v[0] + v[1] + v[2] - sorted[f][0] - sorted[f][2];
    }
    uint32_t *firsts = sorted ? bk_first_equal_records(sorted, sizeof *sorted, s->triangles.count,
                                                       engine->heap, &engine->error)
                              : NULL;
    uint32_t count = 0;
    for (size_t f = 0; firsts && f < s->triangles.count; f++)
        if (firsts[f] == f) faces[count++] = face_of(s, f);
    if (firsts && count < s->triangles.count) note_repeats(s, firsts, topology, engine);
    else bk_free(engine->heap, firsts);
    bk_free(engine->heap, sorted);
    return count;
}

typedef struct {
    uint64_t *keys;
    bool *has_edge;
    uint32_t count, shift;
} edge_list;

static void add_edge(edge_list *list, uint32_t a, uint32_t b) {
    list->has_edge[a] = list->has_edge[b] = true;
    list->keys[list->count++] = (uint64_t)BK_MIN(a, b) << list->shift | BK_MAX(a, b);
}

/// A vertex on no edge is a loose point, which is an edge of length zero too.
static void list_edges(const soup *s, edge_list *list) {
    for (size_t f = 0; f < s->triangles.count; f++) {
        const bk_primitive face = face_of(s, f);
        for (int c = 0; c < 3; c++)
            if (face.corner[c] != face.corner[(c + 1) % 3])
                add_edge(list, face.corner[c], face.corner[(c + 1) % 3]);
    }
    for (size_t e = 0; e < s->options->edge_count; e++) {
        const uint32_t a = bk_leader_of(s->leaders, s->options->edges[2 * e]),
                       b = bk_leader_of(s->leaders, s->options->edges[2 * e + 1]);
        if (a != b) add_edge(list, a, b);
    }
    for (uint32_t v = 0; v < s->vertex_count; v++)
        if (!list->has_edge[v] && bk_leader_of(s->leaders, v) == v) add_edge(list, v, v);
}

/// Sorts the edges and moves the distinct ones to the front.
static void find_edges(const soup *s, bk_workspace *workspace, bk_sorter *sorter, edge_list *list) {
    bk_engine *engine = workspace->engine;
    bk_sorter_grow(workspace, sorter,
                   3 * s->triangles.count + s->options->edge_count + s->vertex_count + 1);
    *list = (edge_list){.keys = bk_host_memory(engine, &sorter->keys),
                        .has_edge = bk_new(engine, s->vertex_count, sizeof(bool)),
                        .shift = bk_bit_width(s->vertex_count)};
    if (list->keys && list->has_edge) list_edges(s, list);
    bk_free(engine->heap, list->has_edge);
    const uint32_t count = list->count;
    bk_clear(engine, &sorter->values, 0, count * sizeof(uint32_t));
    bk_sort(engine, sorter, count, 2 * list->shift);
    list->keys = sorter->keys.storage.host;
    list->count = 0;
    for (uint32_t k = 0; k < count; k++)
        if (k == 0 || list->keys[k] != list->keys[list->count - 1])
            list->keys[list->count++] = list->keys[k];
}

void bk_store_primitives(bk_topology *topology, bk_triangles triangles,
                         const bk_scene_options *options) {
    const soup s = {topology->vertex_count, triangles, options, topology->leaders};
    bk_engine host = bk_cpu_engine(&topology->context->cpu);
    bk_workspace workspace = {.engine = &host};
    bk_sorter sorter = {0};
    edge_list edges;
    find_edges(&s, &workspace, &sorter, &edges);
    bk_primitive *all =
        bk_is_ok(&host) ? bk_new(&host, s.vertex_count + triangles.count + edges.count, sizeof *all)
                        : NULL;
    uint32_t count = 0;
    if (all) {
        for (uint32_t v = 0; v < s.vertex_count; v++)
            if (bk_leader_of(s.leaders, v) == v) all[count++] = (bk_primitive){{v, v, v}, BK_NONE};
        topology->starts[BK_FACES] = count;
        count += list_faces(&s, all + count, topology, &host);
        topology->starts[BK_EDGES] = count;
        for (uint32_t e = 0; e < edges.count; e++) {
            const uint32_t low = (uint32_t)(edges.keys[e] >> edges.shift),
                           high = (uint32_t)(edges.keys[e] - ((uint64_t)low << edges.shift));
            all[count++] = (bk_primitive){{low, high, high}, BK_NONE};
        }
        topology->starts[BK_KINDS] = count;
    }
    bk_workspace_release(&workspace);
    if (!bk_is_ok(&host))
        bk_fail(&topology->engine->error, host.error.status, "%s", host.error.message);
    bk_store(&topology->workspace, &topology->primitives, all, count * sizeof *all);
    bk_free(host.heap, all);
}

bk_elements bk_elements_of(const bk_topology *topology) {
    static const bk_primitive none = {{0, 0, 0}, BK_NONE};
    const bk_primitive *all = bk_stored(&topology->primitives);
    if (!all) return (bk_elements){&none, &none, 0, 0};
    return (bk_elements){all + topology->starts[BK_FACES], all + topology->starts[BK_EDGES],
                         bk_count_of(topology, BK_FACES), bk_count_of(topology, BK_EDGES)};
}

uint32_t bk_find_edge(const bk_elements *mesh, uint32_t a, uint32_t b) {
    const uint64_t key = bk_edge_key(a, b);
    uint32_t low = 0, high = mesh->edge_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (bk_edge_key(mesh->edges[middle].corner[0], mesh->edges[middle].corner[1]) < key)
            low = middle + 1;
        else high = middle;
    }
    return low;
}

uint8_t *bk_flag_loose_edges(const bk_topology *topology) {
    const bk_elements mesh = bk_elements_of(topology);
    uint8_t *is_loose = bk_new(topology->engine, mesh.edge_count, 1);
    if (!is_loose) return NULL;
    memset(is_loose, 1, mesh.edge_count);
    for (uint32_t f = 0; f < mesh.face_count; f++)
        for (int c = 0; c < 3; c++) {
            const uint32_t from = mesh.faces[f].corner[c], to = mesh.faces[f].corner[(c + 1) % 3];
            if (from != to) is_loose[bk_find_edge(&mesh, from, to)] = 0;
        }
    return is_loose;
}

bool bk_has_three_corners(const bk_primitive *face) {
    const uint32_t *v = face->corner;
    return v[0] != v[1] && v[1] != v[2] && v[2] != v[0];
}
