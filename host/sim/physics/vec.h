/// Vectors and 3 by 3 blocks, from operations that round alike on every machine.
#ifndef BK_SIM_PHYSICS_VEC_H
#define BK_SIM_PHYSICS_VEC_H

#include <math.h>

typedef struct {
    double x, y, z;
} v3;

/// By rows.
typedef struct {
    v3 x, y, z;
} m3;

static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline double clamped(double value, double least, double most) {
    return lesser(greater(value, least), most);
}

static inline v3 v3_of(const double *p) {
    return (v3){p[0], p[1], p[2]};
}

static inline v3 v3_add(v3 a, v3 b) {
    return (v3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline v3 v3_sub(v3 a, v3 b) {
    return (v3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline v3 v3_scale(v3 a, double s) {
    return (v3){a.x * s, a.y * s, a.z * s};
}

/// a + s b
static inline v3 v3_step(v3 a, v3 b, double s) {
    return v3_add(a, v3_scale(b, s));
}

static inline double v3_dot(v3 a, v3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline v3 v3_cross(v3 a, v3 b) {
    return (v3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double v3_square(v3 a) {
    return v3_dot(a, a);
}

static inline double v3_length(v3 a) {
    return sqrt(v3_square(a));
}

static inline double v3_distance(v3 a, v3 b) {
    return v3_length(v3_sub(a, b));
}

/// Zero for a vector without a direction.
static inline v3 v3_unit(v3 a) {
    const double length = v3_length(a);
    return v3_scale(a, length > 0 ? 1 / length : 0);
}

/// The part of `a` at right angles to a unit vector.
static inline v3 v3_across(v3 a, v3 unit) {
    return v3_step(a, unit, -v3_dot(a, unit));
}

static inline v3 v3_shortened(v3 a, double most) {
    const double square = v3_square(a);
    return square > most * most ? v3_scale(a, most / sqrt(square)) : a;
}

static inline m3 m3_diagonal(double s) {
    return (m3){{s, 0, 0}, {0, s, 0}, {0, 0, s}};
}

static inline v3 m3_apply(const m3 *m, v3 a) {
    return (v3){v3_dot(m->x, a), v3_dot(m->y, a), v3_dot(m->z, a)};
}

static inline v3 m3_apply_transposed(const m3 *m, v3 a) {
    return v3_step(v3_step(v3_scale(m->x, a.x), m->y, a.y), m->z, a.z);
}

static inline void m3_add_diagonal(m3 *m, double s) {
    m->x.x += s;
    m->y.y += s;
    m->z.z += s;
}

/// m += a b^T
static inline void m3_add_outer(m3 *m, v3 a, v3 b) {
    *m = (m3){v3_step(m->x, b, a.x), v3_step(m->y, b, a.y), v3_step(m->z, b, a.z)};
}

#endif
