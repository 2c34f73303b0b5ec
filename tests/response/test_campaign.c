// The first few of the steps that fuzz-resolve runs.
#include "campaign.h"
#include "exact_check.h"
#include "tests/support/samples.h"

LIBRARY_SUITE(campaign);

Test(campaign, violent_steps_keep_every_promise) {
    const campaign_tally tally = run_campaign(0, 300);
    cr_expect_gt(tally.moved, tally.steps * 9 / 10);
    cr_expect_gt(tally.energy_checked, tally.steps / 10);
}

Test(campaign, the_exact_check_finds_what_detection_finds) {
    random_stream random = random_open(31, 0);
    const test_mesh *mesh = sample_stack(&random, 3, 2, 0.3);
    const size_t found = detect(open_backend(BK_BACKEND_CPU), mesh).pair_count;
    cr_assert_gt(found, 0);
    vector *path = test_allocate(2 * mesh->vertex_count, sizeof *path);
    memcpy(path, mesh->start, mesh->vertex_count * sizeof *path);
    memcpy(path + mesh->vertex_count, mesh->end, mesh->vertex_count * sizeof *path);
    const outcome unresolved = {.counts[BK_COUNT_LEGS] = 1, .path = path};
    cr_expect_eq(count_unreported_collisions(mesh, all_candidates(mesh), &unresolved), found);
}
