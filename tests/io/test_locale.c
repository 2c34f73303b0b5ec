// A host program may have set a locale whose decimal mark is a comma.
#include "host/io/lists.h"
#include "host/io/sequence.h"
#include "scratch.h"

#include <locale.h>
#include <stdio.h>

SCRATCH_SUITE(locale);

static const char *const outputs[] = {"o.obj", "o.stl", "o.off", "o.vtp", "o.pvd", "o.txt"};

static void read_and_write(void) {
    bk_mesh_size size;
    for (size_t i = 0; i + 1 < LENGTH(outputs); i++) {
        const bk_frame_files frames = {(const char *[]){"in.obj", "in.ply"}, i == 4 ? 2 : 1, NULL};
        cr_assert_eq(bk_frames_convert(&(bk_conversion){.frames = frames, .frame_rate = 2.5},
                                       outputs[i], &size, NULL),
                     BK_OK);
    }
    double values[3];
    cr_assert_eq(bk_values_read("in.txt", "mass", 3, values, NULL), BK_OK);
    cr_assert_eq(bk_values_write("o.txt", values, 3, NULL), BK_OK);
}

Test(locale, every_reader_and_writer_gives_the_same_bytes) {
    write_text("in.obj", "v 0.5 0 0\nv 1234.25 1 1.5e30\nv 0 1.5 2\nvn 0 0 1\nf 1//1 2//1 3//1\n");
    write_text("in.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n"
                         "property float y\nproperty float z\nelement face 1\n"
                         "property list uchar int vertex_indices\nend_header\n"
                         "0.5 0 0\n1.25 1 0\n0 1.5 2\n3 0 1 2\n");
    write_text("in.txt", "0.5\n1234.25\n1.5e30\n");
    read_and_write();
    const char *plain[LENGTH(outputs)], *piece = read_text("o_0001.vtp");
    for (size_t i = 0; i < LENGTH(outputs); i++) {
        plain[i] = read_text(outputs[i]);
        remove(outputs[i]);
    }
    enter_comma_locale();
    read_and_write();
    for (size_t i = 0; i < LENGTH(outputs); i++) cr_expect_str_eq(read_text(outputs[i]), plain[i]);
    cr_expect_str_eq(read_text("o_0001.vtp"), piece);
    const double points[] = {0.5, 0, 0, 1234.25, 1, 1.5e30, 0, 1.5, 2};
    for (size_t i = 0; i < 3; i++)
        expect_mesh(good_mesh(outputs[i]), points, 3, (const uint32_t[]){0, 1, 2}, 1);
    cr_expect_str_eq(localeconv()->decimal_point, ",");
}
