// The public calls that read mesh files: they check arguments and choose a format.
#include "formats.h"

#include <stdlib.h>
#include <string.h>

bk_mesh_format bk_mesh_format_of(const char *path) {
    static const char *const extensions[] = {
        [BK_FORMAT_PLY] = ".ply", [BK_FORMAT_OBJ] = ".obj", [BK_FORMAT_STL] = ".stl",
        [BK_FORMAT_OFF] = ".off", [BK_FORMAT_VTP] = ".vtp", [BK_FORMAT_PVD] = ".pvd",
        [BK_FORMAT_PC2] = ".pc2", [BK_FORMAT_GLB] = ".glb"};
    const char *dot = strrchr(bk_path_name(path), '.');
    if (!dot) return BK_FORMAT_UNNAMED;
    int format = BK_FORMAT_PLY;
    while (format < BK_FORMAT_OTHER && !bk_span_is(bk_span_of(dot), extensions[format])) format++;
    return (bk_mesh_format)format;
}

static bk_mesh_format format_of_content(bk_span content, bk_mesh_format named) {
    if (bk_span_starts_with(content, "ply")) return BK_FORMAT_PLY;
    if (named != BK_FORMAT_UNNAMED) return named;
    const bk_span word = bk_span_next_word(&content);
    if (bk_span_is(word, "solid")) return BK_FORMAT_STL;
    return bk_off_is_keyword(word) ? BK_FORMAT_OFF : BK_FORMAT_OBJ;
}

static bk_status read_content(bk_text *text, bk_mesh_format *format, bk_mesh *mesh,
                              bk_error *error) {
    // The free text that begins a binary STL file may look like a byte-order mark, or any format.
    if ((*format == BK_FORMAT_STL || *format == BK_FORMAT_UNNAMED) &&
        bk_stl_is_binary(text->rest)) {
        *format = BK_FORMAT_STL;
    } else {
        BK_TRY(bk_text_decode(text, error));
        *format = format_of_content(text->rest, *format);
    }
    bk_text cursor = *text;
    switch (*format) {
    case BK_FORMAT_PLY: return bk_ply_read(&cursor, mesh, error);
    case BK_FORMAT_STL: return bk_stl_read(&cursor, mesh, error);
    case BK_FORMAT_OFF: return bk_off_read(&cursor, mesh, error);
    default: return bk_obj_read(&cursor, mesh, error);
    }
}

static bk_status keep_obj_text(bk_text *text, bk_mesh *mesh, bk_error *error) {
    mesh->obj = *text;
    mesh->obj.path = NULL;
    text->memory = NULL;
    return bk_path_real_folder(text->path, &mesh->obj_folder, error);
}

static bk_status parse(bk_text *text, bk_mesh_format format, const bk_mesh *first, bk_mesh *mesh,
                       bk_error *error) {
    const char *path = text->path;
    bk_error cause = {0};
    const bk_status status = read_content(text, &format, mesh, &cause);
    if (status == BK_ERROR_INPUT && format != BK_FORMAT_STL && bk_span_length(text->rest) >= 2 &&
        memchr(text->rest.begin, 0, 2))
        return BK_BAD_INPUT(
            error, path,
            "this is not a mesh, or is UTF-16 without a byte-order mark; save it as UTF-8");
    BK_TRY(bk_report_status(status, &cause, error));
    if (mesh->positions.count == 0) return BK_BAD_INPUT(error, path, "the mesh has no vertices");
    if (format == BK_FORMAT_STL)
        return first ? bk_mesh_weld_like(mesh, first, path, error)
                     : bk_mesh_weld(mesh, path, error);
    BK_TRY(first ? bk_mesh_match_frame(mesh, first, path, error)
                 : bk_mesh_split_concave(mesh, path, error));
    return format == BK_FORMAT_OBJ ? keep_obj_text(text, mesh, error) : BK_OK;
}

static void warn_of_flaws(const bk_mesh *mesh, const bk_mesh *first, bk_file_log log) {
    for (int flaw = 0; log.log && flaw < BK_FLAW_COUNT; flaw++)
        if (mesh->flaws[flaw].status && !(first && first->flaws[flaw].status))
            log.log(log.user, BK_LOG_WARNING, mesh->flaws[flaw].message);
}

bk_status bk_mesh_load(const char *path, const bk_mesh *first, bk_file_log log, bk_mesh **mesh,
                       bk_error *error) {
    if (!mesh) return BK_BAD_INPUT(error, NULL, "mesh is NULL");
    *mesh = NULL;
    if (!path) return BK_BAD_INPUT(error, NULL, "path is NULL");
    const bk_mesh_format format = bk_mesh_format_of(path);
    if (format != BK_FORMAT_UNNAMED && !bk_format_is_read(format))
        return BK_BAD_INPUT(error, path, "%s: the name must end in .ply, .obj, .stl or .off",
                            format == BK_FORMAT_OTHER ? "unknown mesh format"
                            : format == BK_FORMAT_PC2 ? "a point cache holds frames, not one mesh"
                                                      : "this format is written but not read");
    bk_text text;
    BK_TRY(bk_text_load_bytes(path, SIZE_MAX, &text, error));
    bk_mesh *read = calloc(1, sizeof *read);
    const bk_status status =
        read ? parse(&text, format, first, read, error) : BK_NO_MEMORY(error, path);
    bk_text_free(&text);
    if (status == BK_OK) warn_of_flaws(*mesh = read, first, log);
    else bk_mesh_destroy(read);
    return status;
}

bk_status bk_mesh_read(const char *path, bk_mesh **mesh, bk_error *error) {
    bk_error failure = {0};
    return bk_report_status(bk_mesh_load(path, NULL, (bk_file_log){0}, mesh, &failure), &failure,
                            error);
}

bk_status bk_mesh_read_frame(const char *path, const bk_mesh *first, bk_mesh **mesh,
                             bk_error *error) {
    bk_error failure = {0};
    if (first)
        return bk_report_status(bk_mesh_load(path, first, (bk_file_log){0}, mesh, &failure),
                                &failure, error);
    if (mesh) *mesh = NULL;
    return bk_refuse_null("first", error);
}
