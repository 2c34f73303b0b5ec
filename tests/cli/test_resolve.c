#include "program.h"

#include "host/io/mesh.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

PROGRAM_SUITE(resolve);

static double coordinate(const char *path, size_t vertex, int axis) {
    double point[3];
    bk_view_point(bk_mesh_positions(good_mesh(path)), vertex, point);
    return point[axis];
}

static double z_of(const char *path, size_t vertex) {
    return coordinate(path, vertex, 2);
}

/// The number that ends a table.
static double last_cell(const char *path) {
    const char *comma = strrchr(read_text(path), ',');
    cr_assert(comma);
    return strtod(comma + 1, NULL);
}

Test(resolve, a_straight_step_is_written_free_of_collisions) {
    const json_t *report = buckram_json(
        0,
        "resolve t0.obj t1.obj -o out.obj --pairs pairs.csv --thickness 0 --friction 0 --straight");
    expect_common_keys(report);
    expect_json(report, "vertex_face", "1");
    expect_json(report, "edge_edge", "0");
    expect_json(report, "capped", "0");
    expect_json(report, "zones", "1");
    expect_json(report, "rigid_vertices", "0");
    expect_json(report, "touching", "[]");
    expect_json(report, "pinched", "[]");
    expect_json(report, "tangled", "[]");
    expect_json(report, "stayed_vertices", "0");
    expect_json(report, "ending", "\"solver\"");
    cr_expect_geq(number_at(report, "rounds"), 2);
    expect_contains(read_text("pairs.csv"), "\nvf,3,0,1,2,");
    expect_json(buckram_json(0, "detect t0.obj out.obj"), "earliest_toi", "null");
    cr_expect_str_eq(
        text_at(report, "digest"),
        text_at(buckram_json(0, "resolve t0.obj t1.obj -o o.ply --repeat 3 --straight"), "digest"));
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
    expect_json(report, "ending", "\"fail-safe\"");
    expect_json(buckram_json(0, "detect t0.ply out.ply"), "earliest_toi", "null");
}

#define DROP "resolve drop0.obj drop1.obj -o out.ply --obstacle floor.obj "

Test(resolve, the_thickness_is_held) {
    buckram(0, DROP "--thickness 0.1");
    cr_expect_float_eq(z_of("out.ply", 0), 0.1, 0.01);
    write_text("thick", "0.4");
    buckram(0, DROP "--vertex-thickness thick");
    cr_expect_float_eq(z_of("out.ply", 0), 0.2, 0.02);
}

Test(resolve, friction_is_the_geometric_mean_of_the_sides) {
    write_text("drop1.obj", "v 0.65 0.25 -1\n");
    buckram(0, DROP "--friction 0.1");
    cr_expect_float_eq(coordinate("out.ply", 0, 0), 0.55, 0.01);
    buckram(0, DROP "--friction 0.1 --obstacle-friction 0.4");
    cr_expect_float_eq(coordinate("out.ply", 0, 0), 0.45, 0.01);
    write_text("far.obj", "v 9 9 9\n");
    buckram(0, DROP "--obstacle far.obj --friction 0.1 --obstacle-friction 0,5");
    cr_expect_float_eq(coordinate("out.ply", 0, 0), 0.65, 1e-9);
}

Test(resolve, velocities_impulses_and_zones_are_written) {
    buckram(0, DROP
            "--duration 0.5 --restitution 0.25 --velocities v.csv --contacts c.csv --zones z.csv");
    expect_contains(read_text("v.csv"), "vertex,vx,vy,vz\n0,");
    cr_expect_eq(count_lines(read_text("v.csv")), 2);
    cr_expect_float_eq(last_cell("v.csv"), 2, 0.05);
    expect_contains(read_text("c.csv"), "w3,jx,jy,jz\nvf,0,1,2,3,0,0,1,");
    cr_expect_float_eq(last_cell("c.csv"), 10, 0.05);
    cr_expect_str_eq(read_text("z.csv"), "vertex,zone\n0,0\n");
    const json_t *still = buckram_json(0, "resolve drop0.obj drop0.obj -o out.ply --zones z.csv");
    expect_json(still, "ending", "\"unchanged\"");
    cr_expect_str_eq(read_text("z.csv"), "vertex,zone\n0,-1\n");
}

Test(resolve, a_guide_confines_the_correction) {
    write_text("guides.csv", "vertex,kind,x,y,z\n0,line,0.1,0,1\n");
    buckram(0, DROP "--guides guides.csv");
    cr_expect_float_eq(coordinate("out.ply", 0, 0) - 0.25, 0.1 * (z_of("out.ply", 0) + 3), 1e-9);
    cr_expect_gt(z_of("out.ply", 0), 0);
}

Test(resolve, attachments_and_the_strain_limit_hold_back) {
    write_text("drop1.obj", "v 0.25 0.25 5\n");
    write_text("ties.csv", "0,1,2,3,0.5,0.25,0.25,2\n");
    buckram(0, DROP "--attachments ties.csv");
    cr_expect_float_eq(z_of("out.ply", 0), 2, 0.05);
    write_text("rod0.obj", "v 0 0 0\nv 0 0 1\nl 1 2\n");
    write_text("rod1.obj", "v 0 0 0\nv 0 0 2\nl 1 2\n");
    buckram(0, "resolve rod0.obj rod1.obj -o out.ply --strain-limit 0.25");
    cr_expect_float_eq(z_of("out.ply", 1) - z_of("out.ply", 0), 1.25, 0.02);
}

Test(resolve, release_lets_a_tangle_part_and_lists_it) {
    write_text("through.obj", FLOOR PIERCING);
    write_text("apart.obj", FLOOR LIFTED);
    const char *line = "resolve through.obj apart.obj -o out.ply --release";
    expect_json(buckram_json(0, line), "tangled", "[0,1,2,3,4,5]");
    cr_expect_eq(z_of("out.ply", 3), 1);
    expect_contains(buckram(0, line).out, "tangled     6 vertices: 0-5\n");
    expect_contains(buckram(0, line).out,
                    "starts tangled, and these vertices were allowed to pass");
    line = "resolve through.obj apart.obj -o out.ply";
    expect_json(buckram_json(0, line), "tangled", "[0,1,2,3,4,5]");
    cr_expect_lt(z_of("out.ply", 3), 1);
    expect_contains(buckram(0, line).out, "the step starts tangled, and stays so");
    cr_expect_null(strstr(buckram(0, "resolve t0.obj t1.obj -o out.ply").out, "tangled"));
}

Test(resolve, conjugate_gradients_end_free_of_collisions_too) {
    buckram(0, "generate twist --triangles 600 -o .");
    const json_t *jacobi =
        buckram_json(0, "resolve t0.ply t1.ply -o out.ply --solver jacobi --straight");
    const json_t *conjugate =
        buckram_json(0, "resolve t0.ply t1.ply -o out.ply --solver cg --straight");
    cr_expect_str_neq(text_at(jacobi, "digest"), text_at(conjugate, "digest"));
    expect_json(buckram_json(0, "detect t0.ply out.ply"), "earliest_toi", "null");
}

Test(resolve, groups_and_masks_choose_what_collides) {
    expect_json(buckram_json(0, DROP "--groups 1,2 --masks 2,1"), "moved_vertices", "1");
    expect_json(buckram_json(0, DROP "--groups 1,2 --masks 1"), "moved_vertices", "0");
}

Test(resolve, the_report_tells_the_quality) {
    // The rod rises, but its lower end is tied to a corner of the floor.
    write_text("rod0.obj", "v 0 0 1\nv 0 0 2\nl 1 2\n");
    write_text("rod1.obj", "v 0 0 4.5\nv 0 0 6.5\nl 1 2\n");
    write_text("ties", "0,2,1");
    const char *line =
        "resolve rod0.obj rod1.obj -o out.ply --obstacle floor.obj --attachments ties";
    const json_t *report = buckram_json(0, line);
    expect_json(report, "legs", "1");
    expect_json(report, "least_gap", "null");
    cr_expect_float_eq(number_at(report, "largest_correction"), 4.5 - z_of("out.ply", 0), 1e-12);
    cr_expect_float_eq(number_at(report, "largest_stretch"), (6.5 - z_of("out.ply", 0)) / 2, 1e-12);
    expect_contains(buckram(0, line).out, "legs        1\nquality     largest correction 3");
    cr_expect_null(strstr(buckram(0, line).out, "least gap"));

    const double least_gap = number_at(buckram_json(0, DROP "--thickness 0.1"), "least_gap");
    cr_expect_float_eq(least_gap, fmin(z_of("out.ply", 0) / 0.1, 1), 1e-6);
    expect_contains(buckram(0, DROP "--thickness 0.1").out, ", least gap ");
}

Test(resolve, a_result_over_t1_keeps_the_text_of_t1) {
    write_text("a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0.3 0.2 1\ng first\nf 1 2 3 4\n");
    buckram(0, "convert a.obj -o a.ply");
    static const char *const lines[] = {"resolve a.obj b.obj -o ./b.obj",
                                        "resolve a.ply b.obj -o b.obj"};
#define TEXTURED "vt 0.5 0.25\ng second\nusemtl silk\nf 1/1 2/1 3/1 4/1\n"
    for (size_t i = 0; i < LENGTH(lines); i++) {
        write_text("b.obj",
                   "mtllib b.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0.3 0.2 -1\n" TEXTURED);
        buckram(0, "resolve a.obj b.obj -o other.obj");
        expect_contains(read_text("other.obj"), "g first\n");
        buckram(0, lines[i]);
        expect_contains(read_text("b.obj"), "mtllib b.mtl\n");
        expect_contains(read_text("b.obj"), TEXTURED);
        cr_expect(z_of("b.obj", 4) > -1 && z_of("b.obj", 4) == z_of("other.obj", 4));
        expect_json(buckram_json(0, "detect a.obj b.obj"), "earliest_toi", "null");
    }
}
