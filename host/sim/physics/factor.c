// The preconditioner: an incomplete block Cholesky factorisation of each chunk. A chain has no
// fill, so for a rod this is the exact block-tridiagonal solve, or the five-diagonal one with
// bending.
#include "system.h"

#include <string.h>

/// m -= a b^T
static inline void subtract_product(m3 *m, const m3 *a, const m3 *b) {
    *m = (m3){v3_sub(m->x, m3_apply(b, a->x)), v3_sub(m->y, m3_apply(b, a->y)),
              v3_sub(m->z, m3_apply(b, a->z))};
}

/// Reads the lower triangle. Returns false unless the block is positive definite.
static bool invert(const m3 *m, m3 *inverse) {
    const v3 x = {m->x.x, m->y.x, m->z.x}, y = {m->y.x, m->y.y, m->z.y}, z = m->z;
    const v3 yz = v3_cross(y, z), zx = v3_cross(z, x), xy = v3_cross(x, y);
    const double determinant = v3_dot(x, yz);
    if (!(x.x > 0 && xy.z > 0 && determinant > 0)) return false;
    const double scale = 1 / determinant;
    *inverse = (m3){v3_scale(yz, scale), v3_scale(zx, scale), v3_scale(xy, scale)};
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
            if (slot == BK_NO_INDEX) continue;
            m3_add_outer(&system->factor[slot], v3_scale(c->normal, weight * c->along), c->normal);
            m3_add_diagonal(&system->factor[slot], weight * c->across);
        }
    }
}

static bool factor_row(const bk_system *system, uint32_t row, double shift) {
    m3 *factor = system->factor;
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
    const m3 *whole = &factor[diagonal];
    m3 pivot = {v3_scale(whole->x, 1 + shift), v3_scale(whole->y, 1 + shift),
                v3_scale(whole->z, 1 + shift)};
    for (uint32_t k = first; k < diagonal; k++) {
        const m3 *inverse = &factor[system->starts[columns[k] + 1] - 1], block = factor[k];
        factor[k] = (m3){m3_apply(inverse, block.x), m3_apply(inverse, block.y),
                         m3_apply(inverse, block.z)};
        subtract_product(&pivot, &block, &factor[k]);
    }
    return invert(&pivot, &factor[diagonal]);
}

static bool factor_chunk(const bk_system *system, uint32_t chunk, double shift) {
    const uint32_t first = system->body->chunk_starts[chunk],
                   end = system->body->chunk_starts[chunk + 1], slot = system->starts[first];
    memcpy(system->factor + slot, system->blocks + slot, (system->starts[end] - slot) * sizeof(m3));
    const bk_couplings *list = &system->couplings[chunk];
    for (size_t k = 0; k < list->count; k++) add_coupling(system, &list->items[k], first, end);
    for (uint32_t row = first; row < end; row++)
        if (!factor_row(system, row, shift)) return false;
    return true;
}

/// Dropping fill can leave a pivot that is not positive. A heavier diagonal cures that.
static void factor_chunks(void *data, size_t begin, size_t end) {
    static const double shifts[] = {0, 0.01, 0.05, 0.25, 1, 4, 1e3};
    for (size_t chunk = begin; chunk < end; chunk++)
        for (size_t k = 0; k < sizeof shifts / sizeof *shifts; k++)
            if (factor_chunk(data, (uint32_t)chunk, shifts[k])) break;
}

void bk_system_factor(bk_system *system) {
    bk_context_parallel_for(system->context, system->body->chunk_count, 1, factor_chunks, system);
}

double bk_system_precondition(const bk_system *system, uint32_t chunk, const v3 *in, v3 *out) {
    const uint32_t first = system->body->chunk_starts[chunk],
                   end = system->body->chunk_starts[chunk + 1];
    const uint32_t *columns = system->columns;
    const m3 *factor = system->factor;
    for (uint32_t row = first; row < end; row++) {
        v3 sum = in[row];
        for (uint32_t k = system->inner[row]; k < system->starts[row + 1] - 1; k++)
            sum = v3_sub(sum, m3_apply(&factor[k], out[columns[k]]));
        out[row] = sum;
    }
    double dot = 0;
    for (uint32_t row = first; row < end; row++) {
        const v3 scaled = m3_apply(&factor[system->starts[row + 1] - 1], out[row]);
        dot += v3_dot(scaled, out[row]);
        out[row] = scaled;
    }
    for (uint32_t row = end; row-- > first;) {
        const v3 own = out[row];
        for (uint32_t k = system->starts[row + 1] - 1; k-- > system->inner[row];)
            out[columns[k]] = v3_sub(out[columns[k]], m3_apply_transposed(&factor[k], own));
    }
    return dot;
}
