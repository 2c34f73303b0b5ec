#include "calls.h"
#include "common_points.h"
#include "tests/nearest/solids.h"
#include "tests/support/real_scenes.h"
#include "tests/support/steps.h"

LIBRARY_SUITE(untangle);

static const vector still = {0, 0, 0};

static double move_of(const test_mesh *mesh, const tangles *done, size_t v) {
    return vector_length(vector_subtract(done->untangled->start[v], mesh->start[v]));
}

/// Expects a clean result in which nothing has moved farther than `most`, and nothing at all that
/// is prescribed or farther than `reach` from a curve of the input.
static tangles expect_untangled(bk_context *context, const test_mesh *mesh, double most,
                                double reach) {
    const tangles input = intersect(context, mesh), done = untangle(context, mesh);
    cr_assert_gt(input.count, 0);
    cr_assert_eq(done.status, BK_OK, "%zu of %zu pairs are left", done.count, input.count);
    cr_expect_eq(done.found, input.count);
    cr_expect_eq(intersect(context, done.untangled).count, 0);
    cr_expect_eq(detect(context, done.untangled).pair_count, 0);
    size_t moved = 0;
    double largest = 0, farthest = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        if (same_point(done.untangled->start[v], mesh->start[v])) continue;
        moved++;
        cr_assert_not(mesh->is_prescribed[v]);
        largest = fmax(largest, move_of(mesh, &done, v));
        double nearest = INFINITY;
        for (size_t k = 0; k < 2 * input.count && nearest > farthest; k++)
            nearest =
                fmin(nearest, vector_length(vector_subtract(input.segments[k], mesh->start[v])));
        farthest = fmax(farthest, nearest);
    }
    cr_expect_leq(largest, most, "a vertex moved by %g", largest);
    cr_expect_leq(farthest, reach, "a vertex at %g from the curves moved", farthest);
    cr_expect_eq(done.moved, moved);
    return done;
}

/// A square of width 2 about the z axis, whose middle is raised by `bump`.
static vertex_range add_layer(test_mesh *mesh, uint32_t cells, double height, double bump) {
    const vertex_range layer = mesh_add_square(mesh, cells, xyz(-1, -1, height), 2, still);
    for (uint32_t v = layer.first; v < layer.end; v++) {
        vector *x = mesh->start + v;
        x->z += bump * exp(-16 * (x->x * x->x + x->y * x->y));
        mesh->end[v] = *x;
    }
    return layer;
}

static vertex_range add_ball(test_mesh *mesh, vector centre, vector radii) {
    const vertex_range ball = mesh_add_cube(mesh, 4, still, 1);
    for (uint32_t v = ball.first; v < ball.end; v++) {
        const vector x = vector_scale(1 / vector_length(mesh->start[v]), mesh->start[v]);
        mesh->start[v] = mesh->end[v] =
            vector_add(centre, xyz(x.x * radii.x, x.y * radii.y, x.z * radii.z));
    }
    mesh->options.flags = BK_SCENE_WELD;
    return ball;
}

static test_mesh *poked_layers(void) {
    test_mesh *mesh = mesh_create(1500);
    add_layer(mesh, 20, -0.05, 0.25);
    add_layer(mesh, 17, 0, 0);
    add_layer(mesh, 19, 0.04, 0);
    return mesh;
}

Test(untangle, parts_poked_layers_with_the_same_bytes_on_both_backends) {
    const test_mesh *mesh = poked_layers();
    const tangles a = expect_untangled(open_backend(BK_BACKEND_CPU), mesh, 0.2, 0.6);
    const tangles b = untangle(open_backend(BK_BACKEND_OPENCL), mesh);
    cr_expect_arr_eq(a.untangled->start, b.untangled->start, mesh->vertex_count * sizeof(vector));
}

Test(untangle, is_clean_in_floats_at_any_size_and_place) {
    const double scales[] = {0x1p-20, 0x1p20, 1}, shifts[] = {0, 0, 1000};
    for (int k = 0; k < 3; k++) {
        test_mesh *mesh = poked_layers();
        mesh_transform(mesh, scales[k], xyz(shifts[k], shifts[k], shifts[k]));
        mesh_round_to_float(mesh);
        expect_untangled(open_backend(BK_BACKEND_CPU), mesh, 0.2 * scales[k], 0.6 * scales[k]);
    }
}

Test(untangle, opens_gaps_to_the_thickness) {
    test_mesh *mesh = poked_layers();
    mesh->thickness = 0.02;
    expect_untangled(open_backend(BK_BACKEND_CPU), mesh, 0.25, 0.7);
}

BACKEND_TEST(untangle, returns_a_clean_mesh_unchanged) {
    test_mesh *mesh = mesh_create(200);
    add_layer(mesh, 6, -0.0, 0);
    add_layer(mesh, 7, 1e-9, 0.3);
    const tangles done = untangle(context, mesh);
    cr_expect(done.status == BK_OK && done.moved == 0);
    cr_expect_arr_eq(done.untangled->start, mesh->start, mesh->vertex_count * sizeof(vector));
    cr_expect_eq(untangle(context, mesh_create(1)).status, BK_OK);
}

Test(untangle, unfolds_a_sheet_that_passes_through_itself) {
    test_mesh *mesh = mesh_create(1000);
    mesh_add_sheet(mesh, 40, 20, xyz(-2, -1, 0), xyz(4, 0, 0), xyz(0, 2, 0), still);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const vector x = mesh->start[v];
        const double dent = 0.25 * exp(-10 * ((x.x - 1) * (x.x - 1) + x.y * x.y));
        mesh->start[v] = mesh->end[v] =
            xyz(hypot(x.x, 0.1) + 0.01 * x.x, x.y, 0.05 * tanh(8 * x.x) - dent);
    }
    expect_untangled(open_backend(BK_BACKEND_CPU), mesh, 0.15, 0.6);
}

Test(untangle, pulls_a_border_back_through_a_sheet) {
    test_mesh *mesh = mesh_create(1000);
    add_layer(mesh, 20, 0, 0);
    mesh_add_sheet(mesh, 9, 11, xyz(-0.4, 0.03, -0.15), xyz(0.8, 0, 0), xyz(0, 0, 1), still);
    expect_untangled(open_backend(BK_BACKEND_CPU), mesh, 0.2, 0.5);
    mesh->thickness = 0.05;
    expect_untangled(open_backend(BK_BACKEND_CPU), mesh, 0.25, 0.7);
}

Test(untangle, takes_a_body_out_of_another_even_if_most_is_inside) {
    test_mesh *mesh = mesh_create(1000);
    mesh_prescribe(mesh, add_ball(mesh, still, xyz(1, 1, 1)));
    const vertex_range small = add_ball(mesh, xyz(0.9, 0.02, 0.03), xyz(0.3, 0.3, 0.3));
    const tangles done = expect_untangled(open_backend(BK_BACKEND_CPU), mesh, 0.5, 0.6);
    for (uint32_t v = small.first; v < small.end; v++)
        cr_assert_gt(vector_length(done.untangled->start[v]), 0.9);
}

Test(untangle, keeps_a_sheet_in_its_container) {
    test_mesh *mesh = mesh_create(1000);
    mesh_prescribe(mesh, mesh_add_cube(mesh, 1, still, 1.5));
    mesh->options.flags = BK_SCENE_WELD;
    add_layer(mesh, 16, 1.4, 0.3);
    expect_untangled(open_backend(BK_BACKEND_CPU), mesh, 0.25, 0.7);
}

Test(untangle, parts_bodies_that_go_right_through_each_other) {
    test_mesh *mesh = mesh_create(1000);
    add_ball(mesh, still, xyz(1, 0.6, 0.6));
    add_ball(mesh, xyz(0.03, 0.01, 0.05), xyz(0.2, 2, 0.2));
    expect_untangled(open_backend(BK_BACKEND_CPU), mesh, 1.5, 2);
}

Test(untangle, lifts_a_sheet_that_lies_exactly_on_a_floor) {
    test_mesh *mesh = mesh_create(200);
    const vertex_range sheet = add_layer(mesh, 8, 0, 0);
    mesh_add_floor(mesh, 2, still);
    mesh_round_to_float(mesh);
    const tangles done = expect_untangled(open_backend(BK_BACKEND_CPU), mesh, 0.002, 0.5);
    for (uint32_t v = sheet.first; v < sheet.end; v++) cr_assert_gt(done.untangled->start[v].z, 0);
}

Test(untangle, parts_rods_and_points_that_touch) {
    test_mesh *mesh = mesh_create(100);
    add_layer(mesh, 3, 0, 0);
    mesh_add_rod(mesh, 2, xyz(0.1, 0.2, 0), xyz(0.1, 0.2, 1), still);
    mesh_add_vertex(mesh, xyz(0.1, 0.2, 0.75), still);
    bk_context *context = open_backend(BK_BACKEND_CPU);
    cr_assert_gt(detect(context, mesh).pair_count, 0);
    const tangles done = untangle(context, mesh);
    cr_expect_eq(done.status, BK_OK);
    cr_expect_eq(detect(context, done.untangled).pair_count, 0);
}

Test(untangle, cleans_degenerate_soups_as_the_oracle_sees_them) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (uint64_t seed = 0; seed < 8; seed++) {
        random_stream random = random_open(seed, 0);
        test_mesh *mesh = mesh_create(18);
        for (uint32_t v = 0; v < 18; v++) {
            mesh_add_vertex(mesh, random_vector(&random, 0), still);
            if (v % 3 == 2) mesh_add_face(mesh, v - 2, v - 1, v);
        }
        mesh_round_to_float(mesh);
        const tangles done = expect_untangled(context, mesh, 4, 4);
        for (size_t f = 0; f < 6; f++)
            for (size_t g = 0; g < f; g++)
                cr_assert_not(find_common_points(done.untangled->start, mesh->triangles + 3 * f,
                                                 mesh->triangles + 3 * g)
                                  .intersect);
    }
}

Test(untangle, lists_what_pins_leave_it_no_way_to_mend) {
    test_mesh *mesh = mesh_create(100);
    mesh_add_floor(mesh, 1, still);
    const vertex_range held =
        mesh_add_triangle(mesh, xyz(2, 1, -1), xyz(2, 1, 1), xyz(2.5, 1, 1), still);
    mesh_prescribe(mesh, (vertex_range){held.first, held.end - 1});
    mesh_add_triangle(mesh, xyz(-1, -2, -0.1), xyz(-1, -2, 1), xyz(-1.5, -2, 1), still);
    bk_context *context = open_backend(BK_BACKEND_CPU);
    const tangles done = untangle(context, mesh), left = intersect(context, done.untangled);
    cr_expect_eq(done.status, BK_PINCHED);
    cr_assert(done.found == 2 && done.count == 1 && left.count == 1, "%zu, then %zu", done.found,
              done.count);
    cr_expect_arr_eq(done.pairs, left.pairs, 2 * sizeof *left.pairs);
    cr_expect_eq(done.pairs[1], 2);
}

Test(untangle, cleans_real_scenes) {
    static const char *const names[] = {"thick-cloth", "cloth-funnel"};
    for (size_t k = 0; k < 2; k++) {
        test_mesh *mesh = read_real_scene(names[k]);
        mesh->start = mesh->end;
        double length = 0;
        for (size_t c = 0; c < mesh->triangle_count; c++)
            length += vector_length(vector_subtract(mesh->start[mesh->triangles[3 * c]],
                                                    mesh->start[mesh->triangles[3 * c + 1]])) /
                      (double)mesh->triangle_count;
        expect_untangled(open_backend(BK_BACKEND_CPU), mesh, length / 2, 4 * length);
    }
}

Test(untangle, refuses_bad_arguments) {
    const test_mesh *mesh = poked_layers();
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    const bk_view view = mesh_view(mesh, mesh->start);
    const bk_output out = bk_doubles_out(test_allocate(view.count, sizeof(vector)), view.count, 0);
    bk_error error;
    REFUSES(bk_untangle(NULL, view, NULL, out, NULL, &error), "scene");
    REFUSES(
        bk_untangle(scene, view, OPTIONS(bk_untangle_options, .thickness = -1), out, NULL, &error),
        "thickness");
    REFUSES(bk_untangle(scene, view, OPTIONS(bk_untangle_options, .side = 3), out, NULL, &error),
            "side");
    REFUSES(bk_untangle(scene, view, NULL, bk_floats_out(out.data, out.count, 0), NULL, &error),
            "as precise");
    REFUSES(bk_untangle(scene, view, NULL, bk_doubles_out(out.data, 1, 0), NULL, &error),
            "untangled has 1");
    cr_expect(same_point(*(const vector *)out.data, still));
    cr_expect_eq(
        bk_untangle(scene, view, OPTIONS(bk_untangle_options, .rounds = 1), out, NULL, &error),
        BK_PINCHED);
}
