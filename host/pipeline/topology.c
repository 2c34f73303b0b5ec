#include "topology.h"

typedef struct {
    uint32_t vertex_count;
    bk_triangles triangles;
    const bk_scene_options *options;
    const uint32_t *leaders;
} soup;

uint32_t *bk_first_equal_records(const void *records, size_t size, size_t count,
                                 bk_engine *engine) {
    const uint32_t bits = bk_bit_width(count + count / 2) + 1;
    const size_t slots = (size_t)1 << bits;
    uint32_t *table = bk_new(engine, slots, sizeof *table);
    uint32_t *firsts = table ? bk_new(engine, count, sizeof *firsts) : NULL;
    const char *bytes = records;
    for (size_t i = 0; firsts && i < count; i++) {
        uint64_t hash = 0;
        for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
            uint32_t word;
            memcpy(&word, bytes + i * size + at, sizeof word);
            hash = (hash ^ hash >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        }
        size_t slot = (size_t)(hash >> (64 - bits));
        while (table[slot] && memcmp(bytes + (table[slot] - 1) * size, bytes + i * size, size) != 0)
            slot = (slot + 1) & (slots - 1);
        if (!table[slot]) table[slot] = (uint32_t)i + 1;
        firsts[i] = table[slot] - 1;
    }
    bk_free(engine->heap, table);
    return firsts;
}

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
    uint32_t *firsts =
        sorted ? bk_first_equal_records(sorted, sizeof *sorted, s->triangles.count, engine) : NULL;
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

bk_topology bk_topology_of(bk_cpu *cpu, uint32_t vertex_count, bk_triangles triangles,
                           const bk_scene_options *options, const uint32_t *leaders,
                           bk_error *error) {
    const soup s = {vertex_count, triangles, options, leaders};
    bk_engine engine = bk_cpu_engine(cpu);
    bk_workspace workspace = {.engine = &engine};
    bk_sorter sorter = {0};
    edge_list edges;
    find_edges(&s, &workspace, &sorter, &edges);

    bk_topology topology = {0};
    if (bk_is_ok(&engine))
        topology.primitives =
            bk_new(&engine, vertex_count + triangles.count + edges.count, sizeof(bk_primitive));
    if (topology.primitives) {
        uint32_t count = 0;
        for (uint32_t v = 0; v < vertex_count; v++)
            if (bk_leader_of(leaders, v) == v)
                topology.primitives[count++] = (bk_primitive){{v, v, v}, BK_NONE};
        topology.starts[BK_FACES] = count;
        count += list_faces(&s, topology.primitives + count, &topology, &engine);
        topology.starts[BK_EDGES] = count;
        for (uint32_t e = 0; e < edges.count; e++) {
            const uint64_t low = edges.keys[e] >> edges.shift,
                           high = edges.keys[e] - (low << edges.shift);
            topology.primitives[count++] =
                (bk_primitive){{(uint32_t)low, (uint32_t)high, (uint32_t)high}, BK_NONE};
        }
        topology.starts[BK_KINDS] = count;
    }
    bk_workspace_release(&workspace);
    bk_report(&engine.error, error);
    return topology;
}
