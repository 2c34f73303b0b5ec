#include "sequence.h"

#include "formats.h"
#include "little_endian.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/// A frame of a collection that is written, and waits to be renamed.
typedef struct staged_frame {
    char *path;
    bk_output_file *file;
} staged_frame;

struct bk_sequence {
    const char *path;
    bk_output_file *file;
    bool is_collection;
    size_t frame_count, added;
    double frame_rate;
    bk_array frames;
};

bk_status bk_sequence_check(const char *path, bk_error *error) {
    const bk_mesh_format format = bk_mesh_format_of(path);
    if (!bk_format_is_sequence(format))
        return BK_BAD_INPUT(error, path, "the name of a sequence must end in .pvd or .pc2");
    if (format == BK_FORMAT_PVD && !bk_xml_can_hold(bk_path_name(path)))
        return BK_BAD_INPUT(error, path,
                            "the name goes into XML, so it must be UTF-8 without control "
                            "characters");
    return bk_output_file_check(path, error);
}

bk_status bk_sequence_open(const char *path, size_t frame_count, double frame_rate,
                           bk_sequence **sequence, bk_error *error) {
    *sequence = NULL;
    BK_TRY(bk_sequence_check(path, error));
    bk_sequence *opened = calloc(1, sizeof *opened);
    if (!opened) return BK_NO_MEMORY(error, path);
    *opened = (bk_sequence){.path = path,
                            .is_collection = bk_mesh_format_of(path) == BK_FORMAT_PVD,
                            .frame_count = frame_count,
                            .frame_rate = frame_rate};
    const bk_status status = bk_output_file_open(path, &opened->file, error);
    if (status != BK_OK) return bk_sequence_close(opened, status, error);
    if (opened->is_collection)
        bk_output_file_print(opened->file,
                             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                             "<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n");
    *sequence = opened;
    return BK_OK;
}

static char *frame_path(const bk_sequence *sequence) {
    const int stem = (int)(strrchr(sequence->path, '.') - sequence->path);
    const size_t size = (size_t)stem + 32;
    char *path = malloc(size);
    if (path) snprintf(path, size, "%.*s_%04zu.vtp", stem, sequence->path, sequence->added);
    return path;
}

static bk_status add_frame_file(bk_sequence *sequence, const bk_mesh_parts *frame,
                                bk_error *error) {
    const staged_frame fresh = {frame_path(sequence), NULL};
    if (!fresh.path || !bk_array_append(&sequence->frames, &fresh, 1, sizeof fresh)) {
        free(fresh.path);
        return BK_NO_MEMORY(error, sequence->path);
    }
    staged_frame *added = (staged_frame *)sequence->frames.data + sequence->frames.count - 1;
    BK_TRY(bk_output_file_check(added->path, error));
    BK_TRY(bk_output_file_open(added->path, &added->file, error));
    BK_TRY(bk_vtp_write(added->file, added->path, frame, error));
    bk_output_file_real(sequence->file, "<DataSet timestep=\"",
                        (double)sequence->added / sequence->frame_rate);
    bk_output_file_text(sequence->file, "\" part=\"0\" file=\"");
    bk_xml_write_text(sequence->file, bk_path_name(added->path));
    bk_output_file_text(sequence->file, "\"/>\n");
    return bk_output_file_finish(added->file, error);
}

static bk_status begin_cache(const bk_sequence *sequence, size_t vertex_count, bk_error *error) {
    if (vertex_count > INT32_MAX || sequence->frame_count > INT32_MAX)
        return BK_BAD_INPUT(error, sequence->path, "more than %d vertices or frames", INT32_MAX);
    const uint32_t version = 1;
    const double first_frame = 0, frames_a_sample = 1;
    bk_output_file_write(sequence->file, "POINTCACHE2", sizeof "POINTCACHE2");
    bk_write_little_word(sequence->file, version);
    bk_write_little_word(sequence->file, (uint32_t)vertex_count);
    bk_write_little_floats(sequence->file, &first_frame, 1);
    bk_write_little_floats(sequence->file, &frames_a_sample, 1);
    bk_write_little_word(sequence->file, (uint32_t)sequence->frame_count);
    return BK_OK;
}

static bk_status add_sample(const bk_sequence *sequence, bk_view positions, bk_error *error) {
    if (sequence->added == 0) BK_TRY(begin_cache(sequence, positions.count, error));
    for (size_t i = 0; i < positions.count; i++) {
        double point[3];
        bk_view_point(positions, i, point);
        for (int axis = 0; axis < 3; axis++)
            if (fabs(point[axis]) > FLT_MAX)
                return BK_BAD_INPUT(error, sequence->path,
                                    "frame %zu, vertex %zu: %c is too large for a float",
                                    sequence->added, i, 'x' + axis);
        bk_write_little_floats(sequence->file, point, 3);
    }
    return BK_OK;
}

bk_status bk_sequence_add(bk_sequence *sequence, const bk_mesh_parts *frame, bk_error *error) {
    BK_TRY(sequence->is_collection ? add_frame_file(sequence, frame, error)
                                   : add_sample(sequence, frame->positions, error));
    sequence->added++;
    return BK_OK;
}

bk_status bk_sequence_close(bk_sequence *sequence, bk_status status, bk_error *error) {
    if (!sequence) return status;
    if (status == BK_OK && sequence->is_collection)
        bk_output_file_text(sequence->file, "</Collection>\n</VTKFile>\n");
    if (status == BK_OK) status = bk_output_file_finish(sequence->file, error);
    const staged_frame *frames = sequence->frames.data;
    for (size_t i = 0; i < sequence->frames.count; i++) {
        status = bk_output_file_close(frames[i].file, status, error);
        free(frames[i].path);
    }
    status = bk_output_file_close(sequence->file, status, error);
    free(sequence->frames.data);
    free(sequence);
    return status;
}
