/// Distances and rays by the textbook formulas, over every primitive.
#ifndef BUCKRAM_TESTS_NEAREST_PLAIN_H
#define BUCKRAM_TESTS_NEAREST_PLAIN_H

#include "tests/support/mesh.h"

#define ANY_OBJECT UINT32_MAX

/// To the faces, rods and vertices of an object.
double plain_distance(const test_mesh *mesh, uint32_t object, vector point);

double plain_object_distance(const test_mesh *mesh, uint32_t first, uint32_t second);

/// In lengths of `direction`, or infinity. Equal hits tie exactly if coordinates have few bits.
double plain_face_hit(const test_mesh *mesh, size_t face, vector origin, vector direction);

#endif
