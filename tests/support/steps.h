/// Steps that must not fail, copies of their results, and what every result promises.
#ifndef BUCKRAM_TESTS_SUPPORT_STEPS_H
#define BUCKRAM_TESTS_SUPPORT_STEPS_H

#include "contexts.h"

/// A copy of a bk_result, which lasts until the test ends.
typedef struct outcome {
    bk_status status;
    size_t counts[BK_COUNT_LEGS + 1]; ///< The memory, which depends on the backend, is left 0.
    size_t pair_count, position_count;
    double earliest;
    const uint32_t *vertices, *faces, *touching, *pinched, *tangled;
    const double *times, *normals, *weights, *points;

    // After a resolution. Velocities and impulses are NULL unless the mesh asked for them.
    const vector *positions, *velocities, *impulses;
    const uint32_t *zones;
    bk_ending ending;
    const vector *path; ///< BK_COUNT_LEGS + 1 poses.
    double qualities[BK_QUALITY_LEAST_GAP + 1];
} outcome;

outcome outcome_of(const bk_scene *scene);

/// At the mesh's thickness.
outcome detect_in(bk_scene *scene, const test_mesh *mesh, uint64_t flags);

/// With the mesh's `response`. Returns BK_OK or BK_PINCHED in the outcome, or an error and no more
/// than that.
outcome try_resolve(bk_scene *scene, const test_mesh *mesh, uint64_t rounds, bk_error *error);
outcome resolve_in(bk_scene *scene, const test_mesh *mesh, uint64_t rounds);

/// At the mesh's thickness. Returns BK_OK or BK_PINCHED in the outcome.
outcome truncate_in(bk_scene *scene, const test_mesh *mesh);

// These make a scene of their own.

outcome detect(bk_context *context, const test_mesh *mesh);
outcome resolve(bk_context *context, const test_mesh *mesh, uint64_t rounds);

/// Resolves, and checks with a fresh scene that nothing collides in any leg but what is reported as
/// touching or pinched, and that prescribed vertices reach their ends.
outcome resolve_certified(bk_context *context, const test_mesh *mesh, uint64_t rounds);

void expect_certified(bk_context *context, const test_mesh *mesh, const outcome *resolved);

/// The mesh, moving along one leg of the result's path.
test_mesh mesh_of_leg(const test_mesh *mesh, const outcome *resolved, size_t leg);

/// For a mesh without prescribed vertices.
void expect_momentum_kept(const test_mesh *mesh, const outcome *resolved);

/// Expects no response at all: the mesh's end, bit for bit.
void expect_unchanged(const test_mesh *mesh, const outcome *resolved);

/// Finite points, unit normals, and weights that sum to 1 and to -1.
void expect_described(const outcome *found);

/// Counts, pairs and times.
void expect_same_pairs(const outcome *got, const outcome *wanted, const char *label);
void expect_same_bytes(const outcome *got, const outcome *wanted, const char *label);

/// BK_DETECT_EARLIEST must give the first of the full run's rows with the least time.
void expect_earliest_of(const outcome *earliest, const outcome *full);

/// How far the result is from the mesh's end. Staying at the start scores 1.
double deviation(const test_mesh *mesh, const vector *positions);

bool same_point(vector a, vector b);
bool is_listed(const uint32_t *list, size_t count, uint32_t vertex);

/// Makes the next step start at `reached`, and keep the velocity plus `acceleration` for the free
/// vertices. Prescribed ones repeat their motion.
void advance(test_mesh *mesh, const vector *reached, vector acceleration);

#endif
