// Very many triangles on one vertex. The trees cull those by their hub, which must change nothing.
#include "tests/support/brute_force.h"
#include "tests/support/samples.h"

#include <buckram/query.h>
#include <buckram/repair.h>
#include <string.h>

LIBRARY_SUITE(fans);

/// Just enough to make a hub.
enum { SPOKES = 150 };

static vector random_point(random_stream *random, double size) {
    return vector_scale(size, random_vector(random, 20));
}

/// A tilted cone, whose rim goes round `turns` times and is rough by `noise`.
static void add_fan(test_mesh *mesh, random_stream *random, uint32_t spokes, double turns,
                    double noise) {
    const vector centre = random_point(random, 0.1), u = random_point(random, 1),
                 v = random_point(random, 1), motion = random_point(random, 1);
    const uint32_t hub = mesh_add_vertex(mesh, vector_add(centre, random_point(random, 0.5)),
                                         random_point(random, 0.5));
    for (uint32_t k = 0; k < spokes; k++) {
        const double angle = 6.283185307179586 * turns * k / spokes;
        const vector arm = vector_add(vector_scale(cos(angle), u), vector_scale(sin(angle), v));
        mesh_add_vertex(mesh, vector_add(vector_add(centre, arm), random_point(random, noise)),
                        vector_add(motion, random_point(random, noise)));
        mesh_add_face(mesh, hub + 1 + k, hub + 1 + (k + 1) % spokes, hub);
    }
}

static test_mesh *two_fans(unsigned seed) {
    random_stream random = random_open(seed, 0);
    test_mesh *mesh = mesh_create(2 * SPOKES + 2);
    add_fan(mesh, &random, SPOKES, 1, seed % 2 ? 0.03 : 0);
    add_fan(mesh, &random, SPOKES, 2, 0.02);
    mesh_add_face(mesh, 0, 0, 0);
    mesh_add_face(mesh, 0, 0, 5);
    if (seed % 3 == 2) mesh_transform(mesh, 0x1p-10, xyz(1e4, -1e4, 0));
    return mesh;
}

BACKEND_TEST(fans, collide_as_in_a_loop_over_all_pairs) {
    size_t hits = 0;
    for (unsigned seed = 0; seed < 3; seed++) {
        const test_mesh *mesh = two_fans(seed);
        bk_scene *scene = open_scene(context, mesh);
        const outcome found = detect_in(scene, mesh, 0);
        expect_hits_of(brute_force(context, mesh), &found, seed);
        const outcome earliest = detect_in(scene, mesh, BK_DETECT_EARLIEST);
        expect_earliest_of(&earliest, &found);
        hits += found.pair_count;
    }
    cr_expect_gt(hits, 3000, "%zu", hits);
}

Test(fans, keep_their_thickness) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    random_stream random = random_open(4, 0);
    test_mesh *mesh = mesh_create(SPOKES + 1 + 200);
    add_fan(mesh, &random, SPOKES, 1, 0);
    mesh_prescribe(mesh, (vertex_range){0, SPOKES + 1});
    // Close together, so that their leaves are small beside the thickness.
    const vector middle = vector_scale(0.5, vector_add(mesh->start[0], mesh->start[40]));
    for (int k = 0; k < 200; k++)
        mesh_add_vertex(mesh, vector_add(middle, xyz(0.003 * k - 0.3, 0, 0)), xyz(0, 0, 0));
    memcpy(mesh->end, mesh->start, mesh->vertex_count * sizeof(vector));
    mesh->thickness = 0.1;
    const outcome found = detect(context, mesh);
    cr_expect_gt(found.counts[BK_COUNT_VERTEX_FACE], 500);
    expect_hits_of(brute_force(context, mesh), &found, 0);
}

static size_t count_intersections(bk_context *context, const test_mesh *mesh) {
    bk_scene *scene = open_scene(context, mesh);
    bk_tangles *tangles = NULL;
    bk_error error;
    cr_assert_eq(bk_intersect(scene, mesh_view(mesh, mesh->start), NULL, &tangles, &error), BK_OK,
                 "%s", error.message);
    const size_t count = bk_tangles_count(tangles, BK_TANGLE_PAIRS);
    bk_tangles_destroy(tangles);
    close_scene(scene);
    return count;
}

enum { PARTS = 6 };

/// Among the faces of two parts, which are too few for a hub.
static size_t count_in_parts(bk_context *context, const test_mesh *mesh, size_t a, size_t b) {
    test_mesh *parts = mesh_copy(mesh);
    parts->triangle_count = 0;
    for (size_t f = 0; f < mesh->triangle_count; f++) {
        const uint32_t *v = mesh->triangles + 3 * f;
        const size_t part = f * PARTS / mesh->triangle_count;
        if (part == a || part == b) mesh_add_face(parts, v[0], v[1], v[2]);
    }
    return count_intersections(context, parts);
}

BACKEND_TEST(fans, intersect_as_their_parts_do) {
    for (unsigned seed = 0; seed < 3; seed++) {
        const test_mesh *mesh = two_fans(seed);
        size_t wanted = 0;
        for (size_t a = 0; a < PARTS; a++) {
            for (size_t b = 0; b < a; b++) wanted += count_in_parts(context, mesh, a, b);
            wanted -= (PARTS - 2) * count_in_parts(context, mesh, a, a);
        }
        cr_expect_gt(wanted, 50, "%zu", wanted);
        cr_expect_eq(count_intersections(context, mesh), wanted, "seed %u", seed);
    }
}

enum { PROBES = 400 };

typedef struct {
    double distances[2][PROBES], between;
    uint32_t faces[2][PROBES];
} fan_answers;

static fan_answers *probe(bk_context *context, test_mesh *mesh, size_t first_object_size) {
    random_stream random = random_open(5, 0);
    vector points[PROBES], directions[PROBES];
    for (int k = 0; k < PROBES; k++) {
        points[k] = random_point(&random, 1.5);
        // Half of the rays graze a corner.
        const uint32_t corner = mesh->triangles[(size_t)k * 2];
        directions[k] = k % 2 ? random_point(&random, 1)
                              : vector_add(mesh->start[corner], vector_scale(-1, points[k]));
    }
    uint32_t *objects = test_allocate(mesh->vertex_count, sizeof *objects);
    for (size_t v = first_object_size; v < mesh->vertex_count; v++) objects[v] = 1;
    mesh->options = (bk_scene_options){.objects = objects, .object_count = 2};
    bk_scene *scene = open_scene(context, mesh);
    const bk_view x = mesh_view(mesh, mesh->start), from = bk_doubles(points, PROBES, 0);
    fan_answers *found = test_allocate(1, sizeof *found);
    const bk_closest_options closest = {
        .size = sizeof closest, .flags = BK_QUERY_SIGNED, .faces = found->faces[0]};
    const bk_ray_options rays = {.size = sizeof rays, .faces = found->faces[1]};
    cr_assert_eq(bk_closest_points(scene, x, from, &closest, found->distances[0], NULL), BK_OK);
    cr_assert_eq(bk_cast_rays(scene, x, from, bk_doubles(directions, PROBES, 0), &rays,
                              found->distances[1], NULL),
                 BK_OK);
    cr_assert_eq(bk_object_distances(scene, x, NULL, 1, NULL, &found->between, NULL), BK_OK);
    return found;
}

BACKEND_TEST(fans, answer_points_and_rays_as_loose_triangles_do) {
    for (unsigned seed = 0; seed < 2; seed++) {
        test_mesh *mesh = two_fans(seed), *loose = mesh_create(6 * SPOKES);
        mesh->triangle_count = 2 * SPOKES;
        for (uint32_t v = 0; v <= SPOKES; v++) mesh->start[v].x += 2.5;
        for (const uint32_t *v = mesh->triangles; v < mesh->triangles + 6 * SPOKES; v += 3)
            mesh_add_triangle(loose, mesh->start[v[0]], mesh->start[v[1]], mesh->start[v[2]],
                              xyz(0, 0, 0));
        const fan_answers *found = probe(context, mesh, SPOKES + 1),
                          *wanted = probe(context, loose, 3 * SPOKES);
        cr_expect_arr_eq(found->distances, wanted->distances, sizeof found->distances);
        cr_expect_arr_eq(found->faces, wanted->faces, sizeof found->faces);
        cr_expect(wanted->between > 0 && fabs(found->between - wanted->between) < 1e-12);
    }
}

// All 5e9 pairs of its faces have boxes that overlap, which is past the limit on those.
Test(fans, of_100000_triangles_get_a_result) {
    if (UNDER_SANITIZER) cr_skip_test("too slow under a sanitizer");
    bk_context *context =
        open_context((bk_context_options){.backend = BK_BACKEND_CPU, .max_memory = 256 << 20});
    random_stream random = random_open(6, 0);
    test_mesh *mesh = mesh_create(100002);
    add_fan(mesh, &random, 100000, 1, 0);
    mesh->end[0] =
        vector_add(mesh->start[0], vector_add(mesh->end[1], vector_scale(-1, mesh->start[1])));
    cr_expect_eq(count_intersections(context, mesh), 0);
    const outcome resolved = resolve(context, mesh, 0);
    expect_unchanged(mesh, &resolved);
}

BACKEND_TEST(fans, land_on_their_hubs) {
    test_mesh *mesh = mesh_create(1100);
    mesh_add_floor(mesh, 4, xyz(0, 0, 0));
    const vector fall = xyz(0.01, 0, -0.11);
    const uint32_t hub = mesh_add_vertex(mesh, xyz(0.001, 0.002, 0.1), fall);
    for (uint32_t k = 0; k < 1000; k++) {
        mesh_add_vertex(mesh, xyz(cos(k * 6.283e-3), sin(k * 6.283e-3), 1), fall);
        mesh_add_face(mesh, hub, hub + 1 + k, hub + 1 + (k + 1) % 1000);
    }
    mesh->response.thickness = 1e-3;
    const outcome resolved = resolve_certified(context, mesh, 0);
    cr_expect_eq(resolved.ending, BK_ENDED_BY_SOLVER);
    cr_expect(resolved.positions[hub].z > 5e-4 && resolved.positions[hub].z < 1e-2);
}
