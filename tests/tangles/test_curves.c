#include "calls.h"

LIBRARY_SUITE(curves);

static const vector still = {0, 0, 0};

/// A pyramid of slope 1 whose apex pokes through a flat sheet by `height`.
static test_mesh *pierced_sheet(double height, vector corner) {
    test_mesh *mesh = mesh_create(200);
    mesh_add_square(mesh, 8, corner, 8, still);
    const uint32_t apex = mesh_add_vertex(mesh, xyz(0, 0, height), still);
    for (uint32_t k = 0; k < 4; k++) {
        mesh_add_vertex(mesh, xyz(k == 1 || k == 2 ? 3 : -3, k < 2 ? -3 : 3, height - 3), still);
        mesh_add_face(mesh, apex, apex + 1 + k, apex + 1 + (k + 1) % 4);
    }
    return mesh;
}

static double length_of(const tangles *found, size_t curve) {
    double length = 0;
    for (size_t k = found->curve_starts[curve] + 1; k < found->curve_starts[curve + 1]; k++)
        length +=
            vector_length(vector_subtract(found->curve_points[k], found->curve_points[k - 1]));
    return length;
}

static bool is_closed(const tangles *found, size_t curve) {
    return vector_length(
               vector_subtract(found->curve_points[found->curve_starts[curve]],
                               found->curve_points[found->curve_starts[curve + 1] - 1])) == 0;
}

BACKEND_TEST(curves, close_around_a_spike) {
    // In general position, through the sheet's vertices, and along its edges.
    const vector corners[] = {{-4.1, -3.73, 0}, {-4.25, -4.25, 0}, {-4, -4, 0}};
    const double heights[] = {1.3, 1.5, 2};
    for (int k = 0; k < 3; k++) {
        const tangles found = intersect(context, pierced_sheet(heights[k], corners[k]));
        cr_assert_eq(found.curve_count, 1, "case %d has %zu curves", k, found.curve_count);
        cr_expect(is_closed(&found, 0));
        cr_expect_float_eq(length_of(&found, 0), 8 * heights[k], 1e-12);
        for (size_t row = 0; row < found.count; row++) {
            const vector *ends = found.segments + 2 * row;
            const bool is_point = vector_length(vector_subtract(ends[0], ends[1])) == 0;
            cr_expect_eq(found.curves[row], is_point ? UINT32_MAX : 0);
        }
    }
}

BACKEND_TEST(curves, end_at_borders) {
    test_mesh *mesh = mesh_create(200);
    mesh_add_square(mesh, 7, still, 1, still);
    for (int k = 1; k <= 2; k++)
        mesh_add_sheet(mesh, 5, 3, xyz(0.6 / k, 0.3 * k, -0.4), xyz(1, 0, 0), xyz(0, 0, 1), still);
    const tangles found = intersect(context, mesh);
    cr_assert_eq(found.curve_count, 2);
    cr_expect(!is_closed(&found, 0) && !is_closed(&found, 1));
    cr_expect_float_eq(length_of(&found, 0) + length_of(&found, 1), 0.4 + 0.7, 1e-12);
}

Test(curves, are_the_same_bytes_on_both_backends_and_under_a_budget) {
    test_mesh *mesh = mesh_create(1000);
    random_stream random = random_open(3, 0);
    for (uint32_t k = 0; k < 3; k++) mesh_add_square(mesh, 12 + k, still, 1, still);
    mesh_shake(mesh, &random, 0.05);
    mesh->start = mesh->end;
    const tangles a = intersect(
        open_context((bk_context_options){.backend = BK_BACKEND_CPU, .max_memory = 1 << 20}), mesh);
    const tangles b = intersect(open_backend(BK_BACKEND_OPENCL), mesh);
    cr_assert(a.count > 1000 && a.count == b.count && a.curve_count == b.curve_count);
    cr_expect_arr_eq(a.pairs, b.pairs, 2 * a.count * sizeof *a.pairs);
    cr_expect_arr_eq(a.segments, b.segments, 2 * a.count * sizeof *a.segments);
    cr_expect_arr_eq(a.curves, b.curves, a.count * sizeof *a.curves);
}
