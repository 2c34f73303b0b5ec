// 128-bit vectors without intrinsics: NEON, SSE2, or whatever the target has.
#define BK_LANES 4
#define BK_LOOPS bk_portable_loops
#include "loops.h"
