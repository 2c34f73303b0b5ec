// Joins the corners of an STL file, which come as three vertices for each triangle.
#include "host/base/weld.h"
#include "mesh.h"

#include <stdlib.h>
#include <string.h>

#define NONE UINT32_MAX

/// Adding zero gives -0 the bytes of 0, so that equal places have equal bytes.
static bk_vec place_of(bk_view corners, size_t corner) {
    return bk_vec_add(bk_point_of(corners, corner), bk_vec_of(0, 0, 0));
}

static bool same_place(bk_view corners, size_t first, size_t second) {
    const bk_vec a = place_of(corners, first), b = place_of(corners, second);
    return memcmp(&a, &b, sizeof a) == 0;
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

bk_status bk_mesh_weld(bk_mesh *mesh, const char *path, bk_error *error) {
    const bk_view corners = bk_mesh_positions(mesh);
    bk_vec *places = calloc(corners.count, sizeof *places);
    if (!places) return BK_NO_MEMORY(error, path);
    for (size_t i = 0; i < corners.count; i++) places[i] = place_of(corners, i);
    uint32_t *firsts =
        bk_first_equal_records(places, sizeof *places, corners.count, &(bk_heap){0}, NULL);
    free(places);
    if (!firsts) return BK_NO_MEMORY(error, path);

    // A first corner becomes the next vertex. The list of those reuses the front of `firsts`.
    uint32_t *indices = mesh->triangles.data, count = 0;
    for (uint32_t corner = 0; corner < corners.count; corner++) {
        const bool is_first = firsts[corner] == corner;
        indices[corner] = is_first ? count : indices[firsts[corner]];
        if (is_first) firsts[count++] = corner;
    }
    const bool done = keep_corners(mesh, firsts, count);
    free(firsts);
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
