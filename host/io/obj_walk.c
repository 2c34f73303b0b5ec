#include "number.h"
#include "obj.h"

// A name may end in a backslash, as a folder's does on Windows. That must not swallow geometry.
static bool next_line_is_geometry(bk_text ahead) {
    static const char *const keywords[] = {"v", "vt", "vn", "f", "l"};
    bk_span line;
    if (!bk_text_next_line(&ahead, &line)) return false;
    return bk_span_starts_with(line, BK_OBJ_SPLIT) ||
           bk_span_is_any(bk_span_before(bk_span_next_word(&line), '\\'), keywords,
                          sizeof keywords / sizeof *keywords);
}

static bool next_line(bk_obj_cursor *cursor) {
    if (!bk_text_next_line(&cursor->text, &cursor->line)) return false;
    cursor->split = (bk_span){cursor->line.end, cursor->line.end};
    if (!cursor->continued && bk_span_starts_with(cursor->line, BK_OBJ_SPLIT))
        cursor->split.begin = cursor->line.begin + sizeof BK_OBJ_SPLIT - 1;
    cursor->line = bk_span_trim(bk_span_before_comment(cursor->line));
    cursor->continued = !bk_span_is_empty(cursor->line) && cursor->line.end[-1] == '\\' &&
                        !next_line_is_geometry(cursor->text);
    if (cursor->continued) cursor->line.end--;
    return true;
}

bool bk_obj_next_word(bk_obj_cursor *cursor, bk_span *word) {
    do {
        *word = bk_span_next_word(&cursor->line);
        if (!bk_span_is_empty(*word)) return true;
    } while (cursor->continued && next_line(cursor));
    return false;
}

void bk_obj_finish_statement(bk_obj_cursor *cursor) {
    while (cursor->continued && next_line(cursor)) continue;
}

bool bk_obj_next_statement(bk_obj_cursor *cursor, bk_span *keyword) {
    bk_obj_finish_statement(cursor);
    if (!next_line(cursor)) return false;
    bk_obj_next_word(cursor, keyword);
    return true;
}

/// From 0. A negative index counts back from the `so_far` items before it.
static int64_t absolute_index(int64_t index, size_t so_far) {
    return index < 0 ? (int64_t)so_far + index : index - 1;
}

static bk_span next_index(bk_span *word) {
    const bk_span text = bk_span_before(*word, '/');
    word->begin = text.end < word->end ? text.end + 1 : text.end;
    return text;
}

static bk_obj_corner corner_of(const bk_obj_walk *walk, bk_span word) {
    bk_obj_corner corner = {.vertex_text = next_index(&word), .texture_text = bk_span_of("")};
    int64_t index = 0;
    bk_parse_integer(corner.vertex_text, &index);
    corner.vertex = (uint32_t)absolute_index(index, walk->vertices);
    const bk_span texture = next_index(&word);
    if (bk_parse_integer(texture, &index)) corner.texture_text = texture;
    corner.has_normal = bk_parse_integer(next_index(&word), &index);
    corner.normal = absolute_index(index, walk->normals);
    return corner;
}

bool bk_obj_walk_face(bk_obj_walk *walk) {
    walk->corners.count = 0;
    for (bk_span word; bk_obj_next_word(&walk->cursor, &word);) {
        const bk_obj_corner corner = corner_of(walk, word);
        if (!bk_array_append(&walk->corners, &corner, 1, sizeof corner)) return false;
    }
    if (walk->corners.count > 2) walk->triangles += walk->corners.count - 2;
    return true;
}
