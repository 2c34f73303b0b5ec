#include "tests/cli/program.h"

PROGRAM_SUITE(hand_over);

Test(hand_over, a_program_without_its_viewer_says_so) {
    cr_assert_eq(run_program((char *[]){"cp", BK_PROGRAM, "alone", NULL}, "out", "err"), 0);
    cr_expect_eq(run_program((char *[]){"./alone", "view", "t0.obj", NULL}, "out", "err"), 2);
    expect_contains(read_text("err"), "the viewer was not built");
    cr_expect_eq(count_lines(read_text("err")), 1);
    cr_expect_eq(run_program((char *[]){"./alone", "view", "--help", NULL}, "out", "err"), 0);
    cr_expect_str_eq(read_text("out"), buckram(0, "view --help").out);
    expect_contains(read_text("out"), "--screenshot OUT.png");
}

#ifndef BK_TESTS_WINDOWS
Test(hand_over, the_window) {
    cr_skip_test("the viewer is not built, or Xlib is missing");
}
#endif
