#define BK_LANES 8
#define BK_X86(name) _mm256_##name
#define BK_LOOPS bk_avx2_loops
#include "loops.h"
