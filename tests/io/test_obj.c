#include "scratch.h"

#include <string.h>

SCRATCH_SUITE(obj);

#define VERTICES "v 0 0 0\nv 1 0 0.1\nv 0 -2.5 0\n"

static const double points[] = {0, 0, 0, 1, 0, 0.1, 0, -2.5, 0};
static const uint32_t triangle[] = {0, 1, 2};

Test(obj, every_spelling_gives_the_same_mesh) {
    static const char *const spellings[] = {
        VERTICES "f 1 2 3\n",
        VERTICES "f 1 2 3",
        VERTICES "f -3 -2 -1\n",
        VERTICES "vt 0 0\nvn 0 0 1\nf 1/1/1 2//1 3/1\n",
        "f 1 2 3\n" VERTICES,
        "\xef\xbb\xbfv 0 0 0\r\nv 1 0 0.1\r\nv 0 -2.5 0\r\n\r\nf 1 2 3\r\n",
        "v 0 0 0\rv 1 0 0.1\rv 0 -2.5 0\rf 1 2 3\r",
        "\tv\t0  0\t0 \nv +1. 0e0 .1\nv 0 -25E-1 0 # third\nf 1 2 3#face\n",
        "v 0 0 \\\n0\nv 1 0 0.1\nv 0 -2.5 0\nf 1\\\r\n 2 \\\n 3\n",
        "v 0 0 0 1 0 0\nv 1 0 0.1 \\\n 0 1 0\nv 0 -2.5 0 1\nf 1 2 3\n",
        "# from C:\\models\\\n" VERTICES "mtllib a b.mtl\no x\ng y\ns off\nusemtl z\nf 1 2 3\n",
    };
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        write_text("MESH.OBJ", spellings[i]);
        const bk_mesh *mesh = good_mesh("MESH.OBJ");
        cr_expect_eq(bk_mesh_positions(mesh).scalar, BK_DOUBLE);
        expect_mesh(mesh, points, 3, triangle, 1);
    }
}

Test(obj, polylines_become_rods) {
    write_text("rod.obj", VERTICES "l 1 2/1 -1\n");
    size_t count = 0;
    const uint32_t *edges = bk_mesh_edges(good_mesh("rod.obj"), &count);
    const uint32_t expected[] = {0, 1, 1, 2};
    cr_assert_eq(count, 2);
    cr_expect_arr_eq(edges, expected, sizeof expected);
}

Test(obj, errors_name_the_line_and_the_cause) {
    static const char *const cases[][2] = {
        {VERTICES "v 0 nan 0\n", "bad.obj:4: vertex 3: y is NaN"},
        {VERTICES "v 0 0 1e999\n", "bad.obj:4: vertex 3: z is infinite"},
        {VERTICES "v 0 0 -1.#IND00\n", "bad.obj:4: vertex 3: '-1.#IND00' is not a number"},
        {VERTICES "f 1 2 3 \\\n", "bad.obj:4: the file is truncated"},
        {VERTICES "v 0 0", "bad.obj:4: vertex 3 has no z"},
        {VERTICES "v 0,5 0 0\n", "bad.obj:4: vertex 3: '0,5' is not a number"},
        {VERTICES "f 1 2 4\nf 1 2 3\n", "bad.obj:4: vertex index 4 is out of range"},
        {VERTICES "f 1 2 4294967297\n", "bad.obj:4: vertex index 4294967297 is out of range"},
        {VERTICES "f 0 1 2\n", "bad.obj:4: vertex index 0 is out of range"},
        {VERTICES "f -4 1 2\n", "bad.obj:4: vertex index -4 is out of range"},
        {VERTICES "f 1 2 x\n", "bad.obj:4: 'x' is not a vertex index"},
        {VERTICES "f", "bad.obj:4: a face has no vertices"},
        {VERTICES "l 1", "bad.obj:4: a line needs at least 2 vertices"},
        {VERTICES "v0 0 0\n", "bad.obj:4: 'v0' is not an OBJ statement"},
        {VERTICES "f1/1 2 3\n", "bad.obj:4: 'f1/1' is not an OBJ statement"},
        {VERTICES "0.5 0 0\n", "bad.obj:4: '0.5' is not an OBJ statement"},
        {VERTICES "\xef\xbb\xbfv 0 0 0\n", "v' is not an OBJ statement"},
        {VERTICES "cstype bezier\ncurv 0 1 1 2 3\n", "bad.obj:5: 'curv' is not an OBJ statement"},
        {"\nDear all,\nthe mesh follows.\n", "bad.obj:2: this is not a mesh"},
        {"<!DOCTYPE html>\n" VERTICES, "bad.obj:1: '<!DOCTYPE' is not an OBJ statement"},
        {"PK\3\4\n" VERTICES, "bad.obj:1: 'PK?"
                              "?' is not an OBJ statement"},
        {"", "bad.obj: the mesh has no vertices"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_text("bad.obj", cases[i][0]);
        expect_bad_mesh("bad.obj", cases[i][1]);
    }
}

Test(obj, bad_paths_get_one_line_with_the_cause) {
    expect_bad_mesh("absent.obj", "absent.obj: cannot open");
    expect_bad_mesh("two\nlines.obj", "two?lines.obj: cannot open");
    expect_bad_mesh("mesh.fbx", "must end in .ply, .obj, .stl or .off");
    expect_bad_mesh(NULL, "path is NULL");
    char deep[1000] = {0};
    memset(deep, '/', sizeof deep - 1);
    memcpy(deep + sizeof deep - sizeof "absent.obj", "absent.obj", sizeof "absent.obj");
    expect_bad_mesh(deep, "/absent.obj: cannot open");
}

Test(obj, files_from_modelling_tools) {
    require_shared(BK_SHARED_DIR "/meshes");
    const bk_mesh *suzanne = good_mesh(BK_SHARED_DIR "/meshes/suzanne.obj");
    cr_expect_eq(bk_mesh_positions(suzanne).count, 507);
    cr_expect_eq(bk_mesh_triangles(suzanne).count, 968);
    cr_expect_eq(bk_mesh_triangles(good_mesh(BK_SHARED_DIR "/meshes/spot.obj")).count, 5856);
    cr_expect_eq(bk_mesh_triangles(good_mesh(BK_SHARED_DIR "/meshes/teapot.obj")).count, 6320);
}

Test(obj, a_name_that_ends_in_a_backslash_swallows_no_geometry) {
    write_text(
        "a.obj",
        "o C:\\models\\\nv 0 0 0\nv 1 0 0\ng one \\\n two\nv 0 1 0\nusemtl tex\\\nf 1 2 3\n");
    expect_mesh(good_mesh("a.obj"), (double[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 3, (uint32_t[]){0, 1, 2},
                1);
}
