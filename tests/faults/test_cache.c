// Whatever is wrong with the cache of built programs costs a build, and nothing else.
#include "host/backend/opencl/opencl.h"
#include "rig.h"
#include "tests/support/contexts.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// The mock's binaries all say "binary". This driver takes three others as far as the named call.
static const char *const stale[] = {"clCreateProgramWithBinary", "clBuildProgram",
                                    "clCreateKernel"};

static struct {
    bk_loader mock;
    int builds;
    cl_program loaded;
    char binary[32];
} driver;

static bool refuses(cl_program program, const char *call) {
    return program == driver.loaded && strcmp(driver.binary, call) == 0;
}

static cl_program from_source(cl_context context, cl_uint count, const char **texts,
                              const size_t *lengths, cl_int *code) {
    driver.builds++;
    driver.loaded = NULL;
    return driver.mock.CreateProgramWithSource(context, count, texts, lengths, code);
}

static cl_program from_binary(cl_context context, cl_uint count, const cl_device_id *ids,
                              const size_t *lengths, const unsigned char **binaries,
                              cl_int *statuses, cl_int *code) {
    const char *text = (const char *)binaries[0];
    // Real drivers crash on a damaged binary.
    if (lengths[0] > sizeof driver.binary || strnlen(text, lengths[0]) + 1 != lengths[0] ||
        (strcmp(text, "binary") != 0 && strncmp(text, "cl", 2) != 0))
        abort();
    memcpy(driver.binary, text, lengths[0]);
    *code = CL_INVALID_BINARY;
    if (strcmp(text, stale[0]) == 0) return NULL;
    driver.loaded =
        driver.mock.CreateProgramWithBinary(context, count, ids, lengths, binaries, statuses, code);
    return driver.loaded;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *ids, const char *flags,
                    void (*notify)(cl_program, void *), void *user) {
    if (refuses(program, stale[1])) return CL_BUILD_PROGRAM_FAILURE;
    return driver.mock.BuildProgram(program, count, ids, flags, notify, user);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *code) {
    // A late kernel of each program, so that others exist already.
    *code = CL_INVALID_KERNEL_NAME;
    if (refuses(program, stale[2]) &&
        (strcmp(name, "sort_tiles_entry") == 0 || strcmp(name, "descend_leaves_entry") == 0 ||
         strcmp(name, "intersect_faces_entry") == 0))
        return NULL;
    return driver.mock.CreateKernel(program, name, code);
}

static bool open_driver(bk_loader *cl, bk_error *error) {
    (void)error;
    *cl = driver.mock = mock_gpu_loader();
    cl->CreateProgramWithSource = from_source;
    cl->CreateProgramWithBinary = from_binary;
    cl->BuildProgram = build;
    cl->CreateKernel = create_kernel;
    return true;
}

/// The basics, the trees and a module.
enum { PROGRAMS = 3 };

static const library_call *call;
static uint64_t wanted[2];
static glob_t entries;

/// Makes a call that must work, and returns how many programs it built, or -1.
static int count_builds(void) {
    rig r = {.cache_directory = "cache"};
    driver.builds = 0;
    const bool works = rig_try_context(&r, BK_BACKEND_OPENCL) == BK_OK &&
                       session_prepare(&r.session, call) == BK_OK &&
                       session_run(&r.session, call) == BK_OK && r.session.digest == wanted[0];
    rig_close(&r);
    return works ? driver.builds : -1;
}

static void fill_cache(void) {
    scratch_enter();
    call = library_call_named("bk_intersect");
    rig_reference(call, wanted);
    mock_gpu.open = open_driver;
    cr_assert_eq(count_builds(), PROGRAMS);
    cr_assert(glob("cache/*", 0, NULL, &entries) == 0 && entries.gl_pathc == PROGRAMS);
    cr_assert_eq(count_builds(), 0);
}

static void leave_cache(void) {
    globfree(&entries);
    release_all_and_scratch();
}

TestSuite(cache, .init = fill_cache, .fini = leave_cache);

static void expect_mended(int builds, const char *after) {
    cr_expect_eq(count_builds(), builds, "after %s", after);
    cr_expect_eq(count_builds(), 0, "the second time after %s", after);
}

static void expect_no_other_files(void) {
    glob_t found;
    cr_assert_eq(glob("cache/*", 0, NULL, &found), 0);
    cr_expect_eq(found.gl_pathc, PROGRAMS);
    globfree(&found);
}

Test(cache, an_entry_of_any_other_length_or_with_any_byte_changed_is_replaced) {
    const char *path = entries.gl_pathv[0];
    struct stat about;
    cr_assert_eq(stat(path, &about), 0);
    const size_t size = (size_t)about.st_size;
    char *bytes = test_copy(read_text(path), size + 1, 1);
    for (size_t at = 0; at < size; at++) {
        write_bytes(path, bytes, at);
        expect_mended(1, "a truncation");
        bytes[at] ^= 1;
        write_bytes(path, bytes, size);
        bytes[at] ^= 1;
        expect_mended(1, "a changed byte");
    }
    write_bytes(path, bytes, size + 1);
    expect_mended(1, "an added byte");
}

Test(cache, a_sound_entry_under_the_name_of_another_is_replaced) {
    cr_assert_eq(rename(entries.gl_pathv[0], entries.gl_pathv[1]), 0);
    expect_mended(2, "a renaming");
}

Test(cache, a_sound_entry_that_the_driver_refuses_is_replaced) {
    for (size_t k = 0; k < LENGTH(stale); k++)
        for (size_t entry = 0; entry < PROGRAMS; entry++) {
            cr_assert(bk_cache_write(entries.gl_pathv[entry], (const unsigned char *)stale[k],
                                     strlen(stale[k]) + 1));
            expect_mended(1, stale[k]);
        }
}

Test(cache, a_pipe_a_dangling_link_or_a_folder_in_an_entrys_place_does_no_harm, .timeout = 60) {
    const char *path = entries.gl_pathv[0];
    cr_assert(unlink(path) == 0 && mkfifo(path, S_IRWXU) == 0);
    expect_mended(1, "a pipe");
    cr_assert(unlink(path) == 0 && symlink("nowhere", path) == 0);
    expect_mended(1, "a link");
    cr_assert(unlink(path) == 0 && mkdir(path, S_IRWXU) == 0);
    for (int k = 0; k < 2; k++) cr_expect_eq(count_builds(), 1);
    expect_no_other_files();
}

/// Runs `work` in several processes at once, each of which must end with 0.
static void expect_clean_exits(int processes, bool (*work)(void)) {
    for (int k = 0; k < processes; k++) {
        const pid_t child = fork();
        cr_assert_geq(child, 0);
        if (child == 0) _exit(!work());
    }
    for (int k = 0, status = 0; k < processes; k++)
        cr_expect(wait(&status) > 0 && status == 0, "a process ended with %#x", status);
}

static bool build_without_room(void) {
    const struct rlimit limit = {0, 0};
    return signal(SIGXFSZ, SIG_DFL) != SIG_ERR && unlink(entries.gl_pathv[0]) == 0 &&
           setrlimit(RLIMIT_FSIZE, &limit) == 0 && count_builds() == 1;
}

Test(cache, a_limit_on_the_size_of_files_does_no_harm) {
    expect_clean_exits(1, build_without_room);
    expect_mended(1, "a limit");
    expect_no_other_files();
}

static bool remove_and_build(void) {
    for (int k = 0; k < 10; k++) {
        (void)unlink(entries.gl_pathv[k % PROGRAMS]);
        if (count_builds() < 0) return false;
    }
    return true;
}

Test(cache, several_processes_may_use_it_at_once) {
    expect_clean_exits(4, remove_and_build);
    cr_expect_eq(count_builds(), 0);
    expect_no_other_files();
}
