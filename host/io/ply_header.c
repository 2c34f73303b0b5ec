#include "mesh.h"
#include "number.h"
#include "ply.h"

#include <stdlib.h>

#define BAD_LINE(...) BK_BAD_LINE(error, text->path, text->line, __VA_ARGS__)

static const bk_ply_type types[] = {
    {"char", "int8", 1, true, false},    {"uchar", "uint8", 1, false, false},
    {"short", "int16", 2, true, false},  {"ushort", "uint16", 2, false, false},
    {"int", "int32", 4, true, false},    {"uint", "uint32", 4, false, false},
    {"long", "int64", 8, true, false},   {"ulong", "uint64", 8, false, false},
    {"float", "float32", 4, true, true}, {"double", "float64", 8, true, true},
};

static const struct {
    const char *name;
    bk_ply_kind kind;
    bk_ply_role role;
} known_properties[] = {
    {"x", BK_PLY_VERTEX, BK_PLY_X},
    {"y", BK_PLY_VERTEX, BK_PLY_Y},
    {"z", BK_PLY_VERTEX, BK_PLY_Z},
    {"vertex_indices", BK_PLY_FACE, BK_PLY_CORNERS},
    {"vertex_index", BK_PLY_FACE, BK_PLY_CORNERS},
    {"vertex1", BK_PLY_EDGE, BK_PLY_FIRST_END},
    {"vertex2", BK_PLY_EDGE, BK_PLY_SECOND_END},
    {"vertex_indices", BK_PLY_EDGE, BK_PLY_CORNERS},
};

static bk_status read_type(const bk_text *text, bk_span word, const bk_ply_type **type,
                           bk_error *error) {
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        *type = &types[i];
        if (bk_span_is(word, types[i].name) || bk_span_is(word, types[i].alias)) return BK_OK;
    }
    return BAD_LINE("'%.*s' is not a PLY type", BK_SPAN_QUOTE(word));
}

static bk_ply_role role_of(bk_ply_kind kind, bk_span name, bool is_list) {
    for (size_t i = 0; i < sizeof known_properties / sizeof *known_properties; i++)
        if (known_properties[i].kind == kind && bk_span_is(name, known_properties[i].name) &&
            is_list == (known_properties[i].role == BK_PLY_CORNERS))
            return known_properties[i].role;
    return BK_PLY_IGNORED;
}

static bk_status read_format(const bk_text *text, bk_span line, bk_ply_header *header,
                             bk_error *error) {
    const bk_span word = bk_span_next_word(&line);
    if (bk_span_is(word, "ascii")) header->encoding = BK_PLY_ASCII;
    else if (bk_span_is(word, "binary_little_endian")) header->encoding = BK_PLY_LITTLE_ENDIAN;
    else if (bk_span_is(word, "binary_big_endian")) header->encoding = BK_PLY_BIG_ENDIAN;
    else return BAD_LINE("'%.*s' is not a PLY format", BK_SPAN_QUOTE(word));
    return BK_OK;
}

static bk_ply_kind kind_of(bk_span name) {
    if (bk_span_is(name, "vertex")) return BK_PLY_VERTEX;
    if (bk_span_is(name, "face")) return BK_PLY_FACE;
    return bk_span_is(name, "edge") ? BK_PLY_EDGE : BK_PLY_OTHER;
}

static bk_status read_element(const bk_text *text, bk_span line, bk_ply_header *header,
                              bk_error *error) {
    const bk_span name = bk_span_next_word(&line), word = bk_span_next_word(&line);
    int64_t count = 0;
    if (!bk_parse_integer(word, &count) || count < 0 || (uint64_t)count > SIZE_MAX / 2)
        return BAD_LINE("'%.*s' is not a count of elements", BK_SPAN_QUOTE(word));
    if (count > 0 && bk_span_is(name, "tristrips"))
        return BAD_LINE("triangle strips are not supported; export the mesh as faces");

    const bk_ply_element element = {.name = name,
                                    .kind = kind_of(name),
                                    .count = (size_t)count,
                                    .line = text->line,
                                    .first_property = header->properties.count};
    if (element.kind == BK_PLY_VERTEX) {
        if (header->vertex_count) return BAD_LINE("a second vertex element");
        if (count > BK_MOST_VERTICES) return BAD_LINE("more than %u vertices", BK_MOST_VERTICES);
        header->vertex_count = element.count;
    }
    if (bk_array_append(&header->elements, &element, 1, sizeof element)) return BK_OK;
    return BK_NO_MEMORY(error, text->path);
}

static bk_status read_property(const bk_text *text, bk_span line, bk_ply_header *header,
                               bk_error *error) {
    if (header->elements.count == 0) return BAD_LINE("a property comes before any element");
    bk_ply_element *element = (bk_ply_element *)header->elements.data + header->elements.count - 1;

    bk_ply_property property = {0};
    bk_span word = bk_span_next_word(&line);
    if (bk_span_is(word, "list")) {
        BK_TRY(read_type(text, bk_span_next_word(&line), &property.length_type, error));
        word = bk_span_next_word(&line);
    }
    BK_TRY(read_type(text, word, &property.type, error));
    const bk_span name = bk_span_next_word(&line);
    property.role = role_of(element->kind, name, property.length_type != NULL);
    if (property.role != BK_PLY_IGNORED && (element->roles & 1U << property.role))
        return BAD_LINE("a second property '%.*s'", BK_SPAN_QUOTE(name));

    const bool fits_float = property.type->size <= (property.type->is_real ? 4U : 2U);
    if (property.role <= BK_PLY_Z && !fits_float) header->scalar = BK_DOUBLE;
    element->roles |= 1U << property.role;
    element->property_count++;
    if (bk_array_append(&header->properties, &property, 1, sizeof property)) return BK_OK;
    return BK_NO_MEMORY(error, text->path);
}

static const char *missing_properties(const bk_ply_element *element) {
    const unsigned point = 1U << BK_PLY_X | 1U << BK_PLY_Y | 1U << BK_PLY_Z;
    const unsigned ends = 1U << BK_PLY_FIRST_END | 1U << BK_PLY_SECOND_END;
    const bool has_corners = element->roles & 1U << BK_PLY_CORNERS;
    switch (element->kind) {
    case BK_PLY_VERTEX: return (element->roles & point) == point ? NULL : "x, y and z";
    case BK_PLY_FACE: return has_corners ? NULL : "a list vertex_indices";
    case BK_PLY_EDGE:
        return has_corners || (element->roles & ends) == ends ? NULL : "vertex1 and vertex2";
    default: return NULL;
    }
}

static bk_status check_complete(const bk_text *text, const bk_ply_header *header, bk_error *error) {
    if (header->encoding == BK_PLY_UNDECLARED) return BAD_LINE("the header has no format line");
    const bk_ply_element *elements = header->elements.data;
    for (size_t i = 0; i < header->elements.count; i++)
        if (elements[i].count && missing_properties(&elements[i]))
            return BK_BAD_LINE(error, text->path, elements[i].line, "element %.*s needs %s",
                               BK_SPAN_QUOTE(elements[i].name), missing_properties(&elements[i]));
    return BK_OK;
}

bk_status bk_ply_header_read(bk_text *text, bk_ply_header *header, bk_error *error) {
    *header = (bk_ply_header){.scalar = BK_FLOAT};
    if (!bk_span_is(bk_span_next_word(&(bk_span){text->rest.begin, text->rest.end}), "ply"))
        return BK_BAD_INPUT(error, text->path, "%s",
                            bk_span_is_empty(text->rest)
                                ? "the file is empty"
                                : "not a PLY file: it does not begin with 'ply'");
    for (bk_span line; bk_text_next_line(text, &line);) {
        const bk_span word = bk_span_next_word(&line);
        if (bk_span_is(word, "end_header")) return check_complete(text, header, error);
        // Other lines are comments, which some exporters write without the keyword.
        if (bk_span_is(word, "format")) BK_TRY(read_format(text, line, header, error));
        if (bk_span_is(word, "element")) BK_TRY(read_element(text, line, header, error));
        if (bk_span_is(word, "property")) BK_TRY(read_property(text, line, header, error));
    }
    return BAD_LINE("the file is truncated: it ends before end_header");
}

void bk_ply_header_free(bk_ply_header *header) {
    free(header->elements.data);
    free(header->properties.data);
}
