#include "scratch.h"

#include <sys/stat.h>
#include <unistd.h>

SCRATCH_SUITE(obj_rewrite);

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

/// Writes `source` at `points`, or where it is, and returns the text.
static const char *rewritten(const char *source, const double *points, const char *path) {
    const bk_mesh *first = good_mesh(source);
    const bk_view own = bk_mesh_positions(first);
    const bk_view positions = points ? bk_doubles(points, own.count, 0) : own;
    bk_error error = {0};
    cr_assert_eq(bk_mesh_write_frame(path, first, positions, &error), BK_OK, "%s", error.message);
    const bk_triangles triangles = bk_mesh_triangles(first);
    expect_mesh(good_mesh(path), positions.data, own.count, triangles.indices, triangles.count);
    return read_text(path);
}

Test(obj_rewrite, only_the_positions_change) {
    write_text("in.obj",
               "# shirt\r\nmtllib a.mtl\r\no Shirt\r\nv 0 0 0 1 0.5 0\r\nv 1 \\\r\n0 0\r\n"
               "v 1 1 0\r\nv 0 1 0\r\nvt 0.10 0.2\r\nvt 1 1\r\ng left arm\r\n"
               "usemtl wool#2\r\ns 1\r\nf 1/1 2/2 -2/-1 4/1\r\nl 1 3 4\r\np 2");
    cr_expect_str_eq(
        rewritten("in.obj", (const double[]){0, 0, 2, 1, 0, 2, 1, 1, 2, 0, 1, 2.5}, "out.obj"),
        "# shirt\nmtllib a.mtl\no Shirt\nv 0 0 2 1 0.5 0\nv 1 0 2\nv 1 1 2\nv 0 1 2.5\n"
        "vt 0.10 0.2\nvt 1 1\ng left arm\nusemtl wool#2\ns 1\nf 1/1 2/2 -2/-1 4/1\nl 1 3 4\np 2\n");
}

Test(obj_rewrite, a_polygon_that_would_split_otherwise_names_its_triangles) {
    write_text("in.obj", SQUARE "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
    const double dart[] = {0, 0, 0, 0.25, 0.5, 0, 1, 1, 0, 0, 1, 0};
    expect_contains(rewritten("in.obj", dart, "out.obj"),
                    "\n# buckram-split 1 2 3 1 3 4\nf 1/1 2/2 3/3 4/4\n");
    cr_expect_str_eq(rewritten("out.obj", NULL, "again.obj"), read_text("out.obj"));

    write_text("dart.obj", "v 0 0 0\nv 0.25 0.5 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    expect_contains(rewritten("dart.obj", NULL, "out.obj"), "f 1 2 3 4\n");
    const double square[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
    expect_contains(rewritten("dart.obj", square, "out.obj"),
                    "\n# buckram-split 4 1 2 3 4 2\nf 1 2 3 4\n");
    cr_expect_str_eq(rewritten("out.obj", dart, "back.obj"), read_text("dart.obj"));
}

Test(obj_rewrite, a_split_that_does_not_fit_the_next_face_is_dropped) {
    static const char *const texts[] = {SQUARE "# buckram-split 4 1 2 3 4 5\nf 1 2 3 4\n",
                                        SQUARE "# buckram-split 4 1 2 3 4 0\nf 1 2 3 4\n",
                                        SQUARE "# buckram-split 4 1 2\nf 1 2 3 4\n",
                                        SQUARE "# buckram-split 4 1 2 3 4 2 1\nf 1 2 3 4\n",
                                        "# buckram-split 4 1 2 3 4 2\n" SQUARE "f 1 2 3 4\n"};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        write_text("in.obj", texts[i]);
        cr_expect_str_eq(rewritten("in.obj", NULL, "out.obj"), SQUARE "f 1 2 3 4\n");
    }
}

Test(obj_rewrite, names_in_utf16_come_out_as_utf8) {
    static const uint16_t text[] = u"\ufeffv 0 0 0\ng \u00e9\u7d79\U0001f9f5\n";
    write_bytes("in.obj", text, sizeof text - sizeof *text);
    cr_expect_str_eq(rewritten("in.obj", NULL, "out.obj"), u8"v 0 0 0\ng \u00e9\u7d79\U0001f9f5\n");
}

Test(obj_rewrite, faces_that_shared_a_normal_get_their_own) {
    write_text("in.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 2 0 0\nv 3 0 0\nv 2 1 0\nvn 0 0 1\n"
                         "f 1//1 2//1 3//1\nf 4//-1 5//1 6//1\n");
    const double turned[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 2, 0, 0, 2, 1, 0, 2, 0, 1};
    const char *text = rewritten("in.obj", turned, "out.obj");
    expect_contains(text, "v 0 1 0\nvn 0 0 1\nv 2 0 0\nvn 1 0 0\n");
    expect_contains(text, "vn 1 0 0\nf 1//1 2//2 3//3\nf 4//4 5//5 6//6\n");
}

Test(obj_rewrite, edges_stay_smooth_or_sharp) {
    const double folded[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
    write_text("smooth.obj", SQUARE "vn 0 0 1\nf 1//1 2//1 3//1\nf 1//1 3//1 4//1\n");
    expect_contains(rewritten("smooth.obj", folded, "out.obj"),
                    "v 0 0 0\nvn 0.7071068 0 0.7071068\nv");
    write_text("sharp.obj", SQUARE "vn 0 0 1\nvn 0 0 1\nf 1//1 2//1 3//1\nf 1//2 3//2 4//2\n");
    expect_contains(rewritten("sharp.obj", folded, "out.obj"), "v 0 0 0\nvn 0 0 1\nvn 1 0 0\nv");
}

Test(obj_rewrite, materials_are_found_from_the_new_place) {
    cr_assert(!mkdir("model", 0777) && !mkdir("models", 0777) && !mkdir("models/safe", 0777) &&
              !symlink("models/safe", "link"));
    write_text("model/in.obj",
               "mtllib a.mtl my shirt.MTL # c\nmtllib /b.mtl C:\\c.mtl\nmtllib#\n" SQUARE);
    expect_contains(rewritten("model/in.obj", NULL, "out.obj"),
                    "mtllib model/a.mtl model/my shirt.MTL # c\nmtllib /b.mtl C:\\c.mtl\n");
    expect_contains(rewritten("model/in.obj", NULL, "link/out.obj"), "mtllib ../../model/a.mtl ");
    expect_contains(rewritten("model/in.obj", NULL, "model/in.obj"), "mtllib a.mtl my shirt.MTL");
}

Test(obj_rewrite, bad_arguments_are_refused) {
    write_text("in.obj", SQUARE);
    const bk_mesh *first = good_mesh("in.obj");
    bk_view positions = bk_mesh_positions(first);
    bk_error error = {0};
    expect_refusal(bk_mesh_write_frame("a.obj", NULL, positions, &error), &error, "first is NULL");
    expect_refusal(bk_mesh_write_frame(NULL, first, positions, &error), &error, "path is NULL");
    positions.count--;
    expect_refusal(bk_mesh_write_frame("a.obj", first, positions, &error), &error, "has 3 points");
}

Test(obj_rewrite, files_from_modelling_tools) {
    require_shared(BK_SHARED_DIR "/meshes");
    expect_contains(rewritten(BK_SHARED_DIR "/meshes/suzanne.obj", NULL, "a.obj"),
                    "f 1//1 3//3 45//45 47//47\n");
    expect_contains(rewritten(BK_SHARED_DIR "/meshes/spot.obj", NULL, "a.obj"),
                    "f 739/1 735/2 736/3\n");
    rewritten(BK_SHARED_DIR "/meshes/teapot.obj", NULL, "a.obj");
}

Test(obj_rewrite, a_comment_may_hold_zero_bytes) {
    static const char text[] = "\xef\xbb\xbf#\0#\0\0\nv 1 2 3";
    write_bytes("zeros.obj", text, sizeof text - 1);
    const bk_mesh *mesh = good_mesh("zeros.obj");
    cr_assert_eq(bk_mesh_write_frame("copy.obj", mesh, bk_mesh_positions(mesh), NULL), BK_OK);
    expect_mesh(good_mesh("copy.obj"), (double[]){1, 2, 3}, 1, (uint32_t[]){0}, 0);
}
