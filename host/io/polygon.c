// Ear clipping, for the polygons that a fan does not tile.
#include "mesh.h"

#include <math.h>
#include <stdlib.h>

// Clipping takes quadratic time, so it needs a limit. Convex polygons have none.
enum { MOST_CONCAVE_CORNERS = 10000 };

typedef struct ring_corner {
    double u, v; ///< In the coordinate plane that the polygon faces, turning anticlockwise.
    uint32_t vertex;
    bool is_no_ear; ///< It failed the test, and will until a neighbour is clipped.
    size_t previous, next;
} ring_corner;

static double turn(const ring_corner *a, const ring_corner *b, const ring_corner *c) {
    return (b->u - a->u) * (c->v - a->v) - (b->v - a->v) * (c->u - a->u);
}

static void flatten(bk_view positions, const uint32_t *fan, size_t count, ring_corner *ring) {
    const bk_vec area = bk_area_vector(positions, fan, count - 2);
    const double normal[3] = {area.x, area.y, area.z};
    int axis = fabs(normal[1]) > fabs(normal[0]) ? 1 : 0;
    if (fabs(normal[2]) > fabs(normal[axis])) axis = 2;

    for (size_t i = 0; i < count; i++) {
        const uint32_t vertex = i < 2 ? fan[i] : fan[3 * (i - 2) + 2];
        double point[3];
        bk_view_point(positions, vertex, point);
        const double u = point[(axis + 1) % 3], v = point[(axis + 2) % 3];
        ring[i] = (ring_corner){
            normal[axis] < 0 ? -u : u, v, vertex, false, (i + count - 1) % count, (i + 1) % count};
    }
}

static bool same_place(const ring_corner *a, const ring_corner *b) {
    return a->u == b->u && a->v == b->v;
}

typedef enum fan_quality { FAN_TILES, FAN_HAS_FLAT_TRIANGLE, FAN_FOLDS } fan_quality;

static fan_quality judge_fan(const ring_corner *ring, size_t count) {
    fan_quality quality = FAN_TILES;
    for (size_t i = 2; i < count; i++) {
        const double area = turn(ring, ring + i - 1, ring + i);
        if (area < 0) return FAN_FOLDS;
        if (area == 0) quality = FAN_HAS_FLAT_TRIANGLE;
    }
    return quality;
}

static bool is_ear(const ring_corner *ring, const ring_corner *tip) {
    const ring_corner *before = ring + tip->previous, *after = ring + tip->next;
    if (!(turn(before, tip, after) > 0)) return false;
    for (const ring_corner *other = ring + after->next; other != before;
         other = ring + other->next) {
        // A bridge to a hole visits its ends twice, and those copies block nothing.
        if (same_place(other, before) || same_place(other, tip) || same_place(other, after))
            continue;
        if (turn(before, tip, other) >= 0 && turn(tip, after, other) >= 0 &&
            turn(after, before, other) >= 0)
            return false;
    }
    return true;
}

/// The first ear from `tip` on, among the `left` corners, or NULL.
static ring_corner *find_ear(ring_corner *ring, ring_corner *tip, size_t left) {
    for (size_t tried = 0; tried < left; tried++, tip = ring + tip->next) {
        if (!tip->is_no_ear && is_ear(ring, tip)) return tip;
        tip->is_no_ear = true;
    }
    return NULL;
}

/// A polygon that crosses itself runs out of ears, and the rest is cut blindly. Returns whether
/// the ears sufficed. `triangles` may be NULL.
static bool clip_ears(ring_corner *ring, size_t count, uint32_t *triangles) {
    ring_corner *tip = ring;
    bool has_ears = true;
    for (size_t left = count; left >= 3; left--) {
        ring_corner *ear = has_ears ? find_ear(ring, tip, left) : NULL;
        has_ears = ear;
        if (ear) tip = ear;
        ring_corner *before = ring + tip->previous, *after = ring + tip->next;
        if (triangles) {
            *triangles++ = before->vertex;
            *triangles++ = tip->vertex;
            *triangles++ = after->vertex;
        }
        before->next = tip->next;
        after->previous = tip->previous;
        before->is_no_ear = after->is_no_ear = false;
        tip = before;
    }
    return has_ears;
}

bk_status bk_polygon_split(bk_view positions, uint32_t *fan, size_t corners, bk_array *ring,
                           const char *path, bk_error *error) {
    if (!bk_array_reserve(ring, corners, sizeof(ring_corner))) return BK_NO_MEMORY(error, path);
    flatten(positions, fan, corners, ring->data);
    const fan_quality quality = judge_fan(ring->data, corners);
    if (quality == FAN_TILES) return BK_OK;
    if (quality == FAN_HAS_FLAT_TRIANGLE) {
        // Its middle corner would touch the next triangle. Ears avoid that, unless they run out.
        if (corners > MOST_CONCAVE_CORNERS || !clip_ears(ring->data, corners, NULL)) return BK_OK;
        flatten(positions, fan, corners, ring->data);
    }
    if (corners > MOST_CONCAVE_CORNERS)
        return BK_BAD_INPUT(error, path,
                            "the concave polygon that begins at vertex %u has %zu corners, and "
                            "the limit is %d; export the mesh as triangles",
                            fan[0], corners, MOST_CONCAVE_CORNERS);
    clip_ears(ring->data, corners, fan);
    return BK_OK;
}

bk_status bk_mesh_split_concave(bk_mesh *mesh, const char *path, bk_error *error) {
    const bk_mesh_polygon *polygons = mesh->polygons.data;
    uint32_t *triangles = mesh->triangles.data;
    bk_array ring = {0};
    bk_status status = BK_OK;
    for (size_t i = 0; status == BK_OK && i < mesh->polygons.count; i++) {
        if (polygons[i].is_split_by_file) continue;
        status =
            bk_polygon_split(bk_mesh_positions(mesh), triangles + 3 * polygons[i].first_triangle,
                             polygons[i].corners, &ring, path, error);
    }
    free(ring.data);
    return status;
}
