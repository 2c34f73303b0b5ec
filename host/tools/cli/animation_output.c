#include "animation_output.h"

#include "host/io/formats.h"
#include "outputs.h"

#include <stdlib.h>

#define JOURNAL_NAME "buckram-journal"

static const char *joined(invocation *call, const char *first, const char *second) {
    const size_t size = strlen(first) + strlen(second) + 1;
    char *text = bk_arena_take(&call->memory, size, 1);
    if (text) snprintf(text, size, "%s%s", first, second);
    return text;
}

/// The frames of a point cache are numbered, and take the format of its mesh.
static const char *name_of(invocation *call, size_t frame) {
    const char *path = call->args.operands[frame];
    if (!bk_is_point_cache(path)) return bk_path_name(path);
    frame_name name = name_of_frame(frame);
    const bool is_named = bk_format_is_read(bk_mesh_format_of(call->args.mesh));
    *strrchr(name.text, '.') = '\0';
    const char *text = joined(call, name.text, is_named ? strrchr(call->args.mesh, '.') : ".ply");
    return text ? text : "";
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bk_status check_distinct(invocation *call, const char **paths, size_t count) {
    const char **sorted = bk_arena_take(&call->memory, count, sizeof *sorted);
    if (!sorted) return BK_NO_MEMORY(&call->error, NULL);
    memcpy(sorted, paths, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_text);
    for (size_t i = 1; i < count; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            return BK_BAD_INPUT(&call->error, sorted[i],
                                "two frames have this name; rename one, or write a .pc2 or .glb");
    return BK_OK;
}

/// Whoever asks for one of these wants such a file, and not a folder of that name.
static bool names_a_file(const char *path) {
    static const char *const others[] = {".abc", ".fbx", ".gltf", ".mdd",  ".npy",
                                         ".npz", ".usd", ".usda", ".usdc", ".usdz"};
    const char *dot = strrchr(path, '.');
    return bk_format_is_known(bk_mesh_format_of(path)) ||
           (dot && bk_span_is_any(bk_span_of(dot), others, sizeof others / sizeof *others));
}

static bk_status plan_folder(animation_output *output) {
    invocation *call = output->call;
    const arguments *args = &call->args;
    const char *folder = args->given[OPTION_OUTPUT];
    if (names_a_file(folder) && !bk_path_is_folder(folder))
        return BK_BAD_INPUT(&call->error, folder,
                            "an animation goes to a folder, a .pc2 or a .glb");
    BK_TRY(bk_output_directory_check(folder, &call->error));
    output->journal = output_path(call, JOURNAL_NAME);
    BK_TAKE(&call->memory, output->paths, args->operand_count);
    for (size_t i = 0; !call->memory.has_failed && i < args->operand_count; i++)
        output->paths[i] = output_path(call, name_of(call, i));
    if (call->memory.has_failed) return BK_NO_MEMORY(&call->error, NULL);
    for (size_t i = 0; i < args->operand_count; i++) {
        if (!bk_format_is_read(bk_mesh_format_of(output->paths[i])))
            return BK_BAD_INPUT(&call->error, args->operands[i],
                                "a frame's name must end in .ply, .obj, .stl or .off");
        BK_TRY(claim_output(call, output->paths[i], OPTION_OUTPUT));
    }
    return check_distinct(call, output->paths, args->operand_count);
}

bk_status animation_output_plan(invocation *call, animation_output *output) {
    const char *path = call->args.given[OPTION_OUTPUT];
    const bk_mesh_format format = bk_mesh_format_of(path);
    *output = (animation_output){.call = call,
                                 .is_cache = format == BK_FORMAT_PC2 || format == BK_FORMAT_GLB};
    if (output->is_cache) {
        BK_TRY(bk_sequence_check(path, &call->error));
        output->journal = joined(call, path, "." JOURNAL_NAME);
        if (!output->journal) return BK_NO_MEMORY(&call->error, NULL);
    } else BK_TRY(plan_folder(output));
    BK_TRY(claim_output(call, output->journal, OPTION_OUTPUT));
    return check_claims(call);
}

bk_status animation_output_make_folder(const animation_output *output) {
    invocation *call = output->call;
    return output->is_cache
               ? BK_OK
               : bk_output_directory_create(call->args.given[OPTION_OUTPUT], &call->error);
}

bk_status animation_output_open(animation_output *output) {
    invocation *call = output->call;
    remove_abandoned_beside(output->journal);
    if (!output->is_cache) return BK_OK;
    const char *path = call->args.given[OPTION_OUTPUT];
    BK_TRY(cache_wants_mesh(call, path, &output->adds_mesh));
    BK_TRY(bk_sequence_open(path, call->args.operand_count, call->args.frame_rate, &output->cache,
                            &call->error));
    return bk_sequence_time_like(output->cache, *call->args.operands, &call->error);
}

static bool is_written(const char *path, const bk_mesh_parts *parts) {
    bk_mesh *mesh = NULL;
    bool is_same = bk_mesh_read_frame(path, parts->original, &mesh, NULL) == BK_OK;
    for (size_t v = 0; is_same && v < parts->positions.count; v++)
        is_same = bk_vec_largest(bk_vec_sub(bk_view_vec(bk_mesh_positions(mesh), v),
                                            bk_view_vec(parts->positions, v))) == 0;
    bk_mesh_destroy(mesh);
    return is_same;
}

bk_status animation_output_add(const animation_output *output, size_t frame,
                               const bk_mesh_parts *parts, bool may_exist) {
    bk_error *error = &output->call->error;
    if (output->adds_mesh && frame == 0)
        BK_TRY(bk_sequence_add_mesh(output->cache, parts, false, arguments_log(&output->call->args),
                                    error));
    if (output->is_cache) return bk_sequence_add(output->cache, parts, error);
    if (may_exist && is_written(output->paths[frame], parts)) return BK_OK;
    return bk_mesh_write_parts(output->paths[frame], parts, error);
}

// Those of a longer run would be played after the new ones, but may not be ours to delete.
static void warn_of_other_frames(invocation *call) {
    const char *folder = call->args.given[OPTION_OUTPUT];
    bk_frame_files found = {0};
    bk_folder_frames(folder, &call->memory, &found, NULL);
    if (found.count <= call->args.operand_count) return;
    bk_error warning = {0};
    bk_fail_at(&warning, BK_ERROR_INPUT, folder, 0,
               "%zu other meshes were in the folder, and stay among the frames",
               found.count - call->args.operand_count);
    warnings_keep(&call->warned, BK_LOG_WARNING, warning.message);
}

bk_status animation_output_close(animation_output *output, bk_status status) {
    if (status == BK_OK && !output->is_cache) warn_of_other_frames(output->call);
    return output->cache ? bk_sequence_close(output->cache, status, &output->call->error) : status;
}
