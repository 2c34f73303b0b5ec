#include "turn.h"

#include "kernels/math/turn.h"

bk_sim_turn bk_sim_turn_of(double degrees) {
    // The remainder is exact, so many turns lose no accuracy.
    const bk_turn turn = bk_turn_of(fmod(degrees, 360));
    return (bk_sim_turn){turn.cosine, turn.sine};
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
