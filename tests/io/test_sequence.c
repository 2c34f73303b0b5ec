// VTK itself reads the collections back, in tests/python/test_vtk_files.py.
#include "host/io/sequence.h"
#include "host/io/step.h"
#include "scratch.h"

#include <stdlib.h>

SCRATCH_SUITE(sequence);

static bk_status convert(const char *second, size_t count, const char *path, bk_error *error) {
    write_text("a.obj", "v 1 2 0.5\n");
    write_text("b.obj", second);
    const char *paths[1100] = {0};
    for (size_t i = 0; i < count; i++) paths[i] = i ? "b.obj" : "a.obj";
    bk_mesh_size size;
    return bk_frames_convert(&(bk_conversion){.frames = {paths, count, NULL}, .frame_rate = 4},
                             path, &size, error);
}

Test(sequence, a_point_cache_has_its_header_and_then_floats) {
    cr_assert_eq(convert("v -2 0 1\n", 2, "out.pc2", NULL), BK_OK);
    static const char expected[] = "POINTCACHE2\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\x80\x3f\2\0\0\0"
                                   "\0\0\x80\x3f\0\0\0\x40\0\0\0\x3f"
                                   "\0\0\0\xc0\0\0\0\0\0\0\x80\x3f";
    cr_expect_arr_eq(read_text("out.pc2"), expected, sizeof expected);
}

Test(sequence, a_bad_later_frame_touches_no_file) {
    write_text("out.pvd", "earlier");
    write_text("out_0000.vtp", "earlier");
    bk_error error = {0};
    expect_refusal(convert("v 0 0 0\nv 1 1 1\n", 2, "out.pvd", &error), &error, "frames differ");
    expect_refusal(convert("v 0 1e39 0\n", 2, "out.pc2", &error), &error,
                   "frame 1, vertex 0: y is too large for a float");
    cr_expect_str_eq(read_text("out.pvd"), "earlier");
    cr_expect_str_eq(read_text("out_0000.vtp"), "earlier");
    cr_expect_eq(count_files(), 4);
}

Test(sequence, more_frames_than_a_process_has_descriptors) {
    cr_assert_eq(convert("v 0 0 0\n", 1100, "out.pvd", NULL), BK_OK);
    cr_expect_eq(count_files(), 2 + 1 + 1100);
    expect_contains(read_text("out.pvd"), "timestep=\"274.75\" part=\"0\" file=\"out_1099.vtp\"");
}

Test(sequence, names_that_cannot_be_written_are_refused) {
    static const char *const names[] = {"a\nb.pvd", "caf\xe9.pvd", "\xc0\xa2.pvd",
                                        "\xed\xa0\x80.pvd", "\xef\xbf\xbf.pvd"};
    bk_error error = {0};
    for (size_t i = 0; i < LENGTH(names); i++)
        expect_refusal(convert("v 0 0 0\n", 2, names[i], &error), &error, "must be UTF-8");
    expect_refusal(convert("v 0 0 0\n", 2, "out.ply", &error), &error,
                   "must end in .pvd, .pc2 or .glb");
    cr_expect_eq(count_files(), 2);
}

Test(sequence, a_folder_sorts_by_number_and_holds_each_frame_once) {
    static const char *const names[] = {"./f_-10.obj", "./f_-2.obj", "./f_0.PLY", "./f_2.obj",
                                        "./f_009.stl", "./f_10.obj", "./g-2.obj", "./g-10.obj"};
    for (size_t i = 0; i < LENGTH(names); i++) write_text(names[5 * i % LENGTH(names)], "");
    write_text("._f_2.obj", "");
    write_text("f_2.mtl", "");
    bk_arena memory = {0};
    bk_frame_files frames;
    bk_error error = {0};
    cr_assert_eq(bk_folder_frames(".", &memory, &frames, &error), BK_OK);
    cr_assert_eq(frames.count, LENGTH(names));
    for (size_t i = 0; i < LENGTH(names); i++) cr_expect_str_eq(frames.paths[i], names[i]);
    write_text("f_2.ply", "");
    expect_refusal(bk_folder_frames(".", &memory, &frames, &error), &error,
                   "f_2.obj and f_2.ply are one");
    bk_arena_free(&memory);
}
