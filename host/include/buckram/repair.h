/// Finding where a mesh passes through itself, and moving it until it no longer does.
///
/// These calls look at one set of positions of a scene, and count as a step of it: they empty
/// bk_scene_result, and leave their times and peak memory there. As in any step, welded vertices
/// are one, and pairs that are all prescribed or that the scene's filters exclude are skipped.
#ifndef BUCKRAM_REPAIR_H
#define BUCKRAM_REPAIR_H

#include "buckram.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The intersections of a mesh. The caller owns it, and it may outlive its scene and context, but
/// not the context's allocator.
typedef struct bk_tangles bk_tangles;

/// Accepts NULL.
BK_API void bk_tangles_destroy(bk_tangles *tangles);

enum {
    BK_INTERSECT_CURVES = 1, ///< Also find each pair's kind and segment, and chain the segments.
};

typedef struct bk_intersect_options {
    size_t size;
    uint64_t flags; ///< BK_INTERSECT_ bits.
} bk_intersect_options;

#define BK_INTERSECT_OPTIONS_INIT BK_OPTIONS_INIT(bk_intersect_options)

/// Finds, exactly, the pairs of triangles that have a point in common beyond the vertex or edge
/// that they share by index. A triangle without area is the segment or point that it covers.
/// Triangles with the same three vertices do not intersect each other. On failure `*tangles` is
/// NULL.
BK_API bk_status bk_intersect(bk_scene *scene, bk_view positions,
                              const bk_intersect_options *options, bk_tangles **tangles,
                              bk_error *error);

/// The side of the obstacles on which the rest belongs. An obstacle is a connected surface whose
/// vertices are all prescribed.
typedef enum bk_untangle_side {
    /// Outside a body, inside a container, and otherwise where most of it is already.
    BK_UNTANGLE_SIDE_AUTO = 0,
    BK_UNTANGLE_SIDE_FRONT = 1, ///< From which the corners of most faces run counter-clockwise.
    BK_UNTANGLE_SIDE_BACK = 2,
} bk_untangle_side;

typedef struct bk_untangle_options {
    size_t size;
    double thickness; ///< The whole gap to open between all pairs, in the mesh's units.
    uint64_t rounds;  ///< Searches and pushes before it gives up; 0: 2000.
    uint64_t flags;   ///< BK_INTERSECT_ bits, for what is left.
    uint64_t side;    ///< A bk_untangle_side.
} bk_untangle_options;

#define BK_UNTANGLE_OPTIONS_INIT BK_OPTIONS_INIT(bk_untangle_options)

/// Writes positions near the given ones in which, in the very numbers written, no triangles
/// intersect and bk_detect finds no pair within the thickness. Prescribed vertices, and those far
/// from any such pair and not on the wrong side of an obstacle, keep their values. `untangled` may
/// be the memory of `positions`, must be as precise, and is left alone on error. BK_PINCHED means
/// that the best positions found were written, but that pairs are left. `left` may be NULL; on
/// error `*left` is NULL.
///
/// It gives up early once 200 rounds have brought no better mesh, or 8 very large ones. The budget
/// counts 512 bytes for each intersecting pair. No push is below about 1e-149, so a mesh with
/// shorter edges loses its shape.
BK_API bk_status bk_untangle(bk_scene *scene, bk_view positions, const bk_untangle_options *options,
                             bk_output untangled, bk_tangles **left, bk_error *error);

typedef struct bk_repair_options {
    size_t size;
    /// What was written for the frame before, and what was given for it; zeroed for the first. They
    /// are all the history there is, so a run can go on from any frame. The second may stay zeroed,
    /// but then the corrections flicker where the animation is slow.
    bk_view previous, previous_frame;
    double thickness; ///< The whole gap to open where there is room, in the mesh's units.
    /// About how far cloth that is pinched or caught may be dragged from the frame, in the mesh's
    /// units. 0: 1.5% of the diagonal of the box around the free vertices at rest.
    double reach;
    uint64_t flags; ///< BK_INTERSECT_ bits, for what is left.
    uint64_t side;  ///< A bk_untangle_side.
} bk_repair_options;

#define BK_REPAIR_OPTIONS_INIT BK_OPTIONS_INIT(bk_repair_options)

/// Repairs one frame of an animation: writes positions near `frame` in which, in the very numbers
/// written, no triangles intersect. Layers keep the order that they had in the frame before.
/// BK_PINCHED means that positions were written, but that pairs are left, as where obstacles leave
/// no room. Cloth that was free of itself in the frame before stays so, unless its pins cross it.
/// `repaired` may be the memory of any input, must be as precise as all, and is left alone on
/// error. `left` may be NULL; on error `*left` is NULL.
BK_API bk_status bk_repair_frame(bk_scene *scene, bk_view frame, const bk_repair_options *options,
                                 bk_output repaired, bk_tangles **left, bk_error *error);

typedef enum bk_tangle_count {
    BK_TANGLE_PAIRS = 0,    ///< Pairs of triangles that intersect.
    BK_TANGLE_CURVES = 1,   ///< Polylines, under BK_INTERSECT_CURVES.
    BK_TANGLE_POINTS = 2,   ///< Points of all polylines.
    BK_TANGLE_FOUND = 3,    ///< Pairs of triangles that intersected in the input.
    BK_TANGLE_ROUNDS = 4,   ///< Rounds that bk_untangle ran.
    BK_TANGLE_MOVED = 5,    ///< Vertices that it moved.
    BK_TANGLE_TOUCHING = 6, ///< Length of bk_tangles_touching.
} bk_tangle_count;

/// 0 for NULL, and for a count that this version lacks.
BK_API size_t bk_tangles_count(const bk_tangles *tangles, bk_tangle_count what);

// The arrays belong to `tangles`, and may be NULL if they are empty or were not asked for.

/// Two a pair: the triangles' indices, the lesser first. The pairs are in ascending order.
BK_API const uint32_t *bk_tangles_pairs(const bk_tangles *tangles);

/// After bk_untangle: the vertices of the pairs that are still within the thickness, ascending.
BK_API const uint32_t *bk_tangles_touching(const bk_tangles *tangles);

typedef enum bk_intersection_kind {
    BK_TRIANGLES_CROSS = 0,   ///< Each passes through the other's interior.
    BK_TRIANGLES_TOUCH = 1,   ///< They meet only on a border of one, or one has no area.
    BK_TRIANGLES_OVERLAP = 2, ///< They lie in one plane, and cover a common area.
} bk_intersection_kind;

/// One a pair: a bk_intersection_kind.
BK_API const uint32_t *bk_tangles_kinds(const bk_tangles *tangles);

/// Six a pair: the ends of the common segment, which may be one point, or of a common area's
/// longest extent along an axis. They are off by at most 2^-39 of an edge's length, and rounded.
BK_API const double *bk_tangles_segments(const bk_tangles *tangles);

/// One a pair: the polyline that holds its segment, or UINT32_MAX for a point or an area.
BK_API const uint32_t *bk_tangles_curves(const bk_tangles *tangles);

/// Polyline k has the points from starts[k] up to starts[k + 1]. It ends where its curve ends or
/// branches, and a closed one repeats its first point.
BK_API const uint32_t *bk_tangles_curve_starts(const bk_tangles *tangles);

/// Three a point.
BK_API const double *bk_tangles_curve_points(const bk_tangles *tangles);

#ifdef __cplusplus
}
#endif

#endif
