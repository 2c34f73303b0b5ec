/// Solves a table of single queries of both kinds.
#ifndef BK_VERIFY_ANSWERS_H
#define BK_VERIFY_ANSWERS_H

#include "host/io/queries.h"

/// One row for each query, as bk_ccd gives them.
typedef struct bk_answers {
    size_t count;
    double *times, *normals, *weights;
    uint8_t *capped;
} bk_answers;

/// Free the answers even if this fails.
bk_status bk_answers_solve(bk_context *context, const bk_query *queries, size_t count,
                           double thickness, bk_answers *answers, bk_error *error);

/// Leaves the answers empty.
void bk_answers_free(bk_answers *answers);

#endif
