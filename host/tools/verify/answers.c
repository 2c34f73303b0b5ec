#include "outcome.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/// The queries of one kind, packed as bk_ccd takes them.
typedef struct packed_queries {
    double *start, *end;
    bk_answers answers;
} packed_queries;

static bool allocate_answers(bk_answers *answers, size_t count) {
    *answers =
        (bk_answers){count, malloc(count * sizeof(double)), malloc(count * 3 * sizeof(double)),
                     malloc(count * 4 * sizeof(double)), malloc(count)};
    return answers->times && answers->normals && answers->weights && answers->capped;
}

void bk_answers_free(bk_answers *answers) {
    free(answers->times);
    free(answers->normals);
    free(answers->weights);
    free(answers->capped);
    *answers = (bk_answers){0};
}

static bk_status solve_kind(bk_context *context, bk_pair_kind kind, const bk_query *queries,
                            double thickness, const packed_queries *packed,
                            const bk_answers *answers, bk_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < answers->count; i++) {
        if (queries[i].kind != kind) continue;
        memcpy(packed->start + 12 * count, queries[i].points[0], sizeof queries[i].points[0]);
        memcpy(packed->end + 12 * count, queries[i].points[1], sizeof queries[i].points[1]);
        count++;
    }
    if (count == 0) return BK_OK;

    const bk_answers *solved = &packed->answers;
    bk_ccd_options options = BK_CCD_OPTIONS_INIT;
    options.thickness = thickness;
    options.normals = solved->normals;
    options.weights = solved->weights;
    options.capped = solved->capped;
    BK_TRY(bk_ccd(context, kind, bk_doubles(packed->start, 4 * count, 0),
                  bk_doubles(packed->end, 4 * count, 0), &options, solved->times, error));

    for (size_t i = 0, row = 0; i < answers->count; i++) {
        if (queries[i].kind != kind) continue;
        answers->times[i] = solved->times[row];
        memcpy(answers->normals + 3 * i, solved->normals + 3 * row, 3 * sizeof(double));
        memcpy(answers->weights + 4 * i, solved->weights + 4 * row, 4 * sizeof(double));
        answers->capped[i] = solved->capped[row++];
    }
    return BK_OK;
}

bk_status bk_answers_solve(bk_context *context, const bk_query *queries, size_t count,
                           double thickness, bk_answers *answers, bk_error *error) {
    *answers = (bk_answers){0};
    if (count == 0) return BK_OK;
    packed_queries packed = {.start = malloc(count * 12 * sizeof(double)),
                             .end = malloc(count * 12 * sizeof(double))};
    bk_status status = BK_OK;
    if (!packed.start || !packed.end || !allocate_answers(&packed.answers, count) ||
        !allocate_answers(answers, count))
        status = BK_NO_MEMORY(error, NULL);
    if (status == BK_OK)
        status = solve_kind(context, BK_VERTEX_FACE, queries, thickness, &packed, answers, error);
    if (status == BK_OK)
        status = solve_kind(context, BK_EDGE_EDGE, queries, thickness, &packed, answers, error);
    free(packed.start);
    free(packed.end);
    bk_answers_free(&packed.answers);
    return status;
}
