// The cases of verify's suite that have a script: the queries, and the rarer kinds of step.
#include "program.h"

#include "host/tools/verify/dump.h"
#include "host/tools/verify/suite.h"

#include <buckram/repair.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bk_context *cpu;
static bk_suite_case made;
static bk_run run;

static void drop_case(void) {
    bk_run_close(&run);
    bk_suite_case_free(&made);
    run = (bk_run){0};
    made = (bk_suite_case){0};
}

static void enter(void) {
    program_enter();
    const bk_context_options options = {.size = sizeof options, .backend = BK_BACKEND_CPU};
    cr_assert_eq(bk_context_create(&options, &cpu, NULL), BK_OK);
}

static void leave(void) {
    drop_case();
    bk_context_destroy(cpu);
    program_leave();
}

TestSuite(scripts, .init = enter, .fini = leave);

static void make_case(const char *name) {
    drop_case();
    cr_assert_lt(bk_suite_find(name), bk_suite_size(), "no case %s", name);
    cr_assert_eq(bk_suite_case_make(bk_suite_find(name), &made, NULL), BK_OK);
}

/// Runs the first calls of a case on the CPU path, which leaves the last one's outcome in `run`.
static void play(const char *name, size_t calls) {
    make_case(name);
    bk_error error = {0};
    cr_assert_eq(bk_run_open(&made.input, cpu, &run, &error), BK_OK, "%s", error.message);
    for (size_t k = 0; k < calls; k++)
        cr_assert_eq(bk_run_call(&made.input, made.input.script[k], &run, &error), BK_OK, "%s",
                     error.message);
}

static const bk_outcome_array *array_named(const char *name) {
    size_t i = 0;
    while (i < run.outcome.array_count && strcmp(run.outcome.arrays[i].name, name) != 0) i++;
    cr_assert_lt(i, run.outcome.array_count, "%s has no array %s", made.input.name, name);
    return &run.outcome.arrays[i];
}

static size_t count_words(const char *name, uint32_t value) {
    const bk_outcome_array *array = array_named(name);
    size_t count = 0;
    for (size_t i = 0; i < array->rows * array->width; i++)
        count += ((const uint32_t *)array->data)[i] == value;
    return count;
}

static size_t count_distances(double low, double high) {
    const bk_outcome_array *array = array_named("distances");
    const double *distances = array->data;
    size_t count = 0;
    for (size_t i = 0; i < array->rows; i++) count += distances[i] >= low && distances[i] <= high;
    return count;
}

static uint64_t count_of(size_t what) {
    cr_assert_lt(what, array_named("counts")->rows);
    return run.outcome.statistics[what];
}

static double least_gap(void) {
    return run.outcome.qualities[BK_QUALITY_LEAST_GAP];
}

/// Whether the library wrote to the array's last column, which a wrong width would miss.
static bool is_filled(const bk_outcome_array *array) {
    const unsigned char *bytes = array->data;
    const size_t row_size = array->width * array->value_size;
    for (size_t i = 0; i < array->rows * row_size; i++)
        if (i % row_size >= row_size - array->value_size && bytes[i]) return true;
    return false;
}

Test(scripts, every_output_of_a_query_is_filled_and_compared) {
    static const struct {
        const char *name, *arrays; ///< Each with the bytes of a row.
    } cases[] = {
        {"intersect", "pairs:8 segments:48 curves:4 curve_starts:4 curve_points:24"},
        {"intersect-exact", "pairs:8 kinds:4 segments:48 curves:4 curve_starts:4 curve_points:24"},
        {"untangle", "positions:24 counts:8"},
        {"repair", "positions:24"},
        {"dent", "positions:24 counts:8"},
        {"proximity", "vertices:16 faces:4 normals:24 weights:32 points:24 earliest:8 counts:8 "
                      "distances:8 closest_points:48"},
        {"terms", "energy:8 gradient:24 starts:4 columns:4 blocks:72 product:24"},
        {"object-distances", "distances:8 points:48"},
        {"closest-points", "distances:8 faces:4 vertices:12 weights:24 points:24"},
        {"rays", "distances:8 faces:4 vertices:12 weights:24 points:24"},
        {"field", "cube:32 octree:12 distances:8 gradients:24"},
        {"rigid",
         "vertices:16 faces:4 times:8 normals:24 weights:32 points:24 earliest:8 counts:8"},
        {"convex", "distances:8 normals:24 points:48 errors:8"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        play(cases[i].name, 1);
        char filled[LONGEST_LINE] = "";
        for (size_t k = 0; k < run.outcome.array_count; k++) {
            const bk_outcome_array *array = &run.outcome.arrays[k];
            const size_t used = strlen(filled);
            if (is_filled(array))
                snprintf(filled + used, sizeof filled - used, "%s%s:%zu", used ? " " : "",
                         array->name, array->width * array->value_size);
        }
        cr_expect_str_eq(filled, cases[i].arrays, "%s compares %s", cases[i].name, filled);
    }
}

Test(scripts, the_queries_have_answers_of_every_kind) {
    play("intersect-exact", 1);
    for (uint32_t kind = BK_TRIANGLES_CROSS; kind <= BK_TRIANGLES_OVERLAP; kind++)
        cr_expect_gt(count_words("kinds", kind), 0, "kind %u", kind);
    play("untangle", 1);
    cr_expect(count_of(BK_TANGLE_MOVED) > 0 && count_of(BK_TANGLE_PAIRS) == 0);
    play("dent", 1);
    cr_expect(count_of(BK_COUNT_MOVED) > 0 && count_of(BK_COUNT_PINCHED) == 0);
    play("proximity", 1);
    const uint64_t all_pairs = count_of(BK_COUNT_PAIRS);
    play("proximity", 2);
    cr_expect(count_of(BK_COUNT_PAIRS) > 0 && count_of(BK_COUNT_PAIRS) < all_pairs);
    play("rigid", 1);
    cr_expect(count_of(BK_COUNT_VERTEX_FACE) > 0 && count_of(BK_COUNT_EDGE_EDGE) > 0);

    play("object-distances", 1);
    cr_expect(count_distances(0, 0) > 0 && count_distances(0.01, 2) > 0);
    static const char *const signed_cases[] = {"field", "convex", "object-depths",
                                               "closest-points"};
    for (size_t i = 0; i < LENGTH(signed_cases); i++) {
        play(signed_cases[i], 1);
        cr_expect(count_distances(-2, -0.01) > 0 && count_distances(0.01, 2) > 0, "%s",
                  signed_cases[i]);
    }
    cr_expect_gt(count_words("faces", UINT32_MAX), 0, "no point is closest to the rod");
    play("closest-points", 2);
    cr_expect(count_distances(0, 2) > 0 && count_distances(INFINITY, INFINITY) > 0);
    play("rays", 1);
    cr_expect(count_distances(0, 2) > 0 && count_distances(INFINITY, INFINITY) > 0);
}

Test(scripts, the_steps_are_of_the_kinds_that_they_are_named_for) {
    play("earliest", 1);
    cr_expect_eq(count_of(BK_COUNT_PAIRS), 1);
    play("welded", 2);
    cr_expect_eq(count_words("status", BK_ERROR_INPUT), 1);
    expect_contains(array_named("message")->data, "are welded, but move apart");
    play("pinched", 2);
    cr_expect_gt(count_of(BK_COUNT_PINCHED), 0);
    play("legs", 2);
    cr_expect_gt(count_of(BK_COUNT_LEGS), 1);
    cr_expect_eq(array_named("path")->rows,
                 (count_of(BK_COUNT_LEGS) + 1) * array_named("positions")->rows);
    cr_expect(is_filled(array_named("path")) && is_filled(array_named("qualities")));
    play("jammed", 2);
    cr_expect(count_of(BK_COUNT_PINCHED) == 0 && least_gap() < 0.9);
    play("crushed", 2);
    cr_expect_gt(count_of(BK_COUNT_PINCHED), 0);
    play("load-anchored", 2);
    cr_expect_gt(least_gap(), 0.9);
    play("load-free", 2);
    cr_expect_gt(least_gap(), 0.9);
    play("warm-start", 2);
    const uint64_t cold = bk_outcome_digest(&run.outcome, 0);
    play("warm-start", 3);
    cr_expect_neq(bk_outcome_digest(&run.outcome, 0), cold);
}

Test(scripts, the_suite_launches_every_kernel_of_search_and_response) {
    bk_context_destroy(cpu);
    const bk_context_options options = {
        .size = sizeof options, .backend = BK_BACKEND_CPU, .flags = BK_CONTEXT_TIME_KERNELS};
    cr_assert_eq(bk_context_create(&options, &cpu, NULL), BK_OK);
    // Only a caller's own device buffers need store_points.
    char launched[4 * LONGEST_LINE] = "(store_points,", entry[80];
    for (size_t i = 0; i < bk_suite_size(); i++) {
        drop_case();
        cr_assert_eq(bk_suite_case_make(i, &made, NULL), BK_OK);
        if (made.input.queries) continue;
        static bk_call *const step_calls[] = {bk_call_resolve, NULL};
        bk_call *const *calls = made.input.script ? made.input.script : step_calls;
        cr_assert_eq(bk_run_open(&made.input, cpu, &run, NULL), BK_OK);
        for (; *calls; calls++) {
            cr_assert_eq(bk_run_call(&made.input, *calls, &run, NULL), BK_OK);
            const bk_kernel_time *kernel;
            for (size_t k = 0; (kernel = bk_context_kernel_time(cpu, k)); k++) {
                snprintf(entry, sizeof entry, "(%s,", kernel->name);
                const size_t used = strlen(launched);
                if (!strstr(launched, entry))
                    snprintf(launched + used, sizeof launched - used, "%s", entry);
            }
        }
    }
    const char *const programs[] = {BK_SOURCE_DIR "/kernels/programs/response.h",
                                    BK_SOURCE_DIR "/kernels/programs/truncation.h",
                                    BK_SOURCE_DIR "/kernels/programs/batches.h"};
    for (size_t k = 0; k < sizeof programs / sizeof *programs; k++) {
        const char *row = strstr(read_text(programs[k]), " KERNEL(");
        cr_assert(row);
        for (; row; row = strstr(row, " KERNEL(")) {
            row = strchr(row, '(');
            snprintf(entry, sizeof entry, "%.*s", (int)strcspn(row, ",") + 1, row);
            cr_expect(strstr(launched, entry), "no case launches %s", entry + 1);
        }
    }
}

/// Writes a dump as a run with these kernel flags would.
static void dump_case(const char *name, const char *kernel_flags) {
    make_case(name);
    const bk_context_options options = {.size = sizeof options, .kernel_flags = kernel_flags};
    cr_assert_eq(bk_dump_write("dump", &made.input, &options, bk_context_device(cpu),
                               &(bk_verdict){0}, NULL, NULL),
                 BK_OK);
}

static const json_t *only_case(const json_t *report) {
    cr_assert_eq(json_array_size(json_object_get(report, "cases")), 1);
    return json_array_get(json_object_get(report, "cases"), 0);
}

Test(scripts, a_query_that_differs_is_dumped_and_replays_on_opencl) {
    dump_case("convex", "-DBK_CONTRACT");
    buckram(0, "verify t0.obj t1.obj --dump again"); // Its files must not be taken for the query's.
    const json_t *report = buckram_json(1, "verify dump --dump again");
    const json_t *difference = json_object_get(report, "difference");
    expect_json(only_case(report), "name", "\"convex\"");
    expect_json(difference, "stage", "\"ccd\"");
    expect_json(difference, "array", "\"distances\"");
    const json_t *value = json_array_get(json_object_get(difference, "values"), 0);
    cr_expect_str_neq(text_at(value, "cpu"), text_at(value, "opencl"));
    expect_contains(read_text("again/report.json"), text_at(value, "opencl"));

    cr_expect(
        json_equal(difference, json_object_get(buckram_json(1, "verify again"), "difference")));
    char place[64];
    snprintf(place, sizeof place, "row %.0f, column 0: ", number_at(value, "row"));
    const char *out = buckram(1, "verify again").out;
    expect_contains(out, "first in stage ccd, in distances");
    expect_contains(out, place);

    const json_t *mended = only_case(buckram_json(0, "verify again --kernel-flags="));
    expect_json(mended, "name", "\"convex\"");
    cr_expect_str_eq(text_at(mended, "opencl_digest"), text_at(mended, "recorded_digest"));
}

Test(scripts, a_dump_of_an_unknown_case_or_format_is_refused) {
    dump_case("rays", NULL);
    json_t *report = json_load_file("dump/report.json", 0, NULL);
    json_object_set_new(json_object_get(report, "case"), "name", json_string("beams"));
    cr_assert_eq(json_dump_file(report, "dump/report.json", 0), 0);
    json_decref(report);
    expect_contains(buckram(2, "verify dump").err, "no built-in case named \"beams\"");
    write_text("dump/report.json", "{\"format\": 4}");
    expect_contains(buckram(2, "verify dump").err, "the dump is of format 4");
}
