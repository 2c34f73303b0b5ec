#include "look.h"

#include "number.h"
#include "obj.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN_GREY 0.8

typedef struct look_reader {
    const bk_mesh_parts *mesh;
    bk_look *look;
    bk_obj_walk walk;
    bk_look_part names; ///< Of the faces that follow.
    uint32_t part;      ///< With these names, or UINT32_MAX before the first such face.
    size_t *corner_of;  ///< Each vertex's corner in the present face.
    BK_LIST(bk_span) libraries;
} look_reader;

static bool are_equal(bk_span a, bk_span b) {
    return bk_span_length(a) == bk_span_length(b) &&
           memcmp(a.begin, b.begin, bk_span_length(a)) == 0;
}

bk_span bk_look_name_in(bk_span text) {
    bk_span line = {text.begin, text.begin};
    bk_text_next_line(&(bk_text){.rest = text}, &line);
    bk_span rest = line, word;
    do word = bk_span_next_word(&rest);
    while (!bk_span_is_empty(word) && !bk_span_is(word, "#"));
    return bk_span_trim((bk_span){line.begin, word.begin});
}

static bool find_part(bk_look *look, bk_look_part part, uint32_t *index) {
    for (*index = 0; *index < look->parts.count; ++*index)
        if (are_equal(look->parts.items[*index].group, part.group) &&
            are_equal(look->parts.items[*index].material, part.material))
            return true;
    const bk_look_paint paint = {.name =
                                     bk_span_is_empty(part.material) ? part.group : part.material,
                                 .colour = {PLAIN_GREY, PLAIN_GREY, PLAIN_GREY, 1}};
    for (part.paint = 0; part.paint < look->paints.count; part.paint++)
        if (are_equal(look->paints.items[part.paint].name, paint.name)) break;
    return (part.paint < look->paints.count || BK_PUSH(&look->paints, paint)) &&
           BK_PUSH(&look->parts, part);
}

static bool read_uv(look_reader *r) {
    for (int axis = 0; axis < 2; axis++) {
        bk_span word;
        double value = 0;
        if (!bk_obj_next_word(&r->walk.cursor, &word) || !bk_parse_real(word, BK_FLOAT, &value) ||
            !isfinite(value))
            value = 0;
        if (!BK_PUSH(&r->look->uvs, value)) return false;
    }
    return true;
}

static uint32_t index_or_none(int64_t index) {
    return index >= 0 && index < UINT32_MAX ? (uint32_t)index : UINT32_MAX;
}

static bk_look_corner look_of(const look_reader *r, const bk_obj_corner *corner) {
    int64_t uv = 0;
    if (!bk_parse_integer(corner->texture_text, &uv)) uv = 0;
    return (bk_look_corner){r->part,
                            index_or_none(uv < 0 ? (int64_t)(r->look->uvs.count / 2) + uv : uv - 1),
                            index_or_none(corner->has_normal ? corner->normal : -1)};
}

static bool read_face(look_reader *r) {
    const size_t first = 3 * r->walk.triangles;
    if (!bk_obj_walk_face(&r->walk)) return false;
    if (r->walk.corners.count < 3) return true;
    if (r->part == UINT32_MAX && !find_part(r->look, r->names, &r->part)) return false;
    const bk_obj_corner *corners = r->walk.corners.data;
    for (size_t i = 0; i < r->walk.corners.count; i++) r->corner_of[corners[i].vertex] = i;
    for (size_t k = first; k < 3 * r->walk.triangles; k++)
        r->look->corners[k] = look_of(r, &corners[r->corner_of[r->mesh->triangles.indices[k]]]);
    return true;
}

static bool read_statement(look_reader *r, bk_span keyword) {
    if (bk_span_is(keyword, "f")) return read_face(r);
    if (bk_span_is(keyword, "vt")) return read_uv(r);
    const bk_span rest = {keyword.end, r->walk.cursor.text.rest.begin};
    if (bk_span_is(keyword, "mtllib")) return BK_PUSH(&r->libraries, bk_look_name_in(rest));
    r->walk.vertices += bk_span_is(keyword, "v");
    r->walk.normals += bk_span_is(keyword, "vn");
    const bool names_group = bk_span_is(keyword, "g") || bk_span_is(keyword, "o");
    if (names_group || bk_span_is(keyword, "usemtl")) {
        *(names_group ? &r->names.group : &r->names.material) = bk_look_name_in(rest);
        r->part = UINT32_MAX;
    }
    return true;
}

static bool read_text(look_reader *r, const bk_mesh *original) {
    const size_t size = bk_span_length(original->obj.rest);
    char *text = r->look->text = malloc(size);
    r->corner_of = calloc(r->mesh->positions.count, sizeof *r->corner_of);
    if (!text || !r->corner_of) return false;
    memcpy(text, original->obj.rest.begin, size);
    r->walk.cursor.text.rest = (bk_span){text, text + size};
    for (bk_span keyword; bk_obj_next_statement(&r->walk.cursor, &keyword);)
        if (!read_statement(r, keyword)) return false;
    for (size_t i = 0; original->obj_folder && i < r->libraries.count; i++)
        if (!bk_look_read_libraries(r->look, original->obj_folder, r->libraries.items[i]))
            return false;
    return true;
}

bool bk_look_read(const bk_mesh_parts *mesh, bk_look *look) {
    const size_t count = 3 * mesh->triangles.count;
    *look = (bk_look){.corners = calloc(count + 1, sizeof *look->corners)};
    if (!look->corners) return false;
    look_reader r = {.mesh = mesh,
                     .look = look,
                     .names = {bk_span_of(""), bk_span_of(""), 0},
                     .part = UINT32_MAX};
    const bool is_obj = mesh->original && mesh->original->obj.memory;
    const bool is_read = is_obj ? read_text(&r, mesh->original) : find_part(look, r.names, &r.part);
    for (size_t k = 0; k < count; k++) {
        if (look->corners[k].uv >= look->uvs.count / 2) look->corners[k].uv = UINT32_MAX;
        if (!is_obj) look->corners[k].normal = UINT32_MAX;
    }
    free(r.walk.corners.data);
    free(r.corner_of);
    free(r.libraries.items);
    return is_read;
}

void bk_look_free(bk_look *look) {
    for (size_t i = 0; i < look->paints.count; i++) bk_text_free(&look->paints.items[i].image);
    free(look->text);
    free(look->parts.items);
    free(look->paints.items);
    free(look->uvs.items);
    free(look->corners);
}
