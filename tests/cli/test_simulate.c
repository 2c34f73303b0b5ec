#include "program.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define RUN "simulate scene.json --backend cpu --threads 1 "
#define SCENE(gravity) \
    "{\"frames\": 3, \"gravity\": [0, 0, " #gravity "], \"objects\": [" \
    "{\"kind\": \"cloth\", \"mesh\": \"floor.obj\", \"scale\": 0.3, \"translate\": [0.1, 0.1, " \
    "0.02]," \
    " \"name\": \"a \\\"veil\\\"\"}, {\"kind\": \"obstacle\", \"mesh\": \"floor.obj\"}]}"

extern char **environ;

static void enter(void) {
    program_enter();
    write_text("scene.json", SCENE(-10));
}

TestSuite(simulate, .init = enter, .fini = program_leave);

static void expect_same_frame(const char *path, const char *other) {
    const bk_view a = bk_mesh_positions(good_mesh(path)), b = bk_mesh_positions(good_mesh(other));
    cr_expect(a.count == b.count && memcmp(a.data, b.data, a.count * sizeof(double[3])) == 0);
}

Test(simulate, writes_the_start_and_a_frame_and_a_line_for_each) {
    const printed run = buckram(0, RUN "-o new/out --json");
    cr_expect_str_empty(run.err);
    cr_assert_eq(count_lines(run.out), 3);
    const json_t *last = json_line(run.out, 2);
    expect_common_keys(last);
    expect_json(last, "frame", "3");
    expect_json(last, "vertices", "6");
    expect_json(last, "pinched", "[]");
    const double *start = bk_mesh_positions(good_mesh("new/out/frame_0000.ply")).data;
    const double *end = bk_mesh_positions(good_mesh("new/out/frame_0003.ply")).data;
    cr_expect(start[2] == 0.02 && end[2] > 0 && end[2] < 0.005 && end[12] == 1);
    cr_expect_not(exists("new/out/frame_0004.ply"));
    const json_t *record = json_line(read_text("new/out/buckram-run.json"), 0);
    expect_json(record, "prescribed", "[[3,3]]");
    cr_expect_str_eq(text_at(json_array_get(json_object_get(record, "objects"), 0), "name"),
                     "a \"veil\"");
}

Test(simulate, a_built_in_scene_runs_by_name_also_into_a_folder_of_that_name) {
    for (int pass = 0; pass < 2; pass++)
        expect_json(
            buckram_json(0, "simulate drape -o drape --frames 1 --resolution 4 --backend cpu"),
            "frame", "1");
    expect_contains(buckram(2, "simulate drap -o out --backend cpu").err, "no built-in scene");
    expect_contains(buckram(0, "simulate --help").out, "cable-cylinders");
}

Test(simulate, bad_input_is_one_line_and_touches_nothing) {
    expect_contains(buckram(2, RUN "-o out --response qp").err, "\"qp-collide\"");
    expect_contains(buckram(2, RUN "-o out --resume --overwrite").err, "contradict");
    write_text("scene.json", "{\"objcts\": []}");
    cr_expect_str_eq(buckram(2, RUN "-o out").err,
                     "buckram: scene.json: objcts: unknown key; the nearest is \"objects\"\n");
    cr_expect_not(exists("out"));
}

Test(simulate, more_frames_continue_to_the_same_bytes) {
    buckram(0, RUN "-o whole --frames 6");
    buckram(0, RUN "-o out");
    const printed more = buckram(0, RUN "-o out --frames 6 --json");
    expect_contains(more.err, "resuming after frame 3");
    cr_expect_eq(count_lines(more.out), 3);
    expect_same_frame("out/frame_0006.ply", "whole/frame_0006.ply");
    cr_expect_str_empty(buckram(0, RUN "-o out --frames 6 --resume --json").out);
    expect_contains(buckram(0, RUN "-o out").err, "up to frame_0006.ply, stay");
    write_text("out/frame_0005.ply", "");
    expect_contains(buckram(0, RUN "-o out --frames 6 --resume").err,
                    "frame_0005.ply is missing or damaged");
    expect_same_frame("out/frame_0005.ply", "whole/frame_0005.ply");
}

Test(simulate, scenes_are_never_mixed) {
    buckram(0, RUN "-o out");
    write_text("out/frame_notes.ply", "mine");
    write_text("scene.json", SCENE(-1));
    expect_contains(buckram(2, RUN "-o out").err, "frames of another scene");
    buckram(2, RUN "-o out --resume");
    cr_expect(exists("out/frame_0003.ply"));
    buckram(0, RUN "-o out --overwrite --frames 1");
    cr_expect(exists("out/frame_notes.ply") && !exists("out/frame_0002.ply"));
    write_text("out/buckram-checkpoint", "BUCKSIM\n1");
    expect_contains(buckram(2, RUN "-o out").err, "cut short; --overwrite starts again");
    unlink("out/buckram-run.json");
    expect_contains(buckram(2, RUN "-o out").err, "unknown origin");
}

#define RESUME "simulate stored/scene.json -o stored/run --backend cpu --threads 1 --resume "

Test(simulate, a_folder_of_format_1_resumes_and_a_later_one_is_refused) {
    char stored[] = BK_SOURCE_DIR "/tests/sim/format-1";
    cr_assert_eq(run_program((char *[]){"cp", "-R", stored, "stored", NULL}, "log", "log"), 0);
    cr_expect_str_eq(buckram(0, RESUME).err, "buckram: resuming after frame 1\n");
    cr_expect(exists("stored/run/frame_0002.ply"));
    // A frame as another release might write it, in another size.
    const bk_mesh *mesh = good_mesh("stored/run/frame_0002.ply");
    cr_assert_eq(bk_mesh_write("stored/run/frame_0002.ply", bk_mesh_positions(mesh),
                               bk_mesh_triangles(mesh), NULL, 0, NULL),
                 BK_OK);
    cr_expect_str_eq(buckram(0, RESUME "--frames 3").err, "buckram: resuming after frame 2\n");
    write_text("stored/run/buckram-run.json", "{\"format\": 2}");
    expect_contains(buckram(2, RESUME).err, "is of format 2, and this Buckram reads format 1");
}

Test(simulate, a_folder_serves_one_run_at_a_time) {
    mkdir("out", 0777);
    const int folder = open("out", O_RDONLY | O_CLOEXEC);
    cr_assert_eq(flock(folder, LOCK_EX), 0);
    expect_contains(buckram(2, RUN "-o out").err, "another simulation");
    close(folder);
}

/// Signals an endless run once it has reported a frame. The pipe fills long before frame 300.
static void interrupt(int number) {
    char *argv[] = {BK_PROGRAM,      "simulate",         "scene.json",
                    "--backend=cpu", "--threads=1",      "-oout",
                    "--json",        "--frames=1000000", NULL};
    int ends[2], status = 0;
    cr_assert_eq(pipe(ends), 0);
    signal(SIGINT, SIG_DFL); // A shell has its background jobs ignore it.
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "log", O_WRONLY | O_CREAT, 0600);
    pid_t child = 0;
    cr_assert_eq(posix_spawn(&child, argv[0], &actions, NULL, argv, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char text[4096];
    cr_expect_gt(read(ends[0], text, sizeof text), 0);
    kill(child, number);
    while (read(ends[0], text, sizeof text) > 0) continue;
    close(ends[0]);
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect(WIFSIGNALED(status) && WTERMSIG(status) == number);
}

Test(simulate, an_interrupted_or_killed_run_resumes_to_the_same_bytes) {
    interrupt(SIGINT);
    expect_contains(read_text("log"), "stopped after frame");
    interrupt(SIGKILL);
    expect_contains(buckram(0, RUN "-o out --frames 400").err, "resuming after frame");
    buckram(0, RUN "-o whole --frames 400");
    expect_same_frame("out/frame_0400.ply", "whole/frame_0400.ply");
}

Test(simulate, a_pinch_in_any_frame_is_exit_3) {
    write_text("scene.json",
               "{\"frames\": 1, \"substeps\": 1, \"objects\": ["
               "{\"kind\": \"cloth\", \"shape\": {\"type\": \"plane\", \"size\": 0.1}},"
               "{\"kind\": \"obstacle\", \"shape\": {\"type\": \"plane\", \"size\": 9}, "
               "\"translate\": [1, -0.01, 0]},"
               "{\"kind\": \"obstacle\", \"shape\": {\"type\": \"plane\", \"size\": 9}, "
               "\"translate\": [1, 0.01, 0],"
               " \"motion\": {\"keys\": [{\"time\": 0.0333, \"translate\": [0, -0.0201, 0]},"
               " {\"time\": 0.1, \"translate\": [0, 0.1, 0]}]}}]}");
    const printed run = buckram(3, RUN "-o out --json");
    expect_contains(run.err, "pinched at the last frame: 0 1 2 3");
    expect_json(json_line(run.out, 0), "pinched", "[0,1,2,3]");
    cr_expect(exists("out/frame_0001.ply"));
    expect_contains(buckram(3, RUN "-o out --resume").err, "pinched at the last frame: 0 1 2 3");

    // The lid has lifted by then.
    const printed whole = buckram(3, RUN "-o whole --frames 8 --json");
    expect_json(json_line(whole.out, 7), "pinched", "[]");
    expect_contains(whole.err, "pinched, first at frame 1;");
    expect_contains(read_text("whole/buckram-run.json"), "\"format\": 1, ");
    expect_contains(read_text("whole/buckram-run.json"), "\"first_pinched_frame\": 1}");
    const printed resumed = buckram(3, RUN "-o whole --frames 9");
    expect_contains(resumed.err, "resuming after frame 8");
    expect_contains(resumed.err, "pinched, first at frame 1;");
    buckram(0, RUN "-o whole --frames 0 --resume");
}
