/// Sheets and obstacles for the cases that users have met, in metres and with z up.
#ifndef BUCKRAM_TESTS_RESPONSE_PIECES_H
#define BUCKRAM_TESTS_RESPONSE_PIECES_H

#include "motion.h"

double random_between(random_stream *random, double low, double high);

/// A level square of `side` by `side` vertices, turned about its centre.
vertex_range add_turned_sheet(test_mesh *mesh, uint32_t side, vector centre, double width,
                              double degrees, vector motion);

/// Lifts each vertex by up to `height`.
void wrinkle(test_mesh *mesh, vertex_range range, random_stream *random, double height);

// These are prescribed.

/// A square around the origin at z = 0, 4 wide.
vertex_range add_floor(test_mesh *mesh, uint32_t cells);
vertex_range add_box(test_mesh *mesh, vector low, vector high);

/// It has 2 `rings` (`rings` - 1) + 2 vertices.
vertex_range add_ball(test_mesh *mesh, vector centre, double radius, uint32_t rings, vector motion);

/// The images of the axes under a rotation.
typedef struct rotation {
    vector x, y, z;
} rotation;

rotation random_rotation(random_stream *random);
vector rotated(rotation turn, vector v);
vector rotated_back(rotation turn, vector v);

/// Resolves a copy that is turned by `turn` and shifted, and certifies it. Returns its outcome,
/// with the positions brought back to the mesh's own axes.
outcome resolve_turned(bk_context *context, const test_mesh *mesh, rotation turn, vector shift);

/// resolve_turned, for an even `variant` not at all, and otherwise at random and up to 100 from the
/// origin.
outcome resolve_variant(bk_context *context, const test_mesh *mesh, unsigned variant);

#endif
