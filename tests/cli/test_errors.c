#include "program.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

PROGRAM_SUITE(errors);

static void expect_bad_usage(const char *line, const char *message) {
    const size_t files = count_files();
    const printed result = buckram(2, line);
    cr_expect_eq(count_lines(result.err), 1, "%s: %s", line, result.err);
    expect_contains(result.err, message);
    cr_expect_eq(count_files(), files, "%s left a file", line);
}

Test(errors, bad_input_names_its_place_and_touches_no_output) {
    write_text("other.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4\nv 0 0 1\n");
    write_text("range.obj", FLOOR "v 0 0 1\nf 1 2 5\n");
    write_text("nan.obj", FLOOR "v 0 nan 1\n");
    write_text("list", "0\n4\n");
    write_text("out.obj", "earlier");
    write_text("later.json", "{\"version\": 2, \"things\": []}");
    write_text("keys.json", "{\"objects\": [{\"radios\": 1}]}");
    static const char *const cases[][2] = {
        {"resolve t0.obj absent.ply -o out.obj", "absent.ply: cannot open"},
        {"resolve t0.obj other.obj -o out.obj", "other.obj: the frames differ: triangle 0"},
        {"resolve t0.obj range.obj -o out.obj", "range.obj:6: vertex index 5 is out of range"},
        {"resolve nan.obj t1.obj -o out.obj", "nan.obj:5: vertex 3: y is NaN"},
        {"resolve t0.obj t1.obj -o out.obj --pin list", "list:2: vertex index 4 is out of range"},
        {"resolve t0.obj t1.obj -o out.obj --mass list", "list: expected one mass for each of 4"},
        {"resolve t0.obj t1.obj -o out.obj --guides list", "list:1: expected the columns"},
        {"resolve t0.obj t1.obj -o out.obj --attachments list", "list:1: expected the columns"},
        {"resolve t0.obj t1.obj -o out.obj --zones zones.csv --friction 1e9", "friction"},
        {"bench t0.obj t1.obj nan.obj", "nan.obj:5:"},
        {"detect t0.obj t1.obj nan.obj --pairs pairs.csv", "nan.obj:5:"},
        {"detect t0.obj t1.obj --obstacle nan.obj", "nan.obj:5:"},
        {"detect t0.obj t1.obj t0.obj --obstacle t0.obj,t1.obj", "has 2 files; give 1, or one for"},
        {"verify t0.obj nan.obj --dump dump", "nan.obj:5:"},
        {"verify absent", "absent/report.json: cannot open"},
        {"sweep later.json", "version 2"},
        {"dent later.json -o dented", "version 2"},
        {"convex keys.json -o gaps.csv", "objects[0].radios: unknown key"},
        {"ccd list -o hits.csv", "list: no header"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) expect_bad_usage(cases[i][0], cases[i][1]);
    cr_expect_str_eq(read_text("out.obj"), "earlier");
}

Test(errors, bad_usage_says_what_is_wrong) {
    static const char *const cases[][2] = {
        {"", "no command given"},
        {"collide", "unknown command 'collide'"},
        {"detect t0.obj", "too few arguments"},
        {"resolve t0.obj t1.obj t0.obj -o out.obj", "an animation goes to a folder"},
        {"resolve t0.obj t1.obj", "-o is missing"},
        {"detect t0.obj t1.obj --fast", "unknown option '--fast'"},
        {"detect t0.obj t1.obj -json", "unknown option '-json'"},
        {"detect t0.obj t1.obj --earl", "unknown option '--earl'; write it in full: --earliest"},
        {"detect t0.obj t1.obj --th=1", "in full: --thickness or --threads"},
        {"detect t0.obj t1.obj --thick", "in full: --thickness"},
        {"detect t0.obj t1.obj --=1", "unknown option '--=1'"},
        {"resolve t0.obj t1.obj -o out.obj -obstacle floor.obj", "in full: --obstacle or"},
        {"detect t0.obj t1.obj --pairs --json", "--pairs needs a value, but --json follows"},
        {"help collide", "unknown command 'collide'"},
        {"detect t0.obj t1.obj --json=1", "--json takes no value"},
        {"detect t0.obj t1.obj --pairs", "--pairs needs a value"},
        {"detect t0.obj t1.obj --rounds 3", "detect does not take --rounds"},
        {"detect t0.obj t1.obj --thickness -1", "--thickness takes"},
        {"detect t0.obj t1.obj --thickness nan", "--thickness takes"},
        {"detect t0.obj t1.obj --threads 2x", "--threads takes"},
        {"detect t0.obj t1.obj --repeat 0", "--repeat takes"},
        {"detect t0.obj t1.obj --max-memory 5Q", "--max-memory takes"},
        {"detect t0.obj t1.obj --backend cuda", "auto|opencl|cpu"},
        {"detect t0.obj t1.obj --backend cpu --device 0", "--backend is cpu"},
        {"detect t0.obj t1.obj --obstacle floor.obj,", "empty file name"},
        {"detect t0.obj t1.obj --earliest --safe-times times.csv", "--earliest"},
        {"detect t0.obj t1.obj --pairs out.obj", "not a mesh"},
        {"detect t0.obj t1.obj --pairs a.csv --safe-times a.csv", "would overwrite"},
        {"resolve t0.obj t1.obj -o out.obj --rounds 0", "--rounds takes"},
        {"resolve t0.obj t1.obj -o out.obj --friction -1", "--friction takes"},
        {"resolve t0.obj t1.obj -o out.obj --solver lcp", "jacobi|cg, not 'lcp'"},
        {"resolve t0.obj t1.obj -o out.obj --duration 0", "above 0"},
        {"resolve t0.obj t1.obj -o out.obj --strain-limit 0", "above 0"},
        {"resolve t0.obj t1.obj -o out.obj --restitution 2", "from 0 to 1"},
        {"resolve t0.obj t1.obj -o out.obj --restitution 1", "needs --velocities"},
        {"resolve t0.obj t1.obj -o out.obj --obstacle-friction 1", "needs an --obstacle"},
        {"resolve t0.obj t1.obj -o out.obj --obstacle floor.obj --obstacle-friction 1",
         "needs --friction"},
        {"resolve t0.obj t1.obj -o out.obj --obstacle floor.obj --friction 1 --obstacle-friction "
         "1,2",
         "one for each obstacle"},
        {"resolve t0.obj t1.obj -o out.obj --groups 1,2", "--groups takes"},
        {"resolve t0.obj t1.obj -o out.obj --masks 4294967296", "--masks takes"},
        {"resolve t0.obj t1.obj -o out.obj --attachments a --attachments b", "given twice"},
        {"resolve t0.obj t1.obj -o out.obj --zones a.csv --contacts a.csv", "would overwrite"},
        {"resolve t0.obj t1.obj -o out.obj --guides a.csv --velocities a.csv", "would overwrite"},
        {"bench t0.obj", "at least two frames"},
        {"bench t0.obj t1.obj --earliest --resolve", "either"},
        {"bench t0.obj t1.obj --friction 1", "--friction needs --resolve"},
        {"verify --release", "--release needs the frames"},
        {"verify --backend cpu", "cannot be cpu"},
        {"verify --weld", "--weld needs the frames"},
        {"verify t0.obj", "needs two frames"},
        {"resolve t0.obj t1.obj -o out.stl", "out.stl: STL holds only triangles"},
        {"resolve t0.obj t1.obj -o out.pc2", "out.pc2: this format is for sequences"},
        {"detect t0.obj t1.obj -o out.csv", "--pairs writes a table"},
        {"detect t0.obj t1.obj t0.obj -o out.vtp", ".vtp for one step"},
        {"detect t0.obj t1.obj -o out.vtp --earliest", "needs all pairs"},
        {"detect t0.obj t1.obj --pairs out.vtp", "writes a CSV table"},
        {"convert t0.obj t1.obj -o out.pvd --frame-rate 0", "above 0"},
        {"simulate drape -o out --export abc", "pvd|pc2|obj|glb, not 'abc'"},
        {"generate teapot -o step", "teapot"},
        {"generate pile --triangles 1 -o step", "--triangles takes"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) expect_bad_usage(cases[i][0], cases[i][1]);
}

Test(errors, every_command_refuses_what_it_does_not_understand) {
    size_t commands = 0;
    for (const char *row = buckram(0, "--help").out; (row = strstr(row, "\n  ")); row++) {
        const int length = (int)strcspn(row + 3, " ");
        if (length == 0 || strncmp(row + 3, "view", 4) == 0) continue;
        static const char *const endings[][2] = {{"--jso", "in full: --json"},
                                                 {"--json=yes", "takes no value"},
                                                 {"-x", "unknown option '-x'"},
                                                 {"--screenshot a.png", "does not take"}};
        char line[80];
        for (size_t i = 0; i < LENGTH(endings); i++) {
            snprintf(line, sizeof line, "%.*s %s", length, row + 3, endings[i][0]);
            expect_bad_usage(line, endings[i][1]);
        }
        commands++;
    }
    cr_expect_geq(commands, 19);
}

/// Runs the program from a shell, which can close and redirect its streams.
static void expect_lost_output(const char *arguments) {
    char script[LONGEST_LINE];
    snprintf(script, sizeof script, "exec \"$0\" %s", arguments);
    cr_expect_eq(run_program((char *[]){"/bin/sh", "-c", script, BK_PROGRAM, NULL}, "out", "err"),
                 4, "%s", arguments);
    cr_expect_str_eq(read_text("err"), "buckram: cannot write to standard output\n");
}

Test(errors, a_closed_or_full_standard_output_is_exit_4) {
    write_text("pairs.csv", "earlier");
    expect_lost_output("detect t0.obj t1.obj --backend cpu --json --pairs pairs.csv >&-");
    cr_expect_str_eq(read_text("pairs.csv"), "earlier");
    // The pipe's only reader is closed before the program starts.
    cr_assert_eq(mkfifo("pipe", 0600), 0);
    expect_lost_output("simulate pulley -o run --backend cpu --json 3<>pipe >pipe 3<&-");
    cr_expect_neq(access("run/frame_0002.ply", F_OK), 0);
    if (access("/dev/full", W_OK) != 0) cr_skip_test("there is no /dev/full");
    expect_lost_output("--help >/dev/full");
    expect_lost_output("resolve t0.obj t1.obj -o out.obj --backend cpu >/dev/full");
}

Test(errors, outputs_are_checked_before_any_input_is_read) {
    expect_bad_usage("resolve absent.obj t1.obj -o out.fbx", "out.fbx: unknown mesh format");
    expect_bad_usage("resolve absent.obj t1.obj -o no/out.ply", "no/out.ply: cannot write");
    expect_bad_usage("detect absent.obj t1.obj --pairs .", ".: cannot write");
    expect_bad_usage("verify absent.obj t1.obj --dump t0.obj/dump", "t0.obj/dump: cannot write");
}

Test(errors, a_warning_is_printed_but_never_beside_bad_input) {
    write_text("seam.obj", FLOOR "v 0 0 0\n");
    expect_contains(buckram(0, "detect seam.obj seam.obj --backend cpu").err, "buckram: warning: ");
    expect_bad_usage("detect seam.obj seam.obj floor.obj --backend cpu", "the frames differ");
}

Test(errors, a_small_budget_or_a_full_disk_is_exit_4) {
    expect_contains(buckram(4, "detect t0.obj t1.obj --backend cpu --max-memory 16").err, "need");
    if (access("/dev/full", W_OK) != 0) cr_skip_test("there is no /dev/full");
    expect_contains(buckram(4, "resolve t0.obj t1.obj -o /dev/full").err, "cannot write");
    write_text("out.obj", "earlier");
    buckram(4, "resolve t0.obj t1.obj -o out.obj --zones /dev/full --backend cpu");
    buckram(4, "untangle t0.obj -o out.obj --pairs /dev/full --backend cpu");
    buckram(4, "detect t0.obj t1.obj --pairs pairs.csv --safe-times /dev/full --backend cpu");
    cr_expect(strcmp(read_text("out.obj"), "earlier") == 0 && access("pairs.csv", F_OK) != 0);
}

Test(errors, without_a_platform_only_auto_falls_back) {
    hide_opencl();
    const json_t *report = buckram_json(0, "detect t0.obj t1.obj");
    cr_expect_str_eq(text_at(report, "backend"), "cpu");
    expect_contains(text_at(report, "reason"), "OpenCL");
    expect_contains(buckram(0, "detect t0.obj t1.obj").out, text_at(report, "reason"));
    expect_json(buckram_json(0, "devices"), "devices", "[]");
    expect_contains(buckram(4, "detect t0.obj t1.obj --backend opencl").err, "OpenCL");
    expect_contains(buckram(4, "detect t0.obj t1.obj --device 0").err, "OpenCL");
    expect_contains(buckram(4, "verify").err, "OpenCL");
    expect_contains(buckram(4, "verify t0.obj t1.obj").err, "OpenCL");
}
