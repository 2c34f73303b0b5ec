// The natural logarithm from the four operations, since built-in ones differ by vendor.
#ifndef BK_KERNELS_MATH_LOGARITHM_H
#define BK_KERNELS_MATH_LOGARITHM_H

#include "../base/portable.h"

/// For a positive number that is not denormal. Good to a few units in the last place.
BK_INLINE double bk_logarithm(double x) {
    // x = 2^e m with m between 1/sqrt(2) and sqrt(2), so that the series converges fast.
    const uint64_t one = bk_double_bits(1.0), least = bk_double_bits(0x1.6a09e667f3bcdp-1);
    const uint64_t biased = (bk_double_bits(x) + (one - least)) >> 52;
    const double m = bk_bits_double(bk_double_bits(x) - (biased << 52) + one);
    // ln m = 2 (z + z^3 / 3 + z^5 / 5 + ...), in two chains that a processor can overlap.
    const double z = (m - 1) / (m + 1), zz = z * z, y = zz * zz;
    const double even = 1.0 / 3 + y * (1.0 / 7 + y * (1.0 / 11 + y * (1.0 / 15 + y * (1.0 / 19))));
    const double odd = 1.0 / 5 + y * (1.0 / 9 + y * (1.0 / 13 + y * (1.0 / 17 + y * (1.0 / 21))));
    return ((int32_t)biased - 1023) * 0x1.62e42fefa39efp-1 + 2 * (z + z * (zz * even + y * odd));
}

#endif
