// Three-vectors, with every operation in a fixed order: the built-in dot and cross differ by
// vendor.
#ifndef BK_KERNELS_MATH_VECTOR_H
#define BK_KERNELS_MATH_VECTOR_H

#include "../base/lanes.h"

/// Defines `vec` over `real`, with vec_frame: a pair written as w = s u + r v, at t = 0 and t = 1.
/// The pair is coplanar where the cubic (u x v) . w vanishes. vec_volume gives that cubic's
/// Bernstein coefficients, and those of the quadratic u x v with the middle one doubled.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define BK_DEFINE_VECTOR(vec, real, third, abs, max) \
    typedef struct { \
        real x, y, z; \
    } vec; \
    typedef struct { \
        vec u[2], v[2], w[2]; \
    } vec##_frame; \
    BK_INLINE vec vec##_of(real x, real y, real z) { \
        const vec made = {x, y, z}; \
        return made; \
    } \
    BK_INLINE vec vec##_add(vec a, vec b) { \
        return vec##_of(a.x + b.x, a.y + b.y, a.z + b.z); \
    } \
    BK_INLINE vec vec##_sub(vec a, vec b) { \
        return vec##_of(a.x - b.x, a.y - b.y, a.z - b.z); \
    } \
    BK_INLINE vec vec##_scale(vec a, real s) { \
        return vec##_of(a.x * s, a.y * s, a.z * s); \
    } \
    BK_INLINE vec vec##_step(vec a, vec b, real s) { \
        return vec##_add(a, vec##_scale(b, s)); \
    } \
    BK_INLINE real vec##_dot(vec a, vec b) { \
        return a.x * b.x + a.y * b.y + a.z * b.z; \
    } \
    BK_INLINE vec vec##_cross(vec a, vec b) { \
        return vec##_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x); \
    } \
    BK_INLINE real vec##_largest(vec a) { \
        return max(max(abs(a.x), abs(a.y)), abs(a.z)); \
    } \
    BK_INLINE real vec##_largest_of_two(const vec *a) { \
        return max(vec##_largest(a[0]), vec##_largest(a[1])); \
    } \
    BK_INLINE void vec##_volume(const vec##_frame *f, vec *normal, real *volume) { \
        normal[0] = vec##_cross(f->u[0], f->v[0]); \
        normal[1] = vec##_add(vec##_cross(f->u[0], f->v[1]), vec##_cross(f->u[1], f->v[0])); \
        normal[2] = vec##_cross(f->u[1], f->v[1]); \
        volume[0] = vec##_dot(normal[0], f->w[0]); \
        volume[1] = (vec##_dot(normal[1], f->w[0]) + vec##_dot(normal[0], f->w[1])) * third; \
        volume[2] = (vec##_dot(normal[1], f->w[1]) + vec##_dot(normal[2], f->w[0])) * third; \
        volume[3] = vec##_dot(normal[2], f->w[1]); \
    }
// NOLINTEND(bugprone-macro-parentheses)

BK_DEFINE_VECTOR(bk_fvec, bk_lanes, 0x1.555556p-2f, bk_lanes_abs, bk_lanes_max)

#if BK_HAS_DOUBLES
BK_INLINE double bk_min(double a, double b) {
    return BK_MIN(a, b);
}
BK_INLINE double bk_max(double a, double b) {
    return BK_MAX(a, b);
}

BK_DEFINE_VECTOR(bk_vec, double, 0x1.5555555555555p-2, fabs, bk_max)
BK_DEFINE_VECTOR(bk_wvec, bk_wide, 0x1.5555555555555p-2, bk_wide_abs, bk_wide_max)

/// Through memory, since GCC 12's vectoriser takes a narrowing and a widening for nothing at all.
BK_INLINE double bk_round_to_float(double value) {
#ifdef __OPENCL_VERSION__
    // A device may flush denormal floats. This sum rounds to their spacing, 2^-149.
    if (fabs(value) < 0x1p-126) return copysign(fabs(value) + 0x1p-97 - 0x1p-97, value);
#endif
    const volatile float narrow = (float)value;
    return narrow;
}

BK_INLINE double bk_vec_length(bk_vec a) {
    return sqrt(bk_vec_dot(a, a));
}

/// The power of two that brings `size` into [1/2, 1), as far as a double's range allows.
BK_INLINE double bk_unit_scale(double size) {
    const uint64_t exponent = bk_double_bits(size) >> 52 & 0x7ff;
    return bk_bits_double((2045 - BK_MIN(exponent, 2044)) << 52);
}
#endif

#endif
