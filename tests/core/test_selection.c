// Which pairs count: groups, masks, self-collision, exclusions and welding.
#include "tests/support/brute_force.h"
#include "tests/support/samples.h"

LIBRARY_SUITE(selection);

BACKEND_TEST(selection, groups_masks_and_self_collision_equal_a_loop_over_all_pairs) {
    enum { OBJECTS = 4, CELLS = 3, VERTICES = (CELLS + 1) * (CELLS + 1) };
    size_t all = 0, selected = 0;
    for (unsigned seed = 0; seed < 16; seed++) {
        random_stream random = random_open(8, seed);
        test_mesh *mesh = sample_stack(&random, OBJECTS, CELLS, 0.5);
        all += detect(context, mesh).pair_count;
        uint32_t objects[OBJECTS * VERTICES], groups[OBJECTS], masks[OBJECTS];
        uint8_t self_collision[OBJECTS];
        for (uint32_t v = 0; v < LENGTH(objects); v++) objects[v] = v / VERTICES;
        for (int k = 0; k < OBJECTS; k++) {
            groups[k] = (uint32_t)random_integer(&random, 0, 7) << (seed % 2 ? 29 : 0);
            masks[k] = (uint32_t)random_integer(&random, 0, 7) << (seed % 2 ? 29 : 0);
            self_collision[k] = random_one_in(&random, 2);
        }
        mesh->options = (bk_scene_options){.objects = objects,
                                           .object_count = OBJECTS,
                                           .groups = groups,
                                           .masks = masks,
                                           .self_collision = self_collision};
        const outcome found = detect(context, mesh);
        expect_hits_of(brute_force(context, mesh), &found, seed);
        selected += found.pair_count;
    }
    cr_expect(selected > 0 && selected < all);
}

/// Of vertices for an even seed. Otherwise of groups with large numbers, which cut across faces.
static void exclude_some(test_mesh *mesh, random_stream *random, unsigned seed) {
    enum { PAIRS = 60, GROUPS = 40, LEAST_VERTICES = 48 };
    const int last = (seed % 2 ? GROUPS : LEAST_VERTICES) - 1;
    uint32_t *groups = test_allocate(mesh->vertex_count, sizeof *groups),
             *excluded = test_allocate(PAIRS, sizeof(uint32_t[2]));
    const uint32_t factor = seed % 2 ? UINT32_MAX : 1;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        groups[v] = factor * (uint32_t)random_integer(random, 0, last);
    for (size_t k = 0; k < 2 * (size_t)PAIRS; k++)
        excluded[k] = factor * (uint32_t)random_integer(random, 0, last);
    mesh->options.vertex_groups = seed % 2 ? groups : NULL;
    mesh->options.excluded = excluded;
    mesh->options.excluded_count = PAIRS;
}

BACKEND_TEST(selection, exclusions_equal_a_loop_over_all_pairs) {
    for (unsigned seed = 0; seed < 8; seed++) {
        random_stream random = random_open(10, seed);
        test_mesh *mesh =
            seed % 4 < 2 ? sample_stack(&random, 4, 3, 0.5) : sample_pieces(&random, 30, 20);
        const size_t all = detect(context, mesh).pair_count;
        exclude_some(mesh, &random, seed);
        const outcome found = detect(context, mesh);
        expect_hits_of(brute_force(context, mesh), &found, seed);
        cr_expect(found.pair_count > 0 && found.pair_count < all, "seed %u", seed);
        resolve_certified(context, mesh, 0);
    }
}

BACKEND_TEST(selection, an_exclusion_names_a_welded_vertex_by_any_of_its_numbers) {
    test_mesh *mesh = mesh_create(9);
    mesh_add_triangle(mesh, xyz(0, 0, 0), xyz(1, 0, 0), xyz(0, 1, 0), xyz(0, 0, 0));
    mesh_add_triangle(mesh, xyz(0, 0, 0), xyz(-1, 0, 0), xyz(0, -1, 0), xyz(0, 0, 0));
    const uint32_t point = mesh_add_vertex(mesh, xyz(0.2, 0.2, 1), xyz(0, 0, -2));
    mesh->options.flags = BK_SCENE_WELD;
    cr_expect_eq(detect(context, mesh).pair_count, 1);
    mesh->options.excluded = (const uint32_t[]){point, 3};
    mesh->options.excluded_count = 1;
    cr_expect_eq(detect(context, mesh).pair_count, 0);
}

BACKEND_TEST(selection, the_response_ignores_what_is_switched_off) {
    random_stream random = random_open(9, 0);
    test_mesh *mesh = sample_stack(&random, 2, 3, 0.4);
    cr_assert_gt(detect(context, mesh).pair_count, 0);
    mesh->options.self_collision = (const uint8_t[]){0};
    const outcome resolved = resolve(context, mesh, 0);
    expect_unchanged(mesh, &resolved);
}

enum { SEAM_CELLS = 4, HALF = (SEAM_CELLS + 1) * (SEAM_CELLS + 1) };

/// Two squares with a row of vertices in common, falling onto a prescribed spike beside that seam.
static test_mesh *split_sheet(void) {
    test_mesh *mesh = mesh_create(2 * HALF + 3);
    mesh_add_square(mesh, SEAM_CELLS, xyz(0, -1, 0), 1, xyz(0, 0, -0.3));
    mesh_add_square(mesh, SEAM_CELLS, xyz(0, 0, 0), 1, xyz(0, 0, -0.3));
    mesh_prescribe(mesh, mesh_add_triangle(mesh, xyz(0.4, 0.02, -0.1), xyz(0.3, 0.05, -1),
                                           xyz(0.6, 0.07, -1), xyz(0, 0, 0)));
    return mesh;
}

BACKEND_TEST(selection, coincident_vertices_draw_a_warning_and_touch) {
    test_mesh *mesh = split_sheet();
    cr_expect_eq(detect(context, mesh).earliest, 0);
    cr_expect_eq(count_logged(BK_LOG_WARNING, "5 vertices coincide"), 1);
    mesh->options.flags = BK_SCENE_WELD;
    cr_expect_gt(detect(context, mesh).earliest, 0.3);
    cr_expect_eq(count_logged(BK_LOG_WARNING, ""), 1);
}

BACKEND_TEST(selection, welded_seams_neither_collide_nor_open) {
    for (unsigned variant = 0; variant < 6; variant++) {
        test_mesh *mesh = mesh_vary(split_sheet(), variant, 1e-6);
        mesh->options.flags = BK_SCENE_WELD;
        test_mesh *resting = mesh_ending_at(mesh, mesh->start);
        resting->thickness = 0.05 * vector_length(mesh->up);
        cr_expect_eq(detect(context, resting).pair_count, 0);

        const outcome resolved = resolve_certified(context, mesh, variant / 3);
        cr_expect_eq(resolved.status, BK_OK);
        cr_expect_eq(resolved.counts[BK_COUNT_TOUCHING], 0);
        size_t moved = 0;
        for (uint32_t v = HALF; v <= HALF + SEAM_CELLS; v++) {
            const uint32_t a = mesh->new_index[v], b = mesh->new_index[v - SEAM_CELLS - 1];
            cr_expect(same_point(resolved.positions[a], resolved.positions[b]));
            moved += !same_point(resolved.positions[a], mesh->end[a]);
        }
        cr_expect_gt(moved, 0, "the spike misses the seam");
    }
}

BACKEND_TEST(selection, welding_keeps_objects_apart) {
    test_mesh *mesh = split_sheet();
    uint32_t objects[2 * HALF + 3];
    for (uint32_t v = 0; v < LENGTH(objects); v++) objects[v] = v / HALF;
    mesh->options =
        (bk_scene_options){.objects = objects, .object_count = 3, .flags = BK_SCENE_WELD};
    cr_expect_eq(detect(context, mesh).earliest, 0);
}
