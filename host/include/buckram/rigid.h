/// Objects that are placed by poses: their collisions along screw motions, their collisions and
/// distances at rest, a haptic proxy, and convex shapes. Each call copies what it needs from the
/// caller's arrays.
#ifndef BUCKRAM_RIGID_H
#define BUCKRAM_RIGID_H

#include "query.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Turns a point about the origin, and then adds `position`. Zeroed, it changes nothing.
typedef struct bk_pose {
    double position[3];
    double rotation[4]; ///< A quaternion x, y, z, w, of any length. All zero: no rotation.
} bk_pose;

// ---- Screw motions -----------------------------------------------------------------------------

/// An object's step. Within its parent's frame it goes from `start` to `end` along a screw: it
/// turns about one axis, and slides along that axis, at steady rates.
typedef struct bk_move {
    bk_pose start, end;
    /// Zero takes the shorter way round, and is refused for half a turn. Otherwise it is the axis
    /// in the parent's frame times the angle in degrees, counter-clockwise, and the screw nearest
    /// to it is taken: one must be within 90 degrees. Whole turns are about this very axis, through
    /// the object's origin.
    double turn[3];
    size_t parent; ///< 1 + the index of an earlier object; 0: the world.
} bk_move;

enum {
    BK_RIGID_EARLIEST = 1,    ///< Find only the first collision, which is faster.
    BK_RIGID_SKIP_JOINTS = 2, ///< Let each object pass through its own parent.
};

typedef struct bk_rigid_options {
    size_t size;
    double thickness; ///< The whole gap within which a pair collides, in the mesh's units.
    uint64_t flags;   ///< BK_RIGID_ bits.
} bk_rigid_options;

#define BK_RIGID_OPTIONS_INIT BK_OPTIONS_INIT(bk_rigid_options)

/// As bk_detect, for a step in which each of the scene's objects makes its move. The poses act on
/// the scene's rest shape. Only pairs of two objects are looked at; none is missed, and no time is
/// late. An object without vertices is a frame for others. Fails with BK_ERROR_INPUT unless there
/// is one valid move for each object.
///
/// Points and normals are in the world's frame. At its time, a pair is within 1.002 times the
/// thickness, plus the rounding that docs/internals/detection.md bounds. The exception is a capped
/// pair: one that stays at a gap g while its paths bend with an acceleration A takes about
/// sqrt(A / g) chords, and is called a hit after 2,048 in one piece of the step. Motion that both
/// objects inherit from a common ancestor costs nothing.
BK_API bk_status bk_detect_rigid(bk_scene *scene, const bk_move *moves, size_t move_count,
                                 const bk_rigid_options *options, bk_error *error);

/// Writes each object's pose in the world at `time`, from 0 to 1, with a unit quaternion. It fails
/// as bk_detect_rigid does, and then leaves `poses` alone.
BK_API bk_status bk_poses_at(bk_context *context, const bk_move *moves, size_t move_count,
                             double time, bk_pose *poses, bk_error *error);

// ---- Rigid meshes at poses ---------------------------------------------------------------------
// The poses act on the scene's rest shape. The first of these calls builds a tree of oriented boxes
// for each object, and later ones visit only the parts that are close. They see faces,
// rods and loose points, whatever is prescribed or masked. An object inside another is apart from
// it, and the scene's thicknesses are not added.
//
// `poses` holds one or more sets, each with a pose for every object. `pairs` is as for
// bk_object_distances. The outputs have a row for each pair of the first set, then of the second,
// and so on. Bad input is refused before anything is written; after another failure some rows may
// be. Let a pair's size be the distance between its two positions plus the largest coordinates of
// its rest shapes.

/// Writes 1 where two objects cross, touch, or are within `options.thickness`, and otherwise 0.
/// None is missed, and none is farther by more than 1e-12 of its size. `options.flags` must be 0.
BK_API bk_status bk_rigid_collisions(bk_scene *scene, const bk_pose *poses, size_t pose_count,
                                     const uint32_t *pairs, size_t pair_count,
                                     const bk_rigid_options *options, uint8_t *collisions,
                                     bk_error *error);

/// Writes the least distances, within 1e-12 of each pair's size: 0 where bk_rigid_collisions finds
/// a collision, and infinity for an empty object. Points are in the world's frame.
/// `options.flags` must be 0.
BK_API bk_status bk_rigid_distances(bk_scene *scene, const bk_pose *poses, size_t pose_count,
                                    const uint32_t *pairs, size_t pair_count,
                                    const bk_object_distance_options *options, double *distances,
                                    bk_error *error);

typedef struct bk_proxy_options {
    size_t size;
    /// A turn of one radian costs as much as a move of this length. 0 takes the tool's radius of
    /// gyration, and at least the thickness. A long one holds the goal's rotation, for a device
    /// that gives no torque.
    double lever;
    /// Each that is not NULL receives three numbers, in the world's frame: what a spring of unit
    /// stiffness from the proxy does to the goal. The torque is about the goal's position.
    double *force, *torque;
} bk_proxy_options;

#define BK_PROXY_OPTIONS_INIT BK_OPTIONS_INIT(bk_proxy_options)

/// One tick of haptic rendering. The object `tool`, which may be one loose point, is the proxy: it
/// goes from `poses[tool]` towards `goal`, the device's pose, and slides without friction over the
/// other objects at the gap `thickness`. `poses` is one set, and only `poses[tool]` is written.
///
/// The proxy passes through nothing. It ends no nearer to an object than 0.98 of the thickness, or
/// of its gap at the start if that is less. Other objects may move between calls by less than that
/// gap, and push it. The work of a call is bounded. A tool keeps up with its goal, whose last pose
/// the scene remembers, but may take a few calls to slide further than the goal has moved.
///
/// It runs on the calling thread on every backend, and allocates only in a scene's first tick.
/// Fails with BK_ERROR_INPUT if the proxy touches an object at the start, or the thickness is below
/// 1e-9 of the coordinates. Nothing is written after a failure.
BK_API bk_status bk_move_proxy(bk_scene *scene, bk_pose *poses, size_t pose_count, uint32_t tool,
                               const bk_pose *goal, double thickness,
                               const bk_proxy_options *options, bk_error *error);

// ---- Convex shapes -----------------------------------------------------------------------------

/// All that lies within `radius` of the convex hull of some points, which `pose` places. One point
/// makes a sphere, and two make a capsule. Shapes may share points.
typedef struct bk_convex {
    uint32_t first, count; ///< A run of at least one of the points.
    double radius;
    bk_pose pose;
} bk_convex;

/// Each array that is not NULL receives a row for each pair.
typedef struct bk_convex_options {
    size_t size;
    /// Three a row: the unit direction in which the second shape leaves the first soonest.
    double *normals;
    /// Six a row: a point of each shape. The second is the first plus distance times normal.
    double *points;
    /// One a row: by how much the true distance may exceed the reported one, rounding apart.
    double *errors;
} bk_convex_options;

#define BK_CONVEX_OPTIONS_INIT BK_OPTIONS_INIT(bk_convex_options)

/// Writes each pair's distance, which is negative where the shapes overlap: then it is minus the
/// length of the shortest translation that parts them. `pairs` has two indices of shapes a pair.
/// Bad input is refused before anything is written; after another failure some rows may be.
///
/// Let a pair's size be the sum of its hulls' extents and their offset. A distance (GJK) is within
/// 1e-12 of the size, a depth (EPA) within 1e-9, and the points within about 1e-6. The work is
/// capped at 256 supports and 2,048 vertices, and each support scans all of a shape's points. The
/// cap is met where thousands of faces are equally deep, as at the centre of a fine ball. `errors`
/// then says what is known, and the points are rough. Whatever the error, moving the second shape
/// by minus the distance along the normal leaves the two touching.
BK_API bk_status bk_convex_distances(bk_context *context, bk_view points, const bk_convex *shapes,
                                     size_t shape_count, const uint32_t *pairs, size_t pair_count,
                                     const bk_convex_options *options, double *distances,
                                     bk_error *error);

/// Convex shapes that stay while their poses change. It belongs to its context as a scene does.
typedef struct bk_convex_set bk_convex_set;

/// Takes up to 2^26 shapes as bk_convex_distances does. On failure `*set` is NULL.
BK_API bk_status bk_convex_set_create(bk_context *context, bk_view points, const bk_convex *shapes,
                                      size_t shape_count, bk_convex_set **set, bk_error *error);

/// Accepts NULL.
BK_API void bk_convex_set_destroy(bk_convex_set *set);

/// Finds the pairs of shapes that overlap, touch, or are within `distance`. `poses` has one for
/// each shape, in place of its own; NULL takes their own. `*pairs` has two indices a pair, the
/// lesser first, and is sorted. The set owns it until its next call. A failure gives no pairs.
///
/// No pair is missed. One may be farther apart by 1e-11 of its size, radii included, plus 2e-14 of
/// its points' coordinates before they are posed. The pairs do not count against a memory budget.
BK_API bk_status bk_convex_set_pairs(bk_convex_set *set, const bk_pose *poses, size_t pose_count,
                                     double distance, const uint32_t **pairs, size_t *pair_count,
                                     bk_error *error);

#ifdef __cplusplus
}
#endif

#endif
