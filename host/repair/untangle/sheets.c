// A soup as oriented sheets, some of them closed.
#include "untangle.h"

/// An obstacle counts as closed while the square of its borders' length is below this share of its
/// area. A body with holes for the eyes or the neck is; a pair of trousers is not.
#define SMALL_HOLES 1.0

/// A closed sheet is just two sides of one surface if its volume is below this share of its box's.
#define FLAT 0x1p-20

enum { FEW_NEIGHBOURS = 16 };

static void link_ends(const void *elements, bk_adjacency *graph) {
    const bk_elements *mesh = elements;
    for (uint32_t e = 0; e < mesh->edge_count; e++) {
        const uint32_t *ends = mesh->edges[e].corner;
        if (ends[0] == ends[1]) continue;
        bk_add_link(graph, ends[0], ends[1], e);
        bk_add_link(graph, ends[1], ends[0], e);
    }
}

/// The few neighbours of most vertices are quicker to search than all edges.
static uint32_t edge_between(const bk_sheets *s, uint32_t from, uint32_t to) {
    const uint32_t *span = s->neighbours.starts + from;
    for (uint32_t k = span[0]; k < span[1] && k < span[0] + FEW_NEIGHBOURS; k++)
        if (s->neighbours.items[k].first == to) return s->neighbours.items[k].second;
    return bk_find_edge(&s->mesh, from, to);
}

static void find_face_edges(bk_sheets *s) {
    for (uint32_t f = 0; f < s->mesh.face_count; f++) {
        const uint32_t *v = s->mesh.faces[f].corner;
        const bool has_edges = bk_has_three_corners(s->mesh.faces + f);
        for (int c = 0; c < 3; c++)
            s->face_edges[3 * f + c] = has_edges ? edge_between(s, v[c], v[bk_after(c)]) : BK_NONE;
    }
}

static void link_faces(const void *sheets, bk_adjacency *graph) {
    const bk_sheets *s = sheets;
    for (uint32_t k = 0; k < 3 * s->mesh.face_count; k++)
        if (s->face_edges[k] != BK_NONE) bk_add_link(graph, s->face_edges[k], k / 3, k % 3);
}

static void measure_edge_lengths(bk_sheets *s, const bk_vec *places, uint32_t vertex_count) {
    double sum = 0, spaced = 0;
    for (uint32_t v = 0; v < vertex_count; v++) {
        const uint32_t begin = s->neighbours.starts[v], end = s->neighbours.starts[v + 1];
        for (uint32_t k = begin; k < end; k++)
            s->edge_lengths[v] +=
                bk_safe_length(bk_vec_sub(places[s->neighbours.items[k].first], places[v])) /
                (end - begin);
        sum += s->edge_lengths[v];
        spaced += s->edge_lengths[v] > 0;
    }
    for (uint32_t v = 0; v < vertex_count; v++)
        if (s->edge_lengths[v] == 0 && spaced > 0) s->edge_lengths[v] = sum / spaced;
}

/// Spreads the first face's orientation, and returns how many faces it has put into `queue`.
static uint32_t grow_sheet(bk_sheets *s, const bk_adjacency *edge_faces, uint32_t first,
                           uint32_t *queue) {
    uint32_t count = 1;
    queue[0] = s->sheet_of[first] = first;
    s->is_closed[first] = true;
    for (uint32_t next = 0; next < count; next++)
        for (uint32_t c = 0, face = queue[next]; c < 3; c++) {
            const uint32_t edge = s->face_edges[3 * face + c];
            if (edge == BK_NONE || edge_faces->starts[edge + 1] - edge_faces->starts[edge] != 2) {
                s->is_closed[first] = false;
                continue;
            }
            const bk_link *both = edge_faces->items + edge_faces->starts[edge];
            const bk_link other = both[both[0].first == face];
            const bool runs_alike =
                s->mesh.faces[other.first].corner[other.second] == s->mesh.faces[face].corner[c];
            const bool is_flipped = s->is_flipped[face] != runs_alike;
            if (s->sheet_of[other.first] == BK_NONE) {
                s->sheet_of[other.first] = first;
                s->is_flipped[other.first] = is_flipped;
                queue[count++] = other.first;
            }
            if (s->is_flipped[other.first] != is_flipped) s->is_closed[first] = false;
        }
    return count;
}

static void orient_outwards(bk_sheets *s, const bk_vec *places, double scale, const uint32_t *faces,
                            uint32_t count) {
    const bk_vec origin = places[s->mesh.faces[faces[0]].corner[0]];
    double volume = 0, extent = 0;
    for (uint32_t k = 0; k < count; k++) {
        bk_vec x[3];
        for (int c = 0; c < 3; c++)
            x[c] =
                bk_vec_scale(bk_vec_sub(places[s->mesh.faces[faces[k]].corner[c]], origin), scale);
        volume += bk_vec_dot(bk_vec_cross(x[0], x[1]), x[2]) * (s->is_flipped[faces[k]] ? -1 : 1);
        extent = bk_max(extent, bk_vec_largest(x[1]));
    }
    s->has_volume[faces[0]] = fabs(volume) > FLAT * extent * extent * extent;
    for (uint32_t k = 0; volume < 0 && k < count; k++) s->is_flipped[faces[k]] ^= true;
}

static bool has_small_holes(const bk_sheets *s, const bk_vec *places, double scale,
                            const uint32_t *faces, uint32_t count) {
    double area = 0, border = 0;
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t *v = s->mesh.faces[faces[k]].corner;
        bk_vec sides[3];
        for (int c = 0; c < 3; c++) {
            const uint32_t edge = s->face_edges[3 * faces[k] + c];
            sides[c] = bk_vec_scale(bk_vec_sub(places[v[bk_after(c)]], places[v[c]]), scale);
            if (edge != BK_NONE && s->is_border[edge]) border += bk_vec_length(sides[c]);
        }
        area += bk_vec_length(bk_vec_cross(sides[0], sides[1])) / 2;
    }
    return border > 0 && border * border < SMALL_HOLES * area;
}

/// Turns the side that the caller named, by the winding of most faces, into the sheet's front.
static void orient_to_side(bk_sheets *s, bk_untangle_side side, const uint32_t *faces,
                           uint32_t count) {
    uint32_t flipped = 0;
    for (uint32_t k = 0; k < count; k++) flipped += s->is_flipped[faces[k]];
    const bool turns = (flipped > count / 2) != (side == BK_UNTANGLE_SIDE_BACK);
    for (uint32_t k = 0; k < count; k++) s->is_flipped[faces[k]] ^= turns;
    s->is_hollow[faces[0]] = s->is_closed[faces[0]] && turns;
}

static void describe_sheet(bk_sheets *s, const bk_vec *places, const double *inverse_masses,
                           const uint32_t *faces, uint32_t count) {
    const uint32_t sheet = faces[0];
    s->is_obstacle[sheet] = true;
    for (uint32_t k = 0; k < 3 * count; k++) {
        const uint32_t v = s->mesh.faces[faces[k / 3]].corner[k % 3];
        s->centres[sheet] = bk_vec_step(s->centres[sheet], places[v], 1.0 / 3 / count);
        s->is_obstacle[sheet] &= inverse_masses[v] == 0;
    }
}

static bk_sheets sheets_in(bk_elements mesh, bk_arena *memory, const bk_topology *topology,
                           const bk_vec *places, double scale, bk_untangle_side side) {
    bk_engine *engine = topology->engine;
    bk_sheets s = {.mesh = mesh};
    const size_t faces = s.mesh.face_count;
    s.neighbours = bk_arena_adjacency(memory, &s.mesh, topology->vertex_count, link_ends);
    BK_TAKE(memory, s.face_edges, 3 * faces);
    BK_TAKE(memory, s.sheet_of, faces);
    BK_TAKE(memory, s.is_flipped, faces);
    BK_TAKE(memory, s.is_border, s.mesh.edge_count);
    BK_TAKE(memory, s.is_obstacle, faces);
    BK_TAKE(memory, s.is_closed, faces);
    BK_TAKE(memory, s.has_volume, faces);
    BK_TAKE(memory, s.is_sided, faces);
    BK_TAKE(memory, s.is_hollow, faces);
    BK_TAKE(memory, s.is_worn, faces);
    BK_TAKE(memory, s.is_interlocked, faces);
    BK_TAKE(memory, s.centres, faces);
    BK_TAKE(memory, s.edge_lengths, topology->vertex_count);
    if (!bk_is_ok(engine)) return s;
    find_face_edges(&s);
    bk_adjacency edge_faces =
        bk_adjacency_of(&s, s.mesh.edge_count, link_faces, engine->heap, &engine->error);
    uint32_t *queue = bk_new(engine, faces, sizeof *queue);
    const double *inverse_masses = bk_stored(&topology->inverse_masses);
    if (inverse_masses && bk_is_ok(engine)) {
        measure_edge_lengths(&s, places, topology->vertex_count);
        memset(s.sheet_of, 0xff, faces * sizeof *s.sheet_of);
        for (uint32_t e = 0; e < s.mesh.edge_count; e++)
            s.is_border[e] = edge_faces.starts[e + 1] - edge_faces.starts[e] != 2;
        for (uint32_t f = 0; f < faces; f++) {
            if (s.sheet_of[f] != BK_NONE) continue;
            const uint32_t count = grow_sheet(&s, &edge_faces, f, queue);
            describe_sheet(&s, places, inverse_masses, queue, count);
            if (s.is_obstacle[f] && !s.is_closed[f])
                s.is_closed[f] = has_small_holes(&s, places, scale, queue, count);
            s.is_sided[f] = s.is_obstacle[f] && side != BK_UNTANGLE_SIDE_AUTO;
            if (s.is_closed[f]) orient_outwards(&s, places, scale, queue, count);
            if (s.is_sided[f]) orient_to_side(&s, side, queue, count);
        }
    }
    bk_free(engine->heap, queue);
    bk_adjacency_free(engine->heap, &edge_faces);
    return s;
}

static uint32_t count_solid_faces(const bk_sheets *s) {
    uint32_t count = 0;
    for (uint32_t f = 0; f < s->mesh.face_count; f++) count += s->has_volume[s->sheet_of[f]];
    return count;
}

bk_sheets bk_sheets_of(bk_arena *memory, const bk_topology *topology, const bk_vec *places,
                       double scale, bk_untangle_side side) {
    const bk_sheets apart =
        sheets_in(bk_elements_of(topology), memory, topology, places, scale, side);
    bk_elements mesh;
    if (!bk_is_ok(topology->engine) ||
        !bk_weld_obstacle_seams(memory, topology, &apart, places, &mesh))
        return apart;
    const bk_sheets welded = sheets_in(mesh, memory, topology, places, scale, side);
    const bool closes_a_body =
        bk_is_ok(topology->engine) && count_solid_faces(&welded) > count_solid_faces(&apart);
    return closes_a_body ? welded : apart;
}

bk_vec bk_oriented_normal(const bk_sheets *sheets, const bk_vec *places, uint32_t face) {
    const uint32_t *v = sheets->mesh.faces[face].corner;
    const bk_vec u = bk_vec_sub(places[v[1]], places[v[0]]),
                 w = bk_vec_sub(places[v[2]], places[v[0]]);
    const double scale = bk_unit_scale(bk_max(bk_vec_largest(u), bk_vec_largest(w)));
    return bk_unit_or_zero(bk_vec_cross(bk_vec_scale(u, sheets->is_flipped[face] ? -scale : scale),
                                        bk_vec_scale(w, scale)));
}
