#include "mesh.h"

#include <stdlib.h>
#include <string.h>

const void *bk_view_address(bk_view view, size_t index) {
    const size_t stride = view.stride ? view.stride : bk_point_size(view.scalar);
    return (const char *)view.data + index * stride;
}

void bk_view_point(bk_view view, size_t index, double point[3]) {
    if (view.scalar == BK_DOUBLE) {
        memcpy(point, bk_view_address(view, index), 3 * sizeof *point);
        return;
    }
    float narrow[3];
    memcpy(narrow, bk_view_address(view, index), sizeof narrow);
    for (int axis = 0; axis < 3; axis++) point[axis] = narrow[axis];
}

bool bk_mesh_add_vertex(bk_mesh *mesh, const double point[3]) {
    if (mesh->scalar == BK_DOUBLE)
        return bk_io_array_append(&mesh->positions, point, 1, 3 * sizeof *point);
    const float narrow[3] = {(float)point[0], (float)point[1], (float)point[2]};
    return bk_io_array_append(&mesh->positions, narrow, 1, sizeof narrow);
}

bool bk_mesh_add_face(bk_mesh *mesh, const uint32_t *corners, size_t count) {
    const bk_polygon polygon = {mesh->triangles.count, count};
    if (count > 3 && !bk_io_array_append(&mesh->polygons, &polygon, 1, sizeof polygon))
        return false;
    for (size_t i = 2; i < count; i++) {
        const uint32_t triangle[3] = {corners[0], corners[i - 1], corners[i]};
        if (!bk_io_array_append(&mesh->triangles, triangle, 1, sizeof triangle)) return false;
    }
    return true;
}

bool bk_mesh_add_polyline(bk_mesh *mesh, const uint32_t *vertices, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (!bk_io_array_append(&mesh->edges, vertices + i - 1, 1, 2 * sizeof *vertices))
            return false;
    return true;
}

void bk_mesh_destroy(bk_mesh *mesh) {
    if (!mesh) return;
    free(mesh->positions.data);
    free(mesh->triangles.data);
    free(mesh->edges.data);
    free(mesh->polygons.data);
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
