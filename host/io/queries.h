/// The table of single queries: `type` (vf or ee), then x0_t0, y0_t0, ... z3_t1.
#ifndef BK_IO_QUERIES_H
#define BK_IO_QUERIES_H

#include <buckram/buckram.h>

typedef struct bk_query {
    bk_pair_kind kind;
    double points[2][4][3]; ///< At t = 0 and at t = 1.
} bk_query;

/// Columns are found by name, and others are ignored; without a header they are taken in order.
/// The caller frees `*queries`, which is NULL on failure.
bk_status bk_queries_read(const char *path, bk_query **queries, size_t *count, bk_error *error);

bk_status bk_queries_write(const char *path, const bk_query *queries, size_t count,
                           bk_error *error);

/// Writes `hit,toi` for each time, infinity being a miss.
bk_status bk_query_answers_write(const char *path, const double *times, size_t count,
                                 bk_error *error);

#endif
