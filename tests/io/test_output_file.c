// An output under a failing disk and under a kill. The linker sends the calls that write here.
#include "host/io/output_file.h"
#include "host/io/sequence.h"
#include "scratch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

SCRATCH_SUITE(output_file);

// Each test runs in a process of its own.
static int countdown, written_descriptor = -1, synced;
static bool kills, hides_proc, writes_little;

static bool fails_now(void) {
    if (countdown == 0 || --countdown > 0) return false;
    if (kills) raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

ssize_t __real_write(int descriptor, const void *bytes, size_t size);
ssize_t __wrap_write(int descriptor, const void *bytes, size_t size) {
    static bool interrupts;
    written_descriptor = descriptor;
    if (fails_now()) return -1;
    if (!writes_little) return __real_write(descriptor, bytes, size);
    interrupts = !interrupts;
    errno = EINTR;
    return interrupts ? -1 : __real_write(descriptor, bytes, 1);
}

bool __wrap_bk_sync(int descriptor) {
    (void)descriptor;
    synced++;
    return !fails_now();
}

int __real_close(int descriptor);
int __wrap_close(int descriptor) {
    const int result = __real_close(descriptor);
    if (descriptor != written_descriptor) return result;
    written_descriptor = -1;
    return fails_now() ? -1 : result;
}

bool __real_bk_name_nameless(int descriptor, const char *path);
bool __wrap_bk_name_nameless(int descriptor, const char *path) {
    return !fails_now() && __real_bk_name_nameless(descriptor, path);
}

bool __real_bk_replace(const char *from, const char *to);
bool __wrap_bk_replace(const char *from, const char *to) {
    return !fails_now() && __real_bk_replace(from, to);
}

// Without /proc a file cannot be named afterwards, so it has a name from the start.
int __real_access(const char *path, int mode);
int __wrap_access(const char *path, int mode) {
    return __real_access(hides_proc && strstr(path, "/proc/") == path ? "" : path, mode);
}

enum { POINTS = 9000 };

static bk_status write_points(const char *path, bk_error *error) {
    static const double points[POINTS][3];
    return bk_mesh_write(path, bk_doubles(points, POINTS, 0), bk_indices(NULL, 0), NULL, 0, error);
}

Test(output_file, each_failing_call_leaves_the_earlier_file_and_no_other) {
    for (int way = 0; way < 2; way++) {
        hides_proc = way;
        write_text("out.ply", "earlier");
        int call = 1;
        for (bk_error error; countdown = call, write_points("out.ply", &error) != BK_OK; call++) {
            cr_assert_eq(error.status, BK_ERROR_DISK);
            expect_contains(error.message, "out.ply: cannot write: No space left");
            cr_assert_str_eq(read_text("out.ply"), "earlier");
            cr_assert_eq(count_files(), 1);
        }
        cr_assert_gt(countdown, 0, "call %d failed unnoticed", call);
        countdown = 0;
        cr_expect_gt(call, 7);
        cr_expect_eq(bk_mesh_positions(good_mesh("out.ply")).count, POINTS);
    }
}

static bool survives_call(int call) {
    const pid_t child = fork();
    cr_assert_geq(child, 0);
    if (child == 0) {
        kills = true;
        countdown = call;
        _exit((int)write_points("out.ply", NULL));
    }
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert(WIFSIGNALED(status) || WEXITSTATUS(status) == BK_OK);
    return !WIFSIGNALED(status);
}

Test(output_file, a_kill_at_each_call_leaves_the_earlier_file) {
    write_text("out.ply", "earlier");
    bk_output_file *file = NULL;
    cr_assert_eq(bk_output_file_open("out.ply", &file, NULL), BK_OK);
    const bool is_nameless = count_files() == 1;
    bk_output_file_close(file, BK_ERROR_INPUT, NULL);
    int call = 1;
    for (; !survives_call(call); call++) cr_assert_str_eq(read_text("out.ply"), "earlier");
    cr_expect_gt(call, 7);
    cr_expect_eq(bk_mesh_positions(good_mesh("out.ply")).count, POINTS);
    // Only the kills at close and at rename come after it has a name.
    if (is_nameless) cr_expect_eq(count_files(), 1 + 2);
}

Test(output_file, a_collection_is_written_whole_before_any_of_it_appears) {
    write_text("a.obj", "v 0 0 0\n");
    const char *const names[] = {"out_0000.vtp", "out_0001.vtp", "out.pvd"};
    const bk_frame_files frames = {(const char *[]){"a.obj", "a.obj"}, 2, NULL};
    int partial = 0;
    bk_status status = BK_ERROR_DISK;
    for (int call = 1; status != BK_OK; call++) {
        for (size_t i = 0; i < LENGTH(names); i++) remove(names[i]);
        countdown = call;
        status = bk_frames_convert(&(bk_conversion){.frames = frames, .frame_rate = 1}, "out.pvd",
                                   &(bk_mesh_size){0}, NULL);
        countdown = 0;
        cr_assert_eq(access("out.pvd", F_OK) == 0, status == BK_OK);
        partial += status != BK_OK && count_files() > 1;
    }
    cr_expect_eq(partial, 2, "only a failure of the second or third rename leaves anything");
}

Test(output_file, short_and_interrupted_writes_are_continued) {
    writes_little = true;
    const bk_view point = bk_doubles((const double[]){1, 2, 3}, 1, 0);
    cr_assert_eq(bk_mesh_write("out.obj", point, bk_indices(NULL, 0), NULL, 0, NULL), BK_OK);
    cr_expect_str_eq(read_text("out.obj"), "v 1 2 3\n");
}

Test(output_file, only_what_replaces_a_file_waits_for_the_disk) {
    umask(027);
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(write_points("out.ply", NULL), BK_OK);
        cr_expect_eq(synced, i);
        struct stat about;
        cr_expect(stat("out.ply", &about) == 0 && (about.st_mode & 0777) == 0640);
    }
}

Test(output_file, links_are_followed_to_a_file_that_is_not_there_yet) {
    cr_assert(mkdir("a", 0700) == 0 && symlink("a/next", "out.ply") == 0);
    cr_assert(symlink("last.ply", "a/next") == 0 && symlink("loop.ply", "loop.ply") == 0);
    cr_assert_eq(write_points("out.ply", NULL), BK_OK);
    cr_expect_eq(bk_mesh_positions(good_mesh("a/last.ply")).count, POINTS);
    cr_expect_eq(write_points("loop.ply", NULL), BK_ERROR_DISK);
}
