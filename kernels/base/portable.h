// What lets one kernel source compile as C11 and as OpenCL C 1.2.
#ifndef BK_KERNELS_BASE_PORTABLE_H
#define BK_KERNELS_BASE_PORTABLE_H

#ifdef __OPENCL_VERSION__

// BK_CONTRACT exists to show that `buckram verify` notices fused products.
#ifndef BK_CONTRACT
#pragma OPENCL FP_CONTRACT OFF
#endif
#if BK_HAS_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define uint8_t uchar
#define uint16_t ushort
#define int32_t int
#define uint32_t uint
#define uint64_t ulong
#define fabsf fabs
#define BK_GLOBAL __global
#define BK_INLINE static inline
#define BK_FUNCTION static

#define bk_atomic_add atomic_add
#define bk_atomic_or atomic_or
#define bk_atomic_max atomic_max
#define bk_atomic_swap_if atomic_cmpxchg
#define bk_atomic_load(word) atomic_or(word, 0u)
#define bk_atomic_store atomic_xchg
#define bk_lowest_bit(bits) (31u - clz((bits) & (0u - (bits))))
#define bk_lowest_long_bit(bits) (63u - (uint)clz((bits) & (0UL - (bits))))
#define bk_prefetch(address)
#define bk_count_word_bits popcount
#define bk_count_long_bits(bits) ((uint)popcount(bits))
#define bk_float_bits as_uint
#define bk_bits_float as_float
#define bk_double_bits as_ulong
#define bk_bits_double as_double
#define BK_CHECK_ARGS(type)

#else

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define BK_HAS_DOUBLES 1
#define BK_GLOBAL
#define BK_INLINE static inline __attribute__((always_inline, unused))
#define BK_FUNCTION static __attribute__((unused))

// Relaxed order is enough: a launch's results are read only after the launch has ended.
#define bk_atomic_add(word, value) __atomic_fetch_add(word, value, __ATOMIC_RELAXED)
#define bk_atomic_or(word, value) __atomic_fetch_or(word, value, __ATOMIC_RELAXED)
#define bk_atomic_load(word) __atomic_load_n(word, __ATOMIC_RELAXED)
#define bk_atomic_store(word, value) __atomic_store_n(word, value, __ATOMIC_RELAXED)
#define bk_lowest_bit(bits) ((uint32_t)__builtin_ctz(bits))
#define bk_lowest_long_bit(bits) ((uint32_t)__builtin_ctzll(bits))
#define bk_prefetch(address) __builtin_prefetch(address)
#define bk_count_word_bits(bits) ((uint32_t)__builtin_popcount(bits))
#define bk_count_long_bits(bits) ((uint32_t)__builtin_popcountll(bits))

/// Every profile of OpenCL takes 256 bytes of arguments, of which an entry point adds 12.
#define BK_MOST_ARGUMENT_BYTES 244
#define BK_CHECK_ARGS(type) \
    _Static_assert(sizeof(type) <= BK_MOST_ARGUMENT_BYTES, "a device may refuse so many " \
                                                           "arguments");

/// Returns what the word held.
BK_INLINE uint32_t bk_atomic_swap_if(uint32_t *word, uint32_t expected, uint32_t value) {
    __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

BK_INLINE void bk_atomic_max(uint32_t *word, uint32_t value) {
    uint32_t seen = bk_atomic_load(word);
    while (seen < value) seen = bk_atomic_swap_if(word, seen, value);
}

BK_INLINE uint32_t bk_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

BK_INLINE float bk_bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

BK_INLINE uint64_t bk_double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

BK_INLINE double bk_bits_double(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif

// The built-in min and max differ between vendors on NaN and on the sign of zero.
#define BK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BK_MAX(a, b) ((a) > (b) ? (a) : (b))

#define BK_NONE 0xffffffffu

/// Lets a GPU move a record 16 bytes at a time. The host needs it too, or a struct that holds such
/// a record would have another size there.
#define BK_WIDE_ALIGNED __attribute__((aligned(16)))

/// Sets bits in a word that many items may mark, without a locked write where they are set.
BK_INLINE void bk_mark(BK_GLOBAL uint32_t *word, uint32_t bits) {
    if ((bk_atomic_load(word) & bits) != bits) bk_atomic_or(word, bits);
}

// A kernel NAME lists its arguments in BK_ARGS_NAME(ARRAY, VALUE), and its body finds them in `a`.
// A row in kernels/programs gives it an OpenCL entry point, CPU loops and a typed launch.
#define BK_ARRAY_FIELD(type, name) BK_GLOBAL type *name;
#define BK_VALUE_FIELD(type, name) type name;
#define BK_DECLARE_ARGS(name) \
    typedef struct { \
        BK_ARGS_##name(BK_ARRAY_FIELD, BK_VALUE_FIELD) \
    } bk_##name##_args; \
    BK_CHECK_ARGS(bk_##name##_args)

/// A body for item `i`.
#define BK_KERNEL(name) \
    BK_DECLARE_ARGS(name) BK_INLINE void bk_##name(const bk_##name##_args *a, uint32_t i)

/// A body for the items from `begin` to `end`, so that it can fill lanes and batch its output.
/// Its results may not depend on where a backend cuts the ranges.
#define BK_RANGE_KERNEL(name) \
    BK_DECLARE_ARGS(name) \
    BK_INLINE void bk_##name(const bk_##name##_args *a, uint32_t begin, uint32_t end)

// team.h has the third kind of kernel.

#endif
