// Geomview's OFF, as text. A face of two vertices is a loose edge.
#include "formats.h"
#include "number.h"

#include <stdlib.h>

#define BAD_LINE(...) BK_BAD_LINE(error, text->path, text->line, __VA_ARGS__)

typedef struct off_counts {
    size_t vertices, faces;
} off_counts;

bool bk_off_is_keyword(bk_span word) {
    // The letters announce what follows a vertex's position on its line.
    static const char *const words[] = {"off",   "coff",   "noff",   "cnoff",  "ncoff",
                                        "stoff", "stcoff", "stnoff", "stcnoff"};
    return bk_span_is_any(word, words, sizeof words / sizeof *words);
}

static bk_status read_count(const bk_text *text, bk_span *line, const char *what, size_t *count,
                            bk_error *error) {
    const bk_span word = bk_span_next_word(line);
    int64_t value = 0;
    if (bk_span_is(word, "binary")) return BAD_LINE("binary OFF is not supported; export as text");
    if (!bk_parse_integer(word, &value) || value < 0)
        return BAD_LINE("'%.*s' is not a count of %s", BK_SPAN_QUOTE(word), what);
    if (value > BK_MOST_VERTICES) return BAD_LINE("more than %u %s", BK_MOST_VERTICES, what);
    *count = (size_t)value;
    return BK_OK;
}

static bk_status read_header(bk_text *text, off_counts *declared, bk_error *error) {
    bk_span line;
    if (!bk_text_next_content(text, &line))
        return BK_BAD_INPUT(error, text->path, "the file is empty");
    // The keyword is optional, and ModelNet's files have no blank between it and the counts.
    bk_span keyword = {line.begin, line.begin};
    while (keyword.end < line.end && *keyword.end >= 'A') keyword.end++;
    if (!bk_span_is_empty(keyword) && !bk_off_is_keyword(keyword))
        return BAD_LINE("not an OFF file: it begins with '%.*s'", BK_SPAN_QUOTE(keyword));
    line.begin = keyword.end;
    if (bk_span_is_empty(line) && !bk_text_next_content(text, &line))
        return BAD_LINE("the file is truncated: it ends before its counts");
    BK_TRY(read_count(text, &line, "vertices", &declared->vertices, error));
    return read_count(text, &line, "faces", &declared->faces, error);
}

static bk_status next_item(bk_text *text, const char *what, size_t item, size_t count,
                           bk_span *line, bk_error *error) {
    if (bk_text_next_content(text, line)) return BK_OK;
    return BAD_LINE("%s %zu: the file is truncated, or the header's count of %zu is too high", what,
                    item, count);
}

static bk_status read_face(const bk_text *text, bk_span line, bk_array *corners, bk_mesh *mesh,
                           bk_error *error) {
    size_t count = 0;
    BK_TRY(read_count(text, &line, "corners", &count, error));
    if (count == 0) return BAD_LINE("a face has no vertices");
    for (corners->count = 0; corners->count < count;) {
        const bk_span word = bk_span_next_word(&line);
        int64_t index = 0;
        if (bk_span_is_empty(word))
            return BAD_LINE("a face of %zu vertices lists only %zu", count, corners->count);
        if (!bk_parse_integer(word, &index))
            return BAD_LINE("'%.*s' is not a vertex index", BK_SPAN_QUOTE(word));
        if (index < 0 || (uint64_t)index >= mesh->positions.count)
            return BAD_LINE("vertex index %.*s is out of range; there are %zu vertices",
                            BK_SPAN_QUOTE(word), mesh->positions.count);
        const uint32_t vertex = (uint32_t)index;
        if (!bk_array_append(corners, &vertex, 1, sizeof vertex))
            return BK_NO_MEMORY(error, text->path);
    }
    if (bk_mesh_add_face(mesh, corners->data, count)) return BK_OK;
    return BK_NO_MEMORY(error, text->path);
}

static bk_status read_items(bk_text *text, bk_array *corners, bk_mesh *mesh, bk_error *error) {
    off_counts declared;
    BK_TRY(read_header(text, &declared, error));
    bk_span line;
    for (size_t i = 0; i < declared.vertices; i++) {
        BK_TRY(next_item(text, "vertex", i, declared.vertices, &line, error));
        BK_TRY(bk_mesh_parse_line(mesh, &line, text, error));
    }
    for (size_t i = 0; i < declared.faces; i++) {
        BK_TRY(next_item(text, "face", i, declared.faces, &line, error));
        BK_TRY(read_face(text, line, corners, mesh, error));
    }
    if (!bk_text_next_content(text, &line)) return BK_OK;
    return BAD_LINE("data follows the last face; a count in the header is too low");
}

bk_status bk_off_read(bk_text *text, bk_mesh *mesh, bk_error *error) {
    mesh->scalar = BK_DOUBLE;
    bk_array corners = {0};
    const bk_status status = read_items(text, &corners, mesh, error);
    free(corners.data);
    return status;
}

void bk_off_write(bk_output_file *file, const bk_mesh_parts *parts) {
    bk_output_file_print(file, "OFF\n%zu %zu 0\n", parts->positions.count,
                         parts->triangles.count + parts->edge_count);
    for (size_t i = 0; i < parts->positions.count; i++)
        bk_print_point(file, "", parts->positions, i, "\n");
    bk_print_faces(file, "3", "2", parts, 0);
}
