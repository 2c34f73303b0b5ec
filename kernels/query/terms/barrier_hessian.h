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

/// As a share of the largest. Any smaller one is lost in its rounding.
#define BK_LEAST_EIGENVALUE 0x1p-52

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

BK_INLINE bk_vec bk_to_helmert(double a, double b, double c, double d) {
    return bk_vec_of((a - b) * BK_HELMERT_0, (a + b - 2 * c) * BK_HELMERT_1,
                     (a + b + c - 3 * d) * BK_HELMERT_2);
}

BK_INLINE bk_vec bk_mix_of_arrow(bk_arrow arrow) {
    const int to = arrow.to, from = arrow.from;
    return bk_to_helmert((to == 0) - (from == 0), (to == 1) - (from == 1), (to == 2) - (from == 2),
                         (to == 3) - (from == 3));
}

BK_INLINE bk_padded bk_follow_arrow(BK_GLOBAL const bk_term *term, bk_arrow arrow,
                                    BK_GLOBAL const bk_vec *positions) {
    BK_GLOBAL const uint32_t *v = term->vertices.index;
    return bk_load_padded(positions + v[arrow.to]) - bk_load_padded(positions + v[arrow.from]);
}

BK_INLINE void bk_load_terms(bk_wide_term *t, BK_GLOBAL const bk_term *terms,
                             const uint32_t *chosen, BK_GLOBAL const bk_vec *positions,
                             bool is_mollified) {
    bk_padded normals[BK_WIDE_LANES], weights[BK_WIDE_LANES], barriers[BK_WIDE_LANES];
    bk_padded tangents[2][BK_WIDE_LANES], mixes[2][BK_WIDE_LANES], edges[2][BK_WIDE_LANES];
    for (uint32_t lane = 0; lane < BK_WIDE_LANES; lane++) {
        BK_GLOBAL const bk_term *term = terms + chosen[lane];
        BK_GLOBAL const double *w = term->weights;
        normals[lane] = bk_load_padded(&term->normal);
        weights[lane] = bk_pad(bk_to_helmert(w[0], w[1], w[2], w[3]));
        barriers[lane] = bk_padded_of(term->value, term->slope, term->curvature, term->edge_scale);
        for (uint32_t k = 0; k < 2; k++) {
            tangents[k][lane] = bk_follow_arrow(term, term->tangents[k], positions);
            mixes[k][lane] = bk_pad(bk_mix_of_arrow(term->tangents[k]));
            if (is_mollified)
                edges[k][lane] = bk_follow_arrow(term, bk_arrow_of(2 * k + 1, 2 * k), positions);
        }
        BK_LANE(t->distance, lane) = term->distance;
        BK_LANE(t->edge_scale, lane) = term->edge_scale;
    }
    const bk_wide zero = bk_wide_all(0);
    const bk_wvec n = bk_to_lanes(normals), barrier = bk_to_lanes(barriers);
    t->normal = n;
    t->weights = bk_to_lanes(weights);
    t->value = barrier.x;
    t->slope = barrier.y;
    t->curvature = barrier.z;
    for (int k = 0; k < 2; k++) {
        t->tangents[k] = bk_to_lanes(tangents[k]);
        t->tangent_mixes[k] = bk_to_lanes(mixes[k]);
        t->is_missing[k] =
            bk_wide_select(bk_wvec_largest(t->tangent_mixes[k]) == 0.0, bk_wide_all(1), zero);
    }
    // Two points need a tangent only to complete the axes, so any will do.
    const bk_wvec any = bk_wvec_choose(bk_wide_abs(n.x) > 0.5, bk_wvec_of(-n.y, n.x, zero),
                                       bk_wvec_of(zero, -n.z, n.y));
    t->tangents[0] = bk_wvec_choose(t->is_missing[0] > 0.0, any, t->tangents[0]);
    if (!is_mollified) return;
    t->u = bk_wvec_scale(bk_to_lanes(edges[0]), t->edge_scale);
    t->v = bk_wvec_scale(bk_to_lanes(edges[1]), t->edge_scale);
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
            const bk_wide bend =
                mixes[0][p] * mixes[0][q] * (vv * same - v[a] * v[b]) +
                mixes[1][p] * mixes[1][q] * (uu * same - u[a] * u[b]) +
                mixes[0][p] * mixes[1][q] * (2.0 * u[a] * v[b] - v[a] * u[b] - uv * same) +
                mixes[1][p] * mixes[0][q] * (2.0 * v[a] * u[b] - u[a] * v[b] - uv * same);
            bk_wide entry = 2.0 * t->value * (by_c * bend - slopes[i] * slopes[j]);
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

/// Item i is a term. `factors` has room for as many as the terms' orders add up to, and
/// BK_COUNTER_LISTED hands them out.
#define BK_ARGS_barrier_hessians(ARRAY, VALUE) \
    ARRAY(const bk_term, terms) \
    ARRAY(const bk_vec, positions) \
    ARRAY(bk_term_hessian, hessians) \
    ARRAY(bk_term_factor, factors) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, is_projected)
BK_DECLARE_ARGS(barrier_hessians)

/// Each eigenvalue that is kept gives a factor: its vector times the root of its size.
BK_INLINE void bk_write_factors(const bk_barrier_hessians_args *a, const uint32_t *chosen,
                                uint32_t count, const bk_term_basis *basis, const bk_square *m,
                                const bk_square *vectors, int order) {
    bk_wide largest = bk_wide_all(0);
    for (int k = 0; k < order; k++) largest = bk_wide_max(bk_wide_abs(m->at[k][k]), largest);
    uint32_t kept[BK_LARGEST_ORDER], total = 0;
    for (int k = 0; k < order; k++) {
        const bk_wide size = a->is_projected ? m->at[k][k] : bk_wide_abs(m->at[k][k]);
        kept[k] = bk_wide_bits(size > largest * BK_LEAST_EIGENVALUE) & ((1u << count) - 1);
        total += bk_count_word_bits(kept[k]);
    }
    uint32_t next[BK_WIDE_LANES], first = bk_atomic_add(a->counters + BK_COUNTER_LISTED, total);
    for (uint32_t lane = 0; lane < count; lane++) {
        BK_GLOBAL const bk_term *term = a->terms + chosen[lane];
        bk_term_hessian hessian = {term->vertices, term->count, first, 0, 0};
        for (int k = 0; k < order; k++) {
            const uint32_t is_kept = kept[k] >> lane & 1;
            hessian.negatives |= (is_kept & (BK_LANE(m->at[k][k], lane) < 0)) << hessian.rank;
            hessian.rank += is_kept;
        }
        a->hessians[chosen[lane]] = hessian;
        next[lane] = first;
        first += hessian.rank;
    }
    for (int k = 0; k < order; k++) {
        if (!kept[k]) continue;
        bk_wide factor[12];
        bk_expand_direction(basis, vectors->at[k], order, bk_wide_sqrt(bk_wide_abs(m->at[k][k])),
                            factor);
        for (uint32_t left = kept[k]; left; left &= left - 1) {
            const uint32_t lane = bk_lowest_bit(left);
            BK_GLOBAL double *at = a->factors[next[lane]++].at;
            for (int e = 0; e < 12; e++) at[e] = BK_LANE(factor[e], lane);
        }
    }
}

/// The first `count` of the chosen terms are all mollified, or none is.
BK_FUNCTION void bk_solve_hessians(const bk_barrier_hessians_args *a, uint32_t *chosen,
                                   uint32_t count, bool is_mollified) {
    for (uint32_t lane = count; lane < BK_WIDE_LANES; lane++) chosen[lane] = chosen[0];
    bk_wide_term t;
    bk_load_terms(&t, a->terms, chosen, a->positions, is_mollified);
    bk_term_basis basis;
    bk_square m, vectors;
    const bk_wide w = bk_plain_hessian(&t, &basis, &m);
    if (is_mollified) bk_mollify_hessian(&t, &basis, w, &m);
    const int order = is_mollified ? BK_LARGEST_ORDER : BK_PLAIN_ORDER;
    if (is_mollified) bk_diagonalise(&m, BK_LARGEST_ORDER, &vectors);
    else bk_diagonalise(&m, BK_PLAIN_ORDER, &vectors);
    bk_write_factors(a, chosen, count, &basis, &m, &vectors, order);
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
