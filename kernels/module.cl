// The end of a module's OpenCL program; see host/backend/module.h.
#include "entries.cl"

BK_MODULE_KERNELS(BK_EACH_ENTRY, BK_RANGE_ENTRY, BK_TEAM_ENTRY)
