#include "solids.h"

#include "tests/exact/oracle.h"
#include "tests/support/brute_force.h"

LIBRARY_SUITE(proximity);

static const bk_result *find_pairs(bk_context *context, const test_mesh *mesh, double distance,
                                   uint64_t flags) {
    bk_scene *scene = open_scene(context, mesh);
    bk_error error;
    cr_assert_eq(bk_proximity(scene, mesh_view(mesh, mesh->start),
                              OPTIONS(bk_proximity_options, .distance = distance, .flags = flags),
                              &error),
                 BK_OK, "%s", error.message);
    return bk_scene_result(scene);
}

static void expect_same_rows(const bk_result *a, const bk_result *b) {
    const size_t rows = bk_result_count(a, BK_COUNT_PAIRS), size = rows * sizeof(double);
    cr_assert_eq(bk_result_count(b, BK_COUNT_PAIRS), rows);
    if (rows == 0) return;
    cr_assert_arr_eq(bk_result_vertices(a), bk_result_vertices(b), rows * sizeof(uint32_t[4]));
    cr_assert_arr_eq(bk_result_distances(a), bk_result_distances(b), size);
    cr_assert_arr_eq(bk_result_normals(a), bk_result_normals(b), 3 * size);
    cr_assert_arr_eq(bk_result_weights(a), bk_result_weights(b), 4 * size);
    cr_assert_arr_eq(bk_result_closest_points(a), bk_result_closest_points(b), 6 * size);
}

static bool is_row_right(const bk_result *result, size_t row, const ccd_query *query,
                         exact_oracle *oracle, double place_slack) {
    const double distance = bk_result_distances(result)[row], slack = 1e-14 * query_size(query);
    const double *ends = bk_result_closest_points(result) + 6 * row,
                 *weights = bk_result_weights(result) + 4 * row;
    double error = 0;
    for (int side = 0; side < 2; side++) {
        vector offset = {0, 0, 0};
        for (int c = 0; c < 4; c++)
            if ((c >= query_first_points(query->kind)) == side)
                offset = vector_step(offset, weights[c],
                                     vector_subtract(vector_load(query->points[0][c]),
                                                     vector_load(ends + 3 * side)));
        error += vector_length(offset);
    }
    error +=
        vector_length(vector_step(vector_subtract(vector_load(ends), vector_load(ends + 3)),
                                  -distance, vector_load(bk_result_normals(result) + 3 * row)));
    return error <= slack + place_slack &&
           oracle_compare_distance(oracle, 0, distance + slack) <= 0 &&
           (distance <= slack || oracle_compare_distance(oracle, 0, distance - slack) >= 0);
}

/// Presses a mesh towards a slanted line, so that its faces are slivers and its edges near
/// parallel.
static void squeeze(test_mesh *mesh, double width) {
    for (vector *x = mesh->start; x < mesh->start + mesh->vertex_count; x++)
        *x = xyz(x->x, 0.7 * x->x + width * x->y, 0.3 * x->x + width * x->z);
}

/// With few bits, many pairs touch or lie at exactly the distance.
BACKEND_TEST(proximity, pairs_equal_exact_brute_force) {
    exact_oracle *oracle = oracle_create();
    size_t total = 0;
    for (unsigned seed = 0; seed < 12; seed++) {
        random_stream random = random_open(seed, 5);
        double unit;
        vector centre;
        test_mesh *mesh = random_mesh(&random, seed, seed % 4 < 2 ? 3 : 20, &unit, &centre);
        mesh->end = mesh->start;
        if (seed % 2) mesh_prescribe(mesh, (vertex_range){0, 20});
        const double width = seed == 2 ? 0x1p-14 : seed == 11 ? 0x1p-26 : 1;
        if (width < 1) squeeze(mesh, width);
        const double distance = unit * width * (seed == 1 || seed == 8 ? 0 : 0.125);
        const bk_result *result = find_pairs(context, mesh, distance, 0);
        expect_same_rows(result, find_pairs(reference_context(), mesh, distance, 0));
        const candidate_list all = all_candidates(mesh);
        size_t row = 0, vertex_face = 0;
        for (const candidate *pair = all.items; pair < all.items + all.count; pair++) {
            const ccd_query query = candidate_query(mesh, pair);
            oracle_load(oracle, &query);
            const bool is_within = oracle_compare_distance(oracle, 0, distance) <= 0;
            const bool is_next = row < bk_result_count(result, BK_COUNT_PAIRS) &&
                                 !memcmp(bk_result_vertices(result) + 4 * row, pair->vertices,
                                         sizeof pair->vertices) &&
                                 bk_result_faces(result)[row] == pair->face;
            if (!is_within && !is_next) continue;
            if (!is_next ||
                !(is_within ? is_row_right(result, row, &query, oracle, 2e-15 * (unit + centre.z))
                            : oracle_compare_distance(oracle, 0,
                                                      distance + 1e-12 * query_size(&query)) <= 0))
                cr_assert_fail("seed %u: row %zu is wrong", seed, row);
            vertex_face += pair->face != UINT32_MAX;
            row++;
        }
        cr_expect_eq(bk_result_count(result, BK_COUNT_VERTEX_FACE), vertex_face);
        cr_expect_eq(bk_result_count(result, BK_COUNT_EDGE_EDGE), row - vertex_face);
        total += row;
    }
    cr_expect_gt(total, 2000);
    oracle_destroy(oracle);
}

BACKEND_TEST(proximity, neighbours_on_the_surface_count_unless_skipped) {
    test_mesh *mesh = mesh_create(60);
    mesh_add_square(mesh, 6, xyz(0, 0, 0), 6, xyz(0, 0, 0));
    const uint32_t above = mesh_add_vertex(mesh, xyz(2.3, 2.6, 0.7), xyz(0, 0, 0));
    bk_scene *scene = open_scene(context, mesh);
    const bk_view x = mesh_view(mesh, mesh->start);
    cr_assert_eq(bk_detect(scene, x, x, OPTIONS(bk_detect_options, .thickness = 1.5), NULL), BK_OK);
    const size_t colliding = bk_result_count(bk_scene_result(scene), BK_COUNT_PAIRS);
    cr_expect_null(bk_result_distances(bk_scene_result(scene)));

    // The lists that the detection has made must not carry over.
    cr_assert_eq(bk_proximity(scene, x, OPTIONS(bk_proximity_options, .distance = 1.5), NULL),
                 BK_OK);
    expect_same_rows(bk_scene_result(scene), find_pairs(context, mesh, 1.5, 0));
    cr_expect_gt(bk_result_count(bk_scene_result(scene), BK_COUNT_PAIRS), colliding + 500);

    const bk_result *across = find_pairs(context, mesh, 1.5, BK_PROXIMITY_SKIP_SURFACE);
    cr_assert(colliding > 0 && bk_result_count(across, BK_COUNT_PAIRS) == colliding);
    for (const uint32_t *v = bk_result_vertices(across);
         v < bk_result_vertices(across) + 4 * colliding; v += 4)
        cr_expect(v[0] == above || v[3] == above);
    bk_error error;
    REFUSES(bk_proximity(scene, x, OPTIONS(bk_proximity_options, .distance = -1), &error),
            "distance");
}
