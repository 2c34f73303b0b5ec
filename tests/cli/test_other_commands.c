#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

PROGRAM_SUITE(commands);

Test(commands, each_has_help) {
    static const char *const cases[][2] = {{"devices", "--json"},     {"detect", "--earliest"},
                                           {"resolve", "--rounds N"}, {"verify", "--dump DIR"},
                                           {"generate", "layers"},    {"ccd", "--thickness H"},
                                           {"bench", "--resolve"}};
    const char *overview = buckram(0, "--help").out;
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char line[64];
        snprintf(line, sizeof line, "%s --help", cases[i][0]);
        expect_contains(overview, cases[i][0]);
        expect_contains(buckram(0, line).out, cases[i][1]);
    }
    expect_contains(buckram(0, "--version").out, bk_version());
}

Test(commands, devices_lists_the_index_that_device_takes) {
    const json_t *report = buckram_json(0, "devices");
    expect_common_keys(report);
    expect_contains(buckram(0, "devices").out, text_at(report, "reason"));
    const json_t *first = json_array_get(json_object_get(report, "devices"), 0);
    expect_json(first, "index", "0");
    const json_t *run = buckram_json(0, "detect t0.obj t1.obj --device 0");
    cr_expect_str_eq(text_at(run, "backend"), "opencl");
    cr_expect_str_eq(text_at(run, "device"), text_at(first, "name"));
    cr_expect_str_eq(text_at(run, "digest"),
                     text_at(buckram_json(0, "detect t0.obj t1.obj --backend cpu"), "digest"));
}

Test(commands, generate_writes_a_step_that_collides) {
    const json_t *made = buckram_json(0, "generate layers --triangles 500 -o new/folder/");
    expect_common_keys(made);
    const json_t *found = buckram_json(0, "detect new/folder/t0.ply new/folder/t1.ply");
    expect_json(found, "triangles", "500");
    cr_expect_eq(number_at(found, "vertices"), number_at(made, "vertices"));
    cr_expect_gt(number_at(found, "vertex_face"), 0);
}

Test(commands, ccd_answers_in_the_order_of_the_queries) {
    write_text("queries.csv", "ee,-1,0,0,1,0,0,0,-1,1,0,1,1,-1,0,0,1,0,0,0,-1,-1,0,1,-1\n"
                              "vf,0.2,0.2,1,0,0,0,1,0,0,0,1,0,0.2,0.2,0.5,0,0,0,1,0,0,0,1,0\n"
                              "vf,0.2,0.2,1,0,0,0,1,0,0,0,1,0,0.2,0.2,-3,0,0,0,1,0,0,0,1,0\n");
    const json_t *report = buckram_json(0, "ccd queries.csv -o out.csv");
    expect_common_keys(report);
    expect_json(report, "hits", "2");
    const char *table = read_text("out.csv"), *first = "hit,toi\n1,", *others = "\n0,inf\n1,";
    cr_assert_eq(strncmp(table, first, strlen(first)), 0, "%s", table);
    char *rest = NULL;
    expect_time(strtod(table + strlen(first), &rest), 0.5);
    cr_assert_eq(strncmp(rest, others, strlen(others)), 0, "%s", table);
    expect_time(strtod(rest + strlen(others), NULL), 0.25);
    expect_json(buckram_json(0, "ccd queries.csv -o out.csv --thickness 0.6"), "hits", "3");
}
