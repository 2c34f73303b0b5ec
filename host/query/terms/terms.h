// Barrier and friction terms: from positions to pairs, to an energy, and on demand to derivatives.
#ifndef BK_QUERY_TERMS_TERMS_H
#define BK_QUERY_TERMS_TERMS_H

#include "host/query/nearest/nearest.h"
#include "kernels/programs/terms.h"

#include <buckram/contact.h>

BK_TERMS_KERNELS(BK_DECLARE_KERNEL)

/// The pairs that may be in range, in canonical order. So no sum depends on which others it has.
typedef struct {
    bk_buffer pairs;       ///< bk_near_pair.
    bk_buffer start, end;  ///< The move that it was made for, if it `is_kept`.
    bk_buffer thicknesses; ///< For each vertex.
    bk_buffer edge_scales; ///< For each edge.
    uint32_t count;
    bool is_kept;
} bk_near_list;

/// How far the work on the present input has come.
typedef enum {
    BK_TERMS_LOADED,    ///< The host has the input, from which all else can be made again.
    BK_TERMS_MEASURED,  ///< The barrier's `samples`, and the info.
    BK_TERMS_LISTED,    ///< `records`, `slots` and `slot_starts`.
    BK_TERMS_READY,     ///< Friction's energy too, and `gradients`.
    BK_TERMS_PER_PAIR,  ///< `hessians`, of the `kind`.
    BK_TERMS_ASSEMBLED, ///< Their sum.
} bk_terms_stage;

/// It must not be moved while it is open.
struct bk_terms {
    bk_scene *scene;
    const bk_topology *topology;
    bk_engine *engine;
    bk_nearest *nearest;
    bk_step *step;
    bk_workspace workspace;
    bool is_friction, has_input;
    bk_terms_stage stage;
    bk_hessian_kind kind;
    bk_terms_info info;

    double distance, thickness, friction, slip;
    bk_buffer positions;        ///< The barrier's, which for friction are the lagged ones.
    bk_buffer moves, frictions; ///< For friction, for each vertex.

    bk_near_list list;
    bk_buffer samples, places;      ///< For each near pair.
    uint32_t mergeable, mollified;  ///< So many of the samples are.
    bk_buffer cells;                ///< bk_merge_cell.
    uint32_t count;                 ///< Of the terms.
    bk_buffer chosen, records;      ///< Each one's near pair, and its bk_term.
    bk_buffer energies, gradients;  ///< Each one's work of friction, and its bk_term_gradient.
    bk_buffer hessians, factors;    ///< Each one's bk_term_hessian, and what those refer to.
    bk_buffer vertices, matrices;   ///< As in bk_pair_blocks.
    bk_sorter slots, entries;       ///< See assembly.h and device_assembly.h among the kernels.
    bk_buffer slot_starts, scratch; ///< Where each vertex's slots begin; four words for each slot.
    bk_buffer starts, columns, blocks; ///< As in bk_block_matrix.
    uint32_t block_count;
    bk_buffer vector, sums; ///< A product's factor; a product or a gradient.
};

// terms.c

/// Its workspace must be released.
void bk_open_terms(bk_terms *terms, bk_scene *scene, bk_nearest *nearest, bool is_friction);

/// After a failure, or when the workspace has left its device: keeps only the input.
void bk_reset_terms(bk_terms *terms);

// The work of the public calls of the same names. Each checks its arguments.

void bk_run_barrier(bk_terms *terms, bk_view positions, double distance,
                    const bk_barrier_options *options);

void bk_run_friction(bk_terms *terms, bk_view start, bk_view end, double distance,
                     const bk_friction_options *options);

/// Brings the terms to BK_TERMS_READY.
void bk_ready_terms(bk_terms *terms);

/// Notes that a stage is done, unless the engine has failed.
void bk_reach_stage(bk_terms *terms, bk_terms_stage stage);

/// For a kernel with BK_FRICTION_ARGS.
#define BK_FRICTION_ARGUMENTS(t) \
    .terms = &(t)->records, .moves = &(t)->moves, .frictions = &(t)->frictions, \
    .friction = (t)->friction, .slip = (t)->slip, .has_frictions = (t)->topology->friction != NULL

// near_list.c

/// Makes the list hold the pairs in range at the terms' positions. With a checked `start`, it holds
/// them all along the move from there, and is kept.
void bk_find_near_pairs(bk_terms *terms, const bk_view *start);

/// Whether the list is kept, and complete at the terms' positions.
bool bk_near_list_serves(bk_terms *terms);

// derivatives.c

void bk_run_gradient(bk_terms *terms, bk_output gradient);

void bk_run_hessian(bk_terms *terms, bk_hessian_kind kind, bk_block_matrix *hessian);

void bk_run_hessian_product(bk_terms *terms, bk_hessian_kind kind, bk_view vector,
                            bk_output product);

void bk_run_pair_hessians(bk_terms *terms, bk_hessian_kind kind, bk_pair_blocks *blocks);

#endif
