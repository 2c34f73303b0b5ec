#include "outputs.h"

#include "host/io/formats.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

frame_name name_of_frame(size_t frame) {
    frame_name name;
    snprintf(name.text, sizeof name.text, FRAME_PREFIX "%04zu.ply", frame);
    return name;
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

static bool same_file(const char *path, const char *other) {
    struct stat a, b;
    return other && (strcmp(path, other) == 0 || (stat(path, &a) == 0 && stat(other, &b) == 0 &&
                                                  a.st_dev == b.st_dev && a.st_ino == b.st_ino));
}

bk_status check_table_output(invocation *call, option_id id) {
    static const option_id inputs[] = {OPTION_PIN, OPTION_MASS, OPTION_VERTEX_THICKNESS,
                                       OPTION_GUIDES, OPTION_ATTACHMENTS};
    const arguments *args = &call->args;
    const char *path = args->given[id];
    if (!path) return BK_OK;
    const bk_mesh_format format = bk_mesh_format_of(path);
    if (id == OPTION_CURVES && format != BK_FORMAT_OBJ && format != BK_FORMAT_UNNAMED)
        return BK_BAD_INPUT(&call->error, path, "--curves writes .obj");
    if (id != OPTION_CURVES && bk_format_is_known(format))
        return BK_BAD_INPUT(&call->error, path, "--%s writes a CSV table, not a mesh",
                            option_table[id].name);
    bool clashes = same_file(path, args->table);
    clashes |= id == OPTION_CURVES && same_file(path, args->given[OPTION_OUTPUT]);
    const bk_frame_files *obstacles = args->obstacles.data;
    for (size_t i = 0; i < args->obstacles.count; i++)
        for (size_t k = 0; k < obstacles[i].count; k++)
            clashes |= same_file(path, obstacles[i].paths[k]);
    for (size_t i = 0; i < args->operand_count; i++) clashes |= same_file(path, args->operands[i]);
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
        clashes |= same_file(path, args->given[inputs[i]]);
    for (int other = FIRST_TABLE_OPTION; other <= LAST_TABLE_OPTION; other++)
        clashes |= other != (int)id && same_file(path, args->given[other]);
    if (clashes && !bk_path_is_stream(path))
        return BK_BAD_INPUT(&call->error, path, "--%s would overwrite another file of this command",
                            option_table[id].name);
    return bk_output_file_check(path, &call->error);
}
