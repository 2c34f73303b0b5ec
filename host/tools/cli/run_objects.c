// Writes each object of a run by itself, into DIR/objects, from the frames that are on disk.
#include "host/io/formats.h"
#include "host/io/sequence.h"
#include "host/sim/simulation.h"
#include "host/system/program.h"
#include "outputs.h"
#include "rounding.h"
#include "run_folder.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define OBJECTS_FOLDER "objects"

enum { LONGEST_NAME = 100 };

typedef struct object_name {
    char text[LONGEST_NAME + 64];
} object_name;

typedef struct exported_object {
    const bk_sim_object_info *info;
    const char *path; ///< Of its sequence, or of the folder of its frames.
    bk_mesh *source;  ///< The file that the scene took it from, or NULL.
    bk_mesh_parts parts;
    bk_sequence *sequence; ///< NULL for OBJ frames.
} exported_object;

typedef struct run_export {
    const run_folder *folder;
    size_t frame_count, count;
    exported_object *objects;
    bk_sequence *whole; ///< All objects together, where the folder is to have that too.
    frame_rounder rounder;
} run_export;

// A name is the user's text, and must not lead out of the folder.
static object_name plain_name(const bk_sim_object_info *object) {
    const unsigned char *own = (const unsigned char *)(*object->name ? object->name : object->kind);
    size_t length = strnlen((const char *)own, LONGEST_NAME);
    while (length > 1 && (own[length] & 0xc0) == 0x80) length--;
    object_name name = {""};
    for (size_t i = 0; i < length; i++)
        name.text[i] = (char)(own[i] >= 0x80 || isalnum(own[i]) || own[i] == '-' ? own[i] : '_');
    if (bk_is_device_name(name.text)) name.text[length] = '_';
    return name;
}

/// Each object's place in DIR, without an extension. No plain name has the dot that tells twins
/// apart, and some file systems ignore case. NULL if memory runs out.
static object_name *name_objects(const run_folder *folder) {
    const size_t count = bk_sim_count(folder->sim, BK_SIM_COUNT_OBJECTS);
    object_name *names = bk_arena_take(&folder->call->memory, 2 * count, sizeof *names);
    if (!names) return NULL;
    object_name *plain = names + count;
    for (size_t i = 0; i < count; i++) plain[i] = plain_name(bk_sim_object_at(folder->sim, i));
    for (size_t i = 0; i < count; i++) {
        bool has_twin = false;
        for (size_t k = 0; k < count && !has_twin; k++)
            has_twin = k != i && (strcasecmp(plain[k].text, plain[i].text) == 0 ||
                                  bk_compare_names(plain[k].text, plain[i].text) == 0);
        object_name name;
        const int length = snprintf(name.text, sizeof name.text, OBJECTS_FOLDER "/%.*s",
                                    LONGEST_NAME, plain[i].text);
        if (has_twin) snprintf(name.text + length, sizeof name.text - (size_t)length, ".%zu", i);
        names[i] = name;
    }
    return names;
}

static object_name with_ending(object_name name, const char *ending) {
    const size_t length = strlen(name.text);
    snprintf(name.text + length, sizeof name.text - length, "%s", ending);
    return name;
}

static bool is_in_frames(const run_folder *folder) {
    return strcmp(folder->call->args.object_extension, ".obj") == 0;
}

bk_status run_objects_claim(const run_folder *folder) {
    invocation *call = folder->call;
    const char *extension = call->args.object_extension;
    const object_name *names = name_objects(folder);
    if (!names) return BK_NO_MEMORY(&call->error, NULL);
    for (size_t i = 0; bk_sim_object_at(folder->sim, i); i++) {
        if (is_in_frames(folder)) {
            BK_TRY(claim_output_in(call, OPTION_OUTPUT, names[i].text));
            BK_TRY(claim_files_in(call, OPTION_OUTPUT, with_ending(names[i], "/" FRAME_PREFIX).text,
                                  extension));
            continue;
        }
        BK_TRY(claim_output_in(call, OPTION_OUTPUT, with_ending(names[i], extension).text));
        if (bk_is_point_cache(extension))
            BK_TRY(claim_output_in(call, OPTION_OUTPUT, with_ending(names[i], ".obj").text));
    }
    return BK_OK;
}

static const uint32_t *shifted(bk_arena *memory, const uint32_t *all, size_t first, size_t count,
                               uint32_t first_vertex) {
    uint32_t *own = bk_arena_take(memory, count + 1, sizeof *own);
    for (size_t k = 0; own && k < count; k++) own[k] = all[first + k] - first_vertex;
    return own;
}

/// Gives the object the texture coordinates, groups and materials of its file.
static bk_status adopt_source(invocation *call, const char *path, exported_object *object) {
    if (!path || bk_path_is_stream(path) || bk_path_is_folder(path)) return BK_OK;
    BK_TRY(bk_mesh_read(path, &object->source, &call->error));
    const bk_triangles own = object->parts.triangles, read = bk_mesh_triangles(object->source);
    if (bk_mesh_positions(object->source).count == object->info->vertex_count &&
        read.count == own.count &&
        (!own.count || memcmp(read.indices, own.indices, own.count * sizeof(uint32_t[3])) == 0)) {
        object->parts.original = object->source;
        return BK_OK;
    }
    bk_error warning = {0};
    bk_fail_at(&warning, BK_ERROR_INPUT, path, 0,
               "its triangles are not the object's, so its texture coordinates, groups and "
               "materials are not exported");
    warnings_keep(&call->warned, BK_LOG_WARNING, warning.message);
    return BK_OK;
}

static bk_status open_object(run_export *all, size_t index, object_name name) {
    invocation *call = all->folder->call;
    const bk_sim *sim = all->folder->sim;
    const bk_sim_object_info *info = bk_sim_object_at(sim, index);
    exported_object *object = all->objects + index;
    object->info = info;
    object->parts = (bk_mesh_parts){
        .triangles = bk_indices(shifted(&call->memory, bk_sim_triangles(sim).indices,
                                        3 * (size_t)info->first_triangle,
                                        3 * (size_t)info->triangle_count, info->first_vertex),
                                info->triangle_count),
        .edges =
            shifted(&call->memory, bk_sim_edges(sim, &(size_t){0}), 2 * (size_t)info->first_edge,
                    2 * (size_t)info->edge_count, info->first_vertex),
        .edge_count = info->edge_count};
    if (!is_in_frames(all->folder)) name = with_ending(name, call->args.object_extension);
    object->path = output_path(call, name.text);
    if (call->memory.has_failed) return BK_NO_MEMORY(&call->error, NULL);
    BK_TRY(adopt_source(call, sim->scene.sources[index], object));
    if (is_in_frames(all->folder)) return bk_output_directory_create(object->path, &call->error);
    return bk_sequence_open(object->path, all->frame_count, run_folder_rate(all->folder),
                            &object->sequence, &call->error);
}

static char *obj_frame_path(const exported_object *object, size_t frame) {
    char name[sizeof(frame_name)];
    snprintf(name, sizeof name, FRAME_PREFIX "%04zu.obj", frame);
    return bk_path_join(object->path, name);
}

static bk_status add_object(const run_export *all, exported_object *object, size_t frame,
                            bk_view positions) {
    bk_error *error = &all->folder->call->error;
    positions.data = bk_view_address(positions, object->info->first_vertex);
    positions.count = object->info->vertex_count;
    object->parts.positions = positions;
    if (!object->sequence) {
        char *path = obj_frame_path(object, frame);
        const bk_status status =
            path ? bk_mesh_write_parts(path, &object->parts, error) : BK_NO_MEMORY(error, NULL);
        free(path);
        return status;
    }
    if (frame == 0)
        BK_TRY(
            bk_sequence_add_mesh(object->sequence, &object->parts, true, (bk_file_log){0}, error));
    return bk_sequence_add(object->sequence, &object->parts, error);
}

static bk_status add_frame(run_export *all, size_t frame) {
    const run_folder *folder = all->folder;
    bk_error *error = &folder->call->error;
    char *path = bk_path_join(folder->path, name_of_frame(frame).text);
    bk_mesh *mesh = NULL;
    bk_status status = path ? bk_mesh_read(path, &mesh, error) : BK_NO_MEMORY(error, NULL);
    bk_mesh_parts whole = {.positions = bk_mesh_positions(mesh),
                           .triangles = bk_sim_triangles(folder->sim)};
    if (status == BK_OK && whole.positions.count != bk_sim_positions(folder->sim).count)
        status = BK_BAD_INPUT(error, path, "this is no frame of the scene");
    if (status == BK_OK && !is_in_frames(folder)) status = round_frame(&all->rounder, &whole);
    for (size_t i = 0; status == BK_OK && i < all->count; i++)
        status = add_object(all, all->objects + i, frame, whole.positions);
    if (status == BK_OK && all->whole) status = bk_sequence_add(all->whole, &whole, error);
    bk_mesh_destroy(mesh);
    free(path);
    return status;
}

// Those of a longer run would be played after the new ones.
static void remove_later_frames(const exported_object *object, size_t frame) {
    for (bool is_removed = true; is_removed; frame++) {
        char *path = obj_frame_path(object, frame);
        is_removed = path && bk_remove(path);
        free(path);
    }
}

// An obstacle that intersects itself or another is no concern of the simulation's.
static void leave_out_prescribed(run_export *all, uint32_t *prescribed) {
    const bk_sim *sim = all->folder->sim;
    all->rounder.how.prescribed = prescribed;
    for (uint32_t v = 0; v < bk_sim_positions(sim).count; v++)
        if (bk_sim_prescribed(sim)[v]) prescribed[all->rounder.how.prescribed_count++] = v;
}

bk_status run_objects_write(const run_folder *folder, size_t last_frame) {
    invocation *call = folder->call;
    const size_t vertices = bk_sim_positions(folder->sim).count;
    run_export all = {
        .folder = folder,
        .frame_count = last_frame + 1,
        .count = bk_sim_count(folder->sim, BK_SIM_COUNT_OBJECTS),
        .rounder = {.call = call,
                    .is_gltf = bk_mesh_format_of(call->args.object_extension) == BK_FORMAT_GLB}};
    const object_name *names = name_objects(folder);
    const char *place = output_path(call, OBJECTS_FOLDER);
    uint32_t *prescribed = NULL;
    if (!names || !place || !BK_TAKE(&call->memory, all.objects, all.count) ||
        !BK_TAKE(&call->memory, prescribed, vertices))
        return BK_NO_MEMORY(&call->error, NULL);
    leave_out_prescribed(&all, prescribed);
    bk_allow_many_files(); // Each object keeps a file open.
    bk_status status = bk_output_directory_create(place, &call->error);
    if (status == BK_OK && folder->export)
        status = bk_sequence_open(folder->export, all.frame_count, run_folder_rate(folder),
                                  &all.whole, &call->error);
    for (size_t i = 0; status == BK_OK && i < all.count; i++)
        status = open_object(&all, i, names[i]);
    for (size_t frame = 0; status == BK_OK && frame <= last_frame; frame++)
        status = add_frame(&all, frame);
    for (size_t i = 0; i < all.count; i++) {
        if (status == BK_OK && is_in_frames(folder))
            remove_later_frames(all.objects + i, last_frame + 1);
        status = bk_sequence_close(all.objects[i].sequence, status, &call->error);
        bk_mesh_destroy(all.objects[i].source);
    }
    status = bk_sequence_close(all.whole, status, &call->error);
    return rounder_close(&all.rounder, folder->path, status);
}
