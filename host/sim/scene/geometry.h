/// One object's mesh while a scene is read, and the ways to get it.
#ifndef BK_SIM_SCENE_GEOMETRY_H
#define BK_SIM_SCENE_GEOMETRY_H

#include "host/base/array.h"
#include "node.h"

#include <buckram/io.h>
#include <buckram/sim.h>

// Fuzzing lowers this, so that it meets the limits that follow from it without filling them.
#ifndef BK_SIM_MOST_VERTICES
#define BK_SIM_MOST_VERTICES 10000000
#endif

enum {
    BK_SIM_MOST_POSE_VERTICES = 10 * BK_SIM_MOST_VERTICES,
    BK_SIM_MOST_KEYS = BK_SIM_MOST_VERTICES / 2,
    BK_SIM_MOST_VISITS = 100 * BK_SIM_MOST_VERTICES,
    BK_SIM_MOST_GRID = 100000,
    BK_SIM_DEFAULT_RESOLUTION = 40,
};

/// Starts zeroed.
typedef struct bk_geometry {
    bk_array points;    ///< Three doubles each; a sequence's later poses follow its first.
    bk_array triangles; ///< Three uint32_t each.
    bk_array edges;     ///< Two uint32_t each.
    bk_array uv;        ///< Six doubles for each triangle, NaN where it has none; or empty.
    bk_array stitches;  ///< bk_sim_seam.
    uint32_t vertex_count, later_poses;
    uint32_t *panels; ///< See bk_selectable.
    bool follows_resolution;
    bool lacks_memory; ///< An addition failed, and the rest is meaningless.
} bk_geometry;

void bk_geometry_free(bk_geometry *geometry);
void bk_geometry_add_point(bk_geometry *geometry, double x, double y, double z);

/// Skips a triangle with a repeated corner, as the poles of a sphere give.
void bk_geometry_add_triangle(bk_geometry *geometry, uint32_t a, uint32_t b, uint32_t c);

/// Splits by one diagonal or the other. Alternating them leaves cloth without a favoured direction.
void bk_geometry_add_quad(bk_geometry *geometry, const uint32_t corners[4], bool other_diagonal);

/// Fills `panels`. False if memory ran out.
bool bk_geometry_find_panels(bk_geometry *geometry);

/// Fails if the scene, which has `room` left, cannot take that many more vertices.
bool bk_geometry_fits(bk_json_node node, double vertices, size_t room);

double bk_geometry_distance(const double a[3], const double b[3]);

/// Of `count` points, of which there must be one.
void bk_geometry_bounds(const double *points, size_t count, double low[3], double high[3]);

// Each reader fills an empty geometry, which the caller frees also on failure.

/// `resolution` is 0 for an obstacle, which does not follow it.
bool bk_read_shape(bk_json_node shape, uint32_t resolution, size_t room, bk_geometry *geometry);

/// Adds the texture coordinates and stitches of the file that the geometry was copied from.
bool bk_read_pattern(bk_json_node node, const bk_mesh *file, bk_geometry *geometry);

/// Whether the vertex counts, triangles and edges are the same.
bool bk_geometry_matches(const bk_geometry *a, const bk_geometry *b);

/// An object's vertices in its own coordinates, and where they stand in the scene.
typedef struct bk_selectable {
    const double *own, *placed;
    uint32_t count;
    const uint32_t *panels; ///< A label for each, which those share that faces or edges connect.
} bk_selectable;

/// The work of bk_read_selection, as a number of vertices looked at.
double bk_selection_cost(bk_json_node selection, uint32_t vertex_count);

/// Fills an empty array, which the caller frees, with distinct uint32_t indices into the object.
bool bk_read_selection(bk_json_node selection, bk_selectable object, bk_array *vertices);

/// The same, but an index that is written as a number counts each time.
bool bk_read_selection_as_written(bk_json_node selection, bk_selectable object, bk_array *vertices);

#endif
