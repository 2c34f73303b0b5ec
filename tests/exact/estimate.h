/// Geometry in doubles. It chooses where the oracle should look, and never convicts by a tie.
#ifndef BUCKRAM_TESTS_EXACT_ESTIMATE_H
#define BUCKRAM_TESTS_EXACT_ESTIMATE_H

#include "query.h"
#include "vector.h"

#include <stdbool.h>

typedef struct timed_gap {
    double time, distance;
} timed_gap;

/// The distance at t = 0.
double estimate_distance(const ccd_query *query);

/// The least distance in [0, until], by dense sampling and a search around each dip.
timed_gap estimate_closest_approach(const ccd_query *query, double until);

/// The length of the weighted sum of the positions at `time`, as a part of the query's size.
double estimate_weighted_gap(const ccd_query *query, double time, const double weights[4]);

/// Whether well-shaped primitives meet at `time` far from their rims, moving briskly across each
/// other. If so, writes the unit normal on the side where the first primitive lay just before.
bool estimate_clean_crossing(const ccd_query *query, double time, vector *normal);

#endif
