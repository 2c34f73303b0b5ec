// Reads PC2: a header of 32 bytes, and then three little-endian floats for each vertex of each
// frame.
#include "formats.h"
#include "frames.h"
#include "little_endian.h"
#include "number.h"

#include <inttypes.h>
#include <stdlib.h>

enum { VERSION_AT = 12, VERTICES_AT = 16, START_AT = 20, SAMPLING_AT = 24, FRAMES_AT = 28 };
enum { HEADER_SIZE = 32, POINT_SIZE = 12 };

typedef struct point_cache {
    const char *path;
    int descriptor;
    uint32_t vertices, frames;
    bk_cache_timing timing;
} point_cache;

bool bk_is_point_cache(const char *path) {
    return bk_mesh_format_of(path) == BK_FORMAT_PC2;
}

static bk_status read_at(const point_cache *cache, uint64_t offset, char *bytes, size_t size,
                         bk_error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = bk_read_at(cache->descriptor, bytes + done, size - done, offset + done);
        if (got == 0) return BK_BAD_INPUT(error, cache->path, "the point cache is truncated");
        if (got > 0) done += (size_t)got;
        else if (errno != EINTR) return BK_CANNOT(error, cache->path, "read", errno);
    }
    return BK_OK;
}

static bk_status read_header(point_cache *cache, bk_error *error) {
    const char *path = cache->path;
    bk_file_status about;
    if (!bk_examine_open(cache->descriptor, &about)) return BK_CANNOT(error, path, "read", errno);
    if (about.kind != BK_KIND_FILE)
        return BK_BAD_INPUT(error, path, "a point cache must be a file, not a pipe or a folder");
    char header[HEADER_SIZE] = "";
    BK_TRY(read_at(cache, 0, header, sizeof header, error));
    if (memcmp(header, "POINTCACHE2", VERSION_AT) != 0 || bk_little_word(header + VERSION_AT) != 1)
        return BK_BAD_INPUT(error, path, "this is not a PC2 point cache of version 1");
    cache->vertices = bk_little_word(header + VERTICES_AT);
    cache->frames = bk_little_word(header + FRAMES_AT);
    cache->timing = (bk_cache_timing){bk_little_float(header + START_AT),
                                      bk_little_float(header + SAMPLING_AT)};
    if (cache->vertices == 0 || cache->frames == 0)
        return BK_BAD_INPUT(error, path, "the point cache has no %s",
                            cache->vertices ? "frames" : "vertices");
    const uint64_t size = about.size - HEADER_SIZE,
                   frame_size = (uint64_t)POINT_SIZE * cache->vertices;
    if (size / frame_size == cache->frames && size % frame_size == 0) return BK_OK;
    return BK_BAD_INPUT(error, path,
                        "the point cache is %s: its header announces %u frames of %u vertices, but "
                        "it holds %" PRIu64 " frames and %" PRIu64 " bytes",
                        size / frame_size < cache->frames ? "truncated" : "too long", cache->frames,
                        cache->vertices, size / frame_size, size % frame_size);
}

/// The caller closes the descriptor, unless this fails.
static bk_status open_cache(const char *path, point_cache *cache, bk_error *error) {
    *cache = (point_cache){.path = path, .descriptor = bk_open(path, BK_OPEN_READ_NOW)};
    if (cache->descriptor < 0) return BK_CANNOT(error, path, "open", errno);
    const bk_status status = read_header(cache, error);
    if (status != BK_OK) close(cache->descriptor);
    return status;
}

bk_status bk_cache_read_timing(const char *path, bk_cache_timing *timing, bk_error *error) {
    point_cache cache;
    BK_TRY(open_cache(path, &cache, error));
    close(cache.descriptor);
    const bk_cache_timing own = cache.timing;
    if (isfinite(own.first_frame + own.frames_a_sample) && own.frames_a_sample > 0) *timing = own;
    return BK_OK;
}

char *bk_cache_companion(const char *path, const char extension[static 4]) {
    char *companion = strdup(path);
    if (companion) memcpy(companion + strlen(path) - 3, extension, 4);
    return companion;
}

static bk_status find_mesh(const char *path, bk_arena *memory, const char **mesh, bk_error *error) {
    static const char *const extensions[] = {"obj", "ply"};
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        *mesh = bk_arena_adopt(memory, bk_cache_companion(path, extensions[i]));
        if (!*mesh) return BK_NO_MEMORY(error, path);
        if (bk_exists(*mesh)) return BK_OK;
    }
    return BK_BAD_INPUT(error, path,
                        "a point cache has no faces, and no .obj or .ply of its name lies beside "
                        "it; name its mesh with --mesh or --obstacle-mesh, or a scene's \"mesh\"");
}

bk_status bk_cache_frames(const char *path, const char *mesh, bk_arena *memory,
                          bk_frame_files *frames, bk_error *error) {
    point_cache cache;
    BK_TRY(open_cache(path, &cache, error));
    close(cache.descriptor);
    if (!mesh) BK_TRY(find_mesh(path, memory, &mesh, error));
    const char **paths = bk_arena_take(memory, cache.frames, sizeof *paths);
    if (!paths) return BK_NO_MEMORY(error, path);
    for (size_t i = 0; i < cache.frames; i++) paths[i] = path;
    *frames = (bk_frame_files){paths, cache.frames, mesh};
    return BK_OK;
}

// The mesh has room for the frame, since its own positions are floats or doubles.
static bk_status read_frame(const point_cache *cache, const char *mesh_path, size_t index,
                            bk_mesh *mesh, bk_error *error) {
    const size_t count = mesh->positions.count;
    if (cache->vertices != count)
        return BK_BAD_INPUT(error, cache->path,
                            "the point cache has %u vertices, but its mesh %.150s has %zu",
                            cache->vertices, mesh_path, count);
    char *bytes = mesh->positions.data;
    mesh->scalar = BK_FLOAT;
    BK_TRY(read_at(cache, HEADER_SIZE + (uint64_t)index * count * POINT_SIZE, bytes,
                   count * POINT_SIZE, error));
    for (size_t k = 0; k < 3 * count; k++) {
        const float value = bk_little_float(bytes + k * sizeof value);
        if (bk_non_finite_name(value))
            return BK_BAD_INPUT(error, cache->path, "frame %zu, vertex %zu: %c is %s", index, k / 3,
                                "xyz"[k % 3], bk_non_finite_name(value));
        memcpy(bytes + k * sizeof value, &value, sizeof value);
    }
    return BK_OK;
}

bk_status bk_cache_load(bk_frame_files frames, size_t index, bk_mesh *mesh, bk_error *error) {
    point_cache cache;
    BK_TRY(open_cache(frames.paths[index], &cache, error));
    const bk_status status = read_frame(&cache, frames.mesh, index, mesh, error);
    close(cache.descriptor);
    return status;
}
