// Columns that a device delivers only when an accessor asks, which has no way to report a failure.
#include "rig.h"
#include "tests/support/samples.h"
#include "tests/support/steps.h"

#include <pthread.h>

LIBRARY_SUITE(late_columns);

static bk_context *open_gpu(bk_backend backend) {
    return with_small_jobs(
        open_context((bk_context_options){.backend = backend, .flags = BK_CONTEXT_NO_CACHE}));
}

/// With a welded vertex and uneven thickness, which the host must apply as the device did.
static test_mesh *featured_mesh(void) {
    test_mesh *mesh = mesh_copy(sample_with_every_feature(3, BK_SOLVER_JACOBI));
    double *thickness = test_allocate(mesh->vertex_count, sizeof *thickness);
    thickness[3] = 2 * mesh->response.thickness;
    mesh->options.thickness = thickness;
    mesh->options.flags |= BK_SCENE_WELD;
    mesh->start[7] = mesh->start[6];
    return mesh;
}

/// The caller's arrays are overwritten afterwards, as a caller may.
static bk_scene *detect_unread(bk_context *context, const test_mesh *given) {
    test_mesh *mesh = mesh_copy(given);
    bk_scene *scene = open_scene(context, mesh);
    const bk_view start = mesh_view(mesh, mesh->start), end = mesh_view(mesh, mesh->end);
    const bk_detect_options options = {.size = sizeof options, .thickness = mesh->thickness};
    cr_assert_eq(bk_detect(scene, start, end, &options, NULL), BK_OK);
    cr_assert_gt(bk_result_count(bk_scene_result(scene), BK_COUNT_PAIRS), 0);
    mesh_transform(mesh, 3, xyz(1, 1, 1));
    return scene;
}

static void expect_columns(const bk_scene *scene, const outcome *wanted, const char *label) {
    const outcome got = outcome_of(scene);
    expect_same_bytes(&got, wanted, label);
}

Test(late_columns, survive_a_failure_of_any_call) {
    test_mesh *meshes[] = {featured_mesh(), sample_generated("pile", 300), featured_mesh()};
    mesh_round_to_float(meshes[1]);
    meshes[0]->thickness = meshes[2]->thickness = 0.05;
    for (size_t m = 0; m < 3; m++) {
        const outcome wanted = detect(open_backend(BK_BACKEND_CPU), meshes[m]);
        // Under a budget the host keeps the paths, and else the caller's points.
        bk_context *context = open_context((bk_context_options){.backend = BK_BACKEND_OPENCL,
                                                                .max_memory = m ? 0 : 64 << 20,
                                                                .flags = BK_CONTEXT_NO_CACHE});
        long k = 0;
        do {
            mock_gpu.failing = 0;
            bk_scene *scene = detect_unread(context, meshes[m]);
            mock_gpu.failing = mock_gpu.calls + ++k;
            expect_columns(scene, &wanted, "after a failed call");
            close_scene(scene);
        } while (mock_gpu.calls >= mock_gpu.failing);
        mock_gpu.failing = 0;
        cr_expect_gt(k, 10, "the columns were not late");
    }
}

Test(late_columns, survive_the_loss_of_the_device_in_another_scene) {
    const test_mesh *mesh = featured_mesh();
    const outcome wanted = detect(open_backend(BK_BACKEND_CPU), mesh);
    bk_context *context = open_gpu(BK_BACKEND_AUTO);
    const bk_scene *scene = detect_unread(context, mesh);
    const double *times = bk_result_times(bk_scene_result(scene));
    mock_gpu.losing = mock_gpu.waits + 1;
    detect_unread(context, mesh);
    cr_assert_eq(backend_of(context), BK_BACKEND_CPU);
    expect_columns(scene, &wanted, "on the CPU path");
    cr_expect_eq(bk_result_times(bk_scene_result(scene)), times);
}

/// Some calls are steps and replace the result. The others must leave its columns as they were.
Test(late_columns, outlast_the_calls_that_are_no_steps) {
    bk_context *contexts[] = {open_backend(BK_BACKEND_CPU), open_gpu(BK_BACKEND_OPENCL)};
    for (const library_call *call = library_calls; call->name; call++) {
        outcome after[2];
        for (int k = 0; k < 2; k++) {
            session s = {.context = contexts[k]};
            cr_assert_eq(session_prepare(&s, call), BK_OK);
            cr_assert_eq(session_run(&s, library_call_named("bk_detect")), BK_OK);
            // A call that needs the state of the one before it is refused alike on both.
            (void)session_run(&s, call);
            after[k] = outcome_of(s.scene);
            session_clear(&s);
        }
        expect_same_bytes(&after[1], &after[0], call->name);
    }
}

static void *read_points(void *result) {
    return (void *)bk_result_points(result);
}

Test(races, late_columns_may_be_read_side_by_side, .fini = release_all) {
    const test_mesh *mesh = featured_mesh();
    const outcome wanted = detect(open_backend(BK_BACKEND_CPU), mesh);
    const bk_scene *scene = detect_unread(open_gpu(BK_BACKEND_OPENCL), mesh);
    pthread_t threads[3];
    for (size_t k = 0; k < LENGTH(threads); k++)
        cr_assert_eq(pthread_create(threads + k, NULL, read_points, (void *)bk_scene_result(scene)),
                     0);
    expect_columns(scene, &wanted, "beside other readers");
    for (size_t k = 0; k < LENGTH(threads); k++) {
        void *points = NULL;
        cr_assert_eq(pthread_join(threads[k], &points), 0);
        cr_expect_arr_eq(points, wanted.points, wanted.pair_count * sizeof(double[3]));
    }
}

/// The CPU path would compute them on the context's threads, from within whose tasks they are read.
Test(late_columns, a_device_without_doubles_has_none) {
    mock_gpu.lacks_doubles = true;
    const bk_scene *scene = detect_unread(open_gpu(BK_BACKEND_OPENCL), featured_mesh());
    const long calls = mock_gpu.calls;
    outcome_of(scene);
    cr_expect_eq(mock_gpu.calls, calls);
}

Test(late_columns, unknown_columns_and_misplaced_flags_are_refused) {
    const test_mesh *mesh = featured_mesh();
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    const bk_view start = mesh_view(mesh, mesh->start), end = mesh_view(mesh, mesh->end);
    bk_error error = {0};
    bk_detect_options options = {.size = sizeof options, .columns = 64};
    cr_expect_eq(bk_detect(scene, start, end, &options, &error), BK_ERROR_INPUT);
    expect_contains(error.message, "options.columns has unknown bits");
    options = (bk_detect_options){.size = sizeof options, .flags = BK_DETECT_ON_DEVICE};
    cr_expect_eq(bk_detect(scene, start, end, &options, &error), BK_ERROR_INPUT);
    expect_contains(error.message, "is for bk_cl_detect");
}
