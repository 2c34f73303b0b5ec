// Arithmetic that a device must get right, bit for bit. The host runs it on both backends.
// No product appears twice, since some compilers fuse only one that has no other use.
#ifndef BK_KERNELS_MATH_PROBES_H
#define BK_KERNELS_MATH_PROBES_H

#include "vector.h"
#if BK_HAS_DOUBLES
#include "padded.h"
#endif

/// Each row holds three operands, and receives a product and sum, and then other results.
enum { BK_PROBE_WIDTH = 16, BK_PROBE_FUSED = 3 };

#define BK_ARGS_probe_floats(ARRAY, VALUE) ARRAY(float, rows)
BK_KERNEL(probe_floats) {
    BK_GLOBAL float *row = a->rows + BK_PROBE_WIDTH * (size_t)i;
    const float x = row[0], y = row[1], z = row[2];
    row[BK_PROBE_FUSED] = x * y + z;
    row[4] = x * z;
    row[5] = x + z;
    row[6] = (x + y * 4096.0f) - y * 4096.0f;
}

#if BK_HAS_DOUBLES
#define BK_ARGS_probe_doubles(ARRAY, VALUE) ARRAY(double, rows)
BK_KERNEL(probe_doubles) {
    BK_GLOBAL double *row = a->rows + BK_PROBE_WIDTH * (size_t)i;
    const double x = row[0], y = row[1], z = row[2];
    row[BK_PROBE_FUSED] = x * y + z;
    row[4] = x / y;
    row[5] = sqrt(fabs(z));
    row[6] = bk_round_to_float(x);
    // A product and a sum that meet only after inlining, and in vectors.
    row[7] = bk_vec_step(bk_vec_of(x, 0, 0), bk_vec_of(y, 0, 0), z).x;
    const bk_padded all = bk_padded_of(x, y, z, 0.0);
    row[8] = bk_padded_dot(all * all + all, all + 1.0);
    // What an optimiser might take a short cut through.
    row[9] = 1 / sqrt(fabs(x));
    row[10] = y / 3;
    row[11] = z + 0x1.8p20 - 0x1.8p20;
    // Denormals, of doubles and of floats.
    row[12] = y * 0x1p-1000 * 0x1p-40;
    row[13] = x * 0x1p-1000 / (z * 0x1p40);
    row[14] = sqrt(fabs(y) * 0x1p-1000 * 0x1p-50);
    row[15] = bk_round_to_float(z * 0x1p-142);
}
#endif

#endif
