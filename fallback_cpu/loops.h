// The CPU loops over the kernels' bodies. Each instruction set's file includes this under its own
// flags, having set BK_LOOPS to the name of its table.
#include "vector_lanes.h"

#include "cpu.h"
#include "loop_macros.h"

#define BK_LOOP_HEAD(name) static void name##_loop
BK_KERNELS(BK_KERNEL_LOOP, BK_KERNEL_LOOP)

#define BK_LOOP_NAME(kind, name, task) name##_loop,
bk_task *const BK_LOOPS[BK_KERNEL_COUNT] = {BK_KERNELS(BK_LOOP_NAME, BK_LOOP_NAME)};
