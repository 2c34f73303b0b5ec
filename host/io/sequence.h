/// The frames of one mesh in a ParaView collection (.pvd), a point cache (.pc2) or an animated
/// glTF binary (.glb). It holds no frames in memory. Nothing appears before the sequence is closed,
/// so a bad later frame leaves earlier files as they were.
#ifndef BK_IO_SEQUENCE_H
#define BK_IO_SEQUENCE_H

#include "step.h"

typedef struct bk_sequence bk_sequence;

/// Touches nothing, and fails with BK_ERROR_INPUT where no sequence could be written to `path`.
bk_status bk_sequence_check(const char *path, bk_error *error);

/// Frame i is at the time i / `frame_rate`. `path` must outlive the sequence, which must be given
/// `frame_count` frames. On failure `*sequence` is NULL.
bk_status bk_sequence_open(const char *path, size_t frame_count, double frame_rate,
                           bk_sequence **sequence, bk_error *error);

/// NAME.pvd puts the frame into NAME_0000.vtp and so on. The other two formats round to floats.
/// glTF takes texture coordinates, groups and materials from the first frame's `original`.
bk_status bk_sequence_add(bk_sequence *sequence, const bk_mesh_parts *frame, bk_error *error);

/// Gives NAME.pc2 its mesh, NAME.obj, and does nothing for other formats. The user did not name
/// that file, so one that exists stays unless `replaces`, with a warning if it is another mesh.
bk_status bk_sequence_add_mesh(bk_sequence *sequence, const bk_mesh_parts *first, bool replaces,
                               bk_file_log log, bk_error *error);

/// The floats that a reader gets for the frame that was added last; empty for .pvd. They are what a
/// claim about the file must be checked on: glTF stores a frame as its difference from the first,
/// which can round even a frame of floats. Valid until the next frame.
bk_view bk_sequence_rounded(const bk_sequence *sequence);

/// As bk_output_file_close, for all the files.
bk_status bk_sequence_close(bk_sequence *sequence, bk_status status, bk_error *error);

typedef struct bk_mesh_size {
    size_t vertices, triangles;
} bk_mesh_size;

typedef struct bk_conversion {
    bk_frame_files frames;
    double frame_rate;
    bool adds_mesh; ///< As bk_sequence_add_mesh.
    bk_file_log log;
    /// May be NULL. It sees each frame that is written in floats, and those floats.
    bk_status (*check)(void *user, const bk_mesh_parts *frame, bk_view rounded);
    void *user;
} bk_conversion;

/// Writes frames as one sequence, or one mesh file in another format.
bk_status bk_frames_convert(const bk_conversion *from, const char *path, bk_mesh_size *size,
                            bk_error *error);

#endif
