// Cloth that lies on a floor or on other cloth.
#include "motion.h"

LIBRARY_SUITE(resting);

enum { LAYERS = 52, VARIANTS = 4 };

static const double layer_thickness = 2e-4;

static void expect_layers_apart(const simulation *run, uint32_t layers) {
    test_mesh *rest = mesh_ending_at(run->mesh, run->mesh->start);
    rest->thickness = 0.95 * layer_thickness;
    cr_expect_eq(detect_in(run->scene, rest, 0).pair_count, 0, "layers are too close");
    double below = 0;
    for (uint32_t layer = 0; layer < layers; layer++) {
        const double height = centre_of(rest->start, (vertex_range){4 * layer, 4 * layer + 4}).z;
        cr_expect(height > below && height < below + 1.05 * layer_thickness,
                  "layer %u lies %g above the one before it", layer, height - below);
        below = height;
    }
}

static void expect_stack_to_settle(bool wants_velocities, bk_solver solver, uint32_t flags) {
    for (int has_friction = 0; has_friction < 2; has_friction++) {
        test_mesh *mesh = stack_on_floor(LAYERS, 5 * layer_thickness, layer_thickness);
        mesh->wants_velocities = wants_velocities;
        mesh->response.friction = has_friction ? 0.3 : 0;
        mesh->response.solver = solver;
        mesh->response.flags = flags;
        simulation run = simulation_of(open_backend(BK_BACKEND_CPU), mesh, downwards);
        simulate(&run, 40);
        const vector *settled = run.last.positions;
        simulate(&run, 5);
        cr_expect_leq(run.most_energy_gain, 1e-12, "a step gains %g in energy",
                      run.most_energy_gain);
        cr_expect_eq(run.last.counts[BK_COUNT_TOUCHING], 0);
        expect_layers_apart(&run, LAYERS);
        // Without friction, nothing stops the layers that an uneven landing has set sliding.
        double motion = has_friction ? largest_distance(settled, mesh->start, 4 * LAYERS) : 0;
        for (size_t v = 0; v < 4 * LAYERS; v++)
            motion = fmax(motion, fabs(mesh->start[v].z - settled[v].z));
        cr_expect_leq(motion, layer_thickness / 10, "the stack still moves by %g", motion);
    }
}

Test(resting, layers_fall_and_come_to_rest_with_the_returned_velocities) {
    expect_stack_to_settle(true, BK_SOLVER_JACOBI, 0);
}

Test(resting, layers_fall_and_come_to_rest_with_velocities_from_positions) {
    expect_stack_to_settle(false, BK_SOLVER_JACOBI, 0);
}

Test(resting, layers_fall_and_come_to_rest_by_conjugate_gradients) {
    expect_stack_to_settle(false, BK_SOLVER_CONJUGATE_GRADIENTS, 0);
}

Test(resting, layers_fall_and_come_to_rest_with_warm_starts) {
    expect_stack_to_settle(false, BK_SOLVER_JACOBI, BK_RESOLVE_WARM_START);
}

Test(resting, a_deep_stack_does_not_sink) {
    test_mesh *mesh = stack_on_floor(LAYERS, layer_thickness, layer_thickness);
    mesh->response.friction = 0.3;
    simulation run = simulation_of(open_backend(BK_BACKEND_CPU), mesh, downwards);
    const vertex_range top = {4 * (LAYERS - 1), 4 * LAYERS};
    simulate(&run, 60);
    const double height = centre_of(mesh->start, top).z;
    simulate(&run, 60);
    const double fall = height - centre_of(mesh->start, top).z;
    cr_expect_leq(fabs(fall), layer_thickness / 100, "the top sinks by %g in a second", fall);
}

Test(resting, a_warm_start_saves_sweeps_and_keeps_the_answer) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (int solver = 0; solver <= BK_SOLVER_CONJUGATE_GRADIENTS; solver++) {
        simulation runs[2];
        for (int is_warm = 0; is_warm < 2; is_warm++) {
            test_mesh *mesh = stack_on_floor(12, layer_thickness, layer_thickness);
            mesh->response.solver = (bk_solver)solver;
            mesh->response.flags = is_warm ? BK_RESOLVE_WARM_START : 0;
            runs[is_warm] = simulation_of(context, mesh, downwards);
            simulate(&runs[is_warm], 20);
            expect_layers_apart(&runs[is_warm], 12);
        }
        cr_expect_lt(runs[1].sweeps, runs[0].sweeps / 2, "%zu sweeps warm and %zu cold",
                     runs[1].sweeps, runs[0].sweeps);
        cr_expect_leq(largest_distance(runs[0].last.positions, runs[1].last.positions, 4 * 12),
                      layer_thickness / 10);
    }
}

Test(resting, cloth_at_its_thickness_neither_jitters_nor_drifts) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (unsigned k = 0; k < 16; k++) {
        const double thickness = k & 1 ? 2e-4 : 1e-2;
        test_mesh *mesh = patch_on_floor(thickness, k & 2 ? 0.3 : 0);
        mesh->wants_velocities = k & 4;
        if (k & 8) mesh_round_to_float(mesh);
        const vector *first = mesh_copy(mesh)->start;
        simulation run = simulation_of(context, mesh, downwards);
        double worst = 0;
        for (int step = 0; step < 120; step++) {
            simulate(&run, 1);
            worst = fmax(worst, largest_distance(first, mesh->start, PATCH_VERTICES));
        }
        cr_expect_leq(worst, thickness / 100, "setting %u strays by %g", k, worst);
    }
}

Test(resting, a_pair_that_starts_too_close_is_parted_gently_and_gains_no_speed) {
    const double thickness = 0.01;
    test_mesh *mesh = patch_on_floor(thickness, 0);
    for (size_t v = 0; v < PATCH_VERTICES; v++) mesh->start[v].z = mesh->end[v].z = thickness / 100;
    mesh->wants_velocities = true;
    simulation run = simulation_of(open_backend(BK_BACKEND_CPU), mesh, still);
    for (int step = 0; step < 30; step++) {
        const double before = mesh->start[5].z;
        simulate(&run, 1);
        const double rise = mesh->start[5].z - before;
        cr_assert(rise >= 0 && rise <= 0.3 * (thickness - before), "step %d rises by %g", step,
                  rise);
        cr_assert_eq(kinetic_energy(mesh, run.last.velocities), 0);
    }
    for (size_t v = 0; v < PATCH_VERTICES; v++)
        cr_expect_float_eq(mesh->start[v].z, thickness, thickness / 50);
}

/// The sheet's first columns lie exactly on the floor. Its last leaves it by `lift`, and it is
/// pressed against the floor from `side`.
static void expect_held(bk_context *context, double lift, double side, double slide,
                        double thickness) {
    test_mesh *cloth = mesh_create(25 + 17 * 17);
    const vertex_range sheet =
        mesh_add_square(cloth, 4, xyz(0.0625, 0.125, 0), 1, xyz(slide, slide / 4, -0.01 * side));
    for (uint32_t v = 4; v < sheet.end; v += 5) {
        cloth->start[v].z += lift;
        cloth->end[v].z += lift;
    }
    mesh_add_floor(cloth, 16, still);
    cloth->response.thickness = thickness;
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        const test_mesh *mesh = mesh_vary(cloth, variant, 1e-6);
        const uint32_t *floor = mesh->triangles + 3 * (mesh->triangle_count - 1);
        const vector *x = mesh->start,
                     front = vector_cross(vector_subtract(x[floor[1]], x[floor[0]]),
                                          vector_subtract(x[floor[2]], x[floor[0]]));
        // A mirrored variant turns the floor over.
        const double wanted = lift != 0 ? side : copysign(1, vector_dot(front, mesh->up));
        const outcome resolved = resolve_certified(context, mesh, 0);
        cr_assert(resolved.status == BK_OK && resolved.ending != BK_ENDED_BY_FAIL_SAFE);
        size_t strayed = 0, slowed = 0, unreported = 0;
        for (uint32_t v = 0; v < sheet.end; v++) {
            const uint32_t own = mesh->new_index[v];
            const vector reached = resolved.positions[own];
            strayed += !(wanted * measured(vector_subtract(reached, x[floor[0]]), mesh->up) > 0);
            slowed += fabs(measured(vector_subtract(reached, mesh->end[own]), mesh->along)) > 1e-3;
            unreported +=
                v % 5 < 4 && !is_listed(resolved.touching, resolved.counts[BK_COUNT_TOUCHING], own);
        }
        cr_expect(
            strayed + slowed + unreported == 0,
            "lift %g, slide %g, thickness %g, variant %u: %zu strayed, %zu slowed, %zu unreported",
            lift, slide, thickness, variant, strayed, slowed, unreported);
    }
}

BACKEND_TEST(resting, cloth_exactly_on_a_floor_is_held_before_its_front) {
    for (unsigned k = 0; k < 4; k++)
        expect_held(context, 0, 1, k & 1 ? 0.25 : 0, k & 2 ? 0.004 : 0);
}

Test(resting, cloth_exactly_on_a_floor_is_held_on_the_side_of_its_other_vertices) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (unsigned k = 0; k < 8; k++) {
        const double side = k & 4 ? -1 : 1;
        expect_held(context, side / 8, side, k & 1 ? 0.25 : 0, k & 2 ? 0.004 : 0);
    }
}

Test(resting, cloth_that_hangs_beyond_the_rim_of_a_table_is_held_on_top) {
    enum { CELLS = 6, SIDE = CELLS + 1 };
    test_mesh *mesh = mesh_create(SIDE * SIDE + 9);
    mesh_add_square(mesh, CELLS, xyz(-0.4, -0.45, 0), 1.85, xyz(0, 0, -0.01));
    mesh_prescribe(mesh, mesh_add_square(mesh, 2, still, 1, still));
    for (size_t v = 0; v < SIDE * SIDE; v++) {
        const bool is_hem = v % SIDE % CELLS == 0 || v / SIDE % CELLS == 0;
        mesh->start[v].z -= 0.3 * is_hem;
        mesh->end[v].z -= 0.3 * is_hem;
    }
    bk_context *context = open_backend(BK_BACKEND_CPU);
    const outcome resolved = resolve_certified(context, mesh, 0);
    cr_expect_gt(resolved.counts[BK_COUNT_TOUCHING], 0);
    // Lifted straight up, cloth that is wholly on top meets nothing.
    test_mesh *lifted = mesh_ending_at(mesh, resolved.positions);
    for (size_t v = 0; v < SIDE * SIDE; v++) {
        lifted->start[v] = resolved.positions[v];
        lifted->end[v].z += 1;
    }
    const size_t pairs = detect(context, lifted).pair_count;
    cr_expect_eq(pairs, 0, "%zu pairs lie under the table", pairs);
}

Test(resting, a_warm_start_after_a_hard_landing_adds_no_energy) {
    test_mesh *mesh = stack_on_floor(LAYERS, layer_thickness, layer_thickness);
    mesh->response.friction = 0.3;
    mesh->response.flags = BK_RESOLVE_WARM_START;
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    for (int step = 0; step < 2; step++) {
        for (size_t v = 0; v < 4 * LAYERS; v++)
            mesh->end[v] = vector_step(mesh->start[v], step ? 1e-6 : 1e-2, xyz(0, 0, -1));
        const outcome resolved = resolve_in(scene, mesh, 0);
        cr_expect_lt(kinetic_energy(mesh, motions_to(mesh, resolved.positions)),
                     kinetic_energy(mesh, motions_to(mesh, mesh->end)) / 100, "in step %d", step);
    }
}
