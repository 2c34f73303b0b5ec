#define BK_LANES 16
#define BK_X86(name) _mm512_##name
#define BK_LOOPS bk_avx512_loops
#include "loops.h"
