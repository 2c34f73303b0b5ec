/// Seeded violent steps, each checked for everything that bk_resolve promises.
#ifndef BUCKRAM_TESTS_RESPONSE_CAMPAIGN_H
#define BUCKRAM_TESTS_RESPONSE_CAMPAIGN_H

#include "tests/support/steps.h"

/// Counts of steps, but for the last two.
typedef struct campaign_tally {
    size_t steps, moved, prescribed, with_way_out, by_fail_safe, stayed, pinched, energy_checked;
    size_t rounds, sweeps;
} campaign_tally;

/// Runs seeds from `first` to before `end` on the CPU path. Frees all of the test's memory.
campaign_tally run_campaign(unsigned first, unsigned end);

#endif
