// bk_ccd against the oracle, on generated queries and on the published hard ones.
#include "contexts.h"
#include "recorded.h"

#include <criterion/criterion.h>

TestSuite(ccd, .fini = close_contexts);

static campaign results; // Each test has a process, and so a zeroed copy, of its own.

static void run_campaign(uint64_t seed) {
    cr_assert(checker_run_campaign(&test_checker, seed, CAMPAIGN_CYCLE, &results), "%s",
              test_checker.error.message);
}

static void expect_sound_campaign(uint64_t seed) {
    run_campaign(seed);
    for (int thick = 0; thick < 2; thick++) {
        for (int family = 0; family < FAMILY_COUNT; family++)
            expect_no_faults(&results.families[thick][family], family_name(family));
        const tally *total = &results.totals[thick];
        cr_expect_gt(total->counts[FINDING_CLEAN_CROSSING], 100, "too few normals were checked");
        // Capped pairs are excused from most checks, so capping everything must not pass.
        cr_expect_lt(total->counts[FINDING_CAPPED], total->queries / 100);
    }
}

Test(ccd, keeps_its_guarantees_on_the_cpu) {
    check_cpu();
    expect_sound_campaign(1);
}

Test(ccd, keeps_its_guarantees_on_opencl_with_the_bytes_of_the_cpu) {
    check_both();
    expect_sound_campaign(2);
}

static void expect_unsound_campaign(void) {
    run_campaign(1);
    const uint64_t *counts = results.totals[0].counts;
    cr_expect_gt(counts[FAULT_MISS] + counts[FAULT_LATE], 0);
}

Test(ccd, fails_the_checks_without_the_error_bounds_of_the_filter) {
    check_opencl("-DBK_FILTER_ERROR_SCALE=0");
    check_cpu();
    expect_unsound_campaign();
    cr_expect_gt(results.totals[0].counts[FAULT_BACKENDS_DIFFER], 0);
}

Test(ccd, fails_the_checks_without_the_error_bounds_of_the_solver) {
    check_opencl("-DBK_SOLVER_ERROR_SCALE=0");
    if (!bk_context_device(test_checker.context)->has_doubles)
        cr_skip_test("the solver does not run on a device without doubles");
    expect_unsound_campaign();
}

static void expect_sound_recorded_answers(void) {
    static judged_query entries[RECORDED_COUNT];
    const recorded_query *recorded = recorded_queries();
    for (int i = 0; i < RECORDED_COUNT; i++) entries[i].query = recorded[i].query;
    cr_assert(checker_judge(&test_checker, entries, RECORDED_COUNT, 0), "%s",
              test_checker.error.message);

    tally sum = {0};
    for (int i = 0; i < RECORDED_COUNT; i++) {
        tally_add(&sum, &entries[i]);
        if (recorded[i].collides) cr_expect_leq(entries[i].answer.time, 1, "query %d missed", i);
    }
    expect_no_faults(&sum, "degenerate.csv");
    const int false_alarms = (int)sum.counts[FINDING_FALSE_ALARM];
    cr_log_info("%d false alarms, %d capped", false_alarms, (int)sum.counts[FINDING_CAPPED]);
    cr_expect_leq(false_alarms, 80, "%d false alarms", false_alarms);
}

Test(ccd, answers_the_published_queries_on_the_cpu) {
    check_cpu();
    expect_sound_recorded_answers();
}

Test(ccd, answers_the_published_queries_on_opencl_with_the_bytes_of_the_cpu) {
    check_both();
    expect_sound_recorded_answers();
}
