// What a device needs to open: the self-test, the sort and the scan.
#include "../device/list.h"
#include "../device/scan.h"
#include "../device/sort.h"
#include "../entries.cl"
#include "../list.h"
#include "../selftest.h"
#include "../words.h"

BK_ENTRIES(BK_BASIC_KERNELS)
BK_ENTRIES(BK_DEVICE_BASIC_KERNELS)
