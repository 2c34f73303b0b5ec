// The product of the stored blocks and a vector, which is the largest part of a solve. It is
// written on four lanes, whose last is ignored, so every instruction set gives the same bytes.
#include "system.h"

#include <string.h>

typedef double d4 __attribute__((vector_size(32)));

/// This reads one number past a bk_vec, so the arrays end with a spare one, and no thread may
/// write to them meanwhile.
#define LOAD(lanes, from) memcpy(&(lanes), (const void *)(from), sizeof(d4))

__attribute__((always_inline)) static inline void multiply(const bk_system *system, size_t chunk,
                                                           const bk_vec *in, bk_vec *out) {
    const uint32_t first = system->body->chunk_starts[chunk],
                   end = system->body->chunk_starts[chunk + 1];
    const uint32_t *starts = system->starts, *inner = system->inner, *columns = system->columns;
    const bk_mat *blocks = system->blocks;
    double(*sums)[4] = system->padded_product;
    for (uint32_t row = first; row < end; row++) {
        const bk_vec own = in[row];
        const uint32_t least = inner[row], diagonal = starts[row + 1] - 1;
        d4 x = {0}, y = {0}, z = {0};
        for (uint32_t k = starts[row]; k <= diagonal; k++) {
            const double *block = (const double *)&blocks[k];
            d4 a, b, c, known, sum;
            LOAD(a, block);
            LOAD(b, block + 3);
            LOAD(c, block + 6);
            LOAD(known, in + columns[k]);
            x += a * known;
            y += b * known;
            z += c * known;
            // Only a block below the diagonal stands for its mirror image too. The others add to
            // their own row, which is then overwritten.
            double *mirror = sums[k < least ? row : columns[k]];
            LOAD(sum, mirror);
            sum += a * own.x + b * own.y + c * own.z;
            memcpy(mirror, &sum, sizeof sum);
        }
        const d4 sum =
            (d4){x[0], y[0], z[0], 0} + (d4){x[1], y[1], z[1], 0} + (d4){x[2], y[2], z[2], 0};
        memcpy(sums[row], &sum, sizeof sum);
    }
    for (uint32_t row = first; row < end; row++) out[row] = bk_vec_at(sums[row]);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void multiply_avx2(const bk_system *system, size_t chunk,
                                                          const bk_vec *in, bk_vec *out) {
    multiply(system, chunk, in, out);
}
#endif

void bk_system_multiply_blocks(const bk_system *system, size_t chunk, const bk_vec *in,
                               bk_vec *out) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        multiply_avx2(system, chunk, in, out);
        return;
    }
#endif
    multiply(system, chunk, in, out);
}
