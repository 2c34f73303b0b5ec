/// Joins the frames of a mesh and of its obstacles into the arrays that one scene takes.
#ifndef BK_IO_STEP_H
#define BK_IO_STEP_H

#include "frames.h"
#include "path.h"

typedef struct bk_vertex_range {
    uint32_t first, count;
} bk_vertex_range;

/// What is known of a mesh that holds its obstacles itself, as the frames of a simulation do.
typedef struct bk_mesh_roles {
    const char *source;  ///< The file that says so, or NULL if nothing is known.
    size_t vertex_count; ///< That the mesh must have. The ranges lie within it.
    const bk_vertex_range *objects, *obstacles, *prescribed; ///< The first include the second.
    size_t object_count, obstacle_count, prescribed_count;
} bk_mesh_roles;

/// For the main mesh and each obstacle. Each may be NULL.
typedef struct bk_object_traits {
    double *friction;
    uint32_t *groups, *masks;
    uint8_t *self_collision;
} bk_object_traits;

typedef struct bk_step_files {
    bk_frame_files mesh; ///< One file gives a step that stands still.
    const bk_frame_files *obstacles;
    size_t obstacle_count;
    const char *pins, *masses, *thickness, *guides; ///< For the main mesh; each may be NULL.
    const char *attachments; ///< May name the obstacles' vertices too; may be NULL.
    /// The main mesh's rigid objects, or NULL. They come after all obstacles, and have its traits.
    const char *rigid;
    bk_object_traits traits;
    bk_mesh_roles roles; ///< Of the main mesh. Its obstacles are numbered after the others.
    bk_file_log log;
} bk_step_files;

/// A scene and one step of it, as views of arrays that it does not own.
typedef struct bk_step_input {
    bk_view start, end;
    bk_triangles triangles;
    bk_scene_options options;
    bk_resolve_options response; ///< Its thickness holds for detection too.
    bool wants_velocities;
} bk_step_input;

/// Holds two frames at a time, however many there are.
typedef struct bk_step_reader bk_step_reader;

/// Reads the first step. `files` must outlive the reader. On failure `*reader` is NULL.
bk_status bk_step_reader_open(const bk_step_files *files, bk_step_reader **reader, bk_error *error);

/// Reads the next frame, which must exist; the last step's end becomes the start.
bk_status bk_step_reader_advance(bk_step_reader *reader, bk_error *error);

/// Goes to any step but the first.
bk_status bk_step_reader_seek(bk_step_reader *reader, size_t step, bk_error *error);

/// Valid until the reader advances. The main mesh is object 0 and comes first; obstacles follow as
/// objects 1, 2, ... and are prescribed. Positions are doubles if any file so far had doubles.
bk_step_input bk_step_reader_input(const bk_step_reader *reader);

/// The main mesh's first frame, without the obstacles.
const bk_mesh *bk_step_reader_mesh(const bk_step_reader *reader);

/// The same for the frame at the step's end. Valid until the reader advances.
const bk_mesh *bk_step_reader_end_mesh(const bk_step_reader *reader);

/// Accepts NULL.
void bk_step_reader_close(bk_step_reader *reader);

// folder.c

/// Orders two names as strcmp does, but runs of digits as numbers. After `.` or `_`, a minus is the
/// number's sign.
int bk_compare_frame_names(const char *a, const char *b);

/// Lists the folder's mesh files, of which there must be one, in that order. `memory` owns the
/// list.
bk_status bk_folder_frames(const char *folder, bk_arena *memory, bk_frame_files *frames,
                           bk_error *error);

/// A shell expands f_*.ply to f_1, f_10, f_2, which nobody means. So if three or more paths differ
/// only in one number, and are in the order of its digits but not of its value, this sorts them by
/// value and returns true. Any other order is taken to be meant.
bool bk_fix_frame_order(const char **paths, size_t count);

#endif
