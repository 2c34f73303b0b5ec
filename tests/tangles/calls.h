/// The calls of repair.h on a test's mesh. What they return lasts until the test ends.
#ifndef BUCKRAM_TESTS_TANGLES_CALLS_H
#define BUCKRAM_TESTS_TANGLES_CALLS_H

#include "tests/support/contexts.h"

#include <buckram/repair.h>

typedef struct tangles {
    bk_status status;
    size_t count, curve_count, found, moved, touching_count;
    const uint32_t *pairs, *kinds, *curves, *curve_starts, *touching;
    const vector *segments, *curve_points;
    test_mesh *untangled; ///< At rest in the positions written.
} tangles;

/// At the mesh's start, with curves.
tangles intersect(bk_context *context, const test_mesh *mesh);

/// From the mesh's start, at its thickness.
tangles untangle(bk_context *context, const test_mesh *mesh);

tangles untangle_to(bk_context *context, const test_mesh *mesh, bk_untangle_side side);

#endif
