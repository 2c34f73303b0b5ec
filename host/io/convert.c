// Frames into another format.
#include "formats.h"
#include "sequence.h"

static bk_status add_frames(bk_sequence *sequence, const bk_conversion *from, const bk_mesh *first,
                            bool holds_floats, bk_error *error) {
    const bk_mesh_parts start = bk_mesh_moved(first, bk_mesh_positions(first));
    if (from->adds_mesh) BK_TRY(bk_sequence_add_mesh(sequence, &start, false, from->log, error));
    bk_status status = bk_sequence_time_like(sequence, *from->frames.paths, error);
    for (size_t i = 0; status == BK_OK && i < from->frames.count; i++) {
        bk_mesh *later = NULL;
        if (i > 0) BK_TRY(bk_frames_load(from->frames, i, first, from->log, &later, error));
        bk_mesh_parts parts = later ? bk_mesh_moved(first, bk_mesh_positions(later)) : start;
        if (holds_floats && from->round) status = from->round(from->user, &parts);
        if (status == BK_OK) status = bk_sequence_add(sequence, &parts, error);
        bk_mesh_destroy(later);
    }
    return status;
}

static bk_status write_sequence(const bk_conversion *from, const bk_mesh *first, const char *path,
                                bk_error *error) {
    bk_sequence *sequence = NULL;
    BK_TRY(bk_sequence_open(path, from->frames.count, from->frame_rate, &sequence, error));
    const bool holds_floats = bk_mesh_format_of(path) != BK_FORMAT_PVD;
    return bk_sequence_close(sequence, add_frames(sequence, from, first, holds_floats, error),
                             error);
}

bk_status bk_frames_convert(const bk_conversion *from, const char *path, bk_mesh_size *size,
                            bk_error *error) {
    const bool is_sequence =
        from->frames.count > 1 || bk_format_is_sequence(bk_mesh_format_of(path));
    BK_TRY(is_sequence ? bk_sequence_check(path, error) : bk_mesh_check_output(path, error));
    bk_mesh *first = NULL;
    BK_TRY(bk_frames_load(from->frames, 0, NULL, from->log, &first, error));
    *size = (bk_mesh_size){first->positions.count, first->triangles.count};
    const bk_status status =
        is_sequence ? write_sequence(from, first, path, error)
                    : bk_mesh_write_frame(path, first, bk_mesh_positions(first), error);
    bk_mesh_destroy(first);
    return status;
}
