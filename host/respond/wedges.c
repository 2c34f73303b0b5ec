// What the response derives from the topology when it first needs it.
#include "response.h"

static bool has_neighbour(const bk_adjacency *faces, uint32_t vertex, uint32_t other) {
    for (uint32_t k = faces->starts[vertex]; k < faces->starts[vertex + 1]; k++)
        if (faces->items[k].first == other || faces->items[k].second == other) return true;
    return false;
}

static void link_faces(const void *elements, bk_adjacency *graph) {
    const bk_elements *mesh = elements;
    for (const bk_primitive *face = mesh->faces; face < mesh->faces + mesh->face_count; face++)
        for (int c = 0; c < 3 && bk_has_three_corners(face); c++)
            bk_add_link(graph, face->corner[c], face->corner[(c + 1) % 3],
                        face->corner[(c + 2) % 3]);
}

static void link_faces_and_edges(const void *elements, bk_adjacency *graph) {
    const bk_elements *mesh = elements;
    link_faces(mesh, graph);
    for (const bk_primitive *edge = mesh->edges; edge < mesh->edges + mesh->edge_count; edge++)
        for (int c = 0; c < 2; c++)
            bk_add_link(graph, edge->corner[c], edge->corner[1 - c], edge->corner[1 - c]);
}

/// Copies the edges that are a side of no face, looking from the end that has fewer faces.
static uint32_t find_loose_edges(const bk_elements *mesh, const bk_adjacency *faces,
                                 bk_primitive *loose) {
    uint32_t count = 0;
    for (uint32_t e = 0; e < mesh->edge_count; e++) {
        const uint32_t a = mesh->edges[e].corner[0], b = mesh->edges[e].corner[1],
                       *starts = faces->starts;
        const bool from_a = starts[a + 1] - starts[a] < starts[b + 1] - starts[b];
        if (a != b && !has_neighbour(faces, from_a ? a : b, from_a ? b : a))
            loose[count++] = mesh->edges[e];
    }
    return count;
}

size_t bk_size_of_first_round(const bk_topology *topology) {
    const size_t faces = topology->starts[BK_EDGES] - topology->starts[BK_FACES],
                 edges = topology->starts[BK_KINDS] - topology->starts[BK_EDGES];
    const size_t loose_edges = edges - BK_MIN(edges, faces * 3 / 2);
    return (3 * faces + 2 * loose_edges) * sizeof(bk_pair) +
           topology->vertex_count * (6 * sizeof(uint32_t) + 2 * sizeof(bk_vec) + sizeof(bk_path) +
                                     sizeof(bk_leg_start) + sizeof(bk_zone_survey));
}

static bool has_heavy_vertices(const bk_topology *topology) {
    const double *inverse_masses = bk_stored(bk_pushed_masses(topology));
    double least = INFINITY, most = 0;
    for (uint32_t v = 0; v < topology->vertex_count; v++) {
        if (inverse_masses[v] > 0) least = bk_min(least, inverse_masses[v]);
        most = bk_max(most, inverse_masses[v]);
    }
    return most > least * (1 << BK_LOAD_BITS);
}

static bool has_tapers(const bk_topology *topology) {
    const bk_elements mesh = bk_elements_of(topology);
    for (uint32_t k = 0; topology->thickness && k < mesh.edge_count; k++)
        if (topology->thickness[mesh.edges[k].corner[0]] !=
            topology->thickness[mesh.edges[k].corner[1]])
            return true;
    return false;
}

static bool has_pins(const bk_topology *topology) {
    const bk_elements mesh = bk_elements_of(topology);
    for (const bk_primitive *edge = mesh.edges; edge < mesh.edges + mesh.edge_count; edge++)
        if ((topology->states[edge->corner[0]] ^ topology->states[edge->corner[1]]) & BK_IS_FREE)
            return true;
    return false;
}

void bk_prepare_wedges(bk_responder *r) {
    if (r->mesh.has_wedges) return;
    bk_switch_stage(r->context, BK_STAGE_SETUP);
    if (r->engine->refused) bk_expect(r->engine, bk_size_of_first_round(r->topology));
    bk_elements mesh = bk_elements_of(r->topology);
    bk_adjacency wedges = bk_adjacency_of(&mesh, r->topology->vertex_count, link_faces,
                                          r->engine->heap, &r->engine->error);
    bk_primitive *loose = bk_new(r->engine, mesh.edge_count, sizeof *loose);
    mesh.edge_count = wedges.items && loose ? find_loose_edges(&mesh, &wedges, loose) : 0;
    if (mesh.edge_count) {
        mesh.edges = loose;
        bk_adjacency_free(r->engine->heap, &wedges);
        wedges = bk_adjacency_of(&mesh, r->topology->vertex_count, link_faces_and_edges,
                                 r->engine->heap, &r->engine->error);
    }
    if (wedges.items) {
        bk_store(&r->workspace, &r->mesh.wedge_starts, wedges.starts,
                 (r->topology->vertex_count + 1) * sizeof(uint32_t));
        bk_store(&r->workspace, &r->mesh.wedges, wedges.items,
                 wedges.starts[r->topology->vertex_count] * sizeof(bk_pair));
    }
    r->mesh.has_pins = has_pins(r->topology);
    r->mesh.has_tapers = has_tapers(r->topology);
    r->mesh.has_heavy_vertices = has_heavy_vertices(r->topology);
    r->mesh.has_wedges = bk_is_ok(r->engine);
    bk_free(r->engine->heap, loose);
    bk_adjacency_free(r->engine->heap, &wedges);
}

void bk_prepare_edge_lengths(bk_responder *r) {
    if (r->mesh.has_edge_lengths) return;
    bk_switch_stage(r->context, BK_STAGE_SETUP);
    const bk_elements mesh = bk_elements_of(r->topology);
    double *lengths = bk_new(r->engine, mesh.edge_count, sizeof *lengths);
    if (!lengths) return;
    for (uint32_t e = 0; e < mesh.edge_count; e++)
        lengths[e] = bk_vec_length(bk_vec_sub(r->topology->rest[mesh.edges[e].corner[0]],
                                              r->topology->rest[mesh.edges[e].corner[1]]));
    bk_store(&r->workspace, &r->mesh.edge_lengths, lengths, mesh.edge_count * sizeof *lengths);
    r->mesh.has_edge_lengths = bk_is_ok(r->engine);
    bk_free(r->engine->heap, lengths);
}
