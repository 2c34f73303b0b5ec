/// A plain search for edges that pierce triangles, which shares nothing with the library.
/// It computes in doubles, so it suits only meshes in general position. An edge within a
/// triangle's plane, as in a flat sheet, does not pierce it.
#ifndef BUCKRAM_TESTS_SCENES_CROSSINGS_H
#define BUCKRAM_TESTS_SCENES_CROSSINGS_H

#include "host/tools/generators/scenes.h"

/// Counts the pairs of a step's triangles that cross when its vertices are at `positions`.
size_t count_crossings(const bk_generated_step *step, const double *positions);

/// Six times the signed volume of a tetrahedron.
double orientation(const double *a, const double *b, const double *c, const double *d);

double distance_between(const double *a, const double *b);

#endif
