// The contact force and torque on each object.
#include "pieces.h"

LIBRARY_SUITE(forces);

/// Makes each range an object of so many kilograms, and asks for forces.
static void weigh_objects(test_mesh *mesh, const vertex_range *ranges, const double *weights,
                          size_t count) {
    double *masses = test_allocate(mesh->vertex_count, sizeof *masses);
    uint32_t *objects = test_allocate(mesh->vertex_count, sizeof *objects);
    for (uint32_t k = 0; k < count; k++)
        for (uint32_t v = ranges[k].first; v < ranges[k].end; v++)
            objects[v] = k, masses[v] = weights[k] / (ranges[k].end - ranges[k].first);
    mesh->options.masses = masses, mesh->options.objects = objects;
    mesh->options.object_count = count;
    mesh->response.flags |= BK_RESOLVE_FORCES;
    mesh->response.duration = STEP_SECONDS;
}

static const vector *forces_of(const bk_scene *scene) {
    return (const vector *)bk_result_forces(bk_scene_result(scene));
}

static const vector *torques_of(const bk_scene *scene) {
    return (const vector *)bk_result_torques(bk_scene_result(scene));
}

static const vector fall = {0, 0, -(STEP_SECONDS *STEP_SECONDS) * GRAVITY};

Test(forces, a_floor_feels_the_weight_of_a_stack_and_where_it_lies) {
    enum { SETTLING_STEPS = 4, STEPS = 12 };
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (int k = 0; k < 8; k++) {
        const double thickness = 0.002, weights[] = {0.1, k % 2 ? 100 : 0.3, 0};
        test_mesh *mesh = mesh_create(200);
        const vertex_range ranges[] = {
            add_turned_sheet(mesh, 7, xyz(0.5, -0.2, thickness), 0.4, 5, fall),
            add_turned_sheet(mesh, 6, xyz(0.5, -0.2, 2 * thickness), 0.25, 25, fall),
            add_floor(mesh, 3)};
        mesh->response = (bk_resolve_options){.thickness = thickness, .friction = k & 2 ? 0.5 : 0};
        mesh->wants_velocities = k & 4;
        weigh_objects(mesh, ranges, weights, 3);
        simulation run = simulation_of(context, mesh, downwards);
        simulate(&run, SETTLING_STEPS);
        vector forces[3] = {0}, torque = still;
        for (int step = 0; step < STEPS; step++) {
            simulate(&run, 1);
            for (int object = 0; object < 3; object++)
                forces[object] =
                    vector_step(forces[object], 1. / STEPS, forces_of(run.scene)[object]);
            torque = vector_step(torque, 1. / STEPS, torques_of(run.scene)[2]);
        }
        const double weight = GRAVITY * (weights[0] + weights[1]);
        cr_expect_leq(distance(forces[2], xyz(0, 0, -weight)), 0.01 * weight, "case %d: %g of %g",
                      k, forces[2].z, weight);
        cr_expect_leq(distance(forces[1], xyz(0, 0, GRAVITY * weights[1])), 0.01 * weight);
        cr_expect_leq(distance(torque, xyz(0.2 * weight, 0.5 * weight, 0)), 0.01 * weight,
                      "case %d", k);
    }
}

Test(forces, they_account_for_the_momentum_however_the_step_ends) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    unsigned fail_safes = 0;
    for (unsigned seed = 0; seed < 24; seed++) {
        random_stream random = random_open(71, seed);
        const double weights[] = {1, seed % 2 ? 500 : 2, 0};
        test_mesh *mesh = mesh_create(200);
        const vertex_range ranges[] = {
            add_turned_sheet(mesh, 5, xyz(0, 0, 0.01), 0.4, seed, xyz(0.02, 0, -0.05)),
            add_turned_sheet(mesh, 5, xyz(0.05, 0, 0.02), 0.3, 20, xyz(0, 0.03, -0.1)),
            add_floor(mesh, 3)};
        mesh_shake(mesh, &random, 0.02);
        mesh->response = (bk_resolve_options){.thickness = seed % 3 * 0.001, .friction = 0.3};
        weigh_objects(mesh, ranges, weights, 3);
        bk_scene *scene = open_scene(context, mesh);
        const outcome done = resolve_in(scene, mesh, seed < 12 ? 0 : 1);
        fail_safes += done.ending == BK_ENDED_BY_FAIL_SAFE;
        vector total = forces_of(scene)[2];
        const double size = distance(total, still);
        for (int object = 0; object < 2; object++) {
            const vector moved = vector_subtract(centre_of(done.positions, ranges[object]),
                                                 centre_of(mesh->end, ranges[object]));
            const vector force = vector_scale(weights[object] / STEP_SECONDS / STEP_SECONDS, moved);
            cr_expect_leq(distance(forces_of(scene)[object], force), 1e-9 * size, "seed %u", seed);
            total = vector_add(total, force);
        }
        cr_expect_leq(distance(total, still), 1e-9 * size, "seed %u: %g", seed,
                      distance(total, still) / size);
    }
    cr_expect_geq(fail_safes, 6);
}

Test(forces, an_elastic_is_no_contact_and_both_backends_agree) {
    const double weights[] = {2, 3, 0};
    test_mesh *mesh = mesh_create(100);
    const vertex_range ranges[] = {add_turned_sheet(mesh, 3, xyz(1, 0, 0.002), 0.2, 10, fall),
                                   add_turned_sheet(mesh, 2, xyz(-1, 0, 0.5), 0.2, 0, fall),
                                   add_floor(mesh, 1)};
    const uint32_t hook = ranges[2].first;
    const bk_attachment elastic = {ranges[1].first, {hook, hook, hook}, {1, 0, 0}, 2};
    mesh->response =
        (bk_resolve_options){.thickness = 0.002, .attachments = &elastic, .attachment_count = 1};
    weigh_objects(mesh, ranges, weights, 3);
    bk_scene *scenes[2];
    for (int k = 0; k < 2; k++) {
        scenes[k] = open_scene(open_backend(k ? BK_BACKEND_OPENCL : BK_BACKEND_CPU), mesh);
        const outcome done = resolve_in(scenes[k], mesh, 0);
        cr_expect_gt(distance(done.positions[elastic.vertex], mesh->end[elastic.vertex]), 0.1);
    }
    cr_expect_leq(distance(forces_of(scenes[0])[1], still), 1e-6);
    cr_expect_leq(distance(forces_of(scenes[0])[2], xyz(0, 0, -2 * GRAVITY)), 1e-2);
    cr_expect_arr_eq(forces_of(scenes[0]), forces_of(scenes[1]), 3 * sizeof(vector));
    cr_expect_arr_eq(torques_of(scenes[0]), torques_of(scenes[1]), 3 * sizeof(vector));
    mesh->response.flags = 0;
    resolve_in(scenes[0], mesh, 0);
    cr_expect_null(forces_of(scenes[0]));
}
