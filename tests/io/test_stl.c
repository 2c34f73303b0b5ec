#include "scratch.h"

#include <math.h>
#include <string.h>

SCRATCH_SUITE(stl);

#define FACET(a, b, c) \
    "facet normal 0 0 1\nouter loop\nvertex " a "\nvertex " b "\nvertex " c "\nendloop\n" \
    "endfacet\n"
#define FIRST FACET("0 0 0", "1 0 0", "0 1 0")
#define SECOND FACET("0 1 0", "1 0 0", "1 1 0.5")

static const double points[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0.5};
static const uint32_t triangles[] = {0, 1, 2, 2, 1, 3};

enum { BINARY_SIZE = 84 + 2 * 50 };

typedef struct binary {
    unsigned char bytes[BINARY_SIZE + 50];
} binary;

static void put_float(binary *file, size_t corner, size_t axis, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    unsigned char *at = file->bytes + 84 + 50 * (corner / 3) + 12 * (corner % 3 + 1) + 4 * axis;
    for (int i = 0; i < 4; i++) at[i] = (unsigned char)(bits >> 8 * i);
}

static binary binary_sample(const char *title) {
    binary file = {{0}};
    memset(file.bytes, ' ', 80);
    for (size_t i = 0; title[i]; i++) file.bytes[i] = (unsigned char)title[i];
    file.bytes[80] = 2;
    for (size_t corner = 0; corner < 6; corner++)
        for (size_t axis = 0; axis < 3; axis++)
            put_float(&file, corner, axis, (float)points[3 * triangles[corner] + axis]);
    return file;
}

Test(stl, every_spelling_of_text_gives_the_same_welded_mesh) {
    static const char *const spellings[] = {
        "solid\n" FIRST SECOND "endsolid",
        "solid\n" FIRST "facet normal 0 0 1 outer loop vertex 0 1 0 vertex 1 0 0 vertex 1 1 .5 "
        "end loop end facet\nendsolid",
        "solid a\n" FIRST "endsolid a\nsolid vertex b\n" SECOND "end solid\n\n",
        "solid\n" FIRST FACET("-0 1e0 0", "+1.000 0 -0.0", "1 1 5E-1") "endsolid\n",
        "\xef\xbb\xbfSOLID x\r\n\tFACET NORMAL -1.#IND nan 0\r\n OUTER LOOP\r\nVERTEX\t0 0 0\r\n"
        "VERTEX 1 0 0\r\nVERTEX 0 1 0\r\nENDLOOP\r\nENDFACET\r\n" SECOND "ENDSOLID\r\n",
    };
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        write_text("MESH.STL", spellings[i]);
        expect_mesh(good_mesh("MESH.STL"), points, 4, triangles, 2);
    }
    write_text("unnamed", spellings[0]);
    expect_mesh(good_mesh("unnamed"), points, 4, triangles, 2);
}

Test(stl, binary_is_known_whatever_its_title) {
    static const char *const titles[] = {"", "solid part\nfacet normal", "\xff\xfe", "ply\n"};
    for (size_t i = 0; i < LENGTH(titles); i++) {
        const binary file = binary_sample(titles[i]);
        const char *path = i % 2 ? "unnamed" : "mesh.stl";
        write_bytes(path, file.bytes, BINARY_SIZE);
        cr_expect_eq(bk_mesh_positions(good_mesh(path)).scalar, BK_FLOAT);
        expect_mesh(good_mesh(path), points, 4, triangles, 2);
    }
    const binary padded = binary_sample("solid");
    write_bytes("padded.stl", padded.bytes, BINARY_SIZE + 2);
    expect_mesh(good_mesh("padded.stl"), points, 4, triangles, 2);
}

Test(stl, damaged_binary_is_refused) {
    binary file = binary_sample("solid");
    write_bytes("bad.stl", file.bytes, BINARY_SIZE - 1);
    expect_bad_mesh("bad.stl", "counts 2 facets, but the file holds 1; it may be truncated");
    write_bytes("bad.stl", file.bytes, BINARY_SIZE + 50);
    expect_bad_mesh("bad.stl", "counts 2 facets, but the file holds 3");
    write_bytes("bad.stl", file.bytes, 83);
    expect_bad_mesh("bad.stl", "truncated within its header");
    put_float(&file, 4, 1, NAN);
    write_bytes("bad.stl", file.bytes, BINARY_SIZE);
    expect_bad_mesh("bad.stl", "facet 1: y is NaN");
    memset(file.bytes + 80, 0xff, 4);
    write_bytes("bad.stl", file.bytes, BINARY_SIZE);
    expect_bad_mesh("bad.stl", "counts 4294967295 facets");
}

Test(stl, damaged_text_is_refused_with_its_line) {
    static const char *const cases[][2] = {
        {"", "bad.stl: the file is empty"},
        {"solid\nendsolid\n", "the mesh has no vertices"},
        {"solid\n" FIRST, "bad.stl:8: the file is truncated"},
        {"solid\n" FACET("0 0 0", "1 inf 0", "0 1 0"), "bad.stl:5: vertex 1: y is infinite"},
        {"solid\n" FACET("0 0 0", "1,5 0 0", "0 1 0"), "bad.stl:5: vertex 1: '1,5' is not"},
        {"solid\nvertex 0 0 0\n" FIRST, "bad.stl:9: facet 0 has 4 vertices"},
        {"solid\n" FIRST "vertex 0 0 0\nendsolid", "facet 1 has no endfacet"},
        {"solid\nv 0 0 0\n", "bad.stl:2: 'v' is not an STL keyword"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_text("bad.stl", cases[i][0]);
        expect_bad_mesh("bad.stl", cases[i][1]);
    }
}

Test(stl, a_later_frame_is_welded_as_the_first) {
    write_text("t0.stl", "solid\n" FIRST SECOND "endsolid");
    const bk_mesh *first = good_mesh("t0.stl");
    bk_mesh *frame = NULL;
    bk_error error = {0};

    write_text("met.stl", "solid\n" FIRST FACET("0 1 0", "1 0 0", "0 0 0") "endsolid");
    cr_assert_eq(bk_mesh_read_frame("met.stl", first, &frame, &error), BK_OK, "%s", error.message);
    expect_mesh(frame, (const double[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0}, 4, triangles, 2);
    bk_mesh_destroy(frame);

    write_text("torn.stl", "solid\n" FIRST FACET("0 1 0", "2 0 0", "1 1 0") "endsolid");
    expect_refusal(bk_mesh_read_frame("torn.stl", first, &frame, &error), &error,
                   "torn.stl: the frames differ: facets 0 and 1 share vertex 1");
    write_text("short.stl", "solid\n" FIRST "endsolid");
    expect_refusal(bk_mesh_read_frame("short.stl", first, &frame, &error), &error,
                   "1 triangles here, 2 in the first");
}

Test(stl, writing_keeps_every_digit_or_refuses) {
    const double thirds[] = {0, 0, 1.0 / 3, 1, 0, 0, 0, 1, 0, 1, 1, 0.1};
    bk_error error = {0};
    cr_assert_eq(
        bk_mesh_write("a.stl", bk_doubles(thirds, 4, 0), bk_indices(triangles, 2), NULL, 0, NULL),
        BK_OK);
    expect_mesh(good_mesh("a.stl"), thirds, 4, triangles, 2);

    const binary file = binary_sample("");
    write_bytes("floats.stl", file.bytes, BINARY_SIZE);
    const bk_mesh *floats = good_mesh("floats.stl");
    cr_assert_eq(bk_mesh_write_frame("b.stl", floats, bk_mesh_positions(floats), NULL), BK_OK);
    cr_expect_eq(bk_mesh_positions(good_mesh("b.stl")).scalar, BK_FLOAT);
    expect_mesh(good_mesh("b.stl"), points, 4, triangles, 2);

    expect_refusal(
        bk_mesh_write("c.stl", bk_doubles(thirds, 4, 0), bk_indices(triangles, 1), NULL, 0, &error),
        &error, "would lose 0 loose edges and 1 loose points");
    expect_refusal(bk_mesh_write("c.stl", bk_doubles(thirds, 4, 0), bk_indices(triangles, 2),
                                 triangles, 1, &error),
                   &error, "would lose 1 loose edges");
    cr_expect_eq(count_files(), 3);
}
