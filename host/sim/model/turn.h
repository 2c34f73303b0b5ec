/// Rotations by + - * / alone. The C library's trigonometry differs between systems, and a scene's
/// fingerprint and frames must not.
#ifndef BK_SIM_MODEL_TURN_H
#define BK_SIM_MODEL_TURN_H

#include "host/base/vector.h"
#include "kernels/math/turn.h"

#define BK_SIM_PI 3.141592653589793

/// The remainder is exact, so many turns lose no accuracy.
static inline bk_turn bk_sim_turn_of(double degrees) {
    return bk_turn_of(fmod(degrees, 360));
}

/// Turns `vector` counter-clockwise about `axis`, which has length 1, by Rodrigues' formula.
static inline void bk_sim_rotate(const double axis[3], bk_turn turn, double vector[3]) {
    const bk_vec k = bk_vec_at(axis), v = bk_vec_at(vector);
    const bk_vec turned =
        bk_vec_step(bk_vec_step(bk_vec_scale(v, turn.cosine), bk_vec_cross(k, v), turn.sine),
                    bk_vec_scale(k, bk_vec_dot(k, v)), 1 - turn.cosine);
    memcpy(vector, &turned, sizeof turned);
}

#endif
