/// The published hard queries and their exact answers, which are kept outside the project.
#ifndef BUCKRAM_TESTS_EXACT_RECORDED_H
#define BUCKRAM_TESTS_EXACT_RECORDED_H

#include "query.h"

#include <stdbool.h>

enum { RECORDED_COUNT = 4884 };

typedef struct recorded_query {
    ccd_query query;
    bool collides;
} recorded_query;

/// All RECORDED_COUNT of them. Skips the running test where the file is absent.
const recorded_query *recorded_queries(void);

#endif
