/// Stateless functions that shape the scenes. `buckram verify` holds results on those to recorded
/// digests, so their sines come from bk_turn_of: the C library's round differently on each system.
#ifndef BK_GENERATORS_FIELDS_H
#define BK_GENERATORS_FIELDS_H

#include "kernels/math/turn.h"
#include "kernels/math/vector.h"

#define BK_TURN 6.283185307179586 ///< Radians.

/// Turns a point about the y axis.
bk_vec bk_yaw(bk_vec point, double turns);

/// An even spread over [-1, 1), unrelated from one choice of arguments to the next.
double bk_random(uint32_t seed, int64_t i, int64_t j);

/// A smooth field within [-1, 1], with hills about one unit apart.
double bk_noise(uint32_t seed, double u, double v);

/// The height of the wrinkles that all the layers of a stack share; x and z are in edge lengths.
double bk_wrinkles(double x, double z);

/// How a layer departs from its neighbours at one place. Lengths are in edges.
typedef struct bk_flutter {
    double lift_before, lift_after; ///< Across the layers, in gaps; at most 0.1 at the start.
    double slide_u, slide_v;        ///< Along the layer, during the step.
} bk_flutter;

/// `span` is the size of the cloth: a small one flutters more, and in smaller patches, so that it
/// collides too.
bk_flutter bk_flutter_at(uint32_t layer, double u, double v, double span);

#endif
