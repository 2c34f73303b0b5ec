/// Counts of what the judge found, with the simplest query for each fault.
#ifndef BUCKRAM_TESTS_EXACT_TALLY_H
#define BUCKRAM_TESTS_EXACT_TALLY_H

#include "judge.h"

typedef struct judged_query {
    ccd_query query;
    double thickness;
    ccd_answer answer;
    finding_set findings;
} judged_query;

/// Start from zeros.
typedef struct tally {
    uint64_t queries;
    uint64_t faulty; ///< Queries with any fault.
    uint64_t counts[FINDING_COUNT];
    judged_query examples[FINDING_COUNT]; ///< For each fault counted, the one with fewest digits.
} tally;

void tally_add(tally *sum, const judged_query *judged);

void tally_print_heading(const char *title, FILE *stream);
void tally_print_row(const tally *sum, const char *name, FILE *stream);

/// Each fault's count and example, in hex.
void tally_print_faults(const tally *sum, const char *name, FILE *stream);

#endif
