// Mesh files into another format.
#include "formats.h"
#include "sequence.h"

static bk_status add_frames(bk_sequence *sequence, bk_frame_files frames, const bk_mesh *first,
                            bk_file_log log, bk_error *error) {
    bk_status status = BK_OK;
    for (size_t i = 0; status == BK_OK && i < frames.count; i++) {
        bk_mesh *later = NULL;
        if (i > 0) BK_TRY(bk_mesh_load(frames.paths[i], first, log, &later, error));
        const bk_mesh_parts parts = bk_mesh_moved(first, bk_mesh_positions(later ? later : first));
        status = bk_sequence_add(sequence, &parts, error);
        bk_mesh_destroy(later);
    }
    return status;
}

static bk_status write_sequence(bk_frame_files frames, const bk_mesh *first, bk_file_log log,
                                double frame_rate, const char *path, bk_error *error) {
    bk_sequence *sequence = NULL;
    BK_TRY(bk_sequence_open(path, frames.count, frame_rate, &sequence, error));
    return bk_sequence_close(sequence, add_frames(sequence, frames, first, log, error), error);
}

bk_status bk_frames_convert(bk_frame_files frames, double frame_rate, const char *path,
                            bk_file_log log, bk_mesh_size *size, bk_error *error) {
    const bool is_sequence = frames.count > 1 || bk_format_is_sequence(bk_mesh_format_of(path));
    BK_TRY(is_sequence ? bk_sequence_check(path, error) : bk_mesh_check_output(path, error));
    bk_mesh *first = NULL;
    BK_TRY(bk_mesh_load(frames.paths[0], NULL, log, &first, error));
    *size = (bk_mesh_size){first->positions.count, first->triangles.count};
    const bk_status status =
        is_sequence ? write_sequence(frames, first, log, frame_rate, path, error)
                    : bk_mesh_write_frame(path, first, bk_mesh_positions(first), error);
    bk_mesh_destroy(first);
    return status;
}
