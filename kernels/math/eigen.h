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

typedef struct {
    bk_wide cosine, sine;
} bk_jacobi_turn;

/// Makes entry (p, q) zero in the chosen lanes, and returns the turn that the rest of those rows
/// must follow. Other lanes turn by exactly nothing, so no result depends on its neighbours.
BK_INLINE bk_jacobi_turn bk_annul_entry(bk_square *m, int p, int q, bk_wide_mask chosen) {
    const bk_wide one = bk_wide_all(1), entry = bk_wide_select(chosen, m->at[p][q], bk_wide_all(0));
    const bk_wide spread = bk_wide_select(chosen, (m->at[q][q] - m->at[p][p]) * 0.5, one);
    const bk_wide sign = bk_wide_select(spread < 0.0, -one, one);
    const bk_wide root = bk_wide_sqrt(spread * spread + entry * entry), sum = root + sign * spread;
    const bk_wide per_length = 1.0 / bk_wide_sqrt(2.0 * root * sum), shift = sign * root - spread;
    m->at[p][p] -= shift;
    m->at[q][q] += shift;
    m->at[p][q] -= entry;
    const bk_jacobi_turn turn = {sum * per_length, sign * entry * per_length};
    return turn;
}

BK_INLINE void bk_turn_entries(bk_wide *p, bk_wide *q, bk_jacobi_turn turn) {
    const bk_wide first = *p, second = *q;
    *p = turn.cosine * first - turn.sine * second;
    *q = turn.sine * first + turn.cosine * second;
}

/// Turns in the planes (middle - k, middle + k), modulo an odd order. They share no axis, so a
/// processor can overlap their roots. Returns whether any turned.
BK_INLINE bool bk_jacobi_round(bk_square *m, bk_square *vectors, int order, int middle) {
    bk_jacobi_turn turns[BK_LARGEST_ORDER / 2];
    bk_wide_mask chosen[BK_LARGEST_ORDER / 2];
    int lows[BK_LARGEST_ORDER / 2], highs[BK_LARGEST_ORDER / 2];
    uint32_t any = 0;
    for (int k = 0; k < order / 2; k++) {
        const int before = (middle + order - 1 - k) % order, after = (middle + 1 + k) % order;
        lows[k] = BK_MIN(before, after);
        highs[k] = BK_MAX(before, after);
        chosen[k] = bk_wide_abs(m->at[lows[k]][highs[k]]) > BK_EIGEN_TOLERANCE;
        any |= bk_wide_bits(chosen[k]);
    }
    if (!any) return false;
    for (int k = 0; k < order / 2; k++) turns[k] = bk_annul_entry(m, lows[k], highs[k], chosen[k]);
    for (int k = 0; k < order / 2; k++) {
        const int p = lows[k], q = highs[k];
        for (int j = 0; j < order; j++) {
            if (j != p && j != q) bk_turn_entries(&BK_UPPER(m, j, p), &BK_UPPER(m, j, q), turns[k]);
            bk_turn_entries(&vectors->at[p][j], &vectors->at[q][j], turns[k]);
        }
    }
    return true;
}

/// For an odd order, which should be a constant. Reads the upper triangle of `m`, and leaves the
/// eigenvalues on its diagonal. Row k of `vectors` receives the unit eigenvector of the k-th.
BK_INLINE void bk_diagonalise(bk_square *m, int order, bk_square *vectors) {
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
        for (int middle = 0; middle < order; middle++)
            has_turned |= bk_jacobi_round(m, vectors, order, middle);
    }
    for (int p = 0; p < order; p++) m->at[p][p] *= largest;
}

#endif
