/// What is drawn, in single precision: the model, which is constant, and one step of it.
#ifndef BK_VIEWER_SHOT_H
#define BK_VIEWER_SHOT_H

#include "host/base/array.h"

#include <buckram/buckram.h>

#define NO_VERTEX UINT32_MAX

/// Vertex indices. A point is a segment from a vertex to itself.
typedef struct segment {
    uint32_t from, to;
} segment;

/// In the order of the option's words.
typedef enum shading { SHADING_AUTO, SHADING_SMOOTH, SHADING_FLAT } shading;

/// The viewer's coordinates are (x - origin) / unit, taken in doubles, so that floats suffice for a
/// mesh of any size and at any distance from the origin.
typedef struct model {
    const uint8_t (*colours)[3]; ///< Those that the user chose for the first objects. Borrowed.
    size_t colour_count;
    shading shades;
    double origin[3], unit;
    size_t vertex_count;
    bk_triangles triangles; ///< Borrowed.
    bk_array rods;          ///< Segments, loose points included.
    struct vertex_role {
        uint32_t object; ///< Among all objects.
        uint32_t rank;   ///< Among the obstacles if it is one, else among the others.
        bool is_rod, is_obstacle, is_pinned;
        float radius; ///< Of a rod.
    } * roles;
} model;

/// Fits the coordinates to both views and fills only `is_rod` of the roles. Free it even if
/// this fails.
bool model_create(model *shape, bk_view start, bk_view end, bk_triangles triangles,
                  const uint32_t *edges, size_t edge_count);

/// Fills the ranks from the other roles. An object's vertices must lie together.
void model_rank_objects(model *shape);

void model_free(model *shape);

typedef struct request {
    size_t step;   ///< Of a simulation: its frame.
    bool resolved; ///< The step ends at the resolved positions.
    bool pairs, zones;
} request;

/// The layout of the vertex buffer.
typedef struct shot_vertex {
    float position[2][3]; ///< At the start and at the end.
    float normal[2][3];   ///< Zero on a crease, where each face is lit by its own.
    float radius;         ///< Negative unless the vertex is of a rod.
    uint8_t colour[4];    ///< The alpha is 0 for an obstacle.
} shot_vertex;

/// Vertices and edges that are drawn over the mesh. Those of zones keep their own colour.
typedef enum vertex_mark {
    MARK_ZONE,
    MARK_EDGE,
    MARK_VERTEX,
    MARK_PIN,
    MARK_TANGLED,
    MARK_PINCHED,
    MARK_KINDS
} vertex_mark;

/// Starts zeroed, and is reused.
typedef struct shot {
    request shows;
    shot_vertex *vertices;
    float reach;                ///< No vertex is farther from the viewer's origin.
    bk_array marks[MARK_KINDS]; ///< Segments.
    bk_array hit_faces;         ///< Three vertex indices each.
    char summary[512];          ///< Lines for the panel.
} shot;

// These return false if memory runs out.

/// Replaces all that the shot held by the plain mesh and its pins.
bool shot_set_positions(shot *picture, const model *shape, bk_view start, bk_view end);

bool shot_mark_vertices(shot *picture, vertex_mark kind, const uint32_t *vertices, size_t count);

bool shot_mark_pairs(shot *picture, const bk_result *detected);

/// `zones` is as bk_result_zones gives it.
bool shot_colour_zones(shot *picture, const model *shape, const uint32_t *zones);

/// Adds to the summary.
__attribute__((format(printf, 2, 3))) void shot_note(shot *picture, const char *format, ...);

void shot_free(shot *picture);

#endif
