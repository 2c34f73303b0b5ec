/// Summaries of the stage times of many runs.
#ifndef BK_CLI_STATISTICS_H
#define BK_CLI_STATISTICS_H

#include "host/base/array.h"
#include "host/tools/verify/compare.h"

/// Starts zeroed.
typedef struct timings {
    bk_array stages[BK_STAGE_COUNT]; ///< A double for each run.
} timings;

/// False if memory runs out.
bool timings_add(timings *runs, const double seconds[BK_STAGE_COUNT]);

/// Gives every stage but the setup its own quantile, interpolated between ranks: 0.5 is the median.
/// It sorts the runs.
void timings_quantile(timings *runs, double share, double seconds[BK_STAGE_COUNT]);

void timings_free(timings *runs);

#endif
