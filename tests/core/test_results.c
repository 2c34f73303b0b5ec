// What a detection tells beyond its pairs: the earliest one, safe times, and contact geometry.
#include "tests/support/samples.h"
#include "tests/support/steps.h"

LIBRARY_SUITE(results);

BACKEND_TEST(results, earliest_is_the_least_time_of_the_full_run) {
    const char *names[] = {"layers", "twist", "pile"};
    const double thicknesses[] = {0, 1e-9, 1e-4, 0.02};
    for (size_t n = 0; n < LENGTH(names); n++) {
        test_mesh *mesh = sample_generated(names[n], 2000);
        bk_scene *scene = open_scene(context, mesh);
        for (size_t k = 0; k < LENGTH(thicknesses); k++) {
            mesh->thickness = thicknesses[k];
            const outcome earliest = detect_in(scene, mesh, BK_DETECT_EARLIEST);
            const outcome full = detect_in(scene, mesh, 0);
            cr_expect_gt(full.pair_count, 1);
            expect_earliest_of(&earliest, &full);
        }
        mesh->thickness = 0;
        const outcome resting =
            detect_in(scene, mesh_ending_at(mesh, mesh->start), BK_DETECT_EARLIEST);
        cr_expect(resting.pair_count == 0 && resting.earliest == INFINITY);
    }
}

BACKEND_TEST(results, a_safe_time_is_the_first_of_a_vertexs_pairs) {
    random_stream random = random_open(10, 0);
    const test_mesh *mesh = sample_stack(&random, 2, 8, 0.07);
    bk_scene *scene = open_scene(context, mesh);
    const outcome found = detect_in(scene, mesh, 0);
    double *times = test_allocate(mesh->vertex_count, sizeof *times);
    cr_assert_eq(bk_result_safe_times(bk_scene_result(scene), times, mesh->vertex_count, NULL),
                 BK_OK);
    size_t unhindered = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        double first = 1;
        for (size_t row = 0; row < found.pair_count; row++)
            if (is_listed(found.vertices + 4 * row, 4, v)) first = fmin(first, found.times[row]);
        cr_expect_eq(times[v], first, "vertex %u", v);
        unhindered += first == 1;
    }
    cr_expect(unhindered > 0 && unhindered < mesh->vertex_count);
}

static void expect_near(const double *got, const double *wanted, int count, const char *name) {
    for (int k = 0; k < count; k++)
        cr_expect_float_eq(got[k], wanted[k], 1e-9, "%s %d is %.12g, not %g", name, k, got[k],
                           wanted[k]);
}

BACKEND_TEST(results, a_contact_has_its_normal_weights_and_point) {
    for (int side = -1; side <= 1; side += 2) {
        const vector still = {0, 0, 0}, through = {0, 0, -4.0 * side};
        test_mesh *mesh = mesh_create(8);
        mesh_add_triangle(mesh, still, xyz(1, 0, 0), xyz(0, 1, 0), still);
        mesh_add_vertex(mesh, xyz(0.2, 0.3, side), through);
        mesh_add_rod(mesh, 1, xyz(5, 0, 3 * side), xyz(6, 0, 3 * side), through);
        mesh_add_rod(mesh, 1, xyz(5.25, -0.4, 0), xyz(5.25, 0.6, 0), still);
        const outcome found = detect(context, mesh);
        cr_assert_eq(found.pair_count, 2);
        const uint32_t pairs[] = {3, 0, 1, 2, 4, 5, 6, 7};
        cr_expect_arr_eq(found.vertices, pairs, sizeof pairs);
        expect_near(found.times, (const double[]){0.25, 0.75}, 2, "time");
        expect_near(found.normals, (const double[]){0, 0, side, 0, 0, side}, 6, "normal");
        expect_near(found.weights, (const double[]){1, -0.5, -0.2, -0.3, 0.75, 0.25, -0.6, -0.4}, 8,
                    "weight");
        expect_near(found.points, (const double[]){0.2, 0.3, 0, 5.25, 0, 0}, 6, "point");
    }
}

BACKEND_TEST(results, weights_give_the_gap_and_points_lie_midway) {
    random_stream random = random_open(11, 0);
    test_mesh *mesh = sample_pieces(&random, 40, 40);
    mesh->thickness = 0.05;
    const outcome found = detect(context, mesh);
    cr_assert_gt(found.pair_count, 100);
    for (size_t row = 0; row < found.pair_count; row++) {
        vector gap = {0, 0, 0}, middle = {0, 0, 0};
        for (size_t k = 4 * row; k < 4 * row + 4; k++) {
            const vector from = mesh->start[found.vertices[k]], to = mesh->end[found.vertices[k]];
            const vector place = vector_step(from, found.times[row], vector_subtract(to, from));
            gap = vector_step(gap, found.weights[k], place);
            middle = vector_step(middle, fabs(found.weights[k]) / 2, place);
        }
        const vector normal = vector_load(found.normals + 3 * row);
        const double length = vector_length(gap);
        if (!(length <= 1.001 * mesh->thickness + 1e-11 &&
              (found.times[row] == 0 || length >= mesh->thickness) &&
              vector_length(vector_step(gap, -length, normal)) < 1e-9 &&
              vector_length(vector_subtract(middle, vector_load(found.points + 3 * row))) < 1e-12))
            cr_expect_fail("row %zu has a gap of %g, %g of it along its normal", row, length,
                           vector_dot(gap, normal));
    }
}
