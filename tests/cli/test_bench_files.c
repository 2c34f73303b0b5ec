#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

PROGRAM_SUITE(bench_files);

#define FORMAT_1_RUN BK_SOURCE_DIR "/tests/sim/format-1/run"
#define RECORD(objects, prescribed) \
    "{\"format\": 1, \"objects\": [" objects "], \"prescribed\": " prescribed "}"
#define OBJECT(kind, range) "{\"kind\": \"" kind "\", \"vertices\": " range "}"
#define FLOOR_AND_DROP OBJECT("obstacle", "[0, 3]") "," OBJECT("cloth", "[3, 1]")

/// The number under a heading of a table without quotes. The first row below the headings is 0.
static double cell(const char *table, size_t row, const char *heading) {
    const char *place = strstr(table, heading), *text = table;
    cr_assert(place, "%s", heading);
    cr_assert_lt(row + 1, count_lines(table));
    for (size_t i = 0; i <= row; i++) text += strcspn(text, "\n") + 1;
    for (; table < place; table++)
        if (*table == ',') text += strcspn(text, ",") + 1;
    return strtod(text, NULL);
}

static void write_run(const char *record) {
    mkdir("run", 0700);
    write_text("run/frame_0000.obj", read_text("t0.obj"));
    write_text("run/frame_0001.obj", read_text("t1.obj"));
    write_text("run/buckram-run.json", record);
}

Test(bench_files, each_step_has_a_row_with_the_counts_of_its_command) {
    const json_t *report = buckram_json(0, "bench t0.obj t0.obj t1.obj --resolve --csv steps.csv");
    const json_t *direct = buckram_json(0, "resolve t0.obj t1.obj -o out.obj");
    const char *table = read_text("steps.csv");
    cr_assert_eq(count_lines(table), 3);
    expect_contains(table, "\n0,t0.obj,t0.obj,0,0,");
    expect_contains(table, "\n1,t0.obj,t1.obj,1,0,");
    const char *const keys[] = {"rounds", "sweeps", "legs", "zones", "moved_vertices"};
    for (size_t i = 0; i < LENGTH(keys); i++)
        cr_expect_eq(cell(table, 1, keys[i]), number_at(direct, keys[i]), "%s", keys[i]);
    cr_expect_eq(cell(table, (size_t)number_at(report, "slowest_step"), "total_seconds"),
                 number_at(report, "slowest_seconds"));
    cr_expect_gt(cell(table, 1, "response_seconds"), 0);
}

Test(bench_files, a_row_holds_the_medians_of_the_passes) {
    const json_t *report = buckram_json(0, "bench t0.obj t1.obj --repeat 5 --csv steps.csv");
    const json_t *seconds = json_object_get(report, "seconds");
    const char *table = read_text("steps.csv");
    cr_expect_eq(count_lines(table), 2);
    cr_expect_eq(cell(table, 0, "total_seconds"), number_at(seconds, "total"));
    cr_expect_eq(cell(table, 0, "ccd_seconds"), number_at(seconds, "ccd"));
}

Test(bench_files, odd_names_are_quoted_and_the_table_may_go_to_standard_output) {
    write_text("a,\"b\".obj", read_text("t1.obj"));
    const printed run = buckram(0, "bench t0.obj a,\"b\".obj --csv /dev/stdout");
    cr_expect_eq(count_lines(run.out), 2);
    expect_contains(run.out, "\n0,t0.obj,\"a,\"\"b\"\".obj\",1,0,");
    expect_contains(run.err, "steps 1");
}

Test(bench_files, the_plot_needs_no_display_and_names_the_stages_that_ran) {
    if (run_program((char *[]){(char[]){"gnuplot"}, (char[]){"--version"}, NULL}, "out", "err") < 0)
        cr_skip_test("gnuplot is not installed");
    unsetenv("DISPLAY");
    buckram(0, "bench t0.obj t1.obj t0.obj --plot times.png");
    cr_expect_eq(strncmp(read_text("times.png"), "\x89PNG\r\n", 6), 0);
    buckram(0, "bench t0.obj t1.obj --plot times.PDF");
    cr_expect_eq(strncmp(read_text("times.PDF"), "%PDF", 4), 0);
    buckram(0, "bench t0.obj t1.obj --resolve --repeat 3 --plot times.svg");
    const char *const words[] = {">step<", ">time (ms)<", ">refit<",    ">pairs<",
                                 ">ccd<",  ">total<",     ">response<", "median of 3<"};
    for (size_t i = 0; i < LENGTH(words); i++) expect_contains(read_text("times.svg"), words[i]);
    buckram(0, "bench t0.obj t1.obj --plot times.svg");
    cr_expect_null(strstr(read_text("times.svg"), "response"));
}

Test(bench_files, outputs_that_cannot_be_written_are_refused_before_any_work) {
    expect_contains(buckram(2, "bench t0.obj no.obj --plot a.jpg").err, ".png, .pdf or .svg");
    expect_contains(buckram(2, "bench t0.obj no.obj --plot no/a.png").err, "no/a.png");
    expect_contains(buckram(2, "bench t0.obj no.obj --csv a.ply").err, "CSV table");
    expect_contains(buckram(2, "bench t0.obj t1.obj --csv t1.obj").err, "overwrite an input");
    expect_contains(buckram(2, "bench t0.obj t1.obj --csv a.png --plot a.png").err,
                    "another output");
    setenv("PATH", ".", 1);
    expect_contains(buckram(2, "bench t0.obj no.obj --plot a.png").err, "needs gnuplot");
    cr_expect(!exists("a.png"));
}

Test(bench_files, a_failed_drawing_leaves_the_earlier_files) {
    write_text("gnuplot", "#!/bin/sh\n"
                          "while read -r word rest; do\n"
                          "  if [ \"$word\" = plot ]; then echo 'out of ink' >&2; exit 1; fi\n"
                          "done\n");
    cr_assert_eq(chmod("gnuplot", 0700), 0);
    setenv("PATH", ".", 1);
    write_text("a.csv", "earlier");
    expect_contains(buckram(4, "bench t0.obj t1.obj --csv a.csv --plot a.png").err,
                    "a.png: gnuplot failed: out of ink");
    cr_expect_str_eq(read_text("a.csv"), "earlier");
    cr_expect(!exists("a.png"));
}

Test(bench_files, the_obstacles_of_a_run_stay_where_they_are) {
    write_run(RECORD(FLOOR_AND_DROP, "[[0, 3]]"));
    expect_json(buckram_json(0, "bench run --resolve --straight --csv run.csv"), "obstacles", "1");
    buckram(0, "bench run/frame_0000.obj run/frame_0001.obj --resolve --straight --csv loose.csv");
    cr_expect_eq(cell(read_text("run.csv"), 0, "moved_vertices"), 1);
    cr_expect_eq(cell(read_text("loose.csv"), 0, "moved_vertices"), 4);
    expect_contains(buckram(2, "bench run --csv run/buckram-run.json").err, "overwrite an input");
}

Test(bench_files, the_obstacles_of_a_run_are_objects_after_those_of_the_command_line) {
    write_run(RECORD(FLOOR_AND_DROP, "[[0, 3]]"));
    expect_json(buckram_json(0, "bench run --no-self-collision"), "vertex_face", "1");
    expect_json(buckram_json(0, "bench run --groups 1,0"), "vertex_face", "0");
    write_text("lower.obj", "v 0 0 -1\nv 1 0 -1\nv 0 1 -1\nf 1 2 3\nv 9 9 9\n");
    expect_json(buckram_json(0, "bench run --obstacle lower.obj"), "vertex_face", "2");
    expect_json(buckram_json(0, "bench run --obstacle lower.obj --groups 1,0,1"), "vertex_face",
                "1");
    buckram(0, "bench run --resolve --friction 0.3 --obstacle-friction 0.5");
}

Test(bench_files, runs_of_this_release_and_the_last_are_read) {
    buckram(0, "simulate drape --frames 2 --resolution 4 -o new");
    expect_contains(buckram(0, "bench new --resolve").out, "2, from new/buckram-run.json");
    expect_json(buckram_json(0, "bench " FORMAT_1_RUN " --resolve"), "obstacles", "11");
}

Test(bench_files, a_damaged_record_is_refused_with_its_place) {
    static const char *const cases[][2] = {
        {"{", "not JSON"},
        {"[]", "format"},
        {"{\"format\": 2}", "the run is of format 2"},
        {RECORD(OBJECT("cloth", "[0, 5]"), "[]"), "it lists 5 vertices, but"},
        {RECORD(OBJECT("cloth", "[1, 3]"), "[]"), "objects[0].vertices: must begin at 0"},
        {RECORD(OBJECT("cloth", "[0]"), "[]"), "objects[0].vertices"},
        {RECORD(FLOOR_AND_DROP, "[[3, 2]]"), "prescribed[0][1]"},
        {RECORD(FLOOR_AND_DROP, "[[0, 2], [1, 1]]"), "prescribed[1]: must lie after"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_run(cases[i][0]);
        const char *message = buckram(2, "bench run").err;
        expect_contains(message, "run/buckram-run.json");
        expect_contains(message, cases[i][1]);
    }
}
