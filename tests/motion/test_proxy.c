#include "bodies.h"

#include <string.h>

LIBRARY_SUITE(proxy);

static const vector zero = {0, 0, 0};

enum { MOST_OBJECTS = 4 };

/// The tool is object 0.
typedef struct {
    bk_scene *scene;
    size_t count;
    double thickness, lever;
    bk_pose poses[MOST_OBJECTS];
    vector force, torque;
} device;

static device hold(const test_mesh *mesh, vector start, double thickness) {
    return (device){open_scene(open_backend(BK_BACKEND_CPU), mesh), mesh->options.object_count,
                    thickness, .poses = {pose_of(start, zero)}};
}

/// In thicknesses.
static double gap_of(const device *d) {
    const uint32_t pairs[] = {0, 1, 0, 2, 0, 3};
    double gaps[MOST_OBJECTS - 1] = {INFINITY, INFINITY, INFINITY};
    cr_assert(
        !bk_rigid_distances(d->scene, d->poses, d->count, pairs, d->count - 1, NULL, gaps, NULL));
    return fmin(fmin(gaps[0], gaps[1]), gaps[2]) / d->thickness;
}

/// Returns the proxy's position, and checks the promised gap.
static vector tick(device *d, bk_pose goal) {
    const bk_proxy_options options = {sizeof options, d->lever, &d->force.x, &d->torque.x};
    const double before = fmin(gap_of(d), 1);
    bk_error error;
    cr_assert_eq(
        bk_move_proxy(d->scene, d->poses, d->count, 0, &goal, d->thickness, &options, &error),
        BK_OK, "%s", error.message);
    cr_assert_geq(gap_of(d), 0.98 * before);
    return vector_load(d->poses->position);
}

static vector settle(device *d, bk_pose goal) {
    for (int k = 0; k < 100; k++) tick(d, goal);
    return tick(d, goal);
}

static test_mesh *with_point(size_t capacity) {
    test_mesh *mesh = mesh_create(capacity);
    mesh_add_vertex(mesh, zero, zero);
    add_object(mesh, (vertex_range){0, 1});
    return mesh;
}

/// Its side is 0.5, and its pose is at its centre.
static test_mesh *with_cube(size_t capacity) {
    test_mesh *mesh = mesh_create(capacity);
    add_object(mesh, mesh_add_box(mesh, xyz(-0.25, -0.25, -0.25), xyz(0.25, 0.25, 0.25)));
    return mesh;
}

static void expect_near(vector found, vector truth, double tolerance) {
    cr_assert_leq(distance_between(found, truth), tolerance, "(%g, %g, %g) for (%g, %g, %g)",
                  found.x, found.y, found.z, truth.x, truth.y, truth.z);
}

Test(proxy, in_the_open_it_is_at_the_goal_and_feels_nothing) {
    test_mesh *mesh = with_cube(200);
    add_object(mesh, mesh_add_floor(mesh, 10, zero));
    device d = hold(mesh, xyz(0, 0, 3), 1e-5);
    const bk_pose goal = pose_of(xyz(1, -2, 1), xyz(100, 0, -140));
    expect_near(tick(&d, goal), xyz(1, -2, 1), 0);
    expect_near(posed(d.poses[0], xyz(1, 2, 3)), posed(goal, xyz(1, 2, 3)), 1e-14);
    expect_near(d.force, zero, 1e-15);
    expect_near(d.torque, zero, 1e-15);
}

Test(proxy, the_inner_edges_of_a_flat_floor_are_not_felt) {
    for (int k = 0; k < 6; k++) {
        test_mesh *mesh = k % 2 ? with_cube(7000) : with_point(7000);
        add_object(mesh, mesh_add_floor(mesh, 80, zero));
        const double thickness = (double[]){0.1, 1e-3, 1e-5}[k / 2],
                     height = thickness + k % 2 * 0.25;
        device d = hold(mesh, xyz(1, 0, 0.5), thickness);
        settle(&d, pose_of(xyz(1, 0, height - 0.1), zero));
        for (int step = 0; step < 100; step++) {
            const vector goal = {cos(step * 0.02), sin(step * 0.013), height - 0.1};
            const vector at = tick(&d, pose_of(goal, xyz(0, 0, step * 0.1)));
            expect_near(at, xyz(goal.x, goal.y, height), thickness / 100);
            // The cube may tilt within the tolerance, and its face's normal with it.
            expect_near(d.force, xyz(0, 0, 0.1), k % 2 ? thickness / 100 : 1e-5);
        }
    }
}

Test(proxy, it_comes_to_rest_in_a_corner_and_in_a_shallow_valley) {
    for (int power = -2; power <= 1; power++) {
        const double slope = pow(10, power);
        test_mesh *mesh = with_point(300);
        for (int side = -1; side <= 1; side += 2)
            add_object(mesh, mesh_add_sheet(mesh, 7, 7, xyz(0, -2, 0), xyz(0, 4, 0),
                                            xyz(side, 0, slope), zero));
        add_object(mesh,
                   mesh_add_sheet(mesh, 3, 3, xyz(-9, 1, -9), xyz(18, 0, 0), xyz(0, 0, 18), zero));
        device d = hold(mesh, xyz(0.05, 0, 0.7), 0.001);
        const vector corner = {0, 0.999, 0.001 * hypot(1, slope)};
        for (int k = 0; k < 5; k++)
            expect_near(tick(&d, pose_of(xyz(slope / 5, 1.5, -1), zero)), corner, 1e-5);
    }
}

Test(proxy, a_point_goes_round_a_ball_to_the_place_above_its_goal) {
    test_mesh *mesh = with_point(8000);
    add_object(mesh, mesh_add_ball(mesh, 60, zero, 1));
    device d = hold(mesh, xyz(2, 0, 0), 0.01);
    for (int step = 0; step < 400; step++) {
        const vector unit = turned(xyz(1, 0, 0), xyz(0, step * 0.6, step * 0.7));
        const vector at = tick(&d, pose_of(vector_scale(0.95, unit), zero));
        expect_near(at, vector_scale(1.01, unit), 0.004);
    }
}

Test(proxy, no_speed_takes_it_through_a_wall) {
    random_stream random = random_open(21, 3);
    for (int k = 0; k < 12; k++) {
        test_mesh *mesh = k % 2 ? with_cube(3000) : with_point(3000);
        add_object(mesh, k % 4 < 2 ? mesh_add_ball(mesh, 12, zero, 1)
                                   : mesh_add_box(mesh, xyz(-1, -1, -1), xyz(1, 1, 1)));
        add_object(mesh, mesh_add_rod(mesh, 3, xyz(0.5, -1, 0), xyz(0.5, 1, 0.2), zero));
        device d = hold(mesh, zero, (double[]){1e-2, 1e-4, 1e-6}[k / 4]);
        double way = 0;
        for (int step = 0; step < 60; step++) {
            const vector before = vector_load(d.poses->position),
                         far =
                             vector_scale(random_power(&random, -1, 7), random_vector(&random, 40));
            const vector at = tick(&d, pose_of(far, vector_scale(180, random_vector(&random, 40))));
            cr_assert_lt(fmax(fmax(fabs(at.x), fabs(at.y)), fabs(at.z)), 1);
            way += distance_between(at, before);
        }
        cr_expect_gt(way, 10, "case %d went %g", k, way);
    }
}

Test(proxy, a_tilted_cube_that_is_pressed_down_lies_flat_unless_its_lever_is_long) {
    test_mesh *mesh = with_cube(2000);
    add_object(mesh, mesh_add_floor(mesh, 40, zero));
    device d = hold(mesh, xyz(0, 0, 1), 0.002);
    const bk_pose goal = pose_of(xyz(0.1, 0.2, 0), xyz(10, 0, 0));
    expect_near(settle(&d, goal), xyz(0.1, 0.2, 0.252), 2e-5);
    expect_near(posed(d.poses[0], xyz(0, 0, 1)), xyz(0.1, 0.2, 1.252), 1e-4);
    // The cube's corners are 0.125 from an axis, squared.
    expect_near(d.torque, xyz(-0.125 * 2 * sin(5 * PI / 180), 0, 0), 1e-5);

    d.lever = 1e3;
    const double height = 0.25 * (cos(PI / 18) + sin(PI / 18)) + 0.002;
    expect_near(settle(&d, goal), xyz(0.1, 0.2, height), 2e-5);
    // The floor pushes on the lowest edge alone.
    const double arm = 0.25 * (sin(PI / 18) - cos(PI / 18));
    cr_expect_float_eq(d.torque.x, arm * height, 1e-4);
}

Test(proxy, it_enters_a_slot_only_if_it_fits) {
    for (int k = 0; k < 8; k++) {
        const double radius = k % 2 * 0.25, half = radius + (k % 4 < 2 ? 0.0101 : 0.009);
        test_mesh *mesh = k % 2 ? with_cube(100) : with_point(100);
        add_object(mesh, mesh_add_box(mesh, xyz(half, -2, -3), xyz(2, 2, 0)));
        add_object(mesh, mesh_add_box(mesh, xyz(-2, -2, -3), xyz(-half, 2, 0)));
        device d = hold(mesh, xyz(0, 0, 1), 0.01);
        d.lever = 1e3;
        for (int step = 0; step < 300 && k < 4; step++)
            tick(&d, pose_of(xyz(0, 0, 1 - step * 0.007), zero));
        const double depth = k % 4 < 2 ? -1.1 : radius + 0.01 * sqrt(1 - 0.81);
        expect_near(settle(&d, pose_of(xyz(0, 0, -1.1), zero)), xyz(0, 0, depth), 3e-4);
    }
}

/// A fine ring, which takes many steps in the trees where it lies flat.
static test_mesh *with_ring(size_t capacity) {
    enum { AROUND = 32, ACROSS = 10 };
    test_mesh *mesh = mesh_create(capacity);
    for (uint32_t k = 0; k < AROUND * ACROSS; k++) {
        const uint32_t ring = k / ACROSS, next = k - k % ACROSS + (k + 1) % ACROSS;
        const vector arm = turned(xyz(0, 0, 0.05), xyz(0, 360.0 * k / ACROSS, 0));
        mesh_add_vertex(
            mesh, turned(vector_add(arm, xyz(0.4, 0, 0)), xyz(0, 0, 360.0 * ring / AROUND)), zero);
        mesh_add_face(mesh, k, next, (k + ACROSS) % (AROUND * ACROSS));
        mesh_add_face(mesh, next, (next + ACROSS) % (AROUND * ACROSS),
                      (k + ACROSS) % (AROUND * ACROSS));
    }
    add_object(mesh, (vertex_range){0, AROUND * ACROSS});
    return mesh;
}

Test(proxy, a_floor_that_rises_by_most_of_the_gap_lifts_it) {
    for (int is_ring = 0; is_ring < 2; is_ring++) {
        test_mesh *mesh = is_ring ? with_ring(4500) : with_cube(4500);
        add_object(mesh, mesh_add_square(mesh, 60, xyz(-1, -1, 0), 2, zero));
        const double height = is_ring ? 0.06 : 0.26;
        device d = hold(mesh, xyz(0, 0, height), 0.01);
        for (int step = 1; step <= 30; step++) {
            d.poses[1].position[2] = step * 0.009;
            const vector at = tick(&d, pose_of(xyz(0, 0, height), zero));
            cr_assert_float_eq(at.z, height + step * 0.009, 2e-4);
        }
    }
}

Test(proxy, under_a_still_goal_it_comes_to_rest_and_keeps_its_gap) {
    random_stream random = random_open(21, 4);
    for (int k = 0; k < 12; k++) {
        test_mesh *mesh = k % 2 ? with_ring(1500) : mesh_create(1500);
        if (k % 2 == 0) add_object(mesh, mesh_add_ball(mesh, 8, zero, 0.2));
        const vertex_range ground = add_object(mesh, mesh_add_floor(mesh, 30, zero));
        for (uint32_t v = ground.first; v < ground.end; v++)
            mesh->start[v].z = 0.2 * random_fraction(&random, 20);
        device d = hold(mesh, xyz(0, 0, 1), 0.01);
        const vector turn = vector_scale(180, random_vector(&random, 20));
        const bk_pose goal =
            pose_of(vector_step(xyz(0, 0, -0.3), 0.2, random_vector(&random, 20)), turn);
        d.poses[0] = pose_of(xyz(0, 0, 1), turn);
        settle(&d, goal);
        const vector rest = settle(&d, goal);
        for (int step = 0; step < 10; step++) expect_near(tick(&d, goal), rest, 1e-4);
        cr_expect_float_eq(gap_of(&d), 1, 0.02);
    }
}

Test(proxy, the_search_that_is_kept_from_the_last_tick_changes_nothing) {
    test_mesh *mesh = with_cube(3000);
    add_object(mesh, mesh_add_ball(mesh, 30, zero, 1));
    device d = hold(mesh, xyz(0, 0, 2), 0.01), shared = hold(mesh, zero, 0.01);
    for (int step = 0; step < 100; step++) {
        const bk_pose goal =
            pose_of(xyz(sin(step * 0.05) / 2, cos(step * 0.07) / 3, 1), xyz(step, 0, -step));
        if (step % 10 == 9) d.poses[1].position[0] += 0.004;
        // Another tool's tick takes the place of that search.
        bk_pose others[2] = {pose_of(xyz(0, 0, 9), zero)};
        cr_assert(!bk_move_proxy(shared.scene, others, 2, 1, &goal, 0.01, NULL, NULL));
        memcpy(shared.poses, d.poses, sizeof d.poses);
        expect_near(tick(&shared, goal), tick(&d, goal), 0);
    }
    cr_expect_gt(d.force.z, 0.1, "it must have been pressed on the ball");
}

Test(proxy, bad_input_is_named_and_nothing_is_written) {
    test_mesh *mesh = with_cube(200);
    add_object(mesh, mesh_add_floor(mesh, 10, zero));
    add_object(mesh, (vertex_range){0, 0});
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    const struct {
        size_t count;
        uint32_t tool;
        double height, goal, thickness;
        const char *words;
    } cases[] = {{3, 0, 0.1, 1, 0.01, "touches object 1"},
                 {3, 0, 1, 2, 0, "the thickness is 0"},
                 {3, 0, 1, 2, 1e-12, "it must be above"},
                 {3, 0, 1, NAN, 0.01, "the goal"},
                 {3, 3, 1, 2, 0.01, "the tool is object 3"},
                 {3, 2, 1, 2, 0.01, "is empty"},
                 {6, 0, 1, 2, 0.01, "6 poses"}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        bk_pose poses[6] = {{.position[2] = cases[k].height}};
        const bk_pose goal = {.position[2] = cases[k].goal};
        bk_error error;
        cr_expect_eq(bk_move_proxy(scene, poses, cases[k].count, cases[k].tool, &goal,
                                   cases[k].thickness, NULL, &error),
                     BK_ERROR_INPUT);
        cr_expect(strstr(error.message, cases[k].words), "%s", error.message);
        cr_expect_eq(poses->position[2], cases[k].height);
    }
}
