/// The simulation whose checkpoint and record are fuzzed.
#ifndef BUCKRAM_TESTS_FUZZ_SIMULATION_H
#define BUCKRAM_TESTS_FUZZ_SIMULATION_H

#include <buckram/sim.h>

/// A sheet that has fallen on another. It is made once, and lives as long as the process.
bk_sim *small_simulation(void);

#endif
