// Lanes: one value for a work-item, or a vector of them for a CPU thread.
// A true lane is 1 in the first case and -1 in the second, so masks meet only through & | and
// bk_not.
#ifndef BK_KERNELS_BASE_LANES_H
#define BK_KERNELS_BASE_LANES_H

#include "portable.h"

#ifndef BK_LANES
#define BK_LANES 1
#endif

#define bk_not(mask) ((mask) == 0)

#if BK_LANES == 1

#define BK_ROW_LANES 1
#define BK_WIDE_LANES 1
#define BK_LANE(lanes, index) (lanes)

typedef float bk_lanes;
typedef int32_t bk_mask;
typedef float bk_row;
typedef uint32_t bk_index_row;

#define bk_mask_bits(mask) ((uint32_t)(mask))
#define bk_row_bits(mask) ((uint32_t)(mask))
#define bk_load_row(floats) (*(floats))
#define bk_store_row(floats, row) (*(floats) = (row))
#define bk_row_min bk_lanes_min
#define bk_row_max bk_lanes_max
#define bk_transpose_square(rows) (void)(rows)
#define bk_load_index_row(indices) (*(indices))
#define bk_lanes_abs fabsf

BK_INLINE bk_lanes bk_lanes_min(bk_lanes a, bk_lanes b) {
    return BK_MIN(a, b);
}
BK_INLINE bk_lanes bk_lanes_max(bk_lanes a, bk_lanes b) {
    return BK_MAX(a, b);
}

/// Turns eight floats from `offset` on in each lane's row into eight values in lanes.
BK_INLINE void bk_transpose(const float *const *rows, int offset, bk_lanes *columns) {
    for (int k = 0; k < 8; k++) columns[k] = rows[0][offset + k];
}

#if BK_HAS_DOUBLES
typedef double bk_wide;
typedef int32_t bk_wide_mask;

#define bk_wide_bits(mask) ((uint32_t)(mask))
#define bk_wide_abs fabs
#define bk_wide_sqrt sqrt
#define bk_wide_all(value) ((double)(value))
#define bk_load_wide(doubles) (*(doubles))
#define bk_load_widened(floats) ((double)*(floats))
#define bk_store_wide(doubles, wide) (*(doubles) = (wide))

BK_INLINE bk_wide bk_wide_select(bk_wide_mask mask, bk_wide a, bk_wide b) {
    return mask ? a : b;
}
BK_INLINE bk_wide bk_wide_min(bk_wide a, bk_wide b) {
    return BK_MIN(a, b);
}
BK_INLINE bk_wide bk_wide_max(bk_wide a, bk_wide b) {
    return BK_MAX(a, b);
}
#endif

#endif // The CPU path defines the same names in fallback_cpu/vector_lanes.h.

#define BK_ALL_LANES ((1u << BK_LANES) - 1)

#endif
