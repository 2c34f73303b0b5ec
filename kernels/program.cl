// The OpenCL program: an entry point for each kernel in list.h, and the sort and the scan.
#include "list.h"
#include "scan.cl"
#include "sort.cl"

#define BK_ARRAY_PARAMETER(type, name) __global type *name,
#define BK_VALUE_PARAMETER(type, name) type name,
#define BK_ARGUMENT(type, name) name,

// A work-item takes `grain` items: one on a GPU, where neighbours then read neighbouring memory.
#define BK_ENTRY(name, run) \
    __kernel void name##_entry(BK_ARGS_##name(BK_ARRAY_PARAMETER, BK_VALUE_PARAMETER) uint begin, \
                               uint end, uint grain) { \
        const bk_##name##_args args = {BK_ARGS_##name(BK_ARGUMENT, BK_ARGUMENT)}; \
        const uint first = begin + (uint)get_global_id(0) * grain; \
        const uint last = BK_MIN(first + grain, end); \
        run; \
    }
#define BK_EACH_ENTRY(name, task) \
    BK_ENTRY(name, for (uint i = first; i < last; i++) bk_##name(&args, i))
#define BK_RANGE_ENTRY(name, task) BK_ENTRY(name, if (first < last) bk_##name(&args, first, last))
#define BK_TEAM_ENTRY(name, task) \
    BK_ENTRY(name, const uint item = begin + (uint)get_group_id(0); if (item < end) \
                 bk_##name(&args, item, (uint)get_local_id(0), (uint)get_local_size(0)))

BK_FLOAT_KERNELS(BK_EACH_ENTRY, BK_RANGE_ENTRY, BK_TEAM_ENTRY)
#if BK_HAS_DOUBLES
BK_DOUBLE_KERNELS(BK_EACH_ENTRY, BK_RANGE_ENTRY, BK_TEAM_ENTRY)
#endif
