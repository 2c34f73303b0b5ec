// Paths of several legs, what a result says of its quality, and results that should not differ.
#include "exact_check.h"
#include "pieces.h"
#include "tests/support/samples.h"

LIBRARY_SUITE(legs);

/// A point that runs through the side of a ball, to a free place behind it.
static test_mesh *past_ball(double offset) {
    test_mesh *mesh = mesh_create(2 * 8 * 8 + 1);
    mesh_add_vertex(mesh, xyz(-0.3, 0.013, offset), xyz(0.6, 0, 0));
    add_ball(mesh, still, 0.1, 8, still);
    return mesh;
}

BACKEND_TEST(legs, arrive_at_a_clean_end) {
    for (unsigned k = 0; k < 8; k++) {
        test_mesh *mesh = past_ball(0.05 + 0.005 * k);
        mesh->response =
            (bk_resolve_options){.thickness = k & 1 ? 2e-3 : 0, .flags = BK_RESOLVE_CONTACTS};
        mesh->wants_velocities = k & 2;
        if (k & 4) mesh_round_to_float(mesh);
        const outcome resolved = resolve_certified(context, mesh, 0);
        cr_expect_gt(resolved.counts[BK_COUNT_LEGS], 1);
        cr_expect(same_point(resolved.positions[0], mesh->end[0]), "variant %u", k);
        cr_expect_eq(resolved.pair_count, 0, "nothing has pushed in the end");
        cr_expect(!resolved.velocities || distance(resolved.velocities[0], xyz(0.6, 0, 0)) < 1e-7);

        mesh->response.flags = BK_RESOLVE_STRAIGHT;
        cr_expect_gt(resolve_certified(context, mesh, 0).qualities[BK_QUALITY_LARGEST_CORRECTION],
                     0.05);
    }
}

Test(legs, friction_acts_once_for_the_whole_step) {
    // The point lands on a box, leaves it by its rim, and lands on the floor below.
    test_mesh *mesh = mesh_create(1 + 8 + 41 * 41);
    mesh_add_vertex(mesh, xyz(0.99, 0, 0.011), xyz(0.1, 0, -0.031));
    add_box(mesh, xyz(0, -1, -1), xyz(1, 1, 0.01));
    add_floor(mesh, 40);
    mesh->response = (bk_resolve_options){.friction = 0.5, .flags = BK_RESOLVE_CONTACTS};
    const outcome resolved = resolve_certified(open_backend(BK_BACKEND_CPU), mesh, 0);
    const vector correction = vector_subtract(resolved.positions[0], mesh->end[0]);
    cr_expect_float_eq(correction.z, 0.02, 5e-4);
    cr_expect_float_eq(correction.x, -0.5 * correction.z, 1e-6);
    vector impulse = still;
    for (size_t row = 0; row < resolved.pair_count; row++)
        impulse = vector_add(impulse, resolved.impulses[row]);
    cr_expect_leq(distance(impulse, correction), 1e-12);
}

static double stretch_of(const test_mesh *mesh, const vector *positions, uint32_t a, uint32_t b) {
    return distance(positions[a], positions[b]) /
           fmax(distance(mesh->start[a], mesh->start[b]), distance(mesh->end[a], mesh->end[b]));
}

static double largest_stretch(const test_mesh *mesh, const vector *positions) {
    double largest = 0;
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++)
        largest = fmax(largest, stretch_of(mesh, positions, mesh->triangles[k],
                                           mesh->triangles[k - k % 3 + (k + 1) % 3]));
    for (size_t k = 0; k < mesh->edge_count; k++)
        largest =
            fmax(largest, stretch_of(mesh, positions, mesh->edges[2 * k], mesh->edges[2 * k + 1]));
    return largest;
}

Test(legs, are_kept_only_where_they_gain_and_each_is_clean) {
    size_t with_legs = 0;
    for (unsigned seed = 0; seed < 64; seed++) {
        bk_context *context =
            open_context((bk_context_options){.backend = BK_BACKEND_CPU, .threads = 1});
        random_stream random = random_open(56, seed);
        test_mesh *mesh = seed % 2
                              ? sample_pieces(&random, 12, 20)
                              : sample_stack(&random, 3, 3, random_between(&random, 0.08, 0.3));
        const outcome resolved = resolve_certified(context, mesh, 0);
        cr_expect_eq(count_unreported_collisions(mesh, all_candidates(mesh), &resolved), 0,
                     "seed %u", seed);
        const double *qualities = resolved.qualities;
        cr_expect_float_eq(qualities[BK_QUALITY_LARGEST_CORRECTION],
                           largest_distance(resolved.positions, mesh->end, mesh->vertex_count),
                           1e-14);
        cr_expect_float_eq(qualities[BK_QUALITY_LARGEST_STRETCH],
                           largest_stretch(mesh, resolved.positions), 1e-14);
        cr_expect(isnan(qualities[BK_QUALITY_LEAST_GAP]));

        mesh->response.flags = BK_RESOLVE_STRAIGHT;
        const outcome straight = resolve_certified(context, mesh, 0);
        const double share =
            deviation(mesh, resolved.positions) / deviation(mesh, straight.positions);
        const bool has_legs = resolved.counts[BK_COUNT_LEGS] > 1;
        cr_expect(!(share > 1), "seed %u deviates %g times as much", seed, share);
        cr_expect(!has_legs || share <= 0.9 ||
                      qualities[BK_QUALITY_LARGEST_STRETCH] <
                          straight.qualities[BK_QUALITY_LARGEST_STRETCH],
                  "seed %u gains nothing", seed);
        with_legs += has_legs;
        release_all();
    }
    cr_expect_gt(with_legs, 16, "%zu", with_legs);
}

/// A crumpled sheet that is thrown at a floor, which the caller adds.
static test_mesh *thrown_sheet(unsigned seed) {
    random_stream random = random_open(57, seed);
    test_mesh *mesh = mesh_create(2 * 7 * 7 + 41 * 41 + 4);
    const vertex_range sheet =
        add_turned_sheet(mesh, 7, xyz(0, 0, 0.005), 0.6, 29 * seed, xyz(0.3, -0.1, -0.1));
    wrinkle(mesh, sheet, &random, 0.05);
    mesh_shake(mesh, &random, 0.02);
    mesh->response =
        (bk_resolve_options){.thickness = seed & 1 ? 2e-3 : 0, .friction = seed & 2 ? 0.3 : 0};
    return mesh;
}

enum { THROWN_VERTICES = 7 * 7, THROWS = 16 };

/// The gap that an impact leaves without a thickness depends on the edges' lengths, and is below
/// this.
#define SAME_RESULT 5e-4

Test(legs, a_floor_acts_the_same_however_it_is_triangulated) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (unsigned seed = 0; seed < THROWS; seed++) {
        test_mesh *coarse = thrown_sheet(seed), *fine = thrown_sheet(seed);
        add_floor(coarse, 1);
        add_floor(fine, 10 + 2 * seed);
        const double apart =
            largest_distance(resolve_certified(context, coarse, 0).positions,
                             resolve_certified(context, fine, 0).positions, THROWN_VERTICES);
        cr_expect_leq(apart, SAME_RESULT, "seed %u differs by %g", seed, apart);
    }
}

Test(legs, a_scene_gives_the_same_however_it_is_turned) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (unsigned seed = 0; seed < THROWS; seed++) {
        test_mesh *mesh = thrown_sheet(seed);
        add_floor(mesh, 20);
        const double apart = largest_distance(
            resolve_certified(context, mesh, 0).positions,
            resolve_variant(context, mesh, 2 * seed + 1).positions, THROWN_VERTICES);
        cr_expect_leq(apart, SAME_RESULT, "seed %u differs by %g", seed, apart);
    }
}

Test(legs, a_far_object_changes_nothing) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (unsigned seed = 0; seed < 32; seed++) {
        random_stream random = random_open(58, seed);
        test_mesh *alone = sample_stack(&random, 3, 3, 0.15),
                  *both = mesh_create(alone->vertex_count + 5 * 5);
        for (size_t v = 0; v < alone->vertex_count; v++)
            both->end[mesh_add_vertex(both, alone->start[v], still)] = alone->end[v];
        for (size_t k = 0; k < 3 * alone->triangle_count; k += 3)
            mesh_add_face(both, alone->triangles[k], alone->triangles[k + 1],
                          alone->triangles[k + 2]);
        add_turned_sheet(both, 5, xyz(20, 30, -10), 2, 10, xyz(seed % 3, 0, 0));
        alone->response = both->response =
            (bk_resolve_options){.thickness = seed & 1 ? 0.01 : 0, .friction = seed & 2 ? 0.3 : 0};
        const double apart =
            largest_distance(resolve(context, alone, 0).positions,
                             resolve(context, both, 0).positions, alone->vertex_count);
        cr_expect_leq(apart, 1e-9, "seed %u differs by %g", seed, apart);
    }
}

BACKEND_TEST(legs, a_step_that_starts_tangled_says_so_whatever_came_before) {
    test_mesh *mesh = mesh_create(5);
    mesh_add_triangle(mesh, still, xyz(1, 0, 0), xyz(0, 1, 0), still);
    mesh_add_rod(mesh, 1, xyz(0.2, 0.2, 0.1), xyz(0.2, 0.2, 1), still);
    bk_scene *scene = open_scene(context, mesh);
    const double heights[] = {0.1, 0.1, -0.1, -0.1, 0.1};
    for (size_t step = 0; step < LENGTH(heights); step++) {
        mesh->start[3].z = mesh->end[3].z = heights[step];
        cr_expect_eq(resolve_in(scene, mesh, 0).counts[BK_COUNT_TANGLED], heights[step] < 0 ? 5 : 0,
                     "step %zu", step);
    }
}

Test(legs, a_pin_that_has_gone_through_an_obstacle_leaves_a_tangle) {
    test_mesh *mesh = mesh_create(5);
    mesh_prescribe(mesh, mesh_add_triangle(mesh, still, xyz(1, 0, 0), xyz(0, 1, 0), still));
    mesh_add_rod(mesh, 1, xyz(0.2, 0.2, 0.1), xyz(0.2, 0.2, 1), xyz(0, 0, -0.2));
    mesh->is_prescribed[3] = true;
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    const outcome first = resolve_in(scene, mesh, 0);
    cr_expect_eq(first.counts[BK_COUNT_TANGLED], 0);
    advance(mesh, first.positions, still);
    cr_expect_eq(resolve_in(scene, mesh, 0).counts[BK_COUNT_TANGLED], 5);
}
