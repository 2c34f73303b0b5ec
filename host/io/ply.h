/// What a PLY header declares.
#ifndef BK_IO_PLY_H
#define BK_IO_PLY_H

#include "host/base/array.h"
#include "text.h"

typedef enum bk_ply_encoding {
    BK_PLY_UNDECLARED,
    BK_PLY_ASCII,
    BK_PLY_LITTLE_ENDIAN,
    BK_PLY_BIG_ENDIAN,
} bk_ply_encoding;

typedef struct bk_ply_type {
    const char *name, *alias;
    unsigned size;
    bool is_signed, is_real;
} bk_ply_type;

/// What a property means to a mesh. The roles before BK_PLY_CORNERS are single values.
typedef enum bk_ply_role {
    BK_PLY_X,
    BK_PLY_Y,
    BK_PLY_Z,
    BK_PLY_FIRST_END,
    BK_PLY_SECOND_END,
    BK_PLY_CORNERS,
    BK_PLY_IGNORED,
} bk_ply_role;

typedef struct bk_ply_property {
    const bk_ply_type *type;
    const bk_ply_type *length_type; ///< NULL unless it is a list.
    bk_ply_role role;
} bk_ply_property;

typedef enum bk_ply_kind { BK_PLY_VERTEX, BK_PLY_FACE, BK_PLY_EDGE, BK_PLY_OTHER } bk_ply_kind;

typedef struct bk_ply_element {
    bk_span name;
    bk_ply_kind kind;
    size_t count, line;
    size_t first_property, property_count;
    unsigned roles; ///< A bit for each bk_ply_role among its properties.
} bk_ply_element;

typedef struct bk_ply_header {
    bk_ply_encoding encoding;
    bk_array elements, properties;
    size_t vertex_count;
    bk_scalar scalar; ///< The narrowest that holds every coordinate exactly.
} bk_ply_header;

/// Leaves `text` at the first byte of data. Free the header even if this fails.
bk_status bk_ply_header_read(bk_text *text, bk_ply_header *header, bk_error *error);

void bk_ply_header_free(bk_ply_header *header);

#endif
