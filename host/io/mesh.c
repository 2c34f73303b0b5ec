#include "mesh.h"

#include <math.h>
#include <stdlib.h>

const void *bk_view_address(bk_view view, size_t index) {
    const size_t stride = view.stride ? view.stride : bk_point_size(view.scalar);
    return (const char *)view.data + index * stride;
}

bk_vec bk_view_vec(bk_view view, size_t index) {
    view.data = bk_view_address(view, index);
    return bk_point_of(view, 0);
}

void bk_view_point(bk_view view, size_t index, double point[3]) {
    bk_set_point(bk_doubles_out(point, 1, 0), 0, bk_view_vec(view, index));
}

bk_vec bk_area_vector(bk_view positions, const uint32_t *triangles, size_t count) {
    bk_vec sum = bk_vec_of(0, 0, 0);
    for (size_t i = 0; i < count; i++) {
        const bk_vec a = bk_view_vec(positions, triangles[3 * i]),
                     b = bk_view_vec(positions, triangles[3 * i + 1]),
                     c = bk_view_vec(positions, triangles[3 * i + 2]);
        sum = bk_vec_add(sum, bk_vec_cross(bk_vec_sub(b, a), bk_vec_sub(c, a)));
    }
    return sum;
}

bk_vec bk_unit_normal(bk_vec normal) {
    const double length = bk_vec_length(normal);
    if (!(length > 0 && isfinite(length))) return bk_vec_of(0, 0, 1);
    return bk_vec_of(normal.x / length, normal.y / length, normal.z / length);
}

bk_mesh_parts bk_mesh_moved(const bk_mesh *mesh, bk_view positions) {
    positions.count = mesh->positions.count;
    return (bk_mesh_parts){.positions = positions,
                           .triangles = bk_mesh_triangles(mesh),
                           .edges = mesh->edges.data,
                           .edge_count = mesh->edges.count,
                           .original = mesh};
}

bool bk_mesh_loose_points(const bk_mesh_parts *parts, bk_array *points) {
    bool *used = calloc(parts->positions.count, sizeof *used);
    if (!used) return false;
    for (size_t i = 0; i < 3 * parts->triangles.count; i++)
        used[parts->triangles.indices[i]] = true;
    for (size_t i = 0; i < 2 * parts->edge_count; i++) used[parts->edges[i]] = true;
    bool stored = true;
    for (uint32_t vertex = 0; stored && vertex < parts->positions.count; vertex++)
        stored = used[vertex] || bk_array_append(points, &vertex, 1, sizeof vertex);
    free(used);
    if (!stored) free(points->data);
    return stored;
}

bool bk_mesh_add_vertex(bk_mesh *mesh, const double point[3]) {
    if (mesh->scalar == BK_DOUBLE)
        return bk_array_append(&mesh->positions, point, 1, 3 * sizeof *point);
    const float narrow[3] = {(float)point[0], (float)point[1], (float)point[2]};
    return bk_array_append(&mesh->positions, narrow, 1, sizeof narrow);
}

bool bk_mesh_add_face(bk_mesh *mesh, const uint32_t *corners, size_t count) {
    if (count < 3) return bk_mesh_add_polyline(mesh, corners, count);
    const bk_mesh_polygon polygon = {.first_triangle = mesh->triangles.count, .corners = count};
    if (count > 3 && !bk_array_append(&mesh->polygons, &polygon, 1, sizeof polygon)) return false;
    for (size_t i = 2; i < count; i++) {
        const uint32_t triangle[3] = {corners[0], corners[i - 1], corners[i]};
        if (!bk_array_append(&mesh->triangles, triangle, 1, sizeof triangle)) return false;
    }
    return true;
}

bool bk_mesh_add_polyline(bk_mesh *mesh, const uint32_t *vertices, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (!bk_array_append(&mesh->edges, vertices + i - 1, 1, 2 * sizeof *vertices)) return false;
    return true;
}

void bk_mesh_destroy(bk_mesh *mesh) {
    if (!mesh) return;
    free(mesh->positions.data);
    free(mesh->triangles.data);
    free(mesh->edges.data);
    free(mesh->polygons.data);
    bk_text_free(&mesh->obj);
    free(mesh->obj_folder);
    free(mesh);
}

bk_view bk_mesh_positions(const bk_mesh *mesh) {
    if (!mesh) return bk_doubles(NULL, 0, 0);
    return (bk_view){mesh->positions.data, mesh->positions.count, bk_point_size(mesh->scalar),
                     mesh->scalar};
}

bk_triangles bk_mesh_triangles(const bk_mesh *mesh) {
    return mesh ? bk_indices(mesh->triangles.data, mesh->triangles.count) : bk_indices(NULL, 0);
}

const uint32_t *bk_mesh_edges(const bk_mesh *mesh, size_t *count) {
    if (count) *count = mesh ? mesh->edges.count : 0;
    return mesh ? mesh->edges.data : NULL;
}
