#include "program.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

PROGRAM_SUITE(animation);

#define KICK "resolve skirt --obstacle figure --backend cpu --threads 1 "

enum { FRAMES = 24 };

static void generate_kick(void) {
    buckram(0, "generate kick --triangles 600 -o .");
}

static const char *frame_in(const char *folder, int frame) {
    static char paths[2][64];
    static int next;
    char *path = paths[next++ % 2];
    snprintf(path, sizeof *paths, "%s/frame_%04d.ply", folder, frame);
    return path;
}

static double intersections_in(const char *folder, int frame) {
    char line[200];
    snprintf(line, sizeof line, "intersections %s --obstacle %s --backend cpu --threads 1",
             frame_in(folder, frame), frame_in("figure", frame));
    return number_at(buckram_json(0, line), "intersections");
}

static bool have_same_bytes(const char *a, const char *b) {
    return run_program((char *[]){"cmp", (char *)a, (char *)b, NULL}, "cmp.out", "cmp.err") == 0;
}

Test(animation, every_frame_is_reported_and_clean) {
    generate_kick();
    const printed run = buckram(0, KICK "-o out --json");
    cr_assert_eq(count_lines(run.out), FRAMES);
    for (int frame = 0; frame < FRAMES; frame++) {
        const json_t *report = json_line(run.out, (size_t)frame);
        cr_expect(number_at(report, "frame") == frame && number_at(report, "intersections") == 0);
        cr_expect_lt(number_at(report, "largest_correction"), 0.08);
    }
    for (int frame = 0; frame < FRAMES; frame += FRAMES / 2)
        cr_expect(intersections_in("skirt", frame) > 0 && intersections_in("out", frame) == 0);
    cr_expect_not(exists("out/buckram-journal"));
}

Test(animation, a_broken_run_goes_on_to_the_same_bytes) {
    generate_kick();
    buckram(0, KICK "-o whole");
    // The run fails at a frame whose place is taken, and keeps its progress as a killed one does.
    cr_assert(mkdir("out", 0777) == 0 && symlink("/dev/full", "out/frame_0010.ply") == 0);
    buckram(4, KICK "-o out");
    cr_assert(unlink("out/frame_0010.ply") == 0 && unlink("out/frame_0003.ply") == 0);
    struct stat about;
    cr_assert_eq(stat("out/buckram-journal", &about), 0);
    cr_assert_eq(truncate("out/buckram-journal", about.st_size - 1), 0);
    const printed run = buckram(0, KICK "-o out --json");
    expect_contains(run.err, "resuming after frame 8");
    cr_expect_eq(count_lines(run.out), FRAMES - 9);
    for (int frame = 0; frame < FRAMES; frame++)
        cr_expect(have_same_bytes(frame_in("out", frame), frame_in("whole", frame)), "%d", frame);
}

Test(animation, progress_under_other_settings_is_not_taken) {
    generate_kick();
    cr_assert(mkdir("out", 0777) == 0 && symlink("/dev/full", "out/frame_0002.ply") == 0);
    buckram(4, KICK "-o out --reach 0.1");
    cr_assert_eq(unlink("out/frame_0002.ply"), 0);
    cr_expect_eq(count_lines(buckram(0, KICK "-o out --json").out), FRAMES);
}

Test(animation, caches_go_in_and_out) {
    generate_kick();
    buckram(0, "convert figure -o body.pc2");
    buckram(0, "resolve skirt --obstacle body.pc2 --obstacle-mesh figure/frame_0000.ply -o a.pc2 "
               "--backend cpu --threads 1");
    cr_expect_not(exists("a.pc2.buckram-journal"));
    const printed run = buckram(0, "resolve a.pc2 --mesh skirt/frame_0000.ply --obstacle figure -o "
                                   "out --json --backend cpu --threads 1");
    cr_expect_eq(number_at(json_line(run.out, FRAMES / 2), "largest_correction"), 0);
    cr_expect_eq(intersections_in("out", FRAMES / 2), 0);
}

Test(animation, what_is_left_ends_with_3) {
    write_text("pins.txt", "0 1 2 3 4\n");
    write_text("a.obj", FLOOR LIFTED);
    write_text("b.obj", FLOOR "v 0.2 0.2 -1\nv 0.1 0.2 1\nv 0.3 0.2 3\nf 4 5 6\n");
    write_text("c.obj", FLOOR LIFTED);
    const printed run =
        buckram(3, "resolve a.obj b.obj c.obj --pin pins.txt -o out --json --backend cpu");
    for (size_t frame = 0; frame < 3; frame++)
        cr_expect_eq(number_at(json_line(run.out, frame), "intersections"), frame == 1);
    expect_contains(run.err, "1 of 3 frames still intersect, first frame 1");
    cr_expect(exists("out/c.obj"));
}

Test(animation, bad_input_is_refused_before_any_work) {
    write_text("a.obj", FLOOR);
    write_text("b.obj", FLOOR);
    write_text("other.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 3 2\n");
    write_text("short.pc2", "POINTCACHE2");
    static const char *const cases[][2] = {
        {"resolve floor.obj a.obj b.obj other.obj -o out", "other.obj: the frames differ"},
        {"resolve floor.obj a.obj b.obj --obstacle t0.obj,t1.obj -o out", "each of the 3"},
        {"resolve short.pc2 --mesh a.obj -o out", "short.pc2"},
        {"resolve floor.obj a.obj a.obj -o out", "two frames have this name"},
        {"resolve floor.obj a.obj b.obj -o .", "would overwrite an input"},
        {"resolve floor.obj a.obj b.obj -o out --straight", "for a single step"},
        {"resolve a.obj b.obj -o out.obj --reach 1", "for an animation"},
        {"resolve a.obj -o out", "too few arguments"}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        expect_contains(buckram(2, cases[i][0]).err, cases[i][1]);
    cr_expect_not(exists("out"));
}
