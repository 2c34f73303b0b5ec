#include "geometry.h"

#include "host/base/vector.h"
#include "kernels/scene/union_find.h"

#include <stdlib.h>
#include <string.h>

void bk_geometry_free(bk_geometry *geometry) {
    free(geometry->points.data);
    free(geometry->triangles.data);
    free(geometry->edges.data);
    free(geometry->uv.data);
    free(geometry->stitches.data);
    free(geometry->panels);
    *geometry = (bk_geometry){0};
}

void bk_geometry_add_point(bk_geometry *geometry, double x, double y, double z) {
    const double point[3] = {x, y, z};
    geometry->lacks_memory |= !bk_array_append(&geometry->points, point, 1, sizeof point);
    geometry->vertex_count++;
}

void bk_geometry_add_triangle(bk_geometry *geometry, uint32_t a, uint32_t b, uint32_t c) {
    if (a == b || b == c || c == a) return;
    const uint32_t corners[3] = {a, b, c};
    geometry->lacks_memory |= !bk_array_append(&geometry->triangles, corners, 1, sizeof corners);
}

void bk_geometry_add_quad(bk_geometry *geometry, const uint32_t corners[4], bool other_diagonal) {
    const int k = other_diagonal;
    bk_geometry_add_triangle(geometry, corners[k], corners[k + 1], corners[k + 2]);
    bk_geometry_add_triangle(geometry, corners[k], corners[k + 2], corners[(k + 3) % 4]);
}

static void connect(uint32_t *panels, const bk_array *primitives, size_t width) {
    const uint32_t *corners = primitives->data;
    for (size_t k = 0; k < width * primitives->count; k++)
        if (k % width) bk_unite(panels, corners[k - 1], corners[k]);
}

bool bk_geometry_find_panels(bk_geometry *geometry) {
    uint32_t *panels = geometry->panels = calloc(geometry->vertex_count + 1, sizeof *panels);
    if (!panels) return false;
    for (uint32_t v = 0; v < geometry->vertex_count; v++) panels[v] = v;
    connect(panels, &geometry->triangles, 3);
    connect(panels, &geometry->edges, 2);
    for (uint32_t v = 0; v < geometry->vertex_count; v++) panels[v] = bk_find_root(panels, v);
    return true;
}

bool bk_geometry_fits(bk_json_node node, double vertices, size_t room) {
    return vertices <= (double)room ||
           BK_NODE_FAIL(node, "its %.0f vertices bring the scene above the limit of %d", vertices,
                        BK_SIM_MOST_VERTICES);
}

double bk_geometry_distance(const double a[3], const double b[3]) {
    return bk_vec_distance(bk_vec_at(a), bk_vec_at(b));
}

void bk_geometry_bounds(const double *points, size_t count, double low[3], double high[3]) {
    for (int k = 0; k < 3; k++) {
        low[k] = high[k] = points[k];
        for (size_t i = 1; i < count; i++) {
            const double value = points[3 * i + k];
            if (value < low[k]) low[k] = value;
            if (value > high[k]) high[k] = value;
        }
    }
}

static bool same_indices(const bk_array *a, const bk_array *b, size_t width) {
    return a->count == b->count &&
           (!a->count || memcmp(a->data, b->data, a->count * width * sizeof(uint32_t)) == 0);
}

bool bk_geometry_matches(const bk_geometry *a, const bk_geometry *b) {
    return a->vertex_count == b->vertex_count && same_indices(&a->triangles, &b->triangles, 3) &&
           same_indices(&a->edges, &b->edges, 2);
}
