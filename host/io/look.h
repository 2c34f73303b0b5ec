/// What an OBJ says about the look of its triangles: texture coordinates, sharp edges, groups and
/// materials.
#ifndef BK_IO_LOOK_H
#define BK_IO_LOOK_H

#include "mesh.h"

/// The triangles of one group that have one material. Its names may be empty.
typedef struct bk_look_part {
    bk_span group, material;
    size_t paint; ///< Its place among the paints.
} bk_look_part;

typedef struct bk_look_paint {
    bk_span name;     ///< The material's, or for want of one the group's.
    double colour[4]; ///< Red, green, blue and opacity, from 0 to 1.
    bk_text image;    ///< The bytes of its texture, a PNG or a JPEG; else zeroed.
} bk_look_paint;

typedef struct bk_look_corner {
    uint32_t part;
    uint32_t uv, normal; ///< UINT32_MAX: it has none.
} bk_look_corner;

/// It owns copies of all that it needs from the mesh.
typedef struct bk_look {
    char *text; ///< That the names lie in.
    BK_LIST(bk_look_part) parts;
    BK_LIST(bk_look_paint) paints;
    BK_LIST(double) uvs;     ///< Two for each texture coordinate.
    bk_look_corner *corners; ///< Three for each triangle.
} bk_look;

/// A mesh that is no OBJ is one plain part. Material libraries and textures that cannot be read
/// leave the material plain. False if memory runs out. Free the look even then.
bool bk_look_read(const bk_mesh_parts *mesh, bk_look *look);

void bk_look_free(bk_look *look);

/// The rest of the line that `text` begins in. A name may hold a `#`, as 3ds Max's "Material #25"
/// does, so only one that stands by itself begins a comment.
bk_span bk_look_name_in(bk_span text);

/// Fills the paints from the libraries that an `mtllib` statement names, relative to `folder`.
/// False if memory runs out.
bool bk_look_read_libraries(bk_look *look, const char *folder, bk_span names);

#endif
