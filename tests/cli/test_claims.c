// No output replaces or deletes an input, or another output.
#include "host/system/files.h"
#include "program.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

PROGRAM_SUITE(claims);

#define CLOTH "{\"kind\":\"cloth\",\"mesh\":\"floor.obj\",\"translate\":[0,0,5]"
#define SCENE(objects) "{\"frames\":2,\"objects\":[" objects "]}"

static uint64_t tree_sum;

static int add_to_sum(const char *path, const struct stat *about, int kind) {
    bk_file_status file = {0};
    (void)about;
    tree_sum++;
    if (kind == FTW_F && bk_examine(path, &file) && file.kind == BK_KIND_FILE)
        tree_sum += XXH64(read_text(path), file.size, file.number);
    return 0;
}

/// Changes when any file under the working folder is made, changed, replaced or removed.
static uint64_t state_of_files(void) {
    tree_sum = 0;
    cr_assert_eq(ftw(".", add_to_sum, 8), 0);
    return tree_sum;
}

static void expect_clash(const char *line, const char *output, const char *other) {
    const uint64_t before = state_of_files();
    const char *message = buckram(2, line).err;
    char part[LONGEST_LINE];
    snprintf(part, sizeof part, "%s: this output would overwrite", output);
    expect_contains(message, part);
    snprintf(part, sizeof part, ", %s;", other);
    expect_contains(message, part);
    cr_expect_eq(state_of_files(), before, "%s", line);
}

static void link_to(const char *target, const char *name) {
    cr_assert_eq(symlink(target, name), 0);
}

static void write_frames(void) {
    cr_assert_eq(mkdir("anim", 0700), 0);
    buckram(0, "convert floor.obj -o anim/frame_0000.ply");
    buckram(0, "convert floor.obj -o anim/frame_0001.ply");
}

Test(claims, no_option_writes_over_an_input_by_any_path) {
    // Each command reads "in.obj", and is completed by a path to it.
    static const char *const lines[] = {
        "detect in.obj t1.obj --pairs",
        "detect t0.obj in.obj --safe-times",
        "detect t0.obj t1.obj --obstacle floor.obj,in.obj -o",
        "resolve in.obj t1.obj -o",
        "resolve t0.obj t1.obj --obstacle in.obj -o",
        "resolve t0.obj in.obj --obstacle in.obj -o",
        "resolve t0.obj in.obj -o out.obj --pairs",
        "resolve t0.obj t1.obj --pin in.obj -o",
        "resolve t0.obj t1.obj -o out.obj --mass in.obj --velocities",
        "resolve t0.obj t1.obj -o out.obj --guides in.obj --contacts",
        "resolve t0.obj t1.obj -o out.obj --attachments in.obj --zones",
        "untangle t0.obj --vertex-thickness in.obj -o",
        "untangle t0.obj --obstacle in.obj -o",
        "intersections in.obj --curves",
        "proximity in.obj --distance 1 --pairs",
        "distance t0.obj in.obj --pairs",
        "closest t0.obj in.obj -o",
        "rays in.obj t0.obj -o",
        "field t0.obj in.obj -o",
        "ccd in.obj -o",
        "convert in.obj -o",
        "sweep objects.json --pairs",
        "convex objects.json -o"};
    write_text("in.obj", read_text("t0.obj"));
    write_text("objects.json", "{\"objects\":[{\"mesh\":\"in.obj\"},{\"mesh\":\"t1.obj\"}]}");
    cr_assert(mkdir("a", 0700) == 0 && mkdir("a/b", 0700) == 0 && link("in.obj", "hard") == 0);
    link_to("in.obj", "soft");
    link_to("a/b", "deep");
    link_to("soft", "a.csv");
    static const char *const paths[] = {"hard", "./soft", "a.csv", "deep/../../hard"};
    for (size_t i = 0; i < LENGTH(lines); i++)
        for (size_t k = 0; k < LENGTH(paths); k++) {
            char line[LONGEST_LINE];
            snprintf(line, sizeof line, "%s %s", lines[i], paths[k]);
            expect_clash(line, paths[k], "in.obj");
        }
    expect_clash("resolve t0.obj t1.obj --obstacle in.obj -o in.obj", "in.obj", "in.obj");
    expect_clash("convex objects.json -o ./objects.json", "./objects.json", "objects.json");
}

Test(claims, two_outputs_are_not_one_file_even_before_it_exists) {
    cr_assert_eq(mkdir("a", 0700), 0);
    link_to("a", "b");
    link_to("../out.obj", "a/ahead");
    link_to("hits_0001.vtp", "piece");
    link_to("t0.ply", "a/t1.ply");
    link_to("frame_0002.ply", "a/frame_0001.ply");
#define RESOLVE "resolve t0.obj t1.obj -o out.obj "
    expect_clash(RESOLVE "--pairs a.csv --zones ./a.csv", "./a.csv", "a.csv");
    expect_clash(RESOLVE "--pairs a/x.csv --contacts b/../b//x.csv", "b/../b//x.csv", "a/x.csv");
    expect_clash(RESOLVE "--pairs b/ahead", "b/ahead", "out.obj");
    expect_clash(RESOLVE "--pairs stdout", "stdout", "/dev/stdout");
    expect_clash("untangle t0.obj -o t0.obj --curves ./t0.obj", "./t0.obj", "t0.obj");
    expect_clash("detect t0.obj t1.obj -o hits.pvd --pairs piece", "hits_0001.vtp", "piece");
    expect_clash("generate pile -o a", "a/t1.ply", "a/t0.ply");
    expect_clash("simulate drape -o a", "a/frame_0002.ply", "a/frame_0001.ply");
    buckram(0, RESOLVE "--backend cpu --pairs /dev/null --zones /dev/null");
}

Test(claims, a_result_may_replace_the_mesh_that_it_corrects) {
    buckram(0, "resolve t0.obj t1.obj -o apart.obj --straight --backend cpu");
    cr_expect_str_neq(read_text("t1.obj"), read_text("apart.obj"));
    buckram(0, "resolve t0.obj t1.obj -o ./t1.obj --straight --backend cpu");
    cr_expect_str_eq(read_text("t1.obj"), read_text("apart.obj"));
    buckram(0, "resolve t0.obj ./t0.obj -o t0.obj --backend cpu");
    write_text("cut.obj", FLOOR PIERCING);
    buckram(0, "untangle cut.obj -o cut.obj --backend cpu");
    cr_expect_eq(number_at(buckram_json(0, "intersections cut.obj --backend cpu"), "intersections"),
                 0);
}

Test(claims, a_run_spares_the_files_of_its_scene) {
    write_frames();
    link_to("anim", "alias");
    write_text("folder.json", SCENE(CLOTH "},{\"kind\":\"obstacle\",\"sequence\":\"anim\"}"));
    write_text("list.json", SCENE(CLOTH "},{\"kind\":\"obstacle\",\"sequence\":"
                                        "[\"floor.obj\",\"alias/frame_0001.ply\"]}"));
    write_text("rest.json", SCENE(CLOTH ",\"rest\":\"anim/frame_0001.ply\"}"));
    expect_clash("simulate folder.json -o anim --overwrite", "anim", "anim");
    expect_clash("simulate folder.json -o new/../alias/ --overwrite", "new/../alias/", "anim");
    expect_clash("simulate list.json -o new/../anim --overwrite --frames 0",
                 "new/../anim/frame_0001.ply", "alias/frame_0001.ply");
    expect_clash("simulate rest.json -o alias --overwrite", "alias/frame_0001.ply",
                 "anim/frame_0001.ply");

    write_text("s.json", SCENE(CLOTH "}"));
    static const char *const names[] = {"./buckram-run.json", "./buckram-checkpoint",
                                        "./frames.pvd", "./frames_0002.vtp", "./frame_0002.ply"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        link_to("s.json", names[i]);
        expect_clash("simulate s.json -o . --export pvd", names[i], "s.json");
        cr_assert_eq(unlink(names[i]), 0);
    }
    // Beside its inputs a run loses nothing, nor where its frames have been hard-linked.
    buckram(0, "simulate s.json -o . --backend cpu");
    cr_assert(unlink("frame_0001.ply") == 0 && link("frame_0000.ply", "frame_0001.ply") == 0);
    buckram(0, "simulate s.json -o . --backend cpu --overwrite");
    cr_expect_str_eq(read_text("floor.obj"), FLOOR);
}

Test(claims, numbered_files_and_dumps_spare_their_inputs) {
    write_frames();
    write_text("folder.json", "{\"objects\":[{\"mesh\":\"floor.obj\",\"frames\":\"anim\"}]}");
    write_text("mesh.json", "{\"objects\":[{\"mesh\":\"anim/frame_0000.ply\"}]}");
    write_text("later.json", "{\"objects\":[{\"mesh\":\"anim/frame_0001.ply\"}]}");
    expect_clash("dent folder.json -o anim/.", "anim/.", "anim");
    expect_clash("dent mesh.json -o anim", "anim/frame_0000.ply", "anim/frame_0000.ply");
    link_to("anim/frame_0001.ply", "frame_0001.ply");
    expect_clash("dent folder.json -o .", "./frame_0001.ply", "anim/frame_0001.ply");
    link_to("anim/frame_0000.ply", "all_0001.vtp");
    expect_clash("convert anim -o all.pvd", "all_0001.vtp", "anim/frame_0000.ply");
    cr_assert_eq(link("anim/frame_0000.ply", "t1.ply"), 0);
    expect_clash("verify floor.obj t1.ply --dump .", "./t1.ply", "t1.ply");
    expect_clash("verify anim --dump ./anim", "./anim", "anim");
    buckram(0, "convert floor.obj -o anim/leg_0040.ply");
    expect_clash("resolve floor.obj anim/leg_0040.ply -o out.ply --path anim/.",
                 "anim/./leg_0040.ply", "anim/leg_0040.ply");
    expect_clash("resolve t0.obj t1.obj -o anim/leg_0001.ply --path ./anim", "./anim/leg_0001.ply",
                 "anim/leg_0001.ply");
    buckram(0, "dent later.json -o anim --backend cpu");
}
