// Copies an OBJ statement by statement, and changes only what depends on the positions or on the
// file's place.
#include "formats.h"
#include "number.h"
#include "obj.h"

#include <stdlib.h>
#include <string.h>

typedef struct obj_rewriter {
    bk_output_file *file;
    const bk_mesh_parts *parts;
    bk_obj_walk walk;
    bk_array normals;
    size_t normals_written;
    bk_array split, ring;  ///< Room for splitting a polygon.
    size_t *corner_of;     ///< Each vertex's corner in the present face.
    char *material_prefix; ///< Leads from the new file's folder to the old; may be NULL.
} obj_rewriter;

static void write_span(const obj_rewriter *r, bk_span span) {
    bk_output_file_write(r->file, span.begin, bk_span_length(span));
}

// A vertex's normals are written right after it, so a face that may use the vertex may use them.
static void write_vertex(obj_rewriter *r) {
    const size_t vertex = r->walk.vertices++;
    bk_print_point(r->file, "v ", r->parts->positions, vertex, "");
    bk_span word;
    for (size_t i = 0; bk_obj_next_word(&r->walk.cursor, &word); i++) {
        double colour_or_weight = 0;
        if (i < 3 || !bk_parse_real(word, BK_DOUBLE, &colour_or_weight)) continue;
        bk_output_file_text(r->file, " ");
        write_span(r, word);
    }
    bk_output_file_text(r->file, "\n");
    const bk_obj_normal *normals = r->normals.data;
    while (r->normals_written < r->normals.count && normals[r->normals_written].vertex == vertex) {
        const bk_vec n = normals[r->normals_written++].direction;
        bk_output_file_print(r->file, "vn %.7g %.7g %.7g\n", n.x, n.y, n.z);
    }
}

static void write_corner(const obj_rewriter *r, size_t index) {
    const bk_obj_corner *corner = (const bk_obj_corner *)r->walk.corners.data + index;
    bk_output_file_text(r->file, " ");
    write_span(r, corner->vertex_text);
    if (corner->has_normal || !bk_span_is_empty(corner->texture_text))
        bk_output_file_text(r->file, "/");
    write_span(r, corner->texture_text);
    if (corner->has_normal)
        bk_output_file_print(r->file, "/%zu", bk_obj_normals_find(&r->normals, corner) + 1);
}

/// Whether the face, read back at its new positions, would be split into `triangles` again.
static bk_status splits_alike(obj_rewriter *r, const uint32_t *triangles, bool *alike) {
    const bk_obj_corner *corners = r->walk.corners.data;
    const size_t count = r->walk.corners.count;
    r->split.count = 0;
    for (size_t i = 2; i < count; i++) {
        const uint32_t fan[3] = {corners[0].vertex, corners[i - 1].vertex, corners[i].vertex};
        if (!bk_array_append(&r->split, fan, 1, sizeof fan)) return BK_ERROR_MEMORY;
    }
    const bk_status status =
        bk_polygon_split(r->parts->positions, r->split.data, count, &r->ring, NULL, NULL);
    *alike = status == BK_OK &&
             memcmp(r->split.data, triangles, r->split.count * sizeof(uint32_t[3])) == 0;
    return status == BK_ERROR_MEMORY ? status : BK_OK;
}

static void write_split(const obj_rewriter *r, const uint32_t *triangles) {
    const bk_obj_corner *corners = r->walk.corners.data;
    const size_t count = r->walk.corners.count, last = 3 * (count - 2) - 1;
    for (size_t i = 0; i < count; i++) r->corner_of[corners[i].vertex] = i;
    bk_output_file_text(r->file, BK_OBJ_SPLIT);
    for (size_t i = 0; i <= last; i++)
        bk_output_file_print(r->file, "%zu%c", r->corner_of[triangles[i]] + 1,
                             i < last ? ' ' : '\n');
}

// A result is free of collisions only with the triangles that it was computed for. So a polygon
// that would now be split otherwise gets a comment that names them.
static bool write_face(obj_rewriter *r) {
    const size_t first_triangle = r->walk.triangles;
    if (!bk_obj_walk_face(&r->walk)) return false;
    if (r->walk.corners.count > 3) {
        const uint32_t *triangles = r->parts->triangles.indices + 3 * first_triangle;
        bool alike = false;
        if (splits_alike(r, triangles, &alike) != BK_OK) return false;
        if (!alike) write_split(r, triangles);
    }
    bk_output_file_text(r->file, "f");
    for (size_t i = 0; i < r->walk.corners.count; i++) write_corner(r, i);
    bk_output_file_text(r->file, "\n");
    return true;
}

static bool ends_library_name(bk_span word) {
    return bk_span_length(word) >= 4 && bk_span_is((bk_span){word.end - 4, word.end}, ".mtl");
}

static bool is_absolute(bk_span name) {
    return *name.begin == '/' || *name.begin == '\\' ||
           (bk_span_length(name) > 1 && name.begin[1] == ':');
}

// A line may list several libraries, and a name may hold blanks, so a name runs up to its ".mtl".
static void write_library_line(const obj_rewriter *r, bk_span line, const char *after_keyword) {
    const char *copied = line.begin;
    if (after_keyword > line.begin)
        line.begin = after_keyword < line.end ? after_keyword : line.end;
    line = bk_span_trim(line);
    bool in_name = false;
    for (bk_span word; word = bk_span_next_word(&line), !bk_span_is_empty(word);) {
        if (*word.begin == '#') break;
        if (bk_span_is(word, "\\")) continue;
        if (!in_name) {
            if (*word.begin == '"' && bk_span_length(word) > 1) word.begin++;
            write_span(r, (bk_span){copied, word.begin});
            if (!is_absolute(word)) bk_output_file_text(r->file, r->material_prefix);
            copied = word.begin;
        }
        if (word.end[-1] == '"') word.end--;
        in_name = !ends_library_name(word);
    }
    write_span(r, (bk_span){copied, line.end});
}

static void copy_statement(obj_rewriter *r, const char *begin, bk_span keyword) {
    bk_obj_finish_statement(&r->walk.cursor);
    bk_text lines = {.rest = {begin, r->walk.cursor.text.rest.begin}};
    for (bk_span line; bk_text_next_line(&lines, &line);) {
        if (r->material_prefix && bk_span_is(keyword, "mtllib"))
            write_library_line(r, line, keyword.end);
        else write_span(r, line);
        bk_output_file_text(r->file, "\n");
    }
}

static bk_status write_statements(obj_rewriter *r, const char *path, bk_error *error) {
    bk_obj_cursor *cursor = &r->walk.cursor;
    const char *begin = cursor->text.rest.begin;
    for (bk_span keyword; bk_obj_next_statement(cursor, &keyword);) {
        if (bk_span_is(keyword, "mtllib") && r->material_prefix &&
            strpbrk(r->material_prefix, "\r\n"))
            return BK_BAD_INPUT(error, path,
                                "the materials lie in a folder whose name has a line break, "
                                "which OBJ cannot spell");
        if (bk_span_is(keyword, "v")) {
            write_vertex(r);
        } else if (bk_span_is(keyword, "f")) {
            if (!write_face(r)) return BK_NO_MEMORY(error, path);
        } else if (bk_span_is(keyword, "vn") && r->normals.count) {
            r->walk.normals++;
        } else if (bk_span_is_empty(cursor->split)) {
            copy_statement(r, begin, keyword);
        }
        bk_obj_finish_statement(cursor);
        begin = cursor->text.rest.begin;
    }
    return BK_OK;
}

static bk_status find_material_prefix(obj_rewriter *r, const char *path, bk_error *error) {
    const char *old_folder = r->parts->original->obj_folder;
    if (!old_folder) return BK_OK;
    char *new_folder = NULL;
    BK_TRY(bk_path_real_folder(path, &new_folder, error));
    r->material_prefix = new_folder ? bk_path_between(new_folder, old_folder) : strdup(old_folder);
    free(new_folder);
    return r->material_prefix ? BK_OK : BK_NO_MEMORY(error, path);
}

bk_status bk_obj_rewrite(bk_output_file *file, const char *path, const bk_mesh_parts *parts,
                         bk_error *error) {
    obj_rewriter r = {.file = file,
                      .parts = parts,
                      .walk.cursor.text = parts->original->obj,
                      .corner_of = calloc(parts->positions.count, sizeof *r.corner_of)};
    bk_status status = r.corner_of && bk_obj_normals_compute(parts, &r.normals)
                           ? find_material_prefix(&r, path, error)
                           : BK_NO_MEMORY(error, path);
    if (status == BK_OK) status = write_statements(&r, path, error);
    free(r.walk.corners.data);
    free(r.normals.data);
    free(r.split.data);
    free(r.ring.data);
    free(r.corner_of);
    free(r.material_prefix);
    return status;
}
