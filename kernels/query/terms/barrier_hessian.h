// The Hessian of each of the barrier's terms, in lanes.
//
// A term does not change under translation, so its 12 by 12 Hessian has rank 9 at most. It is
// written in the orthonormal basis q_p (x) f_a. The q_p mix the four vertices and sum to zero, with
// q_0 along the weights. The axes f_a are the normal and two tangents. Without a mollifier only
// five of these nine directions count, so the eigenvalues are clamped in a 5 by 5 matrix.
#ifndef BK_KERNELS_QUERY_TERMS_BARRIER_HESSIAN_H
#define BK_KERNELS_QUERY_TERMS_BARRIER_HESSIAN_H

#include "../../math/eigen.h"
#include "assembly.h"

enum { BK_PLAIN_ORDER = 5 };

/// The p and the a of each direction, in hexadecimal digits from the right.
BK_INLINE int bk_mix_of(int direction) {
    return (int)((uint64_t)0x221102010 >> 4 * direction & 3);
}
BK_INLINE int bk_axis_of(int direction) {
    return (int)((uint64_t)0x212120100 >> 4 * direction & 3);
}

/// A term in each lane. Vectors over the four vertices have their three coordinates in Helmert's
/// basis, in which a term of fewer vertices leaves the last ones zero.
typedef struct {
    bk_wvec normal, weights;
    bk_wvec tangents[2], tangent_mixes[2]; ///< A tangent that is missing has a zero mix.
    bk_wide is_missing[2];
    bk_wide distance, value, slope, curvature;
    bk_wvec u, v;
    bk_wide edge_scale;
} bk_wide_term;

#define BK_HELMERT_0 0.7071067811865476
#define BK_HELMERT_1 0.4082482904638631
#define BK_HELMERT_2 0.2886751345948129

BK_INLINE bk_vec bk_to_helmert(const double *w) {
    return bk_vec_of((w[0] - w[1]) * BK_HELMERT_0, (w[0] + w[1] - 2 * w[2]) * BK_HELMERT_1,
                     (w[0] + w[1] + w[2] - 3 * w[3]) * BK_HELMERT_2);
}

BK_INLINE bk_vec bk_mix_of_arrow(bk_arrow arrow) {
    double w[4];
    for (int c = 0; c < 4; c++) w[c] = (c == arrow.to) - (c == arrow.from);
    return bk_to_helmert(w);
}

BK_INLINE void bk_load_term(bk_wide_term *t, uint32_t lane, BK_GLOBAL const bk_term *term,
                            BK_GLOBAL const bk_vec *positions, bool is_mollified) {
    const bk_features f = term->features;
    bk_vec x[4];
    bk_load_corners(positions, term->vertices, x);
    bk_set_lane(&t->normal, lane, f.normal);
    bk_set_lane(&t->weights, lane, bk_to_helmert(f.weights));
    for (uint32_t k = 0; k < 2; k++) {
        const bk_arrow arrow = k < f.tangent_count ? f.tangents[k] : bk_arrow_of(0, 0);
        bk_set_lane(t->tangents + k, lane, bk_vector_of(x, arrow));
        bk_set_lane(t->tangent_mixes + k, lane, bk_mix_of_arrow(arrow));
        BK_LANE(t->is_missing[k], lane) = k >= f.tangent_count;
    }
    // Two points need a tangent only to complete the axes, so any will do.
    if (f.tangent_count == 0)
        bk_set_lane(t->tangents, lane,
                    fabs(f.normal.x) > 0.5 ? bk_vec_of(-f.normal.y, f.normal.x, 0)
                                           : bk_vec_of(0, -f.normal.z, f.normal.y));
    BK_LANE(t->distance, lane) = f.distance;
    BK_LANE(t->value, lane) = term->barrier.value;
    BK_LANE(t->slope, lane) = term->barrier.slope;
    BK_LANE(t->curvature, lane) = term->barrier.curvature;
    if (!is_mollified) return;
    const bk_edge_angle angle = bk_angle_of(x, term->edge_scale);
    bk_set_lane(&t->u, lane, angle.u);
    bk_set_lane(&t->v, lane, angle.v);
    BK_LANE(t->edge_scale, lane) = term->edge_scale;
}

typedef struct {
    bk_wvec mixes[3], axes[3];
} bk_term_basis;

BK_INLINE void bk_coordinates_in(const bk_wvec *basis, bk_wvec vector, bk_wide *coordinates) {
    for (int k = 0; k < 3; k++) coordinates[k] = bk_wvec_dot(basis[k], vector);
}

/// Completes a unit vector to an orthonormal basis, by the reflection that takes x there.
BK_INLINE void bk_complete_basis(bk_wvec first, bk_wvec *basis) {
    const bk_wide one = bk_wide_all(1), zero = bk_wide_all(0);
    const bk_wvec mirror =
        bk_wvec_of(first.x + bk_wide_select(first.x < 0.0, -one, one), first.y, first.z);
    const bk_wide factor = -1.0 / bk_wide_abs(mirror.x);
    basis[0] = first;
    basis[1] = bk_wvec_step(bk_wvec_of(zero, one, zero), mirror, first.y * factor);
    basis[2] = bk_wvec_step(bk_wvec_of(zero, zero, one), mirror, first.z * factor);
}

/// Chooses the basis, and writes the upper triangle of the Hessian of b(d) into the first five
/// directions of `m`. Returns the length of the weights.
///
/// With weights w, and unit tangents e_k that are the mixes c_k of the positions,
///     d Hess(d) = - sum over the tangents of  (d c_k (x) n + w (x) e_k)^2  +  w^2 (x) (I - n^2),
/// where a square is a vector's outer product with itself.
BK_INLINE bk_wide bk_plain_hessian(const bk_wide_term *t, bk_term_basis *basis, bk_square *m) {
    const bk_wide ww = bk_wvec_dot(t->weights, t->weights), w = bk_wide_sqrt(ww);
    bk_complete_basis(bk_wvec_scale(t->weights, 1.0 / w), basis->mixes);
    const bk_wide per_length = 1.0 / bk_wide_sqrt(bk_wvec_dot(t->tangents[0], t->tangents[0]));
    basis->axes[0] = t->normal;
    basis->axes[1] = bk_wvec_scale(t->tangents[0], per_length);
    basis->axes[2] = bk_wvec_cross(basis->axes[0], basis->axes[1]);
    const bk_wide lean = bk_wvec_dot(t->tangents[1], basis->axes[1]) * per_length;
    const bk_wide width = bk_wvec_dot(t->tangents[1], basis->axes[2]) + t->is_missing[1];
    const bk_wvec second = bk_wvec_step(t->tangent_mixes[1], t->tangent_mixes[0], -lean);
    bk_wide tilts[2][3];
    bk_coordinates_in(basis->mixes, bk_wvec_scale(t->tangent_mixes[0], t->distance * per_length),
                      tilts[0]);
    bk_coordinates_in(basis->mixes,
                      bk_wvec_scale(second, t->distance * (1.0 - t->is_missing[1]) / width),
                      tilts[1]);

    const bk_wide push = -t->slope / t->distance;
    for (int i = 0; i < BK_PLAIN_ORDER; i++)
        for (int j = i; j < BK_PLAIN_ORDER; j++) {
            const int p = bk_mix_of(i), q = bk_mix_of(j), a = bk_axis_of(i), b = bk_axis_of(j);
            bk_wide entry = bk_wide_all(0);
            if (!a && !b) entry = tilts[0][p] * tilts[0][q] + tilts[1][p] * tilts[1][q];
            else if (!a) entry = w * tilts[b - 1][p];
            else if (!b) entry = w * tilts[a - 1][q];
            else if (a == b) entry = -ww * t->is_missing[a - 1];
            m->at[i][j] = push * entry;
        }
    m->at[0][0] += t->curvature * ww;
    return w;
}

/// Turns the Hessian of b into that of m b, over all nine directions.
BK_INLINE void bk_mollify_hessian(const bk_wide_term *t, const bk_term_basis *basis, bk_wide w,
                                  bk_square *m) {
    const bk_wvec cross = bk_wvec_cross(t->u, t->v);
    const bk_wide c = bk_wvec_dot(cross, cross), mollifier = c * (2.0 - c), by_c = 2.0 - 2.0 * c;
    const bk_wide uu = bk_wvec_dot(t->u, t->u), vv = bk_wvec_dot(t->v, t->v);
    const bk_wide uv = bk_wvec_dot(t->u, t->v);
    bk_wide mixes[2][3], u[3], v[3], by_u[3], by_v[3], slopes[BK_LARGEST_ORDER];
    for (uint32_t k = 0; k < 2; k++) {
        const bk_vec mix = bk_mix_of_arrow(bk_arrow_of(2 * k + 1, 2 * k));
        const bk_wide scale = t->edge_scale;
        bk_coordinates_in(basis->mixes, bk_wvec_of(scale * mix.x, scale * mix.y, scale * mix.z),
                          mixes[k]);
    }
    bk_coordinates_in(basis->axes, t->u, u);
    bk_coordinates_in(basis->axes, t->v, v);
    bk_coordinates_in(basis->axes, bk_wvec_cross(t->v, cross), by_u);
    bk_coordinates_in(basis->axes, bk_wvec_cross(cross, t->u), by_v);
    for (int i = 0; i < BK_LARGEST_ORDER; i++) {
        const int p = bk_mix_of(i), a = bk_axis_of(i);
        slopes[i] = 2.0 * (mixes[0][p] * by_u[a] + mixes[1][p] * by_v[a]);
    }
    for (int i = 0; i < BK_LARGEST_ORDER; i++)
        for (int j = i; j < BK_LARGEST_ORDER; j++) {
            const int p = bk_mix_of(i), q = bk_mix_of(j), a = bk_axis_of(i), b = bk_axis_of(j);
            const double same = a == b;
            // Half the Hessian of c = |u|^2 |v|^2 - (u . v)^2.
            const bk_wide half =
                mixes[0][p] * mixes[0][q] * (vv * same - v[a] * v[b]) +
                mixes[1][p] * mixes[1][q] * (uu * same - u[a] * u[b]) +
                mixes[0][p] * mixes[1][q] * (2.0 * u[a] * v[b] - v[a] * u[b] - uv * same) +
                mixes[1][p] * mixes[0][q] * (2.0 * v[a] * u[b] - u[a] * v[b] - uv * same);
            bk_wide entry = 2.0 * t->value * (by_c * half - slopes[i] * slopes[j]);
            if (j < BK_PLAIN_ORDER) entry += mollifier * m->at[i][j];
            // The gradient of b lies along direction 0.
            if (i == 0) entry += (j == 0 ? 2.0 : 1.0) * by_c * slopes[j] * t->slope * w;
            m->at[i][j] = entry;
        }
}

/// The 12 coordinates of `length` times a vector in the basis.
BK_INLINE void bk_expand_direction(const bk_term_basis *basis, const bk_wide *vector, int order,
                                   bk_wide length, bk_wide *coordinates) {
    const bk_wide zero = bk_wide_all(0);
    bk_wvec parts[3], at[4];
    for (int p = 0; p < 3; p++) parts[p] = bk_wvec_of(zero, zero, zero);
    for (int i = 0; i < order; i++)
        parts[bk_mix_of(i)] =
            bk_wvec_step(parts[bk_mix_of(i)], basis->axes[bk_axis_of(i)], vector[i] * length);
    bk_wvec first = bk_wvec_of(zero, zero, zero), second = first, third = first;
    for (int p = 0; p < 3; p++) {
        first = bk_wvec_step(first, parts[p], basis->mixes[p].x * BK_HELMERT_0);
        second = bk_wvec_step(second, parts[p], basis->mixes[p].y * BK_HELMERT_1);
        third = bk_wvec_step(third, parts[p], basis->mixes[p].z * BK_HELMERT_2);
    }
    at[0] = bk_wvec_add(bk_wvec_add(third, second), first);
    at[1] = bk_wvec_sub(bk_wvec_add(third, second), first);
    at[2] = bk_wvec_step(third, second, bk_wide_all(-2));
    at[3] = bk_wvec_scale(third, bk_wide_all(-3));
    for (int c = 0; c < 4; c++) {
        coordinates[3 * c] = at[c].x;
        coordinates[3 * c + 1] = at[c].y;
        coordinates[3 * c + 2] = at[c].z;
    }
}

/// Item i is a term.
#define BK_ARGS_barrier_hessians(ARRAY, VALUE) \
    ARRAY(const bk_term, terms) \
    ARRAY(const bk_vec, positions) \
    ARRAY(bk_term_hessian, hessians) \
    VALUE(uint32_t, is_projected)
BK_DECLARE_ARGS(barrier_hessians)

/// The chosen terms are all mollified, or none is.
BK_FUNCTION void bk_solve_hessians(const bk_barrier_hessians_args *a, const uint32_t *chosen,
                                   uint32_t count, bool is_mollified) {
    bk_wide_term t;
    for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++)
        bk_load_term(&t, lane, a->terms + chosen[lane < count ? lane : 0], a->positions,
                     is_mollified);
    bk_term_basis basis;
    bk_square m, vectors;
    const bk_wide w = bk_plain_hessian(&t, &basis, &m);
    if (is_mollified) bk_mollify_hessian(&t, &basis, w, &m);
    const int order = is_mollified ? BK_LARGEST_ORDER : BK_PLAIN_ORDER;
    bk_diagonalise(&m, order, &vectors);

    // The Hessian is the sum of the factors' squares, each with its eigenvalue's sign.
    bk_wide factors[BK_LARGEST_ORDER][12], signs[BK_LARGEST_ORDER];
    int rank = 0;
    for (int k = 0; k < order; k++) {
        const bk_wide value =
            a->is_projected ? bk_wide_max(m.at[k][k], bk_wide_all(0)) : m.at[k][k];
        if (!bk_wide_bits(value != 0.0)) continue;
        signs[rank] = bk_wide_select(value < 0.0, bk_wide_all(-1), bk_wide_all(1));
        bk_expand_direction(&basis, vectors.at[k], order, bk_wide_sqrt(bk_wide_abs(value)),
                            factors[rank++]);
    }
    for (uint32_t j = 0; j < a->terms[chosen[0]].count; j++)
        for (uint32_t i = 0; i <= j; i++) {
            bk_wide sums[9];
            for (int e = 0; e < 9; e++) sums[e] = bk_wide_all(0);
            for (int k = 0; k < rank; k++)
                for (int e = 0; e < 9; e++)
                    sums[e] += signs[k] * factors[k][3 * i + e / 3] * factors[k][3 * j + e % 3];
            for (uint32_t lane = 0; lane < count; lane++)
                for (int e = 0; e < 9; e++)
                    a->hessians[chosen[lane]].blocks[bk_block_of(i, j)].at[e] =
                        BK_LANE(sums[e], lane);
        }
}

/// Terms wait until the lanes can be filled with one kind: of two, three or four vertices, or
/// mollified.
BK_INLINE void bk_barrier_hessians(const bk_barrier_hessians_args *a, uint32_t begin,
                                   uint32_t end) {
    uint32_t waiting[4][BK_WIDE_LANES], counts[4] = {0, 0, 0, 0};
    for (uint32_t i = begin; i < end; i++) {
        const uint32_t own = a->terms[i].edge_scale > 0 ? 3 : a->terms[i].count - 2;
        waiting[own][counts[own]++] = i;
        // After the last term all kinds are due.
        for (uint32_t due = i + 1 == end ? 15 : (counts[own] == BK_WIDE_LANES) << own; due;
             due &= due - 1) {
            const uint32_t kind = bk_lowest_bit(due);
            if (counts[kind]) bk_solve_hessians(a, waiting[kind], counts[kind], kind == 3);
            counts[kind] = 0;
        }
    }
}

#endif
