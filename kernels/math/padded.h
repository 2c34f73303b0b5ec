// A three-vector in one register of four lanes, for the solvers' inner loops. Its operations round
// exactly as bk_vec's do.
#ifndef BK_KERNELS_MATH_PADDED_H
#define BK_KERNELS_MATH_PADDED_H

#include "vector.h"

#ifdef __OPENCL_VERSION__
typedef double4 bk_padded;
#define bk_padded_of(x, y, z, spare) ((double4)(x, y, z, spare))
#define BK_AXIS(padded, index) (padded).s##index
#else

// A buffer that a driver has mapped may be no better aligned than malloc's.
typedef double bk_padded __attribute__((vector_size(32), aligned(8)));
#define bk_padded_of(x, y, z, spare) ((bk_padded){x, y, z, spare})
#define BK_AXIS(padded, index) (padded)[index]
#endif

BK_INLINE bk_padded bk_pad(bk_vec a) {
    return bk_padded_of(a.x, a.y, a.z, 0.0);
}

BK_INLINE bk_vec bk_unpad(bk_padded a) {
    return bk_vec_of(BK_AXIS(a, 0), BK_AXIS(a, 1), BK_AXIS(a, 2));
}

BK_INLINE double bk_padded_dot(bk_padded a, bk_padded b) {
    const bk_padded product = a * b;
    return BK_AXIS(product, 0) + BK_AXIS(product, 1) + BK_AXIS(product, 2);
}

/// With zero in the spare lane.
BK_INLINE bk_padded bk_axes_of(bk_padded a) {
#ifdef __OPENCL_VERSION__
    return (double4)(a.xyz, 0.0);
#else
    return __builtin_shufflevector(a, (bk_padded){0}, 0, 1, 2, 7);
#endif
}

/// For a vector that a double follows in its record. The spare lane is left undefined.
BK_INLINE bk_padded bk_load_padded(BK_GLOBAL const bk_vec *a) {
#ifdef __OPENCL_VERSION__
    return bk_pad(*a);
#else
    bk_padded padded;
    memcpy(&padded, a, sizeof padded);
    return padded;
#endif
}

/// The same, with zero there.
BK_INLINE bk_padded bk_load_axes(BK_GLOBAL const bk_vec *a) {
    return bk_axes_of(bk_load_padded(a));
}

#if BK_WIDE_LANES == 4
#define BK_EVENS 0, 4, 2, 6
#define BK_ODDS 1, 5, 3, 7
#define BK_LOWS 0, 1, 4, 5
#define BK_HIGHS 2, 3, 6, 7
#elif BK_WIDE_LANES == 8
#define BK_EVENS 0, 8, 2, 10, 4, 12, 6, 14
#define BK_ODDS 1, 9, 3, 11, 5, 13, 7, 15
#define BK_LOWS 0, 1, 8, 9, 4, 5, 12, 13
#define BK_HIGHS 2, 3, 10, 11, 6, 7, 14, 15
#endif

#if BK_WIDE_LANES >= 4
/// Transposes each four lanes of four values, in place.
BK_INLINE void bk_transpose_fours(bk_wide *m) {
    const bk_wide p = __builtin_shufflevector(m[0], m[1], BK_EVENS),
                  q = __builtin_shufflevector(m[0], m[1], BK_ODDS);
    const bk_wide r = __builtin_shufflevector(m[2], m[3], BK_EVENS),
                  s = __builtin_shufflevector(m[2], m[3], BK_ODDS);
    m[0] = __builtin_shufflevector(p, r, BK_LOWS);
    m[1] = __builtin_shufflevector(q, s, BK_LOWS);
    m[2] = __builtin_shufflevector(p, r, BK_HIGHS);
    m[3] = __builtin_shufflevector(q, s, BK_HIGHS);
}
#endif

/// From a vector for each lane to their axes in lanes.
BK_INLINE bk_wvec bk_to_lanes(const bk_padded *rows) {
    bk_wide m[4];
#if BK_WIDE_LANES == 8
    for (int k = 0; k < 4; k++)
        m[k] = __builtin_shufflevector(rows[k], rows[k + 4], 0, 1, 2, 3, 4, 5, 6, 7);
    bk_transpose_fours(m);
#elif BK_WIDE_LANES == 4
    for (int k = 0; k < 4; k++) m[k] = rows[k];
    bk_transpose_fours(m);
#elif BK_WIDE_LANES == 2
    for (int k = 0; k < 3; k++) m[k] = (bk_wide){rows[0][k], rows[1][k]};
#else
    m[0] = BK_AXIS(rows[0], 0);
    m[1] = BK_AXIS(rows[0], 1);
    m[2] = BK_AXIS(rows[0], 2);
#endif
    return bk_wvec_of(m[0], m[1], m[2]);
}

#endif
