// Topology that changes between steps.
#include "tests/support/samples.h"
#include "tests/support/steps.h"

#include <string.h>

LIBRARY_SUITE(remesh);

enum { CELLS = 20, SIDE = CELLS + 1 };

static bk_status try_remesh(bk_scene **scene, const test_mesh *mesh, bk_error *error) {
    return bk_scene_remesh(scene, bk_doubles(mesh->start, mesh->vertex_count, 0),
                           bk_indices(mesh->triangles, mesh->triangle_count), NULL, error);
}

static bk_scene *create_scene(bk_context *context, const test_mesh *mesh) {
    bk_scene *scene = NULL;
    cr_assert_eq(bk_scene_create(context, bk_doubles(mesh->start, mesh->vertex_count, 0),
                                 bk_indices(mesh->triangles, mesh->triangle_count), NULL, &scene,
                                 NULL),
                 BK_OK);
    return scene;
}

/// Two sheets that pass through each other, with room for the vertices of a tear.
static test_mesh *crossing_sheets(random_stream *random) {
    test_mesh *mesh = mesh_create(3 * (size_t)SIDE * SIDE);
    mesh_add_square(mesh, CELLS, xyz(0, 0, 0), 1, xyz(0, 0, 0.02));
    mesh_add_square(mesh, CELLS, xyz(0.013, 0.021, 0.03), 1, xyz(0, 0, -0.02));
    mesh_shake(mesh, random, 0.02);
    return mesh;
}

/// Gives the triangles on one side of a vertex a copy of it, a little apart.
static void split_vertex(test_mesh *mesh, uint32_t vertex) {
    const vector place = mesh->start[vertex];
    const uint32_t copy =
        mesh_add_vertex(mesh, vector_add(place, xyz(1e-3, 0, 0)), xyz(0.01, 0, 0.02));
    for (uint32_t *face = mesh->triangles; face < mesh->triangles + 3 * mesh->triangle_count;
         face += 3) {
        const double x =
            (mesh->start[face[0]].x + mesh->start[face[1]].x + mesh->start[face[2]].x) / 3;
        for (int c = 0; c < 3; c++)
            if (face[c] == vertex && x > place.x) face[c] = copy;
    }
}

static void expect_as_if_new(bk_context *context, bk_scene **scene, const test_mesh *mesh) {
    bk_error error = {0};
    cr_assert_eq(try_remesh(scene, mesh, &error), BK_OK, "%s", error.message);
    bk_scene *fresh = create_scene(context, mesh);
    const outcome got = detect_in(*scene, mesh, 0), wanted = detect_in(fresh, mesh, 0);
    bk_scene_destroy(fresh);
    cr_expect_gt(wanted.pair_count, 0);
    expect_same_bytes(&got, &wanted, "a detection after a change");
}

BACKEND_TEST(remesh, a_sheet_torn_in_two_gives_the_pairs_of_a_new_scene) {
    random_stream random = random_open(41, 0);
    test_mesh *mesh = crossing_sheets(&random);
    bk_scene *scene = create_scene(context, mesh);
    detect_in(scene, mesh, 0);
    for (uint32_t row = 0; row < SIDE; row++) {
        split_vertex(mesh, row * SIDE + CELLS / 2);
        mesh->thickness = row % 2 ? 0.004 : 0;
        expect_as_if_new(context, &scene, mesh);
    }
    cr_expect_eq(count_logged(BK_LOG_INFO, "keeping the trees"), SIDE);
    cr_expect_eq(count_logged(BK_LOG_INFO, "rebuilding"), 0);
    const outcome got = resolve_in(scene, mesh, 2), wanted = resolve(context, mesh, 2);
    expect_same_bytes(&got, &wanted, "a resolution after the tear");
    bk_scene_destroy(scene);
}

Test(remesh, faces_may_go_in_any_number_and_vertices_be_renumbered) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    random_stream random = random_open(42, 0);
    test_mesh *mesh = crossing_sheets(&random);
    bk_scene *scene = create_scene(context, mesh);
    for (size_t gone = 1; gone < 600; gone *= 2) {
        memmove(mesh->triangles + 30, mesh->triangles + 30 + 3 * gone,
                (mesh->triangle_count - 10 - gone) * sizeof(uint32_t[3]));
        mesh->triangle_count -= gone;
        expect_as_if_new(context, &scene, mesh);
    }
    expect_as_if_new(context, &scene, crossing_sheets(&random));
    expect_as_if_new(context, &scene, sample_stack(&random, 2, 3, 0.2));
    bk_scene_destroy(scene);
}

Test(remesh, a_refused_change_leaves_the_scene_as_it_was) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    random_stream random = random_open(43, 0);
    const test_mesh *mesh = crossing_sheets(&random);
    bk_scene *scene = create_scene(context, mesh), *none = NULL;
    const outcome before = detect_in(scene, mesh, 0);
    test_mesh *broken = mesh_copy(mesh);
    broken->triangles[4] = UINT32_MAX;
    bk_error error = {0};
    cr_expect_eq(try_remesh(&scene, broken, &error), BK_ERROR_INPUT);
    expect_contains(error.message, "triangle 1");
    cr_expect_eq(try_remesh(&none, mesh, NULL), BK_ERROR_INPUT);
    const outcome after = detect_in(scene, mesh, 0);
    expect_same_bytes(&after, &before, "a detection after a refusal");
    bk_scene_destroy(scene);
}
