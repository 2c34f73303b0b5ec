#include "host/io/mesh.h"
#include "shot.h"

#include <math.h>
#include <stdlib.h>

static void fit_coordinates(model *shape, bk_view start, bk_view end) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < 2 * start.count; i++) {
        double point[3];
        bk_view_point(i % 2 ? end : start, i / 2, point);
        for (int k = 0; k < 3; k++) {
            low[k] = fmin(low[k], point[k]);
            high[k] = fmax(high[k], point[k]);
        }
    }
    // Halving first keeps the largest doubles from overflowing.
    for (int k = 0; k < 3; k++) {
        shape->origin[k] = low[k] / 2 + high[k] / 2;
        shape->unit = fmax(shape->unit, high[k] / 2 - low[k] / 2);
    }
    if (shape->unit == 0) shape->unit = 1;
}

static bool list_rods(model *shape, const uint32_t *edges, size_t edge_count) {
    bool *is_used = calloc(shape->vertex_count, sizeof *is_used);
    if (!is_used) return false;
    for (size_t i = 0; i < 3 * shape->triangles.count; i++)
        is_used[shape->triangles.indices[i]] = true;
    for (size_t i = 0; i < 2 * edge_count; i++) is_used[edges[i]] = true;
    bool listed = bk_array_append(&shape->rods, edges, edge_count, sizeof(segment));
    for (uint32_t v = 0; listed && v < shape->vertex_count; v++)
        listed = is_used[v] || bk_array_append(&shape->rods, &(segment){v, v}, 1, sizeof(segment));
    free(is_used);
    const uint32_t *ends = shape->rods.data;
    for (size_t i = 0; i < 2 * shape->rods.count; i++) shape->roles[ends[i]].is_rod = true;
    return listed;
}

bool model_create(model *shape, bk_view start, bk_view end, bk_triangles triangles,
                  const uint32_t *edges, size_t edge_count) {
    *shape = (model){.vertex_count = start.count,
                     .triangles = triangles,
                     .roles = calloc(start.count, sizeof *shape->roles)};
    fit_coordinates(shape, start, end);
    return shape->roles && list_rods(shape, edges, edge_count);
}

void model_rank_objects(model *shape) {
    uint32_t counts[2] = {0};
    for (size_t v = 0; v < shape->vertex_count; v++) {
        struct vertex_role *role = &shape->roles[v];
        if (v == 0 || role->object != role[-1].object) counts[role->is_obstacle]++;
        role->rank = counts[role->is_obstacle] - 1;
    }
}

void model_free(model *shape) {
    free(shape->rods.data);
    free(shape->roles);
}
