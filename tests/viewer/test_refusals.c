#include "screen.h"

#include <unistd.h>

SCREEN_SUITE(refusals);

static void expect_line(int exit_code, const char *line, const char *part) {
    const char *message = buckram(exit_code, line).err;
    expect_contains(message, part);
    cr_expect_eq(count_lines(message), 1, "%s", message);
}

Test(refusals, no_display_is_a_failed_device) {
    expect_line(4, "view floor.obj --screenshot out.png", "there is no display");
    cr_expect_neq(access("out.png", F_OK), 0);
}

Test(refusals, bad_input_is_named_before_a_window_opens) {
    static const char *const cases[][2] = {
        {"view", "too few arguments"},
        {"view %s%n.obj", "%s%n.obj: cannot open"},
        {"view floor.obj bad.obj", "bad.obj:1:"},
        {"view bad.json --backend cpu", "bad.json"},
        {"view floor.obj --screenshot missing/out.png", "missing/out.png"},
        {"view floor.obj --screenshot t0.obj", "must end in .png"},
        {"view floor.obj --size 640", "--size takes"},
        {"view floor.obj --orbit 0,91", "--orbit takes"},
        {"view floor.obj --up x", "--up takes"},
        {"view floor.obj --show pairs,", "--show takes"},
        {"view floor.obj --show zones", "need two frames"},
        {"view frames --show start,end", "contradicts"},
        {"view frames --frame nan", "--frame takes"},
        {"view frames --frame 3.5", "past the last frame, 3"},
        {"view frames --resolution 5", "for a scene file"},
        {"view sheet.json floor.obj", "shown alone"},
        {"view sheet.json --thickness 1", "--thickness is for meshes"},
        {"view sheet.json --backend cpu --frame 0.5", "a whole number"}};
    write_text("bad.obj", "v 1 2\n");
    write_text("bad.json", "{");
    for (size_t i = 0; i < LENGTH(cases); i++) expect_line(2, cases[i][0], cases[i][1]);
}

Test(refusals, a_failure_leaves_an_earlier_screenshot_whole) {
    require_display();
    write_text("out.png", "earlier");
    write_text("frames/f10.obj", "v 1 2\n");
    const size_t files = count_files();
    expect_line(2, "view frames --frame 3 --screenshot out.png", "f10.obj:1:");
    cr_expect_str_eq(read_text("out.png"), "earlier");
    cr_expect_eq(count_files(), files);
}
