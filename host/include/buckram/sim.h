/// Cloth and rods among obstacles, without intersections. This is libbuckram-sim.
///
/// A scene is JSON, which docs/reference/scenes.md describes. Its frames are the same bytes on
/// every backend and thread count. A simulation serves one thread at a time, as its context does.
#ifndef BUCKRAM_SIM_H
#define BUCKRAM_SIM_H

#include "buckram.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A scene and its state at one frame. It owns all that its accessors return, and they take NULL
/// for an empty simulation.
typedef struct bk_sim bk_sim;

/// A mesh in the caller's memory, which a scene names in place of a file.
typedef struct bk_sim_mesh {
    const char *name;
    bk_view positions;
    bk_triangles triangles;
    const uint32_t *edges; ///< Two vertex indices each.
    size_t edge_count;
} bk_sim_mesh;

/// Nothing that it points to is used after the simulation has been created.
typedef struct bk_sim_options {
    size_t size;
    uint64_t resolution;  ///< In place of the scene's `resolution`; 0: the scene's.
    const char *response; ///< In place of the scene's `response`; NULL: the scene's.
    /// Where relative paths begin. NULL: the scene file's folder, or for text the working one.
    const char *directory;
    const bk_sim_mesh *meshes; ///< Their names are looked up before any file.
    size_t mesh_count;
    /// Hears of what is legal but suspect, such as a start that intersects.
    void (*log)(void *user, bk_log_level level, const char *message);
    void *user;
} bk_sim_options;

#define BK_SIM_OPTIONS_INIT BK_OPTIONS_INIT(bk_sim_options)

/// Reads a scene file and its meshes, and stands at frame 0. The context must outlive the
/// simulation. On failure `*sim` is NULL; BK_ERROR_INPUT names the file and the place in it.
BK_API bk_status bk_sim_create_from_file(bk_context *context, const char *path,
                                         const bk_sim_options *options, bk_sim **sim,
                                         bk_error *error);

/// The same for a scene in NUL-terminated UTF-8.
BK_API bk_status bk_sim_create_from_text(bk_context *context, const char *text,
                                         const bk_sim_options *options, bk_sim **sim,
                                         bk_error *error);

/// Accepts NULL.
BK_API void bk_sim_destroy(bk_sim *sim);

/// The names of the scenes that are built in; NULL past the last. The strings are constants.
BK_API const char *bk_sim_example_name(size_t index);

/// A built-in scene's text, which is a constant, or NULL if none has that name.
BK_API const char *bk_sim_example_text(const char *name);

// ---- Running -----------------------------------------------------------------------------------

/// Goes to the next frame, also beyond the scene's last. BK_PINCHED: it did, but obstacles pinch
/// some vertices. After an error, or when the context's callback cancels, it is where it was.
BK_API bk_status bk_sim_advance(bk_sim *sim, bk_error *error);

/// Pulls a vertex towards `target`, three numbers that are copied, until the next call; NULL lets
/// go. Fails with BK_ERROR_INPUT for a prescribed vertex, or one that does not exist.
BK_API bk_status bk_sim_drag(bk_sim *sim, uint32_t vertex, const double *target, bk_error *error);

/// Points `*bytes` at a checkpoint, which the simulation owns until it is saved again or destroyed.
/// Fails if memory runs out.
BK_API bk_status bk_sim_save(bk_sim *sim, const void **bytes, size_t *size, bk_error *error);

/// Goes to a checkpoint's frame. Every later release opens it, and in the one that saved it the
/// next frames are the same bytes again; a drag is no part of it. A failure changes nothing, and is
/// BK_ERROR_INPUT if the checkpoint is damaged, of another scene or of a later format.
BK_API bk_status bk_sim_restore(bk_sim *sim, const void *bytes, size_t size, bk_error *error);

// ---- State -------------------------------------------------------------------------------------

/// Packed doubles, for all objects in the scene's order. Valid until the next advance or restore.
BK_API bk_view bk_sim_positions(const bk_sim *sim);

/// Likewise, in metres a second.
BK_API bk_view bk_sim_velocities(const bk_sim *sim);

/// Three for each object: the force in newtons from its contacts with the others, friction
/// included, as the mean over the last advance. Pins, seams and the air are not in it. Valid as
/// long, and zero at frame 0 and after a restore.
BK_API const double *bk_sim_forces(const bk_sim *sim);

/// Likewise the torque, about the object's centre of mass, or about the mean of its vertices if all
/// are prescribed.
BK_API const double *bk_sim_torques(const bk_sim *sim);

/// The BK_SIM_COUNT_PINCHED vertices that obstacles pinch, ascending. Valid as long.
BK_API const uint32_t *bk_sim_pinched(const bk_sim *sim);

/// The BK_SIM_COUNT_TANGLED vertices that may pass through others, to come apart after a pinch.
/// Ascending, and valid as long.
BK_API const uint32_t *bk_sim_tangled(const bk_sim *sim);

/// Constant while the simulation lives, as are the next three.
BK_API bk_triangles bk_sim_triangles(const bk_sim *sim);

/// The edges of rods, two vertex indices each.
BK_API const uint32_t *bk_sim_edges(const bk_sim *sim, size_t *count);

/// One for each vertex: 1 for those of obstacles, pins and handles, else 0.
BK_API const uint8_t *bk_sim_prescribed(const bk_sim *sim);

/// Always allocated by the library, so that it can grow at the end. No string is NULL.
typedef struct bk_sim_object_info {
    const char *name; ///< May be empty.
    const char *kind; ///< "cloth", "rod", "obstacle" or "rigid".
    double thickness; ///< A rod's is its diameter.
    uint32_t first_vertex, vertex_count;
    uint32_t first_triangle, triangle_count;
    uint32_t first_edge, edge_count;
} bk_sim_object_info;

/// Each copy is an object of its own. NULL past the last.
BK_API const bk_sim_object_info *bk_sim_object_at(const bk_sim *sim, size_t index);

/// Those from _STEPS to _RIGID_VERTICES describe the last advance, and are 0 after a restore.
typedef enum bk_sim_counter {
    BK_SIM_COUNT_FRAME = 0,  ///< The present frame; the start is 0.
    BK_SIM_COUNT_FRAMES = 1, ///< The scene's last frame.
    BK_SIM_COUNT_OBJECTS = 2,
    BK_SIM_COUNT_STEPS = 3,
    BK_SIM_COUNT_RETRIES = 4,        ///< Steps that were taken again, shorter.
    BK_SIM_COUNT_ROUNDS = 5,         ///< Detections that bk_resolve ran.
    BK_SIM_COUNT_ITERATIONS = 6,     ///< Of the implicit solves.
    BK_SIM_COUNT_CONTACTS = 7,       ///< Summed over the steps.
    BK_SIM_COUNT_RIGID_VERTICES = 8, ///< Moved by the fail-safe, summed over the steps.
    BK_SIM_COUNT_PINCHED = 9,        ///< Length of bk_sim_pinched.
    BK_SIM_COUNT_TANGLED = 10,       ///< Length of bk_sim_tangled.
} bk_sim_counter;

/// 0 for an unknown counter.
BK_API size_t bk_sim_count(const bk_sim *sim, bk_sim_counter what);

/// From BK_SIM_SECONDS_TOTAL on, these are the clock's time for the last advance.
typedef enum bk_sim_timer {
    BK_SIM_SECONDS_TIME = 0,  ///< The scene's time at the present frame.
    BK_SIM_SECONDS_FRAME = 1, ///< The scene's time between frames.
    BK_SIM_SECONDS_TOTAL = 2,
    BK_SIM_SECONDS_DYNAMICS = 3,  ///< Forces and the implicit solves.
    BK_SIM_SECONDS_COLLISION = 4, ///< The rest are its parts, as in bk_stage.
    BK_SIM_SECONDS_REFIT = 5,
    BK_SIM_SECONDS_PAIRS = 6,
    BK_SIM_SECONDS_CCD = 7,
    BK_SIM_SECONDS_RESPONSE = 8,
} bk_sim_timer;

/// 0 for an unknown timer.
BK_API double bk_sim_seconds(const bk_sim *sim, bk_sim_timer what);

#ifdef __cplusplus
}
#endif

#endif
