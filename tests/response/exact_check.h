/// Checks a resolution in exact arithmetic, without the library's own detection.
#ifndef BUCKRAM_TESTS_RESPONSE_EXACT_CHECK_H
#define BUCKRAM_TESTS_RESPONSE_EXACT_CHECK_H

#include "tests/support/brute_force.h"

/// Counts the pairs that meet in any leg of the path to the resolved positions, but are not
/// reported as touching, pinched or released. Without such a pair, no intersection can be new.
size_t count_unreported_collisions(const test_mesh *mesh, candidate_list pairs,
                                   const outcome *resolved);

#endif
