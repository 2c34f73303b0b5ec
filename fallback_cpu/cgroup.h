// The CPU quota and memory limit that Linux's control groups, v1 or v2, put on this process.
#ifndef BK_FALLBACK_CPU_CGROUP_H
#define BK_FALLBACK_CPU_CGROUP_H

#include <stdint.h>

/// 0 means no limit.
typedef struct {
    uint64_t cores;  ///< The quota over its period, rounded up.
    uint64_t memory; ///< Bytes.
} bk_cgroup_limits;

/// The least limits of the process's group and of its ancestors, as far as they are mounted. A file
/// that is missing or garbled sets none. `root` is put before every path: "" reads the system's own
/// /proc and /sys.
bk_cgroup_limits bk_cgroup_read_limits(const char *root);

/// The lesser of two limits, either of which may be none.
static inline uint64_t bk_least_limit(uint64_t a, uint64_t b) {
    return a == 0 || (b != 0 && b < a) ? b : a;
}

#endif
