/// The bytes that a call promises to be the same everywhere: their digest and their differences.
#ifndef BK_VERIFY_OUTCOME_H
#define BK_VERIFY_OUTCOME_H

#include "host/io/results.h"
#include "resolved.h"

/// The solution of a table of single queries of both kinds: a row for each, as bk_ccd gives them.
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

typedef struct bk_outcome_array {
    bk_stage stage; ///< The stage that computes it.
    const char *name;
    const void *data;
    size_t rows, width, value_size; ///< A value has 1, 4 or 8 bytes.
    bool is_statistic;              ///< Compared, but no part of the digest.
} bk_outcome_array;

enum { BK_MOST_OUTCOME_ARRAYS = 16, BK_MOST_STATISTICS = 16, BK_LISTED_DIFFERENCES = 16 };

/// Arrays in the order of their stages. It borrows them, and some lie in the struct itself.
typedef struct bk_outcome {
    bk_outcome_array arrays[BK_MOST_OUTCOME_ARRAYS];
    size_t array_count;
    double earliest, qualities[BK_QUALITY_LEAST_GAP + 1];
    uint32_t ending;
    uint64_t statistics[BK_MOST_STATISTICS];
} bk_outcome;

/// These append an array, which the outcome borrows.
void bk_outcome_add(bk_outcome *outcome, bk_outcome_array array);
void bk_outcome_add_words(bk_outcome *outcome, bk_stage stage, const char *name,
                          const uint32_t *values, size_t rows, size_t width);
void bk_outcome_add_doubles(bk_outcome *outcome, bk_stage stage, const char *name,
                            const double *values, size_t rows, size_t width);

/// Appends the first `count` of the outcome's own `statistics`, as the array "counts".
void bk_outcome_add_statistics(bk_outcome *outcome, bk_stage stage, size_t count);

/// The same for the values of bk_count from 0 to `last`. Memory differs between backends, and is 0.
void bk_outcome_add_counts(bk_outcome *outcome, bk_stage stage, const bk_result *result,
                           bk_count last);

bk_pair_rows bk_result_pair_rows(const bk_result *result);

void bk_outcome_of_detect(const bk_result *result, bk_outcome *outcome);

/// With the velocities, contacts and path, if the step asked for them. The path is no part of the
/// digest.
void bk_outcome_of_resolve(const bk_result *result, const bk_resolved *resolved,
                           bk_outcome *outcome);

void bk_outcome_of_answers(const bk_answers *answers, bk_outcome *outcome);

/// Continues the digest `seed`, which is 0 at first.
uint64_t bk_outcome_digest(const bk_outcome *outcome, uint64_t seed);

/// The stage's name in reports.
const char *bk_stage_label(bk_stage stage);

/// The first array in which two outcomes differ. Pairs of values are the CPU's, then the device's.
typedef struct bk_difference {
    bk_stage stage;
    const char *array; ///< NULL: the outcomes are identical.
    size_t value_size;
    size_t rows[2];
    size_t count; ///< Values that differ, in the rows that both have.
    struct {
        size_t row, column;
        uint64_t bits[2];
    } values[BK_LISTED_DIFFERENCES]; ///< The first of them.
} bk_difference;

/// Compares two outcomes of the same call.
bk_difference bk_outcome_compare(const bk_outcome *cpu, const bk_outcome *device);

#endif
