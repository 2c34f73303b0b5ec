#include "program.h"

#include "io/mesh.h"

#include <math.h>

PROGRAM_SUITE(resolve);

static double z_of(const char *path, size_t vertex) {
    double point[3];
    bk_view_point(bk_mesh_positions(good_mesh(path)), vertex, point);
    return point[2];
}

Test(resolve, the_written_step_is_free_of_collisions) {
    const json_t *report = buckram_json(
        0, "resolve t0.obj t1.obj -o out.obj --pairs pairs.csv --thickness 0 --friction 0");
    expect_common_keys(report);
    expect_json(report, "vertex_face", "1");
    expect_json(report, "edge_edge", "0");
    expect_json(report, "capped", "0");
    expect_json(report, "zones", "1");
    expect_json(report, "rigid_vertices", "0");
    expect_json(report, "touching", "[]");
    expect_json(report, "pinched", "[]");
    expect_json(report, "tangled", "[]");
    cr_expect_geq(number_at(report, "rounds"), 2);
    expect_contains(read_text("pairs.csv"), "\nvf,3,0,1,2,");
    expect_json(buckram_json(0, "detect t0.obj out.obj"), "earliest_toi", "null");
    cr_expect_str_eq(
        text_at(report, "digest"),
        text_at(buckram_json(0, "resolve t0.obj t1.obj -o o.ply --repeat 3"), "digest"));
}

Test(resolve, pins_reach_their_place) {
    write_text("pins.csv", "vertex\r\n0\r\n1\r\n2\r\n");
    buckram(0, "resolve t0.obj t1.obj -o out.ply --pin pins.csv");
    for (size_t vertex = 0; vertex < 3; vertex++) cr_expect_eq(z_of("out.ply", vertex), 0);
    cr_expect_gt(z_of("out.ply", 3), 0);
}

Test(resolve, obstacles_hold_and_are_not_written) {
    buckram(0, "resolve drop0.obj drop1.obj -o out.ply --obstacle floor.obj");
    cr_expect_eq(bk_mesh_positions(good_mesh("out.ply")).count, 1);
    cr_expect_eq(bk_mesh_triangles(good_mesh("out.ply")).count, 0);
    cr_expect_gt(z_of("out.ply", 0), 0);
}

Test(resolve, masses_weigh_the_momentum) {
    write_text("masses", "1\n1\n1\n100\n");
    buckram(0, "resolve t0.obj t1.obj -o out.ply --mass masses");
    double moment = 100 * z_of("out.ply", 3);
    for (size_t vertex = 0; vertex < 3; vertex++) moment += z_of("out.ply", vertex);
    cr_expect_leq(fabs(moment + 300), 1e-9);
}

Test(resolve, the_output_is_as_precise_as_the_most_precise_input) {
    const float start[] = {0.25F, 0.25F, 1}, end[] = {0.25F, 0.25F, 0.1F};
    const bk_triangles none = bk_indices(NULL, 0);
    cr_assert_eq(bk_mesh_write("a.ply", bk_floats(start, 1, 0), none, NULL, 0, NULL), BK_OK);
    cr_assert_eq(bk_mesh_write("b.ply", bk_floats(end, 1, 0), none, NULL, 0, NULL), BK_OK);
    buckram(0, "resolve a.ply b.ply -o float.ply");
    buckram(0, "resolve a.ply b.ply -o double.ply --obstacle floor.obj");
    cr_expect_eq(bk_mesh_positions(good_mesh("float.ply")).scalar, BK_FLOAT);
    cr_expect_eq(bk_mesh_positions(good_mesh("double.ply")).scalar, BK_DOUBLE);
    cr_expect(z_of("float.ply", 0) == 0.1F && z_of("double.ply", 0) == 0.1F);
}

Test(resolve, a_pinch_is_exit_3_with_the_output_written) {
    write_text("lid0.obj", "v -9 -9 2\nv 9 -9 2\nv 0 9 2\nf 1 2 3\n");
    write_text("lid1.obj", "v -9 -9 -2\nv 9 -9 -2\nv 0 9 -2\nf 1 2 3\n");
    write_text("base.obj", "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n");
    const char *line =
        "resolve drop0.obj drop0.obj -o out.obj --obstacle base.obj --obstacle lid0.obj,lid1.obj";
    expect_json(buckram_json(3, line), "pinched", "[0]");
    cr_expect_eq(bk_mesh_positions(good_mesh("out.obj")).count, 1);
    expect_contains(buckram(3, line).out, "pinched     1 vertex: 0\n");
}

Test(resolve, vertices_that_touch_at_the_start_are_listed) {
    write_text("rest.obj", FLOOR "v 0.25 0.25 0\n");
    expect_json(buckram_json(0, "resolve rest.obj t0.obj -o out.obj"), "touching", "[0,1,2,3]");
    expect_contains(buckram(0, "resolve rest.obj t0.obj -o out.obj").out, "4 vertices: 0-3\n");
}

Test(resolve, the_fail_safe_ends_one_round) {
    buckram(0, "generate twist --triangles 600 -o .");
    const json_t *report = buckram_json(0, "resolve t0.ply t1.ply -o out.ply --rounds 1");
    cr_expect_gt(number_at(report, "rigid_vertices"), 0);
    expect_json(buckram_json(0, "detect t0.ply out.ply"), "earliest_toi", "null");
}
