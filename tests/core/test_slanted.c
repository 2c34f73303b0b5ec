// Long slanted triangles, whose upright boxes all overlap. The trees give those oriented boxes,
// which must change nothing but the work.
#include "host/api/scene.h"
#include "tests/support/brute_force.h"
#include "tests/support/samples.h"

LIBRARY_SUITE(slanted);

/// About z, and then about y.
static vector tilted(vector p, double degrees) {
    const double c = cos(degrees * M_PI / 180), s = sin(degrees * M_PI / 180);
    const vector q = xyz(c * p.x - s * p.y, s * p.x + c * p.y, p.z);
    return xyz(0.8 * q.x - 0.6 * q.z, q.y, 0.6 * q.x + 0.8 * q.z);
}

static test_mesh *tilt(test_mesh *mesh, double degrees) {
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->start[v] = tilted(mesh->start[v], degrees);
        mesh->end[v] = tilted(mesh->end[v], degrees);
    }
    return mesh;
}

static vector on_ring(uint32_t k, uint32_t count, double height) {
    return xyz(0.05 * cos(2 * M_PI * k / count), height, 0.05 * sin(2 * M_PI * k / count));
}

static test_mesh *cylinder(uint32_t sides, bool has_caps) {
    const vector move = xyz(0.001, 0, 0);
    test_mesh *mesh = mesh_create(2 * sides + 2);
    for (uint32_t k = 0; k < sides; k++) {
        const uint32_t own = 2 * k, next = 2 * ((k + 1) % sides);
        for (int end = 0; end < 2; end++) mesh_add_vertex(mesh, on_ring(k, sides, end), move);
        mesh_add_face(mesh, own, own + 1, next);
        mesh_add_face(mesh, own + 1, next + 1, next);
        for (uint32_t end = 0; end < 2 && has_caps; end++)
            mesh_add_face(mesh, 2 * sides + end, own + end, next + end);
    }
    for (int end = 0; end < 2 && has_caps; end++) mesh_add_vertex(mesh, xyz(0, end, 0), move);
    return mesh;
}

typedef struct {
    size_t candidates, leaf_pairs;
} search_work;

static void count_batch(const bk_search *search, uint32_t count) {
    ((search_work *)search->data)->candidates += count;
}

/// Searches the trees as the last call left them, in batches on a device too.
static search_work work_of(bk_scene *scene) {
    bk_detector *d = &scene->detector;
    search_work work = {0};
    bk_begin_call(scene);
    for (int edges = 0; edges < 2; edges++) {
        const int askers = edges ? BK_EDGES : BK_VERTICES;
        bk_run_search(&(bk_search){d, askers, edges ? BK_EDGES : BK_FACES, .take = count_batch,
                                   .data = &work, .is_crowded = true});
        work.leaf_pairs += (size_t)(d->leaf_pairs.yields[edges] * d->trees.of[askers].counts[0]);
    }
    cr_assert_eq(bk_end_call(scene, NULL), BK_OK);
    return work;
}

static search_work work_on(bk_context *context, const test_mesh *mesh, bool resolves) {
    bk_scene *scene = open_scene(context, mesh);
    const outcome found = resolves ? resolve_in(scene, mesh, 0) : detect_in(scene, mesh, 0);
    cr_expect_eq(found.pair_count, 0);
    if (resolves) expect_unchanged(mesh, &found);
    // A list's yield falls by at most half in a batch.
    for (int k = 0; k < 3; k++) work_of(scene);
    const search_work work = work_of(scene);
    close_scene(scene);
    return work;
}

BACKEND_TEST(slanted, cylinders_take_about_the_work_of_upright_ones) {
    const double tilts[] = {0.05, 0.1, 1, 50, 120};
    for (int has_caps = 0; has_caps < 2; has_caps++) {
        const search_work upright = work_on(context, cylinder(4000, has_caps), false);
        cr_assert_gt(upright.candidates, 4000);
        for (size_t k = 0; k < sizeof tilts / sizeof *tilts; k++) {
            const search_work work =
                work_on(context, tilt(cylinder(4000, has_caps), tilts[k]), k % 2);
            cr_expect_lt(work.candidates, 10 * upright.candidates, "%g degrees: %zu, upright %zu",
                         tilts[k], work.candidates, upright.candidates);
            cr_expect_lt(work.leaf_pairs, 4 * upright.leaf_pairs, "%g degrees: %zu, upright %zu",
                         tilts[k], work.leaf_pairs, upright.leaf_pairs);
        }
    }
}

enum { NEEDLES = 128 };

/// Separate triangles round a tube, of which every third touches the next along one edge. A few
/// cross their neighbours during the step, and some rods and points fly through the tube.
static test_mesh *needles(unsigned seed) {
    random_stream random = random_open(seed, 0);
    test_mesh *mesh = mesh_create(3 * NEEDLES + 24);
    const vector move = vector_scale(seed % 2, random_vector(&random, 20));
    for (uint32_t k = 0; k < NEEDLES; k++) {
        const uint32_t side = k - (k % 3 == 1);
        const double margin = k % 3 == 1 ? 0.2 : 0;
        const vector apex =
            on_ring(2 * side + (k % 3 == 0 ? 2 * NEEDLES - 1 : 1), 2 * NEEDLES, 0.5);
        const vertex_range range = mesh_add_triangle(
            mesh, on_ring(side, NEEDLES, margin), on_ring(side, NEEDLES, 1 - margin), apex, move);
        if (k % 16 == 5)
            mesh->end[range.first] =
                vector_add(mesh->end[range.first], vector_scale(0.01, random_vector(&random, 20)));
    }
    for (int k = 0; k < 8; k++) {
        const vector from =
            vector_add(xyz(0, 0.5, 0), vector_scale(0.1, random_vector(&random, 20)));
        const vector across = vector_add(move, vector_scale(0.1, random_vector(&random, 20)));
        mesh_add_rod(mesh, 1, from, vector_add(from, xyz(0.01, 0.2, 0)), across);
        mesh_add_vertex(mesh, vector_add(from, xyz(0, -0.1, 0)), across);
    }
    return tilt(mesh, 25 + 37 * seed);
}

BACKEND_TEST(slanted, needles_collide_as_in_a_loop_over_all_pairs) {
    for (unsigned seed = 0; seed < 6; seed++) {
        test_mesh *mesh = needles(seed);
        mesh->thickness = seed >= 4 ? 0.0015 : 0;
        if (seed % 3 == 2) mesh_transform(mesh, 0x1p-10, xyz(1e4, -1e4, 0));
        bk_scene *scene = open_scene(context, mesh);
        const outcome first = detect_in(scene, mesh, 0);
        work_of(scene);
        cr_assert(scene->detector.trees.is_oriented, "seed %u", seed);
        const outcome found = detect_in(scene, mesh, 0);
        cr_expect_gt(found.pair_count, NEEDLES);
        expect_hits_of(brute_force(context, mesh), &found, seed);
        expect_same_bytes(&first, &found, "the step that orients the trees");
        const outcome earliest = detect_in(scene, mesh, BK_DETECT_EARLIEST);
        expect_earliest_of(&earliest, &found);
    }
}

BACKEND_TEST(slanted, cylinder_lands_on_a_floor) {
    test_mesh *tube = tilt(cylinder(500, true), 50), *mesh = mesh_create(1100);
    for (size_t v = 0; v < tube->vertex_count; v++)
        mesh_add_vertex(mesh, vector_add(tube->start[v], xyz(0, 0, 0.52)), xyz(0, 0, -0.03));
    for (const uint32_t *v = tube->triangles; v < tube->triangles + 3 * tube->triangle_count;
         v += 3)
        mesh_add_face(mesh, v[0], v[1], v[2]);
    mesh_add_floor(mesh, 2, xyz(0, 0, 0));
    cr_expect_gt(detect(context, mesh).pair_count, 50);
    const outcome resolved = resolve_certified(context, mesh, 0);
    cr_expect_eq(resolved.status, BK_OK);
    for (size_t v = 0; v < tube->vertex_count; v++) cr_expect_gt(resolved.positions[v].z, 0);
}

Test(slanted, ordinary_scenes_keep_upright_boxes) {
    const char *const names[] = {"layers", "twist", "pile", "stack"};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
        const test_mesh *mesh = tilt(sample_generated(names[k], 6000), 50);
        bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
        detect_in(scene, mesh, 0);
        cr_expect_gt(work_of(scene).candidates, 1000, "%s", names[k]);
        cr_expect_not(scene->detector.trees.is_oriented, "%s", names[k]);
    }
}
