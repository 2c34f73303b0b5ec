// The preconditioner: an incomplete block Cholesky factorisation of each chunk. A chain has no
// fill, so for a rod this is the exact block-tridiagonal solve, or the five-diagonal one with
// bending.
#include "system.h"

#include <string.h>

typedef float f4 __attribute__((vector_size(16)));

static inline f4 f4_load(const float *from) {
    f4 a;
    memcpy(&a, from, sizeof a);
    return a;
}

static inline void f4_store(float *to, f4 a) {
    memcpy(to, &a, sizeof a);
}

static inline f4 f4_of(bk_vec a) {
    return (f4){(float)a.x, (float)a.y, (float)a.z, 0};
}

static inline bk_vec vec_of_lanes(f4 a) {
    return (bk_vec){a[0], a[1], a[2]};
}

/// The sum of each argument's lanes, whose fourth is zero.
static inline f4 f4_sums(f4 x, f4 y, f4 z) {
    const f4 xy = (f4){x[0], y[0], x[1], y[1]} + (f4){x[2], y[2], x[3], y[3]};
    return (f4){xy[0], xy[1], z[0], z[3]} + (f4){xy[2], xy[3], z[1], z[3]} +
           (f4){z[3], z[3], z[2], z[3]};
}

/// m -= a b^T
static inline void subtract_product(bk_mat *m, const bk_mat *a, const bk_mat *b) {
    *m = (bk_mat){bk_vec_sub(m->x, bk_mat_apply(b, a->x)), bk_vec_sub(m->y, bk_mat_apply(b, a->y)),
                  bk_vec_sub(m->z, bk_mat_apply(b, a->z))};
}

/// Reads the lower triangle. Returns false unless the block is positive definite.
static bool invert(const bk_mat *m, bk_mat *inverse) {
    const bk_vec x = {m->x.x, m->y.x, m->z.x}, y = {m->y.x, m->y.y, m->z.y}, z = m->z;
    const bk_vec yz = bk_vec_cross(y, z), zx = bk_vec_cross(z, x), xy = bk_vec_cross(x, y);
    const double determinant = bk_vec_dot(x, yz);
    if (!(x.x > 0 && xy.z > 0 && determinant > 0)) return false;
    const double scale = 1 / determinant;
    *inverse = (bk_mat){bk_vec_scale(yz, scale), bk_vec_scale(zx, scale), bk_vec_scale(xy, scale)};
    return true;
}

/// Keeps the blocks within each side of a coupling. Those between its sides lie outside the
/// pattern, and what is left without them is still positive.
static void add_coupling(const bk_system *system, const bk_coupling *c, uint32_t first,
                         uint32_t end) {
    for (int a = 0; a < 4; a++) {
        if (c->v[a] < first || c->v[a] >= end) continue;
        for (int b = 0; b < 4; b++) {
            const double weight = c->weights[a] * c->weights[b];
            if (weight <= 0 || c->v[b] < first || c->v[b] > c->v[a]) continue;
            const uint32_t slot = bk_system_slot(system, c->v[a], c->v[b]);
            if (slot == BK_NONE) continue;
            bk_mat_add_outer(&system->factor[slot], bk_vec_scale(c->normal, weight * c->along),
                             c->normal);
            bk_mat_add_diagonal(&system->factor[slot], weight * c->across);
        }
    }
}

/// L_ij = (A_ij - sum over k < j of L_ik D_k L_jk^T) D_j^-1 within the pattern, and
/// D_i = (1 + shift) A_ii - sum over j < i of L_ij D_j L_ij^T. False unless D_i is positive
/// definite.
static bool factor_row(const bk_system *system, uint32_t row, double shift) {
    bk_mat *factor = system->factor;
    const uint32_t *columns = system->columns;
    const uint32_t first = system->inner[row], diagonal = system->starts[row + 1] - 1;
    for (uint32_t k = first + 1; k < diagonal; k++) {
        // The other row ends with its diagonal, which is beyond every column before k.
        uint32_t other = system->inner[columns[k]];
        for (uint32_t own = first; own < k; own++) {
            while (columns[other] < columns[own]) other++;
            if (columns[other] == columns[own])
                subtract_product(&factor[k], &factor[own], &factor[other]);
        }
    }
    const bk_mat *whole = &factor[diagonal];
    bk_mat pivot = {bk_vec_scale(whole->x, 1 + shift), bk_vec_scale(whole->y, 1 + shift),
                    bk_vec_scale(whole->z, 1 + shift)};
    for (uint32_t k = first; k < diagonal; k++) {
        const bk_mat *inverse = &system->inverses[columns[k]], block = factor[k];
        factor[k] = (bk_mat){bk_mat_apply(inverse, block.x), bk_mat_apply(inverse, block.y),
                             bk_mat_apply(inverse, block.z)};
        subtract_product(&pivot, &block, &factor[k]);
        f4_store(system->float_factor[k].rows[0], f4_of(factor[k].x));
        f4_store(system->float_factor[k].rows[1], f4_of(factor[k].y));
        f4_store(system->float_factor[k].rows[2], f4_of(factor[k].z));
    }
    return invert(&pivot, &system->inverses[row]);
}

static bool factor_chunk(const bk_system *system, uint32_t chunk, double shift) {
    const uint32_t first = system->body->chunk_starts[chunk],
                   end = system->body->chunk_starts[chunk + 1], slot = system->starts[first];
    memcpy(system->factor + slot, system->blocks + slot,
           (system->starts[end] - slot) * sizeof(bk_mat));
    const bk_couplings *list = &system->couplings[chunk];
    for (size_t k = 0; k < list->count; k++) add_coupling(system, &list->items[k], first, end);
    for (uint32_t row = first; row < end; row++)
        if (!factor_row(system, row, shift)) return false;
    return true;
}

/// Dropping fill can leave a pivot that is not positive. A heavier diagonal cures that. On the
/// irregular cloth of a garment the factors are unstable well before, which doubles the iterations,
/// so a large piece of cloth always has a shift.
static void factor_chunks(void *data, size_t begin, size_t end) {
    static const double shifts[] = {0, 0.01, 0.07, 0.25, 1, 4, 1e3};
    enum { CLOTH_SHIFT = 2 };
    const bk_system *system = data;
    for (size_t chunk = begin; chunk < end; chunk++) {
        if (bk_island_of_chunk(system, chunk)->is_settled) continue;
        if (system->body->is_rigid[system->body->chunk_starts[chunk]]) {
            bk_system_factor_rigid(system, (uint32_t)chunk);
            continue;
        }
        for (size_t k = system->body->is_large_cloth[chunk] ? CLOTH_SHIFT : 0;
             k < sizeof shifts / sizeof *shifts; k++)
            if (factor_chunk(system, (uint32_t)chunk, shifts[k])) break;
    }
}

void bk_system_factor(bk_system *system) {
    bk_islands_flatten(system);
    bk_system_for_chunks(system, factor_chunks, system);
}

double bk_system_precondition(const bk_system *system, uint32_t chunk, const bk_vec *in,
                              bk_vec *out) {
    const uint32_t first = system->body->chunk_starts[chunk],
                   end = system->body->chunk_starts[chunk + 1];
    if (system->body->is_rigid[first]) return bk_system_precondition_rigid(system, chunk, in, out);
    const uint32_t *starts = system->starts, *inner = system->inner, *columns = system->columns;
    const bk_float_block *float_factor = system->float_factor;
    float(*float_vector)[4] = system->float_vector;
    for (uint32_t row = first; row < end; row++) {
        f4 x = {0}, y = {0}, z = {0};
        for (uint32_t k = inner[row], diagonal = starts[row + 1] - 1; k < diagonal; k++) {
            const f4 known = f4_load(float_vector[columns[k]]);
            x += f4_load(float_factor[k].rows[0]) * known;
            y += f4_load(float_factor[k].rows[1]) * known;
            z += f4_load(float_factor[k].rows[2]) * known;
        }
        f4_store(float_vector[row], f4_of(in[row]) - f4_sums(x, y, z));
    }
    // A stiff rod's pivots are too unequal in their directions for floats.
    double dot = 0;
    for (uint32_t row = first; row < end; row++) {
        const bk_vec own = vec_of_lanes(f4_load(float_vector[row]));
        const bk_vec scaled = bk_mat_apply(&system->inverses[row], own);
        dot += bk_vec_dot(scaled, own);
        f4_store(float_vector[row], f4_of(scaled));
    }
    for (uint32_t row = end; row-- > first;) {
        const f4 own = f4_load(float_vector[row]);
        out[row] = vec_of_lanes(own);
        for (uint32_t k = starts[row + 1] - 1, least = inner[row]; k-- > least;) {
            const f4 share = f4_load(float_factor[k].rows[0]) * own[0] +
                             f4_load(float_factor[k].rows[1]) * own[1] +
                             f4_load(float_factor[k].rows[2]) * own[2];
            f4_store(float_vector[columns[k]], f4_load(float_vector[columns[k]]) - share);
        }
    }
    return dot;
}
