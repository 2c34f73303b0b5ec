// From candidates to a result's rows.
#include "../device/list.h"
#include "../device/sift.h"
#include "../entries.cl"
#include "../list.h"
#include "../refit.h"
#if BK_HAS_DOUBLES
#include "../device/solve.h"
#include "../rows.h"
#endif

BK_ENTRIES(BK_HIT_KERNELS)
BK_ENTRIES(BK_DEVICE_HIT_KERNELS)
