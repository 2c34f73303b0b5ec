/// 3 by 3 matrices, the blocks of the linear system.
#ifndef BK_SIM_PHYSICS_MATRIX_H
#define BK_SIM_PHYSICS_MATRIX_H

#include "host/base/vector.h"

/// By rows.
typedef struct {
    bk_vec x, y, z;
} bk_mat;

static inline bk_mat bk_mat_diagonal(double s) {
    return (bk_mat){{s, 0, 0}, {0, s, 0}, {0, 0, s}};
}

static inline bk_vec bk_mat_apply(const bk_mat *m, bk_vec a) {
    return (bk_vec){bk_vec_dot(m->x, a), bk_vec_dot(m->y, a), bk_vec_dot(m->z, a)};
}

static inline bk_vec bk_mat_apply_transposed(const bk_mat *m, bk_vec a) {
    return bk_vec_step(bk_vec_step(bk_vec_scale(m->x, a.x), m->y, a.y), m->z, a.z);
}

static inline void bk_mat_add_diagonal(bk_mat *m, double s) {
    m->x.x += s;
    m->y.y += s;
    m->z.z += s;
}

/// m += a b^T
static inline void bk_mat_add_outer(bk_mat *m, bk_vec a, bk_vec b) {
    *m = (bk_mat){bk_vec_step(m->x, b, a.x), bk_vec_step(m->y, b, a.y), bk_vec_step(m->z, b, a.z)};
}

#endif
