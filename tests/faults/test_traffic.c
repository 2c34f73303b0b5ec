// Ceilings on what a detection asks of a GPU. Launches, waits and transfers cost the same whatever
// the kernels do, so the mock's counts are those of a real device.
#include "rig.h"
#include "tests/support/samples.h"
#include "tests/support/steps.h"

#include <string.h>

LIBRARY_SUITE(traffic);

enum { PAIRS_AND_TIMES = BK_COLUMN_VERTICES | BK_COLUMN_FACES | BK_COLUMN_TIMES };

/// A row of those three, and the key from which the host could compute the other columns.
enum { ROW_BYTES = sizeof(uint32_t[5]) + sizeof(double) + sizeof(uint64_t) };

/// Counters and other summaries.
enum { SMALL_BYTES = 16 << 10 };

static bk_context *open_gpu(uint32_t flags) {
    mock_gpu.memory = (size_t)8 << 30;
    return open_context(
        (bk_context_options){.backend = BK_BACKEND_OPENCL, .flags = BK_CONTEXT_NO_CACHE | flags});
}

static mock_traffic traffic_of(bk_scene *scene, const test_mesh *mesh, uint64_t columns) {
    const bk_detect_options options = {sizeof options, mesh->thickness, 0, columns};
    mock_gpu.traffic = (mock_traffic){0};
    cr_assert_eq(
        bk_detect(scene, mesh_view(mesh, mesh->start), mesh_view(mesh, mesh->end), &options, NULL),
        BK_OK);
    return mock_gpu.traffic;
}

/// The first steps create kernels and pin the two buffers between which the sort alternates.
static mock_traffic steady_traffic_of(bk_scene *scene, const test_mesh *mesh) {
    for (int step = 0; step < 2; step++) traffic_of(scene, mesh, PAIRS_AND_TIMES);
    return traffic_of(scene, mesh, PAIRS_AND_TIMES);
}

static size_t rows_of(const bk_scene *scene) {
    return bk_result_count(bk_scene_result(scene), BK_COUNT_PAIRS);
}

static void expect_lean_step(test_mesh *mesh, const char *name) {
    bk_scene *scene = open_scene(open_gpu(0), mesh);
    const mock_traffic steady = steady_traffic_of(scene, mesh);
    const size_t point = mesh->scalar == BK_FLOAT ? sizeof(float[3]) : sizeof(double[3]);
    cr_assert_gt(rows_of(scene) * ROW_BYTES, SMALL_BYTES, "%s", name);
    cr_expect_leq(steady.launches, 20, "%s takes %ld launches", name, steady.launches);
    cr_expect_leq(steady.stalls, 2, "%s takes %ld waits", name, steady.stalls);
    cr_expect_leq(steady.sent, 2 * mesh->vertex_count * point + SMALL_BYTES, "%s", name);
    cr_expect_leq(steady.fetched, rows_of(scene) * ROW_BYTES + SMALL_BYTES, "%s", name);
    cr_expect_leq(steady.unpinned, SMALL_BYTES, "%s", name);
    cr_expect_eq(steady.builds, 0, "%s", name);
}

Test(traffic, a_steady_detection_is_lean) {
    test_mesh *layers = sample_generated("layers", 100000), *pile = sample_generated("pile", 20000);
    expect_lean_step(layers, "layers in doubles");
    mesh_round_to_float(pile);
    expect_lean_step(pile, "a pile in floats");
    pile->thickness = 1e-3;
    expect_lean_step(pile, "a thick pile");
}

Test(traffic, a_column_costs_only_whoever_reads_it) {
    const test_mesh *mesh = sample_generated("pile", 20000);
    bk_scene *scene = open_scene(open_gpu(0), mesh);
    steady_traffic_of(scene, mesh);
    const size_t rows = rows_of(scene), keys = rows * sizeof(uint64_t);
    cr_expect_leq(traffic_of(scene, mesh, 0).fetched, keys + SMALL_BYTES);
    mock_gpu.traffic = (mock_traffic){0};
    for (int repeat = 0; repeat < 2; repeat++) {
        cr_expect_not_null(bk_result_normals(bk_scene_result(scene)));
        cr_expect(mock_gpu.traffic.launches == 1 && mock_gpu.traffic.stalls == 1);
        cr_expect_eq(mock_gpu.traffic.fetched, rows * sizeof(double[3]));
    }
}

Test(traffic, a_detection_builds_only_its_own_programs) {
    const test_mesh *mesh = sample_generated("pile", 400);
    bk_context *context = open_gpu(0);
    bk_scene *scene = open_scene(context, mesh);
    const long before = mock_gpu.traffic.builds;
    cr_expect_eq(before + traffic_of(scene, mesh, 0).builds, 3, "basics, trees and hits");
    cr_expect_str_eq(bk_context_device(context)->build_log, "built\nbuilt\nbuilt\n");
    mock_gpu.traffic.builds = 0;
    resolve_in(scene, mesh, 1);
    cr_expect_gt(mock_gpu.traffic.builds, 0);
}

Test(traffic, lists_that_overflow_grow_once) {
    random_stream random = random_open(14, 0);
    test_mesh *mesh = sample_stack(&random, 6, 12, 0.01);
    bk_scene *scene = open_scene(open_gpu(0), mesh);
    const mock_traffic gentle = steady_traffic_of(scene, mesh);
    mesh_shake(mesh, &random, 0.4);
    cr_expect_gt(traffic_of(scene, mesh, PAIRS_AND_TIMES).stalls, gentle.stalls + 1);
    const outcome grown = outcome_of(scene), wanted = detect(open_backend(BK_BACKEND_CPU), mesh);
    expect_same_bytes(&grown, &wanted, "after the lists have grown");
    cr_expect_leq(steady_traffic_of(scene, mesh).stalls, 2);
}

Test(traffic, memory_that_only_brings_speed_may_be_refused) {
    // Steep sheets have large boxes and few collisions, so only the lists need much memory.
    test_mesh *mesh = mesh_create(40 * 81 + 1);
    for (int k = 0; k < 40; k++)
        mesh_add_sheet(mesh, 8, 8, xyz(0, 0, 0.002 * k), xyz(1, 0, 1), xyz(0, 1, 1), xyz(0, 0, 0));
    mesh_add_vertex(mesh, xyz(0.3, 0.4, 2), xyz(0, 0, -3));
    const outcome wanted = detect(open_backend(BK_BACKEND_CPU), mesh);
    cr_assert_gt(wanted.pair_count, 0);
    mock_gpu.refuses_pinning = true;
    mock_gpu.largest_grant = 2 << 20;
    const outcome got = detect(open_gpu(0), mesh);
    cr_expect_gt(mock_gpu.refusals, 0);
    expect_same_bytes(&got, &wanted, "with short lists and pageable memory");
}

Test(traffic, kernel_times_account_for_every_launch) {
    const test_mesh *mesh = sample_generated("pile", 400);
    bk_context *context = open_gpu(BK_CONTEXT_TIME_KERNELS);
    bk_scene *scene = open_scene(context, mesh);
    const long launches = steady_traffic_of(scene, mesh).launches;
    uint64_t listed = 0, transfers = 0;
    const bk_kernel_time *kernel;
    for (size_t k = 0; (kernel = bk_context_kernel_time(context, k)); k++) {
        const bool is_transfer = strstr(kernel->name, "upload") || strstr(kernel->name, "download");
        *(is_transfer ? &transfers : &listed) += kernel->launches;
        // By the mock's clock, every command takes a millisecond.
        cr_expect_float_eq(kernel->seconds, 1e-3 * (double)kernel->launches, 1e-12);
    }
    cr_expect(listed == (uint64_t)launches && transfers > 0);
    cr_expect_null(bk_context_kernel_time(open_gpu(0), 0));
}

Test(traffic, a_haptic_tick_allocates_nothing_and_leaves_the_device_alone) {
    for (int is_on_device = 0; is_on_device < 2; is_on_device++) {
        rig r = {0};
        rig_open(&r, is_on_device ? BK_BACKEND_OPENCL : BK_BACKEND_CPU,
                 library_call_named("bk_rigid_distances"));
        bk_pose poses[3] = {{.position[2] = 5}};
        for (int tick = 0; tick < 50; tick++) {
            const long before = r.allocations;
            const bk_pose goal = {{tick * 0.01, 0, -tick * 0.1}, {tick * 0.01, 0, 0, 1}};
            mock_gpu.traffic = (mock_traffic){0};
            cr_assert_eq(bk_move_proxy(r.session.scene, poses, 3, 0, &goal, 0.01, NULL, NULL),
                         BK_OK);
            cr_assert(tick == 0 || r.allocations == before);
            cr_assert_eq(mock_gpu.traffic.launches + mock_gpu.traffic.stalls, 0);
        }
        cr_expect_gt(poses->position[2], -1, "the proxy was not held back");
        rig_close(&r);
    }
}
