// Vertices and faces as the text formats spell them.
#include "formats.h"
#include "number.h"

#define BAD_LINE(...) BK_BAD_LINE(error, text->path, text->line, __VA_ARGS__)

bk_status bk_mesh_parse_vertex(bk_mesh *mesh, const bk_span words[3], const bk_text *text,
                               bk_error *error) {
    const size_t vertex = mesh->positions.count;
    if (vertex == BK_MOST_VERTICES) return BAD_LINE("more than %u vertices", BK_MOST_VERTICES);
    double point[3];
    for (int axis = 0; axis < 3; axis++) {
        const bk_span word = words[axis];
        if (bk_span_is_empty(word)) return BAD_LINE("vertex %zu has no %c", vertex, 'x' + axis);
        if (!bk_parse_real(word, BK_DOUBLE, &point[axis]))
            return BAD_LINE("vertex %zu: '%.*s' is not a number%s", vertex, BK_SPAN_QUOTE(word),
                            bk_number_advice(word));
        if (bk_non_finite_name(point[axis]))
            return BAD_LINE("vertex %zu: %c is %s", vertex, 'x' + axis,
                            bk_non_finite_name(point[axis]));
    }
    return bk_mesh_add_vertex(mesh, point) ? BK_OK : BK_NO_MEMORY(error, text->path);
}

bk_status bk_mesh_parse_line(bk_mesh *mesh, bk_span *line, const bk_text *text, bk_error *error) {
    bk_span words[3];
    for (int axis = 0; axis < 3; axis++) words[axis] = bk_span_next_word(line);
    return bk_mesh_parse_vertex(mesh, words, text, error);
}

void bk_mesh_note_short_face(bk_mesh *mesh, const char *path, size_t line) {
    bk_fail_at(&mesh->flaws[BK_FLAW_SHORT_FACE], BK_ERROR_INPUT, path, line,
               "a face has fewer than 3 vertices; such faces are read as loose edges or points");
}

void bk_print_point(bk_output_file *file, const char *before, bk_view positions, size_t index,
                    const char *after) {
    double p[3];
    bk_view_point(positions, index, p);
    for (int axis = 0; axis < 3; axis++) bk_output_file_real(file, axis ? " " : before, p[axis]);
    bk_output_file_text(file, after);
}

static void print_lines(bk_output_file *file, const char *before, const uint32_t *indices,
                        size_t count, size_t width, uint32_t first_index) {
    for (size_t i = 0; i < count; i++) {
        bk_output_file_text(file, before);
        for (size_t k = 0; k < width; k++)
            bk_output_file_index(file, " ", first_index + indices[width * i + k]);
        bk_output_file_text(file, "\n");
    }
}

void bk_print_faces(bk_output_file *file, const char *before_triangle, const char *before_edge,
                    const bk_mesh_parts *parts, uint32_t first_index) {
    print_lines(file, before_triangle, parts->triangles.indices, parts->triangles.count, 3,
                first_index);
    print_lines(file, before_edge, parts->edges, parts->edge_count, 2, first_index);
}
