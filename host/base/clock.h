#ifndef BK_BASE_CLOCK_H
#define BK_BASE_CLOCK_H

#include <time.h>

/// From some fixed moment. It serves reports, and never decides a result.
static inline double bk_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
