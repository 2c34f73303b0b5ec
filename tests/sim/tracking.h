/// What the stochastic tracking of the response "segments" misses, against full detection.
#ifndef BUCKRAM_TESTS_SIM_TRACKING_H
#define BUCKRAM_TESTS_SIM_TRACKING_H

#include <buckram/sim.h>

/// Pairs that face each other within their thickness, and those of them that are not tracked.
typedef struct tracking_tally {
    size_t contacts, missed;
    size_t rod_contacts, rod_missed; ///< With a rod on either side.
} tracking_tally;

/// Adds the simulation's present frame. The frames that follow stay as they would have been.
bk_status tally_tracking(bk_sim *sim, tracking_tally *tally, bk_error *error);

#endif
