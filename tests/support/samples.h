/// Seeded steps in which much collides.
#ifndef BUCKRAM_TESTS_SUPPORT_SAMPLES_H
#define BUCKRAM_TESTS_SUPPORT_SAMPLES_H

#include "mesh.h"

/// One of the project's generated scenes, with its body prescribed.
test_mesh *sample_generated(const char *name, size_t triangles);

/// Triangles, rods and loose points within [-1.5, 1.5] that share no vertex. Coordinates are
/// multiples of 2^-bits, so that few bits give many exact coincidences.
test_mesh *sample_pieces(random_stream *random, uint32_t count, int bits);

/// Triangles and rods between random vertices: non-manifold, with repeated corners and faces.
test_mesh *sample_soup(random_stream *random, uint32_t vertices, int bits);

/// Unit sheets 0.1 apart, each of whose vertices moves up to `violence` along each axis.
test_mesh *sample_stack(random_stream *random, uint32_t sheets, uint32_t cells, double violence);

/// Two shaken sheets, the upper poking through the lower, which lies exactly on a floor. It has
/// thickness, friction, guides, a seam, a strain limit, restitution and all flags and outputs.
test_mesh *sample_with_every_feature(uint32_t cells, bk_solver solver);

#endif
