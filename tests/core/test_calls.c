// The ways in which a caller may lay out arrays and options, watch a step, and stop it.
#include "tests/support/samples.h"
#include "tests/support/steps.h"

#include <string.h>

LIBRARY_SUITE(calls);

enum { FILLER = 0xA5 };

static test_mesh *colliding_sheets(void) {
    random_stream random = random_open(21, 0);
    return sample_stack(&random, 2, 3, 0.25);
}

/// The view's points at an odd address and stride, with nothing after the last.
static bk_output scattered(bk_view packed, size_t padding) {
    const size_t size = packed.scalar == BK_FLOAT ? sizeof(float[3]) : sizeof(double[3]);
    const size_t stride = size + padding, length = packed.count * stride - padding;
    char *bytes = memset((char *)test_allocate(length + 1, 1) + 1, FILLER, length);
    for (size_t v = 0; v < packed.count; v++)
        memcpy(bytes + v * stride, (const char *)packed.data + v * size, size);
    return (bk_output){bytes, packed.count, stride, packed.scalar};
}

static bk_view as_view(bk_output output) {
    return (bk_view){output.data, output.count, output.stride, output.scalar};
}

BACKEND_TEST(calls, views_may_be_strided_unaligned_and_resolved_in_place) {
    for (int variant = 0; variant < 4; variant++) {
        test_mesh *mesh = colliding_sheets();
        if (variant % 2) mesh_round_to_float(mesh);
        const outcome wanted = detect(context, mesh), resolved = resolve(context, mesh, 2);
        cr_assert_gt(resolved.counts[BK_COUNT_MOVED], 0);

        const bk_view start = as_view(scattered(mesh_view(mesh, mesh->start), 3));
        const bk_output end = scattered(mesh_view(mesh, mesh->end), 7);
        const bk_output output = variant / 2 ? end : scattered(mesh_view(mesh, mesh->start), 7);
        bk_scene *scene = NULL;
        cr_assert_eq(bk_scene_create(context, start,
                                     bk_indices(mesh->triangles, mesh->triangle_count), NULL,
                                     &scene, NULL),
                     BK_OK);
        cr_expect_eq(bk_detect(scene, start, as_view(end), NULL, NULL), BK_OK);
        const outcome found = outcome_of(scene);
        expect_same_bytes(&found, &wanted, "scattered points");

        const bk_resolve_options options = {.size = sizeof options, .rounds = 2};
        cr_expect_eq(bk_resolve(scene, start, as_view(end), &options, output, NULL), BK_OK);
        cr_expect_arr_eq(output.data, scattered(mesh_view(mesh, resolved.positions), 7).data,
                         output.count * output.stride - 7);
        cr_expect_eq(outcome_of(scene).counts[BK_COUNT_MOVED], resolved.counts[BK_COUNT_MOVED]);
        bk_scene_destroy(scene);
    }
}

BACKEND_TEST(calls, floats_and_doubles_may_be_mixed) {
    test_mesh *floats = colliding_sheets();
    mesh_round_to_float(floats);
    test_mesh *doubles = mesh_copy(floats);
    doubles->scalar = BK_DOUBLE;
    const outcome wanted = resolve(context, doubles, 2);
    vector *positions = test_allocate(floats->vertex_count, sizeof *positions);
    const bk_resolve_options options = {.size = sizeof options, .rounds = 2};
    cr_assert_eq(bk_resolve(open_scene(context, floats), mesh_view(floats, floats->start),
                            mesh_view(doubles, doubles->end), &options,
                            bk_doubles_out(positions, floats->vertex_count, 0), NULL),
                 BK_OK);
    cr_expect_arr_eq(positions, wanted.positions, floats->vertex_count * sizeof *positions);
}

BACKEND_TEST(calls, meshes_may_be_empty_or_have_no_pair) {
    const bk_view none = bk_doubles(NULL, 0, 0);
    bk_scene *scene = NULL;
    cr_assert_eq(bk_scene_create(context, none, bk_indices(NULL, 0), NULL, &scene, NULL), BK_OK);
    cr_expect_eq(bk_detect(scene, none, none, NULL, NULL), BK_OK);
    cr_expect_eq(bk_result_safe_times(bk_scene_result(scene), NULL, 0, NULL), BK_OK);
    cr_expect_eq(bk_resolve(scene, none, none, NULL, bk_doubles_out(NULL, 0, 0), NULL), BK_OK);
    cr_expect_eq(bk_ccd(context, BK_EDGE_EDGE, none, none, NULL, NULL, NULL), BK_OK);
    bk_scene_destroy(scene);

    enum { MESHES = 4 };
    test_mesh *meshes[MESHES] = {mesh_create(0), mesh_create(1), mesh_create(3),
                                 colliding_sheets()};
    mesh_add_vertex(meshes[1], xyz(1, 2, 3), xyz(1, 0, 0));
    mesh_add_triangle(meshes[2], xyz(0, 0, 0), xyz(1, 0, 0), xyz(0, 1, 0), xyz(0, 0, 1));
    mesh_prescribe(meshes[3], (vertex_range){0, (uint32_t)meshes[3]->vertex_count});
    for (size_t k = 0; k < MESHES; k++) {
        meshes[k]->thickness = 0.1;
        scene = open_scene(context, meshes[k]);
        for (uint64_t flags = 0; flags <= BK_DETECT_EARLIEST; flags++) {
            const outcome found = detect_in(scene, meshes[k], flags);
            cr_expect(found.pair_count == 0 && found.earliest == INFINITY, "mesh %zu", k);
        }
        const outcome resolved = resolve_in(scene, meshes[k], 0);
        expect_unchanged(meshes[k], &resolved);
    }
}

typedef struct watcher {
    size_t calls, cancel_at;
    uint32_t stages, last_round;
} watcher;

static int watch(void *user, bk_stage stage, uint32_t round) {
    watcher *seen = user;
    seen->stages |= 1U << stage;
    seen->last_round = round;
    return ++seen->calls == seen->cancel_at;
}

BACKEND_TEST(calls, a_step_may_be_cancelled_at_any_report) {
    const test_mesh *mesh = colliding_sheets();
    const outcome wanted = resolve(context, mesh, 1);
    watcher seen = {0};
    bk_context *watched = open_context((bk_context_options){
        .backend = backend_of(context), .threads = 2, .progress = watch, .user = &seen});
    resolve(watched, mesh, 1);
    cr_expect_eq(seen.last_round, wanted.counts[BK_COUNT_ROUNDS]);
    for (int stage = BK_STAGE_REFIT; stage <= BK_STAGE_RESPONSE; stage++)
        cr_expect(seen.stages >> stage & 1, "stage %d was never reported", stage);

    const size_t reports = seen.calls;
    const vector *untouched = test_allocate(mesh->vertex_count, sizeof *untouched);
    for (size_t report = 1; report <= reports; report++) {
        bk_scene *scene = open_scene(watched, mesh);
        seen = (watcher){.cancel_at = report};
        bk_error error = {0};
        const outcome cancelled = try_resolve(scene, mesh, 1, &error);
        cr_assert_eq(cancelled.status, BK_ERROR_CANCELLED, "report %zu", report);
        expect_contains(error.message, "cancelled");
        cr_expect_eq(seen.calls, report);
        cr_expect(cancelled.counts[BK_COUNT_ROUNDS] == 0 && cancelled.earliest == INFINITY);
        cr_expect_arr_eq(cancelled.positions, untouched, mesh->vertex_count * sizeof *untouched);
        const outcome resolved = resolve_in(scene, mesh, 1);
        expect_same_bytes(&resolved, &wanted, "after a cancelled step");
        close_scene(scene);
    }
}

BACKEND_TEST(calls, a_cancelled_detection_leaves_no_pairs) {
    const test_mesh *mesh = colliding_sheets();
    watcher seen = {0};
    bk_scene *scene = open_scene(
        open_context((bk_context_options){
            .backend = backend_of(context), .threads = 2, .progress = watch, .user = &seen}),
        mesh);
    const outcome wanted = detect_in(scene, mesh, 0);
    seen = (watcher){.cancel_at = 3};
    cr_expect_eq(
        bk_detect(scene, mesh_view(mesh, mesh->start), mesh_view(mesh, mesh->end), NULL, NULL),
        BK_ERROR_CANCELLED);
    cr_expect_eq(outcome_of(scene).pair_count, 0);
    const outcome found = detect_in(scene, mesh, 0);
    expect_same_bytes(&found, &wanted, "after a cancelled detection");
}

Test(calls, older_options_end_early) {
    // What lies beyond each size would be refused, if it were read.
    const bk_context_options old_context = {
        .size = offsetof(bk_context_options, flags), .backend = BK_BACKEND_CPU, .flags = ~0U};
    const bk_scene_options old_scene = {.size = offsetof(bk_scene_options, flags), .flags = ~0U};
    const bk_detect_options old_detect = {
        .size = offsetof(bk_detect_options, flags), .thickness = 0.01, .flags = ~0U};
    const bk_resolve_options old_resolve = {.size = sizeof(size_t), .rounds = 1};
    test_mesh *mesh = colliding_sheets();
    mesh->thickness = old_detect.thickness;
    const bk_view start = mesh_view(mesh, mesh->start), end = mesh_view(mesh, mesh->end);
    bk_context *context = NULL;
    bk_scene *scene = NULL;
    cr_assert_eq(bk_context_create(&old_context, &context, NULL), BK_OK);
    cr_assert_eq(bk_scene_create(context, start, bk_indices(mesh->triangles, mesh->triangle_count),
                                 &old_scene, &scene, NULL),
                 BK_OK);
    cr_assert_eq(bk_detect(scene, start, end, &old_detect, NULL), BK_OK);
    const outcome found = outcome_of(scene), wanted = detect(context, mesh);
    expect_same_bytes(&found, &wanted, "older options");

    vector *positions = test_allocate(start.count, sizeof *positions);
    cr_assert_eq(bk_resolve(scene, start, end, &old_resolve,
                            bk_doubles_out(positions, start.count, 0), NULL),
                 BK_OK);
    cr_expect_arr_eq(positions, resolve(context, mesh, 0).positions, start.count * sizeof(vector));
    bk_scene_destroy(scene);
    bk_context_destroy(context);
}

/// Options as a later version would declare them, with a last field set to `value`.
static void *grown(const void *options, size_t size, uint64_t value) {
    const size_t new_size = size + sizeof value;
    char *bytes = memcpy(test_allocate(new_size, 1), options, size);
    memcpy(bytes, &new_size, sizeof new_size);
    memcpy(bytes + size, &value, sizeof value);
    return bytes;
}

#define GROWN(type, value) grown(&(type){0}, sizeof(type), value)

static void expect_verdict(bk_status status, bk_error *error, uint64_t value) {
    if (value) expect_refusal(status, error, "does not have");
    else cr_expect_eq(status, BK_OK, "%s", error->message);
    *error = (bk_error){0};
}

Test(calls, newer_options_serve_unless_they_set_a_new_field) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    const test_mesh *mesh = colliding_sheets();
    bk_scene *scene = open_scene(context, mesh);
    const bk_view x = mesh_view(mesh, mesh->start);
    const bk_output output = bk_doubles_out(test_allocate(x.count, sizeof(vector)), x.count, 0);
    const bk_context_options on_cpu = {.backend = BK_BACKEND_CPU, .threads = 1};
    for (uint64_t value = 0; value <= 1; value++) {
        bk_error e = {0};
        bk_context *new_context = NULL;
        bk_scene *new_scene = NULL;
        expect_verdict(bk_context_create(grown(&on_cpu, sizeof on_cpu, value), &new_context, &e),
                       &e, value);
        expect_verdict(bk_scene_create(context, x, bk_indices(NULL, 0),
                                       GROWN(bk_scene_options, value), &new_scene, &e),
                       &e, value);
        expect_verdict(bk_detect(scene, x, x, GROWN(bk_detect_options, value), &e), &e, value);
        expect_verdict(bk_resolve(scene, x, x, GROWN(bk_resolve_options, value), output, &e), &e,
                       value);
        expect_verdict(
            bk_ccd(context, BK_EDGE_EDGE, x, x, GROWN(bk_ccd_options, value), output.data, &e), &e,
            value);
        bk_scene_destroy(new_scene);
        bk_context_destroy(new_context);
    }
}
