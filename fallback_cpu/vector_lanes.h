// The lanes of kernels/base/lanes.h on GCC vector types. The includer sets BK_LANES to the floats
// in a register and, on x86, BK_X86 to the prefix of the intrinsics that compilers fail to find.
#ifndef BK_FALLBACK_CPU_VECTOR_LANES_H
#define BK_FALLBACK_CPU_VECTOR_LANES_H

#include "kernels/base/portable.h"

#ifndef BK_LANES
#define BK_LANES 4
#endif
#ifdef BK_X86
#include <immintrin.h>
#endif

/// A tree node has eight slots, so a row of them stops at eight lanes.
#if BK_LANES < 8
#define BK_ROW_LANES BK_LANES
#else
#define BK_ROW_LANES 8
#endif
#define BK_WIDE_LANES (BK_LANES / 2)
#define BK_LANE(lanes, index) (lanes)[index]

typedef float bk_lanes __attribute__((vector_size(4 * BK_LANES)));
typedef int32_t bk_mask __attribute__((vector_size(4 * BK_LANES)));
typedef double bk_wide __attribute__((vector_size(4 * BK_LANES)));
typedef int64_t bk_wide_mask __attribute__((vector_size(4 * BK_LANES)));
typedef float bk_row __attribute__((vector_size(4 * BK_ROW_LANES)));
typedef bk_row bk_loose_row __attribute__((aligned(4), may_alias));
typedef uint32_t bk_index_row __attribute__((vector_size(4 * BK_ROW_LANES)));
typedef int32_t bk_row_mask __attribute__((vector_size(4 * BK_ROW_LANES)));

#define bk_wide_all(value) ((double)(value) - (bk_wide){0})

BK_INLINE bk_row bk_load_row(const float *floats) {
    return *(const bk_loose_row *)floats;
}

BK_INLINE void bk_store_row(float *floats, bk_row row) {
    *(bk_loose_row *)floats = row;
}

BK_INLINE bk_wide bk_load_wide(const double *doubles) {
    bk_wide wide;
    memcpy(&wide, doubles, sizeof wide);
    return wide;
}

BK_INLINE bk_wide bk_load_widened(const float *floats) {
    float narrow __attribute__((vector_size(2 * BK_LANES)));
    memcpy(&narrow, floats, sizeof narrow);
#ifdef BK_X86
    return BK_X86(cvtps_pd)(narrow);
#else
    return __builtin_convertvector(narrow, bk_wide);
#endif
}

BK_INLINE void bk_store_wide(double *doubles, bk_wide wide) {
    memcpy(doubles, &wide, sizeof wide);
}

BK_INLINE bk_index_row bk_load_index_row(const uint32_t *indices) {
    bk_index_row row;
    memcpy(&row, indices, sizeof row);
    return row;
}

BK_INLINE bk_lanes bk_lanes_abs(bk_lanes a) {
    return (bk_lanes)((bk_mask)a & INT32_MAX);
}
BK_INLINE bk_wide bk_wide_abs(bk_wide a) {
    return (bk_wide)((bk_wide_mask)a & INT64_MAX);
}

#define BK_BLEND(type, bits, mask, a, b) ((type)(((mask) & (bits)(a)) | (~(mask) & (bits)(b))))

BK_INLINE bk_wide bk_wide_select(bk_wide_mask mask, bk_wide a, bk_wide b) {
    return BK_BLEND(bk_wide, bk_wide_mask, mask, a, b);
}

#ifdef BK_X86

// These instructions compute exactly BK_MIN and BK_MAX, NaN and the sign of zero included.
BK_INLINE bk_lanes bk_lanes_min(bk_lanes a, bk_lanes b) {
    return BK_X86(min_ps)(a, b);
}
BK_INLINE bk_lanes bk_lanes_max(bk_lanes a, bk_lanes b) {
    return BK_X86(max_ps)(a, b);
}
BK_INLINE bk_wide bk_wide_min(bk_wide a, bk_wide b) {
    return BK_X86(min_pd)(a, b);
}
BK_INLINE bk_wide bk_wide_max(bk_wide a, bk_wide b) {
    return BK_X86(max_pd)(a, b);
}
BK_INLINE bk_wide bk_wide_sqrt(bk_wide a) {
    return BK_X86(sqrt_pd)(a);
}

BK_INLINE bk_row bk_row_min(bk_row a, bk_row b) {
    return _mm256_min_ps(a, b);
}
BK_INLINE bk_row bk_row_max(bk_row a, bk_row b) {
    return _mm256_max_ps(a, b);
}

#define bk_row_bits(mask) ((uint32_t)_mm256_movemask_ps((__m256)(mask)))
#if BK_LANES == 16
#define bk_mask_bits(mask) ((uint32_t)_mm512_movepi32_mask((__m512i)(mask)))
#define bk_wide_bits(mask) ((uint32_t)_mm512_movepi64_mask((__m512i)(mask)))
#else
#define bk_mask_bits bk_row_bits
#define bk_wide_bits(mask) ((uint32_t)_mm256_movemask_pd((__m256d)(mask)))
#endif

#else

BK_INLINE bk_lanes bk_lanes_min(bk_lanes a, bk_lanes b) {
    return BK_BLEND(bk_lanes, bk_mask, a < b, a, b);
}
BK_INLINE bk_lanes bk_lanes_max(bk_lanes a, bk_lanes b) {
    return BK_BLEND(bk_lanes, bk_mask, a > b, a, b);
}
BK_INLINE bk_row bk_row_min(bk_row a, bk_row b) {
    return BK_BLEND(bk_row, bk_row_mask, a < b, a, b);
}
BK_INLINE bk_row bk_row_max(bk_row a, bk_row b) {
    return BK_BLEND(bk_row, bk_row_mask, a > b, a, b);
}
BK_INLINE bk_wide bk_wide_min(bk_wide a, bk_wide b) {
    return bk_wide_select(a < b, a, b);
}
BK_INLINE bk_wide bk_wide_max(bk_wide a, bk_wide b) {
    return bk_wide_select(a > b, a, b);
}

BK_INLINE bk_wide bk_wide_sqrt(bk_wide a) {
    for (int lane = 0; lane < BK_WIDE_LANES; lane++) a[lane] = sqrt(a[lane]);
    return a;
}

#define BK_DEFINE_BITS(name, type, lanes) \
    BK_INLINE uint32_t name(type mask) { \
        uint32_t bits = 0; \
        for (int lane = 0; lane < (lanes); lane++) bits |= (uint32_t)mask[lane] & 1u << lane; \
        return bits; \
    }
BK_DEFINE_BITS(bk_mask_bits, bk_mask, BK_LANES)
BK_DEFINE_BITS(bk_row_bits, bk_row_mask, BK_ROW_LANES)
BK_DEFINE_BITS(bk_wide_bits, bk_wide_mask, BK_WIDE_LANES)

#endif

/// Takes `a` in the lanes whose bits are set, and `b` in the others.
BK_INLINE bk_row bk_row_select(uint32_t bits, bk_row a, bk_row b) {
    static const uint32_t lane_bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    return BK_BLEND(bk_row, bk_row_mask, (bk_load_index_row(lane_bits) & bits) == 0, b, a);
}

/// The least of its lanes, in each of them.
BK_INLINE bk_row bk_row_least(bk_row a) {
#if BK_LANES >= 8
    a = bk_row_min(a, __builtin_shufflevector(a, a, 4, 5, 6, 7, 0, 1, 2, 3));
    a = bk_row_min(a, __builtin_shufflevector(a, a, 2, 3, 0, 1, 6, 7, 4, 5));
    return bk_row_min(a, __builtin_shufflevector(a, a, 1, 0, 3, 2, 5, 4, 7, 6));
#else
    a = bk_row_min(a, __builtin_shufflevector(a, a, 2, 3, 0, 1));
    return bk_row_min(a, __builtin_shufflevector(a, a, 1, 0, 3, 2));
#endif
}

/// Transposes a square of BK_ROW_LANES rows in place.
BK_INLINE void bk_transpose_square(bk_row *m) {
    bk_row pairs[BK_ROW_LANES];
#if BK_LANES >= 8
    bk_row quads[8];
    for (int k = 0; k < 8; k += 2) {
        pairs[k] = __builtin_shufflevector(m[k], m[k + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[k + 1] = __builtin_shufflevector(m[k], m[k + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    for (int k = 0; k < 8; k += 2) {
        const int from = (k & 4) + (k >> 1 & 1);
        quads[k] = __builtin_shufflevector(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        quads[k + 1] =
            __builtin_shufflevector(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
    for (int k = 0; k < 4; k++) {
        m[k] = __builtin_shufflevector(quads[k], quads[k + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        m[k + 4] = __builtin_shufflevector(quads[k], quads[k + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
#else
    for (int k = 0; k < 4; k += 2) {
        pairs[k] = __builtin_shufflevector(m[k], m[k + 1], 0, 4, 1, 5);
        pairs[k + 1] = __builtin_shufflevector(m[k], m[k + 1], 2, 6, 3, 7);
    }
    for (int k = 0; k < 4; k += 2) {
        m[k] = __builtin_shufflevector(pairs[k / 2], pairs[k / 2 + 2], 0, 1, 4, 5);
        m[k + 1] = __builtin_shufflevector(pairs[k / 2], pairs[k / 2 + 2], 2, 3, 6, 7);
    }
#endif
}

#if BK_LANES == 16

BK_INLINE bk_lanes bk_join_rows(bk_row low, bk_row high) {
#ifdef BK_X86
    return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
#else
    return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#endif
}

/// Takes the same four places, of a's 0 to 3 and b's 16 to 19, in each quarter of the lanes.
#define BK_SHUFFLE_QUARTERS(a, b, p, q, r, s) \
    __builtin_shufflevector(a, b, p, q, r, s, (p) + 4, (q) + 4, (r) + 4, (s) + 4, (p) + 8, \
                            (q) + 8, (r) + 8, (s) + 8, (p) + 12, (q) + 12, (r) + 12, (s) + 12)

/// Turns eight floats from `offset` on in each lane's row into eight values in lanes.
BK_INLINE void bk_transpose(const float *const *rows, int offset, bk_lanes *columns) {
    bk_lanes m[8], pairs[8], quads[8];
#pragma GCC unroll 8
    for (int k = 0; k < 8; k++)
        m[k] = bk_join_rows(bk_load_row(rows[k] + offset), bk_load_row(rows[k + 8] + offset));
    for (int k = 0; k < 8; k += 2) {
        pairs[k] = BK_SHUFFLE_QUARTERS(m[k], m[k + 1], 0, 16, 1, 17);
        pairs[k + 1] = BK_SHUFFLE_QUARTERS(m[k], m[k + 1], 2, 18, 3, 19);
    }
    for (int k = 0; k < 8; k += 2) {
        const int from = (k & 4) + (k >> 1 & 1);
        quads[k] = BK_SHUFFLE_QUARTERS(pairs[from], pairs[from + 2], 0, 1, 16, 17);
        quads[k + 1] = BK_SHUFFLE_QUARTERS(pairs[from], pairs[from + 2], 2, 3, 18, 19);
    }
    for (int k = 0; k < 4; k++) {
        columns[k] = __builtin_shufflevector(quads[k], quads[k + 4], 0, 1, 2, 3, 16, 17, 18, 19, 8,
                                             9, 10, 11, 24, 25, 26, 27);
        columns[k + 4] = __builtin_shufflevector(quads[k], quads[k + 4], 4, 5, 6, 7, 20, 21, 22, 23,
                                                 12, 13, 14, 15, 28, 29, 30, 31);
    }
}

#else

BK_INLINE void bk_transpose(const float *const *rows, int offset, bk_lanes *columns) {
    for (size_t column = 0; column < 8; column += BK_LANES) {
#pragma GCC unroll 8
        for (size_t k = 0; k < BK_LANES; k++)
            columns[column + k] = bk_load_row(rows[k] + offset + column);
        bk_transpose_square(columns + column);
    }
}

#endif

#if BK_LANES >= 8
#include "vector_matrix.h"
#endif

#endif
