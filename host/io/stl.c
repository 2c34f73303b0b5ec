// STL. Binary files hold floats, and text is read as doubles.
#include "formats.h"
#include "little_endian.h"
#include "number.h"

enum { TITLE_SIZE = 80, HEADER_SIZE = 84, NORMAL_SIZE = 12, FACET_SIZE = 50 };

#define BAD_LINE(...) BK_BAD_LINE(error, text->path, text->line, __VA_ARGS__)

static uint64_t announced_size(bk_span bytes) {
    return HEADER_SIZE + (uint64_t)FACET_SIZE * bk_little_word(bytes.begin + TITLE_SIZE);
}

bool bk_stl_is_binary(bk_span bytes) {
    return bk_span_length(bytes) >= HEADER_SIZE && bk_span_length(bytes) == announced_size(bytes);
}

/// Makes a triangle of the last three vertices.
static bool add_facet(bk_mesh *mesh) {
    const uint32_t first = (uint32_t)mesh->positions.count - 3;
    return bk_mesh_add_face(mesh, (const uint32_t[]){first, first + 1, first + 2}, 3);
}

static bk_status read_binary_facet(const char *bytes, bk_mesh *mesh, const char *path,
                                   bk_error *error) {
    bytes += NORMAL_SIZE;
    for (int corner = 0; corner < 3; corner++) {
        double point[3];
        for (int axis = 0; axis < 3; axis++, bytes += sizeof(float)) {
            point[axis] = bk_little_float(bytes);
            if (bk_non_finite_name(point[axis]))
                return BK_BAD_INPUT(error, path, "facet %zu: %c is %s", mesh->triangles.count,
                                    'x' + axis, bk_non_finite_name(point[axis]));
        }
        if (!bk_mesh_add_vertex(mesh, point)) return BK_NO_MEMORY(error, path);
    }
    return add_facet(mesh) ? BK_OK : BK_NO_MEMORY(error, path);
}

static bk_status read_binary(bk_span bytes, bk_mesh *mesh, const char *path, bk_error *error) {
    const size_t size = bk_span_length(bytes);
    if (size < HEADER_SIZE)
        return BK_BAD_INPUT(error, path, "the file is truncated within its header");
    // Some exporters pad the end, but a whole facet more would be a collision missed in silence.
    const uint32_t count = bk_little_word(bytes.begin + TITLE_SIZE);
    const size_t held = (size - HEADER_SIZE) / FACET_SIZE;
    if (held != count)
        return BK_BAD_INPUT(error, path, "the header counts %u facets, but the file holds %zu%s",
                            count, held, held < count ? "; it may be truncated" : "");
    if (count > BK_MOST_VERTICES / 3)
        return BK_BAD_INPUT(error, path, "more than %u facets", BK_MOST_VERTICES / 3);
    mesh->scalar = BK_FLOAT;
    for (size_t i = 0; i < count; i++)
        BK_TRY(read_binary_facet(bytes.begin + HEADER_SIZE + FACET_SIZE * i, mesh, path, error));
    return BK_OK;
}

static bk_status end_text_facet(const bk_text *text, bk_mesh *mesh, bk_error *error) {
    const size_t corners = mesh->positions.count - 3 * mesh->triangles.count;
    if (corners != 3)
        return BAD_LINE("facet %zu has %zu vertices, not 3", mesh->triangles.count, corners);
    return add_facet(mesh) ? BK_OK : BK_NO_MEMORY(error, text->path);
}

/// Takes the next keyword. Some exporters write "end facet" and the like as two words.
static bk_span next_keyword(bk_span *line, bool *is_end) {
    bk_span word = bk_span_next_word(line);
    *is_end = bk_span_length(word) >= 3 && bk_span_is((bk_span){word.begin, word.begin + 3}, "end");
    if (*is_end) word.begin += 3;
    return *is_end && bk_span_is_empty(word) ? bk_span_next_word(line) : word;
}

// A line may hold several statements. `*ended` says whether the last was endsolid.
static bk_status read_line(const bk_text *text, bk_span line, bk_mesh *mesh, bool *ended,
                           bk_error *error) {
    static const char *const openings[] = {"facet", "outer", "loop"};
    while (!bk_span_is_empty(line)) {
        const bk_span spelt = bk_span_next_word(&(bk_span){line.begin, line.end});
        bool is_end = false;
        const bk_span word = next_keyword(&line, &is_end);
        *ended = is_end && bk_span_is(word, "solid");
        if (bk_span_is(word, "solid") || bk_span_is(word, "color")) break; // Free text follows.
        if (bk_span_is(word, "normal"))
            for (int axis = 0; axis < 3; axis++) bk_span_next_word(&line);
        else if (bk_span_is(word, "vertex")) BK_TRY(bk_mesh_parse_line(mesh, &line, text, error));
        else if (is_end && bk_span_is(word, "facet")) BK_TRY(end_text_facet(text, mesh, error));
        else if (!bk_span_is_any(word, openings, sizeof openings / sizeof *openings))
            return BAD_LINE("'%.*s' is not an STL keyword", BK_SPAN_QUOTE(spelt));
    }
    return BK_OK;
}

static bk_status read_text(bk_text *text, bk_mesh *mesh, bk_error *error) {
    mesh->scalar = BK_DOUBLE;
    bool ended = false;
    for (bk_span line; bk_text_next_content(text, &line);)
        BK_TRY(read_line(text, line, mesh, &ended, error));
    if (!ended) return BAD_LINE("the file is truncated: it ends before endsolid");
    if (mesh->positions.count == 3 * mesh->triangles.count) return BK_OK;
    return BAD_LINE("facet %zu has no endfacet", mesh->triangles.count);
}

bk_status bk_stl_read(bk_text *text, bk_mesh *mesh, bk_error *error) {
    // A binary title may begin with "solid" too, but the count or first facet has a zero byte.
    const size_t size = bk_span_length(text->rest), enough = HEADER_SIZE + FACET_SIZE;
    if (bk_stl_is_binary(text->rest) || memchr(text->rest.begin, 0, size < enough ? size : enough))
        return read_binary(text->rest, mesh, text->path, error);
    if (size == 0) return BK_BAD_INPUT(error, text->path, "the file is empty");
    return read_text(text, mesh, error);
}

static void write_facet(bk_output_file *file, bk_view positions, const uint32_t triangle[3]) {
    const bk_vec unit = bk_unit_normal(bk_area_vector(positions, triangle, 1));
    const double normal[3] = {unit.x, unit.y, unit.z};
    if (positions.scalar == BK_FLOAT) {
        bk_write_little_floats(file, normal, 3);
        for (int corner = 0; corner < 3; corner++) {
            double point[3];
            bk_view_point(positions, triangle[corner], point);
            bk_write_little_floats(file, point, 3);
        }
        bk_output_file_write(file, "\0", 2); // No attributes.
        return;
    }
    bk_output_file_print(file, "facet normal %.7g %.7g %.7g\nouter loop\n", normal[0], normal[1],
                         normal[2]);
    for (int corner = 0; corner < 3; corner++)
        bk_print_point(file, "vertex ", positions, triangle[corner], "\n");
    bk_output_file_text(file, "endloop\nendfacet\n");
}

// Doubles are written as text, which alone keeps them.
void bk_stl_write(bk_output_file *file, const bk_mesh_parts *parts) {
    const bool binary = parts->positions.scalar == BK_FLOAT;
    if (binary) {
        const char title[TITLE_SIZE] = "Buckram";
        bk_output_file_write(file, title, sizeof title);
        bk_write_little_word(file, (uint32_t)parts->triangles.count);
    } else {
        bk_output_file_text(file, "solid buckram\n");
    }
    for (size_t i = 0; i < parts->triangles.count; i++)
        write_facet(file, parts->positions, parts->triangles.indices + 3 * i);
    if (!binary) bk_output_file_text(file, "endsolid buckram\n");
}
