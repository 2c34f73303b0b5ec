// Turns the bodies of kernels into OpenCL entry points.

#define BK_ARRAY_PARAMETER(type, name) __global type *name,
#define BK_VALUE_PARAMETER(type, name) type name,
#define BK_ARGUMENT(type, name) name,
#define BK_RANGE_PARAMETERS uint bk_begin, uint bk_end, uint bk_grain

#define BK_ENTRY_POINT(name, run) \
    __kernel void name##_entry(BK_ARGS_##name(BK_ARRAY_PARAMETER, BK_VALUE_PARAMETER) \
                                   BK_RANGE_PARAMETERS) { \
        const bk_##name##_args args = {BK_ARGS_##name(BK_ARGUMENT, BK_ARGUMENT)}; \
        run; \
    }

// A work-item takes `bk_grain` items: one on a GPU, where neighbours then read neighbouring memory.
#define BK_OWN_ITEMS \
    const uint bk_first = bk_begin + (uint)get_global_id(0) * bk_grain; \
    const uint bk_last = BK_MIN(bk_first + bk_grain, bk_end)
#define BK_EACH_ENTRY(name) \
    BK_ENTRY_POINT(name, BK_OWN_ITEMS; \
                   for (uint i = bk_first; i < bk_last; i++) bk_##name(&args, i))
#define BK_RANGE_ENTRY(name) \
    BK_ENTRY_POINT(name, BK_OWN_ITEMS; if (bk_first < bk_last) bk_##name(&args, bk_first, bk_last))

// The condition is the same for a whole work-group, so all of it reaches the body's barriers. The
// last one is for PoCL, as team.h explains.
#define BK_RUN_TEAM(name) \
    __local bk_##name##_shared bk_shared; \
    const uint bk_item = bk_begin + (uint)get_group_id(0); \
    if (bk_item >= bk_end) return; \
    bk_##name(&args, bk_item, &bk_shared); \
    bk_team_barrier()
#define BK_TEAM_ENTRY(name) BK_ENTRY_POINT(name, BK_RUN_TEAM(name))

// For a row of a program's list; host/backend/launch.h explains the columns.
#define BK_ENTRY(name, kind, precision, where, task) BK_ENTRY_ON_##where(name, kind, precision)
#define BK_ENTRY_ON_CPU(name, kind, precision)
#define BK_ENTRY_ON_DEVICE(name, kind, precision) BK_ENTRY_IN_##precision(name, kind)
#define BK_ENTRY_ON_BOTH BK_ENTRY_ON_DEVICE
#define BK_ENTRY_IN_FLOAT(name, kind) BK_##kind##_ENTRY(name)
#if BK_HAS_DOUBLES
#define BK_ENTRY_IN_DOUBLE BK_ENTRY_IN_FLOAT
#else
#define BK_ENTRY_IN_DOUBLE(name, kind)
#endif
