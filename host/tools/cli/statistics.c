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

bool timings_strided_quantile(const timings *runs, size_t first, size_t stride, double share,
                              double seconds[BK_STAGE_COUNT]) {
    timings chosen = {0};
    bool is_stored = true;
    for (size_t run = first; is_stored && run < runs->stages[BK_STAGE_TOTAL].count; run += stride) {
        double sample[BK_STAGE_COUNT] = {0};
        for (int stage = BK_STAGE_TOTAL; stage < BK_STAGE_COUNT; stage++)
            sample[stage] = ((const double *)runs->stages[stage].data)[run];
        is_stored = timings_add(&chosen, sample);
    }
    timings_quantile(&chosen, share, seconds);
    timings_free(&chosen);
    return is_stored;
}

void timings_free(timings *runs) {
    for (int stage = 0; stage < BK_STAGE_COUNT; stage++) free(runs->stages[stage].data);
}
