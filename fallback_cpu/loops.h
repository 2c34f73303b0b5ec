// The CPU loops over the kernels' bodies. Each instruction set's file includes this under its own
// flags, having set BK_LOOPS to the name of its table.
#include "vector_lanes.h"

#include "cpu.h"

#define BK_TAKE_ARRAY(type, name) call->name ? call->name->storage.host : NULL,
#define BK_TAKE_VALUE(type, name) call->name,
#define BK_LOOP(name, run) \
    static void name##_loop(const void *data, uint32_t begin, uint32_t end) { \
        const bk_##name##_call *call = data; \
        const bk_##name##_args args = {BK_ARGS_##name(BK_TAKE_ARRAY, BK_TAKE_VALUE)}; \
        run; \
    }
#define BK_EACH_LOOP(name, task) \
    BK_LOOP(name, for (uint32_t i = begin; i < end; i++) bk_##name(&args, i))
#define BK_RANGE_LOOP(name, task) BK_LOOP(name, bk_##name(&args, begin, end))
#define BK_TEAM_LOOP(name, task) \
    BK_LOOP(name, for (uint32_t i = begin; i < end; i++) bk_##name(&args, i, 0, 1))
BK_KERNELS(BK_EACH_LOOP, BK_RANGE_LOOP, BK_TEAM_LOOP)

#define BK_LOOP_NAME(name, task) name##_loop,
bk_task *const BK_LOOPS[BK_KERNEL_COUNT] = {BK_KERNELS(BK_LOOP_NAME, BK_LOOP_NAME, BK_LOOP_NAME)};
