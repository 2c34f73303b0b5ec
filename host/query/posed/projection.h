// The point nearest to a target within a few half-spaces, in the six freedoms of a rigid body.
#ifndef BK_QUERY_POSED_PROJECTION_H
#define BK_QUERY_POSED_PROJECTION_H

#include "host/base/vector.h"

enum { BK_MOST_HALF_SPACES = 16 };

typedef struct {
    bk_vec linear, angular;
} bk_twist;

static inline double bk_twist_dot(bk_twist a, bk_twist b) {
    return bk_vec_dot(a.linear, b.linear) + bk_vec_dot(a.angular, b.angular);
}

static inline bk_twist bk_twist_step(bk_twist a, bk_twist b, double share) {
    return (bk_twist){bk_vec_step(a.linear, b.linear, share),
                      bk_vec_step(a.angular, b.angular, share)};
}

/// All x with normal . x >= least.
typedef struct {
    bk_twist normal;
    double least;
    double multiplier; ///< Not negative. The last solution's, from which the next starts.
} bk_half_space;

/// Each half-space gives way by `compliance` times its multiplier, so that those which repeat or
/// contradict each other have an answer too. It must be positive.
bk_twist bk_project_twist(bk_twist target, bk_half_space *spaces, int count, double compliance);

#endif
