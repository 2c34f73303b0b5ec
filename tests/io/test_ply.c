#include "scratch.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

SCRATCH_SUITE(ply);

#define ASCII "ply\nformat ascii 1.0\n"
#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define FACES "property list uchar int vertex_indices\n"
#define HEADER ASCII "element vertex 3\n" XYZ "element face 1\n" FACES "end_header\n"
#define POINTS "0 0 0\n1 0 0\n0 1 0\n"

static const uint32_t triangle[] = {0, 1, 2};

typedef struct scalar_type {
    const char *name;
    size_t size;
    double extreme;
    bk_scalar read_as;
    bool is_real;
} scalar_type;

static const scalar_type types[] = {
    {"char", 1, -128, BK_FLOAT, false},          {"uint8", 1, 255, BK_FLOAT, false},
    {"int16", 2, -32768, BK_FLOAT, false},       {"ushort", 2, 65535, BK_FLOAT, false},
    {"int", 4, -2147483647.0, BK_DOUBLE, false}, {"uint32", 4, 4294967295.0, BK_DOUBLE, false},
    {"int64", 8, -1e15, BK_DOUBLE, false},       {"float32", 4, (double)-0.1F, BK_FLOAT, true},
    {"double", 8, -0.1, BK_DOUBLE, true},
};

typedef struct buffer {
    char bytes[1024];
    size_t size;
} buffer;

static void put(buffer *file, const scalar_type *type, bool big_endian, double value) {
    uint64_t bits = (uint64_t)(int64_t)value;
    if (type->is_real && type->size == 8) memcpy(&bits, &value, 8);
    if (type->is_real && type->size == 4) {
        uint32_t narrow;
        memcpy(&narrow, &(float){(float)value}, 4);
        bits = narrow;
    }
    for (size_t i = 0; i < type->size; i++)
        file->bytes[file->size++] = (char)(bits >> 8 * (big_endian ? type->size - 1 - i : i));
}

static buffer binary_triangle(const scalar_type *type, bool big_endian) {
    buffer file;
    const char *name = type->name;
    file.size = (size_t)snprintf(file.bytes, sizeof file.bytes,
                                 "ply\r\nformat binary_%s_endian 1.0\r\nelement vertex 3\r\n"
                                 "property %s x\r\nproperty %s extra\r\nproperty %s y\r\n"
                                 "property %s z\r\nelement face 1\r\n"
                                 "property list %s %s vertex_index\r\nend_header\r\n",
                                 big_endian ? "big" : "little", name, name, name, name, name, name);
    // The data begins with the bytes of line ends, which the header must leave alone.
    const double values[] = {10, 9, 13, 0, 1, 9, type->extreme, 0, 0, 9, 1, 2, 3, 0, 1, 2};
    for (size_t i = 0; i < LENGTH(values); i++) put(&file, type, big_endian, values[i]);
    return file;
}

Test(ply, every_type_reads_in_both_byte_orders) {
    for (size_t i = 0; i < 2 * LENGTH(types); i++) {
        const scalar_type *type = &types[i / 2];
        const buffer file = binary_triangle(type, i % 2);
        write_bytes("mesh.PLY", file.bytes, file.size);
        const bk_mesh *mesh = good_mesh("mesh.PLY");
        const double points[] = {10, 13, 0, 1, type->extreme, 0, 0, 1, 2};
        cr_expect_eq(bk_mesh_positions(mesh).scalar, type->read_as, "%s", type->name);
        expect_mesh(mesh, points, 3, triangle, 1);
    }
}

Test(ply, a_file_cut_anywhere_is_refused) {
    const buffer file = binary_triangle(&types[LENGTH(types) - 1], false);
    for (size_t size = 0; size < file.size; size++) {
        remove("cut.ply"); // Some file systems go to the disk whenever a file is truncated.
        write_bytes("cut.ply", file.bytes, size);
        expect_bad_mesh("cut.ply", size + 100 > file.size ? "truncated" : "cut.ply");
    }
}

Test(ply, extra_elements_are_skipped_and_edges_kept) {
    write_text("rich.ply", ASCII
               "comment element vertex 9\nobj_info x\nelement camera 1\nproperty float x\n"
               "element nothing 999999999999999\n"
               "element face 1\nproperty uchar flags\n" FACES "property list uchar float texcoord\n"
               "element vertex 3\nproperty float nx\n" XYZ
               "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n"
               "5\n7 3 0 1 2 2 0.5 0.5\n\nnan 0 0 0\r\n1\t1 0 0.1 \n1 0 1 0\n2 0");
    const bk_mesh *mesh = good_mesh("rich.ply");
    const double points[] = {0, 0, 0, 1, 0, (double)0.1F, 0, 1, 0};
    expect_mesh(mesh, points, 3, triangle, 1);
    size_t count = 0;
    const uint32_t *edges = bk_mesh_edges(mesh, &count);
    cr_assert_eq(count, 1);
    cr_expect(edges[0] == 2 && edges[1] == 0);
}

Test(ply, a_float_in_text_is_rounded_once) {
    // Just above the midpoint of two floats; by way of a double it would round down to 1.
    write_text("tie.ply", ASCII "element vertex 1\n" XYZ "end_header\n1.0000000596046447754 0 0\n");
    expect_mesh(good_mesh("tie.ply"), (const double[]){1 + 0x1p-23, 0, 0}, 1, NULL, 0);
}

Test(ply, errors_name_the_element_and_the_cause) {
    static const char *const cases[][2] = {
        {HEADER "0 0 0\n1 nan 0\n0 1 0\n3 0 1 2\n", "bad.ply:11: vertex 1: y is NaN"},
        {HEADER "0 0 0\n1 0 1e39\n0 1 0\n3 0 1 2\n", "bad.ply:11: vertex 1: z is infinite"},
        {HEADER POINTS "3 0 1 3\n", "bad.ply:13: face 0: vertex index 3 is out of range"},
        {HEADER POINTS "3 0 -1 2\n", "face 0: vertex index -1 is out of range"},
        {HEADER POINTS "0\n", "face 0: a face has no vertices"},
        {HEADER POINTS "-3 0 1 2\n", "face 0: a list of length -3"},
        {HEADER POINTS "4000000000 0 1 2\n", "face 0: the line has fewer values"},
        {HEADER POINTS, "face 0: the file is truncated"},
        {HEADER POINTS "3 0 1 2\n3 2 1 0\n", "bad.ply:14: data follows the last element"},
        {HEADER "0 0 0\n1 0 0\n3 0 1 2\n", "vertex 2: the line has more values"},
        {HEADER "0 0 0,5\n", "vertex 0: '0,5' is not a number"},
        {"ply\nformat binary_big_endian 1.0\nelement vertex 4000000000\n" XYZ "end_header\n",
         "bad.ply: vertex 0: the file is truncated, or the header's count of 4000000000"},
        {ASCII "element vertex -1\n", "bad.ply:3: '-1' is not a count"},
        {ASCII "element vertex 1\nproperty float x\nend_header\n0\n", "needs x, y and z"},
        {ASCII "element vertex 1\nproperty half x\n", "bad.ply:4: 'half' is not a PLY type"},
        {ASCII "element tristrips 1\n", "triangle strips are not supported"},
        {ASCII "property float x\n", "a property comes before any element"},
        {"ply\nend_header\n", "no format line"},
        {"v 0 0 0\n", "not a PLY file"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_text("bad.ply", cases[i][0]);
        expect_bad_mesh("bad.ply", cases[i][1]);
    }
}
