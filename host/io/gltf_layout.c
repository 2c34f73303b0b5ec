// From a mesh's corners to glTF's primitives, each of which has vertices of its own.
#include "gltf.h"

#include <stdlib.h>

/// Rods and loose points come after the look's parts.
enum { PART_OF_LINES = INT32_MAX - 1, PART_OF_POINTS = INT32_MAX };

typedef struct gltf_corner {
    uint32_t part, vertex, normal, uv;
    size_t index; ///< Among the corners of all triangles, rods and points.
} gltf_corner;

static int compare(size_t a, size_t b) {
    return (a > b) - (a < b);
}

static int by_normal(const void *left, const void *right) {
    const gltf_corner *a = left, *b = right;
    return a->vertex != b->vertex ? compare(a->vertex, b->vertex) : compare(a->normal, b->normal);
}

static int by_vertex(const void *left, const void *right) {
    const gltf_corner *a = left, *b = right;
    if (a->part != b->part) return compare(a->part, b->part);
    return a->normal != b->normal ? compare(a->normal, b->normal) : compare(a->uv, b->uv);
}

static int by_index(const void *left, const void *right) {
    const gltf_corner *a = left, *b = right;
    return a->part != b->part ? compare(a->part, b->part) : compare(a->index, b->index);
}

static void list_corners(const bk_look *look, const bk_mesh_parts *mesh, const bk_array *points,
                         gltf_corner *corners) {
    size_t k = 0;
    for (; k < 3 * mesh->triangles.count; k++) {
        const bk_look_corner own = look->corners[k];
        corners[k] = (gltf_corner){own.part, mesh->triangles.indices[k], own.normal, own.uv, k};
    }
    for (size_t i = 0; i < 2 * mesh->edge_count; i++, k++)
        corners[k] = (gltf_corner){PART_OF_LINES, mesh->edges[i], UINT32_MAX, UINT32_MAX, k};
    for (size_t i = 0; i < points->count; i++, k++)
        corners[k] = (gltf_corner){PART_OF_POINTS, ((const uint32_t *)points->data)[i], UINT32_MAX,
                                   UINT32_MAX, k};
}

// Corners share a normal across parts and texture seams, so that neither shows as a crease.
static void number_normals(bk_gltf *gltf, gltf_corner *corners) {
    qsort(corners, gltf->index_count, sizeof *corners, by_normal);
    uint32_t number = 0;
    for (size_t k = 0; k < gltf->index_count; k++) {
        const bool is_last = k + 1 == gltf->index_count || by_normal(corners + k, corners + k + 1);
        gltf->corner_normals[corners[k].index] = corners[k].normal = number;
        number += is_last;
    }
}

/// Leaves each corner's vertex as its primitive counts it.
static bool number_vertices(bk_gltf *gltf, gltf_corner *corners) {
    qsort(corners, gltf->index_count, sizeof *corners, by_vertex);
    for (size_t k = 0; k < gltf->index_count; k++) {
        gltf_corner *corner = corners + k;
        const bk_gltf_primitive fresh = {.mode = corner->part == PART_OF_POINTS ? BK_GLTF_POINTS
                                                 : corner->part == PART_OF_LINES
                                                     ? BK_GLTF_LINES
                                                     : BK_GLTF_TRIANGLES,
                                         .part = corner->part,
                                         .first_vertex = gltf->vertices.count,
                                         .first_index = k};
        if ((k == 0 || corner[-1].part != corner->part) && !BK_PUSH(&gltf->primitives, fresh))
            return false;
        const bk_gltf_vertex vertex = {corner->vertex, corner->uv, corner->normal};
        if ((k == 0 || by_vertex(corner - 1, corner)) && !BK_PUSH(&gltf->vertices, vertex))
            return false;
        bk_gltf_primitive *primitive = gltf->primitives.items + gltf->primitives.count - 1;
        primitive->vertex_count = gltf->vertices.count - primitive->first_vertex;
        primitive->index_count++;
        primitive->has_uvs |= corner->uv != UINT32_MAX;
        corner->vertex = (uint32_t)primitive->vertex_count - 1;
    }
    return true;
}

bool bk_gltf_lay_out(bk_gltf *gltf, const bk_mesh_parts *mesh) {
    bk_array points = {0};
    if (!bk_look_read(mesh, &gltf->look) || !bk_mesh_loose_points(mesh, &points)) return false;
    const size_t count = 3 * mesh->triangles.count + 2 * mesh->edge_count + points.count;
    gltf->index_count = count;
    gltf->indices = calloc(count, sizeof *gltf->indices);
    gltf->corner_normals = calloc(count, sizeof *gltf->corner_normals);
    gltf_corner *corners = calloc(count, sizeof *corners);
    bool is_done = gltf->indices && gltf->corner_normals && corners;
    if (is_done) {
        list_corners(&gltf->look, mesh, &points, corners);
        number_normals(gltf, corners);
        is_done = number_vertices(gltf, corners);
        qsort(corners, count, sizeof *corners, by_index);
        for (size_t k = 0; k < count; k++) gltf->indices[k] = corners[k].vertex;
    }
    free(corners);
    free(points.data);
    return is_done;
}
