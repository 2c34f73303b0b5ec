// Guides, attachments and strain limits, by both solvers.
#include "motion.h"
#include "tests/support/samples.h"

LIBRARY_SUITE(constraints);

#define SOLVER_TEST(name) \
    static void name(bk_context *context, bk_solver solver); \
    Test(constraints, name##_by_jacobi) { \
        name(open_backend(BK_BACKEND_CPU), BK_SOLVER_JACOBI); \
    } \
    Test(constraints, name##_by_conjugate_gradients) { \
        name(open_backend(BK_BACKEND_CPU), BK_SOLVER_CONJUGATE_GRADIENTS); \
    } \
    static void name(bk_context *context, bk_solver solver)

static outcome solve(bk_context *context, test_mesh *mesh, bk_solver solver) {
    mesh->response.solver = solver;
    mesh->wants_velocities = true;
    const outcome resolved = resolve_certified(context, mesh, 0);
    cr_expect(resolved.status == BK_OK && resolved.ending != BK_ENDED_BY_FAIL_SAFE);
    return resolved;
}

static void expect_near(vector got, vector wanted, double tolerance) {
    cr_expect_leq(distance(got, wanted), tolerance, "(%g, %g, %g) for (%g, %g, %g)", got.x, got.y,
                  got.z, wanted.x, wanted.y, wanted.z);
}

SOLVER_TEST(a_guided_vertex_is_corrected_along_its_line_or_plane) {
    test_mesh *mesh = mesh_create(3 + 4);
    for (int k = 0; k < 3; k++) mesh_add_vertex(mesh, xyz(0, -k, 1), xyz(2, 0, -2));
    mesh_add_floor(mesh, 1, still);
    mesh->options.guides =
        (const bk_guide[]){{0, BK_GUIDE_LINE, {-3, 0, 3}}, {1, BK_GUIDE_PLANE, {1e-9, 0, 1e-9}}};
    mesh->options.guide_count = 2;
    mesh->response.thickness = 0.01;
    const outcome resolved = solve(context, mesh, solver);
    for (int k = 0; k < 3; k++) {
        expect_near(resolved.positions[k], xyz(k < 2 ? 0.99 : 2, -k, 0.01), 1e-3);
        expect_near(resolved.velocities[k], xyz(k < 2 ? 0 : 2, 0, 0), 1e-3);
    }
}

SOLVER_TEST(a_guide_across_the_contact_leaves_the_other_side_to_give_way) {
    test_mesh *mesh = mesh_create(4);
    mesh_add_vertex(mesh, xyz(0, 0, 0), still);
    mesh_add_triangle(mesh, xyz(-1, -1, 1), xyz(2, -1, 1), xyz(-1, 2, 1), xyz(0, 0, -2));
    mesh->options.guides = (const bk_guide[]){{0, BK_GUIDE_PLANE, {0, 0, 1}}};
    mesh->options.guide_count = 1;
    const outcome resolved = solve(context, mesh, solver);
    expect_near(resolved.positions[0], still, 0);
    expect_near(centre_of(resolved.positions, (vertex_range){1, 4}), still, 0.02);
}

SOLVER_TEST(guided_vertices_keep_to_their_planes_in_violent_steps) {
    for (unsigned seed = 0; seed < 40; seed++) {
        random_stream random = random_open(33, seed);
        test_mesh *mesh = sample_stack(&random, 3, 2, 0.3);
        bk_guide guides[4];
        for (uint32_t k = 0; k < LENGTH(guides); k++) {
            guides[k] = (bk_guide){7 * k, BK_GUIDE_PLANE, {0, 0, 1}};
            mesh->end[7 * k].z = mesh->start[7 * k].z;
        }
        mesh->options = (bk_scene_options){.guides = guides, .guide_count = LENGTH(guides)};
        mesh->response.solver = solver;
        const outcome resolved = resolve_certified(context, mesh, seed % 2);
        for (size_t k = 0; k < LENGTH(guides); k++)
            cr_expect_eq(resolved.positions[7 * k].z, mesh->start[7 * k].z, "seed %u", seed);
    }
}

SOLVER_TEST(an_attachment_pulls_only_when_taut_and_by_the_masses) {
    test_mesh *mesh = mesh_create(4);
    mesh_add_triangle(mesh, xyz(-1, -1, 0), xyz(2, -1, 0), xyz(-1, 2, 0), still);
    mesh_add_vertex(mesh, xyz(0, 0, 0.5), xyz(0, 0, 1.5));
    bk_attachment attachment = {3, {0, 1, 2}, {1.0 / 3, 1.0 / 3, 1.0 / 3}, 2.5};
    mesh->response = (bk_resolve_options){.attachments = &attachment, .attachment_count = 1};
    const outcome slack = solve(context, mesh, solver);
    expect_unchanged(mesh, &slack);
    attachment.length = 1;
    const outcome taut = solve(context, mesh, solver);
    expect_momentum_kept(mesh, &taut);
    expect_near(taut.positions[3], xyz(0, 0, 1.25), 1e-3);
    for (int v = 0; v < 4; v++) expect_near(taut.velocities[v], xyz(0, 0, 1.5 / 4), 1e-3);
}

SOLVER_TEST(a_contact_wins_over_an_attachment) {
    for (int is_thick = 0; is_thick < 2; is_thick++) {
        test_mesh *mesh = mesh_create(2 + 4);
        mesh_add_vertex(mesh, xyz(0.3, 0, 0.5), still);
        mesh->is_prescribed[mesh_add_vertex(mesh, xyz(0.3, 0, -0.5), still)] = true;
        mesh_add_floor(mesh, 1, still);
        const bk_attachment attachment = {0, {1, 1, 1}, {1, 0, 0}, 0.1};
        mesh->response = (bk_resolve_options){
            .attachments = &attachment, .attachment_count = 1, .thickness = 0.01 * is_thick};
        const vector reached = solve(context, mesh, solver).positions[0];
        cr_expect_gt(reached.z, 0);
        expect_near(reached, xyz(0.3, 0, 0), 0.05);
    }
}

SOLVER_TEST(a_seam_closes_and_stays_closed_without_touching) {
    for (int is_thick = 0; is_thick < 2; is_thick++) {
        test_mesh *mesh = mesh_create(2 * 25);
        mesh_add_square(mesh, 4, still, 1, still);
        mesh_add_square(mesh, 4, xyz(1.1, 0.02, 0.05), 1, still);
        bk_attachment seam[5];
        for (uint32_t k = 0; k < 5; k++)
            seam[k] = (bk_attachment){5 * k + 4, {25 + 5 * k, 0, 0}, {1, 0, 0}, 0};
        mesh->response = (bk_resolve_options){
            .attachments = seam, .attachment_count = 5, .thickness = 0.002 * is_thick};
        for (int step = 0; step < 10; step++) {
            const outcome resolved = solve(context, mesh, solver);
            cr_assert_eq(resolved.counts[BK_COUNT_TOUCHING], 0);
            expect_momentum_kept(mesh, &resolved);
            for (size_t k = 0; k < 5; k++)
                expect_near(resolved.positions[5 * k + 4], resolved.positions[25 + 5 * k], 0.003);
            for (size_t v = 0; v < mesh->vertex_count; v++) {
                mesh->start[v] = resolved.positions[v];
                mesh->end[v] = vector_add(mesh->start[v], xyz(v < 25 ? -0.01 : 0.01, 0, 0));
            }
        }
    }
}

SOLVER_TEST(a_sheet_hangs_from_pins_onto_a_floor_within_its_strain_limit) {
    test_mesh *mesh = mesh_create(49 + 4);
    const vertex_range sheet = mesh_add_square(mesh, 6, xyz(0, 0, 0.7), 1, still);
    mesh_prescribe(mesh, (vertex_range){0, 7});
    mesh_add_floor(mesh, 1, still);
    mesh->response = (bk_resolve_options){
        .thickness = 0.005, .friction = 0.3, .strain_limit = 0.1, .solver = solver};
    mesh->wants_velocities = true;
    const vector *rest = mesh_copy(mesh)->start;
    simulation run = simulation_of(context, mesh, downwards);
    double most = 0;
    for (int step = 0; step < 60; step++) {
        simulate(&run, 1);
        for (size_t k = 0; k < 3 * mesh->triangle_count; k++) {
            const uint32_t a = mesh->triangles[k], b = mesh->triangles[k - k % 3 + (k + 1) % 3];
            most =
                fmax(most, distance(mesh->start[a], mesh->start[b]) / distance(rest[a], rest[b]));
        }
    }
    cr_expect_float_eq(most, 1.1, 0.005, "an edge grew to %g of its length", most);
    cr_expect_float_eq(mesh->start[sheet.end - 4].z, 0.005, 1e-3, "the hem is at %g",
                       mesh->start[sheet.end - 4].z);
}
