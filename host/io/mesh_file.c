// The public calls on mesh files: they check arguments and choose a format.
#include "error.h"
#include "formats.h"
#include "number.h"

#include <stdlib.h>
#include <string.h>

bk_mesh_format bk_mesh_format_of(const char *path) {
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, '/')) return BK_FORMAT_UNNAMED;
    if (bk_span_is(bk_span_of(dot), ".ply")) return BK_FORMAT_PLY;
    return bk_span_is(bk_span_of(dot), ".obj") ? BK_FORMAT_OBJ : BK_FORMAT_OTHER;
}

static bk_status unknown_format(const char *path, bk_error *error) {
    return BK_IO_BAD_INPUT(error, path, "unknown mesh format: the name must end in .ply or .obj");
}

static bk_status parse(const char *path, bk_mesh *mesh, bk_error *error) {
    const bk_mesh_format format = bk_mesh_format_of(path);
    if (format == BK_FORMAT_OTHER) return unknown_format(path, error);
    bk_text text;
    BK_IO_TRY(bk_text_load(path, &text, error));
    const bool is_ply = format == BK_FORMAT_PLY || bk_span_starts_with(text.rest, "ply");
    const bk_status status = (is_ply ? bk_ply_read : bk_obj_read)(&text, mesh, error);
    bk_text_free(&text);
    if (status == BK_OK && mesh->positions.count == 0)
        return BK_IO_BAD_INPUT(error, path, "the mesh has no vertices");
    return status;
}

static bk_status read_mesh(const char *path, const bk_mesh *first, bk_mesh **out, bk_error *error) {
    if (!out) return BK_IO_BAD_INPUT(error, NULL, "mesh is NULL");
    *out = NULL;
    if (!path) return BK_IO_BAD_INPUT(error, NULL, "path is NULL");
    bk_mesh *mesh = calloc(1, sizeof *mesh);
    if (!mesh) return BK_IO_NO_MEMORY(error, path);
    bk_status status = parse(path, mesh, error);
    if (status == BK_OK)
        status = first ? bk_mesh_match_frame(mesh, first, path, error)
                       : bk_mesh_split_concave(mesh, path, error);
    if (status == BK_OK) *out = mesh;
    else bk_mesh_destroy(mesh);
    return status;
}

bk_status bk_mesh_read(const char *path, bk_mesh **mesh, bk_error *error) {
    return read_mesh(path, NULL, mesh, error);
}

bk_status bk_mesh_read_frame(const char *path, const bk_mesh *first, bk_mesh **mesh,
                             bk_error *error) {
    if (first) return read_mesh(path, first, mesh, error);
    if (mesh) *mesh = NULL;
    return BK_IO_BAD_INPUT(error, NULL, "first is NULL");
}

static bk_status check_positions(bk_view positions, const char *path, bk_error *error) {
    if (!positions.data || positions.count == 0 || positions.count > BK_MOST_VERTICES)
        return BK_IO_BAD_INPUT(error, path, "positions must hold 1 to %u points", BK_MOST_VERTICES);
    if (positions.scalar != BK_FLOAT && positions.scalar != BK_DOUBLE)
        return BK_IO_BAD_INPUT(error, path, "positions.scalar is neither BK_FLOAT nor BK_DOUBLE");
    if (positions.stride && positions.stride < bk_point_size(positions.scalar))
        return BK_IO_BAD_INPUT(error, path, "positions.stride is less than the size of a point");
    for (size_t i = 0; i < positions.count; i++) {
        double point[3];
        bk_view_point(positions, i, point);
        for (int axis = 0; axis < 3; axis++)
            if (bk_non_finite_name(point[axis]))
                return BK_IO_BAD_INPUT(error, path, "vertex %zu: %c is %s", i, 'x' + axis,
                                       bk_non_finite_name(point[axis]));
    }
    return BK_OK;
}

static bk_status check_indices(const char *what, size_t width, const uint32_t *indices,
                               size_t count, size_t vertices, const char *path, bk_error *error) {
    if (count && !indices) return BK_IO_BAD_INPUT(error, path, "the %s indices are NULL", what);
    for (size_t i = 0; i < width * count; i++)
        if (indices[i] >= vertices)
            return BK_IO_BAD_INPUT(error, path,
                                   "%s %zu: vertex index %u is out of range; there are %zu "
                                   "vertices",
                                   what, i / width, indices[i], vertices);
    return BK_OK;
}

static bk_status check_output_format(const char *path, bk_error *error) {
    const bk_mesh_format format = bk_mesh_format_of(path);
    if (format == BK_FORMAT_OTHER || (format == BK_FORMAT_UNNAMED && !bk_path_is_stream(path)))
        return unknown_format(path, error);
    return BK_OK;
}

bk_status bk_mesh_check_output(const char *path, bk_error *error) {
    BK_IO_TRY(bk_output_file_check(path, error));
    return check_output_format(path, error);
}

bk_status bk_mesh_write(const char *path, bk_view positions, bk_triangles triangles,
                        const uint32_t *edges, size_t edge_count, bk_error *error) {
    if (!path) return BK_IO_BAD_INPUT(error, NULL, "path is NULL");
    BK_IO_TRY(check_output_format(path, error));
    BK_IO_TRY(check_positions(positions, path, error));
    BK_IO_TRY(check_indices("triangle", 3, triangles.indices, triangles.count, positions.count,
                            path, error));
    BK_IO_TRY(check_indices("edge", 2, edges, edge_count, positions.count, path, error));

    bk_output_file *file = NULL;
    BK_IO_TRY(bk_output_file_open(path, &file, error));
    const bk_mesh_parts parts = {positions, triangles, edges, edge_count};
    if (bk_mesh_format_of(path) == BK_FORMAT_OBJ) bk_obj_write(file, &parts);
    else bk_ply_write(file, &parts);
    return bk_output_file_close(file, BK_OK, error);
}
