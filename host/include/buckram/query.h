/// Distances and rays on a scene's mesh, as it stands at one set of positions.
///
/// Each call counts as a step of the scene: it replaces bk_scene_result, whose clocks it fills.
/// Answers are the same bytes on every backend. A call fails with BK_ERROR_INPUT, and writes
/// nothing, for a bad argument or a coordinate that is not finite or is beyond 1e100. If memory or
/// the device fails, or the progress callback cancels, the outputs may be written in part.
#ifndef BUCKRAM_QUERY_H
#define BUCKRAM_QUERY_H

#include "buckram.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Batches of points and rays ----------------------------------------------------------------
// These see all of the mesh, whatever is prescribed or masked. The caller owns the outputs, which
// have a row for each point or ray; those in the options may be NULL. A row without an answer has
// an infinite distance, indices of UINT32_MAX, and zeros elsewhere.

enum {
    /// Ignore `positions`, and keep those of the scene's last step, which saves a refit. That step
    /// must have been a batch of points or rays that succeeded.
    BK_QUERY_SAME_POSITIONS = 1,
    /// For points: the distance is negative inside, also beyond `max_distance`. Inside is where the
    /// winding number, the faces' signed solid angle over 4 pi, exceeds a half in magnitude. So the
    /// mesh may be open, cross itself, face inwards or not be welded. Faces that are flipped
    /// against most of their connected surface count as turned back. Copies of a face count once,
    /// and opposite ones cancel, as in a wall between two solids. But an object that has every face
    /// from both sides counts as one surface. For objects, see bk_object_distances.
    BK_QUERY_SIGNED = 2,
};

typedef struct bk_closest_options {
    size_t size;
    double max_distance; ///< Nothing farther is found; 0: no limit.
    uint32_t object;     ///< 1 + the only object to look at; 0: all.
    uint32_t flags;      ///< BK_QUERY_ bits.
    uint32_t *faces;     ///< One a row: the triangle's index; UINT32_MAX on a rod or loose point.
    uint32_t *vertices;  ///< Three a row: the corners. A rod or loose point repeats its last.
    double *weights;     ///< Three a row: the corners' shares of the point, from 0 to 1.
    double *points;      ///< Three a row: the point on the mesh.
} bk_closest_options;

#define BK_CLOSEST_OPTIONS_INIT BK_OPTIONS_INIT(bk_closest_options)

/// Finds, for each of `points`, the closest point of the faces, rods and loose points. Of equal
/// distances, the lowest face wins.
BK_API bk_status bk_closest_points(bk_scene *scene, bk_view positions, bk_view points,
                                   const bk_closest_options *options, double *distances,
                                   bk_error *error);

typedef struct bk_ray_options {
    size_t size;
    double min_distance; ///< Nearer hits are ignored, as for a ray that leaves the surface.
    double max_distance; ///< Farther hits are ignored; 0: no limit.
    uint32_t object;     ///< 1 + the only object to look at; 0: all.
    uint32_t flags;      ///< BK_QUERY_SAME_POSITIONS, or 0.
    uint32_t *faces;     ///< One a row: the triangle's index.
    uint32_t *vertices;  ///< Three a row: its corners.
    double *weights;     ///< Three a row: their shares of the hit, from 0 to 1.
    double *points;      ///< Three a row: the hit.
} bk_ray_options;

#define BK_RAY_OPTIONS_INIT BK_OPTIONS_INIT(bk_ray_options)

/// Finds the first face that each ray meets, from either side; of equal distances, the lowest. No
/// ray passes between faces that share an edge or a corner. A face without area, or seen edge
/// on, may be hit or not by a ray that is within rounding of it. Directions may have any length but
/// zero, and distances are in the mesh's units.
BK_API bk_status bk_cast_rays(bk_scene *scene, bk_view positions, bk_view origins,
                              bk_view directions, const bk_ray_options *options, double *distances,
                              bk_error *error);

// ---- Pairs within a distance -------------------------------------------------------------------

enum {
    /// Leave out, unless they touch, the pairs that bk_detect takes for close along the surface at
    /// a thickness of `distance`.
    BK_PROXIMITY_SKIP_SURFACE = 1,
};

typedef struct bk_proximity_options {
    size_t size;
    double distance; ///< In the mesh's units. The scene's thicknesses are not added to it.
    uint64_t flags;  ///< BK_PROXIMITY_ bits.
} bk_proximity_options;

#define BK_PROXIMITY_OPTIONS_INIT BK_OPTIONS_INIT(bk_proximity_options)

/// Fills bk_scene_result's pair arrays and counts with all vertex-face and edge-edge pairs within
/// the distance that could collide: they share no vertex, have a free one, and are not masked. None
/// is missed, and none is farther by more than 1e-12 of its largest coordinate difference. Times
/// are 0. A normal points from the second side to the first, and is zero where they touch. Faces
/// with the same three corners count once, under the first one's index. An edge that passes through
/// a face is not such a pair; bk_intersect finds those.
BK_API bk_status bk_proximity(bk_scene *scene, bk_view positions,
                              const bk_proximity_options *options, bk_error *error);

/// After bk_proximity, one a row; else NULL. The scene owns it, until its next step.
BK_API const double *bk_result_distances(const bk_result *result);

/// Likewise, six a row: the closest point of the vertex or first edge, and that of the other side.
BK_API const double *bk_result_closest_points(const bk_result *result);

// ---- The least distance between objects --------------------------------------------------------

typedef struct bk_object_distance_options {
    size_t size;
    double max_distance; ///< Objects that are farther apart get infinity, sooner; 0: no limit.
    /// If not NULL, receives six a pair: the closest point of each object, or zeros for infinity.
    double *points;
    uint64_t flags; ///< BK_QUERY_SIGNED or 0.
} bk_object_distance_options;

#define BK_OBJECT_DISTANCE_OPTIONS_INIT BK_OPTIONS_INIT(bk_object_distance_options)

/// Writes the least distance between the surfaces, rods and loose points of each pair of objects,
/// whatever is prescribed or masked: 0 where they cross, infinity if one is empty. `pairs` holds
/// two different objects a pair. NULL stands for all n (n - 1) / 2 pairs, in the order (0, 1),
/// (0, 2), ..., (1, 2), ..., and `pair_count` must then be that number. Each object that is named
/// costs a refit, so bk_proximity is the better start for thousands of objects.
///
/// With BK_QUERY_SIGNED, two objects whose faces cross, or lie inside the other, get minus their
/// penetration depth: the length of a translation after which they at most touch. Moving the second
/// by the first's point minus its own is that translation. It is the shortest one for convex
/// objects, as in bk_convex_distances. For others it is the shortest that a local search from many
/// directions finds, so the depth may be too large, but is never too small. Overlaps below 1e-11
/// of the largest coordinate count as touching. Rods and loose points have no depth.
BK_API bk_status bk_object_distances(bk_scene *scene, bk_view positions, const uint32_t *pairs,
                                     size_t pair_count, const bk_object_distance_options *options,
                                     double *distances, bk_error *error);

// ---- Distance fields ---------------------------------------------------------------------------

/// An octree of signed distances, which answers in a time that does not depend on the mesh.
typedef struct bk_field bk_field;

enum {
    BK_FIELD_UNSIGNED = 1, ///< Distances are positive inside too.
};

typedef struct bk_field_options {
    size_t size;
    double tolerance; ///< The error aimed at, in the mesh's units; 0: its longest side over 256.
    double band;      ///< Beyond this distance the error may grow by a tenth of the excess.
    uint32_t object;  ///< 1 + the only object to look at; 0: all.
    uint32_t flags;   ///< BK_FIELD_ bits.
} bk_field_options;

#define BK_FIELD_OPTIONS_INIT BK_OPTIONS_INIT(bk_field_options)

/// Bakes the distances of bk_closest_points. The tolerance is checked at 27 points of each cell and
/// is not a proven bound. Where signs contradict each other, as they may for an open mesh, the
/// field becomes unsigned, with a warning. It needs the scene no longer, but lives in its context
/// and its budget. Fails for an empty mesh, and for a tolerance that needs over 2^22 cells. On
/// failure `*field` is NULL.
///
/// The error is certain only to be below half the diagonal between a cell's values, and values
/// jump by about the error where cells of different sizes meet. An unsigned distance has a crease
/// on the surface, so the number of cells then grows with the inverse square of the tolerance.
BK_API bk_status bk_field_create(bk_scene *scene, bk_view positions,
                                 const bk_field_options *options, bk_field **field,
                                 bk_error *error);

/// Accepts NULL. Destroy a field before its context.
BK_API void bk_field_destroy(bk_field *field);

/// Always allocated by the library, so that it can grow at the end.
typedef struct bk_field_info {
    double low[3], side; ///< The cube that the octree fills.
    double tolerance;
    uint64_t cells, bytes;
    uint32_t depth, is_signed;
} bk_field_info;

/// Valid while the field lives; NULL for NULL.
BK_API const bk_field_info *bk_field_describe(const bk_field *field);

/// Writes a distance for each point, and three numbers of its gradient unless that is NULL. The
/// gradient is the interpolant's, so its length is near 1 only away from ridges. Outside the cube
/// distances are the least that those on its boundary allow.
BK_API bk_status bk_field_sample(bk_field *field, bk_view points, double *distances,
                                 double *gradients, bk_error *error);

#ifdef __cplusplus
}
#endif

#endif
