// The nearest point of one sheet, found by walking over its faces from a face nearby.
#include "untangle.h"

#include "kernels/query/nearest/separation.h"

/// A walk does not look around a vertex with more faces. It crosses such a fan by its rim.
enum { MOST_FACES = 64 };

/// Distances that differ by less than this share are those of one point, on an edge or a corner.
#define TIE 0x1p-30

static void link_corners(const void *elements, bk_adjacency *graph) {
    const bk_elements *mesh = elements;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        for (int c = 0; c < 3 && bk_has_three_corners(mesh->faces + f); c++)
            bk_add_link(graph, mesh->faces[f].corner[c], f, 0);
}

bk_adjacency bk_vertex_faces(const bk_untangling *u, bk_arena *memory) {
    return bk_arena_adjacency(memory, &u->sheets.mesh, u->topology->vertex_count, link_corners);
}

static bk_separation separation_from(const bk_untangling *u, uint32_t face, bk_vec point) {
    const uint32_t *v = u->sheets.mesh.faces[face].corner;
    const bk_vec x[4] = {point, u->given[v[0]], u->given[v[1]], u->given[v[2]]};
    return bk_separation_of(x, false);
}

static bool is_border_vertex(const bk_sheets *sheets, uint32_t v) {
    const bk_adjacency *graph = &sheets->neighbours;
    const uint32_t end = BK_MIN(graph->starts[v + 1], graph->starts[v] + MOST_FACES);
    for (uint32_t k = graph->starts[v]; k < end; k++)
        if (sheets->is_border[graph->items[k].second]) return true;
    return false;
}

static bk_sheet_foot foot_of(const bk_untangling *u, uint32_t face, bk_vec point,
                             bk_separation apart) {
    const bk_sheets *sheets = &u->sheets;
    const uint32_t *v = sheets->mesh.faces[face].corner;
    const double weights[3] = {1 - apart.impact.s - apart.impact.r, apart.impact.s, apart.impact.r};
    bk_sheet_foot foot = {.face = face, .normal = bk_oriented_normal(sheets, u->given, face)};
    for (int c = 0; c < 3; c++) {
        foot.offset = bk_vec_step(foot.offset, bk_vec_sub(u->given[v[c]], point), weights[c]);
        const uint32_t far_edge = sheets->face_edges[3 * face + bk_after(c)];
        foot.is_on_border |= far_edge == BK_NONE ||
                             (weights[c] < TIE && sheets->is_border[far_edge]) ||
                             (weights[c] > 1 - TIE && is_border_vertex(sheets, v[c]));
    }
    foot.depth = bk_vec_dot(foot.offset, foot.normal) > 0 ? apart.distance : -apart.distance;
    return foot;
}

bk_sheet_foot bk_foot_on_face(const bk_untangling *u, uint32_t face, bk_vec point) {
    return foot_of(u, face, point, separation_from(u, face, point));
}

/// Of the faces that share the nearest point, the one that faces the other point most squarely
/// tells its side.
static void consider_face(const bk_untangling *u, uint32_t face, bk_vec point,
                          bk_sheet_foot *best) {
    const bk_separation apart = separation_from(u, face, point);
    const double least = fabs(best->depth);
    if (apart.distance > least * (1 + TIE)) return;
    const bk_sheet_foot foot = foot_of(u, face, point, apart);
    if (apart.distance < least * (1 - TIE) ||
        fabs(bk_vec_dot(foot.offset, foot.normal)) > fabs(bk_vec_dot(best->offset, best->normal)))
        *best = foot;
}

bk_sheet_foot bk_walk_to_foot(const bk_untangling *u, const bk_adjacency *vertex_faces,
                              uint32_t face, bk_vec point) {
    const bk_sheets *sheets = &u->sheets;
    bk_sheet_foot best = bk_foot_on_face(u, face, point);
    for (double last = INFINITY; fabs(best.depth) < last * (1 - TIE);) {
        last = fabs(best.depth);
        const uint32_t from = best.face;
        for (int c = 0; c < 3; c++) {
            const uint32_t *span = vertex_faces->starts + sheets->mesh.faces[from].corner[c];
            for (uint32_t k = span[0]; k < span[1] && span[1] - span[0] <= MOST_FACES; k++) {
                const uint32_t next = vertex_faces->items[k].first;
                if (next != from && sheets->sheet_of[next] == sheets->sheet_of[from])
                    consider_face(u, next, point, &best);
            }
        }
    }
    return best;
}
