// Eigenvalues and eigenvectors of small symmetric matrices, one in each lane, by Jacobi's method.
#ifndef BK_KERNELS_MATH_EIGEN_H
#define BK_KERNELS_MATH_EIGEN_H

#include "vector.h"

enum { BK_LARGEST_ORDER = 9 };

/// Convergence is quadratic, and takes about half as many.
enum { BK_MOST_JACOBI_SWEEPS = 16 };

/// An entry off the diagonal counts as zero below this share of the largest entry.
#define BK_EIGEN_TOLERANCE 0x1p-48

typedef struct {
    bk_wide at[BK_LARGEST_ORDER][BK_LARGEST_ORDER];
} bk_square;

/// The entry in the upper triangle that stands for (i, j).
#define BK_UPPER(matrix, i, j) (matrix)->at[BK_MIN(i, j)][BK_MAX(i, j)]

BK_INLINE void bk_rotate_entries(bk_wide *p, bk_wide *q, bk_wide cosine, bk_wide sine) {
    const bk_wide first = *p, second = *q;
    *p = cosine * first - sine * second;
    *q = sine * first + cosine * second;
}

/// Makes entry (p, q) zero in the chosen lanes. The others turn by exactly nothing, so no lane's
/// result depends on its neighbours.
BK_INLINE void bk_jacobi_rotation(bk_square *m, bk_square *vectors, int order, int p, int q,
                                  bk_wide_mask chosen) {
    const bk_wide zero = bk_wide_all(0), entry = bk_wide_select(chosen, m->at[p][q], zero);
    const bk_wide half = bk_wide_select(chosen, (m->at[q][q] - m->at[p][p]) * 0.5, bk_wide_all(1));
    const bk_wide root = bk_wide_sqrt(half * half + entry * entry);
    const bk_wide tangent = entry / (half + bk_wide_select(half < 0.0, -root, root));
    const bk_wide cosine = bk_wide_sqrt((bk_wide_abs(half) + root) / (root + root));
    const bk_wide sine = tangent * cosine;
    m->at[p][p] -= tangent * entry;
    m->at[q][q] += tangent * entry;
    m->at[p][q] -= entry;
    for (int k = 0; k < order; k++) {
        if (k != p && k != q)
            bk_rotate_entries(&BK_UPPER(m, k, p), &BK_UPPER(m, k, q), cosine, sine);
        bk_rotate_entries(&vectors->at[p][k], &vectors->at[q][k], cosine, sine);
    }
}

/// Reads the upper triangle of `m`, and leaves the eigenvalues on its diagonal. Row k of `vectors`
/// receives the unit eigenvector of the k-th.
BK_FUNCTION void bk_diagonalise(bk_square *m, int order, bk_square *vectors) {
    bk_wide largest = bk_wide_all(0x1p-1000);
    for (int p = 0; p < order; p++)
        for (int q = p; q < order; q++) largest = bk_wide_max(bk_wide_abs(m->at[p][q]), largest);
    // Entries of at most 1 can be squared.
    const bk_wide scale = 1.0 / largest;
    for (int p = 0; p < order; p++) {
        for (int q = p; q < order; q++) m->at[p][q] *= scale;
        for (int q = 0; q < order; q++) vectors->at[p][q] = bk_wide_all(p == q);
    }
    bool has_turned = true;
    for (int sweep = 0; sweep < BK_MOST_JACOBI_SWEEPS && has_turned; sweep++) {
        has_turned = false;
        // Planes with the same p + q, modulo the order, share no axis, so a processor can overlap
        // their divisions and roots.
        for (int sum = 0; sum < order; sum++)
            for (int p = 0; p < order; p++) {
                const int q = sum - p + (sum < p ? order : 0);
                if (q <= p) continue;
                const bk_wide_mask chosen = bk_wide_abs(m->at[p][q]) > BK_EIGEN_TOLERANCE;
                if (!bk_wide_bits(chosen)) continue;
                bk_jacobi_rotation(m, vectors, order, p, q, chosen);
                has_turned = true;
            }
    }
    for (int p = 0; p < order; p++) m->at[p][p] *= largest;
}

#endif
