// Meshes and sequences of them, from files or from the caller's memory.
#include "draft.h"
#include "host/io/step.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool pass_on(bk_json_node node, const bk_error *cause) {
    bk_node_describe(node, cause->status, "%s", cause->message);
    return false;
}

static bool copy_points(bk_json_node node, bk_view view, bk_geometry *geometry) {
    if (!view.data || !view.count || (view.stride && view.stride < bk_point_size(view.scalar)) ||
        (view.scalar != BK_FLOAT && view.scalar != BK_DOUBLE))
        return BK_NODE_FAIL(node, "the mesh's positions are empty, or no view of points");
    if (!bk_geometry_fits(node, (double)view.count, BK_SIM_MOST_VERTICES)) return false;
    for (size_t i = 0; i < view.count; i++) {
        double point[3];
        bk_view_point(view, i, point);
        for (int k = 0; k < 3; k++)
            if (!isfinite(point[k])) return BK_NODE_FAIL(node, "vertex %zu is not finite", i);
        bk_geometry_add_point(geometry, point[0], point[1], point[2]);
    }
    return !geometry->lacks_memory || BK_NODE_NO_MEMORY(node);
}

static bool copy_indices(bk_json_node node, const char *what, size_t width, const uint32_t *indices,
                         size_t count, uint32_t vertex_count, bk_array *copy) {
    if (!count) return true;
    if (!indices) return BK_NODE_FAIL(node, "the %s indices are NULL", what);
    if (count > 4 * (size_t)BK_SIM_MOST_VERTICES) return BK_NODE_FAIL(node, "too many %ss", what);
    for (size_t i = 0; i < width * count; i++)
        if (indices[i] >= vertex_count)
            return BK_NODE_FAIL(node, "%s %zu has vertex %u, but there are %u vertices", what,
                                i / width, indices[i], vertex_count);
    return bk_array_append(copy, indices, count, width * sizeof *indices) ||
           BK_NODE_NO_MEMORY(node);
}

static bool copy_mesh(bk_json_node node, const bk_sim_mesh *mesh, bk_geometry *geometry) {
    return copy_points(node, mesh->positions, geometry) &&
           copy_indices(node, "triangle", 3, mesh->triangles.indices, mesh->triangles.count,
                        geometry->vertex_count, &geometry->triangles) &&
           copy_indices(node, "edge", 2, mesh->edges, mesh->edge_count, geometry->vertex_count,
                        &geometry->edges);
}

static bool note_file(bk_json_node node, const bk_draft *draft, const char *path) {
    return bk_array_append(draft->files, path, strlen(path) + 1, 1) || BK_NODE_NO_MEMORY(node);
}

/// The first file that is read stays in `*first`, so that later ones split polygons as it does.
static bool read_file(bk_json_node node, const bk_draft *draft, const char *path, bk_mesh **first,
                      bk_geometry *geometry) {
    bk_mesh *mesh = NULL;
    bk_error cause = {0};
    const bk_file_log log = {draft->options->log, draft->options->user};
    if (bk_mesh_load(path, *first, log, &mesh, &cause) != BK_OK) return pass_on(node, &cause);
    bk_sim_mesh parts = {.positions = bk_mesh_positions(mesh),
                         .triangles = bk_mesh_triangles(mesh)};
    parts.edges = bk_mesh_edges(mesh, &parts.edge_count);
    const bool is_copied = copy_mesh(node, &parts, geometry) && note_file(node, draft, path);
    if (*first) bk_mesh_destroy(mesh);
    else *first = mesh;
    return is_copied;
}

static bool read_named(bk_json_node node, const bk_draft *draft, bk_mesh **first,
                       bk_geometry *geometry) {
    const bk_sim_options *options = draft->options;
    const char *name = "";
    if (!bk_node_text(node, &name)) return false;
    for (size_t i = 0; i < options->mesh_count; i++)
        if (strcmp(options->meshes[i].name, name) == 0)
            return copy_mesh(node, &options->meshes[i], geometry);
    char *path = bk_node_path(node, options->directory);
    const bool is_read = path && read_file(node, draft, path, first, geometry);
    free(path);
    return is_read;
}

bool bk_read_mesh(bk_json_node name, const bk_draft *draft, bk_geometry *geometry) {
    bk_mesh *file = NULL;
    const bool is_read = read_named(name, draft, &file, geometry) &&
                         (!file || bk_read_pattern(name, file, geometry));
    bk_mesh_destroy(file);
    return is_read;
}

static bool list_folder(bk_json_node node, const bk_draft *draft, bk_arena *memory,
                        bk_frame_files *files) {
    char *folder = bk_node_path(node, draft->options->directory);
    if (!folder) return false;
    bk_error cause = {0};
    const bool is_listed = bk_folder_frames(folder, memory, files, &cause) == BK_OK
                               ? note_file(node, draft, folder)
                               : pass_on(node, &cause);
    free(folder);
    return is_listed;
}

static bool add_pose(bk_json_node node, const bk_geometry *pose, bk_geometry *sequence) {
    if (!bk_geometry_matches(pose, sequence))
        return BK_NODE_FAIL(node, "its vertices, faces or edges differ from the first mesh's");
    sequence->later_poses++;
    return bk_array_append(&sequence->points, pose->points.data, pose->points.count,
                           sizeof(double[3])) ||
           BK_NODE_NO_MEMORY(node);
}

static bool check_room(bk_json_node sequence, size_t count, const bk_geometry *first, size_t room) {
    return count <= room / first->vertex_count ||
           BK_NODE_FAIL(sequence,
                        "%zu meshes of %u vertices bring the scene's sequences above the limit of "
                        "%d vertices",
                        count, first->vertex_count, BK_SIM_MOST_POSE_VERTICES);
}

bool bk_names_cache(bk_json_node sequence) {
    return json_is_string(sequence.value) && bk_is_point_cache(json_string_value(sequence.value));
}

static bool add_cached_pose(bk_json_node node, bk_frame_files files, size_t index, bk_mesh *mesh,
                            bk_geometry *sequence) {
    bk_error cause = {0};
    if (index && bk_cache_load(files, index, mesh, &cause) != BK_OK) return pass_on(node, &cause);
    bk_sim_mesh parts = {.positions = bk_mesh_positions(mesh),
                         .triangles = bk_mesh_triangles(mesh)};
    parts.edges = bk_mesh_edges(mesh, &parts.edge_count);
    if (index == 0) return copy_mesh(node, &parts, sequence);
    bk_geometry pose = {0};
    const bool is_added = copy_mesh(node, &parts, &pose) && add_pose(node, &pose, sequence);
    bk_geometry_free(&pose);
    return is_added;
}

static const char *path_in(bk_json_node node, const bk_draft *draft, bk_arena *memory) {
    char *path = bk_node_path(node, draft->options->directory);
    if (path && !(path = bk_arena_adopt(memory, path))) (void)BK_NODE_NO_MEMORY(node);
    return path;
}

bool bk_read_cache(bk_json_node sequence, bk_json_node mesh, const bk_draft *draft, size_t room,
                   bk_geometry *geometry) {
    bk_arena memory = {0};
    const char *path = path_in(sequence, draft, &memory);
    const char *faces = path && mesh.value ? path_in(mesh, draft, &memory) : NULL;
    const bk_file_log log = {draft->options->log, draft->options->user};
    bk_frame_files files = {0};
    bk_mesh *frame = NULL;
    bk_error cause = {0};
    bool is_read = path && (faces || !mesh.value);
    if (is_read && (bk_cache_frames(path, faces, &memory, &files, &cause) != BK_OK ||
                    bk_frames_load(files, 0, NULL, log, &frame, &cause) != BK_OK))
        is_read = pass_on(sequence, &cause);
    is_read = is_read && note_file(sequence, draft, path) && note_file(sequence, draft, files.mesh);
    for (size_t i = 0; is_read && i < files.count; i++)
        is_read = add_cached_pose(sequence, files, i, frame, geometry) &&
                  check_room(sequence, files.count, geometry, room);
    bk_mesh_destroy(frame);
    bk_arena_free(&memory);
    return is_read;
}

bool bk_read_sequence(bk_json_node sequence, const bk_draft *draft, size_t room,
                      bk_geometry *geometry) {
    const bool is_folder = json_string_length(sequence.value) > 0;
    if (!is_folder && !json_array_size(sequence.value))
        return bk_node_refuse(sequence, "a folder, or a list of meshes");
    bk_arena memory = {0};
    bk_frame_files files = {0};
    bool is_read = !is_folder || list_folder(sequence, draft, &memory, &files);
    const size_t count = is_folder ? files.count : json_array_size(sequence.value);
    bk_mesh *first = NULL;
    for (size_t i = 0; is_read && i < count; i++) {
        bk_geometry later = {0}, *pose = i ? &later : geometry;
        const bk_json_node node = is_folder ? sequence : bk_node_item(sequence, i);
        is_read = is_folder ? read_file(node, draft, files.paths[i], &first, pose)
                            : read_named(node, draft, &first, pose);
        if (is_read && i) is_read = add_pose(node, pose, geometry);
        is_read = is_read && check_room(sequence, count, geometry, room);
        bk_geometry_free(&later);
    }
    bk_mesh_destroy(first);
    bk_arena_free(&memory);
    return is_read;
}
