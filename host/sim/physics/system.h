/// The linear system of an implicit step, in 3 by 3 blocks over the free vertices, and its solver.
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
/// and is `across` stiff in every direction and `along` stiffer along the normal.
typedef struct {
    uint32_t v[4];
    double weights[4];
    bk_vec normal;
    double along, across;
} bk_coupling;

typedef BK_LIST(bk_coupling) bk_couplings;

/// A block of the preconditioner, by rows, in lanes of which the fourth is zero. Its rounding only
/// affects how fast the solve converges.
typedef struct {
    float rows[3][4];
} bk_light_block;

typedef struct {
    bk_context *context;
    const bk_body *body;

    /// A row holds the columns of other chunks, then from `inner` those of its own chunk that are
    /// below the diagonal, ascending, and last the diagonal.
    uint32_t *starts, *inner, *columns;
    bk_mat *blocks;
    bk_mat *factor;        ///< In the same slots: the unit lower triangle.
    bk_mat *inverses;      ///< Of the pivots, by row.
    bk_light_block *light; ///< The lower triangle again, as it is applied.
    float (*lanes)[4];     ///< For each vertex, while it is applied.
    bk_stencil stencils[BK_ELEMENT_KINDS];
    bk_couplings *couplings; ///< For each chunk, those that touch it.

    /// These have an entry for every vertex of the body, which is zero for a prescribed one.
    bk_vec *right, *solution;
    bk_vec *residual, *direction, *product, *preconditioned;
    bool *is_anchored;  ///< For each piece: an element ties it to a pin or to another piece.
    bool *is_flying;    ///< Neither that nor a coupling does.
    double first_error; ///< Of the last solve, as in bk_tolerance's floor.
    double *sums;       ///< One for each chunk.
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

/// Adds a coupling to the matrix, and its force to `right`. Returns false if memory ran out.
bool bk_system_couple(bk_system *system, const bk_coupling *coupling, bk_vec force);

/// Prepares the preconditioner, after the blocks or the couplings have changed.
void bk_system_factor(bk_system *system);

/// Applies it within one chunk, and returns the dot product of the two vectors there.
double bk_system_precondition(const bk_system *system, uint32_t chunk, const bk_vec *in,
                              bk_vec *out);

/// `in` is zero at prescribed vertices. Returns the dot product of the two.
double bk_system_multiply(bk_system *system, const bk_vec *in, bk_vec *out);

typedef struct {
    double share; ///< Of the first error, in the matrix's norm, that may be left.
    double floor; ///< A square of that norm that is small enough in any case.
    uint32_t most_iterations;
} bk_tolerance;

/// Conjugate gradients for `right`, into `solution`. Returns the iterations.
uint32_t bk_system_solve(bk_system *system, bk_tolerance tolerance);

#endif
