// What keeps a resolution cheap, by counts of its work, and that none of it changes a result.
#include "pieces.h"
#include "tests/support/samples.h"

#include <string.h>

LIBRARY_SUITE(work);

static uint64_t launches_of(const bk_context *context, const char *name) {
    const bk_kernel_time *kernel;
    for (size_t k = 0; (kernel = bk_context_kernel_time(context, k)); k++)
        if (strcmp(kernel->name, name) == 0) return kernel->launches;
    return 0;
}

static bk_context *open_counting(size_t budget) {
    return open_context((bk_context_options){
        .backend = BK_BACKEND_CPU, .flags = BK_CONTEXT_TIME_KERNELS, .max_memory = budget});
}

/// Two wrinkled sheets that slide over each other and a ball, which rises by `push`.
static test_mesh *sliding_layers(random_stream *random, double thickness, double push) {
    test_mesh *mesh = mesh_create(2 * 17 * 17 + 2 * 8 * 8);
    for (int layer = 0; layer < 2; layer++) {
        const vector slide = xyz(random_between(random, -0.01, 0.01),
                                 random_between(random, -0.01, 0.01), -0.002 * layer);
        const vertex_range sheet = add_turned_sheet(mesh, 17, xyz(0, 0, 0.001 + 0.003 * layer), 0.4,
                                                    random_between(random, 0, 90), slide);
        wrinkle(mesh, sheet, random, 0.002);
    }
    add_ball(mesh, xyz(0, 0, -0.1), 0.1, 8, xyz(0.003, 0, push));
    mesh_shake(mesh, random, 0.001);
    mesh->response = (bk_resolve_options){.thickness = thickness, .friction = 0.3};
    return mesh;
}

// Under a budget no pairs are kept, and every search is one of the trees.
Test(work, kept_pairs_find_what_the_trees_find) {
    bk_context *keeping = open_counting(0), *searching = open_counting((size_t)1 << 30);
    random_stream random = random_open(17, 0);
    unsigned kept = 0, renewed = 0;
    for (unsigned k = 0; k < 36; k++) {
        const double thicknesses[] = {0, 2e-4, 1e-3, 2e-3};
        test_mesh *mesh =
            sliding_layers(&random, thicknesses[k % 4], random_between(&random, 0, 0.02));
        if (k % 3 == 1) mesh_transform(mesh, 1, xyz(300, -20, 7));
        if (k % 3 == 2) mesh_round_to_float(mesh);
        const outcome got = resolve(keeping, mesh, 0);
        kept += launches_of(keeping, "select_pairs") > 0;
        renewed += launches_of(keeping, "keep_pairs") > 4;
        const outcome wanted = resolve(searching, mesh, 0);
        cr_assert_eq(launches_of(searching, "select_pairs"), 0);
        expect_same_bytes(&got, &wanted, "with kept pairs");
        expect_certified(searching, mesh, &got);
    }
    cr_expect(kept >= 18 && renewed >= 12, "%u steps kept pairs, and %u renewed some", kept,
              renewed);
}

Test(work, a_face_that_is_thick_at_one_corner_keeps_its_gap_where_it_moves) {
    test_mesh *mesh = mesh_create(3 * 53);
    mesh_add_triangle(mesh, xyz(0, 0, 0), xyz(50, 0, 0), xyz(0, 50, 0), still);
    for (int above = 0; above < 2; above++) {
        const double z = above ? 0.7 : -0.6;
        mesh_prescribe(mesh, mesh_add_triangle(mesh, xyz(24, 24, z), xyz(24.5, 24, z),
                                               xyz(24, 24.5, z), xyz(0, 0, above ? 0 : 0.5)));
    }
    // These make the step a gentle one.
    for (int k = 0; k < 50; k++)
        mesh_add_triangle(mesh, xyz(200 + 3 * k, 0, 0), xyz(201 + 3 * k, 0, 0),
                          xyz(200 + 3 * k, 1, 0), still);
    double *thickness = test_allocate(mesh->vertex_count, sizeof *thickness);
    thickness[0] = 1;
    mesh->options.thickness = thickness;
    const outcome got = resolve(open_counting(0), mesh, 0),
                  wanted = resolve(open_counting((size_t)1 << 30), mesh, 0);
    expect_same_bytes(&got, &wanted, "without a budget");
}

Test(work, a_gentle_step_searches_its_trees_once) {
    bk_context *context = open_counting(0);
    test_mesh *mesh = mesh_create(21 * 21 + 11 * 11);
    add_turned_sheet(mesh, 21, xyz(0, 0, 0.002), 0.5, 17, xyz(0.005, 0.001, -0.0005));
    add_floor(mesh, 10);
    mesh->response = (bk_resolve_options){.thickness = 0.002, .friction = 0.01};
    cr_expect_geq(resolve(context, mesh, 0).counts[BK_COUNT_ROUNDS], 4);
    // For its age, for tangles, and for the pairs that it keeps.
    cr_expect_leq(launches_of(context, "refit_leaves"), 3);
}

static outcome land_stack(bk_context *context, uint32_t layers, double degrees, unsigned variant) {
    test_mesh *mesh = mesh_create(layers * 8 * 8 + 4);
    for (uint32_t layer = 0; layer < layers; layer++)
        add_turned_sheet(mesh, 8, xyz(0, 0, 0.002 * (layer + 1)), 0.2, degrees * layer,
                         xyz(0.01, 0, -0.1));
    add_floor(mesh, 1);
    mesh->response = (bk_resolve_options){.friction = 0.5, .flags = BK_RESOLVE_CONTACTS};
    const outcome landed = resolve_variant(context, mesh, variant);
    cr_expect_eq(landed.counts[BK_COUNT_RIGID_VERTICES], 0, "%u layers, variant %u", layers,
                 variant);
    cr_expect_leq(landed.qualities[BK_QUALITY_LARGEST_STRETCH], 1.1, "%u layers, variant %u: %g",
                  layers, variant, landed.qualities[BK_QUALITY_LARGEST_STRETCH]);
    return landed;
}

BACKEND_TEST(work, a_stack_that_lands_takes_contacts_in_proportion_to_its_layers) {
    for (unsigned k = 0; k < (backend_of(context) == BK_BACKEND_CPU ? 4 : 1); k++) {
        const double degrees = k < 2 ? 7 : 0;
        const outcome few = land_stack(context, 5, degrees, k),
                      many = land_stack(context, 15, degrees, k);
        cr_expect_leq(many.pair_count, 5 * few.pair_count, "variant %u: %zu contacts for %zu", k,
                      many.pair_count, few.pair_count);
        cr_expect_leq(many.counts[BK_COUNT_SWEEPS], 4000, "variant %u: %zu sweeps", k,
                      many.counts[BK_COUNT_SWEEPS]);
    }
}
