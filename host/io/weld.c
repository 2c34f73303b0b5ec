// Joins the corners of an STL file, which come as three vertices for each triangle.
#include "host/base/error.h"
#include "mesh.h"

#include <stdlib.h>
#include <string.h>

#define NONE UINT32_MAX

static bool same_place(bk_view positions, size_t first, size_t second) {
    double a[3], b[3];
    bk_view_point(positions, first, a);
    bk_view_point(positions, second, b);
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static uint64_t hash_of(bk_view positions, size_t index) {
    double point[3];
    bk_view_point(positions, index, point);
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t bits = 0; // Also for -0, which is the same place.
        if (point[axis] != 0) memcpy(&bits, &point[axis], sizeof bits);
        // Round numbers differ only in their high bits, so fold those down around each product.
        hash ^= bits;
        hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    return hash;
}

/// Leaves, as vertex i, what was corner `corner_of[i]`.
static bool keep_corners(bk_mesh *mesh, const uint32_t *corner_of, size_t count) {
    const bk_view corners = bk_mesh_positions(mesh);
    bk_array kept = {0};
    if (!bk_array_reserve(&kept, count, corners.stride)) return false;
    for (size_t i = 0; i < count; i++)
        bk_array_append(&kept, bk_view_address(corners, corner_of[i]), 1, corners.stride);
    free(mesh->positions.data);
    mesh->positions = kept;
    return true;
}

/// Renumbers the triangles, fills `corner_of`, and returns the count of vertices.
static uint32_t number_places(bk_mesh *mesh, uint32_t *slots, size_t slot_count,
                              uint32_t *corner_of) {
    const bk_view corners = bk_mesh_positions(mesh);
    uint32_t *indices = mesh->triangles.data, count = 0;
    memset(slots, 0xff, slot_count * sizeof *slots);
    for (uint32_t corner = 0; corner < corners.count; corner++) {
        size_t slot = hash_of(corners, corner) % slot_count;
        while (slots[slot] != NONE && !same_place(corners, corner_of[slots[slot]], corner))
            slot = (slot + 1) % slot_count;
        if (slots[slot] == NONE) {
            corner_of[count] = corner;
            slots[slot] = count++;
        }
        indices[corner] = slots[slot];
    }
    return count;
}

bk_status bk_mesh_weld(bk_mesh *mesh, const char *path, bk_error *error) {
    const size_t slot_count = 2 * mesh->positions.count + 1;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    uint32_t *corner_of = calloc(mesh->positions.count, sizeof *corner_of);
    const bool done =
        slots && corner_of &&
        keep_corners(mesh, corner_of, number_places(mesh, slots, slot_count, corner_of));
    free(slots);
    free(corner_of);
    return done ? BK_OK : BK_NO_MEMORY(error, path);
}

static bk_status find_corners(const bk_mesh *frame, const bk_mesh *first, uint32_t *corner_of,
                              const char *path, bk_error *error) {
    const bk_view corners = bk_mesh_positions(frame);
    const uint32_t *indices = first->triangles.data;
    memset(corner_of, 0xff, first->positions.count * sizeof *corner_of);
    for (uint32_t corner = 0; corner < corners.count; corner++) {
        uint32_t *earlier = &corner_of[indices[corner]];
        if (*earlier == NONE) *earlier = corner;
        else if (!same_place(corners, *earlier, corner))
            return BK_BAD_INPUT(error, path,
                                "the frames differ: facets %u and %u share vertex %u in the "
                                "first frame and are apart here (counting from 0); STL needs "
                                "its facets in one order and no tears, unlike PLY or OBJ",
                                *earlier / 3, corner / 3, indices[corner]);
    }
    for (size_t vertex = 0; vertex < first->positions.count; vertex++)
        if (corner_of[vertex] == NONE)
            return BK_BAD_INPUT(error, path,
                                "the frames differ: vertex %zu of the first frame is in no "
                                "triangle, so STL has no place for it",
                                vertex);
    return BK_OK;
}

bk_status bk_mesh_weld_like(bk_mesh *frame, const bk_mesh *first, const char *path,
                            bk_error *error) {
    BK_TRY(bk_mesh_match_counts(frame, first, path, error));
    uint32_t *corner_of = calloc(first->positions.count, sizeof *corner_of);
    if (!corner_of) return BK_NO_MEMORY(error, path);
    bk_status status = find_corners(frame, first, corner_of, path, error);
    if (status == BK_OK && !keep_corners(frame, corner_of, first->positions.count))
        status = BK_NO_MEMORY(error, path);
    free(corner_of);
    memcpy(frame->triangles.data, first->triangles.data,
           first->triangles.count * sizeof(uint32_t[3]));
    return status;
}
