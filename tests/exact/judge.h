/// Holds the library's answer for one pair to the guarantees.
#ifndef BUCKRAM_TESTS_EXACT_JUDGE_H
#define BUCKRAM_TESTS_EXACT_JUDGE_H

#include "oracle.h"

#include <stdint.h>

/// What bk_ccd says about a pair. It has no padding, so that its bytes can be compared.
typedef struct ccd_answer {
    double time, normal[3], weights[4];
    double held_times[2]; ///< For the pair held still at the start, and at the end.
    uint64_t capped;
} ccd_answer;

typedef enum finding {
    FINDING_CONTACT, ///< The pair is known to come within the thickness.
    FINDING_HIT,
    FINDING_CAPPED,
    FINDING_FALSE_ALARM, ///< A hit that is not known to come within the thickness.
    FINDING_CLEAN_CROSSING,
    FAULT_MISS,
    FAULT_LATE,
    FAULT_TIME_RANGE,
    FAULT_TOO_FAR,
    FAULT_BEYOND_THICKNESS,
    FAULT_NORMAL,
    FAULT_DIRECTION,
    FAULT_WEIGHTS,
    FAULT_WEIGHTED_GAP,
    FAULT_MISS_DESCRIBED,
    FAULT_HELD_AT_START,
    FAULT_HELD_AT_END,
    FAULT_BACKENDS_DIFFER, ///< Set by the checker, which sees both answers.
    FINDING_COUNT,
    FIRST_FAULT = FAULT_MISS,
} finding;

/// Bit i is set for finding i.
typedef uint32_t finding_set;

static inline finding_set finding_if(bool condition, finding what) {
    return (finding_set)condition << what;
}

static inline bool finding_in(finding_set findings, finding what) {
    return (findings >> what) & 1U;
}

static inline bool has_fault(finding_set findings) {
    return findings >> FIRST_FAULT != 0;
}

const char *finding_name(finding what);

/// Leaves `query` loaded in the oracle.
finding_set judge_answer(exact_oracle *oracle, const ccd_query *query, double thickness,
                         const ccd_answer *answer);

#endif
