// Arithmetic that a device must get right, bit for bit. The host runs it on both backends.
#ifndef BK_KERNELS_SELFTEST_H
#define BK_KERNELS_SELFTEST_H

#include "math/vector.h"

/// Each row holds three operands, and receives a product and sum, and three more results.
enum { BK_PROBE_WIDTH = 8, BK_PROBE_FUSED = 3 };

#define BK_ARGS_probe_floats(ARRAY, VALUE) ARRAY(float, rows)
BK_KERNEL(probe_floats) {
    BK_GLOBAL float *row = a->rows + BK_PROBE_WIDTH * (size_t)i;
    row[BK_PROBE_FUSED] = row[0] * row[1] + row[2];
    row[4] = row[0] * row[1];
    row[5] = row[0] + row[2];
    row[6] = (row[0] + row[1] * 4096.0f) - row[1] * 4096.0f;
}

#if BK_HAS_DOUBLES
#define BK_ARGS_probe_doubles(ARRAY, VALUE) ARRAY(double, rows)
BK_KERNEL(probe_doubles) {
    BK_GLOBAL double *row = a->rows + BK_PROBE_WIDTH * (size_t)i;
    row[BK_PROBE_FUSED] = row[0] * row[1] + row[2];
    row[4] = row[0] / row[1];
    row[5] = sqrt(fabs(row[2]));
    row[6] = bk_round_to_float(row[0]);
    row[7] = row[1] * 0x1p-1000 * 0x1p-40;
}
#endif

#endif
