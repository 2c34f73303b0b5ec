// The calls that write mesh files: they check arguments and choose a format.
#include "formats.h"
#include "number.h"

#include <stdlib.h>

static bk_status check_positions(bk_view positions, const char *path, bk_error *error) {
    if (!positions.data || positions.count == 0 || positions.count > BK_MOST_VERTICES)
        return BK_BAD_INPUT(error, path, "positions must hold 1 to %u points", BK_MOST_VERTICES);
    if (positions.scalar != BK_FLOAT && positions.scalar != BK_DOUBLE)
        return BK_BAD_INPUT(error, path, "positions.scalar is neither BK_FLOAT nor BK_DOUBLE");
    if (positions.stride && positions.stride < bk_point_size(positions.scalar))
        return BK_BAD_INPUT(error, path, "positions.stride is less than the size of a point");
    for (size_t i = 0; i < positions.count; i++) {
        double point[3];
        bk_view_point(positions, i, point);
        for (int axis = 0; axis < 3; axis++)
            if (bk_non_finite_name(point[axis]))
                return BK_BAD_INPUT(error, path, "vertex %zu: %c is %s", i, 'x' + axis,
                                    bk_non_finite_name(point[axis]));
    }
    return BK_OK;
}

static bk_status check_indices(const char *what, size_t width, const uint32_t *indices,
                               size_t count, size_t vertices, const char *path, bk_error *error) {
    if (count && !indices) return BK_BAD_INPUT(error, path, "the %s indices are NULL", what);
    for (size_t i = 0; i < width * count; i++)
        if (indices[i] >= vertices)
            return BK_BAD_INPUT(error, path,
                                "%s %zu: vertex index %u is out of range; there are %zu "
                                "vertices",
                                what, i / width, indices[i], vertices);
    return BK_OK;
}

static bk_status check_only_triangles(const char *path, const bk_mesh_parts *parts,
                                      bk_error *error) {
    bk_array loose = {0};
    if (!bk_mesh_loose_points(parts, &loose)) return BK_NO_MEMORY(error, path);
    free(loose.data);
    if (parts->edge_count || loose.count)
        return BK_BAD_INPUT(error, path,
                            "STL holds only triangles, and would lose %zu loose edges and %zu "
                            "loose points; write .ply, .obj or .off",
                            parts->edge_count, loose.count);
    if (parts->triangles.count <= BK_MOST_VERTICES / 3) return BK_OK;
    return BK_BAD_INPUT(error, path, "more than %u triangles in STL", BK_MOST_VERTICES / 3);
}

bk_status bk_mesh_check_parts(const char *path, const bk_mesh_parts *parts, bk_error *error) {
    const size_t vertices = parts->positions.count;
    BK_TRY(check_positions(parts->positions, path, error));
    BK_TRY(check_indices("triangle", 3, parts->triangles.indices, parts->triangles.count, vertices,
                         path, error));
    BK_TRY(check_indices("edge", 2, parts->edges, parts->edge_count, vertices, path, error));
    return bk_mesh_format_of(path) == BK_FORMAT_STL ? check_only_triangles(path, parts, error)
                                                    : BK_OK;
}

static bk_status check_output_format(const char *path, bk_error *error) {
    const bk_mesh_format format = bk_mesh_format_of(path);
    if (bk_format_is_read(format) || format == BK_FORMAT_VTP ||
        (format == BK_FORMAT_UNNAMED && bk_path_is_stream(path)))
        return BK_OK;
    return BK_BAD_INPUT(error, path, "%s: the name must end in .ply, .obj, .stl, .off or .vtp",
                        bk_format_is_sequence(format) ? "this format is for sequences"
                                                      : "unknown mesh format");
}

bk_status bk_mesh_check_output(const char *path, bk_error *error) {
    BK_TRY(bk_output_file_check(path, error));
    return check_output_format(path, error);
}

static bk_status write_content(bk_output_file *file, const char *path, const bk_mesh_parts *parts,
                               bk_error *error) {
    const bk_mesh_format format = bk_mesh_format_of(path);
    if (format == BK_FORMAT_VTP) return bk_vtp_write(file, path, parts, error);
    if (format == BK_FORMAT_OBJ && parts->original && parts->original->obj.memory)
        return bk_obj_rewrite(file, path, parts, error);
    if (format == BK_FORMAT_OBJ) bk_obj_write(file, parts);
    else if (format == BK_FORMAT_STL) bk_stl_write(file, parts);
    else if (format == BK_FORMAT_OFF) bk_off_write(file, parts);
    else bk_ply_write(file, parts);
    return BK_OK;
}

bk_status bk_mesh_stage(const char *path, const bk_mesh_parts *parts, bk_output_file **file,
                        bk_error *error) {
    *file = NULL;
    if (!path) return BK_BAD_INPUT(error, NULL, "path is NULL");
    BK_TRY(check_output_format(path, error));
    BK_TRY(bk_mesh_check_parts(path, parts, error));
    BK_TRY(bk_output_file_open(path, file, error));
    BK_TRY(write_content(*file, path, parts, error));
    return bk_output_file_finish(*file, error);
}

bk_status bk_mesh_write_parts(const char *path, const bk_mesh_parts *parts, bk_error *error) {
    bk_output_file *file = NULL;
    const bk_status status = bk_mesh_stage(path, parts, &file, error);
    return bk_output_file_close(file, status, error);
}

bk_status bk_mesh_write(const char *path, bk_view positions, bk_triangles triangles,
                        const uint32_t *edges, size_t edge_count, bk_error *error) {
    const bk_mesh_parts parts = {
        .positions = positions, .triangles = triangles, .edges = edges, .edge_count = edge_count};
    bk_error failure = {0};
    return bk_report_status(bk_mesh_write_parts(path, &parts, &failure), &failure, error);
}

static bk_status write_frame(const char *path, const bk_mesh *first, bk_view positions,
                             bk_error *error) {
    if (!first) return BK_BAD_INPUT(error, path, "first is NULL");
    if (positions.count != first->positions.count)
        return BK_BAD_INPUT(error, path, "positions has %zu points, and the first frame %zu",
                            positions.count, first->positions.count);
    const bk_mesh_parts parts = bk_mesh_moved(first, positions);
    return bk_mesh_write_parts(path, &parts, error);
}

bk_status bk_mesh_write_frame(const char *path, const bk_mesh *first, bk_view positions,
                              bk_error *error) {
    bk_error failure = {0};
    return bk_report_status(write_frame(path, first, positions, &failure), &failure, error);
}
