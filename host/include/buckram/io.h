/// Mesh files for Buckram: PLY, OBJ, STL, OFF and VTK. This is libbuckram-io, which does not link
/// the core.
///
/// Vertices keep the file's order and precision. Nothing depends on the process's locale.
#ifndef BUCKRAM_IO_H
#define BUCKRAM_IO_H

#include "buckram.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Positions, triangles and loose edges. It owns every array that its accessors return.
typedef struct bk_mesh bk_mesh;

/// Reads a .ply, .obj, .stl or .off file. The floats of PLY and binary STL stay floats; the rest is
/// read as doubles. A polygon becomes a fan about its first corner, unless that would fold it over
/// itself. STL corners in one place become one vertex, numbered as they first appear. Unknown OBJ
/// statements and undeclared values in a text PLY are skipped. On failure `*mesh` is NULL, and the
/// message names the file, the line or element, and the cause.
BK_API bk_status bk_mesh_read(const char *path, bk_mesh **mesh, bk_error *error);

/// Reads a later frame of `first`. It fails unless the vertex count, faces and edges agree, and
/// splits polygons and joins STL corners as in `first`, whatever their shape has become.
BK_API bk_status bk_mesh_read_frame(const char *path, const bk_mesh *first, bk_mesh **mesh,
                                    bk_error *error);

/// Accepts NULL.
BK_API void bk_mesh_destroy(bk_mesh *mesh);

/// Packed, and all finite. Like the other accessors, it takes NULL for an empty mesh.
BK_API bk_view bk_mesh_positions(const bk_mesh *mesh);

BK_API bk_triangles bk_mesh_triangles(const bk_mesh *mesh);

/// Loose edges (rods), two vertex indices each, from OBJ's `l`, PLY's `edge` or faces of two.
BK_API const uint32_t *bk_mesh_edges(const bk_mesh *mesh, size_t *count);

/// Writes .ply, .obj, .stl, .off or .vtp, by the extension, with the very same numbers. STL is
/// binary for floats and text for doubles, and is refused for a mesh with loose edges or points.
/// The file is written beside `path` and renamed, so a failure leaves an earlier one whole.
/// A pipe or device is written directly, as PLY if its name has no extension.
BK_API bk_status bk_mesh_write(const char *path, bk_view positions, bk_triangles triangles,
                               const uint32_t *edges, size_t edge_count, bk_error *error);

/// Writes `first` at other positions, one for each of its vertices, as bk_mesh_write does. An OBJ
/// that is written as OBJ again keeps its texture coordinates, colours, groups,
/// materials and polygons, and gets new normals. Read back, it has the triangles of `first`: a
/// polygon that would now be split otherwise gets a comment that says how.
BK_API bk_status bk_mesh_write_frame(const char *path, const bk_mesh *first, bk_view positions,
                                     bk_error *error);

#ifdef __cplusplus
}
#endif

#endif
