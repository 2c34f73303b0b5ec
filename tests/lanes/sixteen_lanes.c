// Takes the place of the library's loops for AVX-512, on whatever instructions this machine has.
#define BK_LANES 16
#define BK_LOOP_NAME(name) bk_##name##_avx512_loop
#include "fallback_cpu/vector_lanes.h"

#include "fallback_cpu/loops.h"
#include "kernels/programs/basics.h"
#include "kernels/programs/batches.h"
#include "kernels/programs/hits.h"
#include "kernels/programs/response.h"
#include "kernels/programs/trees.h"

BK_BASICS_KERNELS(BK_CPU_LOOP)
BK_BATCHES_KERNELS(BK_CPU_LOOP)
BK_HITS_KERNELS(BK_CPU_LOOP)
BK_RESPONSE_KERNELS(BK_CPU_LOOP)
BK_TREES_KERNELS(BK_CPU_LOOP)
