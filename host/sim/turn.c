#include "turn.h"

#include <math.h>

enum { SERIES_TERMS = 9 }; // The next one is below 1e-20 within 45 degrees.

bk_sim_turn bk_sim_turn_of(double degrees) {
    // The remainder and the subtraction are both exact, so many turns lose no accuracy.
    const double within_turn = fmod(degrees, 360);
    const double quarters = floor(within_turn / 90 + 0.5);
    const double x = (within_turn - 90 * quarters) * (BK_SIM_PI / 180);
    double cosine = 1, sine = 1;
    for (int k = SERIES_TERMS; k > 0; k--) {
        cosine = 1 - cosine * x * x / (2 * k * (2 * k - 1));
        sine = 1 - sine * x * x / (2 * k * (2 * k + 1));
    }
    sine *= x;
    switch (((int)quarters + 4) % 4) {
    case 0: return (bk_sim_turn){cosine, sine};
    case 1: return (bk_sim_turn){-sine, cosine};
    case 2: return (bk_sim_turn){-cosine, -sine};
    default: return (bk_sim_turn){sine, -cosine};
    }
}

void bk_sim_rotate(const double axis[3], bk_sim_turn turn, double vector[3]) {
    const double along = axis[0] * vector[0] + axis[1] * vector[1] + axis[2] * vector[2];
    const double across[3] = {axis[1] * vector[2] - axis[2] * vector[1],
                              axis[2] * vector[0] - axis[0] * vector[2],
                              axis[0] * vector[1] - axis[1] * vector[0]};
    for (int k = 0; k < 3; k++)
        vector[k] =
            vector[k] * turn.cosine + across[k] * turn.sine + axis[k] * along * (1 - turn.cosine);
}
