/// The files in which `bench` gives each step's figures.
#ifndef BK_CLI_BENCH_H
#define BK_CLI_BENCH_H

#include "job.h"

enum { BENCH_COUNT_COLUMNS = 10 };

typedef struct bench_step {
    size_t counts[BENCH_COUNT_COLUMNS]; ///< Every pass finds the same.
    double seconds[BK_STAGE_COUNT];     ///< Each stage's median over the passes.
} bench_step;

typedef struct bench_replay {
    const bench_step *steps;
    size_t count;
    const char *const *frames; ///< One more than the steps.
    const char *mode;
    uint64_t passes;
    const summary *ran;
} bench_replay;

// bench_table.c: --csv.

void bench_step_count(const bk_result *result, bench_step *step);

void bench_table_write(const bench_replay *replay, bk_output_file *file);

// bench_plot.c: --plot. The extension of `path` gives the format.

/// Fails if the plot could not be drawn or written, so that no long run ends in that.
bk_status bench_plot_check(const char *path, bk_error *error);

bk_status bench_plot_write(const bench_replay *replay, const char *path, bk_output_file *file,
                           bk_error *error);

#endif
