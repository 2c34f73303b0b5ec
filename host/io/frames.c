#include "frames.h"

#include <stdlib.h>
#include <string.h>

static bool copy_items(bk_array *to, const bk_array *from, size_t item_size) {
    return from->count == 0 || bk_array_append(to, from->data, from->count, item_size);
}

static bool copy_text(bk_mesh *to, const bk_mesh *from) {
    if (!from->obj.memory) return true;
    const size_t size = bk_span_length(from->obj.rest);
    char *text = malloc(size);
    if (!text) return false;
    memcpy(text, from->obj.rest.begin, size);
    to->obj = (bk_text){.memory = text, .rest = {text, text + size}};
    if (from->obj_folder) to->obj_folder = strdup(from->obj_folder);
    return to->obj_folder || !from->obj_folder;
}

static bk_status copy_mesh(const bk_mesh *from, const char *path, bk_mesh **copy, bk_error *error) {
    bk_mesh *to = *copy = calloc(1, sizeof *to);
    if (!to) return BK_NO_MEMORY(error, path);
    to->scalar = from->scalar;
    memcpy(to->flaws, from->flaws, sizeof to->flaws);
    const bool is_copied =
        copy_items(&to->positions, &from->positions, bk_point_size(from->scalar)) &&
        copy_items(&to->triangles, &from->triangles, sizeof(uint32_t[3])) &&
        copy_items(&to->edges, &from->edges, sizeof(uint32_t[2])) &&
        copy_items(&to->polygons, &from->polygons, sizeof(bk_mesh_polygon)) && copy_text(to, from);
    return is_copied ? BK_OK : BK_NO_MEMORY(error, path);
}

static bk_status take_positions(const char *path, bk_file_log log, bk_mesh *mesh, bk_error *error) {
    bk_mesh *frame = NULL;
    BK_TRY(bk_mesh_load(path, mesh, log, &frame, error));
    const bk_array earlier = mesh->positions;
    mesh->positions = frame->positions;
    mesh->scalar = frame->scalar;
    memcpy(mesh->flaws, frame->flaws, sizeof mesh->flaws);
    frame->positions = earlier;
    bk_mesh_destroy(frame);
    return BK_OK;
}

bk_status bk_frames_load(bk_frame_files frames, size_t index, const bk_mesh *first, bk_file_log log,
                         bk_mesh **mesh, bk_error *error) {
    const char *path = frames.paths[index];
    if (!frames.mesh) return bk_mesh_load(path, first, log, mesh, error);
    bk_status status = first ? copy_mesh(first, path, mesh, error)
                             : bk_mesh_load(frames.mesh, NULL, log, mesh, error);
    if (status == BK_OK)
        status = bk_is_point_cache(path) ? bk_cache_load(frames, index, *mesh, error)
                                         : take_positions(path, log, *mesh, error);
    if (status == BK_OK) return BK_OK;
    bk_mesh_destroy(*mesh);
    *mesh = NULL;
    return status;
}
