#include "launch.h"

#define FLOAT(kind, name, task) \
    [BK_KERNEL_##name] = {BK_INFO_FIELDS(kind, name, task, false, PROGRAM)},
#define DOUBLE(kind, name, task) \
    [BK_KERNEL_##name] = {BK_INFO_FIELDS(kind, name, task, true, PROGRAM)},

// clang-format off
const bk_kernel_info bk_kernel_infos[BK_KERNEL_COUNT] = {
#define PROGRAM bk_basics_source
    BK_BASIC_KERNELS(FLOAT, DOUBLE)
#undef PROGRAM
#define PROGRAM bk_trees_source
    BK_TREE_KERNELS(FLOAT, DOUBLE)
#undef PROGRAM
#define PROGRAM bk_hits_source
    BK_HIT_KERNELS(FLOAT, DOUBLE)
#undef PROGRAM
#define PROGRAM bk_batches_source
    BK_BATCH_KERNELS(FLOAT, DOUBLE)
#undef PROGRAM
#define PROGRAM bk_response_source
    BK_RESPONSE_KERNELS(FLOAT, DOUBLE)
#undef PROGRAM
#define PROGRAM NULL
    BK_CPU_ONLY_KERNELS(FLOAT, DOUBLE)
};
// clang-format on

const void *bk_next_argument(const void *call, const bk_parameter *parameter, size_t *offset) {
    const size_t at =
        (*offset + parameter->alignment - 1) / parameter->alignment * parameter->alignment;
    *offset = at + parameter->size;
    return (const char *)call + at;
}
