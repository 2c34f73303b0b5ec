// Arithmetic on counts of items.
#ifndef BK_BASE_COUNTS_H
#define BK_BASE_COUNTS_H

#include <stdint.h>

/// The bits needed to write `value`.
static inline uint32_t bk_bit_width(uint64_t value) {
    return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
}

/// How many pieces of `size` hold `count` items.
static inline uint32_t bk_tiles(uint64_t count, uint32_t size) {
    return (uint32_t)((count + size - 1) / size);
}

#endif
