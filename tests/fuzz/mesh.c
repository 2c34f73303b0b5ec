// Reads a mesh in the format of EXTENSION. What is accepted must be sound, and must come back from
// being moved, written and read.
#include "host/io/formats.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool same_bytes(const void *a, const void *b, size_t size) {
    return size == 0 || memcmp(a, b, size) == 0;
}

static void require_same(const bk_mesh *read, const bk_mesh *first, bk_view positions) {
    require(read->positions.count == positions.count, "as many vertices");
    for (size_t i = 0; i < positions.count; i++) {
        double a[3], b[3];
        bk_view_point(bk_mesh_positions(read), i, a);
        bk_view_point(positions, i, b);
        require(same_bytes(a, b, sizeof a), "the same positions");
    }
    require(read->triangles.count == first->triangles.count &&
                same_bytes(read->triangles.data, first->triangles.data,
                           first->triangles.count * sizeof(uint32_t[3])),
            "the same triangles");
}

static void write_and_read(const bk_mesh *first, bk_view positions) {
    const char *path = "moved/out" EXTENSION;
    bk_error error = {0};
    bk_mesh *read = NULL;
    remove(path);
    require(!bk_output_directory_create("moved", &error), error.message);
    require(!bk_mesh_write_frame(path, first, positions, &error), error.message);
    require(!bk_mesh_read_frame(path, first, &read, &error), error.message);
    require_same(read, first, positions);
    bk_mesh_destroy(read);
    if (bk_mesh_format_of(path) == BK_FORMAT_STL) return; // Alone, it is numbered anew.
    require(!bk_mesh_read(path, &read, &error), error.message);
    require_same(read, first, positions);
    bk_mesh_destroy(read);
}

// Each vertex takes the place of the next, which changes how polygons would be split.
static void move_and_write(const bk_mesh *first) {
    bk_view view = bk_mesh_positions(first);
    char *moved = malloc(view.count * view.stride);
    if (!moved) return;
    for (size_t i = 0; i < view.count; i++)
        memcpy(moved + i * view.stride, bk_view_address(view, (i + 1) % view.count), view.stride);
    view.data = moved;
    write_and_read(first, view);
    free(moved);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = "input" EXTENSION;
    write_input(path, data, size);
    bk_error error = {0};
    bk_mesh *first = NULL, *again = NULL;
    if (!accepted(bk_mesh_read(path, &first, &error), &error)) return 0;
    require(!bk_mesh_read_frame(path, first, &again, &error), error.message);
    require_same(again, first, bk_mesh_positions(first));
    // A PLY file is read under any name, and may hold what STL cannot.
    const bk_mesh_parts parts = bk_mesh_moved(first, bk_mesh_positions(first));
    require(!bk_mesh_check_parts("any.ply", &parts, &error), error.message);
    if (accepted(bk_mesh_check_parts(path, &parts, &error), &error)) move_and_write(first);
    bk_mesh_destroy(again);
    bk_mesh_destroy(first);
    return 0;
}
