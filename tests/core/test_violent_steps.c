// Whatever the step, the result is certified: by the solver, or else by the fail-safe.
#include "tests/support/samples.h"
#include "tests/support/steps.h"

LIBRARY_SUITE(violent_steps);

/// Any 12 seeds in a row give each kind of mesh in both scalars, with and without masses.
static test_mesh *violent_mesh(unsigned seed) {
    random_stream random = random_open(16, seed);
    test_mesh *mesh = seed % 3 == 0   ? sample_stack(&random, 3, 3, 0.4)
                      : seed % 3 == 1 ? sample_pieces(&random, 16, 20)
                                      : sample_soup(&random, 14, 20);
    if (seed / 3 % 2) mesh_round_to_float(mesh);
    if (seed / 6 % 2) {
        double *masses = test_allocate(mesh->vertex_count, sizeof *masses);
        for (size_t v = 0; v < mesh->vertex_count; v++)
            masses[v] = 0.3 * random_power(&random, -4, 4);
        mesh->options.masses = masses;
    }
    return mesh;
}

BACKEND_TEST(violent_steps, end_certified_with_their_momentum) {
    for (unsigned seed = 0; seed < 12; seed++) {
        const test_mesh *mesh = violent_mesh(seed);
        const outcome resolved = resolve_certified(context, mesh, 0);
        cr_expect_gt(resolved.counts[BK_COUNT_MOVED], 0, "seed %u", seed);
        expect_momentum_kept(mesh, &resolved);
    }
}

BACKEND_TEST(violent_steps, are_ended_by_the_fail_safe_after_one_round) {
    for (unsigned seed = 0; seed < 24; seed++) {
        const test_mesh *mesh = violent_mesh(seed);
        const outcome resolved = resolve_certified(context, mesh, 1);
        cr_expect_gt(resolved.counts[BK_COUNT_RIGID_VERTICES], 0, "seed %u", seed);
        expect_momentum_kept(mesh, &resolved);
    }
}

BACKEND_TEST(violent_steps, bring_prescribed_vertices_to_their_ends) {
    for (unsigned seed = 0; seed < 24; seed++) {
        test_mesh *mesh = violent_mesh(seed);
        for (size_t v = seed % 5; v < mesh->vertex_count; v += 5) mesh->is_prescribed[v] = true;
        resolve_certified(context, mesh, seed < 12 ? 1 : 6);
    }
}

BACKEND_TEST(violent_steps, end_certified_on_a_coarse_grid_of_numbers) {
    for (unsigned seed = 0; seed < 12; seed++) {
        // Few bits make pairs touch at the start; floats far out leave little room between pairs.
        random_stream random = random_open(17, seed);
        test_mesh *mesh =
            seed % 2 ? sample_pieces(&random, 16, 2) : sample_stack(&random, 3, 3, 0.4);
        mesh_transform(mesh, 1, xyz(4096, -2048, seed % 3 ? 0 : 65536));
        mesh_round_to_float(mesh);
        resolve_certified(context, mesh, seed < 6 ? 1 : 6);
    }
}
