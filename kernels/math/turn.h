// Sines and cosines by + - * / alone, since those of libraries and devices differ.
#ifndef BK_KERNELS_MATH_TURN_H
#define BK_KERNELS_MATH_TURN_H

#include "../base/portable.h"

#define BK_RADIANS_PER_DEGREE (3.141592653589793 / 180)
/// The next one is below 1e-20 within 45 degrees.
#define BK_SERIES_TERMS 9

typedef struct {
    double cosine, sine;
} bk_turn;

/// For up to 1e9 degrees. Within a few units in the last place, and exact at multiples of 90.
BK_FUNCTION bk_turn bk_turn_of(double degrees) {
    // The subtraction is exact.
    const double quarters = floor(degrees / 90 + 0.5);
    const double x = (degrees - 90 * quarters) * BK_RADIANS_PER_DEGREE;
    double cosine = 1, sine = 1;
    for (int k = BK_SERIES_TERMS; k > 0; k--) {
        cosine = 1 - cosine * x * x / (2 * k * (2 * k - 1));
        sine = 1 - sine * x * x / (2 * k * (2 * k + 1));
    }
    sine *= x;
    const uint32_t quadrant = (uint32_t)(int32_t)quarters % 4;
    const double sign = quadrant < 2 ? 1 : -1;
    const bk_turn turn = {sign * (quadrant % 2 ? -sine : cosine),
                          sign * (quadrant % 2 ? cosine : sine)};
    return turn;
}

#endif
