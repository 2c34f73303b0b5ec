/// Vectors of doubles, for making queries and for estimates. The oracle does not use them.
#ifndef BUCKRAM_TESTS_EXACT_VECTOR_H
#define BUCKRAM_TESTS_EXACT_VECTOR_H

#include <math.h>

typedef struct vector {
    double x, y, z;
} vector;

static inline vector vector_load(const double *axes) {
    return (vector){axes[0], axes[1], axes[2]};
}

static inline void vector_store(double *axes, vector v) {
    axes[0] = v.x;
    axes[1] = v.y;
    axes[2] = v.z;
}

static inline vector vector_scale(double factor, vector v) {
    return (vector){factor * v.x, factor * v.y, factor * v.z};
}

/// a + factor b.
static inline vector vector_step(vector a, double factor, vector b) {
    return (vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline vector vector_add(vector a, vector b) {
    return vector_step(a, 1, b);
}

static inline vector vector_subtract(vector a, vector b) {
    return vector_step(a, -1, b);
}

static inline double vector_dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector vector_cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vector_length(vector v) {
    return sqrt(vector_dot(v, v));
}

#endif
