/// Meshes and batches for the tests of distances, rays and fields.
#ifndef BUCKRAM_TESTS_NEAREST_SOLIDS_H
#define BUCKRAM_TESTS_NEAREST_SOLIDS_H

#include "tests/support/contexts.h"

#include <buckram/query.h>
#include <criterion/criterion.h>
#include <string.h>

#define OPTIONS(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})

/// For a call that is given `&error`.
#define REFUSES(call, words) \
    cr_expect((call) == BK_ERROR_INPUT && strstr(error.message, words), "%s", error.message)

/// A closed cube with `cells` squares along a side, facing out. No two sides share a vertex.
vertex_range mesh_add_cube(test_mesh *mesh, uint32_t cells, vector centre, double half_width);

/// Such a cube, blown up to a ball of radius 1 around the origin, with bumps of that height.
test_mesh *bumpy_ball(uint32_t cells, double bumps);

/// Pieces or a soup with coordinates of that many bits, at one of several scales and places.
/// `unit` and `centre` receive what became of 1 and of the origin.
test_mesh *random_mesh(random_stream *random, unsigned seed, int bits, double *unit,
                       vector *centre);

typedef struct answers {
    double *distances, *weights;
    vector *points;
    uint32_t *faces, *vertices;
} answers;

/// These must succeed, and give the CPU path's bytes. The options' sizes and outputs are filled in.
answers closest_points(bk_context *context, const test_mesh *mesh, const vector *points,
                       size_t count, bk_closest_options options);
answers cast_rays(bk_context *context, const test_mesh *mesh, const vector *origins,
                  const vector *directions, size_t count, bk_ray_options options);

/// Expects a row's weights and corners to give its point, to within `slack`.
void expect_consistent(const test_mesh *mesh, answers found, size_t row, double slack);

/// A context on the CPU path, with the narrowest lanes and a small budget.
bk_context *reference_context(void);

#endif
