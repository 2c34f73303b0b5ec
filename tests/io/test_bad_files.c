// What is no file, too large a file, or lies about its size.
#include "host/io/text.h"
#include "scratch.h"
#include "tests/support/allocations.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

SCRATCH_SUITE(bad_files);

#define PLY_POINTS "\nproperty float x\nproperty float y\nproperty float z\n"

Test(bad_files, a_count_that_lies_reserves_nothing) {
    static const char *const cases[][3] = {
        {"a.ply",
         "ply\nformat ascii 1.0\nelement vertex 900000000" PLY_POINTS "end_header\n0 0 0\n",
         "vertex 1: the file is truncated, or the header's count of 900000000 is too high"},
        {"b.ply",
         "ply\nformat binary_big_endian 1.0\nelement vertex 1" PLY_POINTS
         "element face 900000000\nproperty list int int "
         "vertex_indices\nend_header\naaaabbbbccccdddd",
         "face 0: the file is truncated"},
        {"c.off", "OFF 900000000 900000000 0\n0 0 0\n", "c.off:2: vertex 1: the file is truncated"},
        {"d.off", "OFF 1 1 0\n0 0 0\n900000000 0 0\n", "d.off:3: a face of 900000000 vertices"},
        {"e.obj", "v 0 0 0\nf 1 1 900000000\n", "e.obj:2: vertex index 900000000 is out of range"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_text(cases[i][0], cases[i][1]);
        expect_bad_mesh(cases[i][0], cases[i][2]);
    }
    write_bytes("f.stl", (const char[200]){[83] = 1}, 200);
    expect_bad_mesh("f.stl", "counts 16777216 facets, but the file holds 2");
    write_text("g.ply", "");
    cr_assert_eq(truncate("g.ply", (off_t)9 << 30), 0);
    expect_bad_mesh("g.ply", "g.ply: a file may hold 8192 MiB at most");
    cr_expect_lt(largest_allocation(), 100000);
}

Test(bad_files, folders_and_devices_are_refused) {
    cr_assert_eq(mkdir("folder.obj", 0700), 0);
    expect_bad_mesh("folder.obj", "folder.obj: cannot read: Is a directory");
    expect_bad_mesh("/dev/null", "/dev/null: the mesh has no vertices");
    expect_bad_mesh("/dev/zero", "/dev/zero: a device may hold 16 MiB at most");
}

static bk_status load_pipe(size_t lines, bk_text *text, bk_error *error) {
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    const pid_t writer = fork();
    cr_assert_geq(writer, 0);
    if (writer == 0) {
        FILE *stream = fdopen(ends[1], "w");
        close(ends[0]);
        while (lines-- && fputs("v 0 0 0\n", stream) >= 0) continue;
        _exit(fclose(stream));
    }
    close(ends[1]);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    const bk_status status = bk_text_load_bytes(path, 1 << 20, text, error);
    kill(writer, SIGKILL);
    waitpid(writer, NULL, 0);
    close(ends[0]);
    return status;
}

Test(bad_files, a_pipe_is_read_up_to_the_limit) {
    bk_text text;
    bk_error error = {0};
    cr_assert_eq(load_pipe(1 << 17, &text, &error), BK_OK);
    cr_expect_eq(bk_span_length(text.rest), 1 << 20);
    bk_text_free(&text);
    expect_refusal(load_pipe(SIZE_MAX, &text, &error), &error, "may hold 1 MiB at most");
}

Test(bad_files, a_huge_word_is_quoted_in_part) {
    enum { SIZE = 1 << 20 };
    char *line = malloc(SIZE);
    cr_assert(line);
    memset(line, '7', SIZE);
    line[0] = 'v';
    line[1] = ' ';
    write_bytes("long.obj", line, SIZE);
    free(line);
    expect_bad_mesh("long.obj", "7777' is not a number");
    write_bytes("wide.obj", "\xff\xfev\0 \0007", 7);
    expect_bad_mesh("wide.obj", "the UTF-16 is damaged or truncated at byte 6");
}

Test(bad_files, null_arguments_are_named) {
    write_text("a.obj", "v 0 0 0\n");
    const bk_mesh *first = good_mesh("a.obj");
    const bk_view point = bk_mesh_positions(first);
    const bk_triangles none = bk_mesh_triangles(NULL);
    bk_mesh *mesh = NULL;
    bk_error error = {0};
    expect_refusal(bk_mesh_read("a.obj", NULL, &error), &error, "mesh is NULL");
    expect_refusal(bk_mesh_read_frame("a.obj", NULL, &mesh, &error), &error, "first is NULL");
    expect_refusal(bk_mesh_read_frame(NULL, first, &mesh, &error), &error, "path is NULL");
    expect_refusal(bk_mesh_write(NULL, point, none, NULL, 0, &error), &error, "path is NULL");
    expect_refusal(bk_mesh_write("b.obj", bk_doubles(NULL, 1, 0), none, NULL, 0, &error), &error,
                   "positions");
    expect_refusal(bk_mesh_write("b.obj", point, bk_indices(NULL, 1), NULL, 0, &error), &error,
                   "the triangle indices are NULL");
    expect_refusal(bk_mesh_write_frame(NULL, first, point, &error), &error, "path is NULL");
    expect_refusal(bk_mesh_write_frame("b.obj", NULL, point, &error), &error, "first is NULL");
    cr_expect_eq(bk_mesh_read(NULL, NULL, NULL), BK_ERROR_INPUT);
    cr_expect(bk_mesh_positions(NULL).count == 0 && !bk_mesh_edges(NULL, NULL));
    cr_expect_eq(count_files(), 1);
}
