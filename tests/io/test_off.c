#include "scratch.h"

SCRATCH_SUITE(off);

#define VERTICES "0 0 0\n1 0 0.1\n1 1 0\n0 1 0\n"

static const double points[] = {0, 0, 0, 1, 0, 0.1, 1, 1, 0, 0, 1, 0};
static const uint32_t triangles[] = {0, 1, 2, 0, 2, 3};

Test(off, every_spelling_gives_the_same_mesh) {
    static const char *const spellings[] = {
        "OFF\n4 2 5\n" VERTICES "3 0 1 2\n3 0 2 3\n",
        "OFF 4 1 0\n" VERTICES "4 0 1 2 3",
        "OFF4 1 0\n" VERTICES "4 0 1 2 3",
        "4 1\n" VERTICES "4 0 1 2 3 255 0 0\n\n",
        "\xef\xbb\xbf# a\r\nOFF # b\r\n\r\n4\t1 0\r\n" VERTICES "# c\r\n4 0 1 2 3\r\n",
        "COFF\n4 1 0\n0 0 0 1 1 1 1\n1 0 .1 1 1 1 1\n1 1 0 1 1 1 1\n0 1 0 1 1 1 1\n4 0 1 2 3\n",
    };
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        const char *path = i ? "MESH.OFF" : "unnamed";
        write_text(path, spellings[i]);
        expect_mesh(good_mesh(path), points, 4, triangles, 2);
    }
}

Test(off, errors_name_the_line_and_the_cause) {
    static const char *const cases[][2] = {
        {"", "bad.off: the file is empty"},
        {"OFF\n", "ends before its counts"},
        {"OFF BINARY\n", "binary OFF is not supported"},
        {"nOFF\n-1 0 0\n", "bad.off:2: '-1' is not a count of vertices"},
        {"v 0 0 0\n", "bad.off:1: not an OFF file"},
        {"OFF\n4000000000 1 0\n" VERTICES, "bad.off:6: vertex 4: the file is truncated"},
        {"OFF\n4 1 0\n" VERTICES "3 0 1 4\n", "bad.off:7: vertex index 4 is out of range"},
        {"OFF\n4 1 0\n" VERTICES "4000000000 0 1 2\n", "4000000000 vertices lists only 3"},
        {"OFF\n4 0 0\n" VERTICES "3 0 1 2\n", "bad.off:7: data follows the last face"},
        {"OFF\n1 0 0\n0 nan 0\n", "bad.off:3: vertex 0: y is NaN"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_text("bad.off", cases[i][0]);
        expect_bad_mesh("bad.off", cases[i][1]);
    }
}

Test(off, triangles_and_rods_read_back) {
    const uint32_t rod[] = {3, 1};
    cr_assert_eq(
        bk_mesh_write("a.off", bk_doubles(points, 4, 0), bk_indices(triangles, 2), rod, 1, NULL),
        BK_OK);
    const bk_mesh *mesh = good_mesh("a.off");
    expect_mesh(mesh, points, 4, triangles, 2);
    size_t count = 0;
    cr_expect_arr_eq(bk_mesh_edges(mesh, &count), rod, sizeof rod);
    cr_expect_eq(count, 1);
}
