// The end of a module's OpenCL program; see host/backend/module.h.
#include "entries.cl"

BK_ENTRIES(BK_MODULE_KERNELS)
