// What a resolution returns beside positions: velocities, impulses, zones, its ending and tangles.
#include "exact_check.h"
#include "motion.h"
#include "tests/support/samples.h"

LIBRARY_SUITE(reports);

/// Adds a triangle and then a point that passes through its centre.
static void add_impact(test_mesh *mesh, double x) {
    mesh_add_triangle(mesh, xyz(x - 1, -1, 0), xyz(x + 2, -1, 0), xyz(x - 1, 2, 0), still);
    mesh_add_vertex(mesh, xyz(x, 0, 1), xyz(0, 0, -2));
}

Test(reports, velocities_rebound_by_the_restitution) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (int k = 0; k < 12; k++) {
        const double restitution = 0.5 * (k % 3), speed = 2 / 0.1;
        test_mesh *mesh = mesh_create(5);
        add_impact(mesh, 0);
        mesh_add_vertex(mesh, xyz(9, 0, 0), xyz(1, 2, 3));
        if (k / 3 % 2) mesh_round_to_float(mesh);
        mesh->response = (bk_resolve_options){
            .duration = 0.1, .restitution = restitution, .thickness = k < 6 ? 0 : 0.01};
        mesh->wants_velocities = true;
        const vector *v = resolve_certified(context, mesh, 0).velocities;
        cr_expect_leq(distance(v[3], xyz(0, 0, speed * (3 * restitution - 1) / 4)), 1e-3 * speed,
                      "case %d: %g", k, v[3].z);
        for (int c = 0; c < 3; c++)
            cr_expect_leq(distance(v[c], xyz(0, 0, -speed * (1 + restitution) / 4)), 1e-3 * speed,
                          "case %d: %g", k, v[c].z);
        cr_expect_leq(distance(v[4], xyz(10, 20, 30)), 1e-12);
    }
}

Test(reports, a_rebound_adds_no_energy_however_many_contacts_share_it) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (unsigned seed = 0; seed < 60; seed++) {
        random_stream random = random_open(34, seed);
        test_mesh *mesh = sample_stack(&random, 3, 3, 0.15);
        mesh->response =
            (bk_resolve_options){.restitution = seed % 2 ? 1 : 0.5, .friction = seed % 3 ? 0 : 0.4};
        mesh->wants_velocities = true;
        const double ratio = kinetic_energy(mesh, resolve(context, mesh, 0).velocities) /
                             kinetic_energy(mesh, motions_to(mesh, mesh->end));
        // A perfect rebound keeps the energy only as precisely as the solver settles.
        cr_expect_leq(ratio, seed % 2 ? 1 + 1e-4 : 1, "seed %u ends with %g of its energy", seed,
                      ratio);
    }
}

Test(reports, impulses_account_for_each_change_of_momentum) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    unsigned with_contacts = 0;
    for (unsigned seed = 0; seed < 32; seed++) {
        random_stream random = random_open(35, seed);
        test_mesh *mesh = sample_stack(&random, 3, 3, 0.15);
        double *masses = test_allocate(mesh->vertex_count, sizeof *masses);
        for (size_t v = 0; v < mesh->vertex_count; v++)
            masses[v] = 3 * random_power(&random, -2, 2);
        mesh->options.masses = masses;
        mesh->wants_velocities = seed & 1;
        const double duration = 0.25;
        mesh->response = (bk_resolve_options){.duration = duration,
                                              .thickness = seed & 2 ? 0.01 : 0,
                                              .friction = seed & 4 ? 0.4 : 0,
                                              .restitution = seed & 16 ? 0.5 : 0,
                                              .solver = (bk_solver)(seed / 8 % 2),
                                              .flags = BK_RESOLVE_CONTACTS};
        const outcome resolved = resolve_certified(context, mesh, 0);
        // Legs may lead all the way to the wanted end, and then nothing has pushed.
        cr_assert_eq(resolved.ending,
                     resolved.pair_count ? BK_ENDED_BY_SOLVER : BK_ENDED_UNCHANGED);
        with_contacts += resolved.pair_count > 0;
        expect_described(&resolved);
        vector *velocities = test_allocate(mesh->vertex_count, sizeof *velocities);
        const vector *given = motions_to(mesh, mesh->end),
                     *made = motions_to(mesh, resolved.positions);
        for (size_t k = 0; k < 4 * resolved.pair_count; k++) {
            const uint32_t v = resolved.vertices[k];
            velocities[v] = vector_step(velocities[v], resolved.weights[k] / masses[v],
                                        resolved.impulses[k / 4]);
        }
        double error = 0;
        for (size_t v = 0; v < mesh->vertex_count; v++)
            error =
                fmax(error, distance(vector_step(velocities[v], 1 / duration, given[v]),
                                     resolved.velocities ? resolved.velocities[v]
                                                         : vector_scale(1 / duration, made[v])));
        cr_expect_leq(error, 1e-12, "seed %u: %g is not accounted for", seed, error);
    }
    cr_expect_geq(with_contacts, 24);
}

Test(reports, a_floor_carries_the_weight_of_what_rests_on_it) {
    test_mesh *mesh = patch_on_floor(1e-3, 0.3);
    mesh->response.flags = BK_RESOLVE_CONTACTS;
    simulation run = simulation_of(open_backend(BK_BACKEND_CPU), mesh, down_slope(0.2));
    simulate(&run, 10);
    vector force = still;
    for (size_t k = 0; k < 4 * run.last.pair_count; k++)
        if (mesh->is_prescribed[run.last.vertices[k]])
            force =
                vector_step(force, run.last.weights[k] / STEP_SECONDS, run.last.impulses[k / 4]);
    cr_expect_leq(distance(force, vector_scale(PATCH_VERTICES, run.gravity)),
                  1e-3 * PATCH_VERTICES * GRAVITY);
}

BACKEND_TEST(reports, zones_are_what_contacts_join_and_obstacles_join_nothing) {
    test_mesh *mesh = mesh_create(11 + 4);
    add_impact(mesh, 20);
    mesh_add_vertex(mesh, xyz(9, 0, 0), xyz(0, 0, 1));
    add_impact(mesh, 30);
    for (int k = 0; k < 2; k++) mesh_add_vertex(mesh, xyz(k, 0, 1), xyz(0, 0, -2));
    mesh_add_floor(mesh, 1, still);
    const uint32_t none = UINT32_MAX,
                   wanted[] = {0, 0, 0, 0, none, 1, 1, 1, 1, 2, 3, none, none, none, none};
    const outcome resolved = resolve_certified(context, mesh, 0);
    cr_expect_eq(resolved.counts[BK_COUNT_ZONES], 4);
    cr_expect_arr_eq(resolved.zones, wanted, sizeof wanted);
}

Test(reports, the_ending_names_the_last_stage_and_moved_vertices_have_zones) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (int ending = BK_ENDED_UNCHANGED; ending <= BK_ENDED_BY_FAIL_SAFE; ending++) {
        random_stream random = random_open(36, 0);
        const test_mesh *mesh =
            sample_stack(&random, 3, 3, ending == BK_ENDED_UNCHANGED ? 0.01 : 0.3);
        const outcome resolved = resolve_certified(context, mesh, ending == BK_ENDED_BY_FAIL_SAFE);
        cr_expect_eq(resolved.ending, (bk_ending)ending);
        cr_expect_eq(resolved.counts[BK_COUNT_RIGID_VERTICES] > 0, ending == BK_ENDED_BY_FAIL_SAFE);
        for (size_t v = 0; v < mesh->vertex_count; v++)
            cr_expect(same_point(resolved.positions[v], mesh->end[v]) ||
                      resolved.zones[v] < resolved.counts[BK_COUNT_ZONES]);
    }
}

/// The middle of the upper sheet pokes through the lower, and is drawn out step by step. Far away,
/// a point meets a triangle. Returns the tip's last height over the lower sheet's highest vertex.
static double draw_out_tangle(bk_context *context, bk_resolve_options response) {
    enum { TIP = 25 + 12, POINT = 50 + 3 };
    test_mesh *mesh = mesh_create(POINT + 1);
    mesh_add_square(mesh, 4, still, 1, still);
    mesh_add_square(mesh, 4, xyz(0.07, 0.03, 0.1), 1, still);
    add_impact(mesh, 20);
    mesh->start[TIP].z = -0.1;
    mesh->response = response;
    const candidate_list pairs = all_candidates(mesh);
    bk_scene *scene = open_scene(context, mesh);
    for (int step = 0; step < 6; step++) {
        mesh->end[TIP].z = mesh->start[TIP].z + 0.03;
        const outcome resolved = resolve_in(scene, mesh, 0);
        const size_t tangled = resolved.counts[BK_COUNT_TANGLED];
        cr_assert_eq(resolved.status, BK_OK);
        cr_expect_eq(count_unreported_collisions(mesh, pairs, &resolved), 0);
        cr_expect_eq(is_listed(resolved.tangled, tangled, TIP),
                     !response.flags || mesh->start[TIP].z < 0, "step %d", step);
        cr_expect(!is_listed(resolved.tangled, tangled, POINT) &&
                  resolved.positions[POINT].z > -0.9);
        for (size_t v = 0; v < 50; v++) mesh->start[v] = mesh->end[v] = resolved.positions[v];
    }
    double highest = -INFINITY;
    for (size_t v = 0; v < 25; v++) highest = fmax(highest, mesh->start[v].z);
    return mesh->start[TIP].z - highest;
}

BACKEND_TEST(reports, release_lets_a_tangle_come_apart) {
    for (unsigned is_thick = 0; is_thick < 2; is_thick++) {
        bk_resolve_options response = {.thickness = 0.005 * is_thick, .flags = BK_RESOLVE_RELEASE};
        cr_expect_float_eq(draw_out_tangle(context, response), 0.08, 1e-9);
        cr_expect_eq(count_logged(BK_LOG_WARNING, "tangled"), is_thick);
        response.flags = 0;
        cr_expect_lt(draw_out_tangle(context, response), 0);
        cr_expect_eq(count_logged(BK_LOG_WARNING, "tangled"), is_thick + 1);
    }
}
