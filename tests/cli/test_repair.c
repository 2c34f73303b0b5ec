#include "program.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

PROGRAM_SUITE(repair);

#define BLADE "v 0.25 0.25 -1\nv 0.25 0.25 1\nv 0.5 0.25 1\n"

Test(repair, intersections_lists_pairs_and_curves) {
    write_text("cut.obj", FLOOR BLADE "f 4 5 6\n");
    const json_t *report =
        buckram_json(0, "intersections cut.obj --pairs p.csv --curves c.obj --backend cpu");
    expect_common_keys(report);
    cr_expect(number_at(report, "intersections") == 1 && number_at(report, "curves") == 1);
    cr_expect_str_eq(read_text("p.csv"), "face0,face1,kind,curve,x0,y0,z0,x1,y1,z1\n"
                                         "0,1,cross,0,0.25,0.25,0,0.375,0.25,0\n");
    cr_expect_str_eq(read_text("c.obj"), "v 0.25 0.25 0\nv 0.375 0.25 0\nl 1 2\n");
    cr_expect(strstr(buckram(2, "intersections cut.obj --curves cut.obj").err, "would overwrite"));
    cr_expect(strstr(buckram(2, "intersections cut.obj --curves c.csv").err, "writes .obj"));
}

Test(repair, untangle_writes_a_mesh_that_does_not_touch) {
    write_text("cut.obj", FLOOR PIERCING);
    const json_t *report = buckram_json(0, "untangle cut.obj -o out.ply --backend cpu");
    cr_expect(number_at(report, "found") == 1 && number_at(report, "intersections") == 0);
    cr_expect_eq(number_at(buckram_json(0, "intersections out.ply --backend cpu"), "intersections"),
                 0);
    expect_json(buckram_json(0, "detect out.ply out.ply --backend cpu"), "earliest_toi", "null");
    cr_expect(strstr(buckram(2, "untangle cut.obj").err, "-o is missing"));
}

Test(repair, untangle_takes_a_side) {
    write_text("blade.obj", BLADE "f 1 2 3\n");
    buckram(0, "untangle blade.obj --obstacle floor.obj --side front -o front.obj --backend cpu");
    buckram(0, "untangle blade.obj --obstacle floor.obj --side back -o back.obj --backend cpu");
    cr_expect_str_neq(read_text("front.obj"), read_text("back.obj"));
    cr_expect(strstr(buckram(2, "untangle blade.obj --side up -o out.obj").err, "auto|front|back"));
}

Test(repair, untangle_lists_the_rest_and_ends_with_3) {
    write_text("blade.obj", BLADE "f 1 2 3\n");
    write_text("pins.txt", "0 1\n");
    const json_t *report = buckram_json(
        3, "untangle blade.obj --obstacle floor.obj --pin pins.txt -o out.obj --backend cpu");
    expect_json(report, "left", "[[0,1]]");
    cr_expect(number_at(report, "intersections") == 1 && access("out.obj", R_OK) == 0);
}
