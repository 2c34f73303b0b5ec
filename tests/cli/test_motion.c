#include "program.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

PROGRAM_SUITE(motion);

#define BLADE "{\"mesh\": \"floor.obj\", \"end\": {\"rotation\": [0, 0, 1, 0]}"
#define POST "{\"mesh\": \"post.obj\", \"start\": {\"position\": [-0.5, 0.5, 0]}"

Test(motion, sweep_finds_a_post_within_half_a_turn) {
    write_text("post.obj", "v 0 0 -1\nv 0 0 1\nl 1 2\n");
    write_text("a.json", "{\"objects\": [" BLADE ", \"turn\": [0, 0, 180]}, " POST "}]}");
    const json_t *report = buckram_json(0, "sweep a.json --pairs p.csv --backend cpu");
    expect_common_keys(report);
    expect_time(number_at(report, "earliest_toi"), 0.25);
    cr_expect(strstr(read_text("p.csv"), "\nee,0,2,3,4,0.2499999"));

    write_text("b.json", "{\"objects\": [" BLADE "}, " POST "}]}");
    cr_expect(strstr(buckram(2, "sweep b.json --backend cpu").err, "half a turn"));
    write_text("c.json", "{\"objects\": [" POST ", \"parent\": 0}]}");
    cr_expect(strstr(buckram(2, "sweep c.json").err, "objects[0].parent"));
}

Test(motion, convex_writes_a_row_for_each_pair) {
    write_text("a.json", "{\"objects\": [{\"mesh\": \"floor.obj\"}, {\"points\": [[0, 0, 0]], "
                         "\"radius\": 2, \"pose\": {\"position\": [0, 0, 0.5]}}]}");
    cr_expect_eq(number_at(buckram_json(0, "convex a.json -o d.csv --backend cpu"), "hits"), 1);
    cr_expect(strstr(read_text("d.csv"), "\n0,1,-1.5,0,0,0,1,0,0,0,0,0,-1.5\n"));
    write_text("b.json", "{\"objects\": [{\"radius\": 1}]}");
    cr_expect(strstr(buckram(2, "convex b.json -o e.csv").err, "needs a mesh or points"));
}

Test(motion, convex_finds_the_pairs_within_a_distance) {
#define BALL(x) "{\"points\": [[" x ", 0, 0]], \"radius\": 1}"
#define BALLS "{\"objects\": [" BALL("0") ", " BALL("9") ", " BALL("2.5") "]"
    write_text("a.json", BALLS "}");
    cr_expect_eq(
        number_at(buckram_json(0, "convex a.json -o d.csv --distance 0 --backend cpu"), "queries"),
        0);
    cr_expect_eq(
        number_at(buckram_json(0, "convex a.json -o d.csv --distance 1 --backend cpu"), "queries"),
        1);
    cr_expect(strstr(read_text("d.csv"), "\n0,2,0.5,"));
    write_text("b.json", BALLS ", \"pairs\": []}");
    cr_expect(strstr(buckram(2, "convex b.json -o e.csv --distance 1").err, "must be left out"));
}

#define SPIKE(tip) "v 0.2 0.2 " tip "\nv 0.1 0.2 1\nv 0.3 0.3 1\nf 1 2 3\n"
#define ANIMATION(floor, last) \
    "{\"objects\": [{\"mesh\": \"floor.obj\", \"rigidity\": " floor "}, {\"mesh\": \"up.obj\", " \
    "\"frames\": [\"up.obj\", \"" last "\"], \"rigidity\": \"rigid\"}]}"

Test(motion, dent_writes_frames_that_stand_alone) {
    write_text("up.obj", SPIKE("0.5"));
    write_text("down.obj", SPIKE("-0.1"));
    write_text("a.json", ANIMATION("1", "down.obj"));
    const char *out = buckram(0, "dent a.json -o all --json --backend cpu").out;
    cr_expect_eq(number_at(json_line(out, 0), "moved_vertices"), 0);
    cr_expect_eq(number_at(json_line(out, 1), "moved_vertices"), 3);
    const json_t *only = buckram_json(0, "dent a.json -o one --frame 1 --backend cpu");
    cr_expect_str_eq(text_at(only, "digest"), text_at(json_line(out, 1), "digest"));
    cr_expect_eq(number_at(buckram_json(0, "intersections one/frame_0001.ply --backend cpu"),
                           "intersections"),
                 0);

    write_text("b.json", ANIMATION("\"rigid\"", "down.obj"));
    buckram(3, "dent b.json -o stuck --backend cpu");
    write_text("c.json", ANIMATION("1", "missing.obj"));
    buckram(2, "dent c.json -o none --backend cpu");
    cr_expect(access("stuck/frame_0001.ply", F_OK) == 0 && access("none", F_OK) != 0);
}
