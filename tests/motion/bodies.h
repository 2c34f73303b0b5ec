/// Meshes of several objects, and rotations by the C library's trigonometry.
#ifndef BUCKRAM_TESTS_MOTION_BODIES_H
#define BUCKRAM_TESTS_MOTION_BODIES_H

#include "tests/support/contexts.h"

#include <buckram/rigid.h>

#define PI 3.14159265358979323846

/// Makes the vertices of the range the mesh's next object. The range may be empty.
vertex_range add_object(test_mesh *mesh, vertex_range range);

// Both are closed, and face outward.

vertex_range mesh_add_box(test_mesh *mesh, vector low, vector high);
vertex_range mesh_add_ball(test_mesh *mesh, uint32_t rings, vector centre, double radius);

/// `turn` is an axis times an angle in degrees.
vector turned(vector x, vector turn);
bk_pose pose_of(vector position, vector turn);

/// The pose, followed by a turn about the origin.
bk_pose pose_turned(bk_pose pose, vector turn);

/// For a unit quaternion.
vector posed(bk_pose pose, vector x);

/// Of a vertex and a face's corners, or of the ends of two edges.
double distance_of_pair(const vector corners[4], bool edges);

static inline double distance_between(vector a, vector b) {
    return vector_length(vector_subtract(a, b));
}

#endif
