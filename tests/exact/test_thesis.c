// The worked examples in chapter 4 of Raghupathi's 2006 thesis on thin objects, recomputed. Where
// the printed data or answer is wrong, the comment says how.
#include "contexts.h"

#include <criterion/criterion.h>

static const double step_ms = 40;

typedef struct example {
    const char *section;
    query_kind kind;
    double positions[4][3];
    double velocities[4][3]; ///< Per second.
    double contact_ms;       ///< Infinity if there is none in the step.
    double distance;         ///< For a pair at rest, which never touches; else 0.
} example;

// clang-format off
#define SLOPE {-0.2, -0.05, -0.2}, {0.2, 0, 0.2}, {0.2, 0, -0.2}
#define CROSSED {0, 1, 0}, {1, 1, 0}, {0.5, 1.06, -0.3}, {0.5, 1.06, 0.5}
#define UPPER_EDGE {0.5, 1.204, -0.3}, {0.5, 1.204, 0.5}
#define CLOSING {0, 0.4, 0}, {0, 0.4, 0}, {0, -1.6, 0}, {0, -1.6, 0}
#define COPLANAR {0.5, 1, 0}, {1.5, 1, 0}, {0, 1, 0.014}, {1, 1, -0.036}
// clang-format on

static const example examples[] = {
    // The face's normal is printed as (0, 1, 0), but it slopes by 1 in 8. The vertex is 0.0049
    // above it, and so 8 / sqrt(65) of that away from it; 0.0048 is printed.
    {"4.2.1",
     QUERY_VERTEX_FACE,
     {{0.1, -0.0076, -0.1}, SLOPE},
     {{0}},
     INFINITY,
     0.0049 * 8 / 8.06225774829855},
    // Printed as .136 ms, a hundredth of the time.
    {"4.2.2", QUERY_VERTEX_FACE, {{0.1, -0.0076, -0.1}, SLOPE}, {{0, -0.36, 0}}, 4.9 / 0.36, 0},
    // Printed as 28.8 ms, with u = .2. The weights of a, b and c are .2, .5 and .3, so the face
    // rises at 0.73 under the vertex.
    {"4.2.3",
     QUERY_VERTEX_FACE,
     {{0.03, 0.248, 0.15}, {0, 0.238, 0.1}, {0, 0.238, 0.2}, {0.1, 0.238, 0.1}},
     {{0, 0.418, 0}, {0, 0.82, 0}, {0, 0.67, 0}, {0, 0.77, 0}},
     10 / (0.73 - 0.418),
     0},
    {"4.2.5", QUERY_EDGE_EDGE, {CROSSED}, {{0}}, INFINITY, 0.06},
    {"4.2.6", QUERY_EDGE_EDGE, {CROSSED}, {{0}, {0}, {0, -2.4, 0}, {0, -2.4, 0}}, 25, 0},
    // Both ends of the first edge are printed at x = 0. The printed time needs the second at 1.
    {"4.2.7 as printed",
     QUERY_EDGE_EDGE,
     {{0, 1.144, 0}, {0, 1.144, 0}, UPPER_EDGE},
     {CLOSING},
     INFINITY,
     0},
    {"4.2.7", QUERY_EDGE_EDGE, {{0, 1.144, 0}, {1, 1.144, 0}, UPPER_EDGE}, {CLOSING}, 30, 0},
    // At the printed speed contact takes 250 ms. The printed time needs ten times that speed.
    {"4.2.9.4 as printed",
     QUERY_EDGE_EDGE,
     {COPLANAR},
     {{0}, {0}, {0, 0, 0.044}, {0, 0, 0.044}},
     INFINITY,
     0},
    {"4.2.9.4", QUERY_EDGE_EDGE, {COPLANAR}, {{0}, {0}, {0, 0, 0.44}, {0, 0, 0.44}}, 25, 0},
    // Printed as 38 ms, which is rounded.
    {"4.2.10",
     QUERY_EDGE_EDGE,
     {{0.5, 1, 0}, {1.5, 1, 0}, {1.5184, 1, 0}, {2.5184, 1, 0}},
     {{0}, {0}, {-0.48, 0, 0}, {-0.48, 0, 0}},
     18.4 / 0.48,
     0},
};

enum { EXAMPLE_COUNT = sizeof examples / sizeof examples[0] };

static ccd_query query_of(const example *worked) {
    ccd_query query = {.kind = worked->kind};
    for (int i = 0; i < 4; i++) {
        const vector start = vector_load(worked->positions[i]);
        const vector velocity = vector_load(worked->velocities[i]);
        vector_store(query.points[0][i], start);
        vector_store(query.points[1][i], vector_step(start, step_ms / 1000, velocity));
    }
    return query;
}

/// The tolerance covers decimal data rounded to doubles, and the library's right to be early.
static void expect_contact_time(const example *worked, double time) {
    const double expected = worked->contact_ms / step_ms;
    cr_expect(time == expected || fabs(time - expected) < 1e-9, "%s: %.12g, not %.12g",
              worked->section, time, expected);
}

TestSuite(thesis, .fini = close_contexts);

Test(thesis, the_oracle_confirms_the_recomputed_answers) {
    exact_oracle *oracle = oracle_create();
    for (const example *worked = examples; worked < examples + EXAMPLE_COUNT; worked++) {
        const ccd_query query = query_of(worked);
        oracle_load(oracle, &query);
        expect_contact_time(worked, oracle_first_contact(oracle));
        if (worked->distance == 0) continue;
        cr_expect_eq(oracle_compare_distance(oracle, 0, worked->distance - 1e-12), 1);
        cr_expect_eq(oracle_compare_distance(oracle, 0, worked->distance + 1e-12), -1);
    }
    oracle_destroy(oracle);
}

static double judged_time(const example *worked, double thickness) {
    judged_query entry = {.query = query_of(worked)};
    cr_assert(checker_judge(&test_checker, &entry, 1, thickness), "%s", test_checker.error.message);
    tally sum = {0};
    tally_add(&sum, &entry);
    expect_no_faults(&sum, worked->section);
    return entry.answer.time;
}

static void expect_recomputed_answers(void) {
    for (const example *worked = examples; worked < examples + EXAMPLE_COUNT; worked++) {
        expect_contact_time(worked, judged_time(worked, 0));
        if (worked->distance == 0) continue;
        cr_expect_eq(judged_time(worked, 1.01 * worked->distance), 0, "%s", worked->section);
        cr_expect_eq(judged_time(worked, 0.99 * worked->distance), INFINITY, "%s", worked->section);
    }
}

Test(thesis, the_cpu_gives_the_recomputed_answers) {
    check_cpu();
    expect_recomputed_answers();
}

Test(thesis, opencl_gives_the_recomputed_answers_with_the_bytes_of_the_cpu) {
    check_both();
    expect_recomputed_answers();
}
