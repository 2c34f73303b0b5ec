/// A mesh and one step of it, built piece by piece. Meshes last until the test ends.
#ifndef BUCKRAM_TESTS_SUPPORT_MESH_H
#define BUCKRAM_TESTS_SUPPORT_MESH_H

#include "memory.h"
#include "tests/exact/random.h"

#include <buckram/buckram.h>

typedef struct test_mesh {
    size_t capacity, vertex_count, triangle_count, edge_count;
    vector *start, *end;
    uint32_t *triangles, *edges;
    bool *is_prescribed;
    bk_scalar scalar;            ///< In which the library is given positions and returns them.
    double thickness;            ///< For detection.
    bk_scene_options options;    ///< All but the size, the edges and the prescribed vertices.
    bk_resolve_options response; ///< All but the size, the rounds and the velocities.
    bool wants_velocities;

    // What mesh_vary did: where each vertex went, and what became of the unit vectors x and z.
    uint32_t *new_index;
    vector along, up;
} test_mesh;

/// Consecutive vertices.
typedef struct vertex_range {
    uint32_t first, end;
} vertex_range;

static inline vector xyz(double x, double y, double z) {
    return (vector){x, y, z};
}

/// Along a varied mesh's `along` or `up`, in the units of the original.
static inline double measured(vector offset, vector axis) {
    return vector_dot(offset, axis) / vector_dot(axis, axis);
}

/// Has room for `capacity` vertices, and three times as many triangles and loose edges.
test_mesh *mesh_create(size_t capacity);

test_mesh *mesh_copy(const test_mesh *mesh);

/// The same mesh and start, moving to `end`.
test_mesh *mesh_ending_at(const test_mesh *mesh, const vector *end);

uint32_t mesh_add_vertex(test_mesh *mesh, vector start, vector motion);
void mesh_add_face(test_mesh *mesh, uint32_t a, uint32_t b, uint32_t c);
void mesh_add_edge(test_mesh *mesh, uint32_t a, uint32_t b);

// These add pieces with vertices of their own, which all move by `motion`.

vertex_range mesh_add_triangle(test_mesh *mesh, vector a, vector b, vector c, vector motion);
vertex_range mesh_add_rod(test_mesh *mesh, uint32_t segments, vector from, vector to,
                          vector motion);

/// Spans `u` and `v` from `corner`. Vertices run along `u` first.
vertex_range mesh_add_sheet(test_mesh *mesh, uint32_t columns, uint32_t rows, vector corner,
                            vector u, vector v, vector motion);

/// A sheet of `cells` by `cells` that is parallel to the x and y axes.
vertex_range mesh_add_square(test_mesh *mesh, uint32_t cells, vector corner, double width,
                             vector motion);

void mesh_prescribe(test_mesh *mesh, vertex_range range);

/// A prescribed square around the origin, 8 wide and at z = 0, whose front is above.
vertex_range mesh_add_floor(test_mesh *mesh, uint32_t cells, vector motion);

/// Adds up to `size` on each axis to the ends of the free vertices.
void mesh_shake(test_mesh *mesh, random_stream *random, double size);

/// Scales the positions and the thicknesses, and then shifts the positions.
void mesh_transform(test_mesh *mesh, double scale, vector shift);

void mesh_round_to_float(test_mesh *mesh);

/// The same step at another size, on other axes, with its vertices in another order, and as far
/// from the origin as leaves `gap` a thousand ulps. Short binary fractions stay exact. Variant 0
/// changes nothing. The mesh may not have options for each vertex.
test_mesh *mesh_vary(const test_mesh *mesh, unsigned variant, double gap);

/// One of the mesh's arrays of positions, in its scalar.
bk_view mesh_view(const test_mesh *mesh, const vector *points);

double mesh_mass(const test_mesh *mesh, size_t vertex);

bk_scene_options mesh_options(const test_mesh *mesh);

#endif
