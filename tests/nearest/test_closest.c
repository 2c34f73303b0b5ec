#include "plain.h"
#include "solids.h"

LIBRARY_SUITE(closest);

enum { POINTS = 300 };

BACKEND_TEST(closest, points_equal_brute_force) {
    for (unsigned seed = 0; seed < 12; seed++) {
        random_stream random = random_open(seed, 1);
        const int bits = seed % 4 < 2 ? 3 : 24;
        double unit;
        vector centre, points[POINTS];
        const test_mesh *mesh = random_mesh(&random, seed, bits, &unit, &centre);
        for (int k = 0; k < POINTS; k++)
            points[k] =
                vector_step(centre, ldexp(unit, k % 8 ? 0 : k / 4), random_vector(&random, bits));
        const double limit = seed % 3 ? 0 : 0.1 * unit;
        const answers found = closest_points(context, mesh, points, POINTS,
                                             (bk_closest_options){.max_distance = limit});
        for (size_t k = 0; k < POINTS; k++) {
            const double truth = plain_distance(mesh, ANY_OBJECT, points[k]);
            const double slack = 1e-14 * (unit + truth), far_slack = slack + 1e-15 * centre.z;
            if (limit > 0 && truth > limit) {
                cr_assert(found.distances[k] == INFINITY && found.vertices[3 * k] == UINT32_MAX);
                continue;
            }
            const double to_point = vector_length(vector_subtract(found.points[k], points[k]));
            if (!(fabs(found.distances[k] - truth) <= slack && fabs(to_point - truth) <= far_slack))
                cr_assert_fail("seed %u, point %zu: %a for %a", seed, k, found.distances[k], truth);
            expect_consistent(mesh, found, k, far_slack);
        }
    }
}

/// Many of the points are level with edges and vertices, or lie in the sides' planes.
BACKEND_TEST(closest, signs_are_right_however_a_solid_is_meshed) {
    enum { SIDE = 13, COUNT = SIDE * SIDE * SIDE };
    enum { PLAIN, WELDED, INSIDE_OUT, ONE_SIDE_FLIPPED, HOLED, OVERLAPPING, KINDS };
    vector *points = test_allocate(COUNT, sizeof *points);
    for (int k = 0; k < COUNT; k++) {
        const int x = k % SIDE, y = k / SIDE % SIDE, z = k / SIDE / SIDE;
        points[k] = vector_scale(0.25, xyz(x - 6, y - 6, z - 6));
    }
    for (int kind = 0; kind < KINDS; kind++) {
        test_mesh *mesh = mesh_create(400);
        mesh_add_cube(mesh, 4, xyz(0, 0, 0), 1);
        if (kind == OVERLAPPING) mesh_add_cube(mesh, 2, xyz(0.125, 0.125, 0.125), 0.5);
        if (kind == WELDED) mesh->options.flags = BK_SCENE_WELD;
        const size_t flipped = kind == INSIDE_OUT ? 192 : kind == ONE_SIDE_FLIPPED ? 32 : 0;
        for (uint32_t *v = mesh->triangles; v < mesh->triangles + 3 * flipped; v += 3)
            memcpy(v, (const uint32_t[]){v[1], v[0]}, sizeof(uint32_t[2]));
        if (kind == HOLED) memcpy(mesh->triangles + 30, mesh->triangles, sizeof(uint32_t[3]));
        const answers found =
            closest_points(context, mesh, points, COUNT,
                           (bk_closest_options){.max_distance = 0.6, .flags = BK_QUERY_SIGNED});
        for (int k = 0; k < COUNT; k++) {
            const double reach =
                fmax(fmax(fabs(points[k].x), fabs(points[k].y)), fabs(points[k].z));
            if (reach != 1 && (found.distances[k] < 0) != (reach < 1))
                cr_assert_fail("kind %d, point %d: %g", kind, k, found.distances[k]);
        }
    }
}

/// Welding makes one face of the two between neighbouring cubes. The last cube is an object of its
/// own, and has each face from both sides.
BACKEND_TEST(closest, walls_between_welded_solids_change_no_sign) {
    enum { CUBES = 6, COUNT = 40 };
    const double centres[CUBES] = {0, 2, 6, 8, 14, 14};
    test_mesh *mesh = mesh_create(400);
    uint32_t objects[400] = {0};
    for (int k = 0; k < CUBES; k++) {
        const vertex_range cube = mesh_add_cube(mesh, 1, xyz(centres[k], 0, 0), 1);
        for (uint32_t v = cube.first; v < cube.end; v++) objects[v] = centres[k] == 14;
    }
    for (size_t f = mesh->triangle_count - 12; f < mesh->triangle_count; f++) {
        uint32_t *v = mesh->triangles + 3 * f;
        memcpy(v, (const uint32_t[]){v[1], v[0]}, sizeof(uint32_t[2]));
    }
    mesh->options =
        (bk_scene_options){.flags = BK_SCENE_WELD, .objects = objects, .object_count = 2};
    vector points[COUNT];
    for (int k = 0; k < COUNT; k++) points[k] = xyz(0.5 * k - 2.25, 0.25, 0.125);
    const answers found = closest_points(context, mesh, points, COUNT,
                                         (bk_closest_options){.flags = BK_QUERY_SIGNED});
    for (int k = 0; k < COUNT; k++) {
        bool is_inside = false;
        for (int c = 0; c < CUBES; c++) is_inside |= fabs(points[k].x - centres[c]) < 1;
        cr_expect_eq(found.distances[k] < 0, is_inside, "at x = %g", points[k].x);
    }
}

BACKEND_TEST(closest, one_object_can_be_chosen_and_positions_kept) {
    test_mesh *mesh = mesh_create(400);
    uint32_t objects[400] = {0};
    mesh_add_cube(mesh, 4, xyz(0, 0, 0), 1);
    const vertex_range second = mesh_add_cube(mesh, 4, xyz(5, 0, 0), 1);
    mesh_prescribe(mesh, second);
    for (uint32_t v = second.first; v < second.end; v++) objects[v] = 1;
    mesh->options = (bk_scene_options){.objects = objects, .object_count = 3};
    bk_scene *scene = open_scene(context, mesh);
    const vector point = {0.5, 0, 0};
    const bk_view x = mesh_view(mesh, mesh->start), one = bk_doubles(&point, 1, 0), none = {0};
    bk_closest_options options = BK_CLOSEST_OPTIONS_INIT;
    double distance;
    cr_assert_eq(bk_closest_points(scene, x, bk_floats(NULL, 0, 0), NULL, NULL, NULL), BK_OK);
    options.flags = BK_QUERY_SAME_POSITIONS | BK_QUERY_SIGNED;
    const double expected[4] = {-0.5, -0.5, 3.5, INFINITY};
    for (options.object = 4; options.object-- > 0;) {
        cr_assert_eq(bk_closest_points(scene, none, one, &options, &distance, NULL), BK_OK);
        cr_expect_eq(distance, expected[options.object]);
    }
    options.object = 0;
    cr_assert_eq(bk_detect(scene, x, x, NULL, NULL), BK_OK);
    cr_expect_eq(bk_closest_points(scene, none, one, &options, &distance, NULL), BK_ERROR_INPUT);
}

Test(closest, bad_input_is_named_and_writes_nothing) {
    const test_mesh *mesh = bumpy_ball(1, 0);
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    const bk_view x = mesh_view(mesh, mesh->start);
    const vector good[2] = {{1, 0, 0}, {0, 0, 0}}, bad[2] = {{0, 0, 0}, {0, NAN, 0}};
    const bk_view two = bk_doubles(good, 2, 0);
    const uint32_t pair[2] = {0, 1};
    double out[2] = {7, 7};
    bk_error error;
    REFUSES(bk_closest_points(scene, x, bk_doubles(bad, 2, 0), NULL, out, &error), "points: y");
    REFUSES(bk_closest_points(scene, two, two, NULL, out, &error), "positions has 2");
    REFUSES(bk_closest_points(scene, x, two, NULL, NULL, &error), "distances");
    REFUSES(bk_closest_points(scene, x, two, OPTIONS(bk_closest_options, .object = 2), out, &error),
            "object 1");
    REFUSES(bk_closest_points(scene, x, two, OPTIONS(bk_closest_options, .max_distance = -1), out,
                              &error),
            "max_distance");
    REFUSES(bk_cast_rays(scene, x, two, two, NULL, out, &error), "ray 1 is zero");
    REFUSES(bk_cast_rays(scene, x, two, x, NULL, out, &error), "directions has");
    REFUSES(bk_cast_rays(scene, x, x, x, OPTIONS(bk_ray_options, .flags = 2), out, &error),
            "flags");
    REFUSES(bk_object_distances(scene, x, pair, 1, NULL, out, &error), "names object 1");
    REFUSES(bk_object_distances(scene, x, NULL, 1, NULL, out, &error), "make 0 pairs");
    cr_expect(out[0] == 7 && out[1] == 7);
}
