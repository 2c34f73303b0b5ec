/// The frames of one mesh in a ParaView collection (.pvd) or a point cache (.pc2). Nothing appears
/// before the sequence is closed, so a bad later frame leaves earlier files as they were.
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

/// NAME.pvd puts the frame into NAME_0000.vtp and so on. A point cache takes only the positions,
/// rounded to floats.
bk_status bk_sequence_add(bk_sequence *sequence, const bk_mesh_parts *frame, bk_error *error);

/// As bk_output_file_close, for all the files.
bk_status bk_sequence_close(bk_sequence *sequence, bk_status status, bk_error *error);

typedef struct bk_mesh_size {
    size_t vertices, triangles;
} bk_mesh_size;

/// Writes mesh files as one sequence, or one mesh file in another format.
bk_status bk_frames_convert(bk_frame_files frames, double frame_rate, const char *path,
                            bk_file_log log, bk_mesh_size *size, bk_error *error);

#endif
