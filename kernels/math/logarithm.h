// The natural logarithm from the four operations, since built-in ones differ by vendor.
#ifndef BK_KERNELS_MATH_LOGARITHM_H
#define BK_KERNELS_MATH_LOGARITHM_H

#include "../base/lanes.h"

/// For positive numbers that are not denormal. Good to a few units in the last place.
BK_INLINE bk_wide bk_logarithm(bk_wide x) {
    // x = 2^e m with m between 1/sqrt(2) and sqrt(2), so that the series converges fast.
    const uint64_t one = bk_double_bits(1.0), least = bk_double_bits(0x1.6a09e667f3bcdp-1);
    bk_wide m = x, e = x;
    for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++) {
        const uint64_t bits = bk_double_bits(BK_LANE(x, lane)), biased = (bits + one - least) >> 52;
        BK_LANE(m, lane) = bk_bits_double(bits - (biased << 52) + one);
        BK_LANE(e, lane) = (int32_t)biased - 1023;
    }
    // ln m = 2 (z + z^3 / 3 + z^5 / 5 + ...), in two chains that a processor can overlap.
    const bk_wide z = (m - 1.0) / (m + 1.0), zz = z * z, y = zz * zz;
    const bk_wide even = 1.0 / 3 + y * (1.0 / 7 + y * (1.0 / 11 + y * (1.0 / 15 + y * (1.0 / 19))));
    const bk_wide odd = 1.0 / 5 + y * (1.0 / 9 + y * (1.0 / 13 + y * (1.0 / 17 + y * (1.0 / 21))));
    return e * 0x1.62e42fefa39efp-1 + 2.0 * (z + z * (zz * even + y * odd));
}

#endif
