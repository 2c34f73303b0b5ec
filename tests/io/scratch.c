#include "scratch.h"

#include "host/io/mesh.h"
#include "host/io/output_file.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Each test runs in a process of its own.
static char folder[BK_PATH_SIZE];
static bk_array texts, meshes;

void scratch_enter(void) {
    cr_assert(enter_new_folder(folder, sizeof folder));
}

void scratch_leave(void) {
    for (size_t i = 0; i < texts.count; i++) free(((void **)texts.data)[i]);
    for (size_t i = 0; i < meshes.count; i++) bk_mesh_destroy(((void **)meshes.data)[i]);
    free(texts.data);
    free(meshes.data);
    leave_and_remove_folder(folder);
}

static void *keep(bk_array *kept, void *pointer) {
    cr_assert(bk_array_append(kept, &pointer, 1, sizeof pointer));
    return pointer;
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    cr_assert(file, "cannot create %s", path);
    cr_assert_eq(fwrite(bytes, 1, size, file), size);
    cr_assert_eq(fclose(file), 0);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

void write_utf16(const char *path, const char *text, bool big_endian) {
    const size_t size = 2 * strlen(text) + 2;
    unsigned char *wide = keep(&texts, calloc(size, 1));
    cr_assert(wide);
    wide[big_endian] = 0xff;
    wide[!big_endian] = 0xfe;
    for (size_t i = 0; text[i]; i++) wide[2 + 2 * i + big_endian] = (unsigned char)text[i];
    write_bytes(path, wide, size);
}

const char *read_text(const char *path) {
    struct stat about;
    cr_assert_eq(stat(path, &about), 0, "%s is missing", path);
    const size_t size = (size_t)about.st_size;
    char *text = keep(&texts, calloc(size + 1, 1));
    FILE *file = fopen(path, "rb");
    cr_assert(text && file && fread(text, 1, size, file) == size);
    fclose(file);
    return text;
}

size_t count_files(void) {
    DIR *directory = opendir(".");
    cr_assert(directory);
    size_t count = 0;
    while (readdir(directory)) count++;
    closedir(directory);
    return count - 2;
}

const bk_mesh *good_mesh(const char *path) {
    bk_mesh *mesh = NULL;
    bk_error error = {0};
    cr_assert_eq(bk_mesh_read(path, &mesh, &error), BK_OK, "%s", error.message);
    return keep(&meshes, mesh);
}

void expect_contains(const char *text, const char *part) {
    cr_expect(strstr(text, part), "\"%s\" is not in \"%s\"", part, text);
}

void expect_refusal(bk_status status, bk_error *error, const char *part) {
    cr_assert_eq(status, BK_ERROR_INPUT, "expected a refusal with \"%s\"", part);
    cr_expect_eq(error->status, BK_ERROR_INPUT);
    expect_contains(error->message, part);
    error->status = BK_OK; // Else it would keep this failure through the next call.
}

void expect_bad_mesh(const char *path, const char *part) {
    bk_mesh *mesh = NULL;
    bk_error error = {0};
    expect_refusal(bk_mesh_read(path, &mesh, &error), &error, part);
    cr_expect_null(mesh);
}

void expect_mesh(const bk_mesh *mesh, const double *points, size_t vertex_count,
                 const uint32_t *triangles, size_t triangle_count) {
    cr_assert_eq(bk_mesh_positions(mesh).count, vertex_count);
    cr_assert_eq(bk_mesh_triangles(mesh).count, triangle_count);
    for (size_t i = 0; i < vertex_count; i++) {
        double point[3];
        bk_view_point(bk_mesh_positions(mesh), i, point);
        cr_expect_arr_eq(point, points + 3 * i, sizeof point, "vertex %zu is %a %a %a", i, point[0],
                         point[1], point[2]);
    }
    if (triangle_count)
        cr_expect_arr_eq(bk_mesh_triangles(mesh).indices, triangles,
                         3 * triangle_count * sizeof *triangles);
}

void require_shared(const char *path) {
    if (access(path, R_OK) != 0) cr_skip_test("%s is absent", path);
}
