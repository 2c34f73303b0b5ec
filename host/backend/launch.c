#include "launch.h"

#define INFO(name, task, teams, doubles) {BK_INFO_FIELDS(name, task, teams, doubles)},
#define FLOAT_EACH(name, task) INFO(name, task, false, false)
#define FLOAT_TEAM(name, task) INFO(name, task, true, false)
#define DOUBLE_EACH(name, task) INFO(name, task, false, true)
#define DOUBLE_TEAM(name, task) INFO(name, task, true, true)

const bk_kernel_info bk_kernel_infos[BK_KERNEL_COUNT] = {BK_FLOAT_KERNELS(
    FLOAT_EACH, FLOAT_EACH, FLOAT_TEAM) BK_DOUBLE_KERNELS(DOUBLE_EACH, DOUBLE_EACH, DOUBLE_TEAM)};

const void *bk_next_argument(const void *call, const bk_parameter *parameter, size_t *offset) {
    const size_t at =
        (*offset + parameter->alignment - 1) / parameter->alignment * parameter->alignment;
    *offset = at + parameter->size;
    return (const char *)call + at;
}
