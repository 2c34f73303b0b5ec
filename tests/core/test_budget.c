// A memory budget changes no byte, and one that is too small is told how much is needed.
#include "tests/support/samples.h"
#include "tests/support/steps.h"

#include <buckram/repair.h>
#include <stdlib.h>
#include <string.h>

LIBRARY_SUITE(budget);

static bk_context *with_budget(const bk_context *like, size_t bytes) {
    return open_context(
        (bk_context_options){.backend = backend_of(like), .threads = 2, .max_memory = bytes});
}

static size_t named_size(const bk_error *error) {
    cr_assert_eq(error->status, BK_ERROR_MEMORY, "%s", error->message);
    char *unit = NULL;
    const size_t size = strtoul(error->message + strcspn(error->message, "0123456789"), &unit, 10);
    cr_assert(strcspn(unit, ";") == 11 && !strncmp(unit, "M is needed", 11), "%s", error->message);
    return size << 20;
}

static size_t budget_for_scene(const bk_context *like, const test_mesh *mesh) {
    bk_scene *scene = NULL;
    bk_error error = {0};
    cr_assert_eq(try_scene(with_budget(like, 1), mesh, &scene, &error), BK_ERROR_MEMORY);
    cr_expect_null(scene);
    return named_size(&error);
}

static size_t peak_of(const bk_scene *scene) {
    return bk_result_count(bk_scene_result(scene), BK_COUNT_MEMORY);
}

BACKEND_TEST(budget, the_size_named_for_a_scene_suffices_to_detect) {
    const test_mesh *mesh = sample_generated("layers", 8000);
    const size_t budget = budget_for_scene(context, mesh);
    bk_context *frugal = with_budget(context, budget);
    const outcome wanted = detect(context, mesh);
    // The second scene fits only if the first gave its memory back.
    for (int repeat = 0; repeat < 2; repeat++) {
        bk_scene *scene = open_scene(frugal, mesh);
        const outcome found = detect_in(scene, mesh, 0);
        expect_same_bytes(&found, &wanted, "the smallest budget");
        cr_expect(peak_of(scene) <= budget && peak_of(scene) > budget / 2);
        close_scene(scene);
    }
}

/// Resolves under ever larger budgets, as the errors name them, and returns the number of errors.
static int count_refusals(bk_context *context, const test_mesh *mesh, uint64_t rounds) {
    size_t budget = budget_for_scene(context, mesh);
    for (int refusals = 0;; refusals++) {
        bk_scene *scene = open_scene(with_budget(context, budget), mesh);
        bk_error error = {0};
        const outcome resolved = try_resolve(scene, mesh, rounds, &error);
        if (resolved.status != BK_ERROR_MEMORY) {
            const outcome wanted = resolve(context, mesh, rounds);
            expect_same_bytes(&resolved, &wanted, "the smallest budget");
            cr_expect_leq(peak_of(scene), budget);
            return refusals;
        }
        cr_assert_gt(named_size(&error), budget, "%s", error.message);
        cr_expect_gt(detect_in(scene, mesh, 0).pair_count, 0, "the scene must stay usable");
        budget = named_size(&error);
    }
}

BACKEND_TEST(budget, the_size_named_by_a_resolution_suffices_for_it) {
    const int refusals = count_refusals(context, sample_generated("pile", 4000), 2);
    cr_expect_leq(refusals, 1, "%d sizes in a row were named before one sufficed", refusals);
}

Test(budget, the_size_named_foresees_later_rounds_and_every_feature) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    random_stream random = random_open(21, 0);
    const test_mesh *meshes[] = {sample_with_every_feature(16, BK_SOLVER_CONJUGATE_GRADIENTS),
                                 sample_stack(&random, 3, 12, 0.12),
                                 sample_generated("twist", 6000)};
    for (size_t k = 0; k < sizeof meshes / sizeof(const test_mesh *); k++)
        cr_expect_leq(count_refusals(context, meshes[k], 6), 1, "mesh %zu", k);
}

Test(budget, a_scene_names_a_size_for_resolving_too) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    const test_mesh *mesh = sample_generated("pile", 4000);
    bk_scene *scene = NULL;
    bk_error error = {0};
    try_scene(with_budget(context, 1), mesh, &scene, &error);
    const size_t budget = strtoul(strrchr(error.message, ' '), NULL, 10) << 20;
    cr_assert_gt(budget, named_size(&error), "%s", error.message);
    cr_expect_gt(resolve(with_budget(context, budget), mesh, 0).counts[BK_COUNT_MOVED], 0);
}

Test(budget, the_size_named_by_untangling_suffices_for_it) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    random_stream random = random_open(22, 0);
    const test_mesh *mesh = sample_stack(&random, 3, 30, 0.08);
    const bk_output untangled =
        bk_doubles_out(test_allocate(mesh->vertex_count, sizeof(vector)), mesh->vertex_count, 0);
    const bk_untangle_options options = {.size = sizeof options, .rounds = 6};
    size_t budget = budget_for_scene(context, mesh);
    for (int refusals = 0;; refusals++) {
        bk_error error = {0};
        bk_scene *scene = open_scene(with_budget(context, budget), mesh);
        if (bk_untangle(scene, mesh_view(mesh, mesh->end), &options, untangled, NULL, &error) <=
            BK_PINCHED) {
            cr_expect(refusals == 1 && peak_of(scene) <= budget, "%d refusals", refusals);
            return;
        }
        budget = named_size(&error);
    }
}

BACKEND_TEST(budget, boxes_that_all_overlap_pass_through_the_smallest_lists) {
    enum { TRIANGLES = 1200 };
    random_stream random = random_open(20, 0);
    test_mesh *mesh = mesh_create(3 * TRIANGLES);
    for (int k = 0; k < TRIANGLES; k++) {
        const vector shift = vector_scale(1e-4 * k, xyz(1, 1, 1));
        mesh_add_triangle(mesh, vector_add(shift, xyz(1, 0, 0)), vector_add(shift, xyz(0, 1, 0)),
                          vector_add(shift, xyz(0, 0, 1)), xyz(0, 0, 0));
    }
    mesh_shake(mesh, &random, 3e-4);
    const outcome wanted = detect(context, mesh);
    cr_assert_gt(wanted.pair_count, 100);

    // The lists take a share of what the budget leaves, so a budget of the peak shrinks them.
    size_t budget = budget_for_scene(context, mesh);
    for (int shrinking = 0; shrinking < 2; shrinking++) {
        bk_scene *scene = open_scene(with_budget(context, budget), mesh);
        test_mesh *spread = mesh_copy(mesh);
        for (size_t v = 0; v < mesh->vertex_count; v++)
            spread->start[v].x = spread->end[v].x = mesh->start[v].x + (double)(v - v % 3);
        detect_in(scene, spread, 0);
        budget = peak_of(scene);
    }
    const outcome found = detect(with_budget(context, budget), mesh);
    expect_same_bytes(&found, &wanted, "the smallest lists");
}
