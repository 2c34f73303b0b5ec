// Which device BK_BACKEND_AUTO opens, and which jobs it gives to it.
#include "rig.h"
#include "tests/support/samples.h"
#include "tests/support/steps.h"

#include <string.h>

LIBRARY_SUITE(device_choice);

typedef struct {
    const char *name;
    cl_uint compute_units;
    cl_ulong memory;
    cl_bool is_integrated;
    bool lacks_doubles;
} gpu_model;

static const gpu_model integrated = {"Integrated", 96, UINT64_C(32) << 30, true, false},
                       discrete = {"Discrete", 20, UINT64_C(4) << 30, false, false},
                       larger = {"Larger", 10, UINT64_C(8) << 30, false, false},
                       without_fp64 = {"Floats only", 512, UINT64_C(16) << 30, false, true};

enum { INSTALLED = 2 };

static bk_loader mock;
static const gpu_model *installed[INSTALLED];

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                           cl_device_id *ids, cl_uint *count) {
    (void)platform, (void)type, (void)room;
    for (*count = 0; *count < INSTALLED; ++*count) ids[*count] = (cl_device_id)installed[*count];
    return CL_SUCCESS;
}

static cl_int get_info(cl_device_id id, cl_device_info key, size_t room, void *out, size_t *size) {
    const gpu_model *gpu = (const gpu_model *)id;
#define ANSWER(field) mock_gpu_answer(&(field), sizeof(field), room, out, size)
    switch (key) {
    case CL_DEVICE_NAME: return mock_gpu_answer(gpu->name, strlen(gpu->name) + 1, room, out, size);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return ANSWER(gpu->compute_units);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return ANSWER(gpu->memory);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return ANSWER(gpu->is_integrated);
    default:
        mock_gpu.lacks_doubles = gpu->lacks_doubles;
        return mock.GetDeviceInfo(id, key, room, out, size);
    }
}

static bool open_driver(bk_loader *cl, bk_error *error) {
    (void)error;
    *cl = mock = mock_gpu_loader();
    cl->GetDeviceIDs = list_devices;
    cl->GetDeviceInfo = get_info;
    return true;
}

static bk_context *open_auto(void) {
    return open_context((bk_context_options){.threads = 2, .flags = BK_CONTEXT_NO_CACHE});
}

static const bk_device_info *chosen_among(const gpu_model *first, const gpu_model *second) {
    installed[0] = first;
    installed[1] = second;
    mock_gpu.open = open_driver;
    return bk_context_device(open_auto());
}

static void expect_preferred(const gpu_model *better, const gpu_model *worse) {
    cr_expect_str_eq(chosen_among(better, worse)->name, better->name);
    cr_expect_str_eq(chosen_among(worse, better)->name, better->name);
}

Test(device_choice, doubles_count_most_then_being_discrete_then_memory) {
    expect_preferred(&integrated, &without_fp64);
    expect_preferred(&discrete, &integrated);
    expect_preferred(&larger, &discrete);
}

Test(device_choice, gpus_without_doubles_are_not_even_built_for) {
    const bk_device_info *device = chosen_among(&without_fp64, &without_fp64);
    cr_expect_eq(device->backend, BK_BACKEND_CPU);
    expect_contains(device->reason, "Floats only has no fp64");
    cr_expect_eq(mock_gpu.traffic.builds, 0);
}

static void expect_step_on(bk_backend backend, bk_context *context, bk_scene *scene,
                           const test_mesh *mesh) {
    const long launches = mock_gpu.traffic.launches;
    const outcome got = detect_in(scene, mesh, 0);
    cr_expect_eq(backend_of(context), backend);
    cr_expect_eq(mock_gpu.traffic.launches > launches, backend == BK_BACKEND_OPENCL);
    const outcome wanted = detect(open_backend(BK_BACKEND_CPU), mesh);
    cr_expect_gt(wanted.pair_count, 0);
    expect_same_bytes(&got, &wanted, "against the CPU path");
}

Test(device_choice, small_and_large_scenes_share_a_context) {
    const test_mesh *small = sample_generated("pile", 400), *large = sample_generated("pile", 8000);
    bk_context *context = open_auto();
    bk_scene *on_cpu = open_scene(context, small), *on_gpu = open_scene(context, large);
    for (int repeat = 0; repeat < 2; repeat++) {
        expect_step_on(BK_BACKEND_CPU, context, on_cpu, small);
        expect_contains(bk_context_device(context)->reason, "too small");
        expect_step_on(BK_BACKEND_OPENCL, context, on_gpu, large);
    }
    const outcome wanted = outcome_of(on_gpu);
    cr_assert_eq(
        bk_detect(on_gpu, mesh_view(large, large->start), mesh_view(large, large->end), NULL, NULL),
        BK_OK);
    detect_in(on_cpu, small, 0);
    const outcome late = outcome_of(on_gpu);
    expect_same_bytes(&late, &wanted, "columns that are read after a step on the CPU path");
}

Test(device_choice, a_scene_is_placed_anew_when_it_is_remeshed) {
    const test_mesh *small = sample_generated("pile", 400), *large = sample_generated("pile", 8000);
    bk_context *context = open_auto();
    bk_scene *scene = NULL;
    for (int k = 0; k < 3; k++) {
        const test_mesh *mesh = k == 1 ? large : small;
        const bk_scene_options options = mesh_options(mesh);
        const bk_view rest = mesh_view(mesh, mesh->start);
        const bk_triangles triangles = bk_indices(mesh->triangles, mesh->triangle_count);
        cr_assert_eq(k ? bk_scene_remesh(&scene, rest, triangles, &options, NULL)
                       : bk_scene_create(context, rest, triangles, &options, &scene, NULL),
                     BK_OK);
        expect_step_on(mesh == large ? BK_BACKEND_OPENCL : BK_BACKEND_CPU, context, scene, mesh);
    }
    bk_scene_destroy(scene);
}

Test(device_choice, a_backend_that_was_asked_for_takes_every_job) {
    const test_mesh *small = sample_generated("pile", 400);
    bk_context *context = open_context(
        (bk_context_options){.backend = BK_BACKEND_OPENCL, .flags = BK_CONTEXT_NO_CACHE});
    expect_step_on(BK_BACKEND_OPENCL, context, open_scene(context, small), small);
}
