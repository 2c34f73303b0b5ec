/// Numbers as little-endian bytes, for saved states.
#ifndef BK_SIM_PHYSICS_BYTES_H
#define BK_SIM_PHYSICS_BYTES_H

#include "host/base/vector.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline void bk_put_u32(unsigned char **at, uint32_t value) {
    const unsigned char bytes[4] = {(unsigned char)value, (unsigned char)(value >> 8),
                                    (unsigned char)(value >> 16), (unsigned char)(value >> 24)};
    memcpy(*at, bytes, sizeof bytes);
    *at += sizeof bytes;
}

static inline uint32_t bk_get_u32(const unsigned char **at) {
    const unsigned char *b = *at;
    *at += 4;
    return b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

static inline void bk_put_u64(unsigned char **at, uint64_t value) {
    bk_put_u32(at, (uint32_t)value);
    bk_put_u32(at, (uint32_t)(value >> 32));
}

static inline uint64_t bk_get_u64(const unsigned char **at) {
    const uint64_t low = bk_get_u32(at);
    return low | (uint64_t)bk_get_u32(at) << 32;
}

static inline void bk_put_double(unsigned char **at, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bk_put_u64(at, bits);
}

static inline double bk_get_double(const unsigned char **at) {
    const uint64_t bits = bk_get_u64(at);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline void bk_put_vec(unsigned char **at, bk_vec value) {
    bk_put_double(at, value.x);
    bk_put_double(at, value.y);
    bk_put_double(at, value.z);
}

static inline bk_vec bk_get_vec(const unsigned char **at) {
    const double x = bk_get_double(at), y = bk_get_double(at);
    return (bk_vec){x, y, bk_get_double(at)};
}

/// Passes over `count` doubles, and says whether the core would accept each as a coordinate.
static inline bool bk_skip_finite(const unsigned char **at, size_t count) {
    bool are_finite = true;
    for (size_t k = 0; k < count; k++) are_finite &= fabs(bk_get_double(at)) <= 1e100;
    return are_finite;
}

#endif
