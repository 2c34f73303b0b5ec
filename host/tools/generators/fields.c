#include "fields.h"

#include "host/base/hash.h"
#include "host/base/vector.h"

#include <math.h>

bk_vec bk_yaw(bk_vec point, double turns) {
    const bk_turn turn = bk_turn_of(360 * turns);
    return (bk_vec){turn.cosine * point.x + turn.sine * point.z, point.y,
                    turn.cosine * point.z - turn.sine * point.x};
}

double bk_random(uint32_t seed, int64_t i, int64_t j) {
    const uint64_t bits = bk_mix(bk_mix(bk_mix(seed) + (uint64_t)i) + (uint64_t)j);
    return (double)(bits >> 11) * 0x1p-52 - 1;
}

static double ease(double from, double to, double t) {
    return from + (to - from) * t * t * (3 - 2 * t);
}

double bk_noise(uint32_t seed, double u, double v) {
    const double floor_u = floor(u), floor_v = floor(v);
    const int64_t i = (int64_t)floor_u, j = (int64_t)floor_v;
    const double near = ease(bk_random(seed, i, j), bk_random(seed, i + 1, j), u - floor_u);
    const double far = ease(bk_random(seed, i, j + 1), bk_random(seed, i + 1, j + 1), u - floor_u);
    return ease(near, far, v - floor_v);
}

double bk_wrinkles(double x, double z) {
    // Long ridges, askew to the axes, over a broad swell.
    const double across = 0.8 * x + 0.6 * z, along = 0.8 * z - 0.6 * x;
    return 0.8 * bk_noise(1, across / 8, along / 24) + 3 * bk_noise(2, x / 40, z / 40);
}

bk_flutter bk_flutter_at(uint32_t layer, double u, double v, double span) {
    const uint32_t seed = 1000 + 4 * layer;
    const double patch = bk_clamp(span / 4, 1, 5);
    u /= patch;
    v /= patch;
    const double lift = 0.1 * bk_noise(seed, u, v);
    return (bk_flutter){
        .lift_before = lift,
        .lift_after = lift + (1 + 2.5 / span) * bk_noise(seed + 1, u, v),
        .slide_u = 0.4 * bk_noise(seed + 2, u / 4, v / 4),
        .slide_v = 0.4 * bk_noise(seed + 3, u / 4, v / 4),
    };
}
