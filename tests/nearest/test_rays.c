#include "plain.h"
#include "solids.h"

LIBRARY_SUITE(rays);

/// With few bits the brute force is exact, and many rays graze edges or meet several faces at once.
BACKEND_TEST(rays, first_hits_equal_brute_force) {
    enum { RAYS = 1000 };
    size_t hits = 0;
    for (unsigned seed = 0; seed < 12; seed++) {
        random_stream random = random_open(seed, 2);
        const int bits = seed % 4 < 2 ? 2 : 9;
        double unit;
        vector centre, origins[RAYS], directions[RAYS];
        const test_mesh *mesh = random_mesh(&random, seed, bits, &unit, &centre);
        for (int k = 0; k < RAYS; k++) {
            const vector offset = random_vector(&random, bits);
            origins[k] = vector_step(centre, unit, offset);
            directions[k] = vector_step(random_vector(&random, bits), -1, offset);
            if (vector_length(directions[k]) == 0) directions[k].y = 1;
        }
        const double least = (seed % 3 == 1 ? 0.3141 : 1e-9) * unit,
                     most = (seed % 3 == 2 ? 0.9173 : 9) * unit;
        const answers found =
            cast_rays(context, mesh, origins, directions, RAYS,
                      (bk_ray_options){.min_distance = least, .max_distance = most});
        for (size_t k = 0; k < RAYS; k++) {
            const double length = vector_length(directions[k]), slack = 1e-13 * unit;
            double truth = INFINITY;
            for (size_t f = 0; f < mesh->triangle_count; f++) {
                const double hit = plain_face_hit(mesh, f, origins[k], directions[k]) * length;
                if (hit >= least && hit <= most) truth = fmin(truth, hit);
            }
            if (truth == INFINITY && found.distances[k] == INFINITY) continue;
            if (!(fabs(found.distances[k] - truth) <= slack) ||
                plain_face_hit(mesh, found.faces[k], origins[k], directions[k]) * length != truth)
                cr_assert_fail("seed %u, ray %zu: %a for %a", seed, k, found.distances[k], truth);
            const vector end = vector_step(origins[k], truth / length, directions[k]);
            if (vector_length(vector_subtract(end, found.points[k])) > slack + 1e-15 * centre.z)
                cr_assert_fail("seed %u, ray %zu: the point is off the ray", seed, k);
            expect_consistent(mesh, found, k, slack + 1e-15 * centre.z);
            hits++;
        }
    }
    cr_expect_gt(hits, 2000);
}

BACKEND_TEST(rays, the_lowest_face_wins_at_edges_and_corners) {
    enum { SIDE = 33, RAYS = SIDE * SIDE };
    test_mesh *mesh = mesh_create(81);
    mesh_add_sheet(mesh, 8, 8, xyz(0, 0, 0), xyz(8, 0, 3), xyz(0, 8, 5), xyz(0, 0, 0));
    vector origins[RAYS], directions[RAYS];
    for (int k = 0; k < RAYS; k++) {
        const int column = k % SIDE, row = k / SIDE;
        origins[k] = xyz(1, -3, 29);
        directions[k] = vector_subtract(xyz(column / 4.0, row / 4.0, (3 * column + 5 * row) / 32.0),
                                        origins[k]);
    }
    const answers found = cast_rays(context, mesh, origins, directions, RAYS, (bk_ray_options){0});
    for (int k = 0; k < RAYS; k++) {
        uint32_t first = 0;
        while (plain_face_hit(mesh, first, origins[k], directions[k]) != 1) first++;
        if (found.faces[k] != first) cr_assert_fail("ray %d: %u for %u", k, found.faces[k], first);
    }
}

/// From inside, every ray must hit. From outside, one that is aimed squarely at the near side must
/// not reach the far one.
BACKEND_TEST(rays, none_leaks_through_edges_or_vertices) {
    for (unsigned variant = 0; variant < 8; variant++) {
        random_stream random = random_open(variant, 3);
        const bool is_float = variant % 2, is_outside = variant / 2 % 2;
        const double unit = ldexp(1, ((int)variant % 3 - 1) * 20);
        const vector centre = vector_scale(variant < 4 ? 0 : unit, xyz(100.1, -70.3, 31.7));
        test_mesh *mesh = bumpy_ball(8, is_outside ? 0.02 : 0.3);
        mesh_transform(mesh, unit, centre);
        if (is_float) mesh_round_to_float(mesh);
        const size_t count = 9 * mesh->triangle_count;
        vector *origins = test_allocate(count, sizeof(vector)),
               *directions = test_allocate(count, sizeof(vector));
        for (size_t k = 0; k < count; k++) {
            const uint32_t *v = mesh->triangles + k / 9 * 3;
            const vector from = mesh->start[v[k % 3]], to = mesh->start[v[(k + 1) % 3]];
            const double share = k % 9 < 3 ? 0 : k % 9 < 6 ? 0.5 : random_fraction(&random, 50);
            const vector target = vector_step(from, share, vector_subtract(to, from));
            const double range = random_power(&random, is_float ? -10 : -35, is_float ? 16 : 44);
            const double out = is_outside ? range : -fmin(range, 1);
            const vector aside = vector_scale(0.01 * unit, random_vector(&random, 50));
            origins[k] =
                vector_step(target, out, vector_add(vector_subtract(target, centre), aside));
            directions[k] = vector_subtract(target, origins[k]);
        }
        const answers found =
            cast_rays(context, mesh, origins, directions, count, (bk_ray_options){0});
        for (size_t k = 0; k < count; k++)
            if (!(found.distances[k] <= vector_length(directions[k]) + 0.1 * unit))
                cr_assert_fail("variant %u: ray %zu leaks", variant, k);
    }
}

/// Vertex 1 lies on the side from 0 to 2, and the face without area seals that junction.
BACKEND_TEST(rays, none_leaks_where_a_face_has_no_area) {
    enum { RAYS = 500 };
    const vector corners[5] = {{0, 0, 0}, {1, 2, 3}, {3, 6, 9}, {9, 3, 4}, {-7, 3, 4}};
    const uint32_t faces[4][3] = {{0, 1, 2}, {0, 2, 3}, {1, 0, 4}, {2, 1, 4}};
    test_mesh *mesh = mesh_create(16);
    mesh->vertex_count = 5;
    mesh->triangle_count = 4;
    memcpy(mesh->start, corners, sizeof corners);
    memcpy(mesh->triangles, faces, sizeof faces);
    random_stream random = random_open(0, 4);
    vector origins[RAYS], directions[RAYS];
    for (int k = 0; k < RAYS; k++) {
        const vector target = vector_scale(0.1 + 0.8 * random_fraction(&random, 50), corners[2]);
        origins[k] = vector_add(xyz(0, 30, -20), random_vector(&random, 50));
        directions[k] = vector_subtract(target, origins[k]);
    }
    const answers found = cast_rays(context, mesh, origins, directions, RAYS, (bk_ray_options){0});
    for (int k = 0; k < RAYS; k++)
        cr_assert_float_eq(found.distances[k], vector_length(directions[k]), 1e-12);
}

/// The room's faces are far larger than the rest, so the tree keeps them apart.
BACKEND_TEST(rays, every_face_of_a_model_and_its_room_is_found) {
    test_mesh *mesh = mesh_create(1000);
    mesh_add_cube(mesh, 5, xyz(-3, 1, 0), 1);
    mesh_add_cube(mesh, 1, xyz(0, 0, 0), 200);
    mesh_add_cube(mesh, 7, xyz(3, 0, 2), 1);
    const size_t count = mesh->triangle_count;
    vector *origins = test_allocate(count, sizeof(vector)),
           *directions = test_allocate(count, sizeof(vector));
    for (size_t f = 0; f < count; f++) {
        directions[f] = xyz(f % 2 ? 0.01 : -0.01, f % 3 ? 0.02 : -0.02, f % 5 ? 0.015 : -0.015);
        origins[f] = vector_scale(-1, directions[f]);
        for (int c = 0; c < 3; c++)
            origins[f] = vector_step(origins[f], 1.0 / 3, mesh->start[mesh->triangles[3 * f + c]]);
    }
    const answers found = cast_rays(context, mesh, origins, directions, count, (bk_ray_options){0});
    for (size_t f = 0; f < count; f++)
        if (found.faces[f] != f) cr_assert_fail("ray %zu hits face %u", f, found.faces[f]);
}

BACKEND_TEST(rays, extreme_origins_and_directions_are_served) {
    test_mesh *mesh = mesh_create(54);
    mesh_add_cube(mesh, 2, xyz(0, 0, 0), 1);
    const vector origins[4] = {{0.3, 0.1, 1e100}, {0, 0, 0}, {0, 0, 0}, {1.5, 0, -1e30}};
    const vector directions[4] = {{0, 0, -1}, {0, -5e-324, 0}, {1e100, 1e-100, 0}, {0, 0, 1}};
    const answers found = cast_rays(context, mesh, origins, directions, 4, (bk_ray_options){0});
    cr_expect_float_eq(found.distances[0], 1e100, 1e86);
    cr_expect(found.distances[1] == 1 && found.distances[2] == 1 && found.distances[3] == INFINITY);
}
