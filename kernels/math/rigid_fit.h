// Fitting a rotation to moved points. With r a point's offset from the centre of mass at rest, y
// its offset now and m its share of the mass, the moments are three columns each:
//
//     spread[k] = sum m r r_k        moments[k] = sum m y r_k
#ifndef BK_KERNELS_MATH_RIGID_FIT_H
#define BK_KERNELS_MATH_RIGID_FIT_H

#include "march.h"
#include "rotation.h"

BK_INLINE bk_vec bk_basis_vector(int k) {
    return bk_vec_of(k == 0 ? 1 : 0, k == 1 ? 1 : 0, k == 2 ? 1 : 0);
}

/// Solves (m + shift I) x = b for the columns m, by Cramer's rule; zero if it is singular.
BK_INLINE bk_vec bk_solve_shifted(const bk_vec *m, double shift, bk_vec b) {
    const bk_vec r0 = bk_vec_of(m[0].x + shift, m[0].y, m[0].z);
    const bk_vec r1 = bk_vec_of(m[1].x, m[1].y + shift, m[1].z);
    const bk_vec r2 = bk_vec_of(m[2].x, m[2].y, m[2].z + shift);
    const double determinant = bk_vec_dot(r0, bk_vec_cross(r1, r2));
    const bk_vec x =
        bk_vec_of(bk_vec_dot(bk_vec_cross(r1, r2), b), bk_vec_dot(bk_vec_cross(r2, r0), b),
                  bk_vec_dot(bk_vec_cross(r0, r1), b));
    return bk_vec_scale(x, fabs(determinant) > BK_LEAST_SQUARE ? 1 / determinant : 0);
}

/// The spin that has this angular momentum. The inertia is trace I - spread.
BK_INLINE bk_vec bk_spin_of(const bk_vec *spread, bk_vec momentum) {
    return bk_solve_shifted(spread, -(spread[0].x + spread[1].y + spread[2].z),
                            bk_vec_scale(momentum, -1));
}

/// sum m (frame r) x y
BK_INLINE bk_vec bk_moment_about(bk_rotation frame, const bk_vec *moments) {
    bk_vec sum = bk_vec_of(0, 0, 0);
    for (int k = 0; k < 3; k++)
        sum = bk_vec_add(sum, bk_vec_cross(bk_rotate(frame, bk_basis_vector(k)), moments[k]));
    return sum;
}

/// Turns further about `spin`, by 2 atan(|spin| / 2), which stays below half a turn.
BK_INLINE bk_rotation bk_turned_by(bk_rotation rotation, bk_vec spin) {
    const bk_rotation turn = bk_rotation_of(spin, 2), both = bk_composed(turn, rotation);
    return bk_rotation_of(both.axial, both.real);
}

/// The R with the least sum m |R r - y|^2. It is the leading eigenvector of a 4 by 4 matrix (Horn,
/// 1987), which is shifted until no eigenvalue is negative, and squared until that one is left.
BK_FUNCTION bk_rotation bk_nearest_rotation(const bk_vec *moments) {
    const bk_vec x = moments[0], y = moments[1], z = moments[2];
    const double shift = bk_sum_of_sizes(x) + bk_sum_of_sizes(y) + bk_sum_of_sizes(z) + 0x1p-100;
    double m[4][4] = {{shift + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                      {y.z - z.y, shift + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                      {z.x - x.z, x.y + y.x, shift - x.x + y.y - z.z, y.z + z.y},
                      {x.y - y.x, z.x + x.z, y.z + z.y, shift - x.x - y.y + z.z}};
    double trace = 4 * shift;
    for (int squaring = 0; squaring < 64; squaring++) {
        double unit[4][4];
        for (int k = 0; k < 16; k++) unit[k / 4][k % 4] = m[k / 4][k % 4] / trace;
        for (int k = 0; k < 16; k++) {
            const double *row = unit[k / 4], *column = unit[k % 4];
            m[k / 4][k % 4] = (row[0] * column[0] + row[1] * column[1]) +
                              (row[2] * column[2] + row[3] * column[3]);
        }
        trace = (m[0][0] + m[1][1]) + (m[2][2] + m[3][3]);
        if (trace > 1 - 0x1p-30) break;
    }
    int best = 0;
    for (int k = 1; k < 4; k++) best = m[k][k] > m[best][best] ? k : best;
    return bk_rotation_of(bk_vec_of(m[best][1], m[best][2], m[best][3]), m[best][0]);
}

/// The R for which the pulls R r - y have no torque at the `start` of the move, so that the move
/// keeps its angular momentum (SHAKE; Ryckaert et al., 1977). The `nearest` rotation would brake a
/// spin. It is Newton's first guess, and the answer where a turn is too fast to have another.
BK_FUNCTION bk_rotation bk_balanced_rotation(bk_rotation nearest, bk_rotation start,
                                             const bk_vec *moments, const bk_vec *spread) {
    const bk_rotation back = bk_reversed(start), none = {{0, 0, 0}, 1};
    bk_rotation turn = bk_composed(back, nearest);
    for (int iteration = 0; iteration < 16; iteration++) {
        bk_vec turned[3], pulls[3];
        for (int k = 0; k < 3; k++) {
            turned[k] = bk_rotate(turn, spread[k]);
            pulls[k] = bk_vec_sub(bk_rotate(back, moments[k]), turned[k]);
        }
        const bk_vec spin = bk_spin_of(turned, bk_moment_about(none, pulls));
        if (!(bk_vec_largest(spin) < 0.5)) break;
        turn = bk_turned_by(turn, spin);
        if (bk_vec_largest(spin) < 0x1p-24) return bk_composed(start, turn);
    }
    return nearest;
}

#endif
