/// Exact answers about one pair of closed primitives, in integers and algebraic numbers. It shares
/// no code with the library, and has no tolerance and no case that it cannot decide.
#ifndef BUCKRAM_TESTS_EXACT_ORACLE_H
#define BUCKRAM_TESTS_EXACT_ORACLE_H

#include "query.h"

#include <stdbool.h>

/// Serves one thread. Keep it for many queries: it reuses its memory.
typedef struct exact_oracle exact_oracle;

/// Aborts without memory, as GMP does.
exact_oracle *oracle_create(void);

void oracle_destroy(exact_oracle *oracle);

/// Solves a query. The calls below answer for the last one loaded.
void oracle_load(exact_oracle *oracle, const ccd_query *query);

/// Whether the primitives touch at some t of the step with t <= `time`, which may be infinite.
bool oracle_touches_by(exact_oracle *oracle, double time);

/// The same with t < `time`: whether `time` is late as a time of impact.
bool oracle_touches_before(exact_oracle *oracle, double time);

/// The first time of contact rounded down to a double, or infinity. It costs some 60 calls above.
double oracle_first_contact(exact_oracle *oracle);

/// The sign of the distance at `time` minus `bound`. Both are finite, and `bound` is not negative.
int oracle_compare_distance(exact_oracle *oracle, double time, double bound);

#endif
