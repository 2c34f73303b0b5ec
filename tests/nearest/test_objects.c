#include "plain.h"
#include "solids.h"

LIBRARY_SUITE(objects);

enum { OBJECTS = 7, PAIRS = OBJECTS * (OBJECTS - 1) / 2 };

/// Four strips of faces, a chain of rods, a loose point, and an empty object.
static test_mesh *clusters(random_stream *random, int bits) {
    test_mesh *mesh = mesh_create(200);
    uint32_t *objects = test_allocate(200, sizeof *objects);
    for (uint32_t object = 0; object < OBJECTS - 1; object++) {
        const vector centre = random_vector(random, bits);
        const uint32_t first = (uint32_t)mesh->vertex_count;
        for (uint32_t k = 0; k < (object == 5 ? 1 : 14); k++) {
            const vector place = vector_step(centre, 0.5, random_vector(random, bits));
            const uint32_t v = mesh_add_vertex(mesh, place, xyz(0, 0, 0));
            objects[v] = object;
            if (object == 4 && k > 0) mesh_add_edge(mesh, v - 1, v);
            if (object < 4 && k > 1) mesh_add_face(mesh, v - 2, v - 1, v);
        }
        if (object < 2) mesh_prescribe(mesh, (vertex_range){first, (uint32_t)mesh->vertex_count});
    }
    mesh->options = (bk_scene_options){.objects = objects, .object_count = OBJECTS};
    return mesh;
}

typedef struct {
    double distances[PAIRS];
    vector ends[PAIRS][2];
} object_gaps;

static object_gaps measure(bk_context *context, const test_mesh *mesh, const uint32_t *pairs,
                           size_t count, double limit) {
    object_gaps found = {0};
    const bk_object_distance_options options = {sizeof options, limit, (double *)found.ends, 0};
    bk_error error;
    cr_assert_eq(bk_object_distances(open_scene(context, mesh), mesh_view(mesh, mesh->start), pairs,
                                     count, &options, found.distances, &error),
                 BK_OK, "%s", error.message);
    return found;
}

BACKEND_TEST(objects, least_distances_equal_brute_force) {
    size_t crossing = 0;
    for (unsigned seed = 0; seed < 8; seed++) {
        random_stream random = random_open(seed, 4);
        const test_mesh *mesh = clusters(&random, seed % 2 ? 2 : 30);
        const double limit = seed < 6 ? INFINITY : 0.4;
        const object_gaps found = measure(context, mesh, NULL, PAIRS, limit),
                          again = measure(reference_context(), mesh, NULL, PAIRS, limit);
        cr_assert_arr_eq(&found, &again, sizeof found);
        size_t k = 0;
        for (uint32_t a = 0; a < OBJECTS; a++)
            for (uint32_t b = a + 1; b < OBJECTS; b++, k++) {
                const double truth = plain_object_distance(mesh, a, b);
                const vector *ends = found.ends[k];
                crossing += truth == 0;
                if (truth == INFINITY || truth > limit) cr_assert_eq(found.distances[k], INFINITY);
                else
                    cr_assert(fabs(found.distances[k] - truth) < 1e-14 &&
                                  fabs(vector_length(vector_subtract(ends[0], ends[1])) - truth) <
                                      1e-14 &&
                                  plain_distance(mesh, a, ends[0]) < 1e-14 &&
                                  plain_distance(mesh, b, ends[1]) < 1e-14,
                              "seed %u, objects %u and %u: %g for %g", seed, a, b,
                              found.distances[k], truth);
            }
        const object_gaps one = measure(context, mesh, (const uint32_t[]){2, 0}, 1, limit);
        cr_expect_eq(one.distances[0], found.distances[1]);
        cr_expect_arr_eq(&one.ends[0][0], &found.ends[1][1], sizeof(vector));
    }
    cr_expect_gt(crossing, 3);
}

/// A small cube lies within the first of two that overlap by a quarter. The third has lost a side.
BACKEND_TEST(objects, depths_are_the_same_bytes_everywhere) {
    test_mesh *mesh = mesh_create(200);
    uint32_t objects[200] = {0};
    const vertex_range cubes[3] = {mesh_add_cube(mesh, 2, xyz(0, 0, 0), 1),
                                   mesh_add_cube(mesh, 1, xyz(1.75, 0, 0), 1),
                                   mesh_add_cube(mesh, 1, xyz(-0.5, 0.1, 0), 0.125)};
    mesh->triangle_count -= 2;
    for (uint32_t k = 0; k < 3; k++)
        for (uint32_t v = cubes[k].first; v < cubes[k].end; v++) objects[v] = k;
    mesh->options = (bk_scene_options){.objects = objects, .object_count = 3};
    object_gaps found[2] = {0};
    for (int k = 0; k < 2; k++)
        cr_assert_eq(bk_object_distances(open_scene(k ? reference_context() : context, mesh),
                                         mesh_view(mesh, mesh->start), NULL, 3,
                                         OPTIONS(bk_object_distance_options,
                                                 .points = (double *)found[k].ends,
                                                 .flags = BK_QUERY_SIGNED),
                                         found[k].distances, NULL),
                     BK_OK);
    cr_assert_arr_eq(&found[0], &found[1], sizeof *found);
    const double truth[3] = {-0.25, -0.625, 1.125};
    for (int k = 0; k < 3; k++) cr_expect_float_eq(found[0].distances[k], truth[k], 1e-12);
}
