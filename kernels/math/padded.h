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
    BK_AXIS(a, 3) = 0;
    return a;
}

#endif
