#include "real_scenes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 4096 };

const char *real_scene_path(const char *scene, const char *file) {
    char *path = test_allocate(PATH_SIZE, 1);
    (void)snprintf(path, PATH_SIZE, "%s/scenes/%s/%s", BK_SHARED_DIR, scene, file);
    require_shared(path);
    return path;
}

static void copy_points(bk_view view, vector *points) {
    const float *floats = view.data;
    if (view.scalar == BK_DOUBLE) memcpy(points, view.data, view.count * sizeof *points);
    else
        for (size_t v = 0; v < view.count; v++)
            points[v] = xyz(floats[3 * v], floats[3 * v + 1], floats[3 * v + 2]);
}

test_mesh *read_real_scene(const char *scene) {
    bk_mesh *first = NULL, *second = NULL;
    bk_error error = {0};
    if (bk_mesh_read(real_scene_path(scene, "t0.ply"), &first, &error) != BK_OK ||
        bk_mesh_read_frame(real_scene_path(scene, "t1.ply"), first, &second, &error) != BK_OK)
        cr_assert_fail("%s", error.message);
    const bk_view start = bk_mesh_positions(first), end = bk_mesh_positions(second);
    const bk_triangles triangles = bk_mesh_triangles(first);
    test_mesh *mesh = mesh_create(start.count);
    mesh->vertex_count = start.count;
    mesh->scalar = start.scalar == end.scalar ? start.scalar : BK_DOUBLE;
    copy_points(start, mesh->start);
    copy_points(end, mesh->end);
    for (const uint32_t *c = triangles.indices; c < triangles.indices + 3 * triangles.count; c += 3)
        mesh_add_face(mesh, c[0], c[1], c[2]);
    bk_mesh_destroy(second);
    bk_mesh_destroy(first);
    return mesh;
}

static int compare_lengths(const void *left, const void *right) {
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static double median_side(const test_mesh *mesh) {
    const size_t count = 3 * mesh->triangle_count;
    double *lengths = test_allocate(count, sizeof *lengths);
    for (size_t k = 0; k < count; k++)
        lengths[k] =
            vector_length(vector_subtract(mesh->start[mesh->triangles[k]],
                                          mesh->start[mesh->triangles[k - k % 3 + (k + 1) % 3]]));
    qsort(lengths, count, sizeof *lengths, compare_lengths);
    return lengths[count / 2];
}

void expect_resolved_with_thickness(bk_context *context, const char *name) {
    test_mesh *mesh = read_real_scene(name);
    mesh->response = (bk_resolve_options){.thickness = median_side(mesh) / 10, .friction = 0.3};
    const outcome resolved = resolve_certified(context, mesh, 0);
    cr_expect_eq(resolved.ending, BK_ENDED_BY_SOLVER, "%s", name);
    cr_expect_lt(deviation(mesh, resolved.positions), 1, "%s deviates by %g", name,
                 deviation(mesh, resolved.positions));
    expect_momentum_kept(mesh, &resolved);
}
