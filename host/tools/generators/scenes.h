/// Generated steps of cloth in contact, of any size, for the tests, the benchmarks and the demo.
///
/// A step starts free of intersections and touching pairs, also once rounded to float, and its
/// bytes are the same on every platform. It is about one unit across, and y is up.
#ifndef BK_GENERATORS_SCENES_H
#define BK_GENERATORS_SCENES_H

#include <buckram/buckram.h>

enum { BK_STEP_MIN_TRIANGLES = 50, BK_STEP_MAX_TRIANGLES = 100000000 };

typedef struct bk_generated_step {
    size_t vertex_count, triangle_count;
    double *start, *end; ///< Three for each vertex.
    uint32_t *triangles; ///< Three for each triangle.
    /// The last vertices belong to a rigid body, such as the ball, which a caller may prescribe.
    size_t body_vertex_count;
    double thickness; ///< The gap at which the layers rest; 0 for a scene that is not at rest.
} bk_generated_step;

/// Makes the scene `name` with `triangles` triangles, rounded down to an even number. The caller
/// frees the step; on failure it is left empty. `error` may be NULL.
bk_status bk_step_generate(const char *name, size_t triangles, bk_generated_step *step,
                           bk_error *error);

/// Leaves the step empty. Accepts NULL.
void bk_step_free(bk_generated_step *step);

/// The scenes' names; NULL past the last.
const char *bk_step_name(size_t index);

#endif
