// Material libraries, as far as glTF has a place for what they say: colour, opacity and texture.
// The functions that return a bool return false only if memory runs out.
#include "look.h"
#include "number.h"
#include "path.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 256 << 20 };

/// The name may be quoted, and may be written as on Windows.
static char *path_of(const char *beside, bk_span name) {
    if (bk_span_length(name) > 2 && *name.begin == '"' && name.end[-1] == '"')
        name = (bk_span){name.begin + 1, name.end - 1};
    char *copy = calloc(bk_span_length(name) + 1, 1);
    if (!copy) return NULL;
    memcpy(copy, name.begin, bk_span_length(name));
    for (char *c = copy; (c = strchr(c, '\\'));) *c = '/';
    char *path = bk_path_beside(beside, copy);
    free(copy);
    return path;
}

/// Leaves the text zeroed if there is no such file. A pipe might never end.
static bool load(const char *path, bk_text *text) {
    *text = (bk_text){0};
    if (!path) return false;
    return bk_path_is_stream(path) ||
           bk_text_load_bytes(path, MOST_BYTES, text, NULL) != BK_ERROR_MEMORY;
}

static bool load_image(bk_text *image, const char *library, bk_span name) {
    char *path = path_of(library, name);
    const bool is_loaded = load(path, image);
    image->path = NULL;
    free(path);
    if (image->memory && !bk_span_starts_with(image->rest, "\x89PNG") &&
        !bk_span_starts_with(image->rest, "\xff\xd8\xff"))
        bk_text_free(image);
    return is_loaded;
}

// Options come before the name, which may have blanks, and may begin with folders of the machine
// that wrote it. So it is the longest end, after a blank or a slash, that is an image.
static bool read_texture(bk_look_paint *paint, const char *library, bk_span line) {
    for (const char *at = line.begin; !paint->image.memory && at < line.end; at++)
        if ((at == line.begin || strchr(" \t/\\", at[-1])) &&
            !load_image(&paint->image, library, (bk_span){at, line.end}))
            return false;
    return true;
}

static void read_shares(bk_span line, double *shares, int count) {
    double value = 0;
    for (int i = 0; i < count; i++) {
        const bk_span word = bk_span_next_word(&line);
        // One number stands for all.
        if (bk_span_is_empty(word) ? i == 0 : !bk_parse_real(word, BK_DOUBLE, &value)) return;
        shares[i] = value > 1 ? 1 : value > 0 ? value : 0;
    }
}

static bk_look_paint *paint_named(const bk_look *look, bk_span name) {
    for (size_t i = 0; i < look->paints.count; i++) {
        const bk_span own = look->paints.items[i].name;
        if (bk_span_length(own) == bk_span_length(name) &&
            memcmp(own.begin, name.begin, bk_span_length(own)) == 0)
            return &look->paints.items[i];
    }
    return NULL;
}

static bool read_materials(const bk_look *look, bk_text *text) {
    bk_look_paint *paint = NULL;
    const bk_status decoded = bk_text_decode(text, NULL);
    if (decoded != BK_OK) return decoded != BK_ERROR_MEMORY;
    for (bk_span line; bk_text_next_content(text, &line);) {
        const bk_span keyword = bk_span_next_word(&line);
        const bk_span name = bk_look_name_in((bk_span){keyword.end, text->rest.begin});
        if (bk_span_is(keyword, "newmtl")) paint = paint_named(look, name);
        if (!paint) continue;
        if (bk_span_is(keyword, "kd")) read_shares(line, paint->colour, 3);
        if (bk_span_is(keyword, "d")) read_shares(line, paint->colour + 3, 1);
        if (bk_span_is(keyword, "map_kd") && !read_texture(paint, text->path, name)) return false;
    }
    return true;
}

bool bk_look_read_libraries(bk_look *look, const char *folder, bk_span names) {
    // A name may hold blanks, so it runs up to its ".mtl".
    while (names = bk_span_trim(names), !bk_span_is_empty(names)) {
        const char *begin = names.begin;
        for (bool is_whole = false; !is_whole && !bk_span_is_empty(names);) {
            bk_span word = bk_span_next_word(&names);
            if (bk_span_length(word) > 4 && word.end[-1] == '"') word.end--;
            is_whole =
                bk_span_length(word) >= 4 && bk_span_is((bk_span){word.end - 4, word.end}, ".mtl");
        }
        char *path = path_of(folder, bk_span_trim((bk_span){begin, names.begin}));
        bk_text text;
        const bool is_read = load(path, &text) && (!text.memory || read_materials(look, &text));
        bk_text_free(&text);
        free(path);
        if (!is_read) return false;
    }
    return true;
}
