#include "judge.h"

#include "estimate.h"

#include <float.h>

/// For sums of a few products of numbers near 1, in the library and here.
static const double rounding = 32 * DBL_EPSILON;

const char *finding_name(finding what) {
    static const char *const names[FINDING_COUNT] = {
        [FINDING_CONTACT] = "contacts",
        [FINDING_HIT] = "hits",
        [FINDING_CAPPED] = "capped",
        [FINDING_FALSE_ALARM] = "false",
        [FINDING_CLEAN_CROSSING] = "clean",
        [FAULT_MISS] = "missed",
        [FAULT_LATE] = "reported late",
        [FAULT_TIME_RANGE] = "time outside the step",
        [FAULT_TOO_FAR] = "too far apart at the reported time",
        [FAULT_BEYOND_THICKNESS] = "reported though it stays 1% beyond the thickness",
        [FAULT_NORMAL] = "normal not a unit vector",
        [FAULT_DIRECTION] = "normal not the way the pair came from",
        [FAULT_WEIGHTS] = "weights not convex",
        [FAULT_WEIGHTED_GAP] = "weighted points too far apart",
        [FAULT_MISS_DESCRIBED] = "a miss with a normal, weights or a cap",
        [FAULT_HELD_AT_START] = "a hit when held at the start, but not at t = 0",
        [FAULT_HELD_AT_END] = "a miss, but a hit when held at the end",
        [FAULT_BACKENDS_DIFFER] = "backends differ",
    };
    return names[what];
}

typedef struct judged_pair {
    exact_oracle *oracle;
    const ccd_query *query;
    double thickness;
    const ccd_answer *answer;
} judged_pair;

static bool is_within(const judged_pair *pair, double time, double distance) {
    return oracle_compare_distance(pair->oracle, time, distance) <= 0;
}

/// Whether the pair is proved to come within `distance` in [0, until]. At distance 0 that is exact.
/// Otherwise sampling proposes a time and the oracle confirms it.
static bool comes_within(const judged_pair *pair, double until, double distance) {
    if (oracle_touches_by(pair->oracle, until)) return true;
    if (distance == 0) return false;
    return is_within(pair, until, distance) ||
           is_within(pair, estimate_closest_approach(pair->query, until).time, distance);
}

static bool is_late(const judged_pair *pair) {
    const double time = pair->answer->time;
    if (oracle_touches_before(pair->oracle, time)) return true;
    return time > 0 && comes_within(pair, nextafter(time, 0), pair->thickness);
}

/// The comparisons here and below are written so that a NaN fails them.
static bool are_convex(const double *weights, int count, double sign) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        if (!(sign * weights[i] >= 0)) return false;
        sum += weights[i];
    }
    return fabs(sum - sign) <= rounding;
}

static finding_set judge_description(const judged_pair *pair) {
    const double *weights = pair->answer->weights;
    const int first = query_first_points(pair->query->kind);
    const bool convex = are_convex(weights, first, 1) && are_convex(weights + first, 4 - first, -1);
    const bool unit = fabs(vector_length(vector_load(pair->answer->normal)) - 1) <= rounding;
    return finding_if(!convex, FAULT_WEIGHTS) | finding_if(!unit, FAULT_NORMAL);
}

/// The promises from which capped pairs are excepted.
static finding_set judge_closeness(const judged_pair *pair) {
    const ccd_answer *answer = pair->answer;
    const double size = query_size(pair->query);
    const double reach = 1.001 * pair->thickness + 1e-12 * size;
    finding_set findings = 0;
    if (!is_within(pair, answer->time, reach)) {
        const double margin = 1.01 * pair->thickness;
        const bool stays_beyond =
            margin > 0 && !is_within(pair, answer->time, margin) && !comes_within(pair, 1, margin);
        findings |= finding_if(true, FAULT_TOO_FAR);
        findings |= finding_if(stays_beyond, FAULT_BEYOND_THICKNESS);
    }

    const double gap = estimate_weighted_gap(pair->query, answer->time, answer->weights);
    findings |= finding_if(size > 0 && !(gap <= reach / size + rounding), FAULT_WEIGHTED_GAP);

    vector came_from;
    if (estimate_clean_crossing(pair->query, answer->time, &came_from)) {
        const bool aligned = vector_dot(came_from, vector_load(answer->normal)) > 0.999;
        findings |= finding_if(true, FINDING_CLEAN_CROSSING);
        findings |= finding_if(!aligned, FAULT_DIRECTION);
    }
    return findings;
}

static finding_set judge_hit(const judged_pair *pair, bool contact) {
    const bool capped = pair->answer->capped != 0;
    return finding_if(true, FINDING_HIT) | finding_if(capped, FINDING_CAPPED) |
           finding_if(!contact, FINDING_FALSE_ALARM) | finding_if(is_late(pair), FAULT_LATE) |
           judge_description(pair) | (capped ? 0 : judge_closeness(pair));
}

static finding_set judge_miss(const ccd_answer *answer, bool contact) {
    bool described = answer->capped != 0;
    for (int i = 0; i < 3; i++) described |= answer->normal[i] != 0;
    for (int i = 0; i < 4; i++) described |= answer->weights[i] != 0;
    return finding_if(contact, FAULT_MISS) | finding_if(described, FAULT_MISS_DESCRIBED) |
           finding_if(answer->held_times[1] != INFINITY, FAULT_HELD_AT_END);
}

/// A pair at rest is a query too, and one whose true answer costs a single distance.
static finding_set judge_held(const judged_pair *pair) {
    const double *held_times = pair->answer->held_times;
    finding_set findings =
        finding_if(held_times[0] != INFINITY && pair->answer->time != 0, FAULT_HELD_AT_START);
    for (int end = 0; end < 2; end++) {
        if (held_times[end] != 0 && is_within(pair, end, pair->thickness))
            findings |= finding_if(true, held_times[end] == INFINITY ? FAULT_MISS : FAULT_LATE);
    }
    return findings;
}

finding_set judge_answer(exact_oracle *oracle, const ccd_query *query, double thickness,
                         const ccd_answer *answer) {
    oracle_load(oracle, query);
    const judged_pair pair = {oracle, query, thickness, answer};
    const bool contact = comes_within(&pair, 1, thickness);
    const finding_set findings = finding_if(contact, FINDING_CONTACT) | judge_held(&pair);
    if (answer->time == INFINITY) return findings | judge_miss(answer, contact);
    if (answer->time >= 0 && answer->time <= 1) return findings | judge_hit(&pair, contact);
    return findings | finding_if(true, FAULT_TIME_RANGE);
}
