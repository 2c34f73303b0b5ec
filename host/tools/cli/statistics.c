#include "job.h"

#include <stdlib.h>

bool timings_add(timings *runs, const double seconds[BK_STAGE_COUNT]) {
    for (int stage = BK_STAGE_TOTAL; stage < BK_STAGE_COUNT; stage++)
        if (!bk_array_append(&runs->stages[stage], &seconds[stage], 1, sizeof *seconds))
            return false;
    return true;
}

static int ascending(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double quantile(double *values, size_t count, double share) {
    if (count == 0) return 0;
    qsort(values, count, sizeof *values, ascending);
    const double rank = share * (double)(count - 1);
    const size_t below = (size_t)rank, above = below + 1 < count ? below + 1 : below;
    return values[below] + (rank - (double)below) * (values[above] - values[below]);
}

void timings_quantile(timings *runs, double share, double seconds[BK_STAGE_COUNT]) {
    for (int stage = BK_STAGE_TOTAL; stage < BK_STAGE_COUNT; stage++)
        seconds[stage] = quantile(runs->stages[stage].data, runs->stages[stage].count, share);
}

void timings_free(timings *runs) {
    for (int stage = 0; stage < BK_STAGE_COUNT; stage++) free(runs->stages[stage].data);
}
