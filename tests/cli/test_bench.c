#include "program.h"

#include "host/tools/cli/job.h"

#include <string.h>
#include <sys/stat.h>

PROGRAM_SUITE(bench);

Test(bench, a_folder_is_replayed_in_the_order_of_its_numbers) {
    cr_assert_eq(mkdir("frames", 0700), 0);
    expect_contains(buckram(2, "bench frames").err,
                    "frames: the folder has no PLY, OBJ, STL or OFF file");
    write_text("frames/f1.obj", FLOOR "v 0.25 0.25 2\n");
    write_text("frames/f2.obj", FLOOR "v 0.25 0.25 1\n");
    write_text("frames/f003.obj", FLOOR "v 0.25 0.25 0.5\n");
    write_text("frames/f10.obj", FLOOR "v 0.25 0.25 -1\n");
    write_text("frames/notes.txt", "no frame");
    write_text("frames/._f1.obj", "no frame");
    const json_t *report = buckram_json(0, "bench frames --repeat 2");
    expect_common_keys(report);
    expect_json(report, "steps", "3");
    expect_json(report, "passes", "2");
    expect_json(report, "colliding_steps", "1");
    expect_json(report, "vertex_face", "1");
    cr_expect_gt(number_at(report, "peak_memory"), 0);
    cr_expect_gt(number_at(report, "peak_resident_memory"), 0);
    cr_expect_geq(number_at(json_object_get(report, "seconds_p95"), "total"),
                  number_at(json_object_get(report, "seconds"), "total"));
    const json_t *listed =
        buckram_json(0, "bench frames/f1.obj frames/f2.obj frames/f003.obj frames/f10.obj");
    cr_expect_str_eq(text_at(report, "digest"), text_at(listed, "digest"));
    expect_contains(buckram(0, "bench frames").out, "steps 3, colliding 1");
}

static void expect_same_work(const char *replayed, const char *direct) {
    cr_expect_str_eq(text_at(buckram_json(0, replayed), "digest"),
                     text_at(buckram_json(0, direct), "digest"), "%s", replayed);
}

Test(bench, each_mode_does_the_work_of_its_command) {
    buckram(0, "generate pile --triangles 300 -o step");
    expect_same_work("bench step", "detect step/t0.ply step/t1.ply");
    expect_same_work("bench step --earliest", "detect step/t0.ply step/t1.ply --earliest");
    expect_same_work("bench step --resolve --friction 0.3",
                     "resolve step/t0.ply step/t1.ply -o out.ply --friction 0.3");
}

Test(bench, buffers_on_the_device_give_the_same_answers) {
    buckram(0, "generate pile --triangles 300 -o step");
    expect_same_work("bench step --on-device --repeat 2", "bench step --backend cpu");
    expect_same_work("bench step --on-device --earliest", "bench step --backend cpu --earliest");
    expect_same_work("bench step --on-device --resolve", "bench step --backend cpu --resolve");
    expect_same_work("detect step/t0.ply step/t1.ply --on-device", "bench step --backend cpu");
    expect_same_work("bench t0.obj t1.obj t0.obj --on-device", "bench t0.obj t1.obj t0.obj");
    buckram(0, "simulate drape --frames 3 --resolution 6 -o run");
    expect_same_work("bench run --on-device --resolve --thickness 0.3 --warm-start --repeat 2",
                     "bench run --backend cpu --resolve --thickness 0.3 --warm-start");
    expect_same_work("bench t0.obj t1.obj t0.obj --on-device --resolve --friction 0.3",
                     "bench t0.obj t1.obj t0.obj --backend cpu --resolve --friction 0.3");
    expect_contains(buckram(2, "bench step --on-device --backend cpu").err, "needs OpenCL");
}

static void expect_kernel_times(const char *line, const char *kernel) {
    const json_t *kernels = json_object_get(buckram_json(0, line), "kernels"), *entry = NULL;
    size_t index = 0, found = 0;
    json_array_foreach(kernels, index, entry) {
        cr_expect_geq(number_at(entry, "launches"), 1);
        found += strcmp(text_at(entry, "name"), kernel) == 0 && number_at(entry, "seconds") > 0;
    }
    cr_expect_eq(found, 1, "%s", line);
    expect_contains(buckram(0, line).out, kernel);
}

Test(bench, kernels_are_timed_on_request) {
    expect_kernel_times("bench t0.obj t1.obj --kernel-times --backend cpu", "solve_pairs");
    expect_kernel_times("detect t0.obj t1.obj --kernel-times --backend opencl", "filter_tiles");
    cr_expect_null(json_object_get(buckram_json(0, "bench t0.obj t1.obj"), "kernels"));
}

Test(bench, an_obstacle_may_be_a_folder_and_pinches_are_counted) {
    cr_assert_eq(mkdir("lid", 0700), 0);
    write_text("lid/9.obj", "v -9 -9 2\nv 9 -9 2\nv 0 9 2\nf 1 2 3\n");
    write_text("lid/10.obj", "v -9 -9 -2\nv 9 -9 -2\nv 0 9 -2\nf 1 2 3\n");
    write_text("base.obj", "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n");
    expect_json(
        buckram_json(
            0,
            "bench drop0.obj drop0.obj --resolve --warm-start --obstacle base.obj --obstacle lid"),
        "pinched_steps", "1");
}

Test(bench, each_stage_has_its_own_quantiles) {
    timings runs = {0};
    for (int i = 0; i < 10; i++) {
        const double seconds[BK_STAGE_COUNT] = {[BK_STAGE_TOTAL] = i * 7 % 10, [BK_STAGE_CCD] = -i};
        cr_assert(timings_add(&runs, seconds));
    }
    double seconds[BK_STAGE_COUNT];
    cr_assert(timings_strided_quantile(&runs, 1, 3, 0.5, seconds));
    cr_expect(seconds[BK_STAGE_TOTAL] == 8 && seconds[BK_STAGE_CCD] == -4);
    timings_quantile(&runs, 0.5, seconds);
    cr_expect(seconds[BK_STAGE_TOTAL] == 4.5 && seconds[BK_STAGE_CCD] == -4.5);
    timings_quantile(&runs, 0.95, seconds);
    cr_expect_float_eq(seconds[BK_STAGE_TOTAL], 8.55, 1e-12);
    timings_free(&runs);
}
