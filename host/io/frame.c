// Checks that the frames of a step are one mesh.
#include "mesh.h"

#include <stdlib.h>
#include <string.h>

static bk_status same_count(const char *what, size_t here, size_t first, const char *path,
                            bk_error *error) {
    if (here == first) return BK_OK;
    return BK_BAD_INPUT(error, path, "the frames differ: %zu %s here, %zu in the first frame", here,
                        what, first);
}

// The first frame may cut a polygon otherwise, or be of a format that holds only its triangles.
// Its triangles are taken wherever they use the polygon's corners alone.
static bool adopt_splits(bk_mesh *frame, const bk_mesh *first) {
    if (frame->polygons.count == 0) return true;
    bool *is_corner = calloc(frame->positions.count, sizeof *is_corner);
    if (!is_corner) return false;
    const bk_mesh_polygon *polygons = frame->polygons.data;
    for (size_t p = 0; p < frame->polygons.count; p++) {
        const size_t offset = 3 * polygons[p].first_triangle, count = 3 * (polygons[p].corners - 2);
        uint32_t *own = (uint32_t *)frame->triangles.data + offset;
        const uint32_t *wanted = (const uint32_t *)first->triangles.data + offset;
        bool fits = true;
        for (size_t i = 0; i < count; i++) is_corner[own[i]] = true;
        for (size_t i = 0; i < count; i++) fits = fits && is_corner[wanted[i]];
        for (size_t i = 0; i < count; i++) is_corner[own[i]] = false;
        if (fits) memcpy(own, wanted, count * sizeof *own);
    }
    free(is_corner);
    return true;
}

static bk_status same_indices(const char *what, size_t width, const bk_array *here,
                              const bk_array *first, const char *path, bk_error *error) {
    const uint32_t *own = here->data, *wanted = first->data;
    for (size_t i = 0; i < width * here->count; i++)
        if (own[i] != wanted[i])
            return BK_BAD_INPUT(error, path,
                                "the frames differ: %s %zu has vertex %u here and vertex %u in "
                                "the first frame (counting from 0)",
                                what, i / width, own[i], wanted[i]);
    return BK_OK;
}

bk_status bk_mesh_match_counts(const bk_mesh *frame, const bk_mesh *first, const char *path,
                               bk_error *error) {
    BK_TRY(same_count("triangles", frame->triangles.count, first->triangles.count, path, error));
    return same_count("loose edges", frame->edges.count, first->edges.count, path, error);
}

bk_status bk_mesh_match_frame(bk_mesh *frame, const bk_mesh *first, const char *path,
                              bk_error *error) {
    BK_TRY(same_count("vertices", frame->positions.count, first->positions.count, path, error));
    BK_TRY(bk_mesh_match_counts(frame, first, path, error));
    if (!adopt_splits(frame, first)) return BK_NO_MEMORY(error, path);
    BK_TRY(same_indices("triangle", 3, &frame->triangles, &first->triangles, path, error));
    return same_indices("loose edge", 2, &frame->edges, &first->edges, path, error);
}
