// Searches in batches, and fans.
#include "../build.h"
#include "../entries.cl"
#include "../list.h"
#include "../pairs.h"

BK_ENTRIES(BK_BATCH_KERNELS)
