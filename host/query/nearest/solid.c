// What a winding number needs: faces that agree in orientation, and the boundary that they leave.
// Both are found once. Only an open mesh costs more when it moves: its seams may part or meet, and
// the tree over its boundary is refitted.
#include "nearest.h"

typedef struct {
    uint32_t from, to;
    uint32_t loop_begin, loop_end; ///< The edges of its closed loop.
} boundary_edge;

/// A side is three times a face, plus the corner at which it starts.
typedef struct {
    const bk_topology *topology;
    bk_elements mesh;
    bk_arena memory;
    uint32_t *leaders;  ///< For each vertex, the one that stands for it across seams.
    int32_t *senses;    ///< For each face.
    bk_adjacency sides; ///< At an edge's lower vertex: its higher one, and each side along it.
} oriented_surface;

static uint32_t corner_of(const oriented_surface *s, uint32_t side, uint32_t ahead) {
    return s->leaders[s->mesh.faces[side / 3].corner[(side + ahead) % 3]];
}

/// 1 if the side runs from its lower vertex to its higher one, or else -1.
static int32_t way_of(const oriented_surface *s, uint32_t side) {
    return (corner_of(s, side, 0) < corner_of(s, side, 1) ? 1 : -1) * s->senses[side / 3];
}

/// A face that repeats faces as most of its copies do, and has no sense if it is a wall.
static void vote_on_repeats(oriented_surface *s) {
    const bk_topology *topology = s->topology;
    int32_t *votes = bk_arena_take(&s->memory, topology->triangle_count, sizeof *votes);
    bool *has_front = bk_arena_take(&s->memory, topology->object_count, sizeof *has_front);
    if (!votes || !has_front) return;
    const bk_primitive *faces = s->mesh.faces;
    for (uint32_t t = 0; t < topology->triangle_count; t++)
        votes[topology->originals[t]] += topology->is_reversed[t] ? -1 : 1;
    for (uint32_t f = 0; f < s->mesh.face_count; f++) {
        s->senses[f] = BK_MAX(BK_MIN(votes[faces[f].face], 1), -1);
        has_front[bk_object_of_vertex(topology, faces[f].corner[0])] |= s->senses[f] != 0;
    }
    // An object that is all walls is one surface, which was given from both sides.
    for (uint32_t f = 0; f < s->mesh.face_count; f++)
        if (!has_front[bk_object_of_vertex(topology, faces[f].corner[0])]) s->senses[f] = 1;
}

static void add_sides(const void *source, bk_adjacency *graph) {
    const oriented_surface *s = source;
    for (uint32_t f = 0; f < s->mesh.face_count; f++) {
        const uint32_t v[4] = {corner_of(s, 3 * f, 0), corner_of(s, 3 * f, 1),
                               corner_of(s, 3 * f, 2), corner_of(s, 3 * f, 0)};
        if (s->senses[f] == 0 || v[0] == v[1] || v[1] == v[2] || v[2] == v[0]) continue;
        for (uint32_t c = 0; c < 3; c++)
            bk_add_link(graph, BK_MIN(v[c], v[c + 1]), BK_MAX(v[c], v[c + 1]), 3 * f + c);
    }
}

/// Where the sides along one edge end, from the first at `k` among the links of vertex `v`.
static uint32_t end_of_edge(const bk_adjacency *sides, uint32_t v, uint32_t k) {
    uint32_t end = k + 1;
    while (end < sides->starts[v + 1] && sides->items[end].first == sides->items[k].first) end++;
    return end;
}

/// Makes the two faces at each manifold edge agree, and keeps the way that most of them face.
static void orient_faces(oriented_surface *s) {
    const uint32_t count = s->mesh.face_count;
    uint32_t *twins = bk_arena_take(&s->memory, count, sizeof(uint32_t[3])); // 1 + a side, or 0.
    uint32_t *queue = bk_arena_take(&s->memory, count, sizeof *queue);
    bool *is_seen = bk_arena_take(&s->memory, count, sizeof *is_seen);
    if (!twins || !queue || !is_seen) return;
    bool agrees = true;
    for (uint32_t v = 0; v < s->topology->vertex_count; v++)
        for (uint32_t k = s->sides.starts[v], end; k < s->sides.starts[v + 1]; k = end) {
            end = end_of_edge(&s->sides, v, k);
            const uint32_t a = s->sides.items[k].second, b = s->sides.items[end - 1].second;
            if (end - k != 2 || corner_of(s, a, 2) == corner_of(s, b, 2)) continue;
            twins[a] = b + 1;
            twins[b] = a + 1;
            agrees &= way_of(s, a) != way_of(s, b);
        }
    for (uint32_t seed = 0; seed < count && !agrees; seed++) {
        if (is_seen[seed]) continue;
        uint32_t size = 0, flipped = 0;
        is_seen[queue[size++] = seed] = true;
        for (uint32_t next = 0; next < size; next++)
            for (uint32_t side = 3 * queue[next]; side < 3 * queue[next] + 3; side++) {
                const uint32_t twin = twins[side] - 1;
                if (!twins[side] || is_seen[twin / 3]) continue;
                is_seen[queue[size++] = twin / 3] = true;
                if (way_of(s, side) != way_of(s, twin)) continue;
                s->senses[twin / 3] *= -1;
                flipped++;
            }
        for (uint32_t k = 0; flipped > size / 2 && k < size; k++) s->senses[queue[k]] *= -1;
    }
}

/// Links each edge from its start, as often as its sides fail to cancel.
static void add_boundary(const void *source, bk_adjacency *graph) {
    const oriented_surface *s = source;
    for (uint32_t v = 0; v < s->topology->vertex_count; v++)
        for (uint32_t k = s->sides.starts[v]; k < s->sides.starts[v + 1];) {
            const uint32_t end = end_of_edge(&s->sides, v, k), high = s->sides.items[k].first;
            int32_t net = 0;
            for (; k < end; k++) net += way_of(s, s->sides.items[k].second);
            for (; net > 0; net--) bk_add_link(graph, v, high, 0);
            for (; net < 0; net++) bk_add_link(graph, high, v, 0);
        }
}

static void add_members(const void *source, bk_adjacency *graph) {
    const bk_topology *topology = source;
    for (uint32_t v = topology->vertex_count; v-- > 0;)
        bk_add_link(graph, bk_object_of_vertex(topology, v), v, 0);
}

/// Lays out the tree of one object's edges. Loops are parted from each other before any is cut.
static void shape_tree(const boundary_edge *edges, uint32_t begin, uint32_t end,
                       bk_boundary_node *nodes) {
    nodes[0] = (bk_boundary_node){.first = begin, .edges = end - begin};
    for (bk_boundary_node *node = nodes; node < nodes + 2 * (size_t)(end - begin) - 1; node++) {
        const uint32_t first = node->first, last = first + node->edges - 1;
        const bool is_one_loop = edges[first].loop_end > last;
        node->from = edges[first].from;
        node->to = is_one_loop ? edges[last].to : node->from;
        if (first == last) continue;
        uint32_t cut = first + node->edges / 2;
        if (!is_one_loop)
            cut = edges[cut].loop_begin > first ? edges[cut].loop_begin : edges[cut].loop_end;
        node[1] = (bk_boundary_node){.first = first, .edges = cut - first};
        node[2 * (size_t)(cut - first)] = (bk_boundary_node){.first = cut, .edges = last + 1 - cut};
    }
}

/// As many edges leave a vertex as reach it, so a walk along unused ones ends where it began.
static void store_boundary(bk_nearest *nearest, oriented_surface *s, bk_adjacency leaving) {
    const bk_topology *topology = s->topology;
    const size_t total = leaving.starts[topology->vertex_count];
    const bk_adjacency members =
        bk_arena_adjacency(&s->memory, topology, topology->object_count, add_members);
    boundary_edge *edges = bk_arena_take(&s->memory, total, sizeof *edges);
    bk_boundary_node *nodes = bk_arena_take(&s->memory, 2 * total, sizeof *nodes);
    uint32_t *used = bk_arena_take(&s->memory, topology->vertex_count, sizeof *used);
    if (!members.items || !edges || !nodes || !used) return;
    uint32_t count = 0, node_count = 0;
    for (size_t object = 0; object < topology->object_count; object++) {
        const uint32_t first = count;
        for (uint32_t k = members.starts[object]; k < members.starts[object + 1]; k++) {
            const uint32_t begin = count;
            for (uint32_t v = members.items[k].first;
                 leaving.starts[v] + used[v] < leaving.starts[v + 1]; v = edges[count++].to)
                edges[count] = (boundary_edge){
                    v, leaving.items[leaving.starts[v] + used[v]++].first, begin, 0};
            for (uint32_t e = begin; e < count; e++) edges[e].loop_end = count;
        }
        if (count == first) continue;
        shape_tree(edges, first, count, nodes + node_count);
        node_count += 2 * (count - first) - 1;
    }
    bk_store(&nearest->workspace, &nearest->solid.boundary, nodes, node_count * sizeof *nodes);
    nearest->solid.node_count = node_count;
}

static void list_seams(bk_nearest *nearest, oriented_surface *s, bk_adjacency leaving) {
    bk_solid_tables *solid = &nearest->solid;
    bk_link *seams = bk_arena_take(&s->memory, s->topology->vertex_count, sizeof *seams);
    solid->seam_count = 0;
    for (uint32_t v = 0; seams && v < s->topology->vertex_count; v++)
        if (leaving.starts[v + 1] > leaving.starts[v]) seams[solid->seam_count++] = (bk_link){v, v};
    if (solid->seam_count)
        bk_store(&nearest->workspace, &solid->seams, seams, solid->seam_count * sizeof *seams);
    solid->has_seams_listed = bk_is_ok(nearest->engine);
}

/// Finds the senses and the boundary. The first time, that also shows where seams can be.
static void trace_surface(bk_nearest *nearest) {
    const bk_topology *topology = nearest->topology;
    bk_solid_tables *solid = &nearest->solid;
    oriented_surface s = {
        topology, bk_elements_of(topology), bk_arena_on(nearest->engine), NULL, NULL, {0}};
    const uint32_t vertices = topology->vertex_count, faces = s.mesh.face_count;
    BK_TAKE(&s.memory, s.leaders, vertices);
    BK_TAKE(&s.memory, s.senses, faces);
    if (s.leaders && s.senses) {
        const bk_link *seams = bk_stored(&solid->seams);
        for (uint32_t v = 0; v < vertices; v++) s.leaders[v] = v;
        for (uint32_t k = 0; solid->has_seams_listed && k < solid->seam_count; k++)
            s.leaders[seams[k].first] = seams[k].second;
        for (uint32_t f = 0; f < faces; f++) s.senses[f] = 1;
        if (topology->originals) vote_on_repeats(&s);
        s.sides = bk_arena_adjacency(&s.memory, &s, vertices, add_sides);
    }
    bk_adjacency leaving = {0};
    if (s.sides.items) {
        bk_adjacency_sort(&s.sides, vertices);
        orient_faces(&s);
        leaving = bk_arena_adjacency(&s.memory, &s, vertices, add_boundary);
    }
    if (leaving.items) {
        solid->has_senses = false;
        for (uint32_t f = 0; f < faces; f++) solid->has_senses |= s.senses[f] != 1;
        if (solid->has_senses)
            bk_store(&nearest->workspace, &solid->senses, s.senses, faces * sizeof *s.senses);
        solid->node_count = 0;
        const bool is_first = !solid->has_seams_listed;
        if (is_first) list_seams(nearest, &s, leaving);
        else if (leaving.starts[vertices]) store_boundary(nearest, &s, leaving);
        solid->is_traced = bk_is_ok(nearest->engine) && !(is_first && solid->seam_count);
    }
    bk_arena_free(&s.memory);
}

/// Joins the seams' vertices that coincide within an object, and notes if that is news.
static void weld_seams(bk_nearest *nearest, const bk_path *paths) {
    bk_engine *engine = nearest->engine;
    bk_solid_tables *solid = &nearest->solid;
    bk_link *seams = bk_host_memory(engine, &solid->seams);
    bool stays_closed = solid->is_traced && solid->node_count == 0;
    for (uint32_t k = 0; seams && stays_closed && k < solid->seam_count; k++)
        stays_closed = bk_vec_largest(bk_vec_sub(paths[seams[k].first].start,
                                                 paths[seams[k].second].start)) == 0;
    if (!seams || stays_closed) return;
    struct {
        bk_vec place;
        uint64_t object;
    } *records = bk_new(engine, solid->seam_count, sizeof *records);
    for (uint32_t k = 0; records && k < solid->seam_count; k++) {
        records[k].place = bk_vec_add(paths[seams[k].first].start, bk_vec_of(0, 0, 0));
        records[k].object = bk_object_of_vertex(nearest->topology, seams[k].first);
    }
    uint32_t *firsts = records ? bk_first_equal_records(records, sizeof *records, solid->seam_count,
                                                        engine->heap, &engine->error)
                               : NULL;
    for (uint32_t k = 0; firsts && k < solid->seam_count; k++) {
        solid->is_traced &= seams[k].second == seams[firsts[k]].first;
        seams[k].second = seams[firsts[k]].first;
    }
    bk_free(engine->heap, firsts);
    bk_free(engine->heap, records);
}

static bk_vec least_of(bk_vec a, bk_vec b) {
    return bk_vec_of(bk_min(a.x, b.x), bk_min(a.y, b.y), bk_min(a.z, b.z));
}

static bk_vec greatest_of(bk_vec a, bk_vec b) {
    return bk_vec_of(bk_max(a.x, b.x), bk_max(a.y, b.y), bk_max(a.z, b.z));
}

/// A node's surface is those of its children, and the triangle between the three chords.
static void refit_boundary(bk_nearest *nearest, const bk_path *paths) {
    bk_solid_tables *solid = &nearest->solid;
    bk_boundary_node *nodes = bk_host_memory(nearest->engine, &solid->boundary);
    if (!nodes) return;
    const double scale = nearest->step->units.scale;
    for (uint32_t k = solid->node_count; k-- > 0;) {
        bk_boundary_node *node = nodes + k;
        const bk_vec from = paths[node->from].start, to = paths[node->to].start;
        if (node->edges == 1) {
            node->low = least_of(from, to);
            node->high = greatest_of(from, to);
            continue;
        }
        const bk_boundary_node *left = node + 1, *right = node + 2 * (size_t)left->edges;
        const bk_vec cut = bk_vec_sub(paths[right->from].start, from);
        node->low = least_of(left->low, right->low);
        node->high = greatest_of(left->high, right->high);
        node->area = left->area + right->area +
                     0.5 * bk_vec_length(bk_vec_cross(bk_vec_scale(cut, scale),
                                                      bk_vec_scale(bk_vec_sub(to, from), scale)));
    }
    bk_upload(nearest->engine, &solid->boundary, solid->node_count * sizeof *nodes);
}

void bk_prepare_solid(bk_nearest *nearest) {
    bk_solid_tables *solid = &nearest->solid;
    if (solid->is_fitted || !bk_is_ok(nearest->engine) ||
        bk_count_of(nearest->topology, BK_FACES) == 0)
        return;
    if (!solid->has_seams_listed) {
        bk_switch_stage(nearest->context, BK_STAGE_SETUP);
        trace_surface(nearest);
    }
    const bk_path *paths = solid->seam_count
                               ? bk_download(nearest->engine, &nearest->step->paths,
                                             nearest->topology->vertex_count * sizeof *paths)
                               : NULL;
    if (paths) {
        weld_seams(nearest, paths);
        if (!solid->is_traced) trace_surface(nearest);
        if (solid->node_count) refit_boundary(nearest, paths);
    }
    solid->is_fitted = bk_is_ok(nearest->engine);
}

bk_solid_ranges bk_ranges_of_solid(const bk_nearest *nearest) {
    const bk_solid_tables *solid = &nearest->solid;
    bk_solid_ranges ranges = {nearest->topology->starts[BK_FACES], solid->has_senses, 0, 0};
    const bk_boundary_node *nodes = bk_stored(&solid->boundary);
    while (solid->is_fitted && ranges.end < solid->node_count) {
        const uint32_t object = bk_object_of_vertex(nearest->topology, nodes[ranges.end].from);
        if (object > nearest->object) break;
        ranges.end += 2 * nodes[ranges.end].edges - 1;
        if (object < nearest->object && nearest->object != BK_NONE) ranges.begin = ranges.end;
    }
    return ranges;
}
