/// Detection without trees: every pair that may collide goes through bk_ccd.
#ifndef BUCKRAM_TESTS_SUPPORT_BRUTE_FORCE_H
#define BUCKRAM_TESTS_SUPPORT_BRUTE_FORCE_H

#include "steps.h"
#include "tests/exact/query.h"

typedef struct candidate {
    uint32_t vertices[4], face; ///< As in the pair arrays.
    double thickness, time, normal[3], weights[4];
    bool is_capped;
} candidate;

typedef struct candidate_list {
    candidate *items;
    size_t count;
} candidate_list;

/// Whether the list of excluded groups keeps two primitives with these corners apart.
bool are_excluded(const bk_scene_options *options, const uint32_t *first, size_t first_count,
                  const uint32_t *second, size_t second_count);

/// Every pair that may collide, in the documented order, and not yet solved.
candidate_list all_candidates(const test_mesh *mesh);

/// All pairs, hits and misses, in the documented order. It knows nothing of welding, or of pairs
/// that are close along the surface: a mesh with a thickness must consist of single primitives.
candidate_list brute_force(bk_context *context, const test_mesh *mesh);

ccd_query candidate_query(const test_mesh *mesh, const candidate *pair);

/// Expects exactly the candidates that hit, in their order and with their bytes.
void expect_hits_of(candidate_list list, const outcome *found, unsigned seed);

#endif
