#include "program.h"

#include "host/tools/verify/outcome.h"

#include <stdlib.h>
#include <string.h>

static bk_context *context;
static bk_scene *scene;

// A large floor and a lid, both prescribed. The lid closes on vertex 6; vertex 7 lies on the floor.
// A free triangle stands through the floor, and vertex 11 falls onto it.
static const double start[][3] = {{-9, -9, 0}, {9, -9, 0},   {0, 9, 0},    {-2, -2, 2},
                                  {2, -2, 2},  {0, 2, 2},    {0, 0, 1},    {5, -8, 0},
                                  {-5, -8, 1}, {-6, -8, -1}, {-4, -8, -1}, {0, -6, 1}};
static const double end[][3] = {{-9, -9, 0}, {9, -9, 0},   {0, 9, 0},    {-2, -2, -2},
                                {2, -2, -2}, {0, 2, -2},   {0, 0, 1},    {5, -8, 0},
                                {-5, -8, 1}, {-6, -8, -1}, {-4, -8, -1}, {0, -6, -1}};

static void open_scene(void) {
    static const uint32_t corners[] = {0, 1, 2, 3, 4, 5, 8, 9, 10};
    bk_context_options cpu = BK_CONTEXT_OPTIONS_INIT;
    cpu.backend = BK_BACKEND_CPU;
    bk_scene_options options = BK_SCENE_OPTIONS_INIT;
    options.prescribed = corners;
    options.prescribed_count = 6;
    cr_assert_eq(bk_context_create(&cpu, &context, NULL), BK_OK);
    cr_assert_eq(bk_scene_create(context, bk_doubles(start, LENGTH(start), 0),
                                 bk_indices(corners, 3), &options, &scene, NULL),
                 BK_OK);
}

static void close_scene(void) {
    bk_scene_destroy(scene);
    bk_context_destroy(context);
}

TestSuite(outcome, .init = open_scene, .fini = close_scene);

static void expect_flip_caught(const bk_outcome *cpu, size_t index, size_t bit) {
    const bk_outcome_array *array = &cpu->arrays[index];
    const size_t size = array->rows * array->width * array->value_size;
    unsigned char *bytes = malloc(size);
    cr_assert(bytes);
    memcpy(bytes, array->data, size);
    bytes[bit / 8] ^= 1U << bit % 8;
    bk_outcome device = *cpu;
    device.arrays[index].data = bytes;

    const bk_difference found = bk_outcome_compare(cpu, &device);
    cr_assert(found.array == array->name && found.count == 1, "bit %zu of %s", bit, array->name);
    const size_t value = bit / 8 / array->value_size;
    const uint64_t flipped = found.values[0].bits[0] ^ found.values[0].bits[1];
    cr_assert(found.values[0].row == value / array->width &&
              found.values[0].column == value % array->width && __builtin_popcountll(flipped) == 1);
    cr_assert_eq(bk_outcome_digest(cpu, 0) == bk_outcome_digest(&device, 0), array->is_statistic);
    free(bytes);
}

typedef struct expected_array {
    const char *name, *stage;
    const void *data;
    size_t size;
} expected_array;

static void expect_every_bit_compared(const bk_outcome *cpu, const expected_array *expected,
                                      size_t count) {
    cr_assert_null(bk_outcome_compare(cpu, cpu).array);
    cr_assert_eq(cpu->array_count, count);
    for (size_t i = 0; i < count; i++) {
        const bk_outcome_array *array = &cpu->arrays[i];
        cr_assert_str_eq(array->name, expected[i].name);
        cr_assert_str_eq(bk_stage_label(array->stage), expected[i].stage);
        cr_assert(array->data == expected[i].data && expected[i].size > 0, "%s", array->name);
        cr_assert_eq(array->rows * array->width * array->value_size, expected[i].size);
        for (size_t bit = 0; bit < 8 * expected[i].size; bit++) expect_flip_caught(cpu, i, bit);

        bk_outcome shorter = *cpu;
        shorter.arrays[i].rows--;
        cr_expect_eq(bk_outcome_compare(cpu, &shorter).array, array->name);
    }
}

Test(outcome, one_flipped_bit_of_a_detection_is_caught) {
    cr_assert_eq(bk_detect(scene, bk_doubles(start, LENGTH(start), 0),
                           bk_doubles(end, LENGTH(end), 0), NULL, NULL),
                 BK_OK);
    const bk_result *result = bk_scene_result(scene);
    const size_t rows = bk_result_count(result, BK_COUNT_PAIRS);
    bk_outcome cpu;
    bk_outcome_of_detect(result, &cpu);
    const expected_array expected[] = {{"vertices", "pairs", bk_result_vertices(result), 16 * rows},
                                       {"faces", "pairs", bk_result_faces(result), 4 * rows},
                                       {"times", "ccd", bk_result_times(result), 8 * rows},
                                       {"normals", "ccd", bk_result_normals(result), 24 * rows},
                                       {"weights", "ccd", bk_result_weights(result), 32 * rows},
                                       {"points", "ccd", bk_result_points(result), 24 * rows},
                                       {"earliest", "ccd", &cpu.earliest, 8},
                                       {"counts", "ccd", cpu.statistics, 32}};
    expect_every_bit_compared(&cpu, expected, LENGTH(expected));
}

Test(outcome, one_flipped_bit_of_a_resolution_is_caught) {
    const bk_step_input step = {
        .start = bk_doubles(start, LENGTH(start), 0),
        .end = bk_doubles(end, LENGTH(end), 0),
        .response = {.size = sizeof step.response,
                     .flags = BK_RESOLVE_RELEASE | BK_RESOLVE_CONTACTS | BK_RESOLVE_PATH},
        .wants_velocities = true};
    bk_resolved resolved = {0};
    cr_assert_eq(bk_step_resolve(scene, &step, &resolved, NULL), BK_PINCHED);
    const bk_result *result = bk_scene_result(scene);
    const size_t rows = bk_result_count(result, BK_COUNT_PAIRS);
    bk_outcome cpu;
    bk_outcome_of_resolve(result, &resolved, &cpu);
    const expected_array expected[] = {
        {"positions", "response", resolved.positions.data, sizeof end},
        {"touching", "response", bk_result_touching(result),
         4 * bk_result_count(result, BK_COUNT_TOUCHING)},
        {"pinched", "response", bk_result_pinched(result),
         4 * bk_result_count(result, BK_COUNT_PINCHED)},
        {"tangled", "response", bk_result_tangled(result),
         4 * bk_result_count(result, BK_COUNT_TANGLED)},
        {"zones", "response", bk_result_zones(result), 4 * LENGTH(end)},
        {"ending", "response", &cpu.ending, 4},
        {"velocities", "response", resolved.velocities.data, sizeof end},
        {"vertices", "response", bk_result_vertices(result), 16 * rows},
        {"faces", "response", bk_result_faces(result), 4 * rows},
        {"normals", "response", bk_result_normals(result), 24 * rows},
        {"weights", "response", bk_result_weights(result), 32 * rows},
        {"points", "response", bk_result_points(result), 24 * rows},
        {"impulses", "response", bk_result_impulses(result), 24 * rows},
        {"qualities", "response", cpu.qualities, 24},
        {"path", "response", bk_result_path(result),
         (bk_result_count(result, BK_COUNT_LEGS) + 1) * sizeof end},
        {"counts", "response", cpu.statistics, 120}};
    expect_every_bit_compared(&cpu, expected, LENGTH(expected));
    bk_resolved_free(&resolved);
}

Test(outcome, one_flipped_bit_of_single_queries_is_caught) {
    const bk_query queries[2] = {{.kind = BK_EDGE_EDGE}, {.kind = BK_VERTEX_FACE}};
    bk_answers answers;
    cr_assert_eq(bk_answers_solve(context, queries, 2, 0, &answers, NULL), BK_OK);
    bk_outcome cpu;
    bk_outcome_of_answers(&answers, &cpu);
    const expected_array expected[] = {{"times", "ccd", answers.times, 16},
                                       {"normals", "ccd", answers.normals, 48},
                                       {"weights", "ccd", answers.weights, 64},
                                       {"capped", "ccd", answers.capped, 2}};
    expect_every_bit_compared(&cpu, expected, LENGTH(expected));
    bk_answers_free(&answers);
}
