#include "bodies.h"

#include <string.h>

LIBRARY_SUITE(rigid_meshes);

static const vector zero = {0, 0, 0};

typedef struct {
    double distance;
    vector points[2];
} approach;

/// Of objects 0 and 1. It also checks that the two calls agree.
static approach approach_at(bk_scene *scene, bk_pose first, bk_pose second) {
    const bk_pose poses[2] = {first, second};
    approach found;
    uint8_t collides;
    bk_error error;
    const bk_object_distance_options options = {sizeof options, .points = &found.points->x};
    cr_assert_eq(bk_rigid_distances(scene, poses, 2, NULL, 1, &options, &found.distance, &error),
                 BK_OK, "%s", error.message);
    cr_assert_eq(bk_rigid_collisions(scene, poses, 2, NULL, 1, NULL, &collides, NULL), BK_OK);
    cr_expect_eq(collides, found.distance == 0);
    return found;
}

static bk_pose random_pose(random_stream *random, double reach) {
    const vector position = vector_scale(reach, random_vector(random, 40));
    return pose_of(position, vector_scale(180, random_vector(random, 40)));
}

static vertex_range add_soup(test_mesh *mesh, random_stream *random, int count) {
    const uint32_t first = (uint32_t)mesh->vertex_count;
    for (int k = 0; k < count; k++) {
        const vector a = random_vector(random, 30);
        const vector b = vector_step(a, random_power(random, -5, -1), random_vector(random, 30));
        vector c = vector_step(a, random_power(random, -30, -2), random_vector(random, 30));
        if (k % 3) c = vector_step(a, 0.2, random_vector(random, 30));
        if (k % 7 == 6) c = vector_scale(0.5, vector_add(a, b));
        mesh_add_triangle(mesh, a, b, c, zero);
    }
    return (vertex_range){first, (uint32_t)mesh->vertex_count};
}

/// Closed and open surfaces, slivers, a rod and a point.
static test_mesh *assortment(random_stream *random) {
    test_mesh *mesh = mesh_create(2000);
    add_object(mesh, mesh_add_ball(mesh, 9, xyz(0.2, 0, 0), 0.7));
    add_object(mesh, add_soup(mesh, random, 75));
    add_object(mesh, mesh_add_box(mesh, xyz(-1, -0.1, -0.3), xyz(1, 0.1, 0.2)));
    add_object(mesh, mesh_add_sheet(mesh, 33, 1, zero, xyz(1, 0, 0), xyz(0, 1, 1), zero));
    add_object(mesh, mesh_add_rod(mesh, 9, xyz(-1, 0, 0), xyz(1, 1, 0), zero));
    const uint32_t point = mesh_add_vertex(mesh, xyz(0.1, 0.2, 0.3), zero);
    add_object(mesh, (vertex_range){point, point + 1});
    return mesh;
}

BACKEND_TEST(rigid_meshes, answers_are_those_of_the_placed_vertices) {
    enum { OBJECTS = 6, PAIRS = 15, SETS = 20 };
    random_stream random = random_open(21, 0);
    size_t collisions = 0;
    for (int power = -40; power <= 40; power += 40) {
        const double unit = ldexp(1, power), tolerance = 1e-11 * unit;
        test_mesh *mesh = assortment(&random);
        mesh_transform(mesh, unit, zero);
        bk_scene *scene = open_scene(context, mesh);
        bk_pose poses[SETS][OBJECTS];
        for (int k = 0; k < SETS * OBJECTS; k++)
            poses[k / OBJECTS][k % OBJECTS] = random_pose(&random, unit);
        double distances[SETS][PAIRS], limited[SETS][PAIRS], truths[PAIRS];
        vector points[SETS][PAIRS][2];
        uint8_t near[SETS][PAIRS];
        const bk_object_distance_options all = {sizeof all, .points = &points[0][0]->x},
                                         some = {sizeof some, .max_distance = unit / 4};
        const bk_rigid_options thick = {sizeof thick, unit / 4, 0};
        const size_t count = (size_t)SETS * OBJECTS;
        cr_assert(!bk_rigid_distances(scene, *poses, count, NULL, PAIRS, &all, *distances, NULL));
        cr_assert(!bk_rigid_distances(scene, *poses, count, NULL, PAIRS, &some, *limited, NULL));
        cr_assert(!bk_rigid_collisions(scene, *poses, count, NULL, PAIRS, &thick, *near, NULL));

        bk_scene *judge = open_scene(open_backend(BK_BACKEND_CPU), mesh);
        for (int set = 0; set < SETS; set++) {
            for (size_t v = 0; v < mesh->vertex_count; v++)
                mesh->end[v] = posed(poses[set][mesh->options.objects[v]], mesh->start[v]);
            const bk_view placed = mesh_view(mesh, mesh->end);
            cr_assert(!bk_object_distances(judge, placed, NULL, PAIRS, NULL, truths, NULL));
            for (uint32_t first = 0, k = 0; first < OBJECTS; first++)
                for (uint32_t second = first + 1; second < OBJECTS; second++, k++) {
                    const vector *ends = points[set][k];
                    collisions += truths[k] == 0;
                    cr_assert_float_eq(distances[set][k], truths[k], tolerance);
                    cr_assert_float_eq(distance_between(ends[0], ends[1]), truths[k], tolerance);
                    cr_assert_eq(near[set][k], truths[k] <= unit / 4);
                    cr_assert(near[set][k] ? fabs(limited[set][k] - truths[k]) < tolerance
                                           : isinf(limited[set][k]));
                    for (int side = 0; side < 2 && set < 4; side++) {
                        const bk_closest_options own = {sizeof own,
                                                        .object = 1 + (side ? second : first)};
                        double off;
                        cr_assert(!bk_closest_points(judge, placed, bk_doubles(ends + side, 1, 0),
                                                     &own, &off, NULL));
                        cr_assert_lt(off, tolerance);
                    }
                }
        }
    }
    cr_expect(collisions > 100 && collisions < 600, "%zu", collisions);
}

BACKEND_TEST(rigid_meshes, a_touch_is_a_collision_and_a_near_miss_is_none) {
    test_mesh *mesh = mesh_create(500);
    add_object(mesh, mesh_add_box(mesh, xyz(-0.3, -0.2, 0), xyz(0.3, 0.2, 1)));
    add_object(mesh, mesh_add_floor(mesh, 20, zero));
    bk_scene *scene = open_scene(context, mesh);
    random_stream random = random_open(21, 1);
    for (int k = 0; k < 30; k++) {
        const vector turn = vector_scale(k ? 180 : 0, random_vector(&random, 40));
        for (int side = -1; side <= 1; side++) {
            // On its face, and on the floor's rim with its own.
            const bk_pose box = k % 2 ? pose_of(xyz(0.1, 1, side * 1e-10), xyz(0, 0, 11.0 * k))
                                      : pose_of(xyz(4.3 + side * 1e-10, 1, -0.5), zero);
            const double distance =
                approach_at(scene, pose_turned(box, turn), pose_of(zero, turn)).distance;
            if (side > 0) cr_expect_float_eq(distance, 1e-10, 1e-14);
            else cr_expect_eq(distance, 0);
        }
    }
}

BACKEND_TEST(rigid_meshes, nested_and_far_objects_have_their_distances) {
    test_mesh *mesh = mesh_create(8000);
    add_object(mesh, mesh_add_ball(mesh, 40, zero, 1));
    add_object(mesh, mesh_add_ball(mesh, 40, zero, 1.05));
    bk_scene *scene = open_scene(context, mesh);
    // All faces are about equally near, which takes more steps than a device does.
    const bk_pose still = {0}, askew = pose_of(zero, xyz(10, 20, 30));
    cr_expect_float_eq(approach_at(scene, askew, still).distance, 0.049, 0.001);
    for (int power = 1; power < 10; power += 4) {
        const double offset = pow(10, power);
        cr_expect_float_eq(approach_at(scene, pose_of(xyz(0, 0, offset), zero), still).distance,
                           offset - 2.05, offset * 1e-12);
    }
    const vector away = {1e9, -1e9, 1e9};
    const bk_pose above = pose_of(vector_add(away, xyz(0, 0, 2.125)), zero);
    cr_expect_float_eq(approach_at(scene, above, pose_of(away, zero)).distance, 0.075, 1e-12);
}

Test(rigid_meshes, an_empty_object_is_infinitely_far) {
    test_mesh *mesh = mesh_create(8);
    add_object(mesh, (vertex_range){0, 0});
    add_object(mesh, mesh_add_box(mesh, zero, xyz(1, 1, 1)));
    const approach found =
        approach_at(open_scene(open_backend(BK_BACKEND_CPU), mesh), (bk_pose){0}, (bk_pose){0});
    cr_expect(isinf(found.distance));
    cr_expect_eq(vector_length(found.points[1]), 0);
}

Test(rigid_meshes, bad_input_is_named_and_nothing_is_written) {
    random_stream random = random_open(21, 2);
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), assortment(&random));
    bk_pose poses[12] = {[7].position[1] = NAN};
    const struct {
        size_t pose_count;
        uint32_t pair[2];
        const char *words;
    } cases[] = {{5, {0, 1}, "5 poses, but the scene has 6 objects"},
                 {12, {0, 1}, "object 1 in set 1"},
                 {6, {0, 6}, "names object 6"},
                 {6, {2, 2}, "object 2 twice"}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        double distances[2] = {7, 7};
        bk_error error;
        cr_expect_eq(bk_rigid_distances(scene, poses, cases[k].pose_count, cases[k].pair, 1, NULL,
                                        distances, &error),
                     BK_ERROR_INPUT);
        cr_expect(strstr(error.message, cases[k].words), "%s", error.message);
        cr_expect_eq(distances[0], 7);
    }
    cr_expect_eq(bk_rigid_collisions(scene, poses, 6, cases->pair, 1, NULL, NULL, NULL),
                 BK_ERROR_INPUT);
}
