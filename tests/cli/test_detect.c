#include "program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

PROGRAM_SUITE(detect);

#define PAIRS_HEADER \
    "type,v0,v1,v2,v3,toi,step,face,object0,object1,px,py,pz,nx,ny,nz,w0,w1,w2,w3\n"

// Row 0 is the header.
static double cell(const char *table, size_t row, size_t column) {
    cr_assert_lt(row, count_lines(table));
    for (; row > 0; row--) table += strcspn(table, "\n") + 1;
    for (; column > 0; column--) table += strcspn(table, ",") + 1;
    return strtod(table, NULL);
}

Test(detect, reports_the_collision_as_json_and_csv) {
    const json_t *report =
        buckram_json(0, "detect t0.obj t1.obj --backend cpu --threads 2 --pairs pairs.csv");
    expect_common_keys(report);
    expect_json(report, "backend", "\"cpu\"");
    expect_json(report, "threads", "2");
    expect_json(report, "vertices", "4");
    expect_json(report, "triangles", "1");
    expect_json(report, "vertex_face", "1");
    expect_json(report, "edge_edge", "0");
    expect_json(report, "capped", "0");
    expect_time(number_at(report, "earliest_toi"), 0.25);

    const char *table = read_text("pairs.csv");
    expect_contains(table, PAIRS_HEADER "vf,3,0,1,2,");
    cr_expect_eq(count_lines(table), 2);
    cr_expect_eq(cell(table, 1, 5), number_at(report, "earliest_toi"));
    const double rest[] = {0, 0, 0, 0, 0.25, 0.25, 0, 0, 0, 1, 1, -0.5, -0.25, -0.25};
    for (size_t i = 0; i < LENGTH(rest); i++)
        cr_expect_leq(fabs(cell(table, 1, 6 + i) - rest[i]), 1e-8, "column %zu", 6 + i);
}

Test(detect, the_readable_report_has_counts_and_stage_times) {
    const char *out = buckram(0, "detect t0.obj t1.obj --repeat 3").out;
    expect_contains(out, "1 vertex-face, 0 edge-edge");
    expect_contains(out, "refit");
    expect_contains(out, "medians of 3");
}

Test(detect, each_step_gets_a_line_and_its_own_rows) {
    const char *out = buckram(0, "detect t0.obj t0.obj t1.obj t0.obj --json --pairs p.csv").out;
    cr_assert_eq(count_lines(out), 3);
    expect_json(json_line(out, 0), "earliest_toi", "null");
    expect_time(number_at(json_line(out, 1), "earliest_toi"), 0.25);
    expect_time(number_at(json_line(out, 2), "earliest_toi"), 0.75);
    cr_expect_str_neq(text_at(json_line(out, 1), "digest"), text_at(json_line(out, 2), "digest"));
    cr_expect_str_eq(text_at(json_line(out, 1), "digest"),
                     text_at(buckram_json(0, "detect t0.obj t1.obj --repeat 2"), "digest"));
    const char *table = read_text("p.csv");
    cr_expect_eq(count_lines(table), 3);
    cr_expect(cell(table, 1, 6) == 1 && cell(table, 2, 6) == 2);
}

Test(detect, obstacles_are_numbered_after_the_mesh) {
    write_text("risen.obj", "v 0 0 4\nv 1 0 4\nv 0 1 4\nf 1 2 3\n");
    buckram(0, "detect drop0.obj drop1.obj --obstacle floor.obj --obstacle floor.obj,risen.obj "
               "--pairs pairs.csv");
    const char *table = read_text("pairs.csv");
    cr_assert_eq(count_lines(table), 3, "%s", table); // The obstacles ignore each other.
    expect_contains(table, "\nvf,0,1,2,3,");
    expect_contains(table, "\nvf,0,4,5,6,");
    expect_time(cell(table, 1, 5), 0.25);
    expect_time(cell(table, 2, 5), 0.125);
    cr_expect(cell(table, 2, 7) == 1 && cell(table, 2, 8) == 0 && cell(table, 2, 9) == 2);
}

Test(detect, rods_collide_edge_to_edge) {
    write_text("rods0.obj", "v -1 0 0\nv 1 0 0\nv 0 -1 1\nv 0 1 1\nl 1 2\nl 3 4\n");
    write_text("rods1.obj", "v -1 0 0\nv 1 0 0\nv 0 -1 -1\nv 0 1 -1\nl 1 2\nl 3 4\n");
    const printed result = buckram(0, "detect rods0.obj rods1.obj --pairs /dev/stdout");
    expect_contains(result.out, PAIRS_HEADER "ee,0,1,2,3,");
    cr_expect_eq(count_lines(result.out), 2);
    cr_expect_eq(cell(result.out, 1, 7), -1);
    expect_contains(result.err, "1 edge-edge");
}

Test(detect, pins_and_the_self_collision_switch_skip_pairs) {
    write_text("all", "0 1 2 3");
    write_text("floor", "0 1 2");
    expect_json(buckram_json(0, "detect t0.obj t1.obj --pin all"), "vertex_face", "0");
    expect_json(buckram_json(0, "detect t0.obj t1.obj --pin floor"), "vertex_face", "1");
    expect_json(buckram_json(0, "detect t0.obj t1.obj --no-self-collision"), "vertex_face", "0");
    expect_json(buckram_json(0, "detect t0.obj t1.obj --no-self-collision --obstacle floor.obj "
                                "--pin floor"),
                "vertex_face", "1");
}

Test(detect, weld_closes_a_seam) {
    write_text("seam.obj", FLOOR "v 1 0 0\nv 1 1 0\nv 0 1 0\nf 4 5 6\n");
    cr_expect_gt(number_at(buckram_json(0, "detect seam.obj seam.obj"), "vertex_face"), 0);
    expect_json(buckram_json(0, "detect seam.obj seam.obj --weld"), "earliest_toi", "null");
}

Test(detect, thickness_brings_the_time_forward) {
    write_text("thickness", "0.2 0.2 0.2 0\n");
    static const char *const lines[] = {"detect t0.obj t1.obj --thickness 0.1",
                                        "detect t0.obj t1.obj --thickness 0.1 --earliest",
                                        "detect t0.obj t1.obj --vertex-thickness thickness"};
    for (size_t i = 0; i < LENGTH(lines); i++) {
        const double gap = 1 - 4 * number_at(buckram_json(0, lines[i]), "earliest_toi");
        cr_expect(gap >= 0.1 - 1e-15 && gap <= 0.1001 + 1e-11, "%s: %g", lines[i], gap);
    }
}

Test(detect, safe_times_have_a_row_for_each_vertex) {
    write_text("far.obj", "v 9 9 9\n");
    buckram(0, "detect t0.obj t1.obj --obstacle far.obj --safe-times times.csv");
    const char *table = read_text("times.csv");
    expect_contains(table, "step,vertex,toi\n0,0,");
    for (size_t row = 1; row <= 4; row++) expect_time(cell(table, row, 2), 0.25);
    expect_contains(table, "\n0,4,1\n");
}

Test(detect, json_is_valid_whatever_a_file_is_called) {
    write_text("\xc3\xa9\"\\\n\xff\xed\xa0\x80.obj", FLOOR);
    const json_t *report = buckram_json(0, "detect \xc3\xa9\"\\\n\xff\xed\xa0\x80.obj floor.obj");
    cr_expect_str_eq(json_string_value(json_array_get(json_object_get(report, "files"), 0)),
                     "\u00e9\"\\\n\ufffd\ufffd\ufffd\ufffd.obj");
}

Test(detect, real_cloth) {
#define FUNNEL BK_SHARED_DIR "/scenes/cloth-funnel"
    require_shared(FUNNEL);
    char *argv[] = {BK_PROGRAM, "detect", FUNNEL "/t0.ply", FUNNEL "/t1.ply", "--json", NULL};
    cr_assert_eq(run_program(argv, "out", "err"), 0);
    const json_t *report = json_line(read_text("out"), 0);
    expect_json(report, "triangles", "18484");
    const double faces = number_at(report, "vertex_face"), edges = number_at(report, "edge_edge");
    cr_expect(faces >= 27 && edges >= 107 && faces + edges <= 27 + 107 + 5);
}

Test(detect, remesh_takes_steps_of_different_topology) {
    write_text("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv .2 .2 1\nv .3 .2 3\nf 1 2 3\n");
    write_text("b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv .2 .2 -1\nv .3 .2 -1\nf 1 2 3\n");
    buckram(0, "detect --remesh t0.obj t1.obj a.obj b.obj --pairs pairs.csv");
    const char *table = read_text("pairs.csv");
    cr_assert_eq(count_lines(table), 4);
    cr_expect(cell(table, 1, 6) == 0 && cell(table, 3, 6) == 1 && cell(table, 3, 1) == 4);
    expect_contains(buckram(2, "detect --remesh t0.obj t1.obj a.obj").err,
                    "two files for each step");
}

static void expect_second_frame(const char *frames, const char *expected, bool warns) {
    char line[200];
    snprintf(line, sizeof line, "detect %s --backend cpu --json", frames);
    const printed run = buckram(0, line);
    const json_t *files = json_object_get(json_line(run.out, 0), "files");
    cr_expect_str_eq(json_string_value(json_array_get(files, 1)), expected, "%s", frames);
    cr_expect_eq(strstr(run.err, "2 before 10") != NULL, warns, "%s", frames);
}

Test(detect, frames_from_a_folder_or_a_shell_are_in_the_order_of_their_numbers) {
    cr_assert_eq(mkdir("f", 0700), 0);
    write_text("f/1.obj", FLOOR);
    write_text("f/2.obj", FLOOR);
    write_text("f/10.obj", FLOOR);
    expect_second_frame("f", "f/2.obj", false);
    expect_second_frame("f/1.obj f/2.obj f/10.obj", "f/2.obj", false);
    expect_second_frame("f/1.obj f/10.obj f/2.obj", "f/2.obj", true);
    expect_second_frame("f/10.obj f/1.obj f/2.obj", "f/2.obj", true);
    expect_second_frame("f/10.obj f/2.obj", "f/2.obj", false);
    expect_second_frame("f/2.obj f/10.obj f/1.obj", "f/10.obj", false);
    expect_second_frame("f/1.obj f/10.obj f/1.obj", "f/10.obj", false);
}
