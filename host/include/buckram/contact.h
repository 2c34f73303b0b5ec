/// Contact for solvers that want to see it themselves, in place of bk_resolve.
#ifndef BUCKRAM_CONTACT_H
#define BUCKRAM_CONTACT_H

#include "buckram.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Barrier and friction terms ----------------------------------------------------------------
// The contact terms of incremental potential contact, for a stiffness of 1.
// docs/reference/contact-terms.md has the equations. Each call that can fail counts as a step of
// the scene, and empties bk_scene_result.

/// An energy at some positions, whose derivatives are computed when they are asked for. A scene
/// owns one for the barrier and one for friction. Each lasts until the next call that makes its
/// kind, or until the scene is remeshed.
typedef struct bk_terms bk_terms;

typedef struct bk_barrier_options {
    size_t size;
    double thickness; ///< The whole gap at which the barrier is infinite, in the mesh's units.
    /// For a line search: where it began. The pairs of the whole straight move from there are then
    /// found at once, and serve further calls with a `start` whose positions lie along that move.
    /// It changes no result. Zeroed: none.
    bk_view start;
} bk_barrier_options;

#define BK_BARRIER_OPTIONS_INIT BK_OPTIONS_INIT(bk_barrier_options)

/// Measures the barrier, which acts on pairs that are less than `distance` beyond their thickness.
/// A pair that is within its thickness, or touches, is a BK_ERROR_INPUT that names it. On failure
/// `*terms` is NULL.
BK_API bk_status bk_barrier(bk_scene *scene, bk_view positions, double distance,
                            const bk_barrier_options *options, bk_terms **terms, bk_error *error);

typedef struct bk_friction_options {
    size_t size;
    double thickness; ///< The barrier's.
    double friction;  ///< Coulomb's coefficient. A pair takes the geometric mean of its sides'.
    /// The length of a slide below which friction is smoothed, so that it sticks; 0: a hundredth of
    /// `distance`. It is the sticking speed times the step's duration.
    double slip;
    /// The positions at which the barrier gives the contacts and their forces. They are not
    /// searched again while they stay the same. Zeroed: `start`.
    bk_view lagged;
} bk_friction_options;

#define BK_FRICTION_OPTIONS_INIT BK_OPTIONS_INIT(bk_friction_options)

/// Measures the work of friction in the step from `start` to `end`, as a function of `end`. It
/// fails as bk_barrier would at the lagged positions.
BK_API bk_status bk_friction(bk_scene *scene, bk_view start, bk_view end, double distance,
                             const bk_friction_options *options, bk_terms **terms, bk_error *error);

/// Always allocated by the library, so that it can grow at the end.
typedef struct bk_terms_info {
    double energy;
    double least_gap;  ///< A pair's distance less its thickness; infinity if none is in range.
    size_t pair_count; ///< Of those in range. For friction, both are of the lagged positions.
    uint64_t has_reused_pairs; ///< The call needed no search.
} bk_terms_info;

/// Valid while the terms are; NULL if they are NULL.
BK_API const bk_terms_info *bk_terms_describe(const bk_terms *terms);

/// Of the terms of a scene of many worlds: one world's, or NULL if there is none of that index. The
/// whole has their totals, and gives all their gradients and products at once. The matrices come
/// only from a single world.
BK_API bk_terms *bk_terms_world(bk_terms *terms, size_t index);

/// Writes the energy's derivative by each vertex, prescribed ones too. Of welded vertices, the one
/// that the others follow gets it all. Here and below, outputs are left alone on error.
BK_API bk_status bk_terms_gradient(bk_terms *terms, bk_output gradient, bk_error *error);

typedef enum bk_hessian_kind {
    /// Each pair's negative eigenvalues are set to zero, so the sum is positive semi-definite.
    BK_HESSIAN_PROJECTED = 0,
    BK_HESSIAN_EXACT = 1,
} bk_hessian_kind;

/// A symmetric matrix in compressed rows of 3 by 3 blocks, with a row for each vertex.
typedef struct bk_block_matrix {
    size_t row_count, block_count;
    const uint32_t *starts;  ///< Row v has the blocks from starts[v] up to starts[v + 1].
    const uint32_t *columns; ///< One a block, ascending within a row.
    const double *blocks;    ///< Nine a block, in rows.
} bk_block_matrix;

/// The arrays of `*hessian` belong to the terms, until the next call on these or on their scene.
BK_API bk_status bk_terms_hessian(bk_terms *terms, bk_hessian_kind kind, bk_block_matrix *hessian,
                                  bk_error *error);

/// Multiplies by that matrix, which stays on the device. `product` may be the memory of `vector`.
BK_API bk_status bk_terms_hessian_times(bk_terms *terms, bk_hessian_kind kind, bk_view vector,
                                        bk_output product, bk_error *error);

/// The Hessian before it is summed. Pairs that have the same closest features share a block.
typedef struct bk_pair_blocks {
    size_t count;
    /// Four a block. One of fewer vertices repeats its first, with zeros in those rows and columns.
    const uint32_t *vertices;
    const double *blocks; ///< 12 by 12 each, over the coordinates of those vertices.
} bk_pair_blocks;

/// The arrays of `*hessians` last as those of bk_terms_hessian do.
BK_API bk_status bk_terms_pair_hessians(bk_terms *terms, bk_hessian_kind kind,
                                        bk_pair_blocks *hessians, bk_error *error);

// ---- Safe moves --------------------------------------------------------------------------------

typedef struct bk_truncate_options {
    size_t size;
    double thickness; ///< The whole gap that pairs keep, in the mesh's units.
} bk_truncate_options;

#define BK_TRUNCATE_OPTIONS_INIT BK_OPTIONS_INIT(bk_truncate_options)

/// Writes each vertex as far along its own move as is safe for all together: the one straight move
/// from `start` to `truncated` has no collision, in those very numbers. A vertex that meets nothing
/// reaches `end`. A pair that starts within the thickness may slide or part, but ends no closer. A
/// pair that touches at the start may pass, and bk_result_touching lists its vertices.
///
/// Free vertices give way first. Prescribed ones are held back only where they would hit free ones
/// that stand still. The call then returns BK_PINCHED, bk_result_pinched lists them, and the move
/// is safe only if they too end as written.
///
/// The result also counts the searches, as BK_COUNT_ROUNDS, and the vertices that stop short, as
/// BK_COUNT_MOVED. `truncated` may be the memory of either input, must be as precise as both, and
/// is left alone on error. A scene with rigid objects is refused, since this would bend them.
BK_API bk_status bk_truncate(bk_scene *scene, bk_view start, bk_view end,
                             const bk_truncate_options *options, bk_output truncated,
                             bk_error *error);

#ifdef __cplusplus
}
#endif

#endif
