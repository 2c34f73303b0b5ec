#include "scratch.h"

#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

SCRATCH_SUITE(write);

static const double points[] = {0.1, -0.0, 1.0 / 3, DBL_MAX, 0x1p-1074, -1e-300, 1 + 0x1p-52, 0, 5};
static const uint32_t triangle[] = {0, 1, 2}, rod[] = {2, 0};

static bk_status write_sample(const char *path, bk_error *error) {
    return bk_mesh_write(path, bk_doubles(points, 3, 0), bk_indices(triangle, 1), rod, 1, error);
}

static void expect_sample(const char *path) {
    const bk_mesh *mesh = good_mesh(path);
    expect_mesh(mesh, points, 3, triangle, 1);
    size_t count = 0;
    const uint32_t *edges = bk_mesh_edges(mesh, &count);
    cr_assert_eq(count, 1);
    cr_expect_arr_eq(edges, rod, sizeof rod);
}

Test(write, doubles_read_back_exactly) {
    cr_assert_eq(write_sample("out.ply", NULL), BK_OK);
    cr_assert_eq(write_sample("out.OBJ", NULL), BK_OK);
    expect_sample("out.ply");
    expect_sample("out.OBJ");
    cr_expect_eq(count_files(), 2);
}

Test(write, strided_floats_read_back_exactly) {
    const float padded[3][4] = {{0.1F, FLT_MAX, -0.0F, NAN}, {0x1p-149F, 1, 2, NAN}, {3, 4, 0.7F}};
    double widened[9];
    for (int i = 0; i < 9; i++) widened[i] = padded[i / 3][i % 3];
    const bk_view view = bk_floats(padded, 3, sizeof padded[0]);
    cr_assert_eq(bk_mesh_write("out.ply", view, bk_indices(triangle, 1), NULL, 0, NULL), BK_OK);
    cr_assert_eq(bk_mesh_write("out.obj", view, bk_indices(triangle, 1), NULL, 0, NULL), BK_OK);
    expect_mesh(good_mesh("out.ply"), widened, 3, triangle, 1);
    expect_mesh(good_mesh("out.obj"), widened, 3, triangle, 1);
    cr_expect_eq(bk_mesh_positions(good_mesh("out.ply")).scalar, BK_FLOAT);
}

Test(write, bad_arguments_touch_no_file) {
    bk_error error = {0};
    const bk_view view = bk_doubles(points, 3, 0);
    const bk_triangles none = bk_indices(NULL, 0);
    expect_refusal(write_sample("out.fbx", &error), &error, "must end in .ply, .obj");
    expect_refusal(write_sample("out", &error), &error, "must end in .ply, .obj");
    expect_refusal(bk_mesh_write("out.ply", bk_doubles(points, 2, 0), bk_indices(triangle, 1), NULL,
                                 0, &error),
                   &error, "triangle 0: vertex index 2 is out of range");
    expect_refusal(bk_mesh_write("out.ply", view, none, NULL, 1, &error), &error, "NULL");
    expect_refusal(
        bk_mesh_write("out.ply", bk_doubles((double[]){0, NAN, 0}, 1, 0), none, NULL, 0, &error),
        &error, "vertex 0: y is NaN");
    cr_expect_eq(write_sample("absent/out.ply", &error), BK_ERROR_DISK);
    cr_expect_eq(count_files(), 0);
}

Test(write, a_full_disk_leaves_the_earlier_file_whole) {
    write_text("out.obj", "earlier");
    struct rlimit limit;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20, limit.rlim_max});
    bk_error error = {0};
    const bk_status status = write_sample("out.obj", &error);
    setrlimit(RLIMIT_FSIZE, &limit);
    cr_assert_eq(status, BK_ERROR_DISK);
    expect_contains(error.message, "out.obj: cannot write");
    cr_expect_str_eq(read_text("out.obj"), "earlier");
    cr_expect_eq(count_files(), 1);
}

Test(write, a_link_and_the_permissions_survive) {
    write_text("target.ply", "earlier");
    cr_assert(chmod("target.ply", 0640) == 0 && symlink("target.ply", "link.ply") == 0);
    cr_assert_eq(write_sample("link.ply", NULL), BK_OK);
    expect_sample("target.ply");
    struct stat about;
    cr_expect(lstat("link.ply", &about) == 0 && S_ISLNK(about.st_mode));
    cr_expect(stat("target.ply", &about) == 0 && (about.st_mode & 0777) == 0640);
}

Test(write, a_pipe_is_written_in_place) {
    cr_assert_eq(mkfifo("pipe", 0600), 0);
    const int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    cr_assert_eq(write_sample("pipe", NULL), BK_OK);
    char bytes[1024];
    const ssize_t size = read(reader, bytes, sizeof bytes);
    close(reader);
    cr_assert_gt(size, 0);
    write_bytes("copy", bytes, (size_t)size);
    expect_sample("copy");
}
