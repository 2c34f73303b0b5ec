// Inputs on which other libraries have failed, each at many sizes, axes, orders and places.
#include "tests/support/samples.h"
#include "tests/support/steps.h"

LIBRARY_SUITE(detection_cases);

enum { VARIANTS = 16 };

static const vector still = {0, 0, 0};

static void expect_no_collision(bk_context *context, const test_mesh *mesh, double gap) {
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        const outcome found = detect(context, mesh_vary(mesh, variant, gap));
        cr_expect_eq(found.pair_count, 0, "variant %u with a gap of %g collides at %g", variant,
                     gap, found.earliest);
    }
}

/// The time is a fraction, so that "never late" can be decided exactly.
static void expect_impact(bk_context *context, const test_mesh *mesh, double numerator,
                          double denominator) {
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        const outcome found = detect(context, mesh_vary(mesh, variant, 1.0 / 16));
        const double delay = fma(found.earliest, denominator, -numerator) / denominator;
        cr_expect(delay <= 0 && delay >= -1e-9, "variant %u collides at %.17g, not at %g / %g",
                  variant, found.earliest, numerator, denominator);
        cr_expect_eq(found.counts[BK_COUNT_CAPPED], 0);
        expect_described(&found);
    }
}

static test_mesh *point_and_triangle(vector from, vector to) {
    test_mesh *mesh = mesh_create(4);
    mesh_add_triangle(mesh, xyz(0, 0, 0), xyz(1, 0, 0), xyz(0, 1, 0), still);
    mesh->end[mesh_add_vertex(mesh, from, still)] = to;
    return mesh;
}

static test_mesh *edge_and_unit_edge(vector a, vector b, vector motion) {
    test_mesh *mesh = mesh_create(4);
    mesh_add_rod(mesh, 1, xyz(0, 0, 0), xyz(1, 0, 0), still);
    mesh_add_rod(mesh, 1, a, b, motion);
    return mesh;
}

static const vector inside_edges_and_corners[] = {
    {0.25, 0.375, 0}, {0.5, 0, 0}, {0.25, 0.75, 0}, {0, 0, 0}, {0, 1, 0}};

BACKEND_TEST(detection_cases, a_vertex_stops_just_above_a_face) {
    const double gaps[] = {1e-3, 1e-6, 1e-9};
    for (size_t k = 0; k < LENGTH(gaps); k++) {
        const vector stop = {0.3, 0.2, gaps[k]};
        expect_no_collision(context, point_and_triangle(xyz(0.3, 0.2, 1), stop), gaps[k]);
        expect_no_collision(context, point_and_triangle(xyz(0.9, -0.4, 1), stop), gaps[k]);
    }
}

BACKEND_TEST(detection_cases, a_vertex_slides_just_above_a_face) {
    expect_no_collision(context, point_and_triangle(xyz(0.2, 0.2, 1e-6), xyz(0.3, 0.2, 1e-6)),
                        1e-6);
    expect_no_collision(context, point_and_triangle(xyz(-0.05, 0.2, 1e-6), xyz(0.03, 0.26, 1e-6)),
                        1e-6);
}

BACKEND_TEST(detection_cases, a_vertex_starts_on_a_face_edge_or_corner) {
    const vector motions[] = {{0, 0, 0}, {0, 0, 1}, {0.5, 0.25, -1}, {0.25, 0, 0}};
    for (size_t p = 0; p < LENGTH(inside_edges_and_corners); p++)
        for (size_t m = 0; m < LENGTH(motions); m++) {
            const vector place = inside_edges_and_corners[p];
            expect_impact(context, point_and_triangle(place, vector_add(place, motions[m])), 0, 1);
        }
}

BACKEND_TEST(detection_cases, a_vertex_ends_on_a_face) {
    for (size_t p = 0; p < LENGTH(inside_edges_and_corners); p++)
        expect_impact(context, point_and_triangle(xyz(0.5, 0.25, 1), inside_edges_and_corners[p]),
                      1, 1);
}

BACKEND_TEST(detection_cases, nearly_collinear_edges_rest_apart) {
    expect_no_collision(context, edge_and_unit_edge(xyz(1.001, 1e-9, 0), xyz(2, 0, 0), still),
                        1e-9);
    expect_no_collision(context, edge_and_unit_edge(xyz(1.001, 0, 0), xyz(2, 1e-9, -1e-9), still),
                        1e-9);
    expect_no_collision(context, edge_and_unit_edge(xyz(1.001, 0, 1e-9), xyz(2, 0, 1e-9), still),
                        1e-9);
}

BACKEND_TEST(detection_cases, collinear_edges_meet_end_to_end) {
    expect_impact(context, edge_and_unit_edge(xyz(1.5, 0, 0), xyz(2.5, 0, 0), xyz(-1, 0, 0)), 1, 2);
}

static test_mesh *turned_by_30_degrees(test_mesh *mesh, vector axis) {
    const double sine = 0.5, cosine = sqrt(0.75);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const vector across = vector_cross(axis, mesh->start[v]);
        mesh->end[v] = vector_step(vector_step(mesh->start[v], sine, across), 1 - cosine,
                                   vector_cross(axis, across));
    }
    return mesh;
}

BACKEND_TEST(detection_cases, close_pairs_turn_together) {
    const vector axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {2 / 7.0, 3 / 7.0, 6 / 7.0}};
    const vector beside = {0.4, -1e-9, 0};
    for (size_t k = 0; k < LENGTH(axes); k++) {
        test_mesh *edges = edge_and_unit_edge(xyz(0.2, 1e-9, 0), xyz(1.2, 1e-9, 0), still);
        expect_no_collision(context, turned_by_30_degrees(edges, axes[k]), 1e-9);
        expect_no_collision(
            context, turned_by_30_degrees(point_and_triangle(beside, beside), axes[k]), 1e-9);
    }
}

BACKEND_TEST(detection_cases, a_vertex_enters_a_face_in_its_plane) {
    expect_impact(context, point_and_triangle(xyz(-0.5, 0.25, 0), xyz(0.25, 0.25, 0)), 2, 3);
    expect_impact(context, point_and_triangle(xyz(1, 1, 0), xyz(-1, -1, 0)), 1, 4);
    expect_impact(context, point_and_triangle(xyz(-1, -1, 0), xyz(4, 4, 0)), 1, 5);
}

static void add_cube(test_mesh *mesh, vector centre, vector motion) {
    static const uint32_t sides[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    const uint32_t first = (uint32_t)mesh->vertex_count;
    for (int k = 0; k < 8; k++)
        mesh_add_vertex(mesh,
                        vector_add(centre, xyz((k & 1) - 0.5, (k >> 1 & 1) - 0.5, (k >> 2) - 0.5)),
                        motion);
    for (int k = 0; k < 6; k++) {
        mesh_add_face(mesh, first + sides[k][0], first + sides[k][1], first + sides[k][2]);
        mesh_add_face(mesh, first + sides[k][0], first + sides[k][2], first + sides[k][3]);
    }
}

BACKEND_TEST(detection_cases, cubes_swap_places) {
    for (int offset = 0; offset <= 2; offset++) {
        test_mesh *mesh = mesh_create(16);
        add_cube(mesh, xyz(0, 0, -3), xyz(0, 0, 6));
        add_cube(mesh, xyz(0.5 * offset, 0.25 * offset, 3), xyz(0, 0, -6));
        expect_impact(context, mesh, 5, 12);
    }
}

/// Each shape covers (0.5, 0, 0) and lies on the x axis.
static test_mesh *collapsed_shape(int shape) {
    const vector left = {0, 0, 0}, middle = {0.5, 0, 0}, right = {1, 0, 0};
    test_mesh *mesh = mesh_create(8);
    if (shape == 0) mesh_add_triangle(mesh, left, xyz(0.25, 0, 0), right, still);
    if (shape == 1) mesh_add_triangle(mesh, left, right, right, still);
    if (shape == 2) mesh_add_triangle(mesh, middle, middle, middle, still);
    if (shape == 3) mesh_add_rod(mesh, 1, middle, middle, still);
    if (shape == 4) {
        mesh_add_rod(mesh, 1, left, right, still);
        mesh_add_face(mesh, 0, 1, 1);
        mesh_add_face(mesh, 1, 0, 1);
    }
    return mesh;
}

BACKEND_TEST(detection_cases, collapsed_primitives_collide_as_what_they_are) {
    const vector down = {0, 0, -4};
    for (int shape = 0; shape < 5; shape++) {
        test_mesh *point = collapsed_shape(shape), *rod = mesh_copy(point),
                  *face = mesh_copy(point), *passing = mesh_copy(point);
        mesh_add_vertex(point, xyz(0.5, 0, 1), down);
        mesh_add_rod(rod, 1, xyz(0.5, -1, 1), xyz(0.5, 1, 1), down);
        mesh_add_triangle(face, xyz(-2, -1, 1), xyz(3, -1, 1), xyz(0.5, 2, 1), down);
        mesh_add_vertex(passing, xyz(0.5, 1e-6, 1), down);
        mesh_add_rod(passing, 1, xyz(1 + 1e-6, -1, 1), xyz(1 + 1e-6, 1, 1), down);
        expect_impact(context, point, 1, 4);
        expect_impact(context, rod, 1, 4);
        expect_impact(context, face, 1, 4);
        expect_no_collision(context, passing, 1e-6);
    }
}

BACKEND_TEST(detection_cases, a_duplicated_face_collides_once) {
    test_mesh *mesh = point_and_triangle(xyz(0.25, 0.25, 1), xyz(0.25, 0.25, -1));
    mesh_add_face(mesh, 0, 1, 2);
    mesh_add_face(mesh, 2, 1, 0);
    expect_impact(context, mesh, 1, 2);
    const outcome found = detect(context, mesh);
    cr_assert_eq(found.pair_count, 1);
    cr_expect_eq(found.faces[0], 0);
}

BACKEND_TEST(detection_cases, a_sheet_flies_a_hundred_widths) {
    bk_context *frugal = open_context(
        (bk_context_options){.backend = backend_of(context), .max_memory = (size_t)256 << 20});
    for (unsigned variant = 0; variant < 4; variant++) {
        test_mesh *sheet = mesh_create(101 * 101);
        mesh_add_square(sheet, 100, still, 1, xyz(100, 100, variant < 2 ? 0 : 100));
        cr_expect_eq(detect(frugal, mesh_vary(sheet, variant, 0.005)).pair_count, 0);
    }
}

BACKEND_TEST(detection_cases, a_resting_sheet_is_three_edges_thick) {
    test_mesh *sheet = mesh_create(13 * 13);
    mesh_add_square(sheet, 12, still, 1, still);
    sheet->thickness = 3.0 / 12;
    expect_no_collision(context, sheet, 1.0 / 24);
    const outcome resolved = resolve(context, sheet, 0);
    expect_unchanged(sheet, &resolved);
}

BACKEND_TEST(detection_cases, scaling_changes_no_pair_and_no_time) {
    random_stream random = random_open(4, 0);
    enum { MESHES = 4 };
    test_mesh *meshes[MESHES] = {sample_generated("twist", 600), sample_soup(&random, 30, 2),
                                 sample_pieces(&random, 40, 40), sample_stack(&random, 2, 6, 0.1)};
    meshes[2]->thickness = 0.01;
    meshes[3]->thickness = 0.13;
    for (size_t k = 0; k < MESHES; k++) {
        const outcome wanted = detect(context, meshes[k]);
        cr_expect_gt(wanted.pair_count, 0);
        for (int power = -20; power <= 20; power += 40) {
            test_mesh *scaled = mesh_copy(meshes[k]);
            mesh_transform(scaled, ldexp(1, power), still);
            const outcome found = detect(context, scaled);
            expect_same_pairs(&found, &wanted, power < 0 ? "shrunk" : "enlarged");
        }
    }
}

// Boxes are compared by the signs of differences, and -0 - 0 is -0.
BACKEND_TEST(detection_cases, zeros_of_either_sign_touch) {
    for (int signs = 0; signs < 2; signs++) {
        const double zero = signs ? 0.0 : -0.0;
        test_mesh *mesh = mesh_create(6);
        mesh_add_triangle(mesh, xyz(0, 0, 0), xyz(1, 0, 0), xyz(0, 1, 0), still);
        mesh_add_vertex(mesh, xyz(0.25, 0.25, 0), still);
        for (int v = 0; v < 4; v++) mesh->start[v].z = mesh->end[v].z = v < 3 ? zero : -zero;
        // With these, the filter's origin is +0.
        mesh_add_rod(mesh, 1, xyz(2, 2, -1), xyz(2, 2, 1), still);
        cr_expect_eq(detect(context, mesh).counts[BK_COUNT_VERTEX_FACE], 1, "the face at %g", zero);
    }
}
