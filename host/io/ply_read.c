// The data of a PLY file. Every value passes through a double, which holds any float or index.
#include "formats.h"
#include "number.h"
#include "ply.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct ply_parser {
    bk_text *text;
    const bk_ply_header *header;
    bk_mesh *mesh;
    bk_error *error;
    const bk_ply_element *element;
    size_t item;  ///< The index within `element`.
    bk_span line; ///< In ASCII, what is left of the item's line.
    size_t
        extra_values; ///< In ASCII, how many follow the declared ones in the element's first item.
    double values[BK_PLY_CORNERS];
    bk_array corners;
} ply_parser;

static bool is_ascii(const ply_parser *r) {
    return r->header->encoding == BK_PLY_ASCII;
}

BK_PRINTF(2, 3) static void describe_item(const ply_parser *r, const char *format, ...) {
    char cause[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    bk_fail_at(r->error, BK_ERROR_INPUT, r->text->path, is_ascii(r) ? r->text->line : 0,
               "%.*s %zu: %s", BK_SPAN_QUOTE(r->element->name), r->item, cause);
}

#define BAD_ITEM(r, ...) (describe_item(r, __VA_ARGS__), BK_ERROR_INPUT)

static bk_status truncated(const ply_parser *r) {
    return BAD_ITEM(r, "the file is truncated, or the header's count of %zu is too high",
                    r->element->count);
}

static double decode(const unsigned char *bytes, const bk_ply_type *type, bool big_endian) {
    const unsigned size = type->size;
    const bool negative = type->is_signed && bytes[big_endian ? 0 : size - 1] >= 0x80;
    uint64_t bits = negative ? UINT64_MAX : 0; // What is not shifted out extends the sign.
    for (unsigned i = 0; i < size; i++) bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
    if (!type->is_real) return negative ? -(double)(~bits + 1) : (double)bits;
    if (size == sizeof(float)) {
        const uint32_t low = (uint32_t)bits;
        float narrow;
        memcpy(&narrow, &low, sizeof narrow);
        return narrow;
    }
    double wide;
    memcpy(&wide, &bits, sizeof wide);
    return wide;
}

static bk_status read_binary(ply_parser *r, const bk_ply_type *type, double *value) {
    bk_span *rest = &r->text->rest;
    if (bk_span_length(*rest) < type->size) return truncated(r);
    const bool big_endian = r->header->encoding == BK_PLY_BIG_ENDIAN;
    if (value) *value = decode((const unsigned char *)rest->begin, type, big_endian);
    rest->begin += type->size;
    return BK_OK;
}

static bk_status read_ascii(ply_parser *r, const bk_ply_type *type, double *value) {
    const bk_span word = bk_span_next_word(&r->line);
    if (bk_span_is_empty(word)) return BAD_ITEM(r, "the line has fewer values than declared");
    if (!value) return BK_OK;
    int64_t integer = 0;
    if (!type->is_real && bk_parse_integer(word, &integer)) {
        *value = (double)integer;
        return BK_OK;
    }
    const bk_scalar scalar = type->is_real && type->size == sizeof(float) ? BK_FLOAT : BK_DOUBLE;
    if (bk_parse_real(word, scalar, value)) return BK_OK;
    return BAD_ITEM(r, "'%.*s' is not a number%s", BK_SPAN_QUOTE(word), bk_number_advice(word));
}

/// Skips the value if `value` is NULL.
static bk_status read_value(ply_parser *r, const bk_ply_type *type, double *value) {
    return is_ascii(r) ? read_ascii(r, type, value) : read_binary(r, type, value);
}

static bool is_whole_below(double value, double limit) {
    return value >= 0 && value < limit && value == (double)(uint32_t)value;
}

static bk_status add_corner(ply_parser *r, double index) {
    if (!is_whole_below(index, (double)r->header->vertex_count))
        return BAD_ITEM(r, "vertex index %.15g is out of range; there are %zu vertices", index,
                        r->header->vertex_count);
    const uint32_t vertex = (uint32_t)index;
    if (bk_array_append(&r->corners, &vertex, 1, sizeof vertex)) return BK_OK;
    return BK_NO_MEMORY(r->error, r->text->path);
}

static bk_status read_property(ply_parser *r, const bk_ply_property *property) {
    const bool wanted = property->role != BK_PLY_IGNORED;
    if (!property->length_type)
        return read_value(r, property->type, wanted ? &r->values[property->role] : NULL);

    double length = 0;
    BK_TRY(read_value(r, property->length_type, &length));
    if (!is_whole_below(length, UINT32_MAX)) return BAD_ITEM(r, "a list of length %.15g", length);
    for (uint32_t i = 0; i < (uint32_t)length; i++) {
        double index = 0;
        BK_TRY(read_value(r, property->type, wanted ? &index : NULL));
        if (wanted) BK_TRY(add_corner(r, index));
    }
    return BK_OK;
}

static bk_status store_item(ply_parser *r) {
    bool stored = true;
    if (r->element->kind == BK_PLY_VERTEX) {
        for (int axis = 0; axis < 3; axis++)
            if (bk_non_finite_name(r->values[axis]))
                return BAD_ITEM(r, "%c is %s", 'x' + axis, bk_non_finite_name(r->values[axis]));
        stored = bk_mesh_add_vertex(r->mesh, r->values);
    } else if (r->element->kind == BK_PLY_FACE) {
        if (r->corners.count == 0) return BAD_ITEM(r, "a face has no vertices");
        if (r->corners.count < 3)
            bk_mesh_note_short_face(r->mesh, r->text->path, is_ascii(r) ? r->text->line : 0);
        stored = bk_mesh_add_face(r->mesh, r->corners.data, r->corners.count);
    } else if (r->element->kind == BK_PLY_EDGE) {
        if (!(r->element->roles & 1U << BK_PLY_CORNERS)) {
            BK_TRY(add_corner(r, r->values[BK_PLY_FIRST_END]));
            BK_TRY(add_corner(r, r->values[BK_PLY_SECOND_END]));
        }
        stored = bk_mesh_add_polyline(r->mesh, r->corners.data, r->corners.count);
    }
    return stored ? BK_OK : BK_NO_MEMORY(r->error, r->text->path);
}

static bool next_data_line(ply_parser *r) {
    while (bk_text_next_line(r->text, &r->line)) {
        r->line = bk_span_trim(bk_span_before_comment(r->line));
        if (!bk_span_is_empty(r->line) && !bk_span_starts_with(r->line, "comment")) return true;
    }
    return false;
}

// Some exporters add colours that they do not declare. Vertices must all have as many, since a
// longer line among them may be a face that a wrong count has made a vertex.
static bk_status skip_extra_values(ply_parser *r) {
    size_t count = 0;
    while (!bk_span_is_empty(bk_span_next_word(&r->line))) count++;
    if (r->item == 0) r->extra_values = count;
    if (r->element->kind == BK_PLY_VERTEX && count != r->extra_values)
        return BAD_ITEM(r, "the line has %s values than the first vertex's",
                        count > r->extra_values ? "more" : "fewer");
    if (count)
        bk_fail_at(
            &r->mesh->flaws[BK_FLAW_EXTRA_VALUES], BK_ERROR_INPUT, r->text->path, r->text->line,
            "the line has more values than the header declares; all such values are skipped");
    return BK_OK;
}

static bk_status read_item(ply_parser *r) {
    if (is_ascii(r) && !next_data_line(r)) return truncated(r);
    r->corners.count = 0;
    const bk_ply_property *properties = r->header->properties.data;
    for (size_t i = 0; i < r->element->property_count; i++)
        BK_TRY(read_property(r, &properties[r->element->first_property + i]));
    if (is_ascii(r)) BK_TRY(skip_extra_values(r));
    return store_item(r);
}

static bk_status read_elements(ply_parser *r) {
    for (size_t i = 0; i < r->header->elements.count; i++) {
        r->element = (const bk_ply_element *)r->header->elements.data + i;
        if (r->element->property_count == 0) continue; // It takes no bytes, whatever its count.
        for (r->item = 0; r->item < r->element->count; r->item++) BK_TRY(read_item(r));
    }
    // Faces that the header leaves out would be collisions missed in silence.
    if (is_ascii(r) ? !next_data_line(r) : bk_span_is_empty(bk_span_trim(r->text->rest)))
        return BK_OK;
    return BK_BAD_LINE(r->error, r->text->path, is_ascii(r) ? r->text->line : 0,
                       "data follows the last element; a count in the header is too low");
}

bk_status bk_ply_read(bk_text *text, bk_mesh *mesh, bk_error *error) {
    bk_ply_header header;
    ply_parser r = {.text = text, .header = &header, .mesh = mesh, .error = error};
    bk_status status = bk_ply_header_read(text, &header, error);
    mesh->scalar = header.scalar;
    if (status == BK_OK) status = read_elements(&r);
    free(r.corners.data);
    bk_ply_header_free(&header);
    return status;
}
