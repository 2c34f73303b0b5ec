// Steps whose pairs grow with the square of the mesh end in a result, or in a refusal that names
// the cause and takes little memory.
#include "host/context/context.h"
#include "tests/support/steps.h"

#include <buckram/query.h>
#include <buckram/repair.h>
#include <stdlib.h>
#include <string.h>

LIBRARY_SUITE(crowds);

static bk_error error;

static test_mesh *sheet(uint32_t cells) {
    test_mesh *mesh = mesh_create((size_t)(cells + 1) * (cells + 1));
    mesh_add_square(mesh, cells, xyz(0, 0, 0), 1, xyz(0, 0, 0));
    return mesh;
}

static void collapse(const test_mesh *mesh, vector *places, double length) {
    for (size_t v = 0; v < mesh->vertex_count; v++)
        places[v] = vector_add(xyz(1, 2, 3), vector_scale(length * places[v].x, xyz(0.3, 0.7, 1)));
}

static bk_status try_detect(bk_scene *scene, const test_mesh *mesh) {
    const bk_detect_options options = {.size = sizeof options, .thickness = mesh->thickness};
    return bk_detect(scene, mesh_view(mesh, mesh->start), mesh_view(mesh, mesh->end), &options,
                     &error);
}

static bk_status try_intersect(bk_context *context, const test_mesh *mesh) {
    bk_tangles *tangles = NULL;
    const bk_status status = bk_intersect(open_scene(context, mesh), mesh_view(mesh, mesh->start),
                                          NULL, &tangles, &error);
    bk_tangles_destroy(tangles);
    return status;
}

BACKEND_TEST(crowds, a_mesh_that_ends_in_a_point_is_refused) {
    test_mesh *mesh = sheet(18);
    collapse(mesh, mesh->end, 0);
    bk_scene *scene = open_scene(context, mesh);
    expect_refusal(
        try_detect(scene, mesh), &error,
        "over 278280 pairs meet or nearly do, the limit at this size: the mesh is collapsed to the "
        "point (1, 2, 3) at the end of the step");
    cr_expect_eq(detect_in(scene, sheet(18), 0).pair_count, 0, "the scene must stay usable");
}

Test(crowds, other_calls_refuse_a_collapsed_mesh_alike) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    test_mesh *mesh = sheet(18), *line = sheet(32);
    collapse(mesh, mesh->start, 0);
    bk_scene *scene = open_scene(context, mesh);
    expect_refusal(try_resolve(scene, mesh, 0, &error).status, &error, "point (1, 2, 3); check");
    expect_refusal(bk_proximity(scene, mesh_view(mesh, mesh->start), NULL, &error), &error,
                   "collapsed to the point");
    test_mesh *shrunk = sheet(24);
    for (size_t v = 0; v < shrunk->vertex_count; v++)
        shrunk->end[v] = vector_add(xyz(1, 2, 3), vector_scale(1e-9, shrunk->end[v]));
    expect_refusal(try_detect(open_scene(context, shrunk), shrunk), &error, "to the point");
    collapse(line, line->end, 1);
    expect_refusal(try_detect(open_scene(context, line), line), &error, "collapsed to a line");
}

Test(crowds, particles_at_their_source_are_no_collapsed_mesh) {
    enum { COUNT = 800 };
    test_mesh *mesh = mesh_create(COUNT);
    random_stream random = random_open(3, 0);
    for (int k = 0; k < COUNT; k++) mesh_add_vertex(mesh, xyz(0, 0, 0), random_vector(&random, 30));
    cr_expect_eq(detect(open_backend(BK_BACKEND_CPU), mesh).pair_count, COUNT * (COUNT - 1) / 2);
}

Test(crowds, a_stray_corner_far_away_makes_no_line) {
    test_mesh *mesh = sheet(20);
    mesh->start[0] = xyz(-1e8, 0, 0);
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    const bk_proximity_options options = {.size = sizeof options, .distance = 0.4};
    cr_assert_eq(bk_proximity(scene, mesh_view(mesh, mesh->start), &options, &error), BK_OK, "%s",
                 error.message);
    cr_expect_gt(bk_result_count(bk_scene_result(scene), BK_COUNT_PAIRS), 300000);
}

Test(crowds, a_budget_that_meets_a_crowd_is_told_a_sane_size) {
    test_mesh *mesh = mesh_create((size_t)2 * 101 * 101);
    mesh_add_square(mesh, 100, xyz(0, 0, 0), 1, xyz(0, 0, 0));
    mesh_add_square(mesh, 100, xyz(0.003, 0.004, 0.1), 1, xyz(0, 0, -0.2));
    bk_context *context =
        open_context((bk_context_options){.backend = BK_BACKEND_CPU, .max_memory = 28 << 20});
    cr_assert_eq(try_resolve(open_scene(context, mesh), mesh, 0, &error).status, BK_ERROR_MEMORY);
    const long named = strtol(strstr(error.message, ": ") + 1, NULL, 10);
    cr_expect(named > 28 && named < 500, "%s", error.message);
}

BACKEND_TEST(crowds, a_crowd_that_is_counted_first_has_the_same_bytes) {
    test_mesh *mesh = sheet(10);
    collapse(mesh, mesh->end, 0);
    const outcome wanted = detect(context, mesh);
    cr_assert_gt(wanted.pair_count, 1 << 16, "too few to be counted first");
    bk_context *frugal =
        open_context((bk_context_options){.backend = backend_of(context), .max_memory = 1 << 20});
    bk_scene *scene = open_scene(frugal, mesh);
    const outcome earliest = detect_in(scene, mesh, BK_DETECT_EARLIEST);
    expect_earliest_of(&earliest, &wanted);
    const outcome found = detect_in(scene, mesh, 0);
    expect_same_bytes(&found, &wanted, "counted first");
}

Test(crowds, a_collapsed_mesh_that_is_welded_is_one_point) {
    test_mesh *mesh = sheet(100);
    collapse(mesh, mesh->start, 0);
    collapse(mesh, mesh->end, 0);
    mesh->options.flags = BK_SCENE_WELD;
    const outcome resolved = resolve(open_backend(BK_BACKEND_CPU), mesh, 0);
    expect_unchanged(mesh, &resolved);
}

Test(crowds, collisions_that_the_machine_cannot_hold_are_refused) {
    test_mesh *mesh = sheet(10);
    collapse(mesh, mesh->end, 0);
    bk_context *context = open_backend(BK_BACKEND_CPU);
    context->cpu.info.memory = 1 << 20;
    cr_expect_eq(try_detect(open_scene(context, mesh), mesh), BK_ERROR_MEMORY);
    expect_contains(error.message, "too many collisions for this machine's memory");
}

Test(crowds, a_thickness_larger_than_the_mesh_is_refused) {
    test_mesh *mesh = sheet(140);
    mesh->thickness = 2;
    expect_refusal(try_detect(open_scene(open_backend(BK_BACKEND_CPU), mesh), mesh), &error,
                   "a thickness of 2 spans too many edges");
}

static test_mesh *copies_of_a_triangle(uint32_t count) {
    test_mesh *mesh = mesh_create(3 * (size_t)count);
    for (uint32_t k = 0; k < count; k++)
        mesh_add_triangle(mesh, xyz(0, 0, 0), xyz(1, 0, 0), xyz(0, 1, 0), xyz(0, 0, 0));
    return mesh;
}

Test(crowds, repeated_triangles_that_cross_are_refused) {
    test_mesh *mesh = mesh_create(40000);
    mesh_add_triangle(mesh, xyz(0, 0, 0), xyz(1, 0, 0), xyz(0, 1, 0), xyz(0, 0, 0));
    mesh_add_triangle(mesh, xyz(0.2, 0.2, -1), xyz(0.3, 0.2, 1), xyz(0.2, 0.3, 1), xyz(0, 0, 0));
    for (uint32_t k = 0; k < 100000; k++)
        mesh_add_face(mesh, k % 2 * 3, k % 2 * 3 + 1, k % 2 * 3 + 2);
    expect_refusal(try_intersect(open_backend(BK_BACKEND_CPU), mesh), &error,
                   "pairs of triangles intersect, the limit");
}

/// Each of `count` slivers crosses each of as many others, at the start or on its way.
static test_mesh *lattice(uint32_t count, double height) {
    test_mesh *mesh = mesh_create(6 * (size_t)count);
    for (uint32_t k = 0; k < count; k++) {
        const double at = (k + 0.5) / count;
        mesh_add_triangle(mesh, xyz(at, -1, 0), xyz(at, 2, 0), xyz(at, 2, 0.1), xyz(0, 0, 0));
        mesh_add_triangle(mesh, xyz(-1, at, height), xyz(2, at, height), xyz(2, at, height + 0.1),
                          xyz(0, 0, -1));
    }
    return mesh;
}

Test(crowds, too_many_contacts_or_tangles_are_refused_without_a_collapse) {
    if (UNDER_SANITIZER) cr_skip_test("too slow under a sanitizer");
    bk_context *context = open_backend(BK_BACKEND_CPU);
    const test_mesh *falling = lattice(1200, 0.5), *tangled = lattice(1100, 0.01);
    expect_refusal(try_resolve(open_scene(context, falling), falling, 0, &error).status, &error,
                   "over 4463104 pairs are in contact");
    const bk_output out = bk_doubles_out(tangled->end, tangled->vertex_count, 0);
    expect_refusal(bk_untangle(open_scene(context, tangled), mesh_view(tangled, tangled->start),
                               NULL, out, NULL, &error),
                   &error, "over 1110176 pairs are to be untangled");
}

// Their count also passes 2^31.
Test(crowds, boxes_that_all_overlap_are_refused_before_any_pair_is_solved) {
    if (UNDER_SANITIZER) cr_skip_test("too slow under a sanitizer");
    expect_refusal(try_intersect(open_backend(BK_BACKEND_CPU), copies_of_a_triangle(75000)), &error,
                   "over 2685083648 pairs have boxes that overlap");
}

Test(crowds, rays_whose_launch_gives_up_get_their_answers) {
    if (UNDER_SANITIZER) cr_skip_test("too slow under a sanitizer");
    enum { RAYS = 2000 };
    const test_mesh *mesh = copies_of_a_triangle(16000);
    vector origins[RAYS], down[RAYS];
    for (int k = 0; k < RAYS; k++) {
        origins[k] = xyz(k < RAYS - 1 ? 0.75 : 0.25, 0.5, k + 1);
        down[k] = xyz(0, 0, -1);
    }
    // Only the last ray hits, and its launch has given up by then.
    double distances[RAYS];
    uint32_t faces[RAYS];
    const bk_ray_options options = {.size = sizeof options, .faces = faces};
    bk_scene *scene = open_scene(
        open_context((bk_context_options){.backend = BK_BACKEND_CPU, .threads = 1}), mesh);
    cr_assert_eq(bk_cast_rays(scene, mesh_view(mesh, mesh->start), bk_doubles(origins, RAYS, 0),
                              bk_doubles(down, RAYS, 0), &options, distances, &error),
                 BK_OK);
    cr_expect(distances[0] == INFINITY && distances[RAYS - 1] == RAYS && faces[RAYS - 1] == 0);
}
