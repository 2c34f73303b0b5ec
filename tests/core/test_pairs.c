// The pairs of random meshes, against a loop over all pairs and against exact arithmetic.
#include "tests/exact/oracle.h"
#include "tests/support/brute_force.h"
#include "tests/support/samples.h"

LIBRARY_SUITE(pairs);

static test_mesh *random_rods(random_stream *random, uint32_t count) {
    test_mesh *mesh = mesh_create(5 * (size_t)count);
    for (uint32_t rod = 0; rod < count; rod++) {
        const vector from = random_vector(random, 40);
        mesh_add_rod(mesh, 4, from, random_vector(random, 40), xyz(0, 0, 0));
    }
    mesh_shake(mesh, random, 0.5);
    return mesh;
}

/// The seed's digits choose the kind, so that any 96 seeds in a row give every combination.
static test_mesh *random_mesh(unsigned seed, int largest) {
    random_stream random = random_open(2, seed);
    const uint32_t size = (uint32_t)random_integer(&random, largest / 4, largest);
    const int bits = seed / 6 % 2 ? 2 : 40;
    const unsigned kind = seed % 6;
    test_mesh *mesh = kind == 0   ? sample_soup(&random, size, bits)
                      : kind == 1 ? sample_stack(&random, 2, 1 + size / 8, 0.3)
                      : kind == 2 ? random_rods(&random, 1 + size / 3)
                                  : sample_pieces(&random, size, bits);
    if (kind >= 4) mesh->thickness = random_power(&random, kind == 4 ? -5 : -30, -2);
    for (size_t v = 0; seed / 12 % 2 && v < mesh->vertex_count; v++)
        mesh->is_prescribed[v] = !random_one_in(&random, 3);
    const bool is_float = seed / 24 % 2, is_far = seed / 48 % 2;
    if (is_far)
        mesh_transform(mesh, 1,
                       vector_scale(is_float ? 0x1p12 : 0x1p36, random_vector(&random, 8)));
    if (is_float) mesh_round_to_float(mesh);
    return mesh;
}

BACKEND_TEST(pairs, equal_a_loop_over_all_pairs) {
    size_t hits[2] = {0, 0};
    for (unsigned seed = 0; seed < 96; seed++) {
        const test_mesh *mesh = random_mesh(seed, 40);
        bk_scene *scene = open_scene(context, mesh);
        const outcome found = detect_in(scene, mesh, 0);
        expect_hits_of(brute_force(context, mesh), &found, seed);
        expect_described(&found);
        const outcome earliest = detect_in(scene, mesh, BK_DETECT_EARLIEST);
        expect_earliest_of(&earliest, &found);
        close_scene(scene);
        hits[0] += found.counts[BK_COUNT_VERTEX_FACE];
        hits[1] += found.counts[BK_COUNT_EDGE_EDGE];
    }
    cr_expect(hits[0] > 1000 && hits[1] > 1000, "the meshes hardly collide");
}

BACKEND_TEST(pairs, equal_the_loop_in_later_steps_of_a_deep_tree) {
    random_stream random = random_open(3, 0);
    test_mesh *mesh = sample_stack(&random, 3, 7, 0.2);
    bk_scene *scene = open_scene(context, mesh);
    for (unsigned step = 0; step < 3; step++) {
        const outcome found = detect_in(scene, mesh, 0);
        cr_expect_gt(found.pair_count, 0);
        expect_hits_of(brute_force(context, mesh), &found, step);
        advance(mesh, mesh_copy(mesh)->end, xyz(0, 0, 0));
        mesh_shake(mesh, &random, 0.2);
    }
}

static const char *exact_fault(exact_oracle *oracle, const test_mesh *mesh, const candidate *pair) {
    const ccd_query query = candidate_query(mesh, pair);
    oracle_load(oracle, &query);
    if (oracle_touches_before(oracle, pair->time)) return "is missed or late";
    for (int k = 0; pair->thickness > 0 && k <= 4 && k / 4.0 < pair->time; k++)
        if (oracle_compare_distance(oracle, k / 4.0, pair->thickness) <= 0)
            return "comes within the thickness before its time";
    const double reach = 1.001 * pair->thickness + 1e-12 * query_size(&query);
    if (pair->time <= 1 && !pair->is_capped &&
        oracle_compare_distance(oracle, pair->time, reach) > 0)
        return "is too far apart at its time";
    return NULL;
}

BACKEND_TEST(pairs, agree_with_exact_arithmetic) {
    exact_oracle *oracle = oracle_create();
    size_t hits = 0;
    for (unsigned seed = 96; seed < 192; seed++) {
        const test_mesh *mesh = random_mesh(seed, 12);
        const outcome found = detect(context, mesh);
        const candidate_list list = brute_force(context, mesh);
        expect_hits_of(list, &found, seed);
        for (size_t k = 0; k < list.count; k++) {
            const char *fault = exact_fault(oracle, mesh, list.items + k);
            if (fault) cr_expect_fail("seed %u: pair %zu %s", seed, k, fault);
        }
        hits += found.pair_count;
    }
    oracle_destroy(oracle);
    cr_expect_gt(hits, 500, "the meshes hardly collide");
}
