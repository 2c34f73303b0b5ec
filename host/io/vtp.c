// VTK's XML PolyData. Arrays are in base64, which is exact and leaves the file well-formed XML.
#include "formats.h"

#include <stdlib.h>

/// The data of one array: its size in bytes, and then its bytes, as one run of base64.
typedef struct base64_stream {
    bk_output_file *file;
    unsigned char held[3 * 256];
    size_t count;
} base64_stream;

static void flush(base64_stream *e) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[sizeof e->held / 3 * 4];
    size_t length = 0;
    for (size_t i = 0; i < e->count; i += 3) {
        const size_t left = e->count - i;
        uint32_t group = 0;
        for (size_t k = 0; k < 3; k++) group = group << 8 | (k < left ? e->held[i + k] : 0U);
        for (size_t k = 0; k < 4; k++)
            text[length++] = (char)(k <= left ? digits[group >> (18 - 6 * k) & 63] : '=');
    }
    bk_output_file_write(e->file, text, length);
    e->count = 0;
}

static void encode(base64_stream *e, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        e->held[e->count++] = ((const unsigned char *)bytes)[i];
        if (e->count == sizeof e->held) flush(e);
    }
}

static void begin_array(base64_stream *e, const char *name, const char *type, unsigned components,
                        uint64_t size) {
    bk_output_file_print(
        e->file, "<DataArray Name=\"%s\" type=\"%s\" NumberOfComponents=\"%u\" format=\"binary\">",
        name, type, components);
    encode(e, &size, sizeof size);
}

static void end_array(base64_stream *e) {
    flush(e);
    bk_output_file_text(e->file, "</DataArray>\n");
}

static void write_point_arrays(base64_stream *e, const bk_mesh_parts *parts) {
    bk_output_file_text(e->file, "<PointData");
    if (parts->point_array_count)
        bk_output_file_print(e->file, " Scalars=\"%s\"", parts->point_arrays->name);
    bk_output_file_text(e->file, ">\n");
    for (size_t i = 0; i < parts->point_array_count; i++) {
        const bk_point_array *array = &parts->point_arrays[i];
        const bool is_label = array->kind == BK_ARRAY_LABEL;
        const unsigned components = array->kind == BK_ARRAY_VECTOR ? 3 : 1;
        const size_t size =
            parts->positions.count * components * (is_label ? sizeof(uint32_t) : sizeof(double));
        begin_array(e, array->name, is_label ? "Int32" : "Float64", components, size);
        encode(e, array->values, size);
        end_array(e);
    }
    bk_output_file_text(e->file, "</PointData>\n");
}

static void write_points(base64_stream *e, bk_view positions) {
    const size_t size = bk_point_size(positions.scalar);
    bk_output_file_text(e->file, "<Points>\n");
    begin_array(e, "Points", positions.scalar == BK_FLOAT ? "Float32" : "Float64", 3,
                positions.count * size);
    for (size_t i = 0; i < positions.count; i++) encode(e, bk_view_address(positions, i), size);
    end_array(e);
    bk_output_file_text(e->file, "</Points>\n");
}

static void write_cells(base64_stream *e, const char *element, const uint32_t *indices,
                        size_t count, size_t width) {
    if (count == 0) return;
    bk_output_file_print(e->file, "<%s>\n", element);
    begin_array(e, "connectivity", "Int64", 1, count * width * sizeof(int64_t));
    for (size_t i = 0; i < count * width; i++) encode(e, &(int64_t){indices[i]}, sizeof(int64_t));
    end_array(e);
    begin_array(e, "offsets", "Int64", 1, count * sizeof(int64_t));
    for (size_t i = 1; i <= count; i++) encode(e, &(uint64_t){i * width}, sizeof(int64_t));
    end_array(e);
    bk_output_file_print(e->file, "</%s>\n", element);
}

bk_status bk_vtp_write(bk_output_file *file, const char *path, const bk_mesh_parts *parts,
                       bk_error *error) {
    bk_array loose = {0}; // VTK draws only the points that are in a cell.
    if (!bk_mesh_loose_points(parts, &loose)) return BK_NO_MEMORY(error, path);
    bk_output_file_print(file,
                         "<?xml version=\"1.0\"?>\n<VTKFile type=\"PolyData\" version=\"1.0\" "
                         "byte_order=\"%sEndian\" header_type=\"UInt64\">\n<PolyData>\n"
                         "<Piece NumberOfPoints=\"%zu\" NumberOfVerts=\"%zu\" "
                         "NumberOfLines=\"%zu\" NumberOfStrips=\"0\" NumberOfPolys=\"%zu\">\n",
                         BK_HOST_IS_BIG_ENDIAN ? "Big" : "Little", parts->positions.count,
                         loose.count, parts->edge_count, parts->triangles.count);
    base64_stream e = {.file = file};
    write_point_arrays(&e, parts);
    write_points(&e, parts->positions);
    write_cells(&e, "Verts", loose.data, loose.count, 1);
    write_cells(&e, "Lines", parts->edges, parts->edge_count, 2);
    write_cells(&e, "Polys", parts->triangles.indices, parts->triangles.count, 3);
    bk_output_file_text(file, "</Piece>\n</PolyData>\n</VTKFile>\n");
    free(loose.data);
    return BK_OK;
}
