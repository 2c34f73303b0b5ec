// Devices at the edges of what OpenCL allows, and a driver that forgives nothing.
#include "host/context/context.h"
#include "kernels/programs/response.h"
#include "mock_kernels.h"
#include "rig.h"
#include "tests/support/contexts.h"

#include <string.h>

BK_RESPONSE_KERNELS(BK_DECLARE_KERNEL)

LIBRARY_SUITE(odd_devices);

typedef struct {
    cl_device_info key;
    const void *value;
    size_t size;
} claim;

#define CLAIM(key, type, ...) ((claim){key, &(type){__VA_ARGS__}, sizeof(type)})
#define CLAIM_TEXT(key, text) ((claim){key, text, strlen(text) + 1})

static struct {
    bk_loader mock;
    claim claims[2]; ///< In place of the mock's answers.
    size_t widest_group, largest_launch, null_buffers;
} driver;

static cl_int get_info(cl_device_id id, cl_device_info key, size_t room, void *out, size_t *size) {
    for (const claim *c = driver.claims; c < driver.claims + LENGTH(driver.claims); c++)
        if (c->key == key) return mock_gpu_answer(c->value, c->size, room, out, size);
    return driver.mock.GetDeviceInfo(id, key, room, out, size);
}

static cl_int set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value) {
    const bk_kernel_info *kernel = ((const mock_kernel *)handle)->info;
    if (index < BK_MOST_PARAMETERS && kernel->parameters[index].is_buffer)
        driver.null_buffers += *(const cl_mem *)value == NULL;
    return driver.mock.SetKernelArg(handle, index, size, value);
}

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const size_t *offset, const size_t *global, const size_t *local,
                      cl_uint count, const cl_event *events, cl_event *event) {
    if (*global == 0 || *local == 0 || *global % *local != 0) return CL_INVALID_WORK_GROUP_SIZE;
    driver.widest_group = BK_MAX(driver.widest_group, *local);
    driver.largest_launch = BK_MAX(driver.largest_launch, *global / *local);
    return driver.mock.EnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
                                            events, event);
}

static bool open_driver(bk_loader *cl, bk_error *error) {
    (void)error;
    *cl = driver.mock = mock_gpu_loader();
    cl->GetDeviceInfo = get_info;
    cl->SetKernelArg = set_argument;
    cl->EnqueueNDRangeKernel = enqueue;
    return true;
}

static bk_context *open_device(claim first, claim second) {
    memset(&driver, 0, sizeof driver);
    driver.claims[0] = first;
    driver.claims[1] = second;
    mock_gpu.open = open_driver;
    return with_small_jobs(
        open_context((bk_context_options){.threads = 1, .flags = BK_CONTEXT_NO_CACHE}));
}

static void expect_same_bytes_on_gpu(bk_context *context, const library_call *call) {
    cr_expect_eq(digest_of_call(context, call), digest_of_call(open_backend(BK_BACKEND_CPU), call),
                 "%s differs", call->name);
    cr_expect(bk_context_device(context)->is_gpu, "%s", bk_context_device(context)->reason);
}

static const claim nothing;

Test(odd_devices, no_kernel_gets_a_null_buffer) {
    bk_context *context = open_device(nothing, nothing);
    for (const library_call *call = library_calls; call->name; call++)
        expect_same_bytes_on_gpu(context, call);
    cr_expect_eq(driver.null_buffers, 0);
    cr_expect_eq(driver.widest_group, BK_MOST_MEMBERS);
}

Test(odd_devices, work_groups_fit_the_devices_width) {
    typedef size_t sizes[4];
    const library_call *call = library_call_named("bk_resolve from a warm start");
    expect_same_bytes_on_gpu(
        open_device(CLAIM(CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes, 24, 1, 1, 1), nothing), call);
    cr_expect_eq(driver.widest_group, 24);
}

Test(odd_devices, too_little_local_memory_leaves_the_work_to_the_cpu_path) {
    const bk_device_info *device = bk_context_device(
        open_device(CLAIM(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, 16 << 10), nothing));
    cr_expect_eq(device->backend, BK_BACKEND_CPU);
    expect_contains(device->reason, "local memory");
}

Test(odd_devices, long_names_are_cut_and_padded_ones_trimmed) {
    char name[1000] = "";
    memset(name, 'x', sizeof name - 1);
    const bk_device_info *device = bk_context_device(
        open_device(CLAIM_TEXT(CL_DEVICE_NAME, name), CLAIM_TEXT(CL_DRIVER_VERSION, "  1.0 b  ")));
    name[BK_NAME_SIZE - 1] = '\0';
    cr_expect_str_eq(device->name, name);
    cr_expect_str_eq(device->driver, "1.0 b");
}

Test(odd_devices, doubles_without_denormals_are_left_to_the_cpu_path) {
    bk_context *context = open_device(CLAIM(CL_DEVICE_DOUBLE_FP_CONFIG, cl_device_fp_config,
                                            CL_FP_FMA | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST),
                                      nothing);
    cr_expect_eq(backend_of(context), BK_BACKEND_CPU);
    expect_contains(bk_context_device(context)->reason, "Mock GPU has no fp64");
    context = open_context((bk_context_options){.device = 1, .flags = BK_CONTEXT_NO_CACHE});
    cr_expect_not(bk_context_device(context)->has_doubles);
    expect_same_bytes_on_gpu(context, library_calls);
}

Test(odd_devices, an_embedded_profile_serves_if_it_has_long_integers) {
    const claim embedded = CLAIM_TEXT(CL_DEVICE_PROFILE, "EMBEDDED_PROFILE");
    const bk_device_info *device =
        bk_context_device(open_device(embedded, CLAIM_TEXT(CL_DEVICE_EXTENSIONS, "cl_khr_icd")));
    cr_expect_eq(device->backend, BK_BACKEND_CPU);
    expect_contains(device->reason, "no 64-bit integers");
    expect_same_bytes_on_gpu(
        open_device(embedded, CLAIM_TEXT(CL_DEVICE_EXTENSIONS, "cl_khr_icd cles_khr_int64")),
        library_calls);
}

Test(odd_devices, costly_items_are_spread_over_short_launches) {
    enum { BLOCKS = 10000, CONTACTS = BLOCKS * BK_BLOCK };
    bk_context *context = open_device(nothing, nothing);
    bk_workspace workspace = {.engine = bk_enter(context)};
    bk_buffer slots = {0}, rows = {0}, turns = {0};
    bk_reserve(&workspace, &slots, 4 * sizeof(uint32_t) * CONTACTS);
    bk_reserve(&workspace, &rows, sizeof(uint32_t) * CONTACTS);
    bk_reserve(&workspace, &turns, sizeof(uint16_t) * CONTACTS);
    BK_LAUNCH(workspace.engine, fill_words, 4 * CONTACTS, .to = &slots, .word = BK_NONE);
    driver.largest_launch = 0;
    BK_LAUNCH(workspace.engine, colour_blocks, BLOCKS, .corner_slots = &slots, .row_of = &rows,
              .turns = &turns, .contact_count = CONTACTS);
    const uint32_t *got = bk_download(workspace.engine, &rows, rows.storage.size);
    cr_assert(got);
    cr_expect_lt(driver.largest_launch, BLOCKS / 2);
    // Contacts that share no slot keep their order.
    uint32_t contact = 0;
    while (contact < CONTACTS && got[contact] == contact) contact++;
    cr_expect_eq(contact, CONTACTS);
    bk_workspace_release(&workspace);
    cr_expect_eq(bk_leave(context, NULL), BK_OK);
}
