// What a context under BK_BACKEND_AUTO keeps when it leaves its device.
#include "rig.h"
#include "tests/support/steps.h"

#include <string.h>

LIBRARY_SUITE(fallback);

enum { MOST_CALLS = 64 };

static void lose_device(void) {
    mock_gpu.losing = mock_gpu.waits + 1;
}

static void expect_first_result(session *s, const library_call *call) {
    uint64_t wanted[2];
    const long handles = mock_gpu.handles, losing = mock_gpu.losing;
    mock_gpu.handles = 0;
    rig_reference(call, wanted);
    mock_gpu.handles = handles;
    mock_gpu.losing = losing;
    cr_assert_eq(session_run(s, call), BK_OK, "%s: %s", call->name, s->error.message);
    cr_expect_eq(s->digest, wanted[0], "%s differs", call->name);
}

Test(fallback, idle_scenes_and_fields_follow_with_their_state) {
    rig r;
    rig_open(&r, BK_BACKEND_AUTO, library_calls);
    session idle[MOST_CALLS];
    size_t count = 0;
    for (; library_calls[count].name; count++) {
        cr_assert_lt(count, MOST_CALLS);
        idle[count] = (session){.context = r.session.context};
        cr_assert_eq(session_prepare(&idle[count], &library_calls[count]), BK_OK);
    }
    lose_device();
    expect_first_result(&r.session, library_calls);
    const bk_device_info *device = bk_context_device(r.session.context);
    cr_expect_eq(device->backend, BK_BACKEND_CPU);
    expect_contains(device->reason, "Mock GPU failed");
    const long calls = mock_gpu.calls;
    for (size_t k = 0; k < count; k++) {
        expect_first_result(&idle[k], &library_calls[k]);
        session_clear(&idle[k]);
    }
    cr_expect_eq(mock_gpu.calls, calls, "the lost device is still in use");
    cr_expect_eq(r.warnings, 1);
    rig_close(&r);
}

Test(fallback, another_scenes_result_stays_valid) {
    const library_call *detect = library_call_named("bk_detect");
    rig r;
    rig_open(&r, BK_BACKEND_AUTO, detect);
    session other = {.context = r.session.context};
    cr_assert(session_prepare(&other, detect) == BK_OK && session_run(&other, detect) == BK_OK);
    const double *normals = bk_result_normals(bk_scene_result(other.scene));
    const size_t rows = bk_result_count(bk_scene_result(other.scene), BK_COUNT_PAIRS);
    const double *before = test_copy(normals, rows, sizeof(double[3]));
    lose_device();
    expect_first_result(&r.session, detect);
    cr_assert_gt(rows, 0);
    cr_expect_arr_eq(normals, before, rows * sizeof(double[3]));
    session_clear(&other);
    rig_close(&r);
}

Test(fallback, the_warm_start_of_these_tests_changes_the_result) {
    const library_call *warm = library_call_named("bk_resolve from a warm start");
    uint64_t from_warm[2], from_cold[2];
    rig_reference(warm, from_warm);
    rig_reference(&(library_call){.name = "a cold start", .run = warm->run}, from_cold);
    cr_expect_neq(from_warm[0], from_cold[0]);
}

Test(fallback, memory_may_run_out_during_the_move) {
    const library_call *call = library_call_named("bk_resolve from a warm start");
    uint64_t wanted[2];
    rig_reference(call, wanted);
    bk_status status = BK_ERROR_MEMORY;
    long k = 0;
    while (status == BK_ERROR_MEMORY) {
        rig r;
        rig_open(&r, BK_BACKEND_AUTO, call);
        lose_device();
        r.failing = r.allocations + ++k;
        status = session_run(&r.session, call);
        r.failing = 0;
        if (status == BK_ERROR_MEMORY) cr_assert_eq(session_run(&r.session, call), BK_OK);
        cr_assert_eq(r.session.digest, wanted[0], "allocation %ld", k);
        rig_close(&r);
    }
    cr_expect(status == BK_OK && k > 10);
}

Test(fallback, a_fan_keeps_its_hub) {
    enum { SPOKES = 2000 };
    test_mesh *mesh = mesh_create(SPOKES + 8);
    mesh_add_vertex(mesh, xyz(0, 0, 0.1), xyz(0, 0, -0.2));
    for (uint32_t k = 0; k <= SPOKES; k++) {
        mesh_add_vertex(mesh, xyz(1, (double)k / SPOKES, 0.3), xyz(0, 0, -0.2));
        if (k) mesh_add_face(mesh, 0, k, k + 1);
    }
    mesh_add_floor(mesh, 1, xyz(0, 0, 0));
    bk_context *context =
        with_small_jobs(open_context((bk_context_options){.flags = BK_CONTEXT_NO_CACHE}));
    bk_scene *scene = open_scene(context, mesh);
    const outcome before = detect_in(scene, mesh, 0);
    cr_assert(backend_of(context) == BK_BACKEND_OPENCL && before.pair_count > 0);
    lose_device();
    const outcome after = detect_in(scene, mesh, 0);
    cr_expect_eq(backend_of(context), BK_BACKEND_CPU);
    expect_same_bytes(&after, &before, "after the move");
}

Test(fallback, a_failed_self_test_gives_a_warning_and_the_cpu_path) {
    mock_gpu.miscounts = true;
    rig r = {0};
    cr_assert_eq(rig_try_context(&r, BK_BACKEND_AUTO), BK_OK);
    cr_expect(backend_of(r.session.context) == BK_BACKEND_CPU && r.warnings == 1);
    expect_contains(bk_context_device(r.session.context)->reason, "failed its self-test");
    expect_first_result(&r.session, library_calls);
    rig_close(&r);
}

Test(fallback, a_device_that_was_named_is_never_left) {
    session s = {.context =
                     open_context((bk_context_options){.device = 1, .flags = BK_CONTEXT_NO_CACHE})};
    lose_device();
    cr_expect_geq(session_run(&s, library_calls), BK_ERROR_MEMORY);
    cr_expect_eq(backend_of(s.context), BK_BACKEND_OPENCL);
}

// The machine's own driver, which claims to be a GPU and fails a read.

static bk_loader real;
static long reads_left;

static cl_int claim_gpu(cl_device_id id, cl_device_info key, size_t room, void *out, size_t *size) {
    const cl_int status = real.GetDeviceInfo(id, key, room, out, size);
    if (key == CL_DEVICE_TYPE) *(cl_device_type *)out = CL_DEVICE_TYPE_GPU;
    return status;
}

static cl_int read_or_fail(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset,
                           size_t size, void *to, cl_uint count, const cl_event *events,
                           cl_event *event) {
    if (--reads_left == 0) return CL_OUT_OF_RESOURCES;
    return real.EnqueueReadBuffer(queue, memory, blocks, offset, size, to, count, events, event);
}

static bool open_real_driver(bk_loader *cl, bk_error *error) {
    if (!real_loader_open(&real, error)) return false;
    *cl = real;
    cl->GetDeviceInfo = claim_gpu;
    cl->EnqueueReadBuffer = read_or_fail;
    return true;
}

Test(fallback, in_the_middle_of_a_step_on_opencl) {
    mock_gpu.open = open_real_driver;
    require_opencl();
    const library_call *call = library_call_named("bk_resolve from a warm start");
    rig r;
    rig_open(&r, BK_BACKEND_AUTO, call);
    reads_left = 12;
    expect_first_result(&r.session, call);
    cr_expect(backend_of(r.session.context) == BK_BACKEND_CPU && r.warnings == 1);
    rig_close(&r);
}
