// Wavefront OBJ. All objects and groups in a file are one mesh.
#include "obj.h"
#include "formats.h"
#include "number.h"

#include <inttypes.h>
#include <stdlib.h>

// The usual statements that hold no geometry. They need no warning.
static const char *const ignored_statements[] = {
    "vt",       "vn",         "vp",        "vc",     "vw",     "p",     "g",
    "o",        "s",          "mg",        "usemtl", "mtllib", "bevel", "c_interp",
    "d_interp", "shadow_obj", "trace_obj", "lod",    "usemap", "maplib"};

// These hold geometry that is not read, and to skip it would miss its collisions.
static const char *const refused_statements[] = {"curv", "curv2", "surf", "bsp", "bzp",
                                                 "cdc",  "cdp",   "fo",   "call"};

typedef struct obj_parser {
    bk_obj_cursor cursor;
    const bk_text *text; ///< The cursor's.
    bk_mesh *mesh;
    bk_error *error;
    bk_array indices;
    bk_span split; ///< Of the statement before this one.
    // A face may come before its vertices, so the largest index is checked at the end.
    int64_t largest_index;
    size_t largest_index_line;
    bk_span unknown;     ///< The first keyword that was skipped as unknown.
    size_t unknown_line; ///< 0: there was none.
} obj_parser;

#define BAD_LINE(r, ...) BK_BAD_LINE((r)->error, (r)->text->path, (r)->text->line, __VA_ARGS__)

static bk_status read_vertex(obj_parser *r) {
    bk_span words[3];
    for (int axis = 0; axis < 3; axis++) bk_obj_next_word(&r->cursor, &words[axis]);
    return bk_mesh_parse_vertex(r->mesh, words, r->text, r->error);
}

static bk_status read_index(obj_parser *r, bk_span word) {
    int64_t index = 0;
    if (!bk_parse_integer(bk_span_before(word, '/'), &index))
        return BAD_LINE(r, "'%.*s' is not a vertex index", BK_SPAN_QUOTE(word));
    if (index == 0) return BAD_LINE(r, "vertex index 0 is out of range; OBJ counts from 1");
    const int64_t so_far = (int64_t)r->mesh->positions.count;
    if (index < -so_far)
        return BAD_LINE(r,
                        "vertex index %" PRId64 " is out of range; %" PRId64 " vertices precede it",
                        index, so_far);
    if (index > r->largest_index) {
        r->largest_index = index;
        r->largest_index_line = r->text->line;
    }
    const uint32_t vertex = (uint32_t)(index < 0 ? so_far + index : index - 1);
    if (bk_array_append(&r->indices, &vertex, 1, sizeof vertex)) return BK_OK;
    return BK_NO_MEMORY(r->error, r->text->path);
}

static bk_status read_face_or_line(obj_parser *r, bool is_face) {
    r->indices.count = 0;
    for (bk_span word; bk_obj_next_word(&r->cursor, &word);) BK_TRY(read_index(r, word));
    if (r->cursor.continued) return BAD_LINE(r, "the file is truncated: it ends in a backslash");
    const size_t count = r->indices.count, least = is_face ? 1 : 2;
    if (count < least)
        return BAD_LINE(r, is_face ? "a face has no vertices" : "a line needs at least 2 vertices");
    if (is_face && count < 3) bk_mesh_note_short_face(r->mesh, r->text->path, r->text->line);
    if ((is_face ? bk_mesh_add_face : bk_mesh_add_polyline)(r->mesh, r->indices.data, count))
        return BK_OK;
    return BK_NO_MEMORY(r->error, r->text->path);
}

/// Counts the corners that a split names, and stores their vertices unless `triangles` is NULL.
/// Returns 0 if the face lacks one.
static size_t follow_split(const obj_parser *r, uint32_t *triangles) {
    size_t count = 0;
    bk_span rest = r->split;
    for (bk_span word; word = bk_span_next_word(&rest), !bk_span_is_empty(word); count++) {
        int64_t corner = 0;
        if (!bk_parse_integer(word, &corner) || corner < 1 || (uint64_t)corner > r->indices.count)
            return 0;
        if (triangles) triangles[count] = ((const uint32_t *)r->indices.data)[corner - 1];
    }
    return count;
}

// An editor may have changed the face since, so a split that does not fit is only a comment.
static bk_status read_face(obj_parser *r) {
    BK_TRY(read_face_or_line(r, true));
    if (r->indices.count <= 3 || follow_split(r, NULL) != 3 * (r->indices.count - 2)) return BK_OK;
    bk_mesh_polygon *polygon =
        (bk_mesh_polygon *)r->mesh->polygons.data + r->mesh->polygons.count - 1;
    polygon->is_split_by_file = true;
    follow_split(r, (uint32_t *)r->mesh->triangles.data + 3 * polygon->first_triangle);
    return BK_OK;
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

// Programs add statements of their own. But stray numbers, or a keyword that has run into its first
// number, are damaged geometry, and to skip a `v` would renumber every later vertex.
static bool may_be_skipped(bk_span keyword) {
    const char *c = keyword.begin;
    if (!is_letter(*c) || (strchr("vflVFL", *c) && !is_letter(c[1]))) return false;
    while (c<keyword.end && * c> ' ' && *c <= '~') c++;
    return c == keyword.end &&
           !bk_span_is_any(keyword, refused_statements,
                           sizeof refused_statements / sizeof *refused_statements);
}

static bk_status read_statement(obj_parser *r, bk_span keyword) {
    if (bk_span_is(keyword, "v")) return read_vertex(r);
    if (bk_span_is(keyword, "f")) return read_face(r);
    if (bk_span_is(keyword, "l")) return read_face_or_line(r, false);
    if (bk_span_is_empty(keyword) ||
        bk_span_is_any(keyword, ignored_statements,
                       sizeof ignored_statements / sizeof *ignored_statements))
        return BK_OK;
    if (!may_be_skipped(keyword))
        return BAD_LINE(r, "'%.*s' is not an OBJ statement for polygon meshes",
                        BK_SPAN_QUOTE(keyword));
    if (!r->unknown_line) {
        r->unknown = keyword;
        r->unknown_line = r->text->line;
    }
    return BK_OK;
}

static bk_status read_statements(obj_parser *r) {
    for (bk_span keyword; bk_obj_next_statement(&r->cursor, &keyword);) {
        BK_TRY(read_statement(r, keyword));
        r->split = r->cursor.split;
    }
    if (r->unknown_line && r->mesh->positions.count == 0)
        return BK_BAD_LINE(
            r->error, r->text->path, r->unknown_line,
            "this is not a mesh: it has no vertices, and '%.*s' is not an OBJ statement",
            BK_SPAN_QUOTE(r->unknown));
    if (r->unknown_line)
        bk_fail_at(&r->mesh->flaws[BK_FLAW_UNKNOWN_STATEMENT], BK_ERROR_INPUT, r->text->path,
                   r->unknown_line,
                   "'%.*s' is not an OBJ statement; unknown statements add no geometry",
                   BK_SPAN_QUOTE(r->unknown));
    if ((uint64_t)r->largest_index <= r->mesh->positions.count) return BK_OK;
    return BK_BAD_LINE(r->error, r->text->path, r->largest_index_line,
                       "vertex index %" PRId64 " is out of range; there are %zu vertices",
                       r->largest_index, r->mesh->positions.count);
}

bk_status bk_obj_read(bk_text *text, bk_mesh *mesh, bk_error *error) {
    mesh->scalar = BK_DOUBLE;
    obj_parser r = {.cursor.text = *text, .text = &r.cursor.text, .mesh = mesh, .error = error};
    r.split = bk_span_of("");
    const bk_status status = read_statements(&r);
    free(r.indices.data);
    return status;
}

void bk_obj_write(bk_output_file *file, const bk_mesh_parts *parts) {
    for (size_t i = 0; i < parts->positions.count; i++)
        bk_print_point(file, "v ", parts->positions, i, "\n");
    bk_print_faces(file, "f", "l", parts, 1);
}
