#include "sequence.h"

#include "formats.h"
#include "gltf.h"
#include "little_endian.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/// A frame of a collection, or the mesh of a cache, that is written, and waits to be renamed.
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
    bk_cache_timing timing;
    bk_array frames;
    bk_array rounded; ///< Three floats for each vertex of the last frame.
    bk_gltf gltf;     ///< Zeroed for other formats.
};

bk_status bk_sequence_check(const char *path, bk_error *error) {
    const bk_mesh_format format = bk_mesh_format_of(path);
    if (!bk_format_is_sequence(format))
        return BK_BAD_INPUT(error, path, "the name of a sequence must end in .pvd, .pc2 or .glb");
    if (format == BK_FORMAT_GLB && bk_path_is_stream(path))
        return BK_BAD_INPUT(error, path, "glTF must go to a file, not to a pipe or a device");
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
                            .frame_rate = frame_rate,
                            .timing = {0, 1}};
    const bk_status status = bk_output_file_open(path, &opened->file, error);
    if (status != BK_OK) return bk_sequence_close(opened, status, error);
    if (opened->is_collection)
        bk_output_file_print(opened->file,
                             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                             "<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n");
    if (bk_mesh_format_of(path) == BK_FORMAT_GLB)
        opened->gltf = (bk_gltf){.file = opened->file,
                                 .path = path,
                                 .frame_count = frame_count,
                                 .frame_rate = frame_rate};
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

/// Takes the path over. NULL if memory runs out, or has for the path.
static staged_frame *stage(bk_sequence *sequence, char *path) {
    if (path &&
        bk_array_append(&sequence->frames, &(staged_frame){path, NULL}, 1, sizeof(staged_frame)))
        return (staged_frame *)sequence->frames.data + sequence->frames.count - 1;
    free(path);
    return NULL;
}

static bk_status add_frame_file(bk_sequence *sequence, const bk_mesh_parts *frame,
                                bk_error *error) {
    staged_frame *added = stage(sequence, frame_path(sequence));
    if (!added) return BK_NO_MEMORY(error, sequence->path);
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
    bk_output_file_write(sequence->file, "POINTCACHE2", sizeof "POINTCACHE2");
    bk_write_little_word(sequence->file, version);
    bk_write_little_word(sequence->file, (uint32_t)vertex_count);
    bk_write_little_floats(sequence->file, &sequence->timing.first_frame, 1);
    bk_write_little_floats(sequence->file, &sequence->timing.frames_a_sample, 1);
    bk_write_little_word(sequence->file, (uint32_t)sequence->frame_count);
    return BK_OK;
}

static bk_status round_frame(bk_sequence *sequence, bk_view positions, bk_error *error) {
    sequence->rounded.count = 0;
    if (!bk_array_reserve(&sequence->rounded, positions.count, sizeof(float[3])))
        return BK_NO_MEMORY(error, sequence->path);
    float(*rounded)[3] = sequence->rounded.data;
    for (size_t i = 0; i < positions.count; i++) {
        double point[3];
        bk_view_point(positions, i, point);
        for (int axis = 0; axis < 3; axis++) {
            if (!(fabs(point[axis]) <= FLT_MAX))
                return BK_BAD_INPUT(error, sequence->path,
                                    "frame %zu, vertex %zu: %c is too large for a float",
                                    sequence->added, i, 'x' + axis);
            rounded[i][axis] = (float)point[axis];
        }
    }
    sequence->rounded.count = positions.count;
    return BK_OK;
}

static bk_status add_floats(bk_sequence *sequence, const bk_mesh_parts *frame, bk_error *error) {
    BK_TRY(round_frame(sequence, frame->positions, error));
    if (sequence->gltf.file)
        return bk_gltf_add(&sequence->gltf, frame, sequence->rounded.data, error);
    if (sequence->added == 0) BK_TRY(begin_cache(sequence, frame->positions.count, error));
    const float *values = sequence->rounded.data;
    for (size_t k = 0; k < 3 * sequence->rounded.count; k++)
        bk_write_little_floats(sequence->file, &(double){values[k]}, 1);
    return BK_OK;
}

bk_status bk_sequence_add(bk_sequence *sequence, const bk_mesh_parts *frame, bk_error *error) {
    BK_TRY(sequence->is_collection ? add_frame_file(sequence, frame, error)
                                   : add_floats(sequence, frame, error));
    sequence->added++;
    return BK_OK;
}

bk_status bk_sequence_time_like(bk_sequence *sequence, const char *input, bk_error *error) {
    return bk_is_point_cache(input) ? bk_cache_read_timing(input, &sequence->timing, error) : BK_OK;
}

static bk_status warn_of_other_mesh(const char *path, const bk_mesh_parts *first, bk_file_log log,
                                    bk_error *error) {
    bk_mesh *mesh = NULL;
    if (!bk_path_is_stream(path) && bk_mesh_read(path, &mesh, NULL) == BK_ERROR_MEMORY)
        return BK_NO_MEMORY(error, path);
    bk_error warning = {0};
    bk_fail_at(&warning, BK_ERROR_INPUT, path, 0,
               "this is not the new point cache's mesh, but it is left as it is");
    if (log.log && (bk_mesh_positions(mesh).count != first->positions.count ||
                    bk_mesh_triangles(mesh).count != first->triangles.count))
        log.log(log.user, BK_LOG_WARNING, warning.message);
    bk_mesh_destroy(mesh);
    return BK_OK;
}

bk_status bk_sequence_add_mesh(bk_sequence *sequence, const bk_mesh_parts *first, bool replaces,
                               bk_file_log log, bk_error *error) {
    if (!bk_is_point_cache(sequence->path) || bk_path_is_stream(sequence->path)) return BK_OK;
    staged_frame *added = stage(sequence, bk_cache_companion(sequence->path, "obj"));
    if (!added) return BK_NO_MEMORY(error, sequence->path);
    if (!replaces && bk_name_is_taken(added->path))
        return warn_of_other_mesh(added->path, first, log, error);
    return bk_mesh_stage(added->path, first, &added->file, error);
}

bk_status bk_sequence_close(bk_sequence *sequence, bk_status status, bk_error *error) {
    if (!sequence) return status;
    if (status == BK_OK && sequence->is_collection)
        bk_output_file_text(sequence->file, "</Collection>\n</VTKFile>\n");
    if (status == BK_OK && sequence->gltf.added) bk_gltf_finish(&sequence->gltf);
    if (status == BK_OK) status = bk_output_file_finish(sequence->file, error);
    const staged_frame *frames = sequence->frames.data;
    for (size_t i = 0; i < sequence->frames.count; i++) {
        status = bk_output_file_close(frames[i].file, status, error);
        free(frames[i].path);
    }
    status = bk_output_file_close(sequence->file, status, error);
    free(sequence->frames.data);
    free(sequence->rounded.data);
    bk_gltf_free(&sequence->gltf);
    free(sequence);
    return status;
}
