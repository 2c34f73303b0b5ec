/// Binary glTF, written frame by frame. The first frame is the mesh, each later one is a morph
/// target, and one animation blends from each to the next.
///
/// The binary chunk holds the images, indices, texture coordinates, times and weights, and then
/// each frame's positions and normals. The JSON before it needs each frame's bounds, so it is
/// written with numbers of a fixed width, and once more at the end.
#ifndef BK_IO_GLTF_H
#define BK_IO_GLTF_H

#include "look.h"
#include "output_file.h"

/// The values are glTF's.
typedef enum bk_gltf_mode {
    BK_GLTF_POINTS = 0,
    BK_GLTF_LINES = 1,
    BK_GLTF_TRIANGLES = 4
} bk_gltf_mode;

/// A range of the file's vertices, and one of its indices, which count from `first_vertex`.
typedef struct bk_gltf_primitive {
    bk_gltf_mode mode;
    uint32_t part; ///< Of the look, for triangles.
    bool has_uvs;
    size_t first_vertex, vertex_count, first_index, index_count;
} bk_gltf_primitive;

/// glTF repeats a vertex for each part, texture coordinate and normal that it has.
typedef struct bk_gltf_vertex {
    uint32_t source, uv, normal;
} bk_gltf_vertex;

typedef struct bk_gltf_bounds {
    float least[3], most[3];
} bk_gltf_bounds;

typedef struct bk_gltf {
    bk_output_file *file;
    const char *path;
    size_t frame_count, added;
    double frame_rate;
    bk_look look;
    BK_LIST(bk_gltf_primitive) primitives;
    BK_LIST(bk_gltf_vertex) vertices;
    uint32_t *indices;
    size_t index_count;
    uint32_t *corner_normals;        ///< The normal that each corner of a triangle adds to.
    bk_vec *normals, *first_normals; ///< The frame's sums, and the first frame's normals.
    float (*first)[3];               ///< The first frame, for each of the mesh's own vertices.
    bk_gltf_bounds *bounds;          ///< For each frame, of each primitive.
    uint64_t json_size;
} bk_gltf;

/// Where the parts of the binary chunk begin, after the images.
typedef struct bk_gltf_offsets {
    uint64_t indices, uvs, times, weights, frames, end;
} bk_gltf_offsets;

/// Starts zeroed but for the fields up to `frame_rate`. `points` are the frame's positions, and
/// become their differences from the first frame's.
bk_status bk_gltf_add(bk_gltf *gltf, const bk_mesh_parts *frame, float (*points)[3],
                      bk_error *error);

/// After the last frame.
void bk_gltf_finish(bk_gltf *gltf);

void bk_gltf_free(bk_gltf *gltf);

bk_gltf_offsets bk_gltf_offsets_of(const bk_gltf *gltf);

/// The bytes that a paint's image takes in the binary chunk.
static inline uint64_t bk_gltf_image_room(const bk_look_paint *paint) {
    return paint->image.memory ? (bk_span_length(paint->image.rest) + 3) / 4 * 4 : 0;
}

/// gltf_layout.c: fills the look, primitives, vertices and indices. False if memory runs out.
bool bk_gltf_lay_out(bk_gltf *gltf, const bk_mesh_parts *mesh);

/// gltf_json.c: its length does not depend on the bounds.
void bk_gltf_write_json(const bk_gltf *gltf);

#endif
