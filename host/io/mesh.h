/// The inside of a bk_mesh, for the formats that fill it.
#ifndef BUCKRAM_IO_MESH_H
#define BUCKRAM_IO_MESH_H

#include "array.h"

#include <buckram/io.h>

/// Indices are 32 bits wide, and the last value is kept to mean "none".
#define BK_MOST_VERTICES (UINT32_MAX - 1)

/// A face of more than three corners, which is stored as `corners - 2` consecutive triangles.
typedef struct bk_polygon {
    size_t first_triangle, corners;
} bk_polygon;

struct bk_mesh {
    bk_scalar scalar;
    bk_io_array positions; ///< Three scalars each.
    bk_io_array triangles; ///< Three uint32_t each.
    bk_io_array edges;     ///< Two uint32_t each.
    bk_io_array polygons;  ///< bk_polygon, in the order of their triangles.
};

/// A mesh that somebody else owns, as the writers take it.
typedef struct bk_mesh_parts {
    bk_view positions;
    bk_triangles triangles;
    const uint32_t *edges;
    size_t edge_count;
} bk_mesh_parts;

static inline size_t bk_point_size(bk_scalar scalar) {
    return 3 * (scalar == BK_FLOAT ? sizeof(float) : sizeof(double));
}

/// The bytes of a point, at any alignment.
const void *bk_view_address(bk_view view, size_t index);

void bk_view_point(bk_view view, size_t index, double point[3]);

// The next three return false if memory runs out.

bool bk_mesh_add_vertex(bk_mesh *mesh, const double point[3]);

/// Adds a face of at least three corners, as a fan about the first.
bool bk_mesh_add_face(bk_mesh *mesh, const uint32_t *corners, size_t count);

/// Adds an edge between each vertex and the next.
bool bk_mesh_add_polyline(bk_mesh *mesh, const uint32_t *vertices, size_t count);

/// Replaces the fans that reach outside their polygon by triangles that tile it.
bk_status bk_mesh_split_concave(bk_mesh *mesh, const char *path, bk_error *error);

/// Checks that `frame`, fresh from its file, has the topology of `first`, and takes its splits.
bk_status bk_mesh_match_frame(bk_mesh *frame, const bk_mesh *first, const char *path,
                              bk_error *error);

#endif
