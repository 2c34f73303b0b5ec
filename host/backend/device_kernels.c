#include "device_kernels.h"

#define INFO(kind, name, task, doubles) \
    const bk_kernel_info bk_##name##_kernel = {BK_INFO_FIELDS(kind, name, task, doubles, PROGRAM)};
#define FLOAT(kind, name, task) INFO(kind, name, task, false)
#define DOUBLE(kind, name, task) INFO(kind, name, task, true)

#define PROGRAM bk_basics_source
BK_DEVICE_BASIC_KERNELS(FLOAT, DOUBLE)
#undef PROGRAM

#define PROGRAM bk_trees_source
BK_DEVICE_TREE_KERNELS(FLOAT, DOUBLE)
#undef PROGRAM

#define PROGRAM bk_hits_source
BK_DEVICE_HIT_KERNELS(FLOAT, DOUBLE)
