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

typedef enum {
    BK_MEMBRANES,
    BK_HINGES,
    BK_SPRINGS,
    BK_EDGE_STITCHES,
    BK_JOINTS,
    BK_ELEMENT_KINDS
} bk_element_kind;

/// A spring on a weighted sum of vertices, such as a contact. It lies outside the matrix's pattern,
/// and adds weights[i] weights[j] (across I + along normal normal^T) to the block of v[i] and v[j].
typedef struct {
    uint32_t v[4];
    double weights[4];
    bk_vec normal;
    double along, across;
} bk_coupling;

/// With which it resists a change of its weighted sum.
static inline bk_vec bk_coupling_force(const bk_coupling *c, bk_vec change) {
    return bk_vec_step(bk_vec_scale(change, c->across), c->normal,
                       c->along * bk_vec_dot(c->normal, change));
}

typedef BK_LIST(bk_coupling) bk_couplings;

/// A block of the preconditioner, by rows that are padded with a zero. Its rounding only affects
/// how fast the solve converges.
typedef struct {
    float rows[3][4];
} bk_float_block;

enum { BK_RIGID_MODES = 6 };

/// A system over a component's shift and turn; see momentum.c.
typedef struct {
    double stiffness[BK_RIGID_MODES][BK_RIGID_MODES]; ///< Only the lower triangle counts.
    double load[BK_RIGID_MODES];
} bk_rigid_system;

/// The components that elements or this step's contacts tie together. Each island converges by
/// itself, so what never meets has no effect.
typedef struct {
    uint32_t root;    ///< The component that holds the island's state, in the fields below.
    double mass;      ///< Of its free vertices.
    bool has_springs; ///< Rods or strain limits.
    bool has_seams;
    bool has_rigid, has_elastic; ///< Objects of those kinds.
    bool is_slippery;  ///< Layers lie on each other without friction, so it is solved more exactly.
    bool is_converged; ///< Newton's method, after the last pass.
    bool keeps_matrix; ///< The next pass needs only a new right-hand side.
    bool is_settled;   ///< Later passes of this step leave it alone.
    uint32_t iterations; ///< Of this step's solves.
    double first_error;  ///< The greatest r . z with which one of those began.

    /// What a pass of the default response counts.
    struct {
        size_t contacts, unsettled, deep;
        double friction, friction_error;
        bool is_squeezed;
    } pass;

    /// Of conjugate gradients; see solve.c.
    struct {
        double error, enough, factor, sum;
        bool is_running;
    } solve;
} bk_island;

typedef struct {
    bk_context *context;
    const bk_body *body;

    /// Compressed sparse rows. Row r has the slots from starts[r] to starts[r + 1]: the columns of
    /// other chunks, then from inner[r] its own chunk's below the diagonal, ascending, and last the
    /// diagonal.
    uint32_t *starts, *inner, *columns;
    bk_mat *blocks;              ///< A, by slot.
    double (*padded_product)[4]; ///< Where product.c sums, by row.
    bk_stencil stencils[BK_ELEMENT_KINDS];
    bk_couplings *couplings; ///< For each chunk, those that touch it.

    // The preconditioner P = L D L^T.
    bk_mat *factor;               ///< L, by slot.
    bk_mat *inverses;             ///< D^-1, by row.
    bk_float_block *float_factor; ///< L again, as it is applied.
    float (*float_vector)[4];     ///< The vector that it is being applied to.

    // For a rigid object, P^-1 = B (B^T A B)^-1 B^T, where the columns of B shift and turn it. So
    // conjugate gradients do nothing else to it.
    bk_rigid_system *rigid_systems; ///< B^T A B, for each object.
    const bk_vec *start;            ///< The places that B turns.

    // These have an entry for every vertex of the body, which is zero for a prescribed one.
    bk_vec *rhs, *solution;                                  ///< b and dx.
    bk_vec *residual, *direction, *product, *preconditioned; ///< r, p, A p and z; see solve.c.

    bool *is_anchored; ///< For each component: an element ties it to a pin or another component.
    bool *is_floating; ///< Neither an element nor a coupling does.
    bk_island *islands, *sewn_islands; ///< For each component; now, and by the elements alone.
    double *sums;                      ///< Each chunk's part of a dot product.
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

// islands.c

static inline bk_island *bk_island_of(const bk_system *system, uint32_t free_vertex) {
    return &system->islands[system->islands[system->body->components[free_vertex]].root];
}

static inline bk_island *bk_island_of_chunk(const bk_system *system, size_t chunk) {
    return bk_island_of(system, system->body->chunk_starts[chunk]);
}

/// Begins a step with the islands that the elements make.
void bk_islands_reset(bk_system *system);

/// Makes one island of those of the free vertices among these, which wakes if it has grown.
/// bk_islands_flatten must follow before any is looked up.
void bk_islands_join(bk_system *system, const uint32_t *vertices, uint32_t count);
void bk_islands_flatten(bk_system *system);

/// Runs a task on all chunks, of which a thread takes several if they are small.
void bk_system_for_chunks(const bk_system *system, bk_range_task *task, void *data);

void bk_system_uncouple(bk_system *system);

/// Adds a coupling to the matrix, and its force to `rhs`. Returns false if memory ran out.
bool bk_system_couple(bk_system *system, const bk_coupling *coupling, bk_vec force);

/// Prepares the preconditioner, after the blocks or the couplings have changed.
void bk_system_factor(bk_system *system);

/// out = P^-1 in, within one chunk. Returns in . out there.
double bk_system_precondition(const bk_system *system, uint32_t chunk, const bk_vec *in,
                              bk_vec *out);

/// The same two for a chunk that is a rigid object.
void bk_system_factor_rigid(const bk_system *system, uint32_t chunk);
double bk_system_precondition_rigid(const bk_system *system, uint32_t chunk, const bk_vec *in,
                                    bk_vec *out);

/// out = A in within one chunk, without the couplings.
void bk_system_multiply_blocks(const bk_system *system, size_t chunk, const bk_vec *in,
                               bk_vec *out);

/// An island's solve ends once r . z is at most `share`^2 of its initial value, `step_share`^2 of
/// that of an earlier solve of the step, or its mass times `speed`^2.
typedef struct {
    double share, step_share, speed;
    uint32_t most_iterations;
} bk_tolerance;

/// Conjugate gradients for `rhs`, into `solution`. Returns the most iterations of any island.
uint32_t bk_system_solve(bk_system *system, bk_tolerance tolerance);

#endif
