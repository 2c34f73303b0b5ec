/// Seeded random numbers. C leaves the order of arguments and initialisers open, so callers draw
/// once a statement: a seed then gives the same queries under every compiler.
#ifndef BUCKRAM_TESTS_EXACT_RANDOM_H
#define BUCKRAM_TESTS_EXACT_RANDOM_H

#include "vector.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct random_stream {
    uint64_t state;
} random_stream;

/// SplitMix64.
static inline uint64_t random_bits(random_stream *random) {
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/// One of a seed's many unrelated streams.
static inline random_stream random_open(uint64_t seed, uint64_t stream) {
    random_stream random = {seed};
    random.state = random_bits(&random) + stream;
    random.state = random_bits(&random);
    return random;
}

/// From `low` to `high`, both included.
static inline int random_integer(random_stream *random, int low, int high) {
    return low + (int)(random_bits(random) % (uint64_t)(high - low + 1));
}

static inline bool random_one_in(random_stream *random, int odds) {
    return random_integer(random, 1, odds) == 1;
}

static inline double random_sign(random_stream *random) {
    return random_one_in(random, 2) ? 1 : -1;
}

/// 2^low to 2^high.
static inline double random_power(random_stream *random, int low, int high) {
    return ldexp(1, random_integer(random, low, high));
}

/// A multiple of 2^-bits in [0, 1], for at most 53 bits.
static inline double random_fraction(random_stream *random, int bits) {
    const uint64_t steps = UINT64_C(1) << bits;
    return (double)(random_bits(random) % (steps + 1)) / (double)steps;
}

/// Three multiples of 2^-bits in [-1, 1].
static inline vector random_vector(random_stream *random, int bits) {
    double axes[3];
    for (int axis = 0; axis < 3; axis++) axes[axis] = 2 * random_fraction(random, bits + 1) - 1;
    return vector_load(axes);
}

#endif
