// The oracle on its own: against published answers, cases worked out on paper, and itself.
#include "estimate.h"
#include "generate.h"
#include "oracle.h"
#include "recorded.h"

#include <criterion/criterion.h>
#include <float.h>
#include <string.h>

static exact_oracle *oracle;

static void create_oracle(void) {
    oracle = oracle_create();
}

static void destroy_oracle(void) {
    oracle_destroy(oracle);
}

TestSuite(oracle, .init = create_oracle, .fini = destroy_oracle);

Test(oracle, reproduces_the_published_answers) {
    const recorded_query *recorded = recorded_queries();
    for (int i = 0; i < RECORDED_COUNT; i++) {
        oracle_load(oracle, &recorded[i].query);
        cr_expect_eq(oracle_touches_by(oracle, 1), recorded[i].collides, "query %d", i);
    }
}

// clang-format off
#define VF(...) {QUERY_VERTEX_FACE, {__VA_ARGS__}}
#define EE(...) {QUERY_EDGE_EDGE, {__VA_ARGS__}}
#define FLOOR {0, 0, 0}, {4, 0, 0}, {0, 4, 0}
#define ROD {0, 0, 0}, {4, 0, 0}
#define DOT {0, 0, 0}, {0, 0, 0}
#define TINY DBL_TRUE_MIN
// clang-format on

/// Each first contact is a double, or infinity.
static const struct {
    const char *name;
    double first_contact;
    ccd_query query;
} known_cases[] = {
    {"crossing", 0.25, VF({{1, 1, 1}, FLOOR}, {{1, 1, -3}, FLOOR})},
    {"at the start", 0, VF({{1, 1, 0}, FLOOR}, {{1, 1, 1}, FLOOR})},
    {"at the end", 1, VF({{1, 1, 1}, FLOOR}, {{1, 1, 0}, FLOOR})},
    {"stops short", INFINITY, VF({{1, 1, 1}, FLOOR}, {{1, 1, TINY}, FLOOR})},
    {"through a corner", 0.5, VF({{4, 0, 1}, FLOOR}, {{4, 0, -1}, FLOOR})},
    {"past a corner", INFINITY, VF({{4, TINY, 1}, FLOOR}, {{4, 0, -1}, FLOOR})},
    {"enters in the plane", 0.25, VF({{-2, 1, 0}, FLOOR}, {{6, 1, 0}, FLOOR})},
    {"enters along a side", 0.25, VF({{6, 0, 0}, FLOOR}, {{-2, 0, 0}, FLOOR})},
    {"brushes a corner in the plane", 0.5, VF({{4, -1, 0}, FLOOR}, {{4, 1, 0}, FLOOR})},
    {"passes in the plane", INFINITY, VF({{5, -1, 0}, FLOOR}, {{4, 1, 0}, FLOOR})},
    {"face without area", 0.5, VF({{3, 1, 0}, ROD, {2, 0, 0}}, {{3, -1, 0}, ROD, {2, 0, 0}})},
    {"past a face without area", INFINITY,
     VF({{5, 1, 0}, ROD, {2, 0, 0}}, {{5, -1, 0}, ROD, {2, 0, 0}})},
    {"face that is a point", 0.75, VF({{3, 3, 3}, DOT, {0}}, {{-1, -1, -1}, DOT, {0}})},
    // With s = 2 t - 1 the face lies in z = s x and the vertex is (s, 0, 0), so the gap is s^2.
    {"double root", 0.5,
     VF({{-1, 0, 0}, {-4, -4, 4}, {4, -4, -4}, {0, 4, 0}},
        {{1, 0, 0}, {-4, -4, -4}, {4, -4, 4}, {0, 4, 0}})},
    {"double root lifted off", INFINITY,
     VF({{-1, 0, -TINY}, {-4, -4, 4}, {4, -4, -4}, {0, 4, 0}},
        {{1, 0, -TINY}, {-4, -4, -4}, {4, -4, 4}, {0, 4, 0}})},
    // The edges run along (1, s, 0) and (0, 1, s), their middles (s, 0, 0) apart: a volume of s^3.
    {"triple root", 0.5,
     EE({{-2, 1, 0}, {0, -1, 0}, {0, -1, 1}, {0, 1, -1}},
        {{0, -1, 0}, {2, 1, 0}, {0, -1, -1}, {0, 1, 1}})},
    {"parallel edges", 0.25, EE({{1, 1, 1}, {9, 1, 1}, ROD}, {{1, -3, -3}, {9, -3, -3}, ROD})},
    {"parallel edges pass", INFINITY,
     EE({{5, 1, 1}, {9, 1, 1}, ROD}, {{5, -3, -3}, {9, -3, -3}, ROD})},
    {"collinear edges", 0.5, EE({{5, 0, 0}, {7, 0, 0}, ROD}, {{3, 0, 0}, {5, 0, 0}, ROD})},
    {"one edge inside another", 0, EE({{1, 0, 0}, {2, 0, 0}, ROD}, {{1, 1, 0}, {2, 1, 0}, ROD})},
    {"two points", 0.5, EE({{1, 2, 3}, {1, 2, 3}, DOT}, {{-1, -2, -3}, {-1, -2, -3}, DOT})},
    {"two points pass", INFINITY,
     EE({{1, 2, 3}, {1, 2, 3}, DOT}, {{-1, -2, -4}, {-1, -2, -4}, DOT})},
    {"everything in one place", 0, EE({DOT, DOT}, {DOT, DOT})},
    {"the largest doubles", 0.5, VF({{TINY, 1, DBL_MAX}, FLOOR}, {{1, 1, -DBL_MAX}, FLOOR})},
};

Test(oracle, finds_known_first_contacts_in_any_order_of_axes_and_vertices) {
    random_stream random = random_open(1, 0);
    for (size_t i = 0; i < sizeof known_cases / sizeof known_cases[0]; i++) {
        const double expected = known_cases[i].first_contact;
        ccd_query query = known_cases[i].query;
        for (int variant = 0; variant < 48; variant++) {
            oracle_load(oracle, &query);
            const char *name = known_cases[i].name;
            cr_assert_eq(oracle_first_contact(oracle), expected, "%s", name);
            cr_assert_eq(oracle_touches_by(oracle, expected), expected <= 1, "%s", name);
            cr_assert_not(oracle_touches_before(oracle, expected), "%s", name);
            permute_query(&query, &random);
        }
    }
}

Test(oracle, places_an_irrational_time_between_two_doubles) {
    // The face lies in z = t x, and the vertex (t, 0, 1/2) meets it at t = sqrt(1/2).
    const ccd_query query = VF({{0, 0, 0.5}, {-4, -4, 0}, {4, -4, 0}, {0, 4, 0}},
                               {{1, 0, 0.5}, {-4, -4, -4}, {4, -4, 4}, {0, 4, 0}});
    oracle_load(oracle, &query);
    const double below = oracle_first_contact(oracle);
    const double above = nextafter(below, 1);
    cr_expect(fma(below, below, -0.5) < 0 && fma(above, above, -0.5) > 0);
    cr_expect_not(oracle_touches_by(oracle, below));
    cr_expect(oracle_touches_before(oracle, above));
}

Test(oracle, compares_distances_to_the_last_bit) {
    // At t = 1/4 each pair is 5 apart.
    static const ccd_query queries[] = {
        VF({{1, 1, 6}, FLOOR}, {{1, 1, 2}, FLOOR}),                     // over the face
        VF({{1, -3, 5}, FLOOR}, {{1, -3, 1}, FLOOR}),                   // beside a side
        VF({{7, -5, 0}, FLOOR}, {{7, -1, 0}, FLOOR}),                   // beyond a corner
        EE({{1, -1, 6}, {1, 1, 6}, ROD}, {{1, -1, 2}, {1, 1, 2}, ROD}), // crossed
        EE({{1, 3, 5}, {9, 3, 5}, ROD}, {{1, 3, 1}, {9, 3, 1}, ROD}),   // parallel
        EE({{0, 3, 5}, {0, 3, 5}, DOT}, {{0, 3, 1}, {0, 3, 1}, DOT}),   // two points
    };
    for (size_t i = 0; i < sizeof queries / sizeof queries[0]; i++) {
        for (int exponent = -900; exponent <= 900; exponent += 300) {
            ccd_query query = queries[i];
            query_scale(&query, ldexp(1, exponent));
            oracle_load(oracle, &query);
            const double distance = ldexp(5, exponent);
            cr_expect_eq(oracle_compare_distance(oracle, 0.25, distance), 0);
            cr_expect_eq(oracle_compare_distance(oracle, 0.25, nextafter(distance, 0)), 1);
            cr_expect_eq(oracle_compare_distance(oracle, 0.25, nextafter(distance, INFINITY)), -1);
        }
    }
}

/// Roots and distances are found by separate routes, so each checks the other.
static void check_contact_against_distances(const ccd_query *query, double first_contact) {
    if (first_contact <= 1) {
        // No corner moves faster than 2 sqrt(3) sizes a step, and the time is an ulp early at most.
        const double reach = 4 * DBL_EPSILON * query_size(query) + DBL_TRUE_MIN;
        cr_assert_leq(oracle_compare_distance(oracle, first_contact, reach), 0);
    }
    for (int step = 0; step <= 8 && !oracle_touches_by(oracle, step / 8.0); step++)
        cr_assert_eq(oracle_compare_distance(oracle, step / 8.0, 0), 1);
}

static ccd_query reversed_in_time(const ccd_query *query) {
    ccd_query reversed = {.kind = query->kind};
    for (int end = 0; end < 2; end++)
        memcpy(reversed.points[end], query->points[1 - end], sizeof reversed.points[end]);
    return reversed;
}

Test(oracle, agrees_with_itself_on_every_family_and_each_has_both_answers) {
    enum { QUERIES = 300 };
    for (int family = 0; family < FAMILY_COUNT; family++) {
        random_stream random = random_open(2, (uint64_t)family);
        int contacts = 0;
        for (int i = 0; i < QUERIES; i++) {
            ccd_query query = generate_query(&random, family, (query_kind)(i % QUERY_KINDS), 0);
            oracle_load(oracle, &query);
            const double first_contact = oracle_first_contact(oracle);
            check_contact_against_distances(&query, first_contact);
            contacts += first_contact <= 1;

            permute_query(&query, &random);
            oracle_load(oracle, &query);
            cr_assert_eq(oracle_first_contact(oracle), first_contact, "%s", family_name(family));
            query = reversed_in_time(&query);
            oracle_load(oracle, &query);
            cr_assert_eq(oracle_touches_by(oracle, 1), first_contact <= 1);
        }
        cr_expect(contacts > 0 && contacts < QUERIES, "%s: %d", family_name(family), contacts);
    }
}

Test(oracle, confirms_that_sampling_finds_the_closest_approach) {
    random_stream random = random_open(3, 0);
    int contacts = 0;
    int found = 0;
    for (int i = 0; i < 4000; i++) {
        const query_kind kind = (query_kind)(i / FAMILY_COUNT % QUERY_KINDS);
        const ccd_query query = generate_query(&random, i % FAMILY_COUNT, kind, 0);
        oracle_load(oracle, &query);
        if (!oracle_touches_by(oracle, 1)) continue;
        const double time = estimate_closest_approach(&query, 1).time;
        contacts++;
        found += oracle_compare_distance(oracle, time, LEAST_THICKNESS * query_size(&query)) <= 0;
    }
    // Two dips between neighbouring samples can hide one another.
    cr_expect_gt(found, 0.99 * contacts, "%d of %d", found, contacts);
}
