/// The inside of a bk_mesh, for the formats that fill it.
#ifndef BK_IO_MESH_H
#define BK_IO_MESH_H

#include "host/base/array.h"
#include "host/base/error.h"
#include "host/base/vector.h"
#include "text.h"

#include <buckram/io.h>

/// Indices are 32 bits wide, and the last value is kept to mean "none".
#define BK_MOST_VERTICES (UINT32_MAX - 1)

/// A face of more than three corners, which is stored as `corners - 2` consecutive triangles.
typedef struct bk_mesh_polygon {
    size_t first_triangle, corners;
    bool is_split_by_file; ///< A comment in the file lists its triangles.
} bk_mesh_polygon;

/// The ways in which a file may break its format's rules and still be read.
typedef enum bk_mesh_flaw {
    BK_FLAW_UNKNOWN_STATEMENT,
    BK_FLAW_EXTRA_VALUES,
    BK_FLAW_SHORT_FACE,
    BK_FLAW_COUNT,
} bk_mesh_flaw;

struct bk_mesh {
    bk_scalar scalar;
    bk_array positions;            ///< Three scalars each.
    bk_array triangles;            ///< Three uint32_t each.
    bk_array edges;                ///< Two uint32_t each.
    bk_array polygons;             ///< bk_mesh_polygon, in the order of their triangles.
    bk_text obj;                   ///< The file's text, if it is an OBJ; else zeroed.
    char *obj_folder;              ///< What its material libraries are relative to; may be NULL.
    bk_error flaws[BK_FLAW_COUNT]; ///< The first case of each, as a warning; zeroed if none.
};

/// Where warnings about a file go. Zeroed, it drops them.
typedef struct bk_file_log {
    void (*log)(void *user, bk_log_level level, const char *message);
    void *user;
} bk_file_log;

/// As bk_mesh_read_frame, or as bk_mesh_read if `first` is NULL. It warns once of each kind of
/// flaw, unless `first` had it too.
bk_status bk_mesh_load(const char *path, const bk_mesh *first, bk_file_log log, bk_mesh **mesh,
                       bk_error *error);

typedef enum bk_point_array_kind {
    BK_ARRAY_NUMBER, ///< A double.
    BK_ARRAY_VECTOR, ///< Three doubles.
    BK_ARRAY_LABEL,  ///< A uint32_t. UINT32_MAX means none, and is written as -1.
} bk_point_array_kind;

/// A value for each vertex, packed: what VTK calls point data.
typedef struct bk_point_array {
    const char *name; ///< A plain word.
    bk_point_array_kind kind;
    const void *values;
} bk_point_array;

/// What the writers take: views of a mesh's arrays, which it does not own.
typedef struct bk_mesh_parts {
    bk_view positions;
    bk_triangles triangles;
    const uint32_t *edges;
    size_t edge_count;
    const bk_mesh *original; ///< The mesh whose triangles and edges these are; may be NULL.
    const bk_point_array *point_arrays;
    size_t point_array_count;
} bk_mesh_parts;

/// The mesh at other positions. Positions after its own vertices, such as obstacles', are left out.
bk_mesh_parts bk_mesh_moved(const bk_mesh *mesh, bk_view positions);

/// Fills an empty array with the vertices, as uint32_t, that are in no triangle or edge. False,
/// with nothing to free, if memory runs out.
bool bk_mesh_loose_points(const bk_mesh_parts *parts, bk_array *points);

/// The bytes of a point, at any alignment. These three also take a view whose stride is 0.
const void *bk_view_address(bk_view view, size_t index);

bk_vec bk_view_vec(bk_view view, size_t index);

void bk_view_point(bk_view view, size_t index, double point[3]);

/// The sum of the triangles' normals, each as long as twice its triangle's area.
bk_vec bk_area_vector(bk_view positions, const uint32_t *triangles, size_t count);

/// Scales to length 1. What has no direction becomes the z axis, since a file needs some normal.
bk_vec bk_unit_normal(bk_vec normal);

// The next three return false if memory runs out.

bool bk_mesh_add_vertex(bk_mesh *mesh, const double point[3]);

/// Adds a face as a fan about its first corner. One of two corners is a loose edge, and one of a
/// single corner adds nothing.
bool bk_mesh_add_face(bk_mesh *mesh, const uint32_t *corners, size_t count);

/// Adds an edge between each vertex and the next.
bool bk_mesh_add_polyline(bk_mesh *mesh, const uint32_t *vertices, size_t count);

/// Replaces a fan that folds, or has a triangle of no area, by triangles that tile the polygon.
/// `ring` is working memory, which the caller keeps between calls and frees.
bk_status bk_polygon_split(bk_view positions, uint32_t *fan, size_t corners, bk_array *ring,
                           const char *path, bk_error *error);

/// The same for every polygon whose triangles the file does not list.
bk_status bk_mesh_split_concave(bk_mesh *mesh, const char *path, bk_error *error);

/// Checks that `frame`, fresh from its file, has the topology of `first`, and splits its polygons
/// into the same triangles.
bk_status bk_mesh_match_frame(bk_mesh *frame, const bk_mesh *first, const char *path,
                              bk_error *error);

/// Checks only that they have as many triangles and as many loose edges.
bk_status bk_mesh_match_counts(const bk_mesh *frame, const bk_mesh *first, const char *path,
                               bk_error *error);

// These take a mesh whose triangles each have three vertices of their own, in order.

/// Makes one vertex of those in one place, numbered as they first appear.
bk_status bk_mesh_weld(bk_mesh *mesh, const char *path, bk_error *error);

/// Joins the corners that are joined in `first`, which must be in one place here too, and no
/// others.
bk_status bk_mesh_weld_like(bk_mesh *frame, const bk_mesh *first, const char *path,
                            bk_error *error);

#endif
