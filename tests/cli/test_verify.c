#include "program.h"

#include "host/tools/verify/suite.h"

#include <stdio.h>

PROGRAM_SUITE(verify);

Test(verify, the_recorded_digests_are_those_of_the_cpu_path) {
    hide_opencl();
    const char *recorded = read_text(BK_SOURCE_DIR "/host/tools/verify/digests.inc");
    cr_expect_str_eq(buckram(0, "verify --print-digests --threads 3").out, recorded);
    cr_expect_str_eq(buckram(0, "verify --print-digests --threads 1 --isa portable").out, recorded);
}

Test(verify, the_suite_passes_and_every_case_collides) {
    const printed run = buckram(0, "verify --json");
    cr_expect_str_empty(run.err);
    const json_t *report = json_line(run.out, 0);
    expect_common_keys(report);
    expect_json(report, "identical", "true");
    expect_json(report, "backend", "\"opencl\"");
    expect_json(report, "defect", "\"\"");
    const json_t *cases = json_object_get(report, "cases");
    cr_assert_eq(json_array_size(cases), bk_suite_size());
    for (size_t i = 0; i < bk_suite_size(); i++) {
        const json_t *one = json_array_get(cases, i);
        cr_expect_gt(number_at(one, "hits"), 0, "%s", text_at(one, "name"));
        cr_expect_str_eq(text_at(one, "opencl_digest"), text_at(one, "recorded_digest"));
    }
}

Test(verify, it_says_where_each_stage_ran) {
    expect_json(buckram_json(0, "verify t0.obj t1.obj --no-fp64"), "stages",
                "{\"refit\":\"opencl\",\"pairs\":\"opencl\",\"ccd\":\"cpu\",\"response\":\"cpu\"}");
    expect_contains(buckram(0, "verify t0.obj t1.obj --no-fp64").out, "the CPU with itself");
}

static const char *cpu_digest(const json_t *report) {
    return text_at(json_array_get(json_object_get(report, "cases"), 0), "cpu_digest");
}

Test(verify, a_dump_holds_the_whole_case) {
    write_text("low.obj", "v -9 -9 -0.5\nv 9 -9 -0.5\nv 0 9 -0.5\nf 1 2 3\nv 5 5 5\nl 3 4\n");
    write_text("masses", "0 0.1 2 3");
    write_text("pins", "0");
    const json_t *first = buckram_json(0, "verify t0.obj t1.obj --obstacle low.obj --mass masses "
                                          "--pin pins --weld --thickness 0.01 --dump a/dump");
    const json_t *replay = buckram_json(0, "verify a/dump");
    expect_json(replay, "identical", "true");
    cr_expect_str_eq(cpu_digest(replay), cpu_digest(first));
    cr_expect_str_neq(cpu_digest(replay), cpu_digest(buckram_json(0, "verify t0.obj t1.obj")));
}

Test(verify, each_setting_changes_the_digest_and_survives_a_dump) {
    write_text("slide.obj", FLOOR "v 0.5 0.25 -3\n");
    write_text("low.obj", "v -9 -9 -0.5\nv 9 -9 -0.5\nv 0 9 -0.5\nf 1 2 3\n");
    write_text("thick", "0 0 0 0.2");
    write_text("guides", "3,line,0.1,0,1");
    write_text("ties", "3,0,1,2,0.1,0.2,0.7,0.3");
    static const char *const settings[] = {"",
                                           "--thickness 0.1",
                                           "--vertex-thickness thick",
                                           "--friction 0.01",
                                           "--obstacle-friction 0",
                                           "--guides guides",
                                           "--attachments ties",
                                           "--strain-limit 1e-6",
                                           "--solver cg",
                                           "--duration 0.5",
                                           "--restitution 0.5",
                                           "--groups 4294967295,0",
                                           "--masks 1,0"};
    const char *plain = NULL;
    for (size_t i = 0; i < LENGTH(settings); i++) {
        char line[256];
        snprintf(line, sizeof line,
                 "verify t0.obj slide.obj --obstacle low.obj --dump dump --friction 0.1 %s",
                 settings[i]);
        const char *digest = cpu_digest(buckram_json(0, line));
        if (plain) cr_expect_str_neq(digest, plain, "%s", settings[i]);
        else plain = digest;
        cr_expect_str_eq(cpu_digest(buckram_json(0, "verify dump")), digest, "%s", settings[i]);
    }
}

Test(verify, a_release_survives_a_dump) {
    write_text("through.obj", FLOOR PIERCING);
    write_text("apart.obj", FLOOR LIFTED);
    const char *released =
        cpu_digest(buckram_json(0, "verify through.obj apart.obj --release --dump dump"));
    cr_expect_str_eq(cpu_digest(buckram_json(0, "verify dump")), released);
    cr_expect_str_neq(cpu_digest(buckram_json(0, "verify through.obj apart.obj")), released);
}

Test(verify, one_leg_survives_a_dump_and_is_what_a_dump_without_legs_means) {
    write_roof();
    const char *legs = cpu_digest(buckram_json(0, "verify " OVER_ROOF "--dump legs"));
    const char *straight = cpu_digest(buckram_json(0, "verify " OVER_ROOF "--straight --dump one"));
    cr_expect_str_neq(legs, straight);
    cr_expect_str_eq(cpu_digest(buckram_json(0, "verify legs")), legs);
    cr_expect_str_eq(cpu_digest(buckram_json(0, "verify one")), straight);

    json_t *report = json_load_file("legs/report.json", 0, NULL);
    json_object_set_new(json_object_get(report, "case"), "recorded_digest", json_string("1"));
    cr_assert_eq(json_dump_file(report, "legs/report.json", 0), 0);
    buckram(1, "verify legs");
    json_object_del(json_object_get(report, "response"), "straight");
    cr_assert_eq(json_dump_file(report, "legs/report.json", 0), 0);
    json_decref(report);
    cr_expect_str_eq(cpu_digest(buckram_json(0, "verify legs")), straight);
}

Test(verify, contraction_fails_and_its_dump_replays) {
    const json_t *report = buckram_json(1, "verify --kernel-flags -DBK_CONTRACT --dump dump");
    expect_json(report, "identical", "false");
    cr_expect_str_not_empty(text_at(report, "defect"));
    const json_t *difference = json_object_get(report, "difference");
    const json_t *value = json_array_get(json_object_get(difference, "values"), 0);
    cr_expect_str_neq(text_at(value, "cpu"), text_at(value, "opencl"));
    expect_contains(read_text("dump/report.json"), text_at(value, "opencl"));
    expect_contains(read_text("dump/report.json"), text_at(report, "driver"));

    // A case whose device's answers were not compared would pass, or lack a difference.
    const json_t *cases = json_object_get(report, "cases");
    cr_assert_eq(json_array_size(cases), bk_suite_size());
    for (size_t i = 0; i < bk_suite_size(); i++) {
        const json_t *one = json_array_get(cases, i);
        const char *name = text_at(one, "name"), *record = text_at(one, "recorded_digest");
        cr_expect(json_is_object(json_object_get(one, "difference")), "%s", name);
        cr_expect_str_eq(text_at(one, "cpu_digest"), record, "%s", name);
        cr_expect_str_neq(text_at(one, "opencl_digest"), record, "%s", name);
    }

    cr_expect(
        json_equal(difference, json_object_get(buckram_json(1, "verify dump"), "difference")));
    expect_contains(buckram(1, "verify dump").out, text_at(value, "opencl"));
    expect_json(buckram_json(0, "verify dump --kernel-flags="), "identical", "true");
}

// Two backends that share a bug agree with each other, and only the record shows it.
Test(verify, agreement_on_an_unrecorded_digest_fails) {
    buckram(0, "verify --dump dump");
    expect_contains(buckram(0, "verify dump").out, "queries-thickness");
    json_t *report = json_load_file("dump/report.json", 0, NULL);
    json_object_set_new(json_object_get(report, "case"), "recorded_digest", json_string("1"));
    cr_assert_eq(json_dump_file(report, "dump/report.json", 0), 0);
    json_decref(report);
    expect_contains(buckram(1, "verify dump").out, "differs from the recorded digest");

    write_text("dump/report.json", "{\"format\": 2}");
    expect_contains(buckram(2, "verify dump").err, "dump/report.json: not a report");
}

Test(verify, a_dump_of_version_0_1_replays) {
    write_text("queries.csv", "vf,0.25,0.25,1,0,0,0,1,0,0,0,1,0,0.25,0.25,-3,0,0,0,1,0,0,0,1,0\n");
    write_text("report.json",
               "{\"format\":2,\"version\":\"0.1.0\",\"device\":{\"name\":\"another\"},"
               "\"options\":{\"kernel_flags\":\"\",\"work_group\":0,\"threads\":0,"
               "\"instruction_set\":0,\"max_memory\":0,\"no_fp64\":false},"
               "\"input\":{\"queries\":true,\"objects\":0,\"weld\":false},"
               "\"response\":{\"thickness\":0.001,\"friction\":0.0,\"duration\":0.0,"
               "\"restitution\":0.0,\"strain_limit\":0.0,\"rounds\":0,"
               "\"conjugate_gradients\":false,\"release\":false,\"velocities\":false},"
               "\"case\":{\"name\":\"rays\",\"recorded_digest\":\"f28b31f0ee3ccf1d\"}}");
    // Its files count, even though a built-in case has its name.
    const json_t *cases = json_object_get(buckram_json(0, "verify ."), "cases");
    expect_json(json_array_get(cases, 0), "hits", "1");
}

Test(verify, a_dump_whose_count_of_objects_lies_is_refused) {
    buckram(0, "verify t0.obj t1.obj --dump dump");
    json_t *report = json_load_file("dump/report.json", 0, NULL);
    json_object_set_new(json_object_get(report, "input"), "objects", json_integer(UINT32_MAX));
    cr_assert_eq(json_dump_file(report, "dump/report.json", 0), 0);
    json_decref(report);
    expect_contains(buckram(2, "verify dump").err, "more objects than vertices");
}
