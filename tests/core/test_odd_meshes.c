// Legal inputs at the edges of welding, thickness and release.
#include "tests/support/steps.h"

LIBRARY_SUITE(odd_meshes);

static const vector still = {0, 0, 0};

/// Two triangles meet at the origin, where the second's corner, vertex 3, rises through a point.
static test_mesh *parting_corners(void) {
    test_mesh *mesh = mesh_create(7);
    mesh_add_triangle(mesh, still, xyz(-1, 0, 0), xyz(-1, 1, 0), still);
    mesh_add_triangle(mesh, still, xyz(1, 0, 0), xyz(1, 1, 0), still);
    mesh_add_vertex(mesh, xyz(0.5, 0.2, 1), still);
    mesh->end[3].z = 4;
    mesh->options.flags = BK_SCENE_WELD;
    return mesh;
}

Test(odd_meshes, welded_pins_may_not_part) {
    test_mesh *mesh = parting_corners();
    mesh->is_prescribed[0] = mesh->is_prescribed[3] = true;
    bk_error error;
    const outcome refused =
        try_resolve(open_scene(open_backend(BK_BACKEND_CPU), mesh), mesh, 0, &error);
    cr_expect_eq(refused.status, BK_ERROR_INPUT);
    expect_contains(error.message, "vertices 0 and 3 are welded");
}

Test(odd_meshes, a_free_vertex_that_leaves_its_seam_draws_a_warning) {
    const outcome resolved = resolve(open_backend(BK_BACKEND_CPU), parting_corners(), 0);
    cr_expect_eq(resolved.positions[3].z, 0);
    cr_expect_eq(count_logged(BK_LOG_WARNING, "3 follows 0"), 1);
}

Test(odd_meshes, an_obstacle_is_not_welded) {
    test_mesh *mesh = parting_corners();
    static const uint32_t objects[7] = {1, 1, 1, 1, 1, 1, 0};
    mesh->options.objects = objects;
    mesh->options.object_count = 2;
    mesh_prescribe(mesh, (vertex_range){0, 6});
    cr_expect_eq(detect(open_backend(BK_BACKEND_CPU), mesh).counts[BK_COUNT_VERTEX_FACE], 1);
}

BACKEND_TEST(odd_meshes, a_face_collapsed_to_a_point_is_close_along_its_surface) {
    test_mesh *mesh = mesh_create(25);
    mesh_add_square(mesh, 4, still, 1, still);
    mesh_add_face(mesh, 12, 12, 12);
    mesh->thickness = 0.3;
    cr_expect_eq(detect(context, mesh).pair_count, 0);
}

Test(odd_meshes, a_thickness_far_above_the_scene_still_pushes) {
    test_mesh *mesh = mesh_create(2);
    mesh_add_vertex(mesh, still, still);
    mesh_add_vertex(mesh, xyz(1e-3, 0, 0), still);
    mesh->response.thickness = 1;
    const outcome resolved = resolve(open_backend(BK_BACKEND_CPU), mesh, 0);
    cr_expect_float_eq(resolved.positions[1].x - resolved.positions[0].x, 0.25, 0.01);
}

BACKEND_TEST(odd_meshes, release_keeps_two_tangles_from_passing_each_other) {
    test_mesh *mesh = mesh_create(12);
    for (int k = 0; k < 2; k++) {
        const double z = k, shift = 0.07 * k;
        const vector fall = xyz(0, 0, -2.0 * k);
        mesh_add_triangle(mesh, xyz(shift, shift, z), xyz(1, shift, z), xyz(shift, 1, z), fall);
        mesh_add_triangle(mesh, xyz(0.3, 0.3 + shift, z - 0.1), xyz(0.3, 0.2, z + 0.1),
                          xyz(0.4, 0.3, z + 0.1), fall);
    }
    mesh->response.flags = BK_RESOLVE_RELEASE;
    const outcome resolved = resolve(context, mesh, 0);
    cr_expect_gt(resolved.counts[BK_COUNT_MOVED], 0);
    const outcome left = detect(context, mesh_ending_at(mesh, resolved.positions));
    for (size_t row = 0; row < left.pair_count; row++)
        cr_expect_eq(left.vertices[4 * row] / 6, left.vertices[4 * row + 3] / 6);
}

// Their high floats agree, so only the low ones tell the two edges apart.
BACKEND_TEST(odd_meshes, edges_that_travel_far_together_still_meet) {
    const double far = 0x1p24;
    test_mesh *mesh = mesh_create(4);
    mesh_add_rod(mesh, 1, still, xyz(0, 1, 1), xyz(far, far, far));
    mesh_add_rod(mesh, 1, xyz(1, -1, -1), xyz(0, 1, 0), xyz(far, far, far));
    mesh->end[2] = xyz(far + 1, far - 1, far);
    mesh->end[3] = xyz(far - 1, far, far + 1);
    cr_expect_float_eq(detect(context, mesh).earliest, 0x1.a827999fcef32p-2, 1e-9);
}
