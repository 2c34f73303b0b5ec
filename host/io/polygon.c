// Ear clipping, for the polygons that a fan would fold over themselves.
#include "error.h"
#include "mesh.h"

#include <math.h>
#include <stdlib.h>

// Clipping takes quadratic time, so it needs a limit. Convex polygons have none.
enum { MOST_CONCAVE_CORNERS = 10000 };

typedef struct corner {
    double u, v; ///< In the coordinate plane that the polygon faces, turning anticlockwise.
    uint32_t vertex;
    size_t previous, next;
} corner;

static double turn(const corner *a, const corner *b, const corner *c) {
    return (b->u - a->u) * (c->v - a->v) - (b->v - a->v) * (c->u - a->u);
}

static void flatten(bk_view positions, const uint32_t *fan, size_t count, corner *ring) {
    double normal[3] = {0, 0, 0};
    for (size_t i = 0; i + 2 < count; i++) bk_add_area_vector(positions, fan + 3 * i, normal);
    int axis = fabs(normal[1]) > fabs(normal[0]) ? 1 : 0;
    if (fabs(normal[2]) > fabs(normal[axis])) axis = 2;

    for (size_t i = 0; i < count; i++) {
        const uint32_t vertex = i < 2 ? fan[i] : fan[3 * (i - 2) + 2];
        double point[3];
        bk_view_point(positions, vertex, point);
        const double u = point[(axis + 1) % 3], v = point[(axis + 2) % 3];
        ring[i] = (corner){normal[axis] < 0 ? -u : u, v, vertex, (i + count - 1) % count,
                           (i + 1) % count};
    }
}

static bool fan_folds(const corner *ring, size_t count) {
    for (size_t i = 2; i < count; i++)
        if (turn(ring, ring + i - 1, ring + i) < 0) return true;
    return false;
}

static bool same_place(const corner *a, const corner *b) {
    return a->u == b->u && a->v == b->v;
}

static bool is_ear(const corner *ring, const corner *tip) {
    const corner *before = ring + tip->previous, *after = ring + tip->next;
    if (!(turn(before, tip, after) > 0)) return false;
    for (const corner *other = ring + after->next; other != before; other = ring + other->next) {
        // A bridge to a hole visits its ends twice, and those copies block nothing.
        if (same_place(other, before) || same_place(other, tip) || same_place(other, after))
            continue;
        if (turn(before, tip, other) >= 0 && turn(tip, after, other) >= 0 &&
            turn(after, before, other) >= 0)
            return false;
    }
    return true;
}

static void clip_ears(corner *ring, size_t count, uint32_t *triangles) {
    const corner *tip = ring;
    bool simple = true; // A polygon that crosses itself runs out of ears; the rest is cut blindly.
    for (size_t left = count; left >= 3; left--) {
        for (size_t tried = 0; simple && !is_ear(ring, tip); tip = ring + tip->next)
            simple = ++tried < left;
        *triangles++ = ring[tip->previous].vertex;
        *triangles++ = tip->vertex;
        *triangles++ = ring[tip->next].vertex;
        ring[tip->previous].next = tip->next;
        ring[tip->next].previous = tip->previous;
        tip = ring + tip->previous;
    }
}

bk_status bk_polygon_split(bk_view positions, uint32_t *fan, size_t corners, bk_io_array *ring,
                           const char *path, bk_error *error) {
    if (!bk_io_array_reserve(ring, corners, sizeof(corner))) return BK_IO_NO_MEMORY(error, path);
    flatten(positions, fan, corners, ring->data);
    if (!fan_folds(ring->data, corners)) return BK_OK;
    if (corners > MOST_CONCAVE_CORNERS)
        return BK_IO_BAD_INPUT(error, path,
                               "the concave polygon that begins at vertex %u has %zu corners, and "
                               "the limit is %d; export the mesh as triangles",
                               fan[0], corners, MOST_CONCAVE_CORNERS);
    clip_ears(ring->data, corners, fan);
    return BK_OK;
}

bk_status bk_mesh_split_concave(bk_mesh *mesh, const char *path, bk_error *error) {
    const bk_polygon *polygons = mesh->polygons.data;
    uint32_t *triangles = mesh->triangles.data;
    bk_io_array ring = {0};
    bk_status status = BK_OK;
    for (size_t i = 0; status == BK_OK && i < mesh->polygons.count; i++) {
        if (polygons[i].is_settled) continue;
        status =
            bk_polygon_split(bk_mesh_positions(mesh), triangles + 3 * polygons[i].first_triangle,
                             polygons[i].corners, &ring, path, error);
    }
    free(ring.data);
    return status;
}
