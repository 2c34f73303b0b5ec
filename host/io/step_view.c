#include "results.h"

#include "formats.h"

#include <stdlib.h>

/// A vector for each vertex of the mesh, which the caller frees. NULL if memory runs out.
static bk_vec *differences(const bk_mesh *mesh, bk_view to, bk_view from) {
    bk_vec *vectors = calloc(mesh->positions.count, sizeof *vectors);
    for (size_t i = 0; vectors && i < mesh->positions.count; i++)
        vectors[i] = bk_vec_sub(bk_view_vec(to, i), bk_view_vec(from, i));
    return vectors;
}

bk_status bk_resolution_write(const char *path, const bk_step_view *step, bk_error *error) {
    bk_mesh_parts parts = bk_mesh_moved(step->mesh, step->resolved);
    if (bk_mesh_format_of(path) != BK_FORMAT_VTP) return bk_mesh_write_parts(path, &parts, error);
    bk_vec *corrections = differences(step->mesh, step->resolved, step->end);
    if (!corrections) return BK_NO_MEMORY(error, path);
    const bk_point_array point_arrays[] = {{"toi", BK_ARRAY_NUMBER, step->times},
                                           {"zone", BK_ARRAY_LABEL, step->zones},
                                           {"correction", BK_ARRAY_VECTOR, corrections}};
    parts.point_arrays = point_arrays;
    parts.point_array_count = sizeof point_arrays / sizeof *point_arrays;
    const bk_status status = bk_mesh_write_parts(path, &parts, error);
    free(corrections);
    return status;
}

bk_status bk_detection_write(const char *path, bk_sequence *sequence, const bk_step_view *step,
                             bk_error *error) {
    bk_vec *motion = differences(step->mesh, step->end, step->start);
    if (!motion) return BK_NO_MEMORY(error, path);
    const bk_point_array point_arrays[] = {{"toi", BK_ARRAY_NUMBER, step->times},
                                           {"motion", BK_ARRAY_VECTOR, motion}};
    bk_mesh_parts parts = bk_mesh_moved(step->mesh, step->end);
    parts.point_arrays = point_arrays;
    parts.point_array_count = sizeof point_arrays / sizeof *point_arrays;
    const bk_status status = sequence ? bk_sequence_add(sequence, &parts, error)
                                      : bk_mesh_write_parts(path, &parts, error);
    free(motion);
    return status;
}

bk_status bk_detection_write_start(bk_sequence *sequence, const bk_step_view *step,
                                   bk_error *error) {
    const size_t count = step->mesh->positions.count;
    double *times = calloc(count, sizeof *times);
    if (!times) return BK_NO_MEMORY(error, NULL);
    for (size_t i = 0; i < count; i++) times[i] = 1;
    const bk_step_view rest = {
        .mesh = step->mesh, .start = step->start, .end = step->start, .times = times};
    const bk_status status = bk_detection_write(NULL, sequence, &rest, error);
    free(times);
    return status;
}
