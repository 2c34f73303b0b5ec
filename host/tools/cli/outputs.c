#include "outputs.h"

#include "host/io/formats.h"
#include "host/system/program.h"

#include <stdlib.h>
#include <string.h>

#define TEMPORARY_PREFIX ".buckram-"
#define DIGITS "0123456789"

bool is_abandoned(const char *name) {
    if (strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) != 0) return false;
    char *rest = NULL;
    const long process = strtol(name + strlen(TEMPORARY_PREFIX), &rest, 10);
    return *rest == '-' && strcmp(rest + 1 + strspn(rest + 1, DIGITS), ".tmp") == 0 &&
           process > 0 && process <= INT32_MAX && bk_process_has_ended((int32_t)process);
}

bool remove_from(const char *folder, const char *name) {
    char *path = bk_path_join(folder, name);
    const bool is_gone = path && (bk_remove(path) || errno == ENOENT);
    free(path);
    return is_gone;
}

void remove_abandoned_beside(const char *path) {
    char *folder = bk_path_beside(path, ".");
    bk_listing *listing = folder ? bk_listing_open(folder) : NULL;
    for (const char *name; listing && (name = bk_listing_next(listing));)
        if (is_abandoned(name)) remove_from(folder, name);
    if (listing) bk_listing_close(listing);
    free(folder);
}

frame_name name_of_frame(size_t frame) {
    frame_name name;
    snprintf(name.text, sizeof name.text, FRAME_PREFIX "%04zu.ply", frame);
    return name;
}

long number_in_name(const char *name, const char *stem, const char *extension) {
    if (strncmp(name, stem, strlen(stem)) != 0) return -1;
    const char *ending = name + strlen(stem);
    const long number = strtol(ending, NULL, 10);
    char expected[40];
    snprintf(expected, sizeof expected, "%04ld%s", number, extension);
    return number >= 0 && strcmp(ending, expected) == 0 ? number : -1;
}

const char *output_path(invocation *call, const char *name) {
    return bk_arena_adopt(&call->memory, bk_path_join(call->args.given[OPTION_OUTPUT], name));
}

bk_status write_into_folder(invocation *call, const char *name, bk_view positions,
                            bk_triangles triangles, const uint32_t *edges, size_t edge_count) {
    char *path = bk_path_join(call->args.given[OPTION_OUTPUT], name);
    if (!path) return BK_NO_MEMORY(&call->error, NULL);
    const bk_status status =
        bk_mesh_write(path, positions, triangles, edges, edge_count, &call->error);
    free(path);
    return status;
}

bk_status cache_wants_mesh(invocation *call, const char *path, bool *wants) {
    char *output = NULL, *input = NULL;
    bk_status status = bk_path_real_folder(path, &output, &call->error);
    if (status == BK_OK) status = bk_path_real_folder(*call->args.operands, &input, &call->error);
    *wants =
        bk_is_point_cache(*call->args.operands) || !output || !input || strcmp(output, input) != 0;
    free(output);
    free(input);
    return status;
}

bk_status finish_files(bk_output_file *const *files, size_t count, bk_status status,
                       bk_error *error) {
    for (size_t i = 0; status == BK_OK && i < count; i++)
        status = bk_output_file_finish(files[i], error);
    return status;
}

bk_status close_files(bk_output_file *const *files, size_t count, bk_status status,
                      bk_error *error) {
    status = finish_files(files, count, status, error);
    for (size_t i = 0; i < count; i++) status = bk_output_file_close(files[i], status, error);
    return status;
}

bk_status check_table_output(invocation *call, option_id id) {
    const char *path = call->args.given[id];
    if (!path) return BK_OK;
    const bk_mesh_format format = bk_mesh_format_of(path);
    if (id == OPTION_CURVES && format != BK_FORMAT_OBJ && format != BK_FORMAT_UNNAMED)
        return BK_BAD_INPUT(&call->error, path, "--curves writes .obj");
    if (id != OPTION_CURVES && bk_format_is_known(format))
        return BK_BAD_INPUT(&call->error, path, "--%s writes a CSV table, not a mesh",
                            option_table[id].name);
    return bk_output_file_check(path, &call->error);
}
