// The machine, as far as this process may use it.
#ifndef BK_FALLBACK_CPU_MACHINE_H
#define BK_FALLBACK_CPU_MACHINE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char model[128];
    char cores[128];  ///< The processors that this process may use, as a list such as "0-3,8".
    uint32_t threads; ///< Their number, or the cgroup's CPU quota if that is less.
    uint64_t cache;   ///< Bytes of level 2 cache for a core, or 0 if unknown.
    uint64_t memory;  ///< Bytes, or the cgroup's limit if that is less; 0 if unknown.
} bk_machine;

/// Falls back on one thread where the machine cannot be read.
void bk_machine_probe(bk_machine *machine);

/// Lists the processors nearest to a PCI device (domain, bus, device, function), or leaves `cores`
/// empty if it is unknown.
void bk_pci_locality(const uint32_t address[4], char *cores, size_t size);

// cgroup.c: the CPU quota and memory limit that Linux's control groups, v1 or v2, put on a process.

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
