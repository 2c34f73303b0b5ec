// The file's header, and its binary chunk.
#include "gltf.h"

#include "little_endian.h"

#include <math.h>
#include <stdlib.h>

enum { BEFORE_JSON = 20, CHUNK_HEADER_SIZE = 8, VERSION = 2 };

bk_gltf_offsets bk_gltf_offsets_of(const bk_gltf *gltf) {
    const uint64_t frames = gltf->frame_count, vertices = gltf->vertices.count;
    bk_gltf_offsets at = {0};
    for (size_t i = 0; i < gltf->look.paints.count; i++)
        at.indices += bk_gltf_image_room(gltf->look.paints.items + i);
    at.uvs = at.indices + sizeof(uint32_t) * gltf->index_count;
    at.times = at.uvs + sizeof(float[2]) * vertices;
    at.weights = at.times + sizeof(float) * frames;
    at.frames = at.weights + sizeof(float) * frames * (frames - 1);
    at.end = at.frames + sizeof(float[6]) * frames * vertices;
    return at;
}

static uint64_t file_size(const bk_gltf *gltf) {
    return BEFORE_JSON + gltf->json_size + CHUNK_HEADER_SIZE + bk_gltf_offsets_of(gltf).end;
}

static void write_head(bk_gltf *gltf) {
    bk_output_file *file = gltf->file;
    bk_output_file_text(file, "glTF");
    bk_write_little_word(file, VERSION);
    bk_write_little_word(file, (uint32_t)file_size(gltf));
    bk_write_little_word(file, (uint32_t)gltf->json_size);
    bk_output_file_text(file, "JSON");
    bk_gltf_write_json(gltf);
    const uint64_t end = bk_output_file_offset(file), padding = (4 - end % 4) % 4;
    bk_output_file_write(file, "   ", padding);
    gltf->json_size = end < BEFORE_JSON ? 0 : end + padding - BEFORE_JSON;
    bk_write_little_word(file, (uint32_t)bk_gltf_offsets_of(gltf).end);
    bk_output_file_write(file, "BIN", sizeof "BIN");
}

static void write_constants(const bk_gltf *gltf) {
    bk_output_file *file = gltf->file;
    for (size_t i = 0; i < gltf->look.paints.count; i++) {
        const bk_look_paint *paint = gltf->look.paints.items + i;
        if (!paint->image.memory) continue;
        const size_t size = bk_span_length(paint->image.rest);
        bk_output_file_write(file, paint->image.rest.begin, size);
        bk_output_file_write(file, "\0\0", bk_gltf_image_room(paint) - size);
    }
    for (size_t k = 0; k < gltf->index_count; k++) bk_write_little_word(file, gltf->indices[k]);
    for (size_t i = 0; i < gltf->vertices.count; i++) {
        const size_t uv = gltf->vertices.items[i].uv;
        const double none[2] = {0, 0},
                     *own = uv == UINT32_MAX ? none : gltf->look.uvs.items + 2 * uv;
        // glTF's v runs down the image, and OBJ's up.
        bk_write_little_floats(file, (double[]){own[0], 1 - own[1]}, 2);
    }
    for (size_t frame = 0; frame < gltf->frame_count; frame++)
        bk_write_little_floats(file, &(double){(double)frame / gltf->frame_rate}, 1);
    for (size_t frame = 0; frame < gltf->frame_count; frame++)
        for (size_t target = 1; target < gltf->frame_count; target++)
            bk_write_little_floats(file, &(double){frame == target}, 1);
}

static bk_status check_size(const bk_gltf *gltf, bk_error *error) {
    if (gltf->frame_count <= UINT16_MAX && file_size(gltf) <= UINT32_MAX) return BK_OK;
    return BK_BAD_INPUT(
        error, gltf->path,
        "%zu frames of %zu vertices exceed the 4 GiB that glTF can hold; write .pc2",
        gltf->frame_count, gltf->vertices.count);
}

static bk_status begin(bk_gltf *gltf, const bk_mesh_parts *frame, bk_error *error) {
    if (!bk_gltf_lay_out(gltf, frame)) return BK_NO_MEMORY(error, gltf->path);
    BK_TRY(check_size(gltf, error));
    if (!isnormal((float)(1 / gltf->frame_rate)) ||
        !isfinite((float)((double)gltf->frame_count / gltf->frame_rate)))
        return BK_BAD_INPUT(error, gltf->path, "at this frame rate, floats cannot hold the times");
    gltf->normals = calloc(gltf->vertices.count, sizeof *gltf->normals);
    gltf->first_normals = calloc(gltf->vertices.count, sizeof *gltf->first_normals);
    gltf->first = calloc(frame->positions.count, sizeof *gltf->first);
    gltf->bounds = calloc(gltf->frame_count * gltf->primitives.count, sizeof *gltf->bounds);
    if (!gltf->normals || !gltf->first_normals || !gltf->first || !gltf->bounds)
        return BK_NO_MEMORY(error, gltf->path);
    write_head(gltf);
    BK_TRY(check_size(gltf, error));
    write_constants(gltf);
    return BK_OK;
}

static void write_normals(const bk_gltf *gltf, const bk_mesh_parts *frame) {
    memset(gltf->normals, 0, gltf->vertices.count * sizeof *gltf->normals);
    for (size_t t = 0; t < frame->triangles.count; t++) {
        const bk_vec area = bk_area_vector(frame->positions, frame->triangles.indices + 3 * t, 1);
        for (size_t k = 3 * t; k < 3 * t + 3; k++) {
            bk_vec *sum = gltf->normals + gltf->corner_normals[k];
            *sum = bk_vec_add(*sum, area);
        }
    }
    for (size_t i = 0; i < gltf->vertices.count; i++) {
        const bk_vec normal = bk_unit_normal(gltf->normals[gltf->vertices.items[i].normal]);
        const bk_vec stored = bk_vec_sub(normal, gltf->first_normals[i]);
        bk_write_little_floats(gltf->file, (double[]){stored.x, stored.y, stored.z}, 3);
        if (gltf->added == 0) gltf->first_normals[i] = normal;
    }
}

static void write_positions(const bk_gltf *gltf, size_t index, float (*stored)[3]) {
    const bk_gltf_primitive *primitive = gltf->primitives.items + index;
    bk_gltf_bounds *bounds = gltf->bounds + gltf->added * gltf->primitives.count + index;
    for (size_t i = 0; i < primitive->vertex_count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const float value =
                stored[gltf->vertices.items[primitive->first_vertex + i].source][axis];
            if (i == 0 || value < bounds->least[axis]) bounds->least[axis] = value;
            if (i == 0 || value > bounds->most[axis]) bounds->most[axis] = value;
            bk_write_little_floats(gltf->file, &(double){value}, 1);
        }
}

bk_status bk_gltf_add(bk_gltf *gltf, const bk_mesh_parts *frame, float (*points)[3],
                      bk_error *error) {
    if (gltf->added == 0) BK_TRY(begin(gltf, frame, error));
    const size_t count = frame->positions.count;
    // Until the first frame is written, `first` is 0.
    for (size_t v = 0; v < count; v++)
        for (int axis = 0; axis < 3; axis++) {
            points[v][axis] -= gltf->first[v][axis];
            if (!isfinite(points[v][axis]))
                return BK_BAD_INPUT(error, gltf->path,
                                    "frame %zu, vertex %zu: its move is too large for a float",
                                    gltf->added, v);
        }
    for (size_t i = 0; i < gltf->primitives.count; i++) write_positions(gltf, i, points);
    write_normals(gltf, frame);
    if (gltf->added++ == 0) memcpy(gltf->first, points, count * sizeof *points);
    return BK_OK;
}

void bk_gltf_finish(bk_gltf *gltf) {
    bk_output_file_rewind(gltf->file);
    write_head(gltf);
}

void bk_gltf_free(bk_gltf *gltf) {
    bk_look_free(&gltf->look);
    free(gltf->primitives.items);
    free(gltf->vertices.items);
    free(gltf->indices);
    free(gltf->corner_normals);
    free(gltf->normals);
    free(gltf->first_normals);
    free(gltf->first);
    free(gltf->bounds);
}
