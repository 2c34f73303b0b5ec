// What a device needs to open: the self-test, the sort and the scan.
#ifndef BK_KERNELS_PROGRAMS_BASICS_H
#define BK_KERNELS_PROGRAMS_BASICS_H

#include "../base/scan.h"
#include "../base/sort.h"
#include "../base/words.h"
#include "../math/probes.h"

#define BK_BASICS_KERNELS(KERNEL) \
    KERNEL(fill_words, EACH, FLOAT, BOTH, 65536) \
    KERNEL(probe_floats, EACH, FLOAT, BOTH, 1024) \
    KERNEL(probe_doubles, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(sort_tiles, TEAM, FLOAT, DEVICE, 16) \
    KERNEL(merge_runs, TEAM, FLOAT, DEVICE, 32) \
    KERNEL(total_spans, TEAM, FLOAT, DEVICE, 1) \
    KERNEL(scan_spans, TEAM, FLOAT, DEVICE, 1)

#endif
