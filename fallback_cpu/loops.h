// Turns the bodies of kernels into CPU loops. A program is compiled once for each instruction set,
// with BK_LOOP_NAME(name) defined as the name of a kernel's loop there.
#ifndef BK_FALLBACK_CPU_LOOPS_H
#define BK_FALLBACK_CPU_LOOPS_H

#include "host/backend/launch.h"

#define BK_TAKE_ARRAY(type, name) bk_array_argument(call->name),
#define BK_TAKE_VALUE(type, name) call->name,
#define BK_LOOP(name, run) \
    BK_CALL_TYPE(name) \
    void BK_LOOP_NAME(name)(const void *data, uint32_t begin, uint32_t end) { \
        const bk_##name##_call *call = data; \
        const bk_##name##_args args = {BK_ARGS_##name(BK_TAKE_ARRAY, BK_TAKE_VALUE)}; \
        run; \
    }
#define BK_EACH_LOOP(name) BK_LOOP(name, for (uint32_t i = begin; i < end; i++) bk_##name(&args, i))
#define BK_RANGE_LOOP(name) BK_LOOP(name, bk_##name(&args, begin, end))
#define BK_TEAM_LOOP(name) \
    BK_LOOP(name, bk_##name##_shared shared; \
            for (uint32_t i = begin; i < end; i++) bk_##name(&args, i, &shared))

/// For a row of a program's list.
#define BK_CPU_LOOP(name, kind, precision, where, task) BK_LOOP_ON_##where(name, kind)
#define BK_LOOP_ON_CPU(name, kind) BK_##kind##_LOOP(name)
#define BK_LOOP_ON_BOTH BK_LOOP_ON_CPU
#define BK_LOOP_ON_DEVICE(name, kind)

#endif
