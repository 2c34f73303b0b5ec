// Opening OpenCL: no platform, the self-test, and the cache of built programs.
#include "tests/support/samples.h"
#include "tests/support/steps.h"

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

SCRATCH_LIBRARY_SUITE(devices);

enum { DETECTION_PROGRAMS = 3 };

static void expect_device_error(bk_context_options options, const char *part) {
    bk_context *context = NULL;
    bk_error error = {0};
    cr_expect_eq(try_context(options, &context, &error), BK_ERROR_DEVICE);
    cr_expect_null(context);
    expect_contains(error.message, part);
}

static void expect_working(bk_context *context) {
    const test_mesh *mesh = sample_generated("pile", 200);
    const outcome found = detect(context, mesh);
    const outcome wanted = detect(open_backend(BK_BACKEND_CPU), mesh);
    cr_expect_gt(found.pair_count, 0);
    expect_same_bytes(&found, &wanted, "against the CPU path");
}

Test(devices, without_a_platform_auto_says_why_and_opencl_fails) {
    use_drivers_of_scratch();
    bk_device_list *list = NULL;
    cr_assert_eq(bk_device_list_create(&list, NULL), BK_OK);
    cr_expect_null(bk_device_list_get(list, 0));
    bk_device_list_destroy(list);

    bk_context *context = open_backend(BK_BACKEND_AUTO);
    cr_expect_eq(backend_of(context), BK_BACKEND_CPU);
    expect_contains(bk_context_device(context)->reason, "no OpenCL");
    cr_expect_eq(count_logged(BK_LOG_INFO, bk_context_device(context)->reason), 1);
    expect_working(context);
    expect_device_error((bk_context_options){.backend = BK_BACKEND_OPENCL}, "no OpenCL");
}

Test(devices, a_device_is_taken_by_its_place_in_the_list) {
    require_opencl();
    bk_device_list *list = NULL;
    cr_assert_eq(bk_device_list_create(&list, NULL), BK_OK);
    const bk_device_info *taken =
        bk_context_device(open_context((bk_context_options){.device = 1}));
    cr_expect_eq(taken->backend, BK_BACKEND_OPENCL);
    cr_expect_str_eq(taken->name, bk_device_list_get(list, 0)->name);
    cr_expect_str_empty(taken->defect);
    uint32_t count = 0;
    while (bk_device_list_get(list, count)) count++;
    bk_device_list_destroy(list);
    expect_device_error((bk_context_options){.device = count + 1}, "there is no OpenCL device");
}

Test(devices, fused_products_fail_the_self_test) {
    require_opencl();
#ifdef __x86_64__
    if (!__builtin_cpu_supports("fma")) cr_skip_test("this processor cannot fuse products");
#endif
    bk_context_options options = {.backend = BK_BACKEND_OPENCL, .kernel_flags = "-DBK_CONTRACT"};
    expect_device_error(options, "failed its self-test: it fuses");
    options.flags = BK_CONTEXT_SKIP_SELF_TEST;
    expect_contains(bk_context_device(open_context(options))->defect, "fuses");
}

/// Opens a device that must work, and says whether its kernels were built from their source.
static bool builds(const char *cache_directory, uint32_t flags) {
    const size_t before = count_logged(BK_LOG_INFO, "building");
    expect_working(open_context((bk_context_options){
        .backend = BK_BACKEND_OPENCL, .cache_directory = cache_directory, .flags = flags}));
    return count_logged(BK_LOG_INFO, "building") > before;
}

static void flip_a_byte(const char *path, long offset) {
    FILE *file = fopen(path, "r+b");
    cr_assert(file && fseek(file, offset, SEEK_SET) == 0);
    const int byte = fgetc(file);
    cr_assert(byte != EOF && fseek(file, offset, SEEK_SET) == 0 && fputc(byte ^ 1, file) != EOF);
    cr_assert_eq(fclose(file), 0);
}

Test(devices, a_built_program_is_kept_reused_and_replaced_when_damaged) {
    cr_assert(builds("new/cache", 0));
    glob_t entries;
    cr_assert_eq(glob("new/cache/*", 0, NULL, &entries), 0, "nothing was cached");
    cr_expect_eq(entries.gl_pathc, DETECTION_PROGRAMS);
    cr_expect_not(builds("new/cache", 0));

    const char *path = entries.gl_pathv[0];
    struct stat about;
    cr_assert_eq(stat(path, &about), 0);
    flip_a_byte(path, (long)about.st_size / 2);
    cr_expect(builds("new/cache", 0));
    cr_assert_eq(truncate(path, about.st_size / 2), 0);
    cr_expect(builds("new/cache", 0));
    cr_expect_not(builds("new/cache", 0));
    globfree(&entries);
}

Test(devices, a_cache_that_is_unwritable_or_switched_off_does_no_harm) {
    // Permissions would not stop the superuser; a file in place of a folder does.
    write_text("file", "");
    cr_expect(builds("file/cache", 0));
    cr_expect_eq(count_logged(BK_LOG_INFO, "could not be cached"), DETECTION_PROGRAMS);
    cr_expect(builds("unused", BK_CONTEXT_NO_CACHE));
    cr_expect_neq(access("unused", F_OK), 0);
}
