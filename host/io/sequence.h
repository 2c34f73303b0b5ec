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

/// Before the first frame: if `input` is a point cache, one that is written takes its first frame's
/// number and its sampling, so that it plays at the same times.
bk_status bk_sequence_time_like(bk_sequence *sequence, const char *input, bk_error *error);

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
    /// May be NULL. It chooses the positions of each frame that is written in floats.
    bk_status (*round)(void *user, bk_mesh_parts *frame);
    void *user;
} bk_conversion;

/// Writes frames as one sequence, or one mesh file in another format.
bk_status bk_frames_convert(const bk_conversion *from, const char *path, bk_mesh_size *size,
                            bk_error *error);

#endif
