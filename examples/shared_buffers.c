// A kernel of your own moves the vertices, and Buckram corrects them in the same buffers, on the
// same queue. A point falls onto a fixed triangle, and no position visits the host until the end.
#define CL_TARGET_OPENCL_VERSION 120
#include <buckram/opencl.h>
#include <stdio.h>

enum { VERTICES = 4, STEPS = 20, NO_DEVICE = 77 };

static const char *source = "kernel void fall(global const float4 *now, global float4 *next) {"
                            "    const size_t v = get_global_id(0);"
                            "    next[v] = now[v] - (float4)(0, 0, v < 3 ? 0 : 0.125f, 0);"
                            "}";

static bk_status simulate(cl_command_queue queue, cl_kernel fall, cl_mem buffers[2], bk_view rest,
                          bk_error *error) {
    const uint32_t triangle[3] = {0, 1, 2};
    bk_scene_options description = BK_SCENE_OPTIONS_INIT;
    description.prescribed = triangle;
    description.prescribed_count = 3;
    bk_resolve_options options = BK_RESOLVE_OPTIONS_INIT;
    options.thickness = 0.01;
    bk_context *context = NULL;
    bk_scene *scene = NULL;
    bk_status status = bk_cl_context_create(queue, NULL, &context, error);
    if (status == BK_OK)
        status =
            bk_scene_create(context, rest, bk_indices(triangle, 1), &description, &scene, error);
    for (int step = 0; step < STEPS && status == BK_OK; step++) {
        const bk_cl_view now = {buffers[step % 2], 0, VERTICES, sizeof(cl_float4), BK_FLOAT};
        const bk_cl_view next = {buffers[1 - step % 2], 0, VERTICES, sizeof(cl_float4), BK_FLOAT};
        const size_t count = VERTICES;
        clSetKernelArg(fall, 0, sizeof(cl_mem), &now.buffer);
        clSetKernelArg(fall, 1, sizeof(cl_mem), &next.buffer);
        clEnqueueNDRangeKernel(queue, fall, 1, NULL, &count, NULL, 0, NULL, NULL);
        status = bk_cl_resolve(scene, now, next, &options, next, NULL, error);
    }
    bk_scene_destroy(scene);
    bk_context_destroy(context);
    return status;
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
        fprintf(stderr, "there is no OpenCL device\n");
        return NO_DEVICE;
    }
    float points[VERTICES][4] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.2f, 0.2f, 1}};
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL);
    cl_kernel fall = clCreateKernel(program, "fall", NULL);
    cl_mem buffers[2];
    for (int k = 0; k < 2; k++)
        buffers[k] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof points, points, NULL);

    bk_error error;
    const bk_status status =
        simulate(queue, fall, buffers, bk_floats(points, VERTICES, sizeof *points), &error);
    clEnqueueReadBuffer(queue, buffers[STEPS % 2], CL_TRUE, 0, sizeof points, points, 0, NULL,
                        NULL);
    if (status == BK_OK) printf("the point rests at z = %.3f\n", points[3][2]);
    else fprintf(stderr, "%s\n", error.message);

    for (int k = 0; k < 2; k++) clReleaseMemObject(buffers[k]);
    clReleaseKernel(fall);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return status != BK_OK;
}
