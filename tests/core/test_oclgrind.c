// PoCL runs a work-group's items in turn and so hides races. Oclgrind reports them.
#include "host/context/context.h"
#include "tests/faults/calls.h"
#include "tests/support/samples.h"
#include "tests/support/steps.h"

#include <buckram/repair.h>
#include <stdlib.h>
#include <unistd.h>

SCRATCH_LIBRARY_SUITE(oclgrind);

enum { MOST_HELD = 1024 };

// Oclgrind 21.10 gives a new buffer the number of a released one, and with it the old one's record
// of what is initialised, in the old size. So these tests use up the free numbers, and free no
// more.
static struct {
    bk_loader *cl;
    __typeof__(clReleaseMemObject) *release;
    cl_mem buffers[MOST_HELD];
    size_t count;
} held;

static cl_int hold_buffer(cl_mem buffer) {
    cr_assert_lt(held.count, MOST_HELD);
    held.buffers[held.count++] = buffer;
    return CL_SUCCESS;
}

static void start_holding_buffers(bk_context *device) {
    held.cl = &device->devices->cl;
    held.release = held.cl->ReleaseMemObject;
    held.cl->ReleaseMemObject = hold_buffer;
    for (int k = 0; k < 32; k++)
        hold_buffer(
            held.cl->CreateBuffer(device->opencl.context, CL_MEM_READ_WRITE, 4, NULL, NULL));
}

static bk_context *open_oclgrind(uint32_t work_group_size, uint32_t flags) {
    cr_assert_eq(access(BK_OCLGRIND_ICD, R_OK), 0, "Oclgrind is not installed");
    write_text("oclgrind.icd", BK_OCLGRIND_ICD "\n");
    cr_assert(setenv("OCLGRIND_UNINITIALIZED", "1", 1) == 0);
    cr_assert(setenv("OCLGRIND_DATA_RACES", "1", 1) == 0);
    cr_assert(setenv("OCLGRIND_LOG", "reports.log", 1) == 0);
    use_drivers_of_scratch();

    bk_context *device = NULL;
    bk_error error = {0};
    // Oclgrind cannot interpret an intrinsic that LLVM's inliner leaves behind.
    const bk_context_options options = {.backend = BK_BACKEND_OPENCL,
                                        .kernel_flags = "-cl-opt-disable",
                                        .work_group_size = work_group_size,
                                        .flags = flags};
    const bk_status status = try_context(options, &device, &error);
    cr_assert_eq(status, BK_OK, "%s", error.message);
    expect_contains(bk_context_device(device)->platform, "Oclgrind");
    start_holding_buffers(device);
    return device;
}

static void expect_no_reports(void) {
    held.cl->ReleaseMemObject = held.release;
    while (held.count) held.release(held.buffers[--held.count]);
    const char *reports = read_text("reports.log");
    cr_expect(reports[0] == '\0', "Oclgrind reports:%.3000s", reports);
}

static void expect_clean_step(bk_context *device) {
    bk_context *cpu = open_backend(BK_BACKEND_CPU);
    random_stream random = random_open(22, 0);
    test_mesh *mesh = sample_stack(&random, 2, 2, 0.35);
    mesh->thickness = 0.02;
    const outcome found = detect(device, mesh), wanted = detect(cpu, mesh);
    cr_expect_gt(found.pair_count, 0);
    expect_same_bytes(&found, &wanted, "a detection");
    const outcome resolved = resolve(device, mesh, 1), wanted_resolved = resolve(cpu, mesh, 1);
    cr_expect_gt(resolved.counts[BK_COUNT_RIGID_VERTICES], 0);
    expect_same_bytes(&resolved, &wanted_resolved, "a resolution");
    expect_no_reports();
}

Test(oclgrind, finds_no_fault_in_work_groups_of_1) {
    expect_clean_step(open_oclgrind(1, 0));
}

Test(oclgrind, finds_no_fault_in_work_groups_of_64) {
    expect_clean_step(open_oclgrind(64, 0));
}

Test(oclgrind, finds_no_fault_in_work_groups_of_256) {
    expect_clean_step(open_oclgrind(256, 0));
}

Test(oclgrind, finds_no_fault_without_doubles) {
    expect_clean_step(open_oclgrind(8, BK_CONTEXT_NO_FP64));
}

Test(oclgrind, finds_no_fault_in_any_feature) {
    bk_context *device = open_oclgrind(8, 0), *cpu = open_backend(BK_BACKEND_CPU);
    // The second step starts warm, and takes the other solver. Release would free all of so small
    // a mesh; its search for crossings runs anyway.
    test_mesh *featured = sample_with_every_feature(1, BK_SOLVER_JACOBI);
    featured->response.flags &= ~(uint32_t)BK_RESOLVE_RELEASE;
    // It would be one tangle, which has no thickness, so the upper sheet starts clear of the lower.
    for (uint32_t v = 4; v < 8; v++) featured->start[v].z = fmax(featured->start[v].z, 0.02);
    bk_scene *scene = open_scene(device, featured), *cpu_scene = open_scene(cpu, featured);
    for (int step = 0; step < 2; step++) {
        const outcome got = resolve_in(scene, featured, 1),
                      expected = resolve_in(cpu_scene, featured, 1);
        cr_expect_gt(got.pair_count, 0);
        expect_same_bytes(&got, &expected, "a resolution with every feature");
        featured->response.solver = BK_SOLVER_CONJUGATE_GRADIENTS;
    }
    expect_no_reports();
}

Test(oclgrind, finds_no_fault_in_legs_pinches_and_heavy_loads) {
    // Over a floor, one point slides past a slope, one lies under a press, and one under a heavy
    // plate.
    const vector still = {0, 0, 0}, down = {0, 0, -0.3};
    test_mesh *mesh = mesh_create(16);
    mesh_add_vertex(mesh, xyz(-3, 0, 1), xyz(2, 0, 0));
    mesh_add_vertex(mesh, xyz(0.2, 0.2, 0.1), still);
    mesh_add_vertex(mesh, xyz(2.2, 0.2, 0.1), still);
    mesh_add_triangle(mesh, xyz(2, 0, 0.2), xyz(3, 0, 0.2), xyz(2, 1, 0.2), down);
    mesh_prescribe(mesh,
                   mesh_add_triangle(mesh, xyz(0, 0, 0.2), xyz(1, 0, 0.2), xyz(0, 1, 0.2), down));
    mesh_prescribe(mesh, mesh_add_triangle(mesh, xyz(-2.2, -1, 0.8), xyz(-2.2, 1, 0.8),
                                           xyz(-1.9, 0, 1.1), still));
    mesh_add_floor(mesh, 1, still);
    const double masses[16] = {1, 1, 1, 1e6, 1e6, 1e6};
    mesh->options.masses = masses;
    mesh->response.thickness = 0.01;
    const outcome got = resolve(open_oclgrind(8, 0), mesh, 0),
                  expected = resolve(open_backend(BK_BACKEND_CPU), mesh, 0);
    cr_expect(got.status == BK_PINCHED && got.counts[BK_COUNT_LEGS] > 1);
    expect_same_bytes(&got, &expected, "a resolution in legs");
    expect_no_reports();
}

Test(oclgrind, finds_no_fault_in_the_modules) {
    // Two triangles cross, and two overlap in a tilted plane, which takes the long integers.
    test_mesh *mesh = mesh_create(9);
    const vector still = {0, 0, 0};
    mesh_add_triangle(mesh, xyz(3, 0, 0), xyz(0, 3, 0), xyz(0, 0, 3), still);
    mesh_add_triangle(mesh, xyz(1, 1, 1), xyz(4, -1, 0), xyz(4, 0, -1), still);
    mesh_add_triangle(mesh, xyz(0, 0, 2), xyz(1, 1, 3), xyz(1, 2, 4), still);
    bk_context *device = open_oclgrind(8, 0);
    bk_scene *scene = open_scene(device, mesh);
    const bk_intersect_options options = {sizeof options, BK_INTERSECT_CURVES};
    bk_tangles *found = NULL;
    cr_assert_eq(bk_intersect(scene, mesh_view(mesh, mesh->start), &options, &found, NULL), BK_OK);
    cr_expect_eq(bk_tangles_count(found, BK_TANGLE_PAIRS), 2);
    bk_tangles_destroy(found);

    // Rays prepare the second. Baking a field would take longer than all of these together.
    static const char *const names[] = {"bk_closest_points",   "bk_proximity",
                                        "bk_object_distances", "bk_detect_rigid",
                                        "bk_convex_distances", "bk_convex_set_create"};
    bk_context *cpu = open_backend(BK_BACKEND_CPU);
    for (size_t k = 0; k < LENGTH(names); k++) {
        const library_call *call = library_call_named(names[k]);
        cr_expect_eq(digest_of_call(device, call), digest_of_call(cpu, call), "%s", call->name);
    }
    expect_no_reports();
}
