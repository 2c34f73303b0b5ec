// The JSON chunk. Each primitive has these accessors: indices, texture coordinates, and positions
// and normals for each frame. The animation's two come last. Each view has the number of its enum.
#include "gltf.h"

#include <inttypes.h>
#include <string.h>

enum { VIEW_INDICES, VIEW_UVS, VIEW_FRAMES, VIEW_ANIMATION, VIEW_IMAGES };
enum { GLTF_UNSIGNED_INT = 5125, GLTF_FLOAT = 5126 };
enum { GLTF_VERTEX_BUFFER = 34962, GLTF_INDEX_BUFFER = 34963 };

#define PRINT(...) bk_output_file_print(gltf->file, __VA_ARGS__)

/// The length of the UTF-8 character at the beginning, or 0 if it is none.
static size_t character_length(bk_span text) {
    const unsigned char *c = (const unsigned char *)text.begin;
    if (*c < 0x80) return 1;
    const size_t length = *c < 0xc2 ? 0 : *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : *c < 0xf5 ? 4 : 0;
    if (length == 0 || length > bk_span_length(text)) return 0;
    for (size_t i = 1; i < length; i++)
        if ((c[i] & 0xc0) != 0x80) return 0;
    const unsigned least = *c == 0xe0 ? 0xa0 : *c == 0xf0 ? 0x90 : 0x80;
    const unsigned most = *c == 0xed ? 0x9f : *c == 0xf4 ? 0x8f : 0xbf;
    return c[1] >= least && c[1] <= most ? length : 0;
}

// Bytes that are not UTF-8 are taken for Latin-1, as older programs write it.
static void write_string(const bk_gltf *gltf, const char *before, bk_span text) {
    PRINT("%s\"", before);
    while (!bk_span_is_empty(text)) {
        const size_t length = character_length(text);
        const unsigned char c = (unsigned char)*text.begin;
        if (length == 0 || c < ' ' || c == '"' || c == '\\') PRINT("\\u%04x", c);
        else bk_output_file_write(gltf->file, text.begin, length);
        text.begin += length ? length : 1;
    }
    PRINT("\"");
}

static const char *comma(size_t index) {
    return index ? "," : "";
}

static size_t first_accessor(const bk_gltf *gltf, size_t primitive) {
    return primitive * (2 + 2 * gltf->frame_count);
}

static void write_attributes(const bk_gltf *gltf, size_t primitive, size_t frame) {
    const size_t positions = first_accessor(gltf, primitive) + 2 + 2 * frame;
    PRINT("{\"POSITION\":%zu", positions);
    if (gltf->primitives.items[primitive].mode == BK_GLTF_TRIANGLES)
        PRINT(",\"NORMAL\":%zu", positions + 1);
    if (frame == 0 && gltf->primitives.items[primitive].has_uvs)
        PRINT(",\"TEXCOORD_0\":%zu", first_accessor(gltf, primitive) + 1);
    PRINT("}");
}

static void write_primitive(const bk_gltf *gltf, size_t index) {
    const bk_gltf_primitive *primitive = gltf->primitives.items + index;
    PRINT("%s{\"mode\":%d,\"indices\":%zu,\"attributes\":", comma(index), (int)primitive->mode,
          first_accessor(gltf, index));
    write_attributes(gltf, index, 0);
    for (size_t frame = 1; frame < gltf->frame_count; frame++) {
        PRINT(frame == 1 ? ",\"targets\":[" : ",");
        write_attributes(gltf, index, frame);
    }
    if (gltf->frame_count > 1) PRINT("]");
    if (primitive->mode == BK_GLTF_TRIANGLES) {
        const bk_look_part *part = gltf->look.parts.items + primitive->part;
        PRINT(",\"material\":%zu", part->paint);
        write_string(gltf, ",\"extras\":{\"group\":", part->group);
        PRINT("}");
    }
    PRINT("}");
}

static void write_mesh(const bk_gltf *gltf) {
    const bk_span name = {bk_path_name(gltf->path), strrchr(gltf->path, '.')};
    write_string(gltf, ",\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"name\":", name);
    write_string(gltf, ",\"mesh\":0}],\"meshes\":[{\"name\":", name);
    PRINT(",\"primitives\":[");
    for (size_t i = 0; i < gltf->primitives.count; i++) write_primitive(gltf, i);
    PRINT("]}]");
    if (gltf->frame_count == 1) return;
    const size_t times = first_accessor(gltf, gltf->primitives.count);
    write_string(gltf, ",\"animations\":[{\"name\":", name);
    PRINT(",\"samplers\":[{\"input\":%zu,\"output\":%zu,\"interpolation\":\"LINEAR\"}],"
          "\"channels\":[{\"sampler\":0,\"target\":{\"node\":0,\"path\":\"weights\"}}]}]",
          times, times + 1);
}

static void write_materials(const bk_gltf *gltf) {
    size_t images = 0;
    for (size_t i = 0; i < gltf->look.paints.count; i++) {
        const bk_look_paint *paint = gltf->look.paints.items + i;
        const double *colour = paint->colour, white[3] = {1, 1, 1};
        // In a material library the texture stands for the colour; in glTF the two are multiplied.
        const double *tint = paint->image.memory ? white : colour;
        write_string(gltf, i ? ",{\"name\":" : ",\"materials\":[{\"name\":", paint->name);
        PRINT(",\"doubleSided\":true,\"alphaMode\":\"%s\",\"pbrMetallicRoughness\":{"
              "\"metallicFactor\":0,\"baseColorFactor\":[%g,%g,%g,%g]",
              colour[3] < 1 ? "BLEND" : "OPAQUE", tint[0], tint[1], tint[2], colour[3]);
        if (paint->image.memory) PRINT(",\"baseColorTexture\":{\"index\":%zu}", images++);
        PRINT(i + 1 < gltf->look.paints.count ? "}}" : "}}]");
    }
    if (images == 0) return;
    PRINT(",\"textures\":[");
    for (size_t i = 0; i < images; i++) PRINT("%s{\"source\":%zu}", comma(i), i);
    PRINT("],\"images\":[");
    for (size_t i = 0, image = 0; i < gltf->look.paints.count; i++) {
        const bk_text *bytes = &gltf->look.paints.items[i].image;
        if (!bytes->memory) continue;
        PRINT("%s{\"bufferView\":%zu,\"mimeType\":\"image/%s\"}", comma(image), VIEW_IMAGES + image,
              bk_span_starts_with(bytes->rest, "\x89PNG") ? "png" : "jpeg");
        image++;
    }
    PRINT("]");
}

/// Leaves the object open.
static void begin_accessor(const bk_gltf *gltf, int view, uint64_t offset, size_t count,
                           const char *type) {
    PRINT("{\"bufferView\":%d,\"byteOffset\":%" PRIu64
          ",\"componentType\":%d,\"count\":%zu,\"type\":\"%s\"",
          view, offset, view == VIEW_INDICES ? GLTF_UNSIGNED_INT : GLTF_FLOAT, count, type);
}

static void write_primitive_accessors(const bk_gltf *gltf, size_t index) {
    const bk_gltf_primitive *primitive = gltf->primitives.items + index;
    const size_t first = primitive->first_vertex, count = primitive->vertex_count;
    begin_accessor(gltf, VIEW_INDICES, 4 * primitive->first_index, primitive->index_count,
                   "SCALAR");
    PRINT("},");
    begin_accessor(gltf, VIEW_UVS, 8 * first, count, "VEC2");
    PRINT("},");
    for (size_t frame = 0; frame < gltf->frame_count; frame++) {
        const bk_gltf_bounds *b = gltf->bounds + frame * gltf->primitives.count + index;
        const uint64_t before = 2 * frame * gltf->vertices.count + first;
        begin_accessor(gltf, VIEW_FRAMES, 12 * before, count, "VEC3");
        PRINT(",\"min\":[%23.17g,%23.17g,%23.17g],\"max\":[%23.17g,%23.17g,%23.17g]},",
              (double)b->least[0], (double)b->least[1], (double)b->least[2], (double)b->most[0],
              (double)b->most[1], (double)b->most[2]);
        begin_accessor(gltf, VIEW_FRAMES, 12 * (before + gltf->vertices.count), count, "VEC3");
        PRINT("},");
    }
}

static void write_accessors(const bk_gltf *gltf) {
    const size_t frames = gltf->frame_count;
    PRINT(",\"accessors\":[");
    for (size_t i = 0; i < gltf->primitives.count; i++) write_primitive_accessors(gltf, i);
    begin_accessor(gltf, VIEW_ANIMATION, 0, frames, "SCALAR");
    PRINT(",\"min\":[0],\"max\":[%.17g]}",
          (double)(float)((double)(frames - 1) / gltf->frame_rate));
    if (frames > 1) {
        PRINT(",");
        begin_accessor(gltf, VIEW_ANIMATION, 4 * frames, frames * (frames - 1), "SCALAR");
        PRINT("}");
    }
    PRINT("]");
}

static void begin_view(const bk_gltf *gltf, const char *before, uint64_t begin, uint64_t end) {
    PRINT("%s{\"buffer\":0,\"byteOffset\":%" PRIu64 ",\"byteLength\":%" PRIu64, before, begin,
          end - begin);
}

static void write_views(const bk_gltf *gltf) {
    const bk_gltf_offsets at = bk_gltf_offsets_of(gltf);
    begin_view(gltf, ",\"bufferViews\":[", at.indices, at.uvs);
    PRINT(",\"target\":%d", GLTF_INDEX_BUFFER);
    begin_view(gltf, "},", at.uvs, at.times);
    PRINT(",\"byteStride\":8,\"target\":%d", GLTF_VERTEX_BUFFER);
    begin_view(gltf, "},", at.frames, at.end);
    PRINT(",\"byteStride\":12,\"target\":%d", GLTF_VERTEX_BUFFER);
    begin_view(gltf, "},", at.times, at.frames);
    uint64_t offset = 0;
    for (size_t i = 0; i < gltf->look.paints.count; i++) {
        const bk_look_paint *paint = gltf->look.paints.items + i;
        if (paint->image.memory)
            begin_view(gltf, "},", offset, offset + bk_span_length(paint->image.rest));
        offset += bk_gltf_image_room(paint);
    }
    PRINT("}],\"buffers\":[{\"byteLength\":%" PRIu64 "}]", at.end);
}

void bk_gltf_write_json(const bk_gltf *gltf) {
    PRINT("{\"asset\":{\"version\":\"2.0\",\"generator\":\"Buckram\"}");
    write_mesh(gltf);
    write_materials(gltf);
    write_accessors(gltf);
    write_views(gltf);
    PRINT("}");
}
