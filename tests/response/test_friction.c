// Coulomb friction, against the textbook's answers.
#include "motion.h"

LIBRARY_SUITE(friction);

static const vertex_range patch = {0, PATCH_VERTICES};

/// Bit by bit: a thickness, the library's velocities, conjugate gradients, a warm start.
enum { SETTINGS = 16, SETTLING_STEPS = 4, STEPS = 20 };

static test_mesh *patch_with(unsigned setting, double friction) {
    test_mesh *mesh = patch_on_floor(setting & 1 ? 2e-3 : 0, friction);
    mesh->wants_velocities = setting & 2;
    mesh->response.solver = setting & 4 ? BK_SOLVER_CONJUGATE_GRADIENTS : BK_SOLVER_JACOBI;
    mesh->response.flags = setting & 8 ? BK_RESOLVE_WARM_START : 0;
    return mesh;
}

/// Along x, from three places at equal intervals.
static double acceleration_of(simulation *run, vertex_range range) {
    double places[3];
    for (int k = 0; k < 3; k++) {
        simulate(run, k ? STEPS : SETTLING_STEPS);
        places[k] = centre_of(run->mesh->start, range).x;
    }
    return (places[2] - 2 * places[1] + places[0]) / pow(STEPS * STEP_SECONDS, 2);
}

static void expect_acceleration(double got, double wanted, unsigned setting) {
    cr_expect_float_eq(got, wanted, 0.02 * wanted, "setting %u: %g for %g", setting, got, wanted);
}

static const double tangents[] = {0.2, 0.5, 1};

Test(friction, holds_a_patch_at_five_percent_above_the_tangent) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (unsigned k = 0; k < SETTINGS * LENGTH(tangents); k++) {
        const double tangent = tangents[k / SETTINGS];
        simulation run = simulation_of(context, patch_with(k, 1.05 * tangent), down_slope(tangent));
        simulate(&run, SETTLING_STEPS);
        const vector *settled = run.last.positions;
        simulate(&run, 2 * STEPS);
        // Without friction it would have gone 0.4 m or more.
        const double creep = largest_distance(settled, run.last.positions, PATCH_VERTICES);
        cr_expect_leq(creep, 1e-4, "setting %u creeps by %g", k, creep);
    }
}

Test(friction, lets_a_patch_slide_at_half_the_tangent) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (unsigned k = 0; k < SETTINGS * LENGTH(tangents); k++) {
        const double tangent = tangents[k / SETTINGS];
        simulation run = simulation_of(context, patch_with(k, tangent / 2), down_slope(tangent));
        expect_acceleration(acceleration_of(&run, patch), run.gravity.x / 2, k);
    }
}

Test(friction, of_a_pair_is_the_geometric_mean_of_its_objects) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    // The patch's, the floor's, the step's, and what comes of them.
    const double cases[][4] = {
        {0.1, 0.4, 0, 0.2}, {0.9, 0.1, 0, 0.3}, {0, 0.9, 0, 0}, {0, 0.9, 0.1, 0.3}};
    for (unsigned k = 0; k < 2 * LENGTH(cases); k++) {
        const double *own = cases[k / 2];
        test_mesh *mesh = patch_with(k % 2, own[2]);
        uint32_t *objects = test_allocate(mesh->vertex_count, sizeof *objects);
        for (size_t v = PATCH_VERTICES; v < mesh->vertex_count; v++) objects[v] = 1;
        mesh->options = (bk_scene_options){.objects = objects, .object_count = 2, .friction = own};
        simulation run = simulation_of(context, mesh, down_slope(0.5));
        expect_acceleration(acceleration_of(&run, patch), run.gravity.x + own[3] * run.gravity.z,
                            k);
    }
}

Test(friction, brings_a_patch_to_the_speed_of_a_moving_floor) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    const double speed = 1.8, friction = 0.2;
    for (unsigned k = 0; k < SETTINGS; k++) {
        test_mesh *mesh = patch_with(k, friction);
        for (size_t v = PATCH_VERTICES; v < mesh->vertex_count; v++)
            mesh->end[v].x += speed * STEP_SECONDS;
        simulation run = simulation_of(context, mesh, downwards);
        expect_acceleration(acceleration_of(&run, patch), friction * GRAVITY, k);
        simulate(&run, STEPS);
        const double reached = centre_of(motions_to(mesh, mesh->end), patch).x / STEP_SECONDS;
        cr_expect_float_eq(reached, speed, 1e-3 * speed, "setting %u reaches %g", k, reached);
    }
}

Test(friction, without_it_thick_layers_keep_their_slide_over_a_floor_of_triangles) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    const vector slide = {0.031, 0.007, 0};
    for (unsigned k = 0; k < 6; k++) {
        const double thickness = (const double[]){1e-3, 1e-2, 5e-2}[k / 2];
        test_mesh *mesh = mesh_create(2 * PATCH_VERTICES + 17 * 17);
        mesh_add_square(mesh, 3, xyz(-2, 0, thickness), 2, slide);
        mesh_add_square(mesh, 3, xyz(-1.8, 0.6, 2 * thickness), 0.7, vector_scale(1.5, slide));
        mesh_add_floor(mesh, 16, still);
        mesh->response.thickness = thickness;
        mesh->wants_velocities = k % 2;
        const vector *first = motions_to(mesh, mesh->end);
        simulation run = simulation_of(context, mesh, downwards);
        simulate(&run, 2 * STEPS);
        const vector *last = motions_to(mesh, mesh->end);
        double loss = 0;
        for (size_t v = 0; v < 2 * PATCH_VERTICES; v++)
            loss = fmax(loss, hypot(last[v].x - first[v].x, last[v].y - first[v].y));
        cr_expect_leq(loss, slide.x / 100, "case %u loses %g of its slide", k, loss / slide.x);
    }
}
