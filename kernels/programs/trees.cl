// From a step's positions to its candidates.
#include "../build.h"
#include "../device/descent.h"
#include "../device/fit.h"
#include "../device/list.h"
#include "../device/split.h"
#include "../entries.cl"
#include "../list.h"
#include "../refit.h"
#include "../zones.h"
#if BK_HAS_DOUBLES
#include "../points.h"
#endif

BK_ENTRIES(BK_TREE_KERNELS)
BK_ENTRIES(BK_DEVICE_TREE_KERNELS)
