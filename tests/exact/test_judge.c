// Each check must be able to fail: spoil one part of a right answer, and see it named.
#include "judge.h"

#include <criterion/criterion.h>
#include <math.h>

/// A vertex at height 1 - 2 t over a face at rest.
static const ccd_query falling = {
    QUERY_VERTEX_FACE,
    {{{1, 1, 1}, {0, 0, 0}, {4, 0, 0}, {0, 4, 0}}, {{1, 1, -1}, {0, 0, 0}, {4, 0, 0}, {0, 4, 0}}}};

/// A vertex that passes the face's side at a distance of 1, at t = 1/3: between two samples.
static const ccd_query passing = {QUERY_VERTEX_FACE,
                                  {{{1, -1, 1}, {0, 0, 0}, {4, 0, 0}, {0, 4, 0}},
                                   {{1, -1, -2}, {0, 0, 0}, {4, 0, 0}, {0, 4, 0}}}};

static const ccd_answer miss = {.time = INFINITY, .held_times = {INFINITY, INFINITY}};

static ccd_answer hit_at(double time) {
    return (ccd_answer){time, {0, 0, 1}, {1, -0.5, -0.25, -0.25}, {INFINITY, INFINITY}, 0};
}

static finding_set judge(const ccd_query *query, double thickness, ccd_answer answer) {
    exact_oracle *oracle = oracle_create();
    const finding_set findings = judge_answer(oracle, query, thickness, &answer);
    oracle_destroy(oracle);
    return findings;
}

static bool finds(finding what, const ccd_query *query, double thickness, ccd_answer answer) {
    return finding_in(judge(query, thickness, answer), what);
}

Test(judge, accepts_right_answers) {
    cr_expect_not(has_fault(judge(&falling, 0, hit_at(0.5))));
    cr_expect_not(has_fault(judge(&falling, 0, hit_at(0.5 - 1e-12))));
    cr_expect_not(has_fault(judge(&falling, 0.5, hit_at(0.25))));
    cr_expect_not(has_fault(judge(&passing, 0, miss)));
    cr_expect_not(has_fault(judge(&passing, 1 - 1e-9, miss)));
}

Test(judge, finds_misses) {
    cr_expect(finds(FAULT_MISS, &falling, 0, miss));
    cr_expect(finds(FAULT_MISS, &passing, 1 + 1e-9, miss));
    cr_expect(finds(FAULT_MISS, &falling, 1, hit_at(0)), "a miss when held still counts too");
}

Test(judge, finds_times_that_are_an_ulp_late_or_outside_the_step) {
    cr_expect(finds(FAULT_LATE, &falling, 0, hit_at(nextafter(0.5, 1))));
    cr_expect(finds(FAULT_LATE, &falling, 0.5, hit_at(nextafter(0.25, 1))));
    cr_expect(finds(FAULT_LATE, &passing, 1 + 1e-9, hit_at(0.9)));
    cr_expect(finds(FAULT_TIME_RANGE, &falling, 0, hit_at(-0.1)));
    cr_expect(finds(FAULT_TIME_RANGE, &falling, 0, hit_at(NAN)));
}

Test(judge, finds_early_times_unless_capped) {
    ccd_answer early = hit_at(0.5 - 1e-11);
    cr_expect(finds(FAULT_TOO_FAR, &falling, 0, early));
    cr_expect(finds(FAULT_TOO_FAR, &falling, 0.5, hit_at(0.2497)));
    cr_expect(finds(FAULT_BEYOND_THICKNESS, &passing, 0.98, hit_at(1.0 / 3)));
    cr_expect(finds(FINDING_FALSE_ALARM, &passing, 0, hit_at(1.0 / 3)));
    early.capped = 1;
    cr_expect(finds(FINDING_CAPPED, &falling, 0, early));
    cr_expect_not(has_fault(judge(&falling, 0, early)));
}

Test(judge, finds_wrong_normals) {
    ccd_answer answer = hit_at(0.5);
    answer.normal[2] = -1;
    cr_expect(finds(FAULT_DIRECTION, &falling, 0, answer));
    answer.normal[2] = 1 + 1e-12;
    cr_expect(finds(FAULT_NORMAL, &falling, 0, answer));
    answer.normal[2] = NAN;
    cr_expect(finds(FAULT_NORMAL, &falling, 0, answer));
    answer = miss;
    answer.normal[2] = 1;
    cr_expect(finds(FAULT_MISS_DESCRIBED, &passing, 0, answer));
}

Test(judge, finds_wrong_weights) {
    ccd_answer answer = hit_at(0.5);
    answer.weights[1] += 1e-11;
    cr_expect(finds(FAULT_WEIGHTS, &falling, 0, answer));
    answer.weights[2] -= 1e-11;
    cr_expect_not(finds(FAULT_WEIGHTS, &falling, 0, answer));
    cr_expect(finds(FAULT_WEIGHTED_GAP, &falling, 0, answer));
    answer.weights[1] = -1;
    answer.weights[2] = 0.25;
    cr_expect(finds(FAULT_WEIGHTS, &falling, 0, answer));
}

Test(judge, finds_answers_that_contradict_the_pair_held_still) {
    ccd_answer answer = hit_at(0.5);
    answer.held_times[0] = 0;
    cr_expect(finds(FAULT_HELD_AT_START, &falling, 0, answer));
    answer = miss;
    answer.held_times[1] = 0;
    cr_expect(finds(FAULT_HELD_AT_END, &passing, 0, answer));
}
