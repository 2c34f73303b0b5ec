#include "calls.h"
#include "common_points.h"
#include "tests/support/real_scenes.h"
#include "tests/support/steps.h"

LIBRARY_SUITE(intersect);

enum { SOUPS = 48 };

static const vector still = {0, 0, 0};

/// Few vertices in few places: most pairs share some, are coplanar, or have no area.
static test_mesh *grid_soup(random_stream *random, const double *values, int value_count) {
    enum { VERTICES = 9, FACES = 9 };
    test_mesh *mesh = mesh_create(VERTICES);
    const int flat_axes = random_integer(random, 0, 6) / 3;
    for (int v = 0; v < VERTICES; v++) {
        double axes[3] = {0};
        for (int k = flat_axes; k < 3; k++)
            axes[k] = values[random_integer(random, 0, value_count - 1)];
        mesh_add_vertex(mesh, vector_load(axes), still);
    }
    for (int f = 0; f < FACES; f++) {
        uint32_t v[3];
        for (int c = 0; c < 3; c++) v[c] = (uint32_t)random_integer(random, 0, VERTICES - 1);
        mesh_add_face(mesh, v[0], v[1], v[2]);
    }
    return mesh;
}

static double gap(vector a, vector b) {
    return fmax(fmax(fabs(a.x - b.x), fabs(a.y - b.y)), fabs(a.z - b.z));
}

static void expect_segment(const common_points *common, const vector *ends, double tolerance) {
    double longest = 0, nearest[2] = {INFINITY, INFINITY};
    for (size_t i = 0; i < common->count; i++) {
        for (size_t j = 0; j < i; j++)
            longest = fmax(longest, gap(common->points[i], common->points[j]));
        for (int k = 0; k < 2; k++) nearest[k] = fmin(nearest[k], gap(common->points[i], ends[k]));
    }
    cr_assert(nearest[0] <= tolerance && nearest[1] <= tolerance, "an end is off by %g of %g",
              fmax(nearest[0], nearest[1]), tolerance);
    cr_assert_leq(fabs(gap(ends[0], ends[1]) - longest), 2 * tolerance);
}

static bool have_same_corners(const uint32_t *a, const uint32_t *b) {
    return (1u << a[0] | 1u << a[1] | 1u << a[2]) == (1u << b[0] | 1u << b[1] | 1u << b[2]);
}

static tangles expect_oracles_pairs(bk_context *context, const test_mesh *mesh) {
    const tangles found = intersect(context, mesh);
    double size = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) size = fmax(size, gap(mesh->start[v], still));
    size_t row = 0;
    for (uint32_t f = 0; f < mesh->triangle_count; f++)
        for (uint32_t g = f + 1; g < mesh->triangle_count; g++) {
            const uint32_t *first = mesh->triangles + 3 * f, *second = mesh->triangles + 3 * g;
            const common_points common = find_common_points(mesh->start, first, second);
            const bool is_listed =
                row < found.count && found.pairs[2 * row] == f && found.pairs[2 * row + 1] == g;
            cr_assert_eq(is_listed, common.intersect && !have_same_corners(first, second),
                         "triangles %u and %u", f, g);
            if (is_listed)
                expect_segment(&common, found.segments + 2 * row++, 0x1p-37 * size + 0x1p-1072);
        }
    cr_assert_eq(row, found.count);
    return found;
}

/// The map is exact and invertible, so it keeps every coincidence, but hides them from the filter.
static void shear(test_mesh *mesh, random_stream *random) {
    double factors[3], scales[3];
    for (int k = 0; k < 3; k++) {
        factors[k] = random_integer(random, 1000, 50000);
        scales[k] = random_one_in(random, 2) ? random_power(random, -1074, 270) : 1;
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        double x[3];
        vector_store(x, mesh->start[v]);
        for (int k = 0; k < 3; k++) x[k] += factors[k] * x[(k + 1) % 3] - 77;
        mesh->start[v] = mesh->end[v] = xyz(x[0] * scales[0], x[1] * scales[1], x[2] * scales[2]);
    }
}

BACKEND_TEST(intersect, equals_the_oracle_on_grid_soups) {
    static const double values[] = {0, 1, 2, 3, 4};
    size_t kinds[3] = {0};
    for (uint64_t seed = 0; seed < SOUPS; seed++) {
        random_stream random = random_open(seed, backend_of(context));
        test_mesh *mesh = grid_soup(&random, values, 2 + (int)(seed % 4));
        const tangles found = expect_oracles_pairs(context, mesh);
        for (size_t row = 0; row < found.count; row++) kinds[found.kinds[row]]++;
        shear(mesh, &random);
        const tangles sheared = intersect(context, mesh);
        cr_assert_eq(sheared.count, found.count);
        cr_assert_arr_eq(sheared.pairs, found.pairs, 2 * found.count * sizeof(uint32_t));
        cr_assert_arr_eq(sheared.kinds, found.kinds, found.count * sizeof(uint32_t));
    }
    cr_expect(kinds[0] > 10 && kinds[1] > 10 && kinds[2] > 10);
}

BACKEND_TEST(intersect, is_exact_over_the_whole_range) {
    static const double values[][6] = {{0, 0x1p-1074, -0x3p-1074, 1e-160, 1e100, -1e100},
                                       {0.1, 0.2, 0.1 + 0.2, 0.3, 0.4, 0.7}};
    for (uint64_t seed = 0; seed < SOUPS / 8; seed++) {
        random_stream random = random_open(seed, backend_of(context));
        expect_oracles_pairs(context, grid_soup(&random, values[seed % 2], 6));
    }
}

BACKEND_TEST(intersect, tells_crossing_touching_and_overlapping) {
    static const struct {
        vector corners[3];
        uint32_t kind;
    } cases[] = {{{{1, 1, -1}, {1, 1, 1}, {2, 1, 1}}, BK_TRIANGLES_CROSS},
                 {{{1, 1, 0}, {1, 1, 1}, {2, 1, 1}}, BK_TRIANGLES_TOUCH},
                 {{{1, 1, -1}, {1, 1, 1}, {1, 1, 2}}, BK_TRIANGLES_TOUCH},
                 {{{1, 0, 0}, {2, 0, 0}, {1, -1, 0}}, BK_TRIANGLES_TOUCH},
                 {{{1, 1, 0}, {2, 1, 0}, {1, -1, 0}}, BK_TRIANGLES_OVERLAP}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        test_mesh *mesh = mesh_create(6);
        mesh_add_triangle(mesh, still, xyz(4, 0, 0), xyz(0, 4, 0), still);
        mesh_add_triangle(mesh, cases[k].corners[0], cases[k].corners[1], cases[k].corners[2],
                          still);
        const tangles found = intersect(context, mesh);
        cr_assert_eq(found.count, 1);
        cr_expect_eq(found.kinds[0], cases[k].kind, "case %zu", k);
    }
}

BACKEND_TEST(intersect, heeds_welds_pins_and_masks) {
    test_mesh *mesh = mesh_create(64);
    mesh_add_square(mesh, 2, still, 1, still);
    mesh_add_square(mesh, 2, xyz(1, 0, 0), 1, still);
    cr_expect_gt(intersect(context, mesh).count, 0);
    mesh->options.flags = BK_SCENE_WELD;
    cr_expect_eq(intersect(context, mesh).count, 0);
    mesh_add_triangle(mesh, xyz(0.2, 0.1, -1), xyz(0.2, 0.1, 1), xyz(0.3, 0.1, 1), still);
    cr_expect_eq(intersect(context, mesh).count, 1);
    mesh->options.self_collision = &(const uint8_t){0};
    cr_expect_eq(intersect(context, mesh).count, 0);
    mesh->options.self_collision = NULL;
    mesh_prescribe(mesh, (vertex_range){0, (uint32_t)mesh->vertex_count});
    cr_expect_eq(intersect(context, mesh).count, 0);
}

BACKEND_TEST(intersect, leaves_the_scene_fit_for_steps) {
    test_mesh *mesh = mesh_create(400);
    mesh_add_square(mesh, 9, still, 1, still);
    mesh_add_square(mesh, 8, xyz(0.01, 0.02, 0.1), 1, xyz(0, 0, -0.2));
    bk_scene *scene = open_scene(context, mesh);
    const outcome wanted = detect(context, mesh);
    for (int turn = 0; turn < 2; turn++) {
        bk_tangles *found = NULL;
        cr_assert_eq(bk_intersect(scene, mesh_view(mesh, mesh->start), NULL, &found, NULL), BK_OK);
        cr_expect_eq(bk_tangles_count(found, BK_TANGLE_PAIRS), 0);
        bk_tangles_destroy(found);
        cr_assert_eq(
            bk_detect(scene, mesh_view(mesh, mesh->start), mesh_view(mesh, mesh->end), NULL, NULL),
            BK_OK);
        cr_expect_eq(bk_result_count(bk_scene_result(scene), BK_COUNT_PAIRS), wanted.pair_count);
    }
}

Test(intersect, counts_those_of_real_scenes) {
    static const struct {
        const char *name;
        size_t counts[2];
    } scenes[] = {{"thick-cloth", {0, 46}},
                  {"cloth-funnel", {309, 382}},
                  {"armadillo-rollers", {0, 0}},
                  {"cloth-ball", {63602, 99872}}};
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (size_t k = 0; k < sizeof scenes / sizeof *scenes; k++) {
        test_mesh *mesh = read_real_scene(scenes[k].name);
        cr_expect_eq(intersect(context, mesh).count, scenes[k].counts[0]);
        mesh->start = mesh->end;
        cr_expect_eq(intersect(context, mesh).count, scenes[k].counts[1]);
    }
}

Test(intersect, refuses_bad_arguments) {
    test_mesh *mesh = mesh_create(4);
    mesh_add_square(mesh, 1, still, 1, still);
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    bk_tangles *found = NULL;
    bk_error error;
    bk_view view = mesh_view(mesh, mesh->start);
    cr_expect_eq(bk_intersect(NULL, view, NULL, &found, &error), BK_ERROR_INPUT);
    cr_expect_eq(bk_intersect(scene, view, NULL, NULL, &error), BK_ERROR_INPUT);
    const bk_intersect_options options = {sizeof options, 2};
    cr_expect_eq(bk_intersect(scene, view, &options, &found, &error), BK_ERROR_INPUT);
    expect_contains(error.message, "unknown bits");
    mesh->start[2].y = NAN;
    view = mesh_view(mesh, mesh->start);
    cr_expect_eq(bk_intersect(scene, view, NULL, &found, &error), BK_ERROR_INPUT);
    expect_contains(error.message, "positions: y of vertex 2");
    view.count--;
    cr_expect_eq(bk_intersect(scene, view, NULL, &found, &error), BK_ERROR_INPUT);
    cr_expect_null(found);
}
