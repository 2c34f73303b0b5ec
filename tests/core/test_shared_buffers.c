// Steps on the caller's own OpenCL queue and buffers.
#define CL_TARGET_OPENCL_VERSION 120
#include "tests/support/samples.h"
#include "tests/support/steps.h"

#include <buckram/opencl.h>
#include <math.h>
#include <string.h>

/// Start, end and velocity lie interleaved behind a header, with a word between vertices.
enum { HEADER = 8, MARK = 0x5a, START = 0, END, VELOCITY, FIELDS };

static struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffer;
    bk_context *library;
    bk_scene *scene;
    unsigned char *bytes;
    size_t size, count, point;
} own;

static void release_own(void) {
    close_scene(own.scene);
    bk_context_destroy(own.library);
    if (own.buffer) clReleaseMemObject(own.buffer);
    if (own.queue) clReleaseCommandQueue(own.queue);
    if (own.context) clReleaseContext(own.context);
    release_all();
}

TestSuite(shared_buffers, .fini = release_own);

static bk_cl_view field(size_t which) {
    return (bk_cl_view){own.buffer, HEADER + which * own.point, own.count, FIELDS * own.point + 4,
                        own.point == 3 * sizeof(float) ? BK_FLOAT : BK_DOUBLE};
}

static void put_points(unsigned char *bytes, size_t which, const vector *points) {
    const bk_cl_view view = field(which);
    for (size_t v = 0; v < own.count; v++) {
        const float narrow[3] = {(float)points[v].x, (float)points[v].y, (float)points[v].z};
        memcpy(bytes + view.offset + v * view.stride,
               view.scalar == BK_FLOAT ? (const void *)narrow : &points[v], own.point);
    }
}

/// The write is left in the queue, which the step must follow.
static void send(const test_mesh *mesh) {
    cr_assert_eq(clFinish(own.queue), CL_SUCCESS); // An earlier write may still read the bytes.
    put_points(own.bytes, START, mesh->start);
    put_points(own.bytes, END, mesh->end);
    cr_assert_eq(clEnqueueWriteBuffer(own.queue, own.buffer, CL_FALSE, 0, own.size, own.bytes, 0,
                                      NULL, NULL),
                 CL_SUCCESS);
}

static void open_own(const test_mesh *mesh, uint32_t flags) {
    require_opencl();
    open_context((bk_context_options){.backend = BK_BACKEND_OPENCL, .flags = flags});
    cl_platform_id platform;
    cr_assert_eq(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    cr_assert_eq(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &own.device, NULL), CL_SUCCESS);
    own.context = clCreateContext(NULL, 1, &own.device, NULL, NULL, NULL);
    own.queue = clCreateCommandQueue(own.context, own.device, 0, NULL);
    own.count = mesh->vertex_count;
    own.point = mesh->scalar == BK_FLOAT ? 3 * sizeof(float) : sizeof(vector);
    own.size = HEADER + own.count * field(START).stride;
    own.bytes = memset(test_allocate(own.size, 1), MARK, own.size);
    own.buffer = clCreateBuffer(own.context, CL_MEM_READ_WRITE, own.size, NULL, NULL);
    const bk_context_options options = {.size = sizeof options, .flags = flags};
    bk_error error = {0};
    cr_assert_eq(bk_cl_context_create(own.queue, &options, &own.library, &error), BK_OK, "%s",
                 error.message);
    own.scene = open_scene(own.library, mesh);
    send(mesh);
}

static void expect_the_bytes_of_host_arrays(test_mesh *mesh, uint32_t flags) {
    open_own(mesh, flags);
    bk_context *cpu = open_backend(BK_BACKEND_CPU);
    const outcome pairs = detect(cpu, mesh), wanted = resolve(cpu, mesh, 0);
    cr_assert(pairs.pair_count && wanted.counts[BK_COUNT_MOVED] && wanted.velocities);
    const bk_detect_options detection = {.size = sizeof detection, .thickness = mesh->thickness};
    cr_assert_eq(bk_cl_detect(own.scene, field(START), field(END), &detection, NULL), BK_OK);
    const outcome found = outcome_of(own.scene);
    expect_same_bytes(&found, &pairs, "a detection on buffers");

    bk_resolve_options options = mesh->response;
    options.size = sizeof options;
    const bk_cl_view velocities = field(VELOCITY);
    cr_assert_eq(
        bk_cl_resolve(own.scene, field(START), field(END), &options, field(END), &velocities, NULL),
        wanted.status);
    cr_expect_eq(bk_result_count(bk_scene_result(own.scene), BK_COUNT_MOVED),
                 wanted.counts[BK_COUNT_MOVED]);
    unsigned char *got = test_allocate(own.size, 1);
    clEnqueueReadBuffer(own.queue, own.buffer, CL_TRUE, 0, own.size, got, 0, NULL, NULL);
    put_points(own.bytes, END, wanted.positions);
    put_points(own.bytes, VELOCITY, wanted.velocities);
    cr_expect_arr_eq(got, own.bytes, own.size);
}

/// With a welded seam, uneven thickness, and coordinates that are denormal as floats.
static test_mesh *featured_mesh(void) {
    test_mesh *sample = sample_with_every_feature(4, BK_SOLVER_JACOBI);
    test_mesh *mesh = mesh_copy(sample);
    double *thickness = test_allocate(mesh->vertex_count, sizeof *thickness);
    thickness[3] = 2 * mesh->response.thickness;
    mesh->options.thickness = thickness;
    mesh->options.flags |= BK_SCENE_WELD;
    mesh->start[7] = mesh->start[6];
    mesh->start[0].x = mesh->end[mesh->vertex_count - 1].z = -0x3p-148;
    return mesh;
}

Test(shared_buffers, doubles_give_the_bytes_of_host_arrays) {
    expect_the_bytes_of_host_arrays(featured_mesh(), 0);
}

Test(shared_buffers, floats_give_the_bytes_of_host_arrays) {
    test_mesh *mesh = featured_mesh();
    mesh_round_to_float(mesh);
    expect_the_bytes_of_host_arrays(mesh, 0);
}

Test(shared_buffers, a_device_without_doubles_gives_them_too) {
    expect_the_bytes_of_host_arrays(featured_mesh(), BK_CONTEXT_NO_FP64);
}

static const struct {
    bk_column column;
    size_t row_size;
} columns[] = {{BK_COLUMN_POINTS, sizeof(double[3])},  {BK_COLUMN_VERTICES, sizeof(uint32_t[4])},
               {BK_COLUMN_FACES, sizeof(uint32_t)},    {BK_COLUMN_TIMES, sizeof(double)},
               {BK_COLUMN_NORMALS, sizeof(double[3])}, {BK_COLUMN_WEIGHTS, sizeof(double[4])}};

static void expect_columns_in_buffers(const outcome *wanted) {
    const void *const arrays[] = {wanted->points, wanted->vertices, wanted->faces,
                                  wanted->times,  wanted->normals,  wanted->weights};
    for (size_t k = 0; k < LENGTH(columns); k++) {
        cl_mem buffer = NULL;
        cr_assert_eq(
            bk_cl_result_buffer(bk_scene_result(own.scene), columns[k].column, &buffer, NULL),
            BK_OK);
        const size_t size = wanted->pair_count * columns[k].row_size;
        void *got = test_allocate(size, 1);
        cr_assert_eq(clEnqueueReadBuffer(own.queue, buffer, CL_TRUE, 0, size, got, 0, NULL, NULL),
                     CL_SUCCESS);
        cr_expect_arr_eq(got, arrays[k], size, "column %d", columns[k].column);
    }
}

static void expect_results_in_buffers(uint32_t context_flags) {
    test_mesh *mesh = featured_mesh();
    open_own(mesh, context_flags);
    bk_scene *on_cpu = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    for (uint64_t flags = 0; flags <= (BK_DETECT_EARLIEST | BK_DETECT_ON_DEVICE); flags++) {
        const outcome wanted = detect_in(on_cpu, mesh, flags & BK_DETECT_EARLIEST);
        cr_assert_gt(wanted.pair_count, 0);
        for (uint64_t named = 0; named <= BK_COLUMN_TIMES; named += BK_COLUMN_TIMES) {
            const bk_detect_options options = {sizeof options, mesh->thickness, flags, named};
            cr_assert_eq(bk_cl_detect(own.scene, field(START), field(END), &options, NULL), BK_OK);
            expect_columns_in_buffers(&wanted);
            const outcome found = outcome_of(own.scene);
            expect_same_bytes(&found, &wanted, "the accessors");
            // Another step, so that no column is right because the last one left it so.
            cr_assert_eq(bk_cl_detect(own.scene, field(END), field(START), NULL, NULL), BK_OK);
        }
    }
}

Test(shared_buffers, results_can_stay_in_buffers) {
    expect_results_in_buffers(0);
}

Test(shared_buffers, results_can_stay_in_the_buffers_of_a_device_without_doubles) {
    expect_results_in_buffers(BK_CONTEXT_NO_FP64);
}

Test(shared_buffers, accessors_do_not_wait_for_the_callers_later_commands, .timeout = 120) {
    test_mesh *mesh = featured_mesh();
    open_own(mesh, 0);
    const outcome wanted = detect(open_backend(BK_BACKEND_CPU), mesh);
    const bk_detect_options options = {.size = sizeof options, .thickness = mesh->thickness};
    cr_assert_eq(bk_detect(own.scene, mesh_view(mesh, mesh->start), mesh_view(mesh, mesh->end),
                           &options, NULL),
                 BK_OK);
    cl_event gate = clCreateUserEvent(own.context, NULL);
    cr_assert_eq(clEnqueueMarkerWithWaitList(own.queue, 1, &gate, NULL), CL_SUCCESS);
    const outcome found = outcome_of(own.scene);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    expect_same_bytes(&found, &wanted, "behind a closed gate");
}

Test(shared_buffers, a_result_buffer_needs_one_column_and_the_callers_queue) {
    test_mesh *mesh = featured_mesh();
    open_own(mesh, 0);
    bk_error error = {0};
    cl_mem buffer = own.buffer;
    const bk_result *result = bk_scene_result(own.scene);
    cr_expect_eq(bk_cl_result_buffer(result, BK_COLUMN_TIMES, &buffer, NULL), BK_OK);
    cr_expect_null(buffer, "there are no rows before the first step");
    const int bad_columns[] = {0, BK_COLUMN_TIMES | BK_COLUMN_FACES, 2 * BK_COLUMN_POINTS};
    for (size_t k = 0; k < LENGTH(bad_columns); k++) {
        cr_expect_eq(bk_cl_result_buffer(result, (bk_column)bad_columns[k], &buffer, &error),
                     BK_ERROR_INPUT);
        expect_contains(error.message, "not one bk_column");
    }
    bk_scene *other = open_scene(open_backend(BK_BACKEND_OPENCL), mesh);
    cr_expect_eq(bk_cl_result_buffer(bk_scene_result(other), BK_COLUMN_TIMES, &buffer, &error),
                 BK_ERROR_INPUT);
    expect_contains(error.message, "bk_cl_context_create");
}

static void expect_refused(bk_scene *scene, bk_cl_view end, const char *cause) {
    bk_error error = {0};
    cr_expect_eq(bk_cl_resolve(scene, field(START), end, NULL, end, NULL, &error), BK_ERROR_INPUT);
    expect_contains(error.message, cause);
}

Test(shared_buffers, bad_buffers_are_refused_by_name) {
    test_mesh *mesh = featured_mesh();
    open_own(mesh, 0);
    bk_cl_view end = field(END);
    end.offset += 2;
    expect_refused(own.scene, end, "multiples of 4");
    end.offset += field(END).stride - 2;
    expect_refused(own.scene, end, "its buffer has");
    end = field(END);
    end.buffer = NULL;
    expect_refused(own.scene, end, "end.buffer is not an OpenCL buffer");
    const cl_image_desc square = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 256, .image_height = 256};
    end.buffer = clCreateImage(own.context, CL_MEM_READ_WRITE,
                               &(cl_image_format){CL_RGBA, CL_FLOAT}, &square, NULL, NULL);
    expect_refused(own.scene, end, "end.buffer is not an OpenCL buffer");
    if (end.buffer) clReleaseMemObject(end.buffer);
    end.buffer = clCreateBuffer(own.context, CL_MEM_READ_ONLY, own.size, NULL, NULL);
    expect_refused(own.scene, end, "resolved.buffer is read-only");
    clReleaseMemObject(end.buffer);
    cl_context other = clCreateContext(NULL, 1, &own.device, NULL, NULL, NULL);
    end.buffer = clCreateBuffer(other, CL_MEM_READ_WRITE, own.size, NULL, NULL);
    expect_refused(own.scene, end, "another cl_context");
    clReleaseMemObject(end.buffer);
    clReleaseContext(other);
    expect_refused(open_scene(open_backend(BK_BACKEND_CPU), mesh), field(END),
                   "bk_cl_context_create");
    mesh->end[5].y = NAN;
    send(mesh);
    expect_refused(own.scene, field(END), "end: y of vertex 5");
}

Test(shared_buffers, a_queue_must_be_in_order) {
    open_own(featured_mesh(), 0);
    bk_context *context = NULL;
    bk_error error = {0};
    cr_expect_eq(bk_cl_context_create(NULL, NULL, &context, &error), BK_ERROR_INPUT);
    cl_command_queue queue =
        clCreateCommandQueue(own.context, own.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!queue) cr_skip_test("the device has no queues out of order");
    cr_expect_eq(bk_cl_context_create(queue, NULL, &context, &error), BK_ERROR_INPUT);
    expect_contains(error.message, "out of order");
    clReleaseCommandQueue(queue);
}
