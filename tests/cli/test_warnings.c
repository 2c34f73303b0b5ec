// Mesh files that break their format's rules in harmless ways.
#include "program.h"

#include <stdio.h>

PROGRAM_SUITE(warnings);

#define PLY_HEADER \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty double x\nproperty double y\n" \
    "property double z\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n"
#define PLY_POINTS "0 0 0\n1 0 0\n0 1 0\n"
#define BOTH_SIDES FLOOR "f 3 2 1\n"

static void expect_one_warning(const char *line, const char *part) {
    const char *printed_text = buckram(0, line).err;
    cr_expect_eq(count_lines(printed_text), 1, "%s: %s", line, printed_text);
    expect_contains(printed_text, "buckram: warning: ");
    expect_contains(printed_text, part);
}

Test(warnings, a_flawed_file_reads_like_the_clean_one) {
    static const char *const cases[][4] = {
        {"a.obj", FLOOR "seam 58\nstitch 1 2 0.5\nv_uv 1 2\nf 3 2 1\n", BOTH_SIDES,
         "a.obj:5: 'seam'"},
        {"a.obj", FLOOR "f 1 2\nf 3\nf 3//1 1//1\nf 3 2 1\n", BOTH_SIDES "l 1 2\nl 3 1\n",
         "a.obj:5: a face has fewer than 3"},
        {"a.ply", PLY_HEADER PLY_POINTS "3 0 1 2 255 0 0\n3 2 1 0 7\n", BOTH_SIDES,
         "a.ply:13: the line has more values"},
        {"a.ply", PLY_HEADER "0 0 0 9\n1 0 0 9\n0 1 0 9\n3 0 1 2\n3 2 1 0 7\n", BOTH_SIDES,
         "a.ply:10: the line has more values"},
        {"a.ply", PLY_HEADER PLY_POINTS "2 0 1\n3 0 1 2\n", FLOOR "l 1 2\n",
         "a.ply:13: a face has fewer than 3"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_text(cases[i][0], cases[i][1]);
        write_text("clean.obj", cases[i][2]);
        cr_expect_str_empty(buckram(0, "convert clean.obj -o clean.off").err);
        char line[LONGEST_LINE];
        snprintf(line, sizeof line, "convert %s -o flawed.off", cases[i][0]);
        expect_one_warning(line, cases[i][3]);
        cr_expect_str_eq(read_text("flawed.off"), read_text("clean.off"));
    }
}

Test(warnings, a_rewritten_obj_keeps_its_flaws) {
    write_text("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 2\nf 1 2\nseam 58\nf 1 2 3\n");
    buckram(0, "convert a.obj -o b.obj");
    cr_expect_str_eq(read_text("b.obj"), read_text("a.obj"));
}

Test(warnings, every_reader_warns_once_for_all_frames) {
    write_text("a.obj", FLOOR "seam 1\n");
    write_text("b.obj", FLOOR "seam 1\n");
    write_text("dent.json", "{\"objects\":[{\"mesh\":\"floor.obj\",\"frames\":[\"a.obj\"]}]}");
    write_text("sweep.json", "{\"objects\":[{\"mesh\":\"a.obj\"}]}");
    write_text("s.json", "{\"frames\":1,\"objects\":[{\"kind\":\"cloth\",\"mesh\":\"a.obj\"}]}");
    static const char *const lines[] = {"detect a.obj b.obj a.obj --backend cpu",
                                        "detect floor.obj a.obj --backend cpu",
                                        "detect drop0.obj drop1.obj --obstacle a.obj --backend cpu",
                                        "convert a.obj b.obj -o out.pc2",
                                        "sweep sweep.json --backend cpu",
                                        "dent dent.json -o dented --backend cpu",
                                        "simulate s.json -o run --backend cpu"};
    for (size_t i = 0; i < LENGTH(lines); i++) expect_one_warning(lines[i], "a.obj:5: 'seam'");
}
