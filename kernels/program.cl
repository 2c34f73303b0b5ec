// The OpenCL program: an entry point for each kernel in list.h, and the sort and the scan.
#include "entries.cl"
#include "list.h"
#include "scan.cl"
#include "sort.cl"

BK_FLOAT_KERNELS(BK_EACH_ENTRY, BK_RANGE_ENTRY, BK_TEAM_ENTRY)
#if BK_HAS_DOUBLES
BK_DOUBLE_KERNELS(BK_EACH_ENTRY, BK_RANGE_ENTRY, BK_TEAM_ENTRY)
#endif
