// The loops as AVX-512 has them, but on whatever instructions this machine has.
#define BK_LANES 16
#define BK_LOOPS sixteen_lane_loops
#include "fallback_cpu/loops.h"
