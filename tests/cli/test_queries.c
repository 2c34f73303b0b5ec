#include "program.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

PROGRAM_SUITE(queries);

#define ANSWERS "distance,face,object,v0,v1,v2,w0,w1,w2,px,py,pz\n"
#define NO_ANSWER "inf,-1,-1,-1,-1,-1,0,0,0,0,0,0\n"
#define TETRAHEDRON "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"

Test(queries, proximity_lists_pairs_with_their_distances) {
    write_text("near.obj", FLOOR "v 0.25 0.25 0.125\n");
    const json_t *report =
        buckram_json(0, "proximity near.obj --distance 0.125 --pairs p.csv --backend cpu");
    expect_common_keys(report);
    cr_expect(number_at(report, "vertex_face") == 1 && number_at(report, "edge_edge") == 0 &&
              number_at(report, "capped") == 0);
    cr_expect(strstr(read_text("p.csv"),
                     "\nvf,3,0,1,2,0,0,0,0,0,0.25,0.25,0.0625,0,0,1,1,-0.5,-0.25,"
                     "-0.25,0.125,0.25,0.25,0.125,0.25,0.25,0\n"));
    cr_expect(strstr(buckram(2, "proximity near.obj").err, "--distance is missing"));
}

Test(queries, distance_takes_each_file_as_an_object) {
    write_text("high.obj", "v 0 0 2\n");
    write_text("low.obj", "v 0 0 -1\n");
    expect_json(
        buckram_json(
            0, "distance floor.obj high.obj low.obj --max-distance 2 --pairs p.csv --backend cpu"),
        "distances", "[2.0,1.0,null]");
    cr_expect(strstr(read_text("p.csv"), "\n0,2,1,0,0,0,0,0,-1\n"));
}

Test(queries, batches_are_read_like_other_tables) {
    write_text("points.csv", "Probes\nname;z;y;x\na;0,5;0,25;0,25\nb;9;0;0\n");
    buckram(0, "closest floor.obj points.csv -o out.csv --max-distance 1 --backend cpu");
    cr_expect_str_eq(read_text("out.csv"),
                     ANSWERS "0.5,0,0,0,1,2,0.5,0.25,0.25,0.25,0.25,0\n" NO_ANSWER);
    write_text("rays.txt", "0.5 0.5 2 0 0 -9\n0.5 0.5 2 0 0 1\n");
    buckram(0, "rays floor.obj rays.txt -o out.csv --backend cpu");
    cr_expect_str_eq(read_text("out.csv"), ANSWERS "2,0,0,0,1,2,0,0.5,0.5,0.5,0.5,0\n" NO_ANSWER);
    write_text("none.csv", "x,y,z,dx,dy,dz\n");
    buckram(0, "rays floor.obj none.csv -o out.csv --backend cpu");
    cr_expect_str_eq(read_text("out.csv"), ANSWERS);
}

Test(queries, a_field_and_a_signed_distance_are_negative_inside) {
    write_text("solid.obj", TETRAHEDRON);
    write_text("inside.csv", "0.25,0.25,0.0625\n");
    buckram(0, "closest solid.obj inside.csv -o out.csv --signed --backend cpu");
    cr_expect(strstr(read_text("out.csv"), "\n-0.0625,0,"));
    expect_json(
        buckram_json(0, "field solid.obj inside.csv -o out.csv --tolerance 0.01 --backend cpu"),
        "is_signed", "true");
    cr_expect(strstr(read_text("out.csv"), "distance,gx,gy,gz\n-0.06"));
}

Test(queries, a_signed_distance_of_objects_is_their_depth) {
    write_text("solid.obj", TETRAHEDRON);
    write_text("sunk.obj", "v 0.25 0.25 0.03\nv 0.25 0.25 -1\nv 0.5 0.25 -1\nv 0.25 0.5 -1\n"
                           "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    buckram(0, "distance solid.obj sunk.obj --signed --pairs p.csv --backend cpu");
    const char *row = strstr(read_text("p.csv"), "\n0,1,");
    cr_assert(row);
    cr_expect_float_eq(strtod(row + 5, NULL), -0.03, 1e-12);
}

Test(queries, bad_tables_are_refused) {
    const char *const cases[][2] = {{"1,2\n1,2,3\n", "no column z"},
                                    {"n/a,2,3\n1,2,3\n", "bad.csv:1"},
                                    {"7,1,2,3\n", "the only columns"},
                                    {"x,y,z\n1,nan,3\n", "bad.csv:2"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        write_text("bad.csv", cases[k][0]);
        const char *message = buckram(2, "closest floor.obj bad.csv -o out.csv --backend cpu").err;
        cr_expect(strstr(message, cases[k][1]), "%s", message);
    }
    cr_expect(strstr(buckram(2, "closest floor.obj bad.csv -o bad.csv").err, "overwrite"));
    cr_expect_neq(access("out.csv", F_OK), 0);
}
