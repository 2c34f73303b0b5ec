/// The linear system A dx = b of an implicit step, in 3 by 3 blocks over the free vertices, and its
/// solver. A is symmetric, and is the sum of the stored blocks and the couplings.
#ifndef BK_SIM_PHYSICS_SYSTEM_H
#define BK_SIM_PHYSICS_SYSTEM_H

#include "elements.h"
#include "matrix.h"

/// Where the block between an element's corners `row` and `column` is stored.
typedef struct {
    uint32_t slot;
    uint16_t row, column;
} bk_block_entry;

/// Where the elements of one kind add to the matrix. A chunk adds only to its own rows, so an
/// element that spans chunks is listed for each of them.
typedef struct {
    /// For each chunk its elements, ascending, each with the end of its run in `entries`.
    bk_adjacency elements;
    bk_block_entry *entries;
} bk_stencil;

typedef enum { BK_MEMBRANES, BK_HINGES, BK_SPRINGS, BK_JOINTS, BK_ELEMENT_KINDS } bk_element_kind;

/// A spring on a weighted sum of vertices, such as a contact. It lies outside the matrix's pattern,
/// and adds weights[i] weights[j] (across I + along normal normal^T) to the block of v[i] and v[j].
typedef struct {
    uint32_t v[4];
    double weights[4];
    bk_vec normal;
    double along, across;
} bk_coupling;

typedef BK_LIST(bk_coupling) bk_couplings;

/// A block of the preconditioner, by rows that are padded with a zero. Its rounding only affects
/// how fast the solve converges.
typedef struct {
    float rows[3][4];
} bk_float_block;

typedef struct {
    bk_context *context;
    const bk_body *body;

    /// Compressed sparse rows. Row r has the slots from starts[r] to starts[r + 1]: the columns of
    /// other chunks, then from inner[r] its own chunk's below the diagonal, ascending, and last the
    /// diagonal.
    uint32_t *starts, *inner, *columns;
    bk_mat *blocks; ///< A, by slot.
    bk_stencil stencils[BK_ELEMENT_KINDS];
    bk_couplings *couplings; ///< For each chunk, those that touch it.

    // The preconditioner P = L D L^T.
    bk_mat *factor;               ///< L, by slot.
    bk_mat *inverses;             ///< D^-1, by row.
    bk_float_block *float_factor; ///< L again, as it is applied.
    float (*float_vector)[4];     ///< The vector that it is being applied to.

    // These have an entry for every vertex of the body, which is zero for a prescribed one.
    bk_vec *rhs, *solution;                                  ///< b and dx.
    bk_vec *residual, *direction, *product, *preconditioned; ///< r, p, A p and z; see solve.c.

    bool *is_anchored;    ///< For each component: an element ties it to a pin or another component.
    bool *is_floating;    ///< Neither an element nor a coupling does.
    double initial_error; ///< r . z at the start of the last solve.
    double *sums;         ///< Each chunk's part of a dot product.
} bk_system;

/// The arena owns all but the couplings. Returns false if memory ran out.
bool bk_system_build(bk_system *system, bk_arena *arena, bk_context *context, const bk_body *body,
                     const bk_sim_elements *elements);
void bk_system_free(bk_system *system);

static inline bk_mat *bk_system_diagonal(const bk_system *system, uint32_t vertex) {
    return &system->blocks[system->starts[vertex + 1] - 1];
}

/// BK_NONE unless the block is stored in that row.
static inline uint32_t bk_system_slot(const bk_system *system, uint32_t row, uint32_t column) {
    for (uint32_t k = system->starts[row + 1]; k-- > system->starts[row];)
        if (system->columns[k] == column) return k;
    return BK_NONE;
}

void bk_system_uncouple(bk_system *system);

/// Adds a coupling to the matrix, and its force to `rhs`. Returns false if memory ran out.
bool bk_system_couple(bk_system *system, const bk_coupling *coupling, bk_vec force);

/// Prepares the preconditioner, after the blocks or the couplings have changed.
void bk_system_factor(bk_system *system);

/// out = P^-1 in, within one chunk. Returns in . out there.
double bk_system_precondition(const bk_system *system, uint32_t chunk, const bk_vec *in,
                              bk_vec *out);

/// out = A in, where `in` is zero at prescribed vertices. Returns in . out.
double bk_system_multiply(bk_system *system, const bk_vec *in, bk_vec *out);

/// A solve ends once r . z is at most share^2 of its initial value, or at most `floor`.
typedef struct {
    double share, floor;
    uint32_t most_iterations;
} bk_tolerance;

/// Conjugate gradients for `rhs`, into `solution`. Returns the iterations.
uint32_t bk_system_solve(bk_system *system, bk_tolerance tolerance);

#endif
